#include "pipeline/passes.h"

#include "allocate/passes.h"
#include "finish/passes.h"
#include "legalize/passes.h"
#include "prepare/passes.h"
#include "select/passes.h"

namespace pleat {

std::span<const PassEntry> pipelinePasses() {
  constexpr bool optional = true, required = false;
  static constexpr PassEntry passes[] = {
      {"lower-switches", createSwitchLowering, required},
      {"form-branches", createBranchFormation, optional},
      {"reduce-strength", createStrengthReduction, optional},
      {"simplify", createSimplification, optional},
      {"move-code", createCodeMotion, optional},
      {"choose-mask-registers", createMaskRegisterChoice, optional},
      {"order-floats", createStrictFloatOrdering, required},
      {"legalize", createLegalizer, required},
      {"order-vectors", createVectorOrdering, optional},
      {"attach-landings", createLandingAttachment, required},
      {"select", createSelector, required},
      {"allocate", createAllocator, required},
      {"peephole", createPeephole, optional},
      {"clean-registers", createRegisterCleaning, required},
      {"confine-masks", createMaskConfinement, required},
      {"merge-tails", createTailMerging, optional},
      {"bank-frame", createBankFrameLayout, required},
      {"frame", createFrameLayout, required},
      {"layout", createBlockLayout, required},
      {"mark-targets", createTargetMarking, required},
      {"fill-hazards", createHazardFilling, required},
      {"fill-slots", createSlotFilling, required},
  };
  return passes;
}

} // namespace pleat

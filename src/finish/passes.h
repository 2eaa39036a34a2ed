// The passes on allocated code, in pipeline order.
#pragma once

#include "target/pass.h"

namespace pleat {

/// Replaces instructions by cheaper ones, where the chosen registers and the dead flags allow that.
std::unique_ptr<Pass> createPeephole(PassContext &context);
/// Clears the upper parts of wide registers before calls and returns, on a target that asks for that.
std::unique_ptr<Pass> createRegisterCleaning(PassContext &context);
/// Moves the allocator's copies and spills out of the stretches in which lanes are switched off.
std::unique_ptr<Pass> createMaskConfinement(PassContext &context);
/// Joins spills, and reloads, into paired accesses.
std::unique_ptr<Pass> createSpillPairing(PassContext &context);
/// Lets blocks that end with the same instructions share them.
std::unique_ptr<Pass> createTailMerging(PassContext &context);
/// Lays out the stack frame, adds prologue and epilogues, and turns stack objects into offsets.
std::unique_ptr<Pass> createFrameLayout(PassContext &context);
/// Orders the blocks, and turns edges into branches and jumps.
std::unique_ptr<Pass> createBlockLayout(PassContext &context);
/// Marks the places where an indirect jump or call may land.
std::unique_ptr<Pass> createTargetMarking(PassContext &context);
/// Separates the instructions that the description's hazards forbid to be neighbours.
std::unique_ptr<Pass> createHazardFilling(PassContext &context);
/// Fills delay slots, and keeps jumps out of forbidden slots.
std::unique_ptr<Pass> createSlotFilling(PassContext &context);

} // namespace pleat

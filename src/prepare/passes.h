// The passes on generic code, in pipeline order. All but switch lowering are optional.
#pragma once

#include "target/pass.h"

namespace pleat {

std::unique_ptr<Pass> createSwitchLowering(PassContext &context);
std::unique_ptr<Pass> createBranchFormation(PassContext &context);
std::unique_ptr<Pass> createStrengthReduction(PassContext &context);
std::unique_ptr<Pass> createSimplification(PassContext &context);
/// Also deletes the dead code that the others leave.
std::unique_ptr<Pass> createCodeMotion(PassContext &context);
std::unique_ptr<Pass> createStrictFloatOrdering(PassContext &context);
std::unique_ptr<Pass> createMaskRegisterChoice(PassContext &context);
/// Runs after the legalizer.
std::unique_ptr<Pass> createVectorOrdering(PassContext &context);

} // namespace pleat

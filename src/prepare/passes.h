// The passes that improve generic code for the target, in pipeline order.
#pragma once

#include "target/pass.h"

namespace pleat {

std::unique_ptr<Pass> createSwitchLowering(PassContext &context);
std::unique_ptr<Pass> createAccessInterleaving(PassContext &context);
std::unique_ptr<Pass> createBranchFormation(PassContext &context);
std::unique_ptr<Pass> createStrengthReduction(PassContext &context);
std::unique_ptr<Pass> createSimplification(PassContext &context);
/// It also deletes the dead code that the passes before it leave.
std::unique_ptr<Pass> createCodeMotion(PassContext &context);
std::unique_ptr<Pass> createStrictFloatOrdering(PassContext &context);
std::unique_ptr<Pass> createMaskRegisterChoice(PassContext &context);
/// Runs after the legalizer.
std::unique_ptr<Pass> createVectorOrdering(PassContext &context);

} // namespace pleat

// The intrinsics whose names are not LLVM's. Each such name stands for a generic operation, against which the
// steps are checked like those of any rule. No pass sees the name.
#pragma once

#include "describe/check_rules.h"

namespace pleat::model {

/// Adds the intrinsic to the description: as a rule if its name stands for an operation on registers.
/// `leafNames` are those of its parameters.
void addIntrinsic(const RuleChecker &checker, Description &description, DraftIntrinsic intrinsic,
                  llvm::ArrayRef<llvm::StringRef> leafNames);

} // namespace pleat::model

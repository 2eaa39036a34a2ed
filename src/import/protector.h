// Which functions get a stack protector, and how near to it each of their objects must lie, by the language
// reference's rules for ssp, sspstrong and sspreq.
#pragma once

#include "import/types.h"
#include "read/body.h"

#include <llvm/ADT/SmallPtrSet.h>

namespace pleat {

class ProtectorPlan {
public:
  /// Returns whether the function needs a protector.
  bool make(const Body &body, TypeImporter &types);
  /// For an alloca of a function that has one.
  StackObject::Kind kindOf(const Item &object, TypeImporter &types) const;

private:
  uint64_t largeBytes_ = 0;
  llvm::SmallPtrSet<const Item *, 8> addressTaken_;
};

} // namespace pleat

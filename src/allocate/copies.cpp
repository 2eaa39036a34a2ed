#include "allocate/copies.h"

namespace pleat {

CopyRemover::CopyRemover(PassContext &context)
    : target_(context.target), function_(context.function), flow_(context.controlFlow),
      query_(target_, context.module, function_) {
  for (const RegisterClass &registers : target_.registerClasses)
    if (!registers.isStack)
      tracked_ = tracked_ | registers.allocatable;
  general_ = tracked_ & target_.registerClasses[target_.registerClassOf(target_.machine().pointer)].members;
}

bool CopyRemover::run(const IdVector<Value, RegisterSet> &passed) {
  if (function_.attributes.callsReturnsTwice)
    return false;
  passed_ = &passed;
  flow_.update(function_);
  facts_.assign(function_.blocks.size(), {});
  inherited_.resize(1);
  for (const BlockId block : function_.order)
    propagate(block);
  findLiveness();
  for (const BlockId block : function_.order)
    if (facts_[block].hasCopies)
      sweep(block);
  return true;
}

/// Whether the edge's destination is reached only from the end of `block`. A landing pad is not, since an
/// exception leaves the block before its end.
bool CopyRemover::isOnlyWayIn(BlockId block, EdgeId edge) const {
  return flow_.predecessors(function_[edge].to).size() == 1 &&
         (function_[function_.terminator(block)].op != Op::Try || edge == function_.successors(block)[0]);
}

} // namespace pleat

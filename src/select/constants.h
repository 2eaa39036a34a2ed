// Puts values into registers for their users. A blockless value, such as a constant or an address, has no
// instruction until then. Each user gets its own copy, except that the users in a loop share
// one that is hoisted out of the loop. If registers are short, the allocator rematerializes it at the users
// again.
#pragma once

#include "select/constant_search.h"
#include "select/uses.h"
#include "target/match.h"

namespace pleat {

class ConstantMaker : SelectorPart {
public:
  using SelectorPart::SelectorPart;

  void start();
  /// For an instruction's register input: demands the value or, if it is blockless, gives a copy of it.
  Value inRegister(Value value, unsigned readBits = Usage::allBits);
  /// For an argument of an edge or a call, which the allocator moves into place. Gives none for Undefined. A
  /// constant that one instruction makes stays in no block, and the allocator makes it in place of the move.
  Value asMoveSource(Value value, unsigned readBits = Usage::allBits);
  /// Adds the instructions for a new copy of the value to the group.
  Value materialize(Value blockless);
  /// A rule that makes the constant without overwriting any state, or null. The allocator may rematerialize a
  /// constant anywhere, even where the state is live.
  const Rule *findConstantRule(Value constant, Match &match) const;
  /// A blockless Load of the constant from read-only memory.
  Value poolLoad(Value constant);

  /// The block to which the current block's constants are hoisted, or none.
  BlockId hoistingTarget() const;
  /// The copy of the value that block `to` will make, or none if that block has too many already.
  Value hoist(Value blockless, BlockId to);
  /// Adds the instructions for the copies that were hoisted to the block.
  void selectHoisted(BlockId block);

private:
  struct Hoisted {
    Value original, copy;
    uint32_t next;
  };

  llvm::SmallVector<Type, 4> vectorsWithImmediates() const;
  const Rule *findRuleForOtherLanes(Value constant, Match &match) const;
  bool makeInSteps(Value constant);
  void selectBlockless(Value node);

  ConstantSearch search_{target_};
  const llvm::SmallVector<Type, 4> otherLanes_ = vectorsWithImmediates();
  bool sparesRegistersForCalls_ = false; ///< So many survive a call that some can hold constants.

  std::vector<Hoisted> hoisted_; ///< A linked list for each block. Element 0 ends every list.
  IdVector<BlockId, uint32_t> firstHoisted_;
};

} // namespace pleat

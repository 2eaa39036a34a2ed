// Removes the moves that allocation leaves, and that only the registers' actual contents show to be needless.
//
//   r3 = copy r0                     r1 = add r1, r0
//   r2 = add r1, r3        ==>       branch r0, b1, b2
//   r1 = copy r2                   b1:
//   branch r3, b1, b2                r3 = copy r0             ; only b1 needs r3
//
// A forward walk (copy_propagation.cpp) notes which register equals which other register or spill slot, along
// paths without joins. It drops moves that change nothing, and lets instructions read an original in place of
// its copy. A backward walk (dead_copies.cpp) then drops the copies that nothing reads, lets an instruction
// write straight to where its result is copied, and sinks a copy into the one successor that needs it. So an
// early exit uses the arguments in the registers in which they arrive, and needs no frame.
#pragma once

#include "ir/block_editor.h"
#include "target/effects.h"
#include "target/pass.h"

#include <llvm/ADT/SmallVector.h>

namespace pleat {

class CopyRemover {
public:
  explicit CopyRemover(PassContext &context);
  /// `passed` has the registers that each call and return reads.
  /// False if it leaves the function alone.
  bool run(const IdVector<Value, RegisterSet> &passed);
  /// After a run. Unless this holds, the copies into the register may have gone.
  bool isLiveIn(BlockId block, Register reg) const { return facts_[block].liveIn.contains(reg); }

private:
  /// The register `copy` holds the same bytes as the spill slot or, if there is none, as the register
  /// `original`.
  struct Equality {
    Register copy, original;
    uint16_t bytes;
    StackObjectId slot;
  };
  /// The few latest equalities that still hold.
  struct Equalities {
    std::array<Equality, 10> list;
    uint32_t count = 0;
    RegisterSet mentioned; ///< At least the registers in the list, as a quick filter.

    std::span<const Equality> all() const { return {list.data(), count}; }
    void add(const Equality &equality);
    void forget(auto isStale);
  };
  struct BlockFacts {
    RegisterSet liveIn, written;
    uint32_t inherited = 0; ///< Indexes inherited_: the equalities that hold at the block's head.
    bool hasCopies = false;
  };
  /// A copy that is the last use of its source. The backward walk looks for the source's definition.
  struct LastCopy {
    Register from, to;
    size_t position;
  };

  Footprint<RegisterSet> registersOf(Value instruction) const {
    return query_.registersOf(instruction, passed_);
  }
  bool isOnlyWayIn(BlockId block, EdgeId edge) const;

  // copy_propagation.cpp
  void propagate(BlockId block);
  bool noteTransfer(Value transfer, Equalities &known);
  void readOriginals(Value instruction, const Equalities &known);

  // dead_copies.cpp
  void findLiveness();
  RegisterSet liveOutOf(BlockId block) const;
  void sweep(BlockId block);
  bool writeDirectly(Value instruction, const Footprint<RegisterSet> &registers);
  bool sink(Value copy, BlockId block);

  const Target &target_;
  Function &function_;
  ControlFlow &flow_;
  const EffectsQuery query_;
  BlockEditor editor_{function_};
  RegisterSet general_; ///< The tracked registers of the pointers' class.
  RegisterSet tracked_; ///< The allocatable registers, but for those of register stacks.
  const IdVector<Value, RegisterSet> *passed_ = nullptr;
  IdVector<BlockId, BlockFacts> facts_;
  std::vector<Equalities> inherited_;
  llvm::SmallVector<LastCopy, 4> lastCopies_;
  std::vector<std::pair<BlockId, Value>> sunk_;
};

} // namespace pleat

// Removes the moves that allocation leaves and that only the registers' actual contents show to be needless.
//
// A walk forwards notes which register is a copy of which, or of which spill slot, along paths without joins.
// It drops moves that change nothing, and lets instructions read the original in place of its copy. A walk
// backwards then drops the copies that nothing reads, lets an instruction write straight to where its result
// is copied, and sinks a copy into the one successor that needs it. So an early exit uses the arguments where
// they arrive, and needs no frame.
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
  void run(const IdVector<Value, RegisterSet> &passed);

private:
  /// A register holds what another register, or a spill slot, does.
  struct Equality {
    Register copy, original;
    uint16_t bytes;
    StackObjectId slot;
  };
  struct Equalities {
    std::array<Equality, 10> list;
    uint32_t count = 0;
    RegisterSet mentioned;

    std::span<const Equality> all() const { return {list.data(), count}; }
    void add(const Equality &equality);
    void forget(auto isStale);
  };
  struct BlockFacts {
    RegisterSet liveIn, written;
    uint32_t inherited = 0; ///< In inherited_: what holds at its head.
    bool hasCopies = false;
  };
  /// A copy out of a register that dies there, while the walk looks for that register's definition.
  struct LastCopy {
    Register from, to;
    size_t position;
  };

  Footprint<RegisterSet> registersOf(Value instruction) const {
    return query_.registersOf(instruction, passed_);
  }
  bool isOnlyWayIn(BlockId block, EdgeId edge) const;

  void propagate(BlockId block);
  bool noteTransfer(Value transfer, Equalities &known);
  void readOriginals(Value instruction, const Equalities &known);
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
  RegisterSet general_; ///< The class of pointers, in which any register serves any instruction.
  RegisterSet tracked_;
  const IdVector<Value, RegisterSet> *passed_ = nullptr;
  IdVector<BlockId, BlockFacts> facts_;
  std::vector<Equalities> inherited_;
  llvm::SmallVector<LastCopy, 4> lastCopies_;
  std::vector<std::pair<BlockId, Value>> sunk_;
};

} // namespace pleat

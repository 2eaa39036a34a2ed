// Orders moves that are to happen at once, so that none overwrites what another has yet to read. A cycle is
// broken with a scratch register or, if none is free, with a spare spill slot.
//
//   r1, r2, r3 = r2, r1, r1      ==>      r3 = r1;  r9 = r2;  r2 = r1;  r1 = r9
#pragma once

#include "allocate/allocation.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace pleat {

class MoveSequencer {
public:
  /// Gives a register of the class, other than `besides`, that is free while the moves happen; or none.
  using ScratchFinder = llvm::function_ref<Register(unsigned registerClass, Register besides)>;

  MoveSequencer(const Target &target, Function &function) : target_(target), function_(function) {}

  void start() { spareSlots_ = {}; }
  void add(const Move &move) {
    if (move.from != move.to)
      parallel_.push_back(move);
  }
  bool empty() const { return parallel_.empty(); }
  /// Appends the moves added since the last call to `out`, and says where they are.
  Range flush(std::vector<Move> &out, ScratchFinder findScratch);

private:
  /// The pending moves out of and into one location.
  struct Traffic {
    uint32_t readers = 0;
    uint32_t writer = 0; ///< 1 more than the index in parallel_ of the move that writes it, or 0.
  };
  /// What a spare spill slot is for: to break a cycle, or to save a register that serves as scratch.
  enum Spare : uint8_t { ForCycle, ForBorrowing };

  unsigned classOf(const Move &move) const { return target_.registerClassOf(function_.typeOf(move.value)); }
  Location spareSlot(Spare purpose, uint32_t bytes);
  Traffic &trafficAt(Location location);
  void flushStackRegisters();
  void emit(const Move &move);
  void emitChain(uint32_t index);

  const Target &target_;
  Function &function_;
  std::vector<Move> parallel_;
  std::vector<Traffic> traffic_; ///< By location. All zero between flushes.
  std::array<StackObjectId, 2> spareSlots_;
  std::vector<Move> *out_ = nullptr;
  ScratchFinder findScratch_;
  Register cycleRegister_ = Register::None;
};

} // namespace pleat

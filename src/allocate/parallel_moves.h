// Orders moves that are to happen at once, so that none overwrites what another has yet to read.
#pragma once

#include "allocate/allocation.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace pleat {

class MoveSequencer {
public:
  /// A register of the class that holds nothing while the moves happen, other than the one given; or none.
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
  struct Traffic {
    uint32_t readers = 0;
    uint32_t writer = 0; ///< 1 more than its index in parallel_.
  };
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

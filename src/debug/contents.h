// Finds which watched value each register and spill slot holds, at every instruction of the final code.
//
//   r0 = add r1, r2        r0: %sum
//   store r0, [slot]       r0: %sum    slot: %sum
//   call @f                            slot: %sum
//
// It follows what the instructions really do, so it also finds a value that is dead but not yet overwritten.
// At the head of a block a home holds a value only if it does on every way in. That also keeps a loop from
// showing an earlier round's value: on the way into the loop, no home has it.
#pragma once

#include "debug/description.h"
#include "target/machine.h"

namespace pleat {

class DebugContents {
public:
  /// A register's number or, from firstSlot on, a spill slot.
  using Home = uint16_t;
  static constexpr Home firstSlot = RegisterSet::capacity, homeCount = firstSlot + 384, noHome = homeCount;
  /// Stands for the whole frame in `overwritten`. No register has this number.
  static constexpr Home frameHome = firstSlot - 1;
  struct Held {
    uint32_t watched = 0;
    uint16_t bytes = 0; ///< So many of the value's lowest.

    bool operator==(const Held &) const = default;
  };
  /// A block's own instructions, or the copy of them at the end of another block.
  struct Part {
    BlockId block;
    Range positions;
    bool isCopy;
  };

  explicit DebugContents(const Target &target) : target_(target) {}
  void analyze(const Function &function);

  std::span<const Part> parts() const { return parts_; }
  /// The blocks, each after its dominators.
  std::span<const BlockId> reversePostorder() const { return order_; }
  uint32_t positionCount() const { return positions_.size(); }
  /// None at the end of a block.
  Value instructionAt(uint32_t position) const { return positions_[position].instruction; }
  bool isShared(Value instruction) const { return isShared_[instruction]; }

  // These move through the code, and add to `overwritten` and `arrived`.
  void enter(BlockId block);
  /// Does what the callee does, if the instruction is a call.
  void startCall(uint32_t position);
  void finish(uint32_t position);
  /// A tail call leaves nothing behind, until the next block is entered.
  void leaveFunction();
  bool hasFrame() const { return hasFrame_; }

  /// A home with so many bytes of the value, or noHome. It keeps to one for as long as it can.
  Home find(uint32_t watched, unsigned bytes, bool mustBeGeneral);
  StackObjectId slotAt(Home home) const { return slots_[home - firstSlot]; }
  /// Whether the home is a slot, or a register that DWARF's expressions can compute with.
  bool isGeneral(Home home) const {
    return home >= firstSlot || general_.contains(static_cast<Register>(home));
  }

  std::vector<Home> overwritten;
  std::vector<uint32_t> arrived; ///< The values that have got another home.

private:
  static constexpr uint32_t none = ~0U;
  struct Step {
    enum class Kind : uint8_t { Define, Copy, Call, Narrow, LeaveFrame };
    Kind kind;
    uint16_t bytes = 0;
    Home to = noHome, from = noHome;
    uint32_t subject = 0; ///< A watched value, or the index of a convention.
  };
  struct Position {
    Value instruction;
    uint32_t firstStep;
  };
  struct Stored {
    Home home;
    uint16_t bytes;
    uint32_t watched;
  };
  struct BlockFacts {
    Range steps;
    uint32_t landingStep = none; ///< An exception leaves after this one.
    Range arrivals;              ///< In arrivals_.
    Range entering;              ///< In stored_.
    uint32_t rank = none;
    bool isReached = false, isStale = false, isLoopHeader = false;
  };

  // steps.cpp
  void listEffects();
  void listSteps();
  void addSteps(Value instruction);
  void addEffect(const FunctionDebugInfo::Effect &effect, Value instruction);
  Home homeFor(DebugHome home);

  // contents.cpp
  void sortBlocks();
  bool sweep();
  void flow(EdgeId edge);
  void arriveAt(BlockId block);
  void apply(const Step &step);
  void set(Home home, Held held);
  void forEachOccupied(Home first, Home end, auto visit);
  void forgetFrom(Home first);

  const Target &target_;
  const RegisterSet general_ =
      target_.registerClasses[target_.registerClassOf(target_.machine().pointer)].members;
  const Function *function_ = nullptr;
  const FunctionDebugInfo *info_ = nullptr;
  RegisterSet preserved_;
  std::vector<Part> parts_;
  std::vector<Position> positions_;
  std::vector<Step> steps_;
  IdVector<BlockId, BlockFacts> blocks_;
  std::vector<BlockId> order_;
  std::vector<FunctionDebugInfo::Arrival> arrivals_;
  IdVector<Value, uint32_t> firstEffects_;
  std::vector<uint32_t> nextEffects_;
  IdVector<Value, uint8_t> isShared_;
  IdVector<StackObjectId, Home> slotHomes_;
  IdVector<StackObjectId, uint32_t> writerCounts_;
  std::vector<StackObjectId> slots_;
  size_t maxSlots_ = 0;
  std::vector<Stored> stored_;

  std::array<Held, homeCount + 1> held_;
  std::array<uint64_t, homeCount / 64> occupied_ = {};
  struct Watched {
    uint16_t homes = 0;
    Home chosen = noHome;
  };
  std::vector<Watched> watched_;
  bool isLogging_ = false, hasFrame_ = true;
};

} // namespace pleat

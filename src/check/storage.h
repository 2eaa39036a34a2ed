// The registers, the states and the free bytes of the frame, as variables. It records how the final code
// reads and writes them, one action at a time.
#pragma once

#include "check/demands.h"
#include "check/unwind_rules.h"

namespace pleat::check {

/// The action at hand.
struct Moment {
  VertexId vertex;
  Place place;
  const FrameTrace::Facts *facts = nullptr;
  bool mayRepeat = false; ///< It may be in a loop.
};

class Storage : Versions {
public:
  Storage(const Versions &versions, const Pairing &pairing, const FrameTrace &trace, const FrameMap &map,
          Equalities &equalities, Symbols &symbols, Demands &demands, const Moment &now);

  /// The bytes of the frame that the final instruction accesses. Fails unless it may access them.
  Location accessedBytes() const;
  /// Whether spills may lie there. Only such a part of the frame can be read.
  bool isFree(const Location &location) const {
    return map_.areaOf(location.address, location.bytes) == FrameMap::Area::Free;
  }
  Term read(const Location &location);
  Term read(Register reg) { return read(Location::of(reg)); }
  void write(const Location &location, Term term);
  void write(Register reg, Term term) { write(Location::of(reg), term); }
  Demands::DemandId demand(const Location &location, Term wanted) {
    return demands_.add(now_.place, location, read(location), wanted);
  }

  /// The states that some selected instruction reads. No others matter.
  StateSet usedStates() const { return usedStates_; }
  Term readState(unsigned state) { return equalities_.read(script(), states_[state]); }
  void writeStates(StateSet states, Term term);

  /// These two do nothing unless the register is in a register stack.
  void popFor(Register input);
  void pushFor(Register output);
  void demandEmptyStacks();

  /// Overwrites the registers that a call or the unwinder need not preserve.
  void destroyUnpreserved(const Convention &convention);
  void cleanRegisters();
  /// Demands that the caller gets back what the function must preserve. `passed` may hold other things.
  void demandRestored(RegisterSet passed);
  /// Demands that an unwinder finds those things too, if it starts at the call that has just run.
  void demandUnwindable();
  /// To be called after the last action.
  void finish();

private:
  /// The bytes of the frame from one address on.
  struct Cell {
    VariableId variable;
    uint32_t bytes = 0; ///< Of the largest access.
    // These are only for a function that calls setjmp.
    VariableId spilled;
    bool isReadLater = false, mayBeRewritten = false;
  };
  struct Overwrite {
    Place place;
    FrameAddress address;
    Term before, after;
  };

  Equalities::Script &script() { return equalities_.scriptOf(now_.vertex); }
  VariableId variableOf(Register reg) const { return registers_[static_cast<unsigned>(reg)]; }
  void findUsedRegisters(const Pairing &pairing);
  void writeFrame(const Location &location, Term term);
  void noteSpill(Cell &cell, FrameAddress address, Term term);
  void keepLow(VariableId variable, uint32_t bytes);
  uint32_t preservedBytesOf(Register reg, const Convention &convention) const;

  const FrameMap &map_;
  Equalities &equalities_;
  Symbols &symbols_;
  Demands &demands_;
  const Moment &now_;
  const UnwindRules unwindRules_{*this};
  std::vector<VariableId> registers_, states_;
  RegisterSet used_;    ///< The registers that some instruction reads, or that the caller may.
  RegisterSet stacked_; ///< Those of them that are in register stacks, each with its whole class.
  RegisterSet owed_;    ///< Those that the function must preserve.
  StateSet usedStates_ = 0;
  std::map<FrameAddress, Cell> cells_;
  uint32_t maxCellBytes_ = 0;
  std::vector<Overwrite> overwrites_; ///< Only in a function that calls setjmp.
};

} // namespace pleat::check

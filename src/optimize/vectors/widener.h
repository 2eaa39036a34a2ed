// Writes the body of a loop for several iterations at once.
//
//   %x = load a[%i]                            %x = load a[%i ... %i + 3]
//   branch (sgt %x, 0), then, next     ->      %m = sgt %x, 0
//   then: store %x, b[%i]                      maskedstore %x, %m, b[%i ... %i + 3]
//
// What the loop does not change is put into all lanes where it is needed, and `move-code` hoists that.
#pragma once

#include "optimize/vectors/scalar_loop.h"

namespace pleat::optimize {

/// The scalars that one part of the work hands to the next.
struct Progress {
  Value done;     ///< How many iterations have run.
  Values carried; ///< For each recurrence but the inductions, whose entries are none.
};

class Widener {
public:
  /// There is one of `bases` for each of the loop's.
  Widener(ScalarLoop &loop, Composer &code, unsigned lanes, std::span<const Value> bases)
      : loop_(loop), function_(loop.function), code_(code), lanes_(lanes), bases_(bases) {}

  /// Writes what comes before the vector loop, and gives what goes round it for each recurrence that needs
  /// anything.
  Values initialState(const Progress &before);
  /// Runs the iterations from `first` on, and gives the next state. Those from `end` on, if that is given,
  /// are left out.
  Values writeBody(Value first, Value end, std::span<const Value> state);
  /// Turns the last state into scalars again.
  Values carriedAfter(const Progress &before, std::span<const Value> state);
  /// What a value of the loop was in the last iteration.
  Value lastOf(Value value) { return code_.laneOf(lanesOf(value), lanes_ - 1); }

private:
  Type vectorOf(Type element) const { return element.withLanes(lanes_); }
  /// The lanes have the low bits of an integer, or else the whole value.
  Value lanesOf(Value value, unsigned bits = 0);
  Value both(Value mask, Value other);
  /// The lanes that run a block, or take an edge. None stands for all.
  Value maskOf(uint32_t block);
  Value maskOf(const ControlFlow::Predecessor &from);
  Value startOfInduction(const Recurrence &counter, unsigned bits, Value first);
  Value nextOf(const Recurrence &recurrence, Value current);
  Value addInOrder(const Recurrence &recurrence, Value total);
  Value totalOf(const Recurrence &recurrence, Value before, Value lanes);
  Value widen(const LoopValue &own);
  Value merge(const LoopValue &parameter);

  // In widened_accesses.cpp.
  void writeGroup(const AccessGroup &group);
  void writeUniform(const AccessGroup &group);
  void writeAdjacent(const AccessGroup &group);
  Values fieldsToStore(const AccessGroup &group, Value &mask);
  void writeIndexed(const AccessGroup &group);
  struct Indices {
    Value lanes;
    int64_t scale;
    bool isSigned;
  };
  Indices indicesOf(const Linear &address);
  Value loadAndPick(const AccessGroup &group, Value base, const Indices &indices);
  Value addressFor(const LoopAccess &access, int64_t offset);
  uint64_t alignmentAt(const AccessGroup &group, int64_t offset) const;
  Access descriptorOf(const AccessGroup &group) const;
  Value maskOf(const AccessGroup &group, const LoopAccess &member);

  ScalarLoop &loop_;
  Function &function_;
  Composer &code_;
  const unsigned lanes_;
  const std::span<const Value> bases_;
  Value first_, inRange_;
  std::vector<Value> vectors_; ///< For each of the loop's values.
  Values earlier_;             ///< For each recurrence, its state.
  Values masks_;               ///< For each block that has been asked about.
};

} // namespace pleat::optimize

// The form in which the steps take a loop, and its counters.
//
//   preheader: jump header(%initial)
//   header(%i): ...
//   latch:      %next = add %i, 4
//               branch (ne %next, %limit), header(%next), exit
#pragma once

#include "optimize/editing.h"
#include "optimize/workbench.h"

namespace pleat::optimize {

/// Gives each loop a preheader, which only jumps to it, and one latch unless it has very many. It brings the
/// analysis up to date, and returns whether there is any loop.
bool prepareLoops(Function &function, ControlFlow &flow);

/// Unless a pragma asks for more.
inline constexpr unsigned maxUnrolledTrips = 64;

/// A parameter of the header that grows by a constant in each iteration.
struct LoopCounter {
  Value parameter, initial, next;
  int64_t step;
  uint32_t position;
};

/// The latch goes round again while `tested comparison limit`, and otherwise leaves.
struct ExitTest {
  LoopCounter counter;
  Value test;
  Op comparison;
  bool testsNext; ///< Otherwise it tests the parameter.
  Value limit;    ///< The loop does not change it.
  EdgeId exit;
};

class LoopShape {
public:
  /// After prepareLoops.
  LoopShape(const Function &function, const ControlFlow &flow, LoopId id);

  const Loop &loop;
  const BlockId header;
  const ControlFlow::Predecessor entry;
  ControlFlow::Predecessor latch; ///< Its block is none if there are several.

  /// It lasts until a block is added.
  std::span<const BlockId> blocks() const { return loop.blocks.of(function_.order); }
  bool contains(BlockId block) const { return flow_.isReachable(block) && flow_.contains(id_, block); }
  bool isInvariant(Value value) const { return !function_[value].block || !contains(function_[value].block); }
  std::optional<LoopCounter> counterOf(Value parameter) const;
  std::optional<ExitTest> exitTest() const;
  /// How often the latch runs. 0 if that is not a constant, or is more than `most`.
  unsigned constantTrips(const Pointers &pointers, unsigned most) const;

private:
  const Function &function_;
  const ControlFlow &flow_;
  const LoopId id_;
};

} // namespace pleat::optimize

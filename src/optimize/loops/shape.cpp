#include "optimize/loops/shape.h"

#include "ir/fold.h"

#include <llvm/Support/MathExtras.h>

namespace pleat::optimize {

bool prepareLoops(Function &function, ControlFlow &flow) {
  // An interpreter's loop has a latch for each of its instructions, and is better left so.
  constexpr size_t maxJoinedLatches = 4;
  flow.updateShape(function);
  llvm::SmallVector<ControlFlow::Predecessor, 4> entries, latches;
  for (const Loop &loop : flow.loops()) {
    entries.clear();
    latches.clear();
    for (const ControlFlow::Predecessor &from : flow.predecessors(loop.header))
      (flow.dominates(loop.header, from.block) ? latches : entries).push_back(from);
    const auto join = [&](llvm::ArrayRef<ControlFlow::Predecessor> edges) {
      const BlockId block = addForwardingBlock(function, loop.header);
      for (const ControlFlow::Predecessor &from : edges)
        function[from.edge].to = block;
      // A parameter that always gets the same value would hide a counter.
      for (uint32_t position = 0; position < function[block].parameters.count; ++position) {
        const auto argumentOf = [&](const ControlFlow::Predecessor &from) {
          return function.arguments(from.edge)[position];
        };
        if (llvm::all_equal(llvm::map_range(edges, argumentOf)))
          function.arguments(firstEdgeOf(function, block))[position] = argumentOf(edges[0]);
      }
    };
    if (entries.size() > 1 || terminatorOf(function, entries[0].block) != Op::Jump)
      join(entries);
    if (latches.size() > 1 && latches.size() <= maxJoinedLatches)
      join(latches);
  }
  flow.updateShape(function);
  return !flow.loops().empty();
}

LoopShape::LoopShape(const Function &function, const ControlFlow &flow, LoopId id)
    : loop(flow.loops()[id]), header(loop.header), entry(flow.predecessors(header)[0]), function_(function),
      flow_(flow), id_(id) {
  if (flow.predecessors(header).size() == 2)
    latch = flow.predecessors(header)[1];
}

std::optional<LoopCounter> LoopShape::counterOf(Value parameter) const {
  const Node &node = function_[parameter];
  if (!latch.block || node.op != Op::Parameter || node.block != header || !isWord(node.type))
    return std::nullopt;
  const std::span<const Value> parameters = function_.parametersOf(header);
  const auto position = static_cast<uint32_t>(llvm::find(parameters, parameter) - parameters.begin());
  const Value next = function_.arguments(latch.edge)[position];
  if (function_[next].op != Op::Add || function_.operand(next, 0) != parameter ||
      !function_.isConstant(function_.operand(next, 1)))
    return std::nullopt;
  return LoopCounter{parameter, function_.arguments(entry.edge)[position], next,
                     function_[function_.operand(next, 1)].immediate, position};
}

std::optional<ExitTest> LoopShape::exitTest() const {
  if (!latch.block || terminatorOf(function_, latch.block) != Op::Branch)
    return std::nullopt;
  const IdRange<EdgeId> edges = function_.successors(latch.block);
  const Value test = function_.operand(function_.terminator(latch.block), 0);
  const bool staysIfTrue = edges[0] == latch.edge;
  const EdgeId exit = edges[staysIfTrue ? 1 : 0];
  if (!isIntegerComparison(function_[test].op) || contains(function_[exit].to))
    return std::nullopt;
  Op comparison = staysIfTrue ? function_[test].op : *invertedComparison(function_[test].op);
  Value tested = function_.operand(test, 0), limit = function_.operand(test, 1);
  if (isInvariant(tested)) {
    std::swap(tested, limit);
    comparison = *withSwappedOperands(comparison);
  }
  const bool testsNext = function_[tested].op == Op::Add;
  const std::optional<LoopCounter> counter = counterOf(testsNext ? function_.operand(tested, 0) : tested);
  if (!counter || !isInvariant(limit) || (testsNext && counter->next != tested))
    return std::nullopt;
  return ExitTest{*counter, test, comparison, testsNext, limit, exit};
}

unsigned LoopShape::constantTrips(const Pointers &pointers, unsigned most) const {
  const std::optional<ExitTest> exit = exitTest();
  if (!exit)
    return 0;
  const Type type = function_.typeOf(exit->limit);
  Node counter = function_[exit->counter.initial], limit = function_[exit->limit];
  if (counter.op != Op::Constant || limit.op != Op::Constant) {
    // Two addresses in one object.
    const Address start = pointers.split(exit->counter.initial), end = pointers.split(exit->limit);
    if (type != pointers.type() || start.key != end.key ||
        (function_[start.base].block && exit->comparison != Op::Ne))
      return 0;
    counter = {.op = Op::Constant, .type = type, .immediate = start.offset};
    limit = {.op = Op::Constant, .type = type, .immediate = end.offset};
  }
  for (unsigned trips = 1; trips <= most; ++trips) {
    const Node old = counter;
    counter.immediate =
        llvm::SignExtend64(static_cast<uint64_t>(old.immediate) + exit->counter.step, type.bits());
    if (computeOnWords(exit->comparison, exit->testsNext ? counter : old, limit) == 0U)
      return trips;
  }
  return 0;
}

} // namespace pleat::optimize

// Rewrites generic code without Switch into code that the selector can take. On a 64-bit target without a
// rotation:
//
//   %w: i128 = load %p align 8        %w.low: i64 = load %p align 8
//   %n: i64 = trunc %w                %w.high: i64 = load %p+8 align 8       ; dead
//   %r: i64 = rotl %n, i64 8          %a: i64 = shl %w.low, i64 8
//                                     %b: i64 = lshr %w.low, i64 56
//                                     %r: i64 = or %a, %b
//
// Afterwards:
//
// - Every value has a legal type, except that a scalar comparison is an i1, used only as the condition of a
//   Branch, Select, ZeroExtend or SignExtend. So is a chain of comparisons that a condition rule matches.
// - Every node that is not dead is matched by a selection rule, is a free conversion, or is one that the
//   selector handles itself. Some rule fits the alignment of each Load and Store.
// - Arguments, results and parameters are legal, and extended as their Passing says.
// - Each access that stands for another, or for a part of one, has that one's memory descriptor.
//
// This file is the walk over the function, which visits each node once. Read legalizer.h next.
#include "legalize/passes.h"

#include "ir/effects.h"
#include "ir/error.h"
#include "legalize/arithmetic/conditions.h"
#include "legalize/calls/calls.h"
#include "legalize/calls/library_calls.h"
#include "legalize/calls/thread_local.h"
#include "legalize/dispatch.h"
#include "legalize/memory/masked.h"
#include "legalize/shuffles/halves.h"
#include "legalize/shuffles/permutations.h"
#include "legalize/vectors/array_arithmetic.h"
#include "legalize/vectors/bitcasts.h"
#include "legalize/vectors/lanes.h"

#include <algorithm>

namespace pleat {
namespace legalize {
namespace {

class LegalizePass final : public Pass {
public:
  explicit LegalizePass(PassContext &context)
      : Pass(context), core_(context, std::apply([](auto &...each) { return std::tie(each...); }, states_)) {}

  void run() override {
    core_.begin();
    std::apply([](auto &...each) { (each.clear(), ...); }, states_);
    beginCalls(core_);
    legalizeBlockParameters();

    bool isAtEntry = true;
    core_.builder.rewrite(function_, [&](Value node) {
      if (std::exchange(isAtEntry, false))
        unpackParametersBefore(node);
      if (core_.isStrict())
        core_.setFloatEffects(floatEffectsFor(node));
      if (core_.isPlainlyLegal(node)) {
        core_.place(node);
        return;
      }
      core_.setLocation(function_[node].location);
      if (has(core_.opOf(node), OpInfo::Terminates))
        legalizeTerminator(node);
      else if (const Value result = legalizeNode(core_, node); result && result != node)
        function_.replace(node, result);
    });
    if (!core_.can().arrayType().isNone())
      computeLaneConstants(core_);
    if (!core_.hasLibrary())
      refuseLibraryCalls();
  }

private:
  /// This comes before the walk, because a loop's back edge and its header must agree on the parameters.
  void legalizeBlockParameters() {
    const auto isLegal = [&](Value parameter) { return core_.can().isLegal(core_.typeOf(parameter)); };
    hasNewParameters_.assign(function_.blocks.size(), false);
    for (const BlockId block : function_.order) {
      const auto parameters = function_.parametersOf(block);
      if (std::ranges::all_of(parameters, isLegal))
        continue;
      Values leaves;
      for (const Value parameter : Values(parameters.begin(), parameters.end())) {
        if (isLegal(parameter))
          leaves.push_back(parameter);
        else
          function_.replace(parameter, core_.createParameter(core_.typeOf(parameter), block, leaves));
      }
      function_[block].parameters = function_.addValues(leaves);
      hasNewParameters_[block] = true;
    }
  }

  /// The unpacking may open new blocks. If the first node is the terminator, the entry block already has its
  /// successors, and the last of the new blocks must inherit them.
  void unpackParametersBefore(Value first) {
    const Range successors = function_[core_.builder.block()].successors;
    core_.setLocation(0);
    legalizeParameters(core_);
    function_[core_.builder.block()].successors = successors;
    core_.resolveInputs(first);
  }

  /// A user of a strict comparison may emit other comparisons in its place. They must be of the same kind,
  /// quiet or signalling, but only the original has to raise the exceptions.
  uint16_t floatEffectsFor(Value node) const {
    const auto operands = function_.operands(node);
    const bool tests = !operands.empty() && isStrictScalarComparison(function_[operands[0]]);
    return tests ? function_[operands[0]].flags & (Node::StrictFloat | Node::Signals)
                 : function_[node].flags & Node::FloatEffects;
  }

  void legalizeTerminator(Value node) {
    const Op op = core_.opOf(node);
    if (op == Op::Return)
      return legalizeReturn(core_, node);
    if (op == Op::Switch)
      core_.unsupported(node);
    const Range successors = function_[core_.builder.block()].successors;
    for (const EdgeId edge : IdRange<EdgeId>(successors)) {
      if (!hasNewParameters_[function_[edge].to])
        continue;
      const auto arguments = function_.arguments(edge);
      const Range leaves = core_.edgeTo({}, Values(arguments.begin(), arguments.end())).arguments;
      function_[edge].arguments = leaves;
    }
    if (op == Op::Branch && !isLegalBranch(node))
      return branch(core_, core_.operand(node, 0), function_[EdgeId(successors.first)],
                    function_[EdgeId(successors.first + 1)]);
    function_[core_.builder.block()].successors = successors;
    core_.place(node);
  }

  bool isLegalBranch(Value node) {
    const Value condition = core_.operand(node, 0);
    return core_.isComparison(condition) &&
           (core_.can().supportsCondition(Op::Branch, Type(), core_.opOf(condition),
                                          core_.operand(condition, 0).type()) ||
            core_.isSelectable(node));
  }

  void refuseLibraryCalls() const {
    for (const LocalSymbol &local : function_.localSymbols)
      if (local.kind == LocalSymbol::Kind::Library)
        throw CompileError("it needs the library function '" + std::string(local.name) +
                           "', but this target has no library");
  }

  std::tuple<BitcastState, CallState, HalvesState, LaneState, LibraryState, MaskedState, PermutationState,
             ThreadLocalState>
      states_;
  Legalizer core_;
  IdVector<BlockId, uint8_t> hasNewParameters_;
};

} // namespace
} // namespace legalize

std::unique_ptr<Pass> createLegalizer(PassContext &context) {
  return std::make_unique<legalize::LegalizePass>(context);
}

} // namespace pleat

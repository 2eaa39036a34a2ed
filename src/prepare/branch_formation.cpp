// Turns values that only steer control into control flow.
//
//   b0: %c = and %p, %q              b0: branch %p, b3, b2
//       branch %c, b1, b2     ->     b3: branch %q, b1, b2
//
// - A branch on `and`, `or` or `not` of conditions becomes a chain of branches, as above.
// - An edge to a "junction", a block that only branches on its parameter, goes where that branch would.
// - A Return is copied into the block of a call that can then be a tail call.
// - A Select that is predictable, or has an expensive operand, becomes a branch.
// - A 64-bit division first tests whether its operands fit a much cheaper 32-bit one.
//
// Computations that only one side of a new branch needs stay where they are, for move-code to sink.
#include "ir/builder.h"
#include "ir/effects.h"
#include "prepare/abilities.h"
#include "prepare/passes.h"
#include "prepare/use_counts.h"
#include "target/tail_calls.h"

#include <llvm/ADT/SmallVector.h>

#include <algorithm>

namespace pleat {
namespace {

/// These bound the recursion, and the number of arguments that are copied.
constexpr unsigned maxConditionDepth = 8;
constexpr unsigned maxThreadedParameters = 8;
constexpr float predictableProbability = 0.99F;
constexpr float narrowDivisionProbability = 0.8F;

class BranchFormation final : public Pass {
public:
  using Pass::Pass;

  void run() override {
    uses_.count(function_);
    findBackwardTargets();
    builder_.attach(function_);
    oldOrder_.swap(function_.order);
    function_.order.clear();
    for (const BlockId block : oldOrder_) {
      isOpen_ = false;
      block_ = block;
      splitAtInstructions();
      improveTerminator();
      if (!isOpen_)
        function_.order.push_back(block);
    }
    flow_.update(function_);
  }

private:
  void findBackwardTargets() {
    marks_.assign(function_.blocks.size(), Mark::Unseen);
    for (const BlockId block : function_.order) {
      marks_[block] = Mark::Seen;
      for (const EdgeId edge : function_.successors(block))
        if (Mark &mark = marks_[function_[edge].to]; mark == Mark::Seen)
          mark = Mark::BackwardTarget;
    }
  }

  /// Leaves the builder in the current block, without its terminator.
  void reopenEnd() {
    builder_.setLocation(function_[function_.terminator(block_)].location);
    if (std::exchange(isOpen_, true))
      builder_.removeLast();
    else
      builder_.reopen(block_);
  }

  void improveTerminator() {
    const Op op = function_[function_.terminator(block_)].op;
    if (op != Op::Jump && op != Op::Branch)
      return;
    for (const EdgeId edge : function_.successors(block_))
      thread(edge);
    if (op == Op::Jump)
      copyTerminatorOfSuccessor();
    const Value last = function_.terminator(block_);
    if (function_[last].op != Op::Branch || function_[last].is(Node::Unpredictable))
      return;
    const Value condition = function_.operand(last, 0);
    if (!decompose(condition, block_) && !function_.isConstant(condition))
      return;
    const IdRange<EdgeId> edges = function_.successors(block_);
    reopenEnd();
    branchOn(condition, function_[edges[0]], function_[edges[1]], 0);
  }

  /// A condition written as `left and right`, where either part and the whole may be negated. For a plain
  /// `not`, `right` is none.
  struct Conjunction {
    Value left, right;
    bool negatesLeft = false, negatesRight = false, negatesResult = false;
  };

  std::optional<Conjunction> decompose(Value condition, BlockId home) {
    const Node &node = function_[condition];
    const std::span<const Value> operands = function_.operands(condition);
    if (node.op == Op::Xor && function_.isConstant(operands[1], -1))
      return Conjunction{operands[0], Value(), false, false, true};
    if (node.block != home || uses_[condition] > 1 || node.is(Node::Unpredictable))
      return std::nullopt;
    if (node.op == Op::And)
      return Conjunction{operands[0], operands[1]};
    if (node.op == Op::Or)
      return Conjunction{operands[0], operands[1], true, true, true};
    if (node.op != Op::Select)
      return std::nullopt;
    for (const unsigned side : {1, 2})
      if (function_.isConstant(operands[side])) {
        const bool isTrue = function_[operands[side]].immediate != 0;
        return Conjunction{operands[0], operands[3 - side], side == 1, isTrue, isTrue};
      }
    return std::nullopt;
  }

  /// Whether the value is a comparison that a chain takes in one instruction, and a branch in two.
  bool suitsChain(Value test) {
    if (!isIntegerComparison(function_[test].op) || function_[test].block != block_ || uses_[test] != 1)
      return false;
    const Value right = function_.operand(test, 1);
    return abilities_.chainsComparisonsOf(function_.typeOf(right)) && !function_.isConstant(right, 0);
  }

  /// A branch between two comparisons pays only if it lets the second one's operands sink.
  bool isBetterChained(const Conjunction &parts) {
    return parts.right && suitsChain(parts.left) && suitsChain(parts.right) &&
           std::ranges::none_of(function_.operands(parts.right), [&](Value operand) {
             const Node &node = function_[operand];
             return node.block == block_ && node.op != Op::Parameter && uses_[operand] == 1;
           });
  }

  void branchOn(Value condition, Edge ifTrue, Edge ifFalse, unsigned depth) {
    if (function_.isConstant(condition)) {
      const Edge &taken = function_[condition].immediate != 0 ? ifTrue : ifFalse;
      function_.setSuccessors(builder_.block(), {{{taken.to, taken.arguments}}});
      builder_.add(Op::Jump, Type(), {});
      return;
    }
    const auto parts = depth < maxConditionDepth ? decompose(condition, block_) : std::nullopt;
    if (!parts || isBetterChained(*parts))
      return builder_.branch(condition, ifTrue, ifFalse);
    if (parts->negatesResult)
      std::swap(ifTrue, ifFalse);
    if (!parts->right)
      return branchOn(parts->left, ifTrue, ifFalse, depth + 1);

    // Nothing says which part fails more often, so each gets half of the probability of failure.
    const float early = ifFalse.probability / 2;
    const BlockId second = function_.addBlock();
    auto test = [&](Value part, bool negates, Edge pass, Edge fail, float failures) {
      pass.probability = 1 - failures;
      fail.probability = failures;
      branchOn(part, negates ? fail : pass, negates ? pass : fail, depth + 1);
    };
    Edge firstFailure = ifFalse;
    firstFailure.arguments = copyArguments(ifFalse.arguments);
    test(parts->left, parts->negatesLeft, {second, {}, 1, ifTrue.isMeasured}, firstFailure, early);
    builder_.open(second);
    test(parts->right, parts->negatesRight, ifTrue, ifFalse, early / (1 - early));
  }

  Range copyArguments(Range arguments) {
    for (const Value argument : arguments.of(function_.values))
      ++uses_[argument];
    return function_.copyValues(arguments);
  }

  /// The value that `value`, as seen in the edge's destination, has when control arrives by that edge.
  Value translate(Value value, const Edge &edge) const {
    const std::span<const Value> parameters = function_.parametersOf(edge.to);
    const auto found = std::ranges::find(parameters, value);
    return found == parameters.end() ? value
                                     : function_.values[edge.arguments.first + (found - parameters.begin())];
  }

  /// One edge that does the work of taking `through` and then `onward`.
  Edge bypass(const Edge &through, EdgeId onward) {
    Edge result = function_[onward];
    result.arguments = function_.copyValues(result.arguments);
    for (Value &argument : result.arguments.of(function_.values)) {
      const Value translated = translate(argument, through);
      if (translated == argument)
        ++uses_[argument];
      else
        uses_[translated] += 2;
      argument = translated;
    }
    return result;
  }

  /// Whether all the block does is to branch on a parameter, and no other block sees its parameters.
  bool isJunction(BlockId block) {
    const Block &junction = function_[block];
    if (junction.code.count != 1 || junction.parameters.empty() ||
        junction.parameters.count > maxThreadedParameters || block.index >= marks_.size() ||
        marks_[block] == Mark::BackwardTarget)
      return false;
    const Value last = function_.terminator(block);
    if (function_[last].op != Op::Branch || function_[function_.operand(last, 0)].block != block)
      return false;
    return std::ranges::all_of(function_.parametersOf(block), [&](Value parameter) {
      int64_t local = parameter == function_.operand(last, 0);
      for (const EdgeId edge : function_.successors(block))
        local += std::ranges::count(function_.arguments(edge), parameter);
      return local == uses_[parameter];
    });
  }

  /// If the edge passes a constant condition to a junction, redirects it to where the junction would go.
  void thread(EdgeId id) {
    const Edge edge = function_[id];
    if (edge.arguments.empty() || !isJunction(edge.to))
      return;
    const Value condition = translate(function_.operand(function_.terminator(edge.to), 0), edge);
    if (!function_.isConstant(condition))
      return;
    const Edge onward = bypass(edge, function_.successors(edge.to)[function_[condition].immediate == 0]);
    function_[id].to = onward.to;
    function_[id].arguments = onward.arguments;
    ++function_.controlFlowVersion;
  }

  void copyTerminatorOfSuccessor() {
    const Edge edge = function_[function_.successors(block_)[0]];
    if (function_[edge.to].code.count != 1)
      return;
    const Value last = function_.terminator(edge.to);
    if (function_[last].op == Op::Return)
      return copyReturn(edge, last);
    if (!isJunction(edge.to))
      return;
    const Value condition = translate(function_.operand(last, 0), edge);
    const Edge ifTrue = bypass(edge, function_.successors(edge.to)[0]);
    const Edge ifFalse = bypass(edge, function_.successors(edge.to)[1]);
    reopenEnd();
    builder_.branch(condition, ifTrue, ifFalse);
  }

  void copyReturn(const Edge &edge, Value original) {
    if (!callInTailPosition(function_, block_))
      return;
    llvm::SmallVector<Value, 4> results;
    for (const Value result : function_.operands(original))
      results.push_back(translate(result, edge));
    reopenEnd();
    function_.setSuccessors(block_, {});
    builder_.add(Op::Return, Type(), results);
  }

  /// Splits the block at each Select or division that should become a branch.
  void splitAtInstructions() {
    const Range code = function_[block_].code, successors = function_[block_].successors;
    const BlockId original = block_;
    uint32_t copied = 0;
    auto copyUpTo = [&](uint32_t end) {
      for (; copied < end; ++copied)
        if (const Node &node = function_[builder_.place(builder_.oldNode(code, copied))]; node.op == Op::Call)
          for (const Value result : function_.calls[node.index()].results.of(function_.values))
            function_[result].block = node.block;
    };
    for (uint32_t position = 0; position < code.count; ++position) {
      const Value node = builder_.oldNode(code, position);
      const Op op = function_[node].op;
      if (op == Op::Select ? !prefersBranch(node)
                           : !isDivision(op) || !prefersNarrowDivision(node, position, code))
        continue;
      if (!std::exchange(isOpen_, true))
        builder_.open(original);
      copyUpTo(position);
      ++copied;
      builder_.setLocation(function_[node].location);
      block_ = function_.addBlock();
      if (op == Op::Select)
        branchForSelect(node);
      else
        branchForDivision(node);
      // The node itself becomes the parameter, so its users need no change.
      function_[node] = {.op = Op::Parameter, .type = function_.typeOf(node), .block = block_};
      function_[block_].parameters = function_.addValues({&node, 1});
      function_[block_].isCold = function_[original].isCold;
      builder_.open(block_);
    }
    if (isOpen_) {
      copyUpTo(code.count);
      function_[block_].successors = successors;
    }
  }

  bool isExpensive(Value value, BlockId home) {
    const Node &node = function_[value];
    const bool isSlow = node.op == Op::FDiv || node.op == Op::FSqrt || node.op == Op::FRem;
    return isSlow && node.block == home && uses_[value] == 1 && isPure(node);
  }

  bool prefersBranch(Value select) {
    const Node &node = function_[select];
    const std::span<const Value> operands = function_.operands(select);
    if (node.is(Node::Unpredictable) || function_.typeOf(operands[0]) != i1 || node.type == i1 ||
        function_.attributes.optimizesForSize)
      return false;
    return node.immediate != 0 || isExpensive(operands[1], node.block) ||
           isExpensive(operands[2], node.block);
  }

  /// Branches to two new blocks, which `arm(isTrue)` fills, and which pass its result to `block_`.
  template <class Arm>
  void diamond(Value condition, float probability, bool isMeasured, Arm arm) {
    const BlockId ifTrue = function_.addBlock(), ifFalse = function_.addBlock();
    builder_.branch(condition, {ifTrue, {}, probability, isMeasured},
                    {ifFalse, {}, 1 - probability, isMeasured});
    for (const BlockId block : {ifTrue, ifFalse}) {
      builder_.open(block);
      const Value result = arm(block == ifTrue);
      builder_.jump(block_, {&result, 1});
    }
  }

  void branchForSelect(Value select) {
    const int64_t bias = function_[select].immediate;
    const float probability = bias == 0  ? 0.5F
                              : bias > 0 ? predictableProbability
                                         : 1 - predictableProbability;
    diamond(function_.operand(select, 0), probability, bias != 0,
            [&](bool isTrue) { return function_.operand(select, isTrue ? 1 : 2); });
  }

  bool prefersNarrowDivision(Value division, uint32_t position, Range code) const {
    if (function_.typeOf(division) != i64 || function_.attributes.optimizesForSize)
      return false;
    const std::span<const Value> operands = function_.operands(division);
    if (function_.isConstant(operands[1]) ||
        (function_.isConstant(operands[0]) && function_[operands[0]].unsignedImmediate() >> 32 != 0))
      return false;
    // A quotient and a remainder of the same operands do better to share one division.
    for (const uint32_t neighbour : {position - 1, position + 1}) {
      if (neighbour >= code.count)
        continue;
      const Value other = builder_.oldNode(code, neighbour);
      if (isDivision(function_[other].op) && std::ranges::equal(function_.operands(other), operands))
        return false;
    }
    const std::optional<unsigned> wide = abilities_.cost(Op::UDiv, i64),
                                  narrow = abilities_.cost(Op::UDiv, i32);
    return wide && narrow && *wide * 2 >= *narrow * 3;
  }

  void branchForDivision(Value division) {
    const Op op = function_[division].op;
    // The dividend may be poison, which a branch must not depend on.
    const Value left = builder_.compute(Op::Freeze, i64, {function_.operand(division, 0)});
    const Value right = function_.operand(division, 1);
    const Value upper = builder_.binary(Op::LShr, builder_.binary(Op::Or, left, right), 32);
    diamond(builder_.compare(Op::Eq, upper, function_.constant(i64, 0)), narrowDivisionProbability, false,
            [&](bool isNarrow) {
              if (!isNarrow)
                return builder_.binary(op, left, right);
              const Value result = builder_.add(
                  op == Op::SDiv || op == Op::UDiv ? Op::UDiv : Op::URem, i32,
                  {builder_.add(Op::Truncate, i32, {left}), builder_.add(Op::Truncate, i32, {right})});
              return builder_.add(Op::ZeroExtend, i64, {result});
            });
  }

  enum class Mark : uint8_t { Unseen, Seen, BackwardTarget };

  Abilities abilities_{target_, function_};
  Builder builder_;
  UseCounts uses_;
  std::vector<BlockId> oldOrder_;
  IdVector<BlockId, Mark> marks_;
  BlockId block_;       ///< The block that has the terminator being improved.
  bool isOpen_ = false; ///< Whether that block is the one that is open in the builder.
};

} // namespace

std::unique_ptr<Pass> createBranchFormation(PassContext &context) {
  return std::make_unique<BranchFormation>(context);
}

} // namespace pleat

// Turns a branch around a few cheap instructions into selects, and two tests of one value into one condition.
//
//   b0: branch %c, b1, b2(%x)            b0: %y = add %x, 1
//   b1: %y = add %x, 1           ->          jump b2(select %c, %y, %x)
//       jump b2(%y)
#include "optimize/editing.h"
#include "optimize/workbench.h"

namespace pleat::optimize {
namespace {

/// In instructions: the two arms together, and then with the selects too.
constexpr unsigned maxArmsSize = 3, maxTotalSize = 4;
/// A branch that goes one way so often is predicted, and costs less than a select.
constexpr float predictable = 0.99F;

class SelectFormation final : public Step {
public:
  using Step::Step;

  bool run() override {
    if (function_.order.size() == 1)
      return false;
    flow_.updateOrder(function_);
    builder_.attach(function_);
    const uint64_t version = function_.controlFlowVersion;
    // Backwards, so that an inner choice has become straight code before the outer one is seen.
    for (size_t position = function_.order.size(); position-- > 0;)
      if (const BlockId block = function_.order[position]; terminatorOf(function_, block) == Op::Branch)
        if (!convert(block) && !convertTwoTests(block))
          joinTests(block);
    insertions_.commit(function_);
    return function_.controlFlowVersion != version;
  }

private:
  /// One way from a branch to where the two meet.
  struct Side {
    BlockId arm; ///< None if the edge leads straight there.
    Edge edge;
    unsigned size = 0;
  };

  bool hasOneWayIn(BlockId block) const {
    return flow_.predecessors(block).size() == 1 && function_[block].parameters.empty();
  }

  /// Without its terminator. Nothing unless the block is short, and may run where it would not have.
  std::optional<unsigned> sizeOfArm(BlockId arm) const {
    unsigned size = 0;
    for (const Value node : instructionsOf(function_, arm)) {
      const Op op = function_[node].op;
      if (has(op, OpInfo::Terminates))
        break;
      const bool isSlow = isDivision(op) || isOneOf(op, {Op::FDiv, Op::FSqrt, Op::FRem, Op::ThreadLocal}) ||
                          function_.typeOf(node).elementBits() > 64;
      size += op == Op::Truncate ? 0 : 1;
      if (!canSpeculate(function_, node) || isSlow || size > maxArmsSize)
        return std::nullopt;
    }
    return size;
  }

  std::optional<Side> throughArm(EdgeId edge) const {
    const BlockId arm = function_[edge].to;
    const auto size =
        hasOneWayIn(arm) && terminatorOf(function_, arm) == Op::Jump ? sizeOfArm(arm) : std::nullopt;
    return size ? std::optional(Side{arm, function_[firstEdgeOf(function_, arm)], *size}) : std::nullopt;
  }

  /// Opens the block, with the arm's instructions at its end.
  void speculate(BlockId arm) {
    const Range code = function_[arm].code;
    for (uint32_t position = 0; position + 1 < code.count; ++position)
      if (const Value node = builder_.oldNode(code, position); function_[node].op != Op::Bind)
        function_[builder_.place(node)].location = 0;
  }

  bool convert(BlockId block) {
    const IdRange<EdgeId> edges = function_.successors(block);
    const Edge ifTrue = function_[edges[0]], ifFalse = function_[edges[1]];
    if (ifTrue.isMeasured && std::max(ifTrue.probability, ifFalse.probability) > predictable &&
        ifTrue.to != ifFalse.to)
      return false;
    std::array sides{throughArm(edges[0]).value_or(Side{{}, ifTrue}),
                     throughArm(edges[1]).value_or(Side{{}, ifFalse})};
    const BlockId join = sides[0].edge.to;
    if (join != sides[1].edge.to)
      return false;
    unsigned selects = 0;
    const Range arguments = sides[0].edge.arguments, others = sides[1].edge.arguments;
    for (const auto [one, other] :
         llvm::zip_equal(arguments.of(function_.values), others.of(function_.values)))
      selects += areAlike(function_, one, other) || function_[one].op == Op::Undefined ||
                         function_[other].op == Op::Undefined
                     ? 0
                 : function_.typeOf(one).elementBits() > 64 ? maxTotalSize
                                                            : 1;
    const unsigned arms = sides[0].size + sides[1].size;
    if (arms > maxArmsSize || arms + selects > maxTotalSize)
      return false;

    const Value branch = function_.terminator(block), condition = function_.operand(branch, 0);
    for (const Side &side : sides)
      if (side.arm)
        bench_.notes.handOver(side.arm, join, insertions_);
    builder_.reopen(block);
    for (const Side &side : sides)
      if (side.arm)
        speculate(side.arm);
    builder_.setLocation(function_[branch].location);
    Values chosen;
    for (uint32_t index = 0; index < arguments.count; ++index) {
      const Value one = function_.values[arguments.first + index],
                  other = function_.values[others.first + index];
      chosen.push_back(areAlike(function_, one, other)
                           ? one
                           : builder_.add(Op::Select, function_.typeOf(one), {condition, one, other}));
    }
    builder_.jump(join, chosen);
    return true;
  }

  /// `a && b ? x : y`, where both ways to `y` go through one short arm.
  bool convertTwoTests(BlockId block) {
    for (const unsigned side : {0, 1}) {
      const Edge onward = function_[function_.successors(block)[side]],
                 common = function_[function_.successors(block)[1 - side]];
      if (onward.isMeasured || !hasOneWayIn(onward.to) || terminatorOf(function_, onward.to) != Op::Branch ||
          flow_.predecessors(common.to).size() != 2 || !function_[common.to].parameters.empty())
        continue;
      const IdRange<EdgeId> edges = function_.successors(onward.to);
      const unsigned inner = function_[edges[0]].to == common.to ? 1 : 0;
      const Edge passing = function_[edges[inner]];
      const std::optional<unsigned> test = sizeOfArm(onward.to), arm = sizeOfArm(common.to);
      if (function_[edges[1 - inner]].to != common.to || passing.isMeasured || test != 1U || !arm ||
          terminatorOf(function_, common.to) != Op::Jump)
        continue;
      const Edge failing = function_[firstEdgeOf(function_, common.to)];
      if (failing.to != passing.to || failing.arguments.count != 1 ||
          function_.typeOf(function_.values[failing.arguments.first]).elementBits() > 64)
        continue;
      const Value first = function_.terminator(block), second = function_.terminator(onward.to);
      for (const BlockId gone : {onward.to, common.to})
        bench_.notes.handOver(gone, passing.to, insertions_);
      builder_.reopen(block);
      speculate(onward.to);
      speculate(common.to);
      builder_.setLocation(function_[first].location);
      const Value otherwise = function_.values[failing.arguments.first];
      Value chosen = function_.values[passing.arguments.first];
      for (const auto &[branch, position] : {std::pair(second, inner), std::pair(first, side)})
        chosen = builder_.add(Op::Select, function_.typeOf(chosen),
                              {function_.operand(branch, 0), position == 0 ? chosen : otherwise,
                               position == 0 ? otherwise : chosen});
      builder_.jump(passing.to, {&chosen, 1});
      return true;
    }
    return false;
  }

  /// Whether the two make one comparison: a lower and an upper bound, or two orders of the same floats.
  bool areJoinable(Value first, Value second) const {
    const auto isBound = [&](Value test) {
      const Op op = function_[test].op;
      return (isSignedComparison(op) || isUnsignedComparison(op)) &&
             function_.isConstant(function_.operand(test, 1));
    };
    if (isBound(first) && isBound(second))
      return function_.operand(first, 0) == function_.operand(second, 0);
    return isFloatComparison(function_[first].op) && isFloatComparison(function_[second].op) &&
           function_[first].flags == function_[second].flags && !function_[first].is(Node::StrictFloat) &&
           std::ranges::is_permutation(function_.operands(first), function_.operands(second));
  }

  void joinTests(BlockId block) {
    const Value first = function_.operand(function_.terminator(block), 0);
    for (const unsigned side : {0, 1}) {
      const Edge onward = function_[function_.successors(block)[side]];
      Edge common = function_[function_.successors(block)[1 - side]];
      if (!hasOneWayIn(onward.to) || terminatorOf(function_, onward.to) != Op::Branch)
        continue;
      const Value second = function_.operand(function_.terminator(onward.to), 0);
      const auto code = instructionsOf(function_, onward.to);
      if (!areJoinable(first, second) || *code.begin() != second ||
          *std::next(code.begin()) != function_.terminator(onward.to))
        continue;
      for (const unsigned inner : {0, 1}) {
        Edge passing = function_[function_.successors(onward.to)[inner]];
        if (const Edge &failing = function_[function_.successors(onward.to)[1 - inner]];
            failing.to != common.to || !haveSameArguments(function_, failing, common))
          continue;
        for (const BlockId next : {passing.to, common.to})
          bench_.notes.handOver(onward.to, next, insertions_);
        builder_.reopen(block);
        speculate(onward.to);
        builder_.setLocation(function_[first].location);
        const auto holding = [&](Value test, bool isTrue) {
          return isTrue ? test
                        : builder_.add(*invertedComparison(function_[test].op), i1,
                                       {function_.operand(test, 0), function_.operand(test, 1)});
        };
        passing.probability *= onward.probability;
        common.probability = 1 - passing.probability;
        common.isMeasured = passing.isMeasured = passing.isMeasured || onward.isMeasured;
        // Both test the same value, so the second is poison only if the first is.
        const Value left = holding(first, side == 0), right = holding(second, inner == 0);
        return builder_.branch(builder_.add(Op::And, i1, {left, right}), passing, common);
      }
    }
  }

  Builder builder_;
  Insertions insertions_;
};

} // namespace

StepPointer createSelectFormation(Workbench &bench) { return std::make_unique<SelectFormation>(bench); }

} // namespace pleat::optimize

#include "optimize/values/conditions.h"

#include "optimize/editing.h"

#include <llvm/Support/SaveAndRestore.h>

namespace pleat::optimize {

void Conditions::clear() {
  retract(1);
  facts_.resize(1);
}

void Conditions::retract(size_t count) {
  for (; facts_.size() > count; facts_.pop_back())
    lists_[facts_.back().value] = facts_.back().next;
}

void Conditions::gather() {
  clear();
  for (const BlockId block : function_.order) {
    const auto isBehind = [&](const ControlFlow::Predecessor &from) {
      return flow_.dominates(block, from.block);
    };
    const auto all = flow_.predecessors(block);
    if (!all.empty() && llvm::all_of(all.subspan(1), isBehind))
      assumeEdge(all[0].block, all[0].edge, block);
  }
}

void Conditions::add(Value value, Op comparison, Value other, BlockId scope) {
  if (has(function_[value].op, OpInfo::Blockless))
    return;
  if (value.index >= lists_.size())
    lists_.resize(function_.nodes.size() + 32);
  appendInPlace(facts_, {value, other, comparison, scope, lists_[value]});
  lists_[value] = facts_.size() - 1;
}

void Conditions::assume(Value condition, bool holds, BlockId scope, unsigned depth) {
  add(condition, holds ? Op::Ne : Op::Eq, {}, scope);
  const Op op = function_[condition].op;
  const auto operand = [&](unsigned position) {
    return function_.resolve(function_.operand(condition, position));
  };
  if (isIntegerComparison(op)) {
    const Op known = holds ? op : *invertedComparison(op);
    add(operand(0), known, operand(1), scope);
    add(operand(1), *withSwappedOperands(known), operand(0), scope);
  } else if (depth == 0) {
    return;
  } else if (op == Op::Xor && function_.isConstant(operand(1), -1)) {
    assume(operand(0), !holds, scope, depth - 1);
  } else if (op == (holds ? Op::And : Op::Or)) {
    assume(operand(0), holds, scope, depth - 1);
    assume(operand(1), holds, scope, depth - 1);
  } else if (op == Op::Select) {
    for (const unsigned side : {1, 2})
      if (function_.isConstant(operand(side), holds ? 0 : -1)) {
        assume(operand(0), side == 2, scope, depth - 1);
        assume(operand(3 - side), holds, scope, depth - 1);
      }
  }
}

void Conditions::assumeEdge(BlockId from, EdgeId edge, BlockId scope) {
  const Value last = function_.terminator(from);
  if (function_[last].op == Op::Branch && program_.options.has(Part::Bounds))
    assume(function_.resolve(function_.operand(last, 0)), edge == firstEdgeOf(function_, from), scope,
           maxDepth);
}

void Conditions::forEachFact(Value value, BlockId block, auto visit) const {
  if (!hasFacts(value))
    return;
  for (uint32_t index = lists_[value], count = 0; index != 0 && count < 2 * maxFactsRead;
       index = facts_[index].next, ++count)
    if (const Fact &fact = facts_[index]; index < firstHidden_ && flow_.dominates(fact.scope, block)) {
      visit(fact.comparison, fact.other);
      ++count;
    }
}

std::optional<int64_t> Conditions::numberOf(Value value, BlockId block) const {
  std::optional<int64_t> number;
  forEachFact(value, block, [&](Op comparison, Value other) {
    if (!other)
      number = comparison == Op::Eq ? 0 : -1;
    else if (comparison == Op::Eq && function_.isConstant(other))
      number = function_[other].immediate;
  });
  return number;
}

/// A counter that cannot wrap stays on one side of where it starts.
Bounds Conditions::boundsOfParameter(Value parameter, unsigned depth) const {
  constexpr size_t maxPredecessors = 4;
  const BlockId block = function_[parameter].block;
  const Bounds any = Bounds::any(function_.typeOf(parameter).bits());
  if (depth < 2 || !flow_.isReachable(block) || flow_.predecessors(block).size() - 1 >= maxPredecessors)
    return any;
  // The arguments come from earlier times, when control may have left the same block by another edge.
  const llvm::SaveAndRestore hiding(firstHidden_, firstOnEdge_);
  std::optional<Bounds> joined;
  bool rises = false, falls = false, risesUnsigned = false;
  for (const ControlFlow::Predecessor &from : flow_.predecessors(block)) {
    const Value argument = translate(function_, parameter, function_[from.edge]);
    const Node &node = function_[argument];
    if (argument == parameter)
      continue;
    if (node.op == Op::Add && (node.is(Node::NoSignedWrap) || node.is(Node::NoUnsignedWrap)) &&
        function_.resolve(function_.operand(argument, 0)) == parameter &&
        function_.isConstant(function_.operand(argument, 1))) {
      (!node.is(Node::NoSignedWrap)                              ? risesUnsigned
       : function_[function_.operand(argument, 1)].immediate > 0 ? rises
                                                                 : falls) = true;
      continue;
    }
    const Bounds own = boundsOf(argument, from.block, depth - 2);
    joined = joined ? joined->joinedWith(own) : own;
    if (joined->lowest == 0 && joined->least == any.least && joined->most == any.most &&
        joined->mayBeOne == any.mayBeOne)
      return any;
  }
  if (!joined || rises + falls + risesUnsigned > 1)
    return any;
  if (!rises && !falls && !risesUnsigned)
    return *joined;
  Bounds result = any;
  result.assume(rises ? Op::SGe : falls ? Op::SLe : Op::UGe, *joined);
  return result;
}

Bounds Conditions::boundsOfOperation(Value value, BlockId block, unsigned depth) const {
  const Node &node = function_[value];
  const unsigned bits = node.type.bits();
  if (node.op == Op::Parameter)
    return boundsOfParameter(value, depth);
  if (depth == 0 || node.operands.empty())
    return Bounds::any(bits);
  const std::span<const Value> operands = function_.operands(value);
  if (node.op == Op::Select)
    return boundsOf(operands[1], block, depth - 1).joinedWith(boundsOf(operands[2], block, depth - 1));
  if (!Bounds::follows(node.op) || !isWord(function_.typeOf(operands[0])) ||
      (node.op == Op::Add && node.is(Node::Indexes)))
    return Bounds::any(bits);
  const Bounds left = boundsOf(operands[0], block, depth - 1);
  return Bounds::of(node.op, node.flags, bits, left,
                    operands.size() == 1 ? left : boundsOf(operands[1], block, depth - 1));
}

Bounds Conditions::boundsOf(Value value, BlockId block, unsigned depth) const {
  value = function_.resolve(value);
  const Node &node = function_[value];
  const unsigned bits = node.type.bits();
  if (node.op == Op::Constant)
    return Bounds::exactly(bits, node.immediate);
  Bounds bounds = boundsOfOperation(value, block, program_.options.has(Part::Bounds) ? depth : 0);
  forEachFact(value, block, [&](Op comparison, Value other) {
    bounds.assume(comparison, !other ? Bounds::exactly(bits, 0)
                              : function_.isConstant(other) || depth > 1
                                  ? boundsOf(other, block, depth > 2 ? 1 : 0)
                                  : Bounds::any(bits));
  });
  return bounds;
}

bool Conditions::isNeverNull(Value value, BlockId block, unsigned depth) const {
  const Node &node = function_[value];
  const auto isPromised = [&] { return (passingOf(function_, value).promises & Passing::NonNull) != 0; };
  switch (node.op) {
  case Op::StackAddress: return node.offset() >= 0;
  case Op::Symbol:
    return node.offset() >= 0 && !node.symbol().isLocal() && !program_.symbol(node.symbol()).mayBeNull &&
           program_.symbol(node.symbol()).kind != Symbol::Kind::Alias;
  case Op::Parameter: return node.block == function_.order.front() && isPromised();
  case Op::Result: return isPromised();
  case Op::Add: {
    const Value base = function_.resolve(function_.operand(value, 0));
    return node.is(Node::InBounds) && depth > 0 &&
           (isNeverNull(base, block, depth - 1) || boundsOf(base, block, 0).lowest != 0);
  }
  default: return false;
  }
}

std::optional<bool> Conditions::decide(Op comparison, Value left, Value right, BlockId block) const {
  if (function_[left].op != Op::Undefined && areAlike(function_, left, right))
    return implies(Op::Eq, comparison);
  std::optional<bool> answer;
  forEachFact(left, block, [&](Op known, Value other) {
    if (!answer && other && areAlike(function_, other, right))
      answer = implies(known, comparison);
  });
  const Type type = function_.typeOf(left);
  if (answer || !isWord(type))
    return answer;
  if (type == program_.pointer && function_.isConstant(right, 0) && isOneOf(comparison, {Op::Eq, Op::Ne}) &&
      isNeverNull(left, block, 2) && !function_.source->attributes->has("null_pointer_is_valid"))
    return comparison == Op::Ne;
  return boundsOf(left, block).compare(comparison, boundsOf(right, block));
}

} // namespace pleat::optimize

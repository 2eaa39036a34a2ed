#include "optimize/values/simplifier.h"

#include "ir/effects.h"
#include "ir/evaluate.h"
#include "ir/fold.h"
#include "prepare/rewrite_run.h"

namespace pleat::optimize {
namespace {

/// What a rewrite makes is rewritten again. This ends any loop among them.
constexpr unsigned maxSimplifyingDepth = 6;

bool isLiteral(const Node &node) { return node.op == Op::Constant || node.op == Op::Data; }

/// Those of higher rank go first in an operation that commutes.
unsigned rankOf(const Node &node) { return isLiteral(node) ? 0 : has(node.op, OpInfo::Blockless) ? 1 : 2; }

} // namespace

void Simplifier::start() {
  builder.attach(function);
  table_.clear();
  depth_ = 0;
}

void Simplifier::replace(Value node, Value replacement) {
  const int32_t inherited = uses_[node];
  uses_[replacement] += inherited;
  // What is made to replace a node has no user until the node's own have been added.
  ++uses_[replacement];
  drop(node);
  --uses_[replacement];
  function.replace(node, replacement);
}

void Simplifier::drop(Value node) {
  for (dying_.push_back(node); !dying_.empty();) {
    const Value next = dying_.back();
    dying_.pop_back();
    for (const Value used : function.operands(next))
      if (--uses_[used] == 0 && function[used].op != Op::Call)
        dying_.push_back(used);
  }
}

Value Simplifier::add(Op op, Type type, std::initializer_list<Value> operands, int64_t immediate,
                      uint16_t flags) {
  const Value node = builder.add(op, type, operands, immediate, flags);
  builder.removeLast();
  for (const Value used : operands)
    ++uses_[used];
  return node;
}

Value Simplifier::make(Op op, Type type, std::span<const Value> operands, uint16_t flags, bool) {
  if (const Type from = function.typeOf(operands[0]); has(op, OpInfo::Converts) && from == type) {
    return operands[0];
  } else if (resizesInteger(op) && type.elementBits() < from.elementBits()) {
    op = Op::Truncate;
  }
  const Value node = builder.add(op, type, operands, 0, flags);
  builder.removeLast();
  for (const Value used : function.operands(node))
    ++uses_[used];
  ++depth_;
  const Value result = simplify(node);
  --depth_;
  return result;
}

Value Simplifier::findEqual(Value value) {
  const Node &node = function[value];
  const int64_t detail = node.op == Op::Call ? 0 : node.immediate;
  const bool commutes = has(node.op, OpInfo::Commutes) && !(node.op == Op::Add && node.is(Node::Indexes));
  uint64_t hash = uint64_t{node.type.raw()} << 32 | static_cast<unsigned>(node.op);
  for (const Value used : function.operands(value)) {
    const Node &part = function[used];
    const uint64_t identity =
        part.block ? used.index : mixHash(static_cast<uint64_t>(part.op) << 48, part.immediate);
    hash = commutes ? hash + mixHash(0, identity) : mixHash(hash, identity);
  }
  Value &known = table_[mixHash(hash, detail)];
  const Value earlier = std::exchange(known, value);
  const Node &other = function[earlier];
  const auto isAlike = [&](Value left, Value right) { return areAlike(function, left, right); };
  const auto ours = function.operands(value), theirs = function.operands(earlier);
  if (!earlier || other.op != node.op || other.type != node.type ||
      (node.op != Op::Call && other.immediate != detail) ||
      (node.op == Op::Add && other.is(Node::Indexes) != node.is(Node::Indexes)) ||
      !(std::ranges::equal(ours, theirs, isAlike) ||
        (commutes && isAlike(ours[0], theirs[1]) && isAlike(ours[1], theirs[0]))) ||
      !bench_.flow.dominates(other.block, builder.block()))
    return {};
  return known = earlier;
}

Value Simplifier::simplify(Value node) {
  Value better = improve(node);
  if (!better && (better = findEqual(node))) {
    const uint16_t unpredictable = (function[better].flags | function[node].flags) & Node::Unpredictable;
    function[better].flags = (function[better].flags & function[node].flags) | unpredictable;
  }
  if (!better)
    return builder.place(node);
  replace(node, better);
  return better;
}

Value Simplifier::improve(Value node) {
  const Type type = function.typeOf(node);
  const std::span<Value> operands = function.operands(node);
  if (operands.empty())
    return {};
  const bool isAddress = function[node].op == Op::Add && function[node].is(Node::Indexes);
  if (operands.size() == 2 && rankOf(function[operands[0]]) < rankOf(function[operands[1]]) && !isAddress)
    if (const std::optional<Op> swapped = withSwappedOperands(function[node].op)) {
      function[node].op = *swapped;
      std::swap(operands[0], operands[1]);
    }
  const Op op = function[node].op;
  bool areAllLiteral = true, isAnyUndefined = false;
  for (const Value used : operands) {
    areAllLiteral &= isLiteral(function[used]) || function[used].op == Op::Undefined;
    isAnyUndefined |= function[used].op == Op::Undefined;
  }
  if (isAnyUndefined)
    if (const Value folded = foldUndefined(node))
      return folded;
  if (areAllLiteral)
    if (const Value folded = foldConstants(function, node))
      return folded;
  if (op == Op::Select || function.isConstant(function.operands(node).back()))
    if (const Value folded = fold(function, op, type, function.operands(node)))
      return folded;
  if (depth_ > maxSimplifyingDepth)
    return {};
  if (op == Op::Add && type == bench_.program.pointer)
    if (const Value better = improveAddress(node); better || isAddress)
      return better;
  if (type == i1 && isFloatComparison(function[operands[0]].op))
    if (const Value joined = joinFloatComparisons(node))
      return joined;
  if (const Value better = isIntegerComparison(op) && type == i1 ? compare(node)
                           : isFloatComparison(op) && type == i1 ? compareFloats(node)
                           : has(op, OpInfo::MovesLanes)         ? improveLanes(node)
                           : op == Op::FDiv                      ? invertDivisor(node)
                           : isWord(type)                        ? useBounds(node)
                                                                 : Value())
    return better;
  if (!bench_.program.options.has(Part::Rewrites))
    return {};
  const std::span<const Rewrite> rewrites = target.rewritesFor(function, function[node], true);
  return rewrites.empty() ? Value() : runRewrites(*this, rewrites, node);
}

/// An undefined operand may be whatever suits. Where the operation passes every value on, so may the result.
Value Simplifier::foldUndefined(Value node) {
  const Op op = function[node].op;
  const Type type = function.typeOf(node);
  const auto isUndefined = [&](unsigned position) {
    return function[operand(node, position)].op == Op::Undefined;
  };
  if (op == Op::Select)
    return operand(node, isUndefined(1) ? 2 : 1);
  if (op == Op::Truncate || op == Op::Bitcast || (op == Op::ExtractLane && isUndefined(0)))
    return function.undefined(type);
  if (op == Op::Freeze)
    return function.constant(type, 0);
  if (has(op, OpInfo::Arithmetic | OpInfo::Compares | OpInfo::ConvertsNumber))
    for (unsigned position = 0; position < function[node].operands.count; ++position)
      if (isUndefined(position)) {
        const Value zero = function.constant(function.typeOf(operand(node, position)), 0);
        function.operands(node)[position] = zero;
      }
  return {};
}

/// Keeps the base first and a constant last, so that addresses near each other share all but that.
Value Simplifier::improveAddress(Value sum) {
  const Value base = operand(sum, 0), index = operand(sum, 1);
  const Node first = function[base], second = function[index];
  const Type type = first.type;
  if (second.op == Op::Constant && (first.op == Op::Symbol || first.op == Op::StackAddress) &&
      llvm::isInt<32>(second.immediate) && llvm::isInt<32>(second.immediate + first.offset()))
    return builder.offsetAddress(base, second.immediate);
  if (!function[sum].is(Node::Indexes))
    return {};
  if (first.op == Op::Constant)
    return make(Op::Add, type, {index, base});
  if (first.op == Op::Add && function.isConstant(operand(base, 1))) {
    const Value offset = operand(base, 1);
    if (second.op == Op::Constant)
      return make(Op::Add, type, {operand(base, 0), make(Op::Add, type, {offset, index})},
                  Node::Indexes | (function[sum].flags & first.flags & Node::InBounds));
    // A pointer that has just been stepped is better used than its old value.
    if (!isIncrement(base))
      return make(Op::Add, type, {make(Op::Add, type, {operand(base, 0), index}, Node::Indexes), offset},
                  Node::Indexes);
  }
  if (second.op == Op::Add && !second.is(Node::Indexes) && function.isConstant(operand(index, 1)) &&
      (isOnlyUse(index) || isIncrement(index)))
    return make(Op::Add, type,
                {make(Op::Add, type, {base, operand(index, 0)}, Node::Indexes), operand(index, 1)},
                Node::Indexes);
  return {};
}

std::optional<bool> Simplifier::compareAddresses(Op comparison, Value left, Value right) {
  Pointers &pointers = bench_.pointers;
  const Address one = pointers.split(left), other = pointers.split(right);
  const bool isEquality = comparison == Op::Eq || comparison == Op::Ne;
  if (one.key == other.key && isEquality)
    return (one.offset == other.offset) == (comparison == Op::Eq);
  if (function[one.base].block || function[other.base].block)
    return std::nullopt;
  // An object's end may be the start of another.
  const auto isWithin = [&](const Address &address, uint64_t size) {
    return pointers.isAlwaysThere({address, size});
  };
  if (one.key == other.key && isUnsignedComparison(comparison) && isWithin(one, 0) && isWithin(other, 0))
    return implies(one.offset < other.offset    ? Op::ULt
                   : one.offset == other.offset ? Op::Eq
                                                : Op::UGt,
                   comparison);
  if (isEquality &&
      (function[one.base].op == Op::StackAddress || function[other.base].op == Op::StackAddress) &&
      isWithin(one, 1) && isWithin(other, 1))
    return comparison == Op::Ne;
  return std::nullopt;
}

Value Simplifier::compare(Value node) {
  const Op op = function[node].op;
  const Value left = operand(node, 0), right = operand(node, 1);
  std::optional<bool> answer = bench_.conditions.decide(op, left, right, builder.block());
  if (!answer && function.typeOf(left) == bench_.program.pointer && !function.isConstant(right))
    answer = compareAddresses(op, left, right);
  if (answer)
    return function.constant(i1, *answer ? -1 : 0);
  // The comparison moves into a select, if that decides it on one side and costs nothing on the other.
  if (function[left].op != Op::Select || !function.isConstant(right))
    return {};
  const auto isDecided = [&](unsigned side) {
    return bench_.conditions.decide(op, operand(left, side), right, builder.block()).has_value();
  };
  if (isDecided(1) + isDecided(2) < (isOnlyUse(left) ? 1 : 2))
    return {};
  const Value ifTrue = make(op, i1, {operand(left, 1), right}),
              ifFalse = make(op, i1, {operand(left, 2), right});
  return make(Op::Select, i1, {operand(left, 0), ifTrue, ifFalse});
}

/// Dividing by a power of two is multiplying by its inverse, exactly.
Value Simplifier::invertDivisor(Value division) {
  const Type type = function.typeOf(division);
  const Node &divisor = function[operand(division, 1)];
  if (divisor.op != Op::Constant || type.elementBits() > 64)
    return {};
  const llvm::APFloat number(floatSemanticsOf(type),
                             llvm::APInt(type.elementBits(), divisor.unsignedImmediate()));
  llvm::APFloat inverse = number;
  if (!number.getExactInverse(&inverse))
    return {};
  return make(Op::FMul, type,
              {operand(division, 0), function.constant(type, inverse.bitcastToAPInt().getSExtValue())},
              function[division].flags);
}

/// They let an extension move through a sum, and follow a counter.
void Simplifier::addWrapFlags(Value node) {
  const Value left = operand(node, 0);
  if (function[node].is(Node::NoSignedWrap) || function[node].is(Node::NoUnsignedWrap) ||
      (!bench_.conditions.hasFacts(left) && function[left].op != Op::ZeroExtend))
    return;
  const Bounds first = boundsOf(left), second = boundsOf(operand(node, 1));
  for (const bool isSigned : {false, true})
    if (first.neverWraps(function[node].op, isSigned, second))
      function[node].flags |= isSigned ? Node::NoSignedWrap : Node::NoUnsignedWrap;
}

Value Simplifier::useBounds(Value node) {
  const Op op = function[node].op;
  const Type type = function.typeOf(node);
  const Value left = operand(node, 0), right = function.operands(node).back();
  const auto truth = [&](bool holds) { return function.constant(type, holds ? -1 : 0); };
  switch (op) {
  case Op::Add: addWrapFlags(node); return {};
  case Op::Sub:
    if (type == bench_.program.pointer)
      if (const Address one = bench_.pointers.split(left), other = bench_.pointers.split(right);
          one.key == other.key)
        return function.constant(type,
                                 static_cast<int64_t>(static_cast<uint64_t>(one.offset) - other.offset));
    return {};
  case Op::And:
  case Op::LShr: {
    if (!function.isConstant(right))
      return {};
    const uint64_t ones = boundsOf(left).mayBeOne, number = function[right].unsignedImmediate();
    if ((op == Op::And ? ones & number : ones >> number % 64) == 0)
      return truth(false);
    return op == Op::And && (ones & ~number) == 0 ? left : Value();
  }
  case Op::SMin:
  case Op::SMax:
  case Op::UMin:
  case Op::UMax: {
    const Op prefersLeft = op == Op::SMin   ? Op::SLe
                           : op == Op::SMax ? Op::SGe
                           : op == Op::UMin ? Op::ULe
                                            : Op::UGe;
    const std::optional<bool> answer = bench_.conditions.decide(prefersLeft, left, right, builder.block());
    return !answer ? Value() : *answer ? left : right;
  }
  case Op::SAddOverflow:
  case Op::UAddOverflow:
  case Op::SSubOverflow:
  case Op::SMulOverflow:
  case Op::UMulOverflow: {
    const Op arithmetic = op == Op::SSubOverflow                             ? Op::Sub
                          : op == Op::SMulOverflow || op == Op::UMulOverflow ? Op::Mul
                                                                             : Op::Add;
    return isWord(function.typeOf(left)) &&
                   boundsOf(left).neverWraps(arithmetic, op != Op::UAddOverflow && op != Op::UMulOverflow,
                                             boundsOf(right))
               ? truth(false)
               : Value();
  }
  default: return {};
  }
}

bool Simplifier::isIncrement(Value sum) const {
  const Node &counter = function[operand(sum, 0)];
  const LoopId loop = counter.op == Op::Parameter ? bench_.flow.loopOf(counter.block) : LoopId();
  if (!loop || bench_.flow.loops()[loop].header != counter.block)
    return false;
  return translate(function, operand(sum, 0),
                   function[bench_.flow.predecessors(counter.block).back().edge]) == sum;
}

bool Simplifier::fits(Value value, bool isSigned, int64_t bits) const {
  if (!isWord(function.typeOf(value)))
    return false;
  const Bounds bounds = boundsOf(value);
  return numberFits(bounds.least, isSigned, bits) && numberFits(bounds.most, isSigned, bits);
}

} // namespace pleat::optimize

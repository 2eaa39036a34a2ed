#include "lower/constant_queries.h"

#include "ir/evaluate.h"

namespace pleat {
namespace {

bool isKnownNumber(const Function &function, Value query) {
  return isOneOf(function[function.operand(query, 0)].op, {Op::Constant, Op::Data, Op::Undefined});
}

/// The value of a scalar integer that follows from numbers and the two queries, through a few tests and
/// conversions.
std::optional<Datum> knownValueOf(const Function &function, Value value, unsigned depth) {
  constexpr unsigned maxDepth = 5;
  const Node &node = function[value];
  if (!node.type.isScalarInteger() || depth > maxDepth)
    return std::nullopt;
  if (node.op == Op::Constant)
    return datumOf(function, value);
  if (node.op == Op::IsConstant)
    return Datum(i1, llvm::APInt(1, isKnownNumber(function, value)));
  if (node.op == Op::ObjectSize)
    return knownValueOf(function, function.operand(value, 1), depth);
  if (!isIntegerComparison(node.op) &&
      !isOneOf(node.op, {Op::ZeroExtend, Op::Truncate, Op::And, Op::Or, Op::Xor}))
    return std::nullopt;
  llvm::SmallVector<Datum, 2> known;
  for (const Value operand : function.operands(value)) {
    std::optional<Datum> datum = knownValueOf(function, operand, depth + 1);
    if (datum && (node.op == Op::And ? datum->bits.isZero() : node.op == Op::Or && datum->bits.isAllOnes()))
      return datum;
    if (datum)
      known.push_back(*datum);
  }
  return known.size() == node.operands.count ? evaluate(node.op, node.type, known) : std::nullopt;
}

} // namespace

Value answerConstantQuery(Function &function, Value query) {
  return function[query].op == Op::IsConstant ? function.constant(i1, isKnownNumber(function, query))
                                              : function.operand(query, 1);
}

bool removeRuledOutEdges(Function &function) {
  if (!function.mayContain(Op::IsConstant) && !function.mayContain(Op::ObjectSize))
    return false;
  bool hasChanged = false;
  for (const BlockId block : function.order) {
    const Value branch = function.terminator(block);
    const std::optional<Datum> holds = function[branch].op == Op::Branch
                                           ? knownValueOf(function, function.operand(branch, 0), 0)
                                           : std::nullopt;
    if (!holds)
      continue;
    const Edge &taken = function[function.successors(block)[holds->bits.isOne() ? 0 : 1]];
    const Edge only{taken.to, taken.arguments};
    function.setSuccessors(block, {&only, 1});
    function[branch].op = Op::Jump;
    function[branch].operands = {};
    hasChanged = true;
  }
  return hasChanged;
}

} // namespace pleat

// The evaluator defines what each operation gives. The commonest integer operations are also done here on
// machine words, since the evaluator's arbitrary widths and lanes are slow. A unit test holds the two
// together.
#include "ir/fold.h"

#include "ir/evaluate.h"

#include <llvm/ADT/SmallVector.h>
#include <llvm/Support/MathExtras.h>

#include <algorithm>

namespace pleat {
namespace {

using Datums = llvm::SmallVector<Datum, 3>;

/// All the lanes of a Constant are equal, so one element stands for them.
Value foldIntegers(Function &function, Op op, Type type, std::span<const Value> operands) {
  constexpr unsigned onIntegers =
      OpInfo::IntegerArithmetic | OpInfo::ComparesIntegers | OpInfo::TestsOverflow;
  const auto isWord = [&](Value operand) {
    return function.isConstant(operand) && function.typeOf(operand).elementBits() <= 64;
  };
  if (!std::ranges::all_of(operands, isWord) || !(has(op, onIntegers) || resizesInteger(op)) ||
      type.elementBits() > 64)
    return {};
  if (const auto element = computeOnWords(op, function[operands.front()], function[operands.back()]))
    return function.constant(type, static_cast<int64_t>(*element));
  Datums elements;
  for (const Value operand : operands)
    elements.push_back(Datum::splat(function.typeOf(operand).element(), function[operand].immediate));
  const std::optional<Datum> result = evaluate(op, type.element(), elements);
  return result ? function.constant(type, result->bits.getSExtValue()) : Value();
}

Value foldIdentity(Function &function, Op op, Type type, Value left, Value right) {
  const bool isShift = op == Op::Shl || op == Op::LShr || op == Op::AShr;
  if (isShift && function.isConstant(left, 0))
    return left;
  if (!function.isConstant(right))
    return {};
  switch (function[right].immediate) {
  case 0:
    if (isShift || isOneOf(op, {Op::Add, Op::Sub, Op::Or, Op::Xor}))
      return left;
    if (isOneOf(op, {Op::And, Op::Mul, Op::UMulHigh, Op::SMulHigh}))
      return right;
    if (isOneOf(op, {Op::ULt, Op::UGe, Op::UAddOverflow}))
      return function.constant(type, op == Op::UGe ? -1 : 0);
    return {};
  case 1: return op == Op::Mul ? left : Value();
  case -1: return op == Op::And ? left : op == Op::Or ? right : Value();
  default: return {};
  }
}

Value foldSelect(const Function &function, std::span<const Value> operands) {
  if (function.isConstant(operands[0]))
    return operands[function.isConstant(operands[0], 0) ? 2 : 1];
  return operands[1] == operands[2] ? operands[1] : Value();
}

/// Returns false if some operand is not constant.
bool readOperands(const Function &function, Value node, Datums &datums) {
  for (const Value operand : function.operands(node)) {
    std::optional<Datum> datum = datumOf(function, operand);
    if (!datum)
      return false;
    datums.push_back(std::move(*datum));
  }
  return true;
}

/// A processor may be set to flush such lanes to zero, which would change the result.
bool hasDenormalLane(const Datum &datum) {
  for (unsigned lane = 0; datum.type.isFloat() && lane < datum.type.lanes(); ++lane)
    if (llvm::APFloat(floatSemanticsOf(datum.type), datum.lane(lane)).isDenormal())
      return true;
  return false;
}

} // namespace

std::optional<uint64_t> computeOnWords(Op op, const Node &left, const Node &right) {
  const uint64_t a = left.unsignedImmediate(), b = right.unsignedImmediate();
  const int64_t signedA = left.immediate, signedB = right.immediate;
  const auto truth = [](bool holds) { return holds ? ~uint64_t{0} : 0; };
  switch (op) {
  case Op::Add: return a + b;
  case Op::Sub: return a - b;
  case Op::Mul: return a * b;
  case Op::UDiv: return b != 0 ? std::optional(a / b) : std::nullopt;
  case Op::URem: return b != 0 ? std::optional(a % b) : std::nullopt;
  case Op::And: return a & b;
  case Op::Or: return a | b;
  case Op::Xor: return a ^ b;
  case Op::Shl: return a << b % 64;
  case Op::LShr: return a >> b % 64;
  case Op::AShr: return signedA >> b % 64;
  case Op::Eq: return truth(a == b);
  case Op::Ne: return truth(a != b);
  case Op::ULt: return truth(a < b);
  case Op::ULe: return truth(a <= b);
  case Op::UGt: return truth(a > b);
  case Op::UGe: return truth(a >= b);
  case Op::SLt: return truth(signedA < signedB);
  case Op::SLe: return truth(signedA <= signedB);
  case Op::SGt: return truth(signedA > signedB);
  case Op::SGe: return truth(signedA >= signedB);
  case Op::ZeroExtend: return a;
  // Any upper bits will do for AnyExtend, and copies of the sign keep a small negative number small.
  case Op::AnyExtend:
  case Op::SignExtend:
  case Op::Truncate: return signedA;
  default: return std::nullopt;
  }
}

Value fold(Function &function, Op op, Type type, std::span<const Value> operands) {
  if (op == Op::Select)
    return foldSelect(function, operands);
  if (operands.empty())
    return {};
  const Value first = operands.front(), last = operands.back();
  if (function.isConstant(first)) {
    if (op == Op::Freeze)
      return first;
    if (const Value result = foldIntegers(function, op, type, operands))
      return result;
  }
  return operands.size() == 2 ? foldIdentity(function, op, type, first, last) : Value();
}

Value foldConstants(Function &function, Value node) {
  const Node original = function[node];
  if (!isComputation(original.op) || original.is(Node::StrictFloat))
    return {};
  if (const Value result = foldIntegers(function, original.op, original.type, function.operands(node)))
    return result;
  Datums operands;
  if (!readOperands(function, node, operands))
    return {};
  const auto combiner = static_cast<int32_t>(original.immediate); // Of a Reduce.
  const std::span<const int32_t> mask =
      original.op == Op::Shuffle ? function.shuffleMask(node) : std::span(&combiner, 1);
  const std::optional<Datum> result =
      evaluate(original.op, original.type, operands, {mask.data(), mask.size()});
  return result ? createConstant(function, *result) : Value();
}

Value foldStrictFloat(Function &function, Value node, llvm::RoundingMode rounding) {
  const Node original = function[node];
  Datums operands;
  if (!usesFloatEnvironment(original.op) || !readOperands(function, node, operands) ||
      std::ranges::any_of(operands, hasDenormalLane))
    return {};
  const bool isDynamic = rounding == llvm::RoundingMode::Dynamic;
  std::optional<Datum> agreed;
  for (unsigned mode = 0; mode < (isDynamic ? roundingModeCount : 1); ++mode) {
    FloatEnvironment environment{isDynamic ? static_cast<llvm::RoundingMode>(mode) : rounding};
    const std::optional<Datum> result = evaluate(original.op, original.type, operands, {}, &environment);
    if (!result || !result->isExact() || hasDenormalLane(*result) ||
        (agreed && agreed->bits != result->bits) ||
        (original.is(Node::MustRaise) && environment.raisedIf(original.is(Node::Signals)) != 0))
      return {};
    agreed = result;
  }
  return createConstant(function, *agreed);
}

} // namespace pleat

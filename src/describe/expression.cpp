#include "describe/expression.h"

#include "ir/type_rules.h"

#include <llvm/ADT/Hashing.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVectorExtras.h>

namespace pleat::model {
namespace {

bool isComparisonOf(Type result, Type compared) {
  return result == comparisonType(compared) || result == compared.withElement(i1);
}

const char *findConversionError(Op op, Type to, Type from) {
  const auto unless = [](bool holds, const char *error) { return holds ? nullptr : error; };
  switch (op) {
  case Op::Bitcast: return unless(to.bits() == from.bits(), "the two types must have the same size");
  case Op::Resize:
    return unless(to.isVector() && from.isVector() && to.element() == from.element(),
                  "it changes only a vector's number of lanes");
  case Op::Splat:
  case Op::ScalarToVector:
    return unless(to.isVector() && to.element() == from, "it makes a vector of its operand's type");
  default: break;
  }
  if (to.lanes() != from.lanes())
    return "it keeps the number of lanes";
  const bool integers = to.isInteger() && from.isInteger(), floats = to.isFloat() && from.isFloat();
  switch (op) {
  case Op::Truncate: return unless(integers && to.bits() < from.bits(), "it narrows an integer");
  case Op::FTruncate: return unless(floats && to.bits() < from.bits(), "it narrows a float");
  case Op::FExtend: return unless(floats && to.bits() > from.bits(), "it widens a float");
  case Op::FloatToSigned:
  case Op::FloatToUnsigned:
    return unless(from.isFloat() && to.isInteger(), "it turns a float into an integer");
  case Op::SignedToFloat:
  case Op::UnsignedToFloat:
    return unless(from.isInteger() && to.isFloat(), "it turns an integer into a float");
  default: return unless(integers && to.bits() > from.bits(), "it widens an integer");
  }
}

} // namespace

std::optional<int64_t> Expression::element() const {
  if (kind != Kind::Constant)
    return std::nullopt;
  const llvm::APInt first = bits.trunc(type.elementBits());
  if (!first.isSignedIntN(64) || (type.isVector() && !bits.isSplat(type.elementBits())))
    return std::nullopt;
  return first.getSExtValue();
}

bool Expression::operator==(const Expression &other) const {
  return kind == other.kind && type == other.type && index == other.index && op == other.op &&
         operands == other.operands && mask == other.mask && bits == other.bits && leaf == other.leaf &&
         detail == other.detail;
}

size_t ExpressionPool::Hash::operator()(const Expression &expression) const {
  return llvm::hash_combine(expression.kind, expression.type.raw(), expression.index, expression.op,
                            llvm::hash_combine_range(expression.operands), expression.bits.getRawData()[0],
                            expression.detail, llvm::hash_combine_range(expression.mask));
}

ExpressionRef ExpressionPool::operation(Op op, Type type, ExpressionList operands,
                                        std::vector<int32_t> mask) {
  if (llvm::is_contained(operands, nullptr))
    return nullptr;
  return intern({Expression::Kind::Operation, type, 0, op, std::move(operands), std::move(mask)});
}

void walk(ExpressionRef expression, llvm::function_ref<bool(ExpressionRef)> visit) {
  if (expression && visit(expression))
    for (const ExpressionRef operand : expression->operands)
      walk(operand, visit);
}

bool contains(ExpressionRef expression, llvm::function_ref<bool(ExpressionRef)> isWanted) {
  bool found = false;
  walk(expression, [&](ExpressionRef part) { return !(found = found || isWanted(part)); });
  return found;
}

ExpressionRef replaceParts(ExpressionPool &pool, ExpressionRef expression,
                           llvm::function_ref<bool(ExpressionRef)> isWanted,
                           llvm::function_ref<ExpressionRef(ExpressionRef)> replace) {
  if (!contains(expression, isWanted))
    return expression;
  if (isWanted(expression))
    return replace(expression);
  Expression copy = *expression;
  for (ExpressionRef &operand : copy.operands)
    operand = replaceParts(pool, operand, isWanted, replace);
  return pool.intern(std::move(copy));
}

const char *findTypeError(Op op, Type result, llvm::ArrayRef<ExpressionRef> operands) {
  const auto unless = [](bool holds, const char *error) { return holds ? nullptr : error; };
  const auto allAre = [](llvm::ArrayRef<ExpressionRef> expressions, Type type) {
    return llvm::all_of(expressions, [&](ExpressionRef expression) { return expression->type == type; });
  };
  if (llvm::any_of(operands, [](ExpressionRef expression) { return expression->type.isNone(); }))
    return "an operand gives no value";
  if (isOptional(op))
    return findOptionalTypeError(
        op, result, llvm::map_to_vector(operands, [](ExpressionRef term) { return term->type; }));
  const Type first = operands.empty() ? Type() : operands[0]->type;
  switch (op) {
  case Op::Trap: return nullptr;
  case Op::Load:
  case Op::Store: return unless(operands.back()->type.isScalarInteger(), "an address is a scalar integer");
  case Op::Branch: return unless(first == i1, "the condition must be an i1");
  case Op::Select:
    if (first != i1 && !isComparisonOf(first, result))
      return "the condition must be an i1, or what a comparison of the alternatives gives";
    return unless(allAre(operands.drop_front(), result), "the alternatives must have the same type");
  case Op::ExtractLane:
    return unless(first.isVector() && result == first.element() && operands[1]->type.isScalarInteger(),
                  "it takes a vector and a lane number");
  case Op::InsertLane:
    return unless(result.isVector() && first == result && operands[1]->type == result.element() &&
                      operands[2]->type.isScalarInteger(),
                  "it takes a vector, one of its elements and a lane number");
  case Op::BuildVector:
    return unless(result.isVector() && operands.size() == result.lanes() &&
                      allAre(operands, result.element()),
                  "it takes an element for each lane");
  case Op::Lookup:
    return unless(first.isVector() && operands[1]->type.isInteger() &&
                      result == first.withLanes(operands[1]->type.lanes()),
                  "it takes a vector and lane numbers");
  case Op::RotateLanes:
    return unless(first.isVector() && result == first && operands[1]->type.isScalarInteger(),
                  "it takes a vector and a count");
  case Op::Reduce:
    if (first.isFloat())
      return unless(first.isVector() && result == first.element(),
                    "it combines a vector of floats into one of them");
    return unless(first.isVector() && first.isInteger() && result.isScalarInteger() &&
                      result.bits() >= first.elementBits(),
                  "it combines a vector of integers, into an integer that is no narrower");
  case Op::Shuffle:
    return unless(allAre(operands, first) && first.element() == result.element(),
                  "its operands must have the same type");
  default: break;
  }
  if (has(op, OpInfo::Converts))
    return findConversionError(op, result, first);
  if (!allAre(operands, first) ||
      (has(op, OpInfo::Compares) ? !isComparisonOf(result, first) : result != first))
    return "its operands must have the same type; convert one with zext, sext, trunc or bitcast";
  if (takesFloats(op))
    return unless(first.isFloat(), "it takes floats; use bitcast");
  if (op == Op::ByteSwap && first.elementBits() % 16 != 0)
    return "it takes an even number of bytes";
  return unless(first.isInteger(), "it takes integers; use bitcast");
}

} // namespace pleat::model

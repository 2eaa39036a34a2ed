#include "describe/patterns.h"

#include <llvm/ADT/STLExtras.h>

namespace pleat::model {
namespace {

using Kind = Expression::Kind;
using Leaf = PatternNode::Kind;

bool isConstantLike(ExpressionRef expression) {
  return expression->is(Kind::Constant) || expression->is(Leaf::Immediate);
}

bool hasPossibleOperands(const Description &description, ExpressionRef expression) {
  if (!expression->is(Kind::Operation))
    return true;
  // Operations on constants alone are folded before selection. The exception is arithmetic on references to
  // symbols, which a SymbolAccess can produce.
  const auto mayBeReference = [&](ExpressionRef operand) {
    return expression->operands.size() == 2 && operand->is(Leaf::Immediate) &&
           operand->type == description.pointer() &&
           description.tables.immediates[operand->detail].references != 0;
  };
  if ((llvm::all_of(expression->operands, isConstantLike) &&
       llvm::none_of(expression->operands, mayBeReference)) ||
      (((expression->operands.size() == 2 && withSwappedOperands(expression->op)) ||
        expression->is(Op::Select)) &&
       isConstantLike(expression->operands[0])))
    return false;
  return llvm::all_of(expression->operands,
                      [&](ExpressionRef operand) { return canOccur(description, operand, expression); });
}

} // namespace

ExpressionRef makePattern(ExpressionPool &pool, Op op, Type type, ExpressionList operands) {
  if (llvm::is_contained(operands, nullptr))
    return nullptr;
  const bool convertsLanes = has(op, OpInfo::ConvertsNumber) && op != Op::AnyExtend && type.isVector() &&
                             operands[0]->type.isVector();
  if (findTypeError(op, convertsLanes ? type.withLanes(operands[0]->type.lanes()) : type, operands))
    return nullptr;
  return pool.operation(op, type, std::move(operands));
}

ExpressionList commutationsOf(ExpressionPool &pool, ExpressionRef expression) {
  if (!expression)
    return {};
  ExpressionList commutations{expression};
  constexpr size_t mostCommutations = 16;
  for (unsigned position = 0; position < expression->operands.size(); ++position) {
    const ExpressionList alternatives = commutationsOf(pool, expression->operands[position]);
    for (const ExpressionRef commuted : ExpressionList(commutations)) {
      for (const ExpressionRef alternative : llvm::drop_begin(alternatives)) {
        ExpressionList operands = commuted->operands;
        operands[position] = alternative;
        if (commutations.size() < mostCommutations)
          commutations.push_back(
              pool.operation(expression->op, expression->type, operands, expression->mask));
      }
    }
  }
  if (expression->operands.size() == 2)
    if (const std::optional<Op> swapped = withSwappedOperands(expression->op))
      for (const ExpressionRef commuted : ExpressionList(commutations))
        commutations.push_back(
            makePattern(pool, *swapped, expression->type, {commuted->operands[1], commuted->operands[0]}));
  if (expression->is(Op::FusedMulAdd)) {
    const ExpressionList &parts = expression->operands;
    commutations.push_back(makePattern(pool, Op::FMulAdd, expression->type, parts));
    if (parts[0]->is(Kind::Operation))
      for (const Op op : {Op::FusedMulAdd, Op::FMulAdd})
        commutations.push_back(makePattern(pool, op, expression->type, {parts[1], parts[0], parts[2]}));
  }
  return commutations;
}

bool canOccur(const Description &description, ExpressionRef expression, ExpressionRef user) {
  if (expression->type == i1)
    return (expression->has(OpInfo::Compares) || expression->is(Leaf::Condition)) && user &&
           (user->is(Op::Branch) || user->is(Op::ZeroExtend) || user->is(Op::SignExtend) ||
            (user->is(Op::Select) && user->operands[0] == expression)) &&
           hasPossibleOperands(description, expression);
  const bool isLaneNumber = expression->is(Kind::Constant) && expression->type == i32 && user &&
                            (user->is(Op::ExtractLane) || user->is(Op::InsertLane)) &&
                            user->operands.back() == expression;
  return (isLaneNumber || expression->type.isNone() || description.isLegal(expression->type)) &&
         hasPossibleOperands(description, expression);
}

bool isChain(ExpressionRef pattern) {
  return pattern->type == i1 && (pattern->is(Op::And) || pattern->is(Op::Or)) &&
         pattern->operands[0]->is(Leaf::Condition) && pattern->operands[1]->has(OpInfo::Compares);
}

bool isOppositeCondition(ExpressionRef expression) {
  return expression->is(Op::Xor) && expression->operands[0]->is(Leaf::Condition) &&
         expression->operands[1]->is(Kind::Constant) && expression->operands[1]->bits.isOne();
}

bool isFree(const Description &description, ExpressionRef expression) {
  const bool renames =
      expression->is(Op::Bitcast) || expression->is(Op::ScalarToVector) ||
      ((expression->is(Op::Truncate) || expression->is(Op::AnyExtend)) && !expression->type.isVector()) ||
      (expression->is(Op::ExtractLane) && expression->operands[1]->element() == 0);
  return renames && !description.keepsExtended(expression->type) &&
         description.classOf(expression->type) == description.classOf(expression->operands[0]->type);
}

} // namespace pleat::model

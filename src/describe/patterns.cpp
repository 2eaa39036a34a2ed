#include "describe/patterns.h"

#include <llvm/ADT/STLExtras.h>

namespace pleat::model {
namespace {

using Kind = Expression::Kind;
using Leaf = PatternNode::Kind;

bool isConstantLike(Term term) { return term->is(Kind::Constant) || term->is(Leaf::Immediate); }

bool hasPossibleOperands(const Description &description, Term term) {
  if (!term->is(Kind::Operation))
    return true;
  // Operations on constants alone are folded before selection. The exception is arithmetic on references to
  // symbols, which a SymbolAccess can produce.
  const auto mayBeReference = [&](Term operand) {
    return term->operands.size() == 2 && operand->is(Leaf::Immediate) &&
           operand->type == description.pointer() &&
           description.tables.immediates[operand->detail].references != 0;
  };
  if ((llvm::all_of(term->operands, isConstantLike) && llvm::none_of(term->operands, mayBeReference)) ||
      (((term->operands.size() == 2 && withSwappedOperands(term->op)) || term->is(Op::Select)) &&
       isConstantLike(term->operands[0])))
    return false;
  return llvm::all_of(term->operands, [&](Term operand) { return canOccur(description, operand, term); });
}

} // namespace

Term makePattern(ExpressionPool &pool, Op op, Type type, Terms operands) {
  if (llvm::is_contained(operands, nullptr))
    return nullptr;
  const bool convertsLanes = has(op, OpInfo::ConvertsNumber) && op != Op::AnyExtend && type.isVector() &&
                             operands[0]->type.isVector();
  if (findTypeFault(op, convertsLanes ? type.withLanes(operands[0]->type.lanes()) : type, operands))
    return nullptr;
  return pool.operation(op, type, std::move(operands));
}

Terms variantsOf(ExpressionPool &pool, Term term) {
  if (!term)
    return {};
  Terms variants{term};
  constexpr size_t mostVariants = 16;
  for (unsigned position = 0; position < term->operands.size(); ++position) {
    const Terms alternatives = variantsOf(pool, term->operands[position]);
    for (const Term variant : Terms(variants)) {
      for (const Term alternative : llvm::drop_begin(alternatives)) {
        Terms operands = variant->operands;
        operands[position] = alternative;
        if (variants.size() < mostVariants)
          variants.push_back(makePattern(pool, term->op, term->type, operands));
      }
    }
  }
  if (term->operands.size() == 2)
    if (const std::optional<Op> swapped = withSwappedOperands(term->op))
      for (const Term variant : Terms(variants))
        variants.push_back(
            makePattern(pool, *swapped, term->type, {variant->operands[1], variant->operands[0]}));
  if (term->is(Op::FusedMulAdd)) {
    const Terms &parts = term->operands;
    variants.push_back(makePattern(pool, Op::FMulAdd, term->type, parts));
    if (parts[0]->is(Kind::Operation))
      for (const Op op : {Op::FusedMulAdd, Op::FMulAdd})
        variants.push_back(makePattern(pool, op, term->type, {parts[1], parts[0], parts[2]}));
  }
  return variants;
}

bool canOccur(const Description &description, Term term, Term user) {
  if (term->type == i1)
    return (term->has(OpInfo::Compares) || term->is(Leaf::Condition)) && user &&
           (user->is(Op::Branch) || user->is(Op::ZeroExtend) || user->is(Op::SignExtend) ||
            (user->is(Op::Select) && user->operands[0] == term)) &&
           hasPossibleOperands(description, term);
  const bool isLaneNumber = term->is(Kind::Constant) && term->type == i32 && user &&
                            (user->is(Op::ExtractLane) || user->is(Op::InsertLane)) &&
                            user->operands.back() == term;
  return (isLaneNumber || term->type.isNone() || description.isLegal(term->type)) &&
         hasPossibleOperands(description, term);
}

bool isFree(const Description &description, Term term) {
  const bool renames = term->is(Op::Bitcast) || term->is(Op::ScalarToVector) ||
                       ((term->is(Op::Truncate) || term->is(Op::AnyExtend)) && !term->type.isVector()) ||
                       (term->is(Op::ExtractLane) && term->operands[1]->element() == 0);
  return renames && !description.keepsSignExtended(term->type) &&
         description.classOf(term->type) == description.classOf(term->operands[0]->type);
}

} // namespace pleat::model

#include "describe/masking.h"

#include <llvm/ADT/STLExtras.h>

namespace pleat::model {
namespace {

using Kind = Expression::Kind;

bool isVectorLoad(ExpressionRef expression) {
  return expression->is(Op::Load) && expression->type.isVector();
}

void replaceInForm(ExpressionPool &pool, FormSemantics &form,
                   llvm::function_ref<bool(ExpressionRef)> isWanted,
                   llvm::function_ref<ExpressionRef(ExpressionRef)> replace) {
  for (Statement &statement : form.statements)
    statement.value = replaceParts(pool, statement.value, isWanted, replace);
  for (ExpressionRef &cause : form.causes)
    cause = replaceParts(pool, cause, isWanted, replace);
}

/// A disabled lane raises no exception. Model that by replacing its inputs with harmless values: 1.0, or the
/// integer 0.
void suppressExceptionsOfDisabledLanes(ExpressionPool &pool, FormSemantics &form, ExpressionRef mask) {
  const auto isInput = [&](ExpressionRef part) {
    return part->type.lanes() == mask->type.lanes() &&
           (part->is(Kind::Operand) || part->is(Op::Load) || part->is(Op::MaskedLoad) ||
            (part->is(Op::Splat) && part->operands[0]->is(Op::Load)));
  };
  replaceInForm(pool, form, isInput, [&](ExpressionRef input) {
    const Datum harmless = input->type.isFloat() ? *evaluate(Op::SignedToFloat, input->type,
                                                             {Datum::splat(input->type.asInteger(), 1)})
                                                 : Datum::splat(input->type, 0);
    return pool.operation(Op::Select, input->type, {mask, input, pool.constant(harmless)});
  });
}

/// Whether each lane of the result depends only on the same lane of any loaded vector. An opaque function is
/// assumed to work lane by lane.
bool keepsLoadedLanesApart(ExpressionRef expression, unsigned lanes) {
  if (!contains(expression, isVectorLoad))
    return true;
  const bool movesLanes = expression->is(Op::Lookup) ||
                          llvm::any_of(llvm::enumerate(expression->mask),
                                       [&](auto source) { return source.value() % lanes != source.index(); });
  return expression->type.lanes() == lanes && !movesLanes &&
         llvm::all_of(expression->operands,
                      [&](ExpressionRef operand) { return keepsLoadedLanesApart(operand, lanes); });
}

} // namespace

bool loadsVector(const FormSemantics &form) {
  return llvm::any_of(form.statements,
                      [](const Statement &statement) { return contains(statement.value, isVectorLoad); });
}

unsigned broadcastLoad(ExpressionPool &pool, FormSemantics &form) {
  unsigned lanes = 0;
  replaceInForm(pool, form, isVectorLoad, [&](ExpressionRef load) {
    lanes = load->type.lanes();
    return pool.operation(Op::Splat, load->type,
                          {pool.operation(Op::Load, load->type.element(), load->operands)});
  });
  return lanes;
}

const char *maskResult(ExpressionPool &pool, FormSemantics &form, bool clears, bool skipsDisabledLanes,
                       bool usesFloats) {
  const ExpressionRef mask = pool.leaf(Kind::Operand, form.operands.back().type, form.operands.size() - 1);
  const unsigned lanes = mask->type.lanes();
  if (form.statements.size() != 1 || form.statements[0].guard ||
      (form.statements[0].kind != Statement::Kind::SetOperand &&
       form.statements[0].kind != Statement::Kind::Store))
    return "only an instruction that does nothing but set one operand can have maskings";
  Statement &statement = form.statements[0];
  const Type type = statement.value->type;
  if (!isMask(mask->type) || type.bits() % lanes != 0)
    return "the mask of a Masking is a vector of i1, whose lanes divide the result";
  if (skipsDisabledLanes) {
    if (!keepsLoadedLanesApart(statement.value, lanes))
      return "it cannot skip disabled lanes, since an enabled one may depend on them; clear "
             "skipsDisabledLanes";
    replaceInForm(pool, form, isVectorLoad, [&](ExpressionRef load) {
      return pool.operation(Op::MaskedLoad, load->type,
                            {pool.constant(load->type, 0), mask, load->operands[0]});
    });
  }
  if (usesFloats)
    suppressExceptionsOfDisabledLanes(pool, form, mask);
  const ExpressionRef value = statement.value;
  const auto as = [&](Type to, ExpressionRef expression) {
    return expression->type == to ? expression : pool.operation(Op::Bitcast, to, {expression});
  };
  const Type masked = type.lanes() == lanes ? type : Type::integer(type.bits() / lanes).withLanes(lanes);
  if (statement.kind == Statement::Kind::Store) {
    statement.value = as(masked, value);
    statement.guard = mask;
    return nullptr;
  }
  const ExpressionRef other =
      clears ? pool.constant(masked, 0) : as(masked, pool.leaf(Kind::Operand, type, statement.index));
  statement.value = as(type, pool.operation(Op::Select, masked, {mask, as(masked, value), other}));
  return nullptr;
}

} // namespace pleat::model

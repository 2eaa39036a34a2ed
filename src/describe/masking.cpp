#include "describe/masking.h"

#include <llvm/ADT/STLExtras.h>

namespace pleat::model {
namespace {

using Kind = Expression::Kind;

bool isVectorLoad(Term term) { return term->is(Op::Load) && term->type.isVector(); }

void replaceInForm(ExpressionPool &pool, FormSemantics &form, llvm::function_ref<bool(Term)> isWanted,
                   llvm::function_ref<Term(Term)> replace) {
  for (Statement &statement : form.statements)
    statement.value = replaceParts(pool, statement.value, isWanted, replace);
  for (Term &cause : form.causes)
    cause = replaceParts(pool, cause, isWanted, replace);
}

/// A disabled lane raises no exception. Model that by replacing its inputs with harmless values: 1.0, or the
/// integer 0.
void quietenDisabledLanes(ExpressionPool &pool, FormSemantics &form, Term mask) {
  const auto isInput = [&](Term part) {
    return part->type.lanes() == mask->type.lanes() &&
           (part->is(Kind::Operand) || part->is(Op::Load) || part->is(Op::MaskedLoad) ||
            (part->is(Op::Splat) && part->operands[0]->is(Op::Load)));
  };
  replaceInForm(pool, form, isInput, [&](Term input) {
    const Datum harmless = input->type.isFloat() ? *evaluate(Op::SignedToFloat, input->type,
                                                             {Datum::splat(input->type.asInteger(), 1)})
                                                 : Datum::splat(input->type, 0);
    return pool.operation(Op::Select, input->type, {mask, input, pool.constant(harmless)});
  });
}

/// Whether each lane of the result depends only on the same lane of any loaded vector. An opaque function is
/// assumed to work lane by lane.
bool keepsLoadedLanesApart(Term term, unsigned lanes) {
  if (!contains(term, isVectorLoad))
    return true;
  const bool movesLanes = term->is(Op::Lookup) || llvm::any_of(llvm::enumerate(term->mask), [&](auto source) {
                            return source.value() % lanes != source.index();
                          });
  return term->type.lanes() == lanes && !movesLanes &&
         llvm::all_of(term->operands, [&](Term operand) { return keepsLoadedLanesApart(operand, lanes); });
}

} // namespace

bool loadsVector(const FormSemantics &form) {
  return llvm::any_of(form.statements,
                      [](const Statement &statement) { return contains(statement.value, isVectorLoad); });
}

unsigned broadcastLoad(ExpressionPool &pool, FormSemantics &form) {
  unsigned lanes = 0;
  replaceInForm(pool, form, isVectorLoad, [&](Term load) {
    lanes = load->type.lanes();
    return pool.operation(Op::Splat, load->type,
                          {pool.operation(Op::Load, load->type.element(), load->operands)});
  });
  return lanes;
}

const char *maskResult(ExpressionPool &pool, FormSemantics &form, bool clears, bool skipsDisabledLanes,
                       bool usesFloats) {
  const Term mask = pool.leaf(Kind::Operand, form.operands.back().type, form.operands.size() - 1);
  const unsigned lanes = mask->type.lanes();
  if (form.statements.size() != 1 || form.statements[0].guard ||
      (form.statements[0].kind != Statement::Kind::SetOperand &&
       form.statements[0].kind != Statement::Kind::Store))
    return "only an instruction that does nothing but set one place can have maskings";
  Statement &statement = form.statements[0];
  const Type type = statement.value->type;
  if (!isMask(mask->type) || type.bits() % lanes != 0)
    return "the mask of a Masking is a vector of i1, whose lanes divide the result";
  if (skipsDisabledLanes) {
    if (!keepsLoadedLanesApart(statement.value, lanes))
      return "it cannot skip disabled lanes, since an enabled one may depend on them; clear "
             "skipsDisabledLanes";
    replaceInForm(pool, form, isVectorLoad, [&](Term load) {
      return pool.operation(Op::MaskedLoad, load->type,
                            {pool.constant(load->type, 0), mask, load->operands[0]});
    });
  }
  if (usesFloats)
    quietenDisabledLanes(pool, form, mask);
  const Term value = statement.value;
  const auto as = [&](Type to, Term term) {
    return term->type == to ? term : pool.operation(Op::Bitcast, to, {term});
  };
  const Type masked = type.lanes() == lanes ? type : Type::integer(type.bits() / lanes).withLanes(lanes);
  if (statement.kind == Statement::Kind::Store) {
    statement.value = as(masked, value);
    statement.guard = mask;
    return nullptr;
  }
  const Term other =
      clears ? pool.constant(masked, 0) : as(masked, pool.leaf(Kind::Operand, type, statement.index));
  statement.value = as(type, pool.operation(Op::Select, masked, {mask, as(masked, value), other}));
  return nullptr;
}

} // namespace pleat::model

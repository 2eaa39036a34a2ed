#include "describe/masking.h"

#include "describe/description.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/STLExtras.h>

#include <map>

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

/// A disabled lane raises no exception, just as if its inputs were harmless.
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

/// Whether each lane depends on no other lane of a loaded vector. An opaque function is taken at its word.
bool keepsLoadedLanesApart(Term term, unsigned lanes) {
  if (!contains(term, isVectorLoad))
    return true;
  const bool movesLanes = term->is(Op::Lookup) || llvm::any_of(llvm::enumerate(term->mask), [&](auto source) {
                            return source.value() % lanes != source.index();
                          });
  return term->type.lanes() == lanes && !movesLanes &&
         llvm::all_of(term->operands, [&](Term operand) { return keepsLoadedLanesApart(operand, lanes); });
}

Op maskedLike(const Form &form, Form::Masking masking) {
  return masking == Form::Masking::Merging ? form.merging : form.zeroing;
}

/// Whether the two forms take the same operands but for the one that is folded.
bool areMaskedAlike(const Description &description, unsigned first, unsigned second, unsigned folded) {
  const auto &a = description.semantics.forms[first].operands,
             &b = description.semantics.forms[second].operands;
  return a.back() == b.back() && !a[folded].isOutput &&
         (a[0].type.bits() == b[0].type.bits() && a[0].upper == b[0].upper);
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

/// If two forms agree, they do so under the same mask; and for a register whose lanes are all alike, one
/// element will do. A processor may leave out what no enabled lane needs, so a masked form never unfolds.
void deriveMaskedFolds(Description &description) {
  TargetTables &tables = description.tables;
  llvm::DenseMap<unsigned, unsigned> broadcasting;
  for (auto [index, form] : llvm::enumerate(tables.forms))
    if (form.broadcastLanes != 0 && form.masking == Form::Masking::None)
      broadcasting[description.semantics.forms[index].origin] = index;

  std::map<unsigned, std::vector<FoldEntry>> added;
  const auto addMasked = [&](const FoldEntry &entry) {
    for (const Form::Masking masking : {Form::Masking::Merging, Form::Masking::Zeroing}) {
      const Op from = maskedLike(tables.forms[entry.registerForm], masking),
               to = maskedLike(tables.forms[entry.memoryForm], masking);
      if (from == noForm || to == noForm ||
          !areMaskedAlike(description, formIndex(from), formIndex(to), entry.operand))
        continue;
      added[formIndex(from)].push_back(
          {formIndex(from), formIndex(to), entry.kind, entry.operand, true, false});
    }
  };
  for (const FoldEntry &entry : description.foldEntries) {
    if (entry.kind != Fold::Kind::Load || !entry.folds)
      continue;
    addMasked(entry);
    const auto found = broadcasting.find(entry.memoryForm);
    if (found == broadcasting.end())
      continue;
    const FoldEntry broadcast{entry.registerForm, found->second, Fold::Kind::Broadcast,
                              entry.operand,      true,          entry.unfolds};
    added[entry.registerForm].push_back(broadcast);
    addMasked(broadcast);
  }

  for (const auto &[index, entries] : added) {
    const auto plain = tables.forms[index].folds.of(tables.folds);
    const size_t first = appendAll(tables.folds, std::vector(plain.begin(), plain.end())).first;
    for (const FoldEntry &entry : entries) {
      description.foldEntries.push_back(entry);
      if (entry.folds)
        addFoldIfEverBest(description, entry, first);
    }
    tables.forms[index].folds = rangeFrom(first, tables.folds);
  }
  std::multimap<unsigned, FoldEntry> sorted;
  for (const FoldEntry &entry : description.foldEntries)
    sorted.emplace(entry.registerForm, entry);
  llvm::copy(llvm::make_second_range(sorted), description.foldEntries.begin());
}

} // namespace pleat::model

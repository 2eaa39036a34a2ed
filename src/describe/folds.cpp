// Pairs each form with those that do the same once one of its registers is memory.
#include "describe/samples.h"

#include <llvm/ADT/STLExtras.h>

#include <deque>

namespace pleat::model {
namespace {

using Access = SampledMachine::Access;

/// Whether an instruction can keep the operand when it changes from one form to the other.
bool areInterchangeable(const OperandSemantics &a, const OperandSemantics &b) {
  return a.kind == b.kind && a.isInput == b.isInput && a.isOutput == b.isOutput &&
         (a.isRegister() ? a.registerClass == b.registerClass && a.fixed == b.fixed
                         : a.detail == b.detail && a.type == b.type);
}

/// Looks for the folds of one operand of one form.
class FoldFinder {
public:
  FoldFinder(Description &description, unsigned index, unsigned position)
      : description_(description), index_(index), form_(description.tables.forms[index]),
        meaning_(description.semantics.forms[index]), position_(position),
        operand_(meaning_.operands[position]), kind_(!operand_.isOutput ? Fold::Kind::Load
                                                     : operand_.isInput ? Fold::Kind::LoadAndStore
                                                                        : Fold::Kind::Store) {}

  /// `memoryForms` is sorted by cost. One that is written like the register form comes first all the same, as
  /// it runs on the same unit. A later fold is kept only if it applies where the earlier do not.
  void run(llvm::ArrayRef<unsigned> memoryForms) {
    std::vector<unsigned> alike, others;
    for (const unsigned index : memoryForms) {
      const Form &form = description_.tables.forms[index];
      const FormSemantics &meaning = description_.semantics.forms[index];
      if (!hasMatchingShape(form, meaning))
        continue;
      if (isSameButForMemory(meaning))
        (form.is(Form::KeepsUpperBits) ? others : alike).push_back(index);
      else if (agreesOnSamples(meaning))
        others.push_back(index);
    }
    const size_t first = description_.tables.folds.size();
    for (const unsigned index : llvm::concat<unsigned>(alike, others))
      add(index, first);
  }

private:
  void add(unsigned index, size_t firstFold) {
    std::vector<Fold> &folds = description_.tables.folds;
    const Form &form = description_.tables.forms[index];
    const unsigned bytes = description_.semantics.forms[index].operands[position_].type.bytes();
    if (kind_ == Fold::Kind::Load)
      description_.loadFolds.emplace_back(index_, index);
    for (const Fold &earlier : llvm::drop_begin(folds, firstFold)) {
      const FeatureSet needed = description_.tables.forms[formIndex(earlier.form)].features;
      if (earlier.bytes <= bytes && earlier.alignment <= form.alignment &&
          (needed & ~(form.features | form_.features)) == 0)
        return;
    }
    Fold &fold = appendZeroed(folds);
    fold.form = Target::formOp(index);
    fold.kind = kind_;
    fold.operand = position_;
    fold.bytes = bytes;
    fold.alignment = form.alignment;
  }

  bool hasMatchingShape(const Form &form, const FormSemantics &meaning) const {
    const unsigned access = (operand_.isInput ? Form::Loads : 0) | (operand_.isOutput ? Form::Stores : 0);
    if (meaning.operands.size() != meaning_.operands.size() || form.writes != form_.writes ||
        form.reads != form_.reads ||
        (((form_.properties | access) ^ form.properties) & ~Form::KeepsUpperBits) != 0)
      return false;
    for (unsigned position = 0; position < meaning.operands.size(); ++position)
      if (position != position_ &&
          !areInterchangeable(meaning.operands[position], meaning_.operands[position]))
        return false;
    const OperandSemantics &memory = meaning.operands[position_];
    return memory.kind == Operand::Kind::Address && !memory.type.isNone() &&
           (operand_.isOutput ? memory.type.bits() == operand_.type.bits()
                              : memory.type.bits() <= operand_.type.bits());
  }

  Term address() const {
    return description_.semantics.pool.leaf(Expression::Kind::Operand, description_.pointer(), position_);
  }

  Term inMemory(Term term) const {
    ExpressionPool &pool = description_.semantics.pool;
    if (!term)
      return nullptr;
    if (term->is(Expression::Kind::Operand) && term->index == position_)
      return pool.operation(Op::Load, term->type, {address()});
    Expression copy = *term;
    for (Term &operand : copy.operands)
      operand = inMemory(operand);
    return pool.intern(std::move(copy));
  }

  /// Most pairs are written alike, and need no evaluation.
  bool isSameButForMemory(const FormSemantics &meaning) {
    for (unsigned position = 0; position < meaning.operands.size(); ++position)
      if (position != position_ && meaning.operands[position] != meaning_.operands[position])
        return false;
    if (statementsInMemory_.empty()) {
      for (const Statement &statement : meaning_.statements) {
        Statement changed{statement.kind, statement.index, inMemory(statement.value),
                          inMemory(statement.address), inMemory(statement.guard)};
        if (statement.kind == Statement::Kind::SetOperand && statement.index == position_)
          changed = {Statement::Kind::Store, 0, changed.value, address(), changed.guard};
        statementsInMemory_.push_back(changed);
      }
    }
    return meaning.statements == statementsInMemory_;
  }

  bool agreesOnSamples(const FormSemantics &meaning) {
    const Type type = meaning.operands[position_].type;
    constexpr uint64_t place = 0x7f00;
    for (unsigned round = 0; round < sampleRounds; ++round) {
      if (round == before_.size()) {
        after_.push_back(before_.emplace_back(description_, meaning_, round));
        after_.back().execute(description_, meaning_);
      }
      Run &wanted = after_[round];
      Run folded = before_[round];
      folded.machine.preset(folded.operands[position_].reinterpreted(type), place);
      folded.operands[position_] = Datum::splat(description_.pointer(), place);
      if (!folded.execute(description_, meaning).refinesEffects(wanted))
        return false;
      const auto isElsewhere = [&](const Access &access) { return access != Access{place, type.bytes()}; };
      if (llvm::any_of(folded.machine.loads, isElsewhere) || llvm::any_of(folded.machine.stores, isElsewhere))
        return false;
      if (wanted.outcome.kind == Outcome::Kind::Traps)
        continue;
      for (unsigned position = 0; position < meaning.operands.size(); ++position) {
        const Datum &result = wanted.operands[position];
        if (meaning_.operands[position].isOutput &&
            !(position == position_ ? folded.machine.load(type, place).refines(result.reinterpreted(type))
                                    : folded.operands[position].refines(result)))
          return false;
      }
    }
    return true;
  }

  Description &description_;
  unsigned index_;
  const Form &form_;
  const FormSemantics &meaning_;
  unsigned position_;
  const OperandSemantics &operand_;
  Fold::Kind kind_;
  std::vector<Statement> statementsInMemory_;
  std::deque<Run> before_, after_;
};

} // namespace

void deriveFolds(Description &description) {
  std::vector<Form> &forms = description.tables.forms;
  std::vector<unsigned> memoryForms;
  for (unsigned index = 0; index < forms.size(); ++index)
    if (forms[index].addressSlot != noIndex && forms[index].is(Form::Loads | Form::Stores))
      memoryForms.push_back(index);
  const auto costOf = [&](unsigned index) {
    return forms[index].cost + (forms[index].is(Form::KeepsUpperBits) ? mergePenalty : 0);
  };
  llvm::sort(memoryForms,
             [&](unsigned a, unsigned b) { return std::pair(costOf(a), a) < std::pair(costOf(b), b); });

  for (unsigned index = 0; index < forms.size(); ++index) {
    const size_t first = description.tables.folds.size();
    const std::vector<OperandSemantics> &operands = description.semantics.forms[index].operands;
    if (forms[index].addressSlot == noIndex && !forms[index].is(Form::Loads | Form::Stores))
      for (unsigned position = 0; position < operands.size(); ++position)
        if (operands[position].isRegister())
          FoldFinder(description, index, position).run(memoryForms);
    forms[index].folds = rangeFrom(first, description.tables.folds);
  }
}

} // namespace pleat::model

#include "describe/fold_judge.h"

#include <llvm/ADT/STLExtras.h>

namespace pleat::model {
namespace {

using Access = SampledMachine::Access;

bool hasGuardedStore(const FormSemantics &meaning) {
  return llvm::any_of(meaning.statements, [](const Statement &statement) {
    return statement.guard && statement.kind == Statement::Kind::Store;
  });
}

} // namespace

bool PlainAccesses::has(uint8_t registerClass, unsigned bytes, Direction direction, const Form &like,
                        FeatureSet features) {
  const auto [entry, isNew] = found_.try_emplace({registerClass, bytes, direction});
  for (unsigned index = 0; isNew && index < description_.formCount(); ++index)
    if (transfers(description_, index, registerClass, bytes, direction))
      entry->second.push_back(&description_.tables.forms[index]);
  const FeatureSet available =
      withAbsences(description_.tables.features,
                   description_.withImplied(features | description_.tables.processors[0].features));
  return llvm::any_of(entry->second, [&](const Form *form) {
    return form->alignment <= like.alignment && (form->features & ~available) == 0;
  });
}

FoldJudge::Verdict FoldJudge::judge(unsigned index) {
  const Form &form = description_.tables.forms[index];
  const FormSemantics &meaning = description_.semantics.forms[index];
  const Type type = meaning.operands[position_].type;
  const FeatureSet features = form.features | form_.features;
  Verdict verdict;
  if (type.bits() > operand_.type.bits())
    verdict.refuse("the access is wider than the register operand");
  else if (type.bits() < operand_.type.bits() && kind() == Fold::Kind::LoadAndStore)
    verdict.refuse("it updates less memory than the other form does of the register");
  else if (!description_.takesRegistersOf(form, form_))
    verdict.refuse("the memory form cannot name all the registers that the other can");
  else if (!description_.arePossible(features))
    verdict.refuse("no processor has the features of both");
  else if (verdict.isWrittenAlike = isSameButForMemory(meaning);
           !verdict.isWrittenAlike || hasGuardedStore(meaning))
    compareOnSamples(meaning, verdict);
  // Such a form leaves the register's upper bits as they were. Any wider operation refines that by filling
  // them, so a pair that only unfolds would mean nothing.
  if (form.is(Form::KeepsUpperBits) && !verdict.againstFolding.empty())
    verdict.refuse(verdict.againstFolding);
  for (const Direction direction : {Direction::Load, Direction::Store})
    if (verdict.againstUnfolding.empty() &&
        (direction == Direction::Load ? operand_.isInput : operand_.isOutput) &&
        !plain_.has(operand_.registerClass, type.bytes(), direction, form, features))
      verdict.againstUnfolding = std::string("no instruction just ") +
                                 (direction == Direction::Load ? "loads " : "stores ") +
                                 std::to_string(type.bytes()) + " bytes of such a register";
  return verdict;
}

ExpressionRef FoldJudge::address() const {
  return description_.semantics.pool.leaf(Expression::Kind::Operand, description_.pointer(), position_);
}

/// The expression with a load in place of each use of the folded operand.
ExpressionRef FoldJudge::inMemory(ExpressionRef expression) const {
  ExpressionPool &pool = description_.semantics.pool;
  return replaceParts(
      pool, expression,
      [&](ExpressionRef part) { return part->is(Expression::Kind::Operand) && part->index == position_; },
      [&](ExpressionRef operand) { return pool.operation(Op::Load, operand->type, {address()}); });
}

/// Whether the memory form's statements are the register form's with the one operand replaced. Most pairs are
/// written like that, and need no samples.
bool FoldJudge::isSameButForMemory(const FormSemantics &meaning) {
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
  return meaning.statements == statementsInMemory_ && meaning.signals == meaning_.signals;
}

void FoldJudge::compareOnSamples(const FormSemantics &meaning, Verdict &verdict) {
  const Type type = meaning.operands[position_].type;
  const bool hasImmediate = llvm::any_of(meaning.operands, [](const OperandSemantics &operand) {
    return operand.kind == Operand::Kind::Immediate;
  });
  const unsigned rounds = std::max(roundsFor(meaning_), hasImmediate ? sampleRounds / 2 : 0);
  for (unsigned round = 0; round < rounds && !verdict.isRefused(); ++round) {
    if (round == before_.size()) {
      Datum &value = before_.emplace_back(description_, meaning_, round).operands[position_];
      // A quiet comparison raises nothing else, so only this shows whether it looks at the last lane.
      if (const Type lanes = operand_.type;
          round % 8 == 1 && lanes.isFloat() && lanes.isVector() && operand_.isInput)
        value.bits.insertBits(llvm::APFloat::getSNaN(floatSemanticsOf(lanes)).bitcastToAPInt(),
                              lanes.bits() - lanes.elementBits());
      after_.emplace_back(before_.back()).execute(description_, meaning_);
    }
    Run folded = before_[round];
    folded.machine.preset(folded.operands[position_].reinterpreted(type), foldedAddress);
    folded.operands[position_] = Datum::splat(description_.pointer(), foldedAddress);
    compareRuns(after_[round], folded.execute(description_, meaning), type, round, verdict);
  }
}

/// Compares the two forms after one sample, and notes each objection to folding or to unfolding.
void FoldJudge::compareRuns(Run &plain, Run &folded, Type type, unsigned round, Verdict &verdict) const {
  const auto object = [&](std::string &against, auto describe) {
    if (against.empty())
      against = explains_ ? describe() + inputsOf(round) : "differs";
  };
  const auto require = [&](bool folds, bool unfolds, auto describe) {
    if (!folds)
      object(verdict.againstFolding, describe);
    if (!unfolds)
      object(verdict.againstUnfolding, describe);
  };
  const auto saying = [](const char *text) { return [text] { return std::string(text); }; };
  require(folded.refinesEffects(plain), plain.refinesEffects(folded),
          saying("they differ in their flags, traps or other effects"));
  const Access whole{foldedAddress, type.bytes()};
  const auto isInside = [&](const Access &access) { return whole.covers(access); };
  const bool staysInside =
      llvm::all_of(folded.machine.loads, isInside) && llvm::all_of(folded.machine.stores, isInside);
  require(staysInside, staysInside, saying("the memory form reaches beyond its operand"));
  if (plain.outcome.kind == Outcome::Kind::Traps)
    return;
  require(true,
          (!operand_.isInput || llvm::is_contained(folded.machine.loads, whole)) &&
              (!operand_.isOutput || llvm::is_contained(folded.machine.stores, whole)),
          saying("the memory form does not always access all of its operand"));
  for (unsigned position = 0; position < meaning_.operands.size(); ++position) {
    if (!meaning_.operands[position].isOutput)
      continue;
    Datum expected = plain.operands[position], actual = folded.operands[position];
    if (position == position_) {
      const bool isKept = expected.bits.trunc(operand_.type.bits()).getActiveBits() <= type.bits();
      require(isKept, isKept, saying("the memory form stores only part of the result"));
      expected = expected.reinterpreted(type);
      actual = folded.machine.load(type, foldedAddress);
    }
    require(actual.refines(expected), expected.refines(actual), [&] {
      return "the register form gives " + expected.text() + " but the memory form gives " + actual.text();
    });
  }
}

std::string FoldJudge::inputsOf(unsigned round) const {
  std::string text;
  for (auto [operand, value] :
       llvm::zip(form_.operands.of(description_.tables.operands), before_[round].operands))
    if (operand.inputSlot != noIndex)
      text += "\n  with $" + std::string(description_.text(operand.name)) + " = " + value.text();
  return text;
}

} // namespace pleat::model

// Finds the forms that add or subtract long numbers a word at a time, and the condition through which each
// word hands its carry to the next. For a subtraction that is the borrow, whether or not a flag holds its
// opposite.
#include "describe/goals/goals.h"
#include "describe/samples.h"

#include <llvm/ADT/STLExtras.h>

namespace pleat::model {
namespace {

class CarryFinder {
public:
  CarryFinder(Description &description, Op operation)
      : description_(description), operation_(operation), word_(description.pointer()) {}

  /// Empty unless the steps make chains of any length.
  std::vector<CarryStep> run() const {
    std::vector<unsigned> candidates;
    for (unsigned index = 0; index < description_.formCount(); ++index)
      if (worksOnWords(index))
        candidates.push_back(index);
    uint64_t carries = 0;
    for (unsigned condition = 0; condition < description_.tables.conditions.size(); ++condition)
      if (description_.tables.conditions[condition].inverse != noIndex &&
          llvm::any_of(candidates, [&](unsigned form) {
            return description_.tables.forms[form].reads != 0 && stepOf(form, condition);
          }))
        carries |= uint64_t{1} << condition;
    if (carries == 0)
      return {};
    std::vector<CarryStep> steps;
    for (const unsigned form : candidates)
      if (const auto step = stepOf(form, simplestCondition(description_, carries));
          step && description_.claims.admit(claimOfCarryStep(description_, *step), {form}))
        steps.push_back(*step);
    for (const bool takes : {false, true})
      if (llvm::none_of(steps, [&](const CarryStep &step) {
            return (step.takes != noIndex) == takes && doesAll(step);
          }))
        return {};
    return steps;
  }

private:
  bool worksOnWords(unsigned index) const {
    const Form &form = description_.tables.forms[index];
    const FormSemantics &meaning = description_.semantics.forms[index];
    return form.properties == 0 && form.features == 0 && form.outputCount <= 1 &&
           (form.reads | form.writes) != 0 && meaning.arguments().size() == 2 &&
           meaning.operands[meaning.arguments()[0]].isRegister() &&
           llvm::all_of(meaning.operands, [&](const OperandSemantics &operand) {
             return operand.type == word_ && operand.fixed == Register::None;
           });
  }

  bool doesAll(const CarryStep &step) const {
    const FormSemantics &meaning = description_.semantics.forms[formIndex(step.form)];
    return step.gives != noIndex && (operation_ == Op::Add || step.signedLess != noIndex) &&
           meaning.find(Statement::Kind::SetOperand) && meaning.operands[meaning.arguments()[1]].isRegister();
  }

  /// What the form is good for on the samples, if the carry is this condition.
  std::optional<CarryStep> stepOf(unsigned index, unsigned carry) const {
    const Form &form = description_.tables.forms[index];
    const FormSemantics &meaning = description_.semantics.forms[index];
    const Statement *const result = meaning.find(Statement::Kind::SetOperand);
    const unsigned bits = word_.bits(), conditions = description_.tables.conditions.size();
    bool gives = form.writes != 0;
    uint64_t signedLess = gives && operation_ == Op::Sub ? llvm::maskTrailingOnes<uint64_t>(conditions) : 0;
    for (unsigned round = 0; round < sampleRounds; ++round) {
      Run run(description_, meaning, round);
      const auto answers = [&](unsigned condition, bool truth) {
        const Datum answer = testCondition(description_.semantics, condition, run.machine);
        return answer.isExact() && answer.bits.isOne() == truth;
      };
      const llvm::APInt left = run.operands[meaning.arguments()[0]].bits.trunc(bits),
                        right = run.operands[meaning.arguments()[1]].bits.trunc(bits);
      const unsigned taken = form.reads != 0 && answers(carry, true) ? 1 : 0;
      const llvm::APInt exact = operation_ == Op::Add ? left.zext(bits + 1) + right.zext(bits + 1) + taken
                                                      : left.zext(bits + 1) - right.zext(bits + 1) - taken;
      run.execute(description_, meaning);
      gives = gives && answers(carry, exact.isNegative());
      if (result ? !run.operands[result->index].reinterpreted(word_).refines({word_, exact.trunc(bits)})
                 : !gives)
        return std::nullopt;
      for (uint64_t rest = signedLess; rest != 0; rest &= rest - 1)
        if (!answers(std::countr_zero(rest), taken != 0 ? left.sle(right) : left.slt(right)))
          signedLess &= ~(rest & -rest);
    }
    if (form.reads == 0 && !gives)
      return std::nullopt;
    const auto conditionIf = [](bool holds, unsigned condition) {
      return holds ? static_cast<uint8_t>(condition) : noIndex;
    };
    const unsigned less = signedLess != 0 ? simplestCondition(description_, signedLess) : 0;
    return CarryStep{
        Target::formOp(index), operation_, conditionIf(form.reads != 0, carry), conditionIf(gives, carry),
        conditionIf(signedLess != 0 && description_.tables.conditions[less].inverse != noIndex, less)};
  }

  Description &description_;
  Op operation_;
  Type word_;
};

} // namespace

void deriveCarrySteps(Description &description) {
  const std::vector<CarryStep> sums = CarryFinder(description, Op::Add).run(),
                               differences = CarryFinder(description, Op::Sub).run();
  if (sums.empty() || differences.empty())
    return;
  for (const CarryStep &step : llvm::concat<const CarryStep>(sums, differences)) {
    CarryStep &entry = appendZeroed(description.tables.carrySteps);
    entry.form = step.form;
    entry.operation = step.operation;
    entry.takes = step.takes;
    entry.gives = step.gives;
    entry.signedLess = step.signedLess;
  }
}

} // namespace pleat::model

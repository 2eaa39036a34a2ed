// States that a rule's steps refine its pattern. It demands what Trial checks on samples.
#include "describe/accesses.h"
#include "describe/goals/goals.h"
#include "describe/goals/keys.h"
#include "describe/goals/symbolic_run.h"
#include "describe/trial.h"

#include <llvm/ADT/Sequence.h>
#include <llvm/ADT/StringExtras.h>

namespace pleat::model {
namespace {

using Kind = Expression::Kind;
using Leaf = PatternNode::Kind;

enum class Demand : uint8_t { Plain, StrictIfQuiet, StrictIfSignalling };

class RuleGoal {
public:
  RuleGoal(const Description &description, const DraftRule &rule, llvm::ArrayRef<std::string> leafNames,
           Demand demand, Goal &goal)
      : description_(description), rule_(rule), leafNames_(leafNames), demand_(demand), goal_(goal),
        machine_(description, goal, demand != Demand::Plain) {}

  /// Arithmetic on an immediate can be too much for the solver, and vanishes once the number is known. So
  /// each number of an immediate that has few is a case of its own.
  void state() {
    makeInputs();
    for (const ExpressionRef input : inputsOf(rule_.pattern)) {
      const std::vector<int64_t> numbers = fewNumbersOf(input);
      for (const int64_t number : numbers)
        stateCase(input, number);
      if (!numbers.empty())
        return;
    }
    stateRefinement();
  }

private:
  void stateRefinement() {
    if (rule_.guard) {
      const Symbolic holds = wholeValueOf(rule_.guard);
      goal_.assume(holds.isExact() & holds.bits());
    }
    const SymbolicMachine before = machine_;
    SymbolicMachine wanted = machine_;
    const Symbolic value =
        wanted.evaluate(rule_.pattern, [&](ExpressionRef leaf) { return inputs_.at(leaf); });
    for (const DraftStep &step : rule_.steps)
      isGeneric(step.op) ? runGeneric(step) : runForm(step);
    if (rule_.pattern->is(Op::Trap))
      return goal_.forbid({~machine_.trapped()}, "the steps do not trap");
    goal_.assumeNone(wanted.traps);
    goal_.forbid(machine_.traps, "the steps trap");
    compareMemory(wanted);
    requireRestored(before);
    if (rule_.kind == RuleKind::Condition)
      goal_.requireRefinement(machine_.testCondition(goal_.terms.constant(32, rule_.condition)), value,
                              "the comparison gives", "the Condition gives");
    else if (!rule_.pattern->type.isNone() || rule_.pattern->is(Op::Branch))
      goal_.requireRefinement(result_.type == value.type ? result_ : result_.reinterpreted(value.type), value,
                              "the pattern gives", "the steps give");
    if (const bool signals = demand_ == Demand::StrictIfSignalling; demand_ != Demand::Plain)
      goal_.requireSameFlags(machine_.floats.raisedIf(signals), wanted.floats.raisedIf(signals));
  }

  /// The numbers that the input can be, if it is an immediate that has few and the rule computes with
  /// immediates.
  std::vector<int64_t> fewNumbersOf(ExpressionRef input) const {
    constexpr int64_t mostCases = 64;
    const auto computes = [&](const DraftStep &step) {
      return isKnownNumber(description_, rule_.steps, step);
    };
    if (!input->is(Leaf::Immediate) || llvm::none_of(rule_.steps, computes))
      return {};
    const ImmediateKind &kind = description_.tables.immediates[input->detail];
    std::vector<int64_t> numbers;
    if (kind.computed.count <= mostCases)
      for (const ComputedNumber &each : computedNumbersOf(description_, kind, input->type))
        numbers.push_back(each.number);
    if (kind.computed.empty() && kind.min == 0 && kind.max < mostCases)
      llvm::append_range(numbers, llvm::seq_inclusive<int64_t>(0, kind.max));
    return numbers;
  }

  /// What this case assumes must not excuse a fault in another.
  void stateCase(ExpressionRef input, int64_t number) const {
    const size_t firstAssumption = goal_.assumptions.size(), firstFault = goal_.faults.size();
    RuleGoal single = *this;
    const Symbolic constant = Symbolic::of(goal_.terms, Datum::splat(input->type, number));
    goal_.assume(inputs_.at(input).bits().eq(constant.bits()));
    single.inputs_[input] = constant;
    single.stateRefinement();
    for (Goal::Fault &fault : llvm::drop_begin(goal_.faults, firstFault))
      llvm::append_range(fault.conditions, llvm::drop_begin(goal_.assumptions, firstAssumption));
    goal_.assumptions.resize(firstAssumption);
  }

  Symbolic makeCapture(ExpressionRef capture) {
    std::string name = "$" + (capture->index < leafNames_.size() ? leafNames_[capture->index]
                                                                 : std::to_string(capture->index));
    const Type type = capture->type;
    if (capture->is(Leaf::Immediate))
      return anyImmediate(goal_, description_, name, description_.tables.immediates[capture->detail], type);
    if (capture->is(Leaf::Condition)) {
      if (condition_.lanes.empty())
        condition_ = anyCondition(goal_, description_);
      return machine_.testCondition(condition_.bits());
    }
    if (capture->is(Leaf::Address)) { // The selector checks the alignment that the forms need.
      unsigned alignment = 1;
      for (const DraftStep &step : rule_.steps)
        if (!isGeneric(step.op) && llvm::is_contained(step.arguments, capture))
          alignment = std::max<unsigned>(alignment, description_.tables.forms[formIndex(step.op)].alignment);
      return anyAddress(goal_, name, type, alignment);
    }
    if (!rule_.pattern->has(OpInfo::Masked) || rule_.pattern->operands[1] != capture)
      return goal_.input(name, type);
    Symbolic mask{type};
    while (mask.lanes.size() < type.lanes())
      mask.lanes.push_back(prove::SymbolicLane::exact(goal_.terms.variable(1).sext(type.elementBits())));
    return goal_.show(name, mask);
  }

  void makeInputs() {
    for (const ExpressionRef input : inputsOf(rule_.pattern)) {
      if (input->is(Kind::Capture)) {
        const Symbolic value = makeCapture(input);
        inputs_[input] = value;
        continue;
      }
      const Symbolic address = SymbolicMachine(machine_).evaluate(
          input->operands[0], [&](ExpressionRef leaf) { return inputs_.at(leaf); });
      machine_.preset(goal_.input("a load", input->type), machine_.placeAt(address.bits(), input->type));
    }
  }

  /// It keeps poison, and keeps all the bits of a step that was widened for this use.
  Symbolic wholeValueOf(ExpressionRef argument) {
    const Type pointer = description_.pointer();
    switch (argument->kind) {
    case Kind::Step:
      return argument->detail == 0
                 ? results_[argument->index]
                 : operandsAfter_[argument->index][argument->detail - 1].reinterpreted(argument->type);
    case Kind::Scratch:
      return Symbolic::fromBits(pointer, machine_.scratchAddress() +
                                             goal_.terms.constant(pointer.bits(), argument->index));
    case Kind::Reference: return Symbolic::undefined(goal_.terms, pointer);
    default: return machine_.evaluate(argument, [&](ExpressionRef leaf) { return inputs_.at(leaf); });
    }
  }

  Symbolic conditionNumber(unsigned index) const {
    return Symbolic::of(goal_.terms, Datum::splat(i32, index));
  }

  Symbolic oppositeCondition() const {
    Symbolic opposite = condition_;
    for (const auto &[index, condition] : llvm::enumerate(description_.tables.conditions))
      opposite = choose(condition_.bits().eq(index), conditionNumber(condition.inverse), opposite);
    return opposite;
  }

  Symbolic operandFor(const OperandSemantics &operand, ExpressionRef argument) {
    if (operand.kind == Operand::Kind::Condition)
      return argument->is(Kind::Condition) ? conditionNumber(argument->index)
             : argument->is(Op::Xor)       ? oppositeCondition()
                                           : condition_;
    if (operand.isRegister() && argument->is(Kind::Undefined))
      return Symbolic::variable(goal_.terms, operand.wholeRegister);
    const Symbolic value = wholeValueOf(argument);
    if (operand.isRegister())
      return description_.keepsExtended(value.type) ? extended(value, operand.wholeRegister)
                                                    : inRegister(value, operand.wholeRegister);
    if (operand.kind != Operand::Kind::Immediate)
      return value.reinterpreted(argument->type);
    const Formula number = value.lanes[0].bits;
    if (const ImmediateKind &kind = description_.tables.immediates[operand.detail];
        isComputedArgument(description_, rule_.steps, argument, kind))
      goal_.forbid(
          {~value.isExact(), ~isHeldBy(description_, kind, kind.min < 0 ? number.sext(64) : number.zext(64))},
          "a step's immediate does not fit");
    const unsigned width = operand.type.elementBits();
    const Formula field =
        description_.tables.immediates[operand.detail].min < 0 ? number.sext(width) : number.zext(width);
    Symbolic immediate{operand.type};
    immediate.lanes.assign(operand.type.lanes(), prove::SymbolicLane::exact(field.sext(64).sext(width)));
    return immediate;
  }

  void runGeneric(const DraftStep &step) {
    const Expression operation{Kind::Operation, step.type, 0, step.op, step.arguments};
    result_ = machine_.evaluate(&operation, [&](ExpressionRef argument) {
      Symbolic value = wholeValueOf(argument);
      return value.type == argument->type ? value : value.reinterpreted(argument->type);
    });
    results_.push_back(result_);
    operandsAfter_.emplace_back();
  }

  void runForm(const DraftStep &step) {
    const FormSemantics &form = description_.semantics.forms[formIndex(step.op)];
    llvm::SmallVector<Symbolic, 4> operands;
    const ExpressionRef *argument = step.arguments.begin();
    for (const OperandSemantics &operand : form.operands)
      operands.push_back(operand.kind == Operand::Kind::Label
                             ? Symbolic::variable(goal_.terms, description_.pointer())
                         : operand.isInput ? operandFor(operand, *argument++)
                                           : Symbolic::undefined(goal_.terms, operand.wholeRegister));
    machine_.execute(form, operands);
    result_ = Symbolic::fromBits(i1, machine_.jumps);
    if (step.output != noIndex) {
      const OperandSemantics &output = form.operands[step.output];
      Symbolic &whole = operands[step.output];
      // Later passes may commute the inputs, which changes whose upper bits are kept.
      if (description_.tables.forms[formIndex(step.op)].commutes[0] != noIndex &&
          output.upper == UpperBits::Keep)
        whole = whole.reinterpreted(output.type).reinterpreted(whole.type);
      if (description_.keepsExtended(step.type) &&
          !(output.needsExtension && output.upper == extensionFor(step.type)))
        goal_.forbid({~isExtended(whole, step.type)}, "a result that must be kept extended is not");
      result_ = whole;
    }
    if (&step != &rule_.steps.back() || !rule_.pattern->is(Op::Branch))
      goal_.forbid({machine_.jumps}, "a step jumps where the pattern does not");
    results_.push_back(step.type.isNone() ? Symbolic() : result_.reinterpreted(step.type));
    operandsAfter_.push_back(std::move(operands));
  }

  void compareMemory(const SymbolicMachine &wanted) {
    requireWithin(goal_, machine_.loads, wanted.loads, "the steps read memory that the pattern does not");
    if (machine_.stores == wanted.stores)
      return;
    const std::vector<SymbolicMachine::Access> places = placesOf(wanted.stores);
    requireWithin(goal_, placesOf(machine_.stores), places,
                  "the steps write memory that the pattern does not");
    for (const SymbolicMachine::Access &place : places) {
      const Type stored = rule_.pattern->operands[0]->type;
      const Type type = stored.bytes() == place.bytes ? stored : stored.element();
      goal_.requireRefinement(machine_.contents(place, type), wanted.contents(place, type),
                              "the pattern stores", "the steps leave", place.when);
    }
  }

  void requireRestored(const SymbolicMachine &before) {
    for (const auto &[index, value] : machine_.states)
      if (description_.semantics.states[index].usual)
        goal_.forbid(value.differences(before.state(index)),
                     "the steps leave a State without its usual value");
    for (const auto &[index, value] : machine_.registers)
      goal_.forbid(value.differences(before.reservedRegister(static_cast<Register>(index), value.type)),
                   "the steps change a reserved register");
  }

  const Description &description_;
  const DraftRule &rule_;
  llvm::ArrayRef<std::string> leafNames_;
  Demand demand_;
  Goal &goal_;
  SymbolicMachine machine_;
  llvm::DenseMap<ExpressionRef, Symbolic> inputs_;
  Symbolic condition_ = {}; ///< The number of the condition that a Condition capture stands for.
  Symbolic result_ = {};    ///< The last step's whole register; for a branch, whether it is taken.
  std::vector<Symbolic> results_;
  std::vector<llvm::SmallVector<Symbolic, 4>> operandsAfter_;
};

std::string patternText(ExpressionRef pattern) {
  if (pattern->is(Kind::Constant))
    return pattern->element() && !pattern->type.isFloat()
               ? std::to_string(*pattern->element())
               : "(" + Datum(pattern->type, pattern->bits).text() + ")";
  if (!pattern->is(Kind::Operation))
    return pattern->type.name() + (pattern->is(Leaf::Immediate) ? " immediate" : "") + ":$" +
           std::to_string(pattern->index);
  std::string text = "(" + std::string(infoOf(pattern->op).spelling);
  text += pattern->type.isNone() ? "" : "." + pattern->type.name();
  for (const ExpressionRef operand : pattern->operands)
    text += " " + patternText(operand);
  return text + ")";
}

prove::Claim claimOf(const Description &description, const DraftRule &rule, llvm::StringRef kind,
                     std::vector<std::string> leafNames, Demand demand) {
  prove::Key key = keyOf(description, "rule", formsOf(rule));
  key.add(static_cast<uint64_t>(demand)).add(digestOf(description, rule.pattern));
  if (rule.guard)
    key.add(digestOf(description, rule.guard));
  if (rule.kind == RuleKind::Condition)
    key.add(digestOf(description, description.semantics.conditions[rule.condition]));
  for (const DraftStep &step : rule.steps) {
    if (isGeneric(step.op))
      key.add(infoOf(step.op).spelling);
    else
      key.add(description.tables.forms[formIndex(step.op)].commutes[0] == noIndex ? 0 : 1);
    key.add(step.type.raw()).add(description.keepsExtended(step.type) ? 1 : 0).add(step.output);
    for (const ExpressionRef argument : step.arguments)
      key.add(digestOf(description, argument));
  }
  const auto name = [&description, rule, demand] {
    std::string text = patternText(rule.pattern) + " ->";
    for (llvm::ListSeparator separator(";"); const DraftStep &step : rule.steps)
      text += llvm::StringRef(separator).str() + " " +
              (isGeneric(step.op) ? std::string(infoOf(step.op).spelling)
                                  : description.nameOf(formIndex(step.op)));
    return text + (demand == Demand::StrictIfSignalling ? ", signalling" : "");
  };
  return {kind, key.value(), name, [&description, rule, names = std::move(leafNames), demand](Goal &goal) {
            RuleGoal(description, rule, names, demand, goal).state();
          }};
}

} // namespace

Claims::Forms formsOf(const DraftRule &rule) {
  Claims::Forms forms;
  for (const DraftStep &step : rule.steps)
    if (!isGeneric(step.op))
      forms.push_back(formIndex(step.op));
  return forms;
}

prove::Claim claimOfRule(const Description &description, const DraftRule &rule, llvm::StringRef kind,
                         std::vector<std::string> leafNames) {
  return claimOf(description, rule, kind, std::move(leafNames), Demand::Plain);
}

prove::Claim claimOfStrictRule(const Description &description, const DraftRule &rule, bool signals) {
  const bool compares =
      contains(rule.pattern, [](ExpressionRef part) { return isFloatComparison(part->op); });
  return claimOf(description, rule, "strict rule", {},
                 signals && compares ? Demand::StrictIfSignalling : Demand::StrictIfQuiet);
}

} // namespace pleat::model

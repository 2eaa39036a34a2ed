#include "describe/trial.h"

#include "describe/accesses.h"
#include "describe/goals/goals.h"
#include "target/immediates.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/SaveAndRestore.h>

namespace pleat::model {
namespace {

using Kind = Expression::Kind;
using Leaf = PatternNode::Kind;
using Access = SampledMachine::Access;

/// The rule's scratch memory. Sampled addresses are multiples of 256, so none points into it.
constexpr Access scratch{0x5a40, scratchBytes};
/// The pattern must be defined in at least this many rounds. One that is nearly always poison, or traps, has
/// not really been checked.
constexpr unsigned fewestMeaningfulRounds = 8;
constexpr unsigned firstRounds = 3;
/// How often a round draws its immediates again, until they meet the rule's guard.
constexpr unsigned guardAttempts = 500;

/// How many samples each round yields, which decides the number of rounds. An immediate is one sample
/// whatever its type. Beside other inputs it counts as two, because it has few values to try.
unsigned fewestLanes(llvm::ArrayRef<ExpressionRef> inputs) {
  unsigned lanes = ~0U;
  for (const ExpressionRef input : inputs)
    if (!input->is(Leaf::Address))
      lanes = std::min(lanes, !input->is(Leaf::Immediate) ? input->type.lanes() : inputs.size() > 1 ? 2 : 1);
  return lanes == ~0U ? 1 : lanes;
}

/// Gives every lane the same value, now and then a signalling NaN. Flags accumulate over the lanes, so
/// otherwise one lane's exception could hide that another lane failed to raise it.
void makeLanesAlike(Datum &value, Random &random) {
  const llvm::APInt lane = value.type.isFloat() && random.below(16) == 0
                               ? llvm::APFloat::getSNaN(floatSemanticsOf(value.type)).bitcastToAPInt()
                               : value.lane(0);
  value.bits = llvm::APInt::getSplat(value.type.bits(), lane);
}

void setRounding(SampledMachine &machine, const Semantics &semantics, llvm::RoundingMode rounding) {
  machine.floats.rounding = rounding;
  for (const FloatUnit &unit : semantics.floatUnits)
    if (const StateSemantics &control = semantics.states[unit.control]; unit.isStandard)
      machine.setState(
          unit.control,
          Datum::splat(control.type, static_cast<int64_t>(unit.withRounding(*control.usual, rounding))));
}

} // namespace

ExpressionList inputsOf(ExpressionRef pattern) {
  ExpressionList inputs, loads;
  walk(pattern, [&](ExpressionRef expression) {
    ExpressionList &list = expression->is(Op::Load) ? loads : inputs;
    if ((expression->is(Kind::Capture) || expression->is(Op::Load)) && !llvm::is_contained(list, expression))
      list.push_back(expression);
    return true;
  });
  llvm::sort(inputs, [](ExpressionRef a, ExpressionRef b) { return a->index < b->index; });
  // A load whose address is itself loaded comes after that load.
  inputs.append(loads.rbegin(), loads.rend());
  return inputs;
}

bool passesTrial(const Description &description, const DraftRule &rule) {
  if (rule.trial == DraftRule::Trial::Passed || isProved(description, claimOfRule(description, rule, {})))
    return true;
  Trial trial(description, rule);
  return rule.trial == DraftRule::Trial::Thorough ? trial.refinesThoroughly(rule.pattern)
                                                  : trial.refines(rule.pattern);
}

Trial::Trial(const Description &description, ExpressionList inputs, std::vector<DraftStep> steps,
             unsigned rounds, ExpressionRef access)
    : description_(description), inputs_(std::move(inputs)), steps_(std::move(steps)),
      rounds_(inputs_.empty() ? 2 * fewestMeaningfulRounds : roundsFor(rounds, fewestLanes(inputs_))),
      access_(access) {}

Trial::Trial(const Description &description, const DraftRule &rule, unsigned rounds)
    : Trial(description, inputsOf(rule.pattern), rule.steps, rounds,
            isSpecialAccess(rule.pattern) ? rule.pattern : nullptr) {
  guard_ = rule.guard;
}

std::optional<Datum> Trial::evaluateOn(ExpressionRef expression, const Sample &sample,
                                       MachineState &machine) const {
  return evaluateExpression(expression, machine, [&](ExpressionRef capture) {
    return sample.inputs[llvm::find(inputs_, capture) - inputs_.begin()];
  });
}

/// A guard usually asks for small numbers and masks that belong to one bit field, which are rare among other
/// samples.
void Trial::redrawImmediates(Sample &sample, Random &random) const {
  const uint64_t anyStart = random.below(64), anyLength = random.below(64);
  for (auto [input, value] : llvm::zip(inputs_, sample.inputs)) {
    if (!input->is(Leaf::Immediate))
      continue;
    const ImmediateKind &kind = description_.tables.immediates[input->detail];
    const unsigned width = std::min(input->type.elementBits(), 64U);
    const uint64_t start = anyStart % width, ones = llvm::maskTrailingOnes<uint64_t>(1 + anyLength % width);
    const uint64_t choices[] = {start,
                                random.below(width),
                                ones << start,
                                ~(ones << start),
                                ones,
                                ~ones,
                                llvm::maskTrailingOnes<uint64_t>(start)};
    if (const int64_t number = llvm::SignExtend64(choices[random.below(std::size(choices))], width);
        holdsNumber(description_.tables.computedNumbers, kind, number))
      value = Datum::splat(input->type, number);
  }
}

bool Trial::meetsGuard(Sample &sample) const {
  if (!guard_)
    return true;
  const std::optional<Datum> holds = evaluateOn(guard_, sample, sample.before);
  return holds && holds->isExact() && !holds->bits.isZero();
}

/// The sample of this round, which is made and run on first use. Rounds must be asked for in order.
Trial::Sample &Trial::sample(unsigned round) {
  if (round == samples_.size()) {
    const SampledMachine fresh(description_.semantics, round);
    Sample &added = samples_.emplace_back(Sample{fresh, fresh});
    Random random(round);
    if (isStrict_)
      setRounding(added.before, description_.semantics,
                  static_cast<llvm::RoundingMode>(round % roundingModeCount));
    sampleInputs(added, round, random);
    for (unsigned attempt = 0; !meetsGuard(added) && attempt < guardAttempts; ++attempt)
      redrawImmediates(added, random);
    if (access_)
      suitInputsToAccess(added, random);
    added.after = added.before;
    runSteps(added, random);
    checkEffects(added);
  }
  return samples_[round];
}

void Trial::sampleInputs(Sample &sample, unsigned round, Random &random) const {
  llvm::SmallVector<SampleRequest, 4> requests;
  for (const ExpressionRef input : inputs_)
    if (!input->is(Leaf::Address) && !input->is(Leaf::Condition))
      requests.push_back({input->type, input->is(Leaf::Immediate)
                                           ? &description_.tables.immediates[input->detail]
                                           : nullptr});
  const Samples &samples = sampleValues(description_, requests, round);
  random = samples.random;
  const Datum *value = samples.values.begin();
  for (const ExpressionRef input : inputs_) {
    if (input->is(Leaf::Condition)) {
      sample.condition = random.below(description_.semantics.conditions.size());
      sample.inputs.push_back(testCondition(description_.semantics, sample.condition, sample.before));
    } else {
      sample.inputs.push_back(input->is(Leaf::Address) ? random.address(input->type) : *value++);
    }
    if (isStrict_)
      makeLanesAlike(sample.inputs.back(), random);
    if (input->is(Op::Load))
      if (const std::optional<Datum> address = evaluateOn(input->operands[0], sample, sample.before))
        sample.before.preset(sample.inputs.back(), address->bits.getLimitedValue());
  }
}

/// Makes the inputs realistic for the access. Each lane of a mask becomes all ones or all zeros. For a
/// compare-and-swap, memory gets the expected value, or one that differs in one bit.
void Trial::suitInputsToAccess(Sample &sample, Random &random) const {
  const ExpressionRef second = access_->operands[1];
  if (isMaskedAccess(access_->op) && second->is(Kind::Capture)) {
    Datum &mask = sample.inputs[llvm::find(inputs_, second) - inputs_.begin()];
    const unsigned width = mask.type.elementBits();
    for (unsigned lane = 0; lane < mask.type.lanes(); ++lane)
      mask.bits.insertBits(random.below(3) != 0 ? llvm::APInt::getAllOnes(width) : llvm::APInt(width, 0),
                           lane * width);
  } else if (access_->op == Op::CompareAndSwap) {
    std::optional<Datum> held = evaluateOn(second, sample, sample.before);
    const std::optional<Datum> address = evaluateOn(access_->operands[2], sample, sample.before);
    if (held && random.below(2) == 0)
      held->bits.flipBit(random.below(held->type.bits()));
    if (held && address)
      sample.before.preset(*held, address->bits.getLimitedValue());
  }
}

void Trial::runSteps(Sample &sample, Random &random) const {
  const Type pointer = description_.pointer();
  llvm::SmallVector<Datum, 4> results;
  llvm::SmallVector<llvm::SmallVector<Datum, 4>, 0> operandsAfter(steps_.size() > 1 ? steps_.size() : 0);
  const auto resultOf = [&](ExpressionRef step) {
    return step->detail == 0 ? results[step->index]
                             : operandsAfter[step->index][step->detail - 1].reinterpreted(step->type);
  };
  const auto valueOf = [&](ExpressionRef argument) {
    switch (argument->kind) {
    case Kind::Step: return resultOf(argument).reinterpreted(argument->type);
    case Kind::Scratch: return Datum::splat(pointer, static_cast<int64_t>(scratch.address + argument->index));
    case Kind::Reference: return Datum::undefined(pointer);
    default: return *evaluateOn(argument, sample, sample.after);
    }
  };
  // Unlike valueOf, this keeps poison, and keeps all the bits of a step that was widened for this use.
  const auto wholeValueOf = [&](ExpressionRef argument) {
    return argument->is(Kind::Step) ? resultOf(argument) : valueOf(argument);
  };
  const auto operandFor = [&](const OperandSemantics &operand, ExpressionRef argument) {
    switch (operand.kind) {
    case Operand::Kind::Register:
      if (!argument->is(Kind::Undefined) && description_.keepsExtended(wholeValueOf(argument).type))
        return extended(wholeValueOf(argument), operand.wholeRegister);
      if (argument->is(Kind::Undefined) && isStrict_) {
        Datum garbage = random.bits(operand.type);
        makeLanesAlike(garbage, random);
        return random.inRegister(garbage, operand.wholeRegister);
      }
      return argument->is(Kind::Undefined) ? random.bits(operand.wholeRegister)
                                           : random.inRegister(wholeValueOf(argument), operand.wholeRegister);
    case Operand::Kind::Immediate: {
      const llvm::APInt number = valueOf(argument).lane(0);
      const bool isSigned = description_.tables.immediates[operand.detail].min < 0;
      if (const ImmediateKind &kind = description_.tables.immediates[operand.detail];
          isComputedArgument(description_, steps_, argument, kind) &&
          (!valueOf(argument).isExact() ||
           !holdsNumber(description_.tables.computedNumbers, kind,
                        isSigned ? number.getSExtValue() : static_cast<int64_t>(number.getZExtValue()))))
        sample.error = "a step's immediate does not fit";
      const unsigned width = operand.type.elementBits();
      return Datum::splat(
          operand.type,
          (isSigned ? number.sextOrTrunc(width) : number.zextOrTrunc(width)).sextOrTrunc(64).getSExtValue());
    }
    case Operand::Kind::Condition:
      return Datum::splat(i32, argument->is(Kind::Condition) ? argument->index
                               : argument->is(Op::Xor)
                                   ? description_.tables.conditions[sample.condition].inverse
                                   : sample.condition);
    default: return valueOf(argument);
    }
  };

  for (const DraftStep &step : steps_) {
    if (isGeneric(step.op)) {
      const Expression operation{Kind::Operation, step.type, 0, step.op, step.arguments};
      const std::optional<Datum> result =
          evaluateExpression(&operation, sample.after, [&](ExpressionRef argument) {
            Datum value = wholeValueOf(argument);
            return value.type == argument->type ? value : value.reinterpreted(argument->type);
          });
      sample.traps = !result;
      sample.result = result.value_or(Datum());
      results.push_back(sample.result);
    } else {
      const FormSemantics &form = description_.semantics.forms[formIndex(step.op)];
      llvm::SmallVector<Datum, 4> operands;
      const ExpressionRef *argument = step.arguments.begin();
      for (const OperandSemantics &operand : form.operands)
        operands.push_back(operand.kind == Operand::Kind::Label ? random.address(pointer)
                           : operand.isInput                    ? operandFor(operand, *argument++)
                                                                : Datum::undefined(operand.wholeRegister));
      // A single step that gives a value need not compute its states, since nothing reads them.
      const bool needsState = steps_.size() > 1 || step.output == noIndex;
      const Outcome outcome =
          execute(description_.semantics, form, operands, sample.after, needsState ? ~StateSet{0} : 0);
      sample.traps = outcome.kind == Outcome::Kind::Traps;
      // Later passes may commute the inputs, which changes whose upper bits are kept. So those bits are
      // unspecified.
      if (step.output != noIndex && description_.tables.forms[formIndex(step.op)].commutes[0] != noIndex)
        if (const OperandSemantics &output = form.operands[step.output]; output.upper == UpperBits::Keep)
          operands[step.output].unspecified.setBitsFrom(output.type.bits());
      if (!operandsAfter.empty())
        operandsAfter[results.size()] = operands;
      sample.result = step.output != noIndex ? std::move(operands[step.output])
                                             : Datum::splat(i1, outcome.kind == Outcome::Kind::Jumps);
      if (step.output != noIndex && !sample.traps && description_.keepsExtended(step.type) &&
          !(form.operands[step.output].needsExtension &&
            form.operands[step.output].upper == extensionFor(step.type)) &&
          !isExtended(sample.result, step.type))
        sample.error = "a result that must be kept extended is not";
      if (outcome.kind == Outcome::Kind::Jumps && &step != &steps_.back())
        sample.error = "a step before the last one jumps";
      results.push_back(step.type.isNone() ? Datum() : sample.result.reinterpreted(step.type));
    }
    if (sample.traps)
      return;
  }
}

/// Notes an error if the steps read memory that the pattern does not, or leave a reserved register or a state
/// with a usual value changed.
void Trial::checkEffects(Sample &sample) const {
  llvm::SmallVector<Access, 2> readable{scratch};
  for (const ExpressionRef input : inputs_)
    if (input->is(Op::Load))
      if (const std::optional<Datum> address = evaluateOn(input->operands[0], sample, sample.before))
        readable.push_back({address->bits.getLimitedValue(), input->type.bytes()});
  for (const Access &load : sample.after.loads)
    if (!access_ && llvm::none_of(readable, [&](const Access &allowed) { return allowed.covers(load); }))
      sample.error = "the steps read memory that the pattern does not";
  llvm::erase_if(sample.after.stores, [](const Access &store) { return scratch.covers(store); });
  for (const SampledMachine::Write &write : sample.after.states)
    if (description_.semantics.states[write.location].usual &&
        !sample.after.state(write.location).refines(sample.before.state(write.location)))
      sample.error = "the steps leave a State without its usual value";
  for (const auto &[location, value] : sample.after.registers) {
    const auto reg = static_cast<Register>(location);
    if (!sample.after.reservedRegister(reg, value.type)
             .refines(sample.before.reservedRegister(reg, value.type)))
      sample.error = "the steps change a reserved register";
  }
}

std::string Trial::compareAccess(Sample &sample, unsigned &meaningful) const {
  SampledMachine wanted = sample.before;
  wanted.loads.clear();
  const std::optional<Datum> result = evaluateOn(access_, sample, wanted);
  if (!result)
    return {};
  if (sample.traps)
    return "the steps trap";
  if (sample.error)
    return sample.error;
  ++meaningful;
  const auto areCovered = [](llvm::ArrayRef<Access> accesses, llvm::ArrayRef<Access> allowed) {
    return llvm::all_of(accesses, [&](const Access &access) {
      return scratch.covers(access) ||
             llvm::any_of(allowed, [&](const Access &each) { return each.covers(access); });
    });
  };
  if (!areCovered(sample.after.loads, wanted.loads))
    return "the steps read memory that the pattern does not";
  if (!areCovered(sample.after.stores, wanted.stores))
    return "the steps write memory that the pattern does not";
  for (const Access &store : wanted.stores) {
    const Type type = Type::integer(8 * store.bytes);
    const Datum actual = sample.after.load(type, store.address), asked = wanted.load(type, store.address);
    if (!actual.refines(asked))
      return "the pattern stores " + asked.text() + " but the steps leave " + actual.text();
  }
  if (access_->type.isNone())
    return {};
  const Datum actual = sample.result.reinterpreted(result->type);
  return actual.refines(*result)
             ? ""
             : "the pattern gives " + result->text() + " but the steps give " + actual.text();
}

/// Describes how the steps differ from the pattern on this sample. Returns an empty string if they agree.
std::string Trial::compare(ExpressionRef pattern, Sample &sample, bool explains, unsigned &meaningful) const {
  if (!meetsGuard(sample))
    return {};
  if (access_)
    return compareAccess(sample, meaningful);
  const bool stores = pattern->is(Op::Store);
  const std::optional<Datum> wanted =
      evaluateOn(stores ? pattern->operands[0] : pattern, sample, sample.before);
  sample.before.loads.clear();
  if (pattern->is(Op::Trap)) {
    ++meaningful;
    return sample.traps ? "" : "the steps do not trap";
  }
  if (!wanted)
    return {};
  if (sample.traps)
    return "the steps trap";
  if (sample.error)
    return sample.error;

  Access written{0, 0};
  if (stores)
    if (const std::optional<Datum> address = evaluateOn(pattern->operands[1], sample, sample.before))
      written = {address->bits.getLimitedValue(), wanted->type.bytes()};
  if (llvm::any_of(sample.after.stores, [&](const Access &store) { return !written.covers(store); }))
    return "the steps write memory that the pattern does not";
  const Datum actual = stores                               ? sample.after.load(wanted->type, written.address)
                       : sample.result.type == wanted->type ? sample.result
                                                            : sample.result.reinterpreted(wanted->type);
  meaningful += wanted->unspecified.isAllOnes() ? 0 : 1;
  if (actual.refines(*wanted))
    return {};
  return explains ? "the pattern gives " + wanted->text() + " but the steps give " + actual.text()
                  : "differs";
}

bool Trial::refines(ExpressionRef pattern, Disagreement *disagreement) {
  unsigned meaningful = 0;
  for (unsigned round = 0; round < rounds_; ++round) {
    Sample &current = sample(round);
    std::string cause = compare(pattern, current, disagreement != nullptr, meaningful);
    if (cause.empty())
      continue;
    if (disagreement) {
      disagreement->cause = std::move(cause);
      for (auto [input, value] : llvm::zip(inputs_, current.inputs))
        disagreement->inputs.emplace_back(input, value);
    }
    return false;
  }
  if (disagreement)
    disagreement->cause = "the pattern is almost never defined, so it cannot be checked";
  return meaningful >= fewestMeaningfulRounds;
}

bool Trial::seemsToRefine(ExpressionRef pattern) {
  unsigned meaningful = 0;
  for (unsigned round = 0; round < std::min(rounds_, firstRounds); ++round)
    if (!compare(pattern, sample(round), false, meaningful).empty())
      return false;
  return true;
}

bool Trial::refinesThoroughly(ExpressionRef pattern) {
  const llvm::SaveAndRestore more(rounds_, std::max(rounds_, std::min(4 * rounds_, sampleRounds)));
  return refines(pattern);
}

std::array<bool, 2> Trial::findLooseness(ExpressionRef pattern, uint8_t condition) {
  isStrict_ = true;
  rounds_ = sampleRounds;
  if (condition == noIndex ? !refines(pattern) : (conditionsEqualTo(pattern) >> condition & 1) == 0)
    return {true, true};
  const bool compares = contains(
      pattern, [](ExpressionRef part) { return part->is(Kind::Operation) && isFloatComparison(part->op); });
  const auto differs = [&](bool signals) {
    return llvm::any_of(samples_, [&](const Sample &each) {
      return each.before.floats.raisedIf(signals) != each.after.floats.raisedIf(signals);
    });
  };
  return {differs(false), differs(compares)};
}

uint64_t Trial::conditionsEqualTo(ExpressionRef comparison) {
  uint64_t candidates = llvm::maskTrailingOnes<uint64_t>(description_.semantics.conditions.size());
  bool wasSeen[2] = {false, false};
  for (unsigned round = 0; round < rounds_ && candidates != 0; ++round) {
    Sample &current = sample(round);
    const std::optional<Datum> wanted = evaluateOn(comparison, current, current.before);
    if (!wanted || !meetsGuard(current))
      continue;
    if (current.traps || current.error || !current.after.stores.empty())
      return 0;
    if (!wanted->isExact())
      continue;
    for (uint64_t untested = candidates & ~current.testedConditions; untested != 0;
         untested &= untested - 1) {
      const unsigned condition = std::countr_zero(untested);
      if (const Datum holds = testCondition(description_.semantics, condition, current.after);
          holds.isExact())
        (holds.bits.isZero() ? current.falseConditions : current.trueConditions) |= uint64_t{1} << condition;
    }
    current.testedConditions |= candidates;
    candidates &= wanted->bits.isZero() ? current.falseConditions : current.trueConditions;
    wasSeen[wanted->bits.getZExtValue()] = true;
  }
  return wasSeen[0] && wasSeen[1] ? candidates : 0;
}

} // namespace pleat::model

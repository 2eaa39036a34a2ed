// Reads rules, intrinsics and symbol accesses. It type-checks their patterns, and flattens their trees into
// lists of steps.
#include "describe/named_intrinsics.h"
#include "describe/patterns.h"
#include "describe/read_expression.h"

#include <llvm/ADT/StringMap.h>

namespace pleat::model {
namespace {

using llvm::DagInit;
using llvm::StringRef;
using llvm::Twine;
using Kind = Expression::Kind;
using Leaf = PatternNode::Kind;

class RuleReader : ExpressionReader {
public:
  /// A pattern with OneOf leaves stands for several rules. `combination` says which of them to read.
  RuleReader(const Source &source, Description &description, const Record &record, size_t combination = 0)
      : ExpressionReader(source, description, record), checker_{source, description, record},
        combination_(combination) {}

  /// How many rules the record stands for. This is known once the pattern has been read.
  size_t combinationCount() const { return combinationCount_; }

  /// For an intrinsic whose rule this reader has read.
  void add(DraftIntrinsic intrinsic) {
    addIntrinsic(checker_, description_, std::move(intrinsic), captureNames_);
  }

  DraftRule readRule() {
    DraftRule rule{owner_.isSubClassOf("Expansion") ? RuleKind::Expansion : RuleKind::Selection};
    rule.record = &owner_;
    rule.features = source_.set(owner_, "features");
    mayComputeImmediates_ = true;
    rule.pattern = read({&source_.dag(owner_, "pattern")});
    // What computes a fused multiply-add also serves where fusing is optional.
    if (rule.kind == RuleKind::Selection && rule.pattern->is(Op::FusedMulAdd) && choose(2) == 1)
      rule.pattern = pool_.operation(Op::FMulAdd, rule.pattern->type, rule.pattern->operands);
    checker_.checkPattern(rule.pattern);
    isInPattern_ = false;
    if (!owner_.isValueUnset("onlyIf"))
      rule.guard = readGuard();

    std::vector<const DagInit *> trees = source_.dags(owner_, "steps");
    if (!trees.empty() && operatorOf(*trees.back()).isSubClassOf("Condition")) {
      rule.kind = RuleKind::Condition;
      rule.condition = source_.indexOf(operatorOf(*trees.back()));
      trees.pop_back();
    }
    if (trees.empty())
      fail("the rule has no steps; list what computes the pattern");
    ExpressionRef result = nullptr;
    for (const DagInit *tree : trees)
      result = readStep(*tree, tree == trees.back() ? rule.pattern->type : Type());
    if (lowered_.contains(rule.pattern))
      fail("a step is the pattern itself, so the rule would apply without end; use other operations");
    if (rule.kind != RuleKind::Condition)
      finishWith(result, rule.pattern->type);
    widenSteps();
    rule.steps = std::move(steps_);
    checker_.checkSteps(rule);
    checker_.checkAgreement(rule, captureNames_);
    return rule;
  }

  DraftRule readIntrinsic() {
    ExpressionList parameters;
    for (const Argument parameter : argumentsOf(source_.dag(owner_, "parameters"))) {
      parameters.push_back(read(parameter));
      if (!parameters.back()->is(Kind::Capture) && !parameters.back()->element())
        fail("a parameter is a named leaf or a number with its type");
    }
    isInPattern_ = false;
    ExpressionRef result = nullptr;
    for (const DagInit *tree : source_.dags(owner_, "steps"))
      result = readStep(*tree, Type());
    if (!result)
      fail("the intrinsic has no steps");
    return finishIntrinsic(std::move(parameters), result, source_.set(owner_, "features"));
  }

  /// Makes the rule for the form at `index`, whose Instruction names an intrinsic.
  DraftRule readIntrinsicOf(unsigned index) {
    const FormSemantics &form = description_.semantics.forms[index];
    if (source_.flag(owner_, "expandsIntrinsic"))
      return readExpandedIntrinsic(form);
    DraftStep step{Target::formOp(index)};
    for (const unsigned position : form.arguments()) {
      const OperandSemantics &operand = form.operands[position];
      const unsigned number = step.arguments.size();
      if (operand.kind == Operand::Kind::Condition || number == maxCaptures)
        fail("its inputs cannot be an intrinsic's arguments; write an Intrinsic record");
      captureNames_.push_back(description_.text(
          description_.tables.forms[index].operands.of(description_.tables.operands)[position].name));
      step.arguments.push_back(
          operand.isRegister() ? pool_.capture(number, legalTypeFor(operand.type, operand.registerClass))
          : operand.kind == Operand::Kind::Address
              ? pool_.capture(number, description_.pointer(), Leaf::Address, operand.detail)
              : pool_.capture(number, operand.type, Leaf::Immediate, operand.detail));
    }
    chooseOutput(step, owner_, {});
    return finishIntrinsic(step.arguments, addStep(step), 0);
  }

  std::vector<DraftStep> readSymbolAccess(bool mayCall) {
    isInPattern_ = false;
    takesReferences_ = true;
    const ExpressionRef result = readStep(source_.dag(owner_, "address"), description_.pointer());
    if (mayCall && steps_.size() == 1 && !isGeneric(steps_[0].op) && steps_[0].arguments.size() == 1 &&
        description_.tables.forms[formIndex(steps_[0].op)].is(Form::Calls))
      return std::move(steps_);
    finishWith(result, description_.pointer());
    if (llvm::any_of(steps_, [](const DraftStep &step) { return !isGeneric(step.op); }))
      fail("a symbol access may use only generic operations");
    return std::move(steps_);
  }

private:
  DraftRule readExpandedIntrinsic(const FormSemantics &form) {
    const auto isParticular = [](ExpressionRef part) {
      return part->is(Kind::Operation) ? !isComputation(part->op)
                                       : !part->is(Kind::Operand) && !part->is(Kind::Constant);
    };
    ExpressionList parameters, captures(form.operands.size());
    for (const unsigned position : form.arguments()) {
      const OperandSemantics &operand = form.operands[position];
      if ((!operand.isRegister() && operand.kind != Operand::Kind::Immediate) ||
          parameters.size() == maxCaptures)
        fail("its inputs cannot be an intrinsic's arguments; write an Intrinsic record");
      captures[position] = operand.isRegister() ? pool_.capture(parameters.size(), operand.type)
                                                : pool_.capture(parameters.size(), operand.type,
                                                                Leaf::Immediate, operand.detail);
      parameters.push_back(captures[position]);
      captureNames_.emplace_back();
    }
    if (form.statements.size() != 1 || form.statements[0].kind != Statement::Kind::SetOperand ||
        form.statements[0].guard || contains(form.statements[0].value, isParticular))
      fail("it expands its intrinsic, so it must only set one operand, by generic operations on its inputs");
    const ExpressionRef result = replaceParts(
        pool_, form.statements[0].value, [](ExpressionRef part) { return part->is(Kind::Operand); },
        [&](ExpressionRef operand) { return captures[operand->index]; });
    return finishIntrinsic(std::move(parameters), lower(result), source_.set(owner_, "features"));
  }

  ExpressionRef readGuard() {
    const ExpressionRef guard = readAs({&source_.dag(owner_, "onlyIf")}, i1);
    if (contains(guard, [&](ExpressionRef part) {
          return !part->type.isInteger() || part->type.elementBits() > 64 ||
                 (part->is(Kind::Operation)
                      ? !isComputation(part->op)
                      : !isKnownNumber(description_, steps_, part) || part->is(Kind::Step));
        }))
      fail("onlyIf may compute only with integer constants, and with Immediate leaves that take no "
           "references");
    return guard;
  }

  DraftRule finishIntrinsic(ExpressionList parameters, ExpressionRef result, FeatureSet features) {
    finishWith(result, result->type);
    widenSteps();
    const bool areGeneric = llvm::all_of(steps_, [](const DraftStep &step) { return isGeneric(step.op); });
    const bool hasEffects = llvm::any_of(steps_, [&](const DraftStep &step) {
      return isGeneric(step.op) ? !isComputation(step.op) || has(step.op, OpInfo::MayTrap)
                                : description_.tables.forms[formIndex(step.op)].is(
                                      Form::Loads | Form::Stores | Form::HasEffects | Form::MayTrap);
    });
    DraftRule rule{areGeneric ? RuleKind::Expansion : RuleKind::Selection,
                   pool_.operation(hasEffects ? Op::IntrinsicWithEffects : Op::Intrinsic, result->type,
                                   std::move(parameters))};
    if (!areGeneric && result->type == i1)
      fail("extend the i1 that the last step gives");
    rule.steps = std::move(steps_);
    checker_.checkSteps(rule);
    rule.features = features;
    return rule;
  }

  //===--- Names and leaves ---===//

  ExpressionRef readName(Argument argument) override {
    const Record *record = recordOf(argument.value);
    if (const ExpressionRef known = names_.lookup(argument.name)) {
      if (record && record->isSubClassOf("Type") && source_.typeOf(*record) != known->type)
        fail("$" + argument.name + " is already " + known->type.name());
      return known;
    }
    if (!isInPattern_ || !record)
      fail("$" + argument.name + " is not defined; a pattern introduces it as type:$" + argument.name);
    if (captureNames_.size() == maxCaptures)
      fail("a pattern may have at most " + Twine(maxCaptures) + " named leaves");
    captureNames_.push_back(argument.name);
    return names_[argument.name] = readLeaf(*record, captureNames_.size() - 1);
  }

  /// Which of so many alternatives this combination takes.
  size_t choose(size_t count) {
    return combination_ / std::exchange(combinationCount_, combinationCount_ * count) % count;
  }

  ExpressionRef readLeaf(const Record &leaf, unsigned index) {
    const Records alternatives = alternativesOf(source_, leaf);
    const Record &record = *alternatives[choose(alternatives.size())];
    if (record.isSubClassOf("Type"))
      return pool_.capture(index, source_.typeOf(record));
    if (record.isSubClassOf("RegisterOperand"))
      return pool_.capture(index, source_.type(record, "type"));
    if (record.isSubClassOf("Immediate"))
      return pool_.capture(index, source_.type(record, "type"), Leaf::Immediate,
                           description_.addImmediate(readImmediate(source_, description_, record)));
    if (record.isSubClassOf("Address") || record.isSubClassOf("Memory"))
      return pool_.capture(index, description_.pointer(), Leaf::Address,
                           source_.indexOf(source_.child(record, "mode")));
    if (record.getName() != "ConditionOperand" || description_.tables.conditions.empty())
      fail("a leaf is a type, an Immediate, an Address or a ConditionOperand, which " + record.getName() +
           " is not");
    return pool_.capture(index, i1, Leaf::Condition);
  }

  ExpressionRef readOther(const Record &record, const DagInit *dag, Type) override {
    if (isInPattern_)
      fail("a pattern has only generic operations, constants and named leaves, not " + record.getName());
    if (record.isSubClassOf("Condition"))
      return pool_.leaf(Kind::Condition, i1, source_.indexOf(record));
    if (dag && record.isSubClassOf("Instruction"))
      return readInstruction(*dag, {});
    if (dag && record.isSubClassOf("Reference") && takesReferences_)
      return pool_.leaf(Kind::Reference, description_.pointer(), source_.indexOf(record));
    if (dag && record.getName() == "output") {
      const Arguments arguments = expectArguments(*dag, 2);
      const auto *name = llvm::dyn_cast<llvm::StringInit>(arguments[0].value);
      const auto *instruction = llvm::dyn_cast<DagInit>(arguments[1].value);
      if (name && !arguments[1].name.empty())
        return readOtherOutput(readName(arguments[1]), name->getValue());
      if (!name || !instruction || !operatorOf(*instruction).isSubClassOf("Instruction"))
        fail("write (output \"name\", (SomeInstruction ...))");
      return readInstruction(*instruction, name->getValue());
    }
    if (dag && record.getName() == "scratch") {
      const std::optional<int64_t> offset = readAs(expectArguments(*dag, 1)[0], i32)->element();
      if (!offset || *offset < 0 || *offset >= scratchBytes)
        fail("a scratch offset is a number below " + Twine(scratchBytes));
      return pool_.leaf(Kind::Scratch, description_.pointer(), *offset);
    }
    fail(record.getName() + " cannot stand in a step");
  }

  //===--- Steps ---===//

  ExpressionRef addStep(DraftStep step) {
    if (steps_.size() == maxSteps)
      fail("a rule may have at most " + Twine(maxSteps) + " steps");
    steps_.push_back(std::move(step));
    return pool_.leaf(Kind::Step, steps_.back().type, steps_.size() - 1);
  }

  /// Adds a step for each generic operation in the tree. A pure subtree that occurs twice gets its steps only
  /// once.
  ExpressionRef lower(ExpressionRef expression) {
    if (!expression->is(Kind::Operation))
      return expression;
    if (expression->is(Op::Shuffle))
      fail("a step cannot be a generic shuffle; use an instruction");
    if (!expression->mask.empty())
      fail("a step can reduce only by add; use an instruction");
    if (const ExpressionRef known = lowered_.lookup(expression))
      return known;
    DraftStep step{expression->op, expression->type};
    for (const ExpressionRef operand : expression->operands)
      step.arguments.push_back(lower(operand));
    const ExpressionRef result = addStep(std::move(step));
    if (!contains(expression,
                  [](ExpressionRef part) { return part->is(Kind::Operation) && !isComputation(part->op); }))
      lowered_[expression] = result;
    return result;
  }

  /// An instruction takes the opposite of a condition as it is.
  ExpressionRef lowerArgument(ExpressionRef argument) {
    return isOppositeCondition(argument) ? argument : lower(argument);
  }

  /// An output of a guest type stands for its move to its own class. That gets steps only if a user needs it.
  ExpressionRef asGuest(ExpressionRef step, Type type) {
    ExpressionRef value = pool_.operation(Op::Bitcast, step->type.asInteger(), {step});
    if (value->type != type)
      value = pool_.operation(Op::Truncate, type, {value});
    guests_[value] = step;
    return value;
  }
  ExpressionRef lowerUnlessGuest(ExpressionRef value) {
    return guests_.contains(value) ? value : lowerArgument(value);
  }
  /// Leaves an output of a guest type where it is, unless it is wanted in its own class.
  ExpressionRef inClass(uint8_t registerClass, ExpressionRef value) const {
    return guests_.contains(value) && registerClass != description_.classOf(value->type)
               ? guests_.lookup(value)
               : value;
  }
  Type carrierFor(const OperandSemantics &operand, Type type) const {
    return operand.type.isScalarInteger() && type.isScalarInteger()
               ? description_.carrierIn(operand.registerClass, type)
               : Type();
  }
  /// Moves an argument of a guest type to the operand's class.
  ExpressionRef passTo(const OperandSemantics &operand, ExpressionRef argument) {
    if (!operand.isRegister())
      return argument;
    argument = inClass(operand.registerClass, argument);
    const Type carrier = carrierFor(operand, argument->type);
    if (carrier.isNone())
      return argument;
    if (carrier.bits() != argument->type.bits())
      argument = pool_.operation(Op::AnyExtend, carrier.asInteger(), {argument});
    return pool_.operation(Op::Bitcast, carrier, {argument});
  }

  ExpressionRef readStep(const DagInit &tree, Type hint) {
    if (operatorOf(tree).getName() != "define")
      return lower(inClass(description_.classOf(hint), read({&tree}, hint)));
    const Arguments arguments = expectArguments(tree, 2);
    if (arguments[0].name.empty() || names_.contains(arguments[0].name))
      fail(tree.getAsString() + " must start with a new $name");
    const ExpressionRef value = lowerUnlessGuest(read(arguments[1]));
    names_[arguments[0].name] = value;
    return lower(inClass(description_.classOf(hint), value));
  }

  /// Makes sure that the last step gives this result, by adding an Alias step if need be.
  void finishWith(ExpressionRef result, Type type) {
    const bool isLast = result->is(Kind::Step) && result->detail == 0 && result->index + 1 == steps_.size();
    if (isLast && !isGeneric(steps_.back().op)) {
      DraftStep &last = steps_.back();
      if (type.isNone())
        last.output = noIndex;
      if (type.isNone() || (last.output != noIndex &&
                            operandOf(last, last.output).registerClass == description_.classOf(type))) {
        last.type = type;
        return;
      }
    }
    if (result->type != type)
      fail("the pattern gives " + type.name() + " but the last step gives " + result->type.name() +
           "; end with a step that gives the pattern's result");
    if (!isLast)
      addStep({Op::Alias, type, {result}});
  }

  const OperandSemantics &operandOf(const DraftStep &step, unsigned position) const {
    return description_.semantics.forms[formIndex(step.op)].operands[position];
  }

  /// The narrowest legal type of the class that has at least as many bits. It prefers the same element type,
  /// and the same kind.
  Type legalTypeFor(Type type, uint8_t registerClass) const {
    if (description_.classOf(type) == registerClass)
      return type;
    if (const Type carrier = description_.carrierIn(registerClass, type); !carrier.isNone())
      return carrier;
    Type best;
    const auto rank = [&](Type each) {
      return std::tuple(type.isVector() && each.element() != type.element(),
                        type.isVector() && !each.isVector(), each.bits(), each.kind() != type.kind());
    };
    for (const Type held : description_.typesOf(registerClass))
      if (held.bits() >= type.bits() && (best.isNone() || rank(held) < rank(best)))
        best = held;
    if (best.isNone())
      fail("no type of the operand's class holds " + type.name());
    return best;
  }

  /// A score for how well the argument suits the operand, or 0 if it does not fit at all.
  unsigned suitability(ExpressionRef argument, const OperandSemantics &operand) const {
    const bool isInMemory = argument->is(Kind::Scratch) || argument->is(Leaf::Address);
    switch (operand.kind) {
    case Operand::Kind::Register:
      if (isInMemory)
        return 0;
      return description_.classOf(inClass(operand.registerClass, argument)->type) == operand.registerClass ? 2
             : carrierFor(operand, argument->type).isNone() ? 0
                                                            : 1;
    case Operand::Kind::Immediate:
      if (argument->is(Kind::Reference))
        return (description_.tables.immediates[operand.detail].references >> argument->index & 1) != 0 ? 3
                                                                                                       : 0;
      return fitsImmediate(description_, argument, description_.tables.immediates[operand.detail]) ? 3
             : mayComputeImmediates_ && isComputedArgument(description_, steps_, argument,
                                                           description_.tables.immediates[operand.detail])
                 ? 1
                 : 0;
    case Operand::Kind::Condition:
      return argument->is(Kind::Condition) || argument->is(Leaf::Condition) || isOppositeCondition(argument)
                 ? 3
                 : 0;
    default:
      return isInMemory                                                                  ? 3
             : argument->type == description_.pointer() && !argument->is(Kind::Constant) ? 1
                                                                                         : 0;
    }
  }

  /// Adds a step for the form that suits the arguments best. Among equals it takes the cheapest.
  ExpressionRef readInstruction(const DagInit &dag, StringRef outputName) {
    const Record &instruction = operatorOf(dag);
    const Arguments arguments = argumentsOf(dag);
    ExpressionList typed;
    for (const Argument argument : arguments)
      typed.push_back(isUntyped(argument) ? nullptr : lowerUnlessGuest(read(argument)));

    DraftStep best{noForm};
    std::pair bestRank{0, 0};
    const Range forms = source_.forms.at(&instruction);
    for (unsigned index = forms.first; index < forms.end(); ++index) {
      const FormSemantics &form = description_.semantics.forms[index];
      if (form.arguments().size() != arguments.size())
        continue;
      DraftStep step{Target::formOp(index)};
      std::pair rank{1, -int{description_.tables.forms[index].cost}};
      for (auto [position, argument, expression] : llvm::zip(form.arguments(), arguments, typed)) {
        const OperandSemantics &operand = form.operands[position];
        const bool takesValue = operand.isRegister() || operand.kind == Operand::Kind::Immediate;
        step.arguments.push_back(expression || !takesValue ? expression : read(argument, operand.type));
        const unsigned score = step.arguments.back() ? suitability(step.arguments.back(), operand) : 0;
        rank.first = score == 0 || rank.first == 0 ? 0 : rank.first + static_cast<int>(score);
      }
      if (rank.first != 0 && rank > bestRank) {
        best = std::move(step);
        bestRank = rank;
      }
    }
    if (best.op == noForm)
      failToMatch(dag, forms, typed);
    const FormSemantics &chosen = description_.semantics.forms[formIndex(best.op)];
    for (auto [position, argument] : llvm::zip(chosen.arguments(), best.arguments))
      argument = lowerArgument(passTo(chosen.operands[position], argument));
    chooseOutput(best, instruction, outputName);
    const OperandSemantics *output = best.output == noIndex ? nullptr : &chosen.operands[best.output];
    const ExpressionRef result = addStep(std::move(best));
    return output && !carrierFor(*output, output->type).isNone() ? asGuest(result, output->type) : result;
  }

  [[noreturn]] void failToMatch(const DagInit &dag, Range forms,
                                llvm::ArrayRef<ExpressionRef> arguments) const {
    std::string message = "no form of " + operatorOf(dag).getName().str() + " takes (";
    for (const ExpressionRef &argument : arguments)
      message +=
          (&argument == arguments.begin() ? "" : ", ") + (argument ? argument->type.name() : "that number");
    message += ") in " + dag.getAsString() + "; its inputs are";
    for (unsigned index = forms.first; index < forms.end(); ++index) {
      static constexpr const char *kinds[] = {" register", " immediate", " memory", " condition"};
      const FormSemantics &form = description_.semantics.forms[index];
      message += index == forms.first ? " (" : " or (";
      for (const unsigned position : form.arguments())
        message += (message.back() == '(' ? "" : ", ") + form.operands[position].type.name() +
                   kinds[static_cast<unsigned>(form.operands[position].kind)];
      message += ")";
    }
    fail(message + "; pass one of those");
  }

  void chooseOutput(DraftStep &step, const Record &instruction, StringRef name) const {
    const auto operands =
        description_.tables.forms[formIndex(step.op)].operands.of(description_.tables.operands);
    for (unsigned position = 0; position < operands.size(); ++position) {
      if (name.empty() ? operands[position].outputSlot == 0
                       : operands[position].outputSlot != noIndex &&
                             name == StringRef(description_.text(operands[position].name))) {
        step.output = position;
        step.type = legalTypeFor(operands[position].type, operandOf(step, position).registerClass);
        return;
      }
    }
    if (!name.empty())
      fail(instruction.getName() + " has no output called " + name +
           "; name an operand that its semantics set");
  }

  ExpressionRef readOtherOutput(ExpressionRef defined, StringRef name) {
    defined = inClass(noIndex, defined);
    if (!defined->is(Kind::Step) || isGeneric(steps_[defined->index].op))
      fail("(output \"" + name + "\", $name) needs a name that was defined as an instruction");
    const DraftStep &step = steps_[defined->index];
    const auto operands =
        description_.tables.forms[formIndex(step.op)].operands.of(description_.tables.operands);
    for (unsigned position = 0; position < operands.size(); ++position)
      if (const Operand &operand = operands[position];
          operand.outputSlot != noIndex && name == StringRef(description_.text(operand.name)))
        return pool_.intern(
            {.kind = Kind::Step, .type = operand.type, .index = defined->index, .detail = position + 1});
    fail("that instruction has no output called " + name);
  }

  /// Widens the type of each step whose result a later step reads at a greater width. Otherwise a spill
  /// between the two would keep only the narrow part.
  void widenSteps() {
    for (const DraftStep &user : llvm::reverse(steps_)) {
      if (isGeneric(user.op))
        continue;
      const FormSemantics &form = description_.semantics.forms[formIndex(user.op)];
      for (auto [position, argument] : llvm::zip(form.arguments(), user.arguments)) {
        const OperandSemantics &operand = form.operands[position];
        if (!argument->is(Kind::Step) || argument->detail != 0 || !operand.isRegister() ||
            isGeneric(steps_[argument->index].op))
          continue;
        const bool passesThrough = position == user.output && operand.upper == UpperBits::Keep;
        const Type needed =
            passesThrough && user.type.bits() > operand.type.bits() ? user.type : operand.type;
        if (Type &type = steps_[argument->index].type; needed.bits() > type.bits())
          type = legalTypeFor(needed, operand.registerClass);
      }
    }
  }

  RuleChecker checker_;
  size_t combination_, combinationCount_ = 1;
  bool isInPattern_ = true;
  bool takesReferences_ = false;
  bool mayComputeImmediates_ = false; ///< Only a Rule has a claim, which shows that they fit.
  llvm::StringMap<ExpressionRef> names_;
  std::vector<StringRef> captureNames_;
  llvm::DenseMap<ExpressionRef, ExpressionRef> lowered_;
  llvm::DenseMap<ExpressionRef, ExpressionRef> guests_; ///< The step behind each result of asGuest.
  std::vector<DraftStep> steps_;
};

/// The position of the parameter that the field names, or noIndex.
uint8_t parameterNamed(const Source &source, const Record &intrinsic, StringRef field) {
  const StringRef name = source.string(intrinsic, field);
  const std::optional<unsigned> position = source.dag(intrinsic, "parameters").getArgNo(name);
  if (!name.empty() && !position)
    source.fail(intrinsic, "'" + field + "' names $" + name + ", which is none of its parameters");
  return name.empty() ? noIndex : *position;
}

void readIntrinsics(Source &source, Description &description) {
  // If an instruction has register forms too, its memory forms need no entry: the selector reaches them
  // through folds.
  for (const Record *record : source.enumerate("Instruction")) {
    const StringRef name = source.string(*record, "intrinsic");
    const Range forms = source.forms.at(record);
    const auto hasAddress = [&](unsigned index) {
      return description.tables.forms[index].addressSlot != noIndex;
    };
    for (unsigned index = forms.first; index < forms.end() && !name.empty(); ++index)
      if ((!hasAddress(index) || hasAddress(forms.first)) &&
          !isMaskedOrBroadcast(description.tables.forms[index])) {
        RuleReader reader(source, description, *record);
        reader.add({name.str(), 0, reader.readIntrinsicOf(index)});
      }
  }
  for (const Record *record : source.enumerate("Intrinsic")) {
    RuleReader reader(source, description, *record);
    reader.add({source.string(*record, "name").str(),
                static_cast<uint8_t>(source.number(*record, "part", 0, UINT8_MAX)), reader.readIntrinsic(),
                parameterNamed(source, *record, "mask"), parameterNamed(source, *record, "otherwise"),
                static_cast<uint8_t>(source.number(*record, "maskedLanes", 0, UINT8_MAX))});
  }
}

void readSymbolAccesses(Source &source, Description &description) {
  static constexpr StringRef classNames[] = {"AbsoluteSymbol",         "LocalSymbol",
                                             "PreemptibleSymbol",      "LocalExecSymbol",
                                             "InitialExecSymbol",      "DynamicSymbol",
                                             "LocalDynamicSymbol",     "BlockOffsetSymbol",
                                             "EagerDynamicSymbol",     "EagerLocalDynamicSymbol",
                                             "DynamicDescriptorSymbol"};
  description.tables.symbolAccesses.resize(std::size(classNames));
  for (const Record *record : source.enumerate("SymbolAccess")) {
    const StringRef *name = llvm::find(classNames, source.child(*record, "symbols").getName());
    if (name == std::end(classNames))
      source.fail(*record, "Pleat knows no such class of symbol");
    Range &access = description.tables.symbolAccesses[name - classNames];
    if (!access.empty())
      source.fail(*record, "there is already an access for " + *name + "; delete one");
    access =
        addSteps(description,
                 RuleReader(source, description, *record).readSymbolAccess(name->contains("Dynamic")), {});
  }
}

} // namespace

void readRules(Source &source, Description &description) {
  readIntrinsics(source, description);
  for (const Record *record : source.enumerate("Rule"))
    for (size_t combination = 0, count = 1; combination < count; ++combination) {
      RuleReader reader(source, description, *record, combination);
      description.rules.push_back(reader.readRule());
      count = reader.combinationCount();
    }
  readSymbolAccesses(source, description);
}

} // namespace pleat::model

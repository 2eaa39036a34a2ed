#include "describe/read_rewrite_terms.h"

#include <llvm/ADT/StringSwitch.h>

namespace pleat::model {

static llvm::StringRef spellingOf(const Record &record) {
  return record.isSubClassOf("RewriteWord") ? record.getValueAsString("spelling") : record.getName();
}

std::string rewriteText(const llvm::Init &value) {
  const std::string printed = value.getAsString();
  std::string text;
  for (llvm::StringRef rest = printed; !rest.empty();) {
    const llvm::StringRef word = rest.take_front(std::max<size_t>(1, rest.find_first_of("(), :")));
    const Record *record = value.getRecordKeeper().getDef(word);
    text += record ? spellingOf(*record) : word;
    rest = rest.drop_front(word.size());
  }
  return text;
}

using llvm::Twine;

//===--- Words and names ---===//

RewriteVocabulary::Meaning RewriteVocabulary::meaningOf(const llvm::Init *value) {
  if (const auto *dag = llvm::dyn_cast<llvm::DagInit>(value))
    value = dag->getOperator();
  const Record *record = recordOf(value);
  if (!record)
    return {};
  if (const auto known = meanings_.find(value); known != meanings_.end())
    return known->second;

  using Step = RewriteStep::Kind;
  const auto flag = [](Node::Flag bit) { return Meaning{.word = Word::Flag, .arguments = 1, .flag = bit}; };
  const auto number = [](Word word, uint8_t arguments, Step step = {}) {
    return Meaning{.word = word, .arguments = arguments, .step = step, .givesNumber = true};
  };
  Meaning meaning = llvm::StringSwitch<Meaning>(spellingOf(*record))
                        .Case("oneof", {Word::OneOf})
                        .Case("anyorder", {Word::AnyOrder, 1})
                        .Case("provided", {Word::Provided})
                        .Case("define", {Word::Define, 2})
                        .Case("nsw", flag(Node::NoSignedWrap))
                        .Case("nuw", flag(Node::NoUnsignedWrap))
                        .Case("exact", flag(Node::Exact))
                        .Case("nonans", flag(Node::NoNaNs))
                        .Case("interleave", {Word::Interleave, 2})
                        .Case("again", {Word::Again, 1})
                        .Case("reloaded", {Word::Reload})
                        .Case("settled", {Word::Settled, 1})
                        .Case("typeof", {Word::TypeOf, 1})
                        .Case("withwidth", {Word::DerivedType, 2, Step::WithWidth})
                        .Case("withlanes", {Word::DerivedType, 2, Step::WithLanes})
                        .Case("widthof", number(Word::OfType, 1, Step::WidthOf))
                        .Case("lanesof", number(Word::OfType, 1, Step::LanesOf))
                        .Case("bitsof", number(Word::BitsOf, 1))
                        .Case("lowmask", number(Word::LowMask, 1))
                        .Case("ispowerof2", number(Word::IsPowerOfTwo, 1))
                        .Case("fitssigned", number(Word::Fits, 2, Step::FitsSigned))
                        .Case("fitsunsigned", number(Word::Fits, 2, Step::FitsUnsigned))
                        .Case("unless", number(Word::Unless, 1))
                        .Case("oneuse", number(Word::OneUse, 1, Step::HasOneUse))
                        .Case("isincrement", number(Word::OfValue, 1, Step::IsIncrement))
                        .Case("inblock", number(Word::OfValue, 1, Step::IsInBlock))
                        .Case("sourcewidth", number(Word::OfValue, 1, Step::SourceWidth))
                        .Case("madeby", number(Word::MadeBy, 2))
                        .Case("islegal", number(Word::OfType, 1, Step::IsLegal))
                        .Case("ispointer", number(Word::OfType, 1, Step::IsPointer))
                        .Case("isscale", number(Word::IsScale, 1))
                        .Case("hasrule", number(Word::OfOperation, 2, Step::HasRule))
                        .Case("costof", number(Word::OfOperation, 2, Step::CostOf))
                        .Case("selects", number(Word::Selects, 2))
                        .Case("covers", number(Word::Covers, 4))
                        .Case("forsize", number(Word::ForSize, 0))
                        .Default({});
  if (record->isSubClassOf("Type"))
    meaning = {Word::Type, 1};
  else if (record->isSubClassOf("Operation") || record->isSubClassOf("RewriteWord"))
    if (const std::optional<Op> op = operationSpelled(spellingOf(*record)))
      meaning = {.word = Word::Operation, .op = *op};
  return meanings_[value] = meaning;
}

RewriteTermReader::Arguments RewriteTermReader::argumentsOf(Argument argument) {
  const llvm::DagInit &dag = *argument.dag();
  const Meaning meaning = meaningOf(argument);
  if ((meaning.arguments != 0 || meaning.givesNumber) && dag.getNumArgs() != meaning.arguments)
    fail(argument.text() + " has " + Twine(dag.getNumArgs()) + " operands, but takes " +
         Twine(unsigned{meaning.arguments}));
  Arguments arguments;
  for (unsigned position = 0; position < dag.getNumArgs(); ++position)
    arguments.push_back({dag.getArg(position), dag.getArgNameStr(position)});
  return arguments;
}

RewriteTermReader::Application RewriteTermReader::applicationOf(Argument dag) {
  const Meaning meaning = meaningOf(dag);
  const bool isReload = meaning.word == Word::Reload;
  if (!dag.dag() || (!isReload && meaning.word != Word::Operation))
    fail(dag.text() + " stands where an operation belongs");
  if (!isReload && !isRewritable(meaning.op))
    fail("a rewrite cannot have " + dag.text() +
         "; it takes arithmetic, comparisons, conversions and selects");
  Application result{meaning.op, {}, argumentsOf(dag)};
  if (!result.operands.empty() && isType(result.operands[0])) {
    result.type = result.operands[0];
    result.operands.erase(result.operands.begin());
  }
  const size_t count = isReload ? 2 : infoOf(meaning.op).operandCount;
  if (result.operands.size() != count)
    fail(dag.text() + " has " + Twine(result.operands.size()) + " operands, but takes " + Twine(count));
  return result;
}

RewriteTermReader::Binding *RewriteTermReader::find(llvm::StringRef name) {
  auto *const found = llvm::find_if(bindings_, [&](const Binding &binding) { return binding.name == name; });
  return found == bindings_.end() ? nullptr : found;
}

RewriteTermReader::Argument RewriteTermReader::expanded(Argument argument) {
  constexpr unsigned mostExpansions = 2000;
  while (argument.isBareName()) {
    const Binding *binding = find(argument.name);
    if (!binding || !binding->definition.value)
      break;
    if (++expansions_ > mostExpansions)
      fail("the definition of $" + argument.name + " does not end; it must not depend on itself");
    argument = binding->definition;
  }
  return argument;
}

const RewriteTermReader::Binding &RewriteTermReader::readName(Argument argument) {
  argument = expanded(argument);
  if (!argument.isBareName())
    fail(argument.text() + " stands where the name of a value in the pattern belongs");
  const Binding *binding = find(argument.name);
  if (!binding || !binding->matched.value)
    fail("$" + argument.name + " is not defined");
  return *binding;
}

Op RewriteTermReader::readOperator(Argument argument) {
  if (argument.dag() || meaningOf(argument).word != Word::Operation)
    fail(argument.text() + " stands where the name of an operation belongs");
  return meaningOf(argument).op;
}

//===--- Types ---===//

bool RewriteTermReader::isType(Argument argument) {
  argument = expanded(argument);
  const Word word = meaningOf(argument).word;
  return argument.dag() ? word == Word::TypeOf || word == Word::DerivedType
                        : word == Word::Type && argument.name.empty();
}

RewriteTermReader::Step RewriteTermReader::readType(Argument argument) {
  argument = expanded(argument);
  if (!isType(argument))
    fail(argument.text() + " stands where a type belongs");
  if (!argument.dag()) {
    const Type type = source_.typeOf(*recordOf(argument.value));
    if (!llvm::is_contained(draft_.namedTypes, type))
      draft_.namedTypes.push_back(type);
    return graph_.literal(numberOfType(type));
  }
  const Meaning meaning = meaningOf(argument);
  const Arguments arguments = argumentsOf(argument);
  const Step base = readTypeOrValue(arguments[0]);
  return meaning.word == Word::TypeOf ? base
                                      : graph_.derivedType(meaning.step, base, readNumber(arguments[1]));
}

RewriteTermReader::Step RewriteTermReader::readTypeOrValue(Argument argument) {
  return expanded(argument).isBareName() ? readName(argument).matched.type : readType(argument);
}

void RewriteTermReader::requireType(Argument argument, Step actual, Step wanted) {
  if (actual == wanted)
    return;
  if (const auto one = graph_.literalAt(actual), other = graph_.literalAt(wanted); one && other)
    fail(argument.text() + " is " + typeOfNumber(*one).name() + " where " + typeOfNumber(*other).name() +
         " belongs; convert it");
  graph_.require(graph_.compute(Op::Eq, {actual, wanted}));
}

//===--- Numbers ---===//

bool RewriteTermReader::isNumber(Argument argument) {
  argument = expanded(argument);
  if (argument.isBareName()) {
    const Binding *binding = find(argument.name);
    return binding && binding->isConstant;
  }
  if (!argument.dag())
    return llvm::isa<llvm::IntInit, llvm::BitInit>(argument.value);
  const Meaning meaning = meaningOf(argument);
  if (meaning.word != Word::Operation)
    return meaning.givesNumber && meaning.word != Word::OneUse;
  return !has(meaning.op, OpInfo::Converts) &&
         llvm::all_of(argumentsOf(argument), [&](Argument operand) { return isNumber(operand); });
}

bool RewriteTermReader::isFloatNumber(Argument argument) {
  argument = expanded(argument);
  const llvm::DagInit *dag = argument.dag();
  return dag && meaningOf(argument).op == Op::SignedToFloat && dag->getNumArgs() == 1 &&
         llvm::isa<llvm::IntInit>(dag->getArg(0));
}

RewriteTermReader::Step RewriteTermReader::readElement(Argument argument, Step type) {
  if (!isFloatNumber(argument))
    return readNumber(argument);
  graph_.requireElements(type, Elements::Floats);
  graph_.require(graph_.compute(Op::ULe, graph_.widthOf(type), 64));
  return graph_.add(Kind::FloatBits, {type, readNumber(argumentsOf(expanded(argument))[0])});
}

RewriteTermReader::Step RewriteTermReader::readNumber(Argument argument) {
  argument = expanded(argument);
  if (argument.isBareName()) {
    const Binding &binding = readName(argument);
    if (!binding.isConstant)
      fail("$" + argument.name + " is not a number; to match only constants, write constant:$" +
           argument.name);
    return graph_.add(Kind::ConstantOf, binding.matched.value);
  }
  if (const auto *number = llvm::dyn_cast<llvm::IntInit>(argument.value))
    return graph_.literal(number->getValue());
  if (const auto *bit = llvm::dyn_cast<llvm::BitInit>(argument.value))
    return graph_.literal(bit->getValue() ? 1 : 0);
  const Meaning meaning = meaningOf(argument);
  if (!argument.dag() || (!meaning.givesNumber && meaning.word != Word::Operation))
    fail(argument.text() + " stands where a number belongs");
  if (meaning.givesNumber)
    return readWord(meaning, argumentsOf(argument));
  if (!llvm::is_contained(numberOperations, meaning.op))
    fail(argument.text() + " cannot be computed on numbers");
  const Application application = applicationOf(argument);
  if (application.type.value)
    fail(argument.text() + " is a number, which has no type");
  llvm::SmallVector<Step, 3> inputs;
  for (const Argument operand : application.operands)
    inputs.push_back(readNumber(operand));
  return graph_.compute(meaning.op, inputs);
}

RewriteTermReader::Step RewriteTermReader::readFits(Kind kind, const Arguments &arguments) {
  const Step bits = readNumber(arguments[1]);
  if (expanded(arguments[0]).isBareName())
    return graph_.add(kind, {readName(arguments[0]).matched.value, bits});
  return fitsBits(kind == Kind::FitsSigned, readNumber(arguments[0]), bits, graph_.literal(0),
                  graph_.literal(1),
                  [&](Op op, Step left, Step right) { return graph_.compute(op, {left, right}); });
}

RewriteTermReader::Step RewriteTermReader::readWord(Meaning meaning, const Arguments &arguments) {
  const auto lowMask = [&](Step bits) {
    return graph_.compute(Op::Sub, graph_.compute(Op::Shl, {graph_.literal(1), bits}), 1);
  };
  const auto aboutOperation = [&](Kind kind, uint64_t number = 0) {
    const Op op = readOperator(arguments[0]);
    return graph_.add(kind, readTypeOrValue(arguments[1]), op, static_cast<int64_t>(number));
  };
  switch (meaning.word) {
  case Word::OneUse:
  case Word::OfValue: return graph_.add(meaning.step, readName(arguments[0]).matched.value);
  case Word::OfType: return graph_.add(meaning.step, readTypeOrValue(arguments[0]));
  case Word::OfOperation: return aboutOperation(meaning.step);
  case Word::Selects: return graph_.compute(Op::ULt, aboutOperation(Kind::CostOf), noRuleCost);
  case Word::Covers: {
    const uint64_t left = Rewrite::packed(readOperator(arguments[2]), 0);
    return aboutOperation(Kind::Covers, left | Rewrite::packed(readOperator(arguments[3]), 1));
  }
  case Word::MadeBy: {
    const Op op = readOperator(arguments[0]);
    return graph_.add(Kind::IsMadeBy, readName(arguments[1]).matched.value, op);
  }
  case Word::BitsOf: {
    const Step mask = lowMask(graph_.widthOf(readName(arguments[0]).matched.type));
    return graph_.compute(Op::And, {readNumber(arguments[0]), mask});
  }
  case Word::LowMask: return lowMask(readNumber(arguments[0]));
  case Word::IsPowerOfTwo: {
    // n ^ (n - 1) is the lowest set bit and all below it, which exceeds n - 1 only if no higher bit is set.
    const Step number = readNumber(arguments[0]), below = graph_.compute(Op::Sub, number, 1);
    return graph_.compute(Op::UGt, {graph_.compute(Op::Xor, {number, below}), below});
  }
  case Word::Fits: return readFits(meaning.step, arguments);
  case Word::Unless: return graph_.compute(Op::Eq, readNumber(arguments[0]), 0);
  case Word::IsScale: return graph_.add(Kind::IsScale, readNumber(arguments[0]));
  default: assert(meaning.word == Word::ForSize); return graph_.add(Kind::ForSize);
  }
}

//===--- Values ---===//

void RewriteTermReader::checkFlags(Op op, uint16_t flags, Argument argument) const {
  uint16_t allowed = has(op, OpInfo::FloatArithmetic | OpInfo::ComparesFloats) ? Node::NoNaNs : 0;
  if (isOneOf(op, {Op::Add, Op::Sub, Op::Mul, Op::Shl, Op::Truncate}))
    allowed = Node::NoSignedWrap | Node::NoUnsignedWrap;
  if (isOneOf(op, {Op::UDiv, Op::SDiv, Op::LShr, Op::AShr, Op::Or, Op::ZeroExtend}))
    allowed = Node::Exact;
  if ((flags & ~allowed) != 0)
    fail(argument.text() + " cannot have that flag");
}

/// Whether the argument has no type of its own, and must take one from its context.
bool RewriteTermReader::isUntyped(Argument argument) {
  argument = expanded(argument);
  if (isNumber(argument))
    return true;
  const Word word = argument.dag() ? meaningOf(argument).word : Word::None;
  if (word == Word::Flag || word == Word::Again || word == Word::Settled)
    return isUntyped(argumentsOf(argument)[0]);
  if (word != Word::Operation && word != Word::Reload)
    return false;
  const Application application = applicationOf(argument);
  if (application.type.value || has(application.op, OpInfo::Compares))
    return false;
  return word == Word::Reload || has(application.op, OpInfo::Converts) ||
         llvm::all_of(llvm::drop_begin(application.operands, application.op == Op::Select ? 1 : 0),
                      [&](Argument operand) { return isUntyped(operand); });
}

RewriteTermReader::Step RewriteTermReader::neededType(Argument argument, Step hint) const {
  if (!hint)
    fail("nothing implies the type of " + argument.text() +
         "; write it first, as in (zext (typeof $x), $y) or (i32 5)");
  return hint;
}

/// Reads operands that must all have the same type. Those that have a type of their own give it to the rest.
llvm::SmallVector<RewriteTermReader::Typed, 3>
RewriteTermReader::readAlike(llvm::ArrayRef<Argument> arguments, Step hint) {
  const auto *typed = llvm::find_if(arguments, [&](Argument argument) { return !isUntyped(argument); });
  const Argument *model = typed == arguments.end() ? arguments.begin() : typed;
  const Typed first = readValue(*model, hint);
  llvm::SmallVector<Typed, 3> values;
  for (const Argument &argument : arguments) {
    values.push_back(&argument == model ? first : readValue(argument, first.type));
    requireType(argument, values.back().type, first.type);
  }
  return values;
}

RewriteTermReader::Typed RewriteTermReader::readOperation(Argument argument, Step hint, Kind making,
                                                          uint16_t flags) {
  argument = expanded(argument);
  const Meaning meaning = meaningOf(argument);
  if (argument.dag() && (meaning.word == Word::Flag || meaning.word == Word::Again))
    return readOperation(argumentsOf(argument)[0], hint,
                         meaning.word == Word::Again ? Kind::MakeAgain : making, flags | meaning.flag);
  if (meaning.word != Word::Operation)
    fail(argument.text() + " is not a value that a replacement can make");
  const auto [op, written, arguments] = applicationOf(argument);
  checkFlags(op, flags, argument);
  if (written.value)
    hint = readType(written);

  llvm::SmallVector<Typed, 3> operands;
  Step type;
  if (has(op, OpInfo::Converts)) {
    type = neededType(argument, hint);
    operands = {readValue(arguments[0], {})};
  } else if (has(op, OpInfo::Compares)) {
    operands = readAlike(arguments, {});
    type = graph_.derivedType(Kind::WithWidth, operands[0].type, graph_.literal(1));
  } else {
    if (op == Op::Select)
      operands = {readValue(arguments[0], {})};
    operands.append(readAlike(llvm::ArrayRef(arguments).drop_front(operands.size()), hint));
    type = operands.back().type;
  }
  if (written.value)
    requireType(argument, type, hint);
  graph_.requireElements(operands[0].type, operandElements(op));
  graph_.requireElements(type, resultElements(op));
  llvm::SmallVector<Step, 4> inputs{type};
  for (const Typed operand : operands)
    inputs.push_back(operand.value);
  return {graph_.add(making, inputs, op, flags), type};
}

RewriteTermReader::Typed RewriteTermReader::readReload(Argument argument, Step hint) {
  const Application application = applicationOf(argument);
  const Step type = application.type.value ? readType(application.type) : neededType(argument, hint);
  const Typed whole = readName(application.operands[0]).matched;
  const Step first = readNumber(application.operands[1]);
  graph_.requireElements(whole.type, Elements::Integers);
  graph_.requireElements(type, Elements::Integers);
  const Step wholeBits = graph_.widthOf(whole.type), partBits = graph_.widthOf(type);
  graph_.require(graph_.add(Kind::IsLoadable, {whole.value, type, first}));
  graph_.require(graph_.compute(Op::ULe, {partBits, wholeBits}));
  graph_.require(graph_.compute(Op::ULe, {first, graph_.compute(Op::Sub, {wholeBits, partBits})}));
  return {graph_.add(Kind::Reload, {whole.value, type, first}), type};
}

RewriteTermReader::Typed RewriteTermReader::readValue(Argument argument, Step hint) {
  argument = expanded(argument);
  if (argument.isBareName()) {
    const Binding &binding = readName(argument);
    if (binding.matched.value == Step(0))
      fail("the replacement cannot use $" + argument.name + ", which is what it replaces");
    if (!binding.isConstant || !hint || hint == binding.matched.type)
      return binding.matched;
  } else if (!argument.name.empty()) {
    fail("only a pattern can name a value as $" + argument.name + "; use (define $" + argument.name +
         ", ...) among the conditions");
  }
  if (isNumber(argument) || isFloatNumber(argument)) {
    const Step type = neededType(argument, hint);
    return {graph_.add(Kind::MakeConstant, {type, readElement(argument, type)}), type};
  }
  switch (argument.dag() ? meaningOf(argument).word : Word::None) {
  case Word::Type: {
    const Step type = readType({argument.dag()->getOperator()});
    return {graph_.add(Kind::MakeConstant, {type, readElement(argumentsOf(argument)[0], type)}), type};
  }
  case Word::Reload: return readReload(argument, hint);
  case Word::Settled: {
    const Typed value = readValue(argumentsOf(argument)[0], hint);
    return {graph_.add(Kind::Settle, value.value), value.type};
  }
  case Word::Interleave: {
    const auto halves = readAlike(argumentsOf(argument), {});
    const Step lanes = graph_.lanesOf(halves[0].type);
    graph_.require(graph_.compute(Op::UGt, lanes, 1));
    const Step type = graph_.derivedType(Kind::WithLanes, halves[0].type, graph_.compute(Op::Mul, lanes, 2));
    return {graph_.add(Kind::Interleave, {type, halves[0].value, halves[1].value}), type};
  }
  default: return readOperation(argument, hint, Kind::Make, 0);
  }
}

} // namespace pleat::model

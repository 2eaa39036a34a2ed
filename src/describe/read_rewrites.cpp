// Reads the Rewrite records. A record gives one program of steps for each choice among the alternatives in
// its pattern.
#include "describe/read_rewrite_terms.h"

#include <map>

namespace pleat::model {
namespace {

/// Counts through the combinations of a pattern's alternatives. The last choice in the text changes fastest.
class PatternChoices {
public:
  unsigned pick(const llvm::DagInit *dag, unsigned count) {
    for (const Choice &choice : choices_)
      if (choice.dag == dag)
        return choice.picked;
    choices_.push_back({dag, 0, count});
    return 0;
  }
  /// False if that was the last combination.
  bool advance() {
    while (!choices_.empty() && ++choices_.back().picked == choices_.back().count)
      choices_.pop_back();
    return !choices_.empty();
  }

private:
  struct Choice {
    const llvm::DagInit *dag;
    unsigned picked, count;
  };
  llvm::SmallVector<Choice, 4> choices_;
};

class RewriteReader final : RewriteTermReader {
public:
  RewriteReader(const Source &source, RewriteVocabulary &vocabulary, PatternChoices &choices,
                DraftRewrite &draft)
      : RewriteTermReader(source, vocabulary, draft), choices_(choices) {}

  void read(const llvm::DagInit &pattern, const llvm::DagInit &replacement,
            llvm::ArrayRef<const llvm::DagInit *> conditions) {
    declare({&pattern});
    for (const llvm::DagInit *condition : conditions)
      declareCondition({condition});
    const Typed root = readPattern({&pattern}, {});
    for (const auto &[value, number] : computedConstants_)
      graph_.require(graph_.compute(
          Op::Eq, {graph_.add(Kind::ConstantOf, value.value), readElement(number, value.type)}));
    for (const auto &[value, type] : writtenTypes_)
      requireType(type, value.type, readType(type));
    for (const Argument condition : conditions_)
      graph_.require(readNumber(condition));

    const Typed result = readValue(withoutDisguise({&replacement}), root.type);
    requireType({&replacement}, result.type, root.type);
    if (!graph_.finish(result.value, draft_))
      fail("the rewrite takes more than " + llvm::Twine(maxRewriteSteps) + " steps; split it");
    for (const Binding &binding : bindings_)
      if (binding.matched.value)
        draft_.names.emplace_back(binding.name, graph_.positionOf(binding.matched.value));
  }

private:
  /// Where a part of the pattern stands, and what the words around it ask.
  struct Position {
    Step parent = {};
    unsigned operand = 0;
    Step type = {}; ///< If it follows from the parent's, or from a sibling's.
    uint16_t flags = 0;
    bool swaps = false;
  };

  /// TableGen cannot pass a bare $name where a dag belongs, so descriptions write (or $name, 0).
  Argument withoutDisguise(Argument replacement) {
    if (meaningOf(replacement).op != Op::Or)
      return replacement;
    const Arguments arguments = argumentsOf(replacement);
    const auto *zero = arguments.size() == 2 ? llvm::dyn_cast<llvm::IntInit>(arguments[1].value) : nullptr;
    return zero && zero->getValue() == 0 ? arguments[0] : replacement;
  }

  /// The part that a `oneof` or a `provided` stands for.
  Argument innerPattern(Argument argument) {
    const Arguments arguments = argumentsOf(argument);
    if (arguments.empty())
      fail(argument.text() + " needs a pattern");
    return arguments[meaningOf(argument).word == Word::OneOf ? choices_.pick(argument.dag(), arguments.size())
                                                             : 0];
  }

  /// Finds the constants and the definitions first, since a name may be used before it is given.
  void declare(Argument argument) {
    const Meaning meaning = meaningOf(argument);
    if (!argument.dag()) {
      if (meaning.op == Op::Constant && !argument.name.empty())
        bindingFor(argument.name).isConstant = true;
      return;
    }
    if (meaning.word == Word::AnyOrder)
      choices_.pick(argument.dag(), 2);
    if (meaning.word != Word::OneOf && meaning.word != Word::Provided) {
      for (const Argument operand : argumentsOf(argument))
        declare(operand);
      return;
    }
    declare(innerPattern(argument));
    if (const Arguments arguments = argumentsOf(argument); meaning.word == Word::Provided)
      for (const Argument condition : llvm::drop_begin(arguments))
        declareCondition(condition);
  }

  void declareCondition(Argument condition) {
    if (!condition.dag() || meaningOf(condition).word != Word::Define)
      return conditions_.push_back(condition);
    const Arguments arguments = argumentsOf(condition);
    if (!arguments[0].isBareName())
      fail(condition.text() + " must start with a $name");
    if (find(arguments[0].name))
      fail("$" + arguments[0].name + " is defined twice");
    bindings_.push_back({.name = arguments[0].name, .definition = arguments[1]});
  }

  Binding &bindingFor(llvm::StringRef name) {
    Binding *binding = find(name);
    if (binding && binding->definition.value)
      fail("$" + name + " is defined, so it cannot also name a part of the pattern");
    return binding ? *binding : bindings_.emplace_back(Binding{name});
  }

  /// A name that occurs again asks for the same value.
  void bind(llvm::StringRef name, Typed value, bool isLeaf) {
    if (name.empty())
      return;
    Binding &binding = bindingFor(name);
    if (binding.matched.value && binding.matched.value != value.value) {
      const Step leaf = isLeaf ? value.value : binding.matched.value,
                 other = isLeaf ? binding.matched.value : value.value;
      if ((!isLeaf && !binding.isLeaf) || graph_.contains(other, leaf))
        fail("$" + name + " names two different parts of the pattern");
      graph_.match(graph_.add(Kind::IsSame, {leaf, other}));
      if (isLeaf)
        return;
    }
    binding.matched = value;
    binding.isLeaf = isLeaf;
  }

  Typed matchNode(Op op, Position position) {
    const Step value =
        graph_.match(position.parent ? graph_.add(Kind::Operand, position.parent, op, position.operand)
                                     : graph_.add(Kind::Root, {}, op));
    return {value, position.type ? position.type : graph_.add(Kind::TypeOf, value)};
  }

  Typed readPattern(Argument argument, Position position) {
    const bool isConstant = isNumber(argument) || isFloatNumber(argument);
    if (isConstant || !argument.dag())
      return readLeaf(argument, position, isConstant);
    const Meaning meaning = meaningOf(argument);
    Typed value;
    switch (meaning.word) {
    case Word::OneOf:
    case Word::Provided: value = readPattern(innerPattern(argument), position); break;
    case Word::AnyOrder:
    case Word::Flag:
    case Word::OneUse:
      position.flags |= meaning.flag;
      position.swaps |= meaning.word == Word::AnyOrder && choices_.pick(argument.dag(), 2) == 1;
      value = readPattern(argumentsOf(argument)[0], position);
      if (meaning.word == Word::OneUse)
        graph_.require(graph_.add(Kind::HasOneUse, value.value));
      break;
    case Word::Interleave: value = readInterleaving(argument, position); break;
    case Word::Operation: value = readNode(argument, position); break;
    default: fail(argument.text() + " cannot be part of a pattern");
    }
    bind(argument.name, value, false);
    bind(argument.dag()->getNameStr(), value, false);
    return value;
  }

  void checkPlain(Argument argument, Position position) const {
    if (!position.parent)
      fail("a pattern must start with an operation on values, not with " + argument.text());
    if (position.flags != 0 || position.swaps)
      fail(argument.text() + " is not an operation, so it has no flags and no order");
  }

  Typed readLeaf(Argument argument, Position position, bool isConstant) {
    checkPlain(argument, position);
    if (isConstant) {
      const Typed value = matchNode(Op::Constant, position);
      if (llvm::isa<llvm::IntInit>(argument.value))
        graph_.match(
            graph_.compute(Op::Eq, {graph_.add(Kind::ConstantOf, value.value), readNumber(argument)}));
      else
        computedConstants_.emplace_back(value, argument);
      if (!argument.isBareName() && !argument.name.empty())
        fail("a number has no name; write constant:$" + argument.name + " and a condition");
      return value;
    }
    const Meaning meaning = meaningOf(argument);
    if (meaning.word != Word::Type && meaning.word != Word::Operation && !argument.isBareName())
      fail(argument.text() + " cannot be part of a pattern");
    const Typed value = matchNode(meaning.word == Word::Operation ? meaning.op : Op::Alias, position);
    if (meaning.word == Word::Type)
      writtenTypes_.emplace_back(value, Argument{argument.value});
    bind(argument.name, value, meaning.op != Op::Constant);
    return value;
  }

  Typed readInterleaving(Argument argument, Position position) {
    checkPlain(argument, position);
    const Typed value = matchNode(Op::Shuffle, position);
    graph_.match(graph_.add(Kind::Interleaves, value.value));
    const Arguments halves = argumentsOf(argument);
    readPattern(halves[1], {value.value, 1, readPattern(halves[0], {value.value, 0}).type});
    return value;
  }

  Typed readNode(Argument argument, Position position) {
    auto [op, written, operands] = applicationOf(argument);
    checkFlags(op, position.flags, argument);
    if (position.swaps && !has(op, OpInfo::Commutes))
      fail(argument.text() + " does not commute, so its operands have only one order");
    if (position.swaps)
      std::swap(operands[0], operands[1]);
    const Typed value = matchNode(op, position);
    if (position.flags != 0 || (position.parent && usesFloatEnvironment(op)))
      graph_.match(graph_.add(Kind::HasFlags, value.value, Op::Undefined, position.flags));
    if (written.value)
      writtenTypes_.emplace_back(value, written);
    graph_.noteElements(value.type, resultElements(op));
    Step type = has(op, OpInfo::Converts | OpInfo::Compares) || op == Op::Select ? Step() : value.type;
    for (unsigned index = 0; index < operands.size(); ++index) {
      type = readPattern(operands[index], {value.value, index, type}).type;
      graph_.noteElements(type, operandElements(op));
      if (op == Op::Select)
        type = value.type;
    }
    return value;
  }

  PatternChoices &choices_;
  // These are read after the pattern, since they may use any of its names.
  Arguments conditions_;
  llvm::SmallVector<std::pair<Typed, Argument>, 4> computedConstants_, writtenTypes_;
};

} // namespace

void readRewrites(Source &source, Description &description) {
  constexpr unsigned mostVariants = 256;
  std::map<int64_t, Records, std::greater<>> byPriority;
  for (const Record *record : source.enumerate("Rewrite"))
    byPriority[source.number(*record, "priority", INT32_MIN)].push_back(record);
  Records records;
  for (const Records &equals : llvm::make_second_range(byPriority))
    llvm::append_range(records, equals);

  RewriteVocabulary vocabulary;
  std::vector<std::shared_ptr<const DraftRewrite>> drafts;
  for (const Record *record : records) {
    DraftRewrite model{.record = record,
                       .takesScalars = source.flag(*record, "scalars"),
                       .takesVectors = source.flag(*record, "vectors"),
                       .isCanonical = source.flag(*record, "canonical")};
    model.minWidth = source.number(*record, "minWidth", 1, Type::maxElementBits);
    model.maxWidth = source.number(*record, "maxWidth", model.minWidth, Type::maxElementBits);
    model.features = source.set(*record, "features");
    const llvm::DagInit &pattern = source.dag(*record, "pattern"),
                        &replacement = source.dag(*record, "replacement");
    const std::vector<const llvm::DagInit *> conditions = source.dags(*record, "conditions");
    PatternChoices choices;
    do {
      if (model.variant == mostVariants)
        source.fail(*record, "its pattern has more than " + llvm::Twine(mostVariants) + " alternatives");
      const auto draft = std::make_shared<DraftRewrite>(model);
      RewriteReader(source, vocabulary, choices, *draft).read(pattern, replacement, conditions);
      for (prove::Claim &claim : claimsOf(draft))
        description.claims.require(std::move(claim), [&source, record](const std::string &counterexample) {
          source.fail(*record, "the rule is wrong: " + counterexample);
        });
      drafts.push_back(draft);
      ++model.variant;
    } while (choices.advance());
  }
  buildRewriteTables(source, description.tables, drafts);
}

} // namespace pleat::model

// docs/ir-text.md has the grammar.
#include "ir/parse.h"

#include "ir/builder.h"
#include "ir/scanner.h"
#include "ir/verify.h"

#include <llvm/ADT/StringMap.h>

namespace pleat {
namespace {

constexpr uint32_t maxBlockNumber = 1U << 20;

std::optional<Type> typeNamed(llvm::StringRef name) {
  unsigned lanes = 1, bits = 0;
  if (name.consume_front("v") && name.consumeInteger(10, lanes))
    return std::nullopt;
  const Type::Kind kind = name.consume_front("i")    ? Type::Kind::Integer
                          : name.consume_front("f")  ? Type::Kind::Float
                          : name.consume_front("bf") ? Type::Kind::BrainFloat
                                                     : Type::Kind::None;
  if (kind == Type::Kind::None || name.getAsInteger(10, bits) || bits - 1 >= Type::maxElementBits ||
      lanes - 1 >= Type::maxLanes)
    return std::nullopt;
  return Type(kind, bits, lanes);
}

class Parser {
public:
  Parser(std::string_view name, std::string_view text, FeatureSet features)
      : in_(name, text), features_(features) {}

  ParsedModule run() {
    while (!in_.isAtEnd()) {
      builder_.attach(result_.functions.emplace_back());
      parseFunction();
    }
    return std::move(result_);
  }

private:
  /// Values and how they are passed, side by side.
  struct List {
    std::vector<Value> values;
    std::vector<Passing> passings;
  };

  Function &function() const { return builder_.function(); }

  void parseFunction() {
    values_.clear();
    in_.expect("function");
    function().symbol = parseSymbol();
    if (function().symbol.isLocal() ||
        std::exchange(result_.module.symbols[function().symbol.index()].isDefined, true))
      in_.fail("a function needs a name of its own");
    Signature &signature = function().signature;
    const List parameters = parseParameters();
    function().parameters = function().addValues(parameters.values);
    signature.parameters = addPassings(parameters.passings);
    const size_t resultCount = in_.accept("results") ? in_.number<uint16_t>() : 0;
    signature.results = addPassings(std::vector(resultCount, parsePassing()));
    parseSignature(signature);
    function().attributes = {.features = in_.accept("features") ? in_.number<FeatureSet>() : features_,
                             .needsUnwindTable = false};
    for (auto [spelling, member] : text::attributes)
      function().attributes.*member = in_.accept(spelling);
    if (in_.accept("probeswith"))
      function().attributes.probeFunction = result_.libraryNames.emplace_back(in_.word());

    in_.expect("{");
    while (in_.peek() == '$')
      parseStackObject();
    while (in_.peek() == '#')
      parseLocalSymbol();
    if (in_.accept("personality"))
      parseExceptionTables(function().exceptions);
    do
      parseBlock();
    while (!in_.accept("}"));
    for (const Value parameter : parameters.values)
      function()[parameter].block = function().order.front();
    linkJumpTables();
    try {
      verifyGeneric(function(), result_.module);
    } catch (const CompileError &error) {
      in_.fail(error.what());
    }
  }

  void parseSignature(Signature &signature) {
    signature.convention = in_.acceptOnLine("convention") ? in_.number<uint8_t>() : 0;
    signature.isVariadic = in_.acceptOnLine("variadic");
  }

  Passing parsePassing() {
    Passing passing;
    for (auto [spelling, flag] : text::passingFlags)
      passing.flags |= in_.accept(spelling) ? flag : 0;
    passing.parts = in_.accept("parts") ? in_.number<uint8_t>() : 1;
    passing.bytes = in_.accept("bytes") ? in_.number<uint32_t>() : 0;
    passing.alignment = in_.accept("align") ? in_.number<uint16_t>() : 0;
    passing.original = in_.accept("holds") ? parseType() : Type();
    return passing;
  }

  Range addPassings(std::span<const Passing> list) {
    std::vector<Passing> &passings = function().passings;
    passings.insert(passings.end(), list.begin(), list.end());
    return {static_cast<uint32_t>(passings.size() - list.size()), static_cast<uint32_t>(list.size())};
  }

  uint32_t parseAlignment() {
    const uint32_t alignment = in_.acceptOnLine("align") ? in_.number<uint32_t>() : 1;
    if (!std::has_single_bit(alignment))
      in_.fail("an alignment is a power of two");
    return alignment;
  }

  /// Reads "$3 = kind" or "#3 = kind", and gives the kind's position.
  size_t parseDeclaration(llvm::StringRef sigil, size_t number, std::span<const std::string_view> kinds) {
    in_.expect(sigil);
    in_.expect(std::to_string(number));
    in_.expect("=");
    const auto kind = std::ranges::find(kinds, std::string_view(in_.word()));
    if (kind == kinds.end())
      in_.fail("expected one of: " + llvm::join(kinds, ", "));
    return kind - kinds.begin();
  }

  void parseStackObject() {
    StackObject object;
    object.kind = static_cast<StackObject::Kind>(
        parseDeclaration("$", function().stackObjects.size(), text::stackObjectKinds));
    object.size = in_.number<uint64_t>();
    object.alignment = parseAlignment();
    object.offset = in_.accept("offset") ? in_.number<int64_t>() : 0;
    function().stackObjects.append(object);
  }

  void parseLocalSymbol() {
    LocalSymbol local;
    local.kind = static_cast<LocalSymbol::Kind>(
        parseDeclaration("#", function().localSymbols.size(), text::localSymbolKinds));
    if (local.kind == LocalSymbol::Kind::Constant) {
      local.contents = parseBytes();
    } else if (local.kind == LocalSymbol::Kind::Library) {
      local.name = result_.libraryNames.emplace_back(in_.word());
    } else if (local.kind == LocalSymbol::Kind::JumpTable) {
      local.contents = parseJumpTable();
    } else {
      local.contents = {function().symbol.index(), static_cast<uint32_t>(function().localSymbols.size())};
    }
    local.alignment = parseAlignment();
    function().addLocalSymbol(local);
  }

  void parseExceptionTables(ExceptionTables &tables) {
    tables.personality = parseSymbol();
    in_.expect("[");
    parseItems("]", [&] { tables.types.push_back(in_.accept("_") ? SymbolId() : parseSymbol()); });
    for (std::vector<uint8_t> *table : {&tables.actions, &tables.specifications}) {
      const Range bytes = parseBytes();
      llvm::append_range(*table, bytes.of(function().data));
    }
  }

  /// The entries are positions among a block's edges until linkJumpTables.
  Range parseJumpTable() {
    if (in_.isAtLineEnd() || in_.peekWord() == "align")
      return {};
    const BlockId owner = parseBlockName();
    std::vector<EdgeId> &entries = function().jumpTableEdges;
    const auto first = static_cast<uint32_t>(entries.size());
    while (!in_.isAtLineEnd() && llvm::isDigit(in_.peek())) {
      entries.emplace_back(in_.number<uint32_t>());
      entryOwners_.push_back(owner);
    }
    return {first, static_cast<uint32_t>(entries.size()) - first};
  }

  void linkJumpTables() {
    for (auto [entry, owner] : llvm::zip_equal(function().jumpTableEdges, entryOwners_)) {
      if (entry.index >= function().successors(owner).size())
        in_.fail("a jump table names an edge that its block lacks");
      entry = function().successors(owner)[entry.index];
    }
    entryOwners_.clear();
  }

  Range parseBytes() {
    std::string bytes;
    if (!llvm::tryGetFromHex(in_.string(), bytes))
      in_.fail("expected hexadecimal digits");
    std::vector<uint8_t> &data = function().data;
    data.insert(data.end(), bytes.begin(), bytes.end());
    return {static_cast<uint32_t>(data.size() - bytes.size()), static_cast<uint32_t>(bytes.size())};
  }

  SymbolId parseSymbol() {
    if (in_.accept("#"))
      return SymbolId::local(in_.number<int32_t>());
    in_.expect("@");
    const std::string name = in_.peek() == '"' ? in_.string() : in_.word().str();
    const auto [entry, isNew] = symbols_.try_emplace(name, SymbolId::global(symbols_.size()));
    if (isNew)
      result_.module.symbols.push_back({.name = name});
    return entry->second;
  }

  Type parseType() {
    const llvm::StringRef name = in_.word();
    const std::optional<Type> type = typeNamed(name);
    if (!type)
      in_.fail("'" + name.str() + "' is not a type");
    return *type;
  }

  Op parseOperation() {
    const llvm::StringRef spelling = in_.word();
    const std::optional<Op> op = operationSpelled(spelling);
    if (!op)
      in_.fail("'" + spelling.str() + "' is not an operation");
    return *op;
  }

  /// A block is written after its dominators, so a value is defined before it is used.
  Value parseOperand() {
    if (in_.accept("%")) {
      const llvm::StringRef name = in_.word();
      if (!values_.contains(name))
        in_.fail("%" + name.str() + " is not defined");
      return values_[name];
    }
    const Type type = parseType();
    if (in_.accept("undefined"))
      return function().undefined(type);
    if (in_.accept("data")) {
      const Range bytes = parseBytes();
      if (bytes.count != type.bytes())
        in_.fail("the data does not have its type's size");
      return function().create(Op::Data, type, {}, Node::pack(bytes.first));
    }
    if (in_.peek() == '-' || llvm::isDigit(in_.peek()))
      return function().constant(type, in_.number<int64_t>());
    const Op op = in_.accept("$") ? Op::StackAddress : in_.accept("reference") ? Op::Reference : Op::Symbol;
    const uint16_t reference = op == Op::Reference ? in_.number<uint8_t>() : 0;
    const uint32_t index = op == Op::StackAddress ? in_.number<uint32_t>() : parseSymbol().raw;
    const int32_t offset = in_.acceptOnLine("+") || in_.isAtNegativeNumber() ? in_.number<int32_t>() : 0;
    return function().create(op, type, {}, Node::pack(index, offset), reference);
  }

  /// Reads `item, item, ...` up to the closing bracket.
  template <class Item>
  void parseItems(llvm::StringRef close, Item parseItem) {
    if (in_.accept(close))
      return;
    do
      parseItem();
    while (in_.accept(","));
    in_.expect(close);
  }

  List parseArguments() {
    List list;
    if (in_.accept("("))
      parseItems(")", [&] {
        list.values.push_back(parseOperand());
        list.passings.push_back(parsePassing());
      });
    return list;
  }

  /// Reads "%name: type passing", and makes a node of the kind.
  void parseDefinition(Op op, List &list) {
    in_.expect("%");
    const llvm::StringRef name = in_.word();
    in_.expect(":");
    const Value value = function().create(op, parseType());
    function()[value].block = builder_.block();
    if (!values_.try_emplace(name, value).second)
      in_.fail("%" + name.str() + " is defined twice");
    list.values.push_back(value);
    list.passings.push_back(parsePassing());
  }

  List parseParameters() {
    List list;
    if (in_.accept("("))
      parseItems(")", [&] { parseDefinition(Op::Parameter, list); });
    return list;
  }

  BlockId parseBlockName() {
    llvm::StringRef name = in_.word();
    uint32_t number = 0;
    if (!name.consume_front("b") || name.getAsInteger(10, number) || number > maxBlockNumber)
      in_.fail("expected a block, such as b1");
    while (function().blocks.size() <= number)
      function().addBlock();
    return BlockId(number);
  }

  void parseBlock() {
    const BlockId id = parseBlockName();
    builder_.open(id);
    function()[id].parameters = function().addValues(parseParameters().values);
    function()[id].label = in_.accept("label") ? parseSymbol() : SymbolId();
    function()[id].isCold = in_.accept("cold");
    function()[id].alignmentLog2 = std::countr_zero(parseAlignment());
    in_.expect(":");
    while (!has(parseInstruction(), OpInfo::Terminates))
      ;
    if (!in_.accept("->"))
      return;
    std::vector<Edge> edges;
    bool hasProbabilities = false;
    do {
      Edge &edge = edges.emplace_back(Edge{parseBlockName()});
      edge.arguments = function().addValues(parseArguments().values);
      if (llvm::isDigit(in_.peek())) {
        edge.probability = in_.fraction();
        hasProbabilities = true;
      }
      edge.isMeasured = in_.accept("measured");
    } while (in_.accept(","));
    for (Edge &edge : edges)
      edge.probability /= hasProbabilities ? 1 : static_cast<float>(edges.size());
    function().setSuccessors(id, edges);
  }

  Op parseInstruction() {
    List results;
    if (in_.peek() == '%') {
      do
        parseDefinition(Op::Result, results);
      while (in_.accept(","));
      in_.expect("=");
    }
    const Op op = parseOperation();
    if (op == Op::Call) {
      parseCall(results);
      return op;
    }
    if (results.values.size() > 1)
      in_.fail("only a call has several results");
    std::vector<Value> operands;
    if (!in_.isAtLineEnd() && infoOf(op).operandCount != 0)
      do
        operands.push_back(parseOperand());
      while (in_.accept(","));
    const Type type = results.values.empty() ? Type() : function().typeOf(results.values.front());
    const int64_t immediate = parseImmediate(op, type);
    auto flags = static_cast<uint16_t>(std::countr_zero(parseAlignment()));
    for (auto [spelling, flag] : text::nodeFlags)
      flags |= in_.acceptOnLine(spelling) ? flag : 0;
    Value node = function().create(op, type, operands, immediate, flags);
    if (!results.values.empty()) // The name already stands for another node, which takes this one's place.
      function()[results.values.front()] = function()[std::exchange(node, results.values.front())];
    builder_.place(node);
    return op;
  }

  int64_t parseImmediate(Op op, Type type) {
    if (op == Op::Reduce) {
      in_.expect("with");
      return static_cast<int64_t>(parseOperation());
    }
    if (op == Op::Shuffle) {
      const size_t first = function().masks.size();
      in_.expect("[");
      parseItems("]", [&] { function().masks.push_back(in_.number<int32_t>()); });
      if (function().masks.size() - first != type.lanes())
        in_.fail("the mask needs one number for each lane");
      return Node::pack(first);
    }
    if (op == Op::Switch) {
      const size_t first = function().cases.size();
      in_.expect("[");
      parseItems("]", [&] {
        const auto value = in_.number<int64_t>();
        in_.expect(":");
        function().cases.push_back({value, in_.number<uint32_t>()});
      });
      return Node::pack(first, static_cast<int32_t>(function().cases.size() - first));
    }
    return in_.acceptOnLine("immediate") ? in_.number<int64_t>() : 0;
  }

  void parseCall(const List &results) {
    const Value callee = parseOperand();
    List arguments = parseArguments();
    arguments.values.insert(arguments.values.begin(), callee);
    CallSite site;
    site.signature.parameters = addPassings(arguments.passings);
    site.signature.results = addPassings(results.passings);
    site.results = function().addValues(results.values);
    parseSignature(site.signature);
    site.tail = in_.accept("tail")       ? CallSite::Tail::Allowed
                : in_.accept("musttail") ? CallSite::Tail::Required
                                         : CallSite::Tail::No;
    site.comparesMemory = in_.accept("comparesmemory");
    site.isUntracked = in_.accept("untracked");
    site.landing = in_.accept("lands") ? parseBlockName() : BlockId();
    site.action = in_.accept("action") ? in_.number<uint32_t>() : 0;
    builder_.add(Op::Call, Type(), arguments.values, Node::pack(function().calls.size()));
    function().calls.push_back(site);
  }

  text::Scanner in_;
  FeatureSet features_;
  ParsedModule result_;
  Builder builder_;
  llvm::StringMap<SymbolId> symbols_;
  llvm::StringMap<Value> values_;
  std::vector<BlockId> entryOwners_; ///< For each of Function::jumpTableEdges.
};

} // namespace

ParsedModule parse(std::string_view name, std::string_view text, FeatureSet features) {
  return Parser(name, text, features).run();
}

} // namespace pleat

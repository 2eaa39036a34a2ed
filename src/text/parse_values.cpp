// Definitions and operands. A name may be used before the line that defines it; whether the definition
// dominates the use is for the verifier to say.
#include "text/function_parser.h"

namespace pleat::text {

std::vector<FunctionParser::Output> FunctionParser::parseOutputs() {
  std::vector<Output> outputs;
  do {
    Output &output = outputs.emplace_back();
    if (isMachineCode() && !in_.isAt("%")) {
      if (const auto reg = io_.read<Register>(); reg != Register::None)
        output.fixed = Value::of(reg);
      io_.field(":", output.type);
    } else {
      in_.expect("%");
      output.name = in_.word();
      in_.expect(":");
      io_.value(output.type);
    }
    if (isMachineCode())
      io_.field("in", output.source, Register::None);
    else
      transcribe(io_, output.passing);
  } while (in_.accept(","));
  return outputs;
}

Value FunctionParser::define(const Output &output, Op op) {
  Value value = function_.create(op, output.type);
  function_[value].block = isInNestedInstruction_ ? BlockId() : builder_.block();
  if (output.name.empty())
    return value;
  NamedValue &named = values_[output.name];
  if (std::exchange(named.isDefined, true))
    in_.fail("%" + output.name + " is defined twice");
  if (named.value) // Its uses have a node already, which takes the place of the new one.
    std::swap(function_[named.value], function_[value]);
  else
    named.value = value;
  return named.value;
}

FunctionParser::List FunctionParser::defineAll(std::span<const Output> outputs, Op op) {
  List list;
  for (const Output &output : outputs) {
    io_.require(!output.name.empty() && output.source == Register::None, "expected a value, and no register");
    list.values.push_back(define(output, op));
    list.passings.push_back(output.passing);
  }
  return list;
}

FunctionParser::List FunctionParser::parseParameters() {
  if (!in_.accept("(") || in_.accept(")"))
    return {};
  const List list = defineAll(parseOutputs(), Op::Parameter);
  in_.expect(")");
  return list;
}

FunctionParser::List FunctionParser::parseArguments() {
  List list;
  if (!in_.accept("(") || in_.accept(")"))
    return list;
  do {
    list.values.push_back(parseOperand());
    transcribe(io_, list.passings.emplace_back());
  } while (in_.accept(","));
  in_.expect(")");
  return list;
}

Value FunctionParser::parseOperand() {
  if (in_.accept("%")) {
    NamedValue &named = values_[in_.word()];
    if (!named.value)
      named = {.value = function_.undefined(Type()), .firstLine = in_.line()};
    return named.value;
  }
  if (isMachineCode() && (in_.isAt("$") || in_.isAt("_"))) {
    const auto reg = io_.read<Register>();
    return reg == Register::None ? Value() : Value::of(reg);
  }
  if (function_.phase == Phase::Selected && !isInNestedInstruction_ && in_.accept("(")) {
    isInNestedInstruction_ = true;
    const Value instruction = parseInstruction();
    isInNestedInstruction_ = false;
    in_.expect(")");
    return instruction;
  }
  if (!typeNamed(in_.peekWord()))
    in_.failExpecting("an operand");
  return parseBlockless();
}

Value FunctionParser::parseBlockless() {
  Node node{.op = Op::Symbol, .type = io_.read<Type>()};
  if (in_.accept("undefined"))
    return function_.undefined(node.type);
  if (in_.accept("data")) {
    const auto bytes = io_.read<std::vector<uint8_t>>();
    io_.require(bytes.size() == node.type.bytes(), "the data does not have its type's size");
    return function_.constantFromBytes(node.type, bytes);
  }
  if (in_.isAtNumber()) {
    const auto number = in_.number<int64_t>();
    const unsigned bits = node.type.elementBits();
    io_.require(llvm::isIntN(bits, number) || llvm::isUIntN(bits, number),
                "the number does not fit its type");
    return function_.constant(node.type, number);
  }
  uint32_t index = 0;
  if (in_.accept("$")) {
    node.op = Op::StackAddress;
    io_.value(index);
  } else {
    if (!in_.isAt("@") && !in_.isAt("#")) {
      node.op = Op::Reference;
      io_.value(node.flags, io_.names.references);
    }
    index = io_.read<SymbolId>().raw;
  }
  // Within an address, "@x + 8" with spaces has a displacement and not an offset.
  const bool hasOffset = in_.isAdjoining() && (in_.accept("+") || in_.isAtNumber());
  node.immediate = Node::pack(index, hasOffset ? in_.number<int32_t>() : 0);
  if (node.op == Op::Symbol)
    transcribeSymbolClass(io_, node);
  return function_.create(node.op, node.type, {}, node.immediate, node.flags);
}

void FunctionParser::requireAllDefined() const {
  const llvm::StringMapEntry<NamedValue> *first = nullptr;
  for (const auto &entry : values_)
    if (!entry.second.isDefined && (!first || entry.second.value < first->second.value))
      first = &entry;
  if (first)
    in_.failAt(first->second.firstLine, "%" + first->first() + " is not defined");
}

/// Moves %1, %2 and so on to the ids that the text lists for them, and the other nodes to the ids in between.
/// The list may name values that have since been edited away.
void FunctionParser::parseNodeIds() {
  constexpr uint32_t maxId = 1U << 24; // Every lower id costs a Node.
  IdVector<Value, Value> moved(function_.nodes.size());
  std::vector<bool> isTaken(1, true);
  for (size_t number = 1; !in_.accept("of");) {
    const auto first = in_.number<uint32_t>(), last = in_.accept("-") ? in_.number<uint32_t>() : first;
    io_.require(first <= last && last < maxId, "an id is out of range");
    isTaken.resize(std::max<size_t>(isTaken.size(), last + 1));
    for (uint32_t id = first; id <= last; ++id, ++number) {
      io_.require(!isTaken[id], "an id is 0, or is given twice");
      isTaken[id] = true;
      if (const auto named = values_.find(std::to_string(number)); named != values_.end())
        moved[named->second.value] = Value(id);
    }
  }
  const auto total = in_.number<uint32_t>();
  io_.require(total >= isTaken.size() && total <= maxId, "the number of ids is out of range");

  IdVector<Value, Node> nodes(total);
  IdVector<Value, unsigned> lines(total);
  lines_.nodes.resize(moved.size());
  for (size_t old = 1, spare = 0; old < moved.size(); ++old) {
    Value &id = moved[Value(old)];
    while (!id) {
      ++spare;
      id = spare < isTaken.size() && isTaken[spare] ? Value() : Value(spare);
    }
    nodes.resize(std::max<size_t>(nodes.size(), id.index + 1));
    lines.resize(nodes.size());
    nodes[id] = function_[Value(old)];
    lines[id] = lines_.nodes[Value(old)];
  }
  for (std::vector<Value> *pool : {&function_.values, &function_.schedule})
    for (Value &value : *pool)
      value = value.isNode() ? moved[value] : value;
  function_.nodes = std::move(nodes);
  lines_.nodes = std::move(lines);
}

} // namespace pleat::text

// One instruction, generic or selected. The parser checks only what it needs in order to build the node, and
// leaves the rest to the verifier.
#include "target/machine.h"
#include "target/verify.h"
#include "text/function_parser.h"

namespace pleat::text {

Value FunctionParser::parseInstruction() {
  const unsigned line = in_.line();
  if (in_.isAtEnd())
    in_.failExpecting("'}'");
  std::vector<Output> outputs;
  if (in_.isAt("%") || (isMachineCode() && (in_.isAt("$") || in_.isAt("_")))) {
    outputs = parseOutputs();
    in_.expect("=");
  }
  Op op = Op::Undefined;
  io_.value(op, io_.names.operations);
  if (isMachineCode() ? !isMachineOperation(op) : !isGeneric(op) || has(op, OpInfo::Pseudo))
    in_.fail("'" + llvm::Twine(io_.names.operations[static_cast<size_t>(op)]) + "' cannot stand in " +
             nameOf(function_.phase) + " code");
  const Value node = isMachineCode()  ? parseMachineInstruction(op, outputs)
                     : op == Op::Call ? parseCall(outputs)
                                      : parseGenericInstruction(op, outputs);
  lines_.nodes.resize(function_.nodes.size());
  lines_.nodes[node] = line;
  return node;
}

Value FunctionParser::finish(Value node, std::span<const Value> operands) {
  Node details = function_[node];
  details.operands = function_.addValues(operands);
  transcribeDetails(io_, details, function_);
  function_[node] = details;
  return node;
}

Value FunctionParser::parseGenericInstruction(Op op, std::span<const Output> outputs) {
  io_.require(outputs.size() <= 1, "only a call has several results");
  std::vector<Value> operands;
  if (infoOf(op).operandCount != 0 && (in_.isAt("%") || typeNamed(in_.peekWord())))
    do
      operands.push_back(parseOperand());
    while (in_.accept(","));
  const Value node = define(outputs.empty() ? Output() : outputs.front(), op);
  if (op == Op::Shuffle)
    function_[node].immediate = Node::pack(function_.masks.size());
  return finish(node, operands);
}

Value FunctionParser::parseCall(std::span<const Output> outputs) {
  const Value callee = parseOperand();
  List arguments = parseArguments();
  arguments.values.insert(arguments.values.begin(), callee);
  const List results = defineAll(outputs, Op::Result);
  const Value node = function_.create(Op::Call, Type(), {}, Node::pack(function_.calls.size()));
  function_.calls.push_back(
      {.signature = {.parameters = addPassings(arguments.passings), .results = addPassings(results.passings)},
       .results = function_.addValues(results.values)});
  if (function_.source)
    function_.source->calls.push_back({.convention = usualSourceConvention});
  return finish(node, arguments.values);
}

Value FunctionParser::parseMachineInstruction(Op op, std::span<const Output> outputs) {
  const size_t outputCount = std::ranges::count(outputs, Register::None, &Output::source);
  io_.require(outputs.size() - outputCount <= MachineFlags::outputPairMask, "there are too many outputs");
  // The first output of a form or a move is the node itself. An Entry in the first block defines parameters.
  const bool isOwnOutput = outputCount != 0 && op != Op::Assembly;
  const Op otherOutputs = op == Op::Entry && function_.order.size() == 1 ? Op::Parameter : Op::Result;
  const Value node = define(isOwnOutput ? outputs.front() : Output(), op);
  std::vector<Value> operands, pairs;
  for (const Output &output : outputs) {
    const bool isPair = output.source != Register::None;
    io_.require(isPair || pairs.empty(), "the outputs with 'in' come last");
    if (isPair)
      pairs.push_back(Value::of(output.source));
    (isPair ? pairs : operands)
        .push_back(output.name.empty()                          ? output.fixed
                   : isOwnOutput && &output == &outputs.front() ? node
                                                                : define(output, otherOutputs));
  }
  function_[node].flags = pairs.size() / 2;

  if (!isGeneric(op)) {
    const Form &form = io_.names.target.form(op);
    if (const size_t wanted = outputCountOf(form.slots.of(io_.names.target.slots)); wanted != outputCount)
      in_.fail("the instruction has " + llvm::Twine(wanted) + (wanted == 1 ? " output" : " outputs"));
    const int64_t immediate = parseFormInputs(form, operands);
    function_[node].immediate = immediate;
  } else if (isOneOf(op, {Op::Move, Op::MoveStackAddress, Op::Assembly}) && !in_.isAt("with")) {
    do
      operands.push_back(parseOperand());
    while (in_.accept(","));
  }
  llvm::append_range(operands, pairs);
  if (in_.accept("passing"))
    do {
      const Value value = parseOperand();
      in_.expect("in");
      operands.insert(operands.end(), {parseOperand(), value});
    } while (in_.accept(","));
  if (!isOwnOutput)
    io_.field("type", function_[node].type);
  return finish(node, operands);
}

/// Returns the node's immediate, which holds the address's scale and displacement.
int64_t FunctionParser::parseFormInputs(const Form &form, std::vector<Value> &slots) {
  int64_t immediate = 0;
  for (const size_t first = slots.size(); slots.size() < form.slots.count;) {
    if (slots.size() != first)
      in_.expect(",");
    if (uint32_t condition = 0; slots.size() == form.conditionSlot) {
      io_.value(condition, io_.names.conditions);
      slots.push_back(Value::literal(condition));
    } else if (slots.size() == form.addressSlot) {
      immediate = parseAddress(slots);
    } else {
      slots.push_back(io_.isAtBlock() ? Value::literal(io_.read<BlockId>().index) : parseOperand());
    }
  }
  return immediate;
}

int64_t FunctionParser::parseAddress(std::vector<Value> &slots) {
  Value parts[addressSlotCount];
  unsigned scale = 1;
  int64_t displacement = 0;
  in_.expect("[");
  do {
    if (in_.isAtNumber()) {
      displacement = in_.number<int32_t>();
      break;
    }
    const bool isAnchor = typeNamed(in_.peekWord()).has_value();
    const Value term = parseOperand();
    const bool isIndex = !isAnchor && in_.accept("*");
    if (isIndex)
      scale = in_.number<uint16_t>();
    io_.require(!std::exchange(parts[isAnchor  ? anchorSlot
                                     : isIndex ? indexSlot
                                               : baseSlot],
                               term),
                "an address has at most one base, one scaled index and one symbol or stack object");
  } while (in_.accept("+"));
  if (in_.accept("-"))
    displacement -= in_.number<uint32_t>();
  io_.require(llvm::isInt<32>(displacement), "the displacement is out of range");
  io_.require(std::has_single_bit(scale), "a scale is a power of two");
  in_.expect("]");
  llvm::append_range(slots, parts);
  return Node::pack(std::countr_zero(scale), static_cast<int32_t>(displacement));
}

} // namespace pleat::text

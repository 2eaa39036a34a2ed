#include "optimize/editing.h"

#include "ir/block_editor.h"
#include "ir/effects.h"

namespace pleat::optimize {

const Passing &passingOf(const Function &function, Value value) {
  const CallSite *site =
      function[value].op == Op::Result ? &siteOf(function, callOf(function[value])) : nullptr;
  const std::span<const Value> all = (site ? site->results : function.parameters).of(function.values);
  const Range passings = site ? site->signature.results : function.signature.parameters;
  return function.passings[passings.first + (llvm::find(all, value) - all.begin())];
}

uint32_t instructionCountOf(const Function &function) {
  uint32_t count = 0;
  for (const BlockId block : function.order)
    count += function.mayContain(Op::Bind) ? llvm::range_size(instructionsOf(function, block))
                                           : function[block].code.count;
  return count;
}

uint32_t successorFor(const Function &function, Value choice, int64_t number) {
  const Node &node = function[choice];
  if (node.op == Op::Branch)
    return number == 0 ? 1 : 0;
  const auto cases = std::span(function.cases).subspan(node.index(), node.offset());
  const auto found = std::ranges::find(cases, number, &SwitchCase::value);
  return found == cases.end() ? 0 : found->successor;
}

void moveTo(Builder &builder, Value node) {
  Function &function = builder.function();
  builder.place(node);
  if (function[node].op == Op::Call)
    for (const Value result : siteOf(function, node).results.of(function.values))
      function[result].block = builder.block();
}

bool canSpeculate(const Function &function, Value node) {
  const Op op = function[node].op;
  if (!isDivision(op))
    return op != Op::Load && op != Op::Bind && isSpeculatable(function[node]);
  const Node &divisor = function[function.operand(node, 1)];
  return divisor.op == Op::Constant && divisor.immediate != 0 && divisor.immediate != -1;
}

unsigned sizeOf(const Function &function, Value value) {
  constexpr unsigned callSize = 5;
  const Node &node = function[value];
  switch (node.op) {
  case Op::Alias:
  case Op::Bind:
  case Op::Bitcast:
  case Op::Caught:
  case Op::ExceptionType:
  case Op::Freeze:
  case Op::IsConstant:
  case Op::Jump:
  case Op::LifetimeEnd:
  case Op::LifetimeStart:
  case Op::ObjectSize:
  case Op::Return:
  case Op::Truncate:
  case Op::Try:
  case Op::Unreachable: return 0;
  case Op::Add: return node.is(Node::Indexes) && function.isConstant(function.operand(value, 1)) ? 0 : 1;
  case Op::Shl: return function.isConstant(function.operand(value, 1)) && node.type.bits() == 64 ? 0 : 1;
  case Op::ZeroExtend:
  case Op::SignExtend: return function[function.operand(value, 0)].op == Op::Load ? 0 : 1;
  case Op::Switch: return std::min<unsigned>(2 * node.offset(), node.offset() + 4);
  case Op::MemCopy:
  case Op::MemMove:
  case Op::MemSet: return 4;
  case Op::Call: {
    const SourceCall &source = sourceOf(function, value);
    return source.intrinsic.empty() && source.assembly == SourceCall::none ? callSize + node.operands.count
                                                                           : 1;
  }
  default: return 1;
  }
}

std::optional<unsigned> sizeOfCopy(const Function &function, BlockId block, unsigned limit) {
  unsigned size = 0, count = 0;
  if (function[block].label)
    return std::nullopt;
  for (const Value node : instructionsOf(function, block)) {
    const Op op = function[node].op;
    size += sizeOf(function, node);
    if (size > limit || ++count > 4 * limit + 8 || isOneOf(op, {Op::Try, Op::Caught, Op::IndirectJump}))
      return std::nullopt;
    if (op != Op::Call)
      continue;
    // Assembly may define a label.
    const SourceCall &source = sourceOf(function, node);
    if (siteOf(function, node).landing || source.assembly != SourceCall::none ||
        source.has(SourceAttributes::NoDuplicate) || source.has(SourceAttributes::ReturnsTwice) ||
        siteOf(function, node).tail == CallSite::Tail::Required)
      return std::nullopt;
  }
  return size;
}

bool haveSameArguments(const Function &function, const Edge &one, const Edge &other) {
  return std::ranges::equal(one.arguments.of(function.values), other.arguments.of(function.values),
                            [&](Value left, Value right) { return areAlike(function, left, right); });
}

Value translate(const Function &function, Value value, const Edge &edge) {
  if (function[value].op != Op::Parameter || function[value].block != edge.to)
    return value;
  const std::span<const Value> parameters = function.parametersOf(edge.to);
  const auto found = std::ranges::find(parameters, value);
  return found == parameters.end()
             ? value
             : function.resolve(function.values[edge.arguments.first + (found - parameters.begin())]);
}

void extend(Function &function, Range &list, std::span<const Value> more) {
  list = function.copyValues(list);
  list.count += function.addValues(more).count;
}

Value createParameter(Function &function, Type type, BlockId block) {
  const Value parameter = function.create(Op::Parameter, type);
  function[parameter].block = block;
  return parameter;
}

void replaceParameter(Function &function, uint32_t position, Value value) {
  const Value unused = createParameter(function, function.typeOf(value), function.order.front());
  function.replace(std::exchange(function.values[function.parameters.first + position], unused), value);
}

Value createStackObject(Function &function, uint64_t size, uint64_t alignment, Type pointer) {
  function.source->objects.append({});
  return function.addressOf(
      function.stackObjects.append({std::max<uint64_t>(size, 1), static_cast<uint32_t>(alignment)}), pointer);
}

void keepOnlyEdge(Function &function, BlockId block, EdgeId edge) {
  Node &last = function[function.terminator(block)];
  last = {.op = Op::Jump, .block = block, .location = last.location};
  function[block].successors = {edge.index, 1};
  function[edge].probability = 1;
  function[edge].isMeasured = false;
  ++function.controlFlowVersion;
}

BlockId addForwardingBlock(Function &function, BlockId to) {
  const BlockId block = function.addBlock();
  llvm::SmallVector<Type, 8> types;
  for (const Value parameter : function.parametersOf(to))
    types.push_back(function.typeOf(parameter));
  function.setParameters(block, types);
  const Edge onward{to, function.copyValues(function[block].parameters)};
  function.setSuccessors(block, {&onward, 1});
  setCode(function, block, std::array{function.create(Op::Jump, Type())});
  function.order.push_back(block);
  return block;
}

void Insertions::commit(Function &function) {
  if (list_.empty())
    return;
  for (Insertion &each : list_)
    each.block = each.anchor ? function[each.anchor].block : each.block;
  std::ranges::sort(list_, {},
                    [](const Insertion &each) { return std::tuple(each.block, each.place, each.node); });
  BlockEditor editor(function);
  BlockId block;
  size_t position = 0;
  for (const Insertion &each : list_) {
    const std::span<const Value> code = editor.open(each.block);
    if (std::exchange(block, each.block) != each.block)
      position = 0;
    // Anchors come in about the order of the code, so the search starts a little before the last one.
    if (each.anchor) {
      constexpr size_t slack = 256;
      auto found = std::find(code.begin() + static_cast<ptrdiff_t>(position - std::min(position, slack)),
                             code.end(), each.anchor);
      position = (found == code.end() ? std::ranges::find(code, each.anchor) : found) - code.begin() +
                 (each.place == Place::After ? 1 : 0);
    }
    editor.insert(each.place == Place::Start ? 0
                  : each.place == Place::End ? code.size() - 1
                                             : position,
                  each.node);
  }
  editor.commit();
  list_.clear();
}

} // namespace pleat::optimize

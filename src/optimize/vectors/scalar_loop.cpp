#include "optimize/vectors/scalar_loop.h"

#include "optimize/vectors/lanewise.h"

#include <llvm/Support/MathExtras.h>

namespace pleat::optimize {
namespace {

constexpr size_t maxLoopBlocks = 32, maxLoopValues = 768, maxRecurrences = 32;

Obstacle obstacleIn(const Function &function, Value value) {
  const Node &node = function[value];
  if (node.type.isVector() ||
      (!node.operands.empty() && function.typeOf(function.operand(value, 0)).isVector()))
    return "it has vector code already";
  switch (node.op) {
  case Op::Jump:
  case Op::Branch: return nullptr;
  case Op::Call:
  case Op::Try: return "it has a call";
  case Op::Switch: return "it has a switch";
  case Op::Load:
  case Op::Store:
    if (!isOrdinaryAccess(node))
      return "it has a volatile or atomic access";
    return isLaneInMemory(accessedType(function, value)) ? nullptr
                                                         : "it accesses a type that no vector holds";
  default:
    if (!isLanewise(node.op))
      return "it has an operation that cannot be done on vectors";
    return isLane(node.type) && isLane(function.typeOf(function.operand(value, 0)))
               ? nullptr
               : "it computes with a type that no vector holds";
  }
}

Obstacle surveyBlocks(ScalarLoop &loop) {
  const ControlFlow &flow = loop.bench.flow;
  const LoopShape &shape = loop.shape;
  const uint32_t first = flow.position(shape.header);
  for (const BlockId id : shape.blocks()) {
    ScalarLoop::Block block{id};
    for (const ControlFlow::Predecessor &from : flow.predecessors(id)) {
      const uint32_t earlier = flow.position(from.block) - first;
      if (id == shape.header)
        break;
      if (earlier >= loop.blocks.size())
        return "its control flow has an inner cycle";
      block.predecessors |= 1U << earlier;
      block.ancestors |= 1U << earlier | loop.blocks[earlier].ancestors;
    }
    block.alwaysRuns = flow.dominates(id, shape.latch.block);
    loop.blocks.push_back(block);
    for (const EdgeId edge : loop.function.successors(id))
      if (!shape.contains(loop.function[edge].to)) {
        if (id != shape.latch.block)
          return "it can be left early";
        loop.exit = edge;
      }
  }
  return loop.exit ? nullptr : "its trip count is not known when it starts";
}

void listValues(ScalarLoop &loop) {
  const Function &function = loop.function;
  const auto use = [&](Value used) {
    if (LoopValue *known = loop.find(used))
      known->firstUse = std::min<uint32_t>(known->firstUse, loop.values.size());
  };
  for (uint32_t block = 0; block < loop.blocks.size(); ++block) {
    const auto list = [&](Value value) {
      llvm::for_each(loop.inputsOf(value), use);
      if (has(function[value].op, OpInfo::Terminates))
        return;
      loop.positions[value.index] = loop.values.size();
      loop.values.push_back({value, static_cast<uint8_t>(block)});
    };
    llvm::for_each(function.parametersOf(loop.blocks[block].id), list);
    llvm::for_each(instructionsOf(function, loop.blocks[block].id), list);
  }
}

} // namespace

Obstacle screenLoop(const Function &function, const LoopShape &shape) {
  size_t count = 0;
  for (const BlockId block : shape.blocks()) {
    for (const Value node : instructionsOf(function, block)) {
      if (const Obstacle obstacle = obstacleIn(function, node))
        return obstacle;
      ++count;
    }
    count += function[block].parameters.count;
    if (!llvm::all_of(function.parametersOf(block),
                      [&](Value each) { return isLane(function.typeOf(each)); }))
      return "it computes with a type that no vector holds";
  }
  if (!shape.latch.block)
    return "it has several ways round";
  if (count > maxLoopValues || shape.blocks().size() > maxLoopBlocks ||
      function[shape.header].parameters.count > maxRecurrences)
    return "it is too large";
  return nullptr;
}

Obstacle surveyLoop(ScalarLoop &loop) {
  if (const Obstacle obstacle = surveyBlocks(loop))
    return obstacle;
  listValues(loop);
  return nullptr;
}

bool ScalarLoop::alwaysRunsAny(BlockSet some) const {
  BlockSet avoiding = ~some & 1;
  for (unsigned block = 1; block < blocks.size(); ++block)
    avoiding |= (blocks[block].predecessors & avoiding) != 0 ? ~some & 1U << block : 0;
  return avoiding >> (blocks.size() - 1) == 0;
}

llvm::SmallVector<ScalarLoop::Incoming, 2> ScalarLoop::incomingOf(Value parameter) const {
  llvm::SmallVector<Incoming, 2> incoming;
  if (const BlockId block = function[parameter].block; block != shape.header)
    for (const ControlFlow::Predecessor &from : bench.flow.predecessors(block))
      incoming.emplace_back(from, translate(function, parameter, function[from.edge]));
  return incoming;
}

Values ScalarLoop::inputsOf(Value value) const {
  if (function[value].op == Op::Parameter)
    return Values(llvm::make_second_range(incomingOf(value)));
  return {function.operands(value).begin(), function.operands(value).end()};
}

Bounds ScalarLoop::boundsOf(Value value) {
  const LoopValue *own = find(value);
  if (!own)
    return bench.conditions.boundsOf(value, shape.header);
  return own->bounds.bits != 0 ? own->bounds : Bounds::any(function.typeOf(value).bits());
}

std::optional<ScalarLoop::Interval> ScalarLoop::intervalOf(const Linear::Terms &terms, int64_t constant) {
  constexpr unsigned maxBits = 48, maxValueBits = 33, maxFactorBits = 28;
  Interval sum{constant, constant};
  for (const Linear::Term &term : terms) {
    const Bounds bounds = boundsOf(term.value);
    const bool isUnsigned = term.extension == Op::ZeroExtend;
    const int64_t least = isUnsigned ? static_cast<int64_t>(bounds.lowest) : bounds.least,
                  most = isUnsigned ? static_cast<int64_t>(bounds.highest) : bounds.most;
    if (!llvm::isInt<maxValueBits>(least) || !llvm::isInt<maxValueBits>(most) ||
        !llvm::isInt<maxFactorBits>(term.factor) || !llvm::isInt<maxBits>(sum.least) ||
        !llvm::isInt<maxBits>(sum.most))
      return std::nullopt;
    sum.least += std::min(least * term.factor, most * term.factor);
    sum.most += std::max(least * term.factor, most * term.factor);
  }
  return llvm::isInt<maxBits>(sum.least) && llvm::isInt<maxBits>(sum.most) ? std::optional(sum)
                                                                           : std::nullopt;
}

Value ScalarLoop::valueIn(Value iteration, Value value, Composer &code) {
  llvm::SmallDenseMap<uint32_t, Value, 8> known;
  const auto compute = [&](const auto &self, Value wanted) -> Value {
    const LoopValue *own = find(wanted);
    if (!own || known.contains(wanted.index))
      return own ? known[wanted.index] : wanted;
    const Node node = function[wanted];
    Value result;
    if (node.op == Op::Parameter) {
      const Recurrence &counter = recurrences[own - values.data()];
      const Value steps = code.resize(iteration, node.type, Op::ZeroExtend);
      result = computeLanes(code, counter.op, node.type,
                            {counter.initial, computeLanes(code, Op::Mul, node.type, {steps, counter.step})});
    } else {
      Values operands = inputsOf(wanted);
      for (Value &operand : operands)
        operand = self(self, operand);
      result = computeLanes(code, node.op, node.type, operands);
    }
    return known[wanted.index] = result;
  };
  return compute(compute, value);
}

Value ScalarLoop::sumOf(const Linear::Terms &fixed, int64_t constant, Type type, Composer &code) {
  Value sum = function.constant(type, 0);
  for (const Linear::Term &term : fixed) {
    const Node node = function[term.value];
    Value part = node.op == Op::Symbol || node.op == Op::StackAddress
                     ? function.create(node.op, node.type, {}, Node::pack(node.index()))
                     : valueIn(function.constant(bench.program.pointer, 0), term.value, code);
    part = code.resize(part, type, term.extension);
    const bool subtracts = term.factor == -1;
    sum = computeLanes(code, subtracts ? Op::Sub : Op::Add, type,
                       {sum, subtracts ? part : scaled(code, part, term.factor)});
  }
  return code.binary(Op::Add, sum, constant);
}

} // namespace pleat::optimize

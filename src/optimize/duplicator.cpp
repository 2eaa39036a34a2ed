#include "optimize/duplicator.h"

namespace pleat::optimize {

void Duplicator::start() {
  blocks_.clear();
  values_.clear();
  copies_.clear();
}

Value Duplicator::addCopy(Value original, const Node &node) {
  const Value copy = function_.nodes.append(node);
  values_[original].generation = generation_;
  values_[original].copy = copy;
  if (!node.type.isNone())
    copies_.emplace_back(original, copy);
  return copy;
}

Range Duplicator::copyList(Range list) {
  const Range copy = function_.copyValues(list);
  for (Value &value : copy.of(function_.values))
    value = copyOf(value);
  return copy;
}

void Duplicator::copyInstruction(Value original, Builder &builder) {
  Node node = function_[original];
  node.operands = copyList(node.operands);
  const Value copy = builder.place(addCopy(original, node));
  if (node.op == Op::Switch) {
    function_[copy].immediate = Node::pack(function_.cases.size(), node.offset());
    for (int32_t index = 0; index < node.offset(); ++index)
      function_.cases.push_back(SwitchCase(function_.cases[node.index() + index]));
  } else if (node.op == Op::Call) {
    CallSite site = function_.calls[node.index()];
    site.results = function_.copyValues(site.results);
    for (Value &result : site.results.of(function_.values))
      result = addCopy(result, {.op = Op::Result,
                                .type = function_.typeOf(result),
                                .immediate = copy.index,
                                .block = builder.block()});
    function_[copy].immediate = Node::pack(function_.calls.size());
    function_.calls.push_back(site);
    function_.source->calls.push_back(SourceCall(function_.source->calls[node.index()]));
  }
}

BlockId Duplicator::copy(std::span<const BlockId> group) {
  ++generation_;
  values_.resize(function_.nodes.size());
  blocks_.resize(function_.blocks.size());
  for (const BlockId block : group)
    blocks_[block] = {group.front(), function_.addBlock()};
  Builder builder;
  builder.attach(function_);
  llvm::SmallVector<Edge, 4> edges;
  for (const BlockId block : group) {
    const BlockId copy = copyOf(block);
    function_[copy].parameters = function_.copyValues(function_[block].parameters);
    for (Value &parameter : function_[copy].parameters.of(function_.values))
      parameter =
          addCopy(parameter, {.op = Op::Parameter, .type = function_.typeOf(parameter), .block = copy});
    builder.open(copy);
    const Range code = function_[block].code;
    for (uint32_t position = 0; position < code.count; ++position)
      copyInstruction(builder.oldNode(code, position), builder);
    edges.clear();
    for (const EdgeId id : function_.successors(block)) {
      Edge &edge = edges.emplace_back(function_[id]);
      edge.arguments = copyList(edge.arguments);
      if (edge.to != group.front() && blocks_[edge.to].group == group.front())
        edge.to = copyOf(edge.to);
    }
    function_.setSuccessors(copy, edges);
  }
  return copyOf(group.front());
}

void Duplicator::redirectUses(Range list, BlockId block, bool onlyObserves) {
  for (uint32_t use = list.first; use < list.end(); ++use) {
    const Value value = function_.values[use];
    if (value.index >= values_.size() || !values_[value].variable)
      continue;
    if (block.index < blocks_.size() && blocks_[block].group == blocks_[function_[value].block].group)
      continue;
    const Value standIn = function_.values[use] = function_.undefined(function_.typeOf(value));
    onlyObserves ? bench_.ssa.observe(values_[value].variable, block, standIn)
                 : bench_.ssa.use(values_[value].variable, block, standIn);
  }
}

bool Duplicator::finish() {
  if (values_.empty())
    return false;
  SsaBuilder &ssa = bench_.ssa;
  bench_.flow.updateShape(function_);
  ssa.start();
  const auto define = [&](SsaBuilder::VariableId variable, Value value) {
    if (bench_.flow.isReachable(function_[value].block))
      ssa.define(variable, function_[value].block, value);
  };
  for (const auto &[original, copy] : copies_) {
    SsaBuilder::VariableId &variable = values_[original].variable;
    if (!variable)
      define(variable = ssa.add(function_.typeOf(original)), original);
    define(variable, copy);
  }
  for (const BlockId block : function_.order) {
    for (const Value node : function_.code(block))
      redirectUses(function_[node].operands, block, function_[node].op == Op::Bind);
    for (const EdgeId edge : function_.successors(block))
      redirectUses(function_[edge].arguments, block, false);
  }
  ssa.finish(bench_.program.pointer);
  return true;
}

} // namespace pleat::optimize

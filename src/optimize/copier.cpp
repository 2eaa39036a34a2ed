#include "optimize/copier.h"

#include "ir/error.h"

#include <llvm/Support/MathExtras.h>

namespace pleat::optimize {
namespace {

/// Appends the elements, and returns where they start.
template <class Element>
uint32_t appendTo(std::vector<Element> &pool, std::span<const Element> elements) {
  pool.insert(pool.end(), elements.begin(), elements.end());
  return pool.size() - elements.size();
}

} // namespace

void assign(Function &to, const Function &from) {
  const uint64_t version = to.controlFlowVersion + 1;
  std::shared_ptr<SourceFacts> source = to.source ? std::move(to.source) : std::make_shared<SourceFacts>();
  to = from;
  *source = *from.source;
  to.source = std::move(source);
  to.controlFlowVersion = version;
  if (from.debugInfo)
    to.debugInfo = std::make_shared<FunctionDebugInfo>(*from.debugInfo);
}

void Copier::start(const Function &from, Function &to, std::optional<uint32_t> callLocation) {
  from_ = &from;
  to_ = &to;
  values_.assign(from.nodes.size(), Value());
  blocks_.assign(from.blocks.size(), BlockId());
  copyObjects();
  pads_.assign(from.source->pads.size(), SourceCall::none);
  localSymbols_.assign(from.localSymbols.size(), SymbolId());
  debug_.start(from.debugInfo.get(), to.debugInfo.get(), callLocation);
}

void Copier::copyWhole(const Function &from, Function &to) {
  to.clear();
  if (!to.source)
    to.source = std::make_shared<SourceFacts>();
  to.source->clear();
  if (from.debugInfo)
    to.debugInfo = std::make_shared<FunctionDebugInfo>();
  start(from, to, std::nullopt);
  to.symbol = from.symbol;
  to.phase = from.phase;
  to.attributes = from.attributes;
  to.placement = from.placement;
  to.signature = copyOf(from.signature);
  SourceFacts &facts = *to.source;
  facts.attributes = from.source->attributes;
  facts.convention = from.source->convention;
  facts.result = copyOf(from.source->result);
  facts.personality = from.source->personality;
  facts.alwaysNeedsPersonality = from.source->alwaysNeedsPersonality;

  for (const Value parameter : from.parameters.of(from.values))
    map(parameter, createParameter(to, from.typeOf(parameter), BlockId(0)));
  to.parameters = copyList(from.parameters);
  for (const BlockId block : from.order)
    map(block, to.addBlock());
  Builder builder;
  builder.attach(to);
  for (const BlockId block : from.order) {
    for (const Value parameter : from.parametersOf(block))
      map(parameter, createParameter(to, from.typeOf(parameter), copyOf(block)));
    to[copyOf(block)].parameters = copyList(from[block].parameters);
    builder.open(copyOf(block));
    for (const Value node : from.code(block))
      if (from[node].op == Op::Bind) {
        binds_.emplace_back(to.schedule.size(), node);
        builder.place(Value());
      } else {
        copyInstruction(node, builder);
      }
    copyEdges(block, builder);
  }
  // They come last, so that the other nodes have the same numbers as without them.
  to[Value()].block = {};
  for (const auto &[position, bind] : binds_)
    to.schedule[position] = copyBind(bind);
  binds_.clear();
  // A label needs a block, even if nothing reaches that.
  for (BlockId block(0); block.index < from.blocks.size(); ++block.index)
    if (from[block].label) {
      const BlockId copy = blocks_[block] ? blocks_[block] : to.addBlock();
      to[copy].label = copyOf(from[block].label);
    }
}

BlockId Copier::addBlockFor(BlockId block) {
  const BlockId copy = blocks_[block] = to_->addBlock();
  for (const Value parameter : from_->parametersOf(block))
    map(parameter, createParameter(*to_, from_->typeOf(parameter), copy));
  (*to_)[copy].parameters = copyList((*from_)[block].parameters);
  return copy;
}

/// Promotion gives the objects that it removes a size of 0.
void Copier::copyObjects() {
  objects_.assign(from_->stackObjects.size(), StackObjectId());
  for (StackObjectId object(0); object.index < objects_.size(); ++object.index)
    if (from_->stackObjects[object].size != 0) {
      objects_[object] = to_->stackObjects.append(from_->stackObjects[object]);
      to_->source->objects.append(from_->source->objects[object]);
    }
}

SymbolId Copier::copyOf(SymbolId symbol) {
  if (!symbol.isLocal())
    return symbol;
  SymbolId &copy = localSymbols_[symbol.index()];
  if (!copy) {
    LocalSymbol local = from_->localSymbols[symbol.index()];
    if (local.kind == LocalSymbol::Kind::Constant)
      local.contents.first = appendTo(to_->data, local.contents.of(from_->data));
    copy = to_->addLocalSymbol(local);
  }
  return copy;
}

ValueLayout Copier::copyOf(ValueLayout layout) {
  if (!layout.fields.empty())
    layout.fields.first = appendTo<ValueField>(to_->source->fields, layout.fields.of(from_->source->fields));
  return layout;
}

Signature Copier::copyOf(Signature signature) {
  for (Range *list : {&signature.parameters, &signature.results})
    list->first = appendTo(to_->passings, list->of(from_->passings));
  return signature;
}

/// Each use gets a node of its own, as from the importer.
Value Copier::copyBlockless(Value value) {
  const Node &node = (*from_)[value];
  if (!has(node.op, OpInfo::Blockless))
    throw CompileError("invalid code: value " + std::to_string(value.index) +
                       " is used before it is defined");
  int64_t immediate = node.immediate;
  if (node.op == Op::StackAddress && !objects_[StackObjectId(node.index())])
    return to_->undefined(node.type);
  if (node.op == Op::StackAddress)
    immediate = Node::pack(objects_[StackObjectId(node.index())].index, node.offset());
  else if (node.op == Op::Symbol)
    immediate = Node::pack(copyOf(node.symbol()).raw, node.offset());
  else if (node.op == Op::Data)
    immediate = Node::pack(appendTo(to_->data, from_->dataOf(value)));
  return to_->create(node.op, node.type, {}, immediate, node.flags);
}

Range Copier::copyList(Range list) {
  const Range copy{static_cast<uint32_t>(to_->values.size()), list.count};
  for (const Value value : list.of(from_->values))
    to_->values.push_back(copyOf(value));
  return copy;
}

void Copier::copyCall(const Node &original, Value copy) {
  CallSite site = from_->calls[original.index()];
  SourceCall source = from_->source->calls[original.index()];
  SourceFacts &facts = *to_->source;
  site.signature = copyOf(site.signature);
  for (const Value result : site.results.of(from_->values)) {
    map(result, to_->create(Op::Result, from_->typeOf(result), {}, copy.index));
    (*to_)[values_[result]].block = (*to_)[copy].block;
  }
  site.results = copyList(site.results);
  source.result = copyOf(source.result);
  if (site.landing) {
    site.landing = copyOf(site.landing);
    if (pads_[source.pad] == SourceCall::none) {
      pads_[source.pad] = facts.pads.size();
      facts.pads.push_back(from_->source->pads[source.pad]);
    }
    source.pad = pads_[source.pad];
  }
  if (source.assembly != SourceCall::none) {
    SourceAssembly &statement = facts.assemblies.emplace_back(from_->source->assemblies[source.assembly]);
    for (SourceAssembly::Argument &argument : statement.arguments)
      argument = {copyOf(argument.value), copyOf(argument.pointee)};
    for (ValueLayout &output : statement.outputs)
      output = copyOf(output);
    source.assembly = facts.assemblies.size() - 1;
  }
  (*to_)[copy].immediate = Node::pack(to_->calls.size());
  to_->calls.push_back(site);
  facts.calls.push_back(source);
}

/// Its operands need not dominate it.
Value Copier::copyBind(Value bind) {
  const bool isKnown = llvm::all_of(from_->operands(bind), [&](Value operand) {
    return values_[operand] || has((*from_)[operand].op, OpInfo::Blockless);
  });
  const Range operands = isKnown ? copyList((*from_)[bind].operands) : Range();
  const Value copy = to_->create(Op::Bind, Type(), {}, debug_.copyBinding((*from_)[bind].immediate, isKnown));
  (*to_)[copy].operands = operands;
  return copy;
}

Value Copier::copyInstruction(Value original, Builder &builder) {
  const Node &node = (*from_)[original];
  int64_t immediate = node.immediate;
  switch (node.op) {
  case Op::Add:
    // An argument may have been the address of a stack object, which promotion must see with its offset.
    if (const Value base = values_[from_->operand(original, 0)], offset = from_->operand(original, 1);
        base && from_->isConstant(offset) && (*to_)[base].op == Op::StackAddress) {
      map(original, builder.offsetAddress(base, (*from_)[offset].immediate));
      return {};
    }
    break;
  case Op::Bind: return to_->debugInfo ? builder.place(copyBind(original)) : Value();
  case Op::Shuffle: immediate = Node::pack(appendTo(to_->masks, from_->shuffleMask(original))); break;
  case Op::Switch:
    immediate = Node::pack(appendTo(to_->cases, std::span(from_->cases).subspan(node.index(), node.offset())),
                           node.offset());
    break;
  case Op::Caught: immediate = Node::pack(copyOf(BlockId(node.index())).index, node.offset()); break;
  default: break;
  }
  const Range operands = copyList(node.operands);
  const Value copy = builder.place(to_->create(node.op, node.type, {}, immediate, node.flags));
  (*to_)[copy].operands = operands;
  (*to_)[copy].location = locationOf(node);
  map(original, copy);
  if (node.op == Op::Call)
    copyCall(node, copy);
  return copy;
}

void Copier::copyEdges(BlockId block, Builder &builder) {
  if (const auto loop = from_->source->loops.find(block.index); loop != from_->source->loops.end())
    to_->source->loops[copyOf(block).index] = loop->second;
  llvm::SmallVector<Edge, 4> edges;
  for (const EdgeId id : from_->successors(block)) {
    Edge &edge = edges.emplace_back((*from_)[id]);
    edge.to = copyOf(edge.to);
    edge.arguments = copyList(edge.arguments);
  }
  to_->setSuccessors(builder.block(), edges);
}

} // namespace pleat::optimize

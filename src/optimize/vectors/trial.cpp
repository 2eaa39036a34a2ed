#include "optimize/vectors/trial.h"

#include "ir/block_editor.h"
#include "ir/error.h"
#include "ir/hash_table.h"
#include "target/machine.h"

namespace pleat::optimize {
namespace {

constexpr float impossibleCost = 1e9F;

/// A description's cost is mostly latency, of which neighbouring work hides the greater part.
float weightOf(const Form &form) {
  constexpr float issue = 10, exposedShare = 0.25F, callee = 300;
  return issue + exposedShare * (static_cast<float>(form.cost) - issue) + (form.is(Form::Calls) ? callee : 0);
}

bool isAvailable(FeatureSet needed, FeatureSet features) { return (needed & ~features) == 0; }

} // namespace

Sketch::Sketch(Function &function)
    : sizes_{function.order.size(),  function.blocks.size(), function.edges.size(), function.nodes.size(),
             function.values.size(), function.masks.size(),  function.data.size(),  function.schedule.size()},
      controlFlowVersion_(function.controlFlowVersion) {
  attach(function);
  open(function.addBlock());
}

Sketch::~Sketch() {
  Function &code = function();
  code.order.resize(sizes_.order);
  code.blocks.resize(sizes_.blocks);
  code.edges.resize(sizes_.edges);
  code.schedule.resize(sizes_.schedule);
  code.controlFlowVersion = controlFlowVersion_;
  if (keepsNodes_)
    return;
  code.nodes.resize(sizes_.nodes);
  code.values.resize(sizes_.values);
  code.masks.resize(sizes_.masks);
  code.data.resize(sizes_.data);
}

/// Only `lower` knows how attributes and options give features, so it is shown an empty function.
FeatureSet Trial::features() {
  const auto [known, isNew] = features_.try_emplace(function_.source->attributes);
  if (isNew) {
    start();
    finish({});
    known->second = builder_.function().attributes.features;
  }
  return known->second;
}

unsigned Trial::registerBits() {
  unsigned bits = 0;
  for (const LegalType &legal : backEnd_.context->target.legalTypes)
    if (legal.type.isVector() && legal.type.bits() > bits && isAvailable(legal.features, features()))
      bits = legal.type.bits();
  return bits;
}

bool Trial::hasRuleFor(Op op, Type element) {
  const Target &target = backEnd_.context->target;
  const FeatureSet own = features();
  return llvm::any_of(target.legalTypes, [&](const LegalType &legal) {
    return legal.type.isVector() && legal.type.element() == element && isAvailable(legal.features, own) &&
           llvm::any_of(target.rulesFor(RuleKind::Selection, op, legal.type),
                        [&](const Rule &rule) { return isAvailable(rule.features, own); });
  });
}

/// Block 0 gets its code last, when the inputs are known. Block 1 is open.
void Trial::start() {
  Function &copy = backEnd_.context->function;
  copy.clear();
  if (!copy.source)
    copy.source = std::make_shared<SourceFacts>();
  copy.source->clear();
  copy.source->attributes = function_.source->attributes;
  copy.source->convention = "ccc";
  copy.symbol = function_.symbol;
  copy.phase = Phase::Imported;
  copy.attributes.hasStrictFloats = function_.attributes.hasStrictFloats;
  copy.order.push_back(copy.addBlock());
  elsewhere_ = createParameter(copy, backEnd_.context->target.machine().pointer, copy.order[0]);
  copy.parameters = copy.addValues({&elsewhere_, 1});
  copy.passings.emplace_back();
  copy.signature.parameters = {0, 1};
  builder_.attach(copy);
  builder_.open(copy.addBlock());
  inputs_.clear();
  copies_.clear();
}

Value Trial::input(Type type) {
  return inputs_.emplace_back(builder_.function().create(
      Op::Load, type, {elsewhere_}, 0, Node::Volatile | std::countr_zero(std::bit_ceil(type.bytes()))));
}

Value Trial::copyOf(Value value) {
  const Node &node = function_[value];
  Function &copy = builder_.function();
  if (node.op == Op::Constant || node.op == Op::Undefined)
    return copy.create(node.op, node.type, {}, node.immediate);
  if (node.op == Op::Data)
    return copy.constantFromBytes(node.type, function_.dataOf(value));
  Value &known = copies_[value.index];
  return known ? known : known = input(node.type);
}

void Trial::copyInstruction(Value original, bool hidesAddress) {
  Node node = function_[original];
  Function &copy = builder_.function();
  Values operands;
  for (const Value operand : function_.operands(original))
    operands.push_back(hidesAddress && operands.size() + 1 == node.operands.count
                           ? input(function_.typeOf(operand))
                           : copyOf(operand));
  if (node.op == Op::Shuffle) {
    node.immediate = Node::pack(copy.masks.size());
    llvm::append_range(copy.masks, function_.shuffleMask(original));
  } else if (has(node.op, OpInfo::ReadsMemory | OpInfo::WritesMemory)) {
    node.setAccess({.isInOtherSpace = node.access().isInOtherSpace});
  } else if (node.op == Op::Add) {
    node.flags &= ~(Node::Indexes | Node::InBounds);
    if (copy[operands[0]].op == Op::Constant)
      std::swap(operands[0], operands[1]);
  }
  copies_[original.index] = builder_.add(node.op, node.type, operands, node.immediate, node.flags);
}

Trial::Cost Trial::costOf(std::span<const BlockId> blocks, BlockId header, std::span<const Value> results) {
  start();
  Function &copy = builder_.function();
  const auto copyOfBlock = [&](BlockId block) {
    return BlockId(2 + (llvm::find(blocks, block) - blocks.begin()));
  };
  Values list;
  for (const BlockId block : blocks) {
    list.clear();
    for (const Value parameter : function_.parametersOf(block))
      list.push_back(copies_[parameter.index] =
                         createParameter(copy, function_.typeOf(parameter), copyOfBlock(block)));
    copy[copy.addBlock()].parameters = copy.addValues(list);
  }
  const BlockId last = copy.addBlock();
  list.clear();
  for (const Value parameter : function_.parametersOf(blocks[0]))
    list.push_back(input(function_.typeOf(parameter)));
  builder_.jump(copyOfBlock(blocks[0]), list);

  llvm::SmallVector<Edge, 2> edges;
  for (const BlockId block : blocks) {
    builder_.open(copyOfBlock(block));
    for (const Value node : instructionsOf(function_, block))
      copyInstruction(node, false);
    edges.clear();
    for (Edge edge : function_[block].successors.of(function_.edges)) {
      edge.to = copyOfBlock(edge.to);
      list.clear();
      for (const Value argument : (edge.to == last ? Range() : edge.arguments).of(function_.values))
        list.push_back(copyOf(argument));
      edge.arguments = copy.addValues(list);
      edges.push_back(edge);
    }
    if (edges.empty())
      builder_.jump(last);
    else
      copy.setSuccessors(builder_.block(), edges);
  }
  builder_.open(last);
  for (const Value result : results)
    builder_.store(copyOf(result), elsewhere_, std::bit_ceil(function_.typeOf(result).bytes()),
                   Node::Volatile);
  return finish(header ? copyOfBlock(header) : BlockId());
}

float Trial::costOf(std::span<const Value> nodes) {
  start();
  for (const Value node : nodes)
    copyInstruction(node, isOneOf(function_[node].op, {Op::Load, Op::Store}));
  return finish({}).once;
}

Trial::Cost Trial::finish(BlockId header) {
  PassContext &context = *backEnd_.context;
  Function &copy = context.function;
  builder_.add(Op::Return, Type(), {});
  copy.setSuccessors(copy.order[0], {{{copy.order[1]}}});
  inputs_.push_back(copy.create(Op::Jump, Type()));
  setCode(copy, copy.order[0], inputs_);

  const auto [known, isNew] = costs_.try_emplace(fingerprint());
  if (!isNew)
    return known->second;
  const size_t noticeCount = context.notices.size();
  try {
    backEnd_.select();
    known->second = weigh(header);
  } catch (const CompileError &) {
    known->second = {impossibleCost, impossibleCost};
  }
  context.notices.resize(noticeCount);
  return known->second;
}

uint64_t Trial::fingerprint() const {
  const Function &copy = builder_.function();
  uint64_t hash =
      mixHash(reinterpret_cast<uintptr_t>(copy.source->attributes), copy.attributes.hasStrictFloats);
  for (const Node &node : copy.nodes) {
    hash = mixHash(hash, uint64_t{node.type.raw()} << 32 | uint32_t{node.flags} << 16 |
                             static_cast<uint16_t>(node.op));
    hash = mixHash(mixHash(hash, node.immediate), uint64_t{node.block.index} << 32 | node.operands.count);
  }
  for (const Edge &edge : copy.edges)
    hash = mixHash(mixHash(hash, uint64_t{edge.to.index} << 1 | edge.isMeasured),
                   std::bit_cast<uint32_t>(edge.probability));
  for (const Value value : copy.values)
    hash = mixHash(hash, value.index);
  for (const int32_t lane : copy.masks)
    hash = mixHash(hash, lane);
  for (const uint8_t byte : copy.data)
    hash = mixHash(hash, byte);
  return hash >> 1; // The map keeps the highest keys for itself.
}

Trial::Cost Trial::weigh(BlockId header) const {
  PassContext &context = *backEnd_.context;
  const Function &copy = context.function;
  ControlFlow &flow = context.controlFlow;
  flow.update(context.function);
  const LoopId loop = header && flow.isReachable(header) ? flow.loopOf(header) : LoopId();
  Cost cost;
  for (const BlockId block : copy.order) {
    float sum = 0;
    for (const Value value : copy.code(block)) {
      const Node &node = copy[value];
      if (isGeneric(node.op) || leavesFunction(node))
        continue;
      const Form &form = context.target.form(node.op);
      sum += form.addressSlot != noIndex && node.access().isVolatile ? 0 : weightOf(form);
    }
    if (loop && flow.contains(loop, block))
      cost.each += sum * flow.frequency(block) / flow.frequency(header);
    else
      cost.once += sum * flow.frequency(block);
  }
  return cost;
}

} // namespace pleat::optimize

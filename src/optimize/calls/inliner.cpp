#include "optimize/calls/inliner.h"

#include "ir/strictness.h"

#include <llvm/ADT/BitVector.h>

namespace pleat::optimize {
namespace {

/// Past these sizes a function takes only callees that are no larger than their calls, and then none.
constexpr size_t largeSize = 1 << 16, maxSize = 1 << 20;
constexpr float landingProbability = 1.0F / 65536;

void appendClauses(LandingClauses &pad, const LandingClauses &outer) {
  if (pad.catchesAll())
    return;
  pad.cleansUp |= outer.cleansUp;
  for (const LandingClauses::Clause &clause : outer.clauses)
    if (!llvm::is_contained(pad.clauses, clause))
      pad.clauses.push_back(clause);
}

} // namespace

/// A block is cold if a hint or a profile says so of every way into it, or if it never goes on.
void Inliner::findColdBlocks() {
  constexpr float rarely = 0.02F;
  isCold_.assign(function_.blocks.size(), true);
  isCold_[function_.order.front()] = false;
  for (const BlockId block : function_.order) {
    for (const EdgeId edge : function_.successors(block))
      if (!isCold_[block] && !(function_[edge].isMeasured && function_[edge].probability < rarely))
        isCold_[function_[edge].to] = false;
    isCold_[block] |= terminatorOf(function_, block) == Op::Unreachable && block != function_.order.front();
  }
}

const Function *Inliner::choose(Value call, BlockId block) {
  const SymbolId symbol = bench_.program.calleeOf(function_, call);
  const SymbolFacts *facts = symbol ? &bench_.program[symbol] : nullptr;
  if (!facts || !facts->body)
    return nullptr;
  const bool isForced = sourceOf(function_, call).own->has(SourceAttributes::AlwaysInline) ||
                        facts->body->source->attributes->has(SourceAttributes::AlwaysInline);
  const uint64_t growth =
      facts->inlining.instructionCount - std::min(facts->inlining.instructionCount, sizeOf(function_, call));
  if (growth > budget_ || (growth != 0 && !isForced && size_ > largeSize) || size_ > maxSize)
    return nullptr;
  const SourceAttributes *attributes = policy_.decide(function_, call, symbol, isCold_[block]);
  if (!attributes)
    return nullptr;
  function_.source->attributes = attributes;
  budget_ -= growth;
  size_ += growth;
  return facts->body.get();
}

/// The call's landing block becomes an ordinary one, with parameters for what it used to catch.
Inliner::Handler Inliner::takeOverPad(Value call) {
  const BlockId landing = siteOf(function_, call).landing;
  if (!landing)
    return {};
  const BlockId trying = function_[tries_[landing]].block;
  keepOnlyEdge(function_, trying, firstEdgeOf(function_, trying));
  function_.setParameters(landing, std::array{bench_.program.pointer, i32});
  for (const Value node : function_.code(landing))
    if (function_[node].op == Op::Caught)
      function_.replace(node, function_.parametersOf(landing)[function_[node].offset()]);
  return {landing, sourceOf(function_, call).pad};
}

void Inliner::passArguments(Value call, const Function &callee) {
  const Type pointer = bench_.program.pointer;
  for (uint32_t position = 0; position < callee.parameters.count; ++position) {
    Value argument = function_.resolve(function_.operand(call, position + 1));
    if (const Passing &passing = callee.passings[callee.signature.parameters.first + position];
        passing.is(Passing::InMemory)) {
      const Passing given = function_.passings[siteOf(function_, call).signature.parameters.first + position];
      const Value copy =
          ownObjects_.emplace_back(createStackObject(function_, passing.bytes, passing.alignment, pointer));
      builder_.add(Op::LifetimeStart, Type(), {copy});
      builder_.add(Op::MemCopy, Type(), {copy, argument, function_.constant(pointer, passing.bytes)}, 0,
                   std::min<uint16_t>(given.pointeeAlignmentLog2, std::countr_zero(passing.alignment)));
      argument = copy;
    }
    copier_.map(callee.values[callee.parameters.first + position], argument);
  }
}

/// Each of the callee's objects lives no longer than its call, and so may share its memory with others.
void Inliner::addLifetimes(const Function &callee, StackObjectId first) {
  if (callee.stackObjects.empty())
    return;
  llvm::BitVector hasLifetime(callee.stackObjects.size());
  if (callee.mayContain(Op::LifetimeStart))
    for (const Node &node : callee.nodes)
      if (node.op == Op::LifetimeStart)
        hasLifetime.set(callee[callee.values[node.operands.first]].index());
  for (uint32_t index = 0; index < callee.stackObjects.size(); ++index)
    if (!hasLifetime[index])
      builder_.add(Op::LifetimeStart, Type(),
                   {ownObjects_.emplace_back(
                       function_.addressOf(StackObjectId(first.index + index), bench_.program.pointer))});
}

void Inliner::leave() {
  for (const Value object : ownObjects_)
    builder_.add(Op::LifetimeEnd, Type(), {object});
  if (savedStack_)
    builder_.add(Op::StackRestore, Type(), {savedStack_});
}

void Inliner::copyCall(Value original, const Function &callee) {
  BlockId landing;
  if (handler_.block && !siteOf(callee, original).landing &&
      bench_.program.effectsOf(callee, original).mayThrow) {
    const BlockId calling = function_.addBlock();
    landing = function_.addBlock();
    builder_.setLocation(copier_.locationOf(callee[original]));
    function_.setSuccessors(builder_.block(), {{{calling, {}, 1 - landingProbability, true},
                                                {landing, {}, landingProbability, true}}});
    builder_.add(Op::Try, Type(), {});
    builder_.open(landing);
    const Value caught[] = {
        builder_.add(Op::Caught, bench_.program.pointer, {}, Node::pack(landing.index, 0)),
        builder_.add(Op::Caught, i32, {}, Node::pack(landing.index, 1))};
    builder_.jump(handler_.block, caught);
    builder_.open(calling);
  }
  const Value copy = copier_.copyInstruction(original, builder_);
  siteOf(function_, copy).tail = CallSite::Tail::No;
  if (landing) {
    siteOf(function_, copy).landing = landing;
    function_.source->calls[function_[copy].index()].pad = handler_.pad;
  }
}

/// With no block to go on to, the call's results are what the Return has, and the open block stays open.
void Inliner::copyBlock(BlockId block, const Function &callee, Value call, BlockId next) {
  for (const Value node : callee.code(block)) {
    const Op op = callee[node].op;
    if (op == Op::Call) {
      copyCall(node, callee);
    } else if (op != Op::Return && (op != Op::Resume || !handler_.block)) {
      copier_.copyInstruction(node, builder_);
    } else {
      Values results;
      for (const Value result : callee.operands(node))
        results.push_back(copier_.copyOf(result));
      builder_.setLocation(op == Op::Resume ? copier_.locationOf(callee[node]) : function_[call].location);
      leave();
      if (op == Op::Resume || next)
        return builder_.jump(op == Op::Resume ? handler_.block : next, results);
      for (uint32_t index = 0; index < results.size(); ++index)
        function_.replace(function_.values[siteOf(function_, call).results.first + index], results[index]);
      return;
    }
  }
  copier_.copyEdges(block, builder_);
}

void Inliner::inlineCall(Value call, const Function &callee) {
  SourceFacts &facts = *function_.source;
  const size_t firstNode = function_.nodes.size(), firstPad = facts.pads.size();
  const StackObjectId firstObject(function_.stackObjects.size());
  handler_ = takeOverPad(call);
  builder_.setLocation(function_[call].location);
  copier_.start(callee, function_, function_[call].location);
  ownObjects_.clear();
  passArguments(call, callee);
  addLifetimes(callee, firstObject);
  savedStack_ = callee.mayContain(Op::StackAllocate) ? builder_.add(Op::StackSave, bench_.program.pointer, {})
                                                     : Value();

  BlockId next;
  if (callee.order.size() > 1 || terminatorOf(callee, callee.order.front()) != Op::Return) {
    next = function_.addBlock();
    const Range results = function_[next].parameters = siteOf(function_, call).results;
    for (const Value result : results.of(function_.values))
      function_[result] = {.op = Op::Parameter, .type = function_.typeOf(result), .block = next};
  }
  for (const BlockId block : callee.order) {
    if (block != callee.order.front())
      builder_.open(copier_.copyOf(block));
    copyBlock(block, callee, call, next);
  }
  if (next)
    builder_.open(next);

  if (handler_.block)
    for (size_t pad = firstPad; pad < facts.pads.size(); ++pad)
      appendClauses(facts.pads[pad], facts.pads[handler_.pad]);
  if (callee.source->personality) {
    facts.personality = callee.source->personality;
    facts.alwaysNeedsPersonality |= callee.source->alwaysNeedsPersonality;
  }
  if (function_.attributes.hasStrictFloats && !callee.attributes.hasStrictFloats)
    makeStrict(function_, firstNode, 0);
}

bool Inliner::run() {
  bench_.flow.updateOrder(function_);
  findColdBlocks();
  tries_.resize(function_.blocks.size());
  builder_.attach(function_);
  size_ = bench_.program[function_.symbol].inlining.instructionCount;
  bool hasInlined = false;
  for (size_t index = 0, count = function_.order.size(); index < count; ++index) {
    const BlockId block = function_.order[index];
    const Range code = function_[block].code, successors = function_[block].successors;
    if (terminatorOf(function_, block) == Op::Try)
      tries_[function_[EdgeId(successors.first + 1)].to] = function_.terminator(block);
    bool isOpen = false;
    for (uint32_t position = 0; position < code.count; ++position) {
      const Value node = builder_.oldNode(code, position);
      const Function *callee = function_[node].op == Op::Call ? choose(node, block) : nullptr;
      if (callee && !std::exchange(isOpen, true)) {
        builder_.open(block);
        for (uint32_t earlier = 0; earlier < position; ++earlier)
          builder_.place(builder_.oldNode(code, earlier));
      }
      if (callee)
        inlineCall(node, *callee);
      else if (isOpen)
        moveTo(builder_, node);
    }
    if (isOpen)
      function_[builder_.block()].successors = successors;
    hasInlined |= isOpen;
  }
  function_.controlFlowVersion += hasInlined;
  return hasInlined;
}

} // namespace pleat::optimize

// The step `combine`: one walk that simplifies values, forwards loads, and follows the branches that are
// decided.
//
//   store 4, %p                          store 4, %p
//   %n = load %p                  ->     jump b2
//   branch (ult %n, 3), b1, b2
//
// A block that no edge reaches any more is passed over, so constants flow on through merges in the same walk.
#include "ir/effects.h"
#include "optimize/calls/library.h"
#include "optimize/memory/forwarding.h"
#include "optimize/values/object_sizes.h"

namespace pleat::optimize {
namespace {

class Combining final : public Step {
public:
  using Step::Step;

  bool run() override {
    flow_.updateShape(function_);
    bench_.pointers.analyze();
    conditions_.clear();
    code_.start();
    memory_.start();
    // The analysis stays as it is throughout. Edges only go, so what dominated still does.
    oldOrder_ = function_.order;
    function_.order.clear();
    for (const BlockId block : oldOrder_)
      if (enter(block))
        visitBlock(block);
    memory_.finish();
    return true;
  }

private:
  /// False if nothing leads to the block any more.
  bool enter(BlockId block) {
    entering_.clear();
    bool isIrreducible = false;
    unsigned forward = 0;
    for (const ControlFlow::Predecessor &from : flow_.predecessors(block)) {
      const bool isBehind = flow_.position(from.block) >= flow_.position(block);
      isIrreducible |= isBehind && !flow_.dominates(block, from.block);
      if (isBehind || memory_.isTaken(from))
        entering_.push_back(from);
      forward += !isBehind && memory_.isTaken(from);
    }
    if (forward == 0 && !isIrreducible && block != oldOrder_.front())
      return false;
    if (forward == 1 && !isIrreducible)
      conditions_.assumeEdge(entering_[0].block, entering_[0].edge, block);
    for (uint32_t position = 0; position < function_[block].parameters.count && !isIrreducible; ++position)
      if (const Value only = onlyArgument(block, position, forward))
        code_.replace(function_.parametersOf(block)[position], only);
    return true;
  }

  /// The one value that the parameter can have, or none.
  Value onlyArgument(BlockId block, uint32_t position, unsigned forward) {
    const Value parameter = function_.parametersOf(block)[position];
    Value only;
    bool skipsUndefined = false;
    for (const ControlFlow::Predecessor &from : entering_) {
      const Value argument = function_.resolve(function_.arguments(from.edge)[position]);
      if (function_[argument].op == Op::Undefined)
        skipsUndefined = true;
      else if (argument != parameter && !areAlike(function_, only = only ? only : argument, argument))
        return {};
    }
    if (!only)
      return function_.undefined(function_.typeOf(parameter));
    const BlockId home = function_[only].block;
    const bool dominates = !home || (home != block && flow_.dominates(home, block));
    return dominates || (!skipsUndefined && forward != 0 && home != block) ? only : Value();
  }

  /// Resolves an operand, and puts a constant in its place if the branches on the way give one.
  [[gnu::always_inline]] void update(uint32_t use, BlockId block) {
    const Value value = function_.values[use] = function_.resolve(function_.values[use]);
    if (conditions_.hasFacts(value))
      if (const std::optional<int64_t> number = conditions_.numberOf(value, block)) {
        --uses_[value];
        const Value constant = function_.create(Op::Constant, function_.typeOf(value), {}, *number);
        function_.values[use] = constant;
      }
  }

  void visitBlock(BlockId block) {
    const Range code = function_[block].code;
    builder_.open(block);
    memory_.open(block);
    for (uint32_t position = 0; position < code.count; ++position) {
      const Value node = builder_.oldNode(code, position);
      const Range operands = function_[node].operands;
      if (function_[node].op == Op::Bind) {
        builder_.place(node);
        continue;
      }
      for (uint32_t use = operands.first; use < operands.end(); ++use)
        update(use, block);
      builder_.setLocation(function_[node].location);
      if (!visit(node)) {
        function_[block].successors = {};
        ++function_.controlFlowVersion;
        builder_.add(Op::Unreachable, Type(), {});
        break;
      }
    }
    memory_.close();
  }

  /// False if control goes no further.
  bool visit(Value value) {
    const Node &node = function_[value];
    switch (node.op) {
    case Op::Call: return visitCall(value);
    case Op::Branch:
    case Op::Switch: visitChoice(value); break;
    case Op::IsConstant:
    case Op::ObjectSize: visitQuery(value); break;
    default:
      if (node.is(Node::StrictFloat) || node.op == Op::Jump)
        builder_.place(value);
      else if (effectsOf(node).any(~Effects::MayTrap))
        memory_.visit(value);
      else
        code_.simplify(value);
    }
    return true;
  }

  void visitQuery(Value query) {
    Value answer;
    if (function_[query].op == Op::ObjectSize)
      answer = answerObjectSize(bench_, code_, query);
    else if (const bool isNumber =
                 isOneOf(function_[function_.operand(query, 0)].op, {Op::Constant, Op::Data});
             isNumber || bench_.isFinal)
      answer = function_.constant(i1, isNumber ? -1 : 0);
    answer ? code_.replace(query, answer) : void(builder_.place(query));
  }

  void visitChoice(Value choice) {
    builder_.place(choice);
    const Node &tested = function_[function_.operand(choice, 0)];
    if (tested.op != Op::Constant && tested.op != Op::Undefined)
      return;
    keepOnlyEdge(function_, builder_.block(),
                 function_.successors(builder_.block())[successorFor(function_, choice, tested.immediate)]);
  }

  void replaceResult(Value call, Value value) {
    const Value result = function_.values[siteOf(function_, call).results.first];
    code_.replace(result, value);
  }

  bool visitCall(Value call) {
    const Summary *summary = program_.summaryFor(function_, call);
    if (summary && summary->library > LibraryFunction::Other)
      if (const Value result = replaceLibraryCall(bench_, code_, memory_, call, summary->library)) {
        replaceResult(call, result);
        code_.drop(call);
        return true;
      }
    for (uint32_t unused = summary ? summary->unused : 0; unused != 0; unused &= unused - 1) {
      const unsigned position = 1 + std::countr_zero(unused);
      const Value nothing = function_.undefined(function_.typeOf(function_.operand(call, position)));
      function_.operands(call)[position] = nothing;
    }
    const CallEffects effects = program_.effectsOf(function_, call);
    const CallSite site = siteOf(function_, call);
    const bool mustStay = site.landing || site.tail == CallSite::Tail::Required;
    if (effects.memory == 0 && effects.isRemovable() && !mustStay && reuseResults(call))
      return true;
    memory_.visit(call);
    if (site.tail == CallSite::Tail::Required)
      return true;
    if (summary && site.results.count == 1 &&
        summary->returned.type == function_.typeOf(function_.values[site.results.first]))
      forgetResult(call, summary->returned);
    return !effects.neverReturns;
  }

  /// The call stays, so it keeps a result, which nothing uses.
  void forgetResult(Value call, const Node &returned) {
    const uint32_t place = siteOf(function_, call).results.first;
    const Value unused = function_.nodes.append(Node(function_[function_.values[place]]));
    replaceResult(call, function_.create(returned.op, returned.type, {}, returned.immediate));
    function_.values[place] = unused;
  }

  bool reuseResults(Value call) {
    const SourceCall &source = sourceOf(function_, call);
    if (source.has(SourceAttributes::NoDuplicate) || source.has(SourceAttributes::NoMerge) ||
        llvm::any_of(siteOf(function_, call).signature.parameters.of(function_.passings),
                     [](const Passing &passing) { return passing.is(Passing::InMemory); }))
      return false;
    const Value earlier = code_.findEqual(call);
    if (!earlier || sourceOf(function_, earlier).intrinsic != source.intrinsic ||
        sourceOf(function_, earlier).own != source.own)
      return false;
    const Range ours = siteOf(function_, call).results, theirs = siteOf(function_, earlier).results;
    const auto typeOf = [&](Value result) { return function_.typeOf(result); };
    if (!std::ranges::equal(ours.of(function_.values), theirs.of(function_.values), {}, typeOf, typeOf))
      return false;
    for (uint32_t index = 0; index < ours.count; ++index)
      code_.replace(function_.values[ours.first + index], function_.values[theirs.first + index]);
    code_.drop(call);
    return true;
  }

  Conditions &conditions_ = bench_.conditions;
  Simplifier code_{bench_};
  Builder &builder_ = code_.builder;
  Forwarding memory_{bench_, code_};
  std::vector<BlockId> oldOrder_;
  std::vector<ControlFlow::Predecessor> entering_;
};

} // namespace

StepPointer createCombining(Workbench &bench) { return std::make_unique<Combining>(bench); }

} // namespace pleat::optimize

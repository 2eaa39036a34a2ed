// Two steps for calls that need nothing of the caller's frame. One marks them, so that the selector may make
// jumps of them. The other turns a function's last call of itself into a loop.
#include "optimize/editing.h"
#include "optimize/workbench.h"

namespace pleat::optimize {
namespace {

class FrameStep : public Step {
public:
  using Step::Step;

protected:
  /// False if a callee may reach the frame without being passed it.
  bool analyzeFrame() {
    hasFrame_ =
        llvm::any_of(function_.stackObjects, [](const StackObject &object) { return object.size != 0; });
    if (function_.mayContain(Op::StackAllocate) || function_.mayContain(Op::StackSave) ||
        llvm::any_of(function_.signature.parameters.of(function_.passings),
                     [](const Passing &passing) { return passing.is(Passing::InMemory); }) ||
        llvm::any_of(function_.source->calls,
                     [](const SourceCall &call) { return call.has(SourceAttributes::ReturnsTwice); }))
      return false;
    bool escapes = false;
    if (hasFrame_)
      bench_.pointers.forEachEscape([&](Origin origin) { escapes |= origin.is(Origin::Kind::Stack); });
    return !escapes;
  }

  bool needsNoFrame(Value call) {
    const SourceCall &source = sourceOf(function_, call);
    return source.intrinsic.empty() && source.assembly == SourceCall::none && !source.forbidsTailCall &&
           !siteOf(function_, call).landing &&
           (!hasFrame_ || llvm::none_of(function_.operands(call), [&](Value operand) {
             return function_.typeOf(operand) == program_.pointer &&
                    bench_.pointers.originOf(operand).is(Origin::Kind::Stack);
           }));
  }

  /// The call after which the block only jumps or returns, or none.
  Value lastCallOf(BlockId block) const {
    if (!isOneOf(terminatorOf(function_, block), {Op::Jump, Op::Return}))
      return {};
    for (const Value node : llvm::reverse(function_.code(block).first(function_[block].code.count - 1)))
      if (!isOneOf(function_[node].op, {Op::Bind, Op::LifetimeEnd}))
        return function_[node].op == Op::Call ? node : Value();
    return {};
  }

private:
  bool hasFrame_ = false;
};

class TailCallMarking final : public FrameStep {
public:
  using FrameStep::FrameStep;

  bool run() override {
    flow_.updateOrder(function_);
    std::optional<bool> isPrivate;
    for (const BlockId block : function_.order)
      if (const Value call = lastCallOf(block); call && siteOf(function_, call).tail == CallSite::Tail::No)
        if (*(isPrivate = isPrivate ? *isPrivate : analyzeFrame()) && needsNoFrame(call))
          siteOf(function_, call).tail = CallSite::Tail::Allowed;
    return false;
  }
};

class RecursionRemoval final : public FrameStep {
public:
  using FrameStep::FrameStep;

  bool run() override {
    flow_.updateOrder(function_);
    Values calls;
    for (const BlockId block : function_.order)
      if (const Value call = lastCallOf(block); call && callsItself(call) && returnsResultsOf(block, call))
        calls.push_back(call);
    if (calls.empty() || function_.signature.isVariadic ||
        program_.symbol(function_.symbol).certainty == Certainty::Replaceable ||
        function_.source->attributes->valueOf("disable-tail-calls") == "true" || !analyzeFrame())
      return false;
    llvm::erase_if(calls, [&](Value call) { return !needsNoFrame(call); });
    if (calls.empty())
      return false;

    const BlockId header = function_.order.front(), entry = function_.addBlock();
    function_[header].parameters = function_.parameters;
    Values parameters;
    for (const Value old :
         Values(function_.parametersOf(header).begin(), function_.parametersOf(header).end()))
      parameters.push_back(createParameter(function_, function_.typeOf(old), entry));
    function_.parameters = function_.addValues(parameters);
    // What held for one call need not hold across all of them.
    for (Passing &passing : function_.signature.parameters.of(function_.passings))
      passing.promises &= ~Passing::NoAlias;
    Builder builder;
    builder.attach(function_);
    builder.open(entry);
    builder.jump(header, parameters);
    std::swap(function_.order.front(), function_.order.back());
    for (const Value call : calls) {
      const BlockId block = function_[call].block;
      const Range code = function_[block].code;
      builder.open(block);
      for (uint32_t position = 0; builder.oldNode(code, position) != call; ++position)
        builder.place(builder.oldNode(code, position));
      builder.setLocation(function_[call].location);
      builder.jump(header, Values(function_.operands(call).begin() + 1, function_.operands(call).end()));
    }
    return true;
  }

private:
  bool callsItself(Value call) const {
    const auto typeOf = [&](Value value) { return function_.typeOf(value); };
    return program_.calleeOf(function_, call) == function_.symbol &&
           std::ranges::equal(function_.operands(call).subspan(1), function_.parameters.of(function_.values),
                              {}, typeOf, typeOf);
  }

  bool returnsResultsOf(BlockId block, Value call) const {
    Value exit = function_.terminator(block);
    Edge edge;
    if (function_[exit].op == Op::Jump) {
      edge = function_[firstEdgeOf(function_, block)];
      exit = function_.terminator(edge.to);
      if (llvm::any_of(instructionsOf(function_, edge.to), [&](Value node) {
            return !isOneOf(function_[node].op, {Op::LifetimeEnd, Op::Return});
          }))
        return false;
    }
    return std::ranges::equal(function_.operands(exit), siteOf(function_, call).results.of(function_.values),
                              {}, [&](Value returned) { return translate(function_, returned, edge); });
  }
};

} // namespace

StepPointer createTailCallMarking(Workbench &bench) { return std::make_unique<TailCallMarking>(bench); }
StepPointer createRecursionRemoval(Workbench &bench) { return std::make_unique<RecursionRemoval>(bench); }

} // namespace pleat::optimize

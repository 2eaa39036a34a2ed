#include "optimize/function_optimizer.h"

#include "ir/error.h"
#include "ir/verify.h"
#include "optimize/debug/finish.h"

namespace pleat::optimize {
namespace {

/// The passes that follow take at most one edge from a block to another.
void splitParallelEdges(Function &function) {
  IdVector<BlockId, BlockId> lastFrom(function.blocks.size());
  for (size_t position = 0, count = function.order.size(); position < count; ++position) {
    const BlockId block = function.order[position];
    for (const EdgeId edge : function.successors(block))
      if (std::exchange(lastFrom[function[edge].to], block) == block) {
        Builder builder;
        builder.attach(function);
        builder.open(function.addBlock());
        builder.splitEdge(edge);
      }
  }
}

/// Undoes what workbench.h adds to imported code, but for the Bind nodes.
void dropOwnMarks(Function &function) {
  for (Node &node : function.nodes) {
    if (node.op == Op::Result || node.op == Op::ObjectSize)
      node.immediate = 0;
    if (node.op != Op::Add)
      continue;
    node.flags &= ~(Node::Indexes | Node::InBounds);
    if (const std::span<Value> operands = node.operands.of(function.values);
        !function[operands[0]].block && function[operands[1]].block)
      std::swap(operands[0], operands[1]);
  }
}

/// Lowering calls the hooks that are meant for after inlining. A function with the others has not been
/// inlined.
void requestProfilingHooks(Function &function, SourcePool &pool) {
  const SourceAttributes &attributes = *function.source->attributes;
  if (!attributes.has("instrument-function-entry") && !attributes.has("instrument-function-exit"))
    return;
  std::map<std::string_view, std::string_view> entries(attributes.entries().begin(),
                                                       attributes.entries().end());
  for (const std::string name : {"instrument-function-entry", "instrument-function-exit"})
    if (attributes.has(name))
      entries[pool.intern(name + "-inlined")] = attributes.valueOf(name);
  function.source->attributes = pool.intern({entries.begin(), entries.end()});
}

} // namespace

void FunctionOptimizer::verify(std::string_view step) try {
  Function copy;
  copier_.copyWhole(bench.function, copy);
  replaceBindsByPoints(copy);
  verifyGeneric(copy, bench.program.module);
} catch (const CompileError &error) {
  throw CompileError("after the optimizer's step " + std::string(step) + ": " + error.what());
}

bool FunctionOptimizer::run(std::string_view name, const StepPointer &step) {
  const bool hasChanged = step->run();
  if (hasChanged && step->leftCodeSwept())
    bench.flow.updateOrder(bench.function);
  else if (hasChanged)
    sweep_->run();
  // Code that has only been hoisted gives `combine` nothing new.
  isTidy_ &= step != sweep_ && (!hasChanged || step == hoisting_);
  if (bench.program.options.verifiesEach && (hasChanged || step == sweep_))
    verify(name);
  return hasChanged;
}

void FunctionOptimizer::start() {
  Function &function = bench.function;
  function.attributes.optimizesForSize =
      bench.program.options.favoursSize || function.source->attributes->has(SourceAttributes::ForSize);
  for (Value call(1); call.index < function.nodes.size(); ++call.index)
    if (function[call].op == Op::Call)
      for (const Value result : siteOf(function, call).results.of(function.values))
        function[result].immediate = call.index;
  if (isLeftAlone(function) || !has(Part::Promotion) || !run("promote", promotion_))
    sweep();
}

void FunctionOptimizer::cleanUp() { run("clean-up", cleanup_); }

void FunctionOptimizer::tidy() {
  if (isTidy_ || isLeftAlone(bench.function))
    return;
  run("combine", combining_);
  cleanUp();
  isTidy_ = true;
}

bool FunctionOptimizer::reshape() {
  bool hasChanged = has(Part::Threading) && run("thread", threading_);
  if (hasChanged)
    cleanUp();
  if (has(Part::Selects) && run("select", selects_)) {
    cleanUp();
    hasChanged = true;
  }
  return hasChanged;
}

void FunctionOptimizer::simplify(unsigned reshapingRounds) {
  constexpr unsigned maxRounds = 4;
  if (isLeftAlone(bench.function))
    return;
  tidy();
  for (unsigned round = 0; round < maxRounds; ++round) {
    bool opensMore = round < reshapingRounds && reshape();
    opensMore |= has(Part::Promotion) && run("promote", promotion_);
    if (!opensMore)
      break;
    tidy();
  }
}

bool FunctionOptimizer::inlineCalls() {
  if (!inliner.run())
    return false;
  run("inline", sweep_);
  if (!isLeftAlone(bench.function)) {
    cleanUp();
    if (has(Part::Promotion))
      run("promote", promotion_);
  }
  return true;
}

bool FunctionOptimizer::vectorize(const StepPointer &step) {
  if (!has(Part::VectorLoops) || !run("vectorize", step))
    return false;
  cleanUp();
  run("totals", totals_);
  return true;
}

void FunctionOptimizer::optimizeLoops() {
  constexpr unsigned maxRounds = 3;
  if (has(Part::Rotation))
    run("rotate", rotation_);
  bool hasUnrolled = false;
  for (unsigned round = 0; round < maxRounds; ++round) {
    tidy();
    const bool keepsValues = has(Part::Hoisting) && run("hoist", hoisting_) && run("promote", promotion_);
    if (has(Part::Hoisting) && vectorize(shortVectors_))
      tidy();
    if (has(Part::Unrolling) && run("unroll", unrolling_))
      hasUnrolled = true;
    else if (!keepsValues)
      break;
  }
  run("count", counted_);
  simplify(hasUnrolled ? 1 : 0);
  vectorize(loopVectors_);
  if (has(Part::Unrolling) && run("repeat", repeating_))
    cleanUp();
}

void FunctionOptimizer::finish(Function &result, bool isReshaped) {
  Function &function = bench.function;
  bench.isFinal = true;
  sweep();
  if (!isLeftAlone(function)) {
    isTidy_ = true;
    if (has(Part::TailCalls))
      run("recursion", recursion_);
    if (!isReshaped)
      reshape();
    bench.flow.updateShape(function);
    if (!bench.flow.loops().empty())
      optimizeLoops();
    else if (!isTidy_)
      simplify(0);
    if (has(Part::Packing))
      run("pack", packing_);
    if (has(Part::Switches) && run("switch", switches_))
      cleanUp();
    if (has(Part::TailCalls))
      run("tail-calls", tailCalls_);
  }
  splitParallelEdges(function);
  bench.flow.updateOrder(function);
  copier_.copyWhole(function, result);
  dropOwnMarks(result);
  requestProfilingHooks(result, *bench.program.module.sourcePool);
  replaceBindsByPoints(result);
}

} // namespace pleat::optimize

#include "optimize/vectors/stages.h"

#include "ir/block_editor.h"
#include "optimize/vectors/lanewise.h"

namespace pleat::optimize {
namespace {

constexpr float rarely = 0.125F, evenly = 0.5F;

/// A block that gets values from several places. Those on which all agree need no parameter.
class Junction {
public:
  explicit Junction(Composer &code) : code_(code), function_(code.function()) {}

  /// Control comes here if the condition is as wanted. Returns whether it can also go on, in an open block.
  bool enterIf(Value condition, bool wanted, const Values &values, float probability) {
    if (function_.isConstant(condition)) {
      const bool enters = function_.isConstant(condition, 0) != wanted;
      if (enters)
        enter(values);
      return !enters;
    }
    const Edge here{block(), {}, probability, true}, onward{function_.addBlock(), {}, 1 - probability, true};
    code_.branch(condition, wanted ? here : onward, wanted ? onward : here);
    arrivals_.emplace_back(function_.successors(code_.block())[wanted ? 0 : 1], values);
    code_.open(onward.to);
    return true;
  }
  void enter(const Values &values) {
    code_.jump(block());
    arrivals_.emplace_back(firstEdgeOf(function_, code_.block()), values);
  }

  /// Nothing if control never comes.
  std::optional<Values> open() {
    if (arrivals_.empty())
      return std::nullopt;
    code_.open(block_);
    Values merged = arrivals_[0].second;
    for (const auto &[position, value] : llvm::enumerate(merged)) {
      if (llvm::all_of(arrivals_,
                       [&](const auto &each) { return areAlike(function_, each.second[position], value); }))
        continue;
      value = createParameter(function_, function_.typeOf(value), block_);
      extend(function_, function_[block_].parameters, {&value, 1});
      for (const auto &[edge, values] : arrivals_)
        extend(function_, function_[edge].arguments, {&values[position], 1});
    }
    return merged;
  }

private:
  BlockId block() { return block_ ? block_ : block_ = function_.addBlock(); }

  Composer &code_;
  Function &function_;
  BlockId block_;
  llvm::SmallVector<std::pair<EdgeId, Values>, 4> arrivals_;
};

class StageWriter {
public:
  StageWriter(ScalarLoop &loop, Composer &code) : loop_(loop), function_(loop.function), code_(code) {
    progress_.done = number(0);
    for (const Recurrence &recurrence : loop.recurrences)
      progress_.carried.push_back(recurrence.kind == Recurrence::Kind::Induction ? Value()
                                                                                 : recurrence.initial);
  }

  /// Returns the loop's header, if there is one, and appends the values that must be computed.
  BlockId sketch(Stage stage, Values &results) {
    Values conditions;
    const Value count =
        loop_.trips.isExact ? number(loop_.trips.most) : writeTripCount(loop_, code_, conditions);
    writeBases();
    const BlockId header = run(stage, count, loop_.trips.most);
    llvm::copy_if(llvm::concat<Value>(progress_.carried, lastValues_), std::back_inserter(results),
                  [](Value each) { return bool(each); });
    return header;
  }

  void write(const Stages &stages) {
    Values conditions;
    trips_ = writeTripCount(loop_, code_, conditions);
    const Value count = code_.binary(Op::Add, trips_, loop_.readsAhead ? -1 : 0);
    const Stage last = stages.back();
    // A count of 0 stands for all the numbers that there are.
    conditions.push_back(
        code_.compare(Op::UGe, trips_, number((last.isMasked ? 1 : last.lanes) + loop_.readsAhead)));
    if (require(conditions)) {
      writeBases();
      writeWrapChecks(loop_, trips_, code_, conditions);
      writeOverlapChecks(loop_, stages[0].lanes, trips_, bases_, code_, conditions);
      if (require(conditions))
        runAll(stages, count);
    }
    if (const std::optional<Values> arrived = scalar_.open()) {
      resume(*arrived);
      Values arguments = progress_.carried;
      for (const auto [argument, recurrence] : llvm::zip_equal(arguments, loop_.recurrences))
        argument = argument ? argument : loop_.valueIn(progress_.done, recurrence.parameter, code_);
      code_.jump(loop_.shape.header, arguments);
    }
  }

  /// What the values that are used after the loop are, where the stages have done it all. Nothing if they
  /// never do.
  std::optional<Values> finish() {
    std::optional<Values> values = finished_.open();
    if (!values)
      return values;
    const Values given = *values;
    for (const auto [own, value] : llvm::zip_equal(loop_.usedOutside(), *values))
      if (!value)
        value = loop_.valueIn(code_.binary(Op::Add, trips_, -1), own.value, code_);
    if (*values != given)
      rebind(*values);
    return values;
  }

  llvm::SmallVector<BlockId, 2> headers; ///< Of the stages that are loops.

private:
  Value number(uint64_t value) {
    return function_.constant(loop_.bench.program.pointer, static_cast<int64_t>(value));
  }

  Values saved() const {
    Values values = progress_.carried;
    values.push_back(progress_.done);
    return values;
  }
  void resume(const Values &values) { progress_ = {values.back(), Values(llvm::drop_end(values))}; }

  /// Tells the debugger about the variables that the loop changes. They are unknown, but for those that end
  /// an iteration as values that are used after the loop. `lastValues` has such of those as are at hand.
  void rebind(const Values &lastValues) {
    if (!loop_.bench.notes.isOn())
      return;
    llvm::SmallDenseMap<uint32_t, Value, 8> known;
    for (const auto [own, last] : llvm::zip(loop_.usedOutside(), lastValues))
      known[own.value.index] = last;
    for (const ScalarLoop::Block &block : loop_.blocks)
      for (uint32_t position = 0; position < function_[block.id].code.count; ++position) {
        const Value bind = function_.code(block.id)[position];
        if (function_[bind].op != Op::Bind)
          continue;
        Values operands = loop_.inputsOf(bind);
        for (Value &operand : operands)
          operand = loop_.find(operand) ? known.lookup(operand.index) : operand;
        code_.place(block.alwaysRuns && !lastValues.empty() && !llvm::is_contained(operands, Value())
                        ? function_.create(Op::Bind, Type(), operands, function_[bind].immediate)
                        : loop_.bench.notes.forget(bind));
      }
  }

  /// False if they cannot all hold.
  bool require(Values &conditions) {
    return llvm::all_of(std::exchange(conditions, {}),
                        [&](Value each) { return scalar_.enterIf(each, false, saved(), rarely); });
  }

  void writeBases() {
    for (const uint32_t access : loop_.bases)
      bases_.push_back(
          loop_.sumOf(loop_.accesses[access].address.fixed, 0, loop_.bench.program.pointer, code_));
  }

  /// `count` is how many iterations they may take, and is enough for the last stage.
  void runAll(const Stages &stages, Value count) {
    uint64_t mostLeft = loop_.trips.most;
    for (const Stage &stage : stages) {
      Junction next(code_);
      const bool isSure = stages.size() == 1 || stage.isMasked;
      if (isSure || next.enterIf(code_.compare(Op::ULt, code_.binary(Op::Sub, count, progress_.done),
                                               number(stage.lanes)),
                                 true, saved(), &stage == stages.begin() ? rarely : evenly)) {
        rebind({});
        run(stage, count, mostLeft);
        rebind(lastValues_);
        const Value isAllDone = stage.isMasked || loop_.readsAhead
                                    ? function_.constant(i1, stage.isMasked ? 1 : 0)
                                    : code_.compare(Op::Eq, progress_.done, count);
        if (finished_.enterIf(isAllDone, true, lastValues_, evenly))
          next.enter(saved());
      }
      const std::optional<Values> arrived = next.open();
      if (!arrived)
        return;
      resume(*arrived);
      mostLeft = std::min<uint64_t>(mostLeft, stage.lanes - 1);
    }
    scalar_.enter(saved());
  }

  /// It takes at least one vector of iterations. Returns its loop's header, unless one is all that there can
  /// be.
  BlockId run(Stage stage, Value count, uint64_t mostLeft) {
    Widener widener(loop_, code_, stage.lanes, bases_);
    const Value end = stage.isMasked ? count : code_.binary(Op::And, count, -int64_t{stage.lanes});
    if (function_.isConstant(count) && function_.isConstant(progress_.done))
      mostLeft = function_[count].unsignedImmediate() - function_[progress_.done].unsignedImmediate();
    Values state = widener.initialState(progress_);
    BlockId header;
    if (mostLeft <= (stage.isMasked ? stage.lanes : 2 * stage.lanes - 1)) {
      state = widener.writeBody(progress_.done, stage.isMasked ? end : Value(), state);
    } else {
      state.push_back(progress_.done);
      header = function_.addBlock();
      code_.jump(header, state);
      code_.open(header);
      for (Value &value : state)
        value = createParameter(function_, function_.typeOf(value), header);
      function_[header].parameters = function_.addValues(state);
      const Value first = state.pop_back_val();
      state = widener.writeBody(first, stage.isMasked ? end : Value(), state);
      state.push_back(code_.binary(Op::Add, first, stage.lanes));
      const BlockId after = function_.addBlock();
      const Value goesOn = code_.compare(stage.isMasked ? Op::ULt : Op::Ne, state.back(), end);
      code_.branch(goesOn, {header, function_.addValues(state), evenly}, {after, {}, evenly});
      code_.open(after);
      headers.push_back(header);
    }
    progress_ = {end, widener.carriedAfter(progress_, state)};
    lastValues_.clear();
    for (const LoopValue &own : loop_.usedOutside())
      lastValues_.push_back(own.followsCounters                 ? Value()
                            : own.recurrence != LoopValue::none ? progress_.carried[own.recurrence]
                                                                : widener.lastOf(own.value));
    return header;
  }

  ScalarLoop &loop_;
  Function &function_;
  Composer &code_;
  Junction scalar_{code_}, finished_{code_};
  Value trips_;
  Values bases_, lastValues_;
  Progress progress_;
};

/// Lets the code after the loop take its values from the parameters of a new block on the way out. The loop
/// goes on with copies, and the originals become aliases of those parameters.
BlockId closeLoop(ScalarLoop &loop, Composer &code) {
  Function &function = loop.function;
  const BlockId exit = function.addBlock();
  llvm::SmallDenseMap<uint32_t, Value, 8> copies;
  Values arguments, parameters;
  for (const LoopValue &own : loop.usedOutside()) {
    arguments.push_back(copies[own.value.index] = function.nodes.append(function[own.value]));
    parameters.push_back(createParameter(function, function.typeOf(own.value), exit));
  }
  code.open(exit);
  code.splitEdge(loop.exit);
  function[exit].parameters = function.addValues(parameters);

  const auto redirect = [&](std::span<Value> list) {
    for (Value &value : list)
      value = copies.lookup_or(value.index, value);
  };
  for (const ScalarLoop::Block &block : loop.blocks) {
    redirect(function[block.id].parameters.of(function.values));
    redirect(function[block.id].code.of(function.schedule));
    for (const Value node : function.code(block.id))
      redirect(function.operands(node));
    for (const EdgeId edge : function.successors(block.id))
      redirect(function.arguments(edge));
  }
  function[loop.exit].arguments = function.addValues(arguments);
  for (const auto [own, parameter] : llvm::zip_equal(loop.usedOutside(), parameters))
    function.replace(own.value, parameter);
  return exit;
}

} // namespace

Trial::Cost costOfStage(ScalarLoop &loop, Stage stage, Trial &trial) {
  Sketch sketch(loop.function);
  Values results;
  const BlockId header = StageWriter(loop, sketch).sketch(stage, results);
  Trial::Cost cost = trial.costOf(sketch.blocks(), header, results);
  if (!header)
    std::swap(cost.once, cost.each);
  return cost;
}

void writeStages(ScalarLoop &loop, const Stages &stages) {
  Function &function = loop.function;
  Composer code;
  code.attach(function);
  code.open(function.addBlock());
  code.setLocation(function[function.terminator(loop.shape.latch.block)].location);
  function[loop.shape.entry.edge].to = code.block();
  function[loop.shape.entry.edge].arguments = {};

  StageWriter writer(loop, code);
  writer.write(stages);
  if (const std::optional<Values> results = writer.finish()) {
    code.jump({}, *results);
    const EdgeId onward = firstEdgeOf(function, code.block());
    const BlockId exit = closeLoop(loop, code);
    function[onward].to = exit;
  }
  function.source->loops[loop.shape.header.index] = {.isVectorized = true};
  for (uint32_t unrolling = loop.pragmas.unrolling; const BlockId header : writer.headers)
    function.source->loops[header.index] = {.unrolling = std::exchange(unrolling, 0), .isVectorized = true};
}

} // namespace pleat::optimize

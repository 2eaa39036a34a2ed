// Widens a narrow counter that is extended to index memory, if it cannot wrap.
//
//   header(%i: i32):                    header(%w: i64):
//     load %p + (sext %i)       ->        %i = trunc nsw %w
//     %next = add nsw %i, 1               load %p + (sext %i)
//                                         %wide = add nsw %w, 1
//
// The rewrites then take each extension of such a truncation for the wide counter itself.
#include "optimize/loops/shape.h"

namespace pleat::optimize {
namespace {

class CounterWidening final : public Step {
public:
  using Step::Step;

  bool run() override {
    if (!prepareLoops(function_, flow_))
      return false;
    hasChanged_ = false;
    bench_.conditions.clear();
    for (const BlockId block : function_.order)
      if (flow_.loopOf(block))
        for (const Value value : function_.code(block))
          if (const Node &node = function_[value];
              isOneOf(node.op, {Op::SignExtend, Op::ZeroExtend}) && node.type == program_.pointer)
            findCounters(function_.operand(value, 0), node.op == Op::SignExtend || node.is(Node::Exact),
                         node.op == Op::ZeroExtend, 2);
    insertions_.commit(function_);
    return hasChanged_;
  }

private:
  /// The value's extension may be taken as signed, or as unsigned, or as either.
  void findCounters(Value value, bool maySign, bool mayZero, unsigned depth) {
    const Node node = function_[value];
    if (node.op == Op::Parameter)
      return widen(value, maySign, mayZero);
    maySign &= node.is(Node::NoSignedWrap);
    mayZero &= node.is(Node::NoUnsignedWrap);
    if (depth > 0 && (maySign || mayZero) && isOneOf(node.op, {Op::Add, Op::Sub, Op::Mul, Op::Shl}))
      for (const Value operand : {function_.operand(value, 0), function_.operand(value, 1)})
        findCounters(operand, maySign, mayZero, depth - 1);
  }

  void widen(Value parameter, bool maySign, bool mayZero) {
    const LoopId loop = flow_.loopOf(function_[parameter].block);
    if (!loop)
      return;
    const LoopShape shape(function_, flow_, loop);
    const std::optional<LoopCounter> counter = shape.counterOf(parameter);
    if (!counter)
      return;
    const Node next = function_[counter->next];
    const bool isSigned = maySign && next.is(Node::NoSignedWrap);
    if (!isSigned && !(mayZero && next.is(Node::NoUnsignedWrap)))
      return;
    const bool isNeverNegative = isSigned && counter->step > 0 &&
                                 bench_.conditions.boundsOf(counter->initial, shape.entry.block).least >= 0;
    const uint16_t flags =
        (isSigned ? Node::NoSignedWrap : 0) | (!isSigned || isNeverNegative ? Node::NoUnsignedWrap : 0);
    const Type type = program_.pointer;
    const Value initial =
        function_.create(isSigned ? Op::SignExtend : Op::ZeroExtend, type, {counter->initial});
    const Value wide = createParameter(function_, type, shape.header);
    const int64_t step =
        isSigned ? counter->step
                 : static_cast<int64_t>(function_[function_.operand(counter->next, 1)].unsignedImmediate());
    const Value wideNext = function_.create(Op::Add, type, {wide, function_.constant(type, step)}, 0, flags);
    function_[wideNext].location = next.location;
    function_[wideNext].block = next.block;
    function_[initial].block = shape.entry.block;
    insertions_.atEnd(shape.entry.block, initial);
    insertions_.before(counter->next, wideNext);
    function_.values[function_[shape.header].parameters.first + counter->position] = wide;
    function_.arguments(shape.entry.edge)[counter->position] = initial;
    function_.arguments(shape.latch.edge)[counter->position] = wideNext;
    for (const auto &[narrow, from] : {std::pair(parameter, wide), std::pair(counter->next, wideNext)}) {
      const Range operands = function_.addValues({&from, 1});
      function_[narrow] = {Op::Truncate, flags, next.type, operands, 0, function_[narrow].block, 0};
    }
    insertions_.atStart(shape.header, parameter);
    hasChanged_ = true;
  }

  Insertions insertions_;
  bool hasChanged_ = false;
};

} // namespace

StepPointer createCounterWidening(Workbench &bench) { return std::make_unique<CounterWidening>(bench); }

} // namespace pleat::optimize

// The step `totals`: where each iteration of a loop adds up the lanes of a vector for a total, as one does
// whose inner loop has become a single vector, the lanes get totals of their own.
//
//   loop(%sum):                                       loop(%sums):
//     %next = add (reduce %v with add), %sum    ->      %more = add %sums, %v
//                                                       %next = add (reduce %more with add), %initial
//
// Only the code after the loop needs `%next` then, and `move-code` sinks it there.
#include "optimize/loops/shape.h"
#include "prepare/rewrites.h"

namespace pleat::optimize {
namespace {

class LaneTotals final : public Step {
public:
  using Step::Step;

  bool run() override {
    if (!function_.mayContain(Op::Reduce))
      return false;
    flow_.updateShape(function_);
    bool hasChanged = false;
    for (LoopId id(0); id.index < flow_.loops().size(); ++id.index)
      if (const LoopShape shape(function_, flow_, id); shape.latch.block && shape.loop.isInnermost)
        for (uint32_t position = 0, count = function_[shape.header].parameters.count; position < count;
             ++position)
          hasChanged |= spread(shape, position);
    insertions_.commit(function_);
    return hasChanged;
  }

private:
  bool isUsedWithin(const LoopShape &shape, Value value) const {
    int uses = 0;
    for (const BlockId block : shape.blocks()) {
      for (const Value node : instructionsOf(function_, block))
        uses += static_cast<int>(llvm::count(function_.operands(node), value));
      for (const EdgeId edge : function_.successors(block))
        uses += shape.contains(function_[edge].to)
                    ? static_cast<int>(llvm::count(function_.arguments(edge), value))
                    : 0;
    }
    return uses > 1; // The latch passes it on.
  }

  bool spread(const LoopShape &shape, uint32_t position) {
    constexpr size_t maxBlocks = 8;
    const Value total = function_.parametersOf(shape.header)[position],
                next = function_.arguments(shape.latch.edge)[position];
    if (function_[next].op != Op::Add || uses_[total] != 1 ||
        !llvm::is_contained(function_.operands(next), total))
      return false;
    const Value reduced = function_.operand(next, function_.operand(next, 0) == total ? 1 : 0);
    if (!isSumOfLanes(function_[reduced]) || shape.blocks().size() > maxBlocks || isUsedWithin(shape, next))
      return false;
    const Value terms = function_.operand(reduced, 0),
                initial = function_.arguments(shape.entry.edge)[position];
    const Type type = function_.typeOf(terms);
    if (type.element() != function_.typeOf(total))
      return false;
    const Value totals = createParameter(function_, type, shape.header), zeros = function_.constant(type, 0);
    const Value more = function_.create(Op::Add, type, {totals, terms});
    const Value sum = function_.create(Op::Reduce, type.element(), {more}, function_[reduced].immediate);
    for (const Value node : {more, sum}) {
      function_[node].location = function_[next].location;
      insertions_.before(next, node);
    }
    function_[next].operands = function_.addValues(std::array{sum, initial});
    function_[next].flags = 0;
    extend(function_, function_[shape.header].parameters, {&totals, 1});
    extend(function_, function_[shape.entry.edge].arguments, {&zeros, 1});
    extend(function_, function_[shape.latch.edge].arguments, {&more, 1});
    return true;
  }

  Insertions insertions_;
};

} // namespace

StepPointer createLaneTotals(Workbench &bench) { return std::make_unique<LaneTotals>(bench); }

} // namespace pleat::optimize

// Improves the loops of one block that end when a counter reaches a limit.
//
// - `next < limit` becomes `next != limit`, which strength reduction can move to another counter.
// - A parameter that is always one step behind the counter is computed from that.
// - A loop that fills or copies memory becomes a transfer.
// - One that then does nothing goes.
//
//   loop(%i): store 0, %p + 4 * %i
//             branch (slt %next, %n), loop(%next), exit     ->     memset %p, 0, 4 * %n
#include "ir/effects.h"
#include "ir/wrapping.h"
#include "optimize/loops/shape.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/Support/MathExtras.h>

namespace pleat::optimize {
namespace {

class CountedLoops final : public Step {
public:
  using Step::Step;

  bool run() override {
    if (!prepareLoops(function_, flow_))
      return false;
    if (llvm::none_of(flow_.loops(), [](const Loop &loop) { return loop.blocks.count == 1; }))
      return false;
    conditions_.gather();
    hasChanged_ = hasAnalyzed_ = false;
    for (LoopId id(0); id.index < flow_.loops().size(); ++id.index) {
      const LoopShape shape(function_, flow_, id);
      std::optional<ExitTest> exit = shape.loop.blocks.count == 1 ? shape.exitTest() : std::nullopt;
      if (!exit)
        continue;
      if (program_.options.has(Part::Counters)) {
        testForEquality(shape, *exit);
        if (replaceLaggards(shape, exit->counter))
          continue;
      }
      if (exit->comparison != Op::Ne || !program_.options.has(Part::Idioms))
        continue;
      replacedAddresses_.clear();
      replaceStores(shape, *exit);
      removeIfIdle(shape, *exit);
    }
    insertions_.commit(function_);
    return hasChanged_;
  }

private:
  Value beforeLoop(const LoopShape &shape, Op op, Type type, std::initializer_list<Value> operands,
                   uint16_t flags = 0) {
    const Value node = function_.create(op, type, operands, 0, flags);
    function_[node].block = shape.entry.block;
    insertions_.atEnd(shape.entry.block, node);
    hasChanged_ = true;
    return node;
  }

  /// A counter that starts on one side of the limit, and steps by one, meets it before it passes it. The new
  /// test needs no simplifying, and so does not count as a change.
  void testForEquality(const LoopShape &shape, ExitTest &exit) {
    const Op comparison = exit.comparison;
    const int64_t step = exit.counter.step;
    const bool isStrict = isOneOf(comparison, {Op::SLt, Op::ULt, Op::SGt, Op::UGt});
    const Node::Flag neverWraps = isSignedComparison(comparison) ? Node::NoSignedWrap : Node::NoUnsignedWrap;
    if (!exit.testsNext || comparison == Op::Eq || comparison == Op::Ne ||
        step != (isOneOf(comparison, {Op::SLt, Op::ULt, Op::SLe, Op::ULe}) ? 1 : -1) ||
        (!isStrict && (!function_[exit.counter.next].is(neverWraps) ||
                       (step < 0 && neverWraps == Node::NoUnsignedWrap))) ||
        (function_.isConstant(exit.limit) && step < 0) ||
        conditions_.decide(comparison, exit.counter.initial, exit.limit, shape.entry.block) != true)
      return;
    const Type type = function_.typeOf(exit.limit);
    if (!isStrict)
      exit.limit = function_.isConstant(exit.limit)
                       ? function_.constant(type, function_[exit.limit].unsignedImmediate() + step)
                       : beforeLoop(shape, Op::Add, type, {exit.limit, function_.constant(type, step)});
    const bool staysIfTrue = firstEdgeOf(function_, shape.latch.block) == shape.latch.edge;
    const Range operands = function_.addValues(std::array{exit.counter.next, exit.limit});
    function_[exit.test].op = staysIfTrue ? Op::Ne : Op::Eq;
    function_[exit.test].operands = operands;
    exit.comparison = Op::Ne;
  }

  /// Rotation leaves one where the test looks ahead, as `i + 2 <= n` does. Returns whether there was any.
  bool replaceLaggards(const LoopShape &shape, const LoopCounter &counter) {
    bool hasReplaced = false;
    for (uint32_t position = 0; position < function_[shape.header].parameters.count; ++position) {
      const Address ahead = bench_.pointers.split(counter.initial),
                    behind = bench_.pointers.split(function_.arguments(shape.entry.edge)[position]);
      if (function_.arguments(shape.latch.edge)[position] != counter.parameter || ahead.key != behind.key ||
          wrappingSum(behind.offset, counter.step) != ahead.offset)
        continue;
      const Type type = function_.typeOf(counter.parameter);
      const Value sum = function_.create(
          Op::Add, type, {counter.parameter, function_.constant(type, wrappingProduct(counter.step, -1))}, 0,
          function_.isConstant(counter.initial) && counter.step > 0 && behind.offset >= 0
              ? function_[counter.next].flags & Node::NoSignedWrap
              : 0);
      insertions_.atStart(shape.header, sum);
      const Value unused = createParameter(function_, type, shape.header);
      function_.replace(
          std::exchange(function_[shape.header].parameters.of(function_.values)[position], unused), sum);
      hasReplaced = hasChanged_ = true;
    }
    return hasReplaced;
  }

  /// Whether the node extends a counter that never wraps, so that the result steps as the counter does.
  bool extendsCounter(const LoopShape &shape, Value value) const {
    const Node &node = function_[value];
    const std::optional<LoopCounter> counter = isOneOf(node.op, {Op::SignExtend, Op::ZeroExtend})
                                                   ? shape.counterOf(function_.operand(value, 0))
                                                   : std::nullopt;
    if (!counter)
      return false;
    const Node &next = function_[counter->next];
    return (next.is(Node::NoSignedWrap) && (node.op == Op::SignExtend || node.is(Node::Exact))) ||
           (next.is(Node::NoUnsignedWrap) && node.op == Op::ZeroExtend && counter->step > 0);
  }

  /// By how much the value grows in each iteration, if that is a constant.
  std::optional<int64_t> strideOf(const LoopShape &shape, Value value, unsigned depth) const {
    if (shape.isInvariant(value))
      return 0;
    const Node &node = function_[value];
    if (const std::optional<LoopCounter> counter = shape.counterOf(value))
      return llvm::isInt<16>(counter->step) ? std::optional(counter->step) : std::nullopt;
    if (extendsCounter(shape, value))
      return strideOf(shape, function_.operand(value, 0), depth);
    if (depth == 0 || !isOneOf(node.op, {Op::Add, Op::Shl, Op::Mul}))
      return std::nullopt;
    const Value right = function_.operand(value, 1);
    const auto first = strideOf(shape, function_.operand(value, 0), depth - 1),
               second = strideOf(shape, right, depth - 1);
    if (!first || !second || node.op == Op::Add)
      return first && second ? std::optional(*first + *second) : std::nullopt;
    const uint64_t factor = function_[right].unsignedImmediate();
    if (!function_.isConstant(right) || factor > (node.op == Op::Shl ? 8 : 256))
      return std::nullopt;
    return *first * static_cast<int64_t>(node.op == Op::Shl ? 1 << factor : factor);
  }

  /// For a value that has a stride.
  Value inFirstIteration(const LoopShape &shape, Value value) {
    const Node node = function_[value];
    if (shape.isInvariant(value))
      return value;
    if (node.op == Op::Parameter)
      return shape.counterOf(value)->initial;
    const Value left = inFirstIteration(shape, function_.operand(value, 0));
    if (node.operands.count == 1)
      return beforeLoop(shape, node.op, node.type, {left});
    const Value right = inFirstIteration(shape, function_.operand(value, 1));
    return beforeLoop(shape, node.op, node.type, {left, right},
                      node.op == Op::Add ? node.flags & Node::Indexes : 0);
  }

  bool mayCall(std::string_view name) const {
    const SourceAttributes &attributes = *function_.source->attributes;
    return program_.target.machine().hasLibrary && program_.target.machine().bank.addressSpace == 0 &&
           !attributes.has("no-builtins") && !attributes.has("no-builtin-" + std::string(name)) &&
           program_.symbol(function_.symbol).name != name;
  }

  /// The byte that a value is made of, or none.
  Value byteOf(const LoopShape &shape, Value value) {
    if (function_.typeOf(value) == i8)
      return shape.isInvariant(value) ? value : Value();
    if (!function_.isConstant(value))
      return {};
    const std::vector<uint8_t> bytes = function_.bytesOf(value);
    return llvm::all_equal(bytes) ? function_.constant(i8, bytes[0]) : Value();
  }

  void replaceStores(const LoopShape &shape, const ExitTest &exit) {
    constexpr unsigned maxAddressDepth = 4, maxAccesses = 8;
    Values accesses;
    for (const Value value : function_.code(shape.header)) {
      const Node &node = function_[value];
      if (isOneOf(node.op, {Op::Load, Op::Store}) && isPlainAccess(node))
        accesses.push_back(value);
      else if (effectsOf(node).any(~Effects::Terminates))
        return;
    }
    const LoopCounter &counter = exit.counter;
    if (accesses.size() > maxAccesses || !exit.testsNext ||
        function_.typeOf(exit.limit).bits() > program_.pointer.bits())
      return;
    for (const Value store : accesses) {
      if (function_[store].op != Op::Store)
        continue;
      const Value value = function_.operand(store, 0), address = function_.operand(store, 1);
      const int64_t size = function_.typeOf(value).bytes();
      // The counter's distance from its limit is then the count, or the number of bytes.
      const bool countsBytes = counter.step == size && function_.typeOf(exit.limit) == program_.pointer &&
                               function_[counter.next].is(Node::InBounds);
      if (function_.typeOf(value).bits() != 8 * size || strideOf(shape, address, maxAddressDepth) != size ||
          (!countsBytes && counter.step != 1 && counter.step != -1))
        continue;
      const bool copies = function_[value].op == Op::Load && uses_[value] == 1 &&
                          llvm::is_contained(accesses, value) &&
                          strideOf(shape, function_.operand(value, 0), maxAddressDepth) == size;
      const Value byte = copies ? Value() : byteOf(shape, value);
      if ((!copies && !byte) || !mayCall(copies ? "memcpy" : "memset") ||
          !standsAlone(store, copies ? value : Value(), accesses))
        continue;
      const Type type = function_.typeOf(exit.limit), pointer = program_.pointer;
      // The loop runs at least once, so a distance of 0 in a narrow counter stands for all its values.
      Value bytes = counter.step < 0 ? beforeLoop(shape, Op::Sub, type, {counter.initial, exit.limit})
                                     : beforeLoop(shape, Op::Sub, type, {exit.limit, counter.initial});
      if (type != pointer) {
        bytes = beforeLoop(shape, Op::ZeroExtend, pointer,
                           {beforeLoop(shape, Op::Add, type, {bytes, function_.constant(type, -1)})});
        bytes = beforeLoop(shape, Op::Add, pointer, {bytes, function_.constant(pointer, 1)});
      }
      if (!countsBytes)
        bytes = beforeLoop(shape, Op::Mul, pointer, {bytes, function_.constant(pointer, size)});
      const Value to = inFirstIteration(shape, address),
                  from = copies ? inFirstIteration(shape, function_.operand(value, 0)) : byte;
      const uint64_t alignment =
          std::min(function_[store].alignment(), function_[copies ? value : store].alignment());
      const Value transfer = beforeLoop(shape, copies ? Op::MemCopy : Op::MemSet, Type(), {to, from, bytes},
                                        std::countr_zero(alignment));
      function_[transfer].location = function_[store].location;
      function_.replace(store, value);
      replacedAddresses_.push_back(address);
    }
  }

  /// Whether nothing else in the loop touches what the store writes, or writes what the load reads.
  bool standsAlone(Value store, Value load, const Values &accesses) {
    if (!std::exchange(hasAnalyzed_, true))
      bench_.pointers.analyze();
    const auto mayMeet = [&](Value one, Value other) {
      Location first = bench_.pointers.locationOf(one), second = bench_.pointers.locationOf(other);
      second.key = ~first.key; // Their offsets say nothing across iterations.
      return bench_.pointers.mayAlias(first, second);
    };
    return llvm::none_of(accesses, [&](Value other) {
      const Op op = function_[other].op;
      return other != store && op != Op::Alias &&
             (mayMeet(store, other) || (load && op == Op::Store && mayMeet(load, other)));
    });
  }

  /// The counter reaches every value, or the source has promised that the loop ends.
  void removeIfIdle(const LoopShape &shape, const ExitTest &exit) {
    const LoopCounter &counter = exit.counter;
    const Node &next = function_[counter.next];
    if (counter.step % 2 == 0 && !next.is(Node::InBounds) && !next.is(Node::NoSignedWrap) &&
        !next.is(Node::NoUnsignedWrap))
      return;
    llvm::SmallDenseMap<uint32_t, int32_t, 16> usesWithin;
    for (const Value value : instructionsOf(function_, shape.header)) {
      if (function_[value].op != Op::Branch && hasSideEffects(function_[value]))
        return;
      for (const Value operand : function_.operands(value))
        ++usesWithin[operand.index];
    }
    for (const Value argument : function_.arguments(shape.latch.edge))
      ++usesWithin[argument.index];
    // A store that has been replaced is an alias of its value, and has lost its address.
    for (const Value address : replacedAddresses_)
      ++usesWithin[address.index];
    const Value last = exit.testsNext ? counter.next : counter.parameter;
    const auto isUsedOutside = [&](Value value) {
      return value != last && !function_.typeOf(value).isNone() &&
             uses_[value] > usesWithin.lookup(value.index);
    };
    if (llvm::any_of(function_.parametersOf(shape.header), isUsedOutside) ||
        llvm::any_of(instructionsOf(function_, shape.header), isUsedOutside))
      return;
    // One iteration is left, whose values nothing needs. Without the limit's origin it could not stand for a
    // pointer.
    const Value distance = beforeLoop(shape, Op::Sub, next.type, {exit.limit, counter.initial});
    const Type type = function_.typeOf(distance);
    Value start = beforeLoop(shape, Op::Add, type, {counter.initial, distance},
                             function_[counter.next].flags & Node::Indexes);
    if (exit.testsNext)
      start = beforeLoop(shape, Op::Add, type, {start, function_.constant(type, -counter.step)},
                         function_[counter.next].flags & Node::Indexes);
    function_.arguments(shape.entry.edge)[counter.position] = start;
    for (const Value bind : function_.code(shape.header))
      if (function_[bind].op == Op::Bind)
        insertions_.atEnd(shape.header, bench_.notes.forget(bind));
    keepOnlyEdge(function_, shape.header, exit.exit);
  }

  Conditions &conditions_ = bench_.conditions;
  Insertions insertions_;
  Values replacedAddresses_;
  bool hasChanged_ = false, hasAnalyzed_ = false;
};

} // namespace

StepPointer createCountedLoops(Workbench &bench) { return std::make_unique<CountedLoops>(bench); }

} // namespace pleat::optimize

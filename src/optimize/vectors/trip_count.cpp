// How often a loop runs. Its test is at the bottom, so that is at least once.
#include "optimize/vectors/lanewise.h"
#include "optimize/vectors/scalar_loop.h"
#include "optimize/vectors/trial.h"

#include <llvm/Support/MathExtras.h>

namespace pleat::optimize {
namespace {

bool isStrictOrder(Op comparison) { return isOneOf(comparison, {Op::SLt, Op::ULt, Op::SGt, Op::UGt}); }

/// Whether the tested value might pass the limit by wrapping round.
bool mayWrapPast(const ScalarLoop &loop, Value tested) {
  const Function &function = loop.function;
  const Op comparison = loop.trips.comparison;
  const int64_t step = loop.trips.tested.stride;
  if ((step == 1 || step == -1) && (comparison == Op::Ne || isStrictOrder(comparison)))
    return false;
  const auto counter =
      loop.shape.counterOf(function[tested].op == Op::Add ? function.operand(tested, 0) : tested);
  if (!counter || (tested != counter->next && tested != counter->parameter))
    return true;
  const Node &next = function[counter->next];
  return !(next.is(Node::NoSignedWrap) && !isUnsignedComparison(comparison)) &&
         !((next.is(Node::InBounds) || (next.is(Node::NoUnsignedWrap) && step > 0)) &&
           !isSignedComparison(comparison));
}

} // namespace

Obstacle countTrips(ScalarLoop &loop) {
  constexpr Obstacle uncounted = "its trip count is not known when it starts";
  const Function &function = loop.function;
  const LoopShape &shape = loop.shape;
  TripCount &trips = loop.trips;
  const Value test = function.operand(function.terminator(shape.latch.block), 0);
  if (!isIntegerComparison(function[test].op))
    return uncounted;
  const bool staysIfTrue = firstEdgeOf(function, shape.latch.block) == shape.latch.edge;
  trips.comparison = staysIfTrue ? function[test].op : *invertedComparison(function[test].op);
  Value tested = function.operand(test, 0);
  trips.limit = function.operand(test, 1);
  if (shape.isInvariant(tested)) {
    std::swap(tested, trips.limit);
    trips.comparison = *withSwappedOperands(trips.comparison);
  }
  const Type type = function.typeOf(tested);
  if (!shape.isInvariant(trips.limit) || !isLaneInMemory(type) ||
      type.bits() > loop.bench.program.pointer.bits())
    return uncounted;
  trips.tested = loop.forms.of(tested);
  const int64_t step = trips.tested.stride;
  const bool goesUp = isOneOf(trips.comparison, {Op::SLt, Op::SLe, Op::ULt, Op::ULe});
  if (!trips.tested.varying.empty() || step == 0 || !llvm::isInt<32>(step) || trips.comparison == Op::Eq ||
      (trips.comparison != Op::Ne && goesUp != (step > 0)))
    return uncounted;
  trips.distance =
      step > 0 ? loop.forms.differenceOf(trips.limit, tested) : loop.forms.differenceOf(tested, trips.limit);
  if (!trips.distance.varying.empty())
    return uncounted;
  trips.mayWrap = mayWrapPast(loop, tested);
  return nullptr;
}

void boundTrips(ScalarLoop &loop) {
  TripCount &trips = loop.trips;
  if (trips.distance.fixed.empty()) {
    Sketch sketch(loop.function);
    Values conditions;
    const Value count = writeTripCount(loop, sketch, conditions);
    if (loop.function.isConstant(count) && !loop.function.isConstant(count, 0)) {
      trips.most = loop.function[count].unsignedImmediate();
      trips.isExact = true;
      return;
    }
  }
  uint64_t farthest = llvm::maxUIntN(loop.function.typeOf(trips.limit).bits());
  if (const auto interval = loop.intervalOf(trips.distance.fixed, trips.distance.constant);
      interval && interval->least >= 0)
    farthest = std::min<uint64_t>(farthest, interval->most);
  trips.most = llvm::SaturatingAdd<uint64_t>(farthest / std::abs(trips.tested.stride),
                                             trips.comparison == Op::Ne ? 1 : 2);
}

Value writeTripCount(ScalarLoop &loop, Composer &code, Values &conditions) {
  Function &function = loop.function;
  const TripCount &trips = loop.trips;
  const Type type = function.typeOf(trips.limit), pointer = loop.bench.program.pointer;
  const int64_t size = std::abs(trips.tested.stride);
  const auto inSteps = [&](Value distance) {
    return std::has_single_bit<uint64_t>(size)
               ? code.binary(Op::LShr, distance, std::countr_zero<uint64_t>(size))
               : code.binary(Op::UDiv, distance, size);
  };
  const auto require = [&](Op comparison, Value left, Value right) {
    conditions.push_back(computeLanes(code, comparison, i1, {left, right}));
  };
  const auto distanceLess = [&](int64_t less) {
    return loop.sumOf(trips.distance.fixed,
                      static_cast<int64_t>(static_cast<uint64_t>(trips.distance.constant) - less), type,
                      code);
  };
  if (trips.comparison == Op::Ne) {
    // The distance of a counter that starts at 0 is its limit less one, which the first step makes up for.
    if (size == 1 && (type == pointer || trips.most <= llvm::maxUIntN(type.bits())))
      return code.resize(distanceLess(-1), pointer, Op::ZeroExtend);
    const Value distance = distanceLess(0), repeats = inSteps(distance);
    if (trips.mayWrap)
      require(Op::Eq, scaled(code, repeats, size), distance);
    return code.binary(Op::Add, code.resize(repeats, pointer, Op::ZeroExtend), 1);
  }
  const bool isSigned = isSignedComparison(trips.comparison), isUp = trips.tested.stride > 0;
  const int64_t strictness = isStrictOrder(trips.comparison) ? 1 : 0;
  require(trips.comparison, loop.sumOf(trips.tested.fixed, trips.tested.constant, type, code), trips.limit);
  if (trips.mayWrap) {
    const uint64_t end = isSigned ? (isUp ? llvm::maxIntN(type.bits()) : llvm::minIntN(type.bits()))
                         : isUp   ? -1
                                  : 0;
    require(isSigned ? (isUp ? Op::SLe : Op::SGe) : (isUp ? Op::ULe : Op::UGe), trips.limit,
            function.constant(
                type, static_cast<int64_t>(isUp ? end - (size - strictness) : end + (size - strictness))));
  }
  return code.binary(Op::Add, code.resize(inSteps(distanceLess(strictness)), pointer, Op::ZeroExtend), 2);
}

void writeWrapChecks(ScalarLoop &loop, Value trips, Composer &code, Values &conditions) {
  for (const auto &[value, extension, stride] : loop.forms.assumptions) {
    const Value first = loop.valueIn(loop.function.constant(code.typeOf(trips), 0), value, code);
    const Value travel =
        scaled(code, code.resize(code.binary(Op::Add, trips, -1), i64, Op::ZeroExtend), stride);
    const Value last = computeLanes(code, Op::Add, i64, {code.resize(first, i64, extension), travel});
    const Value wrapped = code.resize(code.resize(last, code.typeOf(first), extension), i64, extension);
    conditions.push_back(code.compare(Op::Eq, wrapped, last));
  }
}

} // namespace pleat::optimize

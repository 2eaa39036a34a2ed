// Whether a loop's accesses may run for several iterations at once.
//
// In vector code, an access is done for all lanes before the next access is done for any. So the first of two
// accesses, in a later iteration, overtakes the second in an earlier one. If one of them stores, they must
// not touch the same bytes. That is shown from their objects or types, from their addresses, or at run time.
#include "optimize/vectors/lanewise.h"
#include "optimize/vectors/scalar_loop.h"

#include <llvm/Support/MathExtras.h>

namespace pleat::optimize {
namespace {

constexpr size_t maxChecks = 10, maxDemandedChecks = 48;
constexpr unsigned never = Type::maxLanes;

using Interval = ScalarLoop::Interval;

/// All the overlaps between two bases share a check. Where they step together it is of their distance alone.
struct OverlapCheck {
  uint32_t one, other;
  bool isOfDistance;
  /// The distances from the one base to the other that are too close, or what each touches in an iteration.
  Interval first, second = {};
};

/// The bytes that the access may touch in an iteration, from its base. Nothing if they are very many.
std::optional<Interval> reachOf(ScalarLoop &loop, const LoopAccess &access) {
  constexpr int64_t maxReach = 1 << 20;
  const auto starts = loop.intervalOf(access.address.varying, access.address.constant);
  if (!starts || starts->most - starts->least > maxReach)
    return std::nullopt;
  return Interval{starts->least, starts->most + access.type.bytes() - 1};
}

bool stepTogether(const LoopAccess &one, const LoopAccess &other) {
  return one.address.stride == other.address.stride && one.address.varying.empty() &&
         other.address.varying.empty();
}

llvm::SmallVector<OverlapCheck, 8> checksFor(ScalarLoop &loop, unsigned lanes) {
  llvm::SmallVector<OverlapCheck, 8> checks;
  for (const Overlap &overlap : loop.overlaps) {
    const LoopAccess &first = loop.accesses[overlap.first], &second = loop.accesses[overlap.second];
    OverlapCheck check{first.base, second.base, stepTogether(first, second), *reachOf(loop, first),
                       *reachOf(loop, second)};
    if (check.isOfDistance) {
      const int64_t near = first.address.stride * overlap.leastDistance,
                    far = first.address.stride * (lanes - 1);
      check.first = {check.first.least - check.second.most + std::min(near, far),
                     check.first.most - check.second.least + std::max(near, far)};
    }
    if (check.one > check.other) {
      std::swap(check.one, check.other);
      if (check.isOfDistance)
        check.first = {-check.first.most, -check.first.least};
      else
        std::swap(check.first, check.second);
    }
    OverlapCheck *known = llvm::find_if(checks, [&](const OverlapCheck &each) {
      return each.one == check.one && each.other == check.other && each.isOfDistance == check.isOfDistance &&
             check.one != check.other;
    });
    if (known == checks.end())
      known = &checks.emplace_back(check);
    for (const auto member : {&OverlapCheck::first, &OverlapCheck::second})
      known->*member = {std::min((known->*member).least, (check.*member).least),
                        std::max((known->*member).most, (check.*member).most)};
  }
  return checks;
}

class DependenceFinder {
public:
  explicit DependenceFinder(ScalarLoop &loop) : loop_(loop), function_(loop.function) {}

  Obstacle run() {
    loop_.overlaps.clear();
    loop_.mostLanes = loop_.mostQuickLanes = never;
    for (LoopAccess &access : loop_.accesses)
      access.mayBeOverwritten = false;
    for (uint32_t later = 1; later < loop_.accesses.size(); ++later)
      for (uint32_t earlier = 0; earlier < later; ++earlier)
        if (const Obstacle obstacle = examine(earlier, later))
          return obstacle;
    return checksFor(loop_, 2).size() > (loop_.pragmas.demandsVectors() ? maxDemandedChecks : maxChecks)
               ? "too many of its pointers may overlap"
               : nullptr;
  }

private:
  static constexpr Obstacle dependent = "an access depends on one of the iteration before";

  bool mayShareObject(const LoopAccess &one, const LoopAccess &other) const {
    Pointers &pointers = loop_.bench.pointers;
    Location first = pointers.locationOf(one.node), second = pointers.locationOf(other.node);
    second.key = ~first.key; // Their offsets say nothing across iterations.
    return function_[one.node].access().isInOtherSpace == function_[other.node].access().isInOtherSpace &&
           pointers.mayAlias(first, second);
  }

  /// A pragma's promise does not cover the arrays declared in the loop, of which each iteration needs its
  /// own.
  bool isPromised(const Overlap &overlap) const {
    const auto mayBePrivate = [&](uint32_t index) {
      const LoopAccess &access = loop_.accesses[index];
      const Origin origin = loop_.bench.pointers.locationOf(access.node).origin;
      return access.address.stride == 0 && (origin.is(Origin::Kind::Stack) || origin.is(Origin::Kind::Any));
    };
    return loop_.pragmas.isParallel && overlap.leastDistance != 0 &&
           !(mayBePrivate(overlap.first) && mayBePrivate(overlap.second));
  }

  Obstacle examine(uint32_t earlier, uint32_t later) {
    const LoopAccess &one = loop_.accesses[earlier], &other = loop_.accesses[later];
    if ((!one.stores && !other.stores) || one.group == other.group || !mayShareObject(one, other))
      return nullptr;
    Overlap overlap{earlier, later, 1};
    if (loop_.groups[one.group].position > loop_.groups[other.group].position) {
      const unsigned from = loop_.values[one.position].block, to = loop_.values[other.position].block;
      const bool mayBothRun = from == to || (loop_.blocks[to].ancestors >> from & 1) != 0;
      overlap = {later, earlier, mayBothRun ? 0U : 1U};
    }
    const LoopAccess &first = loop_.accesses[overlap.first], &second = loop_.accesses[overlap.second];
    const auto limitLanes = [&](unsigned distance) {
      loop_.accesses[earlier].mayBeOverwritten = loop_.accesses[later].mayBeOverwritten = true;
      loop_.mostLanes = std::min(loop_.mostLanes, std::bit_floor(distance));
      return distance < 2 ? dependent : nullptr;
    };
    if (first.base == second.base && stepTogether(first, second)) {
      noteForwarding(first, second);
      noteForwarding(second, first);
      return limitLanes(firstMeeting(first, second, overlap.leastDistance));
    }
    if (isPromised(overlap))
      return limitLanes(never);
    constexpr uint64_t plentyOfLanes = 64;
    const unsigned apart = firstMeetingInColumns(first, second, overlap.leastDistance);
    if (apart >= std::min(loop_.trips.most, plentyOfLanes))
      return limitLanes(apart);
    if (!reachOf(loop_, first) || !reachOf(loop_, second))
      return apart > 1 ? limitLanes(apart) : "an indexed access may overlap another";
    if (areSameTerms(function_, first.address.fixed, second.address.fixed)) {
      if (llvm::isUInt<28>(loop_.trips.most) && !meetWithin(first, second, loop_.trips.most))
        return nullptr;
      if (loop_.trips.isExact || meetWithin(first, second, 2))
        return limitLanes(apart);
    }
    loop_.overlaps.push_back(overlap);
    return nullptr;
  }

  /// The least number of iterations by which `first` can be ahead and touch bytes of `second`.
  static unsigned firstMeeting(const LoopAccess &first, const LoopAccess &second, unsigned least) {
    const int64_t stride = std::abs(first.address.stride),
                  gap = second.address.constant - first.address.constant;
    // They meet if the first has moved by more than `low`, and less than `high`.
    int64_t low = gap - first.type.bytes(), high = gap + second.type.bytes();
    if (first.address.stride < 0)
      std::tie(low, high) = std::pair(-high, -low);
    const int64_t distance =
        std::max<int64_t>(least, stride == 0 ? 0 : llvm::divideFloorSigned(low, stride) + 1);
    return low < distance * stride && distance * stride < high ? std::min<int64_t>(distance, never) : never;
  }

  /// The same for addresses that may also differ by whole rows, as a[x][i] and a[y][i] do.
  unsigned firstMeetingInColumns(const LoopAccess &first, const LoopAccess &second, unsigned least) const {
    constexpr uint64_t maxRow = 1 << 13;
    Linear::Terms difference = first.address.fixed;
    for (const Linear::Term &term : second.address.fixed)
      addTerm(function_, difference,
              {term.value, term.extension, static_cast<int64_t>(-static_cast<uint64_t>(term.factor))});
    uint64_t row = maxRow;
    for (const Linear::Term &term :
         llvm::concat<const Linear::Term>(difference, first.address.varying, second.address.varying))
      row = llvm::MinAlign(row, term.factor);
    if (first.address.stride != second.address.stride)
      row = llvm::MinAlign(row, first.address.stride - second.address.stride);
    for (unsigned distance = least; distance <= row / llvm::MinAlign(row, first.address.stride); ++distance)
      if (const uint64_t ahead =
              (first.address.constant + first.address.stride * distance - second.address.constant) &
              (row - 1);
          ahead < second.type.bytes() || ahead + first.type.bytes() > row)
        return distance;
    return never;
  }

  /// For accesses with the same fixed terms.
  bool meetWithin(const LoopAccess &first, const LoopAccess &second, uint64_t trips) const {
    const auto sweptBy = [&](const LoopAccess &access) {
      const Interval reach = *reachOf(loop_, access);
      const int64_t travel = access.address.stride * static_cast<int64_t>(trips - 1);
      return Interval{reach.least + std::min<int64_t>(travel, 0), reach.most + std::max<int64_t>(travel, 0)};
    };
    const Interval one = sweptBy(first), other = sweptBy(second);
    return one.least <= other.most && other.least <= one.most;
  }

  /// A processor hands a load what a recent store wrote only if that store has all of it.
  void noteForwarding(const LoopAccess &load, const LoopAccess &store) {
    constexpr unsigned recent = 32;
    if (const unsigned distance = firstMeeting(load, store, 1); !load.stores && distance < recent)
      loop_.mostQuickLanes = std::min(loop_.mostQuickLanes, distance & -distance);
  }

  ScalarLoop &loop_;
  const Function &function_;
};

} // namespace

Obstacle findDependences(ScalarLoop &loop) { return DependenceFinder(loop).run(); }

void writeOverlapChecks(ScalarLoop &loop, unsigned lanes, Value trips, std::span<const Value> bases,
                        Composer &code, Values &conditions) {
  Function &function = loop.function;
  const Type pointer = code.typeOf(trips);
  for (const OverlapCheck &check : checksFor(loop, lanes)) {
    // The distance is too close if, less the least such distance, it is at most the width of that interval.
    const Interval close = check.isOfDistance ? check.first
                                              : Interval{check.first.least - check.second.most,
                                                         check.first.most - check.second.least};
    const auto strideOf = [&](uint32_t base) {
      return check.isOfDistance ? 0 : loop.accesses[loop.bases[base]].address.stride;
    };
    const int64_t one = strideOf(check.one), other = strideOf(check.other);
    const auto afterTravel = [&](Value start, int64_t stride, int64_t constant) {
      const Value sum = computeLanes(code, Op::Add, pointer, {start, scaled(code, trips, stride)});
      return code.binary(Op::Add, sum, constant - stride);
    };
    const Value shifted = afterTravel(code.binary(Op::Sub, bases[check.other], bases[check.one]),
                                      std::max<int64_t>(other, 0) - std::min<int64_t>(one, 0), -close.least);
    const Value width =
        afterTravel(function.constant(pointer, 0), std::abs(one) + std::abs(other), close.most - close.least);
    conditions.push_back(computeLanes(code, Op::UGt, i1, {shifted, width}));
  }
}

} // namespace pleat::optimize

#include "optimize/vectors/plan.h"

#include "optimize/vectors/lanewise.h"

#include <llvm/Support/MathExtras.h>

namespace pleat::optimize {
namespace {

/// Vector code must cost at most this share of the scalar code's cost. A total that is taken in order waits
/// for each addition either way, so that loop must gain more.
constexpr float worthwhile = 0.8F, worthwhileInOrder = 0.6F;
/// Trials take time, so a gain as large as this is taken without looking further.
constexpr float clearlyWorthwhile = 0.5F;
/// No value fills more registers than this, before interleaving and after it.
constexpr unsigned maxRegisters = 4, maxInterleavedRegisters = 8;
constexpr unsigned maxInterleaving = 4, maxLanes = 2048;
/// A body grows to about this cost, at which the loop's own instructions hardly count.
constexpr float interleavedCost = 440;
/// Fewer lanes leave too few iterations for a second stage. A body too large to be interleaved needs twice as
/// many.
constexpr unsigned leastLanesForTwoStages = 16;
/// What it costs to enter a stage and to leave it.
constexpr float stageCost = 40;
/// What a loop's step and test cost, and the least that an operation does, as one instruction may do two.
constexpr float loopCost = 20, leastOperationCost = 7;
/// With fewer operations than this for each access that no instruction does, a trial is not worth its time.
constexpr ptrdiff_t operationsForEachLoneAccess = 6;
/// How far a scalar loop usually is above the least that it could cost.
constexpr float usualOverLeast = 2;

class Planner {
public:
  Planner(ScalarLoop &loop, Trial &trial, Plan &plan)
      : loop_(loop), pragmas_(loop.pragmas), trial_(trial), plan_(plan) {}

  Obstacle run() {
    const uint64_t trips = loop_.trips.most - (loop_.readsAhead ? 1 : 0);
    const bool isDemanded = pragmas_.demandsVectors();
    mostLanes_ = std::min({loop_.mostLanes, isDemanded ? maxLanes : loop_.mostQuickLanes, maxLanes});
    if (mostLanes_ < 2)
      return "its loads would wait for the stores just before them";
    if (trips < 2)
      return "it runs too few times";
    mostLanes_ = std::bit_floor(std::min<uint64_t>(mostLanes_, trips));
    const bool favoursSize = loop_.function.attributes.optimizesForSize && !isDemanded;
    if (favoursSize && (!loop_.trips.isExact || !loop_.overlaps.empty() || !loop_.forms.assumptions.empty() ||
                        loop_.readsAhead))
      return "the function favours size, and the scalar loop would have to stay";
    if (favoursSize)
      mostLanes_ = llvm::MinAlign(mostLanes_, trips);
    const auto laneByLane = llvm::count_if(
        loop_.groups, [&](const AccessGroup &group) { return !hasInstructionFor(group, group.isMasked); });
    if (!isDemanded && operationsForEachLoneAccess * laneByLane > operationCount())
      return "the processor would make its accesses one lane at a time";
    chooseLanes(laneByLane != 0);
    if (plan_.lanes < 2 || (!isDemanded && !pays()))
      return "vectors would not be faster";
    if (!favoursSize)
      chooseInterleaving();
    plan_.stages = {{plan_.lanes * plan_.interleaving}};
    chooseRemainder(plan_.stages[0].lanes);
    return nullptr;
  }

private:
  bool has(Recurrence::Kind kind) const {
    return llvm::any_of(loop_.recurrences, [&](const Recurrence &each) { return each.kind == kind; });
  }

  float scalarCost() {
    if (scalarCost_ == 0) {
      const auto blocks =
          llvm::to_vector<4>(llvm::map_range(loop_.blocks, [](const auto &block) { return block.id; }));
      Values results;
      for (const LoopValue &own : loop_.usedOutside())
        results.push_back(own.value);
      // A branch that depends on the data is often mispredicted.
      constexpr float misprediction = 15;
      const auto branches = llvm::count_if(llvm::drop_end(blocks), [&](BlockId each) {
        return terminatorOf(loop_.function, each) == Op::Branch;
      });
      scalarCost_ = trial_.costOf(blocks, loop_.shape.header, results).each +
                    misprediction * static_cast<float>(branches);
    }
    return scalarCost_;
  }

  ptrdiff_t operationCount() const {
    return llvm::count_if(loop_.values, [&](const LoopValue &own) {
      const Op op = loop_.function[own.value].op;
      return own.access != LoopValue::none ||
             (own.neededBits != 0 && op != Op::Parameter && !resizesInteger(op));
    });
  }
  /// An estimate from below, which often spares a trial.
  float leastScalarCost() const { return leastOperationCost * static_cast<float>(operationCount()); }
  bool beatsScalar(float cost, float share) {
    return cost < share * leastScalarCost() || cost < share * (scalarCost() - loopCost);
  }

  bool hasInstructionFor(const AccessGroup &group, bool isMasked) {
    const LoopAccess &access = loop_.accesses[group.members[0]];
    const bool isIndexed = group.shape == AccessGroup::Shape::Indexed;
    if (!isIndexed && (!isMasked || group.shape == AccessGroup::Shape::Uniform))
      return true;
    const auto [load, store] = loop_.function[access.node].access().isInOtherSpace
                                   ? std::pair(Op::BankLoad, Op::BankStore)
                               : isIndexed ? std::pair(Op::Gather, Op::Scatter)
                                           : std::pair(Op::MaskedLoad, Op::MaskedStore);
    return trial_.hasRuleFor(access.stores ? store : load, access.type);
  }

  Trial::Cost costOf(Stage stage) {
    const auto [known, isNew] = costs_.try_emplace(2 * stage.lanes + stage.isMasked);
    return isNew ? known->second = costOfStage(loop_, stage, trial_) : known->second;
  }
  /// Without the loop's own instructions, which unrolling would save as well.
  float costOfLane(unsigned lanes) { return (costOf({lanes}).each - loopCost) / static_cast<float>(lanes); }

  /// It tries from as many as the narrowest values fill a register with, down to as many as the widest do.
  void chooseLanes(bool takesLanesApart) {
    if (pragmas_.lanes != 0) {
      plan_.lanes = std::min(std::bit_floor(pragmas_.lanes), mostLanes_);
      return;
    }
    const unsigned bits = trial_.registerBits(), least = std::max(bits / loop_.widestBits, 2U);
    const unsigned most = std::min({std::max(bits / loop_.narrowestBits, least),
                                    (takesLanesApart ? 1 : maxRegisters) * least, mostLanes_});
    plan_.lanes = most;
    for (unsigned lanes = most / 2;
         lanes >= least && !beatsScalar(costOfLane(plan_.lanes), clearlyWorthwhile) &&
         costOfLane(lanes) < costOfLane(plan_.lanes);
         lanes /= 2)
      plan_.lanes = lanes;
  }

  bool pays() {
    constexpr uint64_t usualTrips = 128;
    const auto trips =
        static_cast<float>(std::min(loop_.trips.most, std::max<uint64_t>(usualTrips, 4 * plan_.lanes)));
    const float checks = loop_.overlaps.empty() && loop_.trips.isExact ? 0 : stageCost;
    return beatsScalar(costOfLane(plan_.lanes) + (costOf({plan_.lanes}).once / 2 + checks) / trips,
                       has(Recurrence::Kind::InOrder) ? worthwhileInOrder : worthwhile);
  }

  void chooseInterleaving() {
    unsigned &count = plan_.interleaving;
    const auto isWanted = [&] {
      const unsigned lanes = 2 * count * plan_.lanes;
      if (pragmas_.interleaving != 0)
        return 2 * count <= pragmas_.interleaving;
      return count < maxInterleaving &&
             lanes * loop_.widestBits <= maxInterleavedRegisters * trial_.registerBits() &&
             2 * uint64_t{lanes} <= loop_.trips.most && !has(Recurrence::Kind::InOrder) &&
             costOf({plan_.lanes}).each * static_cast<float>(2 * count) <= interleavedCost;
    };
    while (2 * count * plan_.lanes <= mostLanes_ && isWanted())
      count *= 2;
  }

  bool canMask() const {
    return !loop_.readsAhead && !has(Recurrence::Kind::InOrder) && !has(Recurrence::Kind::Previous) &&
           llvm::all_of(loop_.values, [](const LoopValue &own) {
             return !own.isUsedOutside || own.followsCounters || own.recurrence != LoopValue::none;
           });
  }

  /// How many iterations a stage of so many lanes may leave.
  unsigned mostLeftBy(unsigned lanes) const {
    return loop_.trips.isExact ? (loop_.trips.most - loop_.readsAhead) % lanes : lanes - 1;
  }

  /// The mean cost of what the first stage leaves, if this one comes next. No lanes stands for none.
  float costOfRemainder(unsigned before, Stage stage) {
    const bool isExact = loop_.trips.isExact;
    const unsigned most = mostLeftBy(before), least = isExact ? most : 0;
    // A vector with fewer lanes costs no more than the one that has been tried.
    const Trial::Cost own =
        stage.lanes == 0 ? Trial::Cost() : costOf(stage.isMasked ? stage : Stage{plan_.lanes});
    const float scalar = scalarCost_ != 0 ? scalarCost_ : usualOverLeast * leastScalarCost() + loopCost;
    float sum = 0;
    for (unsigned left = least; left <= most; ++left) {
      const unsigned runs =
          stage.lanes == 0 ? 0 : (left + (stage.isMasked ? stage.lanes - 1 : 0)) / stage.lanes;
      sum += (runs != 0 ? own.once / 2 + stageCost : 0) + own.each * static_cast<float>(runs) +
             scalar * static_cast<float>(left - std::min(left, runs * stage.lanes));
    }
    return sum / static_cast<float>(most - least + 1);
  }

  void chooseRemainder(unsigned lanes) {
    const uint64_t mostLeft = mostLeftBy(lanes);
    if (mostLeft == 0)
      return;
    const Stage masked{static_cast<unsigned>(std::clamp<uint64_t>(std::bit_ceil(mostLeft), 2, plan_.lanes)),
                       true};
    if (pragmas_.masksRemainder == true && canMask())
      return plan_.stages.push_back(masked);
    Stage best{0};
    const auto consider = [&](Stage stage) {
      if (costOfRemainder(lanes, stage) < worthwhile * costOfRemainder(lanes, best))
        best = stage;
    };
    const bool leavesMany = lanes >= (lanes > plan_.lanes ? 1 : 2) * leastLanesForTwoStages;
    if (const unsigned fewer = loop_.trips.isExact ? std::bit_floor(mostLeft)
                               : leavesMany        ? lanes / 4
                                                   : 0;
        fewer >= 2)
      consider({std::min(fewer, plan_.lanes)});
    if (!pragmas_.masksRemainder && mostLeft > 1 && canMask() &&
        llvm::all_of(loop_.groups, [&](const AccessGroup &group) { return hasInstructionFor(group, true); }))
      consider(masked);
    if (best.lanes != 0)
      plan_.stages.push_back(best);
  }

  ScalarLoop &loop_;
  const SourceLoop &pragmas_;
  Trial &trial_;
  Plan &plan_;
  unsigned mostLanes_ = 0;
  float scalarCost_ = 0;
  llvm::SmallDenseMap<unsigned, Trial::Cost, 8> costs_;
};

} // namespace

Obstacle choosePlan(ScalarLoop &loop, Trial &trial, Plan &plan) { return Planner(loop, trial, plan).run(); }

} // namespace pleat::optimize

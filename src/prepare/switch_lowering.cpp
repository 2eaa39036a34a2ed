// Replaces every Switch by a search tree, balanced by probability, whose leaves are comparisons, bit tests
// and jump tables.
//
//   switch %x: 0 -> a, 1 -> b,              b0: branch (ule %x, 3), b1, b2
//     2 -> c, 3 -> d, 100 -> e,     ->      b1: indirectjump through the table {a, b, c, d}
//     else f                                b2: branch (eq %x, 100), e, f
//
// Cases are grouped into runs, and runs into clusters (switch_clusters.h). A test is left out wherever the
// tests above it, or the way in which the value was computed, already decide it.
#include "ir/builder.h"
#include "prepare/passes.h"
#include "prepare/switch_clusters.h"

#include <llvm/ADT/SmallVector.h>

#include <algorithm>

namespace pleat {
namespace {

constexpr uint32_t defaultSuccessor = 0;
constexpr uint32_t maxLeafClusters = 3;
constexpr unsigned entriesPerCase = 10, entriesPerCaseForSize = 3;
/// How many entries a table may grow by to save its range check, and to save the subtraction.
constexpr int paddingForCheck = 64, paddingForSubtraction = 2;
constexpr float dominantProbability = 0.66F;
/// No case weighs less, so that no probability is 0 / 0 and the tree stays shallow.
constexpr float minWeight = 1e-7F;

struct Bounds {
  CaseNumber low, high;
};

/// A subtree that is yet to be made: `block` must choose among the clusters, knowing that the value is within
/// the bounds.
struct Search {
  BlockId block;
  Range clusters;
  Bounds bounds;
  float defaultWeight;
};

/// Where a new edge leads: to a new block, or else to one of the switch's successors.
struct Destination {
  BlockId block;
  uint32_t successor;
  float weight;
};
Destination toBlock(BlockId block, float weight) { return {block, 0, weight}; }
Destination toSuccessor(uint32_t successor, float weight) { return {BlockId(), successor, weight}; }

class SwitchLowering final : public Pass {
public:
  using Pass::Pass;

  void run() override {
    if (!function_.mayContain(Op::Switch))
      return;
    builder_.attach(function_);
    oldOrder_.swap(function_.order);
    function_.order.clear();
    for (const BlockId block : oldOrder_) {
      if (function_[function_.terminator(block)].op == Op::Switch)
        lower(block);
      else
        function_.order.push_back(block);
    }
  }

private:
  struct Successor {
    Edge edge;
    uint32_t caseCount = 0;
    uint32_t edgeCount = 0;
    uint32_t tablePosition = ~0U; ///< Among the edges of the table being made.
    BlockId forwarder;
  };
  struct Exit {
    EdgeId edge;
    uint32_t successor;
  };

  void lower(BlockId block) {
    const Value node = function_.terminator(block);
    successors_.clear();
    exits_.clear();
    for (const EdgeId edge : function_.successors(block))
      successors_.push_back({function_[edge]});
    builder_.reopen(block);
    builder_.setLocation(function_[node].location);

    value_ = function_.operand(node, 0);
    const Bounds bounds = widenValue(function_.switchCases(node));
    findRuns(function_.switchCases(node), bounds);
    const Edge &fallback = successors_[defaultSuccessor].edge;
    hasDefault_ =
        fallback.to == block || function_[function_.code(fallback.to).front()].op != Op::Unreachable;
    if (runs_.empty()) {
      end(Op::Jump, {}, {{toSuccessor(defaultSuccessor, 1)}});
    } else {
      peelDominantCase();
      const FunctionAttributes &attributes = function_.attributes;
      const unsigned density = attributes.optimizesForSize ? entriesPerCaseForSize : entriesPerCase;
      const bool usesTables = !attributes.avoidsJumpTables && target_.machine().indirectJump != noForm;
      clusters_ = clusterCases(
          runs_, {pointer().bits(), usesTables ? density : 0, target_.machine().leastTableCases});
      search({builder_.block(),
              {0, static_cast<uint32_t>(clusters_.size())},
              bounds,
              hasDefault_ ? std::max(fallback.probability, minWeight) : 0});
    }
    connectExits();
  }

  Type pointer() const { return target_.machine().pointer; }
  Value constant(CaseNumber number) {
    return function_.constant(function_.typeOf(value_), static_cast<int64_t>(number));
  }

  /// Extends a narrow value once, for all the tests, and returns what is known of its size.
  Bounds widenValue(std::span<SwitchCase> cases) {
    const unsigned bits = function_.typeOf(value_).bits();
    const CaseNumber half = CaseNumber{1} << (std::min(bits, 100U) - 1);
    Bounds bounds{-half, half - 1};
    const bool widens = bits < 32 && pointer().bits() >= 32 && (bits != 8 || cases.size() > 2);
    if (widens)
      bounds = {0, 2 * half - 1};
    const Node &node = function_[value_];
    if (node.op == Op::ZeroExtend && function_.typeOf(function_.operand(value_, 0)).bits() < 64)
      bounds = {0, (CaseNumber{1} << function_.typeOf(function_.operand(value_, 0)).bits()) - 1};
    if (node.op == Op::And || node.op == Op::LShr) {
      const Node &right = function_[function_.operand(value_, 1)];
      if (right.op == Op::Constant && right.immediate > 0 && node.op == Op::And)
        bounds = {0, right.immediate};
      else if (right.op == Op::Constant && right.immediate > 0 && right.immediate < bits && bits <= 64)
        bounds = {0, (2 * half - 1) >> right.immediate};
    }
    if (widens) {
      value_ = builder_.add(Op::ZeroExtend, i32, {value_});
      for (SwitchCase &one : cases)
        one.value &= static_cast<int64_t>(2 * half - 1);
    }
    return bounds;
  }

  void findRuns(std::span<SwitchCase> cases, Bounds bounds) {
    std::ranges::sort(cases, {}, &SwitchCase::value);
    for (const SwitchCase &one : cases)
      ++successors_[one.successor].caseCount;
    runs_.clear();
    for (const auto [value, successor] : cases) {
      if (successor == defaultSuccessor || value < bounds.low || value > bounds.high)
        continue;
      if (runs_.empty() || runs_.back().successor != successor || runs_.back().high + 1 != value)
        runs_.push_back({value, value, successor, 0});
      const Successor &to = successors_[successor];
      runs_.back().high = value;
      runs_.back().weight += std::max(to.edge.probability / static_cast<float>(to.caseCount), minWeight);
    }
  }

  /// Tests first for a case that a profile says is taken most of the time.
  void peelDominantCase() {
    const auto run = std::ranges::max_element(runs_, {}, &CaseRun::weight);
    if (!successors_.front().edge.isMeasured || runs_.size() <= maxLeafClusters ||
        run->weight < dominantProbability)
      return;
    const BlockId rest = function_.addBlock();
    branch(isWithin(run->low, run->high), toSuccessor(run->successor, run->weight),
           toBlock(rest, 1 - run->weight));
    runs_.erase(run);
    builder_.open(rest);
  }

  void search(const Search &whole) {
    weightBefore_.assign(1, 0);
    for (const CaseCluster &cluster : clusters_)
      weightBefore_.push_back(weightBefore_.back() + cluster.weight);
    for (pending_.assign(1, whole); !pending_.empty();) {
      const Search next = pending_.back();
      pending_.pop_back();
      if (next.block != builder_.block())
        builder_.open(next.block);
      if (next.clusters.count > maxLeafClusters)
        split(next);
      else
        testInTurn(next);
    }
  }

  float weightOf(Range clusters) const {
    return static_cast<float>(weightBefore_[clusters.end()] - weightBefore_[clusters.first]);
  }

  void split(const Search &search) {
    const auto [first, count] = search.clusters;
    const double middle = (weightBefore_[first] + weightBefore_[first + count]) / 2;
    const double *inner = &weightBefore_[first + 1];
    uint32_t below = std::lower_bound(inner, inner + count - 2, middle) - inner + 1;
    if (below > 1 && middle - weightBefore_[first + below - 1] < weightBefore_[first + below] - middle)
      --below;
    const int64_t pivot = clusters_[first + below].low;
    auto side = [&](Range clusters, Bounds bounds) {
      const CaseCluster &only = clusters_[clusters.first];
      if (clusters.count == 1 && only.kind == CaseCluster::Kind::Run && covers(only, bounds))
        return toSuccessor(runs_[only.runs.first].successor, only.weight);
      pending_.push_back({function_.addBlock(), clusters, bounds, search.defaultWeight / 2});
      return toBlock(pending_.back().block, weightOf(clusters) + search.defaultWeight / 2);
    };
    const Destination upper = side({first + below, count - below}, {pivot, search.bounds.high});
    const Destination lower = side({first, below}, {search.bounds.low, pivot - 1});
    branch(builder_.compare(Op::SLt, value_, constant(pivot)), lower, upper);
  }

  bool covers(const CaseCluster &cluster, Bounds bounds) const {
    return !hasDefault_ || (cluster.low <= bounds.low && cluster.high >= bounds.high);
  }

  void testInTurn(Search search) {
    const std::span<CaseCluster> clusters = search.clusters.of(clusters_);
    if (testPair(clusters, search.defaultWeight))
      return;
    std::ranges::sort(clusters, [](const CaseCluster &left, const CaseCluster &right) {
      return left.weight != right.weight ? left.weight > right.weight : left.low < right.low;
    });
    float remaining = weightOf(search.clusters) + search.defaultWeight;
    for (const CaseCluster &cluster : clusters) {
      remaining -= cluster.weight;
      const bool isLast = &cluster == &clusters.back();
      const CaseCluster &last = clusters.back();
      if (isLast) {
        const std::optional miss = toSuccessor(defaultSuccessor, search.defaultWeight);
        return test(cluster, search, covers(cluster, search.bounds) ? std::nullopt : miss, true);
      }
      Search after = search;
      if (cluster.low == after.bounds.low)
        after.bounds.low = CaseNumber{cluster.high} + 1;
      else if (cluster.high == after.bounds.high)
        after.bounds.high = CaseNumber{cluster.low} - 1;
      if (&cluster + 1 == &last && last.kind == CaseCluster::Kind::Run && covers(last, after.bounds))
        return test(cluster, search, toSuccessor(runs_[last.runs.first].successor, last.weight), false);
      const BlockId next = function_.addBlock();
      test(cluster, search, toBlock(next, remaining), false);
      builder_.open(next);
      search = after;
    }
  }

  /// Two values with one successor that differ in one bit need one comparison.
  bool testPair(std::span<const CaseCluster> clusters, float defaultWeight) {
    if (clusters.size() != 2 || clusters[0].low != clusters[0].high || clusters[1].low != clusters[1].high)
      return false;
    const CaseRun &left = runs_[clusters[0].runs.first], &right = runs_[clusters[1].runs.first];
    const int64_t difference = left.low ^ right.low;
    if (left.successor != right.successor || difference < 0 || !std::has_single_bit<uint64_t>(difference))
      return false;
    const Value merged = builder_.binary(Op::Or, value_, difference);
    branch(builder_.compare(Op::Eq, merged, constant(left.low | difference)),
           toSuccessor(left.successor, left.weight + right.weight),
           toSuccessor(defaultSuccessor, defaultWeight));
    return true;
  }

  Value offsetFrom(int64_t low) {
    if (low == 0)
      return value_;
    if (low == INT64_MIN)
      return builder_.binary(Op::Sub, value_, low);
    return builder_.binary(Op::Add, value_, -low);
  }

  Value isWithin(int64_t low, int64_t high) {
    if (low == high)
      return builder_.compare(Op::Eq, value_, constant(low));
    return builder_.compare(Op::ULt, offsetFrom(low), constant(CaseNumber{high} - low + 1));
  }

  /// Ends the open block with the cluster's test. Values outside the cluster go to `miss`, which is absent if
  /// there can be none.
  void test(const CaseCluster &cluster, const Search &search, std::optional<Destination> miss, bool isLast) {
    const auto [min, max] = search.bounds;
    if (cluster.kind == CaseCluster::Kind::Run) {
      const Destination hit = toSuccessor(runs_[cluster.runs.first].successor, cluster.weight);
      if (!miss)
        end(Op::Jump, {}, {&hit, 1});
      else if (cluster.low != cluster.high && cluster.low == min && min != 0)
        branch(builder_.compare(Op::SLe, value_, constant(cluster.high)), hit, *miss);
      else if (cluster.low != cluster.high && cluster.high == max)
        branch(builder_.compare(Op::SGe, value_, constant(cluster.low)), hit, *miss);
      else
        branch(isWithin(cluster.low, cluster.high), hit, *miss);
      return;
    }

    // Only the last cluster may grow, since the values that it gains go to the default.
    int64_t low = cluster.low, high = cluster.high;
    const bool isTable = cluster.kind == CaseCluster::Kind::Table;
    auto mayGrow = [&](CaseNumber from, CaseNumber to, int padding) {
      return isLast && (isTable ? (low - from) + (to - high) <= padding : to - from < pointer().bits());
    };
    if (miss && min >= INT64_MIN && max <= INT64_MAX && mayGrow(min, max, paddingForCheck)) {
      low = static_cast<int64_t>(min);
      high = static_cast<int64_t>(max);
      miss.reset();
    } else if (low > 0 && mayGrow(0, high, paddingForSubtraction)) {
      low = 0;
    }
    const Value index = offsetFrom(low);
    const float holeWeight = miss ? search.defaultWeight / 2 : search.defaultWeight;
    if (miss) {
      const BlockId inside = function_.addBlock();
      miss->weight -= holeWeight;
      branch(builder_.compare(Op::ULe, index, constant(CaseNumber{high} - low)),
             toBlock(inside, cluster.weight + holeWeight), *miss);
      builder_.open(inside);
    }
    if (isTable)
      jumpThroughTable(cluster, index, low, high - low + 1, holeWeight);
    else
      testBits(cluster, index, low, high - low + 1, holeWeight);
  }

  Value resize(Value value, Type type) {
    const unsigned bits = function_.typeOf(value).bits();
    return bits == type.bits()
               ? value
               : builder_.add(bits < type.bits() ? Op::ZeroExtend : Op::Truncate, type, {value});
  }

  void testBits(const CaseCluster &cluster, Value index, int64_t low, int64_t size, float holeWeight) {
    struct Group {
      uint32_t successor;
      uint64_t mask;
      float weight;
    };
    llvm::SmallVector<Group, 4> groups;
    int64_t holes = size;
    for (const CaseRun &run : cluster.runs.of(runs_)) {
      Group *group = std::ranges::find(groups, run.successor, &Group::successor);
      if (group == groups.end())
        group = &groups.emplace_back(Group{run.successor, 0, 0});
      group->mask |= ~uint64_t{0} >> (63 - (run.high - run.low)) << (run.low - low);
      group->weight += run.weight;
      holes -= run.high - run.low + 1;
    }
    std::ranges::sort(groups, std::greater(), &Group::weight);
    if (hasDefault_ && holes != 0)
      groups.push_back({defaultSuccessor, 0, holeWeight});
    if (groups.size() == 1)
      return end(Op::Jump, {}, {{toSuccessor(groups[0].successor, 1)}});

    const Type word = size <= 32 && pointer().bits() >= 32 ? i32 : pointer();
    index = resize(index, word);
    float remaining = cluster.weight + holeWeight;
    for (size_t position = 0; position + 1 < groups.size(); ++position) {
      const Group &group = groups[position];
      remaining -= group.weight;
      Value isSet;
      if (std::has_single_bit(group.mask)) {
        isSet = builder_.compare(Op::Eq, index, function_.constant(word, std::countr_zero(group.mask)));
      } else {
        const Value mask = function_.constant(word, static_cast<int64_t>(group.mask));
        const Value bit = builder_.binary(Op::And, builder_.binary(Op::LShr, mask, index), 1);
        isSet = builder_.compare(Op::Ne, bit, function_.constant(word, 0));
      }
      const Destination miss = position + 2 == groups.size() ? toSuccessor(groups.back().successor, remaining)
                                                             : toBlock(function_.addBlock(), remaining);
      branch(isSet, toSuccessor(group.successor, group.weight), miss);
      if (miss.block)
        builder_.open(miss.block);
    }
  }

  void jumpThroughTable(const CaseCluster &cluster, Value index, int64_t low, int64_t size,
                        float holeWeight) {
    const Range entries{static_cast<uint32_t>(function_.jumpTableEdges.size()), static_cast<uint32_t>(size)};
    destinations_.clear();
    auto fill = [&](int64_t upTo, uint32_t successor, float weight) {
      uint32_t &position = successors_[successor].tablePosition;
      if (position == ~0U) {
        position = destinations_.size();
        destinations_.push_back(toSuccessor(successor, successor == defaultSuccessor ? holeWeight : 0));
      }
      destinations_[position].weight += weight;
      function_.jumpTableEdges.resize(entries.first + upTo, EdgeId(function_.edges.size() + position));
    };
    auto fillHole = [&](int64_t upTo, uint32_t neighbour) {
      if (function_.jumpTableEdges.size() < static_cast<size_t>(entries.first + upTo))
        fill(upTo, hasDefault_ ? defaultSuccessor : neighbour, 0);
    };
    for (const CaseRun &run : cluster.runs.of(runs_)) {
      fillHole(run.low - low, run.successor);
      fill(run.high - low + 1, run.successor, run.weight);
    }
    fillHole(size, destinations_.back().successor);
    for (const Destination &destination : destinations_)
      successors_[destination.successor].tablePosition = ~0U;

    const Value table = function_.addressOf(
        function_.addLocalSymbol({.kind = LocalSymbol::Kind::JumpTable, .alignment = 4, .contents = entries}),
        pointer());
    const Value entry =
        builder_.binary(Op::Add, table, builder_.binary(Op::Shl, resize(index, pointer()), 2));
    // Not Invariant: that would let it be hoisted above the range check.
    Value distance = builder_.load(i32, entry, 4);
    if (pointer() != i32)
      distance = builder_.add(pointer().bits() > 32 ? Op::SignExtend : Op::Truncate, pointer(), {distance});
    end(Op::IndirectJump, {builder_.binary(Op::Add, distance, table)}, destinations_);
  }

  void branch(Value condition, Destination ifTrue, Destination ifFalse) {
    end(Op::Branch, {condition}, {{ifTrue, ifFalse}});
  }

  void end(Op terminator, std::initializer_list<Value> operands, std::span<const Destination> destinations) {
    float total = 0;
    for (const Destination &destination : destinations)
      total += std::max(destination.weight, minWeight);
    edges_.clear();
    for (const auto [block, successor, weight] : destinations) {
      if (!block) {
        exits_.push_back({EdgeId(function_.edges.size() + edges_.size()), successor});
        ++successors_[successor].edgeCount;
      }
      edges_.push_back({block, {}, std::max(weight, minWeight) / total, successors_.front().edge.isMeasured});
    }
    function_.setSuccessors(builder_.block(), edges_);
    builder_.add(terminator, Type(), operands);
  }

  /// Points the new edges at the switch's successors. Several edges to a successor that takes arguments first
  /// meet in a new block, so that the arguments are passed only once.
  void connectExits() {
    for (const Exit exit : exits_) {
      Successor &successor = successors_[exit.successor];
      if (successor.edgeCount == 1 || successor.edge.arguments.empty()) {
        function_[exit.edge].to = successor.edge.to;
        function_[exit.edge].arguments = successor.edge.arguments;
        continue;
      }
      if (!successor.forwarder) {
        successor.forwarder = function_.addBlock();
        builder_.open(successor.forwarder);
        function_.setSuccessors(successor.forwarder, {{{successor.edge.to, successor.edge.arguments}}});
        builder_.add(Op::Jump, Type(), {});
      }
      function_[exit.edge].to = successor.forwarder;
    }
  }

  Builder builder_;
  std::vector<BlockId> oldOrder_;
  Value value_;
  bool hasDefault_ = false; ///< Whether the default can be reached.
  std::vector<Successor> successors_;
  std::vector<Exit> exits_;
  std::vector<CaseRun> runs_;
  std::vector<CaseCluster> clusters_;
  std::vector<double> weightBefore_;
  std::vector<Search> pending_;
  std::vector<Destination> destinations_;
  std::vector<Edge> edges_;
};

} // namespace

std::unique_ptr<Pass> createSwitchLowering(PassContext &context) {
  return std::make_unique<SwitchLowering>(context);
}

} // namespace pleat

// Clusters greedily, from the lowest case up. It takes the longest table, or else the longest set of bit
// tests, that starts at each run.
#include "prepare/switch_clusters.h"

#include <llvm/ADT/SmallVector.h>

#include <algorithm>

namespace pleat {
namespace {

/// Indexed by the number of successors: how many comparisons a set of bit tests must replace to be
/// worthwhile.
constexpr unsigned minComparisons[] = {0, 3, 5, 6};

/// How many of the first runs are worth deciding by bit tests.
size_t bitTestLength(std::span<const CaseRun> runs, unsigned wordBits) {
  llvm::SmallVector<uint32_t, 4> successors;
  unsigned comparisons = 0;
  size_t length = 0;
  for (size_t index = 0; index < runs.size(); ++index) {
    const CaseRun &run = runs[index];
    if (std::ranges::find(successors, run.successor) == successors.end())
      successors.push_back(run.successor);
    if (CaseNumber{run.high} - runs.front().low >= wordBits || successors.size() >= std::size(minComparisons))
      break;
    comparisons += run.low == run.high ? 1 : 2;
    if (comparisons >= minComparisons[successors.size()])
      length = index + 1;
  }
  return length;
}

/// Finds the longest table that is dense enough, in logarithmic time. Going up through the values, it keeps a
/// balance that gains `entriesPerCase` for each case and loses one for each value. A table is dense enough if
/// the balance at its end is no less than at its start.
class TableFinder {
public:
  TableFinder(std::span<const CaseRun> runs, unsigned entriesPerCase) {
    CaseNumber earned = 0;
    for (const CaseRun &run : runs) {
      atStart_.push_back(earned - run.low);
      earned += (CaseNumber{run.high} - run.low + 1) * entriesPerCase;
      bestLater_.push_back(earned - run.high - 1);
    }
    for (size_t index = runs.size(); index > 1; --index)
      bestLater_[index - 2] = std::max(bestLater_[index - 2], bestLater_[index - 1]);
  }

  /// How many runs the longest table from this one has.
  size_t length(size_t first) const {
    const auto later = std::span(bestLater_).subspan(first);
    return std::ranges::partition_point(later, [&](CaseNumber best) { return best >= atStart_[first]; }) -
           later.begin();
  }

private:
  std::vector<CaseNumber> atStart_, bestLater_;
};

} // namespace

std::vector<CaseCluster> clusterCases(std::span<const CaseRun> runs, ClusterLimits limits) {
  const TableFinder tables(runs, limits.entriesPerCase);
  std::vector<CaseCluster> clusters;
  for (uint32_t first = 0; first < runs.size(); first = clusters.back().runs.end()) {
    const size_t inTable = tables.length(first);
    const size_t inBitTests = bitTestLength(runs.subspan(first), limits.wordBits);
    CaseCluster cluster{CaseCluster::Kind::Run, {first, 1}, runs[first].low, 0, 0};
    if (inTable >= limits.minTableRuns && inTable > inBitTests) {
      cluster.kind = CaseCluster::Kind::Table;
      cluster.runs.count = inTable;
    } else if (inBitTests != 0) {
      cluster.kind = CaseCluster::Kind::BitTests;
      cluster.runs.count = inBitTests;
    }
    for (const CaseRun &run : cluster.runs.of(runs)) {
      cluster.high = run.high;
      cluster.weight += run.weight;
    }
    clusters.push_back(cluster);
  }
  return clusters;
}

} // namespace pleat

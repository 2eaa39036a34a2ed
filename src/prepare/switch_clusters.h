// Groups a switch's cases into clusters that one test each can decide.
#pragma once

#include "ir/function.h"

namespace pleat {

/// Holds any case value, and any difference of two.
__extension__ using CaseNumber = __int128;

/// Consecutive values with one successor.
struct CaseRun {
  int64_t low, high;
  uint32_t successor;
  float weight;
};

struct CaseCluster {
  enum class Kind : uint8_t { Run, BitTests, Table };
  Kind kind;
  Range runs;
  int64_t low, high;
  float weight;
};

struct ClusterLimits {
  unsigned wordBits;
  unsigned entriesPerCase; ///< How sparse a table may be; 0 allows none.
  unsigned minTableRuns;
};

/// The runs are sorted and disjoint, and so are the clusters.
std::vector<CaseCluster> clusterCases(std::span<const CaseRun> runs, ClusterLimits limits);

} // namespace pleat

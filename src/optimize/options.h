#pragma once

#include <bitset>
#include <optional>
#include <string_view>

namespace pleat {

struct OptimizerOptions {
  /// What can be left out, to see what it gains or to find a fault.
  enum class Part : uint8_t {
    Promotion,
    Inlining,
    Effects,
    Globals,
    Rewrites,
    Bounds,
    Loads,
    Stores,
    Library,
    Selects,
    Threading,
    Switches,
    Rotation,
    Hoisting,
    Counters,
    Idioms,
    Unrolling,
    VectorLoops,
    Packing,
    TailCalls
  };
  static constexpr std::string_view partNames[] = {
      "promotion", "inlining", "effects",   "globals",      "rewrites", "bounds",    "loads",
      "stores",    "library",  "selects",   "threading",    "switches", "rotation",  "hoisting",
      "counters",  "idioms",   "unrolling", "vector-loops", "packing",  "tail-calls"};

  bool favoursSize = false; ///< As if every function had the attribute optsize.
  bool verifiesEach = false;
  bool vectorizesUnasked = true; ///< Otherwise only the loops whose pragmas ask for it.
  bool makesRemarks = false;
  std::bitset<std::size(partNames)> omitted = {};

  bool has(Part part) const { return !omitted[static_cast<size_t>(part)]; }
};

} // namespace pleat

// All that is known of a loop before it is vectorized. None of it depends on the number of lanes, and finding
// it changes no code. The analyses at the end of this file fill it in, in their order.
//
// Several iterations will run together, each in one lane. They go through the loop's blocks in order, and a
// mask says which lanes take part in each.
#pragma once

#include "ir/composer.h"
#include "optimize/vectors/linear.h"

#include <llvm/ADT/DenseMap.h>

namespace pleat::optimize {

/// Why a loop cannot be vectorized, in words for the user. Null if nothing is in the way.
using Obstacle = const char *;
/// A bit for each of a loop's blocks.
using BlockSet = uint32_t;

/// An instruction or a parameter of the loop.
struct LoopValue {
  static constexpr uint32_t none = ~0U;

  Value value;
  uint8_t block; ///< In ScalarLoop::blocks.
  bool isUsedOutside = false;
  bool followsCounters = false; ///< It can be computed for any iteration, without running those before.
  uint32_t firstUse = none;     ///< The position of the first value that needs it.
  uint32_t recurrence = none;   ///< The reduction, in order or not, to whose cycle it belongs.
  uint32_t access = none;
  Bounds bounds = {}; ///< If it is an integer.

  // Its vector. C computes in int, but narrower lanes will often do.
  uint8_t naturalBits = 0; ///< Narrower lanes would lose bits, or take work to make from the operands'.
  uint8_t neededBits = 0;  ///< Its users look at so many low bits. 0 if it needs no vector.
  uint8_t laneBits = 0, operandBits = 0;
  Op extension = Op::ZeroExtend; ///< It gives the needed bits beyond laneBits.
  Op op = Op::Undefined;         ///< It may be unsigned where the scalar one is signed.
};

/// A parameter of the header.
struct Recurrence {
  enum class Kind : uint8_t {
    Induction, ///< `op` adds or subtracts `step` in each iteration.
    Reduction, ///< Each lane has a total of its own, and `op` combines those at the end.
    Flag,      ///< It becomes `step` in some iterations, and otherwise stays.
    InOrder,   ///< A total that must be taken one lane after the other.
    Previous,  ///< What another value was in the iteration before.
  };
  Kind kind;
  Value parameter, initial, next;
  Op op = Op::Undefined;
  Value step = {};
};

struct LoopAccess {
  Value node;
  Type type;
  bool stores;
  Linear address;
  uint32_t position; ///< In ScalarLoop::values.
  uint32_t base = 0; ///< Accesses with the same fixed terms and stride have the same.
  uint32_t group = LoopValue::none;
  bool mayBeOverwritten = false; ///< By the loop, even when its checks have passed.
};

/// Accesses that become one.
struct AccessGroup {
  enum class Shape : uint8_t {
    Uniform,  ///< All lanes load the same.
    Adjacent, ///< Each iteration has a record of `fields` elements, next to the last one's.
    Indexed,  ///< A gather or a scatter.
  };
  Shape shape;
  llvm::SmallVector<uint32_t, 4> members;
  uint32_t position; ///< Loads move up to the first member, and stores down to the last.
  bool isMasked = false;
  int64_t start = 0; ///< The record's distance from the base.
  unsigned fields = 1;
  uint64_t alignment = 1;      ///< Of a member in any iteration.
  uint64_t startAlignment = 1; ///< Of the record in the first iteration, without any varying terms.
};

/// Two accesses that may overlap, so that a check at run time must decide. `first` will run first.
struct Overlap {
  uint32_t first, second;
  unsigned leastDistance; ///< In iterations: from here on, `first` of a later one overtakes `second`.
};

/// The loop goes round again while `tested comparison limit`.
struct TripCount {
  Value limit;
  Op comparison = Op::Undefined;
  Linear tested, distance; ///< The second is from the first value tested to the limit, in its direction.
  bool mayWrap = true;
  uint64_t most = ~uint64_t{0};
  bool isExact = false;
};

struct ScalarLoop {
  ScalarLoop(Workbench &owner, LoopId id)
      : bench(owner), function(owner.function), shape(function, owner.flow, id),
        pragmas(function.source->loops.lookup(shape.header.index)), forms(function, owner.flow, &shape) {}
  ScalarLoop(const ScalarLoop &) = delete;
  ScalarLoop &operator=(const ScalarLoop &) = delete;

  Workbench &bench;
  Function &function;
  const LoopShape shape;
  const SourceLoop pragmas;
  LinearForms forms;

  struct Block {
    BlockId id;
    BlockSet predecessors = 0, ancestors = 0; ///< Within one iteration.
    bool alwaysRuns = true;
  };
  llvm::SmallVector<Block, 4> blocks;
  EdgeId exit;
  std::vector<LoopValue> values; ///< In the order of the code, from the header's parameters on.
  llvm::DenseMap<uint32_t, uint32_t> positions;

  llvm::SmallVector<Recurrence, 4> recurrences; ///< One for each parameter of the header.
  TripCount trips;
  std::vector<LoopAccess> accesses;
  llvm::SmallVector<uint32_t, 4> bases; ///< An access that has each.
  std::vector<AccessGroup> groups;
  /// A load reads past the last element that it needs, so the last iteration must be left to the scalar loop.
  bool readsAhead = false;
  llvm::SmallVector<Overlap, 8> overlaps;
  unsigned mostLanes = Type::maxLanes;      ///< With more, accesses would change their order.
  unsigned mostQuickLanes = Type::maxLanes; ///< With more, a load would straddle a recent store.
  unsigned narrowestBits = 64, widestBits = 8;

  /// Null for a value from outside.
  LoopValue *find(Value value) {
    const auto found = positions.find(value.index);
    return found == positions.end() ? nullptr : &values[found->second];
  }
  auto usedOutside() const { return llvm::make_filter_range(values, std::mem_fn(&LoopValue::isUsedOutside)); }
  bool isConditional(const LoopValue &value) const { return !blocks[value.block].alwaysRuns; }
  /// Whether each iteration runs one of these.
  bool alwaysRunsAny(BlockSet some) const;
  /// What a parameter of a later block gets, with the edge by which it comes.
  using Incoming = std::pair<ControlFlow::Predecessor, Value>;
  llvm::SmallVector<Incoming, 2> incomingOf(Value parameter) const;
  /// The operands of an instruction, or the arguments for such a parameter.
  Values inputsOf(Value value) const;

  Bounds boundsOf(Value value);
  struct Interval {
    int64_t least, most;
  };
  /// Nothing if it takes more than 48 bits.
  std::optional<Interval> intervalOf(const Linear::Terms &terms, int64_t constant);

  // These write code before or after the loop. An iteration's number has the type of a pointer.
  /// For a value that follows the counters.
  Value valueIn(Value iteration, Value value, Composer &code);
  Value sumOf(const Linear::Terms &fixed, int64_t constant, Type type, Composer &code);
};

/// Looks only at the kinds and the number of the instructions, and so is quick to refuse most loops.
Obstacle screenLoop(const Function &function, const LoopShape &shape);
/// Fills in the blocks and the values.
Obstacle surveyLoop(ScalarLoop &loop);
Obstacle countTrips(ScalarLoop &loop);
/// It needs LoopValue::isUsedOutside.
Obstacle findRecurrences(ScalarLoop &loop);
/// From here on they need the bench's conditions.
void boundTrips(ScalarLoop &loop);
void boundValues(ScalarLoop &loop);
Obstacle locateAccesses(ScalarLoop &loop);
/// Each of these two may be repeated. The second needs the bench's pointers.
void groupAccesses(ScalarLoop &loop, bool mayMove);
Obstacle findDependences(ScalarLoop &loop);
void chooseLaneWidths(ScalarLoop &loop);

/// These write code that adds to `conditions`. Unless all hold, the scalar loop must do the work.
Value writeTripCount(ScalarLoop &loop, Composer &code, Values &conditions);
void writeWrapChecks(ScalarLoop &loop, Value trips, Composer &code, Values &conditions);
void writeOverlapChecks(ScalarLoop &loop, unsigned lanes, Value trips, std::span<const Value> bases,
                        Composer &code, Values &conditions);

} // namespace pleat::optimize

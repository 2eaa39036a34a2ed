// Finds where each value is live and how it is used, and joins values that should share a register in
// bundles.
//
// The instructions are numbered in the function's order. The head of each block has a number too, at which
// its parameters are defined. Each number has three program points: the instruction reads its inputs at the
// first, and writes its outputs at the second. The third lies after it.
//
//   number 4: %a = load [%p]        %a is written at point 13
//   number 5: %b = load [%q]
//   number 6: %c = mul %a, %b       %a is read at point 18, so its live range is the segment [13, 19)
//
// An operand that needs a fixed register is moved there just before its instruction, or away from there just
// after it. An input that is tied to an output is likewise moved to the output's register. Such a use is a
// move, which can take the value from anywhere, even from memory, and does not keep it live during the
// instruction. An operand in a run of registers counts as fixed, although its register is chosen later.
#pragma once

#include "allocate/operands.h"
#include "ir/control_flow.h"

#include <llvm/ADT/MapVector.h>

#include <algorithm>

namespace pleat {

using Point = uint32_t;
using BundleId = Id<struct BundleTag>;
class Occupancy;

inline constexpr unsigned pointsPerInstruction = 3;
constexpr Point readPoint(uint32_t number) { return number * pointsPerInstruction; }
constexpr Point writePoint(uint32_t number) { return readPoint(number) + 1; }
constexpr Point afterPoint(uint32_t number) { return readPoint(number) + 2; }
constexpr uint32_t numberAt(Point point) { return point / pointsPerInstruction; }
constexpr Point nextReadPoint(Point point) { return readPoint(numberAt(point) + 1); }

/// A stretch in which a value is live: the points from `start` up to, but not including, `end`.
struct Segment {
  Point start, end;
  Value value;
};

/// What a use asks of its register, so that its instruction may get a short form.
struct Wish {
  uint8_t isFavoured : 1 = false; ///< It should be one of RegisterClass::favoured.
  uint8_t sharers : 7 = 0;        ///< It should be the register of one of these slots, a bit for each.
};

/// A place where a value is read or defined.
struct Use {
  enum class Kind : uint8_t {
    Read,      ///< It needs a register, unless the fold table has a form that reads memory.
    Written,   ///< It needs a register, unless the fold table has a form that writes memory.
    MovedFrom, ///< The source of a move, which may be anywhere.
    MovedTo,   ///< The destination of a move, which may be anywhere.
  };
  Point point;
  float frequency;
  Value value;
  Value partner; ///< The other end of a move: a value, a register, or none.
  Kind kind;
  uint8_t slot; ///< Of the instruction's form, or noIndex.
  /// The partner is in the same bundle, so the move usually needs no instruction. Coalescing sets this.
  bool staysInBundle = partner == value;
  Wish wish = {};

  bool isMove() const { return kind >= Kind::MovedFrom; }
  bool defines() const { return kind == Kind::Written || kind == Kind::MovedTo; }
  /// The bounds of the shortest segment for which a register would serve this use.
  Point first() const { return kind == Kind::MovedFrom ? readPoint(numberAt(point)) : point; }
  Point end() const { return defines() ? nextReadPoint(point) : point + 1; }
};

/// Values whose live ranges do not overlap. They share a spill slot, and a register as far as possible.
struct Bundle {
  Range segments; ///< In LiveRanges::segments, sorted. Each belongs to one value.
  Range uses;     ///< In LiveRanges::uses, sorted.
  uint32_t bytes; ///< Of its widest value.
  uint8_t registerClass;
  bool isRematerialized; ///< It has just one value, which is rematerializable and so needs no spill slot.
};

/// A walk over a live range takes time in proportion to its length, so very many long ranges would take
/// quadratic time. Each step that walks them has a budget, and turns to a cruder method once that is spent. A
/// unit is one block or 64 points. Real code stays far below the limit.
class WorkBudget {
public:
  void start(uint32_t instructions) { left_ = (int64_t{1} << 21) + 16 * int64_t{instructions}; }
  void spend(size_t work) { left_ -= static_cast<int64_t>(work); }
  bool isSpent() const { return left_ < 0; }

private:
  int64_t left_ = 0;
};

class LiveRanges {
public:
  LiveRanges(const Target &target, Function &function, const ControlFlow &flow)
      : target_(target), function_(function), flow_(flow) {}

  /// Also commutes an instruction if its other input is the better one to tie to the output. Resets
  /// `occupancy`, and marks in it the fixed registers of instructions and the registers that calls overwrite.
  void compute(Occupancy &occupancy);

  std::vector<Segment> segments;
  std::vector<Use> uses;
  IdVector<BundleId, Bundle> bundles;
  bool hasCalls = false;
  std::vector<uint32_t> withRuns; ///< The numbers of the instructions that have runs of registers.

  /// None for a value that is never live: one that is unused, or is rematerialized at every use.
  BundleId bundleOf(Value value) const { return values_[value].bundle; }
  Point definitionOf(Value value) const { return values_[value].definition; }
  /// The instruction with this number; none at the head of a block.
  Value instruction(uint32_t number) const { return instructions_[number]; }
  uint32_t numberCount() const { return instructions_.size(); }
  /// These functions name a block by its position in the function's order.
  uint32_t blockAt(Point point) const { return blockOfNumber_[numberAt(point)]; }
  Point blockStart(uint32_t position) const { return blockStarts_[position]; }
  Point blockEnd(uint32_t position) const { return blockStarts_[position + 1]; }
  float frequency(uint32_t position) const { return frequencies_[position]; }
  /// True if the budget ran out, so that some live ranges are only bounds. Those cover blocks that their
  /// values never reach, where no move of them may be placed.
  bool areInexact() const { return !cycleEnds_.empty(); }
  /// Charges the budget for a walk over the segments. False if they are long and the budget is spent.
  bool affords(WorkBudget &budget, std::span<const Segment> list) const {
    constexpr Point shortSpan = 2048;
    return list.back().end - list.front().start < shortSpan || affordsLong(budget, list);
  }

private:
  struct ValueFacts {
    Point definition = 0;
    Point localEnd = 0;      ///< Where its last use in its own block ends.
    uint32_t remoteUses = 0; ///< Its uses in other blocks: the head of a list in remoteUses_.
    Range segments;
    Range uses;
    BundleId bundle;
    Value leader; ///< Its parent in the union-find forest of coalescing. None for a root.
    uint8_t registerClass = 0;
  };
  /// Segments that have joined a bundle with very many. Inserting each in its sorted place would take
  /// quadratic time, so they wait here and are merged in together.
  struct Backlog {
    std::vector<Segment> segments;
    size_t movedCount = 0; ///< How many segments have been shifted so far to keep this list sorted.
  };
  struct RemoteUse {
    Point end;
    uint32_t next;
  };
  /// Two values with a move between them, which goes if they share a register.
  struct Affinity {
    float frequency;
    Value left, right;
  };

  using Wishes = std::array<Wish, ShortForm::maxSlots>;

  // live_ranges.cpp
  void numberInstructions();
  void noteDefinition(Value value, Point point);
  void noteUse(Value value, Point end, Point blockStart);
  void buildSegments(Value value);
  Point furthestEnd(Value value);
  bool affordsLong(WorkBudget &budget, std::span<const Segment> list) const;
  RegisterSet usableRegisters() const;
  void collectUses(Occupancy &occupancy);
  Wishes wishesOf(const Node &node, const Form &form) const;
  void collectInstruction(uint32_t number, float frequency, Occupancy &occupancy);
  void commuteForTie(Value instruction, uint32_t number);
  Segment *segmentEndingAt(Value value, Point end);
  void addUse(const Use &use) {
    Range &range = values_[use.value].uses;
    uint32_t position = range.first + range.count++;
    for (; position > range.first && uses[position - 1].point > use.point; --position)
      uses[position] = uses[position - 1];
    uses[position] = use;
  }
  bool hasLiveRange(Value operand) const { return operand.isNode() && values_[operand].definition != 0; }

  // coalesce.cpp
  void coalesce();
  Value leaderOf(Value value);
  void tryToJoin(Value left, Value right);
  void reserveSegments(Value leader, uint32_t count);
  void addBacklog(Value leader);

  const Target &target_;
  Function &function_;
  const ControlFlow &flow_;
  IdVector<Value, ValueFacts> values_;
  std::vector<Value> defined_; ///< In order of definition.
  std::vector<uint8_t> usedClasses_;
  std::vector<Value> instructions_;
  std::vector<uint32_t> blockOfNumber_;
  std::vector<Point> blockStarts_;
  std::vector<float> frequencies_;
  std::vector<RemoteUse> remoteUses_;
  std::vector<Affinity> affinities_;
  std::vector<Point> liveEnds_;      ///< By block: where the value at hand stops being live in it, or 0.
  std::vector<uint64_t> liveBlocks_; ///< A bit for each block in which the value at hand is live.
  std::vector<uint32_t> pending_;
  WorkBudget budget_;
  std::vector<uint32_t> cycleEnds_; ///< By block: the position after the last block that can lead back to it.
  std::vector<Range> predecessorLists_; ///< By block, in predecessors_.
  std::vector<uint32_t> predecessors_;
  IdVector<Value, uint32_t> capacities_; ///< By leader: how many segments its run of `segments` has room for.
  llvm::MapVector<uint32_t, Backlog> backlogs_; ///< By the leader's index.
};

} // namespace pleat

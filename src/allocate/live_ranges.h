// Where each value is live and how it is used, with values that had best share a register joined in bundles.
//
// The instructions are numbered in the function's order, with one number more at the head of each block,
// where its parameters are defined. A number has three points: the instruction reads its inputs at the
// first, writes its outputs at the second, and the third lies after it.
//
// An operand that must be in a particular register is moved there just before its instruction, or away from
// there just after. So is the input that is tied to an output. Such a value may be anywhere, even in memory,
// and is not live at the instruction's own points for its sake.
#pragma once

#include "ir/control_flow.h"
#include "target/machine.h"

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

/// The points from `start` up to, but without, `end`.
struct Segment {
  Point start, end;
  Value value;
};

struct Use {
  enum class Kind : uint8_t {
    Read,      ///< In a register, unless the fold table has a way.
    Written,   ///< Likewise.
    MovedFrom, ///< From anywhere.
    MovedTo,
  };
  Point point;
  float frequency;
  Value value;
  Value partner; ///< The other end of a move: a value, a register, or none.
  Kind kind;
  uint8_t slot;
  /// The partner is in the same bundle. Coalescing sets it where that is another value.
  bool staysInBundle = partner == value;

  bool isMove() const { return kind >= Kind::MovedFrom; }
  bool defines() const { return kind == Kind::Written || kind == Kind::MovedTo; }
  /// Where the shortest stay in a register that serves it begins and ends.
  Point first() const { return kind == Kind::MovedFrom ? readPoint(numberAt(point)) : point; }
  Point end() const { return defines() ? nextReadPoint(point) : point + 1; }
};

/// Values whose live ranges do not overlap. They share a spill slot, and a register as far as possible.
struct Bundle {
  Range segments; ///< In order. None spans two values.
  Range uses;     ///< In order.
  uint32_t bytes; ///< Of its widest value.
  uint8_t registerClass;
  bool isRemade; ///< Its one value is rematerializable, and so needs no slot.
};

/// Whether a tied input is also another input, which cannot be read from the tied register.
inline bool isReadTwiceApart(const Target &target, const Function &function, Value instruction, Value tied) {
  const Op op = function[instruction].op;
  return !isGeneric(op) && target.form(op).hasEarlyTie &&
         std::ranges::count(function.operands(instruction), tied) > 1;
}

/// Long live ranges cost time in proportion to their length, so very many of them would take quadratic time.
/// Each step that walks them has a budget, of blocks and of 64 points, that real code stays far below.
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

  /// Also commutes instructions whose other input is the better one to tie, and resets `occupancy` to the
  /// registers that instructions and calls claim.
  void compute(Occupancy &occupancy);

  std::vector<Segment> segments;
  std::vector<Use> uses;
  IdVector<BundleId, Bundle> bundles;

  /// None for a value that is never live: one that is unused, or made wherever it is needed.
  BundleId bundleOf(Value value) const { return values_[value].bundle; }
  Point definitionOf(Value value) const { return values_[value].definition; }
  /// The instruction with this number; none at the head of a block.
  Value instruction(uint32_t number) const { return instructions_[number]; }
  uint32_t numberCount() const { return instructions_.size(); }
  /// Blocks go by their position in the function's order here.
  uint32_t blockAt(Point point) const { return blockOfNumber_[numberAt(point)]; }
  Point blockStart(uint32_t position) const { return blockStarts_[position]; }
  Point blockEnd(uint32_t position) const { return blockStarts_[position + 1]; }
  float frequency(uint32_t position) const { return frequencies_[position]; }
  /// Some ranges cover blocks that their values never reach, where nothing may move them.
  bool areInexact() const { return !cycleEnds_.empty(); }
  /// Pays for a walk over the segments. False if they are long and the budget is spent.
  bool affords(WorkBudget &budget, std::span<const Segment> list) const {
    constexpr Point shortSpan = 2048;
    return list.back().end - list.front().start < shortSpan || affordsLong(budget, list);
  }

private:
  struct ValueFacts {
    Point definition = 0;
    Point localEnd = 0;      ///< Where its last use in its own block ends.
    uint32_t remoteUses = 0; ///< The head of a list in remoteUses_.
    Range segments;
    Range uses;
    BundleId bundle;
    Value leader; ///< Of the union-find set, while coalescing.
    uint8_t registerClass = 0;
  };
  /// Segments that have joined a long list, but wait to be merged into it together.
  struct Backlog {
    std::vector<Segment> segments;
    size_t movedCount = 0; ///< Of segments, to keep these in order.
  };
  struct RemoteUse {
    Point end;
    uint32_t next;
  };
  struct Affinity {
    float frequency;
    Value left, right;
  };

  // live_ranges.cpp
  void numberInstructions();
  void noteDefinition(Value value, Point point);
  void noteUse(Value value, Point end, Point blockStart);
  void buildSegments(Value value);
  Point furthestEnd(Value value);
  bool affordsLong(WorkBudget &budget, std::span<const Segment> list) const;
  RegisterSet usableRegisters() const;
  void collectUses(Occupancy &occupancy);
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
  std::vector<Point> liveEnds_;      ///< By block, for the value at hand.
  std::vector<uint64_t> liveBlocks_; ///< Likewise, a bit each.
  std::vector<uint32_t> pending_;
  WorkBudget budget_;
  std::vector<uint32_t> cycleEnds_; ///< By block: 1 more than the last that can lead back to it or before it.
  std::vector<Range> predecessorLists_; ///< By block, in predecessors_.
  std::vector<uint32_t> predecessors_;
  IdVector<Value, uint32_t> capacities_;        ///< Of a leader's run of segments.
  llvm::MapVector<uint32_t, Backlog> backlogs_; ///< By the leader's index.
};

/// How the allocator sees a register operand of a selected instruction.
struct OperandView {
  uint32_t position; ///< In Function::values.
  uint8_t slot;      ///< noIndex for one of the pairs.
  Slot::Role role;
  Register fixed;

  bool isOutput() const { return role < Slot::Role::Input; }
};

/// Calls `visit(OperandView, Value)` for each operand that names a value.
template <class Visitor>
void forEachRegisterOperand(const Target &target, const Function &function, Value instruction,
                            Visitor visit) {
  const Node &node = function[instruction];
  const auto slots = slotsOf(target, function, node);
  uint32_t position = node.operands.first;
  const uint32_t end = node.operands.end();
  for (size_t index = 0; index < slots.size(); ++index, ++position)
    if (const Value value = function.values[position];
        slots[index].role != Slot::Role::Other && value.isNode())
      visit(OperandView{position, static_cast<uint8_t>(index), slots[index].role, slots[index].fixed}, value);
  for (unsigned pair = 0; position < end; position += 2, ++pair) {
    const auto role =
        pair < (node.flags & MachineFlags::outputPairMask) ? Slot::Role::Output : Slot::Role::Input;
    visit(OperandView{position + 1, noIndex, role, function.values[position].asRegister()},
          function.values[position + 1]);
  }
}

/// The value that a register-tied output starts out as, or none.
inline Value tiedInputOf(const Target &target, const Function &function, Value instruction,
                         unsigned outputSlot) {
  const Slot &slot = slotsOf(target, function, function[instruction])[outputSlot];
  return slot.role == Slot::Role::TiedOutput ? function.operand(instruction, slot.tie) : Value();
}

} // namespace pleat

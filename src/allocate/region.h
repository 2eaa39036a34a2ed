// Finds the region of the control flow graph in which a piece should have a register that is not free for all
// of it. Here the register is taken around a call, and the value has it everywhere else:
//
//   loop:   use %v                       loop:   use r1
//           branch rare, next                    branch rare, next
//   rare:   call @f              ==>     rare:   call @f
//           jump next                            r1 = load [spill0]
//   next:   branch loop, exit                    jump next
//
// The question is asked for each junction of edges: is the value in the register there? A block that uses
// the value pulls its junctions towards yes, and one in which the register is taken pushes them towards no,
// each by its frequency. A block that does neither links its two junctions, since different answers cost a
// move there. Each junction follows the sum of these forces until none changes. So spills and reloads settle
// in the coldest blocks that lie between the uses and the obstacles.
#pragma once

#include "allocate/occupancy.h"

namespace pleat {

class RegionPlanner {
public:
  RegionPlanner(const Function &function, const ControlFlow &flow, const LiveRanges &ranges,
                const Occupancy &occupancy)
      : function_(function), flow_(flow), ranges_(ranges), occupancy_(occupancy) {}

  void startFunction() { junctionSets_.clear(); }
  /// Takes the piece that the other calls are about. Its uses are in LiveRanges::uses.
  void startPiece(std::span<const Segment> segments, Range uses);
  /// A quick guess at what `plan` would return, from the blocks with uses alone.
  float estimateGain(Register reg) const;
  /// Plans a region for the register, and returns the frequency of the spills and reloads that it saves.
  float plan(Register reg, bool isRematerialized);
  /// Remembers the latest plan as the best one.
  void keepPlan();
  /// The points that the best plan covers, sorted. `reg` is that plan's register.
  std::span<const Segment> keptRegion(Register reg);

private:
  /// The part of the piece that lies in one block.
  struct BlockPart {
    uint32_t block;
    Point start, end;
    Range uses;
    float frequency;
    uint32_t entry, exit; ///< Its junctions, or `none` where the value is not live at that end of the block.
    bool enters, leaves;  ///< Whether the latest plan has the value in the register at each end.
  };
  /// A set of edges that must agree on where the value is. All the edges that leave a block are in one
  /// junction, and so are all that enter one.
  struct Junction {
    float bias; ///< The pull of the blocks around it: positive for the register.
    Range links;
    int8_t
        answer; ///< 1 if the value is in the register, -1 if it is not, and 0 if nothing speaks for either.
    bool isQueued;
  };
  /// Leads to another junction through a block part that has no use.
  struct Link {
    uint32_t junction, part;
  };
  /// A stretch in which the register would save a move: from a block's head to its first use, from its last
  /// use to its end, or through the whole of a block with several uses.
  struct Approach {
    Segment points;
    float frequency;
  };
  /// The first and the last point of a block part at which the register is taken.
  struct Blocked {
    Point first, last;
  };
  static constexpr uint32_t none = ~0U;

  void findJunctions();
  void settleJunctions();
  Blocked blockedIn(const BlockPart &part, Register reg) const;
  std::array<Segment, 2> coveredSegments(const BlockPart &part, const Blocked &blocked) const;

  const Function &function_;
  const ControlFlow &flow_;
  const LiveRanges &ranges_;
  const Occupancy &occupancy_;
  std::vector<uint32_t> junctionSets_; ///< Union-find over the entry and the exit of each block.
  std::vector<uint32_t> junctionOfSet_, touchedSets_, queue_;
  std::vector<BlockPart> parts_;
  std::vector<Approach> approaches_;
  std::vector<Blocked> blocked_; ///< By block part.
  std::vector<Junction> junctions_;
  std::vector<Link> links_;
  std::vector<std::pair<bool, bool>> bestPlan_; ///< Each block part's `enters` and `leaves`.
  std::vector<Segment> region_;
};

} // namespace pleat

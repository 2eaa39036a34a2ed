// Turns assigned pieces into an Allocation: the location of each operand, and the moves between pieces, to
// and from fixed registers, and along edges.
//
// A value that is not in a register must be in its spill slot. It is either spilled once, where it is
// defined, or wherever it leaves a register, whichever runs less often.
#pragma once

#include "allocate/assign.h"
#include "allocate/parallel_moves.h"

namespace pleat {

class Resolver {
public:
  Resolver(PassContext &context, const LiveRanges &ranges, const Occupancy &occupancy,
           const Assigner &assigner);
  void run(Allocation &allocation);
  /// After a run: where the edges leave a block's parameter. Either location may be nowhere.
  std::array<Location, 2> locationsOfParameter(Value parameter) const;

private:
  /// A segment in which a value of a split bundle is in a register.
  struct Interval {
    Point start, end;
    Value value;
    Register reg;
  };
  struct BundleLocations {
    Register whole = Register::None; ///< The bundle's register, if it was not split.
    /// Its spill slot is always up to date, so a block parameter needs no spill of its own.
    bool spillsOnEdges = false;
    Range intervals; ///< In intervals_, sorted.
    StackObjectId slot;
  };
  /// Where moves go: the number of the instruction that they precede, or siteOf(edge).
  using Site = uint32_t;
  struct Planned {
    Move move;
    uint32_t next;
  };
  /// A place where a value leaves its register and stays live, so that it must be in its spill slot.
  struct Departure {
    Site site;
    Value value;
    Register reg;
  };

  Site siteOf(EdgeId edge) const { return ranges_.numberCount() + edge.index; }
  Point exitPoint(uint32_t from, EdgeId edge) const;
  void plan(Site site, Location from, Location to, Value value);
  uint16_t bytesOf(Value value) const { return function_.typeOf(value).bytes(); }
  Register registerAt(BundleId bundle, Point point) const;
  Location locationAt(Value value, Point point);
  Location homeOf(BundleId bundle);
  bool isLiveAt(const Bundle &bundle, Value value, Point point) const;
  float edgeFrequency(uint32_t from, EdgeId edge) const {
    return ranges_.frequency(from) * function_[edge].probability;
  }

  void gatherIntervals();
  void connectIntervals(BundleId id);
  void connectAcrossEdges(BundleId id, const Interval &interval);
  void depart(Site site, Value value, Register reg, float frequency);
  void placeSpills(BundleId id);
  void resolveInstruction(uint32_t number, Allocation &allocation);
  void resolveEdge(uint32_t from, EdgeId edge, Allocation &allocation);
  void addPlanned(Site site);
  Range flush(Allocation &allocation, Point before, Point after);

  const Target &target_;
  Function &function_;
  const ControlFlow &flow_;
  const LiveRanges &ranges_;
  const Occupancy &occupancy_;
  const Assigner &assigner_;
  MoveSequencer sequencer_;
  IdVector<BundleId, BundleLocations> locations_;
  std::vector<BundleId> split_;
  std::vector<Interval> intervals_;
  std::vector<Planned> planned_; ///< Lists, one for each site; element 0 ends them.
  std::vector<uint32_t> firstPlanned_;
  std::vector<Departure> departures_;
  IdVector<Value, float> departureCosts_; ///< What it would cost to spill the value at each departure.
  IdVector<Value, uint8_t> isSpilledAtDefinition_; ///< The value is spilled where it is defined.
  Occupancy slotOccupancy_;                        ///< Its "registers" are positions in sharedSlots_.
  WorkBudget budget_;
  std::vector<StackObjectId> sharedSlots_;
};

} // namespace pleat

// Turns assigned pieces into an Allocation: the location of each operand, and the moves between pieces, to
// and from fixed registers, and along edges.
//
// A value that is not in a register must be in its slot. It gets there by one store where it is defined or by
// one wherever it leaves a register, whichever is cheaper.
#pragma once

#include "allocate/assign.h"
#include "allocate/parallel_moves.h"

namespace pleat {

class Resolver {
public:
  Resolver(PassContext &context, const LiveRanges &ranges, const Occupancy &occupancy,
           const Assigner &assigner);
  void run(Allocation &allocation);

private:
  struct Placement {
    Point start, end;
    Value value;
    Register reg;
  };
  struct Home {
    Register whole = Register::None; ///< If the bundle never leaves it.
    bool storesOnEdges = false; ///< Its slot is kept up to date, so a parameter needs no store of its own.
    Range placements;
    StackObjectId slot;
  };
  /// Where moves go: before an instruction's number, or on an edge.
  using Site = uint32_t;
  struct Planned {
    Move move;
    uint32_t next;
  };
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
  Location memoryOf(BundleId bundle);
  bool isLiveAt(const Bundle &bundle, Value value, Point point) const;
  float edgeFrequency(uint32_t from, EdgeId edge) const {
    return ranges_.frequency(from) * function_[edge].probability;
  }

  void gatherPlacements();
  void connectPlacements(BundleId id);
  void connectAcrossEdges(BundleId id, const Placement &placement);
  void depart(Site site, Value value, Register reg, float frequency);
  void placeStores(BundleId id);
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
  IdVector<BundleId, Home> homes_;
  std::vector<BundleId> split_;
  std::vector<Placement> placements_;
  std::vector<Planned> planned_; ///< Lists, one for each site; element 0 ends them.
  std::vector<uint32_t> firstPlanned_;
  std::vector<Departure> departures_;
  IdVector<Value, float> departureCosts_;
  IdVector<Value, uint8_t> isStored_; ///< Its slot holds it from its definition on.
  Occupancy slotOccupancy_;
  WorkBudget budget_;
  std::vector<StackObjectId> sharedSlots_;
};

} // namespace pleat

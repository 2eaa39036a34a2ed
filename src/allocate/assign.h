// Gives registers to live ranges.
//
// A value's home is memory (or, for a constant, the instruction that makes it). What is assigned is a piece:
// some part of a bundle's live range that is to be in one register. Whatever no piece covers stays at home,
// and Resolver adds the moves between the two.
//
// Each bundle starts as one piece. Those that span blocks go first, the densest in uses foremost, and then
// those within a block. A piece that finds no register free may evict lighter ones. If it cannot, it waits
// until all the others have had their turn, and is then split:
//  - one that spans blocks takes the region where some register is free and worth having (region.cpp), and
//    the rest tries again;
//  - after a few rounds the rest falls apart into blocks, and then into runs of uses that a register is free
//    for;
//  - a use that is left over reads or writes memory if the fold table allows. Otherwise it becomes a minimal
//    piece, which may evict any other.
// Pieces only ever get smaller, and an evicted one evicts nothing, so this ends.
#pragma once

#include "allocate/allocation.h"
#include "allocate/occupancy.h"
#include "target/pass.h"

#include <tuple>

namespace pleat {

struct Piece {
  BundleId bundle;
  Range segments; ///< In LiveRanges::segments.
  Range uses;     ///< In LiveRanges::uses.
  float weight = 0;
  Register reg = Register::None;
  uint8_t splits = 0;
  bool mayEvict = true;
  bool isMinimal = false;
  bool avoidsExtraRegisters = false;
};

class Assigner {
public:
  Assigner(PassContext &context, LiveRanges &ranges, Occupancy &occupancy);
  void run();

  IdVector<PieceId, Piece> pieces;
  /// The registers that may be overwritten at no further cost: those that calls do not preserve, and those
  /// that the function uses, and so saves, anyway.
  RegisterSet paidFor;
  std::span<const Register> registersOf(unsigned registerClass) const { return orders_[registerClass]; }

private:
  struct Waiting {
    float priority;
    PieceId piece;
    bool operator<(const Waiting &other) const {
      return std::tie(priority, other.piece) < std::tie(other.priority, piece);
    }
  };
  struct Hint {
    Register reg;
    float frequency;
  };

  // assign.cpp
  void chooseRegisters();
  PieceId addPiece(BundleId bundle, Range segments, Range uses, uint8_t splits);
  bool isLocal(const Piece &piece) const;
  void gatherHints(const Piece &piece);
  Register findFree(const Piece &piece);
  Register findVictims(const Piece &piece);
  void assign(PieceId id, Register reg);
  void evict(Register reg, PieceId id);
  bool place(PieceId id);
  void postpone(PieceId id);
  void narrowToUnpreserved(unsigned registerClass);
  std::span<const Register> registersFor(const Piece &piece) const {
    const Bundle &bundle = ranges_.bundles[piece.bundle];
    const std::span order = (bundle.bytes > preservedBytes_ ? wideOrders_ : orders_)[bundle.registerClass];
    return order.first(order.size() - (piece.avoidsExtraRegisters ? extraCounts_[bundle.registerClass] : 0));
  }
  std::span<const Segment> segmentsOf(const Piece &piece) const {
    return piece.segments.of(ranges_.segments);
  }
  std::span<const Use> usesOf(const Piece &piece) const { return piece.uses.of(ranges_.uses); }

  // split.cpp
  void split(PieceId id);
  void splitIntoBlocks(const Piece &piece);
  void splitIntoRuns(const Piece &piece);
  void spillUses(BundleId bundle, Range uses);
  bool takesExtraRegister(const Use &use) const;
  bool tryFold(const Use &use, BundleId bundle);
  bool commuteToFold(Value instruction, const Use &use, bool isRemade);
  PieceId addSpan(const Piece &piece, Range uses, uint8_t splits);

  // region.cpp
  /// The part of a piece in one block.
  struct Stay {
    uint32_t block;
    Point start, end;
    Range uses;
    float frequency;
    uint32_t entry, exit; ///< Its junctions, or `none` where it is not live.
    bool enters, leaves;  ///< In the register, by the plan at hand.
  };
  /// Edges that meet: all those that leave a block belong together, and all that enter one.
  struct Junction {
    float bias;
    Range links;
    int8_t state; ///< 1: in the register. -1: not.
    bool isQueued;
  };
  struct Link {
    uint32_t junction, stay;
  };
  /// From a block's head to the first use in it, from the last use to its end, or all the way through
  /// several.
  struct Approach {
    Segment points;
    float frequency;
  };
  struct Blocked {
    Point first, last;
  };
  static constexpr uint32_t none = ~0U;
  bool splitAroundRegion(PieceId id);
  void findJunctions();
  void findStays(const Piece &piece);
  float estimateGain(Register reg);
  float planRegion(Register reg, bool isRemade);
  void settleJunctions();
  void carveRegion(PieceId id, Register reg);
  std::array<Segment, 2> coveredParts(const Stay &stay, const Blocked &blocked) const;

  const Target &target_;
  const CodeOptions &options_;
  Function &function_;
  const ControlFlow &flow_;
  LiveRanges &ranges_;
  Occupancy &occupancy_;
  std::vector<std::vector<Register>> orders_;
  /// A value of more than preservedBytes_ stays out of the registers that calls preserve only in part.
  std::vector<std::vector<Register>> wideOrders_;
  std::vector<uint8_t> extraCounts_; ///< How many extra registers end each order.
  uint32_t preservedBytes_ = ~0U;
  RegisterSet partlyPreserved_;
  std::vector<Waiting> spanning_, postponed_;
  std::vector<PieceId> local_, victims_;
  std::vector<Hint> hints_;
  WorkBudget budget_;
  IdVector<BundleId, Register> lastRegisters_;
  std::vector<bool> isFolded_; ///< By instruction number.

  std::vector<uint32_t> junctionSets_; ///< Union-find over the entry and the exit of each block.
  std::vector<uint32_t> junctionOfSet_, touchedSets_, queue_;
  std::vector<Stay> stays_;
  std::vector<Approach> approaches_;
  std::vector<Blocked> blocked_;
  std::vector<Junction> junctions_;
  std::vector<Link> links_;
  std::vector<uint8_t> bestPlan_;
  std::vector<Segment> parts_, outside_;
  std::vector<Use> usesOutside_;
};

} // namespace pleat

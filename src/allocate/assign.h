// Gives registers to live ranges.
//
// A value's home is its spill slot or, if it is rematerialized, the instruction that makes it. What gets a
// register is a piece: some part of a bundle's live range. Wherever no piece with a register covers a value,
// it is at home. The Resolver adds the moves between the two.
//
// Each bundle starts as one piece, whose weight is the frequency of its uses over its length. The pieces that
// span blocks go first, the heaviest foremost, and then those within a block. A piece that finds no register
// free may evict lighter ones. If it cannot, it waits until all the others have had their turn, and is then
// split:
//  - One that spans blocks takes the region where some register is free and worth having (region.h), and
//    the rest of it tries again.
//  - After a few such rounds the rest is split into blocks, and then into runs of uses for which a register
//  is
//    free.
//  - A use that is left over reads or writes memory, if the fold table allows that. Otherwise it becomes a
//  minimal
//    piece, which may evict any piece that is not minimal.
// Pieces only ever get smaller, and an evicted piece evicts nothing, so this ends.
#pragma once

#include "allocate/allocation.h"
#include "allocate/region.h"
#include "target/pass.h"

#include <tuple>

namespace pleat {

struct Piece {
  BundleId bundle;
  Range segments; ///< In LiveRanges::segments.
  Range uses;     ///< In LiveRanges::uses.
  float weight = 0;
  Register reg = Register::None;
  uint8_t splits = 0; ///< How many regions have been split off on the way to it.
  bool mayEvict = true;
  bool isMinimal = false;            ///< It serves one instruction, and cannot be split.
  bool avoidsExtraRegisters = false; ///< Some use cannot name the class's extra registers.
};

class Assigner {
public:
  Assigner(PassContext &context, LiveRanges &ranges, Occupancy &occupancy);
  void run();

  IdVector<PieceId, Piece> pieces;
  /// The registers that cost nothing more to use: the caller-saved ones, and the callee-saved ones that the
  /// function already uses, and so saves anyway.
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
  /// A register that would save moves of this frequency.
  struct Hint {
    Register reg;
    float frequency;
  };

  // assign.cpp
  void chooseRegisters();
  bool takesExtraRegister(const Use &use) const;
  PieceId addPiece(BundleId bundle, Range segments, Range uses, uint8_t splits);
  bool isLocal(const Piece &piece) const;
  void gatherHints(const Piece &piece);
  Register findFree(const Piece &piece);
  Register findVictims(const Piece &piece);
  void assign(PieceId id, Register reg);
  void evict(Register reg, PieceId id);
  bool tryAssign(PieceId id);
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
  bool splitAroundRegion(PieceId id);
  void carveRegion(PieceId id, Register reg);
  void splitIntoBlocks(const Piece &piece);
  void splitIntoRuns(const Piece &piece);
  void spillUses(BundleId bundle, Range uses);
  bool tryFold(const Use &use, BundleId bundle);
  bool commuteToFold(Value instruction, const Use &use, bool isRematerialized);
  PieceId addSpan(const Piece &piece, Range uses, uint8_t splits);

  const Target &target_;
  const CodeOptions &options_;
  Function &function_;
  const ControlFlow &flow_;
  LiveRanges &ranges_;
  Occupancy &occupancy_;
  std::vector<std::vector<Register>> orders_; ///< By class: the registers to try, in order.
  /// The same for values wider than preservedBytes_, without the registers of which calls preserve only that
  /// much.
  std::vector<std::vector<Register>> wideOrders_;
  std::vector<uint8_t> extraCounts_; ///< How many extra registers end each order.
  uint32_t preservedBytes_ = ~0U;
  RegisterSet partlyPreserved_;
  std::vector<Waiting> spanning_, postponed_;
  std::vector<PieceId> local_, victims_;
  std::vector<Hint> hints_;
  WorkBudget budget_;
  IdVector<BundleId, Register> lastRegisters_; ///< A register that a piece of the bundle has, as a hint.
  std::vector<bool> isFolded_;                 ///< By instruction number.

  RegionPlanner planner_{function_, flow_, ranges_, occupancy_};
  std::vector<Segment> outside_;
  std::vector<Use> usesOutside_;
};

} // namespace pleat

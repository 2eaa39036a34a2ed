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
// A piece whose uses take no register in common is first cut between them, so that it moves by a copy.
// Pieces only ever get smaller, and an evicted piece evicts nothing, so this ends.
#pragma once

#include "allocate/allocation.h"
#include "allocate/region.h"
#include "target/pass.h"

#include <llvm/ADT/SmallVector.h>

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
  bool isMinimal = false; ///< It serves one instruction, and cannot be split.
  uint16_t choice = 0;    ///< The registers that all its uses take, in Assigner::choices_.
};

class Assigner {
public:
  Assigner(PassContext &context, LiveRanges &ranges, Occupancy &occupancy);
  void run();

  IdVector<PieceId, Piece> pieces;
  /// The registers that cost nothing more to use: the caller-saved ones, and the callee-saved ones that the
  /// function already uses, and so saves anyway.
  RegisterSet paidFor;
  /// The register of each operand in a run, by its position in Function::values.
  std::vector<Register> runRegisters;
  std::span<const Register> registersOf(unsigned registerClass) const {
    return choices_[registerClass].order;
  }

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

  /// The registers that a piece may get.
  struct Choice {
    std::vector<Register> order; ///< In which they are tried.
    RegisterSet registers;
    RegisterSet wanted; ///< For a restricted choice: the registers that its uses take.
  };

  // assign.cpp
  void chooseRegisters();
  void fillChoice(Choice &choice, unsigned registerClass, RegisterSet registers) const;
  RegisterSet registersTakenBy(const Use &use) const;
  uint16_t choiceFor(const Piece &piece);
  PieceId addPiece(BundleId bundle, Range segments, Range uses, uint8_t splits);
  bool isLocal(const Piece &piece) const;
  void gatherHints(const Piece &piece);
  Register findFree(const Piece &piece);
  Register findWished(const Piece &piece);
  Register findVictims(const Piece &piece);
  void assign(PieceId id, Register reg);
  void evict(Register reg, std::span<const Segment> segments);
  bool tryAssign(PieceId id);
  void postpone(PieceId id);
  std::span<const Register> registersFor(const Piece &piece) const { return choices_[piece.choice].order; }
  std::span<const Segment> segmentsOf(const Piece &piece) const {
    return piece.segments.of(ranges_.segments);
  }
  std::span<const Use> usesOf(const Piece &piece) const { return piece.uses.of(ranges_.uses); }

  // runs.cpp
  /// The slots of one instruction that take consecutive registers. Those of a tied run are its outputs.
  struct Run {
    float frequency;
    uint32_t number;
    uint8_t firstSlot, length;
  };
  /// A value that is moved into or out of one of a run's registers.
  struct RunEnd {
    uint8_t slot, offset;
    Segment needed; ///< Where the instruction needs the register. Its value, if any, may stay in it there.
    PieceId piece;  ///< None if the value has no live range.
  };
  using RunEnds = llvm::SmallVector<RunEnd, 8>;
  void placeRuns();
  RunEnds endsOf(const Run &run) const;
  bool obstructs(PieceId id, const Segment &needed) const;
  bool mayTake(const RunEnd &end, Register reg) const;
  bool leavesEnough(const Run &run, RegisterSet registers) const;
  std::optional<float> gainOf(const Run &run, const RunEnds &ends, Register first);
  void placeRun(const Run &run);

  // split.cpp
  void split(PieceId id);
  bool splitWhereUsesDiffer(const Piece &piece);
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
  /// One for each class. Then one for each class's values that are wider than preservedBytes_, without the
  /// registers of which calls preserve only that much; a function without calls does not need those. Then, up
  /// to choiceCount_, those for restricted uses.
  std::vector<Choice> choices_;
  size_t choiceCount_ = 0;
  RegisterSet reservedForFrame_;
  uint32_t preservedBytes_ = ~0U;
  RegisterSet partlyPreserved_;
  std::vector<Waiting> spanning_, postponed_;
  std::vector<PieceId> local_, victims_;
  std::vector<Run> runs_;
  std::vector<Hint> hints_, wished_;
  WorkBudget budget_;
  IdVector<BundleId, Register> lastRegisters_; ///< A register that a piece of the bundle has, as a hint.
  std::vector<bool> isFolded_;                 ///< By instruction number.

  RegionPlanner planner_{function_, flow_, ranges_, occupancy_};
  std::vector<Segment> outside_;
  std::vector<Use> usesOutside_;
};

} // namespace pleat

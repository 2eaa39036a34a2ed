// Gives each branch the shortest form that reaches its block.
//
// The caller encodes all other instructions end to end (the "fixed bytes"), and marks the gaps between them
// where branches and padding go. Branches start short and only grow, in sweeps over the gaps alone. One that
// is too short even in its longest form becomes a Detour:
//
//   beq a, b, far     ->     bne a, b, 1f
//                            j far
//                         1:
#pragma once

#include "emit/encoder.h"
#include "target/short_forms.h"

#include <llvm/ADT/SmallVector.h>

namespace pleat {

/// A point in the code, before the gaps have their sizes.
struct UnrelaxedPosition {
  uint32_t offset; ///< Into the fixed bytes.
  uint32_t gapsBefore;
};

struct Gap {
  uint32_t offset;  ///< Into the fixed bytes.
  uint32_t end = 0; ///< The sum of the sizes of the gaps up to and including this one.
  Value branch;     ///< None for padding.
  BlockId to;
  int32_t min = 0, max = 0; ///< How far the branch reaches from the gap's start, or how long padding may be.
  Op form = noForm;
  bool isDetour = false;   ///< `form` is then that of the detour's jump.
  uint8_t size = 0;        ///< The branch's size so far.
  uint8_t skipSize = 0;    ///< How much of it precedes a detour's jump.
  uint16_t relocation = 0; ///< For the label, if the linker must compute the distance.
  bool isShort = false;    ///< A short form stands in for `form`.
  uint8_t alignmentLog2 = 0;
  std::optional<uint8_t> fill = {}; ///< The byte to pad with, instead of nops.
};

/// Replaces a conditional branch that cannot reach its block: the opposite branch skips over a jump.
class Detour {
  llvm::SmallVector<Value, 4> skipSlots_, jumpSlots_;

public:
  Detour(const Target &target, const Function &function, const Gap &gap);
  Detour(const Detour &) = delete;
  Detour &operator=(const Detour &) = delete;

  /// Whether a nop must come between the branch and the jump.
  bool needsNop() const { return skip.form.is(Form::HasDelaySlot | Form::HasForbiddenSlot); }

  Instruction skip, jump;
};

class Relaxation {
public:
  Relaxation(const Target &target, const Encoder &encoder) : target_(target), encoder_(encoder) {}

  void start(const Function &function);
  UnrelaxedPosition positionAt(uint32_t offset) const {
    return {offset, static_cast<uint32_t>(gaps_.size())};
  }
  void addBlock(BlockId block, uint32_t offset) { blocks_[block] = positionAt(offset); }
  /// Padding that would take more than `max` bytes is left out.
  void addPadding(uint8_t alignmentLog2, uint32_t offset, int32_t max = INT32_MAX,
                  std::optional<uint8_t> fill = {}) {
    gaps_.push_back({.offset = offset, .max = max, .alignmentLog2 = alignmentLog2, .fill = fill});
  }
  void addBranch(Value branch, uint32_t offset);
  /// Throws CompileError if some block is beyond all reach.
  void relax();

  uint32_t offsetOf(UnrelaxedPosition position) const {
    return position.offset + (position.gapsBefore == 0 ? 0 : gaps_[position.gapsBefore - 1].end);
  }
  uint32_t offsetOf(BlockId block) const {
    assert(blocks_[block].offset != nowhere);
    return offsetOf(blocks_[block]);
  }
  std::span<const Gap> gaps() const { return gaps_; }
  /// The whole code: the fixed bytes with the gaps filled.
  std::vector<uint8_t> join(std::span<const uint8_t> fixed) const;

private:
  static constexpr uint32_t nowhere = ~0U;

  void measure(Gap &gap) const;
  bool grow(Gap &gap) const;
  void addUpSizes();
  bool growThoseOutOfReach(int64_t margin);
  unsigned write(const Instruction &branch, int64_t distance, uint8_t *bytes) const;
  unsigned writeSkip(const Detour &detour, int64_t distance, uint8_t *bytes) const;
  void writeBranch(const Gap &gap, int64_t distance, uint8_t *bytes) const;

  const Target &target_;
  const Encoder &encoder_;
  const Function *function_ = nullptr;
  std::vector<Gap> gaps_;
  IdVector<BlockId, UnrelaxedPosition> blocks_;
};

} // namespace pleat

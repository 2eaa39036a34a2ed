// The walk before selection. It records how each value is used, ignoring dead code, and replaces each use of
// a Symbol by the nodes that reach it.
#pragma once

#include "select/symbols.h"

namespace pleat {

struct Usage {
  static constexpr uint8_t allBits = UINT8_MAX;
  uint32_t count = 0;
  /// Two nodes have the same epoch if they are in one block, and nothing between them orders memory.
  uint32_t epoch = 0;
  bool asValue = false;      ///< Some user needs it for something other than an address.
  bool takesOffsets = false; ///< Some address is this plus a constant.
  bool elsewhere = false;    ///< Some user is in another block.
  bool onEdge = false;       ///< It is an argument of an edge.
  bool isDemanded = false;   ///< Some instruction that is already selected reads it from a register.
  uint8_t readBits = 0;      ///< How many low bits of that register such instructions need.
};

class UseAnalysis : SelectorPart {
public:
  using SelectorPart::SelectorPart;

  void analyze();

  /// False for a value that was made during selection, which has no Usage.
  bool isCounted(Value value) const { return value.index < usage_.size(); }
  Usage &operator[](Value value) { return usage_[value]; }
  bool hasOneUse(Value value) const { return isCounted(value) && usage_[value].count == 1; }
  /// For a value whose users have all been selected.
  unsigned readBitsOf(Value value) const {
    return isCounted(value) && usage_[value].isDemanded ? usage_[value].readBits : Usage::allBits;
  }
  /// Whether the loop, or one inside it, has a call.
  bool hasCall(LoopId loop) const { return loopHasCall_[loop]; }

private:
  void noteUse(uint32_t position, BlockId user, bool asValue);

  IdVector<Value, Usage> usage_;
  IdVector<LoopId, uint8_t> loopHasCall_;
  std::vector<SplitUse> splitUses_;
  uint32_t stretch_ = 0;
};

} // namespace pleat

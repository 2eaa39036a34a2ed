// Says how code reaches a symbol, by the steps that the description gives for the symbol's class:
//
//   symbol @x + 8     ->     add (load (reference got @x)), 8       if another module may define it
//                     ->     reference pcrel @x + 8                 if it is local
#pragma once

#include "select/part.h"

#include <optional>

namespace pleat {

/// The code models leave this much room around each symbol, so an offset below it may join a relocation.
inline constexpr int64_t maxSymbolOffset = 1 << 24;

/// An operand that is a split reference, and so takes an extra instruction wherever it is an address.
struct SplitUse {
  uint32_t position; ///< In Function::values.
  uint32_t stretch;  ///< Equal for uses in one block with no call between them.
  BlockId block;
  bool asValue;
};

class SymbolLowering : SelectorPart {
public:
  using SelectorPart::SelectorPart;

  /// A tree of blockless nodes that computes the address that a Symbol node stands for.
  Value addressOf(Value symbol);
  /// The kind of reference by which the call can name its callee, or nothing if it needs the callee's
  /// address.
  std::optional<unsigned> directReferenceOf(Value call) const;
  /// Whether the Reference node plus the displacement is sure to be a multiple, as a scaled field needs.
  bool isMultipleOf(const Node &reference, int64_t displacement, uint32_t unit) const;
  /// Accesses to several parts of one variable, and those in a loop, get its address in a register.
  void shareBases(std::span<SplitUse> uses);

private:
  void shareBase(std::span<const SplitUse> uses, int32_t reach);
};

} // namespace pleat

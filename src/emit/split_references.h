// Expands an instruction that has a split reference into two:
//
//   load a0, [x]        high a0, x                   load a0, [x]       high t, x
//                  ->   load a0, [a0 + low x]        store a1, [x]  ->  load a0, [t + low x]
//                                                                       store a1, [t + low x]
//
// Until now it was one instruction, which passes could move, repeat and rematerialize without parting the
// halves. The high part goes in the instruction's own output if it can, and else in the scratch register,
// where later accesses of the same block find it again.
#pragma once

#include "target/hooks.h"

#include <llvm/ADT/SmallVector.h>

namespace pleat {

class SplitReferences {
public:
  /// In both instructions, the slot of the symbol still holds the split reference.
  struct Halves {
    std::optional<Instruction> high; ///< None if the scratch register has that part already.
    Instruction low;
    const Reference &highPart, &lowPart;
    SymbolId symbol;
    int64_t offset;
    bool isShared; ///< The high part is in the scratch register.
  };

  explicit SplitReferences(const Target &target) : target_(target) {}

  void startBlock() { sharers_ = 0; }
  /// The slot that has a split reference, or noIndex.
  unsigned slotIn(const Function &function, const Node &node) const {
    if (target_.machine().splitReferences != 0)
      for (unsigned slot = 0; const Value value : node.operands.of(function.values)) {
        if (value.isNode() && isSplitReference(target_, function[value]))
          return slot;
        ++slot;
      }
    return noIndex;
  }
  /// `code` is the rest of the block, from an instruction that has a split reference. The result is valid
  /// until the next call.
  Halves split(const Function &function, std::span<const Value> code);

private:
  struct Address {
    uint32_t symbol, reference;
    int64_t offset;
    bool operator==(const Address &) const = default;
  };

  Address addressIn(const Function &function, const Node &node, unsigned slot) const;
  Register ownRegisterOf(const Function &function, const Node &node) const;
  unsigned countSharers(const Function &function, std::span<const Value> code) const;

  const Target &target_;
  Address shared_ = {};
  unsigned sharers_ = 0; ///< How many instructions are still to find `shared_` in the scratch register.
  std::array<Value, 2> highSlots_;
  llvm::SmallVector<Value, 8> lowSlots_;
};

} // namespace pleat

// Gives an instruction a memory operand in place of a register, by the fold table that is derived from the
// description. The memory may be that of a load, a masked load, a pooled constant or a broadcast of either:
//
//   %v = load %p
//   %s = fadd %x, (splat %v)     ->     %s = FADD %x, broadcast [%p]
//
// The load is then not demanded, and is dropped. Since it now happens at its user, it is said to "sink".
#pragma once

#include "select/instructions.h"

#include <algorithm>

namespace pleat {

class MemoryFolder : SelectorPart {
public:
  using SelectorPart::SelectorPart;

  /// Folds one of the request's foldable inputs, if it can, exchanging two that commute if need be.
  void foldLoad(Request &request);
  /// Replaces the operand by the memory that `loaded` comes from, if the form has such a fold. `loaded` is a
  /// sinkable Load, a MaskedLoad, a Splat or a constant.
  bool tryFold(Request &request, unsigned operand, Value loaded);
  /// Selects a Store of a Permute as one instruction, if it can. Rules cover the stores of other operations.
  bool foldStore(Value store);
  /// For a test against zero of a value that is also stored: selects that Store here, if it may be an update
  /// of memory. Returns the condition that then answers the test, as a literal, or else none.
  Value testByUpdate(Value comparison);

  /// Whether the value is a Load that has no other user, and would read the same at the current node.
  bool isSinkableLoad(Value value) const;
  /// Looks through conversions that keep the low bytes, and that have one user in this block.
  Value originOfLowBytes(Value value) const;

private:
  Value sinkableStoreOf(Value value) const;
  bool isSinkable(Value value) const;
  void foldIn(Request &request, const Fold &fold, Value access) const;
  bool tryMaskedLoadFold(Request &request, unsigned operand, Value loaded) const;
  bool tryBroadcastFold(Request &request, unsigned operand, Value input);

  const bool hasUpdates_ =
      std::ranges::find(target_.folds, Fold::Kind::LoadAndStore, &Fold::kind) != target_.folds.end();
};

} // namespace pleat

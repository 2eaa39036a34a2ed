// The callee's side of a variadic call. Unnamed arguments may arrive in the registers that the named ones
// leave free. A function that calls va_start stores those registers in a "save area" on entry, where its
// va_list finds them. One that makes a musttail call hands them on.
#pragma once

#include "select/part.h"

namespace pleat {

class VariadicSelector : SelectorPart {
public:
  using SelectorPart::SelectorPart;

  /// Makes a value for each such register that is needed. The parameters' locations must be known.
  void start();
  /// Pairs of a register that may hold an unnamed argument, and its value.
  std::span<const Value> unnamed() const { return unnamed_; }
  /// Called after the function's Entry, which defines those values. Fills the save area, if there is one.
  void selectEntry();
  /// Fills in the va_list of a VariadicStart, field by field as the convention describes it.
  void selectStart(Value node);

private:
  std::vector<Value> unnamed_;
  StackObjectId saveArea_;
};

} // namespace pleat

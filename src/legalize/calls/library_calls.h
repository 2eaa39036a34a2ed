// Calls of the run-time library, the last resort of the other families.
//
//   %q: i128 = udiv %a, %b            %q.low, %q.high = call __udivti3(%a.low, %a.high, %b.low, %b.high)
#pragma once

#include "legalize/legalizer.h"

namespace pleat::legalize {

struct LibraryState {
  std::vector<std::pair<std::string_view, SymbolId>> symbols; ///< Of the functions that have been called.

  void clear() { symbols.clear(); }
};

/// The narrowest integer that libgcc's functions take and that has at least so many bits.
inline Type libraryInteger(unsigned bits) { return Type::integer(std::max(32U, std::bit_ceil(bits))); }
/// Which of libgcc's modes "si", "di" and "ti" such an integer has: 0, 1 or 2.
inline unsigned integerMode(Type type) { return std::countr_zero(type.bits() / 32); }

/// Multiplies, divides or takes a remainder with a function of libgcc.
Value integerByLibrary(Legalizer &core, Value node);
/// Calls the library function with the default convention. The name must outlive the module. Returns no value
/// if `result` is void.
BoundValue callLibrary(Legalizer &core, std::string_view name, Type result, llvm::ArrayRef<Value> arguments);
/// The same for a function at any address, by any of the target's conventions.
BoundValue callAddress(Legalizer &core, Value callee, Type result, llvm::ArrayRef<Value> arguments,
                       uint8_t convention = noIndex);

} // namespace pleat::legalize

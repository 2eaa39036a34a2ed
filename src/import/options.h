// What the importer must be told besides the module. None of it names a target.
#pragma once

#include "ir/type.h"

#include <functional>
#include <string>

namespace pleat {

struct ImportOptions {
  std::string triple;   ///< If not empty, it takes the place of the module's.
  std::string abi = {}; ///< For a module that names none.
  bool isPositionIndependent = false;
  bool optimizes = true;
  /// The code is for the optimizer. It then says more: which sums are addresses, and where variables change.
  bool feedsOptimizer = false;
  bool constrainsFloats = false;      ///< Every operation has dynamic rounding and strict exceptions.
  bool contractsFloats = true;        ///< llvm.fmuladd may round once.
  bool usesThreadDescriptors = false; ///< Even if the system does not by default.
  bool hasNativeThreadLocals = false; ///< Even if the system emulates them by default.
  bool forbidsExecutableStack = false;
  bool hasMediumCodeModel = false; ///< Even if the module does not say so.
  unsigned dwarfVersion = 0;       ///< If not 0, it takes the place of the module's.
};

/// What a data layout leaves unsaid about pointers.
struct AddressModel {
  Type pointer; ///< The integer that holds any pointer in a register. A narrower one has zeros above it.
  unsigned otherSpace = 0; ///< The one address space that is allowed beside 0, if any.
  /// A variable of that space gets no symbol: this chooses its address, or throws CompileError.
  std::function<uint64_t(std::string_view name, uint64_t size, uint64_t alignment)> placeVariable = {};
};

} // namespace pleat

// Which symbols each definition refers to, and so which of them the program needs.
#pragma once

#include "optimize/program.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace pleat::optimize {

struct SymbolUse {
  SymbolId symbol;
  bool isCall; ///< The symbol is only the callee of a call.
};

/// One for each use. The function has been swept.
std::vector<SymbolUse> referencesOf(const Function &function);

class Reachability {
public:
  explicit Reachability(const Program &program);

  /// Visits the roots and all that they lead to, once each, and returns which those were. For a function,
  /// `visit` gives its references.
  std::vector<bool> walk(llvm::function_ref<std::span<const SymbolUse>(SymbolId)> visit) const;
  /// What a variable, an alias or a label refers to.
  void forEachReferenceOfData(SymbolId symbol, llvm::function_ref<void(SymbolId)> visit) const;
  /// Whether the linker, or the start-up code, may ask for the symbol.
  bool isRoot(SymbolId symbol) const { return isRoot_[symbol.index()]; }
  bool sharesGroup(SymbolId symbol) const { return bool(nextInGroup_[symbol.index()]); }

private:
  const Program &program_;
  std::vector<bool> isRoot_;
  std::vector<SymbolId> nextInGroup_; ///< The members of a group of sections form a ring.
};

} // namespace pleat::optimize

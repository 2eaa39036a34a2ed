// Facts about a module's symbols on which objects and assembly must agree.
#pragma once

#include "target/pass.h"

#include <llvm/ADT/StringMap.h>

namespace pleat {

/// The function or variable at which a chain of aliases ends, and how far into it the symbol lies.
struct Definition {
  SymbolId symbol;
  int64_t offset = 0;
  bool isIndirect = false; ///< The chain passes an indirect function, and so ends at its resolver.
};
Definition definitionOf(const Module &module, SymbolId symbol);

inline bool isAliasOrIndirect(const Symbol &symbol) {
  return symbol.kind == Symbol::Kind::Alias || symbol.kind == Symbol::Kind::IndirectFunction;
}

inline bool isLocal(const Symbol &symbol) {
  return symbol.linkage == Linkage::Private || symbol.linkage == Linkage::Internal;
}

/// Whether the symbol is exported, yet its own module's code relies on this very definition. In a shared
/// library a linker refuses direct references to an exported symbol, so the code uses a local alias at the
/// same address. In an executable it names the symbol, which --wrap or a stronger definition can then
/// replace.
bool hasLocalAlias(const Module &module, const CodeOptions &options, SymbolId symbol);

/// Finds a symbol by its name in the object file. The index is made at the first call.
class SymbolsByName {
public:
  explicit SymbolsByName(const Module &module) : module_(module) {}
  /// For a name that the module lacks, the result is None, and the caller may assign to it.
  SymbolId &operator[](std::string_view name);

private:
  const Module &module_;
  llvm::StringMap<SymbolId> symbols_;
};

/// The name of the file symbol.
std::string_view sourceFileName(const Module &module);
inline constexpr std::string_view producerName = "Pleat";
inline constexpr const char *commandLineSection = ".GCC.command.line";

/// The contents of a section of strings: an empty one, and then these.
std::string joinedStrings(const std::vector<std::string> &strings);

} // namespace pleat

#include "emit/symbols.h"

#include "ir/error.h"

namespace pleat {

Definition definitionOf(const Module &module, SymbolId symbol) {
  Definition definition{symbol};
  for (size_t steps = 0; isAliasOrIndirect(module.symbols[definition.symbol.index()]); ++steps) {
    const Symbol &alias = module.symbols[definition.symbol.index()];
    if (steps == module.symbols.size() || !module.symbols[alias.aliasee.index()].isDefined)
      throw CompileError("alias '" + module.symbols[symbol.index()].name + "' leads to no definition");
    definition.symbol = alias.aliasee;
    definition.offset += alias.aliaseeOffset;
    definition.isIndirect |= alias.kind == Symbol::Kind::IndirectFunction;
  }
  return definition;
}

bool hasLocalAlias(const Module &module, const CodeOptions &options, SymbolId id) {
  const Symbol &symbol = module.symbols[id.index()];
  if (!options.isPositionIndependent || module.isForExecutable || !symbol.isDefined || symbol.isPreemptible ||
      symbol.linkage != Linkage::External || symbol.visibility != Visibility::Default ||
      symbol.threadLocal != ThreadLocalModel::None)
    return false;
  // The linker may drop a group in favour of another file's.
  const Definition definition = definitionOf(module, id);
  return !definition.isIndirect && !module.symbols[definition.symbol.index()].group;
}

SymbolId &SymbolsByName::operator[](std::string_view name) {
  if (symbols_.empty())
    for (size_t index = 0; index < module_.symbols.size(); ++index)
      if (const Symbol &symbol = module_.symbols[index]; symbol.linkage != Linkage::Private)
        symbols_[symbol.name] = SymbolId::global(index);
  return symbols_[name];
}

std::string joinedStrings(const std::vector<std::string> &strings) {
  std::string text(1, '\0');
  for (const std::string &each : strings)
    text.append(each).push_back('\0');
  return text;
}

std::string_view sourceFileName(const Module &module) {
  return std::string_view(module.sourceName).substr(module.sourceName.rfind('/') + 1);
}

} // namespace pleat

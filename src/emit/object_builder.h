// An object file while it grows: its sections, its symbols and their relocations. The first symbols are the
// module's, under the same numbers.
#pragma once

#include "emit/elf_file.h"
#include "emit/encoder.h"
#include "emit/symbols.h"

namespace pleat {

class ObjectBuilder {
  friend class AssemblyPlacer;

protected:
  ObjectBuilder(const Target &target, const Module &module, const CodeOptions &options);

  static ElfSymbolId idOf(SymbolId symbol) { return ElfSymbolId(symbol.index()); }
  SectionContents &contents(SectionId section);
  /// Zeros follow the bytes, up to `size`. Returns where they start.
  uint64_t append(SectionId section, std::span<const uint8_t> bytes, uint64_t size, uint64_t alignment);
  void define(ElfSymbolId id, SectionId section, uint64_t offset, uint64_t size = 0, uint8_t type = 0);
  ElfSymbolId addLabel() { return object_.symbols.append({.name = "local", .isPrivate = true}); }
  /// The module's symbol of that name, or else a new one. The name must outlive the object.
  ElfSymbolId externalSymbol(std::string_view name);
  ElfSymbolId sectionSymbol(SectionId section);
  uint32_t relocationType(unsigned bytes, bool isRelative) const;
  /// Whether the symbol means no more than a place in one of the object's sections.
  bool hasFixedPlace(ElfSymbolId id, bool evenIfExported) const;
  void relocate(SectionId section, ElfRelocation relocation, bool byPlace);
  void storeAddend(SectionId section, const ElfRelocation &relocation);

  const Target &target_;
  const Module &module_;
  const CodeOptions &options_;
  Encoder encoder_;
  Sections sections_;
  SymbolsByName byName_;
  ElfObject object_;

private:
  IdVector<SectionId, ElfSymbolId> sectionSymbols_;
};

} // namespace pleat

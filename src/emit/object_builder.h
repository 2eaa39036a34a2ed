// An object file while it grows: its sections, its symbols and their relocations. The first symbols are the
// module's, under the same numbers.
#pragma once

#include "emit/elf_file.h"
#include "emit/encoder.h"
#include "emit/symbols.h"

#include <llvm/ADT/DenseMap.h>

namespace pleat {

class ObjectBuilder {
  friend class AssemblyPlacer;

protected:
  ObjectBuilder(const Target &target, const Module &module, const CodeOptions &options);

  static ElfSymbolId idOf(SymbolId symbol) { return ElfSymbolId(symbol.index()); }
  SectionContents &contents(SectionId section);
  /// Appends the bytes, and zeros up to a total of `size`. Returns their offset in the section.
  uint64_t append(SectionId section, std::span<const uint8_t> bytes, uint64_t size, uint64_t alignment);
  /// The same, but it need not copy them if the section is empty.
  uint64_t take(SectionId section, std::vector<uint8_t> bytes);
  void define(ElfSymbolId id, SectionId section, uint64_t offset, uint64_t size = 0, uint8_t type = 0);
  ElfSymbolId addLabel() { return object_.symbols.append({.name = labelName, .isPrivate = true}); }
  /// A label at that offset, which later calls share.
  ElfSymbolId labelAt(SectionId section, uint64_t offset);
  /// Says that these offsets hold no instructions, for the sake of mapping symbols.
  void noteData(SectionId section, uint64_t start, uint64_t end);
  void addMappingSymbols();
  /// The module's symbol of that name, or else a new one. The name must outlive the object.
  ElfSymbolId externalSymbol(std::string_view name);
  ElfSymbolId sectionSymbol(SectionId section);
  uint32_t relocationType(unsigned bytes, bool isRelative) const;
  /// Whether a relocation may name the symbol's section and an offset instead of the symbol. It may not if
  /// the linker could replace the symbol, or treats it specially.
  bool isSectionRelative(ElfSymbolId id, bool evenIfExported) const;
  /// With `viaSection`, the relocation is rewritten to name the symbol's section.
  void relocate(SectionId section, ElfRelocation relocation, bool viaSection);
  /// Relocates against an offset in a section, wherever the linker moves that, plus the addend.
  void relocateToPlace(SectionId section, ElfRelocation relocation, SectionId where, uint64_t offset);
  /// Whether the linker may delete bytes between two offsets of a section.
  bool mayShrinkBetween(SectionId section, uint64_t one, uint64_t other) {
    return contents(section).shrinkPoints.lieBetween(one, other);
  }
  /// Whether one relative relocation can subtract `base` in a field at that offset.
  bool isRelativeToField(SectionId section, uint64_t offset, const ElfSymbol &base, unsigned bytes);
  bool canRelocateDifference(unsigned bytes) const;
  /// Has the linker add `plus - minus + addend` to a field.
  void relocateDifference(SectionId section, uint64_t offset, unsigned bytes, ElfSymbolId plus,
                          ElfSymbolId minus, int64_t addend = 0);
  void storeAddend(SectionId section, const ElfRelocation &relocation);

  const Target &target_;
  const Module &module_;
  const CodeOptions &options_;
  Encoder encoder_;
  Sections sections_;
  SymbolsByName byName_;
  ElfObject object_;

private:
  bool mayMove(SectionId section) const;
  uint64_t padForLinker(SectionId section, uint64_t alignment);

  IdVector<SectionId, ElfSymbolId> sectionSymbols_;
  std::vector<std::tuple<uint32_t, uint64_t, uint64_t>> dataInCode_;  ///< Each section, start and end.
  llvm::DenseMap<std::pair<uint32_t, uint64_t>, ElfSymbolId> labels_; ///< By section and offset.
};

} // namespace pleat

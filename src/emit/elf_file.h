// Lays out and writes a little-endian relocatable ELF file, of the class that the pointer width calls for.
#pragma once

#include "emit/sections.h"
#include "emit/shrinking.h"

namespace llvm {
class raw_ostream; // NOLINT(readability-identifier-naming)
} // namespace llvm

namespace pleat {

using ElfSymbolId = Id<struct ElfSymbolTag>;

/// The name that the labels which Pleat makes up all share.
inline constexpr std::string_view labelName = "local";
/// The label of a block whose address is taken. It is a symbol of the module or of its function, depending on
/// how the module was read. So these are listed by their places, which gives the same file either way.
inline constexpr std::string_view blockLabelName = "block";

struct ElfSymbol {
  std::string_view name;
  uint64_t value = 0; ///< Its offset in its section or, for a common symbol, its alignment.
  uint64_t size = 0;
  SectionId section; ///< None if it is undefined or common.
  uint8_t binding = 0, type = 0, visibility = 0;
  uint8_t otherFlags = 0; ///< The rest of st_other.
  bool isCommon = false;
  bool isAbsolute = false;
  bool isPrivate = false; ///< Its name gets the prefix of an assembler's own labels.
  bool isListed = false;  ///< Only listed symbols go into the file's symbol table.
};

struct ElfRelocation {
  uint64_t offset;
  ElfSymbolId symbol; ///< If none, the addend stands alone.
  uint32_t type;
  int64_t addend;
};

struct SectionContents {
  std::vector<uint8_t> bytes; ///< Empty if the section is zero-filled.
  uint64_t size = 0;
  uint64_t alignment = 1;
  std::vector<ElfRelocation> relocations;
  ShrinkPoints shrinkPoints;
  uint32_t shrinkUnit = ~0U; ///< What the linker deletes so far is a multiple of this.
  /// For a section in a group: the listed symbol of the group's name, if there is one.
  ElfSymbolId signature;
  SectionId linkedTo; ///< For the flag SHF_LINK_ORDER.
};

struct ElfObject {
  const Machine &machine;
  std::string_view sourceName;
  const IdVector<SectionId, Section> &sections;
  IdVector<SectionId, SectionContents> contents = {};
  IdVector<ElfSymbolId, ElfSymbol> symbols = {};
  uint8_t abi = 0;
  uint32_t flags = 0;
  bool hasAddends = true; ///< If not, the addends are already stored in the sections' bytes.
  DebugOptions::Compression compression = DebugOptions::Compression::None; ///< Of the debug sections.
};

void writeElfFile(const ElfObject &object, llvm::raw_ostream &output);

} // namespace pleat

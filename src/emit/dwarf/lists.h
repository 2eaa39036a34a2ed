// A section of range lists or of location lists, in any version of DWARF.
//
// Where a function's distances are final, a list names its start once and goes on with offsets, which need no
// relocations. Otherwise each entry has two addresses.
#pragma once

#include "emit/dwarf/sections.h"

namespace pleat {

class DwarfLists {
public:
  /// The size of a table's header in DWARF 5. The offsets of the lists follow it.
  static constexpr uint32_t headerBytes = 12;

  DwarfLists(DwarfSections &sections, DwarfSection::Number number);

  /// Returns what an attribute names the list by: its index or its offset.
  uint32_t open();
  /// Adds an entry. In a list of locations, the caller then adds its expression.
  void add(const DwarfFunction &function, FunctionDescription::Stretch stretch);
  void addExpression(std::span<const uint8_t> operations, SymbolId symbol) {
    sections_.addExpression(body_, operations, symbol, sections_.version >= 5 ? 0 : 2);
  }
  void close();
  /// Writes the section.
  void finish();

private:
  void addIndex(SymbolId function, CodeMark mark) {
    appendUnsigned(body_.bytes, sections_.indexOf(sections_.codeAt(function, mark)));
  }

  DwarfSections &sections_;
  const DwarfSection::Number number_;
  const bool holdsLocations_, isSplitOff_, isIndexed_;
  DwarfSection body_;
  std::vector<uint32_t> offsets_; ///< Of the lists, if they are indexed.
  SymbolId base_;                 ///< The function from which the open list's offsets count.
};

} // namespace pleat

// Encodes debugging information entries, one attribute at a time, and the abbreviations that they need. It
// chooses each attribute's form by the version of DWARF, and by whether the section is split off.
#pragma once

#include "emit/dwarf/sections.h"
#include "ir/hash_table.h"

namespace pleat {

class EntryEncoder {
public:
  EntryEncoder(DwarfSections &sections, DwarfSection::Number info, DwarfSection::Number abbreviations)
      : section(sections[info]), sections_(sections), abbreviations_(abbreviations) {}

  /// Writes a unit's header. Returns the offset of its end, before which a split unit has its identity.
  size_t startUnit(uint8_t type);
  /// Returns the entry's offset in the section.
  uint32_t start(uint16_t tag, bool hasChildren);
  /// Returns by how many bytes the attributes have moved, to make room for the abbreviation's number.
  unsigned end();
  void endChildren() { section.bytes.push_back(0); }
  void finish() { sections_[abbreviations_].bytes.push_back(0); }

  void addFlag(uint16_t name);
  void addUnsigned(uint16_t name, uint64_t number) {
    declare(name, llvm::dwarf::DW_FORM_udata);
    appendUnsigned(section.bytes, number);
  }
  void addSigned(uint16_t name, int64_t number);
  void addFixed(uint16_t name, llvm::dwarf::Form form, uint64_t number, unsigned size) {
    declare(name, form);
    appendNumber(section.bytes, number, size);
  }
  /// One of DebugInfo's strings.
  void addString(uint16_t name, uint32_t index);
  void addText(uint16_t name, std::string_view text);
  void addBlock(uint16_t name, std::span<const uint8_t> bytes);
  void addExpression(uint16_t name, std::span<const uint8_t> operations, SymbolId symbol = {});
  void addOffset(uint16_t name, DwarfSection::Number into, uint32_t offset);
  /// `list` is from DwarfLists::open.
  void addList(uint16_t name, DwarfSection::Number lists, uint32_t list);
  void addAddress(uint16_t name, const DwarfFunction &function, CodeMark mark);
  void addExtent(const DwarfFunction &function, FunctionDescription::Stretch stretch);
  void declare(uint16_t name, llvm::dwarf::Form form) { shape_.push_back(uint32_t{name} << 16 | form); }

  DwarfSection &section;

private:
  uint32_t abbreviation();

  DwarfSections &sections_;
  const DwarfSection::Number abbreviations_;
  uint32_t start_ = 0;
  size_t firstField_ = 0;
  llvm::SmallVector<uint32_t, 32> shape_; ///< Of the entry at hand: pairs of numbers, as in its abbreviation.
  std::vector<llvm::SmallVector<uint32_t, 8>> shapes_;
  HashTable<uint32_t> numbers_;
};

} // namespace pleat

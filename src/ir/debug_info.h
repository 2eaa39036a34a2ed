// A module's debug information: DWARF's entries for all that the source declares. What depends on a
// function's code is in function_debug_info.h.
#pragma once

#include "ir/function.h"

namespace pleat {

using DebugEntryId = Id<struct DebugEntryTag>;

struct DebugAttribute {
  enum class Kind : uint8_t {
    Flag,
    Unsigned,
    Signed,
    String,     ///< `value` indexes DebugInfo::stringOffsets.
    File,       ///< `value` is a file's number.
    Entry,      ///< `value` is a DebugEntryId.
    Block,      ///< The bytes.
    Expression, ///< The bytes.
    Variable,   ///< An expression: the address of `symbol`, and then the bytes.
  };
  uint16_t name;
  Kind kind;
  SymbolId symbol;
  uint64_t value;

  /// In DebugInfo::bytes.
  Range bytes() const { return {static_cast<uint32_t>(value >> 32), static_cast<uint32_t>(value)}; }
  static uint64_t pack(Range bytes) { return uint64_t{bytes.first} << 32 | bytes.count; }
};

/// The children of an entry are in the order of their ids.
struct DebugEntry {
  uint16_t tag = 0;
  bool isInlined = false;   ///< Of a function: some code holds a copy of it.
  bool isLocal = false;     ///< A block, a label or a variable, of which each copy of its function has its own.
  DebugEntryId parent = {}; ///< None for a unit.
  Range attributes = {};    ///< In DebugInfo::attributes.
};

struct DebugFile {
  std::string directory, name;
};

struct DebugMacro {
  uint8_t code; ///< DW_MACINFO_define, _undef, _start_file or _end_file.
  uint32_t line = 0;
  uint32_t subject = 0; ///< A string's index or a file's number.
};

struct DebugUnit {
  DebugEntryId entry;
  uint32_t file = 1; ///< Its directory is that of the compilation.
  bool listsNames = false; ///< It asks for the tables of names from which linkers make gdb's index.
  std::vector<DebugMacro> macros = {};
};

struct DebugInfo {
  unsigned version = 5;         ///< Of DWARF.
  std::vector<DebugUnit> units; ///< They are all there before any function is read.
  std::vector<DebugFile> files; ///< From number 1 on.
  IdVector<DebugEntryId, DebugEntry> entries;
  std::vector<DebugAttribute> attributes;
  std::vector<uint8_t> bytes;
  std::vector<uint8_t> strings; ///< Each ends with a zero.
  std::vector<uint32_t> stringOffsets;
  std::vector<std::pair<SymbolId, DebugEntryId>> declarations; ///< Of the external functions.

  /// Returns its index. It ends at its first zero byte.
  uint32_t addString(std::string_view text) {
    text = text.substr(0, text.find('\0'));
    stringOffsets.push_back(strings.size());
    strings.insert(strings.end(), reinterpret_cast<const uint8_t *>(text.data()),
                   reinterpret_cast<const uint8_t *>(text.data() + text.size()));
    strings.push_back(0);
    return stringOffsets.size() - 1;
  }
  std::string_view string(uint32_t index) const {
    return reinterpret_cast<const char *>(&strings[stringOffsets[index]]);
  }
};

} // namespace pleat

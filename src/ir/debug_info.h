// A module's debug information: DWARF's entries for all that the source declares. What depends on a
// function's code is in function_debug_info.h.
#pragma once

#include "ir/function.h"

#include <deque>

namespace pleat {

using DebugEntryId = Id<struct DebugEntryTag>;

struct DebugAttribute {
  enum class Kind : uint8_t {
    Flag,
    Small,  ///< `value` is the number.
    String, ///< `value` indexes DebugInfo::strings.
    File,   ///< `value` is a file's number.
    Entry,  ///< `value` is a DebugEntryId.
    // For these, `value` indexes DebugInfo::details.
    Unsigned,
    Signed,
    Block,
    Expression,
  };
  uint16_t name;
  Kind kind;
  uint32_t value = 0;
};

struct DebugDetail {
  uint64_t number = 0;
  Range bytes = {};     ///< In DebugInfo::bytes.
  SymbolId symbol = {}; ///< An expression starts with its address.
};

/// The children of an entry are in the order of their ids.
struct DebugEntry {
  uint16_t tag = 0;
  bool isInlined = false; ///< Of a function: some code holds a copy of it.
  bool isLocal = false;   ///< A block, a label or a variable, of which each copy of its function has its own.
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
  uint32_t file = 1;       ///< Its directory is that of the compilation.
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
  std::vector<DebugDetail> details;
  /// Each ends at its first zero byte, if it has any. They lie in the input, or else in `ownStrings`.
  std::vector<std::string_view> strings;
  std::deque<std::string> ownStrings;
  std::vector<std::pair<SymbolId, DebugEntryId>> declarations; ///< Of the external functions.

  /// Returns its index.
  uint32_t addString(std::string text) {
    strings.emplace_back(ownStrings.emplace_back(std::move(text)));
    return strings.size() - 1;
  }
  std::string_view string(uint32_t index) const {
    return strings[index].substr(0, strings[index].find('\0'));
  }
};

} // namespace pleat

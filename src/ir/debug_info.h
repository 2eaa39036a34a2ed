// Debug information, from import to emission: DWARF's entries, less all that depends on the code.
#pragma once

#include "ir/function.h"

namespace pleat {

using DebugEntryId = Id<struct DebugEntryTag>;

struct DebugAttribute {
  enum class Kind : uint8_t {
    Flag,
    Unsigned,
    Signed,
    String,     ///< `value` is an offset into DebugInfo::strings.
    Entry,      ///< `value` is a DebugEntryId.
    Block,      ///< The bytes.
    Expression, ///< The bytes.
    Variable,   ///< An expression: the address of the symbol `value`, and then the bytes.
  };
  uint16_t name;
  Kind kind;
  uint64_t value = 0;
  Range bytes = {}; ///< In DebugInfo::bytes.
};

/// The children of an entry are in the order of their ids.
struct DebugEntry {
  uint16_t tag = 0;
  DebugEntryId parent = {};
  Range attributes = {}; ///< In DebugInfo::attributes.
};

struct DebugInfo {
  static constexpr DebugEntryId unit{0};

  std::string directory;
  std::vector<std::string> files; ///< From number 1 on, which is the main one. Relative to the directory.
  IdVector<DebugEntryId, DebugEntry> entries;
  std::vector<DebugAttribute> attributes;
  std::vector<uint8_t> bytes;
  std::string strings; ///< Each ends with a zero.
};

struct FunctionDebugInfo {
  struct Location {
    uint32_t file = 0, line = 0, column = 0;
    uint32_t scope = 0;
  };
  /// The function, a block or an inlined call. A scope comes after its parent.
  struct Scope {
    DebugEntryId entry;
    uint32_t parent = 0, depth = 0;
    bool isNeeded = false; ///< A block is only if it has variables.
  };
  /// One that lives in the stack frame.
  struct Variable {
    DebugEntryId entry;
    StackObjectId object;
    Value parameter; ///< In place of the object, for an argument that is passed in memory.
    int64_t offset = 0;
    Range operations = {}; ///< In DebugInfo::bytes: what follows the address in its expression.
    /// Frame layout sets these, if it keeps the object, and makes `offset` count from the base.
    bool isPlaced = false;
    Register base = Register::None; ///< None for the canonical frame address.
  };
  static constexpr uint32_t openingLocation = 1;

  std::vector<Location> locations; ///< By Node::location.
  std::vector<Scope> scopes;
  std::vector<Variable> variables;
};

} // namespace pleat

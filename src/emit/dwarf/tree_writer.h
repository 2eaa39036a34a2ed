// Writes the tree of entries: what the module declares, and within that the code of its functions.
//
// A function that is never inlined is written once, with its addresses and its variables' locations. Any
// other is written without them, and each copy of its code has an entry of its own that refers to that one.
#pragma once

#include "emit/dwarf/entry_encoder.h"
#include "emit/dwarf/line_table.h"

namespace pleat {

/// A unit in the output.
struct DwarfUnit {
  LineTable lines;
  std::vector<uint32_t> functions = {}; ///< Indices into the list of all.
  uint32_t ranges = 0, macros = 0;      ///< What its attributes name them by.
  Range extent = {};                    ///< In the section of entries.
};

class TreeWriter {
public:
  TreeWriter(DwarfSections &sections, std::span<const DwarfFunction> functions, std::span<DwarfUnit> units);

  /// `addOthers` gives the unit's own entry its first attributes.
  void writeUnit(uint32_t number, llvm::function_ref<void()> addOthers);
  /// Fills in the references between entries.
  void finish();
  /// Visits the declared entries that are in the unit, each after its parent, but for those within functions.
  void forEachEntry(uint32_t unit,
                    llvm::function_ref<void(DebugEntryId, uint32_t offset, bool hasCode)> visit) const;

  EntryEncoder encoder;

private:
  static constexpr uint32_t none = ~0U;
  struct Facts {
    DebugEntryId firstChild, next;
    uint32_t offset = 0;
    uint32_t unit = none;     ///< `none` if the entry is not written.
    uint32_t function = none; ///< The one that is its code.
  };
  /// A field that is to hold an entry's offset.
  struct Reference {
    uint32_t field;
    uint32_t subject; ///< A DebugEntryId, or the index of a function.
    bool isFunction;
    uint32_t unitStart; ///< What it counts from, or `none` for the section.
  };

  bool isInPlace(DebugEntryId entry) const { return facts_[entry].function != none && !isAbstract_[entry]; }
  uint32_t unitOf(const DwarfFunction &function) const {
    return sections_.isSplit ? 0 : function.description->unit;
  }
  void link();
  /// Visits the root's descendants in preorder. `visit` returns whether to go into the entry's children, and
  /// `close` follows the last of those.
  void walk(DebugEntryId root, auto visit, auto close) const;
  void linkScopes(const FunctionDescription &function);
  bool hasChildren(const FunctionDescription &function, uint32_t scope) const;
  void keepLocals(const DwarfFunction &function, uint32_t unit);

  void endEntry();
  void addReference(uint16_t name, uint32_t subject, bool isFunction, uint32_t unit);
  void addReference(uint16_t name, DebugEntryId entry) {
    addReference(name, entry.index, false, facts_[entry].unit);
  }
  void addAttributes(DebugEntryId entry);
  void addExpression(uint16_t name, const FunctionDescription &function,
                     FunctionDescription::Expression expression) {
    encoder.addExpression(name, expression.bytes.of(function.bytes), expression.symbol);
  }
  bool writeDeclared(DebugEntryId entry);
  void startCopy(DebugEntryId entry, uint16_t tag, bool hasChildren, bool isInPlace);
  bool writeFunction(uint32_t index, bool isInPlace, bool hasOthers);
  void writeLocals(const DwarfFunction &function, uint32_t scope, bool isInPlace);
  /// Whether a debugger can tell what it calls.
  bool isKnown(const FunctionDescription::Call &call) const;
  void writeCall(const DwarfFunction &function, const FunctionDescription::Call &call);

  DwarfSections &sections_;
  const DebugInfo &info_;
  std::span<const DwarfFunction> functions_;
  std::span<DwarfUnit> units_;
  IdVector<DebugEntryId, Facts> facts_;
  IdVector<DebugEntryId, uint8_t> isAbstract_;
  std::vector<uint32_t> functionOffsets_;
  std::vector<uint32_t> definitions_;      ///< By symbol: the index of its function.
  std::vector<DebugEntryId> declarations_; ///< By symbol.
  std::vector<Reference> references_;
  size_t firstReference_ = 0; ///< Of the entry at hand.
  uint32_t unit_ = 0;
  struct ScopeLinks {
    uint32_t firstChild = none, next = none;
  };
  std::vector<ScopeLinks> scopes_;
};

} // namespace pleat

// What a debugger must know about one function's final code.
#pragma once

#include "ir/function_debug_info.h"

namespace pleat {

/// A place in the code: the start of a position, or the byte before it. Every instruction has a position, and
/// so has the end of each block, and then the end of the function. In an object, marks become offsets.
using CodeMark = uint32_t;
constexpr CodeMark markAt(uint32_t position) { return 2 * position; }
constexpr CodeMark markBefore(uint32_t position) { return 2 * position - 1; }
constexpr uint32_t positionOf(CodeMark mark) { return (mark + 1) / 2; }
constexpr uint32_t bytesBeforePosition(CodeMark mark) { return mark % 2; }
inline bool hasPosition(const Node &node) { return node.op != Op::Unwind; }

struct FunctionDescription {
  struct Stretch {
    CodeMark start, end;
  };
  struct Row {
    CodeMark start;
    uint32_t file, line;
    uint16_t column;
    bool startsStatement, endsPrologue;
  };
  /// DWARF's operations. If there is a symbol, one that pushes its address comes first.
  struct Expression {
    Range bytes = {};
    SymbolId symbol = {};

    explicit operator bool() const { return !bytes.empty() || symbol; }
  };
  struct Scope : FunctionDebugInfo::Scope {
    Range stretches = {}, variables = {};
    /// The writer sets one of these: its number for the list of the stretches, or the only one.
    uint32_t list = 0;
    Stretch only = {};
  };
  struct Whereabouts {
    Stretch stretch;
    Expression expression;
  };
  struct Variable {
    DebugEntryId entry;
    Range whereabouts = {};
    Expression throughout = {}; ///< In place of those, if one holds in all of its scope.
    uint32_t list = 0;          ///< The writer's number for its list of locations.
  };
  struct Label {
    DebugEntryId entry;
    uint32_t scope;
    std::optional<CodeMark> place;
  };
  struct Call {
    CodeMark returnsTo;
    bool isTail;
    SymbolId callee;
    Expression target;
    Range arguments;
  };
  struct Argument {
    Register reg;
    Expression value;
  };

  uint32_t unit = 0;
  bool describesCalls = false;
  CodeMark end = 0;
  std::vector<Row> rows;
  std::vector<Scope> scopes;
  std::vector<Stretch> stretches;
  std::vector<Variable> variables;
  std::vector<Whereabouts> whereabouts;
  std::vector<Label> labels; ///< In the order of their scopes.
  std::vector<Call> calls;
  std::vector<Argument> arguments;
  std::vector<uint8_t> bytes;

  void forEachMark(auto visit) {
    visit(end);
    for (Row &row : rows)
      visit(row.start);
    for (Stretch &stretch : stretches)
      visit(stretch.start), visit(stretch.end);
    for (Whereabouts &each : whereabouts)
      visit(each.stretch.start), visit(each.stretch.end);
    for (Label &label : labels)
      if (label.place)
        visit(*label.place);
    for (Call &call : calls)
      visit(call.returnsTo);
  }
};

} // namespace pleat

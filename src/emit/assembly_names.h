// How names are spelled in assembly. Whatever a user's name holds, it stays a name.
//
// Labels that Pleat makes up are ".L" and then a digit, which no private symbol's spelling is.
#pragma once

#include "emit/symbols.h"
#include "target/hooks.h"

#include <llvm/ADT/StringExtras.h>

namespace pleat {

void appendDecimal(std::string &text, int64_t number);
/// "+4", "-4" or nothing.
void appendOffset(std::string &text, int64_t offset);
/// In quotes, with escapes.
void appendString(std::string &text, std::string_view bytes);
/// Of a symbol, a section or a group. Throws CompileError for one that assemblers cannot read.
void appendName(std::string &text, std::string_view name);

void appendSymbol(std::string &text, const Module &module, SymbolId symbol);
/// A label at the same place as a symbol for which isReachedByPlace holds.
void appendPlaceOf(std::string &text, const Module &module, SymbolId symbol);

enum class LabelKind : char {
  Block = '_',
  Address = 'b',
  Local = 'c',
  Skip = 's',
  CallRange = 'r',
  ExceptionTable = 'x',
  LineRow = 'd',
  Pointer = 'p'
};
/// A label of one function.
void appendLabel(std::string &text, SymbolId function, LabelKind kind, uint32_t number);

/// Copies the syntax, and calls `print(name)` for each $name or ${name} in it.
template <class Print>
void expandSyntax(std::string_view syntax, std::string &text, Print print) {
  for (size_t dollar; (dollar = syntax.find('$')) != std::string_view::npos;) {
    text += syntax.substr(0, dollar);
    syntax.remove_prefix(dollar + 1);
    const bool hasBraces = syntax.starts_with('{');
    if (syntax.starts_with('$')) {
      text += '$';
      syntax.remove_prefix(1);
      continue;
    }
    size_t end = hasBraces ? 1 : 0;
    while (end < syntax.size() && (llvm::isAlnum(syntax[end]) || syntax[end] == '_'))
      ++end;
    print(hasBraces ? syntax.substr(1, end - 1) : syntax.substr(0, end));
    syntax.remove_prefix(hasBraces ? end + 1 : end);
  }
  text += syntax;
}

/// Appends the instruction's address operand, as the target's hook or else its `addressSyntax` spells it.
/// `displacement` is the text of the symbol with all offsets added, or else of the number.
void appendAddress(std::string &text, const Hooks &hooks, const Instruction &instruction,
                   const std::string &displacement);

} // namespace pleat

// How names, numbers and addresses are spelled in assembly. A user's name is quoted if it has unusual
// characters, so the assembler never takes it for anything but a name.
//
// Labels that Pleat makes up are ".L" and then a digit, so they cannot clash with a private symbol's name.
#pragma once

#include "emit/symbols.h"
#include "target/hooks.h"

#include <llvm/ADT/StringExtras.h>

namespace pleat {

void appendDecimal(std::string &text, int64_t number);
/// Appends "+4", "-4" or, for 0, nothing.
void appendOffset(std::string &text, int64_t offset);
/// Appends the bytes in quotes, with escapes.
void appendString(std::string &text, std::string_view bytes);
/// Appends the name of a symbol, a section or a group. Throws CompileError for one that assemblers cannot
/// read.
void appendName(std::string &text, std::string_view name);

void appendSymbol(std::string &text, const Module &module, SymbolId symbol);
/// Appends ".Lname$local", for a symbol for which hasLocalAlias holds.
void appendLocalAlias(std::string &text, const Module &module, SymbolId symbol);

enum class LabelKind : char {
  Block = '_',
  Address = 'b',
  Local = 'c',
  Skip = 's',
  HighPart = 'h',
  CallRange = 'r',
  ExceptionTable = 'x',
  Position = 'd',
  Pointer = 'p'
};
/// Appends a label that belongs to one function: ".L7_3" is block 3 of the function with the number 7.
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

// How names are spelled in assembly. Whatever a user's name holds, it stays a name.
//
// Labels that Pleat makes up are ".L" and then a digit, which no private symbol's spelling is.
#pragma once

#include "emit/symbols.h"
#include "target/machine.h"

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

/// Spells an address as `Machine::addressSyntax` says. `printRegister` gets baseSlot or indexSlot.
template <class PrintRegister>
void expandAddress(std::string_view syntax, const std::string &displacement, unsigned scaleLog2,
                   std::string &text, PrintRegister printRegister) {
  expandSyntax(syntax, text, [&](std::string_view name) {
    if (name == "displacement")
      text += displacement;
    else if (name == "addend")
      text += displacement.starts_with('-') ? "- " + displacement.substr(1) : "+ " + displacement;
    else if (name == "scale")
      appendDecimal(text, int64_t{1} << scaleLog2);
    else
      printRegister(name == "index" ? indexSlot : baseSlot);
  });
}

} // namespace pleat

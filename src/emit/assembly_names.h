// How names are spelled in assembly. Whatever a user's name holds, it stays a name.
//
// Labels that Pleat makes up are ".L" and then a digit, which no private symbol's spelling is.
#pragma once

#include "emit/symbols.h"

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
  Local = 'c',
  Skip = 's',
  CallRange = 'r',
  ExceptionTable = 'x',
  Pointer = 'p'
};
/// A label of one function.
void appendLabel(std::string &text, SymbolId function, LabelKind kind, uint32_t number);

} // namespace pleat

#include "emit/assembly_names.h"

#include "ir/error.h"
#include "target/instructions.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <charconv>

namespace pleat {
namespace {

bool isPlain(std::string_view name) {
  const auto isPlainCharacter = [](char character) {
    return llvm::isAlnum(character) || character == '_' || character == '.';
  };
  return !name.empty() && !llvm::isDigit(name[0]) && name != "." &&
         std::ranges::all_of(name, isPlainCharacter);
}

/// Nothing outside the file sees a private label, so the symbol's number can replace a name that needs
/// quotes.
void appendPrivate(std::string &text, const Module &module, SymbolId symbol) {
  text += ".L";
  if (const std::string &name = module.symbols[symbol.index()].name; isPlain(name))
    text += name;
  else
    appendDecimal(text, symbol.index());
}

} // namespace

void appendDecimal(std::string &text, int64_t number) {
  char digits[std::numeric_limits<int64_t>::digits10 + 2];
  text.append(digits, std::to_chars(digits, std::end(digits), number).ptr);
}

void appendOffset(std::string &text, int64_t offset) {
  if (offset > 0)
    text += '+';
  if (offset != 0)
    appendDecimal(text, offset);
}

void appendString(std::string &text, std::string_view bytes) {
  text += '"';
  for (const unsigned char byte : bytes) {
    if (byte == '"' || byte == '\\')
      text += '\\';
    if (llvm::isPrint(static_cast<char>(byte))) {
      text += static_cast<char>(byte);
      continue;
    }
    text += '\\';
    for (const unsigned shift : {6, 3, 0})
      text += static_cast<char>('0' + (byte >> shift & 7));
  }
  text += '"';
}

void appendName(std::string &text, std::string_view name) {
  if (isPlain(name)) {
    text += name;
    return;
  }
  // The only escapes in a name that all assemblers know are those of the quote and the backslash.
  if (name.find_first_of(std::string_view("\n\r\0", 3)) != std::string_view::npos) {
    std::string message = "the name ";
    appendString(message, name);
    throw CompileError(message + " cannot be written in assembly");
  }
  text += '"';
  for (const char character : name) {
    if (character == '"' || character == '\\')
      text += '\\';
    text += character;
  }
  text += '"';
}

void appendSymbol(std::string &text, const Module &module, SymbolId id) {
  const Symbol &symbol = module.symbols[id.index()];
  if (symbol.linkage == Linkage::Private)
    appendPrivate(text, module, id);
  else
    appendName(text, symbol.name);
}

void appendLocalAlias(std::string &text, const Module &module, SymbolId symbol) {
  appendPrivate(text, module, symbol);
  text += "$local";
}

void appendLabel(std::string &text, SymbolId function, LabelKind kind, uint32_t number) {
  text += ".L";
  appendDecimal(text, function.index());
  text += static_cast<char>(kind);
  appendDecimal(text, number);
}

void appendAddress(std::string &text, const Hooks &hooks, const Instruction &instruction,
                   const std::string &displacement) {
  if (hooks.printAddress)
    return hooks.printAddress(instruction, displacement, text);
  const Target &target = instruction.target;
  // Inline assembly's addresses belong to no form.
  const AddressMode mode =
      instruction.form.operands.empty() ? AddressMode{} : addressModeOf(target, instruction.form);
  const bool hasOwnSyntax = !mode.syntax.empty() &&
                            (mode.scales == 0 || instruction.slots[instruction.form.addressSlot + indexSlot]);
  expandSyntax(target.text(hasOwnSyntax ? mode.syntax : target.machine().addressSyntax), text,
               [&](std::string_view name) {
                 if (name == "displacement")
                   text += displacement;
                 else if (name == "addend")
                   text +=
                       displacement.starts_with('-') ? "- " + displacement.substr(1) : "+ " + displacement;
                 else if (name == "scale")
                   appendDecimal(text, int64_t{1} << instruction.scaleLog2());
                 else if (name == "shift")
                   appendDecimal(text, instruction.scaleLog2());
                 else if (const unsigned slot =
                              instruction.form.addressSlot + (name == "index" ? indexSlot : baseSlot);
                          instruction.slots[slot])
                   text += target.text(target.texts[instruction.registerAt(slot).names.first +
                                                    (name == "index" ? mode.indexName : 0)]);
               });
}

} // namespace pleat

#include "text/writer.h"

#include "text/records.h"

#include <llvm/Support/raw_ostream.h>

namespace pleat::text {

void Writer::token(std::string_view text) {
  const bool follows = text_.empty() || llvm::is_contained({' ', '\n', '(', '['}, text_.back());
  if (!follows && text != "," && text != ")" && text != "]" && text != ":")
    text_ += ' ';
  text_ += text;
}

bool Writer::keyword(std::string_view word, bool isPresent) {
  if (isPresent)
    token(word);
  return isPresent;
}

std::string Writer::quoted(std::string_view text) {
  std::string result = "\"";
  llvm::raw_string_ostream out(result);
  llvm::printEscapedString(text, out);
  return result + '"';
}

void Writer::name(std::string_view text, std::string_view sigil, bool (*isCharacter)(char)) {
  const bool isPlain = !text.empty() && llvm::all_of(text, isCharacter);
  token(std::string(sigil) + (isPlain ? std::string(text) : quoted(text)));
}

void Writer::value(std::vector<uint8_t> &bytes) { token('"' + llvm::toHex(bytes, /*LowerCase=*/true) + '"'); }

void Writer::value(SymbolId &symbol) {
  if (!symbol)
    token("_");
  else if (symbol.isLocal())
    token("#" + std::to_string(symbol.index()));
  else
    name(symbols_[symbol.index()], "@", isWordCharacter);
}

void Writer::value(Register &reg) {
  if (reg == Register::None)
    token("_");
  else
    name(names.registers[static_cast<size_t>(reg)], "$", isWordCharacter);
}

void Writer::value(const SourceAttributes *&attributes) {
  token("^" + std::to_string(attributeSets_.try_emplace(attributes, attributeSets_.size()).first->second));
}

std::string_view Writer::aliasClassName(uint32_t number) {
  if (!aliasClasses_.contains(number)) {
    const AliasClasses::Class &described = (*module_.aliasClasses)[number];
    if (described.parent != 0)
      aliasClassName(described.parent); // It must be declared first.
    aliasClasses_[number] = aliasClassNames_.size();
    aliasClassNames_.add(described.name);
  }
  return aliasClassNames_[aliasClasses_[number]];
}

void Writer::declareShared() {
  for (auto [number, position] : aliasClasses_) {
    AliasClasses::Class described = (*module_.aliasClasses)[number];
    indent();
    aliasClass(number);
    token("=");
    transcribe(*this, described, aliasClassNames_[position]);
    endLine();
  }
  for (auto [attributes, position] : attributeSets_) {
    std::vector<SourceAttributes::Entry> entries = attributes->entries();
    indent();
    value(attributes);
    token("=");
    transcribe(*this, entries);
    endLine();
  }
}

int64_t Writer::signedNumber(int64_t number, int64_t, int64_t) {
  token(std::to_string(number));
  return number;
}

uint64_t Writer::unsignedNumber(uint64_t number, uint64_t) {
  token(std::to_string(number));
  return number;
}

uint32_t Writer::entry(uint32_t position, const NameTable &table) {
  name(position < table.size() ? table[position] : "?");
  return position;
}

bool Writer::nextItem(size_t position, size_t count) {
  if (position == count)
    token("]");
  else if (position != 0)
    token(",");
  return position != count;
}

} // namespace pleat::text

// The part of Assembler that handles the directives for data, symbols, sections and options.
#include "emit/assembler/assembler.h"
#include "ir/bytes.h"

#include <llvm/ADT/APFloat.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/BinaryFormat/ELF.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/MemoryBuffer.h>

#include <algorithm>

namespace pleat {
namespace {

using namespace llvm::ELF;
using llvm::StringRef;
using llvm::StringSwitch;
using Destination = Assembled::Destination;

constexpr unsigned maxAlignmentLog2 = 24;

bool isAmong(StringRef word, std::initializer_list<StringRef> words) {
  return llvm::is_contained(words, word);
}

/// Calls `read` for each item of a list, which may be empty.
template <class Read>
void forEachItem(Cursor &cursor, Read read) {
  for (bool hasMore = !cursor.atEnd(); hasMore; hasMore = cursor.take(","))
    read();
}

} // namespace

void Assembler::addDatum(const Sum &value, unsigned size) {
  if (!value.isNumber()) {
    const auto reference =
        std::ranges::find(target_.references, value.decoration, [&](const Reference &each) {
          return StringRef(target_.text(each.suffix)).upper();
        });
    if (!value.decoration.empty() && (reference == target_.references.end() || size != 4))
      fail(value.decoration + " is not supported in data of this size");
    result_.fields.push_back({here(),
                              value,
                              {.bytes = static_cast<uint8_t>(size)},
                              nullptr,
                              value.decoration.empty() ? nullptr : &*reference});
  } else if (!llvm::isIntN(8 * size, value.number) && !llvm::isUIntN(8 * size, value.number)) {
    fail("the number is out of range");
  }
  appendNumber(bytes(), value.isNumber() ? value.number : 0, size);
}

void Assembler::align(uint64_t alignment, Cursor &cursor) {
  if (alignment > uint64_t{1} << maxAlignmentLog2 || (alignment != 0 && !std::has_single_bit(alignment)))
    fail("the alignment must be a power of two, up to 16 MiB");
  std::optional<uint8_t> fill;
  if (cursor.take(",") && !cursor.rest.starts_with(","))
    fill = readNumber(cursor);
  const uint64_t maxPadding = cursor.take(",") ? readNumber(cursor) : alignment;
  spend(alignment);
  Assembled::Piece &piece = startPiece();
  piece.alignmentLog2 = alignment == 0 ? 0 : std::countr_zero(alignment);
  piece.fill = fill;
  piece.maxPadding = maxPadding;
}

void Assembler::includeBytes(Cursor &cursor) {
  const std::string path = readName(cursor);
  const auto file = llvm::MemoryBuffer::getFile(path, false, false);
  if (!file)
    fail(file.getError().message());
  StringRef contents = (*file)->getBuffer();
  if (cursor.take(","))
    contents = contents.substr(readNumber(cursor));
  if (cursor.take(","))
    contents = contents.take_front(readNumber(cursor));
  spend(contents.size());
  bytes().insert(bytes().end(), contents.begin(), contents.end());
}

bool Assembler::runDataDirective(StringRef directive, Cursor &cursor) {
  // GNU as has two traditions. Where instructions are words, .word has their size and .align takes a power.
  // Where they are strings of bytes, .word has two bytes and .align takes a number of bytes.
  const bool hasWordInstructions = nopBytes_ > 1;
  const unsigned size = StringSwitch<unsigned>(directive)
                            .Case(".byte", 1)
                            .Cases({".2byte", ".short", ".value", ".half", ".hword"}, 2)
                            .Case(".word", hasWordInstructions ? nopBytes_ : 2)
                            .Case(".inst", hasWordInstructions ? nopBytes_ : 0)
                            .Cases({".4byte", ".long", ".int"}, 4)
                            .Cases({".8byte", ".quad", ".dword", ".xword"}, 8)
                            .Case(".dc.a", target_.machine().pointer.bytes())
                            .Default(0);
  if (size != 0) {
    forEachItem(cursor, [&] { addDatum(readSum(cursor), size); });
  } else if (isAmong(directive, {".ascii", ".asciz", ".string"})) {
    while (const std::optional<std::string> text = cursor.string()) {
      const bool isEnded = directive != ".ascii" && !cursor.rest.starts_with("\"");
      bytes().insert(bytes().end(), text->c_str(), text->c_str() + text->size() + (isEnded ? 1 : 0));
      cursor.take(",");
    }
  } else if (isAmong(directive, {".float", ".single", ".double"})) {
    forEachItem(cursor, [&] {
      llvm::APFloat number(directive == ".double" ? llvm::APFloat::IEEEdouble()
                                                  : llvm::APFloat::IEEEsingle());
      if (auto status = number.convertFromString(cursor.argument(), llvm::APFloat::rmNearestTiesToEven);
          !status)
        fail(llvm::toString(status.takeError()));
      appendNumber(bytes(), number.bitcastToAPInt().getZExtValue(), directive == ".double" ? 8 : 4);
    });
  } else if (directive == ".uleb128") {
    forEachItem(cursor, [&] { appendUnsigned(bytes(), readNumber(cursor)); });
  } else if (directive == ".sleb128") {
    forEachItem(cursor, [&] { appendSigned(bytes(), readNumber(cursor)); });
  } else if (isAmong(directive, {".zero", ".skip", ".space", ".fill", ".nops"})) {
    const int64_t count = std::max<int64_t>(readNumber(cursor), 0);
    const int64_t width =
        directive == ".fill" && cursor.take(",") ? std::clamp<int64_t>(readNumber(cursor), 0, 8) : 1;
    const auto value = static_cast<uint32_t>(cursor.take(",") ? readNumber(cursor) : 0);
    spend(llvm::SaturatingMultiply<uint64_t>(count, std::max<int64_t>(width, 1)));
    for (int64_t done = 0; done < count; ++done)
      appendNumber(bytes(), value, width);
    if (directive == ".nops")
      encoder_.fillWithNops(std::span(bytes()).last(count));
  } else if (directive == ".p2align" || (directive == ".align" && hasWordInstructions)) {
    align(uint64_t{1} << std::min<uint64_t>(readNumber(cursor), 63), cursor);
  } else if (directive == ".balign" || directive == ".align") {
    align(readNumber(cursor), cursor);
  } else if (directive == ".incbin") {
    includeBytes(cursor);
  } else {
    return false;
  }
  return true;
}

void Assembler::assign(const std::string &name, Cursor &cursor) {
  const Sum value = readSum(cursor);
  own_.constants[name] = value;
  result_.declarations.push_back({Declared::Alias, name, 0, value});
}

bool Assembler::runSymbolDirective(StringRef directive, Cursor &cursor) {
  const auto [kind, detail] = StringSwitch<std::pair<Declared, int>>(directive)
                                  .Cases({".globl", ".global"}, {Declared::Binding, STB_GLOBAL})
                                  .Case(".weak", {Declared::Binding, STB_WEAK})
                                  .Case(".local", {Declared::Binding, STB_LOCAL})
                                  .Case(".hidden", {Declared::Visibility, STV_HIDDEN})
                                  .Case(".protected", {Declared::Visibility, STV_PROTECTED})
                                  .Case(".internal", {Declared::Visibility, STV_INTERNAL})
                                  .Default({Declared::Alias, 0});
  auto &declarations = result_.declarations;
  if (kind != Declared::Alias) {
    forEachItem(cursor, [&, kind = kind, detail = detail] {
      declarations.push_back({kind, readName(cursor), static_cast<uint64_t>(detail)});
      own_.symbols.insert(declarations.back().name);
    });
    return true;
  }
  if (!isAmong(directive, {".set", ".equ", ".equiv", ".type", ".size", ".comm", ".lcomm", ".symver"}))
    return false;
  const std::string name = readName(cursor);
  cursor.take(",");
  if (directive == ".type") {
    const auto type = StringSwitch<std::optional<uint64_t>>(cursor.argument().trim("@%\""))
                          .Cases({"function", "STT_FUNC"}, STT_FUNC)
                          .Cases({"object", "STT_OBJECT"}, STT_OBJECT)
                          .Cases({"tls_object", "STT_TLS"}, STT_TLS)
                          .Cases({"notype", "STT_NOTYPE"}, STT_NOTYPE)
                          .Cases({"gnu_indirect_function", "STT_GNU_IFUNC"}, STT_GNU_IFUNC)
                          .Default(std::nullopt);
    if (!type)
      fail("the type is not supported");
    declarations.push_back({Declared::Type, name, *type});
    own_.symbols.insert(name);
  } else if (directive == ".size") {
    declarations.push_back({Declared::Size, name, 0, readSum(cursor)});
  } else if (directive == ".symver") {
    declarations.push_back({Declared::Version, name, 0, {0, cursor.argument().str()}});
  } else if (directive.ends_with("comm")) {
    const Sum size{readNumber(cursor)};
    const uint64_t alignment = cursor.take(",") ? readNumber(cursor) : 1;
    if (size.number < 0 || !std::has_single_bit(alignment))
      fail("the size or the alignment is out of range");
    if (directive == ".lcomm")
      declarations.push_back({Declared::Binding, name, STB_LOCAL});
    declarations.push_back({Declared::Common, name, alignment, size});
  } else {
    assign(name, cursor);
  }
  return true;
}

Destination Assembler::readSection(Cursor &cursor) {
  const auto readSectionName = [&] {
    return cursor.rest.starts_with("\"") ? readName(cursor) : cursor.argument().str();
  };
  Destination destination{.section = {readSectionName()}};
  Section &section = destination.section;
  if (section.name.empty())
    fail("a name is missing");
  if (!cursor.take(","))
    return destination;
  destination.hasFlags = true;
  for (const char letter : cursor.string().value_or("-")) {
    constexpr uint32_t flags[] = {SHF_ALLOC, SHF_WRITE, SHF_EXECINSTR,  SHF_MERGE,   SHF_STRINGS,
                                  SHF_TLS,   SHF_GROUP, SHF_GNU_RETAIN, SHF_EXCLUDE, 0};
    const size_t position = StringRef("awxMSTGRe?").find(letter);
    if (position == StringRef::npos)
      fail("the section's flags are not supported");
    section.flags |= flags[position];
    if (letter == '?')
      section.group = result_.destinations[sections_.current].section.group;
  }
  if (cursor.take(",")) {
    section.type = StringSwitch<uint32_t>(cursor.argument().trim("@%\""))
                       .Case("progbits", SHT_PROGBITS)
                       .Case("nobits", SHT_NOBITS)
                       .Case("note", SHT_NOTE)
                       .Case("init_array", SHT_INIT_ARRAY)
                       .Case("fini_array", SHT_FINI_ARRAY)
                       .Case("preinit_array", SHT_PREINIT_ARRAY)
                       .Default(SHT_NULL);
    if (section.type == SHT_NULL)
      fail("the section's type is not supported");
  }
  if ((section.flags & SHF_MERGE) != 0) {
    expectComma(cursor);
    section.entryBytes = readNumber(cursor);
  }
  if ((section.flags & SHF_GROUP) != 0) {
    expectComma(cursor);
    section.group.name = readSectionName();
    section.group.isComdat = cursor.take(",");
    if (section.group.isComdat && !cursor.take("comdat"))
      fail("a group is a comdat or plain");
  }
  return destination;
}

void Assembler::switchTo(Destination destination) {
  sections_ = {static_cast<uint32_t>(result_.destinations.size()), sections_.current};
  result_.destinations.push_back(std::move(destination));
}

bool Assembler::runSectionDirective(StringRef directive, Cursor &cursor) {
  const Destination home = result_.destinations.front();
  if (directive == ".text") {
    switchTo(home);
  } else if (isAmong(directive, {".data", ".bss", ".rodata"})) {
    switchTo({.section = {directive.str()}});
  } else if (directive == ".section") {
    const Destination destination = readSection(cursor);
    switchTo(destination.section.name == ".text" && !destination.section.group ? home : destination);
  } else if (directive == ".pushsection") {
    pushedSections_.push_back(sections_);
    switchTo(readSection(cursor));
  } else if (directive == ".popsection") {
    if (pushedSections_.empty())
      fail("no section was pushed");
    sections_ = pushedSections_.back();
    pushedSections_.pop_back();
  } else if (directive == ".previous") {
    std::swap(sections_.current, sections_.previous);
  } else if (directive == ".subsection" &&
             result_.destinations[sections_.current].kind != Destination::Kind::Named) {
    switchTo(readNumber(cursor) == 0 ? home : Destination{Destination::Kind::OutOfLine, home.section});
  } else {
    return false;
  }
  startPiece();
  return true;
}

bool Assembler::runOptionDirective(StringRef directive, Cursor &cursor) {
  const auto chooses = [&](Text dialect) { return Cursor(target_.text(dialect)).word() == directive; };
  const AssemblySyntax &syntax = target_.assemblySyntax();
  if (chooses(syntax.ownDialect) || chooses(syntax.otherDialect)) {
    isInOtherDialect_ = chooses(syntax.otherDialect);
  } else if (directive == ".option" || (directive == ".set" && !cursor.rest.contains(','))) {
    // The options not handled here only restrict what an assembler accepts, or permit shorter code.
    if (cursor.rest == "push")
      options_.push_back(options_.back());
    else if (cursor.rest == "pop" && options_.size() > 1)
      options_.pop_back();
    else if (cursor.rest.ends_with("reorder"))
      options_.back().fillsSlots = cursor.rest == "reorder";
    else if (cursor.rest == "pic" || cursor.rest == "nopic")
      options_.back().isPositionIndependent = cursor.rest == "pic";
  } else if (directive == ".err" || directive == ".error") {
    fail("the assembly reports an error");
  } else if (!isAmong(directive, {".file", ".loc", ".ident", ".extern", ".warning", ".print", ".cfi_sections",
                                  ".ent", ".end", ".attribute"})) {
    return false;
  }
  cursor.rest = {};
  return true;
}

} // namespace pleat

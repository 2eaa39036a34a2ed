// The sections of DWARF while they grow, with the fields that only the object's writer can fill in.
#pragma once

#include "debug/description.h"
#include "emit/sections.h"
#include "emit/shrinking.h"

#include <llvm/BinaryFormat/Dwarf.h>

namespace pleat {

struct DwarfSection {
  /// The last four are only for split debug information.
  enum Number : uint8_t {
    Strings,
    StringOffsets,
    Addresses,
    Abbreviations,
    Ranges,
    Locations,
    Lines,
    Macros,
    Info,
    Names,
    TypeNames,
    SkeletonAbbreviations,
    SkeletonRanges,
    SkeletonInfo,
    SplitLines,
    Count
  };

  /// Bytes that are left zero, for the writer to fill in. A position in code is a CodeMark.
  struct Field {
    enum class Kind : uint8_t {
      Code,         ///< The address of `position` in the function `symbol`.
      Distance,     ///< The distance in the function from `from` to `position`.
      Address,      ///< The address of the symbol.
      ThreadOffset, ///< The offset of the thread-local symbol in its block.
      Offset,       ///< `position` bytes into the section.
    };
    uint32_t offset = 0;
    Kind kind;
    uint8_t bytes = 0;
    Number section = Count;
    SymbolId symbol = {};
    uint32_t position = 0, from = 0;
  };

  Section header;
  bool isSplitOff = false; ///< It belongs in the .dwo file, and has no fields.
  std::vector<uint8_t> bytes;
  std::vector<Field> fields; ///< In the order of their offsets.

  void add(Field field) {
    field.offset = bytes.size();
    fields.push_back(field);
    bytes.resize(bytes.size() + field.bytes);
  }
  void addText(std::string_view text) {
    const auto *first = reinterpret_cast<const uint8_t *>(text.data());
    bytes.insert(bytes.end(), first, first + text.size());
    bytes.push_back(0);
  }
  /// Appends another section's contents.
  void append(const DwarfSection &other);
  /// Fills in the length of the table that starts there, and ends here.
  void closeTable(size_t start) { storeNumber(&bytes[start], bytes.size() - start - 4, 4); }
};

/// A function whose code may not have its final addresses yet.
struct DwarfFunction {
  SymbolId symbol;
  std::shared_ptr<FunctionDescription> description;
  /// The assembler or the linker decides the distances in it, so every address needs a field.
  bool mayMove;
};

class DwarfSections {
public:
  using Number = DwarfSection::Number;
  using Field = DwarfSection::Field;

  DwarfSections(const Target &target, const Module &module, const CodeOptions &options);

  DwarfSection &operator[](Number number) { return all[number]; }
  const DwarfSection &operator[](Number number) const { return all[number]; }

  Field codeAt(SymbolId function, CodeMark mark) const {
    return {.kind = Field::Kind::Code, .bytes = pointerBytes, .symbol = function, .position = mark};
  }
  Field addressOf(SymbolId symbol) const {
    return {.kind = Field::Kind::Address, .bytes = pointerBytes, .symbol = symbol};
  }
  /// The linker corrects it, unless either section is split off.
  void addOffset(DwarfSection &to, Number into, uint32_t offset, uint8_t size = 4) const;
  /// The field's index in the table of addresses.
  uint32_t indexOf(const Field &field);
  /// Whether lists, and the addresses in them, are named by indices. That spares relocations, but GNU's
  /// addr2line and linker cannot read such ranges, and would miss the inlined calls.
  bool isIndexed(Number lists) const {
    return version >= 5 && (lists == DwarfSection::Locations || all[lists].isSplitOff);
  }
  bool canLocate(SymbolId symbol) const {
    return module.symbols[symbol.index()].isDefined &&
           (!isThreadLocal(symbol) || !target.machine().threadOffsetSyntax.empty());
  }
  /// Appends the operation that pushes the symbol's address. It has addressOperationBytes(symbol) bytes.
  void addAddressOperation(DwarfSection &to, SymbolId symbol);
  unsigned addressOperationBytes(SymbolId symbol);
  /// Appends the expression after its size, which is an ULEB128 number if `sizeBytes` is 0.
  void addExpression(DwarfSection &to, std::span<const uint8_t> operations, SymbolId symbol,
                     unsigned sizeBytes);
  /// The version, the size of an address, and no segments.
  void addTableHeader(DwarfSection &to) const {
    to.bytes.insert(to.bytes.end(), {0, 0, 0, 0, 5, 0, pointerBytes, 0});
  }

  const Target &target;
  const Module &module;
  const DebugInfo &info;
  const unsigned version;
  const uint8_t pointerBytes;
  const bool isSplit;
  std::array<DwarfSection, DwarfSection::Count> all;
  std::vector<uint32_t> stringOffsets; ///< For each of the module's strings, once they are written.

private:
  bool isThreadLocal(SymbolId symbol) const {
    return module.symbols[symbol.index()].threadLocal != ThreadLocalModel::None;
  }
  Field fieldFor(SymbolId symbol) const;

  llvm::DenseMap<std::pair<uint32_t, uint32_t>, uint32_t> addresses_; ///< By symbol and position.
};

} // namespace pleat

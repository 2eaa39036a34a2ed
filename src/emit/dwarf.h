// Makes the sections of DWARF 5, for objects and for assembly. In assembly the line table is the assembler's
// job.
#pragma once

#include "emit/function_code.h"
#include "emit/sections.h"

namespace pleat {

struct DwarfSection {
  enum Number : uint8_t { Strings, Abbreviations, Ranges, Lines, Info, Count };

  /// Bytes that are left zero, for the writer to fill in. A position in code is as in a LineRow.
  struct Field {
    enum class Kind : uint8_t {
      Code,         ///< The address of `position` in the function `symbol`.
      Distance,     ///< `bytes` bytes: the distance in the function from `from` to `position`.
      Address,      ///< The address of the symbol.
      ThreadOffset, ///< The offset of the thread-local symbol in its block.
      Offset,       ///< Four bytes: `position` bytes into the section.
    };
    uint32_t offset;
    Kind kind;
    Number section;
    SymbolId symbol;
    uint32_t position;
    uint32_t from = 0, bytes = 4;
  };

  Section header;
  std::vector<uint8_t> bytes;
  std::vector<Field> fields; ///< In the order of their offsets.
};
using DwarfSections = std::array<DwarfSection, DwarfSection::Count>;

class DwarfWriter {
public:
  DwarfWriter(const Target &target, const Module &module, const CodeOptions &options)
      : target_(target), module_(module), options_(options) {}

  void add(const FunctionCode &code) {
    if (code.debugInfo)
      functions_.push_back({code.symbol, code.debugInfo, code.lineRows, code.shrinkPoints});
  }
  DwarfSections finish() const;

  struct DescribedFunction {
    SymbolId symbol;
    std::shared_ptr<const FunctionDebugInfo> info;
    std::vector<LineRow> rows;
    ShrinkPoints shrinkPoints;
  };

private:
  const Target &target_;
  const Module &module_;
  const CodeOptions &options_;
  std::vector<DescribedFunction> functions_;
};

/// Encodes .debug_line for an object file.
void writeLineTable(const DebugInfo &info, std::span<const DwarfWriter::DescribedFunction> functions,
                    unsigned pointerBytes, DwarfSection &section);

} // namespace pleat

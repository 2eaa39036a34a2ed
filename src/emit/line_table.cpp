// Encodes .debug_line, with a sequence for each function.
#include "emit/bytes.h"
#include "emit/dwarf.h"

#include <llvm/BinaryFormat/Dwarf.h>

namespace pleat {
namespace {

using namespace llvm::dwarf;

constexpr int lineBase = -5, lineRange = 14, opcodeBase = 13;

void appendHeader(const DebugInfo &info, unsigned pointerBytes, std::vector<uint8_t> &bytes) {
  constexpr size_t headerLengthOffset = 8;
  const auto appendText = [&](const std::string &text) {
    bytes.insert(bytes.end(), text.c_str(), text.c_str() + text.size() + 1);
  };
  bytes = {0, 0, 0, 0, 5, 0, static_cast<uint8_t>(pointerBytes), 0, 0, 0, 0, 0};
  // Instructions of any length; one operation in each; rows start statements.
  bytes.insert(bytes.end(), {1, 1, 1, static_cast<uint8_t>(lineBase), lineRange, opcodeBase});
  bytes.insert(bytes.end(), {0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1}); // The operands of the standard opcodes.
  bytes.insert(bytes.end(), {1, DW_LNCT_path, DW_FORM_string, 1});
  appendText(info.directory);
  bytes.insert(bytes.end(), {2, DW_LNCT_path, DW_FORM_string, DW_LNCT_directory_index, DW_FORM_data1});
  appendUnsigned(bytes, info.files.size() + 1);
  for (size_t number = 0; number <= info.files.size(); ++number) {
    appendText(info.files[std::max<size_t>(number, 1) - 1]);
    bytes.push_back(0);
  }
  storeNumber(&bytes[headerLengthOffset], bytes.size() - headerLengthOffset - 4, 4);
}

void appendAdvance(std::vector<uint8_t> &bytes, uint64_t distance, int64_t lines) {
  if (lines < lineBase || lines >= lineBase + lineRange) {
    bytes.push_back(DW_LNS_advance_line);
    appendSigned(bytes, std::exchange(lines, 0));
  }
  const uint64_t opcode = opcodeBase + lines - lineBase;
  if (opcode + distance * lineRange > UINT8_MAX) {
    bytes.push_back(DW_LNS_advance_pc);
    appendUnsigned(bytes, std::exchange(distance, 0));
  }
  bytes.push_back(opcode + distance * lineRange);
}

void setAddress(SymbolId function, uint32_t position, unsigned pointerBytes, DwarfSection &section) {
  section.bytes.insert(section.bytes.end(),
                       {DW_LNS_extended_op, static_cast<uint8_t>(1 + pointerBytes), DW_LNE_set_address});
  section.fields.push_back({.offset = static_cast<uint32_t>(section.bytes.size()),
                            .kind = DwarfSection::Field::Kind::Code,
                            .symbol = function,
                            .position = position});
  appendNumber(section.bytes, 0, pointerBytes);
}

/// Has the linker advance the address, if the distance may shrink. Returns what is left to advance by.
uint32_t advanceByLinker(const DwarfWriter::DescribedFunction &function, uint32_t from, uint32_t to,
                         unsigned pointerBytes, DwarfSection &section) {
  if (!function.shrinkPoints.lieBetween(from, to))
    return to - from;
  if (to - from > UINT16_MAX) {
    setAddress(function.symbol, to, pointerBytes, section);
    return 0;
  }
  section.bytes.push_back(DW_LNS_fixed_advance_pc);
  section.fields.push_back({.offset = static_cast<uint32_t>(section.bytes.size()),
                            .kind = DwarfSection::Field::Kind::Distance,
                            .symbol = function.symbol,
                            .position = to,
                            .from = from,
                            .bytes = 2});
  appendNumber(section.bytes, 0, 2);
  return 0;
}

void appendSequence(const DwarfWriter::DescribedFunction &function, unsigned pointerBytes,
                    DwarfSection &section) {
  std::vector<uint8_t> &bytes = section.bytes;
  setAddress(function.symbol, 0, pointerBytes, section);
  FunctionDebugInfo::Location last{.file = 1, .line = 1};
  LineRow previous{};
  for (const LineRow &row : std::span(function.rows).first(function.rows.size() - 1)) {
    const FunctionDebugInfo::Location &location = function.info->locations[row.location];
    if (location.file != last.file) {
      bytes.push_back(DW_LNS_set_file);
      appendUnsigned(bytes, location.file);
    }
    if (location.column != last.column) {
      bytes.push_back(DW_LNS_set_column);
      appendUnsigned(bytes, location.column);
    }
    if (row.startsStatement != previous.startsStatement)
      bytes.push_back(DW_LNS_negate_stmt);
    if (row.endsPrologue)
      bytes.push_back(DW_LNS_set_prologue_end);
    appendAdvance(bytes, advanceByLinker(function, previous.position, row.position, pointerBytes, section),
                  int64_t{location.line} - last.line);
    last = location;
    previous = row;
  }
  const uint32_t rest =
      advanceByLinker(function, previous.position, function.rows.back().position, pointerBytes, section);
  bytes.push_back(DW_LNS_advance_pc);
  appendUnsigned(bytes, rest);
  bytes.insert(bytes.end(), {DW_LNS_extended_op, 1, DW_LNE_end_sequence});
}

} // namespace

void writeLineTable(const DebugInfo &info, std::span<const DwarfWriter::DescribedFunction> functions,
                    unsigned pointerBytes, DwarfSection &section) {
  std::vector<uint8_t> &bytes = section.bytes;
  appendHeader(info, pointerBytes, bytes);
  for (const DwarfWriter::DescribedFunction &function : functions)
    appendSequence(function, pointerBytes, section);
  storeNumber(bytes.data(), bytes.size() - 4, 4);
}

} // namespace pleat

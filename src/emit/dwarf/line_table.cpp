#include "emit/dwarf/line_table.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/Support/Path.h>

namespace pleat {
namespace {

using namespace llvm::dwarf;

constexpr int lineBase = -5, lineRange = 14, opcodeBase = 13;

} // namespace

std::string pathOf(const DebugFile &file, const std::string &compilationDirectory) {
  llvm::SmallString<128> path;
  if (file.directory != compilationDirectory && !llvm::sys::path::is_absolute(file.name))
    path = file.directory;
  llvm::sys::path::append(path, file.name);
  return std::string(path);
}

LineTable::LineTable(const DwarfSections &sections, uint32_t mainFile, bool isOnly, uint32_t firstNumber)
    : sections_(sections), mainFile_(mainFile), firstNumber_(firstNumber), isOnly_(isOnly) {
  renumber(mainFile);
}

uint32_t LineTable::renumber(uint32_t file) {
  const auto [known, isNew] = numbers_.try_emplace(file, files_.size());
  if (isNew)
    files_.push_back(file);
  return known->second;
}

void LineTable::addAdvance(uint64_t distance, int64_t lines) {
  std::vector<uint8_t> &bytes = program_.bytes;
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

void LineTable::setAddress(SymbolId function, CodeMark mark) {
  program_.bytes.insert(
      program_.bytes.end(),
      {DW_LNS_extended_op, static_cast<uint8_t>(1 + sections_.pointerBytes), DW_LNE_set_address});
  program_.add(sections_.codeAt(function, mark));
}

void LineTable::add(const DwarfFunction &function, const ShrinkPoints &shrinkPoints, bool isAssembly) {
  std::vector<uint8_t> &bytes = program_.bytes;
  FunctionDescription::Row last{0, 0, 1, 0, true, false};
  // Has the linker advance the address, if the distance may shrink. Returns what is left to advance by.
  const auto advanceTo = [&](CodeMark mark) -> uint32_t {
    if (!function.mayMove || (!isAssembly && !shrinkPoints.lieBetween(last.start, mark)))
      return mark - last.start;
    if (isAssembly || mark - last.start > UINT16_MAX) {
      setAddress(function.symbol, mark);
      return 0;
    }
    bytes.push_back(DW_LNS_fixed_advance_pc);
    program_.add({.kind = DwarfSection::Field::Kind::Distance,
                  .bytes = 2,
                  .symbol = function.symbol,
                  .position = mark,
                  .from = last.start});
    return 0;
  };
  setAddress(function.symbol, 0);
  for (const FunctionDescription::Row &row : function.description->rows) {
    if (row.file != last.file && (last.file != 0 || numberOf(row.file) != 1)) {
      bytes.push_back(DW_LNS_set_file);
      appendUnsigned(bytes, numberOf(row.file));
    }
    if (row.column != last.column) {
      bytes.push_back(DW_LNS_set_column);
      appendUnsigned(bytes, row.column);
    }
    if (row.startsStatement != last.startsStatement)
      bytes.push_back(DW_LNS_negate_stmt);
    if (row.endsPrologue)
      bytes.push_back(DW_LNS_set_prologue_end);
    addAdvance(advanceTo(row.start), int64_t{row.line} - last.line);
    last = row;
  }
  const uint32_t rest = advanceTo(function.description->end);
  bytes.push_back(DW_LNS_advance_pc);
  appendUnsigned(bytes, rest);
  bytes.insert(bytes.end(), {DW_LNS_extended_op, 1, DW_LNE_end_sequence});
}

void LineTable::write(DwarfSection &to, bool withRows) const {
  const std::vector<DebugFile> &files = sections_.info.files;
  const std::string &directory = files[mainFile_ - 1].directory;
  const unsigned version = sections_.version;
  std::vector<uint8_t> &bytes = to.bytes;
  const size_t start = bytes.size();
  appendNumber(bytes, uint64_t{version} << 32, 6);
  if (version >= 5)
    bytes.insert(bytes.end(), {sections_.pointerBytes, 0});
  const size_t header = bytes.size();
  // Instructions of any length; one operation in each; rows start statements.
  bytes.insert(bytes.end(), {0, 0, 0, 0, 1});
  bytes.resize(bytes.size() + (version >= 4 ? 1 : 0), 1);
  bytes.insert(bytes.end(), {1, static_cast<uint8_t>(lineBase), lineRange, opcodeBase});
  bytes.insert(bytes.end(), {0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1}); // The operands of the standard opcodes.

  const size_t count = isOnly_ ? files.size() : files_.size();
  const auto addFile = [&](uint32_t file) {
    to.addText(pathOf(files[file - 1], directory));
    bytes.resize(bytes.size() +
                 (version >= 5 ? 1 : 3)); // Its directory; and before DWARF 5 its time and size.
  };
  if (version >= 5) {
    bytes.insert(bytes.end(), {1, DW_LNCT_path, DW_FORM_string, 1});
    to.addText(directory);
    bytes.insert(bytes.end(), {2, DW_LNCT_path, DW_FORM_string, DW_LNCT_directory_index, DW_FORM_data1});
    appendUnsigned(bytes, firstNumber_ + count);
    if (firstNumber_ != 0)
      addFile(mainFile_);
  } else {
    bytes.push_back(0); // No other directories.
  }
  for (size_t index = 0; index < count; ++index)
    addFile(isOnly_ ? index + 1 : files_[index]);
  if (version < 5)
    bytes.push_back(0);
  to.closeTable(header);
  if (withRows)
    to.append(program_);
  to.closeTable(start);
}

} // namespace pleat

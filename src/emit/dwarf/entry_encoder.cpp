#include "emit/dwarf/entry_encoder.h"

namespace pleat {

using namespace llvm::dwarf;

size_t EntryEncoder::startUnit(uint8_t type) {
  const bool hasType = sections_.version >= 5;
  appendNumber(section.bytes, uint64_t{sections_.version} << 32, 6);
  if (hasType)
    section.bytes.insert(section.bytes.end(), {type, sections_.pointerBytes});
  sections_.addOffset(section, abbreviations_, 0);
  if (!hasType)
    section.bytes.push_back(sections_.pointerBytes);
  else if (type != DW_UT_compile)
    appendNumber(section.bytes, 0, 8);
  return section.bytes.size();
}

uint32_t EntryEncoder::start(uint16_t tag, bool hasChildren) {
  start_ = section.bytes.size();
  firstField_ = section.fields.size();
  section.bytes.push_back(0);
  shape_.assign(1, uint32_t{tag} << 16 | (hasChildren ? DW_CHILDREN_yes : DW_CHILDREN_no));
  return start_;
}

uint32_t EntryEncoder::abbreviation() {
  uint64_t hash = 0;
  for (const uint32_t pair : shape_)
    hash = std::rotl(hash, 17) * 5 + pair;
  for (hash = mixHash(0, hash);; ++hash) {
    uint32_t &number = numbers_[hash];
    if (number != 0 && shapes_[number - 1] != shape_)
      continue;
    if (number == 0) {
      shapes_.emplace_back(shape_.begin(), shape_.end());
      std::vector<uint8_t> &table = sections_[abbreviations_].bytes;
      appendUnsigned(table, number = shapes_.size());
      for (const uint32_t pair : shape_) {
        appendUnsigned(table, pair >> 16);
        appendUnsigned(table, pair & UINT16_MAX);
      }
      table.insert(table.end(), {0, 0});
    }
    return number;
  }
}

unsigned EntryEncoder::end() {
  uint8_t number[maxLeb128Bytes];
  const unsigned added = llvm::encodeULEB128(abbreviation(), number) - 1;
  section.bytes[start_] = number[0];
  if (added != 0) {
    section.bytes.insert(section.bytes.begin() + start_ + 1, number + 1, number + 1 + added);
    for (DwarfSection::Field &field : std::span(section.fields).subspan(firstField_))
      field.offset += added;
  }
  return added;
}

void EntryEncoder::addFlag(uint16_t name) {
  sections_.version >= 4 ? declare(name, DW_FORM_flag_present) : addFixed(name, DW_FORM_flag, 1, 1);
}

void EntryEncoder::addSigned(uint16_t name, int64_t number) {
  declare(name, DW_FORM_sdata);
  appendSigned(section.bytes, number);
}

void EntryEncoder::addString(uint16_t name, uint32_t index) {
  if (sections_.version < 5 && !sections_.isSplit) {
    declare(name, DW_FORM_strp);
    sections_.addOffset(section, DwarfSection::Strings, sections_.stringOffsets[index]);
  } else {
    declare(name, sections_.version >= 5 ? DW_FORM_strx : DW_FORM_GNU_str_index);
    appendUnsigned(section.bytes, index);
  }
}

void EntryEncoder::addText(uint16_t name, std::string_view text) {
  declare(name, DW_FORM_string);
  section.addText(text);
}

void EntryEncoder::addBlock(uint16_t name, std::span<const uint8_t> bytes) {
  declare(name, DW_FORM_block);
  sections_.addExpression(section, bytes, {}, 0);
}

void EntryEncoder::addExpression(uint16_t name, std::span<const uint8_t> operations, SymbolId symbol) {
  declare(name, sections_.version >= 4 ? DW_FORM_exprloc : DW_FORM_block);
  sections_.addExpression(section, operations, symbol, 0);
}

void EntryEncoder::addOffset(uint16_t name, DwarfSection::Number into, uint32_t offset) {
  declare(name, sections_.version >= 4 ? DW_FORM_sec_offset : DW_FORM_data4);
  sections_.addOffset(section, into, offset);
}

void EntryEncoder::addList(uint16_t name, DwarfSection::Number lists, uint32_t list) {
  if (!sections_.isIndexed(lists))
    return addOffset(name, lists, list);
  declare(name, lists == DwarfSection::Locations ? DW_FORM_loclistx : DW_FORM_rnglistx);
  appendUnsigned(section.bytes, list);
}

/// A function's start is in the table of addresses anyway, for the sake of its lists.
void EntryEncoder::addAddress(uint16_t name, const DwarfFunction &function, CodeMark mark) {
  const DwarfSection::Field field = sections_.codeAt(function.symbol, mark);
  if (section.isSplitOff || (sections_.version >= 5 && mark == 0 && !function.mayMove)) {
    declare(name, sections_.version >= 5 ? DW_FORM_addrx : DW_FORM_GNU_addr_index);
    appendUnsigned(section.bytes, sections_.indexOf(field));
  } else {
    declare(name, DW_FORM_addr);
    section.add(field);
  }
}

void EntryEncoder::addExtent(const DwarfFunction &function, FunctionDescription::Stretch stretch) {
  const auto [start, end] = stretch;
  addAddress(DW_AT_low_pc, function, start);
  if (sections_.version < 4 || (function.mayMove && section.isSplitOff))
    return addAddress(DW_AT_high_pc, function, end);
  if (!function.mayMove)
    return addFixed(DW_AT_high_pc, DW_FORM_data4, end - start, 4);
  declare(DW_AT_high_pc, DW_FORM_data4);
  section.add({.kind = DwarfSection::Field::Kind::Distance,
               .bytes = 4,
               .symbol = function.symbol,
               .position = end,
               .from = start});
}

} // namespace pleat

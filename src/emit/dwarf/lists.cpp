#include "emit/dwarf/lists.h"

namespace pleat {

using namespace llvm::dwarf;

// The two kinds of list have the same codes, but for one.
static_assert(+DW_LLE_base_addressx == +DW_RLE_base_addressx && +DW_LLE_startx_endx == +DW_RLE_startx_endx &&
              +DW_LLE_offset_pair == +DW_RLE_offset_pair && +DW_LLE_end_of_list == +DW_RLE_end_of_list);

DwarfLists::DwarfLists(DwarfSections &sections, DwarfSection::Number number)
    : sections_(sections), number_(number), holdsLocations_(number == DwarfSection::Locations),
      isSplitOff_(sections[number].isSplitOff), isIndexed_(sections.isIndexed(number)) {}

uint32_t DwarfLists::open() {
  base_ = {};
  if (!isIndexed_)
    return body_.bytes.size() + (sections_.version >= 5 ? headerBytes : 0);
  offsets_.push_back(body_.bytes.size());
  return offsets_.size() - 1;
}

void DwarfLists::add(const DwarfFunction &function, FunctionDescription::Stretch stretch) {
  std::vector<uint8_t> &bytes = body_.bytes;
  const bool hasCodes = sections_.version >= 5;
  // gdb 13 ignores the base address in a split list of locations.
  if (isSplitOff_ && (function.mayMove || holdsLocations_)) {
    bytes.push_back(function.mayMove ? DW_LLE_startx_endx : DW_LLE_startx_length);
    addIndex(function.symbol, stretch.start);
    if (function.mayMove)
      addIndex(function.symbol, stretch.end);
    else if (const uint32_t length = stretch.end - stretch.start; hasCodes)
      appendUnsigned(bytes, length);
    else
      appendNumber(bytes, length, 4);
    return;
  }
  // Before DWARF 5, an address always has the base added.
  if (const SymbolId base = function.mayMove ? SymbolId() : function.symbol;
      std::exchange(base_, base) != base) {
    if (!hasCodes) {
      appendNumber(bytes, ~uint64_t{0}, sections_.pointerBytes);
      base ? body_.add(sections_.codeAt(base, 0)) : appendNumber(bytes, 0, sections_.pointerBytes);
    } else if (base) {
      bytes.push_back(isIndexed_ ? +DW_LLE_base_addressx : +DW_RLE_base_address);
      isIndexed_ ? addIndex(base, 0) : body_.add(sections_.codeAt(base, 0));
    }
  }
  if (hasCodes)
    bytes.push_back(!function.mayMove ? +DW_LLE_offset_pair
                    : holdsLocations_ ? +DW_LLE_start_end
                                      : +DW_RLE_start_end);
  for (const CodeMark mark : {stretch.start, stretch.end}) {
    if (function.mayMove)
      body_.add(sections_.codeAt(function.symbol, mark));
    else
      hasCodes ? appendUnsigned(bytes, mark) : appendNumber(bytes, mark, sections_.pointerBytes);
  }
}

void DwarfLists::close() {
  body_.bytes.resize(body_.bytes.size() +
                     (sections_.version >= 5 || isSplitOff_ ? 1 : 2 * sections_.pointerBytes));
}

void DwarfLists::finish() {
  if (body_.bytes.empty())
    return;
  DwarfSection &section = sections_[number_];
  if (sections_.version >= 5) {
    section.bytes.reserve(headerBytes + 4 * offsets_.size() + body_.bytes.size());
    sections_.addTableHeader(section);
    appendNumber(section.bytes, offsets_.size(), 4);
    for (const uint32_t offset : offsets_)
      appendNumber(section.bytes, 4 * offsets_.size() + offset, 4);
  }
  section.append(std::exchange(body_, {}));
  if (sections_.version >= 5)
    section.closeTable(0);
}

} // namespace pleat

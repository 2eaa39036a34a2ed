#include "emit/dwarf/sections.h"

#include <llvm/BinaryFormat/ELF.h>

namespace pleat {

using namespace llvm::dwarf;

void DwarfSection::append(const DwarfSection &other) {
  fields.reserve(fields.size() + other.fields.size());
  for (const Field &field : other.fields)
    fields.emplace_back(field).offset += bytes.size();
  llvm::append_range(bytes, other.bytes);
}

DwarfSections::DwarfSections(const Target &target, const Module &module, const CodeOptions &options)
    : target(target), module(module), info(*module.debugInfo), version(info.version),
      pointerBytes(target.machine().pointer.bytes()), isSplit(!options.debug.splitFile.empty()) {
  using enum DwarfSection::Number;
  using namespace llvm::ELF;
  const auto name = [&](Number number, const std::string &suffix, bool isSplitOff) {
    all[number].isSplitOff = isSplitOff;
    all[number].header = {".debug_" + suffix + (isSplitOff ? ".dwo" : ""), SHT_PROGBITS,
                          isSplitOff ? uint32_t{SHF_EXCLUDE} : 0};
  };
  const char *ranges = version >= 5 ? "rnglists" : "ranges";
  name(Strings, "str", isSplit);
  all[Strings].header.flags |= SHF_MERGE | SHF_STRINGS;
  all[Strings].header.entryBytes = 1;
  name(StringOffsets, "str_offsets", isSplit);
  name(Addresses, "addr", false);
  name(Abbreviations, "abbrev", isSplit);
  name(Ranges, ranges, isSplit && version >= 5);
  name(Locations, version >= 5 ? "loclists" : "loc", isSplit);
  name(Lines, "line", false);
  name(Macros, version >= 5 ? "macro" : "macinfo", isSplit);
  name(Info, "info", isSplit);
  name(Names, "gnu_pubnames", false);
  name(TypeNames, "gnu_pubtypes", false);
  name(SkeletonAbbreviations, "abbrev", false);
  name(SkeletonRanges, ranges, false);
  name(SkeletonInfo, "info", false);
  name(SplitLines, "line", true);
  if (version >= 5)
    addTableHeader(all[Addresses]);
}

void DwarfSections::addOffset(DwarfSection &to, Number into, uint32_t offset, uint8_t size) const {
  if (to.isSplitOff || all[into].isSplitOff)
    appendNumber(to.bytes, offset, size);
  else
    to.add({.kind = Field::Kind::Offset, .bytes = size, .section = into, .position = offset});
}

uint32_t DwarfSections::indexOf(const Field &field) {
  DwarfSection &table = all[DwarfSection::Addresses];
  const auto [known, isNew] = addresses_.try_emplace(
      {field.symbol.raw, field.kind == Field::Kind::Code ? field.position : ~0U}, table.fields.size());
  if (isNew)
    table.add(field);
  return known->second;
}

DwarfSections::Field DwarfSections::fieldFor(SymbolId symbol) const {
  Field field = addressOf(symbol);
  if (isThreadLocal(symbol))
    field.kind = Field::Kind::ThreadOffset;
  return field;
}

unsigned DwarfSections::addressOperationBytes(SymbolId symbol) {
  return 1 + (isSplit ? llvm::getULEB128Size(indexOf(fieldFor(symbol))) : pointerBytes) +
         (isThreadLocal(symbol) ? 1 : 0);
}

void DwarfSections::addAddressOperation(DwarfSection &to, SymbolId symbol) {
  const bool isOffset = isThreadLocal(symbol);
  if (isSplit) {
    to.bytes.push_back(version >= 5 ? (isOffset ? DW_OP_constx : DW_OP_addrx)
                                    : (isOffset ? DW_OP_GNU_const_index : DW_OP_GNU_addr_index));
    appendUnsigned(to.bytes, indexOf(fieldFor(symbol)));
  } else {
    to.bytes.push_back(!isOffset ? DW_OP_addr : pointerBytes == 8 ? DW_OP_const8u : DW_OP_const4u);
    to.add(fieldFor(symbol));
  }
  if (isOffset)
    to.bytes.push_back(DW_OP_form_tls_address);
}

void DwarfSections::addExpression(DwarfSection &to, std::span<const uint8_t> operations, SymbolId symbol,
                                  unsigned sizeBytes) {
  const size_t size = operations.size() + (symbol ? addressOperationBytes(symbol) : 0);
  sizeBytes == 0 ? appendUnsigned(to.bytes, size) : appendNumber(to.bytes, size, sizeBytes);
  if (symbol)
    addAddressOperation(to, symbol);
  to.bytes.insert(to.bytes.end(), operations.begin(), operations.end());
}

} // namespace pleat

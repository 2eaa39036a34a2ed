#include "emit/dwarf/writer.h"

#include "emit/dwarf/names.h"
#include "ir/error.h"

#include <llvm/Support/xxhash.h>

namespace pleat {
namespace {

using namespace llvm::dwarf;
using enum DwarfSection::Number;

/// Of the tables of addresses and of string offsets, in DWARF 5.
constexpr uint32_t tableHeaderBytes = 8;
constexpr unsigned identityBytes = 8;

/// Drops the items that cover no code, as those of an empty assembly statement do.
template <class Item>
void dropEmpty(Range &range, std::vector<Item> &pool, auto stretchOf) {
  const std::span items = range.of(pool);
  range.count -= std::ranges::remove_if(items, [&](const Item &item) {
                   return std::invoke(stretchOf, item).start >= std::invoke(stretchOf, item).end;
                 }).size();
}

} // namespace

DwarfWriter::DwarfWriter(const Target &target, const Module &module, const CodeOptions &options)
    : options_(options), sections_(target, module, options), ranges_(sections_, Ranges),
      locations_(sections_, Locations) {
  const std::span units(sections_.info.units.data(), sections_.isSplit ? 1 : sections_.info.units.size());
  // DWARF 5 counts files from 0, but not every assembler takes that in a .loc directive.
  const uint32_t firstFile = sections_.version >= 5 && !leavesLinesToAssembler(module, options) ? 0 : 1;
  for (const DebugUnit &unit : units)
    units_.push_back({LineTable(sections_, unit.file, units.size() == 1, firstFile)});
}

void DwarfWriter::addLists(const DwarfFunction &function) {
  FunctionDescription &description = *function.description;
  for (FunctionDescription::Scope &scope : std::span(description.scopes).subspan(1)) {
    dropEmpty(scope.stretches, description.stretches, std::identity());
    if (scope.stretches.count == 1 && !sections_.isIndexed(Ranges))
      scope.only = description.stretches[scope.stretches.first];
    if (scope.stretches.empty() || scope.only.end != 0)
      continue;
    scope.list = ranges_.open();
    for (const FunctionDescription::Stretch &stretch : scope.stretches.of(description.stretches))
      ranges_.add(function, stretch);
    ranges_.close();
  }
  for (FunctionDescription::Variable &variable : description.variables) {
    dropEmpty(variable.whereabouts, description.whereabouts, &FunctionDescription::Whereabouts::stretch);
    if (variable.whereabouts.empty())
      continue;
    variable.list = locations_.open();
    for (const auto &[stretch, expression] : variable.whereabouts.of(description.whereabouts)) {
      locations_.add(function, stretch);
      locations_.addExpression(expression.bytes.of(description.bytes), expression.symbol);
    }
    locations_.close();
  }
}

void DwarfWriter::add(const FunctionCode &code) {
  if (!code.description)
    return;
  FunctionDescription &description = *code.description;
  DwarfUnit &unit = units_[sections_.isSplit ? 0 : description.unit];
  unit.functions.push_back(functions_.size());
  const DwarfFunction &function = functions_.emplace_back(
      DwarfFunction{code.symbol, code.description, options_.emitsAssembly || !code.shrinkPoints.empty()});
  if (!leavesLinesToAssembler(sections_.module, options_))
    unit.lines.add(function, code.shrinkPoints, options_.emitsAssembly);
  addLists(function);
  // The tree needs none of these, only whether their ranges are empty.
  description.rows = std::vector<FunctionDescription::Row>();
  description.stretches = std::vector<FunctionDescription::Stretch>();
  description.whereabouts = std::vector<FunctionDescription::Whereabouts>();
}

void DwarfWriter::addUnitRanges(DwarfUnit &unit, DwarfLists &lists) {
  if (unit.functions.empty())
    return;
  unit.ranges = lists.open();
  for (const uint32_t index : unit.functions)
    lists.add(functions_[index], {0, functions_[index].description->end});
  lists.close();
}

/// The unit's line table must be the next to be written.
void DwarfWriter::writeMacros(uint32_t number) {
  constexpr uint8_t namesLineTable = 2;
  const DebugInfo &info = sections_.info;
  DwarfSection &section = sections_[Macros];
  DwarfUnit &unit = units_[number];
  unit.macros = section.bytes.size();
  if (info.units[number].macros.empty())
    return;
  if (info.version >= 5) {
    section.bytes.insert(section.bytes.end(), {5, 0, namesLineTable});
    sections_.addOffset(section, Lines, sections_[Lines].bytes.size());
  }
  for (const auto &[code, line, subject] : info.units[number].macros) {
    const bool hasString = code == DW_MACINFO_define || code == DW_MACINFO_undef;
    section.bytes.push_back(!hasString || info.version < 5 ? code
                            : code == DW_MACINFO_define    ? uint8_t{DW_MACRO_define_strx}
                                                           : uint8_t{DW_MACRO_undef_strx});
    if (code == DW_MACINFO_end_file)
      continue;
    appendUnsigned(section.bytes, line);
    if (hasString && info.version < 5)
      section.addText(info.string(subject));
    else
      appendUnsigned(section.bytes, hasString ? subject : unit.lines.numberOf(subject));
  }
  section.bytes.push_back(0);
}

void DwarfWriter::writeStrings() {
  const DebugInfo &info = sections_.info;
  size_t size = 0;
  for (const std::string_view text : info.strings)
    size += text.size() + 1;
  if (size > INT32_MAX)
    throw CompileError("the debug information is larger than the limit of 2 GiB");
  sections_[Strings].bytes.reserve(size);
  sections_.stringOffsets.reserve(info.strings.size());
  for (uint32_t index = 0; index < info.strings.size(); ++index) {
    sections_.stringOffsets.push_back(sections_[Strings].bytes.size());
    sections_[Strings].addText(info.string(index));
  }
  if (info.version < 5 && !sections_.isSplit)
    return;
  DwarfSection &table = sections_[StringOffsets];
  table.fields.reserve(table.isSplitOff ? 0 : info.strings.size());
  if (info.version >= 5)
    appendNumber(table.bytes, uint64_t{info.version} << 32, tableHeaderBytes);
  for (const uint32_t offset : sections_.stringOffsets)
    sections_.addOffset(table, Strings, offset);
  if (info.version >= 5)
    table.closeTable(0);
}

/// What the linked program itself must say of a unit. With split information, the skeleton says it.
void DwarfWriter::addCodeAttributes(EntryEncoder &encoder, uint32_t number, DwarfSection::Number ranges) {
  const DebugInfo &info = sections_.info;
  if (info.version >= 5)
    encoder.addOffset(DW_AT_addr_base, Addresses, tableHeaderBytes);
  encoder.addOffset(DW_AT_stmt_list, Lines, sections_.isSplit ? 0 : sections_[Lines].bytes.size());
  if (const std::string &directory = info.files[info.units[number].file - 1].directory; !directory.empty())
    encoder.addText(DW_AT_comp_dir, directory);
  if (info.units[number].listsNames)
    encoder.addFlag(DW_AT_GNU_pubnames);
  if (units_[number].functions.empty())
    return;
  encoder.addFixed(DW_AT_low_pc, DW_FORM_addr, 0, sections_.pointerBytes);
  encoder.addList(DW_AT_ranges, ranges, units_[number].ranges);
}

/// Returns where a split unit has its identity.
size_t DwarfWriter::addUnitAttributes(EntryEncoder &encoder, uint32_t number) {
  const bool isStandard = sections_.version >= 5;
  size_t identity = encoder.section.bytes.size() - 1 - identityBytes;
  if (sections_.isSplit) {
    if (!isStandard) {
      identity = encoder.section.bytes.size();
      encoder.addFixed(DW_AT_GNU_dwo_id, DW_FORM_data8, 0, identityBytes);
    }
    encoder.addText(isStandard ? DW_AT_dwo_name : DW_AT_GNU_dwo_name, options_.debug.splitFile);
  } else {
    if (isStandard)
      encoder.addOffset(DW_AT_str_offsets_base, StringOffsets, tableHeaderBytes);
    if (isStandard && !sections_[Locations].bytes.empty())
      encoder.addOffset(DW_AT_loclists_base, Locations, DwarfLists::headerBytes);
    addCodeAttributes(encoder, number, Ranges);
  }
  if (!sections_.info.units[number].macros.empty())
    encoder.addOffset(isStandard ? DW_AT_macros : DW_AT_macro_info, Macros, units_[number].macros);
  return identity;
}

/// The skeleton and the split unit share a hash of the latter, by which a debugger tells a stale file.
void DwarfWriter::writeSkeleton(size_t identityOffset) {
  const bool isStandard = sections_.version >= 5;
  uint64_t identity = 0;
  for (const DwarfSection &section : sections_.all)
    identity = mixHash(identity, section.isSplitOff ? llvm::xxh3_64bits(section.bytes) : 0);
  storeNumber(&sections_[Info].bytes[identityOffset], identity, identityBytes);

  EntryEncoder encoder(sections_, SkeletonInfo, SkeletonAbbreviations);
  if (const size_t end = encoder.startUnit(DW_UT_skeleton); isStandard)
    storeNumber(&encoder.section.bytes[end - identityBytes], identity, identityBytes);
  encoder.start(isStandard ? DW_TAG_skeleton_unit : DW_TAG_compile_unit, false);
  encoder.addText(isStandard ? DW_AT_dwo_name : DW_AT_GNU_dwo_name, options_.debug.splitFile);
  if (!isStandard) {
    encoder.addFixed(DW_AT_GNU_dwo_id, DW_FORM_data8, identity, identityBytes);
    if (!sections_[Addresses].bytes.empty())
      encoder.addOffset(DW_AT_GNU_addr_base, Addresses, 0);
    if (!sections_[Ranges].bytes.empty())
      encoder.addOffset(DW_AT_GNU_ranges_base, Ranges, 0);
  }
  addCodeAttributes(encoder, 0, isStandard ? SkeletonRanges : Ranges);
  encoder.end();
  encoder.finish();
  encoder.section.closeTable(0);
}

DwarfSections &DwarfWriter::finish() {
  const DebugInfo &info = sections_.info;
  DwarfLists skeletonRanges(sections_, SkeletonRanges);
  for (DwarfUnit &unit : units_)
    addUnitRanges(unit, sections_[Ranges].isSplitOff ? skeletonRanges : ranges_);
  for (DwarfLists *lists : {&ranges_, &locations_, &skeletonRanges})
    lists->finish();
  writeStrings();

  TreeWriter tree(sections_, functions_, units_);
  size_t identityOffset = 0;
  for (uint32_t number = 0; number < units_.size(); ++number) {
    writeMacros(number);
    tree.writeUnit(number, [&] { identityOffset = addUnitAttributes(tree.encoder, number); });
    if (!leavesLinesToAssembler(sections_.module, options_))
      units_[number].lines.write(sections_[Lines], true);
  }
  tree.finish();
  if (sections_.isSplit) {
    if (!sections_[Macros].bytes.empty())
      units_[0].lines.write(sections_[SplitLines], false);
    writeSkeleton(identityOffset);
  }
  for (uint32_t number = 0; number < units_.size(); ++number)
    if (const Range extent = units_[number].extent; info.units[number].listsNames)
      writeNameTables(
          sections_, tree, number, extent, sections_.isSplit ? SkeletonInfo : Info,
          sections_.isSplit ? Range{0, static_cast<uint32_t>(sections_[SkeletonInfo].bytes.size())} : extent);
  if (info.version >= 5)
    sections_[Addresses].closeTable(0);
  return sections_;
}

} // namespace pleat

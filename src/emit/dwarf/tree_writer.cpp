#include "emit/dwarf/tree_writer.h"

#include "ir/error.h"

#include <algorithm>

namespace pleat {

namespace {

using namespace llvm::dwarf;

std::span<const FunctionDescription::Label> labelsOf(const FunctionDescription &function, uint32_t scope) {
  return std::ranges::equal_range(function.labels, scope, {}, &FunctionDescription::Label::scope);
}

/// An inlined call needs no entry for a variable that is nowhere, since a debugger finds the declared one.
bool isWritten(const FunctionDescription::Scope &scope, const FunctionDescription::Variable &variable) {
  return variable.throughout || !variable.whereabouts.empty() || !scope.isInlined;
}

} // namespace

//===--- The tree ---===//

TreeWriter::TreeWriter(DwarfSections &sections, std::span<const DwarfFunction> functions,
                       std::span<DwarfUnit> units)
    : encoder(sections, DwarfSection::Info, DwarfSection::Abbreviations), sections_(sections),
      info_(sections.info), functions_(functions), units_(units), facts_(info_.entries.size()),
      functionOffsets_(functions.size()), definitions_(sections.module.symbols.size(), none),
      declarations_(sections.module.symbols.size()) {
  for (const DebugEntry &entry : info_.entries)
    isAbstract_.push_back(entry.isInlined);
  for (uint32_t index = 0; index < functions.size(); ++index) {
    const DebugEntryId entry = functions[index].description->scopes[0].entry;
    isAbstract_[entry] |= std::exchange(facts_[entry].function, index) != none;
    definitions_[functions[index].symbol.index()] = index;
  }
  for (const auto &[symbol, entry] : info_.declarations)
    declarations_[symbol.index()] = entry;
  link();
  for (uint32_t unit = 0; unit < units.size(); ++unit)
    walk(
        info_.units[unit].entry,
        [&](DebugEntryId entry) {
          facts_[entry].unit = unit;
          return true;
        },
        [](DebugEntryId) {});
  for (const DwarfFunction &function : functions) {
    const DebugEntryId entry = function.description->scopes[0].entry;
    // Damaged scopes may lie within each other, and so in no unit.
    isAbstract_[entry] |= facts_[entry].unit != unitOf(function);
    if (isInPlace(entry))
      keepLocals(function, unitOf(function));
  }
  encoder.section.bytes.reserve(4 * (info_.attributes.size() + info_.entries.size()));
  references_.reserve(info_.entries.size());
}

/// A function that is written in place has no declared locals as children, since its scopes give those. Split
/// units cannot refer to each other, so there the first takes the children of all.
void TreeWriter::link() {
  for (size_t index = facts_.size(); index-- > 0;) {
    const DebugEntry &entry = info_.entries[DebugEntryId(index)];
    DebugEntryId parent = entry.parent;
    if (parent && sections_.isSplit && !info_.entries[parent].parent)
      parent = info_.units[0].entry;
    if (parent && !(entry.isLocal && isInPlace(parent)))
      facts_[DebugEntryId(index)].next = std::exchange(facts_[parent].firstChild, DebugEntryId(index));
  }
}

void TreeWriter::walk(DebugEntryId root, auto visit, auto close) const {
  llvm::SmallVector<DebugEntryId, 16> open;
  for (DebugEntryId entry = facts_[root].firstChild; entry || !open.empty();) {
    if (!entry) {
      close(entry = open.pop_back_val());
    } else if (visit(entry)) {
      open.push_back(entry);
      entry = facts_[entry].firstChild;
      continue;
    }
    entry = facts_[entry].next;
  }
}

/// Links the scopes that have code.
void TreeWriter::linkScopes(const FunctionDescription &function) {
  scopes_.assign(function.scopes.size(), {});
  for (uint32_t index = scopes_.size(); --index > 0;)
    if (!function.scopes[index].stretches.empty())
      scopes_[index].next = std::exchange(scopes_[function.scopes[index].parent].firstChild, index);
}

/// Other entries may refer to these, as an array does to the variable that holds its length.
void TreeWriter::keepLocals(const DwarfFunction &function, uint32_t unit) {
  const FunctionDescription &description = *function.description;
  for (const FunctionDescription::Scope &scope : description.scopes)
    if (!scope.isInlined && !scope.stretches.empty())
      for (const FunctionDescription::Variable &variable : scope.variables.of(description.variables))
        facts_[variable.entry].unit = unit;
}

void TreeWriter::forEachEntry(uint32_t unit,
                              llvm::function_ref<void(DebugEntryId, uint32_t, bool)> visit) const {
  walk(
      info_.units[unit].entry,
      [&](DebugEntryId entry) {
        visit(entry, facts_[entry].offset, facts_[entry].function != none || isAbstract_[entry]);
        return info_.entries[entry].tag != DW_TAG_subprogram;
      },
      [](DebugEntryId) {});
}

//===--- Attributes ---===//

void TreeWriter::endEntry() {
  if (const unsigned moved = encoder.end(); moved != 0)
    for (Reference &reference : std::span(references_).subspan(firstReference_))
      reference.field += moved;
  firstReference_ = references_.size();
}

/// An entry that is not written gets no reference.
void TreeWriter::addReference(uint16_t name, uint32_t subject, bool isFunction, uint32_t unit) {
  if (unit == none)
    return;
  if (unit == unit_) {
    references_.push_back({static_cast<uint32_t>(encoder.section.bytes.size()), subject, isFunction,
                           units_[unit].extent.first});
    return encoder.addFixed(name, DW_FORM_ref4, 0, 4);
  }
  references_.push_back({static_cast<uint32_t>(encoder.section.bytes.size()), subject, isFunction, none});
  encoder.declare(name, DW_FORM_ref_addr);
  sections_.addOffset(encoder.section, DwarfSection::Info, 0,
                      sections_.version == 2 ? sections_.pointerBytes : 4);
}

void TreeWriter::addAttributes(DebugEntryId entry) {
  for (const DebugAttribute &attribute : info_.entries[entry].attributes.of(info_.attributes)) {
    using enum DebugAttribute::Kind;
    const uint16_t name = attribute.name;
    switch (attribute.kind) {
    case Flag: encoder.addFlag(name); break;
    case Small: encoder.addUnsigned(name, attribute.value); break;
    case Unsigned: encoder.addUnsigned(name, info_.details[attribute.value].number); break;
    case Signed: encoder.addSigned(name, static_cast<int64_t>(info_.details[attribute.value].number)); break;
    case String: encoder.addString(name, attribute.value); break;
    case File: encoder.addUnsigned(name, units_[unit_].lines.numberOf(attribute.value)); break;
    case Entry: addReference(name, DebugEntryId(attribute.value)); break;
    case Block: encoder.addBlock(name, info_.details[attribute.value].bytes.of(info_.bytes)); break;
    case Expression:
      if (const DebugDetail &detail = info_.details[attribute.value];
          !detail.symbol || sections_.canLocate(detail.symbol))
        encoder.addExpression(name, detail.bytes.of(info_.bytes), detail.symbol);
    }
  }
}

//===--- Code ---===//

/// Starts the entry for the code of something that is declared.
void TreeWriter::startCopy(DebugEntryId entry, uint16_t tag, bool hasChildren, bool isInPlace) {
  const uint32_t offset = encoder.start(tag, hasChildren);
  if (!isInPlace)
    return addReference(DW_AT_abstract_origin, entry);
  facts_[entry].offset = offset;
  addAttributes(entry);
}

bool TreeWriter::isKnown(const FunctionDescription::Call &call) const {
  return call.target ||
         (call.callee && (definitions_[call.callee.index()] != none || declarations_[call.callee.index()]));
}

void TreeWriter::writeCall(const DwarfFunction &function, const FunctionDescription::Call &call) {
  const bool isStandard = sections_.version >= 5;
  const FunctionDescription &description = *function.description;
  const uint32_t defined = call.callee ? definitions_[call.callee.index()] : none;
  const DebugEntryId declared = call.callee ? declarations_[call.callee.index()] : DebugEntryId();
  const bool hasArguments = isKnown(call) && !call.arguments.empty();
  const uint16_t origin = isStandard ? DW_AT_call_origin : DW_AT_abstract_origin;
  encoder.start(isStandard ? DW_TAG_call_site : DW_TAG_GNU_call_site, hasArguments);
  encoder.addAddress(isStandard ? DW_AT_call_return_pc : DW_AT_low_pc, function, call.returnsTo);
  if (defined != none)
    addReference(origin, defined, true, unitOf(functions_[defined]));
  else if (declared)
    addReference(origin, declared);
  else if (call.target)
    addExpression(isStandard ? DW_AT_call_target : DW_AT_GNU_call_site_target, description, call.target);
  if (call.isTail)
    encoder.addFlag(isStandard ? DW_AT_call_tail_call : DW_AT_GNU_tail_call);
  endEntry();
  if (!hasArguments)
    return;
  for (const FunctionDescription::Argument &argument : call.arguments.of(description.arguments)) {
    const unsigned number = sections_.target.info(argument.reg).dwarfNumber;
    uint8_t place[1 + maxLeb128Bytes] = {
        static_cast<uint8_t>(number < 32 ? DW_OP_reg0 + number : DW_OP_regx)};
    encoder.start(isStandard ? DW_TAG_call_site_parameter : DW_TAG_GNU_call_site_parameter, false);
    encoder.addExpression(DW_AT_location,
                          {place, 1 + (number < 32 ? 0 : llvm::encodeULEB128(number, place + 1))});
    addExpression(isStandard ? DW_AT_call_value : DW_AT_GNU_call_site_value, description, argument.value);
    endEntry();
  }
  encoder.endChildren();
}

void TreeWriter::writeLocals(const DwarfFunction &function, uint32_t scope, bool isInPlace) {
  const FunctionDescription &description = *function.description;
  for (const FunctionDescription::Variable &variable :
       description.scopes[scope].variables.of(description.variables)) {
    if (!isWritten(description.scopes[scope], variable))
      continue;
    startCopy(variable.entry, info_.entries[variable.entry].tag, false, isInPlace);
    if (variable.throughout)
      addExpression(DW_AT_location, description, variable.throughout);
    else if (!variable.whereabouts.empty())
      encoder.addList(DW_AT_location, DwarfSection::Locations, variable.list);
    endEntry();
  }
  for (const FunctionDescription::Label &label : labelsOf(description, scope)) {
    startCopy(label.entry, DW_TAG_label, false, isInPlace);
    if (label.place)
      encoder.addAddress(DW_AT_low_pc, function, *label.place);
    endEntry();
  }
}

bool TreeWriter::hasChildren(const FunctionDescription &function, uint32_t scope) const {
  return scopes_[scope].firstChild != none || !labelsOf(function, scope).empty() ||
         llvm::any_of(function.scopes[scope].variables.of(function.variables),
                      [&](const FunctionDescription::Variable &variable) {
                        return isWritten(function.scopes[scope], variable);
                      });
}

/// Returns whether the entry has children, which the caller ends. `hasOthers` says that it adds some.
bool TreeWriter::writeFunction(uint32_t index, bool isInPlace, bool hasOthers) {
  const DwarfFunction &function = functions_[index];
  const FunctionDescription &description = *function.description;
  linkScopes(description);
  auto calls = llvm::make_filter_range(
      description.calls, [&](const FunctionDescription::Call &call) { return call.isTail || isKnown(call); });
  const bool isParent = hasOthers || !calls.empty() || hasChildren(description, 0);
  functionOffsets_[index] = encoder.section.bytes.size();
  startCopy(description.scopes[0].entry, DW_TAG_subprogram, isParent, isInPlace);
  encoder.addExtent(function, {0, description.end});
  encoder.addExpression(DW_AT_frame_base, std::array<uint8_t, 1>{DW_OP_call_frame_cfa});
  if (description.describesCalls)
    encoder.addFlag(sections_.version >= 5 ? DW_AT_call_all_calls : DW_AT_GNU_all_call_sites);
  endEntry();
  writeLocals(function, 0, isInPlace);

  for (uint32_t number = scopes_[0].firstChild; number != none;) {
    const FunctionDescription::Scope &scope = description.scopes[number];
    const bool isBlock = info_.entries[scope.entry].isLocal, holdsAny = hasChildren(description, number);
    if (!isBlock || holdsAny || !(isInPlace && !scope.isInlined)) {
      startCopy(scope.entry, isBlock ? DW_TAG_lexical_block : DW_TAG_inlined_subroutine, holdsAny,
                isInPlace && !scope.isInlined);
      scope.only.end != 0 ? encoder.addExtent(function, scope.only)
                          : encoder.addList(DW_AT_ranges, DwarfSection::Ranges, scope.list);
      if (!isBlock) {
        encoder.addUnsigned(DW_AT_call_file, units_[unit_].lines.numberOf(scope.callFile));
        encoder.addUnsigned(DW_AT_call_line, scope.callLine);
        encoder.addUnsigned(DW_AT_call_column, scope.callColumn);
      }
      endEntry();
      writeLocals(function, number, isInPlace && !scope.isInlined);
    }
    if (scopes_[number].firstChild != none) {
      number = scopes_[number].firstChild;
      continue;
    }
    if (holdsAny)
      encoder.endChildren();
    while (scopes_[number].next == none && (number = description.scopes[number].parent) != 0)
      encoder.endChildren();
    number = scopes_[number].next;
  }
  for (const FunctionDescription::Call &call : calls)
    writeCall(function, call);
  return isParent;
}

//===--- Units ---===//

/// Returns whether the entry has children.
bool TreeWriter::writeDeclared(DebugEntryId entry) {
  const bool isParent = static_cast<bool>(facts_[entry].firstChild);
  if (isInPlace(entry))
    return writeFunction(facts_[entry].function, true, isParent);
  facts_[entry].offset = encoder.start(info_.entries[entry].tag, isParent);
  addAttributes(entry);
  if (isAbstract_[entry])
    encoder.addUnsigned(DW_AT_inline, DW_INL_inlined);
  endEntry();
  return isParent;
}

void TreeWriter::writeUnit(uint32_t number, llvm::function_ref<void()> addOthers) {
  DwarfUnit &unit = units_[unit_ = number];
  const DebugEntryId root = info_.units[number].entry;
  const bool isParent = facts_[root].firstChild || !unit.functions.empty();
  unit.extent.first = encoder.section.bytes.size();
  encoder.startUnit(sections_.isSplit ? DW_UT_split_compile : DW_UT_compile);
  encoder.start(DW_TAG_compile_unit, isParent);
  addOthers();
  addAttributes(root);
  endEntry();
  walk(
      root, [&](DebugEntryId entry) { return writeDeclared(entry); },
      [&](DebugEntryId) { encoder.endChildren(); });
  for (const uint32_t index : unit.functions)
    if (isAbstract_[functions_[index].description->scopes[0].entry] && writeFunction(index, false, false))
      encoder.endChildren();
  if (isParent)
    encoder.endChildren();
  if (encoder.section.bytes.size() > INT32_MAX)
    throw CompileError("the debug information is larger than the limit of 2 GiB");
  encoder.section.closeTable(unit.extent.first);
  unit.extent.count = encoder.section.bytes.size() - unit.extent.first;
}

void TreeWriter::finish() {
  DwarfSection &section = encoder.section;
  for (const Reference &reference : references_) {
    const uint32_t offset = reference.isFunction ? functionOffsets_[reference.subject]
                                                 : facts_[DebugEntryId(reference.subject)].offset;
    if (reference.unitStart != none)
      storeNumber(&section.bytes[reference.field], offset - reference.unitStart, 4);
    else
      std::ranges::lower_bound(section.fields, reference.field, {}, &DwarfSection::Field::offset)->position =
          offset;
  }
  encoder.finish();
}

} // namespace pleat

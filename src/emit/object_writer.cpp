// Gathers functions and data into sections, and does what an assembler would with the fields that name
// symbols: it fills in those that it can, and leaves the rest to the linker.
#include "emit/assembler/assembler.h"
#include "emit/assembler/placer.h"
#include "emit/assembly_names.h"
#include "emit/constant_pool.h"
#include "emit/dwarf/writer.h"
#include "emit/exception_table.h"
#include "emit/feature_traces.h"
#include "emit/object_builder.h"
#include "emit/unwind.h"
#include "emit/writers.h"
#include "ir/bytes.h"
#include "ir/error.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/BinaryFormat/ELF.h>
#include <llvm/Support/Alignment.h>
#include <llvm/Support/MathExtras.h>

namespace pleat {
namespace {

using namespace llvm::ELF;

constexpr unsigned jumpTableEntryBytes = 4;

/// Linkers delete bytes in the order of the relocations. A mark stays behind the relocation that it marks.
void sortByOffset(std::vector<ElfRelocation> &relocations) {
  const auto keyOf = [](const ElfRelocation &each) {
    return std::tuple(each.offset, !each.symbol, each.type);
  };
  if (!std::ranges::is_sorted(relocations, {}, keyOf))
    std::ranges::sort(relocations, {}, keyOf);
}

class ObjectWriter final : public Writer, ObjectBuilder {
public:
  ObjectWriter(const Target &target, const Module &module, const CodeOptions &options,
               FeatureSet defaultFeatures)
      : ObjectBuilder(target, module, options), traces_(target, defaultFeatures) {
    object_.compression = options.debug.compression;
    if (module.debugInfo)
      dwarf_.emplace(target, module, options);
    if (!module.assembly.empty())
      addAssembled(Assembler(target, options.isPositionIndependent).assembleModule(module.assembly), {});
  }

  void add(const FunctionCode &code) override;
  void finish(llvm::raw_ostream &output, llvm::raw_ostream *split) override;

private:
  /// A field of code that names a symbol. It waits until all symbols have their offsets.
  struct CodeField {
    SectionId section;
    uint8_t distanceBytes;
    bool needsSymbol;
    ElfRelocation relocation;
  };

  AssemblyPlacer &placer();
  void nameBlockLabels(const FunctionCode &code);
  void addAssembled(const Assembled &assembled, SymbolId function);
  ElfSymbolId addLocal(const FunctionCode &code, const LocalSymbol &local);
  ElfSymbolId addJumpTable(const FunctionCode &code, const LocalSymbol &table);
  void relocateToPointer(SectionId section, uint64_t offset, SymbolId symbol);
  ElfSymbolId addExceptionTable(const FunctionCode &code);
  void addUnwindEntry(const FunctionCode &code);
  void addFrameEntry(const FunctionCode &code);
  void relocateToCode(SectionId section, ElfRelocation relocation, uint32_t position = 0);
  void relocateDistance(SectionId section, uint64_t table, SymbolId function, const CodeDistance &distance);

  void placeConstants();
  void placeVariable(const Variable &variable);
  void placeAliases();
  void addNotes();
  void addDebugInfo(DwarfSections &dwarf, bool keepsSplitPart);
  void writeSplitPart(std::span<DwarfSection> parts, llvm::raw_ostream &output);
  void resolve(const CodeField &field);
  void resolve(const Variable &variable, const DataReference &reference);
  void linkSections();

  std::optional<AssemblyPlacer> placer_;
  std::optional<DwarfWriter> dwarf_;
  FeatureTraces traces_;
  ConstantPool<ElfSymbolId> constants_;
  SectionId unwindSection_, frameSection_;
  int64_t commonFrame_ = 0;                         ///< The offset of the one CIE in the latter.
  llvm::DenseMap<uint64_t, size_t> commonEntries_;  ///< The offset of each CIE, by personality and key.
  llvm::MapVector<uint32_t, ElfSymbolId> pointers_; ///< By the symbol that each points to.
  llvm::DenseMap<std::pair<uint32_t, uint32_t>, ElfSymbolId> blockLabels_; ///< By function and number.
  FeatureSet features_ = 0; ///< The union over all the functions.
  std::vector<CodeField> codeFields_;
  std::vector<ElfSymbolId> locals_; ///< The local symbols of the function that is being added.
};

/// The relocation names a function, and is to refer to a position in its own code, whoever ends up defining
/// its symbol.
void ObjectWriter::relocateToCode(SectionId section, ElfRelocation relocation, uint32_t position) {
  const ElfSymbol &function = object_.symbols[relocation.symbol];
  relocateToPlace(section, relocation, function.section, function.value + position);
}

void ObjectWriter::relocateDistance(SectionId section, uint64_t table, SymbolId function,
                                    const CodeDistance &distance) {
  const ElfSymbol code = object_.symbols[idOf(function)];
  const ElfSymbolId from = labelAt(code.section, code.value + distance.from);
  relocateDifference(section, table + distance.offset, distance.bytes,
                     labelAt(code.section, code.value + distance.to), from);
}

ElfSymbolId ObjectWriter::addJumpTable(const FunctionCode &code, const LocalSymbol &table) {
  const SectionId section = sections_.forJumpTables(module_.symbols[code.symbol.index()]);
  const uint64_t start = append(section, {}, uint64_t{table.contents.count} * jumpTableEntryBytes,
                                std::max(table.alignment, jumpTableEntryBytes));
  int64_t position = 0;
  for (const uint32_t blockOffset : table.contents.of(code.jumpTargets)) {
    relocateToCode(section, {start + position, idOf(code.symbol), relocationType(4, true), position},
                   blockOffset);
    position += jumpTableEntryBytes;
  }
  const ElfSymbolId label = addLabel();
  define(label, section, start);
  return label;
}

ElfSymbolId ObjectWriter::addLocal(const FunctionCode &code, const LocalSymbol &local) {
  switch (local.kind) {
  case LocalSymbol::Kind::Constant: {
    ElfSymbolId &label = constants_.add(code, local);
    if (!label)
      label = addLabel();
    return label;
  }
  case LocalSymbol::Kind::Library: return externalSymbol(local.name);
  case LocalSymbol::Kind::JumpTable: return addJumpTable(code, local);
  case LocalSymbol::Kind::Label: break;
  }
  ElfSymbolId &label = blockLabels_[{local.contents.first, local.contents.count}];
  if (!label)
    label = object_.symbols.append({.name = blockLabelName, .isPrivate = true});
  return label;
}

/// Makes a 32-bit field hold the distance to a pointer to the symbol.
void ObjectWriter::relocateToPointer(SectionId section, uint64_t offset, SymbolId symbol) {
  ElfSymbolId &pointer = pointers_[symbol.index()];
  if (!pointer) {
    const unsigned bytes = target_.machine().pointer.bytes();
    pointer = addLabel();
    define(pointer, sections_.forPointers(), append(sections_.forPointers(), {}, bytes, bytes));
  }
  relocate(section, {offset, pointer, relocationType(4, true), 0}, true);
}

ElfSymbolId ObjectWriter::addExceptionTable(const FunctionCode &code) {
  const SectionId section = sections_.forExceptionTable(module_.symbols[code.symbol.index()]);
  std::vector<CodeDistance> distances;
  const std::vector<uint8_t> bytes = encodeExceptionTable(code, distances);
  const uint64_t start = append(section, bytes, bytes.size(), 1);
  for (const CodeDistance &distance : distances)
    relocateDistance(section, start, code.symbol, distance);
  uint64_t entry = start + bytes.size() - code.exceptions.specifications.size();
  for (const SymbolId type : code.exceptions.types) {
    entry -= typeEntryBytes;
    if (type)
      relocateToPointer(section, entry, type);
  }
  const ElfSymbolId label = addLabel();
  define(label, section, start);
  return label;
}

void ObjectWriter::addUnwindEntry(const FunctionCode &code) {
  if (!unwindSection_) {
    unwindSection_ = sections_.intern({".eh_frame", SHT_PROGBITS, SHF_ALLOC});
    contents(unwindSection_).alignment = target_.machine().pointer.bytes();
  }
  const SymbolId personality = code.exceptions.personality;
  const auto hasPersonality = static_cast<bool>(personality);
  const auto [common, isNew] = commonEntries_.try_emplace(uint64_t{code.signingKey} << 32 | personality.raw,
                                                          contents(unwindSection_).size);
  if (isNew) {
    const size_t field =
        appendCommonEntry(target_, hasPersonality, code.signingKey, contents(unwindSection_).bytes);
    if (personality)
      relocateToPointer(unwindSection_, field, personality);
  }
  SectionContents &table = contents(unwindSection_);
  const auto size = static_cast<uint32_t>(code.bytes.size());
  const bool mayShrink = !code.shrinkPoints.empty();
  const size_t field = appendFunctionEntry(target_, common->second, hasPersonality, mayShrink ? 0 : size,
                                           code.unwindProgram, table.bytes);
  table.size = table.bytes.size();
  relocateToCode(unwindSection_, {field, idOf(code.symbol), relocationType(4, true), 0});
  if (mayShrink)
    relocateDistance(unwindSection_, field, code.symbol, {codeSizeFieldOffset, 4, 0, size});
  if (personality)
    relocate(unwindSection_,
             {field + exceptionTableFieldOffset, addExceptionTable(code), relocationType(4, true), 0}, true);
  for (const CodeDistance &distance : code.unwindDistances)
    relocateDistance(unwindSection_, field + unwindProgramOffset(hasPersonality), code.symbol, distance);
}

void ObjectWriter::addFrameEntry(const FunctionCode &code) {
  const unsigned pointerBytes = target_.machine().pointer.bytes();
  if (!frameSection_) {
    frameSection_ = sections_.intern({".debug_frame", SHT_PROGBITS});
    commonFrame_ = static_cast<int64_t>(append(frameSection_, {}, 0, pointerBytes));
    appendCommonFrame(target_, contents(frameSection_).bytes);
  }
  SectionContents &table = contents(frameSection_);
  const auto size = static_cast<uint32_t>(code.bytes.size());
  const bool mayShrink = !code.shrinkPoints.empty();
  const size_t field = appendFunctionFrame(target_, mayShrink ? 0 : size, code.unwindProgram, table.bytes);
  table.size = table.bytes.size();
  relocate(frameSection_, {field - 4, sectionSymbol(frameSection_), relocationType(4, false), commonFrame_},
           false);
  relocateToCode(frameSection_, {field, idOf(code.symbol), relocationType(pointerBytes, false), 0});
  if (mayShrink)
    relocateDistance(frameSection_, field, code.symbol, {pointerBytes, pointerBytes, 0, size});
  for (const CodeDistance &distance : code.unwindDistances)
    relocateDistance(frameSection_, field + size_t{2} * pointerBytes, code.symbol, distance);
}

void ObjectWriter::add(const FunctionCode &code) {
  const SectionId section = sections_.forFunction(module_.symbols[code.symbol.index()], code.placement);
  const uint64_t alignment = uint64_t{1} << code.alignmentLog2;
  if (const std::vector<uint8_t> &prefix = code.placement.prefix; !prefix.empty()) {
    const uint64_t padding =
        append(section, {}, llvm::offsetToAlignment(prefix.size(), llvm::Align(alignment)), alignment);
    noteData(section, padding, append(section, prefix, prefix.size(), 1) + prefix.size());
  }
  const uint64_t start =
      append(section, code.bytes, code.bytes.size(), code.placement.prefix.empty() ? alignment : 1);
  if (!code.shrinkPoints.empty()) {
    SectionContents &text = contents(section);
    text.shrinkPoints.addAll(code.shrinkPoints, start);
    text.shrinkUnit = std::min<uint32_t>(text.shrinkUnit, code.shrinkUnit);
  }
  features_ |= code.features;
  traces_.addFunction(code.features);
  define(idOf(code.symbol), section, start, code.bytes.size(), STT_FUNC);

  locals_.clear();
  for (const LocalSymbol &local : code.localSymbols)
    locals_.push_back(addLocal(code, local));
  const auto find = [&](SymbolId symbol) {
    return symbol.isLocal() ? locals_[symbol.index()] : idOf(symbol);
  };
  for (const CodeLabel &label : code.labels)
    define(find(label.symbol), section, start + label.offset);
  for (const CodeRelocation &field : code.relocations) {
    ElfRelocation relocation{start + field.offset, field.symbol ? find(field.symbol) : ElfSymbolId(),
                             field.type, field.addend};
    if (field.isOwnCode && field.needsSymbol)
      relocation.symbol = labelAt(section, start + std::exchange(relocation.addend, 0));
    if (field.isOwnCode && !field.needsSymbol)
      relocateToCode(section, {relocation.offset, relocation.symbol, field.type, 0}, field.addend);
    else
      codeFields_.push_back({section, field.distanceBytes, field.needsSymbol, relocation});
  }
  if (code.hasUnwindTable && code.isUnwoundAtRunTime)
    addUnwindEntry(code);
  if (code.hasUnwindTable && (!code.isUnwoundAtRunTime || options_.debug.forcesFrameSection))
    addFrameEntry(code);
  if (code.assembled) {
    nameBlockLabels(code);
    addAssembled(*code.assembled, code.symbol);
  }
  if (dwarf_)
    dwarf_->add(code);
}

AssemblyPlacer &ObjectWriter::placer() {
  return placer_ ? *placer_ : placer_.emplace(static_cast<ObjectBuilder &>(*this));
}

/// The address of a block may be an operand of inline assembly.
void ObjectWriter::nameBlockLabels(const FunctionCode &code) {
  for (const auto [local, label] : llvm::zip(code.localSymbols, locals_))
    if (std::string name; local.kind == LocalSymbol::Kind::Label) {
      appendLabel(name, SymbolId::global(local.contents.first), LabelKind::Address, local.contents.count);
      placer().nameLabel(name, label);
    }
}

void ObjectWriter::addAssembled(const Assembled &assembled, SymbolId function) {
  for (const AssemblyPlacer::Procedure &procedure : placer().add(assembled, function))
    addUnwindEntry({.symbol = SymbolId::global(procedure.start.index),
                    .bytes = std::vector<uint8_t>(procedure.size),
                    .unwindProgram = procedure.unwindProgram});
}

void ObjectWriter::placeConstants() {
  for (const auto &constant : constants_.entries()) {
    const SectionId section = sections_.forConstant(constant.bytes.size(), constant.alignment);
    define(constant.handle, section,
           append(section, constant.bytes, constant.bytes.size(), constant.alignment));
  }
}

void ObjectWriter::placeVariable(const Variable &variable) {
  const uint32_t alignment = alignmentOf(target_, module_, variable);
  if (const SectionId section = sections_.forVariable(variable)) {
    const uint64_t start = append(section, variable.bytes, roomFor(module_, variable), alignment);
    define(idOf(variable.symbol), section, start, variable.size, STT_OBJECT);
    noteData(section, start, contents(section).size);
    return;
  }
  define(idOf(variable.symbol), SectionId(), alignment, std::max<uint64_t>(variable.size, 1), STT_OBJECT);
  object_.symbols[idOf(variable.symbol)].isCommon = true;
}

void ObjectWriter::placeAliases() {
  for (size_t index = 0; index < module_.symbols.size(); ++index) {
    if (!isAliasOrIndirect(module_.symbols[index]))
      continue;
    const Definition definition = definitionOf(module_, SymbolId::global(index));
    const ElfSymbol &base = object_.symbols[idOf(definition.symbol)];
    if (!base.section)
      throw CompileError("alias '" + module_.symbols[index].name + "' stands for a common symbol");
    const auto offset = static_cast<uint64_t>(definition.offset);
    define(ElfSymbolId(index), base.section, base.value + offset, base.size - std::min(offset, base.size),
           definition.isIndirect ? uint8_t{STT_GNU_IFUNC} : base.type);
  }
}

void ObjectWriter::addDebugInfo(DwarfSections &dwarf, bool keepsSplitPart) {
  using enum DwarfSection::Field::Kind;
  const Machine &machine = target_.machine();
  const uint32_t address = relocationType(machine.pointer.bytes(), false);
  std::array<std::pair<SectionId, int64_t>, DwarfSection::Count> starts;
  for (auto [part, start] : llvm::zip_equal(dwarf.all, starts)) {
    if (part.bytes.empty() || (part.isSplitOff && !keepsSplitPart))
      continue;
    const SectionId section = sections_.intern(part.header);
    start = {section, take(section, std::move(part.bytes))};
  }
  for (auto [part, place] : llvm::zip_equal(dwarf.all, starts)) {
    const auto [section, start] = place;
    if (section)
      contents(section).relocations.reserve(part.fields.size());
    for (const DwarfSection::Field &field : std::exchange(part.fields, {})) {
      const uint64_t at = start + field.offset;
      if (field.kind == Offset)
        relocate(section,
                 {at, sectionSymbol(starts[field.section].first), relocationType(field.bytes, false),
                  starts[field.section].second + field.position},
                 false);
      else if (field.kind == ThreadOffset)
        relocate(section, {at, idOf(field.symbol), machine.threadOffsetRelocation, machine.threadOffsetBias},
                 false);
      else if (field.kind == Distance)
        relocateDistance(section, start, field.symbol,
                         {field.offset, field.bytes, field.from, field.position});
      else if (field.kind == Code)
        relocateToCode(section, {at, idOf(field.symbol), address, 0}, field.position);
      else
        relocate(section, {at, idOf(field.symbol), address, 0}, isSectionRelative(idOf(field.symbol), false));
    }
  }
}

void ObjectWriter::writeSplitPart(std::span<DwarfSection> parts, llvm::raw_ostream &output) {
  IdVector<SectionId, Section> headers;
  ElfObject split{.machine = object_.machine,
                  .sections = headers,
                  .abi = object_.abi,
                  .flags = object_.flags,
                  .compression = object_.compression};
  for (DwarfSection &part : parts)
    if (const size_t size = part.bytes.size(); part.isSplitOff && size != 0) {
      headers.push_back(part.header);
      split.contents.push_back({std::move(part.bytes), size});
    }
  writeElfFile(split, output);
}

void ObjectWriter::addNotes() {
  const auto addStrings = [&](const char *section, const std::vector<std::string> &strings) {
    const std::string text = joinedStrings(strings);
    append(sections_.forStrings(section), llvm::arrayRefFromStringRef(text), text.size(), 1);
  };
  std::vector<std::string> producers = module_.producers;
  producers.emplace_back(producerName);
  addStrings(".comment", producers);
  if (!module_.commandLines.empty())
    addStrings(commandLineSection, module_.commandLines);
  append(sections_.forStackNote(), {}, 0, 1);
  object_.flags = traces_.elfFlags();
  for (const AttributeSection &section : target_.attributeSections) {
    const std::vector<uint8_t> bytes = traces_.attributeBytes(section);
    append(sections_.intern({std::string(target_.text(section.name)), section.type}), bytes, bytes.size(), 1);
  }

  llvm::MapVector<llvm::StringRef, const FixedSection *> chosen;
  for (const FixedSection &fixed : target_.fixedSections)
    if ((fixed.features & ~features_) == 0)
      chosen[target_.text(fixed.name)] = &fixed;
  for (const auto &[name, fixed] : chosen) {
    const auto numbers = fixed->bytes.of(target_.numbers);
    append(sections_.intern({name.str(), fixed->type, fixed->flags}),
           std::vector<uint8_t>(numbers.begin(), numbers.end()), numbers.size(), fixed->alignment);
  }
}

void ObjectWriter::resolve(const CodeField &field) {
  const ElfRelocation &relocation = field.relocation;
  if (field.needsSymbol)
    return relocate(field.section, relocation, false);
  const ElfSymbol &symbol = object_.symbols[relocation.symbol];
  const bool viaSection = isSectionRelative(relocation.symbol, true);
  if (viaSection && field.distanceBytes != 0 && symbol.section == field.section &&
      contents(field.section).shrinkPoints.empty()) {
    const int64_t distance = static_cast<int64_t>(symbol.value - relocation.offset) + relocation.addend;
    if (llvm::isIntN(8 * field.distanceBytes, distance))
      return storeNumber(&contents(field.section).bytes[relocation.offset], distance, field.distanceBytes);
  }
  relocate(field.section, relocation, viaSection);
}

void ObjectWriter::resolve(const Variable &variable, const DataReference &reference) {
  const SectionId section = object_.symbols[idOf(variable.symbol)].section;
  const uint64_t offset = object_.symbols[idOf(variable.symbol)].value + reference.offset;
  const ElfSymbolId id = idOf(reference.symbol);
  int64_t addend = reference.addend;
  if (reference.base) {
    const ElfSymbol &symbol = object_.symbols[id], &base = object_.symbols[idOf(reference.base)];
    const bool isAtFixedDistance = base.section && symbol.section == base.section &&
                                   sections_[base.section].entryBytes == 0 &&
                                   !mayShrinkBetween(base.section, symbol.value, base.value) &&
                                   (base.section != section || isSectionRelative(id, true));
    if (isAtFixedDistance)
      return storeNumber(&contents(section).bytes[offset], symbol.value - base.value + addend,
                         reference.bytes);
    if (!isRelativeToField(section, offset, base, reference.bytes) && canRelocateDifference(reference.bytes))
      return relocateDifference(section, offset, reference.bytes, id, idOf(reference.base), addend);
    if (base.section != section)
      throw CompileError("variable '" + module_.symbols[variable.symbol.index()].name +
                         "' holds the distance between symbols in other sections");
    addend += static_cast<int64_t>(offset - base.value);
  }
  const bool isRelative = static_cast<bool>(reference.base);
  relocate(section, {offset, id, relocationType(reference.bytes, isRelative), addend},
           isSectionRelative(id, isRelative));
}

/// Finds the symbols and sections that groups and linked sections name.
void ObjectWriter::linkSections() {
  for (size_t index = 0; index < sections_.all().size(); ++index) {
    const Section &section = sections_[SectionId(index)];
    if (const SymbolId symbol = section.group ? byName_[section.group.name] : SymbolId();
        symbol && object_.symbols[idOf(symbol)].isListed)
      contents(SectionId(index)).signature = idOf(symbol);
    if (section.linkedTo)
      contents(SectionId(index)).linkedTo = object_.symbols[idOf(section.linkedTo)].section;
  }
}

void ObjectWriter::finish(llvm::raw_ostream &output, llvm::raw_ostream *split) {
  placeConstants();
  for (const Variable &variable : module_.variables)
    placeVariable(variable);
  placeAliases();
  if (placer_)
    placer_->finish();

  for (const CodeField &field : codeFields_)
    resolve(field);
  codeFields_ = std::vector<CodeField>();
  for (const Variable &variable : module_.variables)
    for (const DataReference &reference : variable.references)
      resolve(variable, reference);
  const unsigned pointerBytes = target_.machine().pointer.bytes();
  for (const auto &[symbol, pointer] : pointers_)
    relocate(sections_.forPointers(),
             {object_.symbols[pointer].value, ElfSymbolId(symbol), relocationType(pointerBytes, false), 0},
             isSectionRelative(ElfSymbolId(symbol), false));
  for (const auto [section, function] : sections_.placeInitializers())
    relocate(section,
             {append(section, {}, pointerBytes, pointerBytes), idOf(function),
              relocationType(pointerBytes, false), 0},
             isSectionRelative(idOf(function), false));

  DwarfSections *dwarf = dwarf_ ? &dwarf_->finish() : nullptr;
  if (dwarf)
    addDebugInfo(*dwarf, !split);
  addNotes();
  for (SectionContents &section : object_.contents)
    if (!section.shrinkPoints.empty())
      sortByOffset(section.relocations);
  addMappingSymbols();
  linkSections();
  writeElfFile(object_, output);
  if (split)
    writeSplitPart(dwarf ? std::span<DwarfSection>(dwarf->all) : std::span<DwarfSection>(), *split);
}

} // namespace

std::unique_ptr<Writer> createObjectWriter(const Target &target, const Module &module,
                                           const CodeOptions &options, FeatureSet defaultFeatures) {
  return std::make_unique<ObjectWriter>(target, module, options, defaultFeatures);
}

} // namespace pleat

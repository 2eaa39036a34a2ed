#include "emit/object_builder.h"

#include "ir/bytes.h"
#include "ir/error.h"

#include <llvm/BinaryFormat/ELF.h>
#include <llvm/Support/MathExtras.h>

#include <algorithm>

namespace pleat {
namespace {

using namespace llvm::ELF;

uint8_t bindingOf(const Symbol &symbol) {
  if (isLocal(symbol))
    return STB_LOCAL;
  return symbol.linkage == Linkage::Weak ? STB_WEAK : STB_GLOBAL;
}

ElfSymbol describe(const Symbol &symbol) {
  constexpr uint8_t visibilities[] = {STV_DEFAULT, STV_HIDDEN, STV_PROTECTED};
  const uint8_t type = symbol.threadLocal == ThreadLocalModel::None ? STT_NOTYPE : STT_TLS;
  return {.name = symbol.kind == Symbol::Kind::Label ? blockLabelName : std::string_view(symbol.name),
          .binding = bindingOf(symbol),
          .type = type,
          .visibility = visibilities[static_cast<unsigned>(symbol.visibility)],
          .otherFlags = symbol.conventionFlags,
          .isPrivate = symbol.linkage == Linkage::Private};
}

} // namespace

ObjectBuilder::ObjectBuilder(const Target &target, const Module &module, const CodeOptions &options)
    : target_(target), module_(module), options_(options), encoder_(target), sections_(module, options),
      byName_(module), object_{target.machine(), sourceFileName(module), sections_.all()} {
  object_.abi = module.elfAbi;
  object_.hasAddends = target.addendFields.empty();
  object_.symbols.reserve(module.symbols.size());
  for (const Symbol &symbol : module.symbols)
    object_.symbols.push_back(describe(symbol));
}

ElfSymbolId ObjectBuilder::externalSymbol(std::string_view name) {
  SymbolId &known = byName_[name];
  if (!known)
    known = SymbolId::global(object_.symbols.append({.name = name, .binding = STB_GLOBAL}).index);
  return idOf(known);
}

SectionContents &ObjectBuilder::contents(SectionId section) {
  if (section.index >= object_.contents.size())
    object_.contents.resize(section.index + 1);
  return object_.contents[section];
}

/// Marks the longest padding that the alignment could need, for the linker to trim. Returns where it ends.
uint64_t ObjectBuilder::padForLinker(SectionId section, uint64_t alignment) {
  SectionContents &to = contents(section);
  const uint64_t start = llvm::alignToPowerOf2(to.size, to.shrinkUnit), size = alignment - to.shrinkUnit;
  to.shrinkPoints.add(start);
  to.relocations.push_back(
      {start, {}, target_.linkerRelaxations.front().padding, static_cast<int64_t>(size)});
  return start + size;
}

uint64_t ObjectBuilder::append(SectionId section, std::span<const uint8_t> bytes, uint64_t size,
                               uint64_t alignment) {
  SectionContents &to = contents(section);
  const uint64_t end = to.size, start = alignment > to.shrinkUnit ? padForLinker(section, alignment)
                                                                  : llvm::alignToPowerOf2(end, alignment);
  to.size = start + size;
  to.alignment = std::max(to.alignment, alignment);
  if (sections_[section].isZeroFilled())
    return start;
  if (size > INT32_MAX || to.size > INT32_MAX)
    throw CompileError("section '" + sections_[section].name + "' is larger than the limit of 2 GiB");
  to.bytes.resize(start);
  if ((sections_[section].flags & SHF_EXECINSTR) != 0) {
    // The padding that the linker trims must be whole instructions.
    const uint64_t trimmed = alignment > to.shrinkUnit ? alignment - to.shrinkUnit : 0;
    encoder_.fillWithNops(std::span(to.bytes).subspan(end, start - end - trimmed));
    encoder_.fillWithNops(std::span(to.bytes).last(trimmed));
  }
  to.bytes.insert(to.bytes.end(), bytes.begin(), bytes.end());
  to.bytes.resize(to.size);
  return start;
}

uint64_t ObjectBuilder::take(SectionId section, std::vector<uint8_t> bytes) {
  SectionContents &to = contents(section);
  if (to.size != 0 || bytes.size() > INT32_MAX)
    return append(section, bytes, bytes.size(), 1);
  to.size = bytes.size();
  to.bytes = std::move(bytes);
  return 0;
}

void ObjectBuilder::define(ElfSymbolId id, SectionId section, uint64_t offset, uint64_t size, uint8_t type) {
  ElfSymbol &symbol = object_.symbols[id];
  assert(!symbol.section);
  symbol.section = section;
  symbol.value = offset;
  symbol.size = size;
  if (symbol.type != STT_TLS)
    symbol.type = type;
  symbol.isListed = !symbol.isPrivate;
}

ElfSymbolId ObjectBuilder::labelAt(SectionId section, uint64_t offset) {
  ElfSymbolId &label = labels_[{section.index, offset}];
  if (!label)
    define(label = addLabel(), section, offset);
  return label;
}

void ObjectBuilder::noteData(SectionId section, uint64_t start, uint64_t end) {
  if (!target_.machine().dataSymbol.empty() && (sections_[section].flags & SHF_EXECINSTR) != 0 &&
      start != end)
    dataInCode_.emplace_back(section.index, start, end);
}

/// Disassemblers read these, and so do linkers that search the code for sequences which some processors get
/// wrong.
void ObjectBuilder::addMappingSymbols() {
  const Machine &machine = target_.machine();
  if (machine.codeSymbol.empty())
    return;
  std::ranges::sort(dataInCode_);
  auto data = dataInCode_.begin();
  for (uint32_t index = 0; index < sections_.all().size(); ++index) {
    const SectionId section(index);
    const auto mark = [&](Text name, uint64_t offset) {
      object_.symbols.append(
          {.name = target_.text(name), .value = offset, .section = section, .isListed = true});
    };
    uint64_t code = 0; // Where instructions may start again.
    for (; data != dataInCode_.end() && std::get<0>(*data) == index; ++data) {
      const uint64_t start = std::get<1>(*data);
      if (start > code)
        mark(machine.codeSymbol, code);
      if (start > code || code == 0)
        mark(machine.dataSymbol, start);
      code = llvm::alignTo(std::get<2>(*data), std::max(encoder_.nopBytes(), 1U));
    }
    if ((sections_[section].flags & SHF_EXECINSTR) != 0 && code < contents(section).size)
      mark(machine.codeSymbol, code);
  }
}

ElfSymbolId ObjectBuilder::sectionSymbol(SectionId section) {
  if (section.index >= sectionSymbols_.size())
    sectionSymbols_.resize(section.index + 1);
  if (!sectionSymbols_[section])
    sectionSymbols_[section] =
        object_.symbols.append({.section = section, .type = STT_SECTION, .isListed = true});
  return sectionSymbols_[section];
}

uint32_t ObjectBuilder::relocationType(unsigned bytes, bool isRelative) const {
  const Machine &machine = target_.machine();
  const std::span<const uint32_t> types =
      isRelative ? machine.relativeRelocations : machine.absoluteRelocations;
  const unsigned log2 = std::countr_zero(bytes);
  if (!std::has_single_bit(bytes) || log2 >= types.size() || types[log2] == 0)
    throw CompileError("the target has no relocation for " +
                       std::string(isRelative ? "a distance" : "an address") + " of " +
                       std::to_string(bytes) + " bytes");
  return types[log2];
}

bool ObjectBuilder::isSectionRelative(ElfSymbolId id, bool evenIfExported) const {
  const ElfSymbol &symbol = object_.symbols[id];
  if (!symbol.section || symbol.type == STT_TLS || symbol.type == STT_GNU_IFUNC)
    return false;
  return symbol.binding == STB_LOCAL || (evenIfExported && id.index < module_.symbols.size() &&
                                         hasLocalAlias(module_, options_, SymbolId::global(id.index)));
}

/// When the linker deletes bytes, it moves symbols but corrects no addend. That holds even for code without
/// marks, which a partial link may put behind another file's.
bool ObjectBuilder::mayMove(SectionId section) const {
  return !target_.linkerRelaxations.empty() && (sections_[section].flags & SHF_EXECINSTR) != 0;
}

void ObjectBuilder::relocate(SectionId section, ElfRelocation relocation, bool viaSection) {
  if (viaSection) {
    const ElfSymbol symbol = object_.symbols[relocation.symbol];
    // Through a section's symbol, the addend alone tells the linker which of the merged entries is meant.
    // Code that may shrink names symbols, since a linker judges by their sizes what is in reach.
    if ((sections_[symbol.section].entryBytes == 0 || relocation.addend == 0) && !mayMove(symbol.section) &&
        !mayMove(section)) {
      relocation.symbol = sectionSymbol(symbol.section);
      relocation.addend += static_cast<int64_t>(symbol.value);
    } else if (symbol.binding != STB_LOCAL) {
      relocation.symbol = labelAt(symbol.section, symbol.value);
    }
  }
  if (relocation.symbol) {
    ElfSymbol &symbol = object_.symbols[relocation.symbol];
    assert(symbol.section || symbol.isAbsolute || symbol.binding != STB_LOCAL);
    symbol.isListed = true;
  }
  if (!options_.relaxesRelocations) {
    const auto pairs = target_.machine().unrelaxedRelocations.of(target_.numbers);
    for (size_t index = 0; index < pairs.size(); index += 2)
      if (relocation.type == pairs[index])
        relocation.type = pairs[index + 1];
  }
  contents(section).relocations.push_back(relocation);
  if (!object_.hasAddends)
    storeAddend(section, relocation);
}

void ObjectBuilder::relocateToPlace(SectionId section, ElfRelocation relocation, SectionId where,
                                    uint64_t offset) {
  relocation.symbol = mayMove(where) ? labelAt(where, offset) : sectionSymbol(where);
  relocation.addend += mayMove(where) ? 0 : static_cast<int64_t>(offset);
  relocate(section, relocation, false);
}

bool ObjectBuilder::isRelativeToField(SectionId section, uint64_t offset, const ElfSymbol &base,
                                      unsigned bytes) {
  return base.section == section && !mayShrinkBetween(section, offset, base.value) &&
         std::has_single_bit(bytes) && bytes <= 8 &&
         target_.machine().relativeRelocations[std::countr_zero(bytes)] != 0;
}

bool ObjectBuilder::canRelocateDifference(unsigned bytes) const {
  const Machine &machine = target_.machine();
  return std::has_single_bit(bytes) && bytes <= 8 &&
         machine.addingRelocations[std::countr_zero(bytes)] != 0 &&
         machine.subtractingRelocations[std::countr_zero(bytes)] != 0;
}

void ObjectBuilder::relocateDifference(SectionId section, uint64_t offset, unsigned bytes, ElfSymbolId plus,
                                       ElfSymbolId minus, int64_t addend) {
  assert(canRelocateDifference(bytes));
  const auto add = [&](ElfSymbolId id, const uint32_t *types, int64_t itsAddend) {
    // A linker takes no exported symbol here if another library could replace it.
    if (const ElfSymbol symbol = object_.symbols[id];
        symbol.binding != STB_LOCAL && (id == minus ? bool(symbol.section) : isSectionRelative(id, true)))
      id = labelAt(symbol.section, symbol.value);
    relocate(section, {offset, id, types[std::countr_zero(bytes)], itsAddend}, false);
  };
  add(plus, target_.machine().addingRelocations, addend);
  add(minus, target_.machine().subtractingRelocations, 0);
}

void ObjectBuilder::storeAddend(SectionId section, const ElfRelocation &relocation) {
  const auto field = std::ranges::find(target_.addendFields, relocation.type, &AddendField::relocation);
  if (field == target_.addendFields.end() || !llvm::isIntN(8 * field->bytes, relocation.addend / field->unit))
    throw CompileError("a relocation of type " + std::to_string(relocation.type) +
                       " cannot hold the addend " + std::to_string(relocation.addend));
  storeNumber(&contents(section).bytes[relocation.offset + field->offset], relocation.addend / field->unit,
              field->bytes);
}

} // namespace pleat

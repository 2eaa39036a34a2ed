#include "emit/sections.h"

#include "ir/error.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/BinaryFormat/ELF.h>

#include <algorithm>

namespace pleat {
namespace {

using namespace llvm::ELF;

constexpr uint32_t writable = SHF_ALLOC | SHF_WRITE;
constexpr const char *stackNoteName = ".note.GNU-stack";
constexpr uint32_t defaultPriority = 65535;

/// A name that has a fixed meaning, alone or followed by a dot and more.
struct SpecialName {
  std::string_view name;
  uint32_t type, flags;
};
constexpr SpecialName specialNames[] = {
    {".text", SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR},
    {".rodata", SHT_PROGBITS, SHF_ALLOC},
    {".data.rel.ro", SHT_PROGBITS, writable},
    {".data", SHT_PROGBITS, writable},
    {".bss", SHT_NOBITS, writable},
    {".tdata", SHT_PROGBITS, writable | SHF_TLS},
    {".tbss", SHT_NOBITS, writable | SHF_TLS},
    // Those above are in the order of Sections::Standard.
    {".sbss", SHT_NOBITS, writable},
    {".init_array", SHT_INIT_ARRAY, writable},
    {".fini_array", SHT_FINI_ARRAY, writable},
    {".preinit_array", SHT_PREINIT_ARRAY, writable},
    {".note", SHT_NOTE, 0},
    {".llvm.offloading", SHT_LLVM_OFFLOADING, 0},
    {".llvm.lto", SHT_LLVM_LTO, 0},
};

const SpecialName *specialNameOf(std::string_view name) {
  for (const SpecialName &special : specialNames)
    if (name.starts_with(special.name) &&
        (name.size() == special.name.size() || special.type == SHT_NOTE || name[special.name.size()] == '.'))
      return &special;
  return nullptr;
}

bool isAllZero(const Variable &variable) {
  return variable.references.empty() &&
         std::ranges::all_of(variable.bytes, [](uint8_t byte) { return byte == 0; });
}

std::optional<Section> mergeableConstants(uint64_t size, uint32_t alignment) {
  if (size < 4 || size > 32 || !std::has_single_bit(size) || alignment > size)
    return std::nullopt;
  return Section{".rodata.cst" + std::to_string(size), SHT_PROGBITS, SHF_ALLOC | SHF_MERGE,
                 static_cast<uint32_t>(size)};
}

std::optional<Section> mergeableSection(const Variable &variable, uint32_t alignment) {
  if (!variable.isMergeable || !variable.references.empty())
    return std::nullopt;
  const uint32_t width = variable.characterBytes;
  if (width != 1 && width != 2 && width != 4)
    return mergeableConstants(variable.size, alignment);
  return Section{".rodata.str" + std::to_string(width) + "." + std::to_string(alignment), SHT_PROGBITS,
                 SHF_ALLOC | SHF_MERGE | SHF_STRINGS, width};
}

/// Sections that tools read from the file, and that take no memory, by the names that LLVM gives them.
bool isForTools(std::string_view name) {
  return llvm::is_contained(
      {"__llvm_covmap", "__llvm_covfun", "__llvm_covdata", "__llvm_covnames", ".llvmbc", ".llvmcmd"}, name);
}

/// Whether the linker must be able to keep or drop the symbol by itself.
bool standsAlone(const Symbol &symbol, const SectionChoice &placement) {
  return symbol.isRetained || symbol.group || placement.associated;
}

} // namespace

bool Section::isZeroFilled() const { return type == SHT_NOBITS; }

SectionId Sections::intern(Section section) {
  if (section.group)
    section.flags |= SHF_GROUP;
  auto &namesakes = namesakes_[section.group ? section.name + '\0' + section.group.name : section.name];
  for (const SectionId id : namesakes)
    if (const Section &other = sections_[id];
        other.type == section.type && other.flags == section.flags && other.entryBytes == section.entryBytes)
      return id;
  // An assembler starts with the standard sections, and lets nothing change their flags.
  const SpecialName *special = specialNameOf(section.name);
  const bool isAlteredStandard =
      special && special->name == section.name && !section.group && special->flags != section.flags;
  if (!namesakes.empty() || isAlteredStandard)
    section.uniqueNumber = sections_.size() + 1;
  return namesakes.emplace_back(sections_.append(std::move(section)));
}

Section Sections::describe(Standard kind) {
  return {std::string(specialNames[kind].name), specialNames[kind].type, specialNames[kind].flags};
}

SectionId Sections::shared(Standard kind) {
  if (!shared_[kind])
    shared_[kind] = intern(describe(kind));
  return shared_[kind];
}

SectionId Sections::addUnique(Section section) {
  section.flags |= section.group ? SHF_GROUP : 0U;
  section.uniqueNumber = sections_.size() + 1;
  return sections_.append(std::move(section));
}

SectionId Sections::forOwner(Section section, const Symbol &symbol, const SectionChoice &placement,
                             bool isAlone) {
  section.group = symbol.group;
  if (symbol.isRetained)
    section.flags |= SHF_GNU_RETAIN;
  if (placement.associated) {
    section.flags |= SHF_LINK_ORDER;
    section.linkedTo = *placement.associated;
  }
  return isAlone || placement.associated ? addUnique(std::move(section)) : intern(std::move(section));
}

SectionId Sections::sectionOfItsOwn(Section section, const Symbol &symbol, const SectionChoice &placement) {
  if (options_.namesSectionsUniquely)
    section.name += (symbol.linkage == Linkage::Private ? "..L" : ".") + symbol.name;
  return forOwner(std::move(section), symbol, placement, !options_.namesSectionsUniquely);
}

/// A shared section gets a final dot (".text.hot."), so that it differs from that of a function named "hot".
SectionId Sections::withPrefix(Section section, const Symbol &symbol, const SectionChoice &placement,
                               bool isAlone) {
  if (!placement.sectionPrefix.empty())
    section.name += "." + placement.sectionPrefix + (isAlone && options_.namesSectionsUniquely ? "" : ".");
  return isAlone ? sectionOfItsOwn(std::move(section), symbol, placement) : intern(std::move(section));
}

SectionId Sections::userSection(Standard kind, const Symbol &symbol, const SectionChoice &placement) {
  Section section{symbol.section, SHT_PROGBITS, specialNames[kind].flags};
  if (const SpecialName *special = specialNameOf(symbol.section)) {
    section.type = special->type;
    section.flags |= special->flags;
  }
  if (placement.isExcluded || isForTools(symbol.section))
    section.flags = placement.isExcluded ? SHF_EXCLUDE : 0U;
  return forOwner(std::move(section), symbol, placement,
                  options_.separatesNamedSections || symbol.isRetained);
}

SectionId Sections::forFunction(const Symbol &function, const SectionChoice &placement) {
  if (!function.section.empty()) {
    const SectionId section = userSection(Code, function, placement);
    if (sections_[section].isZeroFilled())
      throw CompileError("function '" + function.name + "' is in section '" + function.section +
                         "', which holds only zeros");
    return section;
  }
  const bool isAlone = options_.functionSections || standsAlone(function, placement);
  return isAlone || !placement.sectionPrefix.empty()
             ? withPrefix(describe(Code), function, placement, isAlone)
             : shared(Code);
}

SectionId Sections::forJumpTables(const Symbol &function) {
  return options_.functionSections || function.group ? sectionOfItsOwn(describe(ReadOnly), function)
                                                     : shared(ReadOnly);
}

SectionId Sections::forExceptionTable(const Symbol &function) {
  Section section{".gcc_except_table", SHT_PROGBITS, SHF_ALLOC};
  return options_.functionSections || function.group ? sectionOfItsOwn(std::move(section), function)
                                                     : intern(std::move(section));
}

SectionId Sections::forStrings(const char *name) {
  return intern({name, SHT_PROGBITS, SHF_MERGE | SHF_STRINGS, 1});
}

SectionId Sections::forDirective(Section section, bool hasFlags) {
  if (const auto known = namesakes_.find(section.name); !hasFlags && known != namesakes_.end())
    return known->second.front();
  if (section.name == stackNoteName) {
    const SectionId note = forStackNote();
    sections_[note].flags |= section.flags & SHF_EXECINSTR;
    return note;
  }
  const SpecialName *special = specialNameOf(section.name);
  if (section.type == SHT_NULL)
    section.type = special ? special->type : SHT_PROGBITS;
  section.flags |= special                                              ? special->flags
                   : section.name == ".init" || section.name == ".fini" ? specialNames[Code].flags
                                                                        : 0;
  return intern(std::move(section));
}

SectionId Sections::forStackNote() {
  if (const auto known = namesakes_.find(stackNoteName); known != namesakes_.end())
    return known->second.front();
  return intern({stackNoteName, SHT_PROGBITS, module_.needsExecutableStack ? SHF_EXECINSTR : 0U});
}

SectionId Sections::forConstant(uint64_t size, uint32_t alignment) {
  std::optional<Section> mergeable = mergeableConstants(size, alignment);
  return mergeable ? intern(std::move(*mergeable)) : shared(ReadOnly);
}

Sections::Standard Sections::classify(const Variable &variable) const {
  if (module_.symbols[variable.symbol.index()].threadLocal != ThreadLocalModel::None)
    return isAllZero(variable) ? ThreadZeros : ThreadData;
  if (!variable.isConstant)
    return isAllZero(variable) ? Zeros : Data;
  const auto isAddress = [](const DataReference &reference) { return !reference.base; };
  return options_.isPositionIndependent && std::ranges::any_of(variable.references, isAddress) ? Relocated
                                                                                               : ReadOnly;
}

SectionId Sections::forVariable(const Variable &variable) {
  const Symbol &symbol = module_.symbols[variable.symbol.index()];
  const Standard kind = classify(variable);
  if (symbol.linkage == Linkage::Common && symbol.threadLocal == ThreadLocalModel::None)
    return {};
  if (!symbol.section.empty()) {
    const SectionId section = userSection(kind, symbol, variable.placement);
    if (sections_[section].isZeroFilled() && !isAllZero(variable))
      throw CompileError("variable '" + symbol.name + "' is not zero, but its section '" + symbol.section +
                         "' holds only zeros");
    return section;
  }
  const SectionChoice &placement = variable.placement;
  if (kind == ReadOnly)
    if (std::optional<Section> mergeable = mergeableSection(variable, symbol.alignment))
      return withPrefix(std::move(*mergeable), symbol, placement, standsAlone(symbol, placement));
  const bool isAlone = options_.dataSections || standsAlone(symbol, placement);
  return isAlone || !placement.sectionPrefix.empty() ? withPrefix(describe(kind), symbol, placement, isAlone)
                                                     : shared(kind);
}

std::vector<PlacedInitializer> Sections::placeInitializers() {
  std::vector<PlacedInitializer> placed;
  const auto place = [&](const std::vector<Initializer> &list, const std::string &name, uint32_t type) {
    for (const Initializer &entry : list) {
      const std::string suffix =
          entry.priority == defaultPriority ? "" : "." + std::to_string(entry.priority);
      placed.push_back({intern({name + suffix, type, writable, 0, entry.group}), entry.function});
    }
  };
  place(module_.constructors, ".init_array", SHT_INIT_ARRAY);
  place(module_.destructors, ".fini_array", SHT_FINI_ARRAY);
  return placed;
}

uint64_t roomFor(const Module &module, const Variable &variable) {
  // In a section that the user names, an empty variable may mark where an array of others starts.
  const bool needsAddress = !variable.isMergeable && module.symbols[variable.symbol.index()].section.empty();
  return std::max<uint64_t>(variable.size, needsAddress ? 1 : 0);
}

uint32_t alignmentOf(const Target &target, const Module &module, const Variable &variable) {
  const Symbol &symbol = module.symbols[variable.symbol.index()];
  const uint32_t line = 1U << target.machine().arrayAlignmentLog2;
  // A section that the user names may be walked as one array, so it gets no padding.
  const bool isLarge = variable.size >= 16 * uint64_t{line} && symbol.section.empty() &&
                       variable.characterBytes == 0 && symbol.threadLocal == ThreadLocalModel::None;
  return std::max(symbol.alignment, isLarge ? line : 1);
}

} // namespace pleat

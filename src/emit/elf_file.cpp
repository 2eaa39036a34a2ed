// The file holds, in order: its header; the groups, which must precede their members; each section, followed
// by its relocations; the symbols; one table of all names; and the section headers.
#include "emit/elf_file.h"

#include "ir/error.h"

#include <llvm/BinaryFormat/ELF.h>
#include <llvm/Support/Compression.h>
#include <llvm/Support/MathExtras.h>
#include <llvm/Support/raw_ostream.h>

#include <cstring>
#include <deque>

namespace pleat {
namespace {

using namespace llvm::ELF;

static_assert(std::endian::native == std::endian::little, "records are written as they lie in memory");

struct Elf32 {
  using Header = Elf32_Ehdr;
  using SectionHeader = Elf32_Shdr;
  using CompressionHeader = Elf32_Chdr;
  using Symbol = Elf32_Sym;
  using Relocation = Elf32_Rela;
  using BareRelocation = Elf32_Rel;
  using Word = uint32_t;
  static constexpr uint8_t fileClass = ELFCLASS32;
};

struct Elf64 {
  using Header = Elf64_Ehdr;
  using SectionHeader = Elf64_Shdr;
  using CompressionHeader = Elf64_Chdr;
  using Symbol = Elf64_Sym;
  using Relocation = Elf64_Rela;
  using BareRelocation = Elf64_Rel;
  using Word = uint64_t;
  static constexpr uint8_t fileClass = ELFCLASS64;
};

template <class Class>
class ElfFile {
public:
  explicit ElfFile(const ElfObject &object) : object_(object) {
    numberSections();
    listSymbols();
    addHeaders();
  }
  void write(llvm::raw_ostream &output) const;

private:
  using Word = typename Class::Word;
  using SectionHeader = typename Class::SectionHeader;
  using Relocation = typename Class::Relocation;
  using BareRelocation = typename Class::BareRelocation;
  std::string_view relocationPrefix() const { return object_.hasAddends ? ".rela" : ".rel"; }

  struct Group {
    std::string_view name;
    ElfSymbolId signature;
    uint32_t signatureNumber = 0;
    std::vector<uint32_t> words; ///< Its flags, and then its members.
  };

  void numberSections();
  void listSymbols();
  void listSymbols(bool local);
  uint32_t addSymbol(const ElfSymbol &symbol, uint32_t sectionNumber);
  void addHeaders();
  void addSection(SectionId id);
  llvm::ArrayRef<uint8_t> compress(SectionId id);
  SectionHeader &addHeader(uint32_t name, uint32_t type, uint64_t alignment, const void *bytes,
                           uint64_t size);
  template <class Record>
  SectionHeader &addTable(uint32_t name, uint32_t type, std::span<const Record> table) {
    SectionHeader &header = addHeader(name, type, alignof(Record), table.data(), table.size_bytes());
    header.sh_entsize = sizeof(Record);
    return header;
  }
  uint32_t addName(std::string_view name, std::string_view prefix = {});
  typename Class::Header fileHeader() const;

  const ElfObject &object_;
  std::vector<Group> groups_;
  IdVector<SectionId, uint32_t> sectionNumbers_;
  IdVector<ElfSymbolId, uint32_t> symbolNumbers_;
  uint32_t symbolTableNumber_ = 0;
  uint32_t localCount_ = 0;
  uint32_t labelName_ = 0; ///< Where names_ has it, once it is needed.
  bool usesExtensions_ = false;

  std::vector<typename Class::Symbol> symbols_;
  std::vector<uint32_t> largeSectionNumbers_; ///< For each symbol; empty if all fit in the symbols.
  std::vector<std::vector<Relocation>> relocations_;
  std::vector<std::vector<BareRelocation>> bareRelocations_;
  std::deque<llvm::SmallVector<uint8_t, 0>> compressed_;
  std::string names_ = {'\0'};
  std::vector<SectionHeader> headers_;
  std::vector<const void *> bodies_; ///< For each header.
  uint64_t end_ = sizeof(typename Class::Header);
};

template <class Class>
uint32_t ElfFile<Class>::addName(std::string_view name, std::string_view prefix) {
  if (name.find('\0') != std::string_view::npos)
    throw CompileError("the name '" + std::string(name.substr(0, name.find('\0'))) +
                       "...' holds a zero byte");
  if (name.empty())
    return 0;
  const size_t offset = names_.size();
  names_.append(prefix).append(name).push_back('\0');
  return offset;
}

template <class Class>
void ElfFile<Class>::numberSections() {
  llvm::StringMap<size_t> positions;
  for (size_t index = 0; index < object_.sections.size(); ++index)
    if (const SectionGroup &group = object_.sections[SectionId(index)].group;
        group && positions.try_emplace(group.name, groups_.size()).second)
      groups_.push_back(
          {group.name, object_.contents[SectionId(index)].signature, 0, {group.isComdat ? GRP_COMDAT : 0U}});

  uint32_t next = 1 + groups_.size();
  for (size_t index = 0; index < object_.sections.size(); ++index) {
    const uint32_t first = next;
    next += object_.contents[SectionId(index)].relocations.empty() ? 1 : 2;
    sectionNumbers_.push_back(first);
    if (const std::string &name = object_.sections[SectionId(index)].group.name; !name.empty())
      for (uint32_t number = first; number < next; ++number)
        groups_[positions[name]].words.push_back(number);
  }
  symbolTableNumber_ = next;
}

template <class Class>
uint32_t ElfFile<Class>::addSymbol(const ElfSymbol &symbol, uint32_t sectionNumber) {
  typename Class::Symbol &record = symbols_.emplace_back();
  const bool isLabel = symbol.isPrivate && symbol.name == labelName;
  record.st_name =
      isLabel && labelName_ != 0 ? labelName_ : addName(symbol.name, symbol.isPrivate ? ".L" : "");
  if (isLabel)
    labelName_ = record.st_name;
  record.st_value = symbol.value;
  record.st_size = symbol.size;
  record.setBindingAndType(symbol.binding, symbol.type);
  record.st_other = symbol.visibility | symbol.otherFlags;
  const bool isLarge = sectionNumber >= SHN_LORESERVE;
  record.st_shndx = symbol.isCommon     ? SHN_COMMON
                    : symbol.isAbsolute ? SHN_ABS
                    : isLarge           ? SHN_XINDEX
                                        : sectionNumber;
  if (symbolTableNumber_ > SHN_LORESERVE)
    largeSectionNumbers_.push_back(isLarge ? sectionNumber : 0);
  usesExtensions_ |= symbol.type == STT_GNU_IFUNC;
  return symbols_.size() - 1;
}

template <class Class>
void ElfFile<Class>::listSymbols(bool local) {
  std::vector<std::pair<std::pair<uint32_t, uint64_t>, size_t>> blockLabels;
  for (size_t index = 0; index < object_.symbols.size(); ++index) {
    const ElfSymbol &symbol = object_.symbols[ElfSymbolId(index)];
    if (!symbol.isListed || (symbol.binding == STB_LOCAL) != local)
      continue;
    const uint32_t section = symbol.section ? sectionNumbers_[symbol.section] : 0;
    if (symbol.isPrivate && symbol.name == blockLabelName && symbol.size == 0)
      blockLabels.push_back({{section, symbol.value}, index});
    else
      symbolNumbers_[ElfSymbolId(index)] = addSymbol(symbol, section);
  }
  std::ranges::sort(blockLabels);
  for (size_t position = 0; position < blockLabels.size(); ++position) {
    const auto [place, index] = blockLabels[position];
    if (position == 0 || blockLabels[position - 1].first != place)
      addSymbol(object_.symbols[ElfSymbolId(index)], place.first);
    symbolNumbers_[ElfSymbolId(index)] = symbols_.size() - 1;
  }
}

template <class Class>
void ElfFile<Class>::listSymbols() {
  symbols_.reserve(object_.symbols.size() + groups_.size() + 2);
  symbolNumbers_.resize(object_.symbols.size());
  addSymbol({}, SHN_UNDEF);
  if (!object_.sourceName.empty())
    symbols_[addSymbol({.name = object_.sourceName, .type = STT_FILE}, SHN_UNDEF)].st_shndx = SHN_ABS;
  listSymbols(true);
  for (size_t index = 0; index < groups_.size(); ++index)
    if (!groups_[index].signature)
      groups_[index].signatureNumber = addSymbol({.name = groups_[index].name}, 1 + index);
  localCount_ = symbols_.size();
  listSymbols(false);
}

template <class Class>
auto ElfFile<Class>::addHeader(uint32_t name, uint32_t type, uint64_t alignment, const void *bytes,
                               uint64_t size) -> SectionHeader & {
  SectionHeader &header = headers_.emplace_back();
  bodies_.push_back(bytes);
  // Only memory needs a large alignment: in the file it would be mere padding.
  end_ = llvm::alignTo(end_, std::min<uint64_t>(alignment, 16));
  header.sh_name = name;
  header.sh_type = type;
  header.sh_offset = end_;
  header.sh_size = size;
  header.sh_addralign = alignment;
  if (type != SHT_NOBITS)
    end_ += size;
  if (header.sh_size != size || static_cast<Word>(end_) != end_)
    throw CompileError("the module is too large for the target's address space");
  return header;
}

/// Empty unless the section is to be compressed, and gains by that.
template <class Class>
llvm::ArrayRef<uint8_t> ElfFile<Class>::compress(SectionId id) {
  const SectionContents &contents = object_.contents[id];
  if (object_.compression == DebugOptions::Compression::None ||
      (object_.sections[id].flags & SHF_ALLOC) != 0 || !object_.sections[id].name.starts_with(".debug_"))
    return {};
  const bool isZlib = object_.compression == DebugOptions::Compression::Zlib;
  typename Class::CompressionHeader header{};
  header.ch_type = isZlib ? ELFCOMPRESS_ZLIB : ELFCOMPRESS_ZSTD;
  header.ch_size = contents.size;
  header.ch_addralign = contents.alignment;
  auto &bytes = compressed_.emplace_back();
  llvm::compression::compress(isZlib ? llvm::compression::Format::Zlib : llvm::compression::Format::Zstd,
                              contents.bytes, bytes);
  const auto *first = reinterpret_cast<const uint8_t *>(&header);
  bytes.insert(bytes.begin(), first, first + sizeof header);
  return bytes.size() < contents.size ? llvm::ArrayRef<uint8_t>(bytes) : llvm::ArrayRef<uint8_t>();
}

template <class Class>
void ElfFile<Class>::addSection(SectionId id) {
  const Section &section = object_.sections[id];
  const SectionContents &contents = object_.contents[id];
  assert(headers_.size() == sectionNumbers_[id]);
  assert(section.isZeroFilled() || contents.size == contents.bytes.size());
  // ".text" is stored as the end of ".rela.text".
  const std::string_view prefix = contents.relocations.empty() ? "" : relocationPrefix();
  const uint32_t name = addName(section.name, prefix);
  const llvm::ArrayRef<uint8_t> packed = compress(id);
  SectionHeader &header = packed.empty() ? addHeader(name + prefix.size(), section.type, contents.alignment,
                                                     contents.bytes.data(), contents.size)
                                         : addHeader(name + prefix.size(), section.type, sizeof(Word),
                                                     packed.data(), packed.size());
  header.sh_flags = section.flags | (packed.empty() ? 0 : SHF_COMPRESSED);
  header.sh_entsize = section.entryBytes;
  header.sh_link = contents.linkedTo ? sectionNumbers_[contents.linkedTo] : 0;
  usesExtensions_ |= (section.flags & SHF_GNU_RETAIN) != 0;
  if (contents.relocations.empty())
    return;

  std::vector<Relocation> &records = relocations_.emplace_back();
  records.reserve(contents.relocations.size());
  for (const ElfRelocation &relocation : contents.relocations) {
    const uint32_t symbol = relocation.symbol ? symbolNumbers_[relocation.symbol] : 0;
    assert(symbol != 0 || !relocation.symbol);
    Relocation &record = records.emplace_back();
    record.r_offset = relocation.offset;
    if (object_.machine.hasCompoundRelocations)
      record.r_info = static_cast<Word>(uint64_t{llvm::byteswap(relocation.type)} << 32 | symbol);
    else
      record.setSymbolAndType(symbol, relocation.type);
    record.r_addend = relocation.addend;
  }
  std::vector<BareRelocation> &bare = bareRelocations_.emplace_back();
  if (!object_.hasAddends)
    for (const Relocation &record : records)
      bare.push_back({record.r_offset, record.r_info});
  SectionHeader &table = object_.hasAddends ? addTable<Relocation>(name, SHT_RELA, records)
                                            : addTable<BareRelocation>(name, SHT_REL, bare);
  table.sh_flags = SHF_INFO_LINK | (section.flags & SHF_GROUP);
  table.sh_link = symbolTableNumber_;
  table.sh_info = sectionNumbers_[id];
}

template <class Class>
void ElfFile<Class>::addHeaders() {
  headers_.emplace_back();
  bodies_.push_back(nullptr);
  const uint32_t groupName = groups_.empty() ? 0 : addName(".group");
  for (const Group &group : groups_) {
    SectionHeader &header = addTable<uint32_t>(groupName, SHT_GROUP, group.words);
    header.sh_link = symbolTableNumber_;
    header.sh_info = group.signature ? symbolNumbers_[group.signature] : group.signatureNumber;
  }
  for (size_t index = 0; index < object_.sections.size(); ++index)
    addSection(SectionId(index));

  addTable<typename Class::Symbol>(addName(".symtab"), SHT_SYMTAB, symbols_).sh_info = localCount_;
  if (!largeSectionNumbers_.empty())
    addTable<uint32_t>(addName(".symtab_shndx"), SHT_SYMTAB_SHNDX, largeSectionNumbers_).sh_link =
        symbolTableNumber_;
  headers_[symbolTableNumber_].sh_link = headers_.size();
  const uint32_t name = addName(".strtab");
  addHeader(name, SHT_STRTAB, 1, names_.data(), names_.size());
  end_ = llvm::alignTo(end_, sizeof(Word));

  // Numbers that the file's header cannot hold go into the header of section 0.
  if (headers_.size() >= SHN_LORESERVE)
    headers_[0].sh_size = headers_.size();
  if (headers_.size() - 1 >= SHN_LORESERVE)
    headers_[0].sh_link = headers_.size() - 1;
}

template <class Class>
auto ElfFile<Class>::fileHeader() const -> typename Class::Header {
  typename Class::Header header{};
  std::memcpy(header.e_ident, ElfMagic, EI_CLASS);
  header.e_ident[EI_CLASS] = Class::fileClass;
  header.e_ident[EI_DATA] = ELFDATA2LSB;
  header.e_ident[EI_VERSION] = EV_CURRENT;
  header.e_ident[EI_OSABI] =
      usesExtensions_ && object_.abi == ELFOSABI_NONE ? uint8_t{ELFOSABI_GNU} : object_.abi;
  header.e_type = ET_REL;
  header.e_machine = object_.machine.elfMachine;
  header.e_version = EV_CURRENT;
  header.e_shoff = end_;
  header.e_flags = object_.flags;
  header.e_ehsize = sizeof header;
  header.e_shentsize = sizeof(SectionHeader);
  header.e_shnum = headers_[0].sh_size != 0 ? 0 : headers_.size();
  header.e_shstrndx = headers_[0].sh_link != 0 ? size_t{SHN_XINDEX} : headers_.size() - 1;
  return header;
}

template <class Class>
void ElfFile<Class>::write(llvm::raw_ostream &output) const {
  uint64_t position = 0;
  const auto writeAt = [&](uint64_t offset, const void *bytes, size_t size) {
    output.write_zeros(offset - position).write(static_cast<const char *>(bytes), size);
    position = offset + size;
  };
  const typename Class::Header header = fileHeader();
  writeAt(0, &header, sizeof header);
  for (size_t number = 1; number < headers_.size(); ++number)
    if (headers_[number].sh_type != SHT_NOBITS)
      writeAt(headers_[number].sh_offset, bodies_[number], headers_[number].sh_size);
  writeAt(end_, headers_.data(), headers_.size() * sizeof(SectionHeader));
}

} // namespace

void writeElfFile(const ElfObject &object, llvm::raw_ostream &output) {
  if (object.machine.pointer.bytes() > sizeof(Elf32::Word))
    ElfFile<Elf64>(object).write(output);
  else
    ElfFile<Elf32>(object).write(output);
}

} // namespace pleat

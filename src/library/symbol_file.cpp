#include "library/symbol_file.h"

#include "ir/error.h"

#include <llvm/ExecutionEngine/JITLink/EHFrameSupport.h>
#include <llvm/Object/ELF.h>

namespace pleat {
namespace {

namespace jitlink = llvm::jitlink;
using HostElfFile = llvm::object::ELFFile<HostElf>;

/// Nothing if the bytes are not ELF in the host's layout.
std::optional<HostElfFile> asHostElf(llvm::StringRef bytes) {
  using namespace llvm::ELF;
  const auto [wordSize, byteOrder] = llvm::object::getElfArchType(bytes);
  if (!bytes.starts_with(ElfMagic) || wordSize != (HostElf::Is64Bits ? ELFCLASS64 : ELFCLASS32) ||
      byteOrder != (llvm::sys::IsLittleEndianHost ? ELFDATA2LSB : ELFDATA2MSB))
    return std::nullopt;
  return llvm::expectedToOptional(HostElfFile::create(bytes));
}

/// LLVM's reader gives only constant views, even of a buffer that may be written.
template <class Entry>
llvm::MutableArrayRef<Entry> editable(llvm::Expected<llvm::ArrayRef<Entry>> table) {
  const auto entries = llvm::expectedToOptional(std::move(table)).value_or(llvm::ArrayRef<Entry>());
  return {const_cast<Entry *>(entries.data()), entries.size()};
}

/// A common symbol is in no section of the file, so it needs an address of its own.
void placeCommonSymbols(const HostElfFile &file, const HostElf::Shdr &table, jitlink::LinkGraph &graph) {
  const auto names = llvm::expectedToOptional(file.getStringTableForSymtab(table));
  llvm::StringMap<HostElf::Sym *> commons;
  for (HostElf::Sym &symbol : editable(file.symbols(&table)))
    if (names && symbol.isCommon())
      if (const auto name = llvm::expectedToOptional(symbol.getName(*names)))
        commons[*name] = &symbol;
  if (commons.empty())
    return;
  for (const jitlink::Symbol *linked : graph.defined_symbols())
    if (HostElf::Sym *symbol = linked->hasName() ? commons.lookup(*linked->getName()) : nullptr) {
      symbol->st_shndx = llvm::ELF::SHN_ABS;
      symbol->st_value = linked->getAddress().getValue();
    }
}

} // namespace

SymbolFile::SymbolFile(std::string_view object)
    : buffer_(llvm::WritableMemoryBuffer::getNewUninitMemBuffer(object.size(), "the object")) {
  if (!buffer_)
    throw std::bad_alloc();
  std::ranges::copy(object, buffer_->getBufferStart());
}

/// JITLink makes a block of each section, and keeps no record of which: several may even have the same name.
/// But a block starts with its section's address, so the index travels in that field.
std::unique_ptr<jitlink::LinkGraph>
SymbolFile::makeGraph(std::shared_ptr<llvm::orc::SymbolStringPool> names) {
  const std::optional<HostElfFile> file = asHostElf(contents().getBuffer());
  const auto headers = file ? editable(file->sections()) : llvm::MutableArrayRef<HostElf::Shdr>();
  for (size_t index = 0; index < headers.size(); ++index)
    headers[index].sh_addr = headers[index].sh_flags & llvm::ELF::SHF_ALLOC ? index : 0;
  auto graph = jitlink::createLinkGraphFromObject(contents(), std::move(names));
  if (!graph)
    throw CompileError(llvm::toString(graph.takeError()));
  if (!file)
    throw CompileError("it is for another processor or system");
  for (jitlink::Block *block : (*graph)->blocks())
    if (const uint64_t index = block->getAddress().getValue(); index != 0 && index < headers.size()) {
      sectionIndices_[block] = index;
      block->setAddress({});
      headers[index].sh_addr = 0;
    }
  return std::move(*graph);
}

void SymbolFile::recordAddresses(jitlink::LinkGraph &graph) {
  const HostElfFile file = llvm::cantFail(HostElfFile::create(contents().getBuffer()));
  const llvm::MutableArrayRef<HostElf::Shdr> headers = editable(file.sections());
  // The unwind table has been cut into entries, which may have changed places.
  const jitlink::Section *unwindTable = jitlink::getEHFrameSection(graph);
  for (const jitlink::Block *block : graph.blocks())
    if (const size_t index = sectionIndices_.lookup(block); index != 0) {
      const bool isCut = &block->getSection() == unwindTable;
      headers[index].sh_addr =
          (isCut ? jitlink::SectionRange(*unwindTable).getStart() : block->getAddress()).getValue();
    }
  sectionIndices_.shrink_and_clear();
  for (const HostElf::Shdr &header : headers)
    if (header.sh_type == llvm::ELF::SHT_SYMTAB)
      placeCommonSymbols(file, header, graph);
}

} // namespace pleat

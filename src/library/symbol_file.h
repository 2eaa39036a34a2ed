// The copy of an object that JITLink links, and from which debuggers and profilers then learn about its code.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/Object/ELFTypes.h>
#include <llvm/Support/MemoryBuffer.h>

namespace llvm::jitlink {
class Block;
class LinkGraph;
} // namespace llvm::jitlink

namespace llvm::orc {
class SymbolStringPool;
} // namespace llvm::orc

namespace pleat {

using HostElf = llvm::object::ELFType<llvm::endianness::native, sizeof(void *) == 8>;

/// It stays a relocatable object, but its section headers get the addresses at which the sections are loaded.
/// A reader applies the relocations itself, so nothing here depends on which debug sections there are.
class SymbolFile {
public:
  explicit SymbolFile(std::string_view object);

  /// The graph points into this file. Throws CompileError, also for a file that is not the host's kind of
  /// ELF.
  std::unique_ptr<llvm::jitlink::LinkGraph> makeGraph(std::shared_ptr<llvm::orc::SymbolStringPool> names);
  /// Call this once the graph's blocks have addresses.
  void recordAddresses(llvm::jitlink::LinkGraph &graph);

  llvm::MemoryBufferRef contents() const { return *buffer_; }
  /// Only after `makeGraph` has accepted the file.
  HostElf::Ehdr header() const { return *reinterpret_cast<const HostElf::Ehdr *>(buffer_->getBufferStart()); }

private:
  std::unique_ptr<llvm::WritableMemoryBuffer> buffer_;
  llvm::DenseMap<const llvm::jitlink::Block *, size_t> sectionIndices_;
};

} // namespace pleat

// What the decoders of function bodies need from the rest of a module's bitcode. It is read once, and then
// shared by all threads.
#pragma once

#include "read/bitcode/attribute_lists.h"
#include "read/bitcode/metadata_table.h"

namespace pleat::bitcode {

struct ModuleIndex {
  /// What `create` throws in place of leaving the module to LLVM, whose reader would often crash.
  struct DamagedMetadata {};

  /// `module` is what LLVM has just read from the bytes, and `types` has its types by their numbers. Null
  /// unless this very release of LLVM wrote them, since other bitcode may need LLVM's upgrades.
  static std::unique_ptr<ModuleIndex> create(llvm::StringRef bytes, const llvm::Module &module,
                                             std::vector<llvm::Type *> types, ContextLock &lock);

  ModuleIndex(llvm::StringRef bytes, llvm::LLVMContext &context, std::vector<llvm::Type *> types,
              ContextLock &lock);

  Stream stream;
  ValueTable values;
  AttributeLists attributes;
  MetadataTable metadata;
  llvm::DenseMap<const llvm::Function *, BlockPlace> bodies;

private:
  void read(const BlockPlace &place, const llvm::Module &module);
  void readMetadata(const BlockPlace &place);

  ItemPool pool_;
};

} // namespace pleat::bitcode

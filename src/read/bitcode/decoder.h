// Decodes function bodies straight from bitcode, in a fifth of the time that LLVM takes to build its objects
// for them and to free those. LLVM still reads the rest of the module, and any body that has something rare,
// such as indirect branches or metadata as an argument. Both ways give the same Body.
#pragma once

#include "read/bitcode/attribute_lists.h"
#include "read/bitcode/weights.h"

namespace pleat::bitcode {

class Decoder {
public:
  /// `module` is what LLVM has just read from the bytes, and `types` has its types by their numbers. Null
  /// unless this very release of LLVM wrote them, since other bitcode may need LLVM's upgrades.
  static std::unique_ptr<Decoder> create(llvm::StringRef bytes, const llvm::Module &module,
                                         std::vector<llvm::Type *> types,
                                         llvm::ArrayRef<unsigned> refusedMetadata);
  /// False if the function is for LLVM to read.
  bool decode(const llvm::Function &function, Body &body);

  Decoder(llvm::StringRef bytes, llvm::LLVMContext &context, std::vector<llvm::Type *> types);

private:
  void readModule(const BlockPlace &place, const llvm::Module &module);
  void readAttachments(const BlockPlace &place, Body &body);

  llvm::ArrayRef<unsigned> refusedMetadata_;
  Stream stream_;
  ItemPool pool_; ///< For the module's values.
  ValueTable values_;
  uint32_t moduleValueCount_ = 0;
  AttributeLists attributes_;
  BranchWeights weights_;
  llvm::DenseMap<const llvm::Function *, BlockPlace> bodies_;
};

} // namespace pleat::bitcode

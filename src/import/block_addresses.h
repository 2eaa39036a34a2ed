// The addresses of blocks, as `goto *p` uses them.
//
// Every edge must be one that can be split. A label allows that only if the function has a single indirect
// branch. If it has several, they become switches, and a block's address is its number.
#pragma once

#include "import/globals.h"
#include "read/body.h"

namespace pleat {

class BlockAddresses {
public:
  explicit BlockAddresses(const GlobalImporter &globals) : globals_(globals) {}
  void start(const Body &body, Function &function);

  /// Of a block of any function. The caller holds the context's lock.
  Value import(const llvm::BlockAddress &address, Type pointer);
  /// Whether the function's own blocks have numbers for addresses.
  bool areNumbers();
  /// These two take a block of the function, by its number in the Body.
  int64_t numberOf(uint32_t block) const { return blockNumberOf(*body_->blocks[block].origin); }
  SymbolId labelOf(uint32_t block) { return labelOf(*body_->blocks[block].origin); }

private:
  SymbolId labelOf(const llvm::BasicBlock &block);

  const GlobalImporter &globals_;
  const Body *body_ = nullptr;
  Function *function_ = nullptr;
  std::optional<bool> areNumbers_;
  /// For blocks that were read too late for the module to have symbols for them.
  llvm::DenseMap<const llvm::BasicBlock *, SymbolId> lateLabels_;
};

} // namespace pleat

// Copies, fills and compares small blocks of known size with a few wide accesses, which may overlap.
#pragma once

#include "prepare/rewriter.h"

#include <llvm/ADT/SmallVector.h>

namespace pleat {

class MemoryInliner {
public:
  MemoryInliner(LocalRewriter &rewriter, const Module &module) : rewriter_(rewriter), module_(module) {}

  /// Each returns true if it has written the replacement. This one takes a MemCopy, a MemMove or a MemSet.
  bool inlineTransfer(Value node);
  /// Takes any Call.
  bool inlineComparison(Value call);

private:
  struct Chunk {
    Type type;
    unsigned offset;
  };

  /// Covers the size with chunks, unless that takes more than the limit.
  bool plan(Value size, uint64_t alignment, unsigned widestBytes, size_t limit);
  /// What is at the address for as far as the chunks reach, if it never changes; else empty.
  std::vector<uint8_t> constantBytes(Value address);
  Value read(const Chunk &chunk, Value address, std::span<const uint8_t> known, uint64_t alignment,
             Access access);
  bool inlineFill(Value node, size_t limit);

  LocalRewriter &rewriter_;
  const Module &module_;
  llvm::SmallVector<Chunk, 16> chunks_;
  std::vector<const Variable *> variables_; ///< By symbol; filled when first needed.
};

} // namespace pleat

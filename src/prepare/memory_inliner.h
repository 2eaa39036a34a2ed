// Copies, fills and compares small blocks of known size with a few wide accesses, or "chunks", which may
// overlap:
//
//   memcpy %to, %from, 7     ->     store (load i32 %from), %to
//                                   store (load i32 %from + 3), %to + 3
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
  /// The bytes that the chunks would read at the address, if it is that of a constant variable. Otherwise it
  /// is empty.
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

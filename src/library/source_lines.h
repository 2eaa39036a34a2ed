// The line tables of a loaded object.
#pragma once

#include "library/symbol_file.h"

#include <llvm/Support/Allocator.h>

#include <span>
#include <vector>

namespace pleat {

/// The code from this address up to the next row's comes from this line.
struct SourceLine {
  uint64_t address;
  uint32_t line;
  llvm::StringRef path;
};

class SourceLines {
public:
  /// Debug information that is missing or damaged gives no lines.
  explicit SourceLines(const SymbolFile &file);

  /// The rows that start in a range of addresses, in order.
  std::span<const SourceLine> within(uint64_t address, uint64_t size) const;

private:
  llvm::BumpPtrAllocator paths_;
  std::vector<SourceLine> rows_;
};

} // namespace pleat

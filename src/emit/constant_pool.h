// Collects the constants that a module's functions load from memory, and merges the equal ones.
#pragma once

#include "emit/function_code.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>

namespace pleat {

/// `Handle` is whatever the writer keeps for each constant, such as its label.
template <class Handle>
class ConstantPool {
public:
  struct Entry {
    llvm::ArrayRef<uint8_t> bytes;
    uint32_t alignment = 1;
    Handle handle = {};
  };

  /// Returns the constant's handle, which is empty if the constant is new.
  Handle &add(const FunctionCode &code, const LocalSymbol &constant) {
    const auto bytes = constant.contents.of(code.constants);
    const auto [found, isNew] =
        positions_.try_emplace(llvm::toStringRef({bytes.data(), bytes.size()}), entries_.size());
    if (isNew)
      entries_.push_back({llvm::arrayRefFromStringRef(found->first())});
    Entry &entry = entries_[found->second];
    entry.alignment = std::max(entry.alignment, constant.alignment);
    return entry.handle;
  }
  /// In the order of their first use.
  std::span<const Entry> entries() const { return entries_; }

private:
  llvm::StringMap<size_t> positions_;
  std::vector<Entry> entries_;
};

} // namespace pleat

#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/Allocator.h>

namespace pleat {

/// Memory for items, metadata and their lists. It is freed all at once, and no destructor runs.
class ItemPool {
public:
  void clear() { memory_.Reset(); }
  template <class Object, class... Arguments>
  Object &make(Arguments... arguments) {
    return *new (memory_.Allocate<Object>()) Object{arguments...};
  }
  template <class Element>
  llvm::MutableArrayRef<Element> list(size_t count) {
    return {memory_.Allocate<Element>(count), count};
  }
  template <class Element>
  llvm::ArrayRef<Element> copy(llvm::ArrayRef<Element> elements) {
    return elements.copy(memory_);
  }

private:
  static constexpr size_t slabBytes = size_t{1} << 16;
  llvm::BumpPtrAllocatorImpl<llvm::MallocAllocator, slabBytes> memory_;
};

} // namespace pleat

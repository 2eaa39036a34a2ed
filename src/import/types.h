// LLVM's types as Pleat's: a pointer is an integer, and an aggregate is a list of parts.
#pragma once

#include "ir/error.h"
#include "ir/type.h"
#include "read/text_of.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/DataLayout.h>
#include <llvm/IR/DerivedTypes.h>

#include <span>
#include <vector>

namespace llvm {
class ConstantExpr;
} // namespace llvm

namespace pleat {

void requireFewTerms(const llvm::ConstantExpr &expression);

class TypeImporter {
public:
  /// A scalar or vector within an aggregate.
  struct Part {
    Type type;
    uint64_t offset;
    Type stored = type;     ///< As it is in memory, where a pointer may be narrower.
    bool isOneLane = false; ///< LLVM has it as a vector.
  };

  /// `bankSpace` is the address space beside 0 that the target has, if it has one.
  TypeImporter(const llvm::DataLayout &layout, Type pointer, unsigned bankSpace)
      : layout_(layout), pointer_(pointer), bankSpace_(bankSpace) {}

  const llvm::DataLayout &layout() const { return layout_; }
  Type pointer() const { return pointer_; }

  /// For any type but an aggregate.
  Type convert(const llvm::Type *type) const {
    if (type->isIntegerTy() && type->getIntegerBitWidth() <= Type::maxElementBits)
      return Type::integer(type->getIntegerBitWidth());
    if (const auto *pointer = llvm::dyn_cast<llvm::PointerType>(type); pointer && !pointer->getAddressSpace())
      return pointer_;
    return convertOther(type);
  }
  /// The same, but with pointers as wide as they are in memory.
  Type convertStored(const llvm::Type *type) const {
    const Type held = convert(type);
    return type->isPtrOrPtrVectorTy()
               ? held.withElement(Type::integer(layout_.getPointerSizeInBits(type->getPointerAddressSpace())))
               : held;
  }
  /// Void has no parts, and any other type that is not an aggregate has one.
  std::span<const Part> partsOf(llvm::Type *type);
  /// The position among an aggregate's parts of the first one of the member at `indices`.
  size_t firstPartOf(llvm::Type *aggregate, llvm::ArrayRef<unsigned> indices);
  /// The distance between the elements of an array of the type.
  uint64_t strideOf(llvm::Type *type) { return type->isIntegerTy(8) ? 1 : lookUpStride(type); }

private:
  Type convertOther(const llvm::Type *type) const;
  uint64_t lookUpStride(llvm::Type *type);
  /// Refuses a type that, within so many others, nests too deep.
  unsigned depthOf(const llvm::Type *type, unsigned outside);

  const llvm::DataLayout &layout_;
  Type pointer_;
  unsigned bankSpace_;
  llvm::DenseMap<llvm::Type *, std::vector<Part>> parts_;
  llvm::DenseMap<llvm::Type *, uint64_t> strides_;
  llvm::DenseMap<const llvm::Type *, unsigned> depths_;
};

} // namespace pleat

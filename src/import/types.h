// LLVM's types as Pleat's: a pointer is an integer, and an aggregate is a list of fields.
#pragma once

#include "import/options.h"
#include "ir/error.h"
#include "ir/source_facts.h"
#include "read/context_lock.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DataLayout.h>
#include <llvm/IR/DerivedTypes.h>

namespace pleat {

void requireFewTerms(const llvm::ConstantExpr &expression);

/// Each thread needs its own, since it remembers its answers, as LLVM's data layout does too.
class TypeImporter {
public:
  TypeImporter(const llvm::DataLayout &layout, const AddressModel &addresses, ContextLock &lock);

  const llvm::DataLayout &layout() const { return layout_; }
  Type pointer() const { return pointer_; }
  /// Whether some pointers have fewer bits in memory than in a register.
  bool hasNarrowPointers() const { return hasNarrowPointers_; }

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
    return hasNarrowPointers_ && type->isPtrOrPtrVectorTy()
               ? held.withElement(Type::integer(layout_.getPointerSizeInBits(type->getPointerAddressSpace())))
               : held;
  }

  bool isNarrowPointer(const llvm::Type *type) const {
    return hasNarrowPointers_ && type->isPtrOrPtrVectorTy() && convertStored(type) != convert(type);
  }
  /// Void has no fields, and any other type that is not an aggregate has one.
  std::span<const ValueField> fieldsOf(llvm::Type *type);
  /// The position among an aggregate's fields of the first one of the member at `indices`.
  size_t firstFieldOf(llvm::Type *aggregate, llvm::ArrayRef<unsigned> indices);
  /// The distance between the elements of an array of the type.
  uint64_t strideOf(llvm::Type *type) { return type->isIntegerTy(8) ? 1 : lookUpStride(type); }
  /// For a type whose stride has been asked for.
  ObjectArrays arraysIn(llvm::Type *type);
  [[noreturn]] void refuseType(const llvm::Twine &words, const llvm::Type &type) const;

private:
  Type convertOther(const llvm::Type *type) const;
  uint64_t lookUpStride(llvm::Type *type);
  /// `outside` counts the aggregates that hold the type. Refuses a type that nests too deep.
  unsigned depthOf(const llvm::Type *type, unsigned outside);

  const llvm::DataLayout layout_;
  ContextLock &lock_;
  Type pointer_;
  unsigned otherSpace_;
  bool hasNarrowPointers_;
  llvm::DenseMap<llvm::Type *, std::vector<ValueField>> fields_;
  llvm::DenseMap<llvm::Type *, uint64_t> strides_;
  llvm::DenseMap<llvm::Type *, ObjectArrays> arrays_;
  llvm::DenseMap<const llvm::Type *, unsigned> depths_;
};

} // namespace pleat

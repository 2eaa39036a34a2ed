#include "import/types.h"

#include "read/text_of.h"

#include <llvm/ADT/APFloat.h>
#include <llvm/ADT/Twine.h>
#include <llvm/IR/Constants.h>
#include <llvm/Support/raw_ostream.h>

#include <algorithm>

namespace pleat {
namespace {

/// Every field is a value of its own, so a short line of input could otherwise exhaust the memory.
constexpr size_t maxFields = 1U << 18;
constexpr unsigned maxVectorBits = 1U << 19, maxLaneBits = 1024;
/// Both LLVM and the importer recurse through types and constants.
constexpr unsigned maxNesting = 256, maxTerms = 256;

} // namespace

void requireFewTerms(const llvm::ConstantExpr &expression) {
  llvm::SmallVector<const llvm::User *, 8> pending{&expression};
  for (unsigned count = 0; !pending.empty(); ++count) {
    if (count == maxTerms)
      refuse("a constant expression of more than " + llvm::Twine(maxTerms) + " operations");
    for (const llvm::Value *operand : pending.pop_back_val()->operands())
      if (const auto *inner = llvm::dyn_cast<llvm::ConstantExpr>(operand))
        pending.push_back(inner);
  }
}

TypeImporter::TypeImporter(const llvm::DataLayout &layout, const AddressModel &addresses, ContextLock &lock)
    : layout_(layout), lock_(lock), pointer_(addresses.pointer), otherSpace_(addresses.otherSpace),
      hasNarrowPointers_(std::min(layout.getPointerSizeInBits(0), layout.getPointerSizeInBits(otherSpace_)) <
                         pointer_.bits()) {}

void TypeImporter::refuseType(const llvm::Twine &words, const llvm::Type &type) const {
  const std::scoped_lock held(lock_);
  refuse(words + " " + textOf(type));
}

unsigned TypeImporter::depthOf(const llvm::Type *type, unsigned outside) {
  if (!type->isAggregateType())
    return 0;
  unsigned depth = depths_.lookup(type);
  if (depth == 0 && outside < maxNesting) {
    for (const llvm::Type *member : type->subtypes())
      depth = std::max(depth, depthOf(member, outside + 1));
    depths_[type] = ++depth;
  }
  if (depth == 0 || outside + depth > maxNesting)
    refuse("a type that nests more than " + llvm::Twine(maxNesting) + " deep");
  return depth;
}

Type TypeImporter::convertOther(const llvm::Type *type) const {
  switch (type->getTypeID()) {
  case llvm::Type::VoidTyID: return {};
  case llvm::Type::HalfTyID: return Type::floating(16);
  case llvm::Type::BFloatTyID: return {Type::Kind::BrainFloat, 16};
  case llvm::Type::FloatTyID: return f32;
  case llvm::Type::DoubleTyID: return f64;
  case llvm::Type::PointerTyID:
    if (type->getPointerAddressSpace() == otherSpace_)
      return pointer_;
    break;
  case llvm::Type::FixedVectorTyID:
    if (const auto *vector = llvm::cast<llvm::FixedVectorType>(type);
        vector->getNumElements() <= Type::maxLanes && vector->getScalarSizeInBits() <= maxLaneBits &&
        vector->getNumElements() * vector->getScalarSizeInBits() <= maxVectorBits)
      return convert(vector->getElementType()).withLanes(vector->getNumElements());
    break;
  default:
    // A pair of doubles has the width of a quadruple float, but not its format.
    if (type->isFloatingPointTy() && &type->getFltSemantics() != &llvm::APFloat::PPCDoubleDouble())
      return Type::floating(type->getScalarSizeInBits());
  }
  refuseType("type", *type);
}

std::span<const ValueField> TypeImporter::fieldsOf(llvm::Type *type) {
  if (const auto known = fields_.find(type); known != fields_.end())
    return known->second;
  depthOf(type, 0);
  const std::scoped_lock held(lock_);
  std::vector<ValueField> fields;
  auto addMember = [&](llvm::Type *member, uint64_t offset) {
    for (const ValueField &field : fieldsOf(member))
      fields.push_back({field.type, offset + field.offset, field.stored, field.isOneLane});
    if (fields.size() > maxFields)
      refuseType("a value of the huge type", *type);
  };
  if (auto *structure = llvm::dyn_cast<llvm::StructType>(type); structure && structure->isSized()) {
    const llvm::StructLayout *members = layout_.getStructLayout(structure);
    for (unsigned index = 0; index < structure->getNumElements(); ++index)
      addMember(structure->getElementType(index), members->getElementOffset(index).getKnownMinValue());
  } else if (auto *array = llvm::dyn_cast<llvm::ArrayType>(type)) {
    llvm::Type *element = array->getElementType();
    if (!fieldsOf(element).empty())
      for (uint64_t index = 0; index < array->getNumElements(); ++index)
        addMember(element, index * strideOf(element));
  } else if (!type->isVoidTy()) {
    fields.push_back(
        {convert(type), 0, convertStored(type), type->isVectorTy() && !convert(type).isVector()});
  }
  return fields_[type] = std::move(fields);
}

size_t TypeImporter::firstFieldOf(llvm::Type *aggregate, llvm::ArrayRef<unsigned> indices) {
  size_t position = 0;
  for (const unsigned index : indices) {
    if (aggregate->isArrayTy()) {
      aggregate = aggregate->getArrayElementType();
      position += index * fieldsOf(aggregate).size();
      continue;
    }
    // No field is empty, so those of earlier members are the ones at lower offsets.
    const uint64_t offset =
        layout_.getStructLayout(llvm::cast<llvm::StructType>(aggregate))->getElementOffset(index);
    const std::span<const ValueField> fields = fieldsOf(aggregate);
    position += std::ranges::lower_bound(fields, offset, {}, &ValueField::offset) - fields.begin();
    aggregate = aggregate->getStructElementType(index);
  }
  return position;
}

ObjectArrays TypeImporter::arraysIn(llvm::Type *type) {
  if (!type->isAggregateType())
    return {};
  if (const auto known = arrays_.find(type); known != arrays_.end())
    return known->second;
  ObjectArrays arrays;
  if (type->isArrayTy())
    arrays = {.hasArray = true,
              .largestBytes = strideOf(type),
              .largestCharacterBytes = type->getArrayElementType()->isIntegerTy(8) ? strideOf(type) : 0};
  for (llvm::Type *member : type->subtypes()) {
    const ObjectArrays inner = arraysIn(member);
    arrays.hasArray |= inner.hasArray;
    arrays.largestBytes = std::max(arrays.largestBytes, inner.largestBytes);
    arrays.largestCharacterBytes = std::max(arrays.largestCharacterBytes, inner.largestCharacterBytes);
  }
  return arrays_[type] = arrays;
}

uint64_t TypeImporter::lookUpStride(llvm::Type *type) {
  if (const auto known = strides_.find(type); known != strides_.end())
    return known->second;
  depthOf(type, 0);
  const std::scoped_lock held(lock_); // LLVM notes in a structure that it is sized.
  if (!type->isSized() || type->isScalableTy())
    refuseType("type", *type);
  return strides_[type] = layout_.getTypeAllocSize(type).getFixedValue();
}

} // namespace pleat

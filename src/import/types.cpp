#include "import/types.h"

#include "ir/error.h"

#include <llvm/ADT/APFloat.h>
#include <llvm/ADT/Twine.h>
#include <llvm/IR/Value.h>
#include <llvm/Support/raw_ostream.h>

namespace pleat {
namespace {

/// Every part is a value of its own, so a short line of input could otherwise exhaust the memory.
constexpr size_t maxParts = 1U << 20;

} // namespace

void refuse(const llvm::Twine &construct) { throw CompileError(("unsupported: " + construct).str()); }

std::string textOf(const llvm::Type &type) {
  std::string text;
  llvm::raw_string_ostream out(text);
  type.print(out, /*IsForDebug=*/false, /*NoDetails=*/true);
  return text;
}

std::string textOf(const llvm::Value &value) {
  std::string text;
  llvm::raw_string_ostream out(text);
  value.printAsOperand(out);
  return text;
}

Type TypeImporter::convertOther(const llvm::Type *type) const {
  switch (type->getTypeID()) {
  case llvm::Type::VoidTyID: return {};
  case llvm::Type::HalfTyID: return Type::floating(16);
  case llvm::Type::BFloatTyID: return {Type::Kind::BrainFloat, 16};
  case llvm::Type::FloatTyID: return f32;
  case llvm::Type::DoubleTyID: return f64;
  case llvm::Type::PointerTyID:
    if (type->getPointerAddressSpace() == bankSpace_)
      return pointer_;
    break;
  case llvm::Type::FixedVectorTyID:
    if (const auto *vector = llvm::cast<llvm::FixedVectorType>(type);
        vector->getNumElements() <= Type::maxLanes)
      return convert(vector->getElementType()).withLanes(vector->getNumElements());
    break;
  default:
    // A pair of doubles has the width of a quadruple float, but not its format.
    if (type->isFloatingPointTy() && &type->getFltSemantics() != &llvm::APFloat::PPCDoubleDouble())
      return Type::floating(type->getScalarSizeInBits());
  }
  refuse("type " + textOf(*type));
}

std::span<const TypeImporter::Part> TypeImporter::partsOf(llvm::Type *type) {
  if (const auto known = parts_.find(type); known != parts_.end())
    return known->second;
  std::vector<Part> parts;
  auto addMember = [&](llvm::Type *member, uint64_t offset) {
    for (const Part &part : partsOf(member))
      parts.push_back({part.type, offset + part.offset, part.stored});
    if (parts.size() > maxParts)
      refuse("a value of the huge type " + textOf(*type));
  };
  if (auto *structure = llvm::dyn_cast<llvm::StructType>(type); structure && structure->isSized()) {
    const llvm::StructLayout *members = layout_.getStructLayout(structure);
    for (unsigned index = 0; index < structure->getNumElements(); ++index)
      addMember(structure->getElementType(index), members->getElementOffset(index).getKnownMinValue());
  } else if (auto *array = llvm::dyn_cast<llvm::ArrayType>(type)) {
    llvm::Type *element = array->getElementType();
    if (!partsOf(element).empty())
      for (uint64_t index = 0; index < array->getNumElements(); ++index)
        addMember(element, index * strideOf(element));
  } else if (!type->isVoidTy()) {
    parts.push_back({convert(type), 0, convertStored(type)});
  }
  return parts_[type] = std::move(parts);
}

size_t TypeImporter::firstPartOf(llvm::Type *aggregate, llvm::ArrayRef<unsigned> indices) {
  size_t position = 0;
  for (const unsigned index : indices) {
    if (aggregate->isArrayTy()) {
      aggregate = aggregate->getArrayElementType();
      position += index * partsOf(aggregate).size();
      continue;
    }
    for (unsigned earlier = 0; earlier < index; ++earlier)
      position += partsOf(aggregate->getStructElementType(earlier)).size();
    aggregate = aggregate->getStructElementType(index);
  }
  return position;
}

uint64_t TypeImporter::lookUpStride(llvm::Type *type) {
  if (const auto known = strides_.find(type); known != strides_.end())
    return known->second;
  if (!type->isSized() || type->isScalableTy())
    refuse("type " + textOf(*type));
  return strides_[type] = layout_.getTypeAllocSize(type).getFixedValue();
}

} // namespace pleat

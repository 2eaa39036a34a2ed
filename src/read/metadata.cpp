#include "read/metadata.h"

#include <llvm/IR/DebugInfoMetadata.h>

namespace pleat::metadata {
namespace {

/// A scalar type is !{name, parent, offset}, and the root of a tree is !{name}.
uint32_t classOfType(const List *type, AliasClasses &classes, unsigned depth) {
  constexpr unsigned maxDepth = 64;
  const Text *name = type ? type->at<Text>(0) : nullptr;
  if (!name || type->members.size() > 3 || depth == maxDepth)
    return 0;
  if (type->members.size() == 1)
    return classes.numberOf(name->text, 0);
  const uint32_t parent = classOfType(type->at<List>(1), classes, depth + 1);
  return parent == 0 ? 0 : classes.numberOf(name->text, parent);
}

} // namespace

Number &Number::make(ItemPool &pool, const llvm::APInt &value, bool isFloat) {
  Number &number = pool.make<Number>();
  number.isFloat = isFloat;
  number.bits = value.getBitWidth();
  number.words = pool.copy(llvm::ArrayRef(value.getRawData(), value.getNumWords()));
  return number;
}

void Entity::setUnitKinds(uint64_t emissionKind, uint64_t nameTableKind) {
  using llvm::DICompileUnit;
  emission = emissionKind == DICompileUnit::NoDebug     ? Emission::Nothing
             : emissionKind == DICompileUnit::FullDebug ? Emission::Everything
                                                        : Emission::Lines;
  listsNames = nameTableKind == static_cast<uint64_t>(DICompileUnit::DebugNameTableKind::GNU);
}

uint32_t aliasClassOf(const List &tag, AliasClasses &classes) {
  uint32_t number = tag.aliasClass.load(std::memory_order_relaxed);
  if (number == List::unknownClass) {
    // A tag is !{the enclosing type, the accessed type, offset}.
    number = tag.at<List>(0) ? classOfType(tag.at<List>(1), classes, 0) : 0;
    tag.aliasClass.store(number, std::memory_order_relaxed);
  }
  return number;
}

} // namespace pleat::metadata

#include "read/metadata.h"

#include <llvm/IR/DebugInfoMetadata.h>

#include <ranges>

namespace pleat::metadata {
namespace {

constexpr unsigned maxTypeDepth = 64;

uint64_t numberAt(const List &list, size_t position) {
  const Number *number = list.at<Number>(position);
  return number && number->words.size() == 1 ? number->words[0] : ~uint64_t{0};
}

/// A scalar type is !{name, parent, offset}, and the root of a tree is !{name}.
uint32_t classOfType(const List *type, AliasClasses &classes, unsigned depth) {
  const Text *name = type ? type->at<Text>(0) : nullptr;
  if (!name || type->members.size() > 3 || depth == maxTypeDepth)
    return 0;
  if (type->members.size() == 1)
    return classes.numberOf(name->text, 0);
  const uint32_t parent = classOfType(type->at<List>(1), classes, depth + 1);
  return parent == 0 ? 0 : classes.numberOf(name->text, parent);
}

/// A structure is !{name, type, offset, type, offset, ...}. The member at `offset` gets a class below that of
/// the member's own part which is accessed, and so on down to `accessed`. 0 if the path leads elsewhere.
uint32_t classOfMember(const List *type, uint64_t offset, const List *accessed, AliasClasses &classes,
                       unsigned depth) {
  if (type == accessed)
    return offset == 0 ? classOfType(type, classes, 0) : 0;
  const Text *name = type ? type->at<Text>(0) : nullptr;
  if (!name || depth == maxTypeDepth)
    return 0;
  // The members are in the order of their offsets.
  const auto offsetOf = [&](size_t member) { return numberAt(*type, 2 * member + 2); };
  const auto members = std::views::iota(size_t{0}, (type->members.size() - 1) / 2);
  const auto after = std::ranges::upper_bound(members, offset, {}, offsetOf);
  if (after == members.begin())
    return 0;
  const size_t member = *after - 1;
  const List *part = type->at<List>(2 * member + 1);
  // A scalar type has the same form, with its parent for a member.
  if (members.size() == 1 && part == accessed)
    return 0;
  const uint32_t inner = classOfMember(part, offset - offsetOf(member), accessed, classes, depth + 1);
  return inner == 0 ? 0 : classes.numberOf((name->text + "." + llvm::Twine(offset)).str(), inner);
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
    const List *enclosing = tag.at<List>(0), *accessed = tag.at<List>(1);
    number = classes.tellsMembersApart ? classOfMember(enclosing, numberAt(tag, 2), accessed, classes, 0) : 0;
    if (number == 0 && enclosing)
      number = classOfType(accessed, classes, 0);
    tag.aliasClass.store(number, std::memory_order_relaxed);
  }
  return number;
}

} // namespace pleat::metadata

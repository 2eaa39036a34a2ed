#include "read/bitcode/attribute_lists.h"

#include <llvm/Bitcode/LLVMBitCodes.h>

namespace pleat::bitcode {
namespace {

using llvm::Attribute;

/// The first field of each attribute.
enum Form : uint8_t { Plain, WithNumber, Text = 3, TextPair, WithoutType, WithType, WithRange, WithRanges };

/// None for a parameter's attribute that the importer does not read, or for a function's that calls hardly
/// ever have.
Attribute::AttrKind kindOf(uint64_t field) {
  using namespace llvm::bitc;
  switch (field) {
  case ATTR_KIND_ALIGNMENT: return Attribute::Alignment;
  case ATTR_KIND_ALLOC_KIND: return Attribute::AllocKind;
  case ATTR_KIND_ALLOC_SIZE: return Attribute::AllocSize;
  case ATTR_KIND_ALWAYS_INLINE: return Attribute::AlwaysInline;
  case ATTR_KIND_BUILTIN: return Attribute::Builtin;
  case ATTR_KIND_BY_VAL: return Attribute::ByVal;
  case ATTR_KIND_CAPTURES: return Attribute::Captures;
  case ATTR_KIND_COLD: return Attribute::Cold;
  case ATTR_KIND_CONVERGENT: return Attribute::Convergent;
  case ATTR_KIND_ELEMENTTYPE: return Attribute::ElementType;
  case ATTR_KIND_HOT: return Attribute::Hot;
  case ATTR_KIND_IN_ALLOCA: return Attribute::InAlloca;
  case ATTR_KIND_INLINE_HINT: return Attribute::InlineHint;
  case ATTR_KIND_IN_REG: return Attribute::InReg;
  case ATTR_KIND_MEMORY: return Attribute::Memory;
  case ATTR_KIND_MIN_SIZE: return Attribute::MinSize;
  case ATTR_KIND_MUSTPROGRESS: return Attribute::MustProgress;
  case ATTR_KIND_NEST: return Attribute::Nest;
  case ATTR_KIND_NO_ALIAS: return Attribute::NoAlias;
  case ATTR_KIND_NO_BUILTIN: return Attribute::NoBuiltin;
  case ATTR_KIND_NO_CALLBACK: return Attribute::NoCallback;
  case ATTR_KIND_NOCF_CHECK: return Attribute::NoCfCheck;
  case ATTR_KIND_NO_CREATE_UNDEF_OR_POISON: return Attribute::NoCreateUndefOrPoison;
  case ATTR_KIND_NO_DUPLICATE: return Attribute::NoDuplicate;
  case ATTR_KIND_NOFREE: return Attribute::NoFree;
  case ATTR_KIND_NO_IMPLICIT_FLOAT: return Attribute::NoImplicitFloat;
  case ATTR_KIND_NO_INLINE: return Attribute::NoInline;
  case ATTR_KIND_NO_MERGE: return Attribute::NoMerge;
  case ATTR_KIND_NON_LAZY_BIND: return Attribute::NonLazyBind;
  case ATTR_KIND_NON_NULL: return Attribute::NonNull;
  case ATTR_KIND_NO_RECURSE: return Attribute::NoRecurse;
  case ATTR_KIND_NO_RED_ZONE: return Attribute::NoRedZone;
  case ATTR_KIND_NO_RETURN: return Attribute::NoReturn;
  case ATTR_KIND_NOSYNC: return Attribute::NoSync;
  case ATTR_KIND_NO_UNWIND: return Attribute::NoUnwind;
  case ATTR_KIND_NULL_POINTER_IS_VALID: return Attribute::NullPointerIsValid;
  case ATTR_KIND_OPTIMIZE_FOR_SIZE: return Attribute::OptimizeForSize;
  case ATTR_KIND_OPTIMIZE_NONE: return Attribute::OptimizeNone;
  case ATTR_KIND_PREALLOCATED: return Attribute::Preallocated;
  case ATTR_KIND_READ_NONE: return Attribute::ReadNone;
  case ATTR_KIND_READ_ONLY: return Attribute::ReadOnly;
  case ATTR_KIND_RETURNS_TWICE: return Attribute::ReturnsTwice;
  case ATTR_KIND_S_EXT: return Attribute::SExt;
  case ATTR_KIND_SPECULATABLE: return Attribute::Speculatable;
  case ATTR_KIND_STACK_ALIGNMENT: return Attribute::StackAlignment;
  case ATTR_KIND_STRICT_FP: return Attribute::StrictFP;
  case ATTR_KIND_STRUCT_RET: return Attribute::StructRet;
  case ATTR_KIND_SWIFT_ASYNC: return Attribute::SwiftAsync;
  case ATTR_KIND_SWIFT_ERROR: return Attribute::SwiftError;
  case ATTR_KIND_SWIFT_SELF: return Attribute::SwiftSelf;
  case ATTR_KIND_WILLRETURN: return Attribute::WillReturn;
  case ATTR_KIND_Z_EXT: return Attribute::ZExt;
  default: return Attribute::None;
  }
}

std::string takeTerminated(Fields &fields) {
  const auto text = fields.rest.take_until([](uint64_t character) { return character == 0; });
  fields.skip(text.size() + 1);
  return {text.begin(), text.end()};
}

} // namespace

void AttributeLists::read(const Stream &stream, const BlockPlace &groups, const BlockPlace &lists,
                          ItemPool &pool) {
  for (BlockReader reader(stream, groups); reader.next();) {
    require(!reader.inner && reader.code == llvm::bitc::PARAMATTR_GRP_CODE_ENTRY);
    const uint32_t number = reader.fields.take(), index = reader.fields.take();
    groups_[number] = {index, pool.copy(reader.fields.rest)};
  }
  for (BlockReader reader(stream, lists); reader.next();) {
    require(!reader.inner && reader.code == llvm::bitc::PARAMATTR_CODE_ENTRY);
    lists_.push_back({pool.copy(reader.fields.rest)});
  }
}

llvm::AttributeSet AttributeLists::makeSet(const Group &group) const {
  llvm::AttrBuilder attributes(values_.context());
  for (Fields fields = group.fields; !fields.empty();)
    if (const Attribute attribute = readAttribute(fields, group.index == llvm::AttributeList::FunctionIndex);
        attribute.isValid())
      attributes.addAttribute(attribute);
  return llvm::AttributeSet::get(values_.context(), attributes);
}

Attribute AttributeLists::readAttribute(Fields &fields, bool isOfFunction) const {
  llvm::LLVMContext &context = values_.context();
  const uint64_t form = fields.take();
  if (form == Text || form == TextPair) {
    const std::string name = takeTerminated(fields), value = form == Text ? "" : takeTerminated(fields);
    return Attribute::get(context, name, value);
  }
  const Attribute::AttrKind kind = kindOf(fields.take());
  require(!isOfFunction || (kind != Attribute::None && Attribute::canUseAsFnAttr(kind)));
  if (form == WithRange || form == WithRanges) {
    const uint64_t count = form == WithRange ? 1 : fields.take(), bits = fields.take();
    for (uint64_t range = 0; range < count; ++range)
      fields.skipRange(bits);
    return {};
  }
  require(form == Plain || form == WithNumber || form == WithType);
  const uint64_t detail = form == Plain ? 0 : fields.take();
  if (kind == Attribute::None)
    return {};
  require(form == (Attribute::isIntAttrKind(kind)    ? WithNumber
                   : Attribute::isTypeAttrKind(kind) ? WithType
                                                     : Plain));
  require((kind != Attribute::Alignment && kind != Attribute::StackAlignment) || std::has_single_bit(detail));
  if (kind == Attribute::Memory) {
    constexpr uint64_t memoryVersion = uint64_t{1} << 56; // The highest byte is the encoding's version.
    require(llvm::isUInt<32>(detail ^ memoryVersion));
    return Attribute::get(context, kind, detail ^ memoryVersion);
  }
  return form == WithType ? Attribute::get(context, kind, values_.type(detail))
                          : Attribute::get(context, kind, detail);
}

llvm::AttributeList AttributeLists::operator[](uint64_t number) {
  require(number < lists_.size());
  List &list = lists_[number];
  if (list.made)
    return *list.made;
  const std::scoped_lock lock(values_.lock());
  llvm::SmallVector<std::pair<unsigned, llvm::AttributeSet>, 8> sets;
  for (const uint32_t member : list.groups) {
    const auto found = groups_.find(member);
    if (found == groups_.end())
      continue;
    Group &group = found->second;
    if (!group.made)
      group.made = makeSet(group);
    if (group.made->hasAttributes())
      sets.emplace_back(group.index, *group.made);
  }
  llvm::sort(sets, llvm::less_first());
  return list.made.emplace(llvm::AttributeList::get(values_.context(), sets));
}

} // namespace pleat::bitcode

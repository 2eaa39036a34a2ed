#include "read/bitcode/attribute_lists.h"

#include <llvm/Bitcode/LLVMBitCodes.h>

namespace pleat::bitcode {
namespace {

using llvm::Attribute;

/// The first field of each attribute.
enum Form : uint8_t { Plain, WithNumber, Text = 3, TextPair, WithoutType, WithType, WithRange, WithRanges };

/// None for one that the importer does not read.
Attribute::AttrKind kindOf(uint64_t field) {
  using namespace llvm::bitc;
  switch (field) {
  case ATTR_KIND_ALIGNMENT: return Attribute::Alignment;
  case ATTR_KIND_ALLOC_SIZE: return Attribute::AllocSize;
  case ATTR_KIND_BUILTIN: return Attribute::Builtin;
  case ATTR_KIND_BY_VAL: return Attribute::ByVal;
  case ATTR_KIND_COLD: return Attribute::Cold;
  case ATTR_KIND_ELEMENTTYPE: return Attribute::ElementType;
  case ATTR_KIND_IN_ALLOCA: return Attribute::InAlloca;
  case ATTR_KIND_IN_REG: return Attribute::InReg;
  case ATTR_KIND_NEST: return Attribute::Nest;
  case ATTR_KIND_NO_BUILTIN: return Attribute::NoBuiltin;
  case ATTR_KIND_NOCF_CHECK: return Attribute::NoCfCheck;
  case ATTR_KIND_NO_MERGE: return Attribute::NoMerge;
  case ATTR_KIND_NO_RETURN: return Attribute::NoReturn;
  case ATTR_KIND_NO_UNWIND: return Attribute::NoUnwind;
  case ATTR_KIND_PREALLOCATED: return Attribute::Preallocated;
  case ATTR_KIND_RETURNS_TWICE: return Attribute::ReturnsTwice;
  case ATTR_KIND_S_EXT: return Attribute::SExt;
  case ATTR_KIND_STACK_ALIGNMENT: return Attribute::StackAlignment;
  case ATTR_KIND_STRICT_FP: return Attribute::StrictFP;
  case ATTR_KIND_STRUCT_RET: return Attribute::StructRet;
  case ATTR_KIND_SWIFT_ASYNC: return Attribute::SwiftAsync;
  case ATTR_KIND_SWIFT_ERROR: return Attribute::SwiftError;
  case ATTR_KIND_SWIFT_SELF: return Attribute::SwiftSelf;
  case ATTR_KIND_Z_EXT: return Attribute::ZExt;
  default: return Attribute::None;
  }
}

using Characters = llvm::ArrayRef<uint64_t>;

Characters takeTerminated(Fields &fields) {
  const Characters text = fields.rest.take_until([](uint64_t character) { return character == 0; });
  fields.skip(text.size() + 1);
  return text;
}

} // namespace

void AttributeLists::read(const Stream &stream, const BlockPlace &groups, const BlockPlace &lists) {
  for (BlockReader reader(stream, groups); reader.next();) {
    require(!reader.inner && reader.code == llvm::bitc::PARAMATTR_GRP_CODE_ENTRY);
    readGroup(reader.fields);
  }
  for (BlockReader reader(stream, lists); reader.next();) {
    require(!reader.inner && reader.code == llvm::bitc::PARAMATTR_CODE_ENTRY);
    const auto first = static_cast<uint32_t>(members_.size());
    for (const uint32_t number : reader.fields.rest)
      if (const auto found = groups_.find(number); found != groups_.end())
        members_.push_back(found->second);
    lists_.push_back({{first, static_cast<uint32_t>(members_.size()) - first}});
  }
}

void AttributeLists::readGroup(Fields fields) {
  const uint32_t number = fields.take(), index = fields.take();
  llvm::SmallVector<Attribute, 4> kept;
  while (!fields.empty())
    if (const Attribute attribute = readAttribute(fields.take(), fields); attribute.isValid())
      kept.push_back(attribute);
  if (!kept.empty())
    groups_[number] = {index, llvm::AttributeSet::get(context_, kept)};
}

Attribute AttributeLists::readAttribute(uint64_t form, Fields &fields) {
  if (form == Text || form == TextPair) {
    const Characters name = takeTerminated(fields),
                     value = form == Text ? Characters() : takeTerminated(fields);
    for (const llvm::StringRef wanted : {"no_callee_saved_registers", "trap-func-name"})
      if (llvm::equal(name, wanted.bytes()))
        return Attribute::get(context_, wanted, std::string(value.begin(), value.end()));
    return {};
  }
  const Attribute::AttrKind kind = kindOf(fields.take());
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
  require(form != WithNumber || kind == Attribute::AllocSize || std::has_single_bit(detail));
  return form == WithType ? Attribute::get(context_, kind, values_.type(detail))
                          : Attribute::get(context_, kind, detail);
}

llvm::AttributeList AttributeLists::operator[](uint64_t number) {
  require(number < lists_.size());
  List &list = lists_[number];
  if (!list.made) {
    const std::span groups = list.groups.of(members_);
    std::ranges::sort(groups, {}, &Group::first);
    const std::scoped_lock lock(values_.lock());
    list.made = llvm::AttributeList::get(context_, llvm::ArrayRef(groups.data(), groups.size()));
  }
  return *list.made;
}

} // namespace pleat::bitcode

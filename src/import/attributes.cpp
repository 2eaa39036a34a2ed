#include "import/attributes.h"

#include <llvm/IR/Module.h>

namespace pleat {

/// LLVM exports no table of these names, but prints them in declarations.
std::string spellingOfConvention(llvm::CallingConv::ID id, llvm::LLVMContext &context) {
  if (id == llvm::CallingConv::C)
    return "ccc";
  if (id == llvm::CallingConv::Fast)
    return "fastcc";
  llvm::Module module("", context);
  auto *sample = llvm::Function::Create(llvm::FunctionType::get(llvm::Type::getVoidTy(context), false),
                                        llvm::GlobalValue::ExternalLinkage, "", module);
  sample->setCallingConv(id);
  std::string text;
  llvm::raw_string_ostream out(text);
  sample->print(out);
  return llvm::StringRef(text).split("declare ").second.split(" void").first.trim().str();
}

std::string_view AttributeImporter::conventionName(llvm::CallingConv::ID id) {
  for (const auto &[known, name] : conventions_)
    if (known == id)
      return name;
  const std::scoped_lock held(in_.lock);
  return conventions_
      .emplace_back(id, in_.globals.pool().intern(spellingOfConvention(id, in_.source().getContext())))
      .second;
}

/// An attribute that has an argument is written as a call: `memory(read)`.
const SourceAttributes *AttributeImporter::intern(llvm::AttributeSet attributes) {
  const SourceAttributes *&known = sets_[attributes];
  if (known)
    return known;
  checks_.call(attributes);
  SourcePool &pool = in_.globals.pool();
  std::vector<SourceAttributes::Entry> entries;
  for (const llvm::Attribute &attribute : attributes) {
    if (attribute.isStringAttribute()) {
      entries.emplace_back(attribute.getKindAsString(), attribute.getValueAsString());
      continue;
    }
    const std::string text = attribute.isEnumAttribute() ? "" : attribute.getAsString();
    entries.emplace_back(llvm::Attribute::getNameFromAttrKind(attribute.getKindAsEnum()),
                         pool.intern(llvm::StringRef(text).split('(').second.rsplit(')').first));
  }
  return known = pool.intern(std::move(entries));
}

Passing AttributeImporter::passingOf(llvm::AttributeSet attributes) {
  using llvm::Attribute;
  Passing passing;
  for (const Attribute &attribute : attributes) {
    checks_.parameter(attribute);
    switch (attribute.isStringAttribute() ? Attribute::None : attribute.getKindAsEnum()) {
    case Attribute::ZExt: passing.flags |= Passing::ZeroExtended; break;
    case Attribute::SExt: passing.flags |= Passing::SignExtended; break;
    case Attribute::StructRet: passing.flags |= Passing::ResultPointer; break;
    case Attribute::Nest: passing.flags |= Passing::Chain; break;
    case Attribute::ByVal: {
      const uint64_t bytes = in_.types.strideOf(attribute.getValueAsType());
      const llvm::Align alignment = attributes.getStackAlignment().value_or(
          attributes.getAlignment().value_or(in_.types.layout().getABITypeAlign(attribute.getValueAsType())));
      if (!llvm::isUInt<31>(bytes) || !llvm::isUInt<16>(alignment.value()))
        refuse("the size or alignment of a byval argument");
      passing.flags |= Passing::InMemory;
      passing.bytes = static_cast<uint32_t>(bytes);
      passing.alignment = static_cast<uint16_t>(alignment.value());
      break;
    }
    case Attribute::StackAlignment:
      passing.arrayAlignment =
          std::min(attribute.getStackAlignment().valueOrOne().value(), maxArrayAlignment);
      break;
    case Attribute::InReg: passing.flags |= Passing::Marked; break;
    case Attribute::NoAlias: passing.promises |= Passing::NoAlias; break;
    case Attribute::NonNull: passing.promises |= Passing::NonNull; break;
    case Attribute::ReadNone:
    case Attribute::ReadOnly: passing.promises |= Passing::ReadOnly; break;
    case Attribute::Captures:
      passing.promises |= llvm::capturesNothing(attribute.getCaptureInfo()) ? Passing::NoCapture : 0;
      break;
    case Attribute::Alignment:
      passing.pointeeAlignmentLog2 = llvm::Log2(attribute.getAlignment().valueOrOne());
      break;
    default: break;
    }
  }
  return passing;
}

AttributeImporter::List AttributeImporter::ofCall(llvm::AttributeList attributes) {
  if (attributes.isEmpty())
    return {};
  if (const auto known = lists_.find(attributes); known != lists_.end())
    return known->second;
  const std::scoped_lock held(in_.lock);
  const SourceAttributes *function = intern(attributes.getFnAttrs());
  const auto first = static_cast<uint32_t>(passings_.size());
  for (const llvm::AttributeSet set : llvm::drop_begin(attributes)) // The function's own come first.
    passings_.push_back(passingOf(set));
  return lists_[attributes] = {function, {first, static_cast<uint32_t>(passings_.size()) - first}};
}

AttributeImporter::List AttributeImporter::ofDefinition(const llvm::Function &function) {
  const List list = ofCall(function.getAttributes());
  if (!checkedDefinitions_.contains(list.function)) {
    const std::scoped_lock held(in_.lock);
    checks_.definition(function.getAttributes().getFnAttrs());
    checkedDefinitions_.insert(list.function);
  }
  return list;
}

} // namespace pleat

#include "import/debug_entries.h"

#include "import/globals.h"

#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/LEB128.h>
#include <llvm/Support/Path.h>

namespace pleat {
namespace {

using namespace llvm::dwarf;
using llvm::DINode;
using llvm::dyn_cast;
using llvm::dyn_cast_if_present;
using llvm::isa;

bool isUnsignedType(const llvm::DIType *type) {
  constexpr unsigned maxAliases = 64;
  for (unsigned step = 0; type && step < maxAliases; ++step) {
    if (const auto *basic = dyn_cast<llvm::DIBasicType>(type))
      return basic->getSignedness() != llvm::DIBasicType::Signedness::Signed;
    if (const auto *derived = dyn_cast<llvm::DIDerivedType>(type))
      type = derived->getBaseType();
    else
      type =
          isa<llvm::DICompositeType>(type) ? llvm::cast<llvm::DICompositeType>(type)->getBaseType() : nullptr;
  }
  return false;
}

uint16_t tagOf(const DINode &node) {
  const auto *variable = dyn_cast<llvm::DILocalVariable>(&node);
  return variable && variable->isParameter() ? DW_TAG_formal_parameter : node.getTag();
}

const llvm::DIScope *scopeOf(const DINode &node) {
  if (const auto *function = dyn_cast<llvm::DISubprogram>(&node); function && function->getDeclaration())
    return nullptr;
  if (const auto *variable = dyn_cast<llvm::DIVariable>(&node))
    return variable->getScope();
  if (const auto *imported = dyn_cast<llvm::DIImportedEntity>(&node))
    return imported->getScope();
  return isa<llvm::DIScope>(node) ? llvm::cast<llvm::DIScope>(node).getScope() : nullptr;
}

} // namespace

DebugEntries::DebugEntries(const llvm::Module &source, const GlobalImporter &globals, DebugInfo &info)
    : context_(source.getContext()), info_(info) {
  describeUnit(**source.debug_compile_units_begin());
  for (const llvm::GlobalVariable &variable : source.globals()) {
    llvm::SmallVector<llvm::DIGlobalVariableExpression *, 1> described;
    variable.getDebugInfo(described);
    for (const auto *each : described)
      if (!variable.isDeclarationForLinker() && variable.getAddressSpace() == 0 &&
          !variable.getName().starts_with("llvm.")) {
        storage_[each->getVariable()] = {globals.symbolOf(variable), each->getExpression()};
        entryOf(*each->getVariable());
      }
  }
  for (const llvm::DICompileUnit *unit : source.debug_compile_units()) {
    for (const auto *each : unit->getGlobalVariables()) {
      storage_.try_emplace(each->getVariable(), Storage{{}, each->getExpression()});
      entryOf(*each->getVariable());
    }
    for (const llvm::MDTuple *list :
         {unit->getEnumTypes().get(), unit->getRetainedTypes().get(), unit->getImportedEntities().get()})
      for (const DINode *node : llvm::DINodeArray(list))
        if (node)
          entryOf(*node);
  }
  describePending();
}

//===--- Entries ---===//

DebugEntryId DebugEntries::entryOf(const DINode &node) {
  const auto known = entries_.find(&node);
  return known != entries_.end() ? known->second : entries_[&node] = addEntry(node, {});
}

DebugEntryId DebugEntries::addEntry(const DINode &node, DebugEntryId parent) {
  const DebugEntryId entry = info_.entries.append({tagOf(node), parent});
  if (isa<llvm::DILocalVariable>(node))
    entries_.try_emplace(&node, entry);
  pending_.push_back({&node, entry});
  return entry;
}

DebugEntryId DebugEntries::addBlock(DebugEntryId parent) {
  return info_.entries.append({DW_TAG_lexical_block, parent});
}

DebugEntryId DebugEntries::addInlinedCall(const llvm::DISubprogram &callee, const llvm::DILocation &site,
                                          DebugEntryId parent) {
  DebugEntryId &origin = inlined_[&callee];
  if (!origin) {
    origin = addEntry(callee, {});
    pending_.back().isInlined = true;
  }
  open(info_.entries.append({DW_TAG_inlined_subroutine, parent}));
  add({DW_AT_abstract_origin, Kind::Entry, origin.index});
  addNonzero(DW_AT_call_file, fileOf(site.getFile()));
  addNonzero(DW_AT_call_line, site.getLine());
  addNonzero(DW_AT_call_column, site.getColumn());
  return current_;
}

/// The types and static variables of a block go to its function.
DebugEntryId DebugEntries::parentFor(const llvm::DIScope *scope) {
  if (!scope || isa<llvm::DIFile, llvm::DICompileUnit>(scope))
    return DebugInfo::unit;
  const auto *local = dyn_cast<llvm::DILocalScope>(scope);
  return entryOf(local ? *local->getSubprogram() : *scope);
}

void DebugEntries::addChildren(const llvm::MDTuple *nodes) {
  for (const DINode *node : llvm::DINodeArray(nodes)) {
    if (!node)
      continue;
    // What has a scope of its own may be named from elsewhere.
    const auto *member = dyn_cast<llvm::DIDerivedType>(node);
    const bool isPart =
        member ? !member->isStaticMember() &&
                     llvm::is_contained({DW_TAG_member, DW_TAG_inheritance, DW_TAG_friend}, member->getTag())
               : !isa<llvm::DIScope, llvm::DIVariable>(node);
    if (isPart) {
      addEntry(*node, current_);
    } else if (const DebugEntryId entry = entryOf(*node); node->getTag() == DW_TAG_variant_part) {
      info_.entries[entry].parent = current_;
    }
  }
}

void DebugEntries::describePending() {
  for (size_t next = 0; next < pending_.size(); ++next) // NOLINT(modernize-loop-convert): the list grows.
    describe(Pending(pending_[next]));
  pending_.clear();
}

void DebugEntries::describe(const Pending &pending) {
  const DINode &node = *pending.node;
  if (!info_.entries[pending.entry].parent) {
    const DebugEntryId parent = parentFor(scopeOf(node));
    info_.entries[pending.entry].parent = parent;
  }
  open(pending.entry);
  addNonzero(DW_AT_inline, pending.isInlined ? DW_INL_inlined : 0);
  if (const auto *type = dyn_cast<llvm::DIType>(&node))
    describeType(*type);
  else if (const auto *function = dyn_cast<llvm::DISubprogram>(&node))
    describeFunction(*function);
  else if (const auto *variable = dyn_cast<llvm::DIVariable>(&node))
    describeVariable(*variable);
  else
    describeOther(node);
}

void DebugEntries::describeUnit(const llvm::DICompileUnit &unit) {
  info_.directory = unit.getDirectory();
  fileOf(unit.getFile());
  open(info_.entries.append({DW_TAG_compile_unit}));
  addString(DW_AT_producer, unit.getProducer());
  addNonzero(DW_AT_language,
             unit.getSourceLanguage().hasVersionedName() ? 0 : unit.getSourceLanguage().getUnversionedName());
  addString(DW_AT_name, unit.getFilename());
  addString(DW_AT_comp_dir, unit.getDirectory());
}

//===--- Types ---===//

void DebugEntries::describeType(const llvm::DIType &type) {
  addString(DW_AT_name, type.getName());
  addPlace(type.getFile(), type.getLine());
  addAccess(type.getFlags());
  addFlag(DW_AT_artificial, type.isArtificial());
  addNonzero(DW_AT_alignment, type.getAlignInBytes());
  if (const auto *derived = dyn_cast<llvm::DIDerivedType>(&type))
    return describeDerived(*derived);
  if (const auto *composite = dyn_cast<llvm::DICompositeType>(&type))
    return describeComposite(*composite);
  addNonzero(DW_AT_byte_size, llvm::divideCeil(type.getSizeInBits(), 8));
  if (const auto *basic = dyn_cast<llvm::DIBasicType>(&type)) {
    addNonzero(DW_AT_encoding, basic->getEncoding());
    if (basic->getSizeInBits() == 0 && basic->getTag() == DW_TAG_base_type)
      add({DW_AT_byte_size, Kind::Unsigned, 0});
  } else if (const auto *function = dyn_cast<llvm::DISubroutineType>(&type)) {
    const llvm::DITypeRefArray types = function->getTypeArray();
    addReference(DW_AT_type, types.size() == 0 ? nullptr : types[0]);
    addFlag(DW_AT_prototyped, types.size() != 2 || types[1]);
    addParameterTypes(types);
  } else if (const auto *string = dyn_cast<llvm::DIStringType>(&type)) {
    addDynamic(DW_AT_string_length,
               string->getRawStringLength() ? string->getRawStringLength() : string->getRawStringLengthExp());
    addDynamic(DW_AT_data_location, string->getRawStringLocationExp());
  }
}

/// It opens other entries, so it comes last.
void DebugEntries::addParameterTypes(llvm::DITypeRefArray types) {
  const DebugEntryId function = current_;
  for (unsigned index = 1; index < types.size(); ++index) {
    open(info_.entries.append(
        {types[index] ? DW_TAG_formal_parameter : DW_TAG_unspecified_parameters, function}));
    addReference(DW_AT_type, types[index]);
    addFlag(DW_AT_artificial, types[index] && types[index]->isArtificial());
  }
}

void DebugEntries::describeDerived(const llvm::DIDerivedType &type) {
  addReference(type.getTag() == DW_TAG_friend ? DW_AT_friend : DW_AT_type, type.getBaseType());
  if (type.isStaticMember()) {
    addFlag(DW_AT_external, true);
    addFlag(DW_AT_declaration, true);
    if (type.getTag() == DW_TAG_member || type.getTag() == DW_TAG_variable)
      addConstant(DW_AT_const_value, type.getConstant(), type.getBaseType());
  } else if (type.getTag() == DW_TAG_ptr_to_member_type) {
    addReference(DW_AT_containing_type, type.getClassType());
  } else if (type.getTag() == DW_TAG_member || type.getTag() == DW_TAG_inheritance) {
    describeMember(type);
  }
}

void DebugEntries::describeMember(const llvm::DIDerivedType &member) {
  if (member.getTag() == DW_TAG_inheritance && member.isVirtual()) {
    // Its offset is that of an entry before the virtual table, in bytes.
    addNonzero(DW_AT_virtuality, DW_VIRTUALITY_virtual);
    addExpression(DW_AT_data_member_location, {DW_OP_dup, DW_OP_deref, DW_OP_constu, member.getOffsetInBits(),
                                               DW_OP_minus, DW_OP_deref, DW_OP_plus});
  } else if (member.isBitField()) {
    add({DW_AT_bit_size, Kind::Unsigned, member.getSizeInBits()});
    add({DW_AT_data_bit_offset, Kind::Unsigned, member.getOffsetInBits()});
  } else {
    add({DW_AT_data_member_location, Kind::Unsigned, member.getOffsetInBits() / 8});
  }
}

void DebugEntries::describeComposite(const llvm::DICompositeType &type) {
  const Tag tag = type.getTag();
  addFlag(DW_AT_declaration, type.isForwardDecl());
  if (!type.isForwardDecl() && tag != DW_TAG_variant_part && (tag != DW_TAG_array_type || type.isVector()))
    add({DW_AT_byte_size, Kind::Unsigned, type.getSizeInBits() / 8});
  addReference(DW_AT_type, type.getBaseType());
  addReference(DW_AT_containing_type, type.getVTableHolder());
  addFlag(DW_AT_GNU_vector, type.isVector());
  addFlag(DW_AT_enum_class, (type.getFlags() & DINode::FlagEnumClass) != 0);
  addFlag(DW_AT_export_symbols, type.getExportSymbols());
  addNonzero(DW_AT_calling_convention, type.isTypePassByValue()       ? DW_CC_pass_by_value
                                       : type.isTypePassByReference() ? DW_CC_pass_by_reference
                                                                      : 0);
  addDynamic(DW_AT_data_location, type.getRawDataLocation());
  addDynamic(DW_AT_associated, type.getRawAssociated());
  addDynamic(DW_AT_allocated, type.getRawAllocated());
  addDynamic(DW_AT_rank, type.getRawRank());
  if (tag != DW_TAG_variant_part) {
    addChildren(type.getTemplateParams().get());
    return addChildren(type.getElements().get());
  }
  const DebugEntryId part = current_;
  const llvm::DIDerivedType *discriminator = type.getDiscriminator();
  if (discriminator)
    add({DW_AT_discr, Kind::Entry, addEntry(*discriminator, part).index});
  for (const DINode *node : type.getElements())
    if (const auto *member = dyn_cast_if_present<llvm::DIDerivedType>(node);
        member && member->getTag() == DW_TAG_member && !member->isStaticMember()) {
      open(info_.entries.append({DW_TAG_variant, part}));
      addConstant(DW_AT_discr_value, member->getDiscriminantValue(), discriminator);
      addEntry(*member, current_);
    }
}

//===--- Functions, variables and the rest ---===//

void DebugEntries::describeFunction(const llvm::DISubprogram &function) {
  const llvm::DISubprogram *declaration = function.getDeclaration();
  const llvm::DITypeRefArray types = function.getType() ? function.getType()->getTypeArray() : nullptr;
  addReference(DW_AT_specification, declaration);
  addString(DW_AT_linkage_name, function.getLinkageName());
  addPlace(function.getFile(), function.getLine());
  addReference(DW_AT_type, types.size() == 0 ? nullptr : types[0]);
  addChildren(function.getTemplateParams().get());
  if (declaration)
    return;
  addString(DW_AT_name, function.getName());
  addAccess(function.getFlags());
  addFlag(DW_AT_prototyped, function.isPrototyped());
  addFlag(DW_AT_external, !function.isLocalToUnit());
  addFlag(DW_AT_artificial, function.isArtificial());
  addFlag(DW_AT_noreturn, function.isNoReturn());
  addFlag(DW_AT_explicit, function.isExplicit());
  addFlag(DW_AT_main_subprogram, function.isMainSubprogram());
  addFlag(DW_AT_declaration, !function.isDefinition());
  addNonzero(DW_AT_virtuality, function.getVirtuality());
  addReference(DW_AT_containing_type, function.getContainingType());
  if (function.getVirtuality() != 0 && function.getVirtualIndex() != ~0U)
    addExpression(DW_AT_vtable_elem_location, {DW_OP_constu, function.getVirtualIndex()});
  if (!function.isDefinition())
    addParameterTypes(types);
}

void DebugEntries::describeVariable(const llvm::DIVariable &variable) {
  addString(DW_AT_name, variable.getName());
  addPlace(variable.getFile(), variable.getLine());
  addReference(DW_AT_type, variable.getType());
  const auto *global = dyn_cast<llvm::DIGlobalVariable>(&variable);
  if (!global)
    return addFlag(DW_AT_artificial, llvm::cast<llvm::DILocalVariable>(variable).isArtificial());
  addString(DW_AT_linkage_name, global->getLinkageName());
  addReference(DW_AT_specification, global->getStaticDataMemberDeclaration());
  addFlag(DW_AT_external, !global->isLocalToUnit());
  addFlag(DW_AT_declaration, !global->isDefinition());
  const auto [symbol, expression] = storage_.lookup(global);
  const std::optional<Range> operations = expression ? translate(*expression) : std::nullopt;
  if (operations && symbol)
    add({DW_AT_location, Kind::Variable, symbol.raw, *operations});
  else if (operations && expression->isConstant())
    add({DW_AT_const_value, isUnsignedType(variable.getType()) ? Kind::Unsigned : Kind::Signed,
         expression->getElement(1)});
}

void DebugEntries::describeOther(const DINode &node) {
  const auto addBounds = [&](const auto &range) {
    const auto *count = llvm::mdconst::dyn_extract_or_null<llvm::ConstantInt>(range.getRawCountNode());
    addDynamic(DW_AT_count, count && count->isMinusOne() ? nullptr : range.getRawCountNode());
    addDynamic(DW_AT_lower_bound, range.getRawLowerBound());
    addDynamic(DW_AT_upper_bound, range.getRawUpperBound());
    addDynamic(DW_AT_byte_stride, range.getRawStride());
  };
  if (const auto *range = dyn_cast<llvm::DISubrange>(&node)) {
    addBounds(*range);
  } else if (const auto *generic = dyn_cast<llvm::DIGenericSubrange>(&node)) {
    addBounds(*generic);
  } else if (const auto *enumerator = dyn_cast<llvm::DIEnumerator>(&node)) {
    addString(DW_AT_name, enumerator->getName());
    addInteger(DW_AT_const_value, enumerator->getValue(), enumerator->isUnsigned());
  } else if (const auto *parameter = dyn_cast<llvm::DITemplateParameter>(&node)) {
    addString(DW_AT_name, parameter->getName());
    addReference(DW_AT_type, parameter->getType());
    if (const auto *valued = dyn_cast<llvm::DITemplateValueParameter>(parameter)) {
      addConstant(DW_AT_const_value, llvm::mdconst::dyn_extract_or_null<llvm::Constant>(valued->getValue()),
                  parameter->getType());
      addChildren(dyn_cast_if_present<llvm::MDTuple>(valued->getValue()));
    }
  } else if (const auto *imported = dyn_cast<llvm::DIImportedEntity>(&node)) {
    addString(DW_AT_name, imported->getName());
    addPlace(imported->getFile(), imported->getLine());
    addReference(DW_AT_import, imported->getEntity());
  } else if (const auto *scope = dyn_cast<llvm::DIScope>(&node)) {
    addString(DW_AT_name, scope->getName());
    addFlag(DW_AT_export_symbols,
            isa<llvm::DINamespace>(scope) && llvm::cast<llvm::DINamespace>(scope)->getExportSymbols());
  }
}

//===--- Attributes ---===//

void DebugEntries::open(DebugEntryId entry) {
  current_ = entry;
  info_.entries[entry].attributes.first = info_.attributes.size();
}

void DebugEntries::add(const DebugAttribute &attribute) {
  assert(info_.entries[current_].attributes.end() == info_.attributes.size());
  info_.attributes.push_back(attribute);
  ++info_.entries[current_].attributes.count;
}

void DebugEntries::addFlag(uint16_t name, bool isSet) {
  if (isSet)
    add({name, Kind::Flag});
}

void DebugEntries::addNonzero(uint16_t name, uint64_t number) {
  if (number != 0)
    add({name, Kind::Unsigned, number});
}

void DebugEntries::addString(uint16_t name, llvm::StringRef text) {
  if (text.empty())
    return;
  const auto [known, isNew] = strings_.try_emplace(text.data(), info_.strings.size());
  if (isNew)
    info_.strings.append(text.split('\0').first).push_back('\0');
  add({name, Kind::String, known->second});
}

void DebugEntries::addReference(uint16_t name, const DINode *node) {
  if (node && !isa<llvm::DIFile, llvm::DICompileUnit>(node))
    add({name, Kind::Entry, entryOf(*node).index});
}

uint32_t DebugEntries::fileOf(const llvm::DIFile *file) {
  if (!file)
    return 1;
  uint32_t &number = files_[file];
  if (number != 0)
    return number;
  llvm::SmallString<128> path;
  if (file->getDirectory() != info_.directory && !llvm::sys::path::is_absolute(file->getFilename()))
    path = file->getDirectory();
  llvm::sys::path::append(path, file->getFilename().empty() ? "<unknown>" : file->getFilename());
  const auto [known, isNew] = paths_.try_emplace(path, info_.files.size() + 1);
  if (isNew)
    info_.files.emplace_back(path.c_str());
  return number = known->second;
}

void DebugEntries::addPlace(const llvm::DIFile *file, unsigned line) {
  addNonzero(DW_AT_decl_file, line == 0 ? 0 : fileOf(file));
  addNonzero(DW_AT_decl_line, line);
}

void DebugEntries::addAccess(DINode::DIFlags flags) {
  const DINode::DIFlags access = flags & DINode::FlagAccessibility;
  addNonzero(DW_AT_accessibility, access == DINode::FlagPrivate     ? DW_ACCESS_private
                                  : access == DINode::FlagProtected ? DW_ACCESS_protected
                                  : access == DINode::FlagPublic    ? DW_ACCESS_public
                                                                    : 0);
}

std::optional<Range> DebugEntries::translate(const llvm::DIExpression &expression) {
  if (!expression.isValid())
    return {};
  const auto first = static_cast<uint32_t>(info_.bytes.size());
  for (const llvm::DIExpression::ExprOperand &operation : expression.expr_ops()) {
    const uint64_t code = operation.getOp();
    uint8_t buffer[16] = {static_cast<uint8_t>(code)};
    size_t size = 1;
    if (code == DW_OP_constu || code == DW_OP_plus_uconst || code == DW_OP_deref_size)
      size += llvm::encodeULEB128(operation.getArg(0), buffer + 1);
    else if (code == DW_OP_consts)
      size += llvm::encodeSLEB128(static_cast<int64_t>(operation.getArg(0)), buffer + 1);
    else if (code > UINT8_MAX || operation.getNumArgs() != 0)
      return {};
    info_.bytes.insert(info_.bytes.end(), buffer, buffer + size);
  }
  return Range{first, static_cast<uint32_t>(info_.bytes.size() - first)};
}

void DebugEntries::addExpression(uint16_t name, std::initializer_list<uint64_t> operations) {
  addDynamic(name, llvm::DIExpression::get(context_, operations));
}

void DebugEntries::addInteger(uint16_t name, const llvm::APInt &number, bool isUnsigned) {
  if (isUnsigned ? number.isIntN(64) : number.isSignedIntN(64))
    return add({name, isUnsigned ? Kind::Unsigned : Kind::Signed,
                isUnsigned ? number.getZExtValue() : number.getSExtValue()});
  const auto *bytes = reinterpret_cast<const uint8_t *>(number.getRawData());
  const uint32_t size = llvm::divideCeil(number.getBitWidth(), 8);
  add({name, Kind::Block, 0, {static_cast<uint32_t>(info_.bytes.size()), size}});
  info_.bytes.insert(info_.bytes.end(), bytes, bytes + size);
}

void DebugEntries::addConstant(uint16_t name, const llvm::Constant *constant, const llvm::DIType *type) {
  if (const auto *integer = dyn_cast_if_present<llvm::ConstantInt>(constant))
    addInteger(name, integer->getValue(), isUnsignedType(type));
  else if (const auto *number = dyn_cast_if_present<llvm::ConstantFP>(constant))
    addInteger(name, number->getValue().bitcastToAPInt(), true);
}

void DebugEntries::addDynamic(uint16_t name, const llvm::Metadata *value) {
  if (const auto *number = llvm::mdconst::dyn_extract_or_null<llvm::ConstantInt>(value)) {
    addInteger(name, number->getValue(), false);
  } else if (const auto *expression = dyn_cast_if_present<llvm::DIExpression>(value)) {
    if (const std::optional<Range> operations = translate(*expression))
      add({name, Kind::Expression, 0, *operations});
  } else {
    addReference(name, dyn_cast_if_present<llvm::DIVariable>(value));
  }
}

} // namespace pleat

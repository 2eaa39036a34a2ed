#include "import/debug_entries.h"

#include "import/globals.h"
#include "ir/error.h"
#include "read/source_module.h"

#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/Support/LEB128.h>

namespace pleat {
namespace {

using namespace llvm::dwarf;
using llvm::DINode;
using llvm::DISubprogram;
using metadata::as;
using metadata::Entity;
using EntityKind = Entity::Kind;

bool isUnsignedType(const Entity *type) {
  constexpr unsigned maxAliases = 64;
  for (unsigned step = 0; type && step < maxAliases; ++step, type = type->type)
    if (type->kind == EntityKind::BasicType)
      return !llvm::is_contained<uint32_t>({DW_ATE_signed, DW_ATE_signed_char, DW_ATE_signed_fixed},
                                           type->detail);
  return false;
}

bool isStaticMember(const Entity &type) { return type.has(DINode::FlagStaticMember); }

/// A static member's value, or the value of the discriminator that chooses a variant. It may be wrapped in a
/// list.
const metadata::Any *constantOf(const Entity &member) {
  const auto *list = as<metadata::List>(member.value);
  return list && list->members.size() == 1 ? list->members.front() : member.value;
}

/// A function type lists its result, which is null for void, and then its parameters.
const Entity *resultAmong(const metadata::List *types) { return types ? types->at<Entity>(0) : nullptr; }

/// The scope itself or the nearest around it that is not a block, or is one that passes the test.
const Entity *nearestScope(const Entity *scope, auto test) {
  constexpr unsigned maxBlocks = 1U << 16; // Damaged blocks may lie within each other.
  for (unsigned blocks = 0; scope && scope->isBlock() && !test(*scope); ++blocks)
    scope = blocks < maxBlocks ? scope->scope : nullptr;
  return scope;
}

} // namespace

DebugEntries::DebugEntries(SourceModule &source, const GlobalImporter &globals, DebugInfo &info)
    : info_(info) {
  const metadata::DebugRoots &roots = source.debugRoots();
  // Memory that is never touched costs nothing, whereas a list that doubles is copied into fresh pages.
  info_.entries.reserve(2 * roots.nodeCount);
  info_.attributes.reserve(6 * roots.nodeCount);
  info_.strings.reserve(roots.nodeCount);
  for (const Entity *unit : roots.units)
    describeUnit(*unit);
  for (const auto &[variable, description] : roots.variables)
    if (const Entity *entity = description->at<Entity>(0); entity && !variable->isDeclarationForLinker() &&
                                                           variable->getAddressSpace() == 0 &&
                                                           !variable->getName().starts_with("llvm."))
      storage_[entity] = {globals.symbolOf(*variable), description->at<metadata::Expression>(1)};
  for (const Entity *unit : roots.units) {
    enterUnit(*unit);
    addMacros(*unit);
    for (const metadata::Any *description : membersOf(as<metadata::List>(unit->operand(0))))
      addGlobal(as<metadata::List>(description));
    for (const metadata::Any *list : llvm::drop_begin(*unit->operands))
      for (const metadata::Any *member : membersOf(as<metadata::List>(list)))
        if (const auto *entity = as<Entity>(member))
          entryOf(*entity);
  }
  unit_ = 0;
  for (const auto &[variable, description] : roots.variables)
    addGlobal(description);
  for (const auto &[function, declared] : roots.declarations)
    if (declared->kind == EntityKind::Function && !function->isIntrinsic())
      info_.declarations.emplace_back(globals.symbolOf(*function), entryOf(*declared));
  describePending();
}

void DebugEntries::addGlobal(const metadata::List *description) {
  if (const Entity *variable = description ? description->at<Entity>(0) : nullptr) {
    storage_.try_emplace(variable, Storage{{}, description->at<metadata::Expression>(1)});
    entryOf(*variable);
  }
}

/// Each included file holds a list, and the same one may be included many times.
void DebugEntries::addMacros(const Entity &unit) {
  constexpr size_t maxMacros = size_t{1} << 24;
  std::vector<DebugMacro> &macros = info_.units[unit.number].macros;
  for (std::vector lists{membersOf(unit.elements)}; !lists.empty();) {
    if (macros.size() == maxMacros)
      refuse("debug information with more than " + llvm::Twine(maxMacros) + " macros in a unit");
    if (lists.back().empty()) {
      lists.pop_back();
      if (!lists.empty())
        macros.push_back({DW_MACINFO_end_file});
    } else if (const auto *macro = as<Entity>(lists.back().consume_front());
               !macro || macro->kind != EntityKind::Macro) {
      rejectInvalid("debug information has a macro of the wrong kind");
    } else if (macro->tag == DW_MACINFO_start_file) {
      macros.push_back({DW_MACINFO_start_file, macro->line, fileOf(macro->file)});
      lists.push_back(membersOf(macro->elements));
    } else if (macro->tag == DW_MACINFO_undef) {
      macros.push_back({DW_MACINFO_undef, macro->line, info_.addString(textOf(macro->name).str())});
    } else {
      macros.push_back({DW_MACINFO_define, macro->line,
                        info_.addString((textOf(macro->name) + " " + textOf(macro->secondName)).str())});
    }
  }
}

//===--- Entries ---===//

DebugEntryId DebugEntries::entryOf(const Entity &entity) {
  // An address would not do as the key, since a function's own nodes give theirs to the next function's.
  const bool isPerUnit = unit_ != 0 && entity.kind == EntityKind::Namespace;
  if (isPerUnit && entity.number == 0)
    entity.number = namespaces_.size() + 1;
  DebugEntryId &entry = isPerUnit ? namespaces_[{entity.number, unit_}] : entity.entry;
  if (!entry)
    entry = addEntry(entity, {});
  return entry;
}

DebugEntryId DebugEntries::addEntry(const Entity &entity, DebugEntryId parent) {
  const bool isVariable = entity.kind == EntityKind::LocalVariable;
  const DebugEntryId entry = info_.entries.append(
      {.tag = isVariable && entity.detail != 0 ? uint16_t{DW_TAG_formal_parameter} : entity.tag,
       .isLocal = isVariable || entity.isBlock() || entity.kind == EntityKind::Label,
       .parent = parent});
  pending_.push_back({&entity, entry, unit_});
  __builtin_prefetch(&entity.name);
  __builtin_prefetch(&entity.value);
  return entry;
}

void DebugEntries::noteLocal(const Entity &local) {
  if (const Entity *scope =
          nearestScope(local.scope, [](const Entity &block) { return block.kind == EntityKind::Block; });
      scope && scope->isBlock())
    scope->hasLocals = true;
}

DebugEntryId DebugEntries::entryOfDefinition(const Entity &function, bool isInlined) {
  const DebugEntryId entry = entryOf(function);
  info_.entries[entry].isInlined |= isInlined;
  if (std::exchange(function.hasLocals, true))
    return entry;
  llvm::SmallVector<std::tuple<uint32_t, size_t, const Entity *>, 16> retained;
  for (const metadata::Any *member : membersOf(function.elements))
    if (const auto *entity = as<Entity>(member)) {
      retained.emplace_back(rankAmongLocals(entity), retained.size(), entity);
      if (entity->kind == EntityKind::LocalVariable || entity->kind == EntityKind::Label)
        noteLocal(*entity);
    }
  std::ranges::sort(retained);
  for (const auto &[rank, position, entity] : retained)
    entryOf(*entity);
  return entry;
}

/// A block gets an entry only if it has variables or labels. Its types and static variables go to its
/// function.
DebugEntryId DebugEntries::parentFor(const Entity *scope, bool isLocal) {
  scope = nearestScope(scope, [&](const Entity &block) { return isLocal && block.hasLocals; });
  return !scope || scope->isFileOrUnit() ? info_.units[unit_].entry : entryOf(*scope);
}

void DebugEntries::addChildren(const metadata::List *children) {
  for (const metadata::Any *member : membersOf(children))
    __builtin_prefetch(member);
  for (const metadata::Any *member : membersOf(children)) {
    const auto *child = as<Entity>(member);
    if (!child)
      continue;
    // A part, such as a field, gets an entry within each parent. Any other child has one entry, under its own
    // scope, since it may be named from elsewhere.
    const bool isPart =
        child->kind == EntityKind::DerivedType
            ? !isStaticMember(*child) &&
                  llvm::is_contained<uint16_t>({DW_TAG_member, DW_TAG_inheritance, DW_TAG_friend}, child->tag)
            : !child->isScope() && !child->isVariable();
    if (isPart) {
      addEntry(*child, current_);
    } else if (const DebugEntryId entry = entryOf(*child); child->tag == DW_TAG_variant_part) {
      info_.entries[entry].parent = current_;
    }
  }
}

void DebugEntries::describePending() {
  // The latest come first, while their metadata is still in the cache.
  while (!pending_.empty()) {
    const Pending next = pending_.back();
    pending_.pop_back();
    describe(next);
  }
}

void DebugEntries::describe(const Pending &pending) {
  const Entity &entity = *pending.entity;
  // The nodes lie far apart, so most of the time would go in waiting for them one by one.
  for (const metadata::Any *linked : std::initializer_list<const metadata::Any *>{
           entity.name, entity.secondName, entity.type, entity.elements, entity.templateParameters})
    __builtin_prefetch(linked);
  const bool isFunction = entity.kind == EntityKind::Function;
  const bool hasUnit = isFunction && entity.unit && entity.unit->kind == EntityKind::Unit;
  unit_ = hasUnit ? entity.unit->number : pending.unit;
  if (!info_.entries[pending.entry].parent) {
    // The definition of a function that is declared elsewhere stands at the top of its unit. So does one
    // whose scope might be in another unit.
    const bool isAtTop =
        (isFunction && entity.related) ||
        (hasUnit && info_.units.size() > 1 && entity.scope && entity.scope->kind != EntityKind::Namespace);
    const DebugEntryId parent =
        parentFor(isAtTop ? nullptr : entity.scope, info_.entries[pending.entry].isLocal);
    info_.entries[pending.entry].parent = parent;
  }
  open(pending.entry);
  if (entity.isType())
    describeType(entity);
  else if (isFunction)
    describeFunction(entity);
  else if (entity.isVariable())
    describeVariable(entity);
  else
    describeOther(entity);
}

void DebugEntries::describeUnit(const Entity &unit) {
  unit.number = info_.units.size();
  open(info_.entries.append({DW_TAG_compile_unit}));
  info_.units.push_back({current_, fileOf(unit.file), unit.listsNames});
  if (info_.files.empty())
    info_.files.push_back({"", "<unknown>"});
  addString(DW_AT_producer, unit.secondName);
  addNonzero(DW_AT_language, unit.detail);
  addString(DW_AT_name, unit.file ? unit.file->name : nullptr);
}

//===--- Types ---===//

void DebugEntries::describeType(const Entity &type) {
  addString(DW_AT_name, type.name);
  addFileAndLine(type);
  addAccessibility(type);
  addFlag(DW_AT_artificial, type.has(DINode::FlagArtificial));
  addNonzero(DW_AT_alignment, type.alignment / 8);
  if (type.kind == EntityKind::DerivedType)
    return describeDerived(type);
  if (type.kind == EntityKind::CompositeType)
    return describeComposite(type);
  addNonzero(DW_AT_byte_size, llvm::divideCeil(type.size, 8));
  if (type.kind == EntityKind::BasicType) {
    addNonzero(DW_AT_encoding, type.detail);
    if (type.size == 0 && type.tag == DW_TAG_base_type)
      addNumber(DW_AT_byte_size, 0);
  } else if (type.kind == EntityKind::FunctionType) {
    const auto types = membersOf(type.elements);
    addReference(DW_AT_type, resultAmong(type.elements));
    addFlag(DW_AT_prototyped, types.size() != 2 || types[1]);
    addParameterTypes(type.elements);
  } else if (type.kind == EntityKind::StringType) {
    addDynamic(DW_AT_string_length, type.operand(0) ? type.operand(0) : type.operand(1));
    addDynamic(DW_AT_data_location, type.operand(2));
  }
}

/// It opens other entries, so no attribute of the function may follow.
void DebugEntries::addParameterTypes(const metadata::List *types) {
  const DebugEntryId function = current_;
  for (size_t index = 1; index < membersOf(types).size(); ++index) {
    const auto *type = types->at<Entity>(index);
    open(info_.entries.append(
        {.tag = type ? DW_TAG_formal_parameter : DW_TAG_unspecified_parameters, .parent = function}));
    addReference(DW_AT_type, type);
    addFlag(DW_AT_artificial, type && type->has(DINode::FlagArtificial));
  }
}

void DebugEntries::describeDerived(const Entity &type) {
  addReference(type.tag == DW_TAG_friend ? DW_AT_friend : DW_AT_type, type.type);
  if (isStaticMember(type)) {
    addFlag(DW_AT_external, true);
    addFlag(DW_AT_declaration, true);
    if (type.tag == DW_TAG_member || type.tag == DW_TAG_variable)
      addConstant(DW_AT_const_value, constantOf(type), type.type);
  } else if (type.tag == DW_TAG_ptr_to_member_type) {
    addReference(DW_AT_containing_type, as<Entity>(type.value));
  } else if (type.tag == DW_TAG_member || type.tag == DW_TAG_inheritance) {
    describeMember(type);
  }
}

void DebugEntries::describeMember(const Entity &member) {
  if (member.tag == DW_TAG_inheritance && member.has(DINode::FlagVirtual)) {
    // For a virtual base, `offset` counts bytes back from the virtual table to the word that holds the base's
    // position.
    addNonzero(DW_AT_virtuality, DW_VIRTUALITY_virtual);
    addExpression(DW_AT_data_member_location, {DW_OP_dup, DW_OP_deref, DW_OP_constu, member.offset,
                                               DW_OP_minus, DW_OP_deref, DW_OP_plus});
  } else if (member.has(DINode::FlagBitField)) {
    addNumber(DW_AT_bit_size, member.size);
    addNumber(DW_AT_data_bit_offset, member.offset);
  } else {
    addNumber(DW_AT_data_member_location, member.offset / 8);
  }
}

void DebugEntries::describeComposite(const Entity &type) {
  const bool isDeclaration = type.has(DINode::FlagFwdDecl), isVector = type.has(DINode::FlagVector);
  addFlag(DW_AT_declaration, isDeclaration);
  if (!isDeclaration && type.tag != DW_TAG_variant_part && (type.tag != DW_TAG_array_type || isVector))
    addNumber(DW_AT_byte_size, type.size / 8);
  addReference(DW_AT_type, type.type);
  addReference(DW_AT_containing_type, as<Entity>(type.value));
  addFlag(DW_AT_GNU_vector, isVector);
  addFlag(DW_AT_enum_class, type.has(DINode::FlagEnumClass));
  addFlag(DW_AT_export_symbols, type.has(DINode::FlagExportSymbols));
  addNonzero(DW_AT_calling_convention, type.has(DINode::FlagTypePassByValue)       ? DW_CC_pass_by_value
                                       : type.has(DINode::FlagTypePassByReference) ? DW_CC_pass_by_reference
                                                                                   : 0);
  addDynamic(DW_AT_data_location, type.operand(0));
  addDynamic(DW_AT_associated, type.operand(1));
  addDynamic(DW_AT_allocated, type.operand(2));
  addDynamic(DW_AT_rank, type.operand(3));
  if (type.tag != DW_TAG_variant_part) {
    addChildren(type.templateParameters);
    return addChildren(type.elements);
  }
  const DebugEntryId part = current_;
  const Entity *discriminator = type.related;
  if (discriminator && discriminator->kind == EntityKind::DerivedType)
    add(DW_AT_discr, Kind::Entry, addEntry(*discriminator, part).index);
  for (const metadata::Any *element : membersOf(type.elements))
    if (const auto *member = as<Entity>(element); member && member->kind == EntityKind::DerivedType &&
                                                  member->tag == DW_TAG_member && !isStaticMember(*member)) {
      open(info_.entries.append({.tag = DW_TAG_variant, .parent = part}));
      addConstant(DW_AT_discr_value, constantOf(*member), discriminator);
      addEntry(*member, current_);
    }
}

//===--- Functions, variables and the rest ---===//

void DebugEntries::describeFunction(const Entity &function) {
  const metadata::List *types = function.type ? function.type->elements : nullptr;
  addReference(DW_AT_specification, function.related);
  addString(DW_AT_linkage_name, function.secondName);
  addFileAndLine(function);
  addReference(DW_AT_type, resultAmong(types));
  addChildren(function.templateParameters);
  if (function.related)
    return;
  const bool isDefinition = (function.functionFlags & DISubprogram::SPFlagDefinition) != 0;
  const uint32_t virtuality = function.functionFlags & DISubprogram::SPFlagVirtuality;
  addString(DW_AT_name, function.name);
  addAccessibility(function);
  addFlag(DW_AT_prototyped, function.has(DINode::FlagPrototyped));
  addFlag(DW_AT_external, (function.functionFlags & DISubprogram::SPFlagLocalToUnit) == 0);
  addFlag(DW_AT_artificial, function.has(DINode::FlagArtificial));
  addFlag(DW_AT_noreturn, function.has(DINode::FlagNoReturn));
  addFlag(DW_AT_explicit, function.has(DINode::FlagExplicit));
  addFlag(DW_AT_main_subprogram, (function.functionFlags & DISubprogram::SPFlagMainSubprogram) != 0);
  addFlag(DW_AT_declaration, !isDefinition);
  addNonzero(DW_AT_virtuality, virtuality);
  addReference(DW_AT_containing_type, as<Entity>(function.value));
  if (virtuality != 0 && function.detail != ~0U)
    addExpression(DW_AT_vtable_elem_location, {DW_OP_constu, function.detail});
  if (!isDefinition)
    addParameterTypes(types);
}

void DebugEntries::describeVariable(const Entity &variable) {
  addString(DW_AT_name, variable.name);
  addFileAndLine(variable);
  addReference(DW_AT_type, variable.type);
  if (variable.kind == EntityKind::LocalVariable)
    return addFlag(DW_AT_artificial, variable.has(DINode::FlagArtificial));
  addString(DW_AT_linkage_name, variable.secondName);
  addReference(DW_AT_specification, variable.related);
  addFlag(DW_AT_external, (variable.functionFlags & DISubprogram::SPFlagLocalToUnit) == 0);
  addFlag(DW_AT_declaration, (variable.functionFlags & DISubprogram::SPFlagDefinition) == 0);
  const auto [symbol, expression] = storage_.lookup(&variable);
  const std::optional<Range> encoded = expression ? translate(expression->operations) : std::nullopt;
  if (!encoded)
    return;
  const llvm::ArrayRef<uint64_t> operations = expression->operations;
  if (symbol)
    addDetail(DW_AT_location, Kind::Expression, {.bytes = *encoded, .symbol = symbol});
  else if ((operations.size() == 2 || (operations.size() == 3 && operations[2] == DW_OP_stack_value)) &&
           (operations[0] == DW_OP_constu || operations[0] == DW_OP_consts))
    addNumber(DW_AT_const_value, operations[1], !isUnsignedType(variable.type));
}

void DebugEntries::describeOther(const Entity &entity) {
  if (!entity.isFileOrUnit())
    addString(DW_AT_name, entity.name);
  switch (entity.kind) {
  case EntityKind::Subrange: {
    const auto *count = as<metadata::Number>(entity.operand(0));
    addDynamic(DW_AT_count, count && count->value().isAllOnes() ? nullptr : entity.operand(0));
    addDynamic(DW_AT_lower_bound, entity.operand(1));
    addDynamic(DW_AT_upper_bound, entity.operand(2));
    return addDynamic(DW_AT_byte_stride, entity.operand(3));
  }
  case EntityKind::Enumerator:
    return addInteger(DW_AT_const_value, as<metadata::Number>(entity.value)->value(), entity.detail != 0);
  case EntityKind::TemplateParameter:
    addReference(DW_AT_type, entity.type);
    addConstant(DW_AT_const_value, entity.value, entity.type);
    // A pack holds no other pack. Damaged input may have one that holds itself.
    if (info_.entries[info_.entries[current_].parent].tag != DW_TAG_GNU_template_parameter_pack &&
        entity.tag == DW_TAG_GNU_template_parameter_pack)
      addChildren(as<metadata::List>(entity.value));
    return;
  case EntityKind::Label: return addFileAndLine(entity);
  case EntityKind::Import: addFileAndLine(entity); return addReference(DW_AT_import, entity.related);
  case EntityKind::Namespace: return addFlag(DW_AT_export_symbols, entity.has(DINode::FlagExportSymbols));
  default: return;
  }
}

//===--- Attributes ---===//

void DebugEntries::open(DebugEntryId entry) {
  current_ = entry;
  info_.entries[entry].attributes.first = info_.attributes.size();
}

void DebugEntries::add(uint16_t name, Kind kind, uint32_t value) {
  assert(info_.entries[current_].attributes.end() == info_.attributes.size());
  info_.attributes.push_back({name, kind, value});
  ++info_.entries[current_].attributes.count;
}

void DebugEntries::addDetail(uint16_t name, Kind kind, const DebugDetail &detail) {
  add(name, kind, info_.details.size());
  info_.details.push_back(detail);
}

void DebugEntries::addNumber(uint16_t name, uint64_t number, bool isSigned) {
  if (!isSigned && llvm::isUInt<32>(number))
    add(name, Kind::Small, number);
  else
    addDetail(name, isSigned ? Kind::Signed : Kind::Unsigned, {number});
}

void DebugEntries::addFlag(uint16_t name, bool isSet) {
  if (isSet)
    add(name, Kind::Flag);
}

void DebugEntries::addNonzero(uint16_t name, uint64_t number) {
  if (number != 0)
    addNumber(name, number);
}

void DebugEntries::addString(uint16_t name, const metadata::Text *text) {
  if (!text || text->text.empty())
    return;
  if (text->string == metadata::Text::noString) {
    text->string = info_.strings.size();
    info_.strings.emplace_back(text->text);
  }
  add(name, Kind::String, text->string);
}

void DebugEntries::addReference(uint16_t name, const Entity *entity) {
  if (entity && !entity->isFileOrUnit())
    add(name, Kind::Entry, entryOf(*entity).index);
}

uint32_t DebugEntries::addFile(const Entity &file) {
  if (file.kind != EntityKind::File)
    rejectInvalid("debug information has a file of the wrong kind");
  const std::string directory = textOf(file.secondName).split('\0').first.str(),
                    name = textOf(file.name).split('\0').first.str();
  const auto [known, isNew] =
      files_.try_emplace(name.starts_with('/') ? name : directory + '/' + name, info_.files.size() + 1);
  if (isNew)
    info_.files.push_back({directory, name.empty() ? "<unknown>" : name});
  return file.number = known->second;
}

void DebugEntries::addFileAndLine(const Entity &declared) {
  if (declared.line == 0)
    return;
  add(DW_AT_decl_file, Kind::File, fileOf(declared.file));
  addNumber(DW_AT_decl_line, declared.line);
}

void DebugEntries::addAccessibility(const Entity &member) {
  const uint32_t access = member.flags & DINode::FlagAccessibility;
  addNonzero(DW_AT_accessibility, access == DINode::FlagPrivate     ? DW_ACCESS_private
                                  : access == DINode::FlagProtected ? DW_ACCESS_protected
                                  : access == DINode::FlagPublic    ? DW_ACCESS_public
                                                                    : 0);
}

std::optional<Range> DebugEntries::translate(llvm::ArrayRef<uint64_t> operations) {
  const auto first = static_cast<uint32_t>(info_.bytes.size());
  while (!operations.empty()) {
    const llvm::DIExpression::ExprOperand operation(operations.data());
    if (operation.getSize() > operations.size())
      return {};
    operations = operations.drop_front(operation.getSize());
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

void DebugEntries::addExpression(uint16_t name, llvm::ArrayRef<uint64_t> operations) {
  if (const std::optional<Range> encoded = translate(operations))
    addDetail(name, Kind::Expression, {.bytes = *encoded});
}

void DebugEntries::addInteger(uint16_t name, const llvm::APInt &number, bool isUnsigned) {
  if (isUnsigned ? number.isIntN(64) : number.isSignedIntN(64))
    return addNumber(name, isUnsigned ? number.getZExtValue() : number.getSExtValue(), !isUnsigned);
  const auto *bytes = reinterpret_cast<const uint8_t *>(number.getRawData());
  const uint32_t size = llvm::divideCeil(number.getBitWidth(), 8);
  addDetail(name, Kind::Block, {.bytes = {static_cast<uint32_t>(info_.bytes.size()), size}});
  info_.bytes.insert(info_.bytes.end(), bytes, bytes + size);
}

void DebugEntries::addConstant(uint16_t name, const metadata::Any *constant, const Entity *type) {
  if (const auto *number = as<metadata::Number>(constant))
    addInteger(name, number->value(), number->isFloat || isUnsignedType(type));
}

void DebugEntries::addDynamic(uint16_t name, const metadata::Any *value) {
  if (const auto *number = as<metadata::Number>(value); number && !number->isFloat)
    addInteger(name, number->value(), false);
  else if (const auto *expression = as<metadata::Expression>(value))
    addExpression(name, expression->operations);
  else if (const auto *variable = as<Entity>(value); variable && variable->isVariable())
    addReference(name, variable);
}

} // namespace pleat

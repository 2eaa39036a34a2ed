// A node's record starts with a field that says whether the node is distinct, and that may give the version
// of the record's layout. Being distinct does not matter here, because every node is written once, so its
// number identifies it.
#include "read/bitcode/metadata_table.h"

#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/Bitcode/LLVMBitCodes.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/GlobalVariable.h>

namespace pleat::bitcode {

using metadata::Entity;

void MetadataTable::startFunction() {
  own_.clear();
  unread_ = {};
}

void MetadataTable::readLater(const BlockPlace &place, ItemPool &pool) {
  require(own_.empty() && !unread_);
  unread_ = place;
  pool_ = &pool;
}

void MetadataTable::read(const BlockPlace &place, ItemPool &pool) {
  pool_ = &pool;
  forwardLinks_.clear();
  highestLink_ = 0;
  constexpr unsigned usualRecordBits = 128;
  if (shared_.empty())
    own_.reserve(own_.size() + (place.end - place.start) / usualRecordBits);
  for (BlockReader reader(stream_, place); reader.next();) {
    require(!reader.inner);
    readRecord(reader);
  }
  require(highestLink_ <= size());
  roots_.nodeCount = size();
  for (const ForwardLink &each : forwardLinks_)
    each.resolve(*this, each.slot, each.field);
  if (shared_.empty())
    forwardLinks_ = std::vector<ForwardLink>();
}

template <class Wanted>
void MetadataTable::link(const Wanted *&slot, uint64_t field) {
  constexpr auto resolve = [](MetadataTable &table, void *place, uint64_t link) {
    if constexpr (std::is_same_v<Wanted, metadata::Any>)
      *static_cast<const Wanted **>(place) = link == 0 ? nullptr : &table[link - 1];
    else
      *static_cast<const Wanted **>(place) = table.getOptional<Wanted>(link);
  };
  if (field <= size())
    resolve(*this, &slot, field);
  else
    forwardLinks_.push_back({&slot, field, resolve});
}

/// An amount that is only known at run time is a variable or an expression, and counts as 0.
void MetadataTable::takeOne(Amount amount) {
  const uint64_t field = fields_.take();
  highestLink_ = std::max(highestLink_, field);
  if (field != 0 && field <= size())
    if (const auto *number = metadata::as<metadata::Number>(&(*this)[field - 1]); number && !number->isFloat)
      amount.bits = number->words.front();
}

uint64_t MetadataTable::takeVersion(uint64_t mask, uint64_t version) {
  const uint64_t field = fields_.take();
  require((field & mask) == version);
  return field;
}

Entity::Operands &MetadataTable::addOperands(Entity &entity) {
  auto &operands = pool_->make<Entity::Operands>();
  entity.operands = &operands;
  return operands;
}

Entity &MetadataTable::addEntity(Entity::Kind kind, uint16_t tag) {
  auto &entity = add<Entity>();
  entity.kind = kind;
  entity.tag = tag;
  return entity;
}

void MetadataTable::readRecord(BlockReader &reader) {
  using namespace llvm::bitc;
  fields_ = reader.fields;
  switch (reader.code) {
  case METADATA_STRINGS: return readStrings(reader.blob);
  case METADATA_VALUE: return readValue();
  case METADATA_GLOBAL_VAR_EXPR: fields_.skip(1); return readList();
  case METADATA_NODE:
  case METADATA_DISTINCT_NODE: return readList();
  case METADATA_LOCATION: return readLocation();
  case METADATA_EXPRESSION:
    takeVersion(~uint64_t{1}, 3 << 1);
    add<metadata::Expression>().operations = pool_->copy(fields_.rest);
    return;
  case METADATA_NAME: name_.assign(fields_.rest.begin(), fields_.rest.end()); return;
  case METADATA_NAMED_NODE: return readNamedList();
  case METADATA_GLOBAL_DECL_ATTACHMENT: return readGlobalAttachments();
  case METADATA_KIND:
  case METADATA_INDEX_OFFSET:
  case METADATA_INDEX: return;
  case METADATA_ARG_LIST: return readList(/*mayHoldNull=*/false);
  case METADATA_ASSIGN_ID: add<metadata::Any>(); return;
  default: require(readOtherEntity(reader.code) || readScope(reader.code) || readType(reader.code));
  }
}

/// The blob has all the lengths, and then all the characters.
void MetadataTable::readStrings(llvm::StringRef blob) {
  const uint64_t count = fields_.take(), lengthBytes = fields_.take();
  require(lengthBytes <= blob.size() && count <= lengthBytes * 8 / plainWidth && !blob.empty());
  Bits lengths(stream_.bytes, 8 * (blob.bytes_begin() - stream_.bytes.data()));
  llvm::StringRef rest = blob.drop_front(lengthBytes);
  for (uint64_t index = 0; index < count; ++index) {
    const uint64_t length = lengths.variable(plainWidth);
    require(length <= rest.size());
    add<metadata::Text>().text = rest.take_front(length);
    rest = rest.drop_front(length);
  }
}

void MetadataTable::readValue() {
  fields_.skip(1); // The value's type.
  const uint64_t value = fields_.take();
  if (metadata::Number *number = values_.numberAt(value, *pool_)) {
    number->valueNumber = value;
    own_.push_back(number);
  } else {
    add<metadata::Local>().valueNumber = value;
  }
}

/// Members that cannot be null are written as plain numbers.
void MetadataTable::readList(bool mayHoldNull) {
  const auto members = pool_->list<const metadata::Any *>(fields_.size());
  add<metadata::List>().members = members;
  for (const metadata::Any *&member : members)
    link(member, fields_.take() + (mayHoldNull ? 0 : 1));
}

void MetadataTable::readNamedList() {
  if (name_ == "llvm.dbg.cu") {
    while (!fields_.empty())
      roots_.units.push_back(&get<Entity>(fields_.take()));
    return;
  }
  for (NamedList &list = namedLists_.emplace_back(name_, NamedList::second_type()); !fields_.empty();)
    list.second.push_back(&(*this)[fields_.take()]);
}

void MetadataTable::readLocation() {
  auto &location = add<metadata::Location>();
  take(Unused(), location.line);
  location.column = columnOf(fields_.take());
  link(location.scope, fields_.take() + 1); // It cannot be null, so it is written as a plain number.
  take(location.inlinedAt);
}

void MetadataTable::readGlobalAttachments() {
  const Item *global = values_.peek(fields_.take());
  const auto *variable = global ? global->as<llvm::GlobalVariable>() : nullptr;
  const auto *function = global ? global->as<llvm::Function>() : nullptr;
  while (!fields_.empty()) {
    const uint64_t kind = fields_.take(), node = fields_.take();
    hasOtherAttachments_ |= kind != llvm::LLVMContext::MD_dbg;
    if (kind == llvm::LLVMContext::MD_dbg && variable)
      roots_.variables.emplace_back(variable, &get<metadata::List>(node));
    else if (kind == llvm::LLVMContext::MD_dbg && function)
      roots_.declarations.emplace_back(function, &get<Entity>(node));
  }
}

bool MetadataTable::readType(unsigned code) {
  using namespace llvm::bitc;
  using enum Entity::Kind;
  constexpr uint64_t sizeIsLink = 2, compositeSizeIsLink = 4;
  switch (code) {
  case METADATA_BASIC_TYPE:
  case METADATA_FIXED_POINT_TYPE: {
    Entity &type = addEntity(BasicType);
    takeVersion(sizeIsLink, sizeIsLink);
    take(type.tag, type.name, Amount{type.size}, type.alignment, type.detail, type.flags);
    return true;
  }
  case METADATA_DERIVED_TYPE: {
    Entity &type = addEntity(DerivedType);
    takeVersion(sizeIsLink, sizeIsLink);
    take(type.tag, type.name, type.file, type.line, type.scope, type.type, Amount{type.size}, type.alignment,
         Amount{type.offset}, type.flags, type.value, /*address space*/ Unused(),
         /*annotations*/ UnusedLink());
    return true;
  }
  case METADATA_COMPOSITE_TYPE: {
    Entity &type = addEntity(CompositeType);
    takeVersion(compositeSizeIsLink, compositeSizeIsLink);
    take(type.tag, type.name, type.file, type.line, type.scope, type.type, Amount{type.size}, type.alignment,
         Amount{type.offset}, type.flags, type.elements, /*language*/ Unused(), type.value,
         type.templateParameters, /*identifier*/ UnusedLink(), type.related);
    for (const metadata::Any *&operand : addOperands(type))
      take(operand);
    return true;
  }
  case METADATA_SUBROUTINE_TYPE: {
    Entity &type = addEntity(FunctionType, llvm::dwarf::DW_TAG_subroutine_type);
    take(Unused(), type.flags, type.elements);
    return true;
  }
  case METADATA_STRING_TYPE: {
    Entity &type = addEntity(StringType);
    auto &operands = addOperands(type);
    takeVersion(sizeIsLink, sizeIsLink);
    take(type.tag, type.name, operands[0], operands[1], operands[2], Amount{type.size}, type.alignment);
    return true;
  }
  case METADATA_SUBRANGE_TYPE: {
    Entity &type = addEntity(SubrangeType, llvm::dwarf::DW_TAG_subrange_type);
    takeVersion(sizeIsLink, sizeIsLink);
    take(type.name, type.file, type.line, type.scope, Amount{type.size}, type.alignment, type.flags);
    return true;
  }
  default: return false;
  }
}

bool MetadataTable::readScope(unsigned code) {
  using namespace llvm::bitc;
  using namespace llvm::dwarf;
  using enum Entity::Kind;
  switch (code) {
  case METADATA_LEXICAL_BLOCK:
  case METADATA_LEXICAL_BLOCK_FILE: {
    Entity &block = addEntity(code == METADATA_LEXICAL_BLOCK ? Block : BlockFile, DW_TAG_lexical_block);
    take(Unused(), block.scope, block.file);
    return true;
  }
  case METADATA_SUBPROGRAM: {
    constexpr uint64_t hasUnitAndFlags = 6;
    Entity &function = addEntity(Function, DW_TAG_subprogram);
    takeVersion(hasUnitAndFlags, hasUnitAndFlags);
    take(function.scope, function.name, function.secondName, function.file, function.line, function.type,
         function.scopeLine, function.value, function.functionFlags, function.detail, function.flags,
         function.unit, function.templateParameters, function.related, function.elements,
         /*adjustment of this*/ Unused(), /*thrown types*/ UnusedLink(), /*annotations*/ UnusedLink(),
         /*target function*/ UnusedLink());
    return true;
  }
  case METADATA_FILE: {
    Entity &file = addEntity(File, DW_TAG_file_type);
    take(Unused(), file.name, file.secondName);
    return true;
  }
  case METADATA_COMPILE_UNIT: {
    Entity &unit = addEntity(Unit, DW_TAG_compile_unit);
    auto &lists = addOperands(unit);
    uint64_t language = 0, emission = 0;
    take(Unused(), language, unit.file, unit.secondName);
    fields_.skip(4); // Whether it is optimized, its flags, its runtime's version and its split file.
    take(emission, lists[1], lists[2], Unused(), lists[0], lists[3], /*split unit*/ Unused(), unit.elements);
    fields_.skip(2); // Whether inlined calls are split off, and whether it serves a profiler.
    unit.setUnitKinds(emission, fields_.take());
    const bool isVersioned = language >> 63 != 0;
    unit.detail = isVersioned ? 0 : static_cast<uint16_t>(language);
    return true;
  }
  case METADATA_NAMESPACE: {
    Entity &space = addEntity(Namespace, DW_TAG_namespace);
    space.flags = (fields_.take() & 2) != 0 ? llvm::DINode::FlagExportSymbols : llvm::DINode::FlagZero;
    take(space.scope, space.name);
    return true;
  }
  case METADATA_MODULE: {
    Entity &module = addEntity(Namespace, DW_TAG_module);
    take(Unused(), /*file*/ UnusedLink(), module.scope, module.name);
    return true;
  }
  case METADATA_COMMON_BLOCK: {
    Entity &common = addEntity(Namespace, DW_TAG_common_block);
    take(Unused(), common.scope, /*declaration*/ UnusedLink(), common.name);
    return true;
  }
  default: return false;
  }
}

bool MetadataTable::readOtherEntity(unsigned code) {
  using namespace llvm::bitc;
  using namespace llvm::dwarf;
  using enum Entity::Kind;
  switch (code) {
  case METADATA_LOCAL_VAR: {
    constexpr uint64_t hasAlignment = 2;
    Entity &variable = addEntity(LocalVariable, DW_TAG_variable);
    takeVersion(hasAlignment, hasAlignment);
    take(variable.scope, variable.name, variable.file, variable.line, variable.type, variable.detail,
         variable.flags, /*alignment*/ Unused(), /*annotations*/ UnusedLink());
    return true;
  }
  case METADATA_GLOBAL_VAR: {
    Entity &variable = addEntity(GlobalVariable, DW_TAG_variable);
    bool isLocal = false, isDefinition = false;
    takeVersion(~uint64_t{1}, 2 << 1);
    take(variable.scope, variable.name, variable.secondName, variable.file, variable.line, variable.type,
         isLocal, isDefinition, variable.related);
    variable.functionFlags = llvm::DISubprogram::toSPFlags(isLocal, isDefinition, false);
    return true;
  }
  case METADATA_SUBRANGE:
  case METADATA_GENERIC_SUBRANGE: {
    const bool isPlain = code == METADATA_SUBRANGE;
    takeVersion(~uint64_t{1}, isPlain ? 2 << 1 : 0);
    for (const metadata::Any *&bound :
         addOperands(addEntity(Subrange, isPlain ? DW_TAG_subrange_type : DW_TAG_generic_subrange)))
      take(bound);
    return true;
  }
  case METADATA_TEMPLATE_TYPE: {
    Entity &parameter = addEntity(TemplateParameter, DW_TAG_template_type_parameter);
    take(Unused(), parameter.name, parameter.type);
    return true;
  }
  case METADATA_TEMPLATE_VALUE: {
    Entity &parameter = addEntity(TemplateParameter);
    take(Unused(), parameter.tag, parameter.name, parameter.type, /*is the default*/ Unused(),
         parameter.value);
    return true;
  }
  case METADATA_IMPORTED_ENTITY: {
    Entity &imported = addEntity(Import);
    take(Unused(), imported.tag, imported.scope, imported.related, imported.line, imported.name,
         imported.file, /*elements*/ UnusedLink());
    return true;
  }
  case METADATA_ENUMERATOR: readEnumerator(); return true;
  case METADATA_GENERIC_DEBUG: take(Unused(), addEntity(Other).tag); return true;
  case METADATA_LABEL: {
    Entity &label = addEntity(Label, DW_TAG_label);
    take(Unused(), label.scope, label.name, label.file, label.line);
    return true;
  }
  case METADATA_MACRO: {
    Entity &macro = addEntity(Macro);
    take(Unused(), macro.tag, macro.line, macro.name, macro.secondName);
    return true;
  }
  case METADATA_MACRO_FILE: {
    Entity &included = addEntity(Macro);
    take(Unused(), included.tag, included.line, included.file, included.elements);
    return true;
  }
  case METADATA_OBJC_PROPERTY: addEntity(Other, DW_TAG_APPLE_property); return true;
  default: return false;
  }
}

void MetadataTable::readEnumerator() {
  constexpr uint64_t isUnsigned = 2, hasWidth = 4;
  Entity &enumerator = addEntity(Entity::Kind::Enumerator, llvm::dwarf::DW_TAG_enumerator);
  enumerator.detail = (takeVersion(hasWidth, hasWidth) & isUnsigned) != 0;
  uint64_t bits = 0;
  take(bits, enumerator.name);
  require(bits != 0 && bits <= llvm::IntegerType::MAX_INT_BITS);
  enumerator.value = &metadata::Number::make(*pool_, fields_.takeInteger(bits));
}

} // namespace pleat::bitcode

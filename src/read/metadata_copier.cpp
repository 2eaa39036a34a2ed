// LLVM's reader takes any node in place of any other, and its typed accessors cast without a test. So links
// are read through the raw accessors.
#include "read/metadata_copier.h"

#include "read/body_checker.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/DebugProgramInstruction.h>
#include <llvm/IR/Module.h>

namespace pleat {

using llvm::cast;
using llvm::dyn_cast;
using llvm::isa;
using metadata::Entity;

const metadata::Any *MetadataCopier::linkTo(const llvm::Metadata *source) {
  if (!source)
    return nullptr;
  const metadata::Any *&copy = copies_[source];
  if (!copy)
    copy = &create(*source);
  return copy;
}

template <class Wanted>
void MetadataCopier::link(const Wanted *&slot, const llvm::Metadata *source) {
  slot = metadata::as<Wanted>(linkTo(source));
  if (source && !slot)
    rejectInvalid("debug information has a node of the wrong kind");
}

void MetadataCopier::linkOperands(
    Entity &entity, std::array<const llvm::Metadata *, std::tuple_size_v<Entity::Operands>> sources) {
  auto &operands = pool_.make<Entity::Operands>();
  llvm::transform(sources, operands.begin(), [&](const llvm::Metadata *source) { return linkTo(source); });
  entity.operands = &operands;
}

metadata::Any &MetadataCopier::create(const llvm::Metadata &source) {
  using namespace metadata;
  if (const auto *string = dyn_cast<llvm::MDString>(&source)) {
    Text &text = pool_.make<Text>();
    text.text = string->getString();
    return text;
  }
  if (const auto *integer = llvm::mdconst::dyn_extract<llvm::ConstantInt>(&source))
    return Number::make(pool_, integer->getValue());
  if (const auto *real = llvm::mdconst::dyn_extract<llvm::ConstantFP>(&source))
    return Number::make(pool_, real->getValue().bitcastToAPInt(), true);
  if (const auto *operations = dyn_cast<llvm::DIExpression>(&source)) {
    Expression &expression = pool_.make<Expression>();
    expression.operations = operations->getElements();
    return expression;
  }
  Any *made = nullptr;
  if (isa<llvm::MDTuple, llvm::DIGlobalVariableExpression>(source))
    made = &pool_.make<List>();
  else if (isa<llvm::DILocation>(source))
    made = &pool_.make<Location>();
  else if (isa<llvm::DINode, llvm::DIMacroNode>(source))
    made = &pool_.make<Entity>();
  else
    return pool_.make<Any>();
  pending_.emplace_back(made, cast<llvm::MDNode>(&source));
  return *made;
}

void MetadataCopier::fillPending() {
  while (!pending_.empty()) {
    const auto [copy, source] = pending_.back();
    pending_.pop_back();
    if (const auto *node = dyn_cast<llvm::DINode>(source)) {
      fillEntity(static_cast<Entity &>(*copy), *node);
    } else if (const auto *macro = dyn_cast<llvm::DIMacroNode>(source)) {
      fillMacro(static_cast<Entity &>(*copy), *macro);
    } else if (const auto *location = dyn_cast<llvm::DILocation>(source)) {
      fillLocation(static_cast<metadata::Location &>(*copy), *location);
    } else {
      const auto members = pool_.list<const metadata::Any *>(source->getNumOperands());
      llvm::transform(source->operands(), members.begin(),
                      [&](const llvm::MDOperand &member) { return linkTo(member); });
      static_cast<metadata::List &>(*copy).members = members;
    }
  }
}

void MetadataCopier::fillLocation(metadata::Location &location, const llvm::DILocation &source) {
  location.line = source.getLine();
  location.column = source.getColumn();
  link(location.scope, source.getRawScope());
  link(location.inlinedAt, source.getRawInlinedAt());
}

void MetadataCopier::fillMacro(Entity &entity, const llvm::DIMacroNode &source) {
  entity.kind = Entity::Kind::Macro;
  entity.tag = source.getMacinfoType();
  if (const auto *macro = dyn_cast<llvm::DIMacro>(&source)) {
    entity.line = macro->getLine();
    link(entity.name, macro->getRawName());
    link(entity.secondName, macro->getRawValue());
    return;
  }
  const auto &included = cast<llvm::DIMacroFile>(source);
  entity.line = included.getLine();
  link(entity.file, included.getRawFile());
  link(entity.elements, included.getRawElements());
}

void MetadataCopier::fillEntity(Entity &entity, const llvm::DINode &source) {
  using enum Entity::Kind;
  entity.tag = source.getTag();
  const auto fillBounds = [&](const auto &range) {
    entity.kind = Subrange;
    linkOperands(entity, {range.getRawCountNode(), range.getRawLowerBound(), range.getRawUpperBound(),
                          range.getRawStride()});
  };
  const auto fillDeclared = [&](Entity::Kind kind, const auto &declared) {
    entity.kind = kind;
    link(entity.name, declared.getRawName());
    entity.line = declared.getLine();
    link(entity.scope, declared.getRawScope());
    link(entity.file, declared.getRawFile());
  };
  if (const auto *type = dyn_cast<llvm::DIType>(&source)) {
    fillDeclared(SubrangeType, *type);
    fillType(entity, *type);
  } else if (const auto *function = dyn_cast<llvm::DISubprogram>(&source)) {
    fillDeclared(Function, *function);
    link(entity.secondName, function->getRawLinkageName());
    entity.scopeLine = function->getScopeLine();
    entity.flags = function->getFlags();
    entity.functionFlags = function->getSPFlags();
    entity.detail = function->getVirtualIndex();
    link(entity.type, function->getRawType());
    entity.value = linkTo(function->getRawContainingType());
    link(entity.unit, function->getRawUnit());
    link(entity.templateParameters, function->getRawTemplateParams());
    link(entity.related, function->getRawDeclaration());
    link(entity.elements, function->getRawRetainedNodes());
  } else if (const auto *scope = dyn_cast<llvm::DIScope>(&source)) {
    fillScope(entity, *scope);
  } else if (const auto *local = dyn_cast<llvm::DILocalVariable>(&source)) {
    fillDeclared(LocalVariable, *local);
    entity.detail = local->getArg();
    entity.flags = local->getFlags();
    link(entity.type, local->getRawType());
  } else if (const auto *global = dyn_cast<llvm::DIGlobalVariable>(&source)) {
    fillDeclared(GlobalVariable, *global);
    link(entity.secondName, global->getRawLinkageName());
    entity.functionFlags =
        llvm::DISubprogram::toSPFlags(global->isLocalToUnit(), global->isDefinition(), false);
    link(entity.type, global->getRawType());
    link(entity.related, global->getRawStaticDataMemberDeclaration());
  } else if (const auto *label = dyn_cast<llvm::DILabel>(&source)) {
    fillDeclared(Label, *label);
  } else if (const auto *imported = dyn_cast<llvm::DIImportedEntity>(&source)) {
    fillDeclared(Import, *imported);
    link(entity.related, imported->getRawEntity());
  } else if (const auto *range = dyn_cast<llvm::DISubrange>(&source)) {
    fillBounds(*range);
  } else if (const auto *generic = dyn_cast<llvm::DIGenericSubrange>(&source)) {
    fillBounds(*generic);
  } else if (const auto *enumerator = dyn_cast<llvm::DIEnumerator>(&source)) {
    entity.kind = Enumerator;
    link(entity.name, enumerator->getRawName());
    entity.detail = enumerator->isUnsigned();
    entity.value = &metadata::Number::make(pool_, enumerator->getValue());
  } else if (const auto *parameter = dyn_cast<llvm::DITemplateParameter>(&source)) {
    entity.kind = TemplateParameter;
    link(entity.name, parameter->getRawName());
    link(entity.type, parameter->getRawType());
    if (const auto *valued = dyn_cast<llvm::DITemplateValueParameter>(parameter))
      entity.value = linkTo(valued->getValue());
  }
}

void MetadataCopier::fillType(Entity &entity, const llvm::DIType &source) {
  using enum Entity::Kind;
  entity.flags = source.getFlags();
  entity.alignment = source.getAlignInBits();
  entity.size = source.getSizeInBits();
  entity.offset = source.getOffsetInBits();
  if (const auto *basic = dyn_cast<llvm::DIBasicType>(&source)) {
    entity.kind = BasicType;
    entity.detail = basic->getEncoding();
  } else if (const auto *derived = dyn_cast<llvm::DIDerivedType>(&source)) {
    entity.kind = DerivedType;
    entity.value = linkTo(derived->getExtraData());
    link(entity.type, derived->getRawBaseType());
  } else if (const auto *composite = dyn_cast<llvm::DICompositeType>(&source)) {
    entity.kind = CompositeType;
    linkOperands(entity, {composite->getRawDataLocation(), composite->getRawAssociated(),
                          composite->getRawAllocated(), composite->getRawRank()});
    link(entity.type, composite->getRawBaseType());
    link(entity.elements, composite->getRawElements());
    entity.value = linkTo(composite->getRawVTableHolder());
    link(entity.templateParameters, composite->getRawTemplateParams());
    link(entity.related, composite->getRawDiscriminator());
  } else if (const auto *function = dyn_cast<llvm::DISubroutineType>(&source)) {
    entity.kind = FunctionType;
    link(entity.elements, function->getRawTypeArray());
  } else if (const auto *string = dyn_cast<llvm::DIStringType>(&source)) {
    entity.kind = StringType;
    linkOperands(entity, {string->getRawStringLength(), string->getRawStringLengthExp(),
                          string->getRawStringLocationExp(), nullptr});
  }
}

/// For a scope that is neither a type nor a function.
void MetadataCopier::fillScope(Entity &entity, const llvm::DIScope &source) {
  using enum Entity::Kind;
  const auto fillNamespace = [&](const auto &space) {
    entity.kind = Namespace;
    link(entity.name, space.getRawName());
    link(entity.scope, space.getRawScope());
  };
  if (const auto *file = dyn_cast<llvm::DIFile>(&source)) {
    entity.kind = File;
    link(entity.name, file->getRawFilename());
    link(entity.secondName, file->getRawDirectory());
  } else if (const auto *block = dyn_cast<llvm::DILexicalBlockBase>(&source)) {
    entity.kind = isa<llvm::DILexicalBlock>(block) ? Block : BlockFile;
    link(entity.scope, block->getRawScope());
    link(entity.file, block->getRawFile());
  } else if (const auto *unit = dyn_cast<llvm::DICompileUnit>(&source)) {
    const llvm::DISourceLanguageName language = unit->getSourceLanguage();
    entity.kind = Unit;
    linkOperands(entity, {unit->getRawGlobalVariables(), unit->getRawEnumTypes(), unit->getRawRetainedTypes(),
                          unit->getRawImportedEntities()});
    link(entity.secondName, unit->getRawProducer());
    link(entity.elements, unit->getRawMacros());
    entity.detail = language.hasVersionedName() ? 0 : language.getUnversionedName();
    entity.setUnitKinds(unit->getEmissionKind(), static_cast<uint64_t>(unit->getNameTableKind()));
    link(entity.file, unit->getRawFile());
  } else if (const auto *space = dyn_cast<llvm::DINamespace>(&source)) {
    fillNamespace(*space);
    entity.flags = space->getExportSymbols() ? llvm::DINode::FlagExportSymbols : llvm::DINode::FlagZero;
  } else if (const auto *module = dyn_cast<llvm::DIModule>(&source)) {
    fillNamespace(*module);
  } else if (const auto *common = dyn_cast<llvm::DICommonBlock>(&source)) {
    fillNamespace(*common);
  }
}

metadata::DebugRoots MetadataCopier::copyDebugRoots(const llvm::Module &module) {
  metadata::DebugRoots roots;
  for (const llvm::DICompileUnit *unit : module.debug_compile_units())
    link(roots.units.emplace_back(), unit);
  for (const llvm::GlobalVariable &variable : module.globals()) {
    llvm::SmallVector<llvm::MDNode *, 1> descriptions;
    variable.getMetadata(llvm::LLVMContext::MD_dbg, descriptions);
    for (const llvm::MDNode *description : descriptions)
      link(roots.variables.emplace_back(&variable, nullptr).second, description);
  }
  for (const llvm::Function &function : module)
    if (const llvm::MDNode *declared =
            function.isDeclaration() ? function.getMetadata(llvm::LLVMContext::MD_dbg) : nullptr)
      link(roots.declarations.emplace_back(&function, nullptr).second, declared);
  fillPending();
  roots.nodeCount = copies_.size();
  return roots;
}

void MetadataCopier::copyAliasClasses(Body &body) {
  for (Item *item : body.code) {
    const auto *tag = metadata::as<metadata::List>(
        item->mayHaveAliasClass()
            ? linkTo(item->as<llvm::Instruction>()->getMetadata(llvm::LLVMContext::MD_tbaa))
            : nullptr);
    fillPending();
    if (tag)
      item->aliasClass = aliasClassOf(*tag, aliasClasses_);
  }
}

void MetadataCopier::copyLoops(Body &body) {
  const auto copy = [&](unsigned kind, auto &found, auto isCandidate) {
    for (const Item *item : body.code)
      if (const auto *list = metadata::as<metadata::List>(
              isCandidate(*item) ? linkTo(item->as<llvm::Instruction>()->getMetadata(kind)) : nullptr))
        found.emplace_back(item, list);
    fillPending();
  };
  copy(llvm::LLVMContext::MD_loop, body.loops, [](const Item &item) { return item.isTerminator(); });
  if (llvm::any_of(body.loops, [](const auto &loop) {
        return metadata::propertyOf(*loop.second, "llvm.loop.parallel_accesses");
      }))
    copy(llvm::LLVMContext::MD_access_group, body.accessGroups, [](const Item &) { return true; });
}

void MetadataCopier::copyDebugInfo(Body &body) {
  link(body.subprogram, body.function->getMetadata(llvm::LLVMContext::MD_dbg));
  if (!body.subprogram)
    return;
  const llvm::DILocation *last = nullptr;
  for (Item *item : body.code) {
    const llvm::Instruction &instruction = *item->as<llvm::Instruction>();
    for (const llvm::DbgRecord &record : instruction.getDbgRecordRange())
      copyRecord(body, *item, record);
    if (const llvm::MDNode *identity = instruction.getMetadata(llvm::LLVMContext::MD_DIAssignID))
      body.assignments.emplace_back(item->position, linkTo(identity));
    const llvm::DILocation *location = instruction.getDebugLoc().get();
    if (!location)
      continue;
    if (std::exchange(last, location) != location)
      fillLocation(body.locations.emplace_back(), *location);
    item->location = body.locations.size() - 1;
  }
  fillPending();
}

void MetadataCopier::copyRecord(Body &body, const Item &next, const llvm::DbgRecord &record) {
  using enum Body::DebugRecord::Kind;
  Body::DebugRecord &copy = body.debugRecords.emplace_back(Body::DebugRecord{next.position, Label});
  link(copy.inlinedAt, record.getDebugLoc() ? record.getDebugLoc()->getRawInlinedAt() : nullptr);
  const auto *variable = dyn_cast<llvm::DbgVariableRecord>(&record);
  if (!variable)
    return link(copy.entity, cast<llvm::DbgLabelRecord>(record).getRawLabel());
  const auto addOperand = [&](const llvm::Metadata *operand) {
    const auto *wrapped = llvm::dyn_cast_if_present<llvm::ValueAsMetadata>(operand);
    body.debugOperands.push_back(wrapped ? &body.itemOf(*wrapped->getValue()) : nullptr);
  };
  copy.kind = variable->isDbgDeclare() ? Declaration : variable->isDbgAssign() ? Assignment : Value;
  link(copy.entity, variable->getRawVariable());
  link(copy.expression, variable->getRawExpression());
  copy.operands.first = body.debugOperands.size();
  if (const auto *list = llvm::dyn_cast_if_present<llvm::DIArgList>(variable->getRawLocation()))
    llvm::for_each(list->getArgs(), addOperand);
  else
    addOperand(variable->getRawLocation());
  copy.operands.count = body.debugOperands.size() - copy.operands.first;
  if (copy.kind != Assignment)
    return;
  copy.assignment = linkTo(variable->getRawAssignID());
  link(copy.addressExpression, variable->getRawAddressExpression());
  addOperand(variable->getRawAddress());
}

} // namespace pleat

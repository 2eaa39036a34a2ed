// The part of GlobalImporter that makes symbols.
#include "import/globals.h"

#include "import/module_facts.h"
#include "read/text_of.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

namespace pleat {
namespace {

bool isSpecial(const llvm::GlobalValue &global) {
  return global.getName().starts_with("llvm.") ||
         (llvm::isa<llvm::GlobalVariable>(global) && global.getSection() == "llvm.metadata");
}

Linkage linkageOf(const llvm::GlobalValue &global) {
  // An escaped name gets no prefix, so that assembly can use it.
  if (global.hasPrivateLinkage())
    return global.getName().starts_with("\1") ? Linkage::Internal : Linkage::Private;
  if (global.hasInternalLinkage())
    return Linkage::Internal;
  if (global.hasCommonLinkage()) // The linker places no thread-local variable.
    return global.isThreadLocal() ? Linkage::Weak : Linkage::Common;
  if (global.hasAppendingLinkage())
    refuse("appending linkage of '" + global.getName() + "'");
  return global.isWeakForLinker() ? Linkage::Weak : Linkage::External;
}

Symbol::Kind kindOf(const llvm::GlobalValue &global) {
  if (llvm::isa<llvm::Function>(global))
    return Symbol::Kind::Function;
  if (llvm::isa<llvm::GlobalVariable>(global))
    return Symbol::Kind::Variable;
  return llvm::isa<llvm::GlobalAlias>(global) ? Symbol::Kind::Alias : Symbol::Kind::IndirectFunction;
}

SectionGroup groupOf(const llvm::GlobalValue &global) {
  const llvm::Comdat *comdat = global.getComdat();
  if (!comdat)
    return {};
  const bool isComdat = comdat->getSelectionKind() == llvm::Comdat::Any;
  if (!isComdat && comdat->getSelectionKind() != llvm::Comdat::NoDeduplicate)
    refuse("the selection kind of comdat '" + comdat->getName() + "'");
  return {comdat->getName().str(), isComdat};
}

llvm::Metadata *operandOf(const llvm::MDNode &node, unsigned index) {
  return index < node.getNumOperands() ? node.getOperand(index).get() : nullptr;
}

uint32_t narrowAlignment(llvm::Align alignment, const llvm::GlobalValue &global) {
  if (!llvm::isUInt<32>(alignment.value()))
    refuse("the alignment of '" + global.getName() + "'");
  return static_cast<uint32_t>(alignment.value());
}

} // namespace

bool numbersItsBlocks(const llvm::Function &function) {
  return llvm::count_if(function, [](const llvm::BasicBlock &block) {
           return llvm::isa_and_present<llvm::IndirectBrInst>(block.getTerminator());
         }) > 1;
}

int64_t blockNumberOf(const llvm::BasicBlock &block) { return int64_t{block.getNumber()} + 1; }

GlobalImporter::GlobalImporter(const llvm::Module &source, ImportOptions options, AddressModel addresses,
                               ContextLock &lock, Module &module)
    : source_(source), options_(std::move(options)), addresses_(std::move(addresses)), lock_(lock),
      types_(source.getDataLayout(), addresses_, lock), triple_(tripleOf(source, options_)), module_(module) {
  readModuleFacts(source, options_, triple_, module);
  const size_t count = source.size() + source.global_size() + source.alias_size() + source.ifunc_size();
  module.symbols.reserve(count);
  symbols_.reserve(count);
  const auto narrowBits = [&](unsigned space) {
    const unsigned bits = layout().getPointerSizeInBits(space);
    return bits < addresses_.pointer.bits() ? bits : 0;
  };
  module.pointerBits = narrowBits(0);
  module.otherPointerBits = narrowBits(addresses_.otherSpace);
  for (const llvm::GlobalVariable &variable : source.globals())
    if (addresses_.otherSpace != 0 && variable.getAddressSpace() == addresses_.otherSpace)
      placeInOtherSpace(variable);
  for (const llvm::GlobalValue &global : source.global_values())
    if (!isSpecial(global) && !fixedAddresses_.contains(&global))
      declare(global);
  for (const llvm::Function &function : source) {
    asksObjectSizes_ |= function.getIntrinsicID() == llvm::Intrinsic::objectsize;
    declareBlockAddresses(function);
  }
  for (const llvm::GlobalAlias &alias : source.aliases())
    defineAlias(alias, *alias.getAliasee());
  for (const llvm::GlobalIFunc &function : source.ifuncs())
    defineAlias(function, *function.getResolver());
  for (const llvm::GlobalVariable &variable : source.globals()) {
    if (isSpecial(variable))
      readSpecialVariable(variable);
    else if (!variable.isDeclarationForLinker() && !fixedAddresses_.contains(&variable))
      defineVariable(variable);
  }
}

void GlobalImporter::placeInOtherSpace(const llvm::GlobalVariable &variable) {
  if (variable.isDeclarationForLinker() || variable.isThreadLocal())
    refuse("'" + variable.getName() + "', in address space " + llvm::Twine(addresses_.otherSpace) +
           ", is thread-local or defined elsewhere");
  fixedAddresses_[&variable] =
      addresses_.placeVariable(variable.getName(), types_.strideOf(variable.getValueType()),
                               layout().getPreferredAlign(&variable).value());
}

Variable GlobalImporter::otherSpaceContents() const {
  Variable contents;
  for (const llvm::GlobalVariable &variable : source_.globals())
    if (const auto found = fixedAddresses_.find(&variable); found != fixedAddresses_.end())
      write(*variable.getInitializer(), found->second, contents);
  return contents;
}

void GlobalImporter::declare(const llvm::GlobalValue &global) {
  if (global.getAddressSpace() != 0)
    refuse("the address space of '" + global.getName() + "'");
  symbols_[&global] = SymbolId::global(module_.symbols.size());
  Symbol &symbol = module_.symbols.emplace_back();
  symbol.name = llvm::GlobalValue::dropLLVMManglingEscape(global.getName());
  if (symbol.name.empty())
    symbol.name = "__unnamed_" + std::to_string(++unnamedCount_);
  symbol.kind = kindOf(global);
  symbol.linkage = linkageOf(global);
  symbol.visibility = global.hasHiddenVisibility()      ? Visibility::Hidden
                      : global.hasProtectedVisibility() ? Visibility::Protected
                                                        : Visibility::Default;
  symbol.threadLocal = threadLocalModelOf(global);
  symbol.isDefined = !global.isDeclarationForLinker();
  const auto *initialized = llvm::dyn_cast<llvm::GlobalVariable>(&global);
  symbol.certainty = global.isInterposable() || (initialized && initialized->isExternallyInitialized())
                         ? Certainty::Replaceable
                     : global.isWeakForLinker() || global.hasAvailableExternallyLinkage()
                         ? Certainty::Equivalent
                         : Certainty::Exact;
  symbol.isDiscardable = global.isDiscardableIfUnused();
  symbol.mayBeNull = global.hasExternalWeakLinkage() || global.isAbsoluteSymbolRef();
  // An absolute symbol is at no fixed distance from code that may move.
  symbol.isPreemptible =
      !global.isDSOLocal() || (options_.isPositionIndependent && global.isAbsoluteSymbolRef());
  if (const auto *variable = llvm::dyn_cast<llvm::GlobalVariable>(&global)) {
    symbol.alignment = narrowAlignment(symbol.isDefined ? types_.layout().getPreferredAlign(variable)
                                                        : variable->getAlign().valueOrOne(),
                                       global);
  } else if (const auto *function = llvm::dyn_cast<llvm::Function>(&global)) {
    symbol.alignment = narrowAlignment(function->getAlign().valueOrOne(), global);
    symbol.bindsEagerly = function->hasFnAttribute(llvm::Attribute::NonLazyBind);
  }
  if (symbol.isDefined && llvm::isa<llvm::GlobalObject>(global)) {
    symbol.section = global.getSection();
    symbol.group = groupOf(global);
  }
}

SectionChoice GlobalImporter::placementOf(const llvm::GlobalObject &object) const {
  using llvm::LLVMContext;
  SectionChoice placement;
  const auto *function = llvm::dyn_cast<llvm::Function>(&object);
  if (function && function->hasPrefixData())
    appendPrefix(*function->getPrefixData(), placement.prefix);
  if (object.hasMetadata()) {
    if (const llvm::MDNode *node = object.getMetadata(LLVMContext::MD_section_prefix))
      if (const auto *name = llvm::dyn_cast_if_present<llvm::MDString>(operandOf(*node, 1)))
        placement.sectionPrefix = name->getString();
    if (const llvm::MDNode *node = object.getMetadata(LLVMContext::MD_associated)) {
      const auto *other = llvm::mdconst::dyn_extract_or_null<llvm::GlobalValue>(operandOf(*node, 0));
      placement.associated = symbols_.lookup(other);
    }
    placement.isExcluded = !function && object.hasSection() && object.hasMetadata(LLVMContext::MD_exclude);
    if (const llvm::MDNode *node = object.getMetadata(LLVMContext::MD_func_sanitize))
      for (const llvm::MDOperand &word : node->operands())
        if (const auto *constant = llvm::mdconst::dyn_extract_or_null<llvm::Constant>(word))
          appendPrefix(*constant, placement.prefix);
  }
  if (function && options_.optimizes && !function->hasOptNone()) {
    if (function->hasFnAttribute(llvm::Attribute::Hot))
      placement.sectionPrefix = "hot";
    else if (function->hasFnAttribute(llvm::Attribute::Cold))
      placement.sectionPrefix = "unlikely";
  }
  return placement;
}

/// The cheapest model that is sure to work, unless the variable asks for a cheaper one.
ThreadLocalModel GlobalImporter::threadLocalModelOf(const llvm::GlobalValue &global) const {
  using enum ThreadLocalModel;
  ThreadLocalModel requested = GeneralDynamic;
  switch (global.getThreadLocalMode()) {
  case llvm::GlobalValue::NotThreadLocal: return None;
  case llvm::GlobalValue::GeneralDynamicTLSModel: break;
  case llvm::GlobalValue::LocalDynamicTLSModel: requested = LocalDynamic; break;
  case llvm::GlobalValue::InitialExecTLSModel: requested = InitialExec; break;
  case llvm::GlobalValue::LocalExecTLSModel: requested = LocalExec; break;
  }
  if (!options_.hasNativeThreadLocals && triple_.hasDefaultEmulatedTLS())
    refuse("the thread-local variable '" + global.getName() + "', which this system emulates");
  if (options_.isPositionIndependent && !module_.isForExecutable)
    return std::max(requested, global.isDSOLocal() ? LocalDynamic : GeneralDynamic);
  return std::max(requested, global.isDSOLocal() ? LocalExec : InitialExec);
}

/// LLVM has already read every body whose blocks an initializer names.
void GlobalImporter::declareBlockAddresses(const llvm::Function &function) {
  if (function.empty() || isSpecial(function))
    return;
  const SymbolId owner = symbolOf(function);
  const bool usesNumbers = numbersItsBlocks(function);
  for (const llvm::BasicBlock &block : function) {
    if (!block.hasAddressTaken() || isMereLabel(block))
      continue;
    LinkerValue &address = blockAddresses_[&block];
    if (usesNumbers) {
      address.addend = blockNumberOf(block);
    } else {
      address.symbol = SymbolId::global(module_.symbols.size());
      module_.symbols.push_back({.name = "block.address." + std::to_string(address.symbol.index()),
                                 .kind = Symbol::Kind::Label,
                                 .linkage = Linkage::Private,
                                 .isDefined = true,
                                 .aliasee = owner});
    }
  }
}

bool GlobalImporter::isMereLabel(const llvm::BasicBlock &block) const {
  return !isDefined(*block.getParent()) || llvm::none_of(block.users(), llvm::IsaPred<llvm::IndirectBrInst>);
}

SymbolId GlobalImporter::labelOf(const llvm::BasicBlock &block) const {
  return blockAddresses_.lookup(&block).symbol;
}

SymbolId GlobalImporter::symbolOf(const llvm::GlobalValue &global) const {
  const SymbolId symbol = symbols_.lookup(&global);
  if (!symbol)
    refuse("the address of '" + global.getName() + "'");
  return symbol;
}

void GlobalImporter::defineAlias(const llvm::GlobalValue &alias, const llvm::Constant &aliasee) {
  const std::optional<LinkerValue> value = evaluate(aliasee);
  if (!value || !value->symbol || value->base)
    refuse("an alias for " + textOf(aliasee));
  // A linker would take it for data, and might copy it.
  if (alias.getValueType()->isFunctionTy() &&
      module_.symbols[value->symbol.index()].kind == Symbol::Kind::Variable)
    refuse("the function '" + alias.getName() + "', which is an alias for a variable");
  Symbol &symbol = module_.symbols[symbolOf(alias).index()];
  symbol.aliasee = value->symbol;
  symbol.aliaseeOffset = value->addend;
}

void GlobalImporter::readSpecialVariable(const llvm::GlobalVariable &variable) {
  const llvm::StringRef name = variable.getName();
  if (!variable.hasInitializer())
    return;
  if (name == "llvm.used" || name == "llvm.compiler.used") {
    for (const llvm::Value *used : variable.getInitializer()->operand_values())
      if (const auto *global = llvm::dyn_cast<llvm::GlobalValue>(used->stripPointerCasts());
          global && symbols_.contains(global)) {
        Symbol &symbol = module_.symbols[symbolOf(*global).index()];
        symbol.isRetained |= name == "llvm.used";
        symbol.isDiscardable = false;
      }
  } else if (name == "llvm.global_ctors" || name == "llvm.global_dtors") {
    std::vector<Initializer> &list = name == "llvm.global_ctors" ? module_.constructors : module_.destructors;
    for (const llvm::Value *element : variable.getInitializer()->operand_values()) {
      const auto *entry = llvm::dyn_cast<llvm::ConstantStruct>(element);
      if (!entry || entry->getNumOperands() != 3 || entry->getOperand(1)->isNullValue())
        break;
      const auto *priority = llvm::dyn_cast<llvm::ConstantInt>(entry->getOperand(0));
      const auto *function = llvm::dyn_cast<llvm::GlobalValue>(entry->getOperand(1)->stripPointerCasts());
      const auto *key = llvm::dyn_cast<llvm::GlobalValue>(entry->getOperand(2)->stripPointerCasts());
      if (!priority || !function)
        refuse("the entry " + textOf(*entry) + " of " + name);
      // The module that defines the key initializes it.
      if (!key || !key->isDeclarationForLinker())
        list.push_back({symbolOf(*function), static_cast<uint32_t>(priority->getLimitedValue(65535)),
                        !key               ? SectionGroup()
                        : key->hasComdat() ? groupOf(*key)
                                           : SectionGroup{key->getName().str()}});
    }
  } else if (variable.getSection() != "llvm.metadata") {
    refuse("the special variable " + name);
  }
}

} // namespace pleat

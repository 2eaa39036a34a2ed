// The part of GlobalImporter that makes symbols.
#include "import/globals.h"

#include "target/target.h"

#include <llvm/BinaryFormat/ELF.h>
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
  if (global.hasCommonLinkage())
    return Linkage::Common;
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

std::string groupOf(const llvm::GlobalValue &global) {
  const llvm::Comdat *comdat = global.getComdat();
  if (!comdat || comdat->getSelectionKind() == llvm::Comdat::NoDeduplicate)
    return {};
  if (comdat->getSelectionKind() != llvm::Comdat::Any)
    refuse("the selection kind of comdat '" + comdat->getName() + "'");
  return comdat->getName().str();
}

bool hasFlag(const llvm::Module &module, const char *name) {
  llvm::Metadata *flag = module.getModuleFlag(name);
  const auto *number = llvm::mdconst::dyn_extract_or_null<llvm::ConstantInt>(flag);
  return flag && !(number && number->isZero());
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

bool isIndirectDestination(const llvm::BasicBlock &block) {
  return llvm::any_of(block.users(), llvm::IsaPred<llvm::IndirectBrInst>);
}

int64_t blockNumberOf(const llvm::BasicBlock &block) { return int64_t{block.getNumber()} + 1; }

GlobalImporter::GlobalImporter(const llvm::Module &source, const Target &target, TypeImporter &types,
                               bool isPositionIndependent, Module &module)
    : source_(source), types_(types), isPositionIndependent_(isPositionIndependent), module_(module) {
  checkModule();
  module_.assembly = source.getModuleInlineAsm();
  module.sourceName = source.getSourceFileName();
  module.needsExecutableStack = source.getFunction("llvm.init.trampoline") != nullptr;
  if (const llvm::NamedMDNode *producers = source.getNamedMetadata("llvm.ident"))
    for (const llvm::MDNode *producer : producers->operands())
      if (producer->getNumOperands() == 1)
        if (const auto *name = llvm::dyn_cast_if_present<llvm::MDString>(producer->getOperand(0)))
          module.producers.push_back(name->getString().str());

  const size_t count = source.size() + source.global_size() + source.alias_size() + source.ifunc_size();
  module.symbols.reserve(count);
  symbols_.reserve(count);
  if (const unsigned bits = types.layout().getPointerSizeInBits(); bits < types.pointer().bits())
    module.pointerBits = bits;
  if (target.machine().bank.addressSpace != 0)
    placeInBank(target);
  for (const llvm::GlobalValue &global : source.global_values())
    if (!isSpecial(global) && !bankAddresses_.contains(&global))
      declare(global);
  for (const llvm::Function &function : source)
    declareBlockAddresses(function);
  for (const llvm::GlobalAlias &alias : source.aliases())
    defineAlias(alias, *alias.getAliasee());
  for (const llvm::GlobalIFunc &function : source.ifuncs())
    defineAlias(function, *function.getResolver());
  for (const llvm::GlobalVariable &variable : source.globals()) {
    if (isSpecial(variable))
      readSpecialVariable(variable);
    else if (!variable.isDeclarationForLinker() && !bankAddresses_.contains(&variable))
      defineVariable(variable);
  }
  if (!bankAddresses_.empty())
    defineBankImage();
}

void GlobalImporter::checkModule() const {
  if (source_.getCodeModel().value_or(llvm::CodeModel::Small) != llvm::CodeModel::Small)
    refuse("a code model other than small");
  for (const char *name :
       {"kcfi", "override-stack-alignment", "stack-protector-guard", "stack-protector-guard-reg",
        "stack-protector-guard-offset", "stack-protector-guard-symbol"})
    if (hasFlag(source_, name))
      refuse(llvm::Twine("module flag ") + name);
  for (const char *name : {"llvm.linker.options", "llvm.dependent-libraries"})
    if (const llvm::NamedMDNode *list = source_.getNamedMetadata(name); list && list->getNumOperands() != 0)
      refuse(llvm::Twine("metadata ") + name);
}

void GlobalImporter::noteProtections(const Machine &machine) {
  marksBranchTargets_ = hasFlag(source_, "cf-protection-branch");
  const uint32_t bits = (marksBranchTargets_ ? 1 : 0) | (hasFlag(source_, "cf-protection-return") ? 2 : 0);
  if (bits == 0)
    return;
  if (machine.protectionProperty == 0 || machine.branchMark == noForm)
    refuse("control-flow protection on this target");
  const uint32_t alignment = machine.pointer.bytes(), propertyBytes = llvm::alignTo(12, alignment);
  const uint32_t words[] = {4,
                            propertyBytes,
                            llvm::ELF::NT_GNU_PROPERTY_TYPE_0,
                            'G' | 'N' << 8 | 'U' << 16,
                            machine.protectionProperty,
                            4,
                            bits};
  Variable note{
      .symbol = SymbolId::global(module_.symbols.size()), .size = 16 + propertyBytes, .isConstant = true};
  for (const uint32_t word : words)
    for (unsigned shift = 0; shift < 32; shift += 8)
      note.bytes.push_back(word >> shift);
  module_.variables.push_back(std::move(note));
  module_.symbols.push_back({.name = "gnu.property",
                             .kind = Symbol::Kind::Variable,
                             .linkage = Linkage::Private,
                             .isDefined = true,
                             .alignment = alignment,
                             .section = ".note.gnu.property"});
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
  // An absolute symbol is at no fixed distance from code that may move.
  symbol.isPreemptible = !global.isDSOLocal() || (isPositionIndependent_ && global.isAbsoluteSymbolRef());
  if (const auto *variable = llvm::dyn_cast<llvm::GlobalVariable>(&global)) {
    symbol.alignment = narrowAlignment(symbol.isDefined ? types_.layout().getPreferredAlign(variable)
                                                        : variable->getAlign().valueOrOne(),
                                       global);
    if (variable->getCodeModel() == llvm::CodeModel::Large)
      refuse("the large code model of '" + global.getName() + "'");
    if (variable->hasImplicitSection())
      refuse("the section attributes of '" + global.getName() + "'");
  } else if (const auto *function = llvm::dyn_cast<llvm::Function>(&global)) {
    symbol.alignment = narrowAlignment(function->getAlign().valueOrOne(), global);
  }
  if (symbol.isDefined && llvm::isa<llvm::GlobalObject>(global)) {
    symbol.section = global.getSection();
    symbol.group = groupOf(global);
  }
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
  if (isPositionIndependent_ && source_.getPIELevel() == llvm::PIELevel::Default)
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
    if (!block.hasAddressTaken())
      continue;
    LinkerValue &address = blockAddresses_[&block];
    if (function.isDeclarationForLinker() || !isIndirectDestination(block)) {
      address.symbol = owner;
    } else if (usesNumbers) {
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
  Symbol &symbol = module_.symbols[symbolOf(alias).index()];
  symbol.aliasee = value->symbol;
  symbol.aliaseeOffset = value->addend;
}

void GlobalImporter::readSpecialVariable(const llvm::GlobalVariable &variable) {
  const llvm::StringRef name = variable.getName();
  if (!variable.hasInitializer())
    return;
  if (name == "llvm.used") {
    for (const llvm::Value *used : variable.getInitializer()->operand_values())
      if (const auto *global = llvm::dyn_cast<llvm::GlobalValue>(used->stripPointerCasts());
          global && symbols_.contains(global))
        module_.symbols[symbolOf(*global).index()].isRetained = true;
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
                        key ? groupOf(*key) : ""});
    }
  } else if (name != "llvm.compiler.used" && variable.getSection() != "llvm.metadata") {
    refuse("the special variable " + name);
  }
}

} // namespace pleat

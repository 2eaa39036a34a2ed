#include "import/module_facts.h"

#include "import/types.h"
#include "settings/module_settings.h"

#include <llvm/BinaryFormat/ELF.h>
#include <llvm/IR/Module.h>
#include <llvm/TargetParser/Host.h>

namespace pleat {
namespace {

bool hasFlag(const llvm::Module &module, const char *name) {
  const std::string value = moduleFlag(module, name);
  return !value.empty() && value != "0";
}

std::vector<std::string> stringsOf(const llvm::Module &module, const char *listName) {
  std::vector<std::string> strings;
  if (const llvm::NamedMDNode *list = module.getNamedMetadata(listName))
    for (const llvm::MDNode *entry : list->operands())
      if (entry->getNumOperands() == 1)
        if (const auto *text = llvm::dyn_cast_if_present<llvm::MDString>(entry->getOperand(0)))
          strings.push_back(text->getString().str());
  return strings;
}

uint8_t elfAbiOf(const llvm::Triple &triple) {
  switch (triple.getOS()) {
  case llvm::Triple::FreeBSD: return llvm::ELF::ELFOSABI_FREEBSD;
  case llvm::Triple::OpenBSD: return llvm::ELF::ELFOSABI_OPENBSD;
  case llvm::Triple::Solaris: return llvm::ELF::ELFOSABI_SOLARIS;
  case llvm::Triple::HermitCore: return llvm::ELF::ELFOSABI_STANDALONE;
  default: return llvm::ELF::ELFOSABI_NONE;
  }
}

} // namespace

llvm::Triple tripleOf(const llvm::Module &source, const ImportOptions &options) {
  const std::string &name = options.triple.empty() ? source.getTargetTriple().str() : options.triple;
  return llvm::Triple(llvm::Triple::normalize(name.empty() ? llvm::sys::getDefaultTargetTriple() : name));
}

void readModuleFacts(const llvm::Module &source, const Target &target, const ImportOptions &options,
                     const llvm::Triple &triple, Module &module) {
  module.sourceName = source.getSourceFileName();
  module.producers = stringsOf(source, "llvm.ident");
  module.commandLines = stringsOf(source, "llvm.commandline");
  module.assembly = source.getModuleInlineAsm();
  if (options.assemblyIsInOtherDialect && !module.assembly.empty())
    module.assembly.insert(0, std::string(target.text(target.assemblySyntax().otherDialect)) + '\n');
  module.needsExecutableStack = source.getFunction("llvm.init.trampoline") && !options.forbidsExecutableStack;
  module.isForExecutable = hasFlag(source, "PIE Level");
  module.bindsLibraryEagerly = hasFlag(source, "RtLibUseGOT");
  module.usesThreadDescriptors = options.usesThreadDescriptors || triple.hasDefaultTLSDESC();
  module.elfAbi = elfAbiOf(triple);
}

bool addProtectionNote(const llvm::Module &source, const Machine &machine, Module &module) {
  const bool marksBranchTargets = hasFlag(source, "cf-protection-branch");
  const uint32_t bits = (marksBranchTargets ? 1 : 0) | (hasFlag(source, "cf-protection-return") ? 2 : 0);
  if (bits == 0)
    return false;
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
      .symbol = SymbolId::global(module.symbols.size()), .size = 16 + propertyBytes, .isConstant = true};
  for (const uint32_t word : words)
    for (unsigned shift = 0; shift < 32; shift += 8)
      note.bytes.push_back(word >> shift);
  module.variables.push_back(std::move(note));
  module.symbols.push_back({.name = "gnu.property",
                            .kind = Symbol::Kind::Variable,
                            .linkage = Linkage::Private,
                            .isDefined = true,
                            .alignment = alignment,
                            .section = ".note.gnu.property"});
  return marksBranchTargets;
}

} // namespace pleat

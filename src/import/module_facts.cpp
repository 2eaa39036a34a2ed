#include "import/module_facts.h"

#include "ir/error.h"
#include "read/module_flags.h"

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

void readModuleFacts(const llvm::Module &source, const ImportOptions &options, const llvm::Triple &triple,
                     Module &module) {
  module.sourceName = source.getSourceFileName();
  module.producers = stringsOf(source, "llvm.ident");
  module.commandLines = stringsOf(source, "llvm.commandline");
  module.assembly = source.getModuleInlineAsm();
  module.needsExecutableStack = source.getFunction("llvm.init.trampoline") && !options.forbidsExecutableStack;
  module.isForExecutable = hasFlag(source, "PIE Level");
  module.mayLieAnywhere = options.hasMediumCodeModel ||
                          moduleFlag(source, "Code Model") == std::to_string(llvm::CodeModel::Medium);
  module.bindsLibraryEagerly = hasFlag(source, "RtLibUseGOT");
  module.usesThreadDescriptors = options.usesThreadDescriptors || triple.hasDefaultTLSDESC();
  module.marksBranchTargets = hasFlag(source, "cf-protection-branch");
  module.protectsReturns = hasFlag(source, "cf-protection-return");
  module.system = llvm::Triple::getOSTypeName(triple.getOS());
  module.elfAbi = elfAbiOf(triple);
  module.abi = moduleFlag(source, "target-abi");
  if (module.abi.empty())
    module.abi = options.abi;
  else if (!options.abi.empty() && options.abi != module.abi)
    throw CompileError("the module is for the ABI " + module.abi + ", not for " + options.abi);
}

} // namespace pleat

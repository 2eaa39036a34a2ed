// The part of GlobalImporter that lays out the target's bank. It holds the variables of one module, so their
// addresses are plain numbers, and their contents are one variable for the loader to copy.
#include "import/globals.h"
#include "ir/error.h"
#include "target/target.h"

#include <llvm/IR/Module.h>

namespace pleat {

void GlobalImporter::placeInBank(const Target &target) {
  const Bank &bank = target.machine().bank;
  const std::string name(target.text(bank.name));
  const uint64_t reach = llvm::maxUIntN(types_.layout().getPointerSizeInBits(bank.addressSpace));
  uint64_t end = bank.row.bytes(); // No variable is at the null pointer.
  for (const llvm::GlobalVariable &variable : source_.globals()) {
    if (variable.getAddressSpace() != bank.addressSpace)
      continue;
    if (variable.isDeclarationForLinker() || variable.isThreadLocal())
      refuse("'" + variable.getName() + "', in the " + name + ", is thread-local or defined elsewhere");
    const uint64_t size = std::max<uint64_t>(types_.strideOf(variable.getValueType()), 1);
    const uint64_t start =
        llvm::alignTo(end, std::max<uint64_t>(types_.layout().getPreferredAlign(&variable).value(),
                                              size < bank.row.bytes() ? 1 : bank.row.bytes()));
    end = llvm::SaturatingAdd(start, size);
    if (end > std::min(bank.bytes(), reach))
      throw CompileError("out of " + name + ": '" + variable.getName().str() + "' would end at byte " +
                         std::to_string(end) +
                         (end > bank.bytes() ? ", but it has " + std::to_string(bank.bytes())
                                             : ", which the module's pointers cannot reach"));
    bankAddresses_[&variable] = start;
    module_.bankBytes = llvm::alignTo(end, bank.row.bytes());
  }
}

void GlobalImporter::defineBankImage() {
  module_.bankImage = SymbolId::global(module_.symbols.size());
  module_.symbols.push_back(
      {.name = "__bank_image", .kind = Symbol::Kind::Variable, .isDefined = true, .alignment = 8});
  Variable image{.symbol = module_.bankImage, .size = module_.bankBytes};
  for (const llvm::GlobalVariable &variable : source_.globals())
    if (const auto found = bankAddresses_.find(&variable); found != bankAddresses_.end())
      write(*variable.getInitializer(), found->second, image);
  module_.variables.push_back(std::move(image));
}

} // namespace pleat

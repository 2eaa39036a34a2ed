#include "bank/variables.h"

#include "ir/error.h"

#include <llvm/Support/MathExtras.h>

namespace pleat {

uint64_t BankVariables::place(std::string_view name, uint64_t size, uint64_t alignment,
                              unsigned pointerBits) {
  const uint64_t row = bank_.row.bytes();
  const uint64_t start = llvm::alignTo(end_, std::max(alignment, size < row ? 1 : row));
  end_ = llvm::SaturatingAdd(start, std::max<uint64_t>(size, 1));
  if (end_ > std::min(bank_.bytes(), llvm::maxUIntN(pointerBits)))
    throw CompileError("out of " + bankName_ + ": '" + std::string(name) + "' would end at byte " +
                       std::to_string(end_) +
                       (end_ > bank_.bytes() ? ", but it has " + std::to_string(bank_.bytes())
                                             : ", which the module's pointers cannot reach"));
  return start;
}

void BankVariables::addImage(Variable contents, Module &module) const {
  if (end_ == bank_.row.bytes())
    return;
  contents.size = module.bankBytes = llvm::alignTo(end_, bank_.row.bytes());
  contents.symbol = module.bankImage = SymbolId::global(module.symbols.size());
  module.symbols.push_back(
      {.name = "__bank_image", .kind = Symbol::Kind::Variable, .isDefined = true, .alignment = 8});
  module.variables.push_back(std::move(contents));
}

} // namespace pleat

#include "read/text_of.h"

#include <llvm/IR/DerivedTypes.h>
#include <llvm/IR/Value.h>
#include <llvm/Support/raw_ostream.h>

namespace pleat {

std::string textOf(const llvm::Type &type) {
  // LLVM would print its address, which differs from run to run.
  if (const auto *structure = llvm::dyn_cast<llvm::StructType>(&type);
      structure && !structure->isLiteral() && !structure->hasName())
    return "{...}";
  std::string text;
  llvm::raw_string_ostream out(text);
  type.print(out, /*IsForDebug=*/false, /*NoDetails=*/true);
  return text;
}

std::string textOf(const llvm::Value &value) {
  std::string text;
  llvm::raw_string_ostream out(text);
  value.printAsOperand(out);
  return text;
}

} // namespace pleat

#include "read/module_flags.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Constants.h>

namespace pleat {
namespace {

std::string flagText(const llvm::Metadata *value) {
  if (const auto *number = llvm::mdconst::dyn_extract_or_null<llvm::ConstantInt>(value))
    return llvm::toString(number->getValue(), 10, /*Signed=*/false);
  const auto *text = llvm::dyn_cast_if_present<llvm::MDString>(value);
  return text ? text->getString().str() : "on";
}

} // namespace

void forEachModuleFlag(const llvm::Module &module,
                       llvm::function_ref<void(llvm::StringRef, std::string)> visit) {
  if (const llvm::NamedMDNode *flags = module.getModuleFlagsMetadata())
    for (const llvm::MDNode *flag : flags->operands())
      if (flag->getNumOperands() == 3)
        if (const auto *name = llvm::dyn_cast_if_present<llvm::MDString>(flag->getOperand(1)))
          visit(name->getString(), flagText(flag->getOperand(2).get()));
}

std::string moduleFlag(const llvm::Module &module, llvm::StringRef name) {
  std::string text;
  forEachModuleFlag(module, [&](llvm::StringRef each, std::string value) {
    if (each == name)
      text = std::move(value);
  });
  return text;
}

} // namespace pleat

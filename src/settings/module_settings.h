// Refuses the settings of a module, and of its functions and variables, that the target's table refuses.
#pragma once

#include "target/target.h"

#include <llvm/ADT/SmallVector.h>
#include <llvm/IR/Attributes.h>

namespace llvm {
class GlobalValue;
class Module;
class Triple;
} // namespace llvm

namespace pleat {

void checkTriple(const Target &target, const llvm::Triple &triple);

/// Each check throws CompileError for a setting that is refused.
class SettingChecker {
public:
  /// Checks the module's flags and its named metadata.
  SettingChecker(const Target &target, const llvm::Module &module);

  /// Checks a global's properties, and a variable's attributes.
  void checkGlobal(const llvm::GlobalValue &global) const;
  /// Checks the attributes of a function that is being compiled.
  void checkDefinition(llvm::AttributeSet attributes) const;
  /// Checks the function attributes of a call, or of its callee.
  void checkCall(llvm::AttributeSet attributes) const;
  void checkParameter(llvm::Attribute attribute);

  /// The kinds of metadata that nothing may have attached, as the module's context numbers them.
  llvm::ArrayRef<unsigned> refusedMetadata() const { return refusedMetadata_; }
  void checkMetadata(const auto &owner) const {
    for (size_t index = 0; index < refusedMetadata_.size(); ++index)
      if (owner.hasMetadata(refusedMetadata_[index]))
        refuseMetadata(index);
  }

private:
  [[noreturn]] void refuseMetadata(size_t index) const;

  const Target &target_;
  llvm::SmallVector<unsigned, 2> refusedMetadata_;
  llvm::SmallVector<llvm::StringRef, 2> refusedMetadataNames_;
  llvm::SmallVector<llvm::StringRef, 2> refusedAtCalls_;
  std::array<bool, llvm::Attribute::EndAttrKinds> isCheckedParameterAttribute_{};
};

} // namespace pleat

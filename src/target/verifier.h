// What the verifiers that know the target share.
#pragma once

#include "ir/verifier.h"
#include "target/verify.h"

namespace pleat {

class TargetVerifier : public Verifier {
public:
  TargetVerifier(const Function &function, const Module &module, const Target &target)
      : Verifier(function, module), target_(target) {}

protected:
  std::string_view nameOf(Op op) const final {
    return isGeneric(op) ? infoOf(op).spelling : target_.text(target_.form(op).name);
  }
  bool hasFeatures(FeatureSet features) const { return (features & ~function_.attributes.features) == 0; }
  /// Checks the statement's slots and operands against each other.
  const InlineAssembly &checkedAssembly(AssemblyId id) const;

  const Target &target_;
};

void verifyMachineCode(const Function &function, const Module &module, const Target &target);

} // namespace pleat

#pragma once

#include "ir/print.h"
#include "target/target.h"

namespace pleat {

/// The names that a target's description gives, for the IR printer.
class DescribedNames final : public TargetNames {
public:
  explicit DescribedNames(const Target &target) : target_(target) {}

  std::string formName(Op form) const override { return std::string(target_.text(target_.form(form).name)); }
  std::string registerName(Register reg) const override {
    return std::string(target_.text(target_.texts[target_.info(reg).names.first]));
  }

private:
  const Target &target_;
};

} // namespace pleat

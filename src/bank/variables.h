// The bank holds the variables of one module, so their addresses are plain numbers, and their contents are
// one image that the loader copies there.
#pragma once

#include "target/target.h"

namespace pleat {

class BankVariables {
public:
  explicit BankVariables(const Bank &bank, std::string_view bankName) : bank_(bank), bankName_(bankName) {}

  /// Gives the next variable its address, or throws CompileError. `pointerBits` limits how far that may be.
  uint64_t place(std::string_view name, uint64_t size, uint64_t alignment, unsigned pointerBits);
  /// Adds the variable `__bank_image` to the module, if any has been placed. `contents` lacks only its symbol
  /// and its size.
  void addImage(Variable contents, Module &module) const;

private:
  const Bank &bank_;
  const std::string bankName_;
  uint64_t end_ = bank_.row.bytes(); ///< No variable is at the null pointer.
};

} // namespace pleat

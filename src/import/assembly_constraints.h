// Settles how each operand of an inline assembly statement is passed, from its constraints. It makes no code.
#pragma once

#include "import/globals.h"
#include "read/body.h"
#include "target/target.h"

#include <llvm/IR/InlineAsm.h>

namespace pleat {

class AssemblyConstraints {
public:
  enum class Kind : uint8_t { None, Register, Memory, Address, Immediate, Tied, Label };

  struct Constrained {
    llvm::InlineAsm::ConstraintInfo *info;
    const Item *argument = nullptr;
    llvm::Type *type = nullptr; ///< Of the value, which an indirect operand's argument points to.
    Kind kind = Kind::None;
    const Constraint *constraint = nullptr;
    uint8_t registerClass = noIndex;
    Register fixed = Register::None;
    Type held = {}; ///< The value's type in its register.
    unsigned tie = 0;
    LinkerValue constant = {};
    Value address = {}; ///< For the importer to fill in.
  };

  /// Throws CompileError if the constraints cannot be met.
  AssemblyConstraints(const Target &target, FeatureSet features, TypeImporter &types,
                      const GlobalImporter &globals, const Item &call, const llvm::InlineAsm &source);

  /// An aggregate in memory goes into a register as an integer, if it is small enough.
  Type valueTypeOf(const Constrained &item) const;
  /// The type itself if the class holds it, else the narrowest that has room; void if none has.
  Type holderOf(Type type, unsigned registerClass) const;
  /// The bits that each of a register's names stands for, if the description says.
  std::span<const uint32_t> nameWidthsOf(unsigned registerClass) const;

  std::vector<Constrained> items; ///< The operands, as the text numbers them.
  RegisterSet clobbered;

private:
  void listOperands(const Item &call);
  void chooseAlternative();
  bool choose(Constrained &item);
  const Constraint *constraintFor(llvm::StringRef code) const;
  bool takesNumber(Constrained &item, llvm::StringRef code) const;
  bool takesSymbol(Constrained &item) const;
  bool takesRegister(Constrained &item, llvm::StringRef code) const;
  void fixRegisters();

  const Target &target_;
  FeatureSet features_;
  TypeImporter &types_;
  const GlobalImporter &globals_;
  llvm::InlineAsm::ConstraintInfoVector constraints_;
};

} // namespace pleat

// Settles how each operand of an inline assembly statement is passed, from its constraints. It makes no code.
#pragma once

#include "lower/lowering.h"

#include <llvm/IR/InlineAsm.h>

namespace pleat {

class AssemblyConstraints {
public:
  enum class Kind : uint8_t { None, Register, Memory, Address, Immediate, Tied, Label };

  struct Operand {
    llvm::InlineAsm::ConstraintInfo *info;
    const ValueLayout *layout =
        nullptr;          ///< Of the value. The argument of an indirect operand points to that.
    Values argument = {}; ///< Its fields. A label has none, and neither has an output that is not indirect.
    Kind kind = Kind::None;
    const Constraint *constraint = nullptr;
    uint8_t registerClass = noIndex;
    Register fixed = Register::None;
    Type held = {}; ///< The value's type in its register.
    unsigned tie = 0;
    SymbolId symbol = {}; ///< With `number`, an immediate.
    int64_t number = 0;
    Value address = {}; ///< Of a memory operand, once code has been made for it.
    bool takesAnyAddress = false;
  };

  /// Throws CompileError if the constraints cannot be met.
  AssemblyConstraints(const Lowering &code, const SourceAssembly &statement,
                      std::span<const Value> arguments);

  /// An aggregate in memory goes into a register as an integer, if it is small enough.
  Type valueTypeOf(const Operand &operand) const;
  /// The type itself if the class holds it, else the narrowest that has room; void if none has.
  Type holderOf(Type type, unsigned registerClass) const;
  /// The bits that each of a register's names stands for, if the description says.
  std::span<const uint32_t> nameWidthsOf(unsigned registerClass) const;

  std::vector<Operand> operands; ///< As the text numbers them.
  RegisterSet clobbered;

private:
  void listOperands(const SourceAssembly &statement, std::span<const Value> arguments);
  void chooseAlternative();
  bool choose(Operand &operand);
  const Constraint *constraintFor(llvm::StringRef code) const;
  bool takesNumber(Operand &operand, llvm::StringRef code) const;
  bool takesSymbol(Operand &operand) const;
  bool takesRegister(Operand &operand, llvm::StringRef code) const;
  bool canReach(Register reg, Type type) const;
  void fixRegisters();

  const Lowering &code_;
  const Target &target_;
  llvm::InlineAsm::ConstraintInfoVector constraints_;
};

} // namespace pleat

// What a final instruction does that stands for no selected one. This is read from its form and its operands,
// never from the flags that a pass has given it.
#pragma once

#include "check/versions.h"

#include <llvm/ADT/DenseMap.h>

namespace pleat::check {

struct Addition {
  enum class Kind : uint8_t {
    Unknown, ///< No pass has a reason to add it.
    Nothing,
    Copy,       ///< `to` gets the low `bytes` of `from`.
    Add,        ///< `to` gets `from` plus `number`.
    And,        ///< Likewise. It serves to align the stack pointer.
    AddScratch, ///< `to` gets `from` plus the number in the scratch register, times `number`.
    ShiftRight, ///< Likewise, where no And has such an immediate.
    ShiftLeft,  ///< The second half of that.
    Load,       ///< `to` gets `bytes` bytes from the address.
    Store,      ///< The low `bytes` of `from` go to the address.
    Constant,   ///< `to` gets a value that depends on no register, but perhaps for an address in the frame.
    StoreConstant, ///< Such a value goes to the address, as `bytes` bytes.
    Clean,         ///< Machine::cleanRegisters.
  };
  Kind kind = Kind::Unknown;
  uint32_t bytes = 0;
  Register to = Register::None, from = Register::None;
  Register base = Register::None; ///< If set, it has an address, which is this plus `number`.
  int64_t number = 0;
  int64_t stackChange = 0; ///< What a push or a pop adds to the stack pointer.
  StateSet writes = 0;
  bool isNumber = false; ///< A Constant is just `number`.
};

/// What the target's tables say of the forms that passes add.
class FormRoles {
public:
  explicit FormRoles(const Target &target);

  Addition decode(const Function &function, const Node &node) const;
  /// The states that conditions test.
  StateSet conditionStates() const { return conditionStates_; }

private:
  struct Role {
    Addition::Kind kind = Addition::Kind::Unknown;
    uint32_t bytes = 0;
    bool subtracts = false;
  };

  void addRole(Op form, Addition::Kind kind, uint32_t bytes = 0);
  void addArithmetic(Op operation, Addition::Kind kind);
  void addScratchArithmetic();
  Addition decodeScratchSum(const Form &form, std::span<const Value> slots, bool subtracts) const;
  Addition decodeProbe(const InlineAssembly &assembly) const;

  const Target &target_;
  llvm::DenseMap<unsigned, Role> roles_;
  StateSet conditionStates_ = 0;
};

} // namespace pleat::check

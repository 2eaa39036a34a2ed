// What a target does in C++ because its description cannot say it. A regular machine needs none of this.
#pragma once

#include "target/machine.h"

#include <string>

namespace pleat {

/// One instruction of a laid-out function, as hooks see it.
struct Instruction {
  const Target &target;
  const Function &function;
  const Node &node;
  const Form &form;
  const Value *slots;

  Instruction(const Target &itsTarget, const Function &itsFunction, const Node &itsNode, const Form &itsForm)
      : target(itsTarget), function(itsFunction), node(itsNode), form(itsForm),
        slots(function.values.data() + node.operands.first) {}

  std::span<const Operand> operands() const { return form.operands.of(target.operands); }
  /// The form's `hookEncoding`.
  std::span<const uint32_t> encoding() const { return form.encoding.of(target.numbers); }
  static unsigned slotOf(const Operand &operand) {
    return operand.inputSlot != noIndex ? operand.inputSlot : operand.outputSlot;
  }

  /// The slot must hold a register.
  const RegisterInfo &registerAt(unsigned slot) const { return target.info(slots[slot].asRegister()); }
  const Condition &conditionAt(unsigned slot) const { return target.conditions[slots[slot].asLiteral()]; }
  /// For an immediate, a label or an anchor: how it names a symbol, or null if it names none.
  const Reference *referenceAt(unsigned slot) const {
    const Value value = slots[slot];
    return value.isNode() && function[value].op == Op::Reference ? &target.references[function[value].flags]
                                                                 : nullptr;
  }
  /// The slot must hold a Constant.
  int64_t numberAt(unsigned slot) const { return function[slots[slot]].immediate; }

  /// Of the address. With an anchor the displacement goes into the relocation, and the field stays zero.
  int32_t displacement() const { return node.offset(); }
  unsigned scaleLog2() const { return node.scaleLog2(); }
};

/// Little-endian bytes of an instruction that are left zero, for a label or a Reference.
struct SymbolField {
  uint8_t slot;   ///< That holds the label, the immediate or the anchor.
  uint8_t offset; ///< From the start of the instruction.
  uint8_t bytes;
  uint8_t origin;      ///< A distance counts from this far into the instruction.
  uint32_t relocation; ///< If not 0, it takes the place of the Reference's own.
};

struct SymbolFields {
  unsigned count = 0;
  SymbolField fields[2];

  void add(const SymbolField &field) {
    assert(count < std::size(fields));
    fields[count++] = field;
  }
};

/// Hooks have no state, so threads share them.
class Hooks {
public:
  /// `encode` may write this many bytes, even beyond the end of the instruction.
  static constexpr unsigned encodingRoom = 32;

  /// Writes the instruction and returns its size. Reports a field for each label and each Reference.
  virtual unsigned encode(const Instruction &instruction, uint8_t *bytes, SymbolFields &fields) const = 0;
  /// Fills the bytes with instructions that do nothing.
  virtual void fillWithNops(std::span<uint8_t> bytes) const = 0;

  /// Appends the instruction's address operand. `displacement` is the text of the anchor with all offsets
  /// added, or else of the number; it is empty for 0.
  virtual void printAddress(const Instruction &instruction, std::string_view displacement,
                            std::string &text) const = 0;
  /// What precedes an immediate operand in assembly. Registers are printed just as they are named.
  virtual std::string_view immediatePrefix() const = 0;

  struct Translation {
    std::string text;
    unsigned accessedBytes = 0; ///< The size of its memory operand, if the original stated one.
    bool allowsSymbolAsImmediate = true;
  };
  /// Rewrites an instruction from the target's other dialect of assembly.
  virtual Translation fromOtherDialect(const Target &, std::string_view instruction) const {
    return {std::string(instruction)};
  }
  /// Rewrites a register, an immediate or an address for that dialect.
  virtual std::string toOtherDialect(std::string_view operand) const { return std::string(operand); }

protected:
  ~Hooks() = default;
};

/// The hooks that Machine::hooks names, or null if it names none. Throws CompileError for an unknown name.
/// The list of them is in targets/hooks.cpp.
const Hooks *hooksOf(const Target &target);

} // namespace pleat

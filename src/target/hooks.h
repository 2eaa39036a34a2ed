// The few things that a target may do in C++, because its description cannot say them. A regular machine
// needs none. One that only spells its addresses in an unusual way has this, and nothing more:
//
//   constexpr Hooks hooks{.printAddress = printPostIncrement};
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
  /// The form's `hookEncoding`, or else its fixed bits, a byte each.
  std::span<const uint32_t> encoding() const { return form.encoding.of(target.numbers); }
  static unsigned slotOf(const Operand &operand) {
    return operand.inputSlot != noIndex ? operand.inputSlot : operand.outputSlot;
  }

  /// The slot must hold a register.
  const RegisterInfo &registerAt(unsigned slot) const { return target.info(slots[slot].asRegister()); }
  const Condition &conditionAt(unsigned slot) const { return target.conditions[slots[slot].asLiteral()]; }
  /// How the immediate, label or anchor in this slot names a symbol, or null if it names none.
  const Reference *referenceAt(unsigned slot) const {
    const Value value = slots[slot];
    return value.isNode() && function[value].op == Op::Reference ? &target.references[function[value].flags]
                                                                 : nullptr;
  }
  /// The slot must hold a Constant.
  int64_t numberAt(unsigned slot) const { return function[slots[slot]].immediate; }

  /// The address's displacement. If the address names a symbol, this goes into the relocation's addend
  /// instead of the instruction's field.
  int32_t displacement() const { return node.offset(); }
  unsigned scaleLog2() const { return node.scaleLog2(); }
};

/// Little-endian bytes of an instruction that are left zero, for a label or a Reference.
struct SymbolField {
  uint8_t slot;   ///< The slot that holds the label, the immediate or the anchor.
  uint8_t offset; ///< From the start of the instruction.
  uint8_t bytes;
  uint8_t origin;      ///< A distance counts from this far into the instruction.
  uint32_t relocation; ///< If not 0, this relocation type replaces the Reference's own.
};

struct SymbolFields {
  unsigned count = 0;
  SymbolField fields[2];

  void add(const SymbolField &field) {
    assert(count < std::size(fields));
    fields[count++] = field;
  }
};

/// A target sets only the hooks that it needs. Each is independent of the others, and one that is null leaves
/// the work to the description. They have no state, so threads share them.
struct Hooks {
  /// `encode` may write this many bytes, even beyond the end of the instruction.
  static constexpr unsigned encodingRoom = 32;

  /// Writes an instruction whose form has a `hookEncoding`, and returns its size. It reports a field for each
  /// label and each Reference. Forms with a `bits<N> encoding` never come here.
  unsigned (*encode)(const Instruction &instruction, uint8_t *bytes, SymbolFields &fields) = nullptr;
  /// The bytes of the longest instruction that does nothing and fits in `room`; empty if none fits. The
  /// default is the description's `paddingAssembly`.
  std::string_view (*longestNop)(size_t room) = nullptr;

  /// Appends the instruction's address operand. `displacement` is the text of the symbol with all offsets
  /// added, or else of the number. The default follows the description's `addressSyntax`.
  void (*printAddress)(const Instruction &instruction, std::string_view displacement,
                       std::string &text) = nullptr;
  /// What precedes every immediate operand in assembly, besides what the instruction's syntax has.
  std::string_view immediatePrefix = {};
  /// The number that an immediate of this kind stands for when assembly has `written`. The default is that
  /// number itself. The result is checked against the kind's range.
  int64_t (*readImmediate)(const ImmediateKind &kind, int64_t written) = nullptr;

  /// An instruction in the description's own dialect of assembly.
  struct Translation {
    std::string text;
    unsigned accessedBytes = 0; ///< The size of its memory operand, if the original stated one.
    bool allowsSymbolAsImmediate = true;
  };
  /// Rewrites an instruction from the description's `otherDialect`. By default that dialect is refused.
  Translation (*fromOtherDialect)(const Target &target, std::string_view instruction) = nullptr;
  /// Rewrites a register, an immediate or an address for that dialect. By default it stays as it is.
  std::string (*toOtherDialect)(std::string_view operand) = nullptr;
};

/// The hooks that the Target was given, or else those that its description names; all are null if it names
/// none. Throws CompileError for a name that targets/hooks.cpp does not list.
const Hooks &hooksOf(const Target &target);

} // namespace pleat

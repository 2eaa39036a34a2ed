// Makes one machine instruction from a Request. On the way it may change to a related form: one that takes
// the inputs in a better order, one that works under a mask, or one with a memory operand.
#pragma once

#include "select/addresses.h"
#include "target/machine.h"

#include <optional>

namespace pleat {

/// An instruction that is about to be made.
struct Request {
  static constexpr unsigned maxOperands = 12;

  Op form = noForm;
  /// One for each of the form's operands. Registers and addresses are still generic values here.
  std::array<Value, maxOperands> inputs = {};
  uint32_t foldable = 0;               ///< A bit for each operand that may come straight from memory.
  Value result = {};                   ///< The node to overwrite, if any.
  uint8_t resultSlot = noIndex;        ///< The output that is the result.
  std::optional<Address> address = {}; ///< Set if the address is matched already.
  std::span<const Value> pairs = {}; ///< Of a register and its value, for a call or a return; see machine.h.
  uint16_t flags = 0;                ///< Of MachineFlags.
  bool takesOpposite = false;        ///< Its condition is the opposite of the comparison in `inputs`.
  Access access = {};                ///< The instruction keeps it if it loads or stores.

  /// Changes to a form that does the same with its inputs in another order.
  void reorder(const Variant &variant);
};

class InstructionBuilder : SelectorPart {
public:
  using SelectorPart::SelectorPart;

  /// Adds the instruction to the group, after those that compute its blockless inputs and its condition.
  /// Returns the value of the wanted output.
  Value build(Request &request);
  /// Overwrites `node` with an instruction that has one output and one input, such as a Move, and adds it to
  /// the group.
  Value addPseudo(Op op, Value node, Value output, Value input);

private:
  void chooseVariant(Request &request) const;
  unsigned bitsReadOf(const Request &request, const Operand &operand, unsigned resultBits) const;
  Value registerOperand(const Form &form, const Operand &operand, Value input, unsigned readBits);
  Value immediateOperand(const Operand &operand, Value constant);
};

} // namespace pleat

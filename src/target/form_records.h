// The records of a Target that describe its instructions.
#pragma once

#include "target/register_records.h"

namespace pleat {

/// One way of naming a symbol in an instruction.
struct Reference {
  Text name;
  Text prefix, suffix; ///< Around the symbol in assembly.
  uint32_t relocation;
  bool isRelative; ///< To the address of the instruction.
  bool takesOffset;
  bool namesOwnPlace; ///< Its relocations are about the instruction's address, whatever the symbol.
  /// In Target::numbers: pairs of an offset into the instruction and another relocation, for the same symbol.
  Range laterRelocations;
};
/// A bit for each of Target::references.
using ReferenceSet = uint32_t;

struct ImmediateKind {
  int64_t min, max; ///< A constant is read as unsigned if min is not negative.
  uint32_t multipleOf;
  uint8_t bits;            ///< Of its field.
  ReferenceSet references; ///< Those that may stand in for a number.
  uint8_t origin;          ///< Of a label: its distance counts from this far into the instruction.
  Range names; ///< In Target::texts. If there are any, assembly has them for its numbers, from the least up.
};

/// base + index * scale + displacement.
struct AddressMode {
  int32_t min, max; ///< Of the displacement.
  uint32_t multipleOf;
  uint32_t scales; ///< Bit n is set if an index may be scaled by 2^n. 0 if there is no index.
  bool needsBase;
  ReferenceSet alone;         ///< References that are a whole address.
  ReferenceSet withRegisters; ///< References that may be the displacement.
};

/// A test of state, which an instruction takes as an operand.
struct Condition {
  Text name;
  uint8_t encoding;
  uint8_t inverse;
};

/// An operand as the description states it, with its alternative chosen.
struct Operand {
  enum class Kind : uint8_t {
    Register,  ///< `detail` is which of the register's names the syntax uses.
    Immediate, ///< `detail` indexes Target::immediates. The slot holds a Constant or a Reference.
    Address,   ///< `detail` indexes Target::addressModes. See machine.h for its three slots.
    Condition, ///< The slot holds a literal that indexes Target::conditions.
    Label,     ///< `detail` indexes Target::immediates, for its reach. The slot holds a block's number as a
               ///< literal (from layout on), or a Reference.
  };
  Text name;
  Type type; ///< As the semantics see it. For an address, that of the access; void if there is none.
  Kind kind;
  uint8_t detail;
  uint8_t inputSlot;  ///< noIndex for a register that is only written.
  uint8_t outputSlot; ///< noIndex unless it is a register that is written.
};

/// A form that does the same with memory in place of one register operand. The two forms have the same
/// operands otherwise, in the same order.
struct Fold {
  /// A Broadcast loads one element, for a register that has it in every lane.
  enum class Kind : uint8_t { Load, Store, LoadAndStore, Broadcast };
  Op form;
  Kind kind;
  uint8_t operand;
  uint16_t bytes; ///< It accesses this many, which are the register's lowest.
  uint16_t alignment;
};

/// Another form that gives the same result from the same three registers in another order.
struct Variant {
  Op form;
  uint8_t sources[3]; ///< For each of its operands, the position of the original's that goes there.
};

/// The comparisons of a result with zero that an instruction may answer as it computes the result.
inline constexpr std::array resultTests{Op::Eq, Op::Ne, Op::SLt, Op::SGe, Op::SGt, Op::SLe};

/// An instruction with one alternative chosen for each operand.
struct Form {
  enum Property : uint16_t {
    Loads = 1 << 0,
    Stores = 1 << 1,
    HasEffects = 1 << 2, ///< More than its outputs, its stores and `writes` say.
    MayTrap = 1 << 3,
    Calls = 1 << 4,
    Jumps = 1 << 5,             ///< Always leaves: a jump or a return.
    Branches = 1 << 6,          ///< Goes to its label or on to the next instruction.
    KeepsUpperBits = 1 << 7,    ///< Its first output is not tied, yet keeps the rest of the old register.
    UsesBank = 1 << 13,         ///< What it loads or stores is in the Machine's bank.
    HasDelaySlot = 1 << 14,     ///< The next instruction runs before control leaves.
    HasForbiddenSlot = 1 << 15, ///< The next instruction must not be a jump, a branch or a call.
  };
  /// What the encoding asks of the register inputs. Each asks all that those before it do.
  enum class Registers : uint8_t {
    Any,
    Nonzero,   ///< None is the zero register.
    Distinct,  ///< The two of a branch differ.
    Ascending, ///< The first has the lower number. They commute.
  };
  /// What becomes of the result's lanes that a mask, its last operand, disables.
  enum class Masking : uint8_t { None, Merging, Zeroing };
  Text name;
  Text syntax;    ///< As in the description.
  Range operands; ///< In Target::operands.
  Range slots;    ///< In Target::slots.
  Range folds;    ///< In Target::folds.
  Range variants; ///< In Target::variants.
  Range encoding; ///< In Target::numbers: for the encoder hook, or else the fixed bits, a byte each.
  Range fields;   ///< In Target::fields.
  FeatureSet features;
  StateSet reads, writes;
  uint16_t properties;
  uint16_t cost;
  uint16_t alignment; ///< That its memory operand needs.
  uint8_t outputCount;
  uint8_t addressSlot;   ///< The first of three, or noIndex.
  uint8_t conditionSlot; ///< Or noIndex.
  uint8_t labelSlot;     ///< Or noIndex.
  uint8_t commutes[2];   ///< Two register input slots that may be exchanged, or noIndex.
  uint16_t outputBits;   ///< How much of the first output's register the form sees.
  /// If not 0, all that is zero from this bit up.
  uint16_t zeroFrom;
  /// If not 0, all it does is to zero-extend this many bits of its one input register.
  uint16_t zeroExtends;
  /// The first output is the sum of the two inputs, registers or a register and an immediate.
  bool adds;
  int8_t addsOne; ///< If not 0, it is the sum of the one input and this, 1 or -1.
  /// For each of the resultTests on the first output: the condition that equals it
  /// afterwards, or noIndex. None holds if an immediate is 0.
  std::array<uint8_t, resultTests.size()> resultConditions;
  Op arithmetic; ///< Add or Mul, if the first output is that of the two inputs, and it writes state.
  Op comparison; ///< If any, a form with the same operands and no output that leaves the same state.
  /// Its one output is zero, and it has no input.
  bool zeroes;
  Registers registers;
  bool branchesIfSame; ///< What a branch that needs distinct registers would do with the same one twice.
  Op inverse; ///< A branch without a Condition operand: the one with the same operands and opposite test.
  Op longer;  ///< The same with a label that reaches further, if any.
  Op merging, zeroing; ///< The same under a mask, if any.
  Masking masking;
  bool skipsDisabledLanes; ///< It reads its memory operand only where the mask is set.
  uint8_t broadcastLanes;  ///< If not 0, its memory operand is one element, for so many lanes.
  bool takesExtraRegisters;
  bool hasEarlyTie; ///< No other input may be in the register of a tied one.

  bool is(unsigned anyOf) const { return (properties & anyOf) != 0; }
};

/// A run of bits that an operand gives to a fixed-width encoding.
struct Field {
  enum class Part : uint8_t { Whole, Base, Index, Displacement };
  uint8_t operand;
  Part part;
  uint8_t operandBit, instructionBit, width;
};

/// What the instruction just before one of this form must not write.
struct Hazard {
  Op form;
  uint32_t slots; ///< A bit for each input slot whose register is meant.
  StateSet states;
};

} // namespace pleat

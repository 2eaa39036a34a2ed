// The records of a Target that describe its instructions.
#pragma once

#include "target/register_records.h"

namespace pleat {

/// One way of naming a symbol in an instruction, such as "name@GOTPCREL" or "%hi(name)".
struct Reference {
  Text name;
  Text prefix, suffix; ///< What assembly has before and after the symbol.
  uint32_t relocation;
  bool isRelative;    ///< It is a distance from the instruction.
  bool takesOffset;   ///< A constant may be added to the symbol.
  bool namesOwnPlace; ///< Its relocations refer to the instruction's own address, not to the symbol.
  /// In Target::numbers: pairs of an offset into the instruction and another relocation, for the same symbol.
  Range laterRelocations;
  Range variants;     ///< In Target::numbers: the relocations for a Form::relocationVariant of 1 and up.
  bool namesHighPart; ///< It names the instruction that has the high part, in place of the symbol.
  bool isRelaxable;   ///< The linker may shorten or delete the instruction; see LinkerRelaxation.
  /// For one of Machine::splitReferences: its two parts, and the form that puts the first in a register. That
  /// indexes Target::forms, continued by Target::assemblyForms.
  uint8_t high, low;
  uint32_t highForm;
};
/// A bit for each of Target::references.
using ReferenceSet = uint32_t;

/// One of the numbers of an immediate that has a decoding, sign-extended, and the field that stands for it.
struct ComputedNumber {
  int64_t number, field;
};

struct ImmediateKind {
  int64_t min, max; ///< A constant is read as unsigned if min is not negative.
  int64_t multipleOf;
  uint8_t bits;            ///< The width of its field.
  ReferenceSet references; ///< The references that may stand in for a number.
  uint8_t origin;          ///< A label's distance counts from this many bytes into the instruction.
  Range names;    ///< In Target::texts. If there are any, assembly spells the numbers so, from `min` up.
  Range computed; ///< In Target::computedNumbers, ascending. If there are any, it holds no other number.
  uint8_t
      signedLowBits;   ///< The processor reads this many low bits of the field as a signed part of their own.
  bool printsField;    ///< Assembly has the field's bits in place of the number.
  bool isComplemented; ///< The field and multipleOf are those of the number with all its bits inverted.

  /// The number whose multiple the field holds, or the reverse.
  int64_t scaledPart(int64_t number) const { return isComplemented ? ~number : number; }
};

/// base + index * scale + displacement.
struct AddressMode {
  int32_t min, max; ///< The range of the displacement.
  uint32_t multipleOf;
  uint32_t scales; ///< Bit n is set if an index may be scaled by 2^n. 0 if there is no index.
  bool needsBase;
  ReferenceSet alone;         ///< References that are a whole address.
  ReferenceSet withRegisters; ///< References that may be the displacement.
  Text syntax;                ///< If empty, the Machine's addressSyntax serves.
  bool needsIndex;
  /// If not 0, only so many low bits of the index count. They are extended before they are scaled.
  uint8_t indexBits;
  bool hasSignedIndex;
  uint8_t indexName; ///< Which of the index register's names the syntax uses.

  bool holdsDisplacement(int64_t displacement) const {
    return displacement >= min && displacement <= max && (multipleOf <= 1 || displacement % multipleOf == 0);
  }
  /// What an index register with these contents adds to the address, before it is scaled.
  uint64_t indexIn(uint64_t contents) const {
    const unsigned rest = (64 - indexBits) % 64;
    return hasSignedIndex ? static_cast<int64_t>(contents << rest) >> rest : contents << rest >> rest;
  }
};

/// A condition code, such as "ne": a test of the flags, which an instruction takes as an operand.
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
  /// Its type in the semantics or, in that type's second class, its LegalType::otherType. An address has the
  /// type that is accessed there, or void.
  Type type;
  Kind kind;
  uint8_t detail;
  uint8_t inputSlot;  ///< noIndex for a register that is only written.
  uint8_t outputSlot; ///< noIndex unless it is a register that is written.
  uint8_t readBits;   ///< If not 0, the form ignores the register above this many bits.
  /// For each of the followedWidths, so many low bits of the one result depend on no higher bit of this
  /// input.
  bool followsResult;
};
inline constexpr std::array followedWidths{8U, 16U, 32U};

/// A form that does the same with memory in place of one register operand. The two forms have the same
/// operands otherwise, in the same order.
struct Fold {
  /// A Broadcast loads one element, for a register that has it in every lane.
  enum class Kind : uint8_t { Load, Store, LoadAndStore, Broadcast };
  Op form;
  Kind kind;
  uint8_t operand;
  uint16_t bytes; ///< The size of the access, which covers the register's lowest bytes.
  uint16_t alignment;
};

/// Another form that gives the same result from the same three registers in another order.
struct Variant {
  Op form;
  uint8_t sources[3]; ///< For each of its operands, the position of that operand in the original.
};

/// Another form that does the same, with some operands in the other class that holds their type. The two have
/// their slots in the same order.
struct Twin {
  Op form;
  uint16_t slots; ///< A bit for each slot that changes its class.
};

/// A form with a shorter encoding, which does the same as another form for the operands that it can hold.
struct ShortForm {
  static constexpr unsigned maxSlots = 8;
  Op form;
  /// For each slot of the long form, the slot here that holds its operand. If that is noIndex, the operand
  /// must be 0 or the zero register.
  uint8_t slots[maxSlots];
};

/// The comparisons of a result with zero that an instruction may answer as it computes the result.
inline constexpr std::array resultTests{Op::Eq, Op::Ne, Op::SLt, Op::SGe, Op::SGt, Op::SLe};

/// An instruction with one alternative chosen for each operand.
struct Form {
  enum Property : uint16_t {
    Loads = 1 << 0,
    Stores = 1 << 1,
    HasEffects = 1 << 2, ///< It does something besides its outputs, its stores and `writes`.
    MayTrap = 1 << 3,
    Calls = 1 << 4,
    Jumps = 1 << 5,             ///< It never falls through: a jump or a return.
    Branches = 1 << 6,          ///< Goes to its label or on to the next instruction.
    KeepsUpperBits = 1 << 7,    ///< It writes only part of its first output, which is not tied to an input.
    UsesBank = 1 << 13,         ///< What it loads or stores is in the Machine's bank.
    HasDelaySlot = 1 << 14,     ///< The next instruction runs before control leaves.
    HasForbiddenSlot = 1 << 15, ///< The next instruction must not be a jump, a branch or a call.
  };
  /// What the encoding asks of the register inputs. Each value includes the demands of those before it.
  enum class Registers : uint8_t {
    Any,
    Nonzero,   ///< None is the zero register.
    Distinct,  ///< A branch's two registers differ.
    Ascending, ///< The first register has the lower number. The operands must commute.
  };
  /// What becomes of the result's lanes that a mask, its last operand, disables.
  enum class Masking : uint8_t { None, Merging, Zeroing };
  Text name;
  Text syntax;      ///< Such as "add $dst, $a, $b".
  Range operands;   ///< In Target::operands.
  Range slots;      ///< In Target::slots.
  Range folds;      ///< In Target::folds.
  Range variants;   ///< In Target::variants.
  Range twins;      ///< In Target::twins, the cheapest first.
  Range shortForms; ///< In Target::shortForms, the shortest first.
  Range fusions;    ///< In Target::numbers: the index of each of Target::fusions of which it is a part.
  Range otherModes; ///< In Target::numbers: the index of each form that does the same with another address
                    ///< mode.
  Range encoding;   ///< In Target::numbers: for the encoder hook, or else the fixed bits, a byte each.
  Range fields;     ///< In Target::fields.
  FeatureSet features;
  StateSet reads, writes;
  uint16_t properties;
  uint16_t cost;
  uint16_t alignment; ///< The alignment that its memory operand needs.
  uint8_t outputCount;
  uint8_t addressSlot;   ///< The first of the address's three slots, or noIndex.
  uint8_t conditionSlot; ///< Or noIndex.
  uint8_t labelSlot;     ///< Or noIndex.
  uint8_t commutes[2];   ///< Two register input slots that may be exchanged, or noIndex.
  uint16_t outputBits;   ///< How much of the first output's register the form sees.
  /// If not 0, those `outputBits` are zero from this bit up.
  uint16_t zeroFrom;
  /// If not 0, the form does nothing but zero-extend this many bits of its one input register.
  uint16_t zeroExtends;
  /// The first output is the sum of the two inputs, registers or a register and an immediate.
  bool adds;
  int8_t addsOne; ///< 1 for an increment, -1 for a decrement, and otherwise 0.
  /// For each of the resultTests on the first output, or on the memory that it updates: the condition that
  /// gives its answer after this instruction, or noIndex. They are not valid if an immediate is 0, as a shift
  /// by 0 sets no flags.
  std::array<uint8_t, resultTests.size()> resultConditions;
  Op arithmetic; ///< Add or Mul, if the form computes that from its two inputs and also sets flags.
  Op comparison; ///< If set, a form that sets the same flags from the same operands, and has no output.
  /// Its one output is zero, and it has no input.
  bool zeroes;
  Registers registers;
  bool branchesIfSame; ///< For a branch on Distinct registers: whether equal values take it.
  Op inverse;          ///< For a branch with no Condition operand: the form with the opposite test.
  Op longer;           ///< If set, the same instruction with a label that reaches further.
  /// If set, a form that gives the same low `wholeAgreesOn` bits from the same operands, and does not extend
  /// them.
  Op whole;
  uint8_t wholeAgreesOn;
  Op withImmediate;    ///< Shl or And, if the form only applies that to a whole register and its immediate.
  Op merging, zeroing; ///< If set, the same instruction under a mask.
  Masking masking;
  bool skipsDisabledLanes;   ///< It reads its memory operand only where the mask is set.
  uint8_t broadcastLanes;    ///< If not 0, its memory operand is one element, copied to this many lanes.
  bool isShort;              ///< It is never selected, and only stands in for other forms in the output.
  uint8_t relocationVariant; ///< If not 0, it chooses among a Reference's `variants`.
  uint16_t labelRelocation;  ///< If not 0, the relocation for its label.
  bool isEncodedByHook; ///< `encoding` holds the description's `hookEncoding`, and there are no `fields`.
  bool hasEarlyTie;     ///< A tied operand is written early, so no other input may share its register.
  bool hasRuns;         ///< Some slots have a runPosition.
  bool joinsClasses;    ///< It has operands in two classes, and is a Crossing or has twins that keep to one.

  bool is(unsigned anyOf) const { return (properties & anyOf) != 0; }
};

/// A run of bits that an operand gives to a fixed-width encoding.
struct Field {
  /// An address has the three in the middle. The last is the opposite of a condition.
  enum class Part : uint8_t { Whole, Base, Index, Displacement, Inverse };
  uint8_t operand;
  Part part;
  uint8_t operandBit, instructionBit, width;
};

/// The registers and state that the instruction just before one of this form must not write.
struct Hazard {
  Op form;
  uint32_t slots; ///< A bit for each input slot whose register is meant.
  StateSet states;
};

} // namespace pleat

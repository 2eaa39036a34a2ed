// A target as plain data: the tables that describe/ derives from a description. They lie in one block of
// bytes, which is used in place, so every record is trivially copyable and refers to others by index.
#pragma once

#include "ir/function.h"

#include <bit>
#include <optional>

namespace pleat {

/// A run of Target::characters.
struct Text : Range {};

/// A bit for each register.
class RegisterSet {
public:
  static constexpr unsigned capacity = 128;

  bool contains(Register reg) const { return (bits_ >> static_cast<unsigned>(reg) & 1) != 0; }
  void insert(Register reg) { bits_ |= Bits{1} << static_cast<unsigned>(reg); }
  void erase(Register reg) { bits_ &= ~(Bits{1} << static_cast<unsigned>(reg)); }
  bool empty() const { return bits_ == 0; }
  RegisterSet operator|(RegisterSet other) const { return other.bits_ |= bits_, other; }
  RegisterSet operator&(RegisterSet other) const { return other.bits_ &= bits_, other; }
  RegisterSet operator-(RegisterSet other) const { return other.bits_ = bits_ & ~other.bits_, other; }
  bool operator==(const RegisterSet &) const = default;

  /// A set is its own iterator, from the lowest register up.
  RegisterSet begin() const { return *this; }
  static RegisterSet end() { return {}; }
  void operator++() { bits_ &= bits_ - 1; }
  Register operator*() const {
    const auto low = static_cast<uint64_t>(bits_);
    return static_cast<Register>(low ? std::countr_zero(low)
                                     : 64 + std::countr_zero(static_cast<uint64_t>(bits_ >> 64)));
  }

private:
  __extension__ using Bits = unsigned __int128;
  Bits bits_ = 0;
};

/// A bit for each piece of state that is never allocated: flags, control words.
using StateSet = uint32_t;
/// Marks an absent index in the records below.
inline constexpr uint8_t noIndex = 0xff;
inline constexpr Op noForm = Op::Undefined;

struct Feature {
  Text name;
  FeatureSet implied;  ///< Itself, and all that it implies.
  FeatureSet unless;   ///< If there are any, it is present exactly when none of these is.
  uint32_t vectorBits; ///< If not 0, it stands for a function's wish to have no longer vectors.
};

struct Processor {
  Text name;
  FeatureSet features;
};

struct RegisterInfo {
  Range names; ///< In Target::texts: one for each width at which the syntax names it.
  uint16_t encoding;
  uint16_t dwarfNumber;
  uint8_t registerClass;
};

/// The forms that copy, load and store a value of up to `bytes` bytes. Apart from their address, `load` and
/// `store` have one operand. None changes any state.
struct Transfer {
  uint32_t bytes;
  uint32_t alignment; ///< That the memory needs.
  FeatureSet features;
  Op move, load, store;
};

/// Classes are disjoint.
struct RegisterClass {
  Text name;
  Range allocationOrder; ///< In Target::registerLists. Reserved registers are left out.
  RegisterSet members;
  /// In Target::registerLists: more registers, beside the members, that only some forms can name.
  Range extraRegisters;
  FeatureSet extraFeatures; ///< Without these they do not exist.
  Range transfers;          ///< In Target::transfers, from the smallest up.
  uint32_t bits;
  /// The registers are the top of a stack, the first being the topmost. An instruction pops its inputs and
  /// pushes its results, so between instructions every value of the class is in memory.
  bool isStack;
};

/// A type that a register class holds, in its low bits, with garbage above unless it is kept extended.
struct LegalType {
  Type type;
  uint8_t registerClass;
  bool isSignExtended; ///< Every value of the type has copies of its sign in the rest of its register.
  FeatureSet features;
  Op loadAddress; ///< The form that computes an address as this type, if any: (result, address).
};

/// One way of naming a symbol in an instruction.
struct Reference {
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
  /// If not 0, the whole register of the first output is zero from this bit up.
  uint16_t zeroFrom;
  /// If not 0, all it does is to zero-extend this many bits of its one input register.
  uint16_t zeroExtends;
  /// The first output is the sum of the two inputs, registers or a register and an immediate.
  bool adds;
  int8_t addsOne; ///< If not 0, it is the sum of the one input and this, 1 or -1.
  /// For each comparison from Eq to SLe of the first output with zero: the condition that equals it
  /// afterwards, or noIndex. None holds if an immediate is 0.
  std::array<uint8_t, 6> resultConditions;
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

/// A pattern is a tree of these, in preorder. Each matches one Value, of the given type.
struct PatternNode {
  enum class Kind : uint8_t {
    Operation, ///< Its operands' patterns follow.
    Any,       ///< Any value: it will be in a register.
    Immediate, ///< A Constant (of a vector: its element) or Reference that fits Target::immediates[detail].
    Constant,  ///< The Constant Target::constants[detail].
    Address,   ///< Any value: it will be split up by Target::addressModes[detail].
    Condition, ///< A comparison for which there is a condition rule.
    Same,      ///< The value already captured as `capture`.
  };
  Kind kind;
  uint8_t capture; ///< Where a leaf's value is kept for the steps; noIndex if they do not need it.
  Op op;
  Type type;
  uint32_t detail;
};
inline constexpr unsigned maxCaptures = 8;

struct Constant {
  Type type;
  int64_t element; ///< As in a Constant node.
  Range bytes;     ///< In Target::numbers, a byte each, if a Constant node cannot hold it.
};

struct StepArgument {
  enum class Kind : uint8_t {
    Capture,
    Step,      ///< The result of an earlier step of the rule.
    Constant,  ///< Indexes Target::constants.
    Undefined, ///< Of type Target::constants[index].type.
    Condition, ///< Indexes Target::conditions.
    Scratch,   ///< The address this far into scratchBytes of stack, which any rule may use.
    Reference, ///< The symbol being accessed, through Target::references[index].
    Output,    ///< Output slot index / maxSteps of the earlier step index % maxSteps.
  };
  Kind kind;
  uint32_t index;
};
inline constexpr unsigned scratchBytes = 32;
inline constexpr unsigned scratchAlignment = 16;

/// One instruction that a rule makes. A form has an argument for each operand that has an input slot, save
/// labels; a generic operation has one for each operand.
struct Step {
  Op op;
  uint8_t resultSlot; ///< Which of a form's outputs is the step's result; noIndex if none is.
  Type type;
  Range arguments; ///< In Target::stepArguments.
};
inline constexpr unsigned maxSteps = 32;

/// The steps run in order, with nothing between them that changes state. The last one gives the result.
struct Rule {
  Range pattern; ///< In Target::patterns. The root is an Operation, or for a constant a leaf.
  Range steps;   ///< In Target::steps.
  FeatureSet features;
  uint16_t cost;
  uint8_t condition; ///< For a condition rule: what holds after the steps if the comparison does.
  /// Whether it differs from its pattern in some rounding mode, or in the exceptions that it raises: if the
  /// pattern's comparison is quiet, and if it signals. An intrinsic is loose if it uses the environment at
  /// all.
  bool isLoose[2];
  /// The operations that the root's first two operands must have, or Alias if any will do. An Immediate leaf
  /// that takes no Reference asks for a Constant.
  Op operandOps[2];
};

enum class RuleKind : uint8_t {
  Selection, ///< Applied by the selector.
  Condition, ///< Applied by the selector to a comparison that a Condition leaf matched.
  Expansion, ///< Applied by the legalizer where no selection rule matches. All its steps are generic.
};
inline constexpr unsigned ruleKindCount = 3;

/// One way to carry out one of LLVM's intrinsics. The table is sorted by name, and then best first.
struct TargetIntrinsic {
  Text name;
  uint32_t rule;  ///< In Target::rules. The operands of its pattern's root are the parameters.
  uint8_t part;   ///< Which member of the result it gives, if that is a structure.
  bool isGeneric; ///< All its steps are, so the importer makes them.
  /// Unless noIndex, this argument is a mask for the first `maskedLanes` of the result. A disabled lane is
  /// that of the argument `otherwise`, or zero if that is noIndex.
  uint8_t mask, otherwise, maskedLanes;
};

/// Under this name the table has the forms that give an integer with the sign of each lane of a vector.
inline constexpr std::string_view signBitsIntrinsic = "signbits";
/// And under this one those that take two vectors, and for each lane its number among the lanes of both.
inline constexpr std::string_view pairLookupIntrinsic = "pairlookup";

/// A form that, with this immediate, only rearranges the bytes of one or two vector registers.
struct Permutation {
  static constexpr uint32_t zeroByte = ~0U;
  Op form;
  uint8_t inputs; ///< How many registers it reads.
  bool hasImmediate;
  int32_t immediate;
  /// In Target::numbers. For each byte of the result: which byte of the inputs, laid end to end, it is.
  Range sources;
  /// If not 0, it packs the low halves of all lanes, provided that each lane is the extension of its low
  /// half, which has this many bytes.
  uint8_t packedBytes;
  bool packsSigned;
};

/// A form that picks lanes of one vector register by the indices in another.
struct LaneLookup {
  Op form;
  uint8_t laneBytes;
  uint8_t indexShift;  ///< An index is the lane's number shifted left by this.
  uint16_t blockBytes; ///< A lane comes from the same block of this size, and is numbered within it.
  uint16_t bytes;
  bool indicesFirst; ///< Among its inputs.
  bool clears;       ///< An index of all ones gives zero.
};

/// How a symbol is reached; each has an entry in Target::symbolAccesses.
enum class SymbolClass : uint8_t {
  Absolute,
  Local,
  Preemptible,
  LocalExec,
  InitialExec,
  Dynamic,      ///< The argument for which __tls_get_addr gives a thread-local variable's address.
  LocalDynamic, ///< The argument for which it gives the address of the block that holds the variable.
  BlockOffset,  ///< The variable's offset from that address.
};

/// Where a calling convention puts values of some types.
struct PassingRule {
  Range types;     ///< In Target::types.
  Range registers; ///< In Target::registerLists. Empty if they always go on the stack.
  uint8_t counter; ///< Rules with the same counter use up each other's positions.
  bool namedOnly;  ///< Unnamed arguments skip this rule.
  bool markedOnly; ///< It takes only what is both Passing::Marked and Carried.
  Type saveType;   ///< As what a variadic function saves the registers that are left; void if it does not.
  Type carrier;    ///< Unless void, arguments and results of the other types go as bits, in this type.
};

struct VaListField {
  enum class Kind : uint8_t {
    RegisterOffset, ///< i32: the offset in the save area of parameter rule `rule`'s next register.
    StackArguments, ///< The address of the first unnamed argument on the stack.
    SaveArea,       ///< The address of the save area.
    NextArgument,   ///< The address of the first unnamed argument; the save area adjoins those on the stack.
  };
  Kind kind;
  uint8_t rule;
};

struct Convention {
  Range names;          ///< In Target::texts, as LLVM spells them: "ccc", "fastcc".
  Range parameterRules; ///< In Target::passingRules; the first that has the type applies.
  Range resultRules;
  Range vaList; ///< In Target::vaListFields.
  RegisterSet preserved;
  /// The callee restores these too, unless they hold its results; but Pleat's callers do not rely on it.
  RegisterSet alsoSaved;
  Register chainRegister = Register::None; ///< For an argument that is Passing::Chain.
  uint32_t preservedBytes; ///< If not 0, only so many low bytes of a preserved register survive a call.
  /// If any, it must hold the address of a callee that some other compiler may have made.
  Register calleeRegister = Register::None;
  bool hasCarriers; ///< Some rule has one.
  uint32_t stackSlotBytes;
  uint32_t extendedBits; ///< A narrower integer that is to be extended is extended to this width.
  bool splitsIntegers;   ///< The parts of an integer may go partly in registers and partly on the stack.
  bool returnsResultPointer;
  /// For a variadic call, this register says how many registers parameter rule `countedRule` used.
  Register countRegister;
  uint8_t countedRule;
};

/// A section that every object file has, and that an assembler would add by itself.
struct FixedSection {
  Text name;
  uint32_t type, flags, alignment;
  Range bytes; ///< In Target::numbers, a byte each.
};

/// A code by which inline assembly asks for a register or a number.
struct Constraint {
  Text code;
  Text epilogue;         ///< For an output that is not left in a register: what sets the byte $result.
  Range registers;       ///< In Target::registerLists. Empty if any of the class will do.
  Range nameWidths;      ///< In Target::numbers: the bits that each of a register's names stands for.
  uint8_t registerClass; ///< noIndex if it asks for a number.
  int64_t min, max;
};

/// A letter that changes how inline assembly prints an operand.
struct Modifier {
  enum class Kind : uint8_t {
    Name,   ///< A register's name number `number`.
    Bare,   ///< An immediate without its prefix.
    Offset, ///< An address, `number` bytes further on.
    Zero,   ///< The zero register, in place of the number 0.
  };
  char letter;
  Kind kind;
  uint8_t number;
};

/// Another way to write a word of assembly.
struct Spelling {
  enum class Kind : uint8_t { Mnemonic, Condition, Register };
  Text written, meant;
  Kind kind;
};

/// An intrinsic that is a fixed statement of inline assembly. pleat.td explains the fields.
struct AssemblyIntrinsic {
  Text name, text, constraints;
  bool usesStack, returnsTwice;
};

/// What it takes to read assembly, beyond the syntax of the forms. pleat.td explains the fields.
struct AssemblySyntax {
  Range suffixes, prefixes; ///< In Target::texts.
  Text programCounter, narrowAddressPrefix;
  Text labelExit, stackDiscard;
  Text opening, closing;
  Text ownDialect, otherDialect;
};

/// What the instruction just before one of this form must not write.
struct Hazard {
  Op form;
  uint32_t slots; ///< A bit for each input slot whose register is meant.
  StateSet states;
};

/// Where a relocation that has no addend keeps it: in these bytes at its place, as a count of units.
struct AddendField {
  uint32_t relocation, offset, bytes, unit;
};

/// A second memory, with addresses of its own from 0. A lane reaches only its own column of the rows.
struct Bank {
  Text name;
  uint32_t addressSpace; ///< As LLVM numbers it. 0 if there is no bank.
  Type row;
  uint32_t rows;
  Register stackPointer; ///< For spills. It starts at the end of the bank.

  uint64_t bytes() const { return uint64_t{rows} * row.bytes(); }
};

/// What there is only one of.
struct Machine {
  Text name;
  Range architectures;       ///< In Target::texts: the first parts of the triples that it serves.
  Range sharedArchitectures; ///< Those of them that it serves only if one of its processors is named.
  Text dataLayout;
  Text hooks;         ///< The name of its Hooks; empty if it needs none.
  Text addressSyntax; ///< For a target without hooks: "$displacement($base)".
  Text commentPrefix;
  Text assemblyHeader; ///< The lines that open an assembly file.
  Type pointer;
  uint16_t elfMachine; ///< 0 if it has no encodings.
  uint32_t elfFlags;
  /// A relocation is up to three types of a byte each, which the file holds after the symbol, last first.
  bool hasCompoundRelocations;
  /// For data: absolute and relative fields of 1, 2, 4 and 8 bytes. 0 if there is none.
  uint32_t absoluteRelocations[4], relativeRelocations[4];
  /// For debug information: a field of a pointer's size with a thread-local variable's offset in its block.
  Text threadOffsetSyntax;
  uint32_t threadOffsetRelocation, threadOffsetBias;
  uint8_t functionAlignmentLog2, loopAlignmentLog2, arrayAlignmentLog2;
  uint8_t callReference; ///< How a direct call names its callee.
  bool allowsUnalignedAccess;
  bool assemblesRelativeUnwinding; ///< The assembler takes distances in .cfi_personality and .cfi_lsda.
  bool libraryConvertsHalves;      ///< The compiler's run-time library converts to and from 16-bit floats.
  /// Every load acquires, every store releases, and an atomic instruction is a fence. Otherwise none is
  /// ordered.
  bool ordersAccesses;
  /// A module's data layout may give pointers 16 or 32 bits in memory. In registers they are zero-extended.
  bool takesNarrowPointers;
  bool hasLibrary; ///< Code may call memcpy and the functions of libgcc.
  Bank bank;
  /// If any, the state that switches lanes off. Only a form that reads it may run meanwhile.
  StateSet laneMask;

  Register stackPointer, framePointer;
  Register basePointer;           ///< For a frame that is both over-aligned and of varying size.
  Register linkRegister;          ///< None if a call pushes the return address.
  Register scratch;               ///< Reserved, if any, for offsets that no instruction can hold.
  Register exceptionRegisters[2]; ///< In which a landing pad gets the exception and its selector.
  int32_t stackGuardOffset; ///< Of the stack protector's value from the thread pointer; -1 for a variable.
  Register zero = Register::None; ///< Reserved, if any: it always reads as 0.
  uint16_t returnAddressDwarfNumber;
  uint32_t stackAlignment;
  uint32_t redZoneBytes;
  /// If not 0, a call keeps the return address and the preserved registers out of sight, and gives the callee
  /// this many bytes below its stack pointer, which code cannot change.
  uint32_t windowBytes;

  /// Forms that the passes after selection need, found by their semantics. A label form is the shortest.
  Op jump, indirectJump, call, indirectCall, ret;
  Op constantCall; ///< Of an address that is an immediate, if there is one.
  Op push, pop;    ///< Of a pointer-sized register, if the target has them.
  Op nop;
  /// If any, it must run before a call or a return once a register has held more than `cleanBytes`, unless
  /// such a value is being passed.
  Op cleanRegisters;
  uint16_t cleanBytes;
  // These two spare each compilation a walk over all the forms.
  bool hasSlots;      ///< Some form has a delay slot or a forbidden one.
  Range zeroingForms; ///< In Target::numbers: the index of each form that only zeroes a register.
  Op branchMark;      ///< Stands wherever an indirect jump or call may land, if the program asks for that.
  /// The property by which an object says that it has those marks (bit 0) and keeps a shadow stack (bit 1).
  uint32_t protectionProperty;
  /// In Target::numbers, a byte each: code that calls a function with a static chain. It has room for the two
  /// pointers at these offsets.
  Range trampoline;
  uint32_t trampolineFunctionOffset, trampolineChainOffset;
};

#define PLEAT_TARGET_TABLES(TABLE)                                                                           \
  TABLE(Machine, machines)                                                                                   \
  TABLE(char, characters)                                                                                    \
  TABLE(Text, texts)                                                                                         \
  TABLE(uint32_t, numbers)                                                                                   \
  TABLE(Type, types)                                                                                         \
  TABLE(Register, registerLists)                                                                             \
  TABLE(Feature, features)                                                                                   \
  TABLE(Processor, processors)                                                                               \
  TABLE(RegisterInfo, registers)                                                                             \
  TABLE(RegisterClass, registerClasses)                                                                      \
  TABLE(Transfer, transfers)                                                                                 \
  TABLE(LegalType, legalTypes)                                                                               \
  TABLE(Reference, references)                                                                               \
  TABLE(ImmediateKind, immediates)                                                                           \
  TABLE(AddressMode, addressModes)                                                                           \
  TABLE(Condition, conditions)                                                                               \
  TABLE(Operand, operands)                                                                                   \
  TABLE(Slot, slots)                                                                                         \
  TABLE(Fold, folds)                                                                                         \
  TABLE(Variant, variants)                                                                                   \
  TABLE(Field, fields)                                                                                       \
  TABLE(Form, forms)                                                                                         \
  TABLE(Form, assemblyForms)                                                                                 \
  TABLE(Constraint, constraints)                                                                             \
  TABLE(Modifier, modifiers)                                                                                 \
  TABLE(Spelling, spellings)                                                                                 \
  TABLE(AssemblyIntrinsic, assemblyIntrinsics)                                                               \
  TABLE(AssemblySyntax, assemblySyntaxes)                                                                    \
  TABLE(PatternNode, patterns)                                                                               \
  TABLE(Constant, constants)                                                                                 \
  TABLE(StepArgument, stepArguments)                                                                         \
  TABLE(Step, steps)                                                                                         \
  TABLE(Rule, rules)                                                                                         \
  TABLE(Range, ruleIndex)                                                                                    \
  TABLE(Permutation, permutations)                                                                           \
  TABLE(LaneLookup, laneLookups)                                                                             \
  TABLE(TargetIntrinsic, intrinsics)                                                                         \
  TABLE(Range, symbolAccesses)                                                                               \
  TABLE(FixedSection, fixedSections)                                                                         \
  TABLE(Hazard, hazards)                                                                                     \
  TABLE(AddendField, addendFields)                                                                           \
  TABLE(PassingRule, passingRules)                                                                           \
  TABLE(VaListField, vaListFields)                                                                           \
  TABLE(Convention, conventions)

/// Sets or clears each feature that stands for the absence of others.
inline FeatureSet withAbsences(std::span<const Feature> all, FeatureSet features) {
  for (size_t index = 0; index < all.size(); ++index)
    if (const FeatureSet bit = FeatureSet{1} << index; all[index].unless != 0)
      features = (features & all[index].unless) == 0 ? features | bit : features & ~bit;
  return features;
}

/// The tables while they are being built.
struct TargetTables {
#define TABLE(Record, name) std::vector<Record> name;
  PLEAT_TARGET_TABLES(TABLE)
#undef TABLE

  /// The block of bytes that Target reads.
  std::vector<std::byte> serialize() const;
};

/// The first processor and the first convention are the defaults. A symbol access is a run of `steps`, all
/// generic, which is empty if the target lacks it; if the reference is the address itself, it is one Alias.
class Target {
public:
  /// The bytes must be aligned to 16, and outlive the Target.
  explicit Target(std::span<const std::byte> bytes);

#define TABLE(Record, name) std::span<const Record> name;
  PLEAT_TARGET_TABLES(TABLE)
#undef TABLE

  const Machine &machine() const { return machines[0]; }
  const AssemblySyntax &assemblySyntax() const { return assemblySyntaxes[0]; }
  std::string_view text(Text run) const { return {characters.data() + run.first, run.count}; }
  const Form &form(Op op) const { return forms[static_cast<unsigned>(op) - genericOpCount]; }
  static Op formOp(size_t index) { return static_cast<Op>(genericOpCount + index); }
  const RegisterInfo &info(Register reg) const { return registers[static_cast<unsigned>(reg)]; }

  /// The type's position in legalTypes, or noIndex.
  uint8_t typeIndex(Type type) const {
    for (unsigned bucket = bucketOf(type);; bucket = (bucket + 1) % typeBuckets_.size())
      if (typeBuckets_[bucket].type == type || typeBuckets_[bucket].index == noIndex)
        return typeBuckets_[bucket].index;
  }
  uint8_t registerClassOf(Type type) const { return legalTypes[typeIndex(type)].registerClass; }
  bool keepsSignExtended(Type legal) const { return legalTypes[typeIndex(legal)].isSignExtended; }

  /// Where ruleIndex has the rules for an operation and a key type; see keyTypeOf. Each kind and operation
  /// has a row: a run of `rules` for each legal type, and a last one for void.
  static size_t ruleRow(RuleKind kind, Op op, size_t legalTypeCount) {
    return (static_cast<size_t>(kind) * genericOpCount + static_cast<size_t>(op)) * (legalTypeCount + 1);
  }
  /// The best come first: those that cover more, then the cheaper.
  std::span<const Rule> rulesFor(RuleKind kind, Op op, Type key) const {
    const size_t column = key.isNone() ? legalTypes.size() : typeIndex(key);
    if (column == noIndex)
      return {};
    return ruleIndex[ruleRow(kind, op, legalTypes.size()) + column].of(rules);
  }

private:
  struct TypeBucket {
    Type type;
    uint8_t index = noIndex;
  };
  static unsigned bucketOf(Type type) { return type.raw() * 0x9e3779b1U >> 24; }
  std::array<TypeBucket, 256> typeBuckets_;
};

/// The type under which a node's rules are filed: that of a comparison's operands, of a stored value, of
/// the operands of the comparison that a Branch tests, and otherwise the result's. A Branch rule whose
/// operand is a Condition leaf is filed under void.
inline Type keyTypeOf(const Function &function, Value value) {
  const Node &node = function[value];
  if (node.op == Op::Branch)
    value = function.operand(value, 0);
  const Op op = function[value].op;
  return has(op, OpInfo::Compares | OpInfo::Stores) ? function.typeOf(function.operand(value, 0)) : node.type;
}

} // namespace pleat

// A target as plain data: the tables that describe/ derives from a description. They lie in one block of
// bytes, which is used in place, so every record is trivially copyable and refers to others by index.
#pragma once

#include "target/abi_records.h"
#include "target/assembly_records.h"
#include "target/form_records.h"
#include "target/fusion_records.h"
#include "target/rewrite_records.h"
#include "target/rule_records.h"
#include "target/setting_records.h"

#include <optional>

namespace pleat {

/// A second memory, with addresses of its own from 0. A lane reaches only its own column of the rows.
struct Bank {
  Text name;
  uint32_t addressSpace; ///< As LLVM numbers it. 0 if there is no bank.
  Type row;
  uint32_t rows;
  Register stackPointer; ///< For spills. It starts at the end of the bank.

  uint64_t bytes() const { return uint64_t{rows} * row.bytes(); }
};

/// The facts about the target as a whole. targets/pleat.td explains most of them.
struct Machine {
  Text name;
  Range architectures;       ///< In Target::texts: the first parts of the triples that it serves.
  Range sharedArchitectures; ///< The architectures that it serves only if -mcpu names its processor.
  Text dataLayout;
  Text hooks;         ///< The name of its Hooks; empty if it needs none.
  Text addressSyntax; ///< Such as "$displacement($base)".
  Text commentPrefix;
  Text assemblyHeader; ///< The lines that open an assembly file.
  Text positionIndependentHeader;
  Text pushOptions, popOptions; ///< They surround a function that has directives of its own.
  bool assemblerShortens;       ///< The assembler takes short forms by itself, so assembly has the long ones.
  Type pointer;
  uint16_t elfMachine; ///< 0 if it has no encodings.
  uint32_t elfFlags;
  /// A relocation is up to three types of a byte each, which the file holds after the symbol, last first.
  bool hasCompoundRelocations;
  /// For data: absolute and relative fields of 1, 2, 4 and 8 bytes. 0 if there is none.
  uint32_t absoluteRelocations[4], relativeRelocations[4];
  /// For the same sizes: the relocations that add an address to a field, and those that subtract one.
  uint32_t addingRelocations[4], subtractingRelocations[4];
  ReferenceSet splitReferences; ///< Those that take two instructions; see emit/split_references.h.
  /// In Target::numbers: pairs of a relocation that lets the linker change code, and the one that does not.
  Range unrelaxedRelocations;
  /// For debug information: a field of a pointer's size with a thread-local variable's offset in its block.
  Text threadOffsetSyntax;
  uint32_t threadOffsetRelocation, threadOffsetBias;
  uint8_t functionAlignmentLog2, loopAlignmentLog2, arrayAlignmentLog2;
  uint8_t leastTableCases; ///< A switch with fewer runs of cases gets no jump table.
  uint8_t callReference;   ///< How a direct call names its callee.
  bool staticCodeIsDirect; ///< Code for a fixed address treats no symbol as preemptible.
  bool allowsUnalignedAccess;
  FeatureSet alignedAccessFeatures; ///< With any of these, accesses must be aligned after all.
  bool assemblesRelativeUnwinding;  ///< The assembler takes distances in .cfi_personality and .cfi_lsda.
  bool libraryConvertsHalves;       ///< The compiler's run-time library converts to and from 16-bit floats.
  bool longDoubleIsQuad;            ///< So libm's functions for f128 end in "l", and not in "f128".
  /// Every load acquires, every store releases, and an atomic instruction is a fence. Otherwise none is
  /// ordered.
  bool ordersAccesses;
  bool hasOrderedAccesses; ///< Some form that accesses memory states an ordering.
  /// A module's data layout may give pointers 16 or 32 bits in memory. In registers they are zero-extended.
  bool takesNarrowPointers;
  bool hasLibrary;        ///< Code may call memcpy and the functions of libgcc.
  Text linuxCacheFlusher; ///< If any, Linux programs call this in place of __clear_cache.
  Bank bank;
  /// If any, the state that switches lanes off. Only a form that reads it may run meanwhile.
  StateSet laneMask;

  Register stackPointer, framePointer;
  Register basePointer;           ///< For a frame that is both over-aligned and of varying size.
  Register linkRegister;          ///< None if a call pushes the return address.
  bool allocatesLinkRegister;     ///< It holds values too, between calls.
  Register scratch;               ///< Reserved, if any, for offsets that no instruction can hold.
  Register exceptionRegisters[2]; ///< In which a landing pad gets the exception and its selector.
  int32_t stackGuardOffset; ///< Of the stack protector's value from the thread pointer; -1 for a variable.
  Register zero = Register::None; ///< Reserved, if any: it always reads as 0.
  uint16_t returnAddressDwarfNumber;
  uint32_t stackAlignment;
  uint32_t redZoneBytes;
  /// A function with a frame pointer keeps a record at frameRecordOffset from it: its caller's frame pointer,
  /// and then the return address.
  bool hasFrameRecord;
  int32_t frameRecordOffset;
  /// If not 0, a call keeps the return address and the preserved registers out of sight, and gives the callee
  /// this many bytes below its stack pointer, which code cannot change.
  uint32_t windowBytes;

  /// Forms that the passes after selection need, found by their semantics. Of several with a label, this is
  /// the one that reaches least far.
  Op jump, indirectJump, call, indirectCall, ret;
  Op constantCall;     ///< Calls an address that is an immediate, if the target can.
  Op push, pop;        ///< For a pointer-sized register, if the target has them.
  Op stackPointerCopy; ///< Copies to or from the stack pointer, which the usual copy may not take.
  Op nop;
  /// If any, it must run before a call or a return once a register has held more than `cleanBytes`, unless
  /// such a value is being passed.
  Op cleanRegisters;
  uint16_t cleanBytes;
  // hasSlots and zeroingForms are precomputed, to spare each compilation a walk over all the forms.
  bool hasSlots;      ///< Some form has a delay slot or a forbidden one.
  Range zeroingForms; ///< In Target::numbers: the index of each form that only zeroes a register.
  Op branchMark;      ///< Stands wherever an indirect jump or call may land, if the program asks for that.
  Op jumpMark;        ///< The same where only jumps land. It may be branchMark itself.
  Op untrackedCall, untrackedJump; ///< To the address in a register, which needs no such mark.
  Register tailCallRegister;       ///< If set, the only one that holds the callee of a tail call.
  uint32_t protectionProperty;     ///< By which an object says what protections its code allows.
  Range protectionFlags;           ///< In Target::texts: the module flag for each bit of that property.
  /// The unwind instruction which says that the return address has become signed, or plain again.
  uint8_t signingToggleOpcode;
  Text signingToggleDirective;
  uint32_t maxUnprobedBytes;   ///< If not 0, a probed frame is touched at most this far above its bottom.
  Text codeSymbol, dataSymbol; ///< If any, these mark where instructions and data start in a section of code.
  bool flushesTrampolines;
  /// In Target::numbers, a byte each: code that calls a function with a static chain. It has room for the two
  /// pointers at these offsets.
  Range trampoline;
  uint32_t trampolineFunctionOffset, trampolineChainOffset;
  Range padding; ///< In Target::texts: the bytes of instructions that do nothing, the longest first.
};

#define PLEAT_TARGET_TABLES(TABLE)                                                                           \
  TABLE(Machine, machines)                                                                                   \
  TABLE(char, characters)                                                                                    \
  TABLE(Text, texts)                                                                                         \
  TABLE(uint32_t, numbers)                                                                                   \
  TABLE(Type, types)                                                                                         \
  TABLE(Register, registerLists)                                                                             \
  TABLE(RegisterSet, registerSets)                                                                           \
  TABLE(Feature, features)                                                                                   \
  TABLE(Processor, processors)                                                                               \
  TABLE(RegisterInfo, registers)                                                                             \
  TABLE(RegisterClass, registerClasses)                                                                      \
  TABLE(Transfer, transfers)                                                                                 \
  TABLE(LegalType, legalTypes)                                                                               \
  TABLE(Reference, references)                                                                               \
  TABLE(ImmediateKind, immediates)                                                                           \
  TABLE(ComputedNumber, computedNumbers)                                                                     \
  TABLE(AddressMode, addressModes)                                                                           \
  TABLE(Condition, conditions)                                                                               \
  TABLE(Operand, operands)                                                                                   \
  TABLE(Slot, slots)                                                                                         \
  TABLE(Fold, folds)                                                                                         \
  TABLE(Fusion, fusions)                                                                                     \
  TABLE(CarryStep, carrySteps)                                                                               \
  TABLE(Variant, variants)                                                                                   \
  TABLE(Twin, twins)                                                                                         \
  TABLE(Crossing, crossings)                                                                                 \
  TABLE(ShortForm, shortForms)                                                                               \
  TABLE(Field, fields)                                                                                       \
  TABLE(Form, forms)                                                                                         \
  TABLE(Form, assemblyForms)                                                                                 \
  TABLE(Constraint, constraints)                                                                             \
  TABLE(Modifier, modifiers)                                                                                 \
  TABLE(Spelling, spellings)                                                                                 \
  TABLE(AssemblyMacro, assemblyMacros)                                                                       \
  TABLE(AssemblyIntrinsic, assemblyIntrinsics)                                                               \
  TABLE(AssemblySyntax, assemblySyntaxes)                                                                    \
  TABLE(PatternNode, patterns)                                                                               \
  TABLE(Constant, constants)                                                                                 \
  TABLE(StepArgument, stepArguments)                                                                         \
  TABLE(Step, steps)                                                                                         \
  TABLE(Rule, rules)                                                                                         \
  TABLE(Range, ruleIndex)                                                                                    \
  TABLE(RewriteStep, rewriteSteps)                                                                           \
  TABLE(Rewrite, rewrites)                                                                                   \
  TABLE(Range, rewriteLists)                                                                                 \
  TABLE(RewriteRow, rewriteRows)                                                                             \
  TABLE(uint16_t, rewriteIndex)                                                                              \
  TABLE(Permutation, permutations)                                                                           \
  TABLE(LaneLookup, laneLookups)                                                                             \
  TABLE(TargetIntrinsic, intrinsics)                                                                         \
  TABLE(AccessIntrinsic, accessIntrinsics)                                                                   \
  TABLE(Range, symbolAccesses)                                                                               \
  TABLE(FixedSection, fixedSections)                                                                         \
  TABLE(FeatureTrace, featureTraces)                                                                         \
  TABLE(AttributeSection, attributeSections)                                                                 \
  TABLE(LinkerRelaxation, linkerRelaxations)                                                                 \
  TABLE(ReturnSigning, returnSignings)                                                                       \
  TABLE(Hazard, hazards)                                                                                     \
  TABLE(AddendField, addendFields)                                                                           \
  TABLE(PassingRule, passingRules)                                                                           \
  TABLE(Setting, settings)                                                                                   \
  TABLE(StackGuardSlot, stackGuardSlots)                                                                     \
  TABLE(UndefinedPassing, undefinedPassings)                                                                 \
  TABLE(AtomicHelper, atomicHelpers)                                                                         \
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

  /// If set, these take the place of the hooks that the description names. See hooksOf.
  const struct Hooks *suppliedHooks = nullptr;

  const Machine &machine() const { return machines[0]; }
  const AssemblySyntax &assemblySyntax() const { return assemblySyntaxes[0]; }
  std::string_view text(Text run) const { return {characters.data() + run.first, run.count}; }
  bool allowsUnalignedAccess(FeatureSet enabled) const {
    return machine().allowsUnalignedAccess && (enabled & machine().alignedAccessFeatures) == 0;
  }
  /// The registers that are withheld from a function with these features, but not from every function.
  RegisterSet reservedBy(FeatureSet enabled) const {
    RegisterSet reserved;
    for (; enabled != 0; enabled &= enabled - 1)
      reserved = reserved | features[std::countr_zero(enabled)].reserved;
    return reserved;
  }
  /// The index of the convention by which a function with these features calls the library.
  uint8_t defaultConvention(FeatureSet enabled) const {
    for (size_t index = 0; index < conventions.size(); ++index)
      if ((conventions[index].features & ~enabled) == 0)
        return index;
    return 0;
  }
  const Form &form(Op op) const { return forms[static_cast<unsigned>(op) - genericOpCount]; }
  static Op formOp(size_t index) { return static_cast<Op>(genericOpCount + index); }
  const RegisterInfo &info(Register reg) const { return registers[static_cast<unsigned>(reg)]; }
  /// The registers that the slot takes, unless it has a fixed one.
  RegisterSet registersOf(const Slot &slot) const {
    return slot.registerSet == noIndex ? registerClasses[slot.registerClass].members
                                       : registerSets[slot.registerSet];
  }
  bool takes(const Slot &slot, Register reg) const {
    return slot.fixed != Register::None ? slot.fixed == reg : registersOf(slot).contains(reg);
  }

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
  /// The best rules come first: those that cover more nodes, and among them the cheaper.
  std::span<const Rule> rulesFor(RuleKind kind, Op op, Type key) const {
    const size_t column = key.isNone() ? legalTypes.size() : typeIndex(key);
    if (column == noIndex)
      return {};
    return ruleIndex[ruleRow(kind, op, legalTypes.size()) + column].of(rules);
  }
  /// The rewrites that may suit a node, best first.
  std::span<const Rewrite> rewritesFor(const Function &function, const Node &node, bool isCanonical) const {
    const uint16_t row = rewriteIndex[RewriteRow::indexOf(node.op, node.type.isVector(), isCanonical)];
    if (row == RewriteRow::none)
      return {};
    const std::span<const Value> operands = node.operands.of(function.values);
    const size_t list = rewriteRows[row].lists[static_cast<size_t>(function[operands.front()].op)];
    return rewriteLists[list + function.isConstant(operands.back())].of(rewrites);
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

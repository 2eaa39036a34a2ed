// The records of a Target that follow from its ABI: symbols, calling conventions and object files.
#pragma once

#include "target/register_records.h"

namespace pleat {

/// The ways of computing a symbol's address. Each has an entry in Target::symbolAccesses.
enum class SymbolClass : uint8_t {
  Absolute,
  Local,
  Preemptible,
  LocalExec,
  InitialExec,
  Dynamic,      ///< The argument for which __tls_get_addr gives a thread-local variable's address.
  LocalDynamic, ///< The argument for which __tls_get_addr gives the module's thread-local block.
  BlockOffset,  ///< The variable's offset within that block.
  EagerDynamic, ///< This and the next replace Dynamic and LocalDynamic under -fno-plt.
  EagerLocalDynamic,
  Descriptor, ///< The argument of a call that gives the variable's offset from the thread pointer.
};

/// Where a calling convention puts values of some types.
struct PassingRule {
  static constexpr unsigned maxCounters = 8;

  Range types;     ///< In Target::types.
  Range registers; ///< In Target::registerLists. Empty if they always go on the stack.
  uint8_t counter; ///< Rules that share a counter advance through their registers together.
  bool namedOnly;  ///< Variadic arguments skip this rule.
  bool markedOnly; ///< The rule takes only arguments that are both Passing::Marked and Carried.
  Type saveType;   ///< A variadic function saves the unused registers as this type; void if it saves none.
  Type carrier;    ///< Unless void, values of the rule's other types are passed as their bits in this type.
  /// Unless void, results are converted to this floating-point type. The rule then also takes the results
  /// for which an earlier rule has no register left.
  Type promotedTo;
  bool fallsThrough;  ///< When the registers run out, a later rule that lists the type may take it.
  bool padsWithOnes;  ///< An illegal float has ones above it.
  bool splitsArrays;  ///< Convention::keepsArraysWhole does not hold for its values.
  uint32_t slotBytes; ///< The least room that one of its values takes on the stack.
  Text mistake;       ///< Unless empty, the message about a type that its registers cannot hold.
};

/// A convention refuses to pass this type, and vectors of it, in a function that has all of `features` and
/// none of `unless`.
struct UndefinedPassing {
  Type type;
  FeatureSet features, unless;
  bool sparesScalars; ///< Only the vectors are refused.
};

struct VaListField {
  enum class Kind : uint8_t {
    RegisterOffset, ///< i32: the offset in the save area of parameter rule `rule`'s next register.
    StackArguments, ///< The address of the first unnamed argument on the stack.
    SaveArea,       ///< The address of the save area.
    NextArgument,   ///< The address of the first unnamed argument; the save area adjoins those on the stack.
    SavedEnd,       ///< The address just after the saved registers of parameter rule `rule`.
    OffsetFromEnd,  ///< i32: the offset of that rule's next register from there; 0 if none is left.
  };
  Kind kind;
  uint8_t rule;

  Type typeWith(Type pointer) const {
    return kind == Kind::RegisterOffset || kind == Kind::OffsetFromEnd ? i32 : pointer;
  }
};

/// A function of the run-time library that does an atomic operation in place of the target's instructions, in
/// code that has all of `features` and none of `unless`. It takes the value and the address, after the
/// expected value if there is one, and returns what the memory held.
struct AtomicHelper {
  Text name;
  FeatureSet features, unless;
  Type type;
  Op op;
  Ordering ordering;
  bool takesComplement; ///< Its argument is the complement of the operation's value.
};

struct Convention {
  Range names;          ///< In Target::texts, as LLVM spells them: "ccc", "fastcc".
  FeatureSet features;  ///< A function takes the first convention of a name whose features it has.
  Range parameterRules; ///< In Target::passingRules; the first that has the type applies.
  Range resultRules;
  Range vaList;       ///< In Target::vaListFields.
  Range undefined;    ///< In Target::undefinedPassings.
  Range widenedLanes; ///< In Target::types: a one-lane vector of these is passed as a vector, not a scalar.
  Range integerLanes; ///< In Target::types: floats that are passed as integers if they are lanes.
  RegisterSet preserved;
  /// The callee restores these too, unless they hold its results; but Pleat's callers do not rely on it.
  RegisterSet alsoSaved;
  Register chainRegister = Register::None;         ///< For an argument that is Passing::Chain.
  Register resultPointerRegister = Register::None; ///< If set, for one that is Passing::ResultPointer.
  uint32_t preservedBytes; ///< If not 0, only so many low bytes of a preserved register survive a call.
  /// If set, a call must leave the callee's address here, unless Pleat is known to compile the callee.
  Register calleeRegister = Register::None;
  bool hasCarriers;  ///< Some rule has a `carrier`, or `packsVectors` is set.
  bool packsVectors; ///< Vectors are passed as their bits in integer words, or else lane by lane.
  uint32_t stackSlotBytes;
  uint32_t extendedBits;      ///< The width to which `signext` and `zeroext` extend.
  bool splitsIntegers;        ///< The parts of an integer may go partly in registers and partly on the stack.
  bool splitsMemoryArguments; ///< A Passing::InMemory argument starts in the integer registers.
  bool copiesMemoryArguments; ///< The caller copies such an argument to its frame, and passes the address.
  bool alignsPairs;      ///< A value of two words is aligned on the stack, and starts in an even register.
  bool packsNamedPairs;  ///< Despite that, a named one starts in the next register.
  bool alignsAllWords;   ///< So does any argument of several words, and no other, whatever its size.
  bool promotesLanes;    ///< A short vector of 2^n integers is passed in as many wider lanes.
  bool extendsBooleans;  ///< An i1 is sent as a byte that is 0 or 1, even without `zeroext`.
  bool keepsArraysWhole; ///< The elements of an array go all in registers, or all on the stack.
  uint32_t maxArgumentParts; ///< An argument of more integers than this is passed by reference.
  uint32_t maxResultParts;   ///< Results of more parts than this are returned in memory.
  /// In a list of more values than this, one may have to change its type to fit a later rule.
  uint32_t maxUnchangedValues;
  bool carriesResults; ///< A result rule has a `carrier`.
  bool padsWithOnes;   ///< A parameter rule does.
  uint8_t returnsLike; ///< The first convention that returns all results in the same way.
  bool returnsResultPointer;
  /// For a variadic call, this register says how many registers parameter rule `countedRule` used.
  Register countRegister;
  uint8_t countedRule;
  uint8_t symbolFlags;  ///< Set in st_other of the symbol of a function with this convention.
  Text symbolDirective; ///< Does the same in assembly.

  /// Whether a call by this convention keeps less of a preserved register than the other's callers expect.
  bool keepsFewerBytesThan(const Convention &other) const {
    return preservedBytes != 0 && (other.preservedBytes == 0 || preservedBytes < other.preservedBytes);
  }
};

/// A way to sign the return address in the link register, under one key.
struct ReturnSigning {
  Text key; ///< As LLVM's attribute sign-return-address-key names it.
  Op sign, authenticate;
  Text augmentation, directive; ///< How an unwind table names the key, in an object and in assembly.
};

/// A section that every object file has, and that an assembler would add by itself.
struct FixedSection {
  Text name;
  uint32_t type, flags, alignment;
  Range bytes;         ///< In Target::numbers, a byte each.
  FeatureSet features; ///< If a function has these, it replaces an earlier section of the same name.
};

/// Lets the linker delete bytes of the functions that have `features`. The target has at most one.
struct LinkerRelaxation {
  FeatureSet features;
  uint32_t mark;    ///< The relocation that follows that of an instruction which may shrink.
  uint32_t padding; ///< The relocation for no-ops of which the linker keeps what an alignment needs.
};

/// What a file says about code that has all of `features` and none of `unless`.
struct FeatureTrace {
  enum class Kind : uint32_t { Flags, Directive, Number, Text };
  FeatureSet features, unless;
  Kind kind;
  uint32_t tag, number;
  Text text, directive;

  bool holdsFor(FeatureSet given) const { return (features & ~given) == 0 && (unless & given) == 0; }
};

/// The section that holds the traces of the kinds Number and Text. The target has at most one.
struct AttributeSection {
  Text name, vendor, directive;
  uint32_t type;
};

/// For ELF's REL relocations, whose addend is stored in the code or data itself. It takes `bytes` bytes,
/// `offset` bytes after the relocated address, and is divided by `unit`.
struct AddendField {
  uint32_t relocation, offset, bytes, unit;
};

} // namespace pleat

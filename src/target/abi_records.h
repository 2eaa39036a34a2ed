// The records of a Target that follow from its ABI: symbols, calling conventions and object files.
#pragma once

#include "target/register_records.h"

namespace pleat {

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
  EagerDynamic, ///< These two stand for Dynamic and LocalDynamic where nothing may be bound lazily.
  EagerLocalDynamic,
  Descriptor, ///< The argument of a call that gives the variable's offset from the thread pointer.
};

/// Where a calling convention puts values of some types.
struct PassingRule {
  static constexpr unsigned maxCounters = 8;

  Range types;     ///< In Target::types.
  Range registers; ///< In Target::registerLists. Empty if they always go on the stack.
  uint8_t counter; ///< Rules with the same counter use up each other's positions.
  bool namedOnly;  ///< Unnamed arguments skip this rule.
  bool markedOnly; ///< It takes only what is both Passing::Marked and Carried.
  Type saveType;   ///< As what a variadic function saves the registers that are left; void if it does not.
  Type carrier;    ///< Unless void, arguments and results of the other types go as bits, in this type.
  Type promotedTo; ///< Unless void, results are converted to this float, and may come from a rule that is
                   ///< full.
};

/// A type, or the element of some, that a convention does not define if it has `features` and none of
/// `unless`.
struct UndefinedPassing {
  Type type;
  FeatureSet features, unless;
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
  Range vaList;       ///< In Target::vaListFields.
  Range undefined;    ///< In Target::undefinedPassings.
  Range widenedLanes; ///< In Target::types: a vector of one such lane goes as longer vectors do.
  RegisterSet preserved;
  /// The callee restores these too, unless they hold its results; but Pleat's callers do not rely on it.
  RegisterSet alsoSaved;
  Register chainRegister = Register::None; ///< For an argument that is Passing::Chain.
  uint32_t preservedBytes; ///< If not 0, only so many low bytes of a preserved register survive a call.
  /// If any, it must hold the address of a callee that some other compiler may have made.
  Register calleeRegister = Register::None;
  bool hasCarriers;  ///< Some rule has one, or vectors are packed.
  bool packsVectors; ///< They go as bits in words, or else lane by lane.
  uint32_t stackSlotBytes;
  uint32_t extendedBits;      ///< A narrower integer that is to be extended is extended to this width.
  bool splitsIntegers;        ///< The parts of an integer may go partly in registers and partly on the stack.
  bool splitsMemoryArguments; ///< One that is Passing::InMemory starts in the registers of integers.
  bool returnsResultPointer;
  /// For a variadic call, this register says how many registers parameter rule `countedRule` used.
  Register countRegister;
  uint8_t countedRule;
};

/// A section that every object file has, and that an assembler would add by itself.
struct FixedSection {
  Text name;
  uint32_t type, flags, alignment;
  Range bytes;         ///< In Target::numbers, a byte each.
  FeatureSet features; ///< It replaces an earlier one of its name, if some function has these.
};

/// Where a relocation that has no addend keeps it: in these bytes at its place, as a count of units.
struct AddendField {
  uint32_t relocation, offset, bytes, unit;
};

} // namespace pleat

// The records of a Target that say which instructions carry out an operation, an intrinsic or a shuffle.
#pragma once

#include "target/register_records.h"

namespace pleat {

/// A pattern is a tree of these, in preorder. Each matches one Value, of the given type.
struct PatternNode {
  enum class Kind : uint8_t {
    Operation, ///< Its operands' patterns follow. A Reduce has its Op in `detail`.
    Any,       ///< Any value: it will be in a register.
    Immediate, ///< A Constant (of a vector: its element) or Reference that fits Target::immediates[detail].
    Constant,  ///< The Constant Target::constants[detail].
    Address,   ///< Any value: it is matched as an address of Target::addressModes[detail].
    Condition, ///< A comparison, or a chain of them, for which there is a condition rule.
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
    Opposite,  ///< The opposite of a capture that is a condition.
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

  /// For the node of a generic step. A Reduce is always a sum.
  int64_t immediate() const { return op == Op::Reduce ? static_cast<int64_t>(Op::Add) : 0; }
};
inline constexpr unsigned maxSteps = 32;

/// The steps run in order, with nothing between them that changes state. The last one gives the result.
struct Rule {
  Range pattern; ///< In Target::patterns. The root is an Operation, or for a constant a leaf.
  Range steps;   ///< In Target::steps.
  FeatureSet features;
  uint16_t cost;
  uint8_t
      condition; ///< For a condition rule: the condition that gives the comparison's answer after the steps.
  /// Whether strict floating point must avoid the rule, because the steps differ from the pattern in some
  /// rounding mode or in the exceptions that they raise. Index 0 is for a quiet comparison in the pattern,
  /// and 1 for a signalling one. An intrinsic is loose if it uses the floating-point environment at all.
  bool isLoose[2];
  /// A condition on the immediates follows the pattern in Target::patterns. Its leaves are Constant and Same.
  bool isGuarded;
  /// The operations that the root's first two operands must have, or Alias if any will do. An Immediate leaf
  /// that takes no Reference asks for a Constant.
  Op operandOps[2];
  /// The ordering that the steps give to the root, an access or a fence. NotAtomic if any will do.
  Ordering ordering;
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
  bool isGeneric; ///< All its steps are generic operations, so it is expanded before selection.
  /// Unless noIndex, this argument is a mask for the first `maskedLanes` of the result. A disabled lane is
  /// that of the argument `otherwise`, or zero if that is noIndex.
  uint8_t mask, otherwise, maskedLanes;
};

/// An entry of Target::intrinsics that does a Load or a Store in a way that no selection rule does. Its steps
/// have been checked to access exactly those bytes. A load takes (address), and a store (address, value).
struct AccessIntrinsic {
  enum class Kind : uint32_t {
    StreamingLoad, ///< It bypasses the cache.
    StreamingStore,
    AtomicLoad, ///< It is indivisible, although it is wider than a pointer.
    /// Of its n outputs, number k gets the lanes k, k + n, k + 2n and so on of the vector in memory.
    InterleavedLoad,
    InterleavedStore, ///< The reverse: it takes (address, n values).
  };
  Kind kind;
  uint32_t intrinsic;
};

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
  /// A packing reads any other lane as a signed number, and gives the nearest value that would have fitted.
  bool saturates;
};

/// A form that picks lanes of one vector register by the indices in another.
struct LaneLookup {
  Op form;
  uint8_t laneBytes;
  uint8_t indexShift;  ///< An index is the lane's number shifted left by this.
  uint16_t blockBytes; ///< A lane comes from the same block of this size, and is numbered within it.
  uint16_t bytes;
  bool indicesFirst; ///< The indices are its first input, and the table its second.
  bool clears;       ///< An index of all ones gives zero.
};

} // namespace pleat

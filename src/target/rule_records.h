// The records of a Target that say which instructions carry out an operation, an intrinsic or a shuffle.
#pragma once

#include "target/register_records.h"

namespace pleat {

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

} // namespace pleat

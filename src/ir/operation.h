#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string_view>

namespace pleat {

/// A generic operation or, from FirstForm on, one of a target's instruction forms.
enum class Op : uint16_t {
  /// A blockless value whose bits are unspecified. It also stands for "no operation" and "no form". It is the
  /// only operation with a fixed number, so that a record which is filled with zeros names none.
  Undefined = 0,
#define OPERATION(name, spelling, operands, properties) name,
#include "ir/operations.def"
#undef OPERATION
  FirstForm
};
inline constexpr unsigned genericOpCount = static_cast<unsigned>(Op::FirstForm);

struct OpInfo {
  enum Property : uint32_t {
    Blockless = 1 << 0, ///< A constant or an address, which belongs to no block.
    Commutes = 1 << 1,
    Converts = 1 << 2, ///< The first operand's type is not implied by the result's.
    MayTrap = 1 << 3,
    ReadsMemory = 1 << 4,
    WritesMemory = 1 << 5,
    HasEffects = 1 << 6,
    Terminates = 1 << 7,
    Stores = 1 << 8, ///< The first operand goes to memory, or is combined with it.
    Raises = 1 << 9, ///< It may round, or raise a floating-point exception.

    // The families. An operation belongs to at most one.
    IntegerArithmetic = 1 << 10, ///< The operands and the result are integers of one type.
    FloatArithmetic = 1 << 11,   ///< The same, for floats.
    ComparesIntegers = 1 << 12,
    ComparesFloats = 1 << 13,
    TestsOverflow = 1 << 14,
    ConvertsNumber = 1 << 15, ///< Converts each lane's numeric value to another type.
    MovesLanes = 1 << 16,     ///< Extracts, inserts or rearranges lanes.
    Masked = 1 << 17,         ///< An access to the lanes that a mask enables.
    Atomic = 1 << 18,
    Imported = 1 << 19, ///< Found only before `lower`.
    Pseudo = 1 << 20,   ///< Found only in selected code.
    OnWords = 1 << 21,  ///< Its operands are the words of two long integers.

    Compares = ComparesIntegers | ComparesFloats | TestsOverflow,
    Arithmetic = IntegerArithmetic | FloatArithmetic,
  };
  std::string_view spelling;
  int operandCount; ///< -1 if it varies.
  uint32_t properties;

  static const OpInfo table[genericOpCount];
};

inline constexpr OpInfo OpInfo::table[] = {
    {"undefined", 0, Blockless},
#define OPERATION(name, spelling, operands, properties) {spelling, operands, properties},
#include "ir/operations.def"
#undef OPERATION
};

constexpr bool isGeneric(Op op) { return op < Op::FirstForm; }
constexpr const OpInfo &infoOf(Op op) { return OpInfo::table[static_cast<unsigned>(op)]; }
/// Whether a generic operation has any of the properties.
constexpr bool has(Op op, unsigned properties) { return (infoOf(op).properties & properties) != 0; }
constexpr bool isOneOf(Op op, std::initializer_list<Op> candidates) {
  for (const Op candidate : candidates)
    if (op == candidate)
      return true;
  return false;
}

// Unlike `has`, these accept a form too, and are false for it.
constexpr bool isGenericWith(Op op, unsigned properties) { return isGeneric(op) && has(op, properties); }
constexpr bool isIntegerComparison(Op op) { return isGenericWith(op, OpInfo::ComparesIntegers); }
constexpr bool isFloatComparison(Op op) { return isGenericWith(op, OpInfo::ComparesFloats); }
constexpr bool usesFloatEnvironment(Op op) { return isGenericWith(op, OpInfo::Raises); }
constexpr bool isSignedComparison(Op op) { return isOneOf(op, {Op::SLt, Op::SGe, Op::SGt, Op::SLe}); }
constexpr bool isUnsignedComparison(Op op) { return isOneOf(op, {Op::ULt, Op::UGe, Op::UGt, Op::ULe}); }
constexpr bool isMemoryTransfer(Op op) { return op == Op::MemCopy || op == Op::MemMove || op == Op::MemSet; }
constexpr bool isDivision(Op op) { return isOneOf(op, {Op::SDiv, Op::UDiv, Op::SRem, Op::URem}); }
constexpr bool resizesInteger(Op op) {
  return isOneOf(op, {Op::Truncate, Op::ZeroExtend, Op::SignExtend, Op::AnyExtend});
}
/// For an operation that is OnWords: what it does to the two whole numbers.
constexpr Op onWholeNumbers(Op op) {
  return op == Op::SumWord          ? Op::Add
         : op == Op::DifferenceWord ? Op::Sub
         : op == Op::WordsULt       ? Op::ULt
                                    : Op::SLt;
}
/// Its result is a function of its operands' bits, and of nothing in the target or the machine's memory.
constexpr bool isComputation(Op op) {
  return isGenericWith(op, OpInfo::Arithmetic | OpInfo::Compares | OpInfo::Converts | OpInfo::MovesLanes |
                               OpInfo::OnWords) ||
         isOneOf(op, {Op::Alias, Op::Freeze, Op::Select, Op::RotateLanes, Op::SumOfDistances, Op::SDotProduct,
                      Op::UDotProduct});
}

/// Every generic operation, in no order that means anything.
inline constexpr Op genericOperations[] = {
    Op::Undefined,
#define OPERATION(name, spelling, operands, properties) Op::name,
#include "ir/operations.def"
#undef OPERATION
};

/// The comparison that holds when this one does not. The overflow tests have none.
std::optional<Op> invertedComparison(Op op);
/// The operation that gives the same result from exchanged operands, if there is one.
std::optional<Op> withSwappedOperands(Op op);
/// Maps a signed comparison to the unsigned one, and back. Not for Eq and Ne.
Op withOtherSignedness(Op op);
std::optional<Op> operationSpelled(std::string_view spelling);

} // namespace pleat

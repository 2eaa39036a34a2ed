#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace pleat {

/// A generic operation or, from FirstForm on, one of a target's instruction forms.
enum class Op : uint16_t {
#define OPERATION(name, spelling, operands, properties) name,
#include "ir/operations.def"
#undef OPERATION
  FirstForm
};
inline constexpr unsigned genericOpCount = static_cast<unsigned>(Op::FirstForm);

struct OpInfo {
  enum Property : uint16_t {
    Floating = 1 << 0,
    Commutes = 1 << 1,
    Compares = 1 << 2,
    Converts = 1 << 3, ///< The first operand's type is not implied by the result's.
    MayTrap = 1 << 4,
    ReadsMemory = 1 << 5,
    WritesMemory = 1 << 6,
    HasEffects = 1 << 7,
    Terminates = 1 << 8,
    Stores = 1 << 9, ///< The first operand goes to memory, or is combined with it.
  };
  std::string_view spelling;
  int operandCount; ///< -1 if it varies.
  uint16_t properties;

  static const OpInfo table[genericOpCount];
};

inline constexpr OpInfo OpInfo::table[] = {
#define OPERATION(name, spelling, operands, properties) {spelling, operands, properties},
#include "ir/operations.def"
#undef OPERATION
};

constexpr bool isGeneric(Op op) { return op < Op::FirstForm; }
constexpr const OpInfo &infoOf(Op op) { return OpInfo::table[static_cast<unsigned>(op)]; }
/// Whether a generic operation has any of the properties.
constexpr bool has(Op op, unsigned properties) { return (infoOf(op).properties & properties) != 0; }
constexpr bool isIntegerComparison(Op op) { return op >= Op::Eq && op <= Op::ULe; }
constexpr bool isFloatComparison(Op op) { return op >= Op::FOEq && op <= Op::FUnordered; }
/// Whether it may round, or raise a floating-point exception.
constexpr bool usesFloatEnvironment(Op op) {
  return (op >= Op::FAdd && op <= Op::NearbyInt && op != Op::FNeg && op != Op::FAbs && op != Op::CopySign) ||
         isFloatComparison(op) || (op >= Op::FExtend && op <= Op::UnsignedToFloat);
}

/// The comparison that holds when this one does not. The overflow tests have none.
std::optional<Op> invertedComparison(Op op);
/// The operation that gives the same result from exchanged operands, if there is one.
std::optional<Op> withSwappedOperands(Op op);
std::optional<Op> operationSpelled(std::string_view spelling);

} // namespace pleat

#include "select/value_width.h"

#include <llvm/Support/MathExtras.h>

#include <algorithm>

namespace pleat {
namespace {

constexpr unsigned mostVisits = 48;
/// To search longer lists for every question would take quadratic time.
constexpr unsigned mostSearchedParameters = 64;

} // namespace

std::optional<unsigned> positionOfParameter(const Function &function, Value parameter) {
  if (!function[parameter].block)
    return std::nullopt;
  const std::span<const Value> all = function.parametersOf(function[parameter].block);
  const std::span<const Value> searched = all.first(std::min<size_t>(all.size(), mostSearchedParameters));
  const auto found = std::ranges::find(searched, parameter);
  return found != searched.end() ? std::optional<unsigned>(found - searched.begin()) : std::nullopt;
}

void ValueWidths::promise(Value value, unsigned bits, bool isSigned) {
  if (value.index >= promises_.size())
    promises_.resize(function_.nodes.size());
  promises_[value] = {value, bits, isSigned};
}

bool ValueWidths::fits(Value value, unsigned bits, bool isSigned) {
  budget_ = mostVisits;
  return holds(value, static_cast<int>(bits), isSigned);
}

bool ValueWidths::holdsForParameter(Value parameter, unsigned bits, bool isSigned) {
  if (const Width *known = std::ranges::find(assumed_, parameter, &Width::value); known != assumed_.end())
    return known->implies(bits, isSigned);
  const std::optional<unsigned> position = positionOfParameter(function_, parameter);
  if (!position)
    return false;
  assumed_.push_back({parameter, bits, isSigned});
  const bool isKept = std::ranges::all_of(
      flow_.predecessors(function_[parameter].block), [&](const ControlFlow::Predecessor &from) {
        return holds(function_.arguments(from.edge)[*position], static_cast<int>(bits), isSigned);
      });
  assumed_.pop_back();
  return isKept;
}

bool ValueWidths::holdsForShift(Value shift, int bits, bool isSigned) {
  const Node &node = function_[shift], &count = function_[function_.operand(shift, 1)];
  const Value shifted = function_.operand(shift, 0);
  const int width = static_cast<int>(node.type.bits());
  // A count that may be too large gives poison, which need not fit anything.
  if (count.op != Op::Constant || count.unsignedImmediate() >= node.type.bits())
    return false;
  const int by = static_cast<int>(count.immediate);
  if (node.op == Op::Shl)
    return holds(shifted, bits - by, isSigned);
  if (node.op == Op::LShr)
    return holds(shifted, bits + by - (isSigned ? 1 : 0), false);
  return holds(shifted, isSigned ? bits + by : std::min(bits + by, width - 1), isSigned);
}

/// For the operations that say something only about numbers without a sign.
bool ValueWidths::holdsIfUnsigned(Value value, int bits) {
  const Node &node = function_[value];
  const auto operandFits = [&](unsigned position, int room) {
    return holds(function_.operand(value, position), room, false);
  };
  const auto constantBits = [&]() -> int {
    const Node &right = function_[function_.operand(value, 1)];
    return right.op == Op::Constant ? static_cast<int>(std::bit_width(right.unsignedImmediate())) : 0;
  };
  switch (node.op) {
  case Op::ZeroExtend: return operandFits(0, bits);
  case Op::And:
  case Op::UMin: return operandFits(1, bits) || operandFits(0, bits);
  case Op::URem: return (constantBits() != 0 && constantBits() <= bits) || operandFits(0, bits);
  case Op::UDiv: return constantBits() != 0 && operandFits(0, bits + constantBits() - 1);
  case Op::Mul:
    return constantBits() != 0 ? operandFits(0, bits - constantBits())
                               : operandFits(0, bits / 2) && operandFits(1, bits - bits / 2);
  case Op::PopCount:
  case Op::LeadingZeros:
  case Op::TrailingZeros: return std::cmp_less_equal(std::bit_width(node.type.bits()), bits);
  default: return false;
  }
}

bool ValueWidths::holds(Value value, int bits, bool isSigned) {
  value = function_.resolve(value);
  const Node &node = function_[value];
  if (bits <= 0 || !node.type.isScalarInteger() || node.type.bits() > 64)
    return false;
  if (std::cmp_greater_equal(bits, node.type.bits()))
    return true;
  if (node.op == Op::Constant)
    return isSigned ? llvm::isIntN(bits, node.immediate) : llvm::isUIntN(bits, node.unsignedImmediate());
  if (budget_ == 0)
    return false;
  --budget_;
  if (value.index < promises_.size() && promises_[value].value && promises_[value].implies(bits, isSigned))
    return true;
  const auto operandFits = [&](unsigned position, int room) {
    return holds(function_.operand(value, position), room, isSigned);
  };
  switch (node.op) {
  case Op::Parameter: return holdsForParameter(value, bits, isSigned);
  case Op::Truncate: return operandFits(0, bits);
  case Op::SignExtend: {
    const int from = static_cast<int>(function_.typeOf(function_.operand(value, 0)).bits());
    return operandFits(0, isSigned ? bits : std::min(bits, from - 1));
  }
  case Op::Select: return operandFits(1, bits) && operandFits(2, bits);
  case Op::Shl:
  case Op::LShr:
  case Op::AShr: return holdsForShift(value, bits, isSigned);
  case Op::Sub: return isSigned && operandFits(1, bits - 1) && operandFits(0, bits - 1);
  case Op::Add: return operandFits(1, bits - 1) && operandFits(0, bits - 1);
  case Op::And:
    if (holdsIfUnsigned(value, isSigned ? bits - 1 : bits))
      return true;
    return isSigned && operandFits(1, bits) && operandFits(0, bits);
  case Op::Or:
  case Op::Xor:
  case Op::SMin:
  case Op::SMax:
  case Op::UMax: return operandFits(1, bits) && operandFits(0, bits);
  default: return holdsIfUnsigned(value, isSigned ? bits - 1 : bits);
  }
}

} // namespace pleat

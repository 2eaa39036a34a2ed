#include "ir/operation.h"

#include <utility>

namespace pleat {

std::optional<Op> invertedComparison(Op op) {
  if (!isIntegerComparison(op) && !isFloatComparison(op))
    return std::nullopt;
  // operations.def lists each comparison next to its inverse.
  const auto first = static_cast<unsigned>(Op::Eq);
  return static_cast<Op>(first + ((static_cast<unsigned>(op) - first) ^ 1));
}

std::optional<Op> withSwappedOperands(Op op) {
  if (has(op, OpInfo::Commutes))
    return op;
  static constexpr std::pair<Op, Op> mirrors[] = {
      {Op::SLt, Op::SGt},   {Op::SLe, Op::SGe},   {Op::ULt, Op::UGt},   {Op::ULe, Op::UGe},
      {Op::FOLt, Op::FOGt}, {Op::FOLe, Op::FOGe}, {Op::FULt, Op::FUGt}, {Op::FULe, Op::FUGe}};
  for (auto [less, greater] : mirrors) {
    if (op == less)
      return greater;
    if (op == greater)
      return less;
  }
  return std::nullopt;
}

std::optional<Op> operationSpelled(std::string_view spelling) {
  for (unsigned index = 0; index < genericOpCount; ++index)
    if (OpInfo::table[index].spelling == spelling)
      return static_cast<Op>(index);
  return std::nullopt;
}

} // namespace pleat

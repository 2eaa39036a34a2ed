#include "ir/operation.h"

#include <array>
#include <cassert>
#include <utility>

namespace pleat {
namespace {

/// A table that gives each operation of a pair the other, and Undefined to all the rest.
consteval std::array<Op, genericOpCount> partners(std::initializer_list<std::pair<Op, Op>> pairs) {
  std::array<Op, genericOpCount> table;
  table.fill(Op::Undefined);
  for (const auto &[one, other] : pairs) {
    table[static_cast<unsigned>(one)] = other;
    table[static_cast<unsigned>(other)] = one;
  }
  return table;
}

std::optional<Op> partnerOf(Op op, const std::array<Op, genericOpCount> &table) {
  const Op partner = isGeneric(op) ? table[static_cast<unsigned>(op)] : Op::Undefined;
  return partner == Op::Undefined ? std::nullopt : std::optional(partner);
}

} // namespace

std::optional<Op> invertedComparison(Op op) {
  using enum Op;
  static constexpr auto inverses = partners({{Eq, Ne},
                                             {SLt, SGe},
                                             {SGt, SLe},
                                             {ULt, UGe},
                                             {UGt, ULe},
                                             {FOEq, FUNe},
                                             {FONe, FUEq},
                                             {FOLt, FUGe},
                                             {FOGt, FULe},
                                             {FOLe, FUGt},
                                             {FOGe, FULt},
                                             {FOrdered, FUnordered}});
  return partnerOf(op, inverses);
}

std::optional<Op> withSwappedOperands(Op op) {
  using enum Op;
  static constexpr auto mirrors = partners({{SLt, SGt},
                                            {SLe, SGe},
                                            {ULt, UGt},
                                            {ULe, UGe},
                                            {FOLt, FOGt},
                                            {FOLe, FOGe},
                                            {FULt, FUGt},
                                            {FULe, FUGe}});
  return has(op, OpInfo::Commutes) ? op : partnerOf(op, mirrors);
}

Op withOtherSignedness(Op op) {
  using enum Op;
  static constexpr auto twins = partners({{SLt, ULt}, {SGe, UGe}, {SGt, UGt}, {SLe, ULe}});
  assert(partnerOf(op, twins));
  return twins[static_cast<unsigned>(op)];
}

std::optional<Op> operationSpelled(std::string_view spelling) {
  for (const Op op : genericOperations)
    if (infoOf(op).spelling == spelling)
      return op;
  return std::nullopt;
}

} // namespace pleat

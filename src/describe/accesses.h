// Evaluates and type-checks the masked and the atomic memory operations.
#pragma once

#include "describe/semantics.h"

namespace pleat::model {

constexpr bool isMaskedAccess(Op op) { return isGenericWith(op, OpInfo::Masked); }
constexpr bool isBankAccess(Op op) { return op == Op::BankLoad || op == Op::BankStore; }
constexpr bool isAtomicAccess(Op op) {
  return isGenericWith(op, OpInfo::Atomic) && op != Op::AtomicLoad && op != Op::AtomicUpdate;
}
/// Each atomic operation that combines memory with its operand, and how it does.
inline constexpr std::pair<Op, Op> atomicCombinations[] = {
    {Op::AtomicAdd, Op::Add},   {Op::AtomicAnd, Op::And},   {Op::AtomicOr, Op::Or},
    {Op::AtomicXor, Op::Xor},   {Op::AtomicSMin, Op::SMin}, {Op::AtomicSMax, Op::SMax},
    {Op::AtomicUMin, Op::UMin}, {Op::AtomicUMax, Op::UMax}};
constexpr std::optional<Op> combinationOf(Op atomic) {
  for (const auto &[each, combination] : atomicCombinations)
    if (each == atomic)
      return combination;
  return std::nullopt;
}
inline bool isSpecialAccess(ExpressionRef expression) {
  return expression->is(Expression::Kind::Operation) &&
         (isMaskedAccess(expression->op) || isAtomicAccess(expression->op));
}

/// The bank has its own addresses from 0. A MachineState maps it here, far above all other memory.
inline constexpr uint64_t bankStart = uint64_t{1} << 62;
/// Turns the last operand of a BankLoad or BankStore into mapped addresses. A vector of row numbers gives an
/// address for each lane. The address of a byte gives the start of its row.
Datum bankAddresses(Type row, const Datum &rows);
/// Whether an access with this mask and these addresses can be done as one access of the whole vector.
inline bool isWholeRow(const Datum &mask, const Datum &addresses) {
  return !addresses.type.isVector() && addresses.isExact() && mask.isExact() && mask.bits.isAllOnes();
}

/// Runs a masked or atomic operation, and returns its result, or its first operand if it has none. Returns
/// nothing if it traps.
std::optional<Datum> evaluateAccess(Op op, llvm::ArrayRef<Datum> operands, MachineState &machine);

/// Calls `visit(lane, address)` for each lane of `type` that the mask enables by the lane's highest bit.
/// `addresses` is a vector, or else the address of the first lane. Returns false, without any visit, if one
/// of those mask bits or an enabled lane's address is unspecified.
bool forEnabledLanes(Type type, const Datum &mask, const Datum &addresses,
                     llvm::function_ref<void(unsigned, uint64_t)> visit);
Datum laneOf(const Datum &vector, unsigned lane);

/// Why the operation cannot have these operands, or null if it can.
const char *findAccessError(Op op, llvm::ArrayRef<ExpressionRef> operands, Type pointer);

} // namespace pleat::model

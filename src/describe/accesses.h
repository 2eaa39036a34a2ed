// What the masked and atomic operations do to memory.
#pragma once

#include "describe/semantics.h"

namespace pleat::model {

constexpr bool isMaskedAccess(Op op) { return isGenericWith(op, OpInfo::Masked); }
constexpr bool isBankAccess(Op op) { return op == Op::BankLoad || op == Op::BankStore; }
constexpr bool isAtomicAccess(Op op) {
  return isGenericWith(op, OpInfo::Atomic) && op != Op::AtomicLoad && op != Op::AtomicUpdate;
}
inline bool isSpecialAccess(Term term) {
  return term->is(Expression::Kind::Operation) && (isMaskedAccess(term->op) || isAtomicAccess(term->op));
}

/// A MachineState has the bank at this address, where nothing else lies.
inline constexpr uint64_t bankStart = uint64_t{1} << 62;
/// The address of the row, or of each lane, that the place of a BankLoad or BankStore stands for.
Datum bankAddresses(Type row, const Datum &place);
/// Whether lanes with this mask and these addresses are one access of the whole vector.
inline bool isWholeRow(const Datum &mask, const Datum &addresses) {
  return !addresses.type.isVector() && addresses.isExact() && mask.isExact() && mask.bits.isAllOnes();
}

/// Runs one of them. One that has no result gives its first operand. Nothing if it traps.
std::optional<Datum> evaluateAccess(Op op, llvm::ArrayRef<Datum> operands, MachineState &machine);

/// Calls `visit(lane, address)` for each lane of `type` whose highest bit in the mask is set. `addresses` has
/// one for each lane, or else is that of the first. False, with no visit, if any of this is unspecified.
bool forEnabledLanes(Type type, const Datum &mask, const Datum &addresses,
                     llvm::function_ref<void(unsigned, uint64_t)> visit);
Datum laneOf(const Datum &vector, unsigned lane);

/// Why the operation cannot have these operands, or null if it can.
const char *findAccessFault(Op op, llvm::ArrayRef<Term> operands, Type pointer);

} // namespace pleat::model

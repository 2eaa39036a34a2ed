#include "describe/accesses.h"

namespace pleat::model {
namespace {

/// The address of each lane of a Gather or a Scatter: base + index * scale.
Datum addressesOf(llvm::ArrayRef<Datum> operands) {
  const Datum &base = operands[2], &indices = operands[3];
  const Type type = indices.type.withElement(base.type);
  Datum wide = indices;
  if (wide.type != type)
    wide = *evaluate(operands[5].bits.isZero() ? Op::ZeroExtend : Op::SignExtend, type, {indices});
  const Datum offsets = *evaluate(Op::Mul, type, {wide, Datum::splat(type, operands[4].bits.getSExtValue())});
  return *evaluate(Op::Add, type, {*evaluate(Op::Splat, type, {base}), offsets});
}

std::optional<Datum> evaluateMasked(Op op, llvm::ArrayRef<Datum> operands, MachineState &machine) {
  Datum value = operands[0];
  const Type element = value.type.element();
  const Datum addresses = isBankAccess(op)                        ? bankAddresses(value.type, operands[2])
                          : op == Op::Gather || op == Op::Scatter ? addressesOf(operands)
                                                                  : operands[2];
  if (isBankAccess(op) && isWholeRow(operands[1], addresses)) {
    if (op == Op::BankLoad)
      return machine.load(value.type, addresses.bits.getZExtValue());
    machine.store(value, addresses.bits.getZExtValue());
    return value;
  }
  const bool isDone =
      forEnabledLanes(value.type, operands[1], addresses, [&](unsigned lane, uint64_t address) {
        if (has(op, OpInfo::Stores))
          return machine.store(laneOf(value, lane), address);
        const Datum loaded = machine.load(element, address);
        value.bits.insertBits(loaded.bits, lane * element.bits());
        value.unspecified.insertBits(loaded.unspecified, lane * element.bits());
        value.poison.clearBit(lane);
      });
  return isDone ? std::optional(value) : std::nullopt;
}

} // namespace

Datum laneOf(const Datum &vector, unsigned lane) {
  Datum element(vector.type.element(), vector.lane(lane));
  element.unspecified = vector.unspecified.extractBits(element.type.bits(), lane * element.type.bits());
  element.poison.setBitVal(0, vector.poison[lane]);
  return element;
}

Datum bankAddresses(Type row, const Datum &rows) {
  const unsigned count = rows.type.lanes();
  Datum addresses = Datum::splat(i64.withLanes(count), 0);
  for (unsigned lane = 0; lane < count; ++lane) {
    const Datum given = laneOf(rows, lane);
    const uint64_t number = given.bits.getZExtValue();
    const uint64_t offset = count == 1 ? number - number % row.bytes()
                                       : number * row.bytes() + uint64_t{lane} * row.element().bytes();
    addresses.bits.insertBits(bankStart + offset, 64 * lane, 64);
    addresses.unspecified.insertBits(given.isExact() ? 0 : ~uint64_t{0}, 64 * lane, 64);
  }
  return addresses;
}

bool forEnabledLanes(Type type, const Datum &mask, const Datum &addresses,
                     llvm::function_ref<void(unsigned, uint64_t)> visit) {
  llvm::SmallVector<std::pair<unsigned, uint64_t>, 16> enabled;
  for (unsigned lane = 0; lane < type.lanes(); ++lane) {
    const unsigned bit = (lane + 1) * mask.type.elementBits() - 1;
    if (mask.unspecified[bit])
      return false;
    if (!mask.bits[bit])
      continue;
    const bool isAdjacent = !addresses.type.isVector();
    const Datum address = isAdjacent ? addresses : laneOf(addresses, lane);
    if (!address.isExact())
      return false;
    enabled.emplace_back(lane,
                         (address.bits + (isAdjacent ? lane * type.element().bytes() : 0)).getZExtValue());
  }
  for (const auto &[lane, address] : enabled)
    visit(lane, address);
  return true;
}

std::optional<Datum> evaluateAccess(Op op, llvm::ArrayRef<Datum> operands, MachineState &machine) {
  if (isMaskedAccess(op))
    return evaluateMasked(op, operands, machine);
  if (!operands.back().isExact())
    return std::nullopt;
  const uint64_t address = operands.back().bits.getLimitedValue();
  const Datum &value = operands[0];
  const Datum old = machine.load(value.type, address);
  if (const std::optional<Op> combination = combinationOf(op))
    machine.store(*evaluate(*combination, value.type, {old, value}), address);
  else
    machine.store(op == Op::CompareAndSwap && old.bits != operands[1].bits ? old : value, address);
  return old;
}

const char *findAccessError(Op op, llvm::ArrayRef<ExpressionRef> operands, Type pointer) {
  const Type type = operands[0]->type;
  if (isAtomicAccess(op)) {
    if (!type.isInteger() || (op == Op::CompareAndSwap && operands[1]->type != type))
      return "it takes integers of one type";
    return operands.back()->type == pointer ? nullptr : "its last operand is an address";
  }
  const auto hasIntegerLanes = [&](ExpressionRef expression) {
    return expression->type.isInteger() && expression->type.lanes() == type.lanes();
  };
  if (!type.isVector() || type.elementBits() % 8 != 0)
    return "its first operand is a vector whose lanes are whole bytes";
  if (!hasIntegerLanes(operands[1]))
    return "its mask has an integer for each lane";
  if (isBankAccess(op))
    return operands[2]->type == pointer || operands[2]->type == type
               ? nullptr
               : "an address, or a vector of rows, belongs after the mask";
  if (operands[2]->type != pointer)
    return "a scalar pointer belongs after the mask";
  if (operands.size() == 3)
    return nullptr;
  if (!hasIntegerLanes(operands[3]) || operands[3]->type.elementBits() > pointer.bits())
    return "it takes an index for each lane, no wider than a pointer";
  return operands[4]->element() && operands[5]->element() ? nullptr
                                                          : "the scale and the signedness are numbers";
}

} // namespace pleat::model

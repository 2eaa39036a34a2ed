#include "validate/operations.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/Sequence.h>
#include <llvm/ADT/SmallVectorExtras.h>

namespace pleat::validate {

using prove::Symbolic;
using prove::SymbolicLane;
using prove::Term;

namespace {

/// Each lane whose value does not fit its low half becomes the nearest that does, or else unspecified.
Symbolic fittedForPacking(const Symbolic &source, uint16_t packing) {
  using Step = Snapshot::Step;
  const unsigned bits = 8 * (packing & Step::PackedBytes);
  const bool isSigned = (packing & Step::PacksSigned) != 0;
  Symbolic fitted = source.reinterpreted(Type::integer(2 * bits).withLanes(source.type.bits() / (2 * bits)));
  for (SymbolicLane &lane : fitted.lanes) {
    const Term low = lane.bits.zext(bits);
    const Term fits = lane.bits.eq(isSigned ? low.sext(2 * bits) : low.zext(2 * bits));
    const Term nearest = lane.bits.sign().choose(low.number(isSigned ? llvm::minIntN(bits) : 0),
                                                 low.number(isSigned ? llvm::maxIntN(bits) : -1));
    const Term isKnown = (packing & Step::Saturates) != 0 ? lane.isExact() : lane.isExact() & fits;
    lane = {fits.choose(low, nearest).zext(2 * bits), (~isKnown).sext(2 * bits), lane.poison};
  }
  return fitted;
}

/// Whether the permutation moves or clears only whole groups of so many bytes.
bool movesUnitsOf(llvm::ArrayRef<int32_t> sources, int32_t unit) {
  return llvm::all_of(llvm::seq(static_cast<int32_t>(sources.size())), [&](int32_t byte) {
    const int32_t first = sources[byte - byte % unit];
    return first < 0 ? sources[byte] == first : first % unit == 0 && sources[byte] == first + byte % unit;
  });
}

Symbolic lanesOf(const Symbolic &vector, unsigned first, unsigned count) {
  return {vector.type.withLanes(count), {vector.lanes.begin() + first, vector.lanes.begin() + first + count}};
}

Term breaksPromise(const Snapshot::Step &step, llvm::ArrayRef<Symbolic> operands, const Symbolic &result) {
  const auto compute = [](Op op, Type type, llvm::ArrayRef<Symbolic> values) {
    return prove::evaluate(op, type, values).value;
  };
  const Op op = step.op;
  const Term a = operands.front().bits(), b = operands.back().bits();
  Term isBroken = a.terms().truth(false);
  for (const auto &[flag, extension] :
       {std::pair(Node::NoSignedWrap, Op::SignExtend), {Node::NoUnsignedWrap, Op::ZeroExtend}}) {
    if ((step.flags & flag) == 0)
      continue;
    const Type wide = op == Op::Truncate ? operands[0].type : Type::integer(2 * a.width());
    const auto extend = [&](const Symbolic &value) { return compute(extension, wide, value); };
    const Term exact =
        op == Op::Truncate ? a : compute(op, wide, llvm::map_to_vector(operands, extend)).bits();
    isBroken |= extend(result).bits().ne(exact);
  }
  if ((step.flags & Node::Exact) != 0)
    isBroken |= op == Op::Or                       ? (a & b).any()
                : op == Op::UDiv                   ? a.divide(prove::TermKind::URem, b).any()
                : op == Op::SDiv                   ? a.divide(prove::TermKind::SRem, b).any()
                : op == Op::LShr || op == Op::AShr ? result.bits().shift(prove::TermKind::Shl, b).ne(a)
                                                   : a.sign();
  if ((step.flags & Node::NoNaNs) != 0)
    for (const Symbolic &value : llvm::concat<const Symbolic>(operands, llvm::ArrayRef(result)))
      if (value.type.isFloat())
        isBroken |= compute(Op::FUnordered, i1, {value, value}).bits();
  return isBroken;
}

} // namespace

Symbolic permute(const Snapshot::Step &step, llvm::ArrayRef<Symbolic> operands) {
  using Step = Snapshot::Step;
  // Cutting lanes into bytes and joining them again would hide that they are whole.
  auto unit = static_cast<int32_t>(step.type.element().bytes());
  while (!movesUnitsOf(step.details, unit))
    unit /= 2;
  const Type units = Type::integer(8 * unit).withLanes(step.type.bytes() / unit);
  llvm::SmallVector<SymbolicLane> sources;
  for (const Symbolic &operand : operands)
    sources.append(
        (step.flags != 0 ? fittedForPacking(operand, step.flags) : operand).reinterpreted(units).lanes);
  prove::Terms &terms = operands[0].terms();
  Symbolic result{units};
  for (size_t byte = 0; byte < step.details.size(); byte += unit) {
    const int32_t source = step.details[byte];
    result.lanes.push_back(source == Step::zeroByte  ? SymbolicLane::exact(terms.constant(8 * unit, 0))
                           : source == Step::anyByte ? SymbolicLane::any(terms, 8 * unit)
                                                     : sources[source / unit]);
  }
  return result.reinterpreted(step.type);
}

Symbolic reduceByHalves(Op op, const Symbolic &vector, prove::SymbolicFloats &floats) {
  const unsigned count = vector.type.lanes(), half = std::bit_floor(count - 1);
  if (count == 1)
    return vector;
  const auto combine = [&](const Symbolic &left, const Symbolic &right) {
    return prove::evaluate(op, left.type, {left, right}, {}, &floats).value;
  };
  const Symbolic low = lanesOf(vector, 0, half), high = lanesOf(vector, half, count - half);
  if (2 * half == count)
    return reduceByHalves(op, combine(low, high), floats);
  const Symbolic first = reduceByHalves(op, low, floats);
  return combine(first, reduceByHalves(op, high, floats));
}

void poisonBrokenPromises(const Snapshot::Step &step, llvm::ArrayRef<Symbolic> operands, Symbolic &result) {
  if ((step.flags & (Node::NoSignedWrap | Node::NoUnsignedWrap | Node::Exact | Node::NoNaNs)) == 0)
    return;
  for (unsigned index = 0; index < result.lanes.size(); ++index) {
    const auto lanes = llvm::map_to_vector(operands, [&](const Symbolic &operand) {
      return operand.lane(std::min(index, operand.type.lanes() - 1));
    });
    result.lanes[index] =
        choose(breaksPromise(step, lanes, result.lane(index)),
               SymbolicLane::poisoned(result.terms(), step.type.elementBits()), result.lanes[index]);
  }
}

} // namespace pleat::validate

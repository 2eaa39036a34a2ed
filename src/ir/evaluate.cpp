// Most operations are evaluated lane by lane: first the bits of the result, and then which of them are
// unspecified. Those that move or combine lanes have a case of their own in `evaluate`.
#include "ir/evaluate.h"

#include "ir/error.h"

#include <llvm/ADT/APFloat.h>
#include <llvm/ADT/APSInt.h>
#include <llvm/ADT/SmallVector.h>

namespace pleat {

using llvm::APFloat;
using llvm::APInt;
using llvm::ArrayRef;

namespace {

struct Lane {
  APInt bits, unspecified;
  bool isPoison = false;
  bool traps = false;

  Lane(APInt exact) : bits(std::move(exact)), unspecified(bits.getBitWidth(), 0) {}
  Lane(APInt someBits, APInt loose, bool poison = false)
      : bits(std::move(someBits)), unspecified(std::move(loose)), isPoison(poison) {}
  static Lane any(unsigned width) { return {APInt(width, 0), APInt::getAllOnes(width)}; }
  static Lane poison(unsigned width) { return {APInt(width, 0), APInt::getAllOnes(width), true}; }
  static Lane trap(unsigned width) {
    Lane lane = poison(width);
    lane.traps = true;
    return lane;
  }
  static Lane truth(unsigned width, bool holds) { return holds ? APInt::getAllOnes(width) : APInt(width, 0); }
  bool isExact() const { return unspecified.isZero(); }
};

/// APInt::extractBits, with a fast path for a field within one word: deriving a target reads millions of
/// lanes.
APInt fieldOf(const APInt &bits, unsigned width, unsigned position) {
  if (position % 64 + width > 64)
    return bits.extractBits(width, position);
  return {width, bits.getRawData()[position / 64] >> position % 64, /*isSigned=*/false,
          /*implicitTrunc=*/true};
}

Lane laneOf(const Datum &datum, unsigned index) {
  if (!datum.type.isVector())
    return {datum.bits, datum.unspecified, datum.poison[0]};
  const unsigned width = datum.type.elementBits();
  return {fieldOf(datum.bits, width, index * width), fieldOf(datum.unspecified, width, index * width),
          datum.poison[index]};
}

/// It only adds unspecified bits and poison, so the datum's lane must have none yet unless the new one is
/// poison.
void setLane(Datum &datum, unsigned index, const Lane &lane) {
  const unsigned position = index * datum.type.elementBits();
  datum.bits.insertBits(lane.bits, position);
  if (!lane.isExact())
    datum.unspecified.insertBits(lane.unspecified, position);
  if (lane.isPoison)
    datum.poison.setBit(index);
}

//===--- Integers ---===//

APInt funnelLeft(const APInt &high, const APInt &low, unsigned count) {
  return count == 0 ? high : high.shl(count) | low.lshr(high.getBitWidth() - count);
}

bool overflows(APInt (APInt::*operation)(const APInt &, bool &) const, const APInt &a, const APInt &b) {
  bool result = false;
  (void)(a.*operation)(b, result);
  return result;
}

bool compareIntegers(Op op, const APInt &a, const APInt &b) {
  switch (op) {
  case Op::Eq: return a == b;
  case Op::Ne: return a != b;
  case Op::SLt: return a.slt(b);
  case Op::SGe: return a.sge(b);
  case Op::SGt: return a.sgt(b);
  case Op::SLe: return a.sle(b);
  case Op::ULt: return a.ult(b);
  case Op::UGe: return a.uge(b);
  case Op::UGt: return a.ugt(b);
  case Op::ULe: return a.ule(b);
  case Op::SAddOverflow: return overflows(&APInt::sadd_ov, a, b);
  case Op::UAddOverflow: return overflows(&APInt::uadd_ov, a, b);
  case Op::SSubOverflow: return overflows(&APInt::ssub_ov, a, b);
  case Op::SMulOverflow: return overflows(&APInt::smul_ov, a, b);
  default: assert(op == Op::UMulOverflow); return overflows(&APInt::umul_ov, a, b);
  }
}

/// Integer operations, and those on a float's sign bit. If there are fewer than three operands, `b` and `c`
/// repeat the last.
Lane computeBits(Op op, unsigned width, const APInt &a, const APInt &b, const APInt &c) {
  const auto divisionTraps = [&] { return b.isZero() || (a.isMinSignedValue() && b.isAllOnes()); };
  switch (op) {
  case Op::Add: return a + b;
  case Op::Sub: return a - b;
  case Op::Mul: return a * b;
  case Op::SMulHigh: return llvm::APIntOps::mulhs(a, b);
  case Op::UMulHigh: return llvm::APIntOps::mulhu(a, b);
  case Op::SDiv: return divisionTraps() ? Lane::trap(width) : a.sdiv(b);
  case Op::SRem: return divisionTraps() ? Lane::trap(width) : a.srem(b);
  case Op::UDiv: return b.isZero() ? Lane::trap(width) : a.udiv(b);
  case Op::URem: return b.isZero() ? Lane::trap(width) : a.urem(b);
  case Op::And: return a & b;
  case Op::Or: return a | b;
  case Op::Xor: return a ^ b;
  case Op::Shl: return b.uge(width) ? Lane::poison(width) : a.shl(b);
  case Op::LShr: return b.uge(width) ? Lane::poison(width) : a.lshr(b);
  case Op::AShr: return b.uge(width) ? Lane::poison(width) : a.ashr(b);
  case Op::RotateLeft: return a.rotl(b);
  case Op::RotateRight: return a.rotr(b);
  case Op::FunnelLeft: return funnelLeft(a, b, c.urem(width));
  case Op::FunnelRight: return c.urem(width) == 0 ? b : funnelLeft(a, b, width - c.urem(width));
  case Op::SMin: return a.slt(b) ? a : b;
  case Op::SMax: return a.sgt(b) ? a : b;
  case Op::UMin: return a.ult(b) ? a : b;
  case Op::UMax: return a.ugt(b) ? a : b;
  case Op::SAddSaturate: return a.sadd_sat(b);
  case Op::UAddSaturate: return a.uadd_sat(b);
  case Op::SSubSaturate: return a.ssub_sat(b);
  case Op::USubSaturate: return a.usub_sat(b);
  case Op::Abs: return a.abs();
  case Op::PopCount: return APInt(width, a.popcount());
  case Op::LeadingZeros: return APInt(width, a.countl_zero());
  case Op::TrailingZeros: return APInt(width, a.countr_zero());
  case Op::LeadingZerosNonzero: return a.isZero() ? Lane::poison(width) : APInt(width, a.countl_zero());
  case Op::TrailingZerosNonzero: return a.isZero() ? Lane::poison(width) : APInt(width, a.countr_zero());
  case Op::ByteSwap: return width % 16 == 0 ? a.byteSwap() : width == 8 ? a : Lane::poison(width);
  case Op::BitReverse: return a.reverseBits();
  case Op::SDotProduct:
  case Op::UDotProduct: {
    APInt sum(width, 0);
    for (unsigned bit = 0; bit < width; bit += 8) {
      const APInt left = a.extractBits(8, bit), right = b.extractBits(8, bit);
      sum +=
          op == Op::SDotProduct ? left.sext(width) * right.sext(width) : left.zext(width) * right.zext(width);
    }
    return sum;
  }
  case Op::FNeg: return a ^ APInt::getSignMask(width);
  case Op::FAbs: return a & APInt::getSignedMaxValue(width);
  case Op::CopySign: return (a & APInt::getSignedMaxValue(width)) | (b & APInt::getSignMask(width));
  case Op::Truncate: return a.trunc(width);
  case Op::ZeroExtend: return a.zext(width);
  case Op::SignExtend: return a.sext(width);
  case Op::AnyExtend: return {a.zext(width), APInt::getBitsSetFrom(width, a.getBitWidth())};
  default: return Lane::truth(width, compareIntegers(op, a, b));
  }
}

/// Which bits of the result depend on unspecified bits of the operands. It may name too many, but never too
/// few.
APInt spreadUnspecified(Op op, unsigned width, const Lane &a, const Lane &b, const Lane &c) {
  const auto moved = [&](const APInt &second, const APInt &third) {
    return computeBits(op, width, a.unspecified, second, third).bits;
  };
  switch (op) {
  case Op::And: return (a.unspecified & (b.unspecified | b.bits)) | (b.unspecified & a.bits);
  case Op::Or: return (a.unspecified & (b.unspecified | ~b.bits)) | (b.unspecified & ~a.bits);
  case Op::Xor: return a.unspecified | b.unspecified;
  case Op::Add:
  case Op::Sub:
  case Op::Mul: return APInt::getBitsSetFrom(width, (a.unspecified | b.unspecified).countr_zero());
  case Op::FNeg: return a.unspecified;
  case Op::Shl:
  case Op::LShr:
  case Op::AShr:
  case Op::RotateLeft:
  case Op::RotateRight: return b.isExact() ? moved(b.bits, b.bits) : APInt::getAllOnes(width);
  case Op::FunnelLeft:
  case Op::FunnelRight: return c.isExact() ? moved(b.unspecified, c.bits) : APInt::getAllOnes(width);
  case Op::ByteSwap:
  case Op::BitReverse:
  case Op::FAbs:
  case Op::CopySign:
  case Op::Truncate:
  case Op::ZeroExtend:
  case Op::SignExtend:
  case Op::AnyExtend: return moved(b.unspecified, b.unspecified);
  default: return APInt::getAllOnes(width);
  }
}

//===--- Floats ---===//

/// The bits in which quiet NaNs differ.
APInt looseBitsOfNaN(const llvm::fltSemantics &semantics) {
  return ~APFloat::getQNaN(semantics).bitcastToAPInt();
}

Lane floatResult(const APFloat &value) {
  if (value.isNaN())
    return {value.makeQuiet().bitcastToAPInt(), looseBitsOfNaN(value.getSemantics())};
  return value.bitcastToAPInt();
}

bool compareFloats(Op op, APFloat::cmpResult order) {
  switch (op) {
  case Op::FOEq: return order == APFloat::cmpEqual;
  case Op::FONe: return order == APFloat::cmpLessThan || order == APFloat::cmpGreaterThan;
  case Op::FOLt: return order == APFloat::cmpLessThan;
  case Op::FOGt: return order == APFloat::cmpGreaterThan;
  case Op::FOLe: return order == APFloat::cmpLessThan || order == APFloat::cmpEqual;
  case Op::FOGe: return order == APFloat::cmpGreaterThan || order == APFloat::cmpEqual;
  case Op::FOrdered: return order != APFloat::cmpUnordered;
  default: return !compareFloats(*invertedComparison(op), order);
  }
}

Lane computeFloat(Op op, Type result, const llvm::fltSemantics &semantics, ArrayRef<Lane> lanes,
                  FloatEnvironment &environment) {
  const unsigned width = result.elementBits();
  const APFloat a(semantics, lanes.front().bits), b(semantics, lanes[lanes.size() > 1 ? 1 : 0].bits);
  if (isFloatComparison(op)) {
    const APFloat::cmpResult order = a.compare(b);
    if (order == APFloat::cmpUnordered)
      environment.raised |=
          a.isSignaling() || b.isSignaling() ? FloatEnvironment::Invalid : FloatEnvironment::Unordered;
    return Lane::truth(width, compareFloats(op, order));
  }
  if (op == Op::FloatToSigned || op == Op::FloatToUnsigned) {
    llvm::APSInt integer(width, op == Op::FloatToUnsigned);
    bool isExact = false;
    const unsigned raised = a.convertToInteger(integer, APFloat::rmTowardZero, &isExact);
    environment.raised |= raised;
    return (raised & APFloat::opInvalidOp) != 0 ? Lane::poison(width) : APInt(integer);
  }
  if ((op == Op::FMinNum || op == Op::FMaxNum) && a.isZero() && b.isZero())
    return {lanes[0].bits, lanes[0].bits ^ lanes[1].bits};
  Lane lane = floatResult(
      computeRounded(op, floatSemanticsOf(result), a, b, APFloat(semantics, lanes.back().bits), environment));
  // LLVM lets a signalling NaN give either a NaN or the other operand.
  if ((op == Op::FMinNum || op == Op::FMaxNum) && (a.isSignaling() || b.isSignaling()))
    lane.unspecified |= looseBitsOfNaN(semantics) | ~lane.bits;
  return lane;
}

//===--- Lanes ---===//

Lane computeSelect(const Lane &condition, const Lane &ifTrue, const Lane &ifFalse) {
  const unsigned width = ifTrue.bits.getBitWidth();
  const Lane &chosen = condition.bits.isZero() ? ifFalse : ifTrue;
  if (condition.isExact())
    return condition.bits.isZero() || condition.bits.isAllOnes() ? chosen : Lane::poison(width);
  if (condition.isPoison || ifTrue.isPoison || ifFalse.isPoison)
    return {chosen.bits, APInt::getAllOnes(width), true};
  return {chosen.bits, ifTrue.unspecified | ifFalse.unspecified | (ifTrue.bits ^ ifFalse.bits)};
}

Lane computeLane(Op op, Type result, Type source, ArrayRef<Lane> lanes, FloatEnvironment &environment) {
  const unsigned width = result.elementBits();
  const Lane &a = lanes.front(), &b = lanes[lanes.size() > 1 ? 1 : 0], &c = lanes.back();
  if (op == Op::Select)
    return computeSelect(a, b, c);
  if (has(op, OpInfo::MayTrap) && (b.bits & ~b.unspecified).isZero())
    return Lane::trap(width);
  if (a.isPoison || b.isPoison || c.isPoison) {
    environment.raised |= usesFloatEnvironment(op) ? FloatEnvironment::Unknown : 0;
    return Lane::poison(width);
  }

  if (op == Op::SignedToFloat || op == Op::UnsignedToFloat) {
    const APFloat value =
        convertRounded(a.bits, op == Op::SignedToFloat, floatSemanticsOf(result), environment);
    environment.raised |= a.isExact() ? 0 : FloatEnvironment::Unknown;
    return {value.bitcastToAPInt(), Lane::truth(width, !a.isExact()).bits};
  }
  if (source.isFloat() && op != Op::FNeg && op != Op::FAbs && op != Op::CopySign) {
    const llvm::fltSemantics &semantics = floatSemanticsOf(source);
    Lane lane = computeFloat(op, result, semantics, lanes, environment);
    for (const Lane &operand : lanes) // Which NaN an operand is does not matter.
      if (!operand.isExact() &&
          !(~operand.bits | operand.unspecified).isSubsetOf(looseBitsOfNaN(semantics))) {
        lane.unspecified.setAllBits();
        environment.raised |= FloatEnvironment::Unknown;
      }
    return lane;
  }
  Lane lane = computeBits(op, width, a.bits, b.bits, c.bits);
  if (!a.isExact() || !b.isExact() || !c.isExact())
    lane.unspecified |= spreadUnspecified(op, width, a, b, c);
  return lane;
}

Datum bitcast(const Datum &source, Type type) {
  Datum result = source.reinterpreted(type);
  const unsigned from = source.type.elementBits(), to = type.elementBits();
  for (unsigned lane = 0; lane < source.type.lanes() && !source.poison.isZero(); ++lane)
    if (source.poison[lane])
      for (unsigned touched = lane * from / to; touched * to < (lane + 1) * from; ++touched)
        setLane(result, touched, Lane::poison(to));
  return result;
}

/// The floats whose bits are the lanes of this integer type.
Type floatsOfBits(Type integers) { return integers.withElement(Type::floating(integers.elementBits())); }

Lane signsOf(const Datum &vector, unsigned width) {
  if (!vector.poison.isZero())
    return Lane::poison(width);
  Lane signs(APInt(width, 0));
  for (unsigned index = 0; index < vector.type.lanes(); ++index) {
    const Lane lane = laneOf(vector, index);
    signs.bits.setBitVal(index, lane.bits.isNegative());
    signs.unspecified.setBitVal(index, lane.unspecified.isNegative());
  }
  return signs;
}

/// The sum of |a - b| over the eight bytes from `first` on, as a 64-bit lane.
Lane sumOfDistances(const Datum &left, const Datum &right, unsigned first) {
  Lane sum(APInt(64, 0));
  for (unsigned index = first; index < first + 8; ++index) {
    const Lane a = laneOf(left, index), b = laneOf(right, index);
    if (a.isPoison || b.isPoison)
      return Lane::poison(64);
    sum.bits += llvm::APIntOps::abdu(a.bits, b.bits).zext(64);
    if (!a.isExact() || !b.isExact())
      sum.unspecified.setAllBits();
  }
  return sum;
}

} // namespace

Datum Datum::splat(Type type, int64_t element) {
  const APInt lane = APInt(64, element).sextOrTrunc(type.elementBits());
  return {type, type.isVector() ? APInt::getSplat(type.bits(), lane) : lane};
}

Datum Datum::undefined(Type type) {
  Datum result(type, APInt(type.bits(), 0));
  result.unspecified.setAllBits();
  return result;
}

Datum Datum::reinterpreted(Type other) const {
  Datum result;
  result.type = other;
  result.bits = bits.zextOrTrunc(other.bits());
  result.unspecified = unspecified.zextOrTrunc(other.bits());
  result.poison = APInt(other.lanes(), 0);
  if (other.bits() > type.bits())
    result.unspecified.setBitsFrom(type.bits());
  return result;
}

bool Datum::refines(const Datum &wanted) const {
  if (isExact() && wanted.isExact())
    return bits == wanted.bits;
  if (type == wanted.type && !poison.isSubsetOf(wanted.poison))
    return false;
  return ((bits ^ wanted.bits) | unspecified).isSubsetOf(wanted.unspecified);
}

std::string Datum::text() const {
  std::string result = type.name();
  for (unsigned index = 0; index < type.lanes(); ++index) {
    const Lane lane = laneOf(*this, index);
    result += index == 0 ? " " : ", ";
    result += lane.isPoison ? "poison" : "0x";
    for (unsigned digit = (type.elementBits() + 3) / 4; digit-- > 0 && !lane.isPoison;) {
      const unsigned count = std::min(4U, type.elementBits() - 4 * digit);
      result += lane.unspecified.extractBitsAsZExtValue(count, 4 * digit) != 0
                    ? '?'
                    : "0123456789abcdef"[lane.bits.extractBitsAsZExtValue(count, 4 * digit)];
    }
  }
  return result;
}

std::optional<Datum> evaluate(Op op, Type type, ArrayRef<Datum> operands, ArrayRef<int32_t> mask,
                              FloatEnvironment *environment) {
  assert(isComputation(op));
  FloatEnvironment unobserved;
  FloatEnvironment &floats = environment ? *environment : unobserved;
  const Datum &first = operands[0];
  const unsigned width = type.elementBits(), sourceLanes = first.type.lanes();
  const auto fromLanes = [&](auto laneAt) -> std::optional<Datum> {
    Datum result(type, APInt(type.bits(), 0));
    for (unsigned index = 0; index < type.lanes(); ++index) {
      const Lane lane = laneAt(index);
      if (lane.traps)
        return std::nullopt;
      setLane(result, index, lane);
    }
    return result;
  };
  const auto namesLane = [&](const Datum &index) { return index.isExact() && index.bits.ult(sourceLanes); };

  switch (op) {
  case Op::Alias: return first;
  case Op::Freeze: return first.reinterpreted(type);
  case Op::Bitcast: return bitcast(first, type);
  case Op::Splat: return fromLanes([&](unsigned) { return laneOf(first, 0); });
  case Op::ScalarToVector:
    return fromLanes([&](unsigned at) { return at ? Lane::any(width) : laneOf(first, 0); });
  case Op::BuildVector: return fromLanes([&](unsigned at) { return laneOf(operands[at], 0); });
  case Op::ExtractLane:
    return fromLanes([&](unsigned) {
      return namesLane(operands[1]) ? laneOf(first, operands[1].bits.getZExtValue()) : Lane::poison(width);
    });
  case Op::InsertLane:
    return fromLanes([&](unsigned at) {
      if (!namesLane(operands[2]))
        return Lane::poison(width);
      return operands[2].bits == at ? laneOf(operands[1], 0) : laneOf(first, at);
    });
  case Op::Shuffle:
    return fromLanes([&](unsigned at) {
      return mask[at] < 0 ? Lane::any(width)
                          : laneOf(operands[mask[at] / sourceLanes], mask[at] % sourceLanes);
    });
  case Op::Resize: return first.reinterpreted(type);
  case Op::UpperHalf: return fromLanes([&](unsigned at) { return laneOf(first, type.lanes() + at); });
  case Op::JoinHalves:
    return fromLanes([&](unsigned at) { return laneOf(operands[at / sourceLanes], at % sourceLanes); });
  case Op::Lookup:
    return fromLanes([&](unsigned at) {
      const Lane index = laneOf(operands[1], at);
      return index.isExact() && index.bits.ult(sourceLanes) ? laneOf(first, index.bits.getZExtValue())
                                                            : Lane::poison(width);
    });
  case Op::PairLookup:
    return fromLanes([&](unsigned at) {
      const Lane index = laneOf(operands[2], at);
      const uint64_t picked = index.bits.urem(uint64_t{2} * sourceLanes);
      return index.isExact() ? laneOf(operands[picked / sourceLanes], picked % sourceLanes)
                             : Lane::poison(width);
    });
  case Op::LaneSigns: return fromLanes([&](unsigned) { return signsOf(first, width); });
  case Op::SumOfDistances: {
    Datum sums = Datum::splat(i64.withLanes(sourceLanes / 8), 0);
    for (unsigned index = 0; index < sums.type.lanes(); ++index)
      setLane(sums, index, sumOfDistances(first, operands[1], 8 * index));
    return bitcast(sums, type);
  }
  case Op::SumWord:
  case Op::DifferenceWord:
  case Op::WordsULt:
  case Op::WordsSLt: {
    const Type words = type.withLanes(operands.size() / 2), whole = Type::integer(words.bits());
    Datum sides[] = {Datum::splat(words, 0), Datum::splat(words, 0)};
    for (unsigned index = 0; index < operands.size(); ++index)
      setLane(sides[index % 2], index / 2, laneOf(operands[index], 0));
    const Op wholeOp = onWholeNumbers(op);
    const bool compares = isIntegerComparison(wholeOp);
    const Datum result =
        *evaluate(wholeOp, compares ? i1 : whole, {bitcast(sides[0], whole), bitcast(sides[1], whole)});
    if (compares)
      return evaluate(Op::ZeroExtend, type, {result});
    return fromLanes([&](unsigned) { return laneOf(bitcast(result, words), words.lanes() - 1); });
  }
  case Op::FloatFromBits:
    return evaluate(Op::FExtend, type, {bitcast(first, floatsOfBits(first.type))}, {}, &floats);
  case Op::FloatToBits:
    return bitcast(*evaluate(Op::FTruncate, floatsOfBits(type), {first}, {}, &floats), type);
  case Op::RotateLanes: {
    const int64_t count = operands[1].bits.srem(int64_t{sourceLanes}) + sourceLanes;
    return fromLanes([&](unsigned at) {
      return operands[1].isExact() ? laneOf(first, (at + count) % sourceLanes) : Lane::any(width);
    });
  }
  case Op::Reduce:
    return fromLanes([&](unsigned) {
      const auto widened = [&](unsigned at) {
        const Lane lane = laneOf(first, at);
        return Lane(lane.bits.sext(width), lane.unspecified.sext(width), lane.isPoison);
      };
      Lane total = widened(0);
      for (unsigned at = 1; at < sourceLanes; ++at)
        total = computeLane(mask.empty() ? Op::Add : static_cast<Op>(mask[0]), type, type,
                            {total, widened(at)}, floats);
      return total;
    });
  default:
    return fromLanes([&](unsigned at) {
      if (at >= sourceLanes && first.type.isVector())
        return Lane::any(width);
      llvm::SmallVector<Lane, 3> lanes;
      for (const Datum &operand : operands)
        lanes.push_back(laneOf(operand, at));
      return computeLane(op, type, first.type, lanes, floats);
    });
  }
}

std::optional<Datum> datumOf(const Function &function, Value value) {
  const Node &node = function[value];
  if (node.op == Op::Constant)
    return Datum::splat(node.type, node.immediate);
  if (node.op == Op::Undefined)
    return Datum::undefined(node.type);
  if (node.op != Op::Data)
    return std::nullopt;
  APInt bits(node.type.bytes() * 8, 0);
  for (unsigned position = 0; const uint8_t byte : function.dataOf(value))
    bits.insertBits(byte, 8 * position++, 8);
  return Datum(node.type, bits.trunc(node.type.bits()));
}

Value createConstant(Function &function, const Datum &datum) {
  if (!datum.type.isVector() && datum.bits.isSignedIntN(64))
    return function.constant(datum.type, datum.bits.getSExtValue());
  const APInt bits = datum.bits.zext(datum.type.bytes() * 8);
  llvm::SmallVector<uint8_t, 64> bytes;
  for (unsigned position = 0; position < bits.getBitWidth(); position += 8)
    bytes.push_back(bits.extractBitsAsZExtValue(8, position));
  return function.constantFromBytes(datum.type, bytes);
}

const llvm::fltSemantics &floatSemanticsOf(Type type) {
  if (type.kind() == Type::Kind::BrainFloat)
    return APFloat::BFloat();
  switch (type.elementBits()) {
  case 16: return APFloat::IEEEhalf();
  case 32: return APFloat::IEEEsingle();
  case 64: return APFloat::IEEEdouble();
  case 80: return APFloat::x87DoubleExtended();
  case 128: return APFloat::IEEEquad();
  default: throw CompileError("there is no float format " + type.element().name());
  }
}

} // namespace pleat

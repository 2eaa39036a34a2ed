// Follows ir/evaluate.cpp case by case: first the bits of a lane, and then which of them are unspecified.
#include "prove/float_bits.h"

#include <llvm/ADT/SmallVectorExtras.h>

namespace pleat::prove {
namespace {

using llvm::ArrayRef;
using Lane = SymbolicLane;

Term lowest(Term like) { return like.terms().constant(llvm::APInt::getSignedMinValue(like.width())); }
Term isBelow(Term number, uint64_t limit) {
  if (number.width() < 64 && limit >> number.width() != 0)
    return number.terms().truth(true);
  return number.ult(number.number(static_cast<int64_t>(limit)));
}
Term modulo(Term number, unsigned divisor) {
  return isBelow(number, divisor).isAllOnes() ? number
                                              : number.divide(TermKind::URem, number.number(divisor));
}

Term wideProduct(Term a, Term b, bool isSigned) {
  const unsigned width = 2 * a.width();
  return isSigned ? a.sext(width) * b.sext(width) : a.zext(width) * b.zext(width);
}

Term funnel(bool goesLeft, Term high, Term low, Term count) {
  const unsigned width = high.width();
  const Term both = concat({low, high}), by = modulo(count, width).zext(2 * width);
  return goesLeft ? both.shift(TermKind::Shl, by).extract(width, width)
                  : both.shift(TermKind::LShr, by).extract(width, 0);
}

Term reversed(Term bits, unsigned unit) {
  TermList parts;
  for (unsigned position = bits.width(); position > 0; position -= unit)
    parts.push_back(bits.extract(unit, position - unit));
  return concat(parts);
}

Term countOnes(Term bits) {
  const unsigned width = bits.width(), half = width / 2, countBits = std::bit_width(width);
  if (width == 1)
    return bits;
  return countOnes(bits.extract(half, 0)).zext(countBits) +
         countOnes(bits.extract(width - half, half)).zext(countBits);
}

Term countZeros(Term bits, bool fromTop) {
  const unsigned width = bits.width();
  Term count = bits.terms().constant(std::bit_width(width), width);
  for (unsigned zeros = width; zeros-- > 0;)
    count = bits.bit(fromTop ? width - 1 - zeros : zeros).choose(count.number(zeros), count);
  return count.zext(width);
}

Term compareIntegers(Op op, Term a, Term b) {
  switch (op) {
  case Op::Eq: return a.eq(b);
  case Op::SLt: return a.slt(b);
  case Op::SGt: return b.slt(a);
  case Op::ULt: return a.ult(b);
  case Op::UGt: return b.ult(a);
  case Op::SAddOverflow: return ~(a.sign() ^ b.sign()) & ((a + b).sign() ^ a.sign());
  case Op::UAddOverflow: return (a.zext(a.width() + 1) + b.zext(a.width() + 1)).sign();
  case Op::SSubOverflow: return (a.sign() ^ b.sign()) & ((a - b).sign() ^ a.sign());
  case Op::SMulOverflow: return wideProduct(a, b, true).ne((a * b).sext(2 * a.width()));
  case Op::UMulOverflow: return wideProduct(a, b, false).extract(a.width(), a.width()).any();
  default: return ~compareIntegers(*invertedComparison(op), a, b);
  }
}

Term computeBits(Op op, unsigned width, Term a, Term b, Term c) {
  const auto limit = [&] { return a.sign().choose(lowest(a), ~lowest(a)); };
  switch (op) {
  case Op::Add: return a + b;
  case Op::Sub: return a - b;
  case Op::Mul: return a * b;
  case Op::SMulHigh:
  case Op::UMulHigh: return wideProduct(a, b, op == Op::SMulHigh).extract(width, width);
  case Op::SDiv: return a.divide(TermKind::SDiv, b);
  case Op::SRem: return a.divide(TermKind::SRem, b);
  case Op::UDiv: return a.divide(TermKind::UDiv, b);
  case Op::URem: return a.divide(TermKind::URem, b);
  case Op::And: return a & b;
  case Op::Or: return a | b;
  case Op::Xor: return a ^ b;
  case Op::Shl: return a.shift(TermKind::Shl, b);
  case Op::LShr: return a.shift(TermKind::LShr, b);
  case Op::AShr: return a.shift(TermKind::AShr, b);
  case Op::RotateLeft:
  case Op::RotateRight: return funnel(op == Op::RotateLeft, a, a, b);
  case Op::FunnelLeft:
  case Op::FunnelRight: return funnel(op == Op::FunnelLeft, a, b, c);
  case Op::SMin: return a.slt(b).choose(a, b);
  case Op::SMax: return b.slt(a).choose(a, b);
  case Op::UMin: return a.ult(b).choose(a, b);
  case Op::UMax: return b.ult(a).choose(a, b);
  case Op::SAddSaturate: return compareIntegers(Op::SAddOverflow, a, b).choose(limit(), a + b);
  case Op::UAddSaturate: return compareIntegers(Op::UAddOverflow, a, b).choose(a.number(-1), a + b);
  case Op::SSubSaturate: return compareIntegers(Op::SSubOverflow, a, b).choose(limit(), a - b);
  case Op::USubSaturate: return a.ult(b).choose(a.number(0), a - b);
  case Op::Abs: return a.sign().choose(-a, a);
  case Op::PopCount: return countOnes(a).zext(width);
  case Op::LeadingZeros:
  case Op::LeadingZerosNonzero: return countZeros(a, true);
  case Op::TrailingZeros:
  case Op::TrailingZerosNonzero: return countZeros(a, false);
  case Op::ByteSwap: return width % 8 == 0 ? reversed(a, 8) : a;
  case Op::BitReverse: return reversed(a, 1);
  case Op::SDotProduct:
  case Op::UDotProduct: {
    Term sum = a.number(0);
    for (unsigned bit = 0; bit < width; bit += 8) {
      const Term left = a.extract(8, bit), right = b.extract(8, bit);
      sum = sum + (op == Op::SDotProduct ? left.sext(width) * right.sext(width)
                                         : left.zext(width) * right.zext(width));
    }
    return sum;
  }
  case Op::FNeg: return a ^ lowest(a);
  case Op::FAbs: return a & ~lowest(a);
  case Op::CopySign: return concat({a.extract(width - 1, 0), b.sign()});
  case Op::Truncate:
  case Op::ZeroExtend:
  case Op::AnyExtend: return a.zext(width);
  case Op::SignExtend: return a.sext(width);
  default: return compareIntegers(op, a, b).sext(width);
  }
}

Term makesPoison(Op op, unsigned width, Term a, Term b) {
  if (isOneOf(op, {Op::Shl, Op::LShr, Op::AShr}))
    return ~isBelow(b, width);
  if (op == Op::LeadingZerosNonzero || op == Op::TrailingZerosNonzero)
    return a.eq(0);
  return a.terms().truth(op == Op::ByteSwap && width % 16 != 0 && width != 8);
}

Term spreadUnspecified(Op op, unsigned width, const Lane &a, const Lane &b, const Lane &c) {
  const Term all = a.bits.terms().constant(width, -1);
  const auto moved = [&](Term second, Term third) {
    return computeBits(op, width, a.unspecified, second, third);
  };
  switch (op) {
  case Op::And: return (a.unspecified & (b.unspecified | b.bits)) | (b.unspecified & a.bits);
  case Op::Or: return (a.unspecified & (b.unspecified | ~b.bits)) | (b.unspecified & ~a.bits);
  case Op::Xor: return a.unspecified | b.unspecified;
  case Op::Add:
  case Op::Sub:
  case Op::Mul: {
    const Term either = a.unspecified | b.unspecified;
    return either.is(TermKind::Repeat) ? either : either | -either;
  }
  case Op::FNeg: return a.unspecified;
  case Op::Shl:
  case Op::LShr:
  case Op::AShr:
  case Op::RotateLeft:
  case Op::RotateRight: return b.isExact().choose(moved(b.bits, b.bits), all);
  case Op::FunnelLeft:
  case Op::FunnelRight: return c.isExact().choose(moved(b.unspecified, c.bits), all);
  case Op::AnyExtend: return ~(~a.unspecified).zext(width);
  case Op::ByteSwap:
  case Op::BitReverse:
  case Op::FAbs:
  case Op::CopySign:
  case Op::Truncate:
  case Op::ZeroExtend:
  case Op::SignExtend: return moved(b.unspecified, b.unspecified);
  default: return (~(a.isExact() & b.isExact() & c.isExact())).sext(width);
  }
}

/// Whether a lane is exact, or is a quiet NaN with an unspecified payload.
Term isKnownFloat(const Lane &lane, Type element) {
  const Term defaultNaN = quietNaN(lane.bits.terms(), element);
  if (lane.unspecified == lane.bits.eq(defaultNaN).choose(~defaultNaN, lane.bits.number(0)))
    return lane.poison.number(1);
  return lane.isExact() | ((~lane.bits | lane.unspecified) & defaultNaN).eq(0);
}

Lane computeSelect(const Lane &condition, const Lane &ifTrue, const Lane &ifFalse) {
  const Lane poison = Lane::poisoned(condition.bits.terms(), ifTrue.bits.width());
  const Term isFalse = condition.bits.eq(0);
  const Lane chosen = choose(isFalse, ifFalse, ifTrue);
  const Lane exactly = choose(isFalse | condition.bits.eq(-1), chosen, poison);
  if (condition.unspecified.isZero())
    return exactly;
  const Lane either{chosen.bits, ifTrue.unspecified | ifFalse.unspecified | (ifTrue.bits ^ ifFalse.bits),
                    isFalse.number(0)};
  return choose(condition.isExact(), exactly,
                choose(condition.poison | ifTrue.poison | ifFalse.poison, poison, either));
}

class Evaluator {
public:
  Evaluator(Terms &terms, SymbolicFloats &floats) : terms_(terms), floats_(floats) {}

  Symbolic run(Op op, Type type, ArrayRef<Symbolic> operands, ArrayRef<int32_t> mask = {});

  TermList traps;

private:
  Lane computeLane(Op op, Type result, Type source, ArrayRef<Lane> lanes);
  Lane computeFloatLane(Op op, Type result, Type source, ArrayRef<Lane> lanes, Term isPoison);
  Symbolic bitcast(const Symbolic &source, Type type);
  Lane sumOfDistances(ArrayRef<Lane> left, ArrayRef<Lane> right);
  Lane poisonIf(Term condition, const Lane &lane) {
    return choose(condition, Lane::poisoned(terms_, lane.bits.width()), lane);
  }

  Terms &terms_;
  SymbolicFloats &floats_;
};

/// The lane with this number. Past the last, any of them.
Lane pick(ArrayRef<Lane> lanes, Term index) {
  if (lanes.size() == 1)
    return lanes[0];
  const unsigned bit = llvm::Log2_32_Ceil(lanes.size()) - 1;
  if (bit >= index.width() || index.bit(bit).isZero())
    return pick(lanes.take_front(1U << bit), index);
  const Lane upper = pick(lanes.drop_front(1U << bit), index);
  return index.bit(bit).isAllOnes() ? upper
                                    : choose(index.bit(bit), upper, pick(lanes.take_front(1U << bit), index));
}

Lane Evaluator::computeFloatLane(Op op, Type result, Type source, ArrayRef<Lane> lanes, Term isPoison) {
  Term isKnown = terms_.truth(true), raised;
  for (const Lane &operand : lanes)
    isKnown &= source.isFloat() ? isKnownFloat(operand, source) : operand.isExact();
  const auto bits = llvm::map_to_vector(lanes, [](const Lane &operand) { return operand.bits; });
  Lane lane = computeFloat(op, result, source, bits, floats_.rounding, raised);
  lane.unspecified |= (~isKnown).sext(result.bits());
  const Term unknown = raised.number(FloatEnvironment::Unknown);
  floats_.raised.push_back(isPoison.choose(unknown, isKnown.choose(raised, raised | unknown)));
  return lane;
}

Lane Evaluator::computeLane(Op op, Type result, Type source, ArrayRef<Lane> lanes) {
  const unsigned width = result.elementBits();
  const Lane &a = lanes.front(), &b = lanes[lanes.size() > 1 ? 1 : 0], &c = lanes.back();
  if (op == Op::Select)
    return computeSelect(a, b, c);
  const Term isPoison = a.poison | b.poison | c.poison;
  if (has(op, OpInfo::MayTrap))
    traps.push_back((b.bits & ~b.unspecified).eq(0));
  if (op == Op::SDiv || op == Op::SRem)
    traps.back() |= ~isPoison & (a.bits & ~a.unspecified).eq(lowest(a.bits)) & b.bits.eq(-1);
  if (usesFloatEnvironment(op))
    return poisonIf(isPoison, computeFloatLane(op, result.element(), source.element(), lanes, isPoison));
  // Where an operand is poison so is the result, so what that operand would spread need not be computed.
  const auto apartFromPoison = [](const Lane &lane) {
    return lane.unspecified == lane.poison.sext(lane.bits.width()) ? Lane::exact(lane.bits) : lane;
  };
  const Lane lane{computeBits(op, width, a.bits, b.bits, c.bits),
                  spreadUnspecified(op, width, apartFromPoison(a), apartFromPoison(b), apartFromPoison(c)),
                  terms_.truth(false)};
  return poisonIf(isPoison | makesPoison(op, width, a.bits, b.bits), lane);
}

Symbolic Evaluator::bitcast(const Symbolic &source, Type type) {
  Symbolic result = source.reinterpreted(type);
  const unsigned from = source.type.elementBits(), to = type.elementBits();
  for (unsigned lane = 0; lane < source.type.lanes(); ++lane)
    for (unsigned touched = lane * from / to; touched * to < (lane + 1) * from; ++touched)
      result.lanes[touched] = poisonIf(source.lanes[lane].poison, result.lanes[touched]);
  return result;
}

Lane Evaluator::sumOfDistances(ArrayRef<Lane> left, ArrayRef<Lane> right) {
  Term sum = terms_.constant(11, 0), isExact = terms_.truth(true), isPoison = terms_.truth(false);
  for (const auto &[a, b] : llvm::zip(left, right)) {
    sum = sum + a.bits.ult(b.bits).choose(b.bits - a.bits, a.bits - b.bits).zext(sum.width());
    isExact &= a.isExact() & b.isExact();
    isPoison |= a.poison | b.poison;
  }
  return poisonIf(isPoison, {sum.zext(64), (~isExact).sext(64), terms_.truth(false)});
}

Symbolic Evaluator::run(Op op, Type type, ArrayRef<Symbolic> operands, ArrayRef<int32_t> mask) {
  const Symbolic &first = operands[0];
  const unsigned width = type.elementBits(), sourceLanes = first.type.lanes();
  const auto fromLanes = [&](auto laneAt) {
    Symbolic result{type};
    for (unsigned index = 0; index < type.lanes(); ++index)
      result.lanes.push_back(laneAt(index));
    return result;
  };
  const auto namesLane = [&](const Lane &index) {
    return index.isExact() & isBelow(index.bits, sourceLanes);
  };
  const auto lookUp = [&](const Lane &index) {
    return poisonIf(~namesLane(index), pick(first.lanes, index.bits));
  };
  const auto floatsOfBits = [](Type bits) { return bits.withElement(Type::floating(bits.elementBits())); };
  const Lane any = Lane::any(terms_, width);

  switch (op) {
  case Op::Alias: return first;
  case Op::Freeze:
  case Op::Resize: return first.reinterpreted(type);
  case Op::Bitcast: return bitcast(first, type);
  case Op::Splat: return fromLanes([&](unsigned) { return first.lanes[0]; });
  case Op::ScalarToVector: return fromLanes([&](unsigned at) { return at ? any : first.lanes[0]; });
  case Op::BuildVector: return fromLanes([&](unsigned at) { return operands[at].lanes[0]; });
  case Op::ExtractLane: return fromLanes([&](unsigned) { return lookUp(operands[1].lanes[0]); });
  case Op::InsertLane:
    return fromLanes([&](unsigned at) {
      const Lane &index = operands[2].lanes[0];
      const Term isHere = index.bits.zext(std::max(32U, index.bits.width())).eq(at);
      return poisonIf(~namesLane(index), choose(isHere, operands[1].lanes[0], first.lanes[at]));
    });
  case Op::Shuffle:
    return fromLanes([&](unsigned at) {
      return mask[at] < 0 ? any : operands[mask[at] / sourceLanes].lanes[mask[at] % sourceLanes];
    });
  case Op::UpperHalf: return fromLanes([&](unsigned at) { return first.lanes[type.lanes() + at]; });
  case Op::JoinHalves:
    return fromLanes([&](unsigned at) { return operands[at / sourceLanes].lanes[at % sourceLanes]; });
  case Op::Lookup: return fromLanes([&](unsigned at) { return lookUp(operands[1].lanes[at]); });
  case Op::PairLookup: {
    auto both = first.lanes;
    both.append(operands[1].lanes);
    return fromLanes([&](unsigned at) {
      const Lane &index = operands[2].lanes[at];
      return poisonIf(~index.isExact(), pick(both, modulo(index.bits, both.size())));
    });
  }
  case Op::LaneSigns:
    return fromLanes([&](unsigned) {
      TermList bits, loose;
      Term isPoison = terms_.truth(false);
      for (const Lane &lane : first.lanes) {
        bits.push_back(lane.bits.sign());
        loose.push_back(lane.unspecified.sign());
        isPoison |= lane.poison;
      }
      return poisonIf(isPoison, {concat(bits).zext(width), concat(loose).zext(width), any.poison});
    });
  case Op::SumOfDistances: {
    Symbolic sums{i64.withLanes(sourceLanes / 8)};
    for (unsigned at = 0; at < sourceLanes; at += 8)
      sums.lanes.push_back(
          sumOfDistances(ArrayRef(first.lanes).slice(at, 8), ArrayRef(operands[1].lanes).slice(at, 8)));
    return bitcast(sums, type);
  }
  case Op::SumWord:
  case Op::DifferenceWord:
  case Op::WordsULt:
  case Op::WordsSLt: {
    const Type words = type.withLanes(operands.size() / 2), whole = Type::integer(words.bits());
    Symbolic sides[] = {{words}, {words}};
    for (unsigned index = 0; index < operands.size(); ++index)
      sides[index % 2].lanes.push_back(operands[index].lanes[0]);
    const Op wholeOp = onWholeNumbers(op);
    const bool compares = isIntegerComparison(wholeOp);
    const Symbolic result =
        run(wholeOp, compares ? i1 : whole, {bitcast(sides[0], whole), bitcast(sides[1], whole)});
    return compares ? run(Op::ZeroExtend, type, {result}) : bitcast(result, words).lane(words.lanes() - 1);
  }
  case Op::FloatFromBits: return run(Op::FExtend, type, {bitcast(first, floatsOfBits(first.type))});
  case Op::FloatToBits: return bitcast(run(Op::FTruncate, floatsOfBits(type), {first}), type);
  case Op::RotateLanes: {
    const Lane &count = operands[1].lanes[0];
    const Term wide = count.bits.sext(std::max(32U, count.bits.width())), total = wide.number(sourceLanes);
    const Term by = llvm::isPowerOf2_32(sourceLanes)
                        ? wide
                        : modulo(wide.divide(TermKind::SRem, total) + total, sourceLanes);
    // One stage for each bit of the count.
    auto lanes = first.lanes;
    for (unsigned bit = 0; 1U << bit < sourceLanes; ++bit) {
      const auto before = lanes;
      for (unsigned at = 0; at < sourceLanes; ++at)
        lanes[at] = choose(by.bit(bit), before[(at + (1U << bit)) % sourceLanes], before[at]);
    }
    return fromLanes([&](unsigned at) { return choose(count.isExact(), lanes[at], any); });
  }
  case Op::Reduce:
    return fromLanes([&](unsigned) {
      const auto widened = [&](const Lane &lane) {
        return Lane{lane.bits.sext(width), lane.unspecified.sext(width), lane.poison};
      };
      Lane total = widened(first.lanes[0]);
      for (const Lane &lane : llvm::drop_begin(first.lanes))
        total = computeLane(mask.empty() ? Op::Add : static_cast<Op>(mask[0]), type, type,
                            {total, widened(lane)});
      return total;
    });
  default:
    return fromLanes([&](unsigned at) {
      if (at >= sourceLanes && first.type.isVector())
        return any;
      llvm::SmallVector<Lane, 3> lanes;
      for (const Symbolic &operand : operands)
        lanes.push_back(operand.lanes[operand.type.isVector() ? at : 0]);
      return computeLane(op, type, first.type, lanes);
    });
  }
}

} // namespace

Evaluation evaluate(Op op, Type type, ArrayRef<Symbolic> operands, ArrayRef<int32_t> mask,
                    SymbolicFloats *environment) {
  assert(isComputation(op));
  Terms &terms = operands[0].terms();
  SymbolicFloats unobserved = SymbolicFloats::nearest(terms);
  Evaluator evaluator(terms, environment ? *environment : unobserved);
  Symbolic value = evaluator.run(op, type, operands, mask);
  llvm::erase_if(evaluator.traps, [](Term trap) { return trap.isZero(); });
  return {std::move(value), std::move(evaluator.traps)};
}

} // namespace pleat::prove

#include "optimize/values/bounds.h"

#include "ir/function.h"

#include <llvm/Support/MathExtras.h>

namespace pleat::optimize {
namespace {

__extension__ using Wide = __int128;

uint64_t filledBelow(uint64_t number) { return llvm::maskTrailingOnes<uint64_t>(std::bit_width(number)); }

/// The least and the greatest result without wrapping. Nothing if that would not fit.
std::optional<std::pair<Wide, Wide>> exactRange(Op op, bool isSigned, const Bounds &left,
                                                const Bounds &right) {
  const Wide a = isSigned ? Wide{left.least} : Wide{left.lowest},
             b = isSigned ? Wide{left.most} : Wide{left.highest};
  const Wide c = isSigned ? Wide{right.least} : Wide{right.lowest},
             d = isSigned ? Wide{right.most} : Wide{right.highest};
  if (op != Op::Mul)
    return op == Op::Add ? std::pair(a + c, b + d) : std::pair(a - d, b - c);
  if (std::max({a, b, c, d}) > INT64_MAX)
    return std::nullopt;
  return std::minmax({a * c, a * d, b * c, b * d});
}

/// Which of less, equal and greater a comparison accepts, as three bits.
unsigned outcomesOf(Op comparison) {
  switch (comparison) {
  case Op::Eq: return 0b010;
  case Op::Ne: return 0b101;
  case Op::SLt:
  case Op::ULt: return 0b100;
  case Op::SLe:
  case Op::ULe: return 0b110;
  case Op::SGt:
  case Op::UGt: return 0b001;
  default: return 0b011;
  }
}

std::optional<bool> decide(unsigned possible, Op comparison) {
  const unsigned accepted = outcomesOf(comparison);
  return (possible & ~accepted) == 0  ? std::optional(true)
         : (possible & accepted) == 0 ? std::optional(false)
                                      : std::nullopt;
}

template <class Number>
void narrow(unsigned outcomes, Number &least, Number &most, Number otherLeast, Number otherMost) {
  const Number strict = (outcomes & 0b010) == 0 ? 1 : 0;
  if (outcomes == 0b101) {
    if (otherLeast == otherMost && least < most) {
      least += least == otherLeast ? 1 : 0;
      most -= most == otherLeast ? 1 : 0;
    }
    return;
  }
  // What cannot hold is left alone: the code behind it never runs.
  if ((outcomes & 0b001) == 0 && (otherMost > least || (otherMost == least && strict == 0)))
    most = std::min<Number>(most, otherMost - strict);
  if ((outcomes & 0b100) == 0 && (otherLeast < most || (otherLeast == most && strict == 0)))
    least = std::max<Number>(least, otherLeast + strict);
}

} // namespace

std::optional<bool> implies(Op known, Op asked) {
  if ((isSignedComparison(known) && isUnsignedComparison(asked)) ||
      (isUnsignedComparison(known) && isSignedComparison(asked)))
    return std::nullopt;
  return decide(outcomesOf(known), asked);
}

Bounds Bounds::any(unsigned bits) {
  return {bits, llvm::minIntN(bits), llvm::maxIntN(bits), 0, llvm::maxUIntN(bits), llvm::maxUIntN(bits)};
}

Bounds Bounds::exactly(unsigned bits, int64_t number) {
  const uint64_t pattern = number & llvm::maxUIntN(bits);
  return {bits, number, number, pattern, pattern, pattern};
}

void Bounds::tighten() {
  const uint64_t mask = llvm::maxUIntN(bits), topPositive = mask >> 1;
  highest = std::min(highest, mayBeOne);
  if (least >= 0 || most < 0) {
    lowest = std::max<uint64_t>(lowest, least & mask);
    highest = std::min<uint64_t>(highest, most & mask);
  }
  if (highest <= topPositive || lowest > topPositive) {
    least = std::max(least, llvm::SignExtend64(lowest, bits));
    most = std::min(most, llvm::SignExtend64(highest, bits));
  }
  mayBeOne &= filledBelow(highest);
  if (least > most || lowest > highest)
    *this = any(bits);
}

bool Bounds::neverWraps(Op op, bool isSigned, const Bounds &other) const {
  const auto range = exactRange(op, isSigned, *this, other);
  return range && range->first >= (isSigned ? llvm::minIntN(bits) : 0) &&
         range->second <= (isSigned ? Wide{llvm::maxIntN(bits)} : Wide{llvm::maxUIntN(bits)});
}

bool Bounds::follows(Op op) {
  return isOneOf(op, {Op::Add,
                      Op::Sub,
                      Op::Mul,
                      Op::And,
                      Op::Or,
                      Op::Xor,
                      Op::Shl,
                      Op::LShr,
                      Op::AShr,
                      Op::UDiv,
                      Op::URem,
                      Op::SDiv,
                      Op::SRem,
                      Op::SMin,
                      Op::SMax,
                      Op::UMin,
                      Op::UMax,
                      Op::ZeroExtend,
                      Op::SignExtend,
                      Op::Truncate,
                      Op::PopCount,
                      Op::LeadingZeros,
                      Op::TrailingZeros,
                      Op::LeadingZerosNonzero,
                      Op::TrailingZerosNonzero,
                      Op::USubSaturate});
}

Bounds Bounds::of(Op op, uint16_t flags, unsigned bits, const Bounds &left, const Bounds &right) {
  Bounds result = any(bits);
  const auto setSigned = [&](Wide least, Wide most) {
    result.least = static_cast<int64_t>(std::clamp<Wide>(least, result.least, result.most));
    result.most = static_cast<int64_t>(std::clamp<Wide>(most, result.least, result.most));
  };
  const auto setUnsigned = [&](Wide lowest, Wide highest) {
    result.lowest = static_cast<uint64_t>(std::clamp<Wide>(lowest, result.lowest, result.highest));
    result.highest = static_cast<uint64_t>(std::clamp<Wide>(highest, result.lowest, result.highest));
  };
  const bool shiftsByKnown = right.isExact() && right.lowest < bits;
  const unsigned leftZeros = std::countr_zero(left.mayBeOne), rightZeros = std::countr_zero(right.mayBeOne);
  const auto clearBelow = [&](unsigned count) {
    result.mayBeOne &= ~llvm::maskTrailingOnes<uint64_t>(std::min(count, 64U));
  };
  switch (op) {
  case Op::Add:
  case Op::Sub:
  case Op::Mul:
    for (const bool isSigned : {false, true})
      if (const auto range = exactRange(op, isSigned, left, right);
          range && ((flags & (isSigned ? Node::NoSignedWrap : Node::NoUnsignedWrap)) != 0 ||
                    left.neverWraps(op, isSigned, right)))
        isSigned ? setSigned(range->first, range->second) : setUnsigned(range->first, range->second);
    clearBelow(op == Op::Mul ? leftZeros + rightZeros : std::min(leftZeros, rightZeros));
    break;
  case Op::And:
    result.mayBeOne = left.mayBeOne & right.mayBeOne;
    result.highest = std::min(left.highest, right.highest);
    break;
  case Op::Or: result.lowest = std::max(left.lowest, right.lowest); [[fallthrough]];
  case Op::Xor: result.mayBeOne = left.mayBeOne | right.mayBeOne; break;
  case Op::Shl:
    if (shiftsByKnown && right.lowest + 1 < bits)
      result = of(Op::Mul, flags, bits, left, exactly(bits, int64_t{1} << right.lowest));
    result.mayBeOne &= shiftsByKnown ? left.mayBeOne << right.lowest : ~uint64_t{0};
    clearBelow(leftZeros);
    break;
  case Op::LShr:
    result.highest = left.highest >> std::min<uint64_t>(right.lowest, bits - 1);
    if (shiftsByKnown) {
      result.lowest = left.lowest >> right.lowest;
      result.mayBeOne = left.mayBeOne >> right.lowest;
    }
    break;
  case Op::AShr:
    shiftsByKnown ? setSigned(left.least >> right.lowest, left.most >> right.lowest)
                  : setSigned(std::min<int64_t>(left.least, 0), std::max<int64_t>(left.most, -1));
    break;
  case Op::UDiv:
    setUnsigned(left.lowest / std::max<uint64_t>(right.highest, 1),
                left.highest / std::max<uint64_t>(right.lowest, 1));
    break;
  case Op::URem: result.highest = std::min(left.highest, right.highest - 1); break;
  case Op::SDiv:
    if (right.least > 0)
      setSigned(std::min<int64_t>(left.least / right.least, 0),
                std::max<int64_t>(left.most / right.least, 0));
    break;
  case Op::SRem:
    if (right.least > 0)
      setSigned(left.least >= 0 ? 0 : 1 - right.most, right.most - 1);
    break;
  case Op::SMin: setSigned(std::min(left.least, right.least), std::min(left.most, right.most)); break;
  case Op::SMax: setSigned(std::max(left.least, right.least), std::max(left.most, right.most)); break;
  case Op::UMin:
    setUnsigned(std::min(left.lowest, right.lowest), std::min(left.highest, right.highest));
    break;
  case Op::UMax:
    setUnsigned(std::max(left.lowest, right.lowest), std::max(left.highest, right.highest));
    break;
  case Op::USubSaturate: result.highest = left.highest; break;
  case Op::ZeroExtend:
    setUnsigned(left.lowest, (flags & Node::Exact) != 0
                                 ? std::min<Wide>(left.highest, llvm::maxIntN(left.bits))
                                 : left.highest);
    result.mayBeOne = left.mayBeOne;
    break;
  case Op::SignExtend:
    setSigned(left.least, left.most);
    result.mayBeOne &= llvm::SignExtend64(left.mayBeOne, left.bits);
    break;
  case Op::Truncate:
    if (left.highest <= result.highest || (flags & Node::NoUnsignedWrap) != 0)
      setUnsigned(left.lowest, left.highest);
    if ((left.least >= result.least && left.most <= result.most) || (flags & Node::NoSignedWrap) != 0)
      setSigned(left.least, left.most);
    result.mayBeOne &= left.mayBeOne;
    break;
  case Op::PopCount:
  case Op::LeadingZeros:
  case Op::TrailingZeros: setUnsigned(0, bits); break;
  case Op::LeadingZerosNonzero:
  case Op::TrailingZerosNonzero: setUnsigned(0, bits - 1); break;
  default: break;
  }
  result.tighten();
  return result;
}

Bounds Bounds::joinedWith(const Bounds &other) const {
  return {bits,
          std::min(least, other.least),
          std::max(most, other.most),
          std::min(lowest, other.lowest),
          std::max(highest, other.highest),
          mayBeOne | other.mayBeOne};
}

void Bounds::assume(Op comparison, const Bounds &other) {
  if (!isUnsignedComparison(comparison))
    narrow(outcomesOf(comparison), least, most, other.least, other.most);
  if (!isSignedComparison(comparison))
    narrow(outcomesOf(comparison), lowest, highest, other.lowest, other.highest);
  tighten();
}

std::optional<bool> Bounds::compare(Op comparison, const Bounds &other) const {
  const bool mayBeEqual = least <= other.most && other.least <= most && lowest <= other.highest &&
                          other.lowest <= highest && (!other.isExact() || (other.lowest & ~mayBeOne) == 0);
  const bool isSigned = isSignedComparison(comparison);
  const bool mayBeLess = isSigned ? least < other.most : lowest < other.highest;
  const bool mayBeGreater = isSigned ? most > other.least : highest > other.lowest;
  return decide((mayBeLess ? 0b100 : 0) | (mayBeEqual ? 0b010 : 0) | (mayBeGreater ? 0b001 : 0), comparison);
}

} // namespace pleat::optimize

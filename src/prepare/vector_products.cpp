// Products of vectors. A multiplication of wide lanes is slow, or takes a long sequence, but its factors are
// often known to be narrow:
//
//   mul v2i64 %a, %b     ->     mul (and %a, 0xffffffff), (and %b, 0xffffffff)      if both fit 32 bits
//
// The masks change nothing. They "spell out" what is known, so that a rule which multiplies only the low
// halves can match, and cover them.
#include "prepare/narrow_lanes.h"
#include "prepare/rewrites.h"

#include <algorithm>

namespace pleat {
namespace {

/// Computes the low and the high halves of the product in narrow lanes and interleaves them, where that is
/// much cheaper than a wide multiplication.
Value multiplyInHalves(LocalRewriter &rewriter, Value node) {
  const std::optional<NarrowPair> pair = narrowOperands(rewriter, node);
  const Type type = rewriter.type(node);
  if (!pair || rewriter.type(pair->left).elementBits() * 2 != type.elementBits() ||
      2 * type.lanes() > Type::maxLanes)
    return {};
  const Type narrow = rewriter.type(pair->left);
  const Op highOp = pair->isSigned ? Op::SMulHigh : Op::UMulHigh;
  const std::optional<unsigned> high = costOfLanes(rewriter, highOp, narrow),
                                low = costOfLanes(rewriter, Op::Mul, narrow),
                                wide = costOfLanes(rewriter, Op::Mul, type);
  if (!high || !low || *high > *low || (wide && *wide <= *high + *low))
    return {};
  Function &function = rewriter.function;
  const Value lows = rewriter.binary(Op::Mul, pair->left, pair->right);
  const Value highs = rewriter.binary(highOp, pair->left, pair->right);
  const size_t mask = function.masks.size();
  for (int32_t lane = 0; lane < static_cast<int32_t>(type.lanes()); ++lane)
    function.masks.insert(function.masks.end(), {lane, lane + static_cast<int32_t>(type.lanes())});
  return rewriter.make(Op::Bitcast, type,
                       {rewriter.builder.add(Op::Shuffle, narrow.withLanes(2 * type.lanes()), {lows, highs},
                                             Node::pack(mask))});
}

/// The legal type in which the legalizer will carry a vector, or its first piece. Void if there is none.
Type holderOf(const Abilities &abilities, Type vector) {
  constexpr unsigned mostLanes = 128;
  Type holder;
  for (unsigned lanes = 2; lanes <= mostLanes && (holder.isNone() || holder.lanes() < vector.lanes());
       lanes *= 2)
    if (abilities.isLegal(vector.withLanes(lanes)))
      holder = vector.withLanes(lanes);
  return holder;
}

/// Whether a rule multiplies the results of these two operations, and covers them.
bool hasProductOf(const LocalRewriter &rewriter, const Target &target, Type vector, Op left, Op right) {
  const Type holder = holderOf(rewriter.abilities, vector);
  return !holder.isNone() &&
         std::ranges::any_of(target.rulesFor(RuleKind::Selection, Op::Mul, holder), [&](const Rule &rule) {
           return rule.operandOps[0] == left && rule.operandOps[1] == right &&
                  (rule.features & ~rewriter.function.attributes.features) == 0;
         });
}

/// The low half of each lane, extended in its place.
Value extendedLowHalves(LocalRewriter &rewriter, Value vector, bool isSigned) {
  const unsigned half = rewriter.type(vector).elementBits() / 2;
  return isSigned ? rewriter.binary(Op::AShr, rewriter.binary(Op::Shl, vector, half), half)
                  : rewriter.binary(Op::And, vector, llvm::maxIntN(half + 1));
}

/// Spells out that the factors fit half a lane, if the target has a rule for a product in that shape.
Value multiplyLowHalves(LocalRewriter &rewriter, const Target &target, Value node, bool isSigned) {
  const Type type = rewriter.type(node);
  const unsigned half = type.elementBits() / 2;
  const Op extension = isSigned ? Op::SignExtend : Op::ZeroExtend, spelling = isSigned ? Op::AShr : Op::And;
  const Value left = rewriter.left(node), right = rewriter.right(node);
  const bool isByConstant = rewriter.op(right) == Op::Constant;
  const auto isExtendedHalf = [&](Value factor) {
    return rewriter.op(factor) == extension && rewriter.type(rewriter.left(factor)).elementBits() == half;
  };
  const auto suits = [&](Value factor) {
    const LaneRange range = laneRangeOf(rewriter, factor);
    return isSigned ? range.fitsSigned(half) : range.fitsUnsigned(half);
  };
  if (!suits(left) || !suits(right) ||
      !hasProductOf(rewriter, target, type, spelling, isByConstant ? Op::Constant : spelling) ||
      (isExtendedHalf(left) && isExtendedHalf(right) &&
       hasProductOf(rewriter, target, type, extension, extension)))
    return {};
  const auto spelled = [&](Value factor) {
    if (!isSigned && (rewriter.constantOperand(factor, Op::And) == llvm::maxIntN(half + 1) ||
                      rewriter.constantOperand(factor, Op::LShr) == half))
      return factor;
    if (isExtendedHalf(factor) && rewriter.isOnlyUse(factor))
      factor = rewriter.make(Op::AnyExtend, type, {rewriter.left(factor)});
    else if (isSigned && rewriter.constantOperand(factor, Op::AShr) == half &&
             rewriter.constantOperand(rewriter.left(factor), Op::Shl) == half)
      return factor;
    return extendedLowHalves(rewriter, factor, isSigned);
  };
  const Value first = spelled(left);
  return rewriter.binary(Op::Mul, first, isByConstant ? right : spelled(right));
}

/// A full product takes three products of halves. Two will do if some half is known to be zero.
Value multiplyByParts(LocalRewriter &rewriter, const Target &target, Value node) {
  const Type type = rewriter.type(node);
  const unsigned half = type.elementBits() / 2;
  Value narrow = rewriter.left(node), wide = rewriter.right(node);
  if (!hasProductOf(rewriter, target, type, Op::And, Op::LShr))
    return {};
  const auto times = [&](Value factor) {
    return rewriter.binary(Op::Mul, extendedLowHalves(rewriter, narrow, false), factor);
  };
  const bool isByConstant = rewriter.op(wide) == Op::Constant;
  const uint64_t number = rewriter.function[wide].unsignedImmediate(), low = number & llvm::maxUIntN(half);
  const auto constant = [&](uint64_t bits) {
    return rewriter.function.constant(type, static_cast<int64_t>(bits));
  };
  if (isByConstant && low == 0)
    return rewriter.binary(Op::Shl, times(constant(number >> half)), half);
  if (!isByConstant && laneRangeOf(rewriter, wide).fitsUnsigned(half))
    std::swap(narrow, wide);
  if (!laneRangeOf(rewriter, narrow).fitsUnsigned(half))
    return {};
  const Value lower = times(isByConstant ? constant(low) : extendedLowHalves(rewriter, wide, false));
  const Value upper = times(isByConstant ? constant(number >> half) : rewriter.binary(Op::LShr, wide, half));
  return rewriter.binary(Op::Add, lower, rewriter.binary(Op::Shl, upper, half));
}

/// Computes a product that fits half a lane by multiplying twice as many lanes of half the width. The upper
/// halves must then be corrected by an extension, unless one factor has zeros there and the product is not
/// negative.
Value multiplyInPlace(LocalRewriter &rewriter, Value node, bool mayCorrect) {
  const Type type = rewriter.type(node);
  const unsigned half = type.elementBits() / 2;
  const LaneRange range = laneRangeOf(rewriter, node);
  if (2 * type.lanes() > Type::maxLanes || (!range.fitsUnsigned(half) && !range.fitsSigned(half)))
    return {};
  const Type halves = Type::integer(half).withLanes(2 * type.lanes());
  const Value left = rewriter.left(node), right = rewriter.right(node);
  const bool needsNoCorrection = range.least >= 0 && (laneRangeOf(rewriter, left).fitsUnsigned(half) ||
                                                      laneRangeOf(rewriter, right).fitsUnsigned(half));
  const std::optional<unsigned> narrow = costOfLanes(rewriter, Op::Mul, halves),
                                wide = costOfLanes(rewriter, Op::Mul, type),
                                step = costOfLanes(rewriter, Op::Add, type);
  if ((!needsNoCorrection && !mayCorrect) || !narrow || !wide || !step ||
      *narrow + (needsNoCorrection ? 0 : 2 * *step) >= *wide)
    return {};
  const Value first = rewriter.make(Op::Bitcast, halves, {left});
  // A constant may be repeated in the upper halves, since those multiply zeros or are corrected afterwards.
  const Value second = rewriter.op(right) == Op::Constant &&
                               (!needsNoCorrection || laneRangeOf(rewriter, left).fitsUnsigned(half))
                           ? rewriter.function.constant(halves, rewriter.function[right].immediate)
                           : rewriter.make(Op::Bitcast, halves, {right});
  const Value product = rewriter.make(Op::Bitcast, type, {rewriter.binary(Op::Mul, first, second)});
  return needsNoCorrection ? product : extendedLowHalves(rewriter, product, range.least < 0);
}

/// For a factor that is the sum or the difference of two powers of two.
Value multiplyByShifts(LocalRewriter &rewriter, Value value, int64_t factor) {
  const Type type = rewriter.type(value);
  const uint64_t bits = factor, lowest = bits & -bits;
  const bool adds = std::has_single_bit(bits - lowest);
  const std::optional<unsigned> product = costOfLanes(rewriter, Op::Mul, type),
                                step = costOfLanes(rewriter, Op::Add, type);
  const unsigned steps = lowest == 1 ? 2 : 3;
  // A multiplication costs its latency, of which a loop hides about half.
  if (factor <= 0 || (!adds && !std::has_single_bit(bits + lowest)) || !product || !step ||
      *product <= 2 * steps * *step)
    return {};
  const Value upper = rewriter.binary(Op::Shl, value, std::countr_zero(adds ? bits - lowest : bits + lowest));
  return rewriter.binary(adds ? Op::Add : Op::Sub, upper,
                         rewriter.binary(Op::Shl, value, std::countr_zero(lowest)));
}

/// Tries the ways from the cheapest up.
Value cheaperProduct(LocalRewriter &rewriter, const Target &target, Value node,
                     std::optional<int64_t> factor) {
  if (const Value product = multiplyLowHalves(rewriter, target, node, false))
    return product;
  // A square is not negative, so a single mask corrects its upper halves.
  if (const Value product = multiplyInPlace(rewriter, node, rewriter.left(node) == rewriter.right(node)))
    return product;
  if (const Value product = factor ? Value() : multiplyInHalves(rewriter, node))
    return product;
  if (const Value product = multiplyLowHalves(rewriter, target, node, true))
    return product;
  if (const Value product = factor ? multiplyByShifts(rewriter, rewriter.left(node), *factor) : Value())
    return product;
  if (const Value product = multiplyInPlace(rewriter, node, true))
    return product;
  return multiplyByParts(rewriter, target, node);
}

/// The value that multiplyLowHalves has spelled in this way, before its extension from `narrow`; or none.
Value unspelled(LocalRewriter &rewriter, Value factor, bool isSigned, Type narrow) {
  const unsigned half = narrow.elementBits();
  if (const Value plain = unextended(rewriter, factor, isSigned ? Op::SignExtend : Op::ZeroExtend, narrow))
    return plain;
  if (!hasLaneRange(rewriter.type(factor)))
    return {};
  if (isSigned ? rewriter.constantOperand(factor, Op::AShr) != half ||
                     rewriter.constantOperand(rewriter.left(factor), Op::Shl) != half
               : rewriter.constantOperand(factor, Op::And) != llvm::maxIntN(half + 1))
    return {};
  const Value source = isSigned ? rewriter.left(rewriter.left(factor)) : rewriter.left(factor);
  return rewriter.op(source) == Op::AnyExtend ? unextended(rewriter, source, Op::AnyExtend, narrow) : Value();
}

} // namespace

Value rewriteVectorProduct(LocalRewriter &rewriter, const Target &target, Value node) {
  const Value left = rewriter.left(node);
  const std::optional<int64_t> factor = rewriter.constantOperand(node, Op::Mul);
  const unsigned bits = rewriter.type(node).elementBits();
  const bool isTrivial = factor && (*factor == 0 || std::has_single_bit<uint64_t>(*factor) ||
                                    std::has_single_bit(-static_cast<uint64_t>(*factor)));
  if (!isTrivial && bits >= 16 && bits <= 64 && std::has_single_bit(bits) &&
      rewriter.op(left) != Op::Constant)
    if (const Value cheaper = cheaperProduct(rewriter, target, node, factor))
      return cheaper;
  return factor ? multiplyByConstant(rewriter, left, *factor) : Value();
}

Value upperHalves(LocalRewriter &rewriter, Value product, Type narrow) {
  if (rewriter.op(product) == Op::Bitcast && rewriter.op(rewriter.left(product)) == Op::Shuffle) {
    const Value woven = rewriter.left(product);
    const std::span<const int32_t> mask = rewriter.function.shuffleMask(woven);
    if (rewriter.type(rewriter.right(woven)) != narrow || mask.size() != 2 * size_t{narrow.lanes()})
      return {};
    for (unsigned lane = 0; lane < narrow.lanes(); ++lane)
      if (mask[2 * lane + 1] != static_cast<int32_t>(narrow.lanes() + lane))
        return {};
    return rewriter.right(woven);
  }
  if (rewriter.op(product) != Op::Mul || narrow.elementBits() < 8)
    return {};
  for (const bool isSigned : {false, true}) {
    const Op op = isSigned ? Op::SMulHigh : Op::UMulHigh;
    const Value left = unspelled(rewriter, rewriter.left(product), isSigned, narrow),
                right = unspelled(rewriter, rewriter.right(product), isSigned, narrow);
    if (left && right && costOfLanes(rewriter, op, narrow))
      return rewriter.binary(op, left, right);
  }
  return {};
}

} // namespace pleat

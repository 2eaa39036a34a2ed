#include "prepare/narrow_lanes.h"

#include <algorithm>

namespace pleat {
namespace {

/// The range of a sum, a difference or a product, computed without wrapping. Nothing if that overflows 64
/// bits.
std::optional<LaneRange> exactRange(Op op, LaneRange a, LaneRange b) {
  LaneRange result{INT64_MAX, INT64_MIN};
  for (const int64_t left : {a.least, a.most})
    for (const int64_t right : {b.least, b.most}) {
      int64_t corner = 0;
      if (op == Op::Add   ? llvm::AddOverflow(left, right, corner)
          : op == Op::Sub ? llvm::SubOverflow(left, right, corner)
                          : llvm::MulOverflow(left, right, corner))
        return std::nullopt;
      result = {std::min(result.least, corner), std::max(result.most, corner)};
    }
  return result;
}

bool isZeroLane(const LocalRewriter &rewriter, Value vector, unsigned lane, unsigned depth) {
  const unsigned bytes = rewriter.type(vector).element().bytes();
  switch (rewriter.op(vector)) {
  case Op::Constant: return rewriter.function.isConstant(vector, 0);
  case Op::Data:
    return std::ranges::all_of(rewriter.function.dataOf(vector).subspan(size_t{lane} * bytes, bytes),
                               std::logical_not());
  case Op::And: return depth > 0 && isZeroLane(rewriter, rewriter.right(vector), lane, depth - 1);
  case Op::Shuffle: {
    const int32_t taken = rewriter.function.shuffleMask(vector)[lane];
    const unsigned lanes = rewriter.type(rewriter.left(vector)).lanes();
    return depth > 0 && taken >= 0 &&
           isZeroLane(rewriter, rewriter.function.operand(vector, taken / lanes), taken % lanes, depth - 1);
  }
  default: return false;
  }
}

/// The middle end writes some masks of wide lanes as masks and shuffles of their halves.
bool clearsUpperHalves(const LocalRewriter &rewriter, Value bitcast) {
  const Type whole = rewriter.type(bitcast), halves = rewriter.type(rewriter.left(bitcast));
  if (!hasLaneRange(halves) || halves.elementBits() % 8 != 0 || halves.lanes() != 2 * whole.lanes())
    return false;
  for (unsigned lane = 1; lane < halves.lanes(); lane += 2)
    if (!isZeroLane(rewriter, rewriter.left(bitcast), lane, 3))
      return false;
  return true;
}

} // namespace

LaneRange laneRangeOf(const LocalRewriter &rewriter, Value vector, unsigned depth) {
  const Op op = rewriter.op(vector);
  const unsigned bits = rewriter.type(vector).elementBits();
  const LaneRange any{llvm::minIntN(bits), llvm::maxIntN(bits)};
  if (op == Op::Constant)
    return {rewriter.function[vector].immediate, rewriter.function[vector].immediate};
  if (const auto noted = rewriter.laneRanges.find(vector.index); noted != rewriter.laneRanges.end())
    return noted->second;
  if (depth == 0)
    return any;
  const auto rangeOf = [&](unsigned position) {
    return laneRangeOf(rewriter, rewriter.function.operand(vector, position), depth - 1);
  };
  switch (op) {
  case Op::Splat:
    return rewriter.type(rewriter.left(vector)) == rewriter.type(vector).element() ? rangeOf(0) : any;
  case Op::Bitcast:
    return clearsUpperHalves(rewriter, vector) ? LaneRange{0, llvm::maxIntN(bits / 2 + 1)} : any;
  case Op::SignExtend: return rangeOf(0);
  case Op::ZeroExtend: {
    const LaneRange source = rangeOf(0);
    const unsigned sourceBits = rewriter.type(rewriter.left(vector)).elementBits();
    return source.least >= 0 ? source : LaneRange{0, llvm::maxIntN(sourceBits + 1)};
  }
  case Op::And:
  case Op::UMin: {
    const LaneRange limit = rangeOf(1);
    return limit.least >= 0 ? LaneRange{0, limit.most} : any;
  }
  case Op::Or:
  case Op::Xor: {
    const LaneRange left = rangeOf(0), right = rangeOf(1);
    return left.least < 0 || right.least < 0
               ? any
               : LaneRange{0, llvm::maxIntN(std::bit_width<uint64_t>(left.most | right.most) + 1)};
  }
  case Op::SMin:
  case Op::SMax: {
    const LaneRange left = rangeOf(0), right = rangeOf(1);
    return op == Op::SMin ? LaneRange{std::min(left.least, right.least), std::min(left.most, right.most)}
                          : LaneRange{std::max(left.least, right.least), std::max(left.most, right.most)};
  }
  case Op::Select: {
    const LaneRange one = rangeOf(1), other = rangeOf(2);
    return {std::min(one.least, other.least), std::max(one.most, other.most)};
  }
  case Op::Abs: {
    const LaneRange source = rangeOf(0);
    return source.least == any.least ? any : LaneRange{0, std::max(source.most, -source.least)};
  }
  case Op::Shl: {
    const int64_t count = rewriter.constantOperand(vector, op).value_or(-1);
    if (count < 0 || count + 1 >= bits)
      return any;
    const auto exact = exactRange(Op::Mul, rangeOf(0), {int64_t{1} << count, int64_t{1} << count});
    return exact && exact->fitsSigned(bits) ? *exact : any;
  }
  case Op::LShr:
  case Op::AShr: {
    const int64_t count = rewriter.constantOperand(vector, op).value_or(0);
    if (count <= 0 || count >= bits)
      return any;
    const LaneRange source = rangeOf(0);
    if (op == Op::LShr && source.least < 0)
      return {0, any.most >> (count - 1)};
    return {source.least >> count, source.most >> count};
  }
  case Op::Add:
  case Op::Sub:
  case Op::Mul: {
    std::optional<LaneRange> exact = exactRange(op, rangeOf(0), rangeOf(1));
    if (!exact || !exact->fitsSigned(bits))
      return any;
    if (op == Op::Mul && rewriter.left(vector) == rewriter.right(vector))
      exact->least = std::max<int64_t>(exact->least, 0);
    return *exact;
  }
  default: return any;
  }
}

void noteLosslessTruncation(LocalRewriter &rewriter, Value node) {
  if (!hasLaneRange(rewriter.type(rewriter.left(node))))
    return;
  const LaneRange range = laneRangeOf(rewriter, rewriter.left(node));
  const unsigned bits = rewriter.type(node).elementBits();
  rewriter.function[node].flags |= (range.fitsUnsigned(bits) ? Node::NoUnsignedWrap : 0) |
                                   (range.fitsSigned(bits) ? Node::NoSignedWrap : 0);
}

} // namespace pleat

// Rewrites that change the width of loads. One is narrowed to the lane that is used, or neighbours are
// merged:
//
//   extractlane (load v4i32 %p), 2                                     ->     load i32 %p + 8
//   or (zext (load i8 %p)), (shl (zext (load i8 %p + 1)), 8)           ->     zext (load i16 %p)
#include "prepare/rewrites.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/Support/MathExtras.h>

#include <algorithm>

namespace pleat {
namespace {

constexpr size_t maxPieces = 8;

/// A load that is zero-extended and shifted left.
struct Piece {
  Value load;
  BaseAndOffset address;
  int64_t shift;
};

std::optional<Piece> asPiece(LocalRewriter &rewriter, Value value) {
  const int64_t bits = rewriter.type(value).bits();
  const int64_t shift = rewriter.constantOperand(value, Op::Shl).value_or(0);
  if (shift != 0)
    value = rewriter.left(value);
  if (rewriter.op(value) != Op::ZeroExtend || !rewriter.isOnlyUse(value))
    return std::nullopt;
  const Value load = rewriter.left(value);
  if (!rewriter.isReloadable(load) || shift < 0 || shift > bits - rewriter.type(load).bits())
    return std::nullopt;
  return Piece{load, rewriter.splitAddress(rewriter.left(load)), shift};
}

/// One load for the pieces, which are in order of address.
Value loadTogether(LocalRewriter &rewriter, std::span<const Piece> pieces, Type result) {
  const Piece &first = pieces.front(), &last = pieces.back();
  bool isInOrder = true, isReversed = true;
  unsigned bytes = 0;
  Access access = rewriter.function[first.load].access();
  for (const Piece &piece : pieces) {
    if (piece.address.base != first.address.base || piece.address.offset != first.address.offset + bytes)
      return {};
    isInOrder &= piece.shift == first.shift + 8 * bytes;
    isReversed &= piece.shift == first.shift - 8 * bytes && rewriter.type(piece.load) == i8;
    bytes += rewriter.type(piece.load).bytes();
    access = access.mergedWith(rewriter.function[piece.load].access());
  }
  const Type whole = Type::integer(8 * bytes);
  const uint64_t alignment = rewriter.function[first.load].alignment();
  if (!std::has_single_bit(bytes) || !rewriter.mayAccess(whole, alignment) ||
      !(isInOrder || (isReversed && rewriter.abilities.supports(Op::ByteSwap, i32))))
    return {};
  Value value = rewriter.load(whole, rewriter.left(first.load), 0, alignment, access);
  if (!isInOrder)
    value = rewriter.make(Op::ByteSwap, whole, {value});
  return rewriter.binary(Op::Shl, rewriter.resize(Op::ZeroExtend, value, result),
                         std::min(first.shift, last.shift));
}

/// Whether the node is an operand of another Or just after it, at which more pieces can be merged at once.
bool isInnerOr(LocalRewriter &rewriter, Value node) {
  constexpr uint32_t lookAhead = 16;
  const Function &function = rewriter.function;
  const size_t end = std::min<size_t>(node.index + lookAhead, function.nodes.size());
  for (Value next(node.index + 1); next.index < end; ++next.index)
    if (function[next].op == Op::Or && (rewriter.left(next) == node || rewriter.right(next) == node))
      return rewriter.isOnlyUse(node) && !rewriter.constantOperand(next, Op::Or);
  return false;
}

/// Loads only the lane that is wanted. That also avoids a wide load of what narrow stores have just written,
/// which would stall.
Value loadLane(LocalRewriter &rewriter, Value vector, int64_t lane) {
  const Type type = rewriter.type(vector);
  if (!rewriter.isReloadable(vector) || type.elementBits() < 32 || !std::has_single_bit(type.elementBits()) ||
      lane < 0 || lane >= type.lanes() || !rewriter.abilities.isLegal(type.element()))
    return {};
  return rewriter.reload(vector, type.element(), lane * type.element().bytes());
}

} // namespace

bool canLoadPart(LocalRewriter &rewriter, Value value, Type part, uint64_t firstBit) {
  return rewriter.isReloadable(value) && !rewriter.type(value).isVector() && !part.isVector() &&
         firstBit % 8 == 0 && part.bits() >= 8 && std::has_single_bit(part.bits()) &&
         rewriter.mayAccess(part, llvm::MinAlign(rewriter.function[value].alignment(), firstBit / 8));
}

Value loadExtractedLane(LocalRewriter &rewriter, Value node) {
  const std::optional<int64_t> lane = rewriter.constantOperand(node, Op::ExtractLane);
  return lane ? loadLane(rewriter, rewriter.left(node), *lane) : Value();
}

Value splatFromMemory(LocalRewriter &rewriter, Value node) {
  const std::span<const int32_t> mask = rewriter.function.shuffleMask(node);
  const Value element =
      llvm::all_equal(mask) ? loadLane(rewriter, rewriter.left(node), mask.front()) : Value();
  return element ? rewriter.make(Op::Splat, rewriter.type(node), {element}) : Value();
}

Value mergeLoads(LocalRewriter &rewriter, Value node) {
  llvm::SmallVector<Value, maxPieces> pending{rewriter.left(node), rewriter.right(node)}, others;
  llvm::SmallVector<Piece, maxPieces> pieces;
  while (!pending.empty()) {
    if (pending.size() + pieces.size() + others.size() > maxPieces)
      return {};
    const Value value = pending.pop_back_val();
    if (!rewriter.isOnlyUse(value))
      others.push_back(value);
    else if (rewriter.op(value) == Op::Or)
      pending.append({rewriter.left(value), rewriter.right(value)});
    else if (const std::optional<Piece> piece = asPiece(rewriter, value))
      pieces.push_back(*piece);
    else
      others.push_back(value);
  }
  if (pieces.size() < 2 || isInnerOr(rewriter, node))
    return {};
  std::ranges::sort(pieces, {}, [](const Piece &piece) { return piece.address.offset; });
  Value result = loadTogether(rewriter, pieces, rewriter.type(node));
  if (result)
    for (const Value other : others)
      result = rewriter.binary(Op::Or, result, other);
  return result;
}

bool narrowUpdate(LocalRewriter &rewriter, Value store) {
  const Value value = rewriter.left(store), address = rewriter.right(store);
  const Op op = rewriter.op(value);
  const Type type = rewriter.type(value);
  if ((op != Op::And && op != Op::Or && op != Op::Xor) || !type.isScalarInteger() || type.bits() > 64)
    return false;
  const std::optional<int64_t> constant = rewriter.constantOperand(value, op);
  const Value load = rewriter.left(value);
  // A later wide load would stall on the narrow store, so this pays only if the constant would need a long
  // immediate at the full width.
  if (!constant || llvm::isInt<8>(*constant) || !rewriter.isOnlyUse(value) || !rewriter.isReloadable(load) ||
      !rewriter.abilities.isLegal(i8))
    return false;
  const BaseAndOffset from = rewriter.splitAddress(rewriter.left(load)), to = rewriter.splitAddress(address);
  const uint64_t changed =
      (op == Op::And ? ~*constant : *constant) & llvm::maskTrailingOnes<uint64_t>(type.bits());
  const unsigned shift = std::countr_zero(changed) & ~7U;
  if (from.base != to.base || from.offset != to.offset || changed >> shift > 0xff)
    return false;
  const Value byte = rewriter.load(i8, address, shift / 8, 1, rewriter.function[load].access());
  rewriter.store(rewriter.binary(op, byte, *constant >> shift), address, shift / 8, 1,
                 rewriter.function[store].access());
  return true;
}

} // namespace pleat

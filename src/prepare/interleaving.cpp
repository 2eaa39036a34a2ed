// Vector code on arrays of small records, such as pixels or complex numbers. The middle end picks out each
// field by a shuffle and extends it, and in the end truncates and interleaves the fields again. But a record
// fits one wide lane, in which a shift or a mask does both steps at once:
//
//   zext (shuffle v16i8 %v, [1, 3, 5, ...]) to v8i16     ->     lshr (bitcast %v to v8i16), 8
#include "prepare/narrow_lanes.h"
#include "prepare/rewrites.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVector.h>

namespace pleat {
namespace {

constexpr unsigned maxDepth = 5;

/// A vector whose lane n is lane `stride * n + first` of `source`, perhaps truncated.
struct RecordField {
  Value source;
  unsigned stride, first;
};

/// A truncation of clamped lanes is left alone, since a packing instruction does both at once.
bool isPlainTruncation(LocalRewriter &rewriter, Value value) {
  return rewriter.op(value) == Op::Truncate && rewriter.isOnlyUse(value) &&
         !llvm::is_contained({Op::SMin, Op::SMax, Op::UMin}, rewriter.op(rewriter.left(value)));
}

/// Looks through shuffles and plain truncations. No value if the lane is undefined.
std::pair<Value, unsigned> originOfLane(LocalRewriter &rewriter, Value vector, unsigned lane) {
  for (unsigned depth = 0; depth < maxDepth; ++depth) {
    if (isPlainTruncation(rewriter, vector)) {
      vector = rewriter.left(vector);
      continue;
    }
    if (rewriter.op(vector) != Op::Shuffle)
      break;
    const int32_t taken = rewriter.function.shuffleMask(vector)[lane];
    if (taken < 0)
      return {};
    const unsigned lanes = rewriter.type(rewriter.left(vector)).lanes();
    vector = rewriter.function.operand(vector, taken / lanes);
    lane = taken % lanes;
  }
  return {vector, lane};
}

/// Where the lanes `first`, `first + stride` and so on come from, if that is one field of all of a vector.
std::optional<RecordField> fieldIn(LocalRewriter &rewriter, Value shuffle, unsigned first, unsigned stride) {
  const unsigned count = rewriter.type(shuffle).lanes() / stride;
  const auto [source, start] = originOfLane(rewriter, shuffle, first);
  if (!source)
    return std::nullopt;
  const bool isUniform = rewriter.op(source) == Op::Constant;
  const RecordField field{source, rewriter.type(source).lanes() / count, start};
  if (!isUniform && (field.stride * count != rewriter.type(source).lanes() || start >= field.stride))
    return std::nullopt;
  for (unsigned index = 1; index < count; ++index) {
    const auto [value, lane] = originOfLane(rewriter, shuffle, first + index * stride);
    if (!areAlike(rewriter.function, value, source) || (!isUniform && lane != start + index * field.stride))
      return std::nullopt;
  }
  return field;
}

/// The type with a record of so many fields in each of `count` lanes, or void if the target lacks it.
Type recordsOf(const LocalRewriter &rewriter, Type fields, unsigned stride, unsigned count) {
  const unsigned bits = stride * fields.elementBits();
  if (!fields.isInteger() || fields.elementBits() < 8 || stride < 2 || count < 2 || bits > 64 ||
      !std::has_single_bit(bits))
    return {};
  const Type records = Type::integer(bits).withLanes(count);
  const Abilities &abilities = rewriter.abilities;
  return abilities.costOfLanes(Op::Add, fields) && abilities.costOfLanes(Op::Add, records) ? records : Type();
}

Value extractField(LocalRewriter &rewriter, const RecordField &field, Type records, bool isSigned) {
  const unsigned bits = rewriter.type(field.source).elementBits(), below = field.first * bits,
                 above = records.elementBits() - below - bits;
  const Value whole = rewriter.make(Op::Bitcast, records, {field.source});
  if (isSigned)
    return rewriter.binary(Op::AShr, rewriter.binary(Op::Shl, whole, above), above + below);
  const Value shifted = rewriter.binary(Op::LShr, whole, below);
  return above == 0 ? shifted : rewriter.binary(Op::And, shifted, llvm::maxIntN(bits + 1));
}

Value joinFields(LocalRewriter &rewriter, Value shuffle, unsigned stride) {
  const Type type = rewriter.type(shuffle);
  const Type records =
      type.lanes() % stride == 0 ? recordsOf(rewriter, type, stride, type.lanes() / stride) : Type();
  if (records.isNone())
    return {};
  llvm::SmallVector<RecordField, 4> fields;
  unsigned truncations = 0;
  for (unsigned first = 0; first < stride; ++first) {
    const std::optional<RecordField> field = fieldIn(rewriter, shuffle, first, stride);
    if (!field)
      return {};
    const Type source = rewriter.type(field->source);
    if (source != records && source != type && rewriter.op(field->source) != Op::Constant)
      return {};
    truncations += source == records && rewriter.op(field->source) != Op::Constant ? 1 : 0;
    fields.push_back(*field);
  }
  if (2 * truncations < stride)
    return {};

  const unsigned bits = type.elementBits();
  Value joined;
  for (const auto [position, field] : llvm::enumerate(fields)) {
    Value part;
    if (rewriter.op(field.source) == Op::Constant) {
      part = rewriter.function.constant(records,
                                        rewriter.function[field.source].immediate & llvm::maxIntN(bits + 1));
    } else if (field.stride == stride) {
      part = extractField(rewriter, field, records, false);
    } else {
      part = field.source;
      if (position + 1 != stride && !laneRangeOf(rewriter, part).fitsUnsigned(bits))
        part = rewriter.binary(Op::And, part, llvm::maxIntN(bits + 1));
    }
    part = rewriter.binary(Op::Shl, part, static_cast<int64_t>(position * bits));
    joined = joined ? rewriter.binary(Op::Or, joined, part) : part;
  }
  return rewriter.make(Op::Bitcast, type, {joined});
}

} // namespace

Value extendField(LocalRewriter &rewriter, Value extension) {
  const Value shuffle = rewriter.left(extension);
  const std::optional<RecordField> field =
      rewriter.op(shuffle) == Op::Shuffle ? fieldIn(rewriter, shuffle, 0, 1) : std::nullopt;
  if (!field || rewriter.op(field->source) == Op::Constant ||
      rewriter.type(field->source).element() != rewriter.type(shuffle).element())
    return {};
  const Op op = rewriter.op(extension);
  const Type type = rewriter.type(extension),
             records = recordsOf(rewriter, rewriter.type(shuffle), field->stride, type.lanes());
  if (records.isNone() || records.bits() > type.bits() ||
      (op == Op::SignExtend && records.elementBits() == 64))
    return {};
  return rewriter.resize(op, extractField(rewriter, *field, records, op == Op::SignExtend), type);
}

Value joinFields(LocalRewriter &rewriter, Value shuffle) {
  const Value pairs = joinFields(rewriter, shuffle, 2);
  return pairs ? pairs : joinFields(rewriter, shuffle, 4);
}

} // namespace pleat

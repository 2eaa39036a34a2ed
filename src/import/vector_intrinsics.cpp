// The intrinsics that rearrange or search lanes, as shuffles and reductions.
#include "import/intrinsics.h"

namespace pleat {
namespace {

namespace Intrinsic = llvm::Intrinsic;

template <class Source>
llvm::SmallVector<int, 16> maskOf(unsigned lanes, Source sourceOf) {
  llvm::SmallVector<int, 16> mask;
  for (int lane = 0; lane < static_cast<int>(lanes); ++lane)
    mask.push_back(sourceOf(lane));
  return mask;
}

/// How many vectors the intrinsic weaves together, or if negative takes apart; 0 for any other.
int weavingFactorOf(Intrinsic::ID id) {
  constexpr std::pair<Intrinsic::ID, Intrinsic::ID> pairs[] = {
      {Intrinsic::vector_interleave2, Intrinsic::vector_deinterleave2},
      {Intrinsic::vector_interleave3, Intrinsic::vector_deinterleave3},
      {Intrinsic::vector_interleave4, Intrinsic::vector_deinterleave4},
      {Intrinsic::vector_interleave5, Intrinsic::vector_deinterleave5},
      {Intrinsic::vector_interleave6, Intrinsic::vector_deinterleave6},
      {Intrinsic::vector_interleave7, Intrinsic::vector_deinterleave7},
      {Intrinsic::vector_interleave8, Intrinsic::vector_deinterleave8}};
  for (int factor = 2; const auto &[together, apart] : pairs) {
    if (id == together || id == apart)
      return id == together ? factor : -factor;
    ++factor;
  }
  return 0;
}

} // namespace

bool importVectorIntrinsic(Translation &in, const Item &call, Intrinsic::ID id) {
  auto argument = [&](unsigned index) { return in.valueOf(call.operand(index)); };
  auto type = [&] { return in.types.convert(call.type); };
  auto lanesOf = [&](Value value) { return static_cast<int>(in.typeOf(value).lanes()); };
  auto fixed = [&](unsigned index) {
    if (!call.operand(index).isNumber())
      refuse(Intrinsic::getBaseName(id) + " with a variable position");
    return static_cast<int>(std::min<uint64_t>(call.operand(index).unsignedNumber(), Type::maxLanes));
  };
  auto pick = [&](Value vector, unsigned lanes, auto sourceOf) {
    return in.shuffle(vector, in.function().undefined(in.typeOf(vector)), maskOf(lanes, sourceOf));
  };
  /// Puts the lanes of `part` at `first`, `first + step` and so on.
  auto spread = [&](Value whole, Value part, int first, int step) {
    const int lanes = lanesOf(whole), count = lanesOf(part);
    auto sourceOf = [&](int lane) {
      return lane >= first && (lane - first) % step == 0 && (lane - first) / step < count
                 ? (lane - first) / step
                 : -1;
    };
    return in.shuffle(whole, pick(part, lanes, sourceOf),
                      maskOf(lanes, [&](int lane) { return sourceOf(lane) < 0 ? lane : lanes + lane; }));
  };

  Value result;
  switch (id) {
  case Intrinsic::stepvector: result = in.laneNumbers(type()); break;
  case Intrinsic::vector_reverse:
    result = pick(argument(0), type().lanes(), [last = type().lanes() - 1](int lane) { return last - lane; });
    break;
  case Intrinsic::vector_extract:
    result = pick(argument(0), type().lanes(), [first = fixed(1)](int lane) { return first + lane; });
    break;
  case Intrinsic::vector_insert: {
    const Value whole = argument(0);
    result = spread(whole, argument(1), fixed(2), 1);
    break;
  }
  case Intrinsic::vector_splice_left:
  case Intrinsic::vector_splice_right: {
    const Value left = argument(0), right = argument(1);
    const int offset = std::min(fixed(2), lanesOf(left));
    const int first = id == Intrinsic::vector_splice_left ? offset : lanesOf(left) - offset;
    result = in.shuffle(left, right, maskOf(lanesOf(left), [&](int lane) { return first + lane; }));
    break;
  }
  case Intrinsic::get_active_lane_mask: {
    const Value base = argument(0), limit = argument(1);
    const Type count = llvm::isUIntN(in.typeOf(base).bits(), type().lanes() - 1) ? in.typeOf(base) : i16;
    const Type counts = count.withLanes(type().lanes());
    const Value left =
        in.splat(in.resize(in.binary(Op::USubSaturate, limit, base), count, Op::ZeroExtend), counts);
    result = in.compare(Op::ULt, in.laneNumbers(counts), left);
    break;
  }
  case Intrinsic::experimental_cttz_elts: {
    const Value vector = argument(0);
    Value mask = in.typeOf(vector).element() == i1
                     ? vector
                     : in.compare(Op::Ne, vector, in.function().constant(in.typeOf(vector), 0));
    const Type bits = Type::integer(lanesOf(vector));
    mask = in.typeOf(mask) == bits ? mask : in.add(Op::Bitcast, bits, {mask});
    result = in.resize(in.add(Op::TrailingZeros, bits, {mask}), type(), Op::ZeroExtend);
    break;
  }
  case Intrinsic::experimental_vector_extract_last_active: {
    const Value vector = argument(0), mask = argument(1);
    result = argument(2);
    for (int lane = 0; lane < lanesOf(vector); ++lane) {
      const Value isActive = in.laneOf(mask, lane);
      result = in.select(isActive, in.laneOf(vector, lane), result);
    }
    break;
  }
  case Intrinsic::experimental_vector_compress: {
    const Value vector = argument(0), mask = argument(1);
    result = argument(2);
    Value next = in.function().constant(in.pointer, 0);
    for (int lane = 0; lane < lanesOf(vector); ++lane) {
      const Value isActive = in.laneOf(mask, lane), element = in.laneOf(vector, lane);
      result = in.select(isActive,
                         type().isVector()
                             ? in.add(Op::InsertLane, type(),
                                      {result, element, lane == 0 ? in.function().constant(i32, 0) : next})
                             : element,
                         result);
      next = in.canonical(Op::Add, in.pointer, next, in.resize(isActive, in.pointer, Op::ZeroExtend));
    }
    break;
  }
  case Intrinsic::vector_partial_reduce_add:
  case Intrinsic::vector_partial_reduce_fadd: {
    result = argument(0);
    const Value terms = argument(1);
    for (int first = 0; first < lanesOf(terms); first += lanesOf(result))
      result = in.binary(type().isFloat() ? Op::FAdd : Op::Add, result,
                         pick(terms, lanesOf(result), [&](int lane) { return first + lane; }));
    break;
  }
  default: {
    const int factor = weavingFactorOf(id);
    if (factor == 0)
      return false;
    if (factor < 0) {
      const Value whole = argument(0);
      Values parts;
      for (int first = 0; first < -factor; ++first)
        parts.push_back(
            pick(whole, lanesOf(whole) / -factor, [&](int lane) { return first - lane * factor; }));
      in.define(call, parts);
      return true;
    }
    result = in.function().undefined(type());
    for (int first = 0; first < factor; ++first)
      result = spread(result, argument(first), first, factor);
  }
  }
  call.word = result.index;
  return true;
}

} // namespace pleat

#include "optimize/memory/bytes.h"

namespace pleat::optimize {
namespace {

/// The vector as lanes of the part's size, if the part is one of those. Otherwise void.
Type lanesFor(Type whole, uint64_t offset, Type part) {
  if (!whole.isVector() || whole.bits() % part.bits() != 0 || part.bits() % 8 != 0 ||
      offset % part.bytes() != 0 || part.bits() > 64 || !std::has_single_bit(part.bits()))
    return {};
  return whole.elementBits() == part.bits()
             ? whole
             : Type::integer(part.bits()).withLanes(whole.bits() / part.bits());
}

} // namespace

Value repeatByte(Function &function, uint8_t byte, Type type) {
  return function.constantFromBytes(type, llvm::SmallVector<uint8_t, 32>(type.bytes(), byte));
}

Value ByteComposer::convert(Value value, Type type) {
  const Type from = function_.typeOf(value);
  if (from == type)
    return value;
  if (from.bits() == type.bits())
    return make(Op::Bitcast, type, {value});
  const Value bits = convert(value, Type::integer(from.bits()));
  return convert(
      make(from.bits() < type.bits() ? Op::ZeroExtend : Op::Truncate, Type::integer(type.bits()), {bits}),
      type);
}

Value ByteComposer::extract(Value whole, uint64_t offset, Type type) {
  if (function_.typeOf(whole).bytes() == type.bytes())
    return convert(whole, type);
  if (const Type lanes = lanesFor(function_.typeOf(whole), offset, type); !lanes.isNone())
    return convert(
        make(Op::ExtractLane, lanes.element(), {convert(whole, lanes), number(i32, offset / type.bytes())}),
        type);
  Value bits = toInteger(whole);
  if (offset != 0)
    bits = make(Op::LShr, function_.typeOf(bits), {bits, number(function_.typeOf(bits), 8 * offset)});
  return convert(bits, type);
}

Value ByteComposer::spread(Value part, uint64_t offset, Type integer) {
  const Value wide = convert(toInteger(part), integer);
  return offset == 0 ? wide : make(Op::Shl, integer, {wide, number(integer, 8 * offset)});
}

Value ByteComposer::insert(Value whole, uint64_t offset, Value part) {
  const Type type = function_.typeOf(whole), partType = function_.typeOf(part);
  if (type.bytes() == partType.bytes())
    return convert(part, type);
  if (const Type lanes = lanesFor(type, offset, partType); !lanes.isNone())
    return convert(
        make(Op::InsertLane, lanes,
             {convert(whole, lanes), convert(part, lanes.element()), number(i32, offset / partType.bytes())}),
        type);
  const Value bits = toInteger(whole);
  const Type integer = function_.typeOf(bits);
  llvm::SmallVector<uint8_t, 32> mask(type.bytes(), 0xff);
  std::fill_n(mask.begin() + offset, partType.bytes(), 0);
  const Value rest = make(Op::And, integer, {bits, function_.constantFromBytes(integer, mask)});
  return convert(make(Op::Or, integer, {rest, spread(part, offset, integer)}), type);
}

Value ByteComposer::join(std::span<const Value> parts, Type type) {
  if (parts.size() == 1)
    return convert(parts[0], type);
  const auto isLane = [&](Value part) { return function_.typeOf(part).bits() == type.elementBits(); };
  if (type.isVector() && type.elementBits() % 8 == 0 && llvm::all_of(parts, isLane)) {
    Values lanes;
    for (const Value part : parts)
      lanes.push_back(convert(part, type.element()));
    return maker_(Op::BuildVector, type, lanes);
  }
  const Type integer = Type::integer(8 * type.bytes());
  Value bits;
  for (uint64_t offset = 0; const Value part : parts) {
    const Value placed = spread(part, offset, integer);
    bits = bits ? make(Op::Or, integer, {placed, bits}) : placed;
    offset += function_.typeOf(part).bytes();
  }
  return convert(bits, type);
}

} // namespace pleat::optimize

#include "legalize/memory/accesses.h"

#include "ir/effects.h"
#include "legalize/extensions.h"
#include "legalize/vectors/array_moves.h"
#include "legalize/vectors/lanes.h"

namespace pleat::legalize {
namespace {

bool hasWholeLanes(Type type) { return type.elementBits() >= 8 && std::has_single_bit(type.elementBits()); }

/// The greatest power of two below a count.
unsigned lowPart(unsigned count) { return std::bit_floor(count - 1); }

/// A scalar type that is as large as the short vector `type` and can be lane 0 of its register, or void. It
/// prefers a type in the vector's own register class.
Type scalarForAccess(Legalizer &core, Type type, Type widened) {
  const Type asFloat = Type::floating(type.bits()), asInteger = Type::integer(type.bits());
  const auto isLane = [&](Type scalar) {
    return core.can().isLegal(scalar) && core.can().isLegal(scalar.withLanes(widened.bits() / scalar.bits()));
  };
  if (isLane(asFloat) && core.target.registerClassOf(asFloat) == core.target.registerClassOf(widened))
    return asFloat;
  return isLane(asInteger) ? asInteger : Type();
}

/// For a legal integer that is not aligned enough: the widest legal part that is, or void.
Type alignedPartOf(Legalizer &core, Op op, Type type, AccessFacts facts) {
  for (unsigned bits = type.bits() / 2; bits >= 8; bits /= 2)
    if (const Type part = Type::integer(bits);
        core.can().isLegal(part) && core.can().canAccess(op, part, facts.alignmentLog2))
      return part;
  return {};
}

Value loadInParts(Legalizer &core, Type type, Type part, Value address, AccessFacts facts) {
  BoundValue whole = extended(core, load(core, part, address, 0, facts), ZeroBits, type);
  for (unsigned bit = part.bits(); bit < type.bits(); bit += part.bits())
    whole = extended(core, load(core, part, address, bit / 8, facts), ZeroBits, type) << bit | whole;
  return whole;
}

/// The parts from which loadInParts has put the value together, the highest first. Empty for any other value.
Values loadedPartsOf(Legalizer &core, Value value) {
  Values parts;
  for (unsigned top = core.typeOf(value).bits();; value = core.operand(value, 1)) {
    const bool isLast = core.opOf(value) != Op::Or;
    const Value shifted = isLast ? value : Value(core.operand(value, 0));
    if (!isLast && core.opOf(shifted) != Op::Shl)
      return {};
    const Value extension = isLast ? value : Value(core.operand(shifted, 0));
    if (core.opOf(extension) != Op::ZeroExtend)
      return {};
    parts.push_back(core.operand(extension, 0));
    const Type part = core.typeOf(parts.back());
    if (part != core.typeOf(parts[0]) || part.bits() < 8 || part.bits() > top ||
        (isLast ? part.bits() != top : !core.isConstant(core.operand(shifted, 1), top - part.bits())))
      return {};
    if (isLast)
      return parts;
    top -= part.bits();
  }
}

/// A copy from one misaligned place to another needs no shifts.
void storeInParts(Legalizer &core, BoundValue value, Type part, Value address, AccessFacts facts) {
  if (const Values parts = loadedPartsOf(core, value);
      !parts.empty() && core.typeOf(parts[0]).bits() <= part.bits()) {
    for (const auto [index, each] : llvm::enumerate(llvm::reverse(parts)))
      store(core, each, address, index * core.typeOf(each).bytes(), facts);
    return;
  }
  for (unsigned bit = 0; bit < value.width(); bit += part.bits())
    store(core, resized(core, value >> bit, AnyBits, part), address, bit / 8, facts);
}

} // namespace

Value offsetAddress(Legalizer &core, Value address, uint64_t offset) {
  const Op op = core.opOf(address);
  if (op == Op::Add && core.isConstant(core.operand(address, 1)) && offset != 0)
    return core.operand(address, 0) + (core.operand(address, 1) + static_cast<int64_t>(offset));
  const Node base = core.function[address];
  if ((op == Op::Symbol || op == Op::StackAddress) &&
      llvm::isInt<32>(base.offset() + static_cast<int64_t>(offset)))
    return core.builder.offsetAddress(address, static_cast<int64_t>(offset));
  return core.bind(address) + static_cast<int64_t>(offset);
}

BoundValue load(Legalizer &core, Type type, Value address, uint64_t offset, AccessFacts facts) {
  facts = facts.atOffset(offset);
  return core.emit(Op::Load, type, {offsetAddress(core, address, offset)}, facts.immediate(), facts.flags());
}

void store(Legalizer &core, Value value, Value address, uint64_t offset, AccessFacts facts) {
  facts = facts.atOffset(offset);
  core.emit(Op::Store, Type(), {value, offsetAddress(core, address, offset)}, facts.immediate(),
            facts.flags());
}

std::pair<Value, AccessFacts> temporary(Legalizer &core, uint64_t bytes) {
  const auto alignment =
      static_cast<uint32_t>(std::min<uint64_t>(std::bit_ceil(bytes), core.target.machine().stackAlignment));
  const StackObjectId object = core.function.stackObjects.append({.size = bytes, .alignment = alignment});
  return {core.function.addressOf(object, core.pointer()), AccessFacts::plain(alignment)};
}

bool movesAsIntegers(Legalizer &core, Type type) {
  // An array machine makes its casts by a store and a load, so those must not need a cast in turn.
  return type.isVector() && type.isFloat() && type.elementBits() == 16 &&
         !core.can().isLegal(type.element()) && core.can().hasVectorsOf(i16) &&
         !core.can().isInArray(type.asInteger());
}

bool canLoadAgain(Legalizer &core, Value value) {
  constexpr size_t maxDistance = 64;
  if (!core.options.optimizes() || core.opOf(value) != Op::Load || !hasWholeLanes(core.typeOf(value)))
    return false;
  const auto code = core.function.code(core.builder.block());
  for (const Value earlier : llvm::reverse(code.last(std::min(code.size(), maxDistance)))) {
    if (hasSideEffects(core.function[earlier]))
      return false;
    if (earlier == value)
      return true;
  }
  return false;
}

Value legalizeLoad(Legalizer &core, Value node) {
  const Type type = core.typeOf(node);
  const Value address = core.operand(node, 0);
  const AccessFacts facts = AccessFacts::of(core.function[node]);
  const Shape shape = core.can().shapeOf(type);
  if (core.can().isInArray(type) && hasWholeLanes(type))
    return loadArray(core, type, {address, 0, type.element().bytes(), type.element(), facts});
  if (shape.kind == Kind::Widened)
    if (const Type scalar = scalarForAccess(core, type, shape.first); !scalar.isNone()) {
      const Type vector = scalar.withLanes(shape.first.bits() / scalar.bits());
      return core.fromPieces(
          type, {load(core, scalar, address, 0, facts).convert(Op::ScalarToVector, vector).as(shape.first)});
    }
  if (movesAsIntegers(core, type))
    return load(core, type.asInteger(), address, 0, facts).as(type);
  if (type.isVector() && shape.kind != Kind::Promoted) {
    const Type low = type.withLanes(lowPart(type.lanes()));
    const BoundValue first = load(core, low, address, 0, facts);
    return concatenate(core, first,
                       load(core, type.withLanes(type.lanes() - low.lanes()), address, low.bytes(), facts));
  }
  if (!type.isScalarInteger())
    return load(core, Type::integer(type.bits()), address, 0, facts).as(type);

  // The rest of the last byte is not known to be zero: a store of this type clears it, but the memory may
  // never have been written.
  if (type.bits() % 8 != 0)
    return narrowed(
        core, type,
        resized(core, load(core, Type::integer(type.bytes() * 8), address, 0, facts), AnyBits, shape.first));
  if (type == i8)
    core.unsupported(node);
  if (const Type part = shape.kind == Kind::Legal ? alignedPartOf(core, Op::Load, type, facts) : Type();
      !part.isNone())
    return loadInParts(core, type, part, address, facts);
  const Type low = Type::integer(lowPart(type.bits())), high = Type::integer(type.bits() - low.bits());
  const BoundValue first = load(core, low, address, 0, facts),
                   second = load(core, high, address, low.bytes(), facts);
  if (shape.kind == Kind::Split)
    return core.fromPieces(type, {first, second});
  const BoundValue upper = extended(core, second, ZeroBits, shape.first) << low.bits();
  const BoundValue whole = upper | extended(core, first, ZeroBits, shape.first);
  return shape.kind == Kind::Legal ? whole : narrowed(core, type, whole, ZeroBits);
}

void legalizeStore(Legalizer &core, Value node) {
  const BoundValue value = core.operand(node, 0);
  const Value address = core.operand(node, 1);
  const Type type = value.type();
  const AccessFacts facts = AccessFacts::of(core.function[node]);
  const Shape shape = core.can().shapeOf(type);
  if (core.can().isInArray(type) && hasWholeLanes(type))
    return storeArray(core, value, {address, 0, type.element().bytes(), type.element(), facts});
  if (shape.kind == Kind::Widened && !core.isLiteral(value))
    if (const Type scalar = scalarForAccess(core, type, shape.first); !scalar.isNone())
      return store(
          core,
          extract(core, core.firstPiece(value).as(scalar.withLanes(shape.first.bits() / scalar.bits())), 0),
          address, 0, facts);
  if (movesAsIntegers(core, type))
    return store(core, value.as(type.asInteger()), address, 0, facts);
  if (type.isVector() && shape.kind != Kind::Promoted &&
      !(shape.kind == Kind::Widened && core.isLiteral(value))) {
    const unsigned low = lowPart(type.lanes());
    store(core, slice(core, value, 0, low), address, 0, facts);
    return store(core, slice(core, value, low, type.lanes() - low), address, type.withLanes(low).bytes(),
                 facts);
  }
  if (!type.isScalarInteger())
    return store(core, value.as(Type::integer(type.bits())), address, 0, facts);

  if (type.bits() % 8 != 0)
    return store(core, resized(core, value, ZeroBits, Type::integer(type.bytes() * 8)), address, 0, facts);
  if (type == i8)
    core.unsupported(node);
  if (const Type part = shape.kind == Kind::Legal ? alignedPartOf(core, Op::Store, type, facts) : Type();
      !part.isNone())
    return storeInParts(core, value, part, address, facts);
  const Type low = Type::integer(lowPart(type.bits())), high = Type::integer(type.bits() - low.bits());
  const BoundValue carrier =
      extended(core, value, AnyBits, shape.kind == Kind::Promoted ? shape.first : type);
  store(core, resized(core, carrier, AnyBits, low), address, 0, facts);
  store(core, resized(core, carrier >> low.bits(), AnyBits, high), address, low.bytes(), facts);
}

} // namespace pleat::legalize

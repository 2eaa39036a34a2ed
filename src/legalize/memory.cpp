// Loads and stores that no rule takes, as smaller ones that together touch exactly the same bytes. The
// target is little-endian.
#include "ir/effects.h"
#include "legalize/legalizer.h"

namespace pleat::legalize {
namespace {

uint16_t flagsAtOffset(uint16_t flags, uint64_t offset) {
  return (flags & ~Node::AlignmentMask) | std::min(flags & Node::AlignmentMask, std::countr_zero(offset));
}

bool hasWholeLanes(Type type) { return type.elementBits() >= 8 && std::has_single_bit(type.elementBits()); }

/// The greatest power of two below a count.
unsigned lowPart(unsigned count) { return std::bit_floor(count - 1); }

} // namespace

Value Legalizer::offsetAddress(Value address, uint64_t offset) {
  const Op op = opOf(address);
  if (op == Op::Add && function_.isConstant(operand(address, 1)) && offset != 0)
    return operand(address, 0) + (operand(address, 1) + static_cast<int64_t>(offset));
  const Node base = function_[address];
  if ((op == Op::Symbol || op == Op::StackAddress) &&
      llvm::isInt<32>(base.offset() + static_cast<int64_t>(offset)))
    return builder_.offsetAddress(address, static_cast<int64_t>(offset));
  return term(address) + static_cast<int64_t>(offset);
}

Term Legalizer::load(Type type, Value address, uint64_t offset, uint16_t flags) {
  return emit(Op::Load, type, {offsetAddress(address, offset)}, 0, flagsAtOffset(flags, offset));
}

void Legalizer::store(Value value, Value address, uint64_t offset, uint16_t flags) {
  emit(Op::Store, Type(), {value, offsetAddress(address, offset)}, 0, flagsAtOffset(flags, offset));
}

std::pair<Value, uint16_t> Legalizer::temporary(uint64_t bytes) {
  const auto alignment =
      static_cast<uint32_t>(std::min<uint64_t>(std::bit_ceil(bytes), target_.machine().stackAlignment));
  const StackObjectId object = function_.stackObjects.append({.size = bytes, .alignment = alignment});
  return {function_.addressOf(object, pointer()), std::countr_zero(alignment)};
}

/// A scalar as large as a short vector, if one can be lane 0 of its register; best one that is already there.
Type Legalizer::scalarForAccess(Type type, Type widened) const {
  const Type asFloat = Type::floating(type.bits()), asInteger = Type::integer(type.bits());
  const auto isLane = [&](Type scalar) {
    return can_->isLegal(scalar) && can_->isLegal(scalar.withLanes(widened.bits() / scalar.bits()));
  };
  if (isLane(asFloat) && target_.registerClassOf(asFloat) == target_.registerClassOf(widened))
    return asFloat;
  return isLane(asInteger) ? asInteger : Type();
}

/// The lanes of such floats lie apart, but their conversions take and give whole vectors of their bits.
bool Legalizer::movesAsIntegers(Type type) const {
  return type.isVector() && type.isFloat() && type.elementBits() == 16 && !can_->isLegal(type.element()) &&
         can_->hasVectorsOf(i16);
}

/// Whether it is a recent load of whole lanes, whose memory is still the same.
bool Legalizer::canLoadAgain(Value value) const {
  constexpr size_t maxDistance = 64;
  if (!options_.optimizes() || opOf(value) != Op::Load || !hasWholeLanes(typeOf(value)))
    return false;
  const auto code = function_.code(builder_.block());
  for (const Value earlier : llvm::reverse(code.last(std::min(code.size(), maxDistance)))) {
    if (hasSideEffects(function_[earlier]))
      return false;
    if (earlier == value)
      return true;
  }
  return false;
}

Value Legalizer::lowerLoad(Value node) {
  const Type type = typeOf(node);
  const Value address = operand(node, 0);
  const uint16_t flags = function_[node].flags;
  const Shape shape = can_->shapeOf(type);
  if (isInArray(type) && hasWholeLanes(type))
    return loadArray(type, {address, 0, type.element().bytes(), type.element(), flags});
  if (shape.kind == Kind::Widened)
    if (const Type scalar = scalarForAccess(type, shape.first); !scalar.isNone()) {
      const Type vector = scalar.withLanes(shape.first.bits() / scalar.bits());
      return fromPieces(
          type, {load(scalar, address, 0, flags).convert(Op::ScalarToVector, vector).as(shape.first)});
    }
  if (movesAsIntegers(type))
    return load(type.asInteger(), address, 0, flags).as(type);
  if (type.isVector() && shape.kind != Kind::Promoted) {
    const Type low = type.withLanes(lowPart(type.lanes()));
    const Term first = load(low, address, 0, flags);
    return concatenate(first, load(type.withLanes(type.lanes() - low.lanes()), address, low.bytes(), flags));
  }
  if (!type.isScalarInteger())
    return load(Type::integer(type.bits()), address, 0, flags).as(type);

  // A store of this type leaves zeros in the rest of its last byte, but the memory may never have been
  // written.
  if (type.bits() % 8 != 0)
    return narrowed(type,
                    resized(load(Type::integer(type.bytes() * 8), address, 0, flags), AnyBits, shape.first));
  if (type == i8)
    unsupported(node);
  const Type low = Type::integer(lowPart(type.bits())), high = Type::integer(type.bits() - low.bits());
  const Term first = load(low, address, 0, flags), second = load(high, address, low.bytes(), flags);
  if (shape.kind == Kind::Split)
    return fromPieces(type, {first, second});
  const Term upper = extended(second, ZeroBits, shape.first) << low.bits();
  const Term whole = upper | extended(first, ZeroBits, shape.first);
  return shape.kind == Kind::Legal ? whole : narrowed(type, whole, ZeroBits);
}

void Legalizer::lowerStore(Value node) {
  const Term value = operand(node, 0);
  const Value address = operand(node, 1);
  const Type type = value.type();
  const uint16_t flags = function_[node].flags;
  const Shape shape = can_->shapeOf(type);
  if (isInArray(type) && hasWholeLanes(type))
    return storeArray(value, {address, 0, type.element().bytes(), type.element(), flags});
  if (shape.kind == Kind::Widened && !isLiteral(value))
    if (const Type scalar = scalarForAccess(type, shape.first); !scalar.isNone())
      return store(extract(firstPiece(value).as(scalar.withLanes(shape.first.bits() / scalar.bits())), 0),
                   address, 0, flags);
  if (movesAsIntegers(type))
    return store(value.as(type.asInteger()), address, 0, flags);
  if (type.isVector() && shape.kind != Kind::Promoted && !(shape.kind == Kind::Widened && isLiteral(value))) {
    const unsigned low = lowPart(type.lanes());
    store(slice(value, 0, low), address, 0, flags);
    return store(slice(value, low, type.lanes() - low), address, type.withLanes(low).bytes(), flags);
  }
  if (!type.isScalarInteger())
    return store(value.as(Type::integer(type.bits())), address, 0, flags);

  if (type.bits() % 8 != 0)
    return store(resized(value, ZeroBits, Type::integer(type.bytes() * 8)), address, 0, flags);
  if (type == i8)
    unsupported(node);
  const Type low = Type::integer(lowPart(type.bits())), high = Type::integer(type.bits() - low.bits());
  const Term carrier = extended(value, AnyBits, shape.kind == Kind::Promoted ? shape.first : type);
  store(resized(carrier, AnyBits, low), address, 0, flags);
  store(resized(carrier >> low.bits(), AnyBits, high), address, low.bytes(), flags);
}

bool Legalizer::tryUnrollMemoryCall(Value node) {
  constexpr uint64_t maxAccesses = 1024;
  const Op op = opOf(node);
  const uint16_t flags = function_[node].flags;
  const uint64_t widest = std::min<uint64_t>(function_[node].alignment(), pointer().bytes());
  if (!function_.isConstant(operand(node, 2)) ||
      function_[operand(node, 2)].unsignedImmediate() > maxAccesses * widest)
    return false;
  const uint64_t size = function_[operand(node, 2)].unsignedImmediate();
  const Value pattern =
      op == Op::MemSet ? resized(operand(node, 1), ZeroBits, pointer()) * 0x0101010101010101 : Value();
  // A move reads everything before it writes.
  llvm::SmallVector<std::pair<Value, uint64_t>> unstored;
  for (uint64_t offset = 0; offset < size;) {
    const Type type = Type::integer(8 * std::min(widest, std::bit_floor(size - offset)));
    unstored.emplace_back(
        pattern ? resized(pattern, AnyBits, type) : load(type, operand(node, 1), offset, flags), offset);
    offset += type.bytes();
    if (op != Op::MemMove || offset == size)
      for (const auto &[value, place] : std::exchange(unstored, {}))
        store(value, operand(node, 0), place, flags);
  }
  return true;
}

void Legalizer::lowerMemoryCall(Value node) {
  if (tryRules(node) || (!hasLibrary() && tryUnrollMemoryCall(node)))
    return;
  const Op op = opOf(node);
  const Value source = op == Op::MemSet ? resized(operand(node, 1), ZeroBits, i32) : operand(node, 1);
  const Value size = resized(operand(node, 2), ZeroBits, pointer());
  callLibrary(op == Op::MemCopy   ? "memcpy"
              : op == Op::MemMove ? "memmove"
                                  : "memset",
              Type(), {operand(node, 0), source, size});
}

} // namespace pleat::legalize

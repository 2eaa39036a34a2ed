// An array machine's vectors are too long to be taken apart lane by lane. Lanes move by rotations of the
// whole vector where a few will do, and otherwise in a loop of scalar code, by way of memory.
#include "legalize/legalizer.h"

#include <llvm/ADT/MapVector.h>

namespace pleat::legalize {
namespace {

constexpr unsigned maxUnrolled = 4, maxBlends = 4;

} // namespace

/// `body` gets the number of each round, as a pointer-sized value.
void Legalizer::repeat(unsigned count, llvm::function_ref<void(Term)> body) {
  if (count <= maxUnrolled) {
    for (unsigned round = 0; round < count; ++round)
      body(constant(pointer(), round));
    return;
  }
  const BlockId loop = function_.addBlock(), done = function_.addBlock();
  const Term round = term(addParameters(loop, {pointer()})[0]);
  const Value zero = constant(pointer(), 0);
  builder_.jump(loop, {&zero, 1});
  builder_.open(loop);
  body(round);
  const Term next = round + 1;
  const float leaving = 1 / static_cast<float>(count);
  branch(next.is(Op::Ne, count), edgeTo(loop, {next}, 1 - leaving), edgeTo(done, {}, leaving));
  builder_.open(done);
}

void Legalizer::copyElements(Elements from, Elements to, unsigned count) {
  const auto alignmentOf = [](const Elements &place) {
    return place.offset | uint64_t{1} << (place.flags & Node::AlignmentMask);
  };
  // Elements that are adjacent on both sides go several at a time.
  if (from.type == to.type && from.stride == from.type.bytes() && to.stride == from.stride) {
    const uint64_t bytes = count * from.stride;
    const uint64_t unit = llvm::MinAlign(alignmentOf(from) | alignmentOf(to) | bytes, pointer().bytes());
    from.type = to.type = Type::integer(8 * unit);
    from.stride = to.stride = unit;
    count = bytes / unit;
  }
  repeat(count, [&](Term round) {
    const auto addressIn = [&](const Elements &place) {
      const Term distance = std::has_single_bit(place.stride) ? round << std::countr_zero(place.stride)
                                                              : round * static_cast<int64_t>(place.stride);
      return term(place.address) + distance;
    };
    const auto flagsOf = [&](const Elements &place) {
      return static_cast<uint16_t>((place.flags & ~Node::AlignmentMask) |
                                   std::countr_zero(alignmentOf(place) | place.stride));
    };
    const Term element =
        resized(load(from.type, addressIn(from), from.offset, flagsOf(from)), AnyBits, to.type);
    store(element, addressIn(to), to.offset, flagsOf(to));
  });
}

Value Legalizer::loadArray(Type type, Elements from) {
  if (!type.isVector())
    return resized(load(from.type, from.address, from.offset, from.flags), AnyBits, type);
  const Shape shape = can_->shapeOf(type);
  if (shape.kind == Kind::Promoted)
    return narrowed(type, loadArray(shape.first, from));
  if (shape.kind == Kind::Split || shape.kind == Kind::Halved) {
    if (shape.kind == Kind::Halved)
      from.type = shape.first.element();
    const Value first = loadArray(shape.first, from);
    from.offset += shape.kind == Kind::Halved ? from.type.bytes() : shape.first.lanes() * from.stride;
    return fromPieces(type, {first, loadArray(shape.second, from)});
  }
  const Type whole = shape.first, element = whole.element();
  if (type == whole && from.stride == element.bytes() && from.type == element &&
      can_->canAccess(Op::Load, whole, from.flags & Node::AlignmentMask))
    return load(whole, from.address, from.offset, from.flags);
  const auto [address, flags] = temporary(whole.bytes());
  if (!can_->canAccess(Op::Load, whole, flags))
    unsupported(create(Op::Load, whole, {&address, 1}));
  copyElements(from, {address, 0, element.bytes(), element, flags}, type.lanes());
  const Value loaded = load(whole, address, 0, flags);
  return type == whole ? loaded : fromPieces(type, {loaded});
}

void Legalizer::storeArray(Term value, Elements to) {
  const Type type = value.type();
  if (!type.isVector())
    return store(resized(value, AnyBits, to.type), to.address, to.offset, to.flags);
  const Shape shape = can_->shapeOf(type);
  if (shape.kind == Kind::Promoted)
    return storeArray(firstPiece(value), to);
  if (shape.kind == Kind::Split || shape.kind == Kind::Halved) {
    if (shape.kind == Kind::Halved)
      to.type = shape.first.element();
    storeArray(firstPiece(value), to);
    to.offset += shape.kind == Kind::Halved ? to.type.bytes() : shape.first.lanes() * to.stride;
    return storeArray(secondPiece(value), to);
  }
  const Type whole = shape.first, element = whole.element();
  if (type == whole && to.stride == element.bytes() && to.type == element &&
      can_->canAccess(Op::Store, whole, to.flags & Node::AlignmentMask))
    return store(value, to.address, to.offset, to.flags);
  const auto [address, flags] = temporary(whole.bytes());
  if (!can_->canAccess(Op::Store, whole, flags))
    unsupported(create(Op::Store, Type(), std::array<Value, 2>{undefined(whole), address}));
  store(type == whole ? value : firstPiece(value), address, 0, flags);
  copyElements({address, 0, element.bytes(), element, flags}, to, type.lanes());
}

/// The type is legal, and each lane comes from a vector of that type, a scalar or a constant.
Value Legalizer::moveLanes(Type type, const Lanes &lanes) {
  const unsigned count = type.lanes(), width = type.elementBits();
  // For each source and distance, the lanes that it gives. All constants come from one vector.
  llvm::MapVector<std::pair<uint32_t, unsigned>, llvm::APInt> groups;
  llvm::APInt known(type.bits(), 0);
  for (unsigned index = 0; index < count; ++index) {
    const Lane lane = lanes[index];
    if (!lane.source)
      continue;
    const bool isKnown = isLiteral(lane.source);
    if (isKnown)
      known.insertBits(bitsOf(lane.source).extractBits(width, lane.index * width), index * width);
    const unsigned distance =
        isKnown || !typeOf(lane.source).isVector() ? 0 : (lane.index + count - index) % count;
    groups.try_emplace({isKnown ? 0 : lane.source.index, distance}, type.bits(), 0)
        .first->second.setBits(index * width, (index + 1) * width);
    if (groups.size() > maxBlends || (distance != 0 && !can_->hasRules(Op::RotateLanes, type)))
      return moveLanesInMemory(type, lanes);
  }
  if (groups.size() > 1 && !can_->hasRules(Op::Select, type))
    return moveLanesInMemory(type, lanes);
  Value result;
  for (const auto &[key, mask] : groups) {
    const auto [source, distance] = key;
    Term moved = source == 0 ? literal(type, known) : term(Value(source)).convert(Op::Splat, type);
    if (distance != 0)
      moved = emit(Op::RotateLanes, type, {moved, constant(type.element(), distance)});
    result = result ? literal(type, mask).select(moved, result) : moved;
  }
  return result;
}

/// The sources lie end to end, and a table says where each lane is among them.
Value Legalizer::moveLanesInMemory(Type type, const Lanes &lanes) {
  const Type element = type.element();
  llvm::MapVector<uint32_t, uint32_t> starts;
  uint32_t size = 0;
  llvm::APInt table(32 * lanes.size(), 0);
  for (size_t index = 0; index < lanes.size(); ++index) {
    const Lane lane = lanes[index];
    if (!lane.source)
      continue;
    const auto [entry, isNew] = starts.try_emplace(lane.source.index, size);
    size += isNew ? typeOf(lane.source).bytes() : 0;
    table.insertBits(entry->second + lane.index * element.bytes(), 32 * index, 32);
  }
  const auto [sources, sourceFlags] = temporary(size);
  const auto [result, resultFlags] = temporary(type.bytes());
  for (const auto &[source, start] : starts)
    store(Value(source), sources, start, sourceFlags);
  const std::span bytes(reinterpret_cast<const uint8_t *>(table.getRawData()), i32.bytes() * lanes.size());
  const Term places = term(function_.addressOf(function_.addPooledConstant(bytes, i32.bytes()), pointer()));
  const uint16_t laneFlags = std::countr_zero(element.bytes());
  repeat(lanes.size(), [&, from = term(sources), to = term(result)](Term lane) {
    const Term place = resized(load(i32, places + (lane << 2), 0, 2), ZeroBits, pointer());
    const Term moved = load(element, from + place, 0, laneFlags);
    store(moved, to + (lane << laneFlags), 0, laneFlags);
  });
  return load(type, result, 0, resultFlags);
}

} // namespace pleat::legalize

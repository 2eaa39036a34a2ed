#include "legalize/vectors/array_moves.h"

#include "legalize/arithmetic/conditions.h"
#include "legalize/constants.h"
#include "legalize/extensions.h"
#include "legalize/memory/accesses.h"

#include <llvm/ADT/MapVector.h>

namespace pleat::legalize {
namespace {

constexpr unsigned maxUnrolled = 4, maxBlends = 4;

/// Emits `body` `count` times, or a loop around it. It gets the number of the iteration as a pointer-sized
/// value.
void repeat(Legalizer &core, unsigned count, llvm::function_ref<void(BoundValue)> body) {
  if (count <= maxUnrolled) {
    for (unsigned iteration = 0; iteration < count; ++iteration)
      body(core.constant(core.pointer(), iteration));
    return;
  }
  const BlockId loop = core.function.addBlock(), done = core.function.addBlock();
  const BoundValue iteration = core.bind(core.addParameters(loop, {core.pointer()})[0]);
  const Value zero = core.constant(core.pointer(), 0);
  core.builder.jump(loop, {&zero, 1});
  core.builder.open(loop);
  body(iteration);
  const BoundValue next = iteration + 1;
  const float leaving = 1 / static_cast<float>(count);
  branch(core, next.is(Op::Ne, count), core.edgeTo(loop, {next}, 1 - leaving),
         core.edgeTo(done, {}, leaving));
  core.builder.open(done);
}

void copyElements(Legalizer &core, StridedElements from, StridedElements to, unsigned count) {
  const auto alignmentOf = [](const StridedElements &side) { return side.offset | side.facts.alignment(); };
  // If the elements are contiguous on both sides, copy them in the widest units that their alignment allows.
  if (from.type == to.type && from.stride == from.type.bytes() && to.stride == from.stride) {
    const uint64_t bytes = count * from.stride;
    const uint64_t unit = llvm::MinAlign(alignmentOf(from) | alignmentOf(to) | bytes, core.pointer().bytes());
    from.type = to.type = Type::integer(8 * unit);
    from.stride = to.stride = unit;
    count = bytes / unit;
  }
  repeat(core, count, [&](BoundValue iteration) {
    const auto addressIn = [&](const StridedElements &side) {
      const BoundValue distance = std::has_single_bit(side.stride)
                                      ? iteration << std::countr_zero(side.stride)
                                      : iteration * static_cast<int64_t>(side.stride);
      return core.bind(side.address) + distance;
    };
    const auto factsOf = [&](const StridedElements &side) {
      return side.facts.atOffset(side.offset | side.stride);
    };
    const BoundValue element =
        resized(core, load(core, from.type, addressIn(from), from.offset, factsOf(from)), AnyBits, to.type);
    store(core, element, addressIn(to), to.offset, factsOf(to));
  });
}

/// Stores the sources end to end, and copies each lane in a loop that reads its offset from a constant table.
Value moveLanesInMemory(Legalizer &core, Type type, const Lanes &lanes) {
  const Type element = type.element();
  llvm::MapVector<uint32_t, uint32_t> starts;
  uint32_t size = 0;
  llvm::APInt table(32 * lanes.size(), 0);
  for (size_t index = 0; index < lanes.size(); ++index) {
    const Lane lane = lanes[index];
    if (!lane.source)
      continue;
    const auto [entry, isNew] = starts.try_emplace(lane.source.index, size);
    size += isNew ? core.typeOf(lane.source).bytes() : 0;
    table.insertBits(entry->second + lane.index * element.bytes(), 32 * index, 32);
  }
  const auto [sources, sourceFacts] = temporary(core, size);
  const auto [result, resultFacts] = temporary(core, type.bytes());
  for (const auto &[source, start] : starts)
    store(core, Value(source), sources, start, sourceFacts);
  const std::span bytes(reinterpret_cast<const uint8_t *>(table.getRawData()), i32.bytes() * lanes.size());
  const BoundValue offsets =
      core.bind(core.function.addressOf(core.function.addPooledConstant(bytes, i32.bytes()), core.pointer()));
  const AccessFacts laneFacts = AccessFacts::plain(element.bytes());
  repeat(core, lanes.size(), [&, from = core.bind(sources), to = core.bind(result)](BoundValue lane) {
    const BoundValue offset =
        resized(core, load(core, i32, offsets + (lane << 2), 0, AccessFacts::plain(i32.bytes())), ZeroBits,
                core.pointer());
    const BoundValue moved = load(core, element, from + offset, 0, laneFacts);
    store(core, moved, to + (lane << laneFacts.alignmentLog2), 0, laneFacts);
  });
  return load(core, type, result, 0, resultFacts);
}

} // namespace

Value loadArray(Legalizer &core, Type type, StridedElements from) {
  if (!type.isVector())
    return resized(core, load(core, from.type, from.address, from.offset, from.facts), AnyBits, type);
  const Shape shape = core.can().shapeOf(type);
  if (shape.kind == Kind::Promoted)
    return narrowed(core, type, loadArray(core, shape.first, from));
  if (shape.kind == Kind::Split || shape.kind == Kind::Halved) {
    if (shape.kind == Kind::Halved)
      from.type = shape.first.element();
    const Value first = loadArray(core, shape.first, from);
    from.offset += shape.kind == Kind::Halved ? from.type.bytes() : shape.first.lanes() * from.stride;
    return core.fromPieces(type, {first, loadArray(core, shape.second, from)});
  }
  const Type whole = shape.first, element = whole.element();
  if (type == whole && from.stride == element.bytes() && from.type == element &&
      core.can().canAccess(Op::Load, whole, from.facts.alignmentLog2))
    return load(core, whole, from.address, from.offset, from.facts);
  const auto [address, facts] = temporary(core, whole.bytes());
  if (!core.can().canAccess(Op::Load, whole, facts.alignmentLog2))
    core.unsupported(core.create(Op::Load, whole, {&address, 1}));
  copyElements(core, from, {address, 0, element.bytes(), element, facts}, type.lanes());
  const Value loaded = load(core, whole, address, 0, facts);
  return type == whole ? loaded : core.fromPieces(type, {loaded});
}

void storeArray(Legalizer &core, BoundValue value, StridedElements to) {
  const Type type = value.type();
  if (!type.isVector())
    return store(core, resized(core, value, AnyBits, to.type), to.address, to.offset, to.facts);
  const Shape shape = core.can().shapeOf(type);
  if (shape.kind == Kind::Promoted)
    return storeArray(core, core.firstPiece(value), to);
  if (shape.kind == Kind::Split || shape.kind == Kind::Halved) {
    if (shape.kind == Kind::Halved)
      to.type = shape.first.element();
    storeArray(core, core.firstPiece(value), to);
    to.offset += shape.kind == Kind::Halved ? to.type.bytes() : shape.first.lanes() * to.stride;
    return storeArray(core, core.secondPiece(value), to);
  }
  const Type whole = shape.first, element = whole.element();
  if (type == whole && to.stride == element.bytes() && to.type == element &&
      core.can().canAccess(Op::Store, whole, to.facts.alignmentLog2))
    return store(core, value, to.address, to.offset, to.facts);
  const auto [address, facts] = temporary(core, whole.bytes());
  if (!core.can().canAccess(Op::Store, whole, facts.alignmentLog2))
    core.unsupported(core.create(Op::Store, Type(), std::array<Value, 2>{core.undefined(whole), address}));
  store(core, type == whole ? value : core.firstPiece(value), address, 0, facts);
  copyElements(core, {address, 0, element.bytes(), element, facts}, to, type.lanes());
}

Value moveLanes(Legalizer &core, Type type, const Lanes &lanes) {
  const unsigned count = type.lanes(), width = type.elementBits();
  // Group the lanes by their source and the distance that they move. All constant lanes form one group.
  llvm::MapVector<std::pair<uint32_t, unsigned>, llvm::APInt> groups;
  llvm::APInt known(type.bits(), 0);
  for (unsigned index = 0; index < count; ++index) {
    const Lane lane = lanes[index];
    if (!lane.source)
      continue;
    const bool isKnown = core.isLiteral(lane.source);
    if (isKnown)
      known.insertBits(bitsOf(core, lane.source).extractBits(width, lane.index * width), index * width);
    const unsigned distance =
        isKnown || !core.typeOf(lane.source).isVector() ? 0 : (lane.index + count - index) % count;
    groups.try_emplace({isKnown ? 0 : lane.source.index, distance}, type.bits(), 0)
        .first->second.setBits(index * width, (index + 1) * width);
    if (groups.size() > maxBlends || (distance != 0 && !core.can().hasRules(Op::RotateLanes, type)))
      return moveLanesInMemory(core, type, lanes);
  }
  if (groups.size() > 1 && !core.can().hasRules(Op::Select, type))
    return moveLanesInMemory(core, type, lanes);
  Value result;
  for (const auto &[key, mask] : groups) {
    const auto [source, distance] = key;
    BoundValue moved =
        source == 0 ? literal(core, type, known) : core.bind(Value(source)).convert(Op::Splat, type);
    if (distance != 0)
      moved = core.emit(Op::RotateLanes, type, {moved, core.constant(type.element(), distance)});
    result = result ? literal(core, type, mask).select(moved, result) : moved;
  }
  return result;
}

} // namespace pleat::legalize

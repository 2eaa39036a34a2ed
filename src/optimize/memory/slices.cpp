#include "optimize/memory/slices.h"

namespace pleat::optimize {
namespace {

/// These keep the time linear.
constexpr size_t maxSpans = 160;
constexpr unsigned spreadingRounds = 2;
constexpr uint64_t maxObjectBytes = 1 << 20, maxValueBytes = 256;
/// A longer run of bytes that is only copied is moved faster as a whole.
constexpr uint32_t maxGapBytes = 16;

} // namespace

void Slices::pin(Value operand) {
  if (const Node &node = function_[operand]; node.op == Op::StackAddress)
    objects_[StackObjectId(node.index())].isPinned = true;
}

void Slices::touch(Value address, uint64_t size, Type type, bool isRead) {
  const Node &node = function_[address];
  if (node.op != Op::StackAddress)
    return;
  Object &object = objects_[StackObjectId(node.index())];
  const uint64_t whole = function_.stackObjects[StackObjectId(node.index())].size;
  object.isPinned |= node.offset() < 0 || size == 0 || whole > maxObjectBytes || size > whole ||
                     node.offset() + size > whole || (!type.isNone() && size > maxValueBytes);
  if (object.isPinned)
    return;
  const Span span{static_cast<uint32_t>(node.offset()), static_cast<uint32_t>(node.offset() + size), type,
                  isRead};
  const auto isSame = [&](const Span &other) {
    return other.start == span.start && other.end == span.end && other.type == type;
  };
  if (object.more == none && !type.isNone() && (object.first.end == 0 || isSame(object.first))) {
    object.first = {span.start, span.end, type, isRead || object.first.isRead};
    return;
  }
  if (object.more == none) {
    object.more = spans_.size();
    spans_.emplace_back(object.first.end == 0 ? 0 : 1, object.first);
  }
  auto &spans = spans_[object.more];
  if (Span *known = llvm::find_if(spans, isSame); known != spans.end())
    known->isRead |= isRead;
  else
    spans.push_back(span);
  object.isPinned = spans.size() > maxSpans;
}

void Slices::scanTransfer(Value node) {
  const Value to = function_.operand(node, 0), from = function_.operand(node, 1),
              size = function_.operand(node, 2);
  const bool fills = function_[node].op == Op::MemSet;
  const bool isBetweenObjects =
      function_[to].op == Op::StackAddress && function_[from].op == Op::StackAddress;
  if (!isPlainAccess(function_[node]) || !function_.isConstant(size) ||
      (fills && !function_.isConstant(from)) ||
      (isBetweenObjects && function_[to].index() == function_[from].index()))
    return llvm::for_each(function_.operands(node), [&](Value operand) { pin(operand); }), void();
  const uint64_t bytes = function_[size].unsignedImmediate();
  touch(to, bytes, {}, false);
  touch(from, bytes, {}, true);
  if (isBetweenObjects)
    copies_.push_back(
        {{StackObjectId(function_[to].index()), StackObjectId(function_[from].index())},
         {static_cast<uint32_t>(function_[to].offset()), static_cast<uint32_t>(function_[from].offset())},
         static_cast<uint32_t>(bytes)});
}

void Slices::scan(Value value) {
  const Node &node = function_[value];
  const std::span<const Value> operands = function_.operands(value);
  if (node.op == Op::Load && isPlainAccess(node)) {
    touch(operands[0], node.type.bytes(), node.type, true);
  } else if (node.op == Op::Store && isPlainAccess(node)) {
    pin(operands[0]);
    touch(operands[1], function_.typeOf(operands[0]).bytes(), function_.typeOf(operands[0]), false);
  } else if (isMemoryTransfer(node.op)) {
    scanTransfer(value);
  } else if (!isLifetime(node.op) && node.op != Op::Bind) {
    for (const Value operand : operands)
      pin(operand);
  }
}

/// Cuts one side of a copy as the other is cut, so that the values pass through whole.
bool Slices::spread(const Copy &copy, unsigned from) {
  const Object &source = objects_[copy.objects[from]], &destination = objects_[copy.objects[1 - from]];
  if (source.isPinned || destination.isPinned)
    return false;
  auto &spans = spans_[destination.more];
  const size_t before = spans.size();
  for (const Span &span : spans_[source.more]) {
    if (span.type.isNone() || span.start < copy.starts[from] || span.end > copy.starts[from] + copy.size)
      continue;
    const uint32_t start = span.start - copy.starts[from] + copy.starts[1 - from],
                   end = start + span.end - span.start;
    if (spans.size() < maxSpans && llvm::none_of(spans, [&](const Span &own) {
          return own.start == start && own.end == end && !own.type.isNone();
        }))
      spans.push_back({start, end, span.type, false});
  }
  return spans.size() != before;
}

void Slices::addGap(uint32_t start, uint32_t end, bool isRead, Type pointer) {
  if (!isRead || end - start > maxGapBytes)
    return slices_.push_back({start, end, isRead ? Slice::Kind::Memory : Slice::Kind::Unread});
  while (start < end) {
    const uint32_t bytes =
        std::min<uint32_t>(std::bit_floor(end - start), llvm::MinAlign(start, pointer.bytes()));
    slices_.push_back({start, start + bytes, Slice::Kind::Value, Type::integer(8 * bytes)});
    start += bytes;
  }
}

void Slices::cut(Object &object, Type pointer) {
  const auto &spans = spans_[object.more];
  llvm::SmallVector<uint32_t, 16> cuts;
  for (const Span &span : spans)
    cuts.append({span.start, span.end});
  llvm::sort(cuts);
  cuts.erase(llvm::unique(cuts), cuts.end());
  // A vector stays whole, since its lanes are cheap to reach.
  for (const Span &span : spans)
    if (span.type.isVector() && span.type.bits() > pointer.bits())
      llvm::erase_if(cuts, [&](uint32_t at) { return span.start < at && at < span.end; });

  for (size_t index = 0; index + 1 < cuts.size(); ++index) {
    const uint32_t start = cuts[index], end = cuts[index + 1];
    Type type;
    bool isRead = false, isAccessed = false;
    for (const Span &span : spans)
      if (span.start < end && start < span.end) {
        isRead |= span.isRead;
        isAccessed |= !span.type.isNone();
        // A type with spare bits would lose what other accesses put there.
        if (span.start == start && span.end == end && (type.isNone() || span.type.isFloat()) &&
            span.type.bits() % 8 == 0 && !span.type.isNone())
          type = span.type;
      }
    if (!type.isNone() || (isAccessed && end - start <= 2 * pointer.bytes()))
      slices_.push_back(
          {start, end, Slice::Kind::Value, type.isNone() ? Type::integer(8 * (end - start)) : type});
    else
      addGap(start, end, isRead, pointer);
  }
}

bool Slices::plan(Type pointer) {
  objects_.clear();
  for (const StackObject &whole : function_.stackObjects)
    objects_.append({.isPinned = whole.size == 0});
  auto firstFree = objects_.begin();
  spans_.clear();
  copies_.clear();
  slices_.clear();
  for (const BlockId block : function_.order) {
    while (firstFree != objects_.end() && firstFree->isPinned)
      ++firstFree;
    if (firstFree == objects_.end())
      return false;
    for (const Value node : function_.code(block))
      scan(node);
    for (const EdgeId edge : function_.successors(block))
      for (const Value argument : function_.arguments(edge))
        pin(argument);
  }
  for (unsigned round = 0, grew = 1; round < spreadingRounds && grew != 0; ++round) {
    grew = 0;
    for (const Copy &copy : copies_)
      grew += spread(copy, 1);
    for (const Copy &copy : llvm::reverse(copies_))
      grew += spread(copy, 0);
  }

  bool changesAny = false;
  for (Object &object : objects_) {
    if (object.isPinned)
      continue;
    const auto first = static_cast<uint32_t>(slices_.size());
    if (object.more != none)
      cut(object, pointer);
    else if (object.first.end != 0)
      slices_.push_back({object.first.start, object.first.end, Slice::Kind::Value, object.first.type});
    const std::span<const Slice> own = std::span(slices_).subspan(first);
    const auto has = [&](Slice::Kind kind) { return std::ranges::count(own, kind, &Slice::kind) != 0; };
    object.vanishes = !has(Slice::Kind::Memory);
    if (object.vanishes || has(Slice::Kind::Value))
      object.slices = {first, static_cast<uint32_t>(own.size())};
    changesAny |= object.vanishes || !object.slices.empty();
  }
  return changesAny;
}

} // namespace pleat::optimize

#include "prepare/store_merger.h"

#include <llvm/Support/MathExtras.h>

#include <algorithm>

namespace pleat {
namespace {

constexpr unsigned maxMergedBytes = 32;

} // namespace

StoreMerger::Held StoreMerger::classify(Value store) {
  Value value = rewriter_.left(store);
  const Type type = rewriter_.type(value);
  Held held{.store = store, .bytes = type.bytes(), .access = rewriter_.function[store].access()};
  if (type.isVector() || type.bits() % 8 != 0 || type.bits() > 64)
    return held;
  if (rewriter_.op(value) == Op::Constant) {
    held.kind = Held::Kind::Constant;
  } else if (rewriter_.isReloadable(value)) {
    held.kind = Held::Kind::Copy;
    held.source = rewriter_.splitAddress(rewriter_.left(value));
  } else if (rewriter_.op(value) == Op::Truncate) {
    value = rewriter_.left(value);
    int64_t shift = rewriter_.constantOperand(value, Op::LShr).value_or(0);
    if (shift > 0 && shift % 8 == 0 && shift <= rewriter_.type(value).bits() - type.bits())
      value = rewriter_.left(value);
    else
      shift = 0;
    held.kind = Held::Kind::Piece;
    held.source = {value.index, shift / 8};
  }
  return held;
}

void StoreMerger::add(Value store) {
  const BaseAndOffset address = rewriter_.splitAddress(rewriter_.right(store));
  const unsigned bytes = rewriter_.type(rewriter_.left(store)).bytes();
  auto overlaps = [&](const Held &held) {
    return held.offset < address.offset + bytes && address.offset < held.offset + held.bytes;
  };
  if (address.base != base_ || held_.size() == maxHeld || std::ranges::any_of(held_, overlaps))
    flush();
  base_ = address.base;
  Held held = classify(store);
  held.offset = address.offset;
  if (held.kind != Held::Kind::Other)
    return held_.push_back(held);
  rewriter_.builder.place(store);
  rewriter_.advanceEpoch();
}

Value StoreMerger::mergeConstants(std::span<Held *const> group, Type type) {
  uint64_t bits = 0;
  for (const Held *held : group) {
    const uint64_t part = rewriter_.function[rewriter_.left(held->store)].unsignedImmediate();
    if (type.isVector() && (part != 0 || rewriter_.abilities.storesZeroPairs()))
      return {};
    bits |= type.isVector() ? 0 : part << 8 * (held->offset - group.front()->offset);
  }
  return rewriter_.function.constant(type, static_cast<int64_t>(bits));
}

Value StoreMerger::mergePieces(std::span<Held *const> group, Type type) {
  const Held &first = *group.front();
  bool isInOrder = true, isReversed = true;
  for (const Held *held : group) {
    const int64_t distance = held->offset - first.offset;
    isInOrder &= held->source.offset == first.source.offset + distance;
    isReversed &= held->source.offset == first.source.offset - distance && held->bytes == 1;
  }
  if (type.isVector() || !(isInOrder || (isReversed && rewriter_.abilities.supports(Op::ByteSwap, i32))))
    return {};
  const int64_t lowest = std::min(first.source.offset, group.back()->source.offset);
  const Value value =
      rewriter_.resize(Op::Truncate, rewriter_.binary(Op::LShr, Value(first.source.base), 8 * lowest), type);
  return isInOrder ? value : rewriter_.make(Op::ByteSwap, type, {value});
}

Value StoreMerger::merge(std::span<Held *const> group, unsigned bytes) {
  const Held &first = *group.front();
  const Type type = rewriter_.abilities.accessType(bytes);
  if (type.isNone() || !rewriter_.mayAccess(type, rewriter_.function[first.store].alignment()))
    return {};
  if (first.kind == Held::Kind::Constant)
    return mergeConstants(group, type);
  if (first.kind == Held::Kind::Piece)
    return mergePieces(group, type);
  const Value load = rewriter_.left(first.store);
  const uint64_t alignment = rewriter_.function[load].alignment();
  Access access = rewriter_.function[load].access();
  for (const Held *held : group) {
    const Value part = rewriter_.left(held->store);
    if (held->source.offset - first.source.offset != held->offset - first.offset ||
        !rewriter_.isReloadable(part))
      return {};
    access = access.mergedWith(rewriter_.function[part].access());
  }
  return rewriter_.mayAccess(type, alignment)
             ? rewriter_.load(type, rewriter_.left(load), 0, alignment, access)
             : Value();
}

/// All merged values are computed before any store is placed, since they may be loaded from where the stores
/// go.
void StoreMerger::placeHeld() {
  llvm::SmallVector<Held *, maxHeld> sorted;
  for (Held &held : held_)
    sorted.push_back(&held);
  std::ranges::sort(sorted, {}, &Held::offset);
  for (size_t start = 0; start + 1 < sorted.size(); ++start) {
    Held &first = *sorted[start];
    if (first.isMerged)
      continue;
    size_t end = start + 1;
    while (end < sorted.size() && sorted[end]->kind == first.kind &&
           sorted[end]->source.base == first.source.base &&
           sorted[end]->offset == sorted[end - 1]->offset + sorted[end - 1]->bytes)
      ++end;
    for (; end > start + 1 && !first.merged; --end) {
      const auto group = std::span(sorted).subspan(start, end - start);
      const unsigned bytes = group.back()->offset + group.back()->bytes - first.offset;
      if (std::has_single_bit(bytes) && bytes <= maxMergedBytes && (first.merged = merge(group, bytes)))
        for (Held *held : group) {
          held->isMerged = true;
          first.access = first.access.mergedWith(held->access);
        }
    }
  }
  for (const Held &held : held_) {
    if (held.merged)
      rewriter_.store(held.merged, rewriter_.right(held.store), 0, rewriter_.function[held.store].alignment(),
                      held.access);
    if (held.isMerged)
      rewriter_.drop(held.store);
    else
      rewriter_.builder.place(held.store);
  }
  rewriter_.advanceEpoch();
  held_.clear();
}

} // namespace pleat

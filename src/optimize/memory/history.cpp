// The part of Forwarding that remembers accesses, and searches them.
#include "ir/effects.h"
#include "optimize/memory/forwarding.h"

namespace pleat::optimize {
namespace {

/// These keep the time linear.
constexpr int stepsPerSearch = 160;
constexpr size_t maxLoopWriters = 96, maxMergedEdges = 8;

} // namespace

void Forwarding::start() {
  events_.clear();
  seen_.clear();
  loopWriters_.clear();
  search_ = 0;
  blocks_.assign(function_.blocks.size(), {});
  if (bench_.notes.isOn())
    bench_.notes.findResidents();
  if (flow_.loops().empty())
    return;
  for (const BlockId block : function_.order) {
    blocks_[block].writersBefore = loopWriters_.size();
    if (flow_.loopOf(block))
      for (const Value node : function_.code(block))
        if (effectsOf(function_[node]).any(Effects::WritesMemory | Effects::Opaque | Effects::Volatile))
          loopWriters_.push_back(node);
  }
  // The code changes as it streams, so each loop's end is worked out now.
  loopEnds_.clear();
  for (const Loop &loop : flow_.loops())
    loopEnds_.push_back(loop.blocks.end() < function_.order.size()
                            ? blocks_[function_.order[loop.blocks.end()]].writersBefore
                            : loopWriters_.size());
}

void Forwarding::open(BlockId block) {
  block_ = block;
  blocks_[block].isPassed = true;
  blocks_[block].events.first = events_.size();
}

void Forwarding::record(Event::Kind kind, Value node, const Location &place) {
  appendInPlace(events_, {kind, node, place});
  if (kind == Event::Kind::Load || kind == Event::Kind::Store)
    seen_[mixHash(place.key, place.offset)] = true;
  else if (kind != Event::Kind::Other)
    seen_[mixHash(1, ~place.key)] = true;
}

bool Forwarding::mayBeKnown(const Location &place) {
  return bench_.program.options.has(Part::Loads) &&
         (place.origin.is(Origin::Kind::Stack) || seen_.contains(mixHash(place.key, place.offset)) ||
          seen_.contains(mixHash(1, ~place.key)));
}

void Forwarding::startSearch(const Query &query) {
  query_ = query;
  budget_ = stepsPerSearch;
  ++search_;
}

Forwarding::Found Forwarding::search(const Query &query) {
  startSearch(query);
  const std::optional<Found> found = searchEvents(blocks_[block_].events.first, events_.size());
  return found ? *found : searchPredecessors(block_);
}

/// Nothing if the search must go on before them.
std::optional<Forwarding::Found> Forwarding::searchEvents(uint32_t first, uint32_t end) {
  const Location &wanted = query_.place;
  for (uint32_t index = end; index-- > first;) {
    const Event &event = events_[index];
    if (index == query_.until)
      return Found{index};
    if (--budget_ < 0)
      return Found();
    if (event.kind == Event::Kind::Removed)
      continue;
    if (event.kind == Event::Kind::Other) {
      budget_ -= 2;
      if (pointers_.mayWrite(event.node, wanted))
        return Found();
      continue;
    }
    if (query_.until == none && event.place.covers(wanted) &&
        (event.kind != Event::Kind::Load || !query_.type.isNone()))
      return Found{index};
    if (event.kind != Event::Kind::Load && pointers_.mayAlias(event.place, wanted))
      return Found();
  }
  return std::nullopt;
}

Forwarding::Found Forwarding::searchFromEnd(BlockId block) {
  if (std::exchange(blocks_[block].search, search_) != search_) {
    const Range events = blocks_[block].events;
    const std::optional<Found> found = --budget_ < 0 ? Found() : searchEvents(events.first, events.end());
    blocks_[block].found = found ? *found : searchPredecessors(block);
  }
  return blocks_[block].found;
}

bool Forwarding::mayLoopWrite(LoopId loop) {
  const uint32_t first = blocks_[flow_.loops()[loop].header].writersBefore,
                 count = loopEnds_[loop.index] - first;
  budget_ -= static_cast<int>(count / 2);
  return count > maxLoopWriters || llvm::any_of(Range{first, count}.of(loopWriters_), [&](Value node) {
           return pointers_.mayWrite(node, query_.place);
         });
}

/// The value, if it takes no instruction.
Value Forwarding::plainValueOf(Found found, const Query &query) {
  if (found.event == none || query.type.isNone())
    return found.value;
  const Event &event = events_[found.event];
  switch (event.kind) {
  case Event::Kind::Birth: return function_.undefined(query.type);
  case Event::Kind::Copy: return {};
  case Event::Kind::Fill: {
    const Node &byte = function_[function_.operand(event.node, 1)];
    return byte.op == Op::Constant ? repeatByte(function_, byte.immediate, query.type) : Value();
  }
  default:
    const Value value = event.kind == Event::Kind::Load ? event.node : function_.operand(event.node, 0);
    return function_.typeOf(value) == query.type ? value : Value();
  }
}

/// There is an argument for each predecessor, or none where its edge is no longer taken.
Value Forwarding::addParameter(BlockId block, Type type, std::span<const Value> arguments) {
  const Value parameter = createParameter(function_, type, block);
  extend(function_, function_[block].parameters, {&parameter, 1});
  for (const auto [from, given] : llvm::zip_equal(flow_.predecessors(block), arguments)) {
    const Value argument = given ? given : function_.undefined(type);
    ++bench_.uses[argument];
    extend(function_, function_[from.edge].arguments, {&argument, 1});
  }
  return parameter;
}

Forwarding::Found Forwarding::searchPredecessors(BlockId block) {
  constexpr unsigned maxParameters = 64;
  const std::span<const ControlFlow::Predecessor> all = flow_.predecessors(block);
  if (all.empty() && query_.place.origin.is(Origin::Kind::Stack) && !query_.type.isNone() &&
      query_.until == none)
    return {.value = function_.undefined(query_.type)};
  if (all.empty() || all.size() > 4 * maxMergedEdges || block == function_[query_.place.base].block)
    return {};
  const LoopId loop = flow_.loopOf(block);
  const bool isHeader = loop && flow_.loops()[loop].header == block;
  llvm::SmallVector<Found, 8> results;
  Found first;
  bool areSame = true;
  for (const ControlFlow::Predecessor &from : all) {
    Found &found = results.emplace_back();
    if (isHeader && flow_.contains(loop, from.block))
      continue;
    if (flow_.position(from.block) >= flow_.position(block))
      return {};
    if (!isTaken(from))
      continue;
    if (!(found = searchFromEnd(from.block)))
      return {};
    first = first ? first : found;
    areSame &= found.event == first.event && found.value == first.value;
  }
  if (isHeader)
    return areSame && !mayLoopWrite(loop) ? first : Found();
  if (areSame)
    return first;
  if (all.size() > maxMergedEdges || function_[block].parameters.count > maxParameters)
    return {};
  Values arguments;
  for (const Found found : results)
    if (!arguments.emplace_back(plainValueOf(found, query_)) && found)
      return {};
  const Value common = plainValueOf(first, query_);
  if (llvm::all_of(arguments, [&](Value each) { return !each || areAlike(function_, each, common); }))
    return {.value = common};
  return {.value = addParameter(block, query_.type, arguments)};
}

} // namespace pleat::optimize

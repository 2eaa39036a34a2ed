#include "optimize/memory/forwarding.h"

#include "ir/effects.h"
#include "optimize/memory/constants.h"

#include <llvm/Support/MathExtras.h>

namespace pleat::optimize {
namespace {

constexpr unsigned maxForwardingDepth = 3;

uint16_t alignmentFlags(uint64_t alignment) { return std::countr_zero(alignment); }

} // namespace

void Forwarding::visit(Value value) {
  const Node &node = function_[value];
  const Op op = node.op;
  if ((op == Op::Load || op == Op::Store || isMemoryTransfer(op)) && isPlainAccess(node))
    return op == Op::Load ? visitLoad(value) : op == Op::Store ? visitStore(value) : visitTransfer(value);
  if (op == Op::Return) {
    removeUnreadWrites({}, true, {});
  } else if (isLifetime(op)) {
    const Value object = function_.operand(value, 0);
    const Location whole =
        pointers_.locate(object, function_.stackObjects[StackObjectId(function_[object].index())].size);
    if (op == Op::LifetimeEnd)
      removeUnreadWrites(whole, true, {});
    record(Event::Kind::Birth, value, whole);
  } else if (effectsOf(node).any(Effects::AccessesMemory | Effects::Opaque)) {
    record(Event::Kind::Other, value, {});
  }
  moveTo(code_.builder, value);
}

//===--- Loads ---===//

Value Forwarding::valueOf(Found found, const Query &query, Value load) {
  if (const Value plain = plainValueOf(found, query); plain || !found)
    return plain;
  const Event event = events_[found.event];
  const auto distance = static_cast<int64_t>(event.place.distanceTo(query.place));
  if (event.kind == Event::Kind::Load || event.kind == Event::Kind::Store) {
    const Value whole = event.kind == Event::Kind::Load ? event.node : function_.operand(event.node, 0);
    const Type type = function_.typeOf(whole);
    if (type.bits() % 8 != 0 ||
        (type.bits() > 64 && type.bytes() != query.type.bytes() && type.element() != query.type))
      return {};
    const auto make = [&](Op op, Type made, std::span<const Value> operands) {
      return code_.make(op, made, operands);
    };
    return ByteComposer(function_, make).extract(whole, distance, query.type);
  }
  if (event.kind != Event::Kind::Copy || depth_ == maxForwardingDepth)
    return {};
  Location source = pointers_.sourceOf(event.node);
  source.offset += distance;
  source.size = query.place.size;
  source.aliasClass = 0;
  if (const Value constant = loadConstant(bench_.program, function_, source, query.type))
    return constant;
  // A move may overwrite its own source.
  if (function_[event.node].op != Op::MemCopy || !search({source, {}, found.event}))
    return {};
  const Value address = code_.offsetAddress(function_.operand(event.node, 1), distance);
  const Value again = code_.add(Op::Load, query.type, {address}, 0,
                                alignmentFlags(llvm::MinAlign(function_[event.node].alignment(), distance)));
  function_[again].location = function_[load].location;
  ++depth_;
  visitLoad(again);
  --depth_;
  return function_.resolve(again);
}

/// A load from one of two addresses, as std::max leaves it, becomes a choice between two values.
Value Forwarding::loadFromChoice(Value load, const Location &place) {
  const Type type = function_.typeOf(load);
  std::array<Value, 2> values;
  std::array<Location, 2> places;
  for (const unsigned side : {0, 1}) {
    Location &own = places[side] =
        pointers_.locate(function_.operand(place.base, side + 1), place.size, place.aliasClass);
    own.offset += place.offset;
    if (mayBeKnown(own))
      values[side] = plainValueOf(search({own, type}), {own, type});
    if (!values[side] && !pointers_.isAlwaysThere(own))
      return {};
  }
  if (!places[0].origin.is(Origin::Kind::Stack) && !places[1].origin.is(Origin::Kind::Stack) &&
      !(values[0] && values[1]))
    return {};
  for (const unsigned side : {0, 1})
    if (!values[side]) {
      const Value address = code_.offsetAddress(function_.operand(place.base, side + 1), place.offset);
      values[side] = code_.builder.place(
          code_.add(Op::Load, type, {address}, 0, alignmentFlags(pointers_.alignmentOf(places[side]))));
      record(Event::Kind::Load, values[side], pointers_.locationOf(values[side]));
    }
  return code_.make(Op::Select, type, {function_.operand(place.base, 0), values[0], values[1]});
}

/// Whether control that enters the open block is sure to come to its current end.
bool Forwarding::isReachedWhenever(BlockId block) const {
  return llvm::none_of(std::span(events_).subspan(blocks_[block].events.first), [&](const Event &event) {
    return event.kind == Event::Kind::Other &&
           (function_[event.node].op != Op::Call ||
            !bench_.program.effectsOf(function_, event.node).alwaysContinues());
  });
}

/// For a load with nothing before it in its block that changes its bytes. The edges pass the value instead,
/// if that takes no more than one new load, or frees a stack object from being passed.
Value Forwarding::loadInPredecessors(Value load, const Location &place) {
  constexpr size_t maxEdges = 4, maxParameters = 32;
  const std::span<const ControlFlow::Predecessor> all = flow_.predecessors(block_);
  const bool isTranslated = function_[place.base].block == block_;
  if (all.size() < 2 || all.size() > maxEdges || function_[block_].parameters.count > maxParameters ||
      flow_.startsCycle(block_) || (isTranslated && function_[place.base].op != Op::Parameter))
    return {};
  const Node original = function_[load];
  Values arguments(all.size()), bases(all.size());
  unsigned missing = 0, known = 0;
  bool passesObject = false;
  for (auto [from, argument, base] : llvm::zip_equal(all, arguments, bases)) {
    if (!isTaken(from))
      continue;
    base = isTranslated ? translate(function_, place.base, function_[from.edge]) : place.base;
    Query query{isTranslated ? pointers_.locate(base, place.size, place.aliasClass) : place, original.type};
    query.place.offset += isTranslated ? place.offset : 0;
    passesObject |= isTranslated && function_[base].op == Op::StackAddress;
    if (!(argument = loadConstant(bench_.program, function_, query.place, original.type)) &&
        mayBeKnown(query.place)) {
      startSearch(query);
      argument = plainValueOf(searchFromEnd(from.block), query);
    }
    ++(argument ? known : missing);
    // Elsewhere the new load would run on paths that did not have it.
    if (!argument && terminatorOf(function_, from.block) != Op::Jump)
      return {};
  }
  if (missing != 0 && (!isReachedWhenever(block_) || (!passesObject && (known == 0 || missing > 1))))
    return {};
  for (auto [from, argument, base] : llvm::zip_equal(all, arguments, bases)) {
    if (argument || !base)
      continue;
    const Type pointer = function_.typeOf(base);
    Value address = function_.operand(load, 0);
    if (isTranslated || function_[address].block) {
      address = function_.create(Op::Add, pointer, {base, function_.constant(pointer, place.offset)}, 0,
                                 Node::Indexes);
      insertions_.atEnd(from.block, address);
      function_[address].block = from.block;
    }
    argument = function_.create(Op::Load, original.type, {address}, original.immediate, original.flags);
    function_[argument].block = from.block;
    insertions_.atEnd(from.block, argument);
  }
  return addParameter(block_, original.type, arguments);
}

void Forwarding::visitLoad(Value load) {
  const Query query{pointers_.locationOf(load), function_.typeOf(load)};
  const Op baseOp = function_[query.place.base].op;
  Value value =
      baseOp == Op::Symbol ? loadConstant(bench_.program, function_, query.place, query.type) : Value();
  const bool isChosen = baseOp == Op::Parameter && function_[query.place.base].block == block_;
  if (!value && (isChosen || mayBeKnown(query.place))) {
    startSearch(query);
    if (const std::optional<Found> found = searchEvents(blocks_[block_].events.first, events_.size()))
      value = valueOf(*found, query, load);
    else if (!(value = valueOf(searchPredecessors(block_), query, load)))
      value = loadInPredecessors(load, query.place);
  }
  if (!value && baseOp == Op::Select)
    value = loadFromChoice(load, query.place);
  if (value)
    return code_.replace(load, value);
  code_.builder.place(load);
  record(Event::Kind::Load, load, query.place);
}

//===--- Stores ---===//

/// Removes the block's writes to the place that nothing has read. With `isWhole` they need only be to its
/// object, or to any stack object if it has none. `cause` is what overwrites them, if anything does.
void Forwarding::removeUnreadWrites(const Location &place, bool isWhole, Value cause) {
  constexpr uint32_t maxDistance = 24;
  if (!bench_.program.options.has(Part::Stores))
    return;
  const uint32_t end = events_.size(),
                 first = std::max(blocks_[block_].events.first, std::max(end, maxDistance) - maxDistance);
  for (uint32_t index = end; index-- > first;) {
    Event &event = events_[index];
    if (event.kind != Event::Kind::Store && event.kind != Event::Kind::Fill &&
        event.kind != Event::Kind::Copy)
      continue;
    if (isWhole ? !event.place.origin.is(Origin::Kind::Stack) ||
                      (place.base && event.place.origin != place.origin)
                : !place.covers(event.place))
      continue;
    const auto reads = [&](const Event &later) {
      return later.kind == Event::Kind::Load
                 ? pointers_.mayAlias(later.place, event.place)
                 : (later.kind == Event::Kind::Copy || later.kind == Event::Kind::Other) &&
                       pointers_.mayRead(later.node, event.place);
    };
    if (llvm::any_of(std::span(events_).subspan(index + 1), reads) ||
        (cause && pointers_.mayRead(cause, event.place)))
      continue;
    if (bench_.notes.isOn() && event.place.origin.is(Origin::Kind::Stack))
      noteStaleMemory(event, cause);
    event.kind = Event::Kind::Removed;
    code_.drop(event.node);
    function_.replace(event.node, function_.operand(event.node, 0));
  }
}

/// A variable in those bytes has the value that was to be stored, until they are written again.
void Forwarding::noteStaleMemory(const Event &removed, Value cause) {
  const bool isExact = function_[removed.place.base].op == Op::StackAddress;
  const DebugNotes::Bytes bytes{StackObjectId(removed.place.origin.id), isExact ? removed.place.offset : 0,
                                isExact ? removed.place.offset + static_cast<int64_t>(removed.place.size)
                                        : INT32_MAX};
  const bool hasValue = isExact && removed.kind == Event::Kind::Store;
  // The store may have been the one that brought the memory up to date.
  const std::span<const Value> code = function_.code(block_);
  const auto next = std::find_if_not(std::find(code.rbegin(), code.rend(), removed.node).base(), code.end(),
                                     [&](Value node) { return bench_.notes.restoresMemory(node); });
  for (const Value bind :
       bench_.notes.bindValue(bytes, hasValue ? function_.operand(removed.node, 0) : Value()))
    insertions_.after(*std::prev(next), bind);
  if (cause)
    for (const Value bind : bench_.notes.bindMemory(bytes))
      insertions_.after(cause, bind);
}

void Forwarding::visitStore(Value store) {
  const Value value = function_.operand(store, 0);
  const Query query{pointers_.locationOf(store), function_.typeOf(value)};
  if (function_[value].op == Op::Undefined)
    return code_.drop(store);
  if (seen_.contains(mixHash(query.place.key, query.place.offset))) {
    startSearch(query);
    const Found held = searchEvents(blocks_[block_].events.first, events_.size()).value_or(Found());
    // A store of the same bytes may still give them another type.
    const bool keepsType =
        held &&
        (events_[held.event].place.aliasClass == query.place.aliasClass ||
         (events_[held.event].place.aliasClass == 0 && events_[held.event].kind != Event::Kind::Load));
    if (const Value old = plainValueOf(held, query); old && keepsType && areAlike(function_, old, value))
      return code_.drop(store);
    removeUnreadWrites(query.place, false, store);
  }
  code_.builder.place(store);
  record(Event::Kind::Store, store, query.place);
}

//===--- Transfers ---===//

/// Lets a copy of a copy read the original, and a copy of a fill be one. False if it copies nothing of use.
bool Forwarding::forwardSource(Value transfer) {
  const Location source = pointers_.sourceOf(transfer);
  const Found found = mayBeKnown(source) ? search({source, {}}) : Found();
  if (found.event == none)
    return true;
  const Event event = events_[found.event];
  if (event.kind == Event::Kind::Birth)
    return false;
  if (event.kind != Event::Kind::Fill && event.kind != Event::Kind::Copy)
    return true;
  Value from = function_.operand(event.node, 1);
  uint64_t alignment = function_[transfer].alignment();
  if (event.kind == Event::Kind::Copy) {
    const auto distance = static_cast<int64_t>(event.place.distanceTo(source));
    Location original = pointers_.sourceOf(event.node);
    original.offset += distance;
    original.size = source.size;
    original.aliasClass = 0;
    Location destination = pointers_.locationOf(transfer);
    destination.aliasClass = 0;
    if (function_[event.node].op != Op::MemCopy || !search({original, {}, found.event}))
      return true;
    if (destination.covers(original))
      return false;
    if (pointers_.mayAlias(original, destination))
      return true;
    from = code_.offsetAddress(from, distance);
    alignment = std::min(alignment, llvm::MinAlign(function_[event.node].alignment(), distance));
  }
  ++bench_.uses[from];
  function_.operands(transfer)[1] = from;
  Node &node = function_[transfer];
  node.op = event.kind == Event::Kind::Fill ? Op::MemSet : Op::MemCopy;
  node.flags = alignmentFlags(alignment);
  node.immediate = 0;
  return true;
}

void Forwarding::visitTransfer(Value transfer) {
  const Location place = pointers_.locationOf(transfer);
  const bool copies = function_[transfer].op != Op::MemSet;
  if (place.size == 0 || (copies && place.covers(pointers_.sourceOf(transfer))))
    return code_.drop(transfer);
  const Node node = function_[transfer];
  const Value to = function_.operand(transfer, 0), from = function_.operand(transfer, 1);
  if (std::has_single_bit(place.size) && place.size <= bench_.program.pointer.bytes() &&
      (copies || function_.isConstant(from)) &&
      (place.size <= node.alignment() || bench_.program.target.allowsUnalignedAccess(0))) {
    const Type type = Type::integer(8 * place.size);
    const Value value = copies ? code_.add(Op::Load, type, {from}, node.immediate, node.flags)
                               : repeatByte(function_, function_[from].immediate, type);
    if (copies)
      visitLoad(value);
    visitStore(code_.add(Op::Store, Type(), {function_.resolve(value), to}, node.immediate, node.flags));
    return code_.drop(transfer);
  }
  if (copies && place.size != Location::unknownSize && !forwardSource(transfer))
    return code_.drop(transfer);
  if (function_[transfer].op == Op::MemMove) {
    Location source = pointers_.sourceOf(transfer);
    source.aliasClass = 0;
    if (!pointers_.mayAlias(source, place))
      function_[transfer].op = Op::MemCopy;
  }
  removeUnreadWrites(place, false, transfer);
  code_.builder.place(transfer);
  record(function_[transfer].op == Op::MemSet ? Event::Kind::Fill : Event::Kind::Copy, transfer,
         pointers_.locationOf(transfer));
}

} // namespace pleat::optimize

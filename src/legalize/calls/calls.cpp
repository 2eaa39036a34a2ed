#include "legalize/calls/calls.h"

#include "ir/error.h"
#include "legalize/extensions.h"
#include "legalize/memory/accesses.h"
#include "legalize/vectors/construction.h"
#include "legalize/vectors/lanes.h"
#include "target/passing.h"
#include "target/tail_calls.h"

#include <algorithm>

namespace pleat::legalize {
namespace {

Extension extensionOf(Passing passing) {
  return passing.is(Passing::SignExtended)   ? SignBits
         : passing.is(Passing::ZeroExtended) ? ZeroBits
                                             : AnyBits;
}

bool hasWiderLanes(Type standIn, Type type) {
  return type.isVector() && type.isInteger() && standIn.lanes() == type.lanes() &&
         standIn.elementBits() > type.elementBits();
}

[[noreturn]] void refuseResults() {
  throw CompileError("there are more results than the calling convention has registers for");
}

/// Whether the values need no conversion to be passed. Only the sender has to extend narrow integers.
bool passesAsIs(Legalizer &core, std::span<const Value> values, Range passings, const PassingShapes &shapes,
                bool isSent) {
  if (values.size() > shapes.convention().maxUnchangedValues)
    return false;
  for (size_t index = 0; index < values.size(); ++index) {
    const Type type = core.typeOf(values[index]);
    const Passing passing = core.function.passings[passings.first + index];
    if (!shapes.isPassedAsIs(type, passing) ||
        (isSent && type.bits() < shapes.convention().extendedBits && extensionOf(passing) != AnyBits))
      return false;
  }
  return true;
}

/// The same for results. A float may have to be returned in a carrier, or among several in a wider format.
bool returnsAsIs(Legalizer &core, std::span<const Value> values, Range passings, const PassingShapes &shapes,
                 bool isSent) {
  return passesAsIs(core, values, passings, shapes, isSent) &&
         ((values.size() < 2 && !shapes.convention().carriesResults) ||
          llvm::none_of(values, [&](Value value) { return core.typeOf(value).isFloat(); }));
}

/// Only arguments and parameters go by reference.
enum class ListKind : uint8_t { Arguments, Results };

PassedParts partsOf(Legalizer &core, llvm::ArrayRef<Value> values, Range passings,
                    const PassingShapes &shapes, ListKind kind) {
  PassedParts parts;
  for (const auto [value, passing] : llvm::zip(values, passings.of(core.function.passings)))
    if (kind == ListKind::Arguments)
      shapes.appendArgument(core.typeOf(value), passing, parts);
    else
      shapes.appendParts(core.typeOf(value), passing, parts);
  return parts;
}

/// Converts each float to the type that placing its part has given it: a wider float, or an integer.
void convertToPlaced(Legalizer &core, std::span<Value> values, const PassedParts &placed) {
  for (auto [value, type] : llvm::zip(values, placed.types)) {
    const BoundValue part = core.bind(value);
    if (part.type().isFloat())
      value = type.isFloat() ? part.convert(Op::FExtend, type)
                             : resized(core, part.as(part.type().asInteger()), AnyBits, type);
  }
}

/// The inverse, for the floats that have come in integers. `receive` narrows the others.
Values convertFromPlaced(Legalizer &core, Values values, const PassedParts &unplaced) {
  for (auto [value, type, passing] : llvm::zip(values, unplaced.types, unplaced.passings))
    if (type.isFloat() && core.typeOf(value).isInteger() && !passing.is(Passing::Carried))
      value = resized(core, value, AnyBits, type.asInteger()).as(type);
  return values;
}

/// Appends to `values` the legal values that are passed in place of one value.
void breakUp(Legalizer &core, Value value, Passing passing, const PassingShapes &shapes, Values &values) {
  const Extension extension = extensionOf(passing);
  const Type type = core.typeOf(value);
  if (const Type carrier = shapes.carrierOf(type, passing); !carrier.isNone()) {
    const unsigned count = llvm::divideCeil(type.bits(), carrier.bits());
    BoundValue bits = core.bind(value);
    if (type.bits() < carrier.bits())
      bits = extended(core, bits.as(Type::integer(type.bits())), extensionOf(passing), carrier.asInteger());
    const bool hasLanes = type.isVector() && count > 1;
    bits = bits.as(hasLanes ? carrier.asInteger().withLanes(count) : Type::integer(count * carrier.bits()));
    for (unsigned part = 0; part < count; ++part)
      values.push_back((hasLanes ? extract(core, bits, part)
                                 : resized(core, bits >> part * carrier.bits(), AnyBits, carrier.asInteger()))
                           .as(carrier));
    return;
  }
  const Shape shape = core.can().shapeOf(type);
  if (const Type standIn = shapes.standInFor(type, passing); !standIn.isNone()) {
    BoundValue converted = core.bind(value);
    if (hasWiderLanes(standIn, type))
      converted = extended(core, value, AnyBits, standIn);
    else if (shape.kind == Kind::Widened)
      converted = core.firstPiece(value);
    else if (type.isVector() && type.isFloat())
      converted = slice(core, converted.as(type.asInteger()), 0, standIn.lanes());
    else if (shape.kind == Kind::Promoted || isMask(type))
      converted = extended(core, value, AnyBits, standIn);
    else {
      converted =
          resized(core, converted.as(Type::integer(type.bits())), AnyBits, Type::integer(standIn.bits()));
      if (shapes.isPaddedWithOnes(type, passing) && type.bits() < standIn.bits())
        converted = converted | (core.constant(converted.type(), -1) << type.bits());
      converted = converted.as(standIn);
    }
    return breakUp(core, converted, passing, shapes, values);
  }
  if (core.can().isInArray(type) && shape.kind != Kind::Legal) {
    breakUp(core, core.firstPiece(value), passing, shapes, values);
    return breakUp(core, core.secondPiece(value), passing, shapes, values);
  }
  if (type.isVector() && shape.kind != Kind::Legal) {
    const unsigned lanes = shapes.isPassedInHalves(type) ? shape.first.lanes() : 1;
    for (unsigned lane = 0; lane < type.lanes(); lane += lanes)
      breakUp(core, slice(core, value, lane, lanes), shapes.passingOfLane(type, passing), shapes, values);
    return;
  }
  if (!type.isScalarInteger())
    return values.push_back(value);
  PassedParts parts;
  shapes.appendParts(type, passing, parts);
  const unsigned bits = std::bit_ceil(std::max(type.bits(), parts.types[0].bits()));
  const Type whole =
      Type::integer(extension == AnyBits ? bits : std::max(bits, shapes.convention().extendedBits));
  const size_t end = values.size() + parts.types.size();
  const bool isBoolean = type == i1 && extension == AnyBits && shapes.convention().extendsBooleans;
  core.flatten(extended(core, value, isBoolean ? ZeroBits : extension, whole), values);
  values.resize(end);
}

/// Stores each part of the value in a word of a new stack object, and returns that object's address.
Value storeParts(Legalizer &core, Value value, Passing passing, const PassingShapes &shapes) {
  Values parts;
  breakUp(core, value, passing, shapes, parts);
  const uint64_t stride = core.can().widestInteger().bytes();
  const auto [space, facts] = temporary(core, parts.size() * stride);
  for (const auto [index, part] : llvm::enumerate(parts))
    store(core, part, space, index * stride, facts);
  return space;
}

Values loadParts(Legalizer &core, Value address, Type type, Passing passing, const PassingShapes &shapes) {
  PassedParts parts;
  shapes.appendParts(type, passing, parts);
  const uint64_t stride = core.can().widestInteger().bytes();
  Values values;
  for (const auto [index, part] : llvm::enumerate(parts.types))
    values.push_back(load(core, part, address, index * stride, AccessFacts::plain(stride)));
  return values;
}

/// Appends to `values` the legal values that are passed in place of the originals, and returns their types
/// and Passings.
PassedParts send(Legalizer &core, llvm::ArrayRef<Value> originals, Range passings,
                 const PassingShapes &shapes, ListKind kind, Values &values) {
  PassedParts parts = partsOf(core, originals, passings, shapes, kind);
  const size_t first = values.size();
  for (const auto [index, value] : llvm::enumerate(originals)) {
    const Passing passing = core.function.passings[passings.first + index];
    if (kind == ListKind::Arguments && shapes.isPassedByReference(core.typeOf(value), passing))
      values.push_back(storeParts(core, value, passing, shapes));
    else
      breakUp(core, value, passing, shapes, values);
  }
  if (kind == ListKind::Arguments)
    shapes.placeArguments(parts);
  else if (!shapes.placeResults(parts))
    refuseResults();
  convertToPlaced(core, std::span(values).subspan(first), parts);
  return parts;
}

/// The inverse of `breakUp`: takes the parts of one value from the front of `parts`, and returns the value.
Value receive(Legalizer &core, Type type, Passing passing, const PassingShapes &shapes,
              llvm::ArrayRef<Value> &parts) {
  if (const Type carrier = shapes.carrierOf(type, passing); !carrier.isNone()) {
    Values words;
    for (unsigned bits = 0; bits < type.bits(); bits += carrier.bits())
      words.push_back(core.bind(parts.consume_front()).as(carrier.asInteger()));
    if (type.isVector() && words.size() > 1)
      return core.bind(buildVector(core, carrier.asInteger().withLanes(words.size()), words)).as(type);
    const Type integer = Type::integer(type.bits());
    BoundValue whole = resized(core, words[0], ZeroBits, integer);
    for (unsigned word = 1; word < words.size(); ++word)
      whole = whole | resized(core, words[word], AnyBits, integer) << word * carrier.bits();
    return whole.as(type);
  }
  const Shape shape = core.can().shapeOf(type);
  if (shapes.isPassedAsIs(type, passing)) // A float result may have come in a wider format.
    return type.isFloat() ? core.bind(parts.consume_front()).convert(Op::FTruncate, type)
                          : parts.consume_front();
  if (const Type standIn = shapes.standInFor(type, passing); !standIn.isNone()) {
    const BoundValue received = core.bind(receive(core, standIn, passing, shapes, parts));
    if (hasWiderLanes(standIn, type))
      return received.convert(Op::Truncate, type);
    if (shape.kind == Kind::Widened)
      return core.fromPieces(type, {received});
    if (type.isVector() && type.isFloat())
      return slice(core, received, 0, type.lanes()).as(type);
    if (shape.kind == Kind::Promoted || isMask(type))
      return received.convert(Op::Truncate, type);
    return resized(core, received.as(Type::integer(standIn.bits())), AnyBits, Type::integer(type.bits()))
        .as(type);
  }
  if (core.can().isInArray(type) || shapes.isPassedInHalves(type)) {
    const Value low = receive(core, shape.first, passing, shapes, parts);
    return core.fromPieces(type, {low, receive(core, shape.second, passing, shapes, parts)});
  }
  if (type.isVector()) {
    Values elements;
    for (unsigned lane = 0; lane < type.lanes(); ++lane)
      elements.push_back(receive(core, type.element(), shapes.passingOfLane(type, passing), shapes, parts));
    return buildVector(core, type, elements);
  }
  if (core.can().isLegal(shape.first))
    return narrowed(core, type, parts.consume_front(), extensionOf(passing));
  const Type half = Type::integer(shape.first.bits() / 2);
  const Type rest =
      Type::integer(llvm::alignTo(type.bits() - half.bits(), core.can().widestInteger().bits()));
  const Value low = receive(core, half, passing, shapes, parts);
  const Value high = resized(core, receive(core, rest, passing, shapes, parts), AnyBits, half);
  return narrowed(core, type, core.fromPieces(shape.first, {low, high}));
}

/// The Parameter or Result nodes that receive the parts. Originals that need no change are kept.
Values createReceivers(Legalizer &core, Op op, llvm::ArrayRef<Value> originals, const PassedParts &parts) {
  Values values;
  for (const Type part : parts.types) {
    if (parts.types.size() == originals.size() && core.typeOf(originals[values.size()]) == part) {
      values.push_back(originals[values.size()]);
      continue;
    }
    values.push_back(core.create(op, part, {}));
    core.function[values.back()].block = core.function[originals[0]].block;
  }
  return values;
}

void receiveAll(Legalizer &core, llvm::ArrayRef<Value> originals, Range original, const PassingShapes &shapes,
                ListKind kind, llvm::ArrayRef<Value> parts) {
  for (const auto [index, old] : llvm::enumerate(originals)) {
    const Type type = core.typeOf(old);
    const Passing passing = core.function.passings[original.first + index];
    Value value;
    if (kind == ListKind::Arguments && shapes.isPassedByReference(type, passing)) {
      const Values loaded = loadParts(core, parts.consume_front(), type, passing, shapes);
      llvm::ArrayRef<Value> rest = loaded;
      value = receive(core, type, passing, shapes, rest);
    } else {
      value = receive(core, type, passing, shapes, parts);
    }
    if (value != old)
      core.function.replace(old, value);
  }
}

/// For a call of the library, which `lower` has not seen, whose one result does not fit the registers.
void callForResultInMemory(Legalizer &core, Value node) {
  CallSite &site = core.function.calls[core.function[node].index()];
  if (site.results.count != 1 || site.tail != CallSite::Tail::No || site.landing)
    refuseResults();
  const Value result = core.function.values[std::exchange(site.results, {}).first];
  const auto [space, facts] = temporary(core, core.typeOf(result).bytes());
  llvm::SmallVector<Passing, 4> passings{Passing{Passing::ResultPointer}};
  llvm::append_range(passings, site.signature.parameters.of(core.function.passings));
  site.signature.parameters = addPassings(core, passings);
  site.signature.results = {};
  Values operands = core.operandsOf(node);
  operands.insert(operands.begin() + 1, space);
  const Range operandRange = core.function.addValues(operands);
  core.function[node].operands = operandRange;
  legalizeCall(core, node);
  core.function.replace(result, load(core, core.typeOf(result), space, 0, facts));
}

PassingShapes passingFor(Legalizer &core, const Signature &signature) {
  return {core.target, core.can(), core.target.conventions[signature.convention]};
}

bool isInTailPosition(Legalizer &core, Value call) {
  return std::ranges::binary_search(core.state<CallState>().callsInTailPosition, call);
}

} // namespace

Range addPassings(Legalizer &core, llvm::ArrayRef<Passing> passings) {
  const Range range{static_cast<uint32_t>(core.function.passings.size()),
                    static_cast<uint32_t>(passings.size())};
  core.function.passings.insert(core.function.passings.end(), passings.begin(), passings.end());
  return range;
}

void beginCalls(Legalizer &core) {
  CallState &state = core.state<CallState>();
  state.resultPassings = core.function.signature.results;
  for (const BlockId block : core.function.order)
    if (core.opOf(core.function.terminator(block)) == Op::Return)
      if (const Value call = callInTailPosition(core.function, block))
        state.callsInTailPosition.push_back(call);
  std::ranges::sort(state.callsInTailPosition);
}

void legalizeParameters(Legalizer &core) {
  const PassingShapes shapes = passingFor(core, core.function.signature);
  const Range original = core.function.signature.parameters;
  const auto parameters = core.function.parameters.of(core.function.values);
  if (passesAsIs(core, parameters, original, shapes, false))
    return;
  const Values originals(parameters.begin(), parameters.end());
  const PassedParts unplaced = partsOf(core, originals, original, shapes, ListKind::Arguments);
  PassedParts parts = unplaced;
  shapes.placeArguments(parts);
  const Values values = createReceivers(core, Op::Parameter, originals, parts);
  core.function.parameters = core.function.addValues(values);
  core.function.signature.parameters = addPassings(core, parts.passings);
  receiveAll(core, originals, original, shapes, ListKind::Arguments,
             convertFromPlaced(core, values, unplaced));
}

void legalizeCall(Legalizer &core, Value node) {
  const uint32_t siteIndex = core.function[node].index();
  CallSite site = core.function.calls[siteIndex];
  if (site.assembly) { // The importer has given its operands legal types.
    for (const Value result : site.results.of(core.function.values))
      core.function[result].block = core.builder.block();
    core.place(node);
    return;
  }
  const Signature original = site.signature;
  const PassingShapes shapes = passingFor(core, original);
  const auto resultNodes = site.results.of(core.function.values);
  if (returnsAsIs(core, resultNodes, original.results, shapes, false) &&
      passesAsIs(core, core.function.operands(node).subspan(1), original.parameters, shapes, true)) {
    for (const Value result : resultNodes)
      core.function[result].block = core.builder.block();
    if (isInTailPosition(core, node))
      core.state<CallState>().tailCall = node;
    core.place(node);
    return;
  }

  const Values results(resultNodes.begin(), resultNodes.end()), arguments = core.operandsOf(node);
  const PassedParts unplaced = partsOf(core, results, original.results, shapes, ListKind::Results);
  PassedParts resultParts = unplaced;
  if (!shapes.placeResults(resultParts))
    return callForResultInMemory(core, node);
  const Values newResults = createReceivers(core, Op::Result, results, resultParts);
  Values operands{arguments[0]};
  site.signature.parameters =
      addPassings(core, send(core, llvm::ArrayRef(arguments).drop_front(), original.parameters, shapes,
                             ListKind::Arguments, operands)
                            .passings);
  site.signature.results = addPassings(core, resultParts.passings);
  site.results = core.function.addValues(newResults);
  const bool lendsFrame =
      llvm::any_of(llvm::zip(llvm::drop_begin(arguments), original.parameters.of(core.function.passings)),
                   [&](const auto &each) {
                     return shapes.isPassedByReference(core.typeOf(std::get<0>(each)), std::get<1>(each));
                   });
  if (lendsFrame && site.tail == CallSite::Tail::Required)
    refuse("a musttail call with an argument that is passed by reference");
  // The results of any other call are unpacked after it, which a tail call would skip.
  if (lendsFrame || !isInTailPosition(core, node))
    site.tail = CallSite::Tail::No;
  core.function.calls[siteIndex] = site;
  const Range operandRange = core.function.addValues(operands);
  core.function[node].operands = operandRange;
  core.place(node);
  for (const Value result : newResults)
    core.function[result].block = core.builder.block();

  if (site.tail != CallSite::Tail::No)
    core.state<CallState>().tailCall = node;
  else
    receiveAll(core, results, original.results, shapes, ListKind::Results,
               convertFromPlaced(core, newResults, unplaced));
}

void legalizeReturn(Legalizer &core, Value node) {
  const PassingShapes shapes = passingFor(core, core.function.signature);
  const Value tailCall = std::exchange(core.state<CallState>().tailCall, {});
  if (!returnsAsIs(core, core.function.operands(node), core.state<CallState>().resultPassings, shapes,
                   true)) {
    Values values;
    PassedParts parts;
    const Values results = core.operandsOf(node);
    if (tailCall) {
      // No code may come between a tail call and its Return. None is needed: the callee returns its results
      // in this very form.
      const CallSite &site = core.function.calls[core.function[tailCall].index()];
      llvm::append_range(values, site.results.of(core.function.values));
      llvm::append_range(parts.passings, site.signature.results.of(core.function.passings));
    } else {
      parts = send(core, results, core.state<CallState>().resultPassings, shapes, ListKind::Results, values);
    }
    const Range operands = core.function.addValues(values);
    core.function[node].operands = operands;
    core.function.signature.results = addPassings(core, parts.passings);
    core.function[core.builder.block()].successors = {};
  }
  core.place(node);
}

} // namespace pleat::legalize

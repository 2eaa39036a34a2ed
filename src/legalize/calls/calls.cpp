#include "legalize/calls/calls.h"

#include "ir/error.h"
#include "legalize/extensions.h"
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

void placeResults(const PassingShapes &shapes, PassedParts &results) {
  if (!shapes.placeResults(results))
    throw CompileError("there are more results than the calling convention has registers for");
}

/// Whether the values need no conversion to be passed. Only the sender has to extend narrow integers.
bool passesAsIs(Legalizer &core, std::span<const Value> values, Range passings, const PassingShapes &shapes,
                bool isSent) {
  for (size_t index = 0; index < values.size(); ++index) {
    const Type type = core.typeOf(values[index]);
    const Passing passing = core.function.passings[passings.first + index];
    if (!shapes.isPassedAsIs(type, passing) ||
        (isSent && type.bits() < shapes.convention().extendedBits && extensionOf(passing) != AnyBits))
      return false;
  }
  return true;
}

/// The same for results. Among several results, a float may have to be returned in a wider format.
bool returnsAsIs(Legalizer &core, std::span<const Value> values, Range passings, const PassingShapes &shapes,
                 bool isSent) {
  return passesAsIs(core, values, passings, shapes, isSent) &&
         (values.size() < 2 ||
          llvm::none_of(values, [&](Value value) { return core.typeOf(value).isFloat(); }));
}

PassedParts partsOf(Legalizer &core, llvm::ArrayRef<Value> values, Range passings,
                    const PassingShapes &shapes) {
  PassedParts parts;
  for (size_t index = 0; index < values.size(); ++index)
    shapes.appendParts(core.typeOf(values[index]), core.function.passings[passings.first + index], parts);
  return parts;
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
    if (shape.kind == Kind::Widened)
      converted = core.firstPiece(value);
    else if (type.isVector() && type.isFloat())
      converted = slice(core, converted.as(type.asInteger()), 0, standIn.lanes());
    else if (shape.kind == Kind::Promoted || isMask(type))
      converted = extended(core, value, AnyBits, standIn);
    else
      converted =
          resized(core, converted.as(Type::integer(type.bits())), AnyBits, Type::integer(standIn.bits()))
              .as(standIn);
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
  core.flatten(extended(core, value, extension, whole), values);
  values.resize(end);
}

/// Appends to `values` the legal values that are passed in place of the originals, and returns their types
/// and Passings.
PassedParts send(Legalizer &core, llvm::ArrayRef<Value> originals, Range passings,
                 const PassingShapes &shapes, Values &values) {
  PassedParts parts = partsOf(core, originals, passings, shapes);
  for (size_t index = 0; index < originals.size(); ++index)
    breakUp(core, originals[index], core.function.passings[passings.first + index], shapes, values);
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
                llvm::ArrayRef<Value> parts) {
  for (size_t index = 0; index < originals.size(); ++index) {
    const Value old = originals[index];
    if (const Value value =
            receive(core, core.typeOf(old), core.function.passings[original.first + index], shapes, parts);
        value != old)
      core.function.replace(old, value);
  }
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
  const PassedParts parts = partsOf(core, originals, original, shapes);
  const Values values = createReceivers(core, Op::Parameter, originals, parts);
  core.function.parameters = core.function.addValues(values);
  core.function.signature.parameters = addPassings(core, parts.passings);
  receiveAll(core, originals, original, shapes, values);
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
  PassedParts resultParts = partsOf(core, results, original.results, shapes);
  placeResults(shapes, resultParts);
  const Values newResults = createReceivers(core, Op::Result, results, resultParts);
  Values operands{arguments[0]};
  site.signature.parameters = addPassings(
      core,
      send(core, llvm::ArrayRef(arguments).drop_front(), original.parameters, shapes, operands).passings);
  site.signature.results = addPassings(core, resultParts.passings);
  site.results = core.function.addValues(newResults);
  // The results of any other call are unpacked after it, which a tail call would skip.
  if (!isInTailPosition(core, node))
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
    receiveAll(core, results, original.results, shapes, newResults);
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
      parts = send(core, results, core.state<CallState>().resultPassings, shapes, values);
      placeResults(shapes, parts);
      for (auto [value, type] : llvm::zip(values, parts.types))
        if (core.typeOf(value).isFloat())
          value = type.isFloat() ? core.bind(value).convert(Op::FExtend, type) : core.bind(value).as(type);
    }
    const Range operands = core.function.addValues(values);
    core.function[node].operands = operands;
    core.function.signature.results = addPassings(core, parts.passings);
    core.function[core.builder.block()].successors = {};
  }
  core.place(node);
}

} // namespace pleat::legalize

// Arguments, parameters and results as lists of legal values, broken up as PassingShapes says. The importer
// has already sent results that do not fit their registers through memory.
#include "legalize/legalizer.h"

#include "ir/error.h"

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

} // namespace

bool Legalizer::passesAsIs(std::span<const Value> values, Range passings, const PassingShapes &shapes,
                           bool isSent) const {
  for (size_t index = 0; index < values.size(); ++index) {
    const Type type = typeOf(values[index]);
    const Passing passing = function_.passings[passings.first + index];
    if (!shapes.isPassedAsIs(type, passing) ||
        (isSent && type.bits() < shapes.convention().extendedBits && extensionOf(passing) != AnyBits))
      return false;
  }
  return true;
}

/// Of several floats, the later ones may be promoted.
bool Legalizer::returnsAsIs(std::span<const Value> values, Range passings, const PassingShapes &shapes,
                            bool isSent) const {
  return passesAsIs(values, passings, shapes, isSent) &&
         (values.size() < 2 || llvm::none_of(values, [&](Value value) { return typeOf(value).isFloat(); }));
}

PassedParts Legalizer::partsOf(llvm::ArrayRef<Value> values, Range passings,
                               const PassingShapes &shapes) const {
  PassedParts parts;
  for (size_t index = 0; index < values.size(); ++index)
    shapes.appendParts(typeOf(values[index]), function_.passings[passings.first + index], parts);
  return parts;
}

/// Appends to `values` the legal values that stand for the originals.
PassedParts Legalizer::send(llvm::ArrayRef<Value> originals, Range passings, const PassingShapes &shapes,
                            Values &values) {
  PassedParts parts = partsOf(originals, passings, shapes);
  for (size_t index = 0; index < originals.size(); ++index)
    breakUp(originals[index], function_.passings[passings.first + index], shapes, values);
  return parts;
}

void Legalizer::breakUp(Value value, Passing passing, const PassingShapes &shapes, Values &values) {
  const Extension extension = extensionOf(passing);
  const Type type = typeOf(value);
  if (const Type carrier = shapes.carrierOf(type, passing); !carrier.isNone()) {
    const unsigned count = llvm::divideCeil(type.bits(), carrier.bits());
    Term bits = term(value);
    if (type.bits() < carrier.bits())
      bits = extended(bits.as(Type::integer(type.bits())), extensionOf(passing), carrier.asInteger());
    const bool hasLanes = type.isVector() && count > 1;
    bits = bits.as(hasLanes ? carrier.asInteger().withLanes(count) : Type::integer(count * carrier.bits()));
    for (unsigned part = 0; part < count; ++part)
      values.push_back((hasLanes ? extract(bits, part)
                                 : resized(bits >> part * carrier.bits(), AnyBits, carrier.asInteger()))
                           .as(carrier));
    return;
  }
  const Shape shape = can_->shapeOf(type);
  if (const Type standIn = shapes.standInFor(type, passing); !standIn.isNone()) {
    Term converted = term(value);
    if (shape.kind == Kind::Widened)
      converted = firstPiece(value);
    else if (type.isVector() && type.isFloat())
      converted = slice(converted.as(type.asInteger()), 0, standIn.lanes());
    else if (shape.kind == Kind::Promoted || isMask(type))
      converted = extended(value, AnyBits, standIn);
    else
      converted = resized(converted.as(Type::integer(type.bits())), AnyBits, Type::integer(standIn.bits()))
                      .as(standIn);
    return breakUp(converted, passing, shapes, values);
  }
  if (isInArray(type) && shape.kind != Kind::Legal) {
    breakUp(firstPiece(value), passing, shapes, values);
    return breakUp(secondPiece(value), passing, shapes, values);
  }
  if (type.isVector() && shape.kind != Kind::Legal) {
    const unsigned lanes = shapes.isPassedInHalves(type) ? shape.first.lanes() : 1;
    for (unsigned lane = 0; lane < type.lanes(); lane += lanes)
      breakUp(slice(value, lane, lanes), shapes.passingOfLane(type, passing), shapes, values);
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
  flatten(extended(value, extension, whole), values);
  values.resize(end);
}

/// Takes from `parts` the values that `breakUp` makes, and gives the original.
Value Legalizer::receive(Type type, Passing passing, const PassingShapes &shapes,
                         llvm::ArrayRef<Value> &parts) {
  if (const Type carrier = shapes.carrierOf(type, passing); !carrier.isNone()) {
    Values words;
    for (unsigned bits = 0; bits < type.bits(); bits += carrier.bits())
      words.push_back(term(parts.consume_front()).as(carrier.asInteger()));
    if (type.isVector() && words.size() > 1)
      return term(buildVector(carrier.asInteger().withLanes(words.size()), words)).as(type);
    const Type integer = Type::integer(type.bits());
    Term whole = resized(words[0], ZeroBits, integer);
    for (unsigned word = 1; word < words.size(); ++word)
      whole = whole | resized(words[word], AnyBits, integer) << word * carrier.bits();
    return whole.as(type);
  }
  const Shape shape = can_->shapeOf(type);
  if (shapes.isPassedAsIs(type, passing)) // A result may have been promoted.
    return type.isFloat() ? term(parts.consume_front()).convert(Op::FTruncate, type) : parts.consume_front();
  if (const Type standIn = shapes.standInFor(type, passing); !standIn.isNone()) {
    const Term received = term(receive(standIn, passing, shapes, parts));
    if (shape.kind == Kind::Widened)
      return fromPieces(type, {received});
    if (type.isVector() && type.isFloat())
      return slice(received, 0, type.lanes()).as(type);
    if (shape.kind == Kind::Promoted || isMask(type))
      return received.convert(Op::Truncate, type);
    return resized(received.as(Type::integer(standIn.bits())), AnyBits, Type::integer(type.bits())).as(type);
  }
  if (isInArray(type) || shapes.isPassedInHalves(type)) {
    const Value low = receive(shape.first, passing, shapes, parts);
    return fromPieces(type, {low, receive(shape.second, passing, shapes, parts)});
  }
  if (type.isVector()) {
    Values elements;
    for (unsigned lane = 0; lane < type.lanes(); ++lane)
      elements.push_back(receive(type.element(), shapes.passingOfLane(type, passing), shapes, parts));
    return buildVector(type, elements);
  }
  if (can_->isLegal(shape.first))
    return narrowed(type, parts.consume_front(), extensionOf(passing));
  const Type half = Type::integer(shape.first.bits() / 2);
  const Type rest = Type::integer(llvm::alignTo(type.bits() - half.bits(), can_->widestInteger().bits()));
  const Value low = receive(half, passing, shapes, parts);
  const Value high = resized(receive(rest, passing, shapes, parts), AnyBits, half);
  return narrowed(type, fromPieces(shape.first, {low, high}));
}

/// The Parameter or Result nodes that arrive in place of the originals.
Values Legalizer::createReceivers(Op op, llvm::ArrayRef<Value> originals, const PassedParts &parts) {
  Values values;
  for (const Type part : parts.types) {
    if (parts.types.size() == originals.size() && typeOf(originals[values.size()]) == part) {
      values.push_back(originals[values.size()]);
      continue;
    }
    values.push_back(create(op, part, {}));
    function_[values.back()].block = function_[originals[0]].block;
  }
  return values;
}

void Legalizer::receiveAll(llvm::ArrayRef<Value> originals, Range original, const PassingShapes &shapes,
                           llvm::ArrayRef<Value> parts) {
  for (size_t index = 0; index < originals.size(); ++index) {
    const Value old = originals[index];
    if (const Value value = receive(typeOf(old), function_.passings[original.first + index], shapes, parts);
        value != old)
      function_.replace(old, value);
  }
}

Range Legalizer::addPassings(llvm::ArrayRef<Passing> passings) {
  const Range range{static_cast<uint32_t>(function_.passings.size()), static_cast<uint32_t>(passings.size())};
  function_.passings.insert(function_.passings.end(), passings.begin(), passings.end());
  return range;
}

void Legalizer::lowerParameters() {
  const PassingShapes shapes = passingFor(function_.signature);
  const Range original = function_.signature.parameters;
  const auto parameters = function_.parameters.of(function_.values);
  if (passesAsIs(parameters, original, shapes, false))
    return;
  const Values originals(parameters.begin(), parameters.end());
  const PassedParts parts = partsOf(originals, original, shapes);
  const Values values = createReceivers(Op::Parameter, originals, parts);
  function_.parameters = function_.addValues(values);
  function_.signature.parameters = addPassings(parts.passings);
  receiveAll(originals, original, shapes, values);
}

bool Legalizer::isReturnedAtOnce(Value call) const {
  return std::ranges::binary_search(returnedCalls_, call);
}

void Legalizer::noteReturn(BlockId block) {
  const auto code = function_.code(block);

  if (code.size() < 2 || opOf(code[code.size() - 2]) != Op::Call)
    return;
  const Value call = code[code.size() - 2];
  const auto returned = function_.operands(code.back());
  if (returned.empty() ||
      std::ranges::equal(returned, function_.calls[function_[call].index()].results.of(function_.values)))
    returnedCalls_.push_back(call);
}

void Legalizer::lowerCall(Value node) {
  const uint32_t siteIndex = function_[node].index();
  CallSite site = function_.calls[siteIndex];
  if (site.assembly) { // The importer has given its operands legal types.
    for (const Value result : site.results.of(function_.values))
      function_[result].block = builder_.block();
    builder_.place(node);
    return;
  }
  const Signature original = site.signature;
  const PassingShapes shapes = passingFor(original);
  const auto resultNodes = site.results.of(function_.values);
  if (returnsAsIs(resultNodes, original.results, shapes, false) &&
      passesAsIs(function_.operands(node).subspan(1), original.parameters, shapes, true)) {
    for (const Value result : resultNodes)
      function_[result].block = builder_.block();
    if (site.tail != CallSite::Tail::No && isReturnedAtOnce(node))
      tailCall_ = node;
    builder_.place(node);
    return;
  }

  const Values results(resultNodes.begin(), resultNodes.end()), arguments = operandsOf(node);
  PassedParts resultParts = partsOf(results, original.results, shapes);
  placeResults(shapes, resultParts);
  const Values newResults = createReceivers(Op::Result, results, resultParts);
  Values operands{arguments[0]};
  site.signature.parameters = addPassings(
      send(llvm::ArrayRef(arguments).drop_front(), original.parameters, shapes, operands).passings);
  site.signature.results = addPassings(resultParts.passings);
  site.results = function_.addValues(newResults);
  if (!isReturnedAtOnce(node))
    site.tail = CallSite::Tail::No;
  function_.calls[siteIndex] = site;
  const Range operandRange = function_.addValues(operands);
  function_[node].operands = operandRange;
  builder_.place(node);
  for (const Value result : newResults)
    function_[result].block = builder_.block();

  if (site.tail != CallSite::Tail::No)
    tailCall_ = node;
  else
    receiveAll(results, original.results, shapes, newResults);
}

void Legalizer::lowerReturn(Value node) {
  const PassingShapes shapes = passingFor(function_.signature);
  const Value tailCall = std::exchange(tailCall_, {});
  if (!returnsAsIs(function_.operands(node), resultPassings_, shapes, true)) {
    Values values;
    PassedParts parts;
    const Values results = operandsOf(node);
    if (tailCall) {
      // Nothing may come between the two, and the callee has already put the results in this form.
      const CallSite &site = function_.calls[function_[tailCall].index()];
      llvm::append_range(values, site.results.of(function_.values));
      llvm::append_range(parts.passings, site.signature.results.of(function_.passings));
    } else {
      parts = send(results, resultPassings_, shapes, values);
      placeResults(shapes, parts);
      for (auto [value, type] : llvm::zip(values, parts.types))
        if (typeOf(value).isFloat())
          value = type.isFloat() ? term(value).convert(Op::FExtend, type) : term(value).as(type);
    }
    const Range operands = function_.addValues(values);
    function_[node].operands = operands;
    function_.signature.results = addPassings(parts.passings);
    function_[builder_.block()].successors = {};
  }
  builder_.place(node);
}

Term Legalizer::callLibrary(std::string_view name, Type result, llvm::ArrayRef<Value> arguments) {
  auto known = std::ranges::find(libraries_, name, &std::pair<std::string_view, SymbolId>::first);
  if (known == libraries_.end())
    known = libraries_.emplace(known, name,
                               function_.addLocalSymbol({.kind = LocalSymbol::Kind::Library, .name = name}));
  return callAddress(function_.addressOf(known->second, pointer()), result, arguments);
}

Term Legalizer::callAddress(Value callee, Type result, llvm::ArrayRef<Value> arguments) {
  Values operands{callee}, results;
  llvm::append_range(operands, arguments);
  if (!result.isNone())
    results.push_back(create(Op::Result, result, {}));
  CallSite site;
  site.signature.parameters = addPassings(std::vector<Passing>(arguments.size()));
  site.signature.results = addPassings(std::vector<Passing>(results.size()));
  site.results = function_.addValues(results);
  function_.calls.push_back(site);
  lowerCall(
      create(Op::Call, Type(), operands, Node::pack(static_cast<uint32_t>(function_.calls.size() - 1))));
  return term(results.empty() ? Value() : function_.resolve(results[0]));
}

} // namespace pleat::legalize

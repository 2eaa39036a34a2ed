// Arguments, parameters and results as lists of legal values, broken up as TypeShapes says. The importer has
// already sent results that do not fit their registers through memory.
#include "legalize/legalizer.h"

#include <algorithm>

namespace pleat::legalize {
namespace {

Extension extensionOf(Passing passing) {
  return passing.is(Passing::SignExtended)   ? SignBits
         : passing.is(Passing::ZeroExtended) ? ZeroBits
                                             : AnyBits;
}

/// Describes the legal values that stand for one of this type.
void appendPassings(Type type, Passing passing, std::span<const Type> parts, const Convention &convention,
                    llvm::SmallVectorImpl<Passing> &passings) {
  const size_t first = passings.size();
  passings.append(parts.size(), passing);
  if (!type.isScalarInteger() || parts.size() != 2 || type.bits() != 2 * parts[0].bits())
    return;
  passings[first].parts = 2;
  passings[first + 1].alignment = 0;
  if (!convention.splitsIntegers)
    passings[first].alignment = std::max<uint16_t>(passing.alignment, type.bytes());
}

} // namespace

bool Legalizer::passesAsIs(std::span<const Value> values, Range passings, const Convention &convention,
                           bool isSent) const {
  for (size_t index = 0; index < values.size(); ++index) {
    const Type type = typeOf(values[index]);
    const Passing passing = function_.passings[passings.first + index];
    if (!can_->isLegal(type) || isMask(type) ||
        (isSent && type.bits() < convention.extendedBits && extensionOf(passing) != AnyBits) ||
        (convention.hasCarriers && !can_->carrierOf(type, passing, convention).isNone()))
      return false;
  }
  return true;
}

Passing Legalizer::withCarrierMark(Type type, Passing passing, const Convention &convention) const {
  if (!can_->carrierOf(type, passing, convention).isNone())
    passing.flags |= Passing::Carried;
  return passing;
}

void Legalizer::send(Value value, Passing passing, const Convention &convention, Values &values,
                     Passings &passings) {
  Types parts;
  can_->findPassedTypes(typeOf(value), passing, convention, parts);
  appendPassings(typeOf(value), withCarrierMark(typeOf(value), passing, convention), parts, convention,
                 passings);
  breakUp(value, passing, convention, values);
}

void Legalizer::breakUp(Value value, Passing passing, const Convention &convention, Values &values) {
  const Extension extension = extensionOf(passing);
  const Type type = typeOf(value);
  if (const Type carrier = can_->carrierOf(type, passing, convention); !carrier.isNone()) {
    const unsigned count = llvm::divideCeil(type.bits(), carrier.bits());
    Term bits = term(value);
    if (type.bits() < carrier.bits())
      bits = extended(bits.as(Type::integer(type.bits())), extensionOf(passing), carrier.asInteger());
    bits = bits.as(type.isVector() ? carrier.asInteger().withLanes(count)
                                   : Type::integer(count * carrier.bits()));
    for (unsigned part = 0; part < count; ++part)
      values.push_back((type.isVector()
                            ? extract(bits, part)
                            : resized(bits >> part * carrier.bits(), AnyBits, carrier.asInteger()))
                           .as(carrier));
    return;
  }
  const Shape shape = can_->shapeOf(type);
  if (const Type standIn = can_->standInFor(type, convention); !standIn.isNone()) {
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
    return breakUp(converted, passing, convention, values);
  }
  if (isInArray(type) && shape.kind != Kind::Legal) {
    breakUp(firstPiece(value), passing, convention, values);
    return breakUp(secondPiece(value), passing, convention, values);
  }
  if (type.isVector() && shape.kind != Kind::Legal) {
    const unsigned lanes = can_->isPassedInHalves(type) ? shape.first.lanes() : 1;
    for (unsigned lane = 0; lane < type.lanes(); lane += lanes)
      breakUp(slice(value, lane, lanes), passing, convention, values);
    return;
  }
  if (!type.isScalarInteger())
    return values.push_back(value);
  Types parts;
  can_->findPassedTypes(type, passing, convention, parts);
  const unsigned bits = std::bit_ceil(std::max(type.bits(), parts[0].bits()));
  const Type whole = Type::integer(extension == AnyBits ? bits : std::max(bits, convention.extendedBits));
  const size_t end = values.size() + parts.size();
  flatten(extended(value, extension, whole), values);
  values.resize(end);
}

/// Takes from `parts` the values that `breakUp` makes, and gives the original.
Value Legalizer::receive(Type type, Passing passing, const Convention &convention,
                         llvm::ArrayRef<Value> &parts) {
  if (const Type carrier = can_->carrierOf(type, passing, convention); !carrier.isNone()) {
    Values words;
    for (unsigned bits = 0; bits < type.bits(); bits += carrier.bits())
      words.push_back(term(parts.consume_front()).as(carrier.asInteger()));
    if (type.isVector())
      return term(buildVector(carrier.asInteger().withLanes(words.size()), words)).as(type);
    Term whole = resized(words[0], ZeroBits, type.asInteger());
    for (unsigned word = 1; word < words.size(); ++word)
      whole = whole | resized(words[word], AnyBits, type.asInteger()) << word * carrier.bits();
    return whole.as(type);
  }
  const Shape shape = can_->shapeOf(type);
  if (shape.kind == Kind::Legal && !isMask(type))
    return parts.consume_front();
  if (const Type standIn = can_->standInFor(type, convention); !standIn.isNone()) {
    const Term received = term(receive(standIn, passing, convention, parts));
    if (shape.kind == Kind::Widened)
      return fromPieces(type, {received});
    if (type.isVector() && type.isFloat())
      return slice(received, 0, type.lanes()).as(type);
    if (shape.kind == Kind::Promoted || isMask(type))
      return received.convert(Op::Truncate, type);
    return resized(received.as(Type::integer(standIn.bits())), AnyBits, Type::integer(type.bits())).as(type);
  }
  if (isInArray(type) || can_->isPassedInHalves(type)) {
    const Value low = receive(shape.first, passing, convention, parts);
    return fromPieces(type, {low, receive(shape.second, passing, convention, parts)});
  }
  if (type.isVector()) {
    Values elements;
    for (unsigned lane = 0; lane < type.lanes(); ++lane)
      elements.push_back(receive(type.element(), passing, convention, parts));
    return buildVector(type, elements);
  }
  if (can_->isLegal(shape.first))
    return narrowed(type, parts.consume_front(), extensionOf(passing));
  const Type half = Type::integer(shape.first.bits() / 2);
  const Type rest = Type::integer(llvm::alignTo(type.bits() - half.bits(), can_->widestInteger().bits()));
  const Value low = receive(half, passing, convention, parts);
  const Value high = resized(receive(rest, passing, convention, parts), AnyBits, half);
  return narrowed(type, fromPieces(shape.first, {low, high}));
}

/// Makes the Parameter or Result nodes that arrive in place of the originals.
void Legalizer::createReceivers(Op op, llvm::ArrayRef<Value> originals, Range original,
                                const Convention &convention, Values &values, Passings &passings) {
  for (size_t index = 0; index < originals.size(); ++index) {
    const Node node = function_[originals[index]];
    Types parts;
    const Passing passing = function_.passings[original.first + index];
    can_->findPassedTypes(node.type, passing, convention, parts);
    appendPassings(node.type, withCarrierMark(node.type, passing, convention), parts, convention, passings);
    if (parts[0] == node.type) {
      values.push_back(originals[index]);
      continue;
    }
    for (const Type part : parts) {
      values.push_back(create(op, part, {}));
      function_[values.back()].block = node.block;
    }
  }
}

void Legalizer::receiveAll(llvm::ArrayRef<Value> originals, Range original, const Convention &convention,
                           llvm::ArrayRef<Value> parts) {
  for (size_t index = 0; index < originals.size(); ++index) {
    const Value old = originals[index];
    if (const Value value =
            receive(typeOf(old), function_.passings[original.first + index], convention, parts);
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
  const Convention &convention = conventionOf(function_.signature);
  const Range original = function_.signature.parameters;
  const auto parameters = function_.parameters.of(function_.values);
  if (passesAsIs(parameters, original, convention, false))
    return;
  const Values originals(parameters.begin(), parameters.end());
  Values values;
  Passings passings;
  createReceivers(Op::Parameter, originals, original, convention, values, passings);
  function_.parameters = function_.addValues(values);
  function_.signature.parameters = addPassings(passings);
  receiveAll(originals, original, convention, values);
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
  const Convention &convention = conventionOf(original);
  const auto resultNodes = site.results.of(function_.values);
  if (passesAsIs(resultNodes, original.results, convention, false) &&
      passesAsIs(function_.operands(node).subspan(1), original.parameters, convention, true)) {
    for (const Value result : resultNodes)
      function_[result].block = builder_.block();
    if (site.tail != CallSite::Tail::No && isReturnedAtOnce(node))
      tailCall_ = node;
    builder_.place(node);
    return;
  }

  const Values results(resultNodes.begin(), resultNodes.end()), arguments = operandsOf(node);
  Values operands{arguments[0]}, newResults;
  Passings passings, resultPassings;
  createReceivers(Op::Result, results, original.results, convention, newResults, resultPassings);
  for (size_t index = 1; index < arguments.size(); ++index)
    send(arguments[index], function_.passings[original.parameters.first + index - 1], convention, operands,
         passings);
  site.signature.parameters = addPassings(passings);
  site.signature.results = addPassings(resultPassings);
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
    receiveAll(results, original.results, convention, newResults);
}

void Legalizer::lowerReturn(Value node) {
  const Convention &convention = conventionOf(function_.signature);
  const Value tailCall = std::exchange(tailCall_, {});
  if (!passesAsIs(function_.operands(node), resultPassings_, convention, true)) {
    Values values;
    Passings passings;
    const Values results = operandsOf(node);
    if (tailCall) {
      // Nothing may come between the two, and the callee has already put the results in this form.
      const CallSite &site = function_.calls[function_[tailCall].index()];
      llvm::append_range(values, site.results.of(function_.values));
      llvm::append_range(passings, site.signature.results.of(function_.passings));
    } else {
      for (size_t index = 0; index < results.size(); ++index)
        send(results[index], function_.passings[resultPassings_.first + index], convention, values, passings);
    }
    const Range operands = function_.addValues(values);
    function_[node].operands = operands;
    function_.signature.results = addPassings(passings);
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
  site.signature.parameters = addPassings(Passings(arguments.size()));
  site.signature.results = addPassings(Passings(results.size()));
  site.results = function_.addValues(results);
  function_.calls.push_back(site);
  lowerCall(
      create(Op::Call, Type(), operands, Node::pack(static_cast<uint32_t>(function_.calls.size() - 1))));
  return term(results.empty() ? Value() : function_.resolve(results[0]));
}

} // namespace pleat::legalize

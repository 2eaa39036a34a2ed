// Arguments, parameters and results as lists of legal values, in the way that LLVM breaks them up:
//
// - An integer goes in as many words as it needs, the lowest first.
// - A float that is not legal goes as its bits: in a legal type of a passing rule that names it, if any.
// - A short vector is widened, and a long one of 2^n lanes is split. Lanes of odd width grow until they fill
//   a legal vector. Any other vector goes lane by lane.
// - Results that do not fit their registers go through memory, whose address is a new first parameter.
#include "legalize/legalizer.h"

#include <algorithm>

namespace pleat::legalize {
namespace {

Extension extensionOf(Passing passing) {
  return passing.is(Passing::SignExtended)   ? SignBits
         : passing.is(Passing::ZeroExtended) ? ZeroBits
                                             : AnyBits;
}

/// Where the next member of a structure goes.
uint64_t placeMember(uint64_t &size, Type type) {
  const uint64_t bytes = std::bit_ceil(type.bytes());
  const uint64_t offset = llvm::alignTo(size, type.isVector() ? bytes : std::min<uint64_t>(bytes, 16));
  size = offset + type.bytes();
  return offset;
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

bool Legalizer::passesAsIs(std::span<const Value> values, Range passings,
                           const Convention *extendsFor) const {
  for (size_t index = 0; index < values.size(); ++index) {
    const Type type = typeOf(values[index]);
    if (!can_->isLegal(type) || (extendsFor && type.bits() < extendsFor->extendedBits &&
                                 extensionOf(function_.passings[passings.first + index]) != AnyBits))
      return false;
  }
  return true;
}

/// The type to which a value is converted as a whole before it is passed, or void.
Type Legalizer::standInFor(Type type, const Convention &convention) const {
  const Shape shape = can_->shapeOf(type);
  if (type.isFloat() && !can_->isLegal(type.element()))
    for (const PassingRule &rule : convention.parameterRules.of(target_.passingRules)) {
      const auto types = rule.types.of(target_.types);
      if (std::ranges::find(types, type.element()) == types.end())
        continue;
      if (type.isVector() && can_->hasVectorsOf(type.asInteger().element()))
        return type.asInteger();
      for (const Type holder : types)
        if (!type.isVector() && can_->isLegal(holder) && holder.bits() >= type.bits())
          return holder;
    }
  if (shape.kind == Kind::Promoted && type.isVector())
    return can_->vectorWithLanes(type.lanes(), type.elementBits());
  return shape.kind == Kind::Softened || shape.kind == Kind::Widened ? shape.first : Type();
}

void Legalizer::findPassedTypes(Type type, const Convention &convention, Types &types) const {
  const Shape shape = can_->shapeOf(type);
  if (shape.kind == Kind::Legal)
    return types.push_back(type);
  if (const Type standIn = standInFor(type, convention); !standIn.isNone())
    return findPassedTypes(standIn, convention, types);
  if (!type.isVector()) {
    const Type word = can_->isLegal(shape.first) ? shape.first : can_->widestInteger();
    return types.append(llvm::divideCeil(type.bits(), word.bits()), word);
  }
  const unsigned count = shape.kind == Kind::Split && shape.first == shape.second ? 2 : type.lanes();
  for (unsigned index = 0; index < count; ++index)
    findPassedTypes(type.withLanes(type.lanes() / count), convention, types);
}

void Legalizer::send(Value value, Passing passing, const Convention &convention, Values &values,
                     Passings &passings) {
  Types parts;
  findPassedTypes(typeOf(value), convention, parts);
  appendPassings(typeOf(value), passing, parts, convention, passings);
  breakUp(value, extensionOf(passing), convention, values);
}

void Legalizer::breakUp(Value value, Extension extension, const Convention &convention, Values &values) {
  const Type type = typeOf(value);
  const Shape shape = can_->shapeOf(type);
  if (const Type standIn = standInFor(type, convention); !standIn.isNone()) {
    Term converted = term(value);
    if (shape.kind == Kind::Widened)
      converted = firstPiece(value);
    else if (shape.kind == Kind::Promoted)
      converted = extended(value, AnyBits, standIn);
    else
      converted = resized(converted.as(Type::integer(type.bits())), AnyBits, Type::integer(standIn.bits()))
                      .as(standIn);
    return breakUp(converted, extension, convention, values);
  }
  if (type.isVector() && shape.kind != Kind::Legal) {
    const unsigned lanes = shape.kind == Kind::Split && shape.first == shape.second ? shape.first.lanes() : 1;
    for (unsigned lane = 0; lane < type.lanes(); lane += lanes)
      breakUp(slice(value, lane, lanes), extension, convention, values);
    return;
  }
  if (!type.isScalarInteger())
    return values.push_back(value);
  Types parts;
  findPassedTypes(type, convention, parts);
  const unsigned bits = std::bit_ceil(std::max(type.bits(), parts[0].bits()));
  const Type whole = Type::integer(extension == AnyBits ? bits : std::max(bits, convention.extendedBits));
  const size_t end = values.size() + parts.size();
  flatten(extended(value, extension, whole), values);
  values.resize(end);
}

/// Takes from `parts` the values that `breakUp` makes, and gives the original.
Value Legalizer::receive(Type type, Passing passing, const Convention &convention,
                         llvm::ArrayRef<Value> &parts) {
  const Shape shape = can_->shapeOf(type);
  if (shape.kind == Kind::Legal)
    return parts.consume_front();
  if (const Type standIn = standInFor(type, convention); !standIn.isNone()) {
    const Term received = term(receive(standIn, passing, convention, parts));
    if (shape.kind == Kind::Widened)
      return fromPieces(type, {received});
    if (shape.kind == Kind::Promoted)
      return received.convert(Op::Truncate, type);
    return resized(received.as(Type::integer(standIn.bits())), AnyBits, Type::integer(type.bits())).as(type);
  }
  if (shape.kind == Kind::Split && shape.first == shape.second) {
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

bool Legalizer::fitsResultRegisters(std::span<const Value> results, const Convention &convention) const {
  Types types;
  for (const Value result : results)
    findPassedTypes(typeOf(result), convention, types);
  const auto rules = convention.resultRules.of(target_.passingRules);
  llvm::SmallVector<unsigned, 4> used;
  for (const Type type : types) {
    const auto rule = std::ranges::find_if(rules, [&](const PassingRule &each) {
      return llvm::is_contained(each.types.of(target_.types), type);
    });
    if (rule == rules.end())
      return false;
    used.resize(std::max<size_t>(used.size(), rule->counter + 1));
    if (++used[rule->counter] > rule->registers.count)
      return false;
  }
  return true;
}

/// Makes the Parameter or Result nodes that arrive in place of the originals.
void Legalizer::createReceivers(Op op, llvm::ArrayRef<Value> originals, Range original,
                                const Convention &convention, Values &values, Passings &passings) {
  for (size_t index = 0; index < originals.size(); ++index) {
    const Node node = function_[originals[index]];
    Types parts;
    findPassedTypes(node.type, convention, parts);
    appendPassings(node.type, function_.passings[original.first + index], parts, convention, passings);
    if (can_->isLegal(node.type)) {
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
  const bool returnsInMemory = anyReturn_ && !fitsResultRegisters(function_.operands(anyReturn_), convention);
  if (!returnsInMemory && passesAsIs(parameters, original, nullptr))
    return;
  const Values originals(parameters.begin(), parameters.end());
  Values values;
  Passings passings;
  if (returnsInMemory) {
    resultAddress_ = create(Op::Parameter, pointer(), {});
    function_[resultAddress_].block = builder_.block();
    values.push_back(resultAddress_);
    passings.push_back({.flags = Passing::ResultPointer});
    function_.signature.results = {};
  }
  createReceivers(Op::Parameter, originals, original, convention, values, passings);
  function_.parameters = function_.addValues(values);
  function_.signature.parameters = addPassings(passings);
  receiveAll(originals, original, convention, llvm::ArrayRef(values).drop_front(returnsInMemory));
}

bool Legalizer::isReturnedAtOnce(Value call) const {
  return std::ranges::binary_search(returnedCalls_, call);
}

void Legalizer::noteReturn(BlockId block) {
  const auto code = function_.code(block);
  anyReturn_ = code.back();
  if (code.size() < 2 || opOf(code[code.size() - 2]) != Op::Call)
    return;
  const Value call = code[code.size() - 2];
  const auto returned = function_.operands(anyReturn_);
  if (returned.empty() ||
      std::ranges::equal(returned, function_.calls[function_[call].index()].results.of(function_.values)))
    returnedCalls_.push_back(call);
}

void Legalizer::lowerCall(Value node) {
  const uint32_t siteIndex = function_[node].index();
  CallSite site = function_.calls[siteIndex];
  const Signature original = site.signature;
  const Convention &convention = conventionOf(original);
  const auto resultNodes = site.results.of(function_.values);
  const bool hasPlainResults = resultNodes.size() <= 1 && passesAsIs(resultNodes, original.results, nullptr);
  if (hasPlainResults && passesAsIs(function_.operands(node).subspan(1), original.parameters, &convention)) {
    for (const Value result : resultNodes)
      function_[result].block = builder_.block();
    if (resultAddress_)
      function_.calls[siteIndex].tail = CallSite::Tail::No;
    else if (site.tail != CallSite::Tail::No && isReturnedAtOnce(node))
      tailCall_ = node;
    builder_.place(node);
    return;
  }

  const Values results(resultNodes.begin(), resultNodes.end()), arguments = operandsOf(node);
  Values operands{arguments[0]}, newResults;
  Passings passings, resultPassings;
  std::pair<Value, uint16_t> space;
  if (fitsResultRegisters(results, convention)) {
    createReceivers(Op::Result, results, original.results, convention, newResults, resultPassings);
  } else {
    uint64_t size = 0;
    for (const Value result : results)
      placeMember(size, typeOf(result));
    space = temporary(std::bit_ceil(size));
    operands.push_back(space.first);
    passings.push_back({.flags = Passing::ResultPointer});
  }
  for (size_t index = 1; index < arguments.size(); ++index)
    send(arguments[index], function_.passings[original.parameters.first + index - 1], convention, operands,
         passings);
  site.signature.parameters = addPassings(passings);
  site.signature.results = addPassings(resultPassings);
  site.results = function_.addValues(newResults);
  if (space.first || resultAddress_ || !isReturnedAtOnce(node))
    site.tail = CallSite::Tail::No;
  function_.calls[siteIndex] = site;
  const Range operandRange = function_.addValues(operands);
  function_[node].operands = operandRange;
  builder_.place(node);
  for (const Value result : newResults)
    function_[result].block = builder_.block();

  if (site.tail != CallSite::Tail::No) {
    tailCall_ = node;
  } else if (space.first) {
    uint64_t size = 0;
    for (const Value result : results)
      function_.replace(result,
                        load(typeOf(result), space.first, placeMember(size, typeOf(result)), space.second));
  } else {
    receiveAll(results, original.results, convention, newResults);
  }
}

void Legalizer::lowerReturn(Value node) {
  const Convention &convention = conventionOf(function_.signature);
  const Value tailCall = std::exchange(tailCall_, {});
  if (resultAddress_ || !passesAsIs(function_.operands(node), resultPassings_, &convention)) {
    Values values;
    Passings passings;
    uint64_t size = 0;
    const Values results = operandsOf(node);
    if (tailCall) {
      // Nothing may come between the two, and the callee has already put the results in this form.
      const CallSite &site = function_.calls[function_[tailCall].index()];
      llvm::append_range(values, site.results.of(function_.values));
      llvm::append_range(passings, site.signature.results.of(function_.passings));
    } else {
      for (size_t index = 0; index < results.size(); ++index) {
        if (resultAddress_)
          store(results[index], resultAddress_, placeMember(size, typeOf(results[index])), 0);
        else
          send(results[index], function_.passings[resultPassings_.first + index], convention, values,
               passings);
      }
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
  Values operands{function_.addressOf(known->second, pointer())}, results;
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

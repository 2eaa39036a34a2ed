#include "lower/lowering.h"

namespace pleat {

uint8_t Lowering::conventionNamed(std::string_view name) const {
  for (size_t index = 0; index < target.conventions.size(); ++index)
    for (const Text text : target.conventions[index].names.of(target.texts))
      if (target.text(text) == name && hasFeatures(target.conventions[index].features))
        return index;
  refuse("calling convention " + llvm::Twine(name));
}

Value Lowering::stackObject(uint64_t size, uint64_t alignment, StackObject::Kind kind) {
  const StackObject object{std::max<uint64_t>(size, 1), static_cast<uint32_t>(alignment), kind};
  return function().addressOf(function().stackObjects.append(object), pointer);
}

Range Lowering::addPassings(Passing passing, size_t count) {
  std::vector<Passing> &passings = function().passings;
  const Range range{static_cast<uint32_t>(passings.size()), static_cast<uint32_t>(count)};
  passings.insert(passings.end(), count, passing);
  return range;
}

Values Lowering::addCall(CallSite site, std::span<const Value> operands, std::span<const Type> resultTypes) {
  add(Op::Call, Type(), operands, Node::pack(function().calls.size()));
  Values results;
  for (const Type type : resultTypes)
    function()[results.emplace_back(function().create(Op::Result, type))].block = block();
  site.results = function().addValues(results);
  function().calls.push_back(site);
  return results;
}

Value Lowering::callLibrary(std::string_view name, Type result, std::span<const Value> arguments) {
  const SymbolId callee = function().addLocalSymbol({.kind = LocalSymbol::Kind::Library, .name = name});
  Values operands{function().addressOf(callee, pointer)};
  CallSite site;
  site.signature.convention = conventionNamed("ccc");
  site.signature.parameters = {static_cast<uint32_t>(function().passings.size()),
                               static_cast<uint32_t>(arguments.size())};
  for (const Value argument : arguments) {
    operands.push_back(argument);
    addPassings({.flags = typeOf(argument) == i32 ? Passing::SignExtended : Passing::Flag{}}, 1);
  }
  const size_t resultCount = result.isNone() ? 0 : 1;
  site.signature.results = addPassings({}, resultCount);
  const Values results = addCall(site, operands, {&result, resultCount});
  return results.empty() ? Value() : results.front();
}

void Lowering::replaceResults(Value call, std::span<const Value> values) {
  const Range results = function().calls[function()[call].index()].results;
  const auto hasTypeOfResult = [&](Value value, Value result) { return typeOf(value) == typeOf(result); };
  if (!std::ranges::equal(values, results.of(function().values), hasTypeOfResult))
    throw CompileError("invalid IR: an intrinsic or an assembly statement has results of the wrong types");
  for (uint32_t index = 0; index < results.count; ++index)
    function().replace(function().values[results.first + index], values[index]);
}

} // namespace pleat

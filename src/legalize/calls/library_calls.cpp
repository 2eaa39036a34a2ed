#include "legalize/calls/library_calls.h"

#include "legalize/calls/calls.h"

#include <llvm/ADT/SmallVectorExtras.h>

namespace pleat::legalize {

Value integerByLibrary(Legalizer &core, Value node) {
  const Type type = core.typeOf(node);
  std::array<std::string_view, 3> names;
  switch (core.opOf(node)) {
  case Op::Mul: names = {"__mulsi3", "__muldi3", "__multi3"}; break;
  case Op::SDiv: names = {"__divsi3", "__divdi3", "__divti3"}; break;
  case Op::UDiv: names = {"__udivsi3", "__udivdi3", "__udivti3"}; break;
  case Op::SRem: names = {"__modsi3", "__moddi3", "__modti3"}; break;
  case Op::URem: names = {"__umodsi3", "__umoddi3", "__umodti3"}; break;
  default: core.unsupported(node);
  }
  if (type != libraryInteger(type.bits()))
    core.unsupported(node);
  return callLibrary(core, names[integerMode(type)], type, core.operandsOf(node));
}

BoundValue callLibrary(Legalizer &core, std::string_view name, Type result, llvm::ArrayRef<Value> arguments) {
  auto &symbols = core.state<LibraryState>().symbols;
  auto known = std::ranges::find(symbols, name, &std::pair<std::string_view, SymbolId>::first);
  if (known == symbols.end())
    known = symbols.emplace(known, name,
                            core.function.addLocalSymbol({.kind = LocalSymbol::Kind::Library, .name = name}));
  return callAddress(core, core.function.addressOf(known->second, core.pointer()), result, arguments);
}

BoundValue callAddress(Legalizer &core, Value callee, Type result, llvm::ArrayRef<Value> arguments,
                       uint8_t convention) {
  Values operands{callee}, results;
  llvm::append_range(operands, arguments);
  if (!result.isNone())
    results.push_back(core.create(Op::Result, result, {}));
  CallSite site;
  // A target keeps a type sign-extended because its ABI does, whether C calls the type signed or not.
  const auto passingsOf = [&](llvm::ArrayRef<Value> values) {
    return addPassings(core, llvm::map_to_vector(values, [&](Value value) {
                         const Type type = core.typeOf(value);
                         return core.can().isLegal(type) && core.target.keepsSignExtended(type)
                                    ? Passing{Passing::SignExtended}
                                    : Passing();
                       }));
  };
  site.signature = {
      .convention = convention != noIndex ? convention : core.target.defaultConvention(core.can().features()),
      .parameters = passingsOf(arguments),
      .results = passingsOf(results)};
  site.results = core.function.addValues(results);
  core.function.calls.push_back(site);
  legalizeCall(core, core.create(Op::Call, Type(), operands,
                                 Node::pack(static_cast<uint32_t>(core.function.calls.size() - 1))));
  return core.bind(results.empty() ? Value() : core.function.resolve(results[0]));
}

} // namespace pleat::legalize

#include "legalize/calls/thread_local.h"

#include "legalize/calls/library_calls.h"

namespace pleat::legalize {
namespace {

/// The convention of calls through a descriptor, which may preserve more than C's; noIndex if it is C's.
uint8_t descriptorConvention(const Target &target, FeatureSet features) {
  for (const auto [index, convention] : llvm::enumerate(target.conventions))
    for (const Text name : convention.names.of(target.texts))
      if (target.text(name) == "tlsdesc" && (convention.features & ~features) == 0)
        return index;
  return noIndex;
}

} // namespace

Value legalizeThreadLocal(Legalizer &core, Value node) {
  const Node variable = core.function[core.operand(node, 0)];
  const auto stepsFor = [&](SymbolClass kind) {
    return core.target.symbolAccesses[static_cast<size_t>(kind)].of(core.target.steps);
  };
  const auto accessAs = [&](SymbolClass kind) {
    return core.function.create(Op::Symbol, core.pointer(), {}, variable.immediate,
                                static_cast<uint16_t>(kind));
  };
  const auto callAs = [&](SymbolClass kind) {
    const size_t site = core.function.calls.size();
    const Value argument = accessAs(kind);
    const BoundValue result = kind == SymbolClass::Descriptor
                                  ? callAddress(core, argument, core.pointer(), {argument},
                                                descriptorConvention(core.target, core.can().features()))
                                  : callLibrary(core, "__tls_get_addr", core.pointer(), {argument});
    if (const auto steps = stepsFor(kind); !steps.empty() && !isGeneric(steps.back().op))
      core.function.calls[site].form = steps.back().op;
    return result;
  };
  const auto call = [&](SymbolClass lazy, SymbolClass eager) {
    return callAs(core.module.bindsLibraryEagerly && !stepsFor(eager).empty() ? eager : lazy);
  };
  if ((core.module.usesThreadDescriptors || stepsFor(SymbolClass::Dynamic).empty()) &&
      !stepsFor(SymbolClass::Descriptor).empty()) {
    const BoundValue offset = callAs(SymbolClass::Descriptor);
    return core.emit(Op::ThreadPointer, core.pointer(), {}) + offset;
  }
  // The general-dynamic model works for every variable, so it is the fallback.
  if (core.module.symbols[variable.symbol().index()].threadLocal != ThreadLocalModel::LocalDynamic ||
      stepsFor(SymbolClass::LocalDynamic).empty() || stepsFor(SymbolClass::BlockOffset).empty())
    return call(SymbolClass::Dynamic, SymbolClass::EagerDynamic);
  Value &storage = core.state<ThreadLocalState>().moduleStorage;
  if (!storage || (core.function[storage].block != core.builder.block() &&
                   core.function[storage].block != core.function.order.front()))
    storage = call(SymbolClass::LocalDynamic, SymbolClass::EagerLocalDynamic);
  return core.bind(storage) + accessAs(SymbolClass::BlockOffset);
}

} // namespace pleat::legalize

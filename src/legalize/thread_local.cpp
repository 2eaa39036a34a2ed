// The dynamic models of thread-local storage, as calls of __tls_get_addr or through a descriptor. The
// target's symbol accesses give the argument; one that ends with an instruction that calls gives the whole
// sequence.
#include "legalize/legalizer.h"

namespace pleat::legalize {

Value Legalizer::lowerThreadLocal(Value node) {
  const Node variable = function_[operand(node, 0)];
  const auto stepsFor = [&](SymbolClass kind) {
    return target_.symbolAccesses[static_cast<size_t>(kind)].of(target_.steps);
  };
  const auto accessAs = [&](SymbolClass kind) {
    return function_.create(Op::Symbol, pointer(), {}, variable.immediate, static_cast<uint16_t>(kind));
  };
  const auto callAs = [&](SymbolClass kind) {
    const size_t site = function_.calls.size();
    const Value argument = accessAs(kind);
    const Term result = kind == SymbolClass::Descriptor
                            ? callAddress(argument, pointer(), {argument})
                            : callLibrary("__tls_get_addr", pointer(), {argument});
    if (const auto steps = stepsFor(kind); !steps.empty() && !isGeneric(steps.back().op))
      function_.calls[site].form = steps.back().op;
    return result;
  };
  const auto call = [&](SymbolClass lazy, SymbolClass eager) {
    return callAs(module_.bindsLibraryEagerly && !stepsFor(eager).empty() ? eager : lazy);
  };
  if (module_.usesThreadDescriptors && !stepsFor(SymbolClass::Descriptor).empty()) {
    const Term offset = callAs(SymbolClass::Descriptor);
    return emit(Op::ThreadPointer, pointer(), {}) + offset;
  }
  // The general model serves every variable.
  if (module_.symbols[variable.symbol().index()].threadLocal != ThreadLocalModel::LocalDynamic ||
      stepsFor(SymbolClass::LocalDynamic).empty() || stepsFor(SymbolClass::BlockOffset).empty())
    return call(SymbolClass::Dynamic, SymbolClass::EagerDynamic);
  if (!threadBlock_ || (function_[threadBlock_].block != builder_.block() &&
                        function_[threadBlock_].block != function_.order.front()))
    threadBlock_ = call(SymbolClass::LocalDynamic, SymbolClass::EagerLocalDynamic);
  return term(threadBlock_) + accessAs(SymbolClass::BlockOffset);
}

} // namespace pleat::legalize

#include "optimize/program.h"

#include "optimize/calls/library.h"

namespace pleat::optimize {

Program::Program(const Target &machine, Module &whole, const OptimizerOptions &given)
    : target(machine), module(whole), options(given), pointer(machine.machine().pointer),
      facts_(whole.symbols.size()) {
  for (uint32_t index = 0; const Variable &variable : module.variables) {
    SymbolFacts &facts = (*this)[variable.symbol];
    facts.variable = index++;
    facts.isConstant = variable.isConstant && variableOf(variable.symbol);
  }
  if (options.has(Part::Library))
    for (size_t index = 0; index < facts_.size(); ++index)
      if (const Symbol &each = module.symbols[index]; each.kind == Symbol::Kind::Function && !each.isDefined)
        facts_[index].summary = librarySummaryOf(each.name);
}

SymbolId Program::calleeOf(const Function &function, Value call) const {
  const Node &callee = function[function.resolve(function.operand(call, 0))];
  if (callee.op != Op::Symbol || callee.offset() != 0 || callee.symbol().isLocal())
    return {};
  SymbolId id = callee.symbol();
  if (const Symbol &alias = symbol(id);
      alias.kind == Symbol::Kind::Alias && alias.certainty != Certainty::Replaceable &&
      alias.aliaseeOffset == 0 &&
      (alias.certainty == Certainty::Exact || symbol(alias.aliasee).certainty != Certainty::Exact))
    id = alias.aliasee;
  return symbol(id).kind == Symbol::Kind::Function ? id : SymbolId();
}

const Summary *Program::summaryFor(const Function &function, Value call) const {
  const SymbolId callee = calleeOf(function, call);
  if (!callee)
    return nullptr;
  const Summary &summary = (*this)[callee].summary;
  const SourceCall &source = function.source->calls[function[call].index()];
  if (summary.library != LibraryFunction::None && source.has(SourceAttributes::NoBuiltin) &&
      !source.own->has(SourceAttributes::Builtin))
    return nullptr;
  return summary.parameterCount == function[call].operands.count - 1 ? &summary : nullptr;
}

CallEffects Program::effectsOf(const Function &function, Value call) const {
  const SourceCall &source = function.source->calls[function[call].index()];
  if (source.assembly != SourceCall::none) // An asm goto leaves by its result, and any may be volatile.
    return {.mayThrow = false};
  CallEffects effects = CallEffects::of(*source.own);
  effects.narrow(CallEffects::of(*source.declared));
  if (const Summary *summary = summaryFor(function, call))
    effects.narrow(summary->effects);
  if (!source.intrinsic.empty())
    effects.mayThrow = false;
  // The result of a library's function may depend on the rounding mode.
  if (function.attributes.hasStrictFloats)
    effects.memory |= SourceAttributes::ReadsHidden | SourceAttributes::WritesHidden;
  return effects;
}

uint8_t Program::promisesFor(const Function &function, Value call, unsigned position) const {
  const Passing &passing =
      function.passings[function.calls[function[call].index()].signature.parameters.first + position];
  if (passing.is(Passing::InMemory))
    return Passing::NoCapture | Passing::ReadOnly;
  uint8_t promises = passing.promises;
  if (const Summary *summary = position < 32 ? summaryFor(function, call) : nullptr)
    promises |= (summary->uncaptured >> position & 1 ? Passing::NoCapture : 0) |
                (summary->unwritten >> position & 1 ? Passing::ReadOnly : 0);
  return promises;
}

} // namespace pleat::optimize

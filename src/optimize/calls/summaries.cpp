#include "optimize/calls/summaries.h"

#include "ir/effects.h"

namespace pleat::optimize {
namespace {

using Memory = SourceAttributes::Memory;

class Summarizer {
public:
  explicit Summarizer(Workbench &bench)
      : bench_(bench), function_(bench.function), pointers_(bench.pointers) {}

  Summary run() {
    bench_.flow.updateOrder(bench_.function);
    uint32_t captured = 0;
    pointers_.forEachEscape([&](Origin origin) { captured |= bitOf(origin); });
    bool loops = false;
    for (const BlockId block : function_.order) {
      for (const Value node : function_.code(block))
        visit(node);
      loops |= bench_.flow.startsCycle(block);
    }
    // A function that must make progress, and can show none, must return.
    effects_.mayNotReturn |= loops && ((effects_.memory & Memory::Writes) != 0 ||
                                       !function_.source->attributes->has("mustprogress"));
    effects_.neverReturns = returns_ == 0;
    return {effects_, function_.parameters.count, ~captured, ~(captured | written_),
            false,    LibraryFunction::None,      returned_};
  }

private:
  /// 0 unless it is a parameter that has a bit.
  uint32_t bitOf(Origin origin) const {
    const auto all =
        function_.parameters.of(function_.values).first(std::min(function_.parameters.count, 32U));
    const auto found = llvm::find(all, Value(origin.id));
    return (origin.is(Origin::Kind::Parameter) || origin.is(Origin::Kind::Unique)) && found != all.end()
               ? 1U << (found - all.begin())
               : 0;
  }

  void touch(Value address, bool writes) {
    const Origin origin = pointers_.originOf(address);
    const uint32_t bit = bitOf(origin);
    written_ |= writes ? bit : 0;
    if (origin.is(Origin::Kind::Stack) || (!writes && origin.is(Origin::Kind::Symbol) &&
                                           bench_.program[SymbolId::global(origin.id)].isConstant))
      return;
    // A pointer of unknown origin may be a copy of a parameter.
    const uint8_t places = bit != 0                          ? Memory::ReadsArguments
                           : origin.is(Origin::Kind::Symbol) ? Memory::ReadsOthers
                                                             : Memory::ReadsArguments | Memory::ReadsOthers;
    effects_.memory |= writes ? places << 1 : places;
  }

  void visitCall(Value call) {
    const CallEffects effects = bench_.program.effectsOf(function_, call);
    effects_.memory |= effects.memory & ~(Memory::ReadsArguments | Memory::WritesArguments);
    effects_.mayNotReturn |= effects.mayNotReturn;
    const CallSite &site = siteOf(function_, call);
    if (effects.mayThrow && site.landing) {
      const LandingClauses &pad = function_.source->pads[sourceOf(function_, call).pad];
      effects_.mayThrow |= !pad.cleansUp && !pad.catchesAll();
    } else {
      effects_.mayThrow |= effects.mayThrow;
    }
    for (unsigned position = 0; position < site.signature.parameters.count; ++position) {
      const Value argument = function_.operand(call, position + 1);
      if (function_.typeOf(argument).element() != bench_.program.pointer || function_.isConstant(argument, 0))
        continue;
      if ((effects.memory & Memory::ReadsArguments) != 0 ||
          function_.passings[site.signature.parameters.first + position].is(Passing::InMemory))
        touch(argument, false);
      if ((effects.memory & Memory::WritesArguments) != 0 &&
          (bench_.program.promisesFor(function_, call, position) & Passing::ReadOnly) == 0)
        touch(argument, true);
    }
  }

  void visitReturn(Value node) {
    const bool isFirst = returns_++ == 0;
    const Node result = function_[node].operands.count == 1 ? function_[function_.operand(node, 0)] : Node();
    returned_ = bench_.program.isSameEverywhere(result) &&
                        (isFirst || (returned_.op == result.op && returned_.immediate == result.immediate))
                    ? result
                    : Node();
  }

  void visit(Value value) {
    const Node &node = function_[value];
    if (node.op == Op::Call) {
      visitCall(value);
    } else if (node.op == Op::Return) {
      visitReturn(value);
    } else if (node.op == Op::Resume) {
      effects_.mayThrow = true;
    } else if (isOneOf(node.op, {Op::Load, Op::Store}) || isMemoryTransfer(node.op)) {
      if (node.op != Op::Load)
        touch(function_.operand(value, node.op == Op::Store ? 1 : 0), true);
      if (node.op != Op::Store && node.op != Op::MemSet)
        touch(function_.operand(value, node.op == Op::Load ? 0 : 1), false);
      if (!isPlainAccess(node))
        assumeAnything();
    } else if (!isLifetime(node.op) && node.op != Op::Caught &&
               effectsOf(node).any(Effects::AccessesMemory | Effects::Opaque | Effects::StrictFloat)) {
      assumeAnything();
    }
  }

  void assumeAnything() {
    effects_.memory = Memory::Reads | Memory::Writes;
    effects_.mayNotReturn = true;
  }

  Workbench &bench_;
  const Function &function_;
  Pointers &pointers_;
  CallEffects effects_{0, false, false, false};
  uint32_t written_ = 0;
  unsigned returns_ = 0;
  Node returned_;
};

} // namespace

Summary summarize(Workbench &bench) {
  const Function &function = bench.function;
  const Symbol &symbol = bench.program.symbol(function.symbol);
  if (!symbol.isDefined) // It has a body only for inlining, and may be one of the library's.
    return bench.program[function.symbol].summary;
  Summary summary{.parameterCount = function.parameters.count};
  if (symbol.certainty == Certainty::Exact && !isLeftAlone(function) &&
      bench.program.options.has(Part::Effects))
    summary = Summarizer(bench).run();
  summary.effects.narrow(CallEffects::of(*function.source->attributes));
  return summary;
}

} // namespace pleat::optimize

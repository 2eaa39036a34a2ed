// The walk before selection: how each value is used, and how each symbol is reached.
#include "ir/effects.h"
#include "ir/error.h"
#include "select/selector.h"

#include <ranges>

namespace pleat {
namespace {

SymbolClass classify(SymbolId id, const Function &function, const Module &module,
                     const CodeOptions &options) {
  const SymbolClass nearby = options.isPositionIndependent ? SymbolClass::Local : SymbolClass::Absolute;
  if (id.isLocal())
    return function.localSymbols[id.index()].kind == LocalSymbol::Kind::Library ? SymbolClass::Preemptible
                                                                                : nearby;
  const Symbol &symbol = module.symbols[id.index()];
  switch (symbol.threadLocal) {
  case ThreadLocalModel::None: return symbol.isPreemptible ? SymbolClass::Preemptible : nearby;
  case ThreadLocalModel::LocalExec: return SymbolClass::LocalExec;
  case ThreadLocalModel::InitialExec: return SymbolClass::InitialExec;
  default: return SymbolClass::Dynamic;
  }
}

/// A weak symbol that nothing defines is at 0, which a distance from the code need not reach.
bool mayBeOutOfReach(SymbolId id, const Module &module, const Target &target) {
  if (id.isLocal() || module.symbols[id.index()].isDefined ||
      module.symbols[id.index()].linkage != Linkage::Weak)
    return false;
  for (const Step &step : target.symbolAccesses[static_cast<size_t>(SymbolClass::Absolute)].of(target.steps))
    for (const StepArgument &argument : step.arguments.of(target.stepArguments))
      if (argument.kind == StepArgument::Kind::Reference && target.references[argument.index].isRelative)
        return true;
  return false;
}

} // namespace

/// A tree of blockless nodes that computes the symbol's address.
Value Selector::accessSymbol(Value symbol) {
  const Node node = function_[symbol];
  auto kind = static_cast<size_t>(classify(node.symbol(), function_, module_, options_));
  if (kind == static_cast<size_t>(SymbolClass::Absolute) && mayBeOutOfReach(node.symbol(), module_, target_))
    kind = static_cast<size_t>(SymbolClass::Preemptible);
  // The legalizer chooses the class of a variable that has several.
  if (node.flags != 0)
    kind = node.flags;
  if (kind >= target_.symbolAccesses.size() || target_.symbolAccesses[kind].empty())
    throw CompileError(kind >= static_cast<size_t>(SymbolClass::LocalExec)
                           ? "thread-local variables are not supported on this target"
                           : "this target cannot reach symbols under this relocation model");
  bool isOffsetFolded = false;
  // An absolute address may be extended with zeros, which is wrong if the offset takes it below 0.
  const bool mayFoldOffset = std::abs(int64_t{node.offset()}) < maxSymbolOffset &&
                             (node.offset() >= 0 || kind != static_cast<size_t>(SymbolClass::Absolute));
  llvm::SmallVector<Value, 4> results;
  for (const Step &step : target_.symbolAccesses[kind].of(target_.steps)) {
    llvm::SmallVector<Value, 3> operands;
    for (const StepArgument &argument : step.arguments.of(target_.stepArguments)) {
      if (argument.kind == StepArgument::Kind::Step) {
        operands.push_back(results[argument.index]);
      } else if (argument.kind == StepArgument::Kind::Constant) {
        operands.push_back(createConstant(target_, function_, target_.constants[argument.index]));
      } else {
        isOffsetFolded = target_.references[argument.index].takesOffset && mayFoldOffset;
        operands.push_back(function_.create(Op::Reference, node.type, {},
                                            Node::pack(node.index(), isOffsetFolded ? node.offset() : 0),
                                            argument.index));
      }
    }
    const uint16_t flags = step.op == Op::Load ? Node::Invariant | std::countr_zero(step.type.bytes()) : 0;
    // An instruction is the call of which this is the argument.
    results.push_back(step.op == Op::Alias || !isGeneric(step.op)
                          ? operands[0]
                          : function_.create(step.op, step.type, operands, 0, flags));
  }
  if (isOffsetFolded || node.offset() == 0)
    return results.back();
  return function_.create(Op::Add, node.type, {results.back(), function_.constant(node.type, node.offset())});
}

/// The reference by which the call names its callee, or nothing if it needs the callee's address.
std::optional<unsigned> Selector::directReferenceOf(Value call) const {
  const Node &callee = function_[function_.operand(call, 0)];
  const CallSite &site = function_.calls[function_[call].index()];
  if (site.form != noForm)
    return std::countr_zero(
        target_.immediates[target_.operands[target_.form(site.form).operands.first].detail].references);
  if (callee.op != Op::Symbol || callee.offset() != 0)
    return std::nullopt;
  const bool needsOwnAddress = conventionOf(site.signature).calleeRegister != Register::None;
  bool isDirect = !needsOwnAddress && !module_.bindsLibraryEagerly;
  if (!callee.symbol().isLocal()) {
    const Symbol &symbol = module_.symbols[callee.symbol().index()];
    if (symbol.threadLocal != ThreadLocalModel::None)
      return std::nullopt;
    // Only Pleat's own code is known not to need its address, and a linker can replace any global function.
    isDirect = needsOwnAddress ? symbol.kind == Symbol::Kind::Function && symbol.linkage <= Linkage::Internal
                               : !symbol.bindsEagerly || !symbol.isPreemptible;
  }
  return isDirect ? std::optional<unsigned>(target_.machine().callReference) : std::nullopt;
}

void Selector::noteUse(uint32_t position, BlockId user, bool asValue) {
  const Value value = function_.values[position];
  const Node &node = function_[value];
  if (node.op == Op::Symbol) {
    const Value access = accessSymbol(value);
    function_.values[position] = access;
    return;
  }
  Usage &usage = usage_[value];
  ++usage.count;
  usage.asValue |= asValue;
  usage.elsewhere |= node.block != user;
}

void Selector::analyzeUsage() {
  usage_.assign(function_.nodes.size(), {});
  loopHasCall_.assign(flow_.loops().size(), false);
  uint32_t epoch = 0;
  for (const BlockId block : function_.order | std::views::reverse) {
    ++epoch;
    for (const EdgeId edge : function_.successors(block)) {
      const Range arguments = function_[edge].arguments;
      for (uint32_t position = arguments.first; position < arguments.end(); ++position) {
        usage_[function_.values[position]].onEdge = true;
        noteUse(position, block, true);
      }
    }
    for (const Value value : function_.code(block) | std::views::reverse) {
      const Node node = function_[value];
      Usage &usage = usage_[value];
      if (hasSideEffects(node))
        epoch += ordersMemory(node) ? 1 : 0;
      else if (usage.count == 0)
        continue;
      usage.epoch = epoch;
      uint32_t position = node.operands.first;
      if (node.op == Op::Call && !function_.calls[node.index()].assembly) {
        if (const LoopId loop = flow_.loopOf(block))
          loopHasCall_[loop] = true;
        if (const std::optional<unsigned> kind = directReferenceOf(value)) {
          const Node callee = function_[function_.values[position]];
          const Value reference = function_.create(Op::Reference, pointer_, {}, callee.immediate, *kind);
          function_.values[position++] = reference;
        }
      } else if (node.op == Op::Add && !usage.asValue && function_.isConstant(function_.operand(value, 1))) {
        // The sum dissolves into its users' addresses, so they are its operand's users.
        usage_[function_.values[position]].elsewhere |= usage.elsewhere;
        noteUse(position, block, false);
        continue;
      }
      const bool endsWithAddress =
          node.op == Op::Load || node.op == Op::BankLoad || has(node.op, OpInfo::Stores);
      for (; position < node.operands.end(); ++position)
        noteUse(position, block, !endsWithAddress || position + 1 != node.operands.end());
    }
  }
  for (uint32_t index = 0; index < flow_.loops().size(); ++index)
    if (const LoopId parent = flow_.loops()[LoopId(index)].parent)
      loopHasCall_[parent] |= loopHasCall_[LoopId(index)];
}

} // namespace pleat

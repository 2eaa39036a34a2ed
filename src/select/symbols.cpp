#include "select/symbols.h"

#include "ir/error.h"
#include "select/selector.h"
#include "target/instructions.h"

#include <algorithm>

namespace pleat {
namespace {

SymbolClass classify(SymbolId id, const Machine &machine, const Function &function, const Module &module,
                     const CodeOptions &options) {
  const SymbolClass nearby =
      options.isPositionIndependent || module.mayLieAnywhere ? SymbolClass::Local : SymbolClass::Absolute;
  const SymbolClass foreign =
      machine.staticCodeIsDirect && !options.isPositionIndependent ? nearby : SymbolClass::Preemptible;
  if (id.isLocal())
    return function.localSymbols[id.index()].kind == LocalSymbol::Kind::Library ? foreign : nearby;
  const Symbol &symbol = module.symbols[id.index()];
  switch (symbol.threadLocal) {
  case ThreadLocalModel::None: return symbol.isPreemptible ? foreign : nearby;
  case ThreadLocalModel::LocalExec: return SymbolClass::LocalExec;
  case ThreadLocalModel::InitialExec: return SymbolClass::InitialExec;
  default: return SymbolClass::Dynamic;
  }
}

/// An undefined weak symbol has address 0, which may be too far for a reference relative to the code.
bool mayBeOutOfReach(SymbolId id, size_t kind, const Module &module, const Target &target) {
  if (id.isLocal() || module.symbols[id.index()].isDefined ||
      module.symbols[id.index()].linkage != Linkage::Weak)
    return false;
  for (const Step &step : target.symbolAccesses[kind].of(target.steps))
    for (const StepArgument &argument : step.arguments.of(target.stepArguments))
      if (argument.kind == StepArgument::Kind::Reference && target.references[argument.index].isRelative)
        return true;
  return false;
}

} // namespace

Value SymbolLowering::addressOf(Value symbol) {
  const Node node = function_[symbol];
  auto kind = static_cast<size_t>(classify(node.symbol(), target_.machine(), function_, module_, options_));
  const bool isNearby =
      kind == static_cast<size_t>(SymbolClass::Absolute) || kind == static_cast<size_t>(SymbolClass::Local);
  if (isNearby && mayBeOutOfReach(node.symbol(), kind, module_, target_))
    kind = static_cast<size_t>(SymbolClass::Preemptible);
  // A thread-local variable may be reached in several ways, of which the legalizer has put one in `flags`.
  if (node.flags != 0)
    kind = node.flags;
  if (kind >= target_.symbolAccesses.size() || target_.symbolAccesses[kind].empty())
    throw CompileError(kind >= static_cast<size_t>(SymbolClass::LocalExec)
                           ? "thread-local variables are not supported on this target"
                           : "this target cannot reach symbols under this relocation model");
  bool isOffsetFolded = false;
  // An absolute address, or an offset from the thread pointer, may be extended with zeros. That is wrong if
  // the offset takes it below 0.
  const bool mayBeUnsigned = kind == static_cast<size_t>(SymbolClass::Absolute) ||
                             kind == static_cast<size_t>(SymbolClass::LocalExec);
  const bool mayFoldOffset =
      std::abs(int64_t{node.offset()}) < maxSymbolOffset && (node.offset() >= 0 || !mayBeUnsigned);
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
    // A step that is an instruction is a call, which the legalizer has made. Only its argument is wanted
    // here.
    results.push_back(step.op == Op::Alias || !isGeneric(step.op)
                          ? operands[0]
                          : function_.create(step.op, step.type, operands, 0, flags));
  }
  if (isOffsetFolded || node.offset() == 0)
    return results.back();
  return function_.create(Op::Add, node.type, {results.back(), function_.constant(node.type, node.offset())});
}

bool SymbolLowering::isMultipleOf(const Node &reference, int64_t displacement, uint32_t unit) const {
  // A reference that takes no offset names an entry that the linker makes, and aligns.
  if (!target_.references[reference.flags].takesOffset)
    return true;
  const SymbolId id = reference.symbol();
  const uint32_t alignment =
      id.isLocal() ? function_.localSymbols[id.index()].alignment : module_.symbols[id.index()].alignment;
  return alignment % unit == 0 && (reference.offset() + displacement) % unit == 0;
}

/// Makes the accesses add their offsets to one address in a register, if that saves instructions.
void SymbolLowering::shareBase(std::span<const SplitUse> uses, int32_t reach) {
  const auto offsetOf = [&](const SplitUse &use) {
    return function_[function_.values[use.position]].offset();
  };
  const SplitUse &first = uses.front();
  const auto asValue = std::ranges::find(uses, true, &SplitUse::asValue);
  cursor_.block = first.block;
  if (asValue == uses.end() && !selector_.constants.hoistingTarget() &&
      std::ranges::all_of(uses, [&](const SplitUse &use) { return offsetOf(use) == offsetOf(first); }))
    return;
  const Node reference = function_[function_.values[first.position]];
  const int32_t start = asValue != uses.end() ? offsetOf(*asValue) : reference.offset() & ~reach;
  // The Freeze costs nothing, and keeps the reference out of the accesses' addresses.
  const Value base = function_.create(
      Op::Freeze, pointer_,
      {function_.create(Op::Reference, pointer_, {}, Node::pack(reference.index(), start), reference.flags)});
  for (const SplitUse &use : uses)
    if (!use.asValue) {
      const Value address = selector_.addresses.blocklessSum(base, offsetOf(use) - start);
      function_.values[use.position] = address;
    }
}

void SymbolLowering::shareBases(std::span<SplitUse> uses) {
  const Op load =
      transferFor(target_, target_.registerClassOf(pointer_), pointer_.bytes(), function_.attributes.features)
          .load;
  // If displacements are scaled, those of bytes reach least far.
  const AddressMode &mode = addressModeOf(target_, load);
  const auto reach = static_cast<int32_t>(std::bit_floor(mode.max / mode.multipleOf + 1U) - 1);
  const auto groupOf = [&](const SplitUse &use) {
    const Node &reference = function_[function_.values[use.position]];
    return std::tuple(use.stretch, reference.index(), reference.flags, reference.offset() & ~reach);
  };
  std::ranges::sort(uses, {}, [&](const SplitUse &use) { return std::pair(groupOf(use), use.position); });
  while (!uses.empty()) {
    const auto group = groupOf(uses.front());
    const size_t count =
        std::ranges::find_if(uses, [&](const SplitUse &use) { return groupOf(use) != group; }) - uses.begin();
    shareBase(uses.first(count), reach);
    uses = uses.subspan(count);
  }
}

std::optional<unsigned> SymbolLowering::directReferenceOf(Value call) const {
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
    // Where the convention passes a callee its own address, only a function of this module that the linker
    // cannot replace is known to do without.
    isDirect = needsOwnAddress ? symbol.kind == Symbol::Kind::Function && symbol.linkage <= Linkage::Internal
                               : !symbol.bindsEagerly || !symbol.isPreemptible;
  }
  return isDirect ? std::optional<unsigned>(target_.machine().callReference) : std::nullopt;
}

} // namespace pleat

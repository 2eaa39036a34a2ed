#include "finish/prologue.h"

#include "target/fusions.h"

#include <utility>

namespace pleat {

/// A register that holds nothing at a return, or none. Pushing or popping it moves the stack pointer by one
/// word, in fewer bytes of code than an addition.
Register Prologue::idleRegister() const {
  const Convention &convention = target_.conventions[function_.signature.convention];
  RegisterSet busy =
      convention.preserved | convention.alsoSaved | target_.reservedBy(function_.attributes.features);
  for (const PassingRule &rule : convention.resultRules.of(target_.passingRules))
    for (const Register reg : rule.registers.of(target_.registerLists))
      busy.insert(reg);
  for (const Register reg :
       target_.registerClasses[target_.registerClassOf(machine_.pointer)].allocationOrder.of(
           target_.registerLists))
    if (!busy.contains(reg))
      return reg;
  return Register::None;
}

bool Prologue::adjustsByOneRegister() const {
  return plan_.pushes && plan_.allocatedBytes - plan_.savedBytes == machine_.pointer.bytes() &&
         idleRegister() != Register::None;
}

void Prologue::addStatement(Text text, std::vector<AssemblyOperand> operands) {
  code_.addAssembly({.text = std::string(target_.text(text)), .operands = std::move(operands)});
}

void Prologue::touchStack() {
  const Register stackPointer = machine_.stackPointer;
  const Op store = preservingTransfer(target_, function_, stackPointer).store;
  const Form &form = target_.form(store);
  const Slot &stored = target_.slots[form.slots.first + (form.addressSlot == 0 ? addressSlotCount : 0)];
  code_.add(store, Register::None,
            {Value::of(target_.takes(stored, stackPointer) ? stackPointer : machine_.framePointer)},
            {.base = Value::of(stackPointer)});
}

/// Touches each whole page from `depth` down to `bottom`, so that the stack cannot skip its guard page.
/// Updates `depth` if that moves the stack pointer, and calls `moved` wherever the unwinder must be told.
void Prologue::addProbes(int64_t &depth, int64_t bottom, llvm::function_ref<void(int64_t)> moved) {
  const AssemblySyntax &syntax = target_.assemblySyntax();
  const Register stackPointer = machine_.stackPointer;
  if (bottom - depth < stackProbeBytes)
    return;
  if (const std::string_view name = function_.attributes.probeFunction; !name.empty()) {
    const SymbolId probe = function_.addLocalSymbol({.kind = LocalSymbol::Kind::Library, .name = name});
    return addStatement(syntax.probeCall, {{.number = bottom - depth}, {.symbol = probe}});
  }
  if (bottom - depth > maxUnrolledProbeBytes && plan_.shape->hasFramePointer && !syntax.probeLoop.empty()) {
    const int64_t pages = (bottom - depth) / stackProbeBytes * stackProbeBytes;
    depth += pages;
    return addStatement(syntax.probeLoop, {{.number = pages}});
  }
  while (bottom - depth >= stackProbeBytes) {
    code_.addOffset(stackPointer, stackPointer, -int64_t{stackProbeBytes},
                    plan_.shape->hasFramePointer ? std::nullopt : std::optional(depth));
    moved(depth += stackProbeBytes);
    touchStack();
  }
}

/// Saves or restores one of the plan's registers, and the next one too if the two are a pair.
void Prologue::addTransfers(size_t first, Op Transfer::*direction) {
  const auto create = [&](const FramePlan::Saved &saved) {
    Op form = preservingTransfer(target_, function_, saved.reg).*direction;
    const MachineAddress address = code_.reach(form, machine_.stackPointer, plan_.savedBytes + saved.offset);
    return createInstruction(target_, function_, form, saved.reg, {Value::of(saved.reg)}, address);
  };
  const Value low = create(plan_.saved[first]);
  if (!plan_.saved[first].startsPair)
    return code_.add(low);
  const Value high = create(plan_.saved[first + 1]);
  if (const Value both = fuse(target_, function_, low, high))
    return code_.add(both);
  code_.add(low);
  code_.add(high);
}

void Prologue::addPrologue() {
  const Register stackPointer = machine_.stackPointer;
  bool tracksStackPointer = true;
  auto moved = [&](int64_t depth) {
    if (tracksStackPointer)
      code_.unwind(UnwindKind::FrameOffset, stackPointer, depth);
  };
  auto setFramePointer = [&] {
    code_.addOffset(machine_.framePointer, stackPointer,
                    plan_.pushes ? 0 : plan_.savedBytes - plan_.framePointerDepth());
    code_.unwind(UnwindKind::FrameAddress, machine_.framePointer, plan_.framePointerDepth());
    tracksStackPointer = false;
  };
  if (!plan_.pushes && plan_.savedBytes != plan_.entryBytes) {
    code_.addOffset(stackPointer, stackPointer, plan_.entryBytes - plan_.savedBytes, plan_.entryBytes);
    moved(plan_.savedBytes);
    if (plan_.pairs)
      code_.allowFusion();
  }
  bool awaitsFramePointer = false;
  for (size_t index = 0; index < plan_.saved.size(); ++index) {
    const FramePlan::Saved &saved = plan_.saved[index];
    if (plan_.pushes) {
      code_.add(machine_.push, Register::None, {Value::of(saved.reg)});
      moved(-saved.offset);
    } else if (index == 0 || !plan_.saved[index - 1].startsPair) {
      addTransfers(index, &Transfer::store);
    }
    code_.unwind(UnwindKind::Saved, saved.reg, saved.offset);
    awaitsFramePointer |= plan_.shape->hasFramePointer && saved.reg == machine_.framePointer;
    if (!saved.startsPair && std::exchange(awaitsFramePointer, false))
      setFramePointer();
  }
  int64_t depth = plan_.savedBytes;
  if (function_.attributes.probesStack) {
    // Aligning the stack pointer lowers it further.
    const int64_t bottom = plan_.allocatedBytes + (plan_.isRealigned() ? plan_.shape->alignment : 0);
    addProbes(depth, bottom, moved);
  }
  if (plan_.allocatedBytes != depth) {
    if (adjustsByOneRegister() && depth == plan_.savedBytes)
      code_.add(machine_.push, Register::None, {Value::of(idleRegister())});
    else
      code_.addOffset(stackPointer, stackPointer, depth - plan_.allocatedBytes,
                      tracksStackPointer ? std::optional(depth) : std::nullopt);
    moved(plan_.allocatedBytes);
  }
  if (plan_.isRealigned())
    code_.alignDown(stackPointer, plan_.shape->alignment);
  // A call touches nothing here, so the callee's probes rely on this one.
  if (function_.attributes.probesStack && machine_.maxUnprobedBytes != 0 &&
      plan_.allocatedBytes > plan_.savedBytes &&
      plan_.allocatedBytes + (plan_.isRealigned() ? plan_.shape->alignment : 0) -
              (depth == plan_.savedBytes ? 0 : depth) >
          machine_.maxUnprobedBytes)
    touchStack();
  if (plan_.shape->hasBasePointer)
    code_.copy(machine_.basePointer, stackPointer);
}

void Prologue::addEpilogue(bool returnsNext) {
  const Register stackPointer = machine_.stackPointer;
  if (plan_.shape->variesInSize || plan_.isRealigned())
    code_.addOffset(stackPointer, machine_.framePointer, plan_.framePointerDepth() - plan_.savedBytes);
  else if (returnsNext && adjustsByOneRegister())
    code_.add(machine_.pop, idleRegister(), {});
  else
    code_.addOffset(stackPointer, stackPointer, plan_.allocatedBytes - plan_.savedBytes,
                    plan_.shape->hasFramePointer ? std::nullopt : std::optional(plan_.allocatedBytes));
  if (!plan_.shape->hasFramePointer && plan_.allocatedBytes != plan_.savedBytes)
    code_.unwind(UnwindKind::FrameOffset, stackPointer, plan_.savedBytes);
  for (size_t index = plan_.saved.size(); index-- > 0;) {
    const FramePlan::Saved &saved = plan_.saved[index];
    int64_t depth = plan_.savedBytes;
    if (plan_.pushes) {
      code_.add(machine_.pop, saved.reg, {});
      depth = -saved.offset - machine_.pointer.bytes();
    } else if (!saved.startsPair) {
      addTransfers(index > 0 && plan_.saved[index - 1].startsPair ? index - 1 : index, &Transfer::load);
    }
    if (plan_.shape->hasFramePointer && saved.reg == machine_.framePointer)
      code_.unwind(UnwindKind::FrameAddress, stackPointer, depth);
    else if (plan_.pushes && (!plan_.shape->hasFramePointer || saved.reg == plan_.saved.front().reg))
      code_.unwind(UnwindKind::FrameOffset, stackPointer, depth);
    // A saved copy in the red zone stays valid until the return, so the unwinder need not be told.
    if (!returnsNext || machine_.redZoneBytes < plan_.savedBytes)
      code_.unwind(UnwindKind::Restored, saved.reg);
  }
  if (!plan_.pushes && plan_.savedBytes != plan_.entryBytes) {
    if (plan_.pairs)
      code_.allowFusion();
    code_.addOffset(stackPointer, stackPointer, plan_.savedBytes - plan_.entryBytes, plan_.savedBytes);
    code_.unwind(UnwindKind::FrameOffset, stackPointer, plan_.entryBytes);
  }
}

} // namespace pleat

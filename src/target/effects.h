// The effects query: what an instruction reads and writes, and whether two instructions may swap places. It
// takes generic and machine instructions alike, in any phase from Generic on.
//
// There are four questions, so that a pass pays only for those that it asks:
//
//   effectsOf     memory, traps, the floating-point environment and control, as in ir/effects.h
//   statesOf      the target's states, such as condition flags
//   registersOf   physical registers
//   memoryOf      the access's descriptor and, where the address shows it, the object that it touches
#pragma once

#include "ir/effects.h"
#include "target/machine.h"

namespace pleat {

/// After an instruction, what it writes holds a result, and what it clobbers may hold anything.
template <class Set>
struct Footprint {
  Set reads = {}, writes = {}, clobbers = {};

  Set changes() const { return writes | clobbers; }
  /// Whether either instruction changes something that the other reads or changes.
  bool conflictsWith(const Footprint &other) const {
    return ((changes() & (other.reads | other.changes())) | (reads & other.changes())) != Set();
  }
};

struct MemoryFootprint {
  Access access;
  /// At most one of these is set, and only if the address is that plus the constant `offset`.
  StackObjectId stackObject = {};
  SymbolId symbol = {};
  Value base = {}; ///< Only in selected code.
  int64_t offset = 0;
  uint32_t bytes = 0; ///< 0 if the size is not known.
};

class EffectsQuery {
public:
  /// Memory may change its type, so alias classes alone do not let an access move below a later store.
  enum class AliasClassUse : bool { Ignore, Trust };
  EffectsQuery(const Target &target, const Module &module, const Function &function,
               AliasClassUse classes = AliasClassUse::Trust);

  /// A form that accesses the floating-point environment is opaque. Machine code does not say which of its
  /// instructions are strict, so none of them may pass an opaque one.
  Effects effectsOf(Value instruction) const;

  /// Calls and inline assembly clobber every state.
  Footprint<StateSet> statesOf(Value instruction) const {
    const Op op = function_[instruction].op;
    if (isGeneric(op))
      return {.clobbers = op == Op::Assembly ? allStates : 0};
    const Form &form = target_.form(op);
    return {form.reads, form.writes, form.is(Form::Calls) ? allStates : 0};
  }
  /// One step of a backward walk over the live states. No state is live across a call. Inline assembly ends
  /// no state's life, since it need not write any.
  StateSet statesLiveBefore(Value instruction, StateSet liveAfter) const {
    const Footprint<StateSet> states = statesOf(instruction);
    return (isCall(target_, function_[instruction]) ? 0 : liveAfter & ~states.writes) | states.reads;
  }

  /// Before allocation these are only the reserved registers that operands name. After it, calls and returns
  /// no longer list their arguments, and so count as reading every register, unless `arguments` has the true
  /// ones.
  Footprint<RegisterSet> registersOf(Value instruction,
                                     const IdVector<Value, RegisterSet> *arguments = nullptr) const {
    const Node &node = function_[instruction];
    Footprint<RegisterSet> registers;
    if (isGeneric(node.op)) {
      if (has(node.op, OpInfo::HasEffects))
        return {.reads = allRegisters_, .clobbers = allRegisters_};
    } else if (const Convention *called = calledConvention(target_, node); called || leavesFunction(node)) {
      registers.reads = arguments ? (*arguments)[instruction] : allRegisters_;
      if (called)
        registers.clobbers = allRegisters_ - called->preserved;
    }
    const unsigned outputs = outputCountOf(node);
    const Value *operands = function_.values.data() + node.operands.first;
    for (unsigned slot = 0; slot < node.operands.count; ++slot)
      if (operands[slot].isRegister())
        (slot < outputs ? registers.writes : registers.reads).insert(operands[slot].asRegister());
    return registers;
  }
  RegisterSet allRegisters() const { return allRegisters_; }

  /// For an instruction that reads or writes memory.
  MemoryFootprint memoryOf(Value instruction) const;
  /// False only if the two accesses can have no byte in common.
  bool mayAlias(const MemoryFootprint &one, const MemoryFootprint &other) const;

  /// Whether the program does the same if `later` comes just before `earlier`, and not just after it. So an
  /// instruction may move past several others if this holds for each of them. Selection keeps a Barrier only
  /// for a target with fusions, so no other may reorder accesses in machine code.
  bool mayReorder(Value earlier, Value later) const;

private:
  static constexpr StateSet allStates = ~StateSet{0};

  /// Of an instruction that is not opaque, or is a form.
  unsigned outputCountOf(const Node &node) const {
    if (isGeneric(node.op))
      return node.op == Op::Move || node.op == Op::MoveStackAddress ? 1 : 0;
    return target_.form(node.op).outputCount;
  }
  bool usesResultOf(Value user, Value definition) const;
  bool registersConflict(Value earlier, Value later) const;
  bool accessesConflict(Value earlier, Value later) const;

  const Target &target_;
  const Module &module_;
  const Function &function_;
  AliasClassUse classes_;
  RegisterSet allRegisters_;
  RegisterSet stackRegisters_; ///< Those of the classes that are register stacks.
};

inline Effects EffectsQuery::effectsOf(Value instruction) const {
  const Node &node = function_[instruction];
  if (isGeneric(node.op))
    // The flags of a pseudo-instruction are MachineFlags.
    return has(node.op, OpInfo::Pseudo) ? Effects{infoOf(node.op).properties & Effects::OfOperation}
                                        : pleat::effectsOf(node);
  const Form &form = target_.form(node.op);
  Effects effects;
  const auto addIf = [&](bool holds, Effects::Kind kind) { effects.kinds |= holds ? uint32_t{kind} : 0; };
  addIf(form.is(Form::Loads), Effects::ReadsMemory);
  addIf(form.is(Form::Stores), Effects::WritesMemory);
  addIf(form.is(Form::MayTrap | Form::Loads | Form::Stores), Effects::MayTrap);
  addIf(form.is(Form::HasEffects | Form::Calls), Effects::Opaque);
  addIf(form.is(Form::Jumps | Form::Branches), Effects::Terminates);
  if (effects.any(Effects::AccessesMemory)) {
    const Access access = node.access();
    addIf(access.isVolatile || access.ordering != Ordering::NotAtomic, Effects::Volatile);
    addIf(access.isInvariant, Effects::Invariant);
  }
  return effects;
}

} // namespace pleat

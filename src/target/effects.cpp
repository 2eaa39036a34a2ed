#include "target/effects.h"

#include <algorithm>

namespace pleat {
namespace {

/// The operand that holds the address of a generic access, if it has one single address in ordinary memory.
Value addressOperandOf(const Function &function, Value access) {
  const Op op = function[access].op;
  if (op == Op::MaskedLoad || op == Op::MaskedStore)
    return function.operand(access, 2);
  return op == Op::Load || op == Op::Store || has(op, OpInfo::Atomic) ? function.operands(access).back()
                                                                      : Value();
}

} // namespace

EffectsQuery::EffectsQuery(const Target &target, const Module &module, const Function &function,
                           AliasClassUse classes)
    : target_(target), module_(module), function_(function), classes_(classes) {
  for (const RegisterClass &registers : target.registerClasses) {
    allRegisters_ = allRegisters_ | registers.members | registers.allocatable;
    if (registers.isStack)
      stackRegisters_ = stackRegisters_ | registers.members;
  }
}

MemoryFootprint EffectsQuery::memoryOf(Value instruction) const {
  const Node &node = function_[instruction];
  MemoryFootprint memory{node.access()};
  Value base;
  if (isGeneric(node.op)) {
    base = addressOperandOf(function_, instruction);
    if (base)
      memory.bytes =
          (has(node.op, OpInfo::Stores) ? function_.typeOf(function_.operand(instruction, 0)) : node.type)
              .bytes();
  } else if (const Form &form = target_.form(node.op); form.addressSlot != noIndex) {
    // Pointers are integers, so an address with a register in it may lead to any object.
    const auto address = function_.operands(instruction).subspan(form.addressSlot);
    if (!address[baseSlot] && !address[indexSlot])
      base = address[anchorSlot];
    else if (address[baseSlot].isNode() && !address[indexSlot] && !address[anchorSlot])
      memory.base = address[baseSlot];
    memory.offset = node.offset();
    const auto operands = form.operands.of(target_.operands);
    memory.bytes = std::ranges::find(operands, Operand::Kind::Address, &Operand::kind)->type.bytes();
  }
  if (!base || memory.access.isInOtherSpace)
    return memory;
  const Node &object = function_[base];
  if (object.op == Op::StackAddress)
    memory.stackObject = StackObjectId(object.index());
  else if (object.op == Op::Symbol || object.op == Op::Reference)
    memory.symbol = object.symbol();
  memory.offset += object.offset();
  return memory;
}

bool EffectsQuery::mayAlias(const MemoryFootprint &one, const MemoryFootprint &other) const {
  // Objects that share a stack slot may have any types, so within one object only the offsets count.
  if ((one.stackObject || one.symbol || one.base) && one.stackObject == other.stackObject &&
      one.symbol == other.symbol && one.base == other.base)
    return one.bytes == 0 || other.bytes == 0 ||
           (one.offset < other.offset + other.bytes && other.offset < one.offset + one.bytes);

  const auto isOnStackAs = [&](const MemoryFootprint &memory, StackObject::Kind kind) {
    return memory.stackObject && function_.stackObjects[memory.stackObject].kind == kind;
  };
  // No pointer leads to a spill slot.
  if (isOnStackAs(one, StackObject::Kind::Spill) || isOnStackAs(other, StackObject::Kind::Spill))
    return false;
  // The objects for the arguments of calls overlap, and another name may stand for any symbol.
  const auto holdsArguments = [&](const MemoryFootprint &memory) {
    return isOnStackAs(memory, StackObject::Kind::Incoming) ||
           isOnStackAs(memory, StackObject::Kind::Outgoing);
  };
  const auto isVariable = [&](const MemoryFootprint &memory) {
    return memory.symbol && !memory.symbol.isLocal() &&
           module_.symbols[memory.symbol.index()].kind == Symbol::Kind::Variable;
  };
  if (one.stackObject && other.stackObject)
    return holdsArguments(one) && holdsArguments(other);
  if ((one.stackObject && other.symbol) || (one.symbol && other.stackObject) ||
      (isVariable(one) && isVariable(other)))
    return false;
  return classes_ == AliasClassUse::Ignore ||
         module_.aliasClasses->mayAlias(one.access.aliasClass, other.access.aliasClass);
}

/// Whether there is a dependence through a value, which is possible only before allocation.
bool EffectsQuery::usesResultOf(Value user, Value definition) const {
  const Node &node = function_[definition];
  const std::span<const Value> results = node.op == Op::Call
                                             ? function_.calls[node.index()].results.of(function_.values)
                                             : function_.operands(definition).first(outputCountOf(node));
  return std::ranges::any_of(function_.operands(user), [&](Value operand) {
    return operand.isNode() && (operand == definition || std::ranges::count(results, operand) != 0);
  });
}

/// For two machine instructions.
bool EffectsQuery::registersConflict(Value earlier, Value later) const {
  const auto footprintOf = [&](Value instruction) {
    Footprint<RegisterSet> registers = registersOf(instruction);
    // Each push or pop renames all the registers of a register stack.
    if (!((registers.reads | registers.writes) & stackRegisters_).empty())
      registers.clobbers = registers.clobbers | stackRegisters_;
    // A signal handler overwrites what lies below the stack pointer, so an access to ordinary memory depends
    // on it.
    const Op op = function_[instruction].op;
    if (effectsOf(instruction).any(Effects::AccessesMemory) && !target_.form(op).is(Form::UsesBank))
      registers.reads.insert(target_.machine().stackPointer);
    return registers;
  };
  return footprintOf(earlier).conflictsWith(footprintOf(later));
}

bool EffectsQuery::accessesConflict(Value earlier, Value later) const {
  const Effects first = effectsOf(earlier), second = effectsOf(later);
  if (first.any(Effects::Volatile) && second.any(Effects::Volatile))
    return true;
  if (first.any(Effects::Invariant) || second.any(Effects::Invariant))
    return false;
  const MemoryFootprint one = memoryOf(earlier), other = memoryOf(later);
  if (acquires(one.access.ordering) || releases(other.access.ordering))
    return true;
  return (first.any(Effects::WritesMemory) || second.any(Effects::WritesMemory)) && mayAlias(one, other);
}

bool EffectsQuery::mayReorder(Value earlier, Value later) const {
  const Effects first = effectsOf(earlier), second = effectsOf(later);
  const bool isMachineCode = function_.phase >= Phase::Selected;
  if (first.any(Effects::Terminates) || second.any(Effects::Terminates) || usesResultOf(later, earlier))
    return false;
  // An opaque machine instruction may use registers that it does not name.
  if (first.any(Effects::Opaque) || second.any(Effects::Opaque))
    return !isMachineCode && (first.isSpeculatable() || second.isSpeculatable());
  if (isMachineCode &&
      (statesOf(earlier).conflictsWith(statesOf(later)) || registersConflict(earlier, later)))
    return false;
  return !first.any(Effects::AccessesMemory) || !second.any(Effects::AccessesMemory) ||
         !accessesConflict(earlier, later);
}

} // namespace pleat

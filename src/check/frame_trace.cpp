#include "check/frame_trace.h"

#include "target/instructions.h"

#include <llvm/ADT/STLExtras.h>

#include <optional>
#include <set>

namespace pleat::check {

FrameAddress FrameTrace::State::operator[](Register reg) const {
  const auto found = addresses.find(reg);
  return found == addresses.end() ? FrameAddress() : found->second;
}

void FrameTrace::State::set(Register reg, FrameAddress address) {
  if (address.base == FrameAddress::Base::Unknown)
    addresses.erase(reg);
  else
    addresses[reg] = address;
}

bool FrameTrace::State::meet(const State &other) {
  size_t losses =
      std::erase_if(addresses, [&](const auto &entry) { return other[entry.first] != entry.second; });
  losses += std::erase_if(
      justWritten, [&](FrameAddress address) { return !llvm::is_contained(other.justWritten, address); });
  if (scratchNumber && scratchNumber != other.scratchNumber) {
    scratchNumber.reset();
    ++losses;
  }
  for (const auto flag : {&State::mayHaveUsedObjects, &State::mayHaveTakenAddress, &State::mayHaveReleased})
    if (other.*flag && !std::exchange(this->*flag, true))
      ++losses;
  return losses != 0;
}

FrameTrace::FrameTrace(const Versions &versions, const Pairing &pairing)
    : Versions(versions), facts_(pairing.actions.size()) {
  const Graph &graph = pairing.graph;
  IdVector<VertexId, std::optional<State>> entries(graph.size());
  State &first = entries.front().emplace();
  first.set(machine.stackPointer, {FrameAddress::Base::Entry, -entryBytes()});
  if (machine.bank.addressSpace != 0)
    first.set(machine.bank.stackPointer, {FrameAddress::Base::Bank});
  // A vertex is visited again only when it has lost a fact, and its last visit leaves the true ones.
  for (std::set<uint32_t> stale{0}; !stale.empty();) {
    const VertexId vertex = graph.order()[stale.extract(stale.begin()).value()];
    State state = *entries[vertex];
    for (const ActionId action : pairing.actionsOf(vertex))
      advance(state, pairing.actions[action], facts_[action]);
    for (const VertexId to : graph.successors(vertex)) {
      if (!entries[to])
        entries[to] = state;
      else if (!entries[to]->meet(state))
        continue;
      stale.insert(graph.position(to));
    }
  }
}

void FrameTrace::advance(State &state, const Action &action, Facts &facts) {
  facts = {.scratchNumber = std::exchange(state.scratchNumber, {}),
           .stackPointer = state[machine.stackPointer],
           .bankPointer = state[machine.bank.stackPointer],
           .mayHaveUsedObjects = state.mayHaveUsedObjects,
           .mayHaveTakenAddress = state.mayHaveTakenAddress,
           .mayHaveReleased = state.mayHaveReleased};
  if (action.kind == Action::Kind::Added)
    runAdded(state, laidOut[finalAt(action.place)], facts);
  else if (action.isPaired())
    runPaired(state, action, facts);
  else if (action.kind == Action::Kind::Landing)
    forgetUnpreserved(state, target.conventions[target.defaultConvention(selected.attributes.features)]);
}

Addition FrameTrace::withScratchNumber(Addition addition, const Facts &facts) {
  if (addition.kind != Addition::Kind::AddScratch)
    return addition;
  if (!facts.scratchNumber)
    return {};
  addition.kind = Addition::Kind::Add;
  addition.number *= *facts.scratchNumber;
  return addition;
}

/// A function aligns its stack in one way only.
FrameAddress FrameTrace::align(FrameAddress address, uint64_t alignment) {
  if (address.base != FrameAddress::Base::Entry || !std::has_single_bit(alignment) ||
      (alignment_ != 0 && (alignment_ != alignment || unalignedOffset_ != address.offset)))
    return {};
  alignment_ = alignment;
  unalignedOffset_ = address.offset;
  return {FrameAddress::Base::Aligned};
}

void FrameTrace::runAdded(State &state, const Node &node, Facts &facts) {
  using enum Addition::Kind;
  const Addition addition = withScratchNumber(roles.decode(laidOut, node), facts);
  if (addition.to != machine.scratch)
    state.scratchNumber = facts.scratchNumber;
  else if (addition.isNumber)
    state.scratchNumber = addition.number;
  else if (addition.kind == Add && addition.from == machine.scratch && facts.scratchNumber)
    state.scratchNumber = *facts.scratchNumber + addition.number;
  const FrameAddress source = state[addition.from], before = facts.stackPointer;
  const uint64_t shifted = uint64_t{1} << (addition.number & 63);
  facts.address = state[addition.base] + addition.number;
  facts.bytes = addition.bytes;
  facts.isJustWritten = llvm::is_contained(state.justWritten, facts.address);
  if (selected.attributes.callsReturnsTwice && (addition.kind == Store || addition.kind == StoreConstant))
    state.justWritten.push_back(facts.address);

  if (addition.kind == Copy && addition.bytes >= machine.pointer.bytes())
    facts.result = source;
  else if (addition.kind == Add)
    facts.result = source + addition.number;
  else if (addition.kind == And)
    facts.result = align(source, -static_cast<uint64_t>(addition.number));
  else if (addition.kind == ShiftRight && align(source, shifted).isKnown())
    facts.result = {FrameAddress::Base::Shifted};
  else if (addition.kind == ShiftLeft && source.base == FrameAddress::Base::Shifted && shifted == alignment_)
    facts.result = {FrameAddress::Base::Aligned};
  state.set(machine.stackPointer, before + addition.stackChange);
  state.set(addition.to, facts.result);

  if (const FrameAddress after = state[machine.stackPointer]; after.base == before.base) {
    facts.stackPointer = std::min(before, after);
    state.mayHaveReleased |= after > before;
  }
}

void FrameTrace::runPaired(State &state, const Action &action, Facts &facts) const {
  const Node &original = selected[action.selected], &node = laidOut[finalAt(action.place)];
  const std::span<const Value> slots = node.operands.of(laidOut.values);
  if (isFormThat(node, Form::Loads | Form::Stores) && !isSameButForMode(target, original.op, node.op))
    for (const Operand &operand : target.form(node.op).operands.of(target.operands))
      if (operand.kind == Operand::Kind::Address && slots[operand.inputSlot + baseSlot] &&
          !slots[operand.inputSlot + indexSlot] && !slots[operand.inputSlot + anchorSlot]) {
        facts.address = state[slots[operand.inputSlot + baseSlot].asRegister()] + node.offset();
        facts.bytes = operand.type.bytes();
      }
  state.justWritten.clear();
  if (original.op == Op::Move && selected.operand(action.selected, 1).isRegister())
    facts.result = state[selected.operand(action.selected, 1).asRegister()];

  if (stackAddressIn(selected, original)) {
    state.mayHaveUsedObjects = true;
    state.mayHaveTakenAddress |= !isGeneric(original.op) && !isFormThat(original, Form::Loads | Form::Stores);
  }
  for (const Value operand : selected.operands(action.selected))
    if (operand.isNode() && selected[operand].op == Op::MoveStackAddress)
      state.mayHaveUsedObjects = state.mayHaveTakenAddress = true;

  for (const auto [slot, value] : llvm::zip(slotsOf(target, laidOut, node), slots))
    if (slot.role < Slot::Role::Input && (node.op != Op::Assembly || !isStackPointer(value.asRegister())))
      state.set(value.asRegister(), {});
  const std::span<const Value> results = PassedRegisters(*this, original).outputs;
  for (size_t index = 0; index < results.size(); index += 2)
    state.set(results[index].asRegister(), {});
  if (const Convention *called = calledConvention(target, original))
    forgetUnpreserved(state, *called);
}

void FrameTrace::forgetUnpreserved(State &state, const Convention &convention) const {
  std::erase_if(state.addresses, [&](const auto &entry) {
    return !convention.preserved.contains(entry.first) && !isStackPointer(entry.first);
  });
}

} // namespace pleat::check

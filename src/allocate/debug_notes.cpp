#include "allocate/debug_notes.h"

#include "allocate/operands.h"

namespace pleat {
namespace {

using EffectKind = FunctionDebugInfo::Effect::Kind;

DebugHome homeAt(Location location) {
  return location.isRegister() ? DebugHome{location.asRegister()} : DebugHome{.slot = location.asSpillSlot()};
}

} // namespace

bool DebugNotes::start() {
  info_ = function_.debugInfo.get();
  if (!info_)
    return false;
  numbers_.assign(function_.nodes.size(), 0);
  for (DebugTerm &term : info_->terms)
    if (term.kind == DebugTerm::Kind::Resident) {
      uint32_t &number = numbers_[function_.resolve(Value(term.immediate))];
      term.immediate = number = number != 0 ? number : info_->watchedCount++;
    }
  info_->effects.reserve(info_->watchedCount);
  for (const auto &[parameter, reg] : info_->parameters)
    noteArrival(function_.order.front(), parameter, Location::of(reg));
  return true;
}

void DebugNotes::noteArrival(BlockId block, Value parameter, Location location) {
  if (isWatched(parameter) && !location.isRematerialized() && !isInStack(location))
    info_->arrivals.push_back({block, homeAt(location),
                               static_cast<uint16_t>(function_.typeOf(parameter).bytes()),
                               numberOf(parameter)});
}

void DebugNotes::noteOutputs(Value instruction, const Allocation &allocation) {
  const Node &node = function_[instruction];
  forEachRegisterOperand(target_, function_, instruction, [&](const OperandView &operand, Value value) {
    if (!operand.isOutput())
      return;
    const Location location = allocation.operands[operand.position];
    if (node.op != Op::Entry)
      addDefinition(instruction, value, location, operand.slot == 0);
    else if (node.block != function_.order.front())
      noteArrival(node.block, value, location);
  });
}

void DebugNotes::addDefinition(Value instruction, Value value, Location location, bool isFirstOperand) {
  if (location.isSpillSlot() || (isWatched(value) && location.isRegister() && !isInStack(location)))
    info_->effects.push_back(
        {instruction,
         location.isRegister() && isFirstOperand ? EffectKind::DefinesOutput : EffectKind::Defines,
         static_cast<uint16_t>(function_.typeOf(value).bytes()), homeAt(location), numberOf(value)});
}

void DebugNotes::addTransfer(Value instruction, const Move &move) {
  if (isInStack(move.from))
    addDefinition(instruction, move.value, move.to, false);
  else if (!isInStack(move.to))
    info_->effects.push_back({instruction, move.to.isSpillSlot() ? EffectKind::Spills : EffectKind::Reloads,
                              static_cast<uint16_t>(function_.typeOf(instruction).bytes()),
                              homeAt(move.to.isSpillSlot() ? move.to : move.from)});
}

} // namespace pleat

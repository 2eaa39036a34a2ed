#include "finish/unwind_states.h"

#include "finish/frame_code.h"

namespace pleat {

uint32_t UnwindStates::stateAfter(BlockId block) {
  bool hasChanged = false;
  for (const Value instruction : function_.code(block)) {
    const Node &node = function_[instruction];
    if (node.op != Op::Unwind)
      continue;
    if (!hasChanged)
      states_.push_back(states_[entries_[block]]);
    hasChanged = true;
    State &state = states_.back();
    const auto reg = static_cast<Register>(node.index());
    switch (static_cast<UnwindKind>(node.flags)) {
    case UnwindKind::FrameAddress: state.base = reg; [[fallthrough]];
    case UnwindKind::FrameOffset: state.offset = node.offset(); break;
    case UnwindKind::Saved:
      state.saved.insert(reg);
      savedOffsets_[node.index()] = node.offset();
      break;
    case UnwindKind::Restored: state.saved.erase(reg); break;
    case UnwindKind::SigningToggled: state.isSigned = !state.isSigned; break;
    }
  }
  return hasChanged ? states_.size() - 1 : entries_[block];
}

void UnwindStates::compute() {
  const Machine &machine = target_.machine();
  const unsigned pushed = machine.linkRegister == Register::None ? machine.pointer.bytes() : 0;
  states_.assign(1, {machine.stackPointer, static_cast<int32_t>(pushed), {}});
  entries_.assign(function_.blocks.size(), 0);
  exits_.assign(function_.blocks.size(), 0);
  current_ = 0;
  if (!function_.mayContain(Op::Unwind))
    return;
  for (const BlockId block : function_.order) {
    exits_[block] = stateAfter(block);
    for (const EdgeId edge : function_.successors(block))
      entries_[function_[edge].to] = exits_[block];
  }
}

void UnwindStates::enter(BlockId block) {
  if (entries_[block] == current_)
    return;
  const State &from = states_[current_], &to = states_[entries_[block]];
  FrameCode code(target_, function_, editor_);
  if (from.base != to.base || from.offset != to.offset)
    code.unwind(from.base != to.base ? UnwindKind::FrameAddress : UnwindKind::FrameOffset, to.base,
                to.offset);
  for (const Register reg : to.saved - from.saved)
    code.unwind(UnwindKind::Saved, reg, savedOffsets_[static_cast<unsigned>(reg)]);
  for (const Register reg : from.saved - to.saved)
    code.unwind(UnwindKind::Restored, reg);
  if (from.isSigned != to.isSigned)
    code.unwind(UnwindKind::SigningToggled, target_.machine().linkRegister);
}

} // namespace pleat

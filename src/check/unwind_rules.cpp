#include "check/unwind_rules.h"

#include <utility>

namespace pleat::check {

UnwindRules::UnwindRules(const Versions &versions) {
  const Function &function = versions.laidOut;
  UnwindRule rule{versions.machine.stackPointer, versions.entryBytes()};
  bool hasChanged = true;
  for (const BlockId block : function.order)
    for (Place place{block}; place.position < function[block].code.count; ++place.position) {
      const Node &node = function[versions.finalAt(place)];
      if (isCall(versions.target, node)) {
        if (std::exchange(hasChanged, false))
          rules_.push_back(rule);
        ruleOfCall_[{block, place.position}] = rules_.size() - 1;
      }
      if (node.op != Op::Unwind)
        continue;
      hasChanged = true;
      const auto reg = static_cast<Register>(node.index());
      switch (static_cast<UnwindKind>(node.flags)) {
      case UnwindKind::FrameAddress: rule.base = reg; [[fallthrough]];
      case UnwindKind::FrameOffset: rule.offset = node.offset(); break;
      case UnwindKind::Saved: rule.saved[reg] = node.offset(); break;
      case UnwindKind::Restored: rule.saved.erase(reg); break;
      case UnwindKind::SigningToggled: break;
      }
    }
}

} // namespace pleat::check

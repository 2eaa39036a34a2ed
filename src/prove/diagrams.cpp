#include "prove/diagrams.h"

#include <algorithm>

namespace pleat::prove {
namespace {

constexpr size_t firstSlotCount = 1024, mostRemembered = 1 << 17;

size_t hashOf(uint64_t a, uint64_t b, uint64_t c) {
  return (a * 0x9e3779b97f4a7c15 + b * 0xbf58476d1ce4e5b9 + c * 0x94d049bb133111eb) >> 32;
}

bool isComplement(Diagram function) { return (function.edge & 1) != 0; }

} // namespace

Diagrams::Diagrams(unsigned effort)
    : nodes_{{~0U, never, never}}, slots_(firstSlotCount), recent_(firstSlotCount / 2), effort_(effort) {}

void Diagrams::spend() {
  if (effort_-- == 0)
    throw Exhausted();
}

uint32_t &Diagrams::slotOf(const Node &wanted) {
  for (size_t position = hashOf(wanted.bit, wanted.ifSet.edge, wanted.ifClear.edge);; ++position) {
    uint32_t &slot = slots_[position & (slots_.size() - 1)];
    const Node &found = nodes_[slot];
    if (slot == 0 ||
        (found.bit == wanted.bit && found.ifSet == wanted.ifSet && found.ifClear == wanted.ifClear))
      return slot;
  }
}

Diagram Diagrams::node(uint32_t bit, Diagram ifSet, Diagram ifClear) {
  if (ifSet == ifClear)
    return ifSet;
  if (isComplement(ifClear))
    return ~node(bit, ~ifSet, ~ifClear);
  if (2 * nodes_.size() > slots_.size()) {
    slots_.assign(4 * slots_.size(), 0);
    recent_.assign(std::min(slots_.size() / 2, mostRemembered), {});
    for (uint32_t index = 1; index < nodes_.size(); ++index)
      slotOf(nodes_[index]) = index;
  }
  uint32_t &slot = slotOf({bit, ifSet, ifClear});
  if (slot == 0) {
    slot = nodes_.size();
    nodes_.push_back({bit, ifSet, ifClear});
  }
  return {2 * slot};
}

Diagram Diagrams::given(Diagram function, uint32_t bit, bool isSet) const {
  const Node &top = nodes_[function.edge / 2];
  return top.bit != bit ? function : Diagram{(isSet ? top.ifSet : top.ifClear).edge ^ (function.edge & 1)};
}

Diagram Diagrams::choose(Diagram condition, Diagram ifTrue, Diagram ifFalse) {
  if (isComplement(condition))
    return choose(~condition, ifFalse, ifTrue);
  if (condition == never)
    return ifFalse;
  ifTrue = ifTrue == condition ? always : ifTrue == ~condition ? never : ifTrue;
  ifFalse = ifFalse == condition ? never : ifFalse == ~condition ? always : ifFalse;
  if (ifTrue == ifFalse)
    return ifTrue;
  if (isComplement(ifFalse))
    return ~choose(condition, ~ifTrue, ~ifFalse);
  if (ifTrue == always && ifFalse == never)
    return condition;
  const size_t hash = hashOf(condition.edge, ifTrue.edge, ifFalse.edge);
  if (const Choice &known = recent_[hash & (recent_.size() - 1)];
      known.condition == condition && known.ifTrue == ifTrue && known.ifFalse == ifFalse)
    return known.result;
  spend();
  const uint32_t top =
      std::min({nodes_[condition.edge / 2].bit, nodes_[ifTrue.edge / 2].bit, nodes_[ifFalse.edge / 2].bit});
  const auto half = [&](bool isSet) {
    return choose(given(condition, top, isSet), given(ifTrue, top, isSet), given(ifFalse, top, isSet));
  };
  const Diagram ifSet = half(true), result = node(top, ifSet, half(false));
  recent_[hash & (recent_.size() - 1)] = {condition, ifTrue, ifFalse, result};
  return result;
}

std::vector<uint32_t> Diagrams::satisfy(Diagram function) const {
  std::vector<uint32_t> bits;
  while (function != always) {
    const uint32_t top = nodes_[function.edge / 2].bit;
    const bool isSet = given(function, top, false) == never;
    if (isSet)
      bits.push_back(top);
    function = given(function, top, isSet);
  }
  return bits;
}

} // namespace pleat::prove

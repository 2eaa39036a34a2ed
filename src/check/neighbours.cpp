#include "check/neighbours.h"

#include <algorithm>

namespace pleat::check {
namespace {

class Neighbours : Versions {
public:
  explicit Neighbours(const Versions &versions) : Versions(versions) {}

  void run(bool ignoresHazards) const {
    Place previous;
    for (const BlockId block : laidOut.order) {
      bool areLanesOff = false;
      for (Place place{block}; place.position < laidOut[block].code.count; ++place.position) {
        const Node &node = laidOut[finalAt(place)];
        if (node.op == Op::Unwind)
          continue;
        if (previous.block) {
          checkSlot(previous, &node, previous.block == block);
          if (!ignoresHazards)
            checkHazards(laidOut[finalAt(previous)], place);
        }
        checkRegisterRule(place);
        areLanesOff = checkLanes(place, areLanesOff);
        previous = place;
      }
      if (areLanesOff)
        fail(previous, "its block ends with lanes switched off");
    }
    if (previous.block)
      checkSlot(previous, nullptr, false);
  }

private:
  /// `next` is null at the end of the function. The rest of the checker relies on delay slots being idle.
  void checkSlot(Place place, const Node *next, bool isInSameBlock) const {
    const Node &node = laidOut[finalAt(place)];
    if (isFormThat(node, Form::HasDelaySlot) && (!isInSameBlock || next->op != machine.nop))
      fail(place, "its delay slot holds no no-op");
    if (isFormThat(node, Form::HasForbiddenSlot) &&
        (!next || isGeneric(next->op) || isFormThat(*next, Form::Jumps | Form::Branches | Form::Calls)))
      fail(place, "its forbidden slot may hold a jump");
  }

  void checkHazards(const Node &earlier, Place place) const {
    if (isGeneric(earlier.op))
      return;
    const Form &form = target.form(earlier.op);
    const auto written = earlier.operands.of(laidOut.values).first(form.outputCount),
               operands = laidOut.operands(finalAt(place));
    for (const Hazard &hazard : target.hazards) {
      if (hazard.form != laidOut[finalAt(place)].op)
        continue;
      bool isTooSoon = (hazard.states & form.writes) != 0;
      for (size_t slot = 0; slot < operands.size(); ++slot)
        isTooSoon |= (hazard.slots >> slot & 1) != 0 && std::ranges::count(written, operands[slot]) != 0;
      if (isTooSoon)
        fail(place, "it may not yet read what the instruction before it writes");
    }
  }

  void checkRegisterRule(Place place) const {
    const Op op = laidOut[finalAt(place)].op;
    if (isGeneric(op) || target.form(op).registers < Form::Registers::Distinct)
      return;
    const auto encodingAt = [&](unsigned slot) {
      return target.info(laidOut.operand(finalAt(place), slot).asRegister()).encoding;
    };
    if (encodingAt(0) == encodingAt(1) ||
        (target.form(op).registers == Form::Registers::Ascending && encodingAt(0) > encodingAt(1)))
      fail(place, "with these two registers it encodes another instruction");
  }

  /// The writers of the lane mask switch lanes off and on in turn. Returns whether they are off afterwards.
  bool checkLanes(Place place, bool areLanesOff) const {
    const Op op = laidOut[finalAt(place)].op;
    if (!isGeneric(op) && (target.form(op).writes & machine.laneMask) != 0)
      return !areLanesOff;
    if (areLanesOff && op != machine.nop &&
        (isGeneric(op) || (target.form(op).reads & machine.laneMask) == 0))
      fail(place, "it runs while lanes are switched off");
    return areLanesOff;
  }
};

} // namespace

void checkNeighbours(const Versions &versions, bool ignoresHazards) {
  Neighbours(versions).run(ignoresHazards);
}

} // namespace pleat::check

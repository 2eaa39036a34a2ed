// Takes laid-out code. Where an instruction must not follow the one before it, a later one that depends on
// neither moves up between them, or failing that one that does nothing. A jump parts any two by itself.
#include "finish/passes.h"
#include "ir/error.h"
#include "target/instructions.h"

#include <algorithm>

namespace pleat {
namespace {

constexpr size_t lookAhead = 8;

/// What an instruction reads and writes.
struct Footprint {
  RegisterSet reads, writes;
  StateSet readStates = 0, writtenStates = 0;
  bool loads = false, stores = false;
  bool isFixed = true; ///< Nothing may pass it.

  bool mayPass(const Footprint &other) const {
    return ((writes & (other.reads | other.writes)) | (reads & other.writes)).empty() &&
           (writtenStates & (other.readStates | other.writtenStates)) == 0 &&
           (readStates & other.writtenStates) == 0 && !(stores && (other.loads || other.stores)) &&
           !(loads && other.stores);
  }
};

class HazardFilling final : public Pass {
public:
  using Pass::Pass;

  void run() override {
    if (target_.hazards.empty() || options_.ignoresHazards)
      return;
    Value previous;
    for (const BlockId block : function_.order) {
      code_.assign(function_.code(block).begin(), function_.code(block).end());
      for (size_t position = 0; position < code_.size(); ++position) {
        if (isGeneric(function_[code_[position]].op))
          continue;
        if (previous && clashes(previous, code_[position]))
          fill(previous, position);
        previous = code_[position];
      }
      function_[block].code = {static_cast<uint32_t>(function_.schedule.size()),
                               static_cast<uint32_t>(code_.size())};
      function_.schedule.insert(function_.schedule.end(), code_.begin(), code_.end());
    }
  }

private:
  Footprint footprintOf(Value node) const {
    if (isGeneric(function_[node].op))
      return {};
    const Form &form = target_.form(function_[node].op);
    Footprint footprint{.readStates = form.reads,
                        .writtenStates = form.writes,
                        .loads = form.is(Form::Loads),
                        .stores = form.is(Form::Stores),
                        .isFixed = form.is(Form::HasEffects | Form::Calls | Form::Jumps | Form::Branches)};
    for (unsigned slot = 0; slot < form.slots.count; ++slot)
      if (const Value operand = function_.operand(node, slot); operand.isRegister())
        (slot < form.outputCount ? footprint.writes : footprint.reads).insert(operand.asRegister());
    return footprint;
  }

  bool clashes(Value earlier, Value later) const {
    const Footprint written = footprintOf(earlier);
    for (const Hazard &hazard : target_.hazards) {
      if (hazard.form != function_[later].op)
        continue;
      if ((hazard.states & written.writtenStates) != 0)
        return true;
      for (uint32_t slots = hazard.slots; slots != 0; slots &= slots - 1)
        if (const Value input = function_.operand(later, std::countr_zero(slots));
            input.isRegister() && written.writes.contains(input.asRegister()))
          return true;
    }
    return false;
  }

  /// An increment of a register may pass an access that has it as its base, and makes up for that in its
  /// displacement. This gives the new one.
  std::optional<int32_t> displacementAfter(Value increment, Value access) const {
    const Form &adding = target_.form(function_[increment].op), &form = target_.form(function_[access].op);
    const auto operands = function_.operands(increment), others = function_.operands(access);
    if (!adding.adds || adding.writes != 0 || adding.zeroFrom != 0 || operands.size() != 3 ||
        operands[0] != operands[1] || function_.typeOf(increment) != target_.machine().pointer ||
        !operands[2].isNode() || !function_.isConstant(operands[2]) || form.addressSlot == noIndex ||
        others[form.addressSlot + anchorSlot] || others[form.addressSlot + baseSlot] != operands[0] ||
        std::ranges::count(others, operands[0]) != 1)
      return std::nullopt;
    const int64_t displacement = function_[access].offset() - function_[operands[2]].immediate;
    return holdsDisplacement(target_, function_[access].op, displacement)
               ? std::optional<int32_t>(displacement)
               : std::nullopt;
  }

  /// Whether the instruction at `from` can move up to `to`. Accesses keep their order, as they may be
  /// volatile.
  bool mayMove(size_t from, size_t to) const {
    const Footprint moved = footprintOf(code_[from]);
    const StateSet mask = target_.machine().laneMask;
    return ((moved.readStates | moved.writtenStates) & mask) == 0 &&
           std::all_of(&code_[to], &code_[from], [&](Value passed) {
             const Footprint other = footprintOf(passed);
             return (moved.mayPass(other) && !(moved.loads && other.loads)) ||
                    displacementAfter(code_[from], passed);
           });
  }

  void fill(Value previous, size_t position) {
    const auto place = code_.begin() + static_cast<ptrdiff_t>(position);
    for (size_t next = position + 1;
         options_.optimizes() && next < std::min(code_.size(), position + lookAhead) &&
         !footprintOf(code_[next]).isFixed && !footprintOf(*place).isFixed;
         ++next) {
      if (mayMove(next, position) && !clashes(previous, code_[next]) && !clashes(code_[next], *place)) {
        const auto moved = code_.begin() + static_cast<ptrdiff_t>(next);
        for (const Value passed : std::span(place, moved))
          if (const std::optional<int32_t> displacement = displacementAfter(*moved, passed))
            function_[passed].immediate = Node::pack(function_[passed].index(), *displacement);
        std::rotate(place, moved, moved + 1);
        return;
      }
    }
    if (target_.machine().nop == noForm)
      throw CompileError("no instruction does nothing, so a hazard cannot be avoided");
    code_.insert(place, createInstruction(target_, function_, target_.machine().nop, Register::None, {}));
  }

  std::vector<Value> code_;
};

} // namespace

std::unique_ptr<Pass> createHazardFilling(PassContext &context) {
  return std::make_unique<HazardFilling>(context);
}

} // namespace pleat

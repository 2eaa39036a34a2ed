// Separates neighbouring instructions where the description has a Hazard: the second may not read what the
// first has just written. A later instruction that can be reordered moves up between them or, failing that, a
// no-op goes there. Only neighbours in memory count, since a taken jump is delay enough.
//
//   v1 = add v2, v3                    v1 = add v2, v3
//   store v1, [r0]          ==>        r4 = add r4, 1
//   r4 = add r4, 1                     store v1, [r0]
#include "finish/passes.h"
#include "ir/block_editor.h"
#include "ir/error.h"
#include "target/effects.h"
#include "target/instructions.h"

#include <algorithm>

namespace pleat {
namespace {

/// How far a filler is looked for, in instructions.
constexpr size_t lookAhead = 8;

class HazardFilling final : public Pass {
public:
  using Pass::Pass;

  void run() override {
    if (target_.hazards.empty() || options_.ignoresHazards)
      return;
    editor_.discard();
    Value previous;
    for (const BlockId block : function_.order) {
      editor_.open(block);
      code_ = reorderableCode(function_, block);
      for (size_t position = 0; position < code_.size(); ++position) {
        if (isGeneric(function_[code_[position]].op))
          continue;
        if (previous && clashes(previous, code_[position]) && !moveUpFiller(previous, position))
          editor_.insert(position, createNop());
        previous = code_[position];
      }
      editor_.commit();
    }
  }

private:
  /// Whether `later` must not come straight after `earlier`.
  bool clashes(Value earlier, Value later) const {
    for (const Hazard &hazard : target_.hazards) {
      if (hazard.form != function_[later].op)
        continue;
      if ((hazard.states & query_.statesOf(earlier).writes) != 0)
        return true;
      for (uint32_t slots = hazard.slots; slots != 0; slots &= slots - 1)
        if (const Value input = function_.operand(later, std::countr_zero(slots));
            input.isRegister() && query_.registersOf(earlier).writes.contains(input.asRegister()))
          return true;
    }
    return false;
  }

  /// An increment of a register may move above an access that has the register as its base, if the access's
  /// displacement makes up for it. Returns that displacement, or nothing if this is not such a pair.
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

  /// Whether the instruction at `from` can move up to `to`. Accesses to memory keep their order.
  bool mayMove(size_t from, size_t to) const {
    const Value moved = code_[from];
    const Footprint<StateSet> states = query_.statesOf(moved);
    const auto accessesMemory = [&](Value node) {
      return query_.effectsOf(node).any(Effects::AccessesMemory);
    };
    return ((states.reads | states.writes) & target_.machine().laneMask) == 0 &&
           std::all_of(&code_[to], &code_[from], [&](Value passed) {
             return (!(accessesMemory(moved) && accessesMemory(passed)) &&
                     query_.mayReorder(passed, moved)) ||
                    displacementAfter(moved, passed);
           });
  }

  /// Tries to move a later instruction up between `previous` and the one at `position`.
  bool moveUpFiller(Value previous, size_t position) {
    const auto isBarrier = [&](size_t index) {
      return query_.effectsOf(code_[index]).any(Effects::Opaque | Effects::Terminates);
    };
    if (!options_.optimizes() || isBarrier(position))
      return false;
    for (size_t next = position + 1; next < std::min(code_.size(), position + lookAhead) && !isBarrier(next);
         ++next) {
      const Value filler = code_[next];
      if (!mayMove(next, position) || clashes(previous, filler) || clashes(filler, code_[position]))
        continue;
      const std::span<Value> stretch = code_.subspan(position, next - position + 1);
      for (const Value passed : stretch.first(stretch.size() - 1))
        if (const std::optional<int32_t> displacement = displacementAfter(filler, passed))
          setDisplacement(function_[passed], *displacement);
      std::ranges::rotate(stretch, stretch.end() - 1);
      return true;
    }
    return false;
  }

  Value createNop() {
    if (target_.machine().nop == noForm)
      throw CompileError("no instruction does nothing, so a hazard cannot be avoided");
    return createInstruction(target_, function_, target_.machine().nop, Register::None, {});
  }

  const EffectsQuery query_{target_, module_, function_};
  BlockEditor editor_{function_};
  std::span<Value> code_; ///< Of the block at hand.
};

} // namespace

std::unique_ptr<Pass> createHazardFilling(PassContext &context) {
  return std::make_unique<HazardFilling>(context);
}

} // namespace pleat

// Replaces two selected instructions of a block by one, as the fusion table allows. It runs on values, where
// no choice of registers stands in the way.
//
//   %a = LOAD [%p]
//   %b = LOAD [%p + 8]                 %a, %b, %q = LOAD_PAIR_AND_ADVANCE %p, 16
//   %q = ADD %p, 16           ->       %d = SUB_AND_COMPARE %a, %b
//   %d = SUB %a, %b
//   COMPARE %a, %b
//
// A forward walk of each block makes the pairs, and joins comparisons with arithmetic. Then each addition of
// a constant to a base looks for an access that can write it back. Blocks are taken from the last to the
// first, so that it is known whether the old base is needed later.
#include "ir/block_editor.h"
#include "select/passes.h"
#include "target/fusions.h"
#include "target/instructions.h"

#include <llvm/ADT/SmallVector.h>

#include <algorithm>

namespace pleat {
namespace {

/// How far apart, in instructions, the two parts may be. Moving an access lengthens a live range.
constexpr size_t maxPairDistance = 24, maxComparisonDistance = 8, maxWriteBackDistance = 96;

class InstructionFusion final : public Pass {
public:
  using Pass::Pass;

  void run() override {
    if (target_.fusions.empty())
      return;
    flow_.update(function_);
    laterUsers_.assign(function_.nodes.size(), BlockId());
    for (const BlockId block : function_.order | std::views::reverse)
      fuseBlock(block);
    editor_.commit();
  }

private:
  /// An access whose address is a base or a stack object, plus a constant. A stepped base counts as the old
  /// one.
  struct Place {
    size_t position;
    Value base;
    StackObjectId object;
    int64_t offset;
    uint32_t bytes;
  };
  /// An access through the old or the new value of a base that is stepped.
  struct Neighbour {
    size_t position;
    int64_t offset; ///< From the old value.
  };

  const Form &formAt(size_t position) const { return target_.form(function_[code_[position]].op); }
  bool isFusible(size_t position) const {
    const Node &node = function_[code_[position]];
    return code_[position] && !isGeneric(node.op) && !target_.form(node.op).fusions.empty() &&
           node.flags == 0;
  }
  static uint64_t bitOf(Value value) { return uint64_t{1} << value.index % 64; }

  void fuseBlock(BlockId block) {
    block_ = block;
    editor_.open(block);
    code_ = reorderableCode(function_, block);
    unpaired_.clear();
    steps_.clear();
    bases_ = 0;
    for (size_t position = 0; position < code_.size(); ++position) {
      if (!isFusible(position))
        continue;
      const Form &form = formAt(position);
      if (form.addressSlot != noIndex)
        findPair(position, form);
      else if (form.outputCount == 0)
        findArithmetic(position);
      else if (form.slots.count == 3)
        steps_.push_back(position);
    }
    if (bases_ != 0)
      for (const size_t position : steps_)
        findWriteBack(position);
    for (size_t position = 0; position < code_.size(); ++position) {
      if (code_[position])
        noteUses(function_.operands(code_[position]));
      else
        editor_.remove(position);
    }
    for (const EdgeId edge : function_.successors(block))
      noteUses(function_.arguments(edge));
  }

  void noteUses(std::span<const Value> values) {
    for (const Value value : values)
      if (value.index < laterUsers_.size())
        laterUsers_[value] = block_;
  }

  /// Puts the fused instruction at `kept`. Its outputs keep their ids: the first becomes the instruction.
  void install(Value fused, size_t kept, size_t dropped) {
    function_[fused].block = block_;
    const auto outputs = function_.operands(fused).first(target_.form(function_[fused].op).outputCount);
    for (const Value output : outputs) {
      const Type type = function_.typeOf(output);
      function_[output] = output == outputs[0] ? function_[fused] : Node{.op = Op::Result, .block = block_};
      function_[output].type = type;
    }
    code_[dropped] = {};
    code_[kept] = outputs.empty() ? fused : outputs[0];
  }

  //===--- Pairs ---===//

  void findPair(size_t position, const Form &form) {
    const auto address = function_.operands(code_[position]).subspan(form.addressSlot);
    const MemoryFootprint memory = query_.memoryOf(code_[position]);
    if (address[indexSlot] || (address[anchorSlot] && !memory.stackObject))
      return;
    Place place{position, address[baseSlot], memory.stackObject, memory.offset, memory.bytes};
    bases_ |= bitOf(place.base);
    if (const int64_t step = place.base.isNode() ? stepOf(place.base) : 0; step != 0) {
      place.base = function_.operand(place.base, 1);
      place.offset += step;
    }
    for (auto other = unpaired_.end(); other != unpaired_.begin();) {
      if (position - (--other)->position > maxPairDistance)
        break;
      if (other->base == place.base && other->object == place.object && other->bytes == place.bytes &&
          std::abs(other->offset - place.offset) == place.bytes && makePair(*other, place)) {
        unpaired_.erase(other);
        return;
      }
    }
    unpaired_.push_back(place);
  }

  /// Loads go up and stores go down, if they can. The one that is to move takes the other's base.
  bool makePair(const Place &first, const Place &second) {
    const bool loads = formAt(first.position).is(Form::Loads);
    const Place &staying = loads ? first : second, &moving = loads ? second : first;
    const auto [ownBase, ownDisplacement] = addressAt(moving.position);
    if (const auto [base, displacement] = addressAt(staying.position); base != ownBase)
      rebase(moving.position, base, displacement + moving.offset - staying.offset);
    if (joinNeighbours(first, second))
      return true;
    rebase(moving.position, ownBase, ownDisplacement);
    return false;
  }

  bool joinNeighbours(const Place &first, const Place &second) {
    const bool ascends = first.offset < second.offset;
    const Value fused = fuse(target_, function_, code_[(ascends ? first : second).position],
                             code_[(ascends ? second : first).position]);
    if (!fused)
      return false;
    const Form &form = target_.form(function_[fused].op);
    const auto place = meetingPlace(query_, code_, first.position, second.position, form.is(Form::Loads));
    if (!place || (first.object && !alignFor(function_.stackObjects[first.object], form)))
      return false;
    install(fused, *place, first.position + second.position - *place);
    return true;
  }

  /// The pair's displacement may have to be a multiple of something, and so must the object's own offset.
  bool alignFor(StackObject &object, const Form &form) const {
    const uint32_t unit = std::max<uint32_t>(addressModeOf(target_, form).multipleOf, 1);
    if (object.kind == StackObject::Kind::Incoming || object.kind == StackObject::Kind::Outgoing)
      return object.offset % unit == 0;
    if (target_.machine().stackAlignment % unit != 0)
      return false;
    object.alignment = std::max(object.alignment, unit);
    return true;
  }

  //===--- Comparisons ---===//

  void findArithmetic(size_t position) {
    const size_t end = std::min(code_.size(), position + maxComparisonDistance + 1);
    for (const Fusion &fusion : fusionsOf(target_, function_[code_[position]].op))
      for (size_t other = position - std::min(position, maxComparisonDistance); other < end; ++other) {
        if (function_[code_[other]].op != fusion.parts[1].form || !isFusible(other))
          continue;
        const Value fused = fuse(target_, function_, code_[position], code_[other]);
        if (const auto place = fused ? meetingPlace(query_, code_, std::min(position, other),
                                                    std::max(position, other), position < other)
                                     : std::nullopt)
          return install(fused, *place, position + other - *place);
      }
  }

  //===--- Write-back ---===//

  /// What the instruction adds to its first input, if it can be part of a write-back. Otherwise 0.
  int64_t stepOf(Value instruction) const {
    const Op op = function_[instruction].op;
    if (isGeneric(op) || function_[instruction].operands.count != 3 || target_.form(op).outputCount != 1)
      return 0;
    const Value amount = function_.operand(instruction, 2);
    if (!amount.isNode() || !function_.isConstant(amount))
      return 0;
    for (const Fusion &fusion : fusionsOf(target_, op))
      if (fusion.kind == Fusion::Kind::WriteBack)
        return fusion.parts[fusion.parts[0].form == op ? 0 : 1].negates ? -function_[amount].immediate
                                                                        : function_[amount].immediate;
    return 0;
  }

  /// A guess. If it is wrong, a copy takes the place of the addition.
  bool outlivesBlock(Value value) const {
    const LoopId loop = flow_.loopOf(block_);
    return (loop && !flow_.contains(loop, function_[value].block)) ||
           (laterUsers_[value] && flow_.dominates(block_, laterUsers_[value])) ||
           std::ranges::any_of(function_[block_].successors.of(function_.edges), [&](const Edge &edge) {
             return std::ranges::count(edge.arguments.of(function_.values), value) != 0;
           });
  }

  /// The instruction's form, or another of its modes, that holds the displacement. Else noForm.
  Op formHolding(size_t position, int64_t displacement) const {
    const Op op = function_[code_[position]].op;
    if (holdsDisplacement(target_, op, displacement))
      return op;
    return findOtherMode(target_, op, function_.attributes.features, [&](Op other) {
      return !addressModeOf(target_, other).needsIndex && holdsDisplacement(target_, other, displacement);
    });
  }

  std::pair<Value, int64_t> addressAt(size_t position) const {
    const Value access = code_[position];
    return {function_.operand(access, formAt(position).addressSlot + baseSlot), function_[access].offset()};
  }
  void rebase(size_t position, Value base, int64_t displacement) {
    function_.operands(code_[position])[formAt(position).addressSlot + baseSlot] = base;
    setDisplacement(function_[code_[position]], static_cast<int32_t>(displacement));
  }

  /// Fills neighbours_ with the accesses that could take either value as their base. Returns the positions
  /// between which the old value may turn into the new, as far as their other users go.
  std::pair<size_t, size_t> surveyUsers(size_t step, Value old, int64_t amount) {
    const Value stepped = code_[step];
    size_t first = step - std::min(step, maxWriteBackDistance), end = code_.size();
    neighbours_.clear();
    for (size_t position = first; position < code_.size(); ++position) {
      if (!code_[position] || position == step)
        continue;
      const auto operands = function_.operands(code_[position]);
      const auto olds = std::ranges::count(operands, old), news = std::ranges::count(operands, stepped);
      if (olds + news == 0)
        continue;
      const Node &node = function_[code_[position]];
      const unsigned slot = isGeneric(node.op) ? noIndex : target_.form(node.op).addressSlot;
      if (olds + news == 1 && slot != noIndex && operands[slot + baseSlot] == (olds != 0 ? old : stepped) &&
          !operands[slot + indexSlot] && !operands[slot + anchorSlot]) {
        neighbours_.push_back({position, node.offset() + news * amount});
        continue;
      }
      if (olds != 0)
        first = position + 1;
      if (news != 0)
        end = std::min(end, position);
    }
    return {first, end};
  }

  /// The accesses before the chosen one go through the old value, and those after it through the new. So the
  /// two values can share a register.
  void findWriteBack(size_t step) {
    if (!isFusible(step) || code_.size() - step > maxWriteBackDistance)
      return;
    const Value stepped = code_[step], old = function_.operand(stepped, 1);
    const int64_t amount =
        old.isNode() && (bases_ & (bitOf(old) | bitOf(stepped))) != 0 ? stepOf(stepped) : 0;
    if (amount == 0 || outlivesBlock(old))
      return;
    const auto [first, end] = surveyUsers(step, old, amount);
    for (const Neighbour &chosen : neighbours_ | std::views::reverse) {
      const auto displacementOf = [&](const Neighbour &each) {
        return each.position < chosen.position ? each.offset : each.offset - amount;
      };
      if (chosen.position < first || chosen.position >= end || !isFusible(chosen.position) ||
          (chosen.offset != 0 && chosen.offset != amount) ||
          std::ranges::any_of(
              neighbours_,
              [&](const Neighbour &each) {
                return &each != &chosen && formHolding(each.position, displacementOf(each)) == noForm;
              }))
        continue;
      const Value fused = fuseWithStep(chosen, stepped, old);
      if (!fused)
        continue;
      for (const Neighbour &each : neighbours_) {
        if (&each == &chosen)
          continue;
        function_[code_[each.position]].op = formHolding(each.position, displacementOf(each));
        rebase(each.position, each.position < chosen.position ? old : stepped, displacementOf(each));
      }
      return install(fused, chosen.position, step);
    }
  }

  Value fuseWithStep(const Neighbour &chosen, Value stepped, Value old) {
    const Value access = code_[chosen.position];
    const auto [base, displacement] = addressAt(chosen.position);
    const bool stepsFirst = chosen.offset != 0;
    rebase(chosen.position, stepsFirst ? stepped : old, 0);
    const Value fused =
        fuse(target_, function_, stepsFirst ? stepped : access, stepsFirst ? access : stepped);
    rebase(chosen.position, base, displacement);
    return fused;
  }

  const EffectsQuery query_{target_, module_, function_, EffectsQuery::AliasClassUse::Ignore};
  BlockEditor editor_{function_};
  IdVector<Value, BlockId> laterUsers_; ///< The first block after the current one that uses each value.
  BlockId block_;
  std::span<Value> code_; ///< With none where an instruction has gone.
  uint64_t bases_ = 0;    ///< A filter for the values that are the bases of the block's accesses.
  std::vector<Place> unpaired_;
  std::vector<size_t> steps_;
  std::vector<Neighbour> neighbours_;
};

} // namespace

std::unique_ptr<Pass> createInstructionFusion(PassContext &context) {
  return std::make_unique<InstructionFusion>(context);
}

} // namespace pleat

// Turns two nearby spills, or two reloads, into one paired access. The frame is not laid out yet, so the two
// slots become the halves of one. The most frequent blocks get to choose a slot's partner first.
//
//   store r0, [spill0]
//   store r1, [spill1]                 store r0, r1, [spill0]
//   call @f                   ==>      call @f
//   r2 = load [spill1]                 r2 = load [spill0 + 8]
#include "finish/passes.h"
#include "ir/block_editor.h"
#include "ir/function_debug_info.h"
#include "target/fusions.h"

#include <algorithm>

namespace pleat {
namespace {

/// In instructions.
constexpr size_t maxSpillDistance = 12;

class SpillPairing final : public Pass {
public:
  using Pass::Pass;

  void run() override {
    if (target_.fusions.empty() ||
        std::ranges::count(function_.stackObjects, StackObject::Kind::Spill, &StackObject::kind) < 2)
      return;
    flow_.update(function_);
    lowerHalves_.assign(function_.stackObjects.size(), StackObjectId());
    blocks_ = function_.order;
    std::ranges::sort(blocks_, {}, [&](BlockId block) { return std::pair(-flow_.frequency(block), block); });
    for (const BlockId block : blocks_)
      pairIn(block);
    editor_.commit();
    for (Node &node : function_.nodes)
      if (node.op == Op::StackAddress)
        relocate(node);
  }

private:
  /// Leads the address of a slot that has become an upper half to the whole.
  void relocate(Node &address) const {
    const StackObjectId slot(address.index());
    if (const StackObjectId whole = lowerHalves_[slot])
      address.immediate =
          Node::pack(whole.index, address.offset() + static_cast<int32_t>(function_.stackObjects[slot].size));
  }

  void relocateAt(size_t position) {
    const Node &node = function_[code_[position]];
    if (!code_[position] || isGeneric(node.op) || target_.form(node.op).addressSlot == noIndex)
      return;
    const Value anchor = function_.operand(code_[position], target_.form(node.op).addressSlot + anchorSlot);
    if (anchor && function_[anchor].op == Op::StackAddress)
      relocate(function_[anchor]);
  }

  void pairIn(BlockId block) {
    editor_.open(block);
    code_ = reorderableCode(function_, block);
    for (size_t position = 0; position < code_.size(); ++position) {
      relocateAt(position);
      const Node &node = function_[code_[position]];
      if (!isFormWith(node, MachineFlags::isTransfer) || isCopy(node))
        continue;
      const Op op = node.op;
      for (size_t other = position; other-- > position - std::min(position, maxSpillDistance);)
        if (const Node &earlier = function_[code_[other]];
            earlier.op == op && isFormWith(earlier, MachineFlags::isTransfer) && makePair(other, position))
          break;
    }
    for (size_t position = 0; position < code_.size(); ++position) {
      if (code_[position])
        function_[code_[position]].block = block;
      else
        editor_.remove(position);
    }
  }

  bool makePair(size_t first, size_t second) {
    const Op op = function_[code_[first]].op;
    const MemoryFootprint one = query_.memoryOf(code_[first]), other = query_.memoryOf(code_[second]);
    StackObject &slot = function_.stackObjects[one.stackObject];
    const bool areApart = one.stackObject != other.stackObject;
    if (pairFormOf(target_, op, function_.attributes.features) == noForm ||
        (areApart ? slot.size != one.bytes || function_.stackObjects[other.stackObject].size != one.bytes
                  : std::abs(one.offset - other.offset) != one.bytes))
      return false;
    const auto place = meetingPlace(query_, code_, first, second, target_.form(op).is(Form::Loads));
    if (!place)
      return false;
    if (areApart) {
      lowerHalves_[other.stackObject] = one.stackObject;
      slot.size *= 2;
      if (function_.debugInfo)
        function_.debugInfo->upperHalves.emplace_back(other.stackObject, one.stackObject);
      for (size_t position = second - std::min(second, maxSpillDistance); position <= second; ++position)
        relocateAt(position);
    }
    const bool ascends = areApart || one.offset < other.offset;
    const Value fused =
        fuse(target_, function_, code_[ascends ? first : second], code_[ascends ? second : first]);
    if (!fused)
      return false;
    if (function_.debugInfo)
      for (const size_t position : {first, second})
        function_.debugInfo->pairedTransfers.emplace_back(code_[position], fused);
    code_[first] = code_[second] = {};
    code_[*place] = fused;
    return true;
  }

  const EffectsQuery query_{target_, module_, function_, EffectsQuery::AliasClassUse::Ignore};
  BlockEditor editor_{function_};
  std::vector<BlockId> blocks_;
  std::span<Value> code_; ///< Of the block at hand, with none where an instruction has gone.
  /// For a slot that has become an upper half: the slot that has grown to hold it.
  IdVector<StackObjectId, StackObjectId> lowerHalves_;
};

} // namespace

std::unique_ptr<Pass> createSpillPairing(PassContext &context) {
  return std::make_unique<SpillPairing>(context);
}

} // namespace pleat

#include "finish/shrink_wrap.h"

#include "ir/block_editor.h"

#include <algorithm>
#include <ranges>

namespace pleat {
namespace {

constexpr size_t maxExits = 2;
constexpr unsigned maxAttempts = 4;
/// A prologue that runs nearly always is not worth another epilogue.
constexpr float maxFrequency = 0.9F;

} // namespace

/// Whether the prologue can go in this block, and is worth moving there. Leaves the frame's exits in exits_.
bool ShrinkWrapper::isSuitable(BlockId candidate) {
  exits_.clear();
  const uint32_t start = flow_.position(candidate);
  for (const BlockId block : function_.order | std::views::drop(start))
    for (const EdgeId edge : function_.successors(block)) {
      const BlockId to = function_[edge].to;
      if (flow_.position(to) <= start)
        return false;
      if (!flow_.dominates(candidate, block) || flow_.dominates(candidate, to) ||
          std::ranges::count(exits_, to) != 0)
        continue;
      if (exits_.size() == maxExits)
        return false;
      exits_.push_back(to);
    }
  return exits_.empty() || flow_.frequency(candidate) < maxFrequency;
}

BlockId ShrinkWrapper::choosePrologueBlock(std::span<const BlockId> framed) {
  const BlockId entry = function_.order.front();
  BlockId candidate;
  for (const BlockId block : framed) {
    if (!candidate)
      candidate = block;
    while (!flow_.dominates(candidate, block))
      candidate = flow_.dominator(candidate);
  }
  for (unsigned attempt = 0; candidate && candidate != entry && attempt < maxAttempts; ++attempt) {
    while (flow_.loopOf(candidate))
      candidate = flow_.dominator(candidate);
    if (candidate == entry)
      break;
    if (isSuitable(candidate))
      return candidate;
    candidate = flow_.dominator(candidate);
  }
  exits_.clear();
  return candidate ? entry : BlockId();
}

void ShrinkWrapper::addExits(BlockId prologueBlock, llvm::function_ref<void(BlockId)> addEpilogue) {
  for (const BlockId exit : exits_) {
    const BlockId block = addJumpBlock(function_, exit);
    addEpilogue(block);
    for (const ControlFlow::Predecessor &from : flow_.predecessors(exit))
      if (flow_.dominates(prologueBlock, from.block))
        function_[from.edge].to = block;
  }
}

} // namespace pleat

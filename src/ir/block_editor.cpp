#include "ir/block_editor.h"

#include <algorithm>
#include <tuple>

namespace pleat {

void BlockEditor::applyAll() {
  for (auto first = edits_.begin(); first != edits_.end();) {
    const auto last =
        std::find_if(first, edits_.end(), [&](const Edit &edit) { return edit.block != first->block; });
    apply({first, last});
    first = last;
  }
  edits_.clear();
}

/// Applies the edits of one block.
void BlockEditor::apply(std::span<Edit> edits) {
  const auto precedes = [](const Edit &left, const Edit &right) {
    return std::tie(left.position, left.kind, left.sequence) <
           std::tie(right.position, right.kind, right.sequence);
  };
  if (!std::ranges::is_sorted(edits, precedes))
    std::ranges::sort(edits, precedes);

  // Code that may grow moves to the end of the pool. Other code is compacted in place.
  std::vector<Value> &pool = function_.schedule;
  Range &code = function_[edits.front().block].code;
  const size_t insertions = std::ranges::count(edits, Kind::Insertion, &Edit::kind);
  const size_t start = insertions == 0 ? code.first : pool.size();
  if (insertions != 0)
    pool.resize(start + code.count + insertions);

  const Value *const old = pool.data() + code.first;
  Value *const first = pool.data() + start;
  Value *written = first;
  uint32_t read = 0;
  const auto keepUpTo = [&](uint32_t position) {
    written =
        written == old + read ? written + (position - read) : std::copy(old + read, old + position, written);
    read = position;
  };
  for (size_t index = 0; index < edits.size(); ++index) {
    const Edit &edit = edits[index];
    keepUpTo(edit.position);
    if (edit.kind == Kind::Replacement) {
      if (index + 1 < edits.size() && edits[index + 1].position == edit.position)
        continue;
      ++read;
    }
    if (edit.node)
      *written++ = edit.node;
  }
  keepUpTo(code.count);
  code = {static_cast<uint32_t>(start), static_cast<uint32_t>(written - first)};
}

BlockId addJumpBlock(Function &function, BlockId to) {
  const BlockId block = function.addBlock();
  setCode(function, block, std::array{function.create(Op::Jump, Type())});
  const Edge onward{to};
  function.setSuccessors(block, {&onward, 1});
  function.order.push_back(block);
  return block;
}

} // namespace pleat

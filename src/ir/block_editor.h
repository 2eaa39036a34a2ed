// Inserts, replaces and removes instructions in blocks, in any phase. Edits are only recorded until `commit`,
// so a pass can walk a block in either direction, and positions always count the code as it was:
//
//   const std::span<const Value> code = editor.open(block);    // a b c
//   editor.insert(1, x);
//   editor.remove(1);
//   editor.insert(3, y);
//   editor.commit();                                           // a x c y
//
// A block with no edits costs nothing, and one with no insertions is changed where it lies. A pass that makes
// new blocks and edges as it goes streams the function through a Builder instead.
#pragma once

#include "ir/function.h"

namespace pleat {

class BlockEditor {
public:
  explicit BlockEditor(Function &function) : function_(function) {}

  /// Directs the following edits to the block, and returns its code. The span lasts until something is
  /// committed or built. One batch may edit many blocks, but must not come back to one that it has left.
  std::span<const Value> open(BlockId block) {
    block_ = block;
    cursor_ = 0;
    return function_.code(block);
  }

  /// Puts the node before the instruction at `position`, or at the end if that is the size of the code. Nodes
  /// inserted at one position keep the order of the calls.
  void insert(size_t position, Value node) {
    function_[node].block = block_;
    record(position, Kind::Insertion, node);
  }
  /// Of several replacements and removals at one position, the last one counts.
  void replace(size_t position, Value node) {
    function_[node].block = block_;
    record(position, Kind::Replacement, node);
  }
  void remove(size_t position) { record(position, Kind::Replacement, Value()); }

  /// Sets the position at which `add` inserts, for code that need not know where it goes. It starts at 0.
  void seek(size_t position) { cursor_ = position; }
  void add(Value node) { insert(cursor_, node); }

  /// Applies all recorded edits.
  void commit() {
    if (!edits_.empty())
      applyAll();
  }
  /// Forgets all recorded edits. A pass that may throw in mid-batch starts with this.
  void discard() { edits_.clear(); }

private:
  enum class Kind : uint8_t { Insertion, Replacement };
  struct Edit {
    BlockId block;
    uint32_t position;
    uint32_t sequence; ///< Keeps the order of the calls through an unstable sort, which allocates nothing.
    Value node;        ///< None for a removal.
    Kind kind;
  };

  void record(size_t position, Kind kind, Value node) {
    assert(position + (kind == Kind::Insertion ? 0 : 1) <= function_[block_].code.count);
    edits_.push_back(
        {block_, static_cast<uint32_t>(position), static_cast<uint32_t>(edits_.size()), node, kind});
  }
  void applyAll();
  void apply(std::span<Edit> edits);

  Function &function_;
  BlockId block_;
  size_t cursor_ = 0;
  std::vector<Edit> edits_;
};

/// Gives the block these instructions in place of those it had, at once. They must not lie in any block's
/// code.
template <class Nodes>
void setCode(Function &function, BlockId block, Nodes &&nodes) {
  const size_t first = function.schedule.size();
  for (const Value node : nodes) {
    function[node].block = block;
    function.schedule.push_back(node);
  }
  function[block].code = {static_cast<uint32_t>(first),
                          static_cast<uint32_t>(function.schedule.size() - first)};
}

/// Adds a block that only jumps to `to`, which has no parameters, and puts it last in the function's order.
BlockId addJumpBlock(Function &function, BlockId to);

/// The block's code, for a pass that only changes the order of its instructions.
inline std::span<Value> reorderableCode(Function &function, BlockId block) {
  return function[block].code.of(function.schedule);
}

} // namespace pleat

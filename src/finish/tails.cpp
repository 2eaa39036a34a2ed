// Lets blocks that end with the same instructions and have the same successors share those instructions.
// Blocks are visited from the last to the first, so when a block has been merged away entirely, its
// predecessors may merge too.
//
//   b1: r0 = 1                         b1: r0 = 1;  jump b4
//       call @f;  jump b3     ==>      b2: r0 = 2;  jump b4
//   b2: r0 = 2                         b4: call @f;  jump b3
//       call @f;  jump b3
#include "finish/passes.h"
#include "ir/block_editor.h"
#include "ir/function_debug_info.h"
#include "ir/hash_table.h"
#include "target/effects.h"

#include <algorithm>
#include <utility>

namespace pleat {
namespace {

/// How many instructions a shared tail must save. Sharing may cost a jump, which matters most in a loop.
constexpr unsigned minSaving = 2, minSavingWithNewJump = 4, minSavingInLoop = 6;
/// A call counts as this many instructions.
constexpr unsigned callWeight = 2;
/// Up to this frequency a block in a loop counts as outside it.
constexpr float maxColdFrequency = 0.5F;

class TailMerging final : public Pass {
public:
  using Pass::Pass;

  void run() override {
    const size_t count = function_.order.size();
    if (count < 3 || function_.attributes.keepsCallsApart)
      return;
    flow_.update(function_);
    table_.clear();
    isHot_.assign(function_.blocks.size(), false);
    for (size_t position = count; position-- > 0;) {
      const BlockId block = function_.order[position];
      isHot_[block] = flow_.loopOf(block) && flow_.frequency(block) > maxColdFrequency &&
                      !function_.attributes.optimizesForSize;
      while (mergeOnce(block)) {
      }
    }
  }

private:
  bool endsWithJump(BlockId block) const { return function_[function_.terminator(block)].op == Op::Jump; }

  std::span<const Edge> edgesOf(BlockId block) const {
    return function_[block].successors.of(function_.edges);
  }

  /// Where an edge leads, past a block that only jumps.
  BlockId destinationOf(const Edge &edge) const {
    const BlockId to = edge.to;
    return function_[to].code.count == 1 && endsWithJump(to) ? function_[function_.successors(to)[0]].to : to;
  }

  /// The library function that an operand names, or null. These are compared by name, since each call has a
  /// local symbol of its own.
  const LocalSymbol *libraryOf(const Node &node) const {
    if (node.op != Op::Reference || !node.symbol().isLocal())
      return nullptr;
    const LocalSymbol &local = function_.localSymbols[node.symbol().index()];
    return local.kind == LocalSymbol::Kind::Library ? &local : nullptr;
  }

  bool hasDescriptor(const Node &node) const {
    return !isGeneric(node.op) && target_.form(node.op).is(Form::Loads | Form::Stores);
  }

  /// The node's immediate without its memory descriptor, which does not show in the instruction's bytes.
  int64_t withoutAccess(const Node &node) const {
    return hasDescriptor(node) ? Node::pack(Access(), node.scaleLog2(), node.offset()) : node.immediate;
  }

  uint64_t mix(uint64_t hash, Value instruction) const {
    const Node &node = function_[instruction];
    hash = mixHash(mixHash(hash, static_cast<unsigned>(node.op)), withoutAccess(node));
    for (const Value operand : function_.operands(instruction))
      hash = mixHash(hash, !operand.isNode()               ? operand.index
                           : libraryOf(function_[operand]) ? 0
                                                           : function_[operand].immediate);
    return hash;
  }

  bool isSame(Value left, Value right) const {
    const Node &one = function_[left], &other = function_[right];
    if (one.op != other.op || withoutAccess(one) != withoutAccess(other) ||
        ((one.flags ^ other.flags) & ~(MachineFlags::outputPairMask | MachineFlags::isTransfer)) != 0)
      return false;
    return std::ranges::equal(function_.operands(left), function_.operands(right), [&](Value a, Value b) {
      if (a == b || !a.isNode() || !b.isNode())
        return a == b;
      const Node &first = function_[a], &second = function_[b];
      if (libraryOf(first) && libraryOf(second))
        return libraryOf(first)->name == libraryOf(second)->name && first.flags == second.flags &&
               first.offset() == second.offset();
      return areAlike(function_, a, b);
    });
  }

  /// The table's entry for blocks with these successors and these last instructions. It holds the latest such
  /// block, if any. Null if this block cannot share its tail.
  BlockId *entryFor(BlockId block) {
    const std::span<const Value> code = function_.code(block);
    const Op last = function_[code.back()].op;
    if (code.size() < 2 || function_[block].successors.count > 2 ||
        (!isGeneric(last) && target_.form(last).is(Form::Jumps) && !function_[block].successors.empty()))
      return nullptr;
    uint64_t hash = 0;
    for (const Edge &edge : edgesOf(block))
      hash = mixHash(hash, destinationOf(edge).index);
    for (const Value instruction : code.last(std::min<size_t>(code.size(), 3)))
      hash = mix(hash, instruction);
    return &table_[hash];
  }

  /// How many instructions, with the terminator, the two blocks should share; 0 if it is not worth it. The
  /// tail cannot start where a state is live, since none may be live into a block with several ways in, or
  /// between a call and its Try.
  uint32_t sharedLength(BlockId block, BlockId other) const {
    if (!std::ranges::equal(edgesOf(block), edgesOf(other), [&](const Edge &a, const Edge &b) {
          return destinationOf(a) == destinationOf(b);
        }))
      return 0;
    const std::span<const Value> ours = function_.code(block), theirs = function_.code(other);
    uint32_t length = 0, saving = 0, weight = 0;
    StateSet live = 0;
    bool awaitsCall = function_[ours.back()].op == Op::Try, calls = false;
    for (uint32_t depth = 1; depth <= std::min(ours.size(), theirs.size()); ++depth) {
      const Value instruction = ours[ours.size() - depth];
      if (!isSame(instruction, theirs[theirs.size() - depth]))
        break;
      const Node &node = function_[instruction];
      const bool isAnyCall =
          isCall(target_, node) ||
          (!isGeneric(node.op) && target_.form(node.op).is(Form::Jumps) && node.op != target_.machine().ret);
      live = query_.statesLiveBefore(instruction, live);
      awaitsCall &= !isAnyCall;
      calls |= isAnyCall;
      // A generic terminator may well need no instruction.
      if (depth > 1 || !isGeneric(node.op))
        weight += isAnyCall ? callWeight : 1;
      if (live == 0 && !awaitsCall) {
        length = depth;
        saving = weight;
      }
    }
    // Returns are shared only after a call. Otherwise one that needs no frame might be tied to one that does,
    // which would defeat shrink-wrapping.
    if (function_[block].successors.empty() && !calls)
      return 0;
    const bool isWhole = length == ours.size() || length == theirs.size();
    const unsigned needed = isHot_[block] || isHot_[other] ? minSavingInLoop
                            : isWhole                      ? 1
                            : endsWithJump(block) || calls ? minSaving
                                                           : minSavingWithNewJump;
    return saving >= needed ? length : 0;
  }

  /// Replaces the block's last `length` instructions by a jump.
  void jumpInstead(BlockId block, uint32_t length, BlockId to) {
    const size_t size = editor_.open(block).size();
    editor_.replace(size - length, function_.create(Op::Jump, Type()));
    for (size_t position = size - length + 1; position < size; ++position)
      editor_.remove(position);
    editor_.commit();
    const Edge edge{to};
    function_.setSuccessors(block, {&edge, 1});
  }

  /// Each kept instruction now does the work of a dropped one too.
  void mergeInstructions(std::span<const Value> kept, std::span<const Value> dropped) {
    for (size_t index = 0; index < kept.size(); ++index) {
      if (Node &node = function_[kept[index]]; hasDescriptor(node))
        node.setAccess(node.access().mergedWith(function_[dropped[index]].access()));
      if (FunctionDebugInfo *debug = function_.debugInfo.get()) {
        uint32_t &location = function_[kept[index]].location;
        location = debug->commonLocation(location, function_[dropped[index]].location);
        debug->sharedInstructions.push_back(kept[index]);
      }
      function_.replace(dropped[index], kept[index]);
    }
  }

  bool mergeOnce(BlockId block) {
    BlockId *entry = entryFor(block);
    if (!entry)
      return false;
    const BlockId other = std::exchange(*entry, block);
    const uint32_t length = other && other != block ? sharedLength(block, other) : 0;
    if (length == 0)
      return false;
    const std::span<const Value> tail = function_.code(other).last(length);
    mergeInstructions(tail, function_.code(block).last(length));
    BlockId shared = other;
    // If all of `other` is shared, it serves as the shared block itself. But the entry may gain no
    // predecessor, and nor may a block with a label, since no code can be put on the edge of an indirect
    // jump.
    if (length < function_[other].code.count || other == function_.order.front() || function_[other].label) {
      shared = function_.addBlock();
      function_.order.push_back(shared);
      isHot_.append(isHot_[other] || isHot_[block]);
      editor_.open(shared);
      for (const Value instruction : tail)
        editor_.add(instruction);
      editor_.commit();
      function_[shared].successors = function_[other].successors;
      function_[shared].isCold = function_[other].isCold && function_[block].isCold;
      jumpInstead(other, length, shared);
    } else if (function_.debugInfo) {
      function_.debugInfo->sharedBlocks.push_back(shared);
    }
    *entry = shared;
    jumpInstead(block, length, shared);
    if (BlockId *head = shared != other ? entryFor(other) : nullptr)
      *head = other;
    return true;
  }

  const EffectsQuery query_{target_, module_, function_};
  BlockEditor editor_{function_};
  HashTable<BlockId> table_;
  IdVector<BlockId, uint8_t> isHot_;
};

} // namespace

std::unique_ptr<Pass> createTailMerging(PassContext &context) {
  return std::make_unique<TailMerging>(context);
}

} // namespace pleat

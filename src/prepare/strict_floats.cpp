// Merges and hoists strict floating-point operations. They only accumulate exceptions, so they commute with
// each other, and only an access to the floating-point environment, such as a call, holds them in place.
//
//   %a = fdiv strict %x, %y              %a = fdiv strict %x, %y
//   %b = fdiv strict %x, %y       ->     %s = fadd strict %a, %a
//   %s = fadd strict %a, %b
//
// Equal operations with no such access between them are merged. One that does not change in a loop is hoisted
// if it is sure to run there.
//
// The pass also establishes what the selector relies on, even without optimization: a strict scalar
// comparison is used only as the condition of a Branch, a Select or an extension, with no access to the
// environment in between. Its users may therefore repeat it.
#include "ir/block_editor.h"
#include "ir/builder.h"
#include "ir/effects.h"
#include "ir/hash_table.h"
#include "prepare/passes.h"

#include <algorithm>

namespace pleat {
namespace {

class StrictFloatOrdering final : public Pass {
public:
  using Pass::Pass;

  void run() override {
    if (!function_.attributes.hasStrictFloats)
      return;
    flow_.update(function_);
    if (options_.optimizes() && !flow_.loops().empty())
      hoist();
    numberVersions();
    if (options_.optimizes())
      merge();
    pinComparisons();
  }

private:
  void countAccesses() {
    accessesBefore_.assign(1, 0);
    for (const BlockId block : function_.order)
      accessesBefore_.push_back(accessesBefore_.back() +
                                std::ranges::count_if(function_.code(block), [&](Value node) {
                                  return mayAccessFloatEnvironment(function_[node]);
                                }));
  }

  bool hasAccess(LoopId loop) const {
    const Range blocks = flow_.loops()[loop].blocks;
    return accessesBefore_[blocks.end()] != accessesBefore_[blocks.first];
  }

  //===--- Hoisting ---===//

  struct LoopFacts {
    ControlFlow::Predecessor entry = {}; ///< The one edge into the loop, if code may be hoisted to it.
    BlockId lastSure = {};               ///< It and its dominators run in every iteration.
    std::vector<Value> hoisted = {};
  };

  void studyLoops() {
    countAccesses();
    loops_.assign(flow_.loops().size(), {});
    for (const BlockId block : function_.order)
      for (const EdgeId edge : function_.successors(block)) {
        const BlockId to = function_[edge].to;
        for (LoopId loop = flow_.loopOf(block);
             loop && (!flow_.contains(loop, to) || to == flow_.loops()[loop].header);
             loop = flow_.loops()[loop].parent) {
          BlockId &sure = loops_[loop].lastSure;
          sure = sure ? flow_.commonDominator(sure, block) : block;
        }
      }
    for (uint32_t index = 0; index < loops_.size(); ++index) {
      const LoopId loop(index);
      const auto predecessors = flow_.predecessors(flow_.loops()[loop].header);
      const auto isOutside = [&](ControlFlow::Predecessor from) { return !flow_.contains(loop, from.block); };
      if (hasAccess(loop) || std::ranges::count_if(predecessors, isOutside) != 1)
        continue;
      const ControlFlow::Predecessor entry = *std::ranges::find_if(predecessors, isOutside);
      if (const Op op = function_[function_.terminator(entry.block)].op; op == Op::Jump || op == Op::Branch)
        loops_[loop].entry = entry;
    }
  }

  /// The outermost loop that the node can leave.
  LoopId loopToLeave(Value value) const {
    const Node &node = function_[value];
    // Code motion has hoisted the other operations, save those that depend on strict ones.
    if (node.type == i1 ||
        !(node.is(Node::StrictFloat) || (node.type.isFloat() && isSpeculatable(node) && node.op != Op::Load)))
      return {};
    LoopId best;
    for (LoopId loop = flow_.loopOf(node.block); loop; loop = flow_.loops()[loop].parent) {
      const auto isInside = [&](Value operand) {
        return function_[operand].block && flow_.contains(loop, function_[operand].block);
      };
      if (!loops_[loop].entry.block || !flow_.dominates(node.block, loops_[loop].lastSure) ||
          std::ranges::any_of(function_.operands(value), isInside))
        break;
      best = loop;
    }
    return best;
  }

  void hoist() {
    studyLoops();
    for (const BlockId block : function_.order) {
      const std::span<const Value> code = editor_.open(block);
      for (size_t position = 0; position < code.size(); ++position)
        if (const LoopId loop = loopToLeave(code[position])) {
          loops_[loop].hoisted.push_back(code[position]);
          function_[code[position]].block = loops_[loop].entry.block;
          editor_.remove(position);
        }
    }
    editor_.commit();
    builder_.attach(function_);
    for (const LoopFacts &loop : loops_) {
      if (loop.hoisted.empty())
        continue;
      builder_.open(function_.addBlock());
      for (const Value node : loop.hoisted)
        builder_.place(node);
      builder_.setLocation(function_[loop.hoisted.back()].location);
      builder_.splitEdge(loop.entry.edge);
    }
    flow_.update(function_);
  }

  //===--- Versions of the environment ---===//

  /// The version that all predecessors leave, or 0 if they may leave different ones.
  uint32_t versionOnEntry(BlockId block) const {
    const LoopId loop = flow_.loopOf(block);
    const bool keepsVersion = loop && flow_.loops()[loop].header == block && !hasAccess(loop);
    uint32_t version = 0;
    for (const ControlFlow::Predecessor &from : flow_.predecessors(block)) {
      if (keepsVersion && flow_.contains(loop, from.block))
        continue;
      const uint32_t arriving = versions_[function_.terminator(from.block)];
      if (arriving == 0 || (version != 0 && arriving != version))
        return 0;
      version = arriving;
    }
    return version;
  }

  /// Gives each node a version of the environment. If a node dominates another with the same version, no path
  /// between them accesses the environment.
  void numberVersions() {
    countAccesses();
    versions_.assign(function_.nodes.size(), 0);
    for (const BlockId block : function_.order) {
      uint32_t version = versionOnEntry(block);
      for (const Value node : function_.code(block)) {
        if (version == 0 || mayAccessFloatEnvironment(function_[node]))
          version = ++lastVersion_;
        versions_[node] = version;
      }
    }
  }

  //===--- Merging ---===//

  bool areEqual(Value earlier, Value later) const {
    const Node &first = function_[earlier], &second = function_[later];
    const auto isSame = [&](Value left, Value right) {
      return left == right ||
             (function_.isConstant(left) && function_.typeOf(left) == function_.typeOf(right) &&
              function_.isConstant(right, function_[left].immediate));
    };
    return first.op == second.op && first.type == second.type && first.immediate == second.immediate &&
           first.is(Node::Signals) == second.is(Node::Signals) &&
           std::ranges::equal(function_.operands(earlier), function_.operands(later), isSame);
  }

  void merge() {
    table_.clear();
    builder_.rewrite(function_, [&](Value value) {
      const Node &node = function_[value];
      if (node.is(Node::StrictFloat)) {
        uint64_t hash = mixHash(0, static_cast<unsigned>(node.op));
        for (const Value operand : function_.operands(value))
          hash = mixHash(hash, function_.isConstant(operand) ? ~function_[operand].immediate : operand.index);
        Entry &entry = table_[hash];
        if (entry.version == versions_[value] && areEqual(entry.node, value) &&
            flow_.dominates(function_[entry.node].block, node.block)) {
          uint16_t &flags = function_[entry.node].flags;
          flags = (flags & node.flags) | ((flags | node.flags) & Node::MustRaise);
          return function_.replace(value, entry.node);
        }
        entry = {value, versions_[value]};
      }
      builder_.place(value);
    });
  }

  //===--- Comparisons ---===//

  bool repeatsCondition(Value user, Value comparison) const {
    const Node &node = function_[user];
    return versions_[user] == versions_[comparison] && node.type != i1 &&
           (node.op == Op::Branch || node.op == Op::Select || node.op == Op::ZeroExtend ||
            node.op == Op::SignExtend);
  }

  /// A comparison with a user that may not repeat it is "pinned": it is made once, and leaves its outcome in
  /// a register.
  void pinComparisons() {
    isPinned_.assign(function_.nodes.size(), false);
    for (const BlockId block : function_.order) {
      for (const Value user : function_.code(block))
        for (const Value operand : function_.operands(user))
          if (isStrictScalarComparison(function_[operand]) && !repeatsCondition(user, operand))
            isPinned_[operand] = true;
      for (const EdgeId edge : function_.successors(block))
        for (const Value argument : function_.arguments(edge))
          if (isStrictScalarComparison(function_[argument]))
            isPinned_[argument] = true;
    }
    builder_.rewrite(function_, [&](Value node) {
      if (!isPinned_[node]) {
        builder_.place(node);
        return;
      }
      const Type word = target_.machine().pointer;
      const Value comparison = builder_.place(function_.nodes.append(function_[node]));
      const Value outcome = builder_.add(Op::ZeroExtend, word, {comparison});
      function_.replace(node, builder_.compare(Op::Ne, outcome, function_.constant(word, 0)));
    });
  }

  /// The latest node with some hash.
  struct Entry {
    Value node;
    uint32_t version = 0;
  };

  Builder builder_;
  BlockEditor editor_{function_};
  std::vector<uint32_t> accessesBefore_; ///< How many the blocks before each position in the order have.
  IdVector<LoopId, LoopFacts> loops_;
  IdVector<Value, uint32_t> versions_;
  uint32_t lastVersion_ = 0;
  HashTable<Entry> table_;
  IdVector<Value, uint8_t> isPinned_;
};

} // namespace

std::unique_ptr<Pass> createStrictFloatOrdering(PassContext &context) {
  return std::make_unique<StrictFloatOrdering>(context);
}

} // namespace pleat

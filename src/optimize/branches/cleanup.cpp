// Removes the blocks and the branches that do nothing.
//
//   b0: branch %c, b1, b2                b0: branch %c, b3(1), b2
//   b1: jump b3(1)              ->       b2: ...
//
// - An edge to an empty block goes where that block does, and a block with one way in joins the one before
// it.
// - A choice between equal edges, or against an edge to `unreachable`, is none.
// - A call that cannot throw, or whose landing pad only goes on unwinding, loses the pad.
#include "optimize/editing.h"
#include "optimize/workbench.h"

#include <llvm/ADT/DenseMap.h>

namespace pleat::optimize {
namespace {

class BranchCleanup final : public Step {
public:
  using Step::Step;

  bool run() override {
    if (function_.order.size() == 1)
      return false;
    flow_.updateOrder(function_);
    forgetVanishedLoops();
    const uint64_t version = function_.controlFlowVersion;
    blocks_.assign(function_.blocks.size(), {});
    isSwept_ = true;
    // Backwards, so that a chain of empty blocks has been shortened before an edge enters it.
    for (const BlockId block : llvm::reverse(function_.order)) {
      blocks_[block].isBypassed = canBypass(block);
      improveTerminator(block);
    }
    for (const BlockId block : function_.order)
      if (blocks_[block].isBypassed) {
        const Edge &onward = function_[firstEdgeOf(function_, block)];
        countUses(onward.arguments, -1);
        bench_.notes.handOver(block, onward.to, insertions_);
      }
    insertions_.commit(function_);
    mergeBlocks();
    return function_.controlFlowVersion != version;
  }

  bool leftCodeSwept() const override { return isSwept_; }

private:
  struct BlockFacts {
    bool isBypassed = false, isMerged = false;
    uint32_t predecessors = 0;
  };

  /// Such a block may come to head the loop around it, for which the pragmas were not meant.
  void forgetVanishedLoops() {
    auto &loops = function_.source->loops;
    for (const auto &loop : llvm::make_early_inc_range(loops))
      if (const BlockId header(loop.first); !flow_.isReachable(header) || !flow_.startsCycle(header))
        loops.erase(header.index);
  }

  void countUses(Range list, int change) {
    for (const Value value : list.of(function_.values))
      uses_[value] += change;
  }

  void keepOnly(BlockId block, EdgeId edge) {
    keepOnlyEdge(function_, block, edge);
    isSwept_ = false;
  }

  bool canBypass(BlockId block) {
    constexpr size_t maxNewArguments = 1024;
    if (terminatorOf(function_, block) != Op::Jump || !isEmpty(function_, block) || function_[block].label)
      return false;
    const auto predecessors = flow_.predecessors(block);
    const Edge &onward = function_[firstEdgeOf(function_, block)];
    // Such a block is merged instead.
    if (predecessors.empty() || flow_.predecessors(onward.to).size() == 1 ||
        (predecessors.size() == 1 &&
         isOneOf(terminatorOf(function_, predecessors[0].block), {Op::Jump, Op::Try})))
      return false;
    // A loop keeps its one way in and its one way round. Nor may edges go round a cycle of empty blocks.
    if (flow_.startsCycle(block) || (flow_.startsCycle(onward.to) && predecessors.size() > 1) ||
        (predecessors.size() - 1) * onward.arguments.count > maxNewArguments)
      return false;
    const auto arguments = onward.arguments.of(function_.values);
    const auto parameters = function_.parametersOf(block);
    return parameters.size() * arguments.size() <= maxNewArguments &&
           llvm::all_of(parameters, [&](Value parameter) {
             return uses_[parameter] == llvm::count(arguments, parameter);
           });
  }

  void bypass(EdgeId id) {
    const Edge through = function_[id], onward = function_[firstEdgeOf(function_, through.to)];
    const Range arguments = function_.copyValues(onward.arguments);
    for (Value &argument : arguments.of(function_.values))
      argument = translate(function_, argument, through);
    countUses(through.arguments, -1);
    countUses(arguments, 1);
    function_[id].to = onward.to;
    function_[id].arguments = arguments;
    ++function_.controlFlowVersion;
  }

  bool isUnreachable(EdgeId edge) const {
    const BlockId block = function_[edge].to;
    return terminatorOf(function_, block) == Op::Unreachable && isEmpty(function_, block);
  }
  bool areSame(const Edge &one, const Edge &other) const {
    return one.to == other.to && haveSameArguments(function_, one, other);
  }

  void improveTerminator(BlockId block) {
    const Op op = terminatorOf(function_, block);
    if (op == Op::Try)
      return improveTry(block);
    for (const EdgeId edge : function_.successors(block))
      if (blocks_[function_[edge].to].isBypassed)
        bypass(edge);
    if (op == Op::Branch)
      improveBranch(block);
    else if (op == Op::Switch)
      improveSwitch(block);
  }

  void improveBranch(BlockId block) {
    const IdRange<EdgeId> edges = function_.successors(block);
    if (areSame(function_[edges[0]], function_[edges[1]]) || isUnreachable(edges[1]))
      return keepOnly(block, edges[0]);
    if (isUnreachable(edges[0]))
      return keepOnly(block, edges[1]);
    Value &condition = function_.operands(function_.terminator(block))[0];
    if (function_[condition].op == Op::Xor && function_.isConstant(function_.operand(condition, 1), -1)) {
      condition = function_.operand(condition, 0);
      std::swap(function_[edges[0]], function_[edges[1]]);
      ++function_.controlFlowVersion;
      isSwept_ = false;
    }
  }

  /// Equal edges become one, and a case that goes where the default does is dropped.
  void improveSwitch(BlockId block) {
    const Value choice = function_.terminator(block);
    const IdRange<EdgeId> old = function_.successors(block);
    llvm::SmallVector<Edge, 16> edges;
    llvm::SmallVector<uint32_t, 16> positions;
    llvm::SmallDenseMap<uint32_t, uint32_t, 16> firstTo;
    for (const EdgeId id : old) {
      const Edge &edge = function_[id];
      const uint32_t known = firstTo.try_emplace(edge.to.index, edges.size()).first->second;
      const uint32_t position = !edges.empty() && isUnreachable(id)                   ? 0
                                : known < edges.size() && areSame(edges[known], edge) ? known
                                                                                      : edges.size();
      if (position == edges.size())
        edges.push_back(edge);
      else
        edges[position].probability += edge.probability;
      positions.push_back(position);
    }
    const bool hasNoDefault = isUnreachable(old[0]);
    if (edges.size() == old.size() && function_[choice].offset() > (hasNoDefault ? 2 : 1))
      return;
    isSwept_ = false;
    const std::span<SwitchCase> cases = function_.switchCases(choice);
    int32_t count = 0;
    for (const SwitchCase &each : cases)
      if (positions[each.successor] != 0)
        cases[count++] = {each.value, positions[each.successor]};
    function_[choice].immediate = Node::pack(function_[choice].index(), count);
    function_.setSuccessors(block, edges);
    if (edges.size() == (hasNoDefault ? 2 : 1) || edges.size() == 1)
      keepOnly(block, function_.successors(block)[edges.size() - 1]);
    else if (count == (hasNoDefault ? 2 : 1))
      turnIntoBranch(block, cases[0], hasNoDefault ? cases[1].successor : 0);
  }

  void turnIntoBranch(BlockId block, SwitchCase only, uint32_t otherwise) {
    const Value choice = function_.terminator(block), selector = function_.operand(choice, 0);
    Edge edges[] = {function_[function_.successors(block)[only.successor]],
                    function_[function_.successors(block)[otherwise]]};
    edges[0].probability /= std::max(edges[0].probability + edges[1].probability, 1e-9F);
    edges[1].probability = 1 - edges[0].probability;
    const Value test =
        function_.create(Op::Eq, i1, {selector, function_.constant(function_.typeOf(selector), only.value)});
    function_[test].location = function_[choice].location;
    insertions_.atEnd(block, test);
    insertions_.commit(function_);
    function_[choice].op = Op::Branch;
    function_[choice].immediate = 0;
    function_.operands(choice)[0] = test;
    function_.setSuccessors(block, edges);
  }

  /// Whether nothing happens from the landing pad on, but that the same exception goes on unwinding.
  bool doesNothing(BlockId block, const LandingClauses &pad) const {
    constexpr unsigned maxBlocks = 8;
    Value exception;
    for (unsigned count = 0; count < maxBlocks; ++count) {
      for (const Value value : instructionsOf(function_, block)) {
        const Node &node = function_[value];
        if (node.op == Op::Caught && node.offset() == 0)
          exception = value;
        else if (node.op == Op::Resume)
          return pad.clauses.empty() && function_.operand(value, 0) == exception;
        else if (!isOneOf(node.op, {Op::Caught, Op::LifetimeEnd, Op::Jump}))
          return node.op == Op::Unreachable;
      }
      const EdgeId edge = firstEdgeOf(function_, block);
      block = function_[edge].to;
      if (const auto arguments = function_.arguments(edge); llvm::is_contained(arguments, exception))
        exception = function_.parametersOf(block)[llvm::find(arguments, exception) - arguments.begin()];
    }
    return false;
  }

  void improveTry(BlockId block) {
    const IdRange<EdgeId> edges = function_.successors(block);
    const BlockId landing = function_[edges[1]].to;
    for (const Value call : function_.code(function_[edges[0]].to)) {
      if (function_[call].op != Op::Call || siteOf(function_, call).landing != landing)
        continue;
      if (program_.effectsOf(function_, call).mayThrow &&
          !doesNothing(landing, function_.source->pads[sourceOf(function_, call).pad]))
        return;
      siteOf(function_, call).landing = {};
      function_.source->calls[function_[call].index()].pad = SourceCall::none;
      break;
    }
    keepOnly(block, edges[0]);
  }

  /// It counts only the edges from blocks that can still be reached.
  void countPredecessors() {
    blocks_[function_.order.front()].predecessors = 2;
    for (pending_.assign(1, function_.order.front()); !pending_.empty();) {
      const BlockId block = pending_.back();
      pending_.pop_back();
      for (const EdgeId edge : function_.successors(block))
        if (blocks_[function_[edge].to].predecessors++ == 0)
          pending_.push_back(function_[edge].to);
    }
  }

  /// The block that can follow this one's code directly, or none.
  BlockId mergeableAfter(BlockId block) const {
    if (terminatorOf(function_, block) != Op::Jump)
      return {};
    const BlockId next = function_[firstEdgeOf(function_, block)].to;
    return blocks_[next].predecessors == 1 && !function_[next].label ? next : BlockId();
  }

  void mergeBlocks() {
    countPredecessors();
    builder_.attach(function_);
    for (size_t position = 0, count = function_.order.size(); position < count; ++position) {
      const BlockId head = function_.order[position];
      if (blocks_[head].predecessors == 0 || blocks_[head].isMerged || !mergeableAfter(head))
        continue;
      BlockId next = mergeableAfter(head);
      builder_.reopen(head);
      for (bool isFirst = true; next; next = mergeableAfter(head), isFirst = false) {
        if (!isFirst)
          builder_.removeLast();
        const Range parameters = function_[next].parameters,
                    arguments = function_[firstEdgeOf(function_, head)].arguments;
        isSwept_ &= parameters.empty();
        for (uint32_t index = 0; index < parameters.count; ++index)
          function_.replace(function_.values[parameters.first + index],
                            function_.values[arguments.first + index]);
        const Range code = function_[next].code;
        for (uint32_t index = 0; index < code.count; ++index)
          moveTo(builder_, builder_.oldNode(code, index));
        function_[head].successors = function_[next].successors;
        blocks_[next].isMerged = true;
      }
      ++function_.controlFlowVersion;
    }
  }

  IdVector<BlockId, BlockFacts> blocks_;
  std::vector<BlockId> pending_;
  Builder builder_;
  Insertions insertions_;
  bool isSwept_ = true; ///< It has only bypassed and merged blocks, which frees no value.
};

} // namespace

StepPointer createBranchCleanup(Workbench &bench) { return std::make_unique<BranchCleanup>(bench); }

} // namespace pleat::optimize

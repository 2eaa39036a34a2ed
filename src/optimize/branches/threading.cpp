// Jump threading. Where an edge into a short block decides that block's branch, the edge gets a copy of the
// block with no branch.
//
//   b0: jump b2(0)                         b0: jump b4
//   b1: jump b2(%x)               ->       b1: jump b2(%x)
//   b2(%r): branch (ne %r, 0), b3, b4      b2(%r): branch (ne %r, 0), b3, b4
//
// A loop's header is never copied, since that would give the loop a second entry.
#include "ir/fold.h"
#include "optimize/duplicator.h"

#include <llvm/Support/MathExtras.h>

namespace pleat::optimize {
namespace {

/// The comparison and the branch count too, though the copy has neither.
constexpr unsigned maxThreadedSize = 8, maxThreadedSizeForSize = 4;
constexpr size_t maxCopies = 16;

class Threading final : public Step {
public:
  using Step::Step;

  bool run() override {
    if (function_.order.size() < 3)
      return false;
    flow_.updateShape(function_);
    hasGathered_ = false;
    threads_.clear();
    for (const BlockId block : function_.order)
      findThreads(block);
    // The conditions ask about the edges as they were, so none changes until all have been looked at.
    duplicator_.start();
    std::array<BlockId, maxCopies> copies;
    for (BlockId last; const auto &[block, edge, taken] : threads_) {
      if (std::exchange(last, block) != block)
        copies = {};
      if (!copies[taken]) {
        copies[taken] = duplicator_.copy({&block, 1});
        keepOnlyEdge(function_, copies[taken], function_.successors(copies[taken])[taken]);
      }
      function_[edge].to = copies[taken];
    }
    return duplicator_.finish();
  }

private:
  struct Thread {
    BlockId block;
    EdgeId edge;
    uint32_t taken; ///< The position of the edge by which it leaves the block.
  };

  /// The number that the value of block_ has when control comes by from_, if that is known.
  std::optional<int64_t> evaluate(Value value, unsigned depth) {
    const Node &node = function_[value];
    if (!isWord(node.type))
      return std::nullopt;
    if (const Value outside = seenFromOutside(value)) {
      const Node &known = function_[outside];
      if (known.op == Op::Constant || known.op == Op::Undefined)
        return known.immediate;
      if (const std::optional<int64_t> number = conditions_.numberOf(outside, from_.block))
        return number;
      return isIntegerComparison(known.op)
                 ? decide(known.op, function_.operand(outside, 0), function_.operand(outside, 1))
                 : std::nullopt;
    }
    if (depth == 0 || !isComputation(node.op) || node.operands.empty())
      return std::nullopt;
    const std::span<const Value> operands = function_.operands(value);
    const std::optional<int64_t> first = evaluate(operands.front(), depth - 1);
    if (node.op == Op::Select)
      return first ? evaluate(operands[*first != 0 ? 1 : 2], depth - 1) : std::nullopt;
    if (const std::optional<int64_t> last = first ? evaluate(operands.back(), depth - 1) : std::nullopt) {
      const auto constant = [&](Value operand, int64_t number) {
        return Node{.op = Op::Constant, .type = function_.typeOf(operand), .immediate = number};
      };
      const auto result =
          computeOnWords(node.op, constant(operands.front(), *first), constant(operands.back(), *last));
      return result ? std::optional(llvm::SignExtend64(*result, node.type.bits())) : std::nullopt;
    }
    return isIntegerComparison(node.op)
               ? decide(node.op, seenFromOutside(operands[0]), seenFromOutside(operands[1]))
               : std::nullopt;
  }

  std::optional<int64_t> decide(Op comparison, Value left, Value right) const {
    const std::optional<bool> answer =
        left && right ? conditions_.decide(comparison, left, right, from_.block) : std::nullopt;
    return answer ? std::optional<int64_t>(*answer ? -1 : 0) : std::nullopt;
  }

  /// None for a value that block_ computes.
  Value seenFromOutside(Value value) const {
    return function_[value].block != block_       ? value
           : function_[value].op == Op::Parameter ? translate(function_, value, function_[from_.edge])
                                                  : Value();
  }

  /// The position of the edge that the block then leaves by.
  std::optional<uint32_t> outcome() {
    constexpr unsigned maxDepth = 4;
    const Value choice = function_.terminator(block_);
    conditions_.enterEdge(from_.block, from_.edge);
    const std::optional<int64_t> number = evaluate(function_.operand(choice, 0), maxDepth);
    conditions_.leaveEdge();
    return number ? std::optional(successorFor(function_, choice, *number)) : std::nullopt;
  }

  void findThreads(BlockId block) {
    constexpr size_t maxWork = 1 << 14;
    const std::span<const ControlFlow::Predecessor> all = flow_.predecessors(block);
    const Value choice = function_.terminator(block);
    if (all.size() < 2 || !isOneOf(function_[choice].op, {Op::Branch, Op::Switch}) ||
        flow_.startsCycle(block) || function_[block].successors.count > maxCopies ||
        all.size() * function_[block].parameters.count > maxWork)
      return;
    const unsigned limit = function_.attributes.optimizesForSize ? maxThreadedSizeForSize : maxThreadedSize;
    if (!sizeOfCopy(function_, block,
                    limit + (function_[choice].op == Op::Switch ? sizeOf(function_, choice) : 0)))
      return;
    if (!std::exchange(hasGathered_, true))
      conditions_.gather();
    block_ = block;
    for (const ControlFlow::Predecessor &from : all) {
      from_ = from;
      if (const std::optional<uint32_t> taken = outcome())
        threads_.push_back({block, from.edge, *taken});
    }
  }

  Conditions &conditions_ = bench_.conditions;
  Duplicator duplicator_{bench_};
  std::vector<Thread> threads_;
  bool hasGathered_ = false;
  BlockId block_;
  ControlFlow::Predecessor from_;
};

} // namespace

StepPointer createThreading(Workbench &bench) { return std::make_unique<Threading>(bench); }

} // namespace pleat::optimize

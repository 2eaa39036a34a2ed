// What code would cost. There is no table of costs: the code is copied into a function of its own, which goes
// through the real passes up to selection, and the instructions that come out are weighed. So a rewrite or an
// instruction that is added to a description counts here at once.
#pragma once

#include "ir/composer.h"
#include "optimize/workbench.h"
#include "target/pass.h"

#include <llvm/ADT/DenseMap.h>

namespace pleat::optimize {

/// Writes code that is only to be tried. All of it leaves the function again, unless it is kept.
class Sketch : public Composer {
public:
  /// It opens a new block.
  explicit Sketch(Function &function);
  Sketch(const Sketch &) = delete;
  Sketch &operator=(const Sketch &) = delete;
  ~Sketch();

  std::span<const BlockId> blocks() const { return std::span(function().order).subspan(sizes_.order); }
  /// The caller puts them into other blocks.
  void keepNodes() { keepsNodes_ = true; }

private:
  struct Sizes {
    size_t order, blocks, edges, nodes, values, masks, data, schedule;
  };
  const Sizes sizes_;
  const uint64_t controlFlowVersion_;
  bool keepsNodes_ = false;
};

class Trial {
public:
  /// In about tenths of a simple instruction.
  struct Cost {
    float once = 0;
    float each = 0; ///< For an iteration of the loop.
  };

  Trial(Workbench &bench, BackEnd backEnd) : function_(bench.function), backEnd_(std::move(backEnd)) {}

  /// The size of the largest vector register that the bench's function may use. 0 if there is none.
  unsigned registerBits();
  /// Whether the function has any instruction for the operation on vectors of this element.
  bool hasRuleFor(Op op, Type element);

  /// For whole blocks, of which the first dominates the others. The loop's header may be none. What they take
  /// from elsewhere is in registers, and so must the results be when control leaves them.
  Cost costOf(std::span<const BlockId> blocks, BlockId header, std::span<const Value> results);
  /// For instructions without a terminator, whose addresses cost nothing.
  float costOf(std::span<const Value> nodes);

  /// The notice is about the bench's function.
  void notify(Notice notice) const { backEnd_.context->notices.push_back(std::move(notice)); }

private:
  FeatureSet features();
  void start();
  Value input(Type type);
  Value copyOf(Value value);
  void copyInstruction(Value original, bool hidesAddress);
  /// Ends the open block by a return.
  Cost finish(BlockId header);
  uint64_t fingerprint() const;
  Cost weigh(BlockId header) const;

  const Function &function_;
  const BackEnd backEnd_;
  Builder builder_;
  Value elsewhere_; ///< The address of the volatile accesses that stand for inputs and results.
  Values inputs_;
  llvm::DenseMap<uint32_t, Value> copies_;
  llvm::DenseMap<uint64_t, Cost> costs_; ///< By fingerprint.
  llvm::DenseMap<const SourceAttributes *, FeatureSet> features_;
};

} // namespace pleat::optimize

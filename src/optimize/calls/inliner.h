// Puts copies of their callees in place of a function's calls.
//
// A call with a landing pad passes that on: each call in the copy that may throw gets a pad which leads to
// it, and each of the copy's own pads takes its clauses too.
#pragma once

#include "optimize/calls/inline_cost.h"
#include "optimize/copier.h"
#include "optimize/workbench.h"

namespace pleat::optimize {

class Inliner {
public:
  explicit Inliner(Workbench &bench) : bench_(bench), function_(bench.function), policy_(bench.program) {}

  /// The calls that are inlined from now on may together add so many more instructions.
  void grant(uint64_t instructions) { budget_ += instructions; }
  /// Takes swept code, and returns whether it has inlined anything. The calls in the copies stay.
  bool run();

private:
  /// Where the exceptions of the call at hand go.
  struct Handler {
    BlockId block; ///< It takes the exception and its selector. None if they leave the function.
    uint32_t pad = 0;
  };

  void findColdBlocks();
  const Function *choose(Value call, BlockId block);
  Handler takeOverPad(Value call);
  void passArguments(Value call, const Function &callee);
  void addLifetimes(const Function &callee, StackObjectId first);
  void leave();
  void copyCall(Value original, const Function &callee);
  void copyBlock(BlockId block, const Function &callee, Value call, BlockId next);
  void inlineCall(Value call, const Function &callee);

  Workbench &bench_;
  Function &function_;
  InliningPolicy policy_;
  Copier copier_;
  Builder builder_;
  uint64_t budget_ = 1 << 20; ///< In instructions, for the whole module.
  uint64_t size_ = 0;         ///< Of the function, in instructions.
  IdVector<BlockId, uint8_t> isCold_;
  IdVector<BlockId, Value> tries_; ///< By the landing pad that each leads to.
  Handler handler_;
  Values ownObjects_; ///< Those of the copy at hand that have had no lifetime.
  Value savedStack_;
};

} // namespace pleat::optimize

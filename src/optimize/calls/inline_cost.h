// Whether a call may be inlined, and whether that pays.
#pragma once

#include "optimize/editing.h"
#include "optimize/references.h"

#include <llvm/ADT/DenseMap.h>

namespace pleat::optimize {

/// The most that a function of the module's own may cost, to be inlined into the only call that is left.
inline constexpr uint32_t lastCallThreshold = 3000;

/// For a body that is fresh from the Copier. It leaves out the cost.
Inlining inliningOf(const Program &program, const Function &function, std::span<const SymbolUse> references);
uint32_t costOf(const Function &function);

class InliningPolicy {
public:
  explicit InliningPolicy(const Program &program) : program_(program) {}

  /// The attributes that the caller has once the call is inlined. Null if it should not be.
  const SourceAttributes *decide(const Function &caller, Value call, SymbolId callee, bool isCold);

private:
  const SourceAttributes *mergedAttributes(const SourceAttributes &caller, const SourceAttributes &callee,
                                           bool isForced);
  int thresholdFor(const Function &caller, Value call, SymbolId callee, bool isCold) const;
  /// Whether what is left of the callee, given these arguments, is no larger than the threshold.
  bool shrinksTo(const Function &caller, Value call, const Function &callee, int threshold);

  /// What is known of one of the callee's values.
  struct Known {
    enum class Kind : uint8_t { Unset, Anything, Number, Object };
    Kind kind = Kind::Unset;
    int64_t number = 0;
  };
  Known knownOf(const Function &callee, Value value) const;
  Known evaluate(const Function &callee, Value value) const;
  void follow(const Function &callee, BlockId from, EdgeId edge);

  const Program &program_;
  llvm::DenseMap<std::tuple<const SourceAttributes *, const SourceAttributes *, unsigned>,
                 const SourceAttributes *>
      merged_;
  IdVector<Value, Known> known_;
  IdVector<BlockId, uint8_t> isReached_;
};

} // namespace pleat::optimize

// Pleat's optimizer, for code that is as a front end has left it. docs/optimizer.md describes it.
//
// It works on the whole module first: it reads the functions that the program needs, inlines from the leaves
// of the call graph upwards, and drops what is no longer used. The rest, such as loops, is done for each
// function as the pipeline asks for it, on any thread.
#pragma once

#include "optimize/options.h"
#include "target/pass.h"

#include <functional>
#include <memory>

namespace pleat {

class Optimizer {
public:
  /// Replaces `function` by imported code.
  using Reader = std::function<void(size_t index, Function &function)>;

  /// `read` gives the body of each of `definitions`, as ImportOptions::feedsOptimizer makes it. It is asked
  /// at most once for each. The module loses the definitions that nothing needs. Throws CompileError.
  Optimizer(const Target &target, Module &module, std::span<const SymbolId> definitions, const Reader &read,
            const OptimizerOptions &options);
  ~Optimizer();

  /// How many functions are left.
  size_t functionCount() const;
  /// Which of `definitions` one of those is.
  size_t definitionOf(size_t index) const;
  /// Each thread needs its own, and each function is read once.
  Reader createReader(const BackEnd &backEnd);

private:
  struct State;
  std::unique_ptr<State> state_;
};

} // namespace pleat

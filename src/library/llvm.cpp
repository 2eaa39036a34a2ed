#include "pleat/llvm.h"

#include "library/guard.h"
#include "library/llvm_module.h"
#include "pipeline/sources.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/Module.h>

namespace pleat {

LoadOptions loadOptionsOf(const Compilation &compilation, const CompileOptions &options) {
  return {.chooseTarget = [&](std::string_view) -> const Target & { return compilation.target(); },
          .import = {.triple = options.triple,
                     .isPositionIndependent = options.isPositionIndependent,
                     .optimizes = options.optimizationLevel > 0,
                     .feedsOptimizer = options.optimizes},
          .verifiesBitcode = options.verifiesModule};
}

std::string compileModule(llvm::Module &module, Compilation &compilation, const LoadOptions &options) {
  const llvm::scope_exit restoreLayout([&, own = module.getDataLayout()] { module.setDataLayout(own); });
  Importer importer(module, options);
  compilation.pipeline.reportLargeFrame = [&](size_t function, SymbolId, uint64_t bytes, uint64_t limit) {
    module.getContext().diagnose(llvm::DiagnosticInfoStackSize(importer.sourceOf(function), bytes, limit));
  };
  compilation.pipeline.notify = [](const Notice &notice) {
    if (notice.call)
      llvm::diagnoseDontCall(*notice.call);
  };
  LoadedFunctions functions(importer, compilation.optimizer);
  return compilation.run(importer.module(), functions.source());
}

Result<std::string> compile(llvm::Module &module, const CompileOptions &options) {
  return guarded([&] {
    Compilation compilation(options, module.getTargetTriple().str());
    return compileModule(module, compilation, loadOptionsOf(compilation, options));
  });
}

} // namespace pleat

#include "pleat/llvm.h"

#include "library/guard.h"
#include "library/llvm_module.h"
#include "pipeline/sources.h"
#include "settings/target_names.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/Module.h>

namespace pleat {

ImportOptions importOptionsOf(const Compilation &compilation, const CompileOptions &options) {
  return {.chooseTarget = [&](std::string_view) -> const Target & { return compilation.target(); },
          .triple = options.triple,
          .processor = options.processor,
          .warnOfCall = llvm::diagnoseDontCall,
          .features = withHostFeatures(options.processor, options.features),
          .isPositionIndependent = options.isPositionIndependent,
          .verifiesBitcode = options.verifiesModule,
          .optimizes = options.optimizationLevel > 0};
}

std::string compileModule(llvm::Module &module, Compilation &compilation, const ImportOptions &options) {
  const llvm::scope_exit restoreLayout([&, own = module.getDataLayout()] { module.setDataLayout(own); });
  Importer importer(module, options);
  compilation.pipeline.reportLargeFrame = [&](size_t function, SymbolId, uint64_t bytes, uint64_t limit) {
    module.getContext().diagnose(llvm::DiagnosticInfoStackSize(importer.sourceOf(function), bytes, limit));
  };
  ImportedFunctions source(importer);
  return compilation.run(importer.module(), source);
}

Result<std::string> compile(llvm::Module &module, const CompileOptions &options) {
  return guarded([&] {
    Compilation compilation(options, module.getTargetTriple().str());
    return compileModule(module, compilation, importOptionsOf(compilation, options));
  });
}

} // namespace pleat

#include "pleat/llvm.h"

#include "library/guard.h"
#include "library/llvm_module.h"
#include "pipeline/sources.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/Module.h>

namespace pleat {
namespace {

/// The context decides whether to show it, and records it for -fsave-optimization-record.
void diagnose(const Notice &notice, const llvm::Function &function) {
  llvm::LLVMContext &context = function.getContext();
  llvm::DebugLoc place;
  if (const auto &[directory, file, line, column] = notice.place; line != 0 && function.getSubprogram())
    place =
        llvm::DILocation::get(context, line, column,
                              llvm::DILexicalBlockFile::get(context, function.getSubprogram(),
                                                            llvm::DIFile::get(context, file, directory), 0));
  const llvm::BasicBlock *code = &function.getEntryBlock();
  if (notice.kind == Notice::Kind::Passed)
    context.diagnose(llvm::OptimizationRemark(notice.pass, "Vectorized", place, code) << notice.text);
  else if (const llvm::DiagnosticHandler &handler = *context.getDiagHandlerPtr();
           handler.isAnalysisRemarkEnabled(notice.pass) && !handler.isMissedOptRemarkEnabled(notice.pass))
    context.diagnose(llvm::OptimizationRemarkAnalysis(notice.pass, "NotVectorized", place, code)
                     << notice.text);
  else
    context.diagnose(llvm::OptimizationRemarkMissed(notice.pass, "NotVectorized", place, code)
                     << notice.text);
}

} // namespace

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
  compilation.pipeline.notify = [&](const Notice &notice) {
    if (notice.call)
      llvm::diagnoseDontCall(*notice.call);
    else if (notice.pass)
      diagnose(notice, importer.sourceOf(notice.definition));
  };
  if (llvm::LLVMContext &context = module.getContext(); compilation.optimizer)
    compilation.optimizer->makesRemarks =
        context.getLLVMRemarkStreamer() || context.getDiagHandlerPtr()->isAnyRemarkEnabled();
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

// Takes over code generation in a stock clang: -fpass-plugin=pleat-clang.so. Where LLVM would generate code
// without asking it, as in link-time optimization, it reports an error.
#include "pleat/llvm.h"

#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Plugins/PassPlugin.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Target/TargetMachine.h>

namespace {

llvm::cl::opt<std::string> targetFile("pleat-target-file",
                                      llvm::cl::desc("The description for Pleat to use"));
llvm::cl::opt<bool> optimizes("pleat-optimize", llvm::cl::desc("Use Pleat's optimizer in place of LLVM's"));

/// What -fvectorize and -fslp-vectorize have said, which only the pipeline that clang builds shows.
bool vectorizesLoops = false, vectorizesStores = false;

void report(llvm::Module &module, const llvm::Twine &message) {
  module.getContext().emitError("pleat: " + message);
}

/// Pleat's error names a function with the attribute `error`. Only clang can show where its calls are.
void showForbiddenCalls(const llvm::Module &module, llvm::StringRef error) {
  for (const llvm::Function &callee : module)
    if (callee.hasFnAttribute("dontcall-error") &&
        error.contains(("'" + callee.getName() + "' must not").str()))
      for (const llvm::User *user : callee.users())
        if (const auto *call = llvm::dyn_cast<llvm::CallInst>(user);
            call && call->getCalledOperand() == &callee)
          llvm::diagnoseDontCall(*call);
}

bool generateCode(llvm::Module &module, llvm::TargetMachine &machine, llvm::CodeGenFileType fileType,
                  llvm::raw_pwrite_stream &out) {
  const pleat::CompileOptions options{.targetFile = targetFile,
                                      .emitsAssembly = fileType == llvm::CodeGenFileType::AssemblyFile,
                                      .verifiesModule = false,
                                      .optimizes =
                                          optimizes && machine.getOptLevel() != llvm::CodeGenOptLevel::None,
                                      .vectorizesLoops = vectorizesLoops,
                                      .vectorizesStores = vectorizesStores};
  // With -gsplit-dwarf=single the name is the object's own.
  const std::string &splitFile = machine.Options.MCOptions.SplitDwarfFile;
  const bool writesTwo = !options.emitsAssembly && splitFile.ends_with(".dwo");
  std::string split;
  const pleat::Result<std::string> code =
      writesTwo ? pleat::compile(module, machine, options, split) : pleat::compile(module, machine, options);
  if (code && writesTwo)
    if (llvm::Error error = llvm::writeToOutput(splitFile, [&](llvm::raw_ostream &file) {
          file << split;
          return llvm::Error::success();
        }))
      report(module, llvm::toString(std::move(error)));
  if (code) {
    out << *code;
  } else {
    showForbiddenCalls(module, code.error());
    report(module, code.error());
  }
  return true;
}

struct RefuseLinkTimeOptimization : llvm::PassInfoMixin<RefuseLinkTimeOptimization> {
  static llvm::PreservedAnalyses run(llvm::Module &module, llvm::ModuleAnalysisManager &) {
    report(module, "with link-time optimization LLVM would generate the code; compile without -flto, or give "
                   "distributed ThinLTO's back-end jobs to pleat-cc");
    return llvm::PreservedAnalyses::all();
  }
  static bool isRequired() { return true; }
};

/// Says which of LLVM's passes do more than optimize.
class PassFilter {
public:
  explicit PassFilter(llvm::PassInstrumentationCallbacks &callbacks) : callbacks_(callbacks) {}

  /// For the passes that lie within the inliner's.
  void notice(llvm::StringRef pass) {
    // -fsanitize=local-bounds checks only the accesses whose objects LLVM's optimizer has brought to light.
    keepsAll_ |= pass.contains("BoundsChecking");
    if (isFromPlugin(pass))
      known_[inliner] = true;
  }

  bool mustRun(llvm::StringRef pass, const llvm::Any &unit) {
    const auto [entry, isNew] = known_.try_emplace(pass);
    if (isNew)
      entry->second = keepsAll_ || isFromPlugin(pass) || hasWork(pass, unit);
    return entry->second;
  }

private:
  static constexpr llvm::StringLiteral inliner = "ModuleInlinerWrapperPass";

  /// Only LLVM's own passes have a name there.
  bool isFromPlugin(llvm::StringRef pass) const { return callbacks_.getPassNameForClassName(pass).empty(); }

  static bool hasWork(llvm::StringRef pass, const llvm::Any &unit) {
    const auto anyFunction = [&](auto test) {
      return llvm::any_of(*llvm::any_cast<const llvm::Module *>(unit), test);
    };
    // The passes that split coroutines lie within the inliner's.
    if (pass == inliner)
      return anyFunction([](const llvm::Function &function) { return function.isPresplitCoroutine(); });
    // The first knows an allocator by the attributes that the second gives it.
    if (pass == "AllocTokenPass" || pass == "InferFunctionAttrsPass")
      return anyFunction([](const llvm::Function &function) {
        return function.hasFnAttribute(llvm::Attribute::SanitizeAllocToken) ||
               function.getIntrinsicID() == llvm::Intrinsic::alloc_token_id;
      });
    return pass != "MemProfRemoveInfo" &&
           llvm::any_of(std::array{"Coro", "GCOV", "Instr", "PGO", "Prof", "Sanitizer", "AllowCheck"},
                        [&](llvm::StringRef part) { return pass.contains(part); });
  }

  llvm::PassInstrumentationCallbacks &callbacks_;
  llvm::StringMap<bool> known_;
  bool keepsAll_ = false;
};

void forEachPassName(auto &passes, auto visit) {
  passes.printPipeline(llvm::nulls(), [&](llvm::StringRef name) { return visit(name), name; });
}

void noteVectorizers(llvm::ModulePassManager &passes) {
  std::string pipeline;
  llvm::raw_string_ostream out(pipeline);
  passes.printPipeline(out, [](llvm::StringRef name) { return name; });
  vectorizesLoops = llvm::StringRef(pipeline).contains("no-vectorize-forced-only");
  vectorizesStores = llvm::StringRef(pipeline).contains("SLPVectorizerPass");
}

/// Some of clang's pipeline, which is left out whole if none of it must run. Skipping only its passes would
/// still compute their analyses.
struct SkippablePasses : llvm::PassInfoMixin<SkippablePasses> {
  llvm::ModulePassManager passes;
  std::shared_ptr<PassFilter> filter;

  llvm::PreservedAnalyses run(llvm::Module &module, llvm::ModuleAnalysisManager &analyses) {
    bool mustRun = false;
    forEachPassName(passes,
                    [&](llvm::StringRef name) { mustRun |= filter->mustRun(name, &std::as_const(module)); });
    return mustRun ? passes.run(module, analyses) : llvm::PreservedAnalyses::all();
  }
  static bool isRequired() { return true; }
};

void skipOptimizingPasses(llvm::PassBuilder &builder) {
  llvm::PassInstrumentationCallbacks &callbacks = *builder.getPassInstrumentationCallbacks();
  const auto filter = std::make_shared<PassFilter>(callbacks);
  const auto notice = [=](auto &passes, llvm::OptimizationLevel) {
    forEachPassName(passes, [&](llvm::StringRef name) { filter->notice(name); });
  };
  builder.registerScalarOptimizerLateEPCallback(notice);
  builder.registerCGSCCOptimizerLateEPCallback(notice);
  builder.registerOptimizerLastEPCallback(
      [=](llvm::ModulePassManager &passes, llvm::OptimizationLevel, llvm::ThinOrFullLTOPhase) {
        noteVectorizers(passes);
        passes.addPass(SkippablePasses{{}, std::exchange(passes, llvm::ModulePassManager()), filter});
      });
  callbacks.registerShouldRunOptionalPassCallback(
      [=](llvm::StringRef pass, const llvm::Any &unit) { return filter->mustRun(pass, unit); });
}

void registerPasses(llvm::PassBuilder &builder) {
  if (optimizes)
    builder.registerPipelineStartEPCallback(
        [&builder](llvm::ModulePassManager &, llvm::OptimizationLevel level) {
          if (level != llvm::OptimizationLevel::O0)
            skipOptimizingPasses(builder);
        });
  builder.registerPipelineEarlySimplificationEPCallback(
      [](llvm::ModulePassManager &passes, llvm::OptimizationLevel, llvm::ThinOrFullLTOPhase phase) {
        if (phase != llvm::ThinOrFullLTOPhase::None)
          passes.addPass(RefuseLinkTimeOptimization());
      });
  builder.registerFullLinkTimeOptimizationEarlyEPCallback(
      [](llvm::ModulePassManager &passes, llvm::OptimizationLevel) {
        passes.addPass(RefuseLinkTimeOptimization());
      });
}

} // namespace

extern "C" [[gnu::visibility("default")]] llvm::PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "Pleat", PLEAT_VERSION, registerPasses, generateCode};
}

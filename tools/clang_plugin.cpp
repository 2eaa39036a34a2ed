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
                                          optimizes && machine.getOptLevel() != llvm::CodeGenOptLevel::None};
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

/// Whether one of the passes that LLVM may skip does more than optimize. It always runs those that sanitize,
/// and those that split coroutines, but the latter lie within the inliner's.
bool mustRun(llvm::StringRef pass, const llvm::Any &unit) {
  if (pass == "ModuleInlinerWrapperPass")
    return llvm::any_of(*llvm::any_cast<const llvm::Module *>(unit),
                        [](const llvm::Function &function) { return function.isPresplitCoroutine(); });
  return pass != "MemProfRemoveInfo" &&
         llvm::any_of(std::array{"Coro", "GCOV", "Instr", "PGO", "Prof", "Sanitizer", "AllowCheck"},
                      [&](llvm::StringRef part) { return pass.contains(part); });
}

void skipOptimizingPasses(llvm::PassBuilder &builder) {
  // -fsanitize=local-bounds checks only the accesses whose objects LLVM's optimizer has brought to light.
  const auto checksBounds = std::make_shared<bool>(false);
  builder.registerScalarOptimizerLateEPCallback(
      [=](llvm::FunctionPassManager &passes, llvm::OptimizationLevel) {
        std::string names;
        llvm::raw_string_ostream stream(names);
        passes.printPipeline(stream, [](llvm::StringRef name) { return name; });
        *checksBounds = llvm::StringRef(names).contains("BoundsChecking");
      });
  llvm::PassInstrumentationCallbacks &callbacks = *builder.getPassInstrumentationCallbacks();
  callbacks.registerShouldRunOptionalPassCallback([&callbacks, checksBounds, known = llvm::StringMap<bool>()](
                                                      llvm::StringRef pass, const llvm::Any &unit) mutable {
    const auto [entry, isNew] = known.try_emplace(pass);
    // Only LLVM's own passes have a name there.
    if (isNew)
      entry->second = *checksBounds || callbacks.getPassNameForClassName(pass).empty() || mustRun(pass, unit);
    return entry->second;
  });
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

// Compiles a module as one of LLVM's TargetMachines would: what the plug-in for clang does.
#include "ir/error.h"
#include "library/guard.h"
#include "library/llvm_module.h"
#include "pleat/llvm.h"
#include "settings/features.h"
#include "settings/settings.h"

#include <llvm/IR/Module.h>
#include <llvm/MC/MCAsmInfo.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Target/TargetMachine.h>

namespace pleat {
namespace {

void checkTargetOptions(const Target &target, const llvm::TargetOptions &options,
                        const llvm::Module &module) {
  const bool hasConstructors =
      module.getNamedGlobal("llvm.global_ctors") || module.getNamedGlobal("llvm.global_dtors");
  const std::pair<const char *, bool> unusual[] = {
      {"EmulatedTLS", options.EmulatedTLS},
      {"EnableTLSDESC", options.EnableTLSDESC &&
                            llvm::any_of(module.globals(), std::mem_fn(&llvm::GlobalValue::isThreadLocal))},
      {"UseInitArray", !options.UseInitArray && hasConstructors},
      {"NoZerosInBSS", options.NoZerosInBSS},
      {"EmitStackSizeSection", options.EmitStackSizeSection},
      {"StackUsageOutput", !options.StackUsageOutput.empty()},
      {"BBSections", options.BBSections != llvm::BasicBlockSection::None},
      {"BBAddrMap", options.BBAddrMap},
      {"ExceptionModel", options.ExceptionModel != llvm::ExceptionHandling::None &&
                             options.ExceptionModel != llvm::ExceptionHandling::DwarfCFI},
      {"EmitCallGraphSection", options.EmitCallGraphSection},
      {"JMCInstrument", options.JMCInstrument},
      {"EmitSFrameUnwind", options.MCOptions.EmitSFrameUnwind},
      {"GuaranteedTailCallOpt", options.GuaranteedTailCallOpt},
  };
  for (const auto &[name, isSet] : unusual)
    if (const Setting *setting = isSet ? findSetting(target, Setting::Kind::TargetOption, name) : nullptr;
        isRefused(target, setting))
      throw CompileError(std::string(target.text(setting->note)) + " is not supported");
}

/// Checks the options of -mllvm. Any that the settings table lacks belong to LLVM's optimizer or to other
/// targets, and are ignored.
void checkHiddenOptions(const Target &target) {
  for (const auto &[name, option] : llvm::cl::getRegisteredOptions())
    if (option->getNumOccurrences() != 0)
      checkSetting(target, Setting::Kind::HiddenOption, name);
}

DebugOptions debugOptionsOf(const llvm::TargetOptions &settings) {
  using enum DebugOptions::Compression;
  const llvm::DebugCompressionType compression = settings.MCOptions.CompressDebugSections;
  return {.splitFile = settings.MCOptions.SplitDwarfFile,
          .compression = compression == llvm::DebugCompressionType::Zlib   ? Zlib
                         : compression == llvm::DebugCompressionType::Zstd ? Zstd
                                                                           : None,
          .forcesFrameSection = settings.ForceDwarfFrameSection};
}

Result<std::string> compileAs(llvm::Module &module, const llvm::TargetMachine &machine,
                              const CompileOptions &given, llvm::raw_ostream *split) {
  const llvm::TargetOptions &settings = machine.Options;
  CompileOptions options = given;
  options.optimizationLevel = static_cast<unsigned>(machine.getOptLevel());
  options.triple = machine.getTargetTriple().str();
  options.processor = machine.getTargetCPU();
  options.isPositionIndependent = machine.isPositionIndependent();
  options.functionSections = settings.FunctionSections;
  options.dataSections = settings.DataSections;
  return guarded([&] {
    Compilation compilation(options, options.triple, Compilation::Processors::Any);
    checkTargetOptions(compilation.target(), settings, module);
    checkHiddenOptions(compilation.target());
    if (machine.getCodeModel() != llvm::CodeModel::Small && machine.getCodeModel() != llvm::CodeModel::Medium)
      refuse("a code model other than small or medium");
    if (const Machine &own = compilation.target().machine();
        !own.takesNarrowPointers && machine.getPointerSizeInBits(0) != own.pointer.bits())
      refuse("an ABI with pointers of " + llvm::Twine(machine.getPointerSizeInBits(0)) + " bits");

    CodeOptions &code = compilation.pipeline.code;
    code.namesSectionsUniquely = settings.UniqueSectionNames;
    code.separatesNamedSections = settings.SeparateNamedSections;
    code.relaxesRelocations = settings.MCOptions.X86RelaxRelocations;
    code.debug = debugOptionsOf(settings);
    compilation.pipeline.splitOutput = split;
    LoadOptions load = loadOptionsOf(compilation, options);
    load.import.dwarfVersion = settings.MCOptions.DwarfVersion;
    code.lowering.defaultFeatures = machine.getTargetFeatureString();
    load.import.contractsFloats = settings.AllowFPOpFusion != llvm::FPOpFusion::Strict;
    code.lowering.trapsIfUnreachable = settings.TrapUnreachable;
    code.lowering.trapsAfterNoReturn = !settings.NoTrapAfterNoreturn;
    load.import.hasMediumCodeModel = machine.getCodeModel() == llvm::CodeModel::Medium;
    load.import.usesThreadDescriptors = settings.EnableTLSDESC;
    load.import.hasNativeThreadLocals = !settings.EmulatedTLS;
    load.assemblyIsInOtherDialect = machine.getMCAsmInfo()->getAssemblerDialect() != 0;
    load.import.forbidsExecutableStack = settings.MCOptions.MCNoExecStack;
    return compileModule(module, compilation, load);
  });
}

} // namespace

Result<std::string> compile(llvm::Module &module, const llvm::TargetMachine &machine,
                            const CompileOptions &options) {
  return compileAs(module, machine, options, nullptr);
}

Result<std::string> compile(llvm::Module &module, const llvm::TargetMachine &machine,
                            const CompileOptions &options, std::string &split) {
  split.clear();
  llvm::raw_string_ostream out(split);
  return compileAs(module, machine, options, &out);
}

} // namespace pleat

// The `pleat` command, a drop-in replacement for llc.
#include "command_line.h"
#include "heap.h"
#include "ir/error.h"
#include "load/importer.h"
#include "output_file.h"
#include "settings/features.h"
#include "target/built_in.h"
#include "target_choice.h"
#include "text/parse.h"

#include <llvm/Config/llvm-config.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/WithColor.h>

#include <cstdio>
#include <mutex>

namespace pleat {
namespace {

/// Ends the process at once: freeing the module would only take time.
[[noreturn]] void finish() {
  llvm::outs().flush();
#ifdef __LLVM_INSTR_PROFILE_GENERATE
  std::exit(0); // This writes the profile.
#endif
  std::_Exit(llvm::outs().has_error() ? 1 : 0);
}

[[noreturn]] void fail(const llvm::Twine &message) {
  llvm::WithColor::error(llvm::errs(), "pleat") << message << '\n';
  std::_Exit(1);
}

/// Unlike `fail`, this allocates nothing. Of the threads that get here together, only the first speaks.
[[noreturn]] void failForMemory() {
  static std::mutex first;
  first.lock();
  std::fputs("pleat: error: out of memory\n", stderr);
  std::_Exit(1);
}

/// Nothing is written until the whole module has compiled.
[[noreturn]] void compileAndFinish(const Target &target, const Module &module, FunctionSource &source,
                                   const CommandLine &line, PipelineOptions options) {
  OutputFile output(line.output), split(line.splitOutput);
  // Code is written at the very end, but text after each function.
  std::string text;
  llvm::raw_string_ostream held(text);
  const bool splits = !line.splitOutput.empty() && !line.discardsOutput;
  options.splitOutput = splits ? &split : nullptr;
  options.reportLargeFrame = [&](size_t, SymbolId function, uint64_t bytes, uint64_t limit) {
    warn("stack frame size (" + std::to_string(bytes) + ") exceeds limit (" + std::to_string(limit) +
         ") in function '" + module.symbols[function.index()].name + "'");
  };
  compile(target, module, source, options,
          line.discardsOutput    ? llvm::nulls()
          : options.writesCode() ? static_cast<llvm::raw_ostream &>(output)
                                 : held);
  if (splits)
    split.commit();
  if (!line.discardsOutput) {
    output << text;
    output.commit();
  }
  finish();
}

[[noreturn]] void run(const CommandLine &line) {
  if (line.showsHelp) {
    printHelp(llvm::outs());
    finish();
  }
  if (line.showsVersion) {
    llvm::outs() << "Pleat " PLEAT_VERSION "\nReads LLVM " << LLVM_VERSION_MAJOR
                 << " IR\nTargets: " << namesOf(builtInTargets()) << '\n';
    finish();
  }
  if (line.pipeline.runPass == "help") {
    printPasses(llvm::outs());
    finish();
  }
  if (line.listsParts) {
    for (const std::string_view part : OptimizerOptions::partNames)
      llvm::outs() << part << '\n';
    finish();
  }
  const Targets targets(line);
  if (line.processor == "help" || line.features == "help") {
    const Target &target = targets.choose("");
    llvm::outs() << "CPUs: " << namesOf(target, target.processors)
                 << "\nFeatures: " << namesOf(target, target.features) << '\n';
    finish();
  }

  const auto input = llvm::MemoryBuffer::getFileOrSTDIN(line.input);
  if (!input)
    throw CompileError("cannot read '" + line.input + "': " + input.getError().message());
  const std::string_view name = (*input)->getBufferIdentifier(), contents = (*input)->getBuffer();
  prepareHeapFor(contents.size());
  PipelineOptions options = pipelineOptionsOf(line);
  if (name.ends_with(".pir")) {
    if (line.optimizes)
      throw CompileError("--optimize takes LLVM's IR, and not Pleat's own");
    const Target &target = targets.chooseByName(targetNamedIn(name, contents));
    ParsedModule parsed =
        parse(name, contents, text::TargetNames(target),
              featuresFor(target, {.processor = line.processor, .list = featuresOf(line), .abi = line.abi}));
    ListedFunctions source(parsed.functions);
    options.lastPass = parsed.lastPass;
    // Text can say things that no earlier pass would, and some of those show only in what a later pass makes
    // of them.
    options.code.verifiesEach = true;
    compileAndFinish(target, parsed.module, source, line, options);
  }
  Importer importer(name, contents, loadOptionsOf(line, targets));
  LoadedFunctions functions(importer, optimizerOptionsOf(line));
  options.lastPass = "import";
  compileAndFinish(importer.target(), importer.module(), functions.source(), line, options);
}

} // namespace
} // namespace pleat

int main(int argc, char **argv) try {
  pleat::prepareHeap();
  // LLVM's reader reports some kinds of damaged bitcode this way.
  llvm::install_fatal_error_handler(
      [](void *, const char *reason, bool) { pleat::fail(llvm::Twine("invalid input: ") + reason); });
  llvm::install_bad_alloc_error_handler([](void *, const char *, bool) { pleat::failForMemory(); });
  std::set_new_handler(pleat::failForMemory);
  pleat::run(pleat::parseCommandLine({argv + 1, argv + argc}));
} catch (const pleat::CompileError &error) {
  pleat::fail(error.what());
}

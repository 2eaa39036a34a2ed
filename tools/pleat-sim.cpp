// Compiles a module and runs it, from the semantics of the target's instructions.
#include "describe/describe.h"
#include "ir/error.h"
#include "load/importer.h"
#include "simulate/fault.h"
#include "simulate/simulate.h"
#include "target_choice.h"

#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/WithColor.h>

namespace pleat {
namespace {

using llvm::StringRef;

/// The exit status when the simulator itself fails. `env` and `timeout` use it too, since few programs do.
constexpr int failureStatus = 125;

constexpr StringRef help = R"(Usage: pleat-sim [options] [input] [-- arguments]

Compiles LLVM bitcode or text, runs its main from the semantics of the target's instructions, and exits with
its status. The status is 125 if the module does not compile or the program faults.

  --trace                       Print each instruction and what it changed
  --stats                       Count instructions and cycles
  --max-instructions=N          Stop a program that runs longer (default 100000000)
  --stack-size=BYTES            The size of the stack (default 8388608)

The options of pleat that choose the target or shape the code work too, among them -mtriple, -mcpu, -mattr,
--target-file, -I and -O.
)";

[[noreturn]] void fail(const llvm::Twine &message) {
  llvm::outs().flush();
  llvm::WithColor::error(llvm::errs(), "pleat-sim") << message << '\n';
  std::_Exit(failureStatus);
}

/// Returns false if the option is not one of the simulator's own.
bool parseOption(StringRef argument, simulation::Options &options) {
  const auto [name, value] = argument.ltrim('-').split('=');
  if (name == "o" || name == "filetype" || name == "run-pass")
    throw CompileError("option '" + argument.str() + "' is for pleat; the simulator writes no code");
  if (name == "max-instructions" || name == "stack-size") {
    uint64_t &number = name == "stack-size" ? options.stackBytes : options.maxInstructions;
    if (value.getAsInteger(10, number) || number == 0)
      throw CompileError("invalid value '" + value.str() + "' for --" + name.str() + "=N");
    return true;
  }
  if ((name != "trace" && name != "stats") || argument.contains('='))
    return false;
  (name == "trace" ? options.traces : options.printsStatistics) = true;
  return true;
}

int run(std::span<char *const> arguments) {
  simulation::Options options;
  std::vector<char *> forCompiler;
  const auto separator = llvm::find(arguments, StringRef("--"));
  for (char *argument : std::span(arguments.begin(), separator))
    if (argument[0] != '-' || !parseOption(argument, options))
      forCompiler.push_back(argument);
  const CommandLine line = parseCommandLine(forCompiler);
  if (line.showsHelp || line.showsVersion) {
    llvm::outs() << (line.showsHelp ? help : "Pleat " PLEAT_VERSION "\n");
    return 0;
  }
  options.pipeline = pipelineOptionsOf(line);
  options.arguments.assign(separator, arguments.end());
  options.arguments.resize(std::max<size_t>(options.arguments.size(), 1));
  options.arguments[0] = line.input;

  const Targets targets(line);
  const auto input = llvm::MemoryBuffer::getFileOrSTDIN(line.input);
  if (!input)
    throw CompileError("cannot read '" + line.input + "': " + input.getError().message());
  Importer importer((*input)->getBufferIdentifier(), (*input)->getBuffer(), loadOptionsOf(line, targets));
  const Target &target = importer.target();
  const model::Semantics semantics =
      describeSemantics(target, targets.pathOf(target), line.includeDirectories);
  LoadedFunctions functions(importer, optimizerOptionsOf(line));
  return simulation::simulate(target, semantics, importer.module(), functions.source(), options, llvm::outs(),
                              llvm::errs());
}

} // namespace
} // namespace pleat

int main(int argc, char **argv) try {
  llvm::install_fatal_error_handler(
      [](void *, const char *reason, bool) { pleat::fail(llvm::Twine("invalid input: ") + reason); });
  std::set_new_handler([] { // `fail` would allocate.
    llvm::outs().flush();
    std::fputs("pleat-sim: error: out of memory\n", stderr);
    std::_Exit(pleat::failureStatus);
  });
  return pleat::run({argv + 1, argv + argc});
} catch (const pleat::CompileError &error) {
  pleat::fail(error.what());
} catch (const pleat::simulation::Fault &fault) {
  pleat::fail(fault.what());
}

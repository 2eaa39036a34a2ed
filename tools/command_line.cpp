#include "command_line.h"
#include "pipeline/passes.h"
#include "text/records.h"

#include "ir/error.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Format.h>
#include <llvm/Support/raw_ostream.h>

#include <thread>

namespace pleat {
namespace {

using llvm::StringRef;

struct Option {
  /// The name, with the dashes that the help shows, and any value: "-o FILE", "-mcpu=NAME", "-jN".
  StringRef usage;
  StringRef help;
  /// False if the value is bad. A flag gets "1" or "0".
  bool (*apply)(CommandLine &, StringRef value);

  StringRef name() const {
    const StringRef rest = usage.ltrim('-');
    return isJoined() ? rest.take_front() : rest.take_until([](char c) { return c == '=' || c == ' '; });
  }
  /// Its name is one letter, which the value may follow directly.
  bool isJoined() const { return usage[1] != '-' && llvm::isUpper(usage[2]); }
  bool isFlag() const { return usage.ltrim('-') == name(); }
};

bool set(std::string &option, StringRef value) {
  option = value;
  return true;
}

bool set(bool &option, StringRef value) {
  option = value == "1";
  return true;
}

#define SET(member) [](CommandLine &line, StringRef value) { return set(line.member, value); }
constexpr Option options[] = {
    {"-o FILE", "Write here (- for standard output), not to the input's name with .s or .o", SET(output)},
    {"-ON", "Optimization level, 0 to 3 (default 2); s and z are 2, and favour size",
     [](CommandLine &line, StringRef value) {
       unsigned &level = line.pipeline.code.optimizationLevel;
       line.optimizer.favoursSize = value == "s" || value == "z";
       return !(line.optimizer.favoursSize ? "2" : value).getAsInteger(10, level) && level <= 3;
     }},
    {"--optimize", "Run Pleat's optimizer first, for input that no other has seen", SET(optimizes)},
    {"--optimize-without=PART,...", "The same, but leave out these parts; help lists them",
     [](CommandLine &line, StringRef value) {
       line.optimizes = true;
       if ((line.listsParts = value == "help"))
         return true;
       const auto &names = OptimizerOptions::partNames;
       for (const StringRef part : llvm::split(value, ',')) {
         const auto *name = llvm::find(names, std::string_view(part));
         if (name == std::end(names))
           throw CompileError("unknown part '" + part.str() + "'; try --optimize-without=help");
         line.optimizer.omitted.set(name - names);
       }
       return true;
     }},
    {"-pass-remarks=REGEX", "Say what these passes do: loop-vectorize, slp-vectorizer", SET(remarks.passed)},
    {"-pass-remarks-missed=REGEX", "Say what they leave undone, and why", SET(remarks.missed)},
    {"-pass-remarks-analysis=REGEX", "The same as -pass-remarks-missed", SET(remarks.analysis)},
    {"-filetype=asm|obj|null", "Write assembly (default), an ELF object, or nothing",
     [](CommandLine &line, StringRef value) {
       line.pipeline.code.emitsAssembly = value == "asm";
       line.discardsOutput = value == "null";
       return value == "asm" || value == "obj" || value == "null";
     }},
    {"-relocation-model=static|pic", "Code for a fixed address (default), or position-independent code",
     [](CommandLine &line, StringRef value) {
       line.pipeline.code.isPositionIndependent = value == "pic";
       return value == "pic" || value == "static" || value == "dynamic-no-pic";
     }},
    {"-code-model=small|medium", "Medium code may lie at any address, on the targets that have it",
     [](CommandLine &line, StringRef value) {
       line.hasMediumCodeModel = value == "medium";
       if (!line.hasMediumCodeModel && value != "small" && value != "default")
         throw CompileError("unsupported: -code-model other than small or medium");
       return true;
     }},
    {"-mtriple=TRIPLE", "Override the module's target triple", SET(triple)},
    {"-march=NAME", "Override only the triple's architecture", SET(architecture)},
    {"-mcpu=NAME", "The processor, for functions that name none; help lists them", SET(processor)},
    {"-mattr=+A,-B", "Turn features on and off in every function; help lists them",
     [](CommandLine &line, StringRef value) {
       line.features += (line.features.empty() ? "" : ",") + value.str();
       return true;
     }},
    {"-target-abi=NAME", "The ABI, on a target that has several, for a module that names none", SET(abi)},
    {"-mabi=NAME", "The same as -target-abi", SET(abi)},
    {"-function-sections", "Give each function its own section", SET(pipeline.code.functionSections)},
    {"-data-sections", "Give each variable its own section", SET(pipeline.code.dataSections)},
    {"-frame-pointer=all|none", "Keep a frame pointer, in functions that do not say (also non-leaf)",
     [](CommandLine &line, StringRef value) {
       line.framePointer = value;
       return llvm::is_contained({"all", "non-leaf", "non-leaf-no-reserve", "reserved", "none"}, value);
     }},
    {"-fp-contract=on|fast|off", "Whether llvm.fmuladd may round only once (default on)",
     [](CommandLine &line, StringRef value) {
       line.contractsFloats = value != "off";
       return llvm::is_contained({"on", "fast", "off"}, value);
     }},
    {"-disable-tail-calls", "Make only the tail calls that musttail demands", SET(disablesTailCalls)},
    {"-trap-unreachable", "Trap at each unreachable instruction", SET(trapsIfUnreachable)},
    {"-dwarf-version=N", "Write this version of DWARF, 2 to 5, and not the module's",
     [](CommandLine &line, StringRef value) {
       return value == "default" || (!value.getAsInteger(10, line.dwarfVersion) && line.dwarfVersion != 1 &&
                                     line.dwarfVersion <= 5);
     }},
    {"-split-dwarf-file=NAME", "Split the debug information, for a debugger to find under this name",
     SET(pipeline.code.debug.splitFile)},
    {"-split-dwarf-output=FILE", "Write that part here, and not into the object", SET(splitOutput)},
    {"-compress-debug-sections=HOW", "Compress an object's debug sections: zlib, zstd or none (default)",
     [](CommandLine &line, StringRef value) {
       using enum DebugOptions::Compression;
       line.pipeline.code.debug.compression = value == "zlib" ? Zlib : value == "zstd" ? Zstd : None;
       return llvm::is_contained({"zlib", "zstd", "none"}, value);
     }},
    {"-force-dwarf-frame-section", "Put every function into .debug_frame",
     SET(pipeline.code.debug.forcesFrameSection)},
    {"-verify-machineinstrs", "The same as --verify-each", SET(pipeline.code.verifiesEach)},
    {"--strict-fp", "Make every floating-point operation respect the rounding mode and the flags",
     SET(constrainsFloats)},
    {"-jN", "Compile on N threads (default 1; 0 for one a core), to the same output",
     [](CommandLine &line, StringRef value) {
       unsigned &threads = line.pipeline.threads;
       if (value.getAsInteger(10, threads))
         return false;
       threads = threads != 0 ? threads : std::max(1U, std::thread::hardware_concurrency());
       return true;
     }},
    {"--target-file=FILE", "Compile for the target that this .td file describes", SET(targetFile)},
    {"-IDIRECTORY", "Look here too for the files that it includes",
     [](CommandLine &line, StringRef value) { return set(line.includeDirectories.emplace_back(), value); }},
    {"--time-passes", "Print the time that each pass takes", SET(pipeline.timesPasses)},
    {"--print-after=PASS", "Print each function after the pass, or after import", SET(pipeline.printAfter)},
    {"--run-pass=PASS", "Run only this pass, or only import, and write text; help lists the passes",
     SET(pipeline.runPass)},
    {"--verify-input", "Run LLVM's verifier on bitcode too; text is always verified", SET(verifiesInput)},
    {"--verify-each",
     "Verify the input, the code after each pass, and the final code against the selected code",
     SET(pipeline.code.verifiesEach)},
    {"--stress-allocator", "Leave the allocator only a few registers", SET(pipeline.code.stressesAllocator)},
    {"--no-folds", "Compile without the fold table, to see what it gains", SET(omitsFolds)},
    {"--ignore-hazards", "Leave hazards for the simulator to find", SET(pipeline.code.ignoresHazards)},
    {"--help", "Print this", SET(showsHelp)},
    {"--version", "Print the version and the built-in targets", SET(showsVersion)},
};
#undef SET

/// Options of llc that are accepted and ignored: each only permits something, affects only llc's own
/// workings, or asks for what Pleat does anyway.
constexpr StringRef idleFlags[] = {"addrsig",
                                   "asm-verbose",
                                   "disable-verify",
                                   "emit-call-site-info",
                                   "enable-no-infs-fp-math",
                                   "enable-no-nans-fp-math",
                                   "enable-no-signed-zeros-fp-math",
                                   "enable-no-trapping-fp-math",
                                   "enable-unsafe-fp-math",
                                   "fast-isel",
                                   "global-isel"};
/// Options that are ignored only with these values. Any other value asks for code that Pleat does not make.
constexpr std::pair<StringRef, StringRef> idleSettings[] = {{"debugger-tune", "gdb"},
                                                            {"exception-model", "dwarf"},
                                                            {"float-abi", "hard"},
                                                            {"thread-model", "posix"},
                                                            {"x", "ir"}};

StringRef flagValue(StringRef text) {
  return text.equals_insensitive("true") ? "1" : text.equals_insensitive("false") ? "0" : text;
}

/// Takes the next argument too, if that is the value.
void parseOption(StringRef argument, std::span<char *const> &rest, CommandLine &line) {
  const StringRef body = argument == "-h" ? "help" : argument.drop_front(argument.starts_with("--") ? 2 : 1);
  auto [name, value] = body.split('=');
  bool hasValue = name != body;
  if (llvm::is_contained(idleFlags, name))
    return;
  const auto *setting = std::ranges::find(idleSettings, name, &std::pair<StringRef, StringRef>::first);
  if (setting != std::end(idleSettings)) {
    if (!hasValue && !rest.empty())
      value = std::exchange(rest, rest.subspan(1)).front();
    if (value != setting->second && value != "default")
      throw CompileError("unsupported: -" + name.str() + " other than " + setting->second.str());
    return;
  }
  const Option *option = std::ranges::find(options, name, &Option::name);
  if (option == std::end(options)) {
    option = std::ranges::find_if(
        options, [&](const Option &each) { return each.isJoined() && body.starts_with(each.name()); });
    if (option == std::end(options))
      throw CompileError("unknown option '" + argument.str() + "'; try --help");
    value = body.drop_front();
    hasValue = true;
  }
  if (option->isFlag()) {
    value = hasValue ? flagValue(value) : "1";
  } else if (!hasValue) {
    if (rest.empty())
      throw CompileError("option '" + argument.str() + "' needs a value: " + option->usage.str());
    value = rest.front();
    rest = rest.subspan(1);
  }
  if ((option->isFlag() && value != "0" && value != "1") || !option->apply(line, value))
    throw CompileError("invalid value '" + value.str() + "' for " + option->usage.str());
}

std::string defaultOutput(const CommandLine &line) {
  if (line.input == "-" || !line.pipeline.runPass.empty())
    return "-";
  StringRef stem = line.input;
  if (stem.ends_with(".bc") || stem.ends_with(".ll"))
    stem = stem.drop_back(3);
  return stem.str() + (line.pipeline.code.emitsAssembly ? ".s" : ".o");
}

} // namespace

CommandLine parseCommandLine(std::span<char *const> arguments) {
  CommandLine line;
  line.pipeline.code.emitsAssembly = true;
  bool hasInput = false, takesOptions = true;
  while (!arguments.empty()) {
    const StringRef argument = arguments.front();
    arguments = arguments.subspan(1);
    if (takesOptions && argument == "--")
      takesOptions = false;
    else if (takesOptions && argument.starts_with("-") && argument != "-")
      parseOption(argument, arguments, line);
    else if (std::exchange(hasInput, true))
      throw CompileError("more than one input: '" + line.input + "' and '" + argument.str() + "'");
    else
      line.input = argument;
  }
  if (line.output.empty())
    line.output = defaultOutput(line);
  return line;
}

void printHelp(llvm::raw_ostream &out) {
  constexpr unsigned usageWidth = 30;
  out << "Usage: pleat [options] [input]\n\n"
         "Compiles LLVM bitcode or text to machine code. The input is standard input if it is - or absent,\n"
         "and Pleat's own IR if its name ends in .pir.\n\n";
  for (const Option &option : options)
    out << "  " << llvm::left_justify(option.usage, usageWidth) << option.help << '\n';
}

void printPasses(llvm::raw_ostream &out) {
  for (const PassEntry &pass : pipelinePasses()) {
    out << pass.name << ": " << text::nameOf(pass.takes) << " to " << text::nameOf(pass.leaves)
        << (pass.isOptional ? ", left out at -O0\n" : "\n");
    for (const PassOrder &order : passOrders())
      if (order.earlier == pass.name)
        out << "  before " << order.later << ": " << order.reason << '\n';
  }
}

} // namespace pleat

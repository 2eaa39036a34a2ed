// The command's options. They are spelled as llc's: with one dash or two, and with a value after "=" or in
// the next argument. LLVM's option library is not used, since everything linked in would add to its options.
#pragma once

#include "optimize/options.h"
#include "pipeline/pipeline.h"

namespace pleat {

struct CommandLine {
  std::string input = "-";
  std::string output;      ///< Never empty once parsed.
  std::string splitOutput; ///< For the debug information that is split off.
  std::string triple;
  std::string architecture;
  std::string processor;
  std::string features;
  std::string abi;
  std::string targetFile;
  std::vector<std::string> includeDirectories;
  PipelineOptions pipeline;
  bool optimizes = false; ///< With Pleat's own optimizer.
  OptimizerOptions optimizer;
  /// Each matches the names of the passes whose remarks of that kind are shown.
  struct RemarkFilters {
    std::string passed, missed, analysis;
  } remarks;
  bool listsParts = false;
  std::string framePointer;
  unsigned dwarfVersion = 0;
  bool contractsFloats = true;
  bool hasMediumCodeModel = false;
  bool disablesTailCalls = false;
  bool trapsIfUnreachable = false;
  bool omitsFolds = false;
  bool discardsOutput = false;
  bool constrainsFloats = false;
  bool verifiesInput = false;
  bool showsHelp = false;
  bool showsVersion = false;
};

/// Throws CompileError. The arguments are those after the command's name.
CommandLine parseCommandLine(std::span<char *const> arguments);
void printHelp(llvm::raw_ostream &out);
/// For --run-pass=help: each pass with its phases, and the reasons for its place.
void printPasses(llvm::raw_ostream &out);

} // namespace pleat

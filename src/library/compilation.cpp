#include "library/compilation.h"

#include "ir/error.h"
#include "settings/target_names.h"
#include "target/built_in.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FileUtilities.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/raw_ostream.h>

#include <dlfcn.h>

namespace pleat {
namespace {

class CapturedOutput {
public:
  CapturedOutput() {
    if (const std::error_code error = llvm::sys::fs::createTemporaryFile("pleat", "", path))
      throw CompileError("cannot make a temporary file: " + error.message());
    remover_.setFile(path);
  }
  std::string contents() const {
    const auto buffer = llvm::MemoryBuffer::getFile(path);
    return buffer ? (*buffer)->getBuffer().str() : "";
  }

  llvm::SmallString<128> path;

private:
  llvm::FileRemover remover_;
};

/// TableGen's parser has global state and can crash, so it runs in a child process: a command installed
/// beside the library.
std::vector<std::byte> tablesFromChild(const std::string &description) {
  Dl_info library{};
  dladdr(reinterpret_cast<void *>(&tablesFromChild), &library);
  const std::string command = llvm::sys::path::parent_path(library.dli_fname).str() + "/../bin/pleat-target";
  const CapturedOutput output, errors;
  std::string fault;
  if (llvm::sys::ExecuteAndWait(command, {command, "tables", "--", description}, std::nullopt,
                                {std::nullopt, output.path.str(), errors.path.str()}, 0, 0, &fault) != 0) {
    fault += errors.contents();
    llvm::StringRef message = fault;
    message.consume_front("pleat-target: error: ");
    throw CompileError(message.rtrim().str());
  }
  const std::string tables = output.contents();
  const auto bytes = std::as_bytes(std::span(tables));
  return {bytes.begin(), bytes.end()};
}

} // namespace

Compilation::Compilation(const CompileOptions &options, std::string_view moduleTriple,
                         Processors processors) {
  if (options.optimizationLevel > 3)
    throw CompileError("the optimization level must be from 0 to 3");
  if (!options.targetFile.empty()) {
    tables_ = tablesFromChild(options.targetFile);
    described_.emplace(tables_);
  }
  target_ = &chooseTarget(described_ ? &*described_ : nullptr, builtInTargets(),
                          options.triple.empty() ? moduleTriple : options.triple, options.processor);
  if (processors == Processors::Described)
    requireProcessor(*target_, options.processor);
  pipeline.code.lowering.processor = options.processor;
  pipeline.code.lowering.features = withHostFeatures(options.processor, options.features);
  pipeline.code.optimizationLevel = options.optimizationLevel;
  pipeline.code.isPositionIndependent = options.isPositionIndependent;
  pipeline.code.emitsAssembly = options.emitsAssembly;
  pipeline.code.functionSections = options.functionSections;
  pipeline.code.dataSections = options.dataSections;
  pipeline.code.lowering.favoursSize = options.favoursSize;
  if (options.optimizes) {
    optimizer = {.favoursSize = options.favoursSize, .vectorizesUnasked = options.vectorizesLoops};
    optimizer->omitted[static_cast<size_t>(OptimizerOptions::Part::Packing)] = !options.vectorizesStores;
  }
}

std::string Compilation::run(const Module &module, FunctionSource &source) const {
  std::string contents;
  llvm::raw_string_ostream out(contents);
  compile(*target_, module, source, pipeline, out);
  return contents;
}

} // namespace pleat

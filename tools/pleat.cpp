// The command: a drop-in for llc.
#include "command_line.h"
#include "describe/describe.h"
#include "import/features.h"
#include "import/import.h"
#include "ir/error.h"
#include "ir/parse.h"
#include "target/built_in.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/WithColor.h>
#include <llvm/TargetParser/Host.h>
#include <llvm/TargetParser/Triple.h>

namespace pleat {
namespace {

/// Ends the process at once: freeing the module would only take time.
[[noreturn]] void finish() {
  llvm::outs().flush();
  std::_Exit(llvm::outs().has_error() ? 1 : 0);
}

[[noreturn]] void fail(const llvm::Twine &message) {
  llvm::WithColor::error(llvm::errs(), "pleat") << message << '\n';
  std::_Exit(1);
}

template <class Record>
std::string namesOf(const Target &target, std::span<const Record> table) {
  return llvm::join(llvm::map_range(table, [&](const Record &record) { return target.text(record.name); }),
                    ", ");
}

std::string namesOf(std::span<const Target> targets) {
  return llvm::join(
      llvm::map_range(targets, [](const Target &target) { return target.text(target.machine().name); }),
      ", ");
}

/// The targets to choose from: the built-in ones, or the one of --target-file.
class Targets {
public:
  explicit Targets(const CommandLine &line) : line_(line) {
    if (line.targetFile.empty())
      return;
    std::vector<std::string> directories = line.includeDirectories;
    directories.emplace_back(llvm::sys::path::parent_path(line.targetFile));
    directories.emplace_back(PLEAT_TARGETS_DIR);
    tables_ = describe(line.targetFile, directories).serialize();
    described_.emplace(tables_);
  }

  const Target &choose(std::string_view moduleTriple) const {
    std::string name = line_.triple.empty() ? std::string(moduleTriple) : line_.triple;
    if (name.empty() && described_)
      return checked(*described_);
    if (name.empty())
      name = llvm::sys::getDefaultTargetTriple();
    const llvm::Triple triple(llvm::Triple::normalize(name));
    const std::string_view spellings[] = {llvm::StringRef(name).split('-').first,
                                          llvm::Triple::getArchTypeName(triple.getArch())};
    const std::span<const Target> targets = described_ ? std::span(&*described_, 1) : builtInTargets();
    for (const Target &target : targets) {
      if (llvm::none_of(target.machine().architectures.of(target.texts),
                        [&](Text text) { return llvm::is_contained(spellings, target.text(text)); }))
        continue;
      if (!triple.isOSBinFormatELF() || triple.isX32() || triple.isABIN32())
        throw CompileError("unsupported triple '" + name +
                           "': Pleat writes only ELF, with pointers of full width");
      if (!findProcessor(target, line_.processor) &&
          llvm::any_of(target.machine().sharedArchitectures.of(target.texts),
                       [&](Text text) { return target.text(text) == spellings[0]; }))
        throw CompileError("the triple '" + name + "' needs -mcpu; the CPUs are " +
                           namesOf(target, target.processors));
      return checked(target);
    }
    throw CompileError("no target for triple '" + name + "'; the targets are " + namesOf(targets));
  }

private:
  /// As in llc, an unknown feature is only a warning.
  const Target &checked(const Target &target) const {
    const std::string &processor = line_.processor;
    if (!llvm::is_contained({"", "generic", "native", "help"}, llvm::StringRef(processor)) &&
        !findProcessor(target, processor))
      throw CompileError("unknown CPU '" + processor + "'; the CPUs are " +
                         namesOf(target, target.processors));
    for (const llvm::StringRef feature : llvm::split(line_.features, ','))
      if (!feature.empty() && feature != "help" && !findFeature(target, feature.ltrim("+-")))
        llvm::WithColor::warning(llvm::errs(), "pleat")
            << "ignoring the unknown feature '" << feature << "'\n";
    return target;
  }

  const CommandLine &line_;
  std::vector<std::byte> tables_;
  std::optional<Target> described_;
};

std::string featuresOf(const CommandLine &line) {
  std::string features;
  if (line.processor == "native")
    for (const auto &[name, isPresent] : llvm::sys::getHostCPUFeatures())
      if (isPresent)
        features += "+" + name.str() + ",";
  return features + line.features;
}

/// A regular file is replaced in one step. Anything else, such as a device, a pipe or a link, is written
/// through.
void writeOutput(const std::string &path, llvm::StringRef contents) {
  llvm::sys::fs::file_status status;
  const bool exists = !llvm::sys::fs::status(path, status, /*follow=*/false);
  std::error_code error;
  auto write = [&](llvm::raw_fd_ostream &&out) {
    if (!error) {
      out << contents;
      out.flush();
      error = out.error();
    }
    out.clear_error();
  };
  if (path == "-" || (exists && !llvm::sys::fs::is_regular_file(status))) {
    write(llvm::raw_fd_ostream(path, error));
  } else if (auto temporary = llvm::sys::fs::TempFile::create(path + ".%%%%%%.tmp")) {
    write(llvm::raw_fd_ostream(temporary->FD, /*shouldClose=*/false));
    if (const std::error_code last =
            llvm::errorToErrorCode(error ? temporary->discard() : temporary->keep(path));
        !error)
      error = last;
  } else {
    error = llvm::errorToErrorCode(temporary.takeError());
  }
  if (error)
    throw CompileError("cannot write '" + path + "': " + error.message());
}

/// Nothing is written until the whole module has compiled.
[[noreturn]] void compileAndFinish(const Target &target, const Module &module, FunctionSource &source,
                                   const CommandLine &line) {
  llvm::SmallVector<char, 0> contents;
  llvm::raw_svector_ostream out(contents);
  compile(target, module, source, line.pipeline, out);
  if (!line.discardsOutput)
    writeOutput(line.output, out.str());
  finish();
}

class ImportedFunctions final : public FunctionSource {
public:
  explicit ImportedFunctions(Importer &importer) : importer_(importer) {}
  size_t functionCount() const override { return importer_.functionCount(); }
  void read(size_t index, Function &function) override { importer_.importFunction(index, function); }

private:
  Importer &importer_;
};

class ParsedFunctions final : public FunctionSource {
public:
  explicit ParsedFunctions(std::vector<Function> &functions) : functions_(functions) {}
  size_t functionCount() const override { return functions_.size(); }
  void read(size_t index, Function &function) override {
    // The version must never repeat, or an analysis of the last function would pass for current.
    functions_[index].controlFlowVersion += function.controlFlowVersion;
    function = std::move(functions_[index]);
  }

private:
  std::vector<Function> &functions_;
};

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
  if (name.ends_with(".pir")) {
    const Target &target = targets.choose("");
    ParsedModule parsed = parse(
        name, contents, applyFeatures(target, featuresOfProcessor(target, line.processor), featuresOf(line)));
    ParsedFunctions source(parsed.functions);
    compileAndFinish(target, parsed.module, source, line);
  }
  Importer importer(
      name, contents,
      {.chooseTarget = [&](std::string_view triple) -> const Target & { return targets.choose(triple); },
       .processor = line.processor,
       .features = featuresOf(line),
       .isPositionIndependent = line.pipeline.code.isPositionIndependent,
       .verifiesBitcode = line.verifiesInput || line.pipeline.code.verifiesEach});
  ImportedFunctions source(importer);
  compileAndFinish(importer.target(), importer.module(), source, line);
}

} // namespace
} // namespace pleat

int main(int argc, char **argv) try {
  // LLVM's reader reports some kinds of damaged bitcode this way.
  llvm::install_fatal_error_handler(
      [](void *, const char *reason, bool) { pleat::fail(llvm::Twine("invalid input: ") + reason); });
  llvm::install_bad_alloc_error_handler([](void *, const char *, bool) { pleat::fail("out of memory"); });
  std::set_new_handler([] { pleat::fail("out of memory"); });
  pleat::run(pleat::parseCommandLine({argv + 1, argv + argc}));
} catch (const pleat::CompileError &error) {
  pleat::fail(error.what());
}

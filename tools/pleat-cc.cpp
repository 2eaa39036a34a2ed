// pleat-cc and pleat-c++: clang, with Pleat's plug-in. It parses almost no options. Where LLVM might generate
// code without asking the plug-in, it has clang's driver list the jobs, and looks at those.
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FileUtilities.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/StringSaver.h>
#include <llvm/Support/WithColor.h>
#include <llvm/Support/xxhash.h>

#include <stdexcept>
#include <unistd.h>

namespace {

using llvm::StringRef;
using Command = std::vector<std::string>;
namespace path = llvm::sys::path;

bool hasPrefix(const Command &command, StringRef prefix) {
  return llvm::any_of(command, [&](StringRef word) { return word.starts_with(prefix); });
}

class TemporaryFile {
public:
  TemporaryFile() {
    llvm::SmallString<128> name;
    if (const std::error_code error = llvm::sys::fs::createTemporaryFile("pleat-cc", "", name))
      throw std::runtime_error("cannot make a temporary file: " + error.message());
    path = name.str();
    remover_.setFile(path);
  }

  std::string path;

private:
  llvm::FileRemover remover_;
};

int run(const Command &command, llvm::ArrayRef<std::optional<StringRef>> redirects = {}) {
  const std::vector<StringRef> words(command.begin(), command.end());
  std::string fault;
  const int status = llvm::sys::ExecuteAndWait(words[0], words, std::nullopt, redirects, 0, 0, &fault);
  if (status < 0)
    throw std::runtime_error(command[0] + ": " + fault);
  return status;
}

[[noreturn]] void become(Command command) {
  std::vector<char *> words;
  for (std::string &word : command)
    words.push_back(word.data());
  words.push_back(nullptr);
  execv(words[0], words.data());
  throw std::system_error(errno, std::generic_category(), "cannot run " + command[0]);
}

std::string contentsOf(const std::string &file) {
  const auto text = llvm::MemoryBuffer::getFile(file);
  if (!text)
    throw std::system_error(text.getError(), file);
  return (*text)->getBuffer().str();
}

/// The jobs that clang's driver would run. Empty if it rejects the command; the real run then says why.
std::vector<Command> jobsOf(Command command) {
  const TemporaryFile listing;
  command.insert(command.begin() + 1, "-###");
  std::vector<Command> jobs;
  if (run(command, {std::nullopt, StringRef(), StringRef(listing.path)}) != 0)
    return jobs;
  const std::string text = contentsOf(listing.path);
  llvm::BumpPtrAllocator memory;
  llvm::StringSaver saver(memory);
  for (const StringRef line : llvm::split(text, '\n')) {
    if (!line.starts_with(" \""))
      continue;
    llvm::SmallVector<const char *> words;
    llvm::cl::TokenizeGNUCommandLine(line, saver, words);
    jobs.emplace_back(words.begin(), words.end());
  }
  return jobs;
}

/// Whether the command links nothing and the plug-in sees all that it compiles, as for most commands of a
/// build.
bool plainlyCompiles(const Command &arguments) {
  return llvm::any_of(arguments,
                      [](StringRef word) { return word == "-c" || word == "-S" || word == "-E"; }) &&
         !hasPrefix(arguments, "@") && !hasPrefix(arguments, "-fthinlto-index");
}

bool isThinBackEnd(const Command &job) {
  return hasPrefix(job, "-fthinlto-index=") &&
         (llvm::is_contained(job, "-emit-obj") || llvm::is_contained(job, "-S"));
}

/// ThinLTO's back end never calls a plug-in to generate code. So one job imports and optimizes, and a second
/// compiles the result.
int runThinBackEnd(const Command &job) {
  const TemporaryFile optimized;
  Command first, second;
  for (auto word = job.begin(); word != job.end(); ++word) {
    const StringRef text = *word;
    if (!text.starts_with("-fpass-plugin="))
      first.push_back(text == "-emit-obj" || text == "-S"       ? "-emit-llvm-bc"
                      : word != job.begin() && word[-1] == "-o" ? optimized.path
                                                                : *word);
    if (!text.starts_with("-fthinlto-index=") && !text.starts_with("-flto"))
      second.push_back(*word);
  }
  second.back() = "-disable-llvm-passes";
  second.push_back(optimized.path);
  const int status = run(first);
  return status != 0 ? status : run(second);
}

/// The files of the description that the arguments name, if they name one that can be read.
Command descriptionFiles(const std::string &commandFolder, const Command &given) {
  llvm::BumpPtrAllocator memory;
  llvm::SmallVector<const char *> arguments;
  for (const std::string &word : given)
    arguments.push_back(word.c_str());
  // clang reports a response file that cannot be read.
  llvm::consumeError(
      llvm::cl::ExpansionContext(memory, llvm::cl::TokenizeGNUCommandLine).expandResponseFiles(arguments));
  std::string description;
  for (auto word = arguments.begin(); word != arguments.end(); ++word)
    if (auto [before, rest] = StringRef(*word).split("-pleat-target-file");
        before != *word && (before.empty() || before.starts_with("-")))
      description = rest.consume_front("=") ? rest.str() : arguments.end() - word > 2 ? word[2] : "";
  Command files;
  if (description.empty())
    return files;
  const TemporaryFile listing;
  if (run({commandFolder + "/pleat-target", "files", "--", description},
          {std::nullopt, StringRef(listing.path), StringRef()}) != 0)
    return files;
  const std::string names = contentsOf(listing.path);
  for (const StringRef name : llvm::split(StringRef(names).drop_back(), '\0'))
    files.push_back(name.str());
  return files;
}

/// A cache such as ccache knows a compilation by its preprocessed text, and by the files which that text
/// names. So the text ends with a line marker for each file of the description, and a digest of the file.
int preprocessWithDescription(const Command &command, const Command &files) {
  const std::vector<Command> jobs = jobsOf(command);
  if (const int status = run(command); status != 0 || jobs.size() != 1)
    return status;
  const auto option = llvm::find(jobs[0], "-o");
  const std::string output = option == jobs[0].end() ? "-" : option[1];
  std::error_code error;
  llvm::raw_fd_ostream out(output, error, llvm::sys::fs::OF_Append);
  if (error)
    throw std::system_error(error, output);
  for (const std::string &file : files) {
    out << "# 1 \"";
    out.write_escaped(file) << "\"\n/* " << llvm::utohexstr(llvm::xxh3_64bits(contentsOf(file))) << " */\n";
  }
  return 0;
}

int drive(StringRef ownName, Command arguments) {
  const bool optimizes = std::erase(arguments, "--pleat-optimize") != 0;
  const std::string executable = llvm::sys::fs::getMainExecutable(ownName.data(), nullptr);
  const std::string plugin = path::parent_path(path::parent_path(executable)).str() + "/lib/pleat-clang.so";
  const Command described = descriptionFiles(path::parent_path(executable).str(), arguments);
  const auto clangWith = [&](const Command &ours) {
    Command command{ownName.ends_with("++") ? PLEAT_CLANG "++" : PLEAT_CLANG, "--start-no-unused-arguments",
                    "-fpass-plugin=" + plugin};
    llvm::append_range(command, ours);
    if (optimizes) // The assembler would get a plain -mllvm too, and does not load the plug-in.
      llvm::append_range(command, Command{"-Xclang", "-mllvm", "-Xclang", "-pleat-optimize"});
    for (const std::string &file : described) // For the list that -MD gives a build system.
      llvm::append_range(command, Command{"-Xclang", "-fdepfile-entry=" + file});
    command.emplace_back("--end-no-unused-arguments");
    llvm::append_range(command, arguments);
    return command;
  };
  if (!described.empty() && llvm::is_contained(arguments, "-E") &&
      llvm::none_of(arguments, [](StringRef word) {
        return llvm::is_contained({"-P", "-dM", "-M", "-MM", "-###"}, word);
      }))
    return preprocessWithDescription(clangWith({}), described);
  if (plainlyCompiles(arguments) || llvm::is_contained(arguments, "-###"))
    become(clangWith({}));

  const std::vector<Command> jobs = jobsOf(clangWith({}));
  if (llvm::any_of(jobs, isThinBackEnd)) {
    if (jobs.size() != 1)
      throw std::runtime_error("-fthinlto-index needs one input, and -c or -S");
    return runThinBackEnd(jobs[0]);
  }
  if (jobs.empty() || llvm::is_contained(jobs.back(), "-cc1"))
    become(clangWith({}));
  if (hasPrefix(jobs.back(), "-plugin-opt"))
    throw std::runtime_error("with link-time optimization LLVM would generate the code; link without -flto");
  // lld compiles any bitcode among its inputs with LLVM. Only then does it load the plug-in, which reports an
  // error.
  llvm::SmallString<128> linker;
  if (!llvm::sys::fs::real_path(jobs.back()[0], linker) && path::filename(linker).contains("lld"))
    become(clangWith({"-Xlinker", "--load-pass-plugin=" + plugin}));
  become(clangWith({}));
}

} // namespace

int main(int argc, char **argv) try {
  return drive(argv[0], {argv + 1, argv + argc});
} catch (const std::runtime_error &error) {
  llvm::WithColor::error(llvm::errs(), path::filename(argv[0])) << error.what() << '\n';
  return 1;
}

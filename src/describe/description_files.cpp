#include "describe/description_files.h"

#include "describe/describe.h"
#include "ir/error.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/VirtualFileSystem.h>
#include <llvm/Support/xxhash.h>
#include <llvm/TableGen/Error.h>
#include <llvm/TableGen/Parser.h>

#include <csignal>
#include <cstdlib>
#include <unistd.h>

namespace pleat::model {
namespace {

using llvm::ErrorOr;
using llvm::MemoryBuffer;
using llvm::StringRef;
using llvm::Twine;
namespace path = llvm::sys::path;

/// Reports a cycle of includes, which the parser would follow until memory runs out. A file may be open
/// twice, since its include guard can end the cycle.
void checkForCycle() {
  const llvm::SourceMgr &buffers = llvm::SrcMgr;
  const auto nameOf = [&](unsigned buffer) { return buffers.getMemoryBuffer(buffer)->getBufferIdentifier(); };
  const unsigned newest = buffers.getNumBuffers();
  std::string cycle = nameOf(newest).str();
  unsigned repeats = 0;
  for (unsigned buffer = newest; buffers.getParentIncludeLoc(buffer).isValid();) {
    buffer = buffers.FindBufferContainingLoc(buffers.getParentIncludeLoc(buffer));
    if (repeats == 0)
      cycle.insert(0, nameOf(buffer).str() + " -> ");
    if (nameOf(buffer) == nameOf(newest) && ++repeats == 2)
      llvm::PrintError(buffers.getParentIncludeLoc(newest),
                       "include cycle: " + cycle + "; remove an include, or guard a file with #ifndef");
  }
}

class OpenFile final : public llvm::vfs::File {
public:
  explicit OpenFile(std::unique_ptr<MemoryBuffer> buffer) : buffer_(std::move(buffer)) {}
  ErrorOr<llvm::vfs::Status> status() override { return llvm::vfs::Status(); }
  ErrorOr<std::unique_ptr<MemoryBuffer>> getBuffer(const Twine &, int64_t, bool, bool) override {
    return std::move(buffer_);
  }
  std::error_code close() override { return {}; }

private:
  std::unique_ptr<MemoryBuffer> buffer_;
};

/// Replaces the parser's search for included files, which would start in the working directory.
class IncludedFiles final : public llvm::vfs::ProxyFileSystem {
public:
  explicit IncludedFiles(DescriptionFiles &files)
      : ProxyFileSystem(llvm::vfs::getRealFileSystem()), files_(files) {}

  ErrorOr<std::unique_ptr<llvm::vfs::File>> openFileForRead(const Twine &wanted) override {
    checkForCycle();
    const std::string name = wanted.str();
    if (std::unique_ptr<MemoryBuffer> buffer = name.empty() ? nullptr : files_.read(name))
      return std::make_unique<OpenFile>(std::move(buffer));
    return std::make_error_code(std::errc::no_such_file_or_directory);
  }

private:
  DescriptionFiles &files_;
};

/// While it exists, a crash ends the process with a message and status 1. TableGen's parser recurses without
/// a limit, and dereferences a null pointer on some errors.
class CrashReport {
public:
  explicit CrashReport(const std::string &path) : stack_(1 << 16) {
    message = "error: " + path +
              ": TableGen's parser cannot go on; look for a class that instantiates itself without end\n";
    const stack_t stack{.ss_sp = stack_.data(), .ss_size = stack_.size()};
    sigaltstack(&stack, &oldStack_);
    struct sigaction action = {};
    action.sa_flags = SA_ONSTACK;
    action.sa_handler = [](int) {
      std::ignore = write(STDERR_FILENO, message.data(), message.size());
      _exit(1);
    };
    sigaction(SIGSEGV, &action, &oldAction_);
  }
  CrashReport(const CrashReport &) = delete;
  CrashReport &operator=(const CrashReport &) = delete;
  ~CrashReport() {
    sigaction(SIGSEGV, &oldAction_, nullptr);
    sigaltstack(&oldStack_, nullptr);
  }

private:
  static inline std::string message;
  std::vector<char> stack_;
  stack_t oldStack_ = {};
  struct sigaction oldAction_ = {};
};

/// Turns the parser's first error into an exception. Left alone, the parser would end the process after a
/// fatal error, and may report success after others.
void throwAtError(const llvm::SMDiagnostic &diagnostic, void *mainFile) {
  if (diagnostic.getKind() != llvm::SourceMgr::DK_Error)
    return;
  const std::string position = diagnostic.getLineNo() > 0 ? diagnostic.getFilename().str() + ":" +
                                                                std::to_string(diagnostic.getLineNo())
                                                          : *static_cast<const std::string *>(mainFile);
  const bool isMissingFile = diagnostic.getMessage().contains_insensitive("could not find include");
  const StringRef line = diagnostic.getLineContents().trim();
  constexpr size_t mostQuoted = 120;
  throw CompileError(
      position + ": " + diagnostic.getMessage().rtrim().str() +
      (isMissingFile ? "; put it beside the description, or name its folder with -I" : "") +
      (line.empty() || !llvm::all_of(line, llvm::isPrint) ? "" : "\n  " + line.take_front(mostQuoted).str()));
}

} // namespace

std::string executablePath() { return llvm::sys::fs::getMainExecutable("pleat", nullptr); }

std::string builtInDirectory() {
  const std::string directory =
      path::parent_path(path::parent_path(executablePath())).str() + "/share/pleat/targets";
  llvm::SmallString<128> real;
  return llvm::sys::fs::real_path(directory, real) ? directory : std::string(real);
}

std::string cacheDirectory() {
  if (const StringRef root = std::getenv("XDG_CACHE_HOME"); root.starts_with("/"))
    return root.str() + "/pleat";
  const StringRef home = std::getenv("HOME");
  return home.empty() ? "" : home.str() + "/.cache/pleat";
}

DescriptionFiles::DescriptionFiles(std::string path, std::vector<std::string> includeDirectories)
    : path_(std::move(path)), directories_(std::move(includeDirectories)) {}

std::vector<std::string> DescriptionFiles::candidatePaths(StringRef name) const {
  if (name.empty() || path::is_absolute(name))
    return {name.empty() ? path_ : name.str()};
  std::vector<std::string> candidates;
  const auto add = [&](StringRef directory, StringRef rest) {
    llvm::SmallString<128> candidate(directory);
    path::append(candidate, rest);
    candidates.emplace_back(candidate);
  };
  for (const std::string &directory : directories_)
    add(directory, name);
  const StringRef home = path::parent_path(path_);
  add(home, name);
  // A copy of a built-in target's folder must get its own files, not the originals.
  const auto [folder, rest] = name.split('/');
  if (llvm::SmallString<128> real;
      !llvm::sys::fs::real_path(home.empty() ? "." : home, real) && path::filename(real) == folder)
    add(home, rest);
  add(builtInDirectory(), name);
  for (const std::string &directory : foldersRead_)
    add(directory, name);
  return candidates;
}

std::unique_ptr<MemoryBuffer> DescriptionFiles::read(StringRef name) {
  for (const std::string &candidate : candidatePaths(name)) {
    if (!name.empty() && !llvm::sys::fs::is_regular_file(candidate))
      continue;
    const auto buffer = MemoryBuffer::getFile(candidate);
    if ((lastError_ = buffer.getError()))
      return nullptr;
    // TableGen's lexer rejects a byte order mark, keeps CR inside a [{ string }], and needs a newline after a
    // directive. So normalize the text first.
    StringRef rest = (*buffer)->getBuffer();
    rest.consume_front("\xef\xbb\xbf");
    const std::string text = llvm::join(llvm::split(rest, "\r\n"), "\n") + (rest.ends_with("\n") ? "" : "\n");
    foldersRead_.insert(path::parent_path(candidate).str());
    filesRead.push_back({name.str(), llvm::xxh3_64bits(text)});
    return MemoryBuffer::getMemBufferCopy(text, candidate);
  }
  return nullptr;
}

void DescriptionFiles::parse(llvm::SourceMgr &buffers, llvm::RecordKeeper &records) {
  std::unique_ptr<MemoryBuffer> buffer = read("");
  if (!buffer)
    throw CompileError("cannot read " + path_ + ": " + lastError_.message());
  buffers.AddNewSourceBuffer(std::move(buffer), llvm::SMLoc());
  buffers.setVirtualFileSystem(llvm::makeIntrusiveRefCnt<IncludedFiles>(*this));
  buffers.setDiagHandler(throwAtError, &path_);
  const CrashReport report(path_);
  if (llvm::TableGenParseFile(buffers, records))
    throw CompileError(path_ + " is not valid TableGen");
  // Records report a missing field through the global llvm::SrcMgr, which the parser has just emptied. Fill
  // it again, so that those errors have a file and a line too.
  for (unsigned index = 1; index <= buffers.getNumBuffers(); ++index)
    llvm::SrcMgr.AddNewSourceBuffer(MemoryBuffer::getMemBuffer(*buffers.getMemoryBuffer(index)),
                                    llvm::SMLoc());
  llvm::SrcMgr.setDiagHandler(throwAtError, &path_);
}

} // namespace pleat::model

std::string pleat::descriptionPath(const std::string &nameOrPath) {
  const std::string builtIn = model::builtInDirectory() + "/" + nameOrPath + "/" + nameOrPath + ".td";
  return !nameOrPath.ends_with(".td") && llvm::sys::fs::exists(builtIn) ? builtIn : nameOrPath;
}

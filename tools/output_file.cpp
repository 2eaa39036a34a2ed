#include "output_file.h"

#include "ir/error.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/Signals.h>
#include <llvm/Support/raw_ostream.h>

#include <filesystem>

namespace pleat {
namespace {

namespace fs = std::filesystem;

/// The regular file that the path leads to or would make. Empty if it leads to anything else.
fs::path replaceableFile(fs::path path) {
  constexpr unsigned maxLinks = 40;
  std::error_code error;
  for (unsigned links = 0; fs::is_symlink(path, error); ++links) {
    // A link under /proc stands for an open descriptor, whose owner would not see a replaced file.
    const fs::path folder = fs::canonical(path.has_parent_path() ? path.parent_path() : ".", error);
    if (links == maxLinks || folder.string().starts_with("/proc/"))
      return {};
    path = folder / fs::read_symlink(path, error);
  }
  return !fs::exists(path, error) || fs::is_regular_file(path, error) ? path : fs::path();
}

std::error_code writeTo(const std::string &path, llvm::sys::fs::CreationDisposition disposition,
                        llvm::StringRef contents) {
  std::error_code error;
  llvm::raw_fd_ostream out(path, error, disposition);
  if (!error) {
    out << contents;
    path == "-" ? out.flush() : out.close();
    error = out.error();
  }
  out.clear_error();
  return error;
}

/// Makes its own temporary file, since LLVM's would replace a % in the folder's name by a random digit.
std::error_code replace(const fs::path &file, llvm::StringRef contents) {
  const std::string temporary =
      file.parent_path() / (".pleat-" + std::to_string(llvm::sys::Process::getProcessId()) + "-" +
                            llvm::utohexstr(llvm::sys::Process::GetRandomNumber()));
  llvm::sys::RemoveFileOnSignal(temporary);
  std::error_code error = writeTo(temporary, llvm::sys::fs::CD_CreateNew, contents);
  if (!error)
    fs::rename(temporary, file, error);
  if (std::error_code ignored; error && error != std::errc::file_exists)
    fs::remove(temporary, ignored);
  llvm::sys::DontRemoveFileOnSignal(temporary);
  return error;
}

} // namespace

void writeOutput(const std::string &path, llvm::StringRef contents) {
  const fs::path file = path == "-" ? fs::path() : replaceableFile(path);
  if (const std::error_code error =
          file.empty() ? writeTo(path, llvm::sys::fs::CD_CreateAlways, contents) : replace(file, contents))
    throw CompileError("cannot write '" + path + "': " + error.message());
}

} // namespace pleat

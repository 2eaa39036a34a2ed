#include "output_file.h"

#include "ir/error.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/Signals.h>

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

} // namespace

/// Makes its own temporary file, since LLVM's would replace a % in the folder's name by a random digit.
void OutputFile::open() {
  constexpr size_t bufferBytes = size_t{1} << 16;
  replaced_ = path_ == "-" ? fs::path() : replaceableFile(path_);
  if (!replaced_.empty()) {
    temporary_ =
        fs::path(replaced_).parent_path() / (".pleat-" + std::to_string(llvm::sys::Process::getProcessId()) +
                                             "-" + llvm::utohexstr(llvm::sys::Process::GetRandomNumber()));
    llvm::sys::RemoveFileOnSignal(temporary_);
  }
  file_.emplace(replaced_.empty() ? path_ : temporary_, error_,
                replaced_.empty() ? llvm::sys::fs::CD_CreateAlways : llvm::sys::fs::CD_CreateNew);
  if (error_)
    llvm::sys::DontRemoveFileOnSignal(std::exchange(temporary_, {}));
  else
    file_->SetBufferSize(bufferBytes);
}

void OutputFile::write_impl(const char *bytes, size_t size) {
  if (!file_)
    open();
  if (!error_)
    file_->write(bytes, size);
}

void OutputFile::commit() {
  if (!file_)
    open();
  if (!error_) {
    path_ == "-" ? file_->flush() : file_->close();
    error_ = file_->error();
  }
  if (!error_ && !temporary_.empty())
    fs::rename(temporary_, replaced_, error_);
  if (error_)
    throw CompileError("cannot write '" + path_ + "': " + error_.message());
  llvm::sys::DontRemoveFileOnSignal(std::exchange(temporary_, {}));
}

OutputFile::~OutputFile() {
  if (file_) {
    file_->flush();
    file_->clear_error();
  }
  if (std::error_code ignored; !temporary_.empty())
    fs::remove(temporary_, ignored);
}

} // namespace pleat

#include "library/profile_file.h"

#include "ir/error.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Errno.h>

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

namespace pleat {

ProfileFile::ProfileFile(std::string path)
    : path_(std::move(path)),
      descriptor_(
          open(path_.c_str(), O_RDWR | O_CREAT | O_APPEND | O_NOFOLLOW | O_CLOEXEC, S_IRUSR | S_IWUSR)) {
  if (descriptor_ < 0)
    failWithErrno();
  struct stat status = {};
  if (fstat(descriptor_, &status) != 0 || !S_ISREG(status.st_mode) || status.st_nlink != 1 ||
      status.st_uid != geteuid()) {
    close(descriptor_);
    fail("it is not a plain file of this user");
  }
}

ProfileFile::~ProfileFile() { close(descriptor_); }

size_t ProfileFile::size() const { return std::max<off_t>(lseek(descriptor_, 0, SEEK_END), 0); }

void ProfileFile::append(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = llvm::sys::RetryAfterSignal(-1, write, descriptor_, bytes.data(), bytes.size());
    if (written < 0)
      failWithErrno();
    bytes.remove_prefix(written);
  }
}

void ProfileFile::truncate(size_t size) {
  if (ftruncate(descriptor_, static_cast<off_t>(size)) != 0)
    failWithErrno();
}

void ProfileFile::mapAsCode() {
  if (mmap(nullptr, 1, PROT_READ | PROT_EXEC, MAP_PRIVATE, descriptor_, 0) == MAP_FAILED)
    fail("it cannot be mapped as code: " + llvm::sys::StrError());
}

void ProfileFile::fail(const std::string &cause) const {
  throw CompileError("cannot write " + path_ + ": " + cause);
}

void ProfileFile::failWithErrno() const { fail(llvm::sys::StrError()); }

std::string printableName(std::string_view name) {
  constexpr unsigned char deleteCharacter = 0x7f;
  std::string printable;
  for (const unsigned char byte : name)
    if (byte < ' ' || byte == deleteCharacter)
      printable += {'\\', llvm::hexdigit(byte / 16), llvm::hexdigit(byte % 16)};
    else
      printable += static_cast<char>(byte);
  return printable;
}

} // namespace pleat

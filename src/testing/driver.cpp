#include "testing/driver.h"

#include "describe/description_files.h"
#include "ir/error.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/raw_ostream.h>

namespace pleat::testing {
namespace {

constexpr unsigned patienceSeconds = 600;

void execute(const std::vector<std::string> &start, std::initializer_list<llvm::StringRef> rest,
             llvm::ArrayRef<std::optional<llvm::StringRef>> redirections = {}) {
  std::vector<llvm::StringRef> command(start.begin(), start.end());
  command.insert(command.end(), rest);
  const llvm::ErrorOr<std::string> program = llvm::sys::findProgramByName(command[0]);
  if (!program)
    throw CompileError("the tests need '" + command[0].str() + "', which is not installed");
  std::string cause;
  if (llvm::sys::ExecuteAndWait(*program, command, std::nullopt, redirections, patienceSeconds, 0, &cause) !=
      0)
    throw CompileError("'" + llvm::join(command, " ") + "' failed" + (cause.empty() ? "" : ": " + cause));
}

void write(llvm::StringRef path, llvm::StringRef contents) {
  std::error_code error;
  llvm::raw_fd_ostream out(path, error);
  if (!error) {
    out << contents;
    out.close();
    error = out.error();
    out.clear_error();
  }
  if (error)
    throw CompileError("cannot write '" + path.str() + "': " + error.message());
}

} // namespace

Driver::TemporaryFile::TemporaryFile() {
  if (const std::error_code error = llvm::sys::fs::createTemporaryFile("pleat-test", "", path))
    throw CompileError("cannot make a temporary file: " + error.message());
  remover.setFile(path);
}

Driver::Driver(const model::TestBed &bed, bool isEmulated)
    : emulator_(isEmulated ? bed.emulator : std::vector<std::string>()) {
  const auto source = model::DescriptionFiles(model::executablePath(), {}).read("test_driver.c");
  if (!source)
    throw CompileError("cannot find test_driver.c among the built-in descriptions");
  write(request_.path, source->getBuffer());
  execute(bed.compiler, {"-O1", "-x", "c", request_.path, "-o", program_.path});
}

std::vector<uint64_t> Driver::run(std::span<const uint64_t> request) const {
  write(request_.path, {reinterpret_cast<const char *>(request.data()), request.size_bytes()});
  write(response_.path, ""); // A redirection does not empty its file.
  execute(emulator_, {program_.path}, {request_.path.str(), response_.path.str(), std::nullopt});
  const auto response = llvm::MemoryBuffer::getFile(response_.path);
  if (!response)
    throw CompileError("cannot read the test driver's response: " + response.getError().message());
  std::vector<uint64_t> words((*response)->getBufferSize() / sizeof(uint64_t));
  std::memcpy(words.data(), (*response)->getBufferStart(), words.size() * sizeof(uint64_t));
  return words;
}

} // namespace pleat::testing

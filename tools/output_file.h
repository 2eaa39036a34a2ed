#pragma once

#include <llvm/Support/raw_ostream.h>

#include <optional>

namespace pleat {

/// A regular file is replaced in one step, also behind symbolic links, so that it survives a failed write.
/// Anything else is written through: "-", a device, a pipe, or a descriptor such as /dev/stdout. Nothing is
/// touched before the first byte comes.
class OutputFile final : public llvm::raw_ostream {
public:
  explicit OutputFile(std::string path) : raw_ostream(/*unbuffered=*/true), path_(std::move(path)) {}
  ~OutputFile() override;

  /// Throws CompileError.
  void commit();

private:
  void open();
  void write_impl(const char *bytes, size_t size) override;
  uint64_t current_pos() const override { return file_ ? file_->tell() : 0; }

  std::string path_;
  std::string replaced_, temporary_; ///< Empty if it is written through.
  std::optional<llvm::raw_fd_ostream> file_;
  std::error_code error_;
};

} // namespace pleat

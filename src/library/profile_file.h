// A file that is written for a profiler.
#pragma once

#include <string>

namespace pleat {

/// Its name is easy to guess and its folder may be shared, so a link or another user's file is refused. Only
/// the owner may read a new file, as it shows where code lies. Every failure is a CompileError.
class ProfileFile {
public:
  explicit ProfileFile(std::string path);
  ProfileFile(const ProfileFile &) = delete;
  ProfileFile &operator=(const ProfileFile &) = delete;
  ~ProfileFile();

  size_t size() const;
  void append(std::string_view bytes);
  void truncate(size_t size);
  /// Maps the file as code for the rest of the process's life, which puts its path into perf's recording.
  void mapAsCode();

private:
  [[noreturn]] void fail(const std::string &cause) const;
  [[noreturn]] void failWithErrno() const;

  std::string path_;
  int descriptor_;
};

/// With each control character as `\0A` or the like, since perf's map and its reports have one name on a
/// line.
std::string printableName(std::string_view name);

} // namespace pleat

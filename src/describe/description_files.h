// Finds and parses the files of a description. No input ends in a bare crash, and the result does not depend
// on the working directory.
#pragma once

#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/SourceMgr.h>

#include <set>
#include <string>
#include <vector>

namespace llvm {
class RecordKeeper;
} // namespace llvm

namespace pleat::model {

/// A file's name as its include spells it, and a hash of its contents.
struct FileDigest {
  std::string name;
  uint64_t contents;
};

class DescriptionFiles {
public:
  /// An included file is looked for in `includeDirectories`, beside `path`, among the built-in descriptions,
  /// and beside the files read so far.
  DescriptionFiles(std::string path, std::vector<std::string> includeDirectories);

  /// Reads an included file, or the main file if the name is empty. Returns null if it cannot be found or
  /// read.
  std::unique_ptr<llvm::MemoryBuffer> read(llvm::StringRef name);
  /// Throws CompileError for the first error. If the parser itself crashes, the process ends with a message
  /// and status 1.
  void parse(llvm::SourceMgr &buffers, llvm::RecordKeeper &records);

  std::vector<FileDigest> filesRead;

private:
  std::vector<std::string> candidatePaths(llvm::StringRef name) const;

  std::string path_;
  std::vector<std::string> directories_;
  std::set<std::string> foldersRead_;
  std::error_code lastError_;
};

/// The path of the running program.
std::string executablePath();
/// The folder of the built-in descriptions. Its path relative to the executable is the same in a build folder
/// and in an installed tree.
std::string builtInDirectory();
/// Empty if the environment names neither a cache folder nor a home folder.
std::string cacheDirectory();

} // namespace pleat::model

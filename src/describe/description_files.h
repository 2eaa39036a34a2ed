// Finds and parses the files of a description, so that no input ends in a crash or depends on the working
// directory.
#pragma once

#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/SourceMgr.h>

#include <string>
#include <vector>

namespace llvm {
class RecordKeeper;
} // namespace llvm

namespace pleat::model {

/// A file as an include names it, and a digest of what was read.
struct FileDigest {
  std::string name;
  uint64_t contents;
};

class DescriptionFiles {
public:
  /// An included file is looked for in `includeDirectories`, beside `path`, and among the built-in
  /// descriptions.
  DescriptionFiles(std::string path, std::vector<std::string> includeDirectories);

  /// The main file if the name is empty. Null if there is none.
  std::unique_ptr<llvm::MemoryBuffer> read(llvm::StringRef name);
  /// Throws CompileError for the first fault. If the parser itself crashes, the process ends with a message
  /// and status 1.
  void parse(llvm::SourceMgr &buffers, llvm::RecordKeeper &records);

  std::vector<FileDigest> filesRead;

private:
  std::vector<std::string> placesOf(llvm::StringRef name) const;

  std::string path_;
  std::vector<std::string> directories_;
  std::error_code lastError_;
};

/// The path of the running program.
std::string executablePath();

} // namespace pleat::model

// Builds targets/test_driver.c for the target, and runs it.
#pragma once

#include "describe/test_bed.h"

#include <llvm/Support/FileUtilities.h>

namespace pleat::testing {

class Driver {
public:
  /// This and `run` throw CompileError if a command fails.
  Driver(const model::TestBed &bed, bool isEmulated);
  std::vector<uint64_t> run(std::span<const uint64_t> request) const;

private:
  struct TemporaryFile {
    TemporaryFile();
    llvm::SmallString<64> path;
    llvm::FileRemover remover;
  };

  TemporaryFile program_, request_, response_;
  std::vector<std::string> emulator_;
};

} // namespace pleat::testing

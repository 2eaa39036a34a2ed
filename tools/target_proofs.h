// `pleat-target prove`.
#pragma once

#include <llvm/Support/raw_ostream.h>

#include <string>
#include <vector>

namespace pleat {

struct ProofOptions {
  bool printsJson;
  bool isFresh; ///< No earlier result is used.
  bool records; ///< The results are written beside the description.
};

/// Decides every claim about the description and the passes that work for it, and prints the counts. Progress
/// goes to standard error. It then throws CompileError if a written rule or a pass is refuted.
void proveTarget(const std::string &path, const std::vector<std::string> &includeDirectories,
                 const ProofOptions &options, llvm::raw_ostream &out);

} // namespace pleat

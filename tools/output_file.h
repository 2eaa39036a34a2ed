#pragma once

#include <llvm/ADT/StringRef.h>

namespace pleat {

/// A regular file is replaced in one step, also behind symbolic links, so that it survives a failed write.
/// Anything else is written through: "-", a device, a pipe, or a descriptor such as /dev/stdout. Throws
/// CompileError.
void writeOutput(const std::string &path, llvm::StringRef contents);

} // namespace pleat

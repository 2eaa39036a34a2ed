// LLVM reads a module's metadata all at once or not at all, and with debug information that takes longer than
// compiling the code. So it is left unread, and LLVM's module gets only the few lists that Pleat looks for
// there, such as the module's flags.
#pragma once

#include "read/bitcode/metadata_table.h"

namespace pleat::bitcode {

/// Adds all the named metadata but the debug information. If that or a global's attachments hold anything
/// rare, it adds nothing and returns false.
bool copyNamedMetadata(const MetadataTable &table, llvm::Module &module);

} // namespace pleat::bitcode

// Reads the metadata of loops, for the optimizer.
#pragma once

#include "import/control.h"

namespace pleat {

/// Fills SourceFacts::loops, once the code has been imported. `order` is what findBlocks has given.
void importLoops(Translation &in, const BlockImporter &blocks, llvm::ArrayRef<uint32_t> order);

} // namespace pleat

// Puts the meanings of variables into the code, as Bind nodes, for the optimizer. It copies and moves blocks,
// so it builds the points itself, at its end.
#pragma once

#include "ir/debug_points.h"

namespace pleat {

/// Before the instruction at `index` of a block.
struct CodePlace {
  BlockId block;
  uint32_t index = 0;
};

/// Makes a Bind for each change, and for each piece whose meaning is steady. `places` is indexed by position.
void addBindNodes(std::span<const DebugChange> changes, std::span<const CodePlace> places,
                  Function &function);

} // namespace pleat

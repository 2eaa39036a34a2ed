// Picks the family that legalizes a node, by its operation and the Shape of its type.
#pragma once

#include "legalize/legalizer.h"

namespace pleat::legalize {

/// Emits legal code for a node that is not a terminator. Returns the value that replaces the node, which may
/// be the node itself, or no value if it has no result.
Value legalizeNode(Legalizer &core, Value node);

} // namespace pleat::legalize

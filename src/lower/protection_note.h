#pragma once

#include "target/target.h"

namespace pleat {

/// Adds the ELF note that tells the linker which control-flow protections the module's code allows, if it
/// allows any.
void addProtectionNote(const Machine &machine, uint32_t bits, Module &module);

} // namespace pleat

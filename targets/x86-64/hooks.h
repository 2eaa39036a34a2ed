#pragma once

#include "target/hooks.h"

namespace pleat::x86 {

const Hooks &hooks();

} // namespace pleat::x86

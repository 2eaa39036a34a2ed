// Runs the actions of a pairing on symbols, and proves that every instruction finds its inputs.
#pragma once

#include "check/frame_map.h"

namespace pleat::check {

void execute(const Versions &versions, const Pairing &pairing, const FrameTrace &trace, const FrameMap &map);

} // namespace pleat::check

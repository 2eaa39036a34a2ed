// The rules about which final instructions may stand next to each other: delay slots, forbidden slots,
// hazards, and the stretches in which lanes are switched off.
#pragma once

#include "check/versions.h"

namespace pleat::check {

void checkNeighbours(const Versions &versions, bool ignoresHazards);

} // namespace pleat::check

// Runs a final instruction together with the selected one that it stands for. It checks that the two do the
// same, demands the selected inputs where the final one reads, and gives both the same symbols as results.
#pragma once

#include "check/selected_values.h"
#include "check/storage.h"

namespace pleat::check {

/// All that running an action changes.
struct Machines {
  const FrameMap &map;
  Symbols &symbols;
  Demands &demands;
  Storage &storage;
  SelectedValues &values;
  const Moment &now;
};

void runPaired(const Versions &versions, const Machines &machines, const Action &action);

} // namespace pleat::check

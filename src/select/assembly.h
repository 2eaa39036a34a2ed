// Turns the Call that stands for inline assembly into an Assembly node. The constraints have already been
// turned into slots, so all that is left is to match addresses and to put the inputs in registers.
#pragma once

#include "select/part.h"

namespace pleat {

class AssemblySelector : SelectorPart {
public:
  using SelectorPart::SelectorPart;

  void select(Value node);
};

} // namespace pleat

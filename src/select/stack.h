// The operations that move the stack pointer or read a reserved register, and the area for outgoing
// arguments. That area always lies at the stack pointer, so the space from a dynamic allocation lies just
// above it.
#pragma once

#include "select/part.h"
#include "target/locations.h"

namespace pleat {

class StackSelector : SelectorPart {
public:
  using SelectorPart::SelectorPart;

  void start() { outgoing_ = aboveOutgoing_ = {}; }
  /// Takes a StackAllocate, a StackSave, a StackRestore or a ReadRegister.
  void select(Value node);
  /// Makes the outgoing area large enough for a call's arguments, and returns it.
  StackObjectId reserveOutgoing(const ArgumentLocations &arguments);
  /// Called once all calls are selected, when the size of the outgoing area is known.
  void finish();

private:
  StackObjectId outgoing_;
  StackObjectId aboveOutgoing_; ///< An empty object that marks the aligned end of the outgoing area.
};

} // namespace pleat

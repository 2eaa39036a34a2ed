// The values that arrive in fixed registers or on the stack: parameters at the function's entry, and
// exceptions at landing pads. An Entry node at the head of the block defines those in registers.
#pragma once

#include "select/part.h"
#include "target/locations.h"

namespace pleat {

class ParameterSelector : SelectorPart {
public:
  using SelectorPart::SelectorPart;

  /// Finds where the parameters arrive. One that is passed in memory becomes the address of that memory.
  void start();
  /// Called at the head of the entry block, once it is known which parameters are demanded.
  void selectEntry();
  /// Defines the Caught nodes that belong to this block, if any, at its head.
  void selectLanding(BlockId block);

  /// These two put off a node until the walk reaches the place where its register has the value.
  void noteCaught(Value node) { caught_.push_back(node); }
  void noteLinkRead(Value node) { linkReads_.push_back(node); }
  bool awaitsLanding() const { return !caught_.empty(); }

  const ArgumentLocations &locations() const { return locations_; }
  /// The arguments that the caller left on the stack. None if there cannot be any.
  StackObjectId incomingArea() const { return incoming_; }
  /// The pointer to the result's memory, if the convention wants it returned.
  Value returnedPointer() const { return resultPointer_; }
  /// Throws CompileError if a value is passed in the base pointer, and the frame needs that register: the
  /// prologue or the epilogue would overwrite the value.
  void requireFreeBasePointer(const ArgumentLocations &assignment) const;

private:
  ArgumentLocations locations_;
  StackObjectId incoming_;
  Value resultPointer_;
  std::vector<Value> caught_, linkReads_;
};

} // namespace pleat

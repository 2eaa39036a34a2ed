// Which special registers a function's stack frame needs. That is known before allocation, which must leave
// those registers alone.
#pragma once

#include "target/target.h"

namespace pleat {

struct FrameShape {
  bool variesInSize = false; ///< The function moves the stack pointer itself, for objects of dynamic size.
  bool isRealigned = false;  ///< The prologue must align the stack pointer.
  bool hasFramePointer = false;
  bool hasBasePointer =
      false; ///< Neither the stack pointer nor the frame pointer is at a fixed distance from the objects.
  uint32_t alignment = 1;

  /// Throws CompileError if the target cannot have such a frame.
  FrameShape(const Target &target, const Function &function);
};

} // namespace pleat

#include "target/frame_shape.h"

#include "ir/error.h"

#include <algorithm>

namespace pleat {

FrameShape::FrameShape(const Target &target, const Function &function)
    : variesInSize(function.mayContain(Op::StackAllocate) || function.mayContain(Op::StackRestore)),
      alignment(target.machine().stackAlignment) {
  for (const StackObject &object : function.stackObjects)
    alignment = std::max(alignment, object.alignment);
  isRealigned = alignment > target.machine().stackAlignment ||
                (function.attributes.realignsStack && target.machine().windowBytes == 0);
  if (target.machine().windowBytes != 0) {
    if (variesInSize || isRealigned)
      throw CompileError("this target has no stack objects of varying size, or aligned to more than " +
                         std::to_string(target.machine().stackAlignment) + " bytes");
    return;
  }
  hasFramePointer = variesInSize || isRealigned || function.attributes.keepsFramePointer;
  hasBasePointer = variesInSize && isRealigned;
  if (hasBasePointer && target.machine().basePointer == Register::None)
    throw CompileError("this target cannot have both over-aligned and dynamic stack objects");
}

} // namespace pleat

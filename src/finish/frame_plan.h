// From the canonical frame address (the stack pointer before the call) down, a frame holds:
//
//   the return address, if the call pushed it, or the register arguments of a variadic function
//   the saved registers, the frame record or the frame pointer first
//   padding
//   the stack protector's guard, and the buffers that might overrun it
//   stack objects and spill slots, the most used last, where offsets are short
//   the arguments of calls                                                   <- the stack pointer
//
// If the saved registers would be out of reach of their short forms up there, they lie just above the
// arguments.
//
// If two registers are saved at once, the saved registers ascend from the frame record, which lies where the
// stack pointer goes first. So the first save can move it there. In a small frame the objects lie above them.
#pragma once

#include "finish/frame_code.h"
#include "target/frame_shape.h"

#include <optional>

namespace pleat {

/// Decides where everything in a frame lies, and changes no code.
class FramePlan {
public:
  FramePlan(const Target &target, Function &function, const FrameCode &code);

  void make();
  /// The register from which a StackAddress is reached, and its offset from there.
  std::pair<Register, int64_t> locate(const Node &address) const;
  bool isRealigned() const { return shape->isRealigned; }
  /// How far below the canonical frame address the frame pointer points.
  int64_t framePointerDepth() const;

  struct Saved {
    Register reg;
    int64_t offset;          ///< From the canonical frame address.
    bool startsPair = false; ///< One instruction saves the next register too.
  };

  std::optional<FrameShape> shape;
  std::vector<Saved> saved;
  bool pushes = false; ///< The registers are saved by pushing them.
  bool pairs = false;  ///< The registers are saved in pairs, from the stack pointer up.
  // These four are depths below the canonical frame address.
  int64_t entryBytes = 0;     ///< Of the stack pointer on entry.
  int64_t savedBytes = 0;     ///< Of the stack pointer once the registers are saved.
  int64_t frameBytes = 0;     ///< Of the frame's bottom.
  int64_t allocatedBytes = 0; ///< Of the stack pointer after the prologue. The rest lies in the red zone.
  IdVector<BlockId, uint8_t> refersToStack;
  std::vector<BlockId> framed; ///< The blocks whose own code needs the frame.

private:
  void survey();
  void checkAssembly(const Node &node) const;
  void useWindow();
  void chooseSavedRegisters();
  void placeObjects();
  uint64_t placeFrom(uint64_t bottom);
  uint64_t arrangePairs();
  void placeAroundPairs(uint64_t outgoingBytes);
  bool takesOneAdjustment(int64_t bytes) const;
  void splitAdjustment();
  void describeObjects(FunctionDebugInfo &debug) const;

  const Target &target_;
  const Machine &machine_;
  Function &function_;
  const FrameCode &code_;
  int64_t shortReach_ = 0; ///< If not 0, how far from the stack pointer a register is saved by a short form.
  RegisterSet written_;    ///< The callee-saved registers that the function overwrites.
  bool hasCalls_ = false;
  IdVector<StackObjectId, uint32_t> references_; ///< How many operands name each object.
  std::vector<StackObjectId> objects_;
};

} // namespace pleat

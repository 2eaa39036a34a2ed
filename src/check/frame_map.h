// Where the stack objects of the selected code lie, and which bytes that leaves for spills and saved
// registers. It takes the objects' offsets from the final code, and checks that they are aligned and apart.
#pragma once

#include "check/frame_trace.h"

namespace pleat::check {

class FrameMap : Versions {
public:
  enum class Area : uint8_t {
    Free,     ///< Only added instructions and folded spills reach it, and calls leave it alone.
    Objects,  ///< Stack objects, the arguments of calls, and all below the frame.
    Incoming, ///< The return address and the caller's frame.
  };

  FrameMap(const Versions &versions, const Pairing &pairing, const FrameTrace &trace);

  /// Where the stack pointer must be at a call, until the selected code moves it.
  FrameAddress bottom() const { return bottom_; }
  /// None if no instruction uses an object.
  FrameAddress lowestObject() const;
  bool selectedMovesStack() const { return selectedMovesStack_; }
  FrameAddress addressOf(StackObjectId object) const;
  /// The address must be known.
  Area areaOf(FrameAddress address, uint32_t bytes) const;
  bool isAligned(FrameAddress address, uint64_t alignment) const;
  /// Whether the address is safe from signal handlers at that action.
  bool isAllocated(FrameAddress address, const FrameTrace::Facts &facts) const;
  std::string describe(FrameAddress address) const;

private:
  struct Extent {
    int64_t start, end; ///< From bottom_.
    StackObjectId object;
  };

  void findUsedObjects(const Pairing &pairing);
  void checkObjects();

  const FrameTrace &trace_;
  FrameAddress bottom_;
  std::vector<Extent> objects_; ///< Sorted.
  int64_t outgoingBytes_ = 0;
  int64_t incomingStart_;  ///< From Entry.
  int64_t alignedEnd_ = 0; ///< The end of all that is reached from Aligned.
  bool selectedMovesStack_ = false;
};

} // namespace pleat::check

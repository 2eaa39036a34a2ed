// The stack protector: a secret value that lies between a function's buffers and its return address, and is
// checked before the function leaves. Which functions get one follows the language reference's rules for ssp,
// sspstrong and sspreq.
#pragma once

#include "lower/lowering.h"

namespace pleat {

class Protector {
public:
  explicit Protector(Lowering &code) : code_(code) {}

  /// Decides whether the function needs one. If so, each stack object gets the kind that says how near to it
  /// it must lie.
  void plan();
  bool isNeeded() const { return isNeeded_; }
  // These three do nothing if it needs none.
  void setUp();
  /// Ends the open block, and opens the one in which the value has been found intact.
  void check();
  /// A call that can leave only by unwinding is the last chance, since the unwinder trusts the frame.
  void checkBefore(const SourceCall &call) {
    if (isNeeded_ && call.has(SourceAttributes::NoReturn) && !call.has(SourceAttributes::NoUnwind))
      check();
  }

private:
  void findTakenAddresses();

  Lowering &code_;
  bool isNeeded_ = false;
  Value slot_;
  IdVector<StackObjectId, uint8_t> isAddressTaken_;
};

/// Loads the secret value.
Value readStackGuard(Lowering &code);

} // namespace pleat

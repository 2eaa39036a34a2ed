// Turns the clauses of landing pads into the tables that a personality routine reads, in the format of GCC's.
#pragma once

#include "lower/lowering.h"

namespace pleat {

class ExceptionLowering {
public:
  explicit ExceptionLowering(Lowering &code) : code_(code) {}

  /// At the start of each function.
  void choosePersonality();
  /// For CallSite::action. `pad` is a position in SourceFacts::pads.
  uint32_t actionOf(uint32_t pad);
  /// The selector that a landing pad gets for an exception of this type.
  uint32_t typeNumberOf(SymbolId type);

private:
  Lowering &code_;
  std::vector<uint32_t> actions_; ///< By pad; 0 until one is needed.
};

} // namespace pleat

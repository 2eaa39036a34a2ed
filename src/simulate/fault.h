// How the simulator reports that a run cannot go on.
#pragma once

#include <llvm/ADT/StringExtras.h>

#include <stdexcept>

namespace pleat::simulation {

/// Something that the simulated program did wrong, or that cannot be simulated. The message names the cause,
/// and the processor appends the call stack.
class Fault : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

inline std::string hex(uint64_t number) { return "0x" + llvm::utohexstr(number, /*LowerCase=*/true); }

} // namespace pleat::simulation

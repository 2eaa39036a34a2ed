// Orders records by a frequency, with one comparison of integers in place of three that each branch.
#pragma once

#include <bit>
#include <cstdint>

namespace pleat {

/// A key that sorts the heaviest first, and then by the two numbers. The weight is not negative, so its bits
/// are in the order of its value.
inline __uint128_t heaviestFirst(float weight, uint32_t first, uint32_t second) {
  return __uint128_t{~std::bit_cast<uint32_t>(weight)} << 64 | uint64_t{first} << 32 | second;
}

} // namespace pleat

// Arithmetic on signed numbers that wraps round, as the machine's does.
#pragma once

#include <cstdint>

namespace pleat {

inline int64_t wrappingSum(int64_t left, int64_t right) {
  return static_cast<int64_t>(static_cast<uint64_t>(left) + right);
}

inline int64_t wrappingProduct(int64_t left, int64_t right) {
  return static_cast<int64_t>(static_cast<uint64_t>(left) * static_cast<uint64_t>(right));
}

} // namespace pleat

// Little-endian numbers in byte buffers.
#pragma once

#include <cstdint>
#include <vector>

namespace pleat {

inline void storeNumber(uint8_t *bytes, uint64_t number, unsigned size) {
  for (unsigned byte = 0; byte < size; ++byte)
    bytes[byte] = static_cast<uint8_t>(number >> 8 * byte);
}

inline void appendNumber(std::vector<uint8_t> &bytes, uint64_t number, unsigned size) {
  bytes.resize(bytes.size() + size);
  storeNumber(bytes.data() + bytes.size() - size, number, size);
}

} // namespace pleat

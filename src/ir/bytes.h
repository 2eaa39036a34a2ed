// Little-endian numbers in byte buffers.
#pragma once

#include <llvm/Support/LEB128.h>

#include <cstdint>
#include <vector>

namespace pleat {

inline void storeNumber(uint8_t *bytes, uint64_t number, unsigned size) {
  for (unsigned byte = 0; byte < size; ++byte)
    bytes[byte] = static_cast<uint8_t>(number >> 8 * byte);
}

inline void appendNumber(std::vector<uint8_t> &bytes, uint64_t number, unsigned size) {
  for (unsigned byte = 0; byte < size; ++byte)
    bytes.push_back(number >> 8 * byte);
}

inline constexpr unsigned maxLeb128Bytes = 10;

inline void appendUnsigned(std::vector<uint8_t> &bytes, uint64_t number) {
  for (; number >= 0x80; number >>= 7)
    bytes.push_back(number | 0x80);
  bytes.push_back(number);
}

inline void appendSigned(std::vector<uint8_t> &bytes, int64_t number) {
  for (; number >= 0x40 || number < -0x40; number >>= 7)
    bytes.push_back(number | 0x80);
  bytes.push_back(number & 0x7f);
}

} // namespace pleat

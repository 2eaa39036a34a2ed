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
  bytes.resize(bytes.size() + size);
  storeNumber(bytes.data() + bytes.size() - size, number, size);
}

inline constexpr unsigned maxLeb128Bytes = 10;

inline void appendUnsigned(std::vector<uint8_t> &bytes, uint64_t number) {
  uint8_t buffer[maxLeb128Bytes];
  bytes.insert(bytes.end(), buffer, buffer + llvm::encodeULEB128(number, buffer));
}

inline void appendSigned(std::vector<uint8_t> &bytes, int64_t number) {
  uint8_t buffer[maxLeb128Bytes];
  bytes.insert(bytes.end(), buffer, buffer + llvm::encodeSLEB128(number, buffer));
}

} // namespace pleat

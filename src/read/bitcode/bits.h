// The fields of LLVM's bitstream format.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/Endian.h>

namespace pleat::bitcode {

/// The width of the chunks of most numbers that no abbreviation describes.
inline constexpr unsigned plainWidth = 6;

/// Reads fields of up to 32 bits. Within eight bytes of the end it gives zeros and sets `hasFailed`. No valid
/// module ends there, because its string table follows it.
class Bits {
public:
  Bits(llvm::ArrayRef<uint8_t> bytes, uint64_t start) : position(start), bytes_(bytes) {}

  uint64_t fixed(unsigned width) {
    const uint64_t byte = position / 8;
    if (byte + sizeof(uint64_t) > bytes_.size()) [[unlikely]] {
      hasFailed = true;
      return 0;
    }
    const uint64_t word = llvm::support::endian::read64le(bytes_.data() + byte) >> position % 8;
    position += width;
    return word & ((uint64_t{1} << width) - 1);
  }
  /// In chunks of this width, the top bit of each of which says that another follows.
  uint64_t variable(unsigned width) {
    const uint64_t continues = uint64_t{1} << (width - 1);
    uint64_t chunk = fixed(width), number = chunk & ~continues;
    if ((chunk & continues) == 0)
      return number;
    // Up to three more chunks are taken at once, since a branch on each would often be mispredicted.
    if (const uint64_t byte = position / 8; width <= 16 && byte + sizeof(uint64_t) <= bytes_.size())
        [[likely]] {
      const uint64_t word = llvm::support::endian::read64le(bytes_.data() + byte) >> position % 8;
      if (const uint64_t ends = ~word & (continues | continues << width | continues << 2 * width);
          ends != 0) {
        const uint64_t taken = word & (ends ^ (ends - 1)), payload = continues - 1;
        position += std::countr_zero(ends) + 1;
        return number | (taken & payload) << (width - 1) | (taken >> width & payload) << 2 * (width - 1) |
               (taken >> 2 * width & payload) << 3 * (width - 1);
      }
    }
    for (unsigned shift = width - 1; (chunk & continues) != 0; shift += width - 1) {
      hasFailed |= shift >= 64;
      chunk = hasFailed ? 0 : fixed(width);
      number |= (chunk & ~continues) << shift % 64;
    }
    return number;
  }
  void skipToWord() { position = (position + 31) / 32 * 32; }

  uint64_t position;
  bool hasFailed = false;

private:
  llvm::ArrayRef<uint8_t> bytes_;
};

} // namespace pleat::bitcode

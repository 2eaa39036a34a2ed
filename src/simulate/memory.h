// The simulated address space, which is little-endian. Every variable, heap block and stack is a region of
// its own with a gap on each side, and no address is ever reused, so most stray accesses are caught.
#pragma once

#include "ir/evaluate.h"

#include <map>
#include <memory>

namespace pleat::simulation {

class Memory {
public:
  enum class Kind : uint8_t {
    Writable,
    ReadOnly,
    Stack,
    Heap,
    Freed,
    Inaccessible, ///< It has addresses, but any access is a fault.
  };

  explicit Memory(Type pointer);

  /// Returns the address of zeroed bytes, or 0 if there is no room. `name` is a noun phrase for messages.
  uint64_t tryToAllocate(Kind kind, uint64_t size, uint64_t alignment, std::string name);
  /// Throws Fault if there is no room.
  uint64_t allocate(Kind kind, uint64_t size, uint64_t alignment, const std::string &name);
  /// Adds zeroed bytes at a fixed address, which must lie beyond all other allocations.
  void allocateAt(uint64_t address, uint64_t size, std::string name);
  /// These two throw Fault unless a heap block starts at the address.
  uint64_t sizeOfBlock(uint64_t address);
  void free(uint64_t address);

  /// These throw Fault for a stray access.
  std::span<const uint8_t> read(uint64_t address, uint64_t size) {
    return access(address, size, Access::Read);
  }
  std::span<uint8_t> write(uint64_t address, uint64_t size) { return access(address, size, Access::Write); }
  llvm::APInt load(Type type, uint64_t address);
  void store(const llvm::APInt &bits, uint64_t address) { put(bits, address, Access::Write); }
  /// The characters before a zero byte, up to `limit` of them.
  std::string_view string(uint64_t address, uint64_t limit = ~uint64_t{0});

  /// These can write to read-only regions too.
  void initialize(const llvm::APInt &bits, uint64_t address) { put(bits, address, Access::Initialize); }
  void initialize(std::span<const uint8_t> bytes, uint64_t address);

  /// Describes an address for a message, as in "0x1234, 4 bytes past the end of 'table'".
  std::string describe(uint64_t address) const;
  /// Wraps round as the target's pointers do.
  uint64_t wrap(uint64_t address) const { return address & highestAddress_; }

private:
  enum class Access : uint8_t { Read, Write, Initialize };
  struct Region {
    Kind kind;
    uint64_t start, size;
    /// The size rounded up to the alignment, since compiled code may load a whole aligned word of which the
    /// object is only a part.
    uint64_t readableSize;
    std::string name;
    std::unique_ptr<uint8_t[]> bytes;
  };

  std::span<uint8_t> access(uint64_t address, uint64_t size, Access access);
  void put(const llvm::APInt &bits, uint64_t address, Access access);
  const Region *regionBefore(uint64_t address) const;
  Region &heapBlock(uint64_t address);

  uint64_t highestAddress_;
  uint64_t next_;
  uint64_t bytesInUse_ = 0;
  std::map<uint64_t, Region> regions_;
  /// The regions that were accessed last, by a hash of the address.
  std::array<const Region *, 256> recent_ = {};
};

} // namespace pleat::simulation

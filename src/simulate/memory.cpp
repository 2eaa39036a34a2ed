#include "simulate/memory.h"

#include "simulate/fault.h"

#include <algorithm>

namespace pleat::simulation {
namespace {

constexpr uint64_t nullPageBytes = 0x1000;
constexpr uint64_t gapBytes = 128;
constexpr uint64_t maxBytesInUse = uint64_t{1} << 30;

std::string bytesText(uint64_t count) { return std::to_string(count) + (count == 1 ? " byte" : " bytes"); }

} // namespace

Memory::Memory(Type pointer)
    : highestAddress_(llvm::maskTrailingOnes<uint64_t>(pointer.bits())), next_(nullPageBytes) {}

uint64_t Memory::tryToAllocate(Kind kind, uint64_t size, uint64_t alignment, std::string name) {
  if (size > maxBytesInUse - bytesInUse_)
    return 0;
  // The gap below the stack is as large as the stack, since one large frame can reach far beyond its end.
  const uint64_t start = llvm::alignTo(next_ + (kind == Kind::Stack ? size : gapBytes), alignment);
  const uint64_t readableSize =
      kind == Kind::Heap ? size : llvm::alignTo(size, std::min(alignment, gapBytes / 2));
  if (start + readableSize > highestAddress_)
    return 0;
  next_ = start + readableSize;
  bytesInUse_ += size;
  regions_[start] = {kind,
                     start,
                     size,
                     readableSize,
                     std::move(name),
                     kind == Kind::Inaccessible ? nullptr : std::make_unique<uint8_t[]>(readableSize)};
  return start;
}

uint64_t Memory::allocate(Kind kind, uint64_t size, uint64_t alignment, const std::string &name) {
  const uint64_t address = tryToAllocate(kind, size, alignment, name);
  if (address == 0)
    throw Fault("there is no room for " + name + ", of " + bytesText(size));
  return address;
}

void Memory::allocateAt(uint64_t address, uint64_t size, std::string name) {
  regions_[address] = {Kind::Writable, address,         size,
                       size,           std::move(name), std::make_unique<uint8_t[]>(size)};
}

Memory::Region &Memory::heapBlock(uint64_t address) {
  const auto found = regions_.find(address);
  if (found == regions_.end() || found->second.kind != Kind::Heap)
    throw Fault("malloc has no block at " + describe(address));
  return found->second;
}

uint64_t Memory::sizeOfBlock(uint64_t address) { return heapBlock(address).size; }

void Memory::free(uint64_t address) {
  Region &block = heapBlock(address);
  bytesInUse_ -= block.size;
  block.kind = Kind::Freed;
  block.name = "a freed block";
  block.bytes.reset();
}

const Memory::Region *Memory::regionBefore(uint64_t address) const {
  const auto after = regions_.upper_bound(address);
  return after == regions_.begin() ? nullptr : &std::prev(after)->second;
}

std::span<uint8_t> Memory::access(uint64_t address, uint64_t size, Access access) {
  if (size == 0)
    return {};
  const Region *&region = recent_[address / gapBytes % recent_.size()];
  if (!region || address - region->start >= region->size)
    region = regionBefore(address);
  const char *complaint = "";
  if (region && region->bytes && address - region->start < region->size) {
    const uint64_t offset = address - region->start;
    if (size > (access == Access::Read ? region->readableSize : region->size) - offset)
      complaint = ", runs past its end";
    else if (access == Access::Write && region->kind == Kind::ReadOnly)
      complaint = ", which is read-only";
    else
      return {region->bytes.get() + offset, size};
  }
  throw Fault(std::string(access == Access::Read ? "stray read of " : "stray write of ") + bytesText(size) +
              " at " + describe(address) + complaint);
}

llvm::APInt Memory::load(Type type, uint64_t address) {
  llvm::APInt bits(8 * type.bytes(), 0);
  llvm::LoadIntFromMemory(bits, read(address, type.bytes()).data(), type.bytes());
  return bits.trunc(type.bits());
}

void Memory::put(const llvm::APInt &bits, uint64_t address, Access how) {
  const unsigned size = llvm::divideCeil(bits.getBitWidth(), 8);
  llvm::StoreIntToMemory(bits, access(address, size, how).data(), size);
}

void Memory::initialize(std::span<const uint8_t> bytes, uint64_t address) {
  std::ranges::copy(bytes, access(address, bytes.size(), Access::Initialize).begin());
}

std::string_view Memory::string(uint64_t address, uint64_t limit) {
  uint64_t length = 0;
  while (length < limit && read(address + length, 1)[0] != 0)
    ++length;
  return {reinterpret_cast<const char *>(read(address, length).data()), length};
}

std::string Memory::describe(uint64_t address) const {
  const std::string number = hex(address);
  if (address < nullPageBytes)
    return number + (address == 0 ? ", a null pointer" : ", near a null pointer");
  const Region *before = regionBefore(address);
  if (before && address - before->start < before->size)
    return number +
           (address == before->start ? ", the start of "
                                     : ", " + bytesText(address - before->start) + " into ") +
           before->name;
  if (before && address - before->start - before->size < gapBytes / 2)
    return number + ", " + bytesText(address - before->start - before->size) + " past the end of " +
           before->name;
  if (const auto after = regions_.upper_bound(address); after != regions_.end()) {
    const Region &region = after->second;
    if (region.kind == Kind::Stack)
      return number + ": the stack, of " + bytesText(region.size) + ", has overflowed";
    if (region.start - address <= gapBytes / 2)
      return number + ", " + bytesText(region.start - address) + " before " + region.name;
  }
  return number + ", where there is nothing";
}

} // namespace pleat::simulation

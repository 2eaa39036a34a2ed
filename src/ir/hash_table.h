// A table from 64-bit hashes to small entries, for passes that look for an equal instruction seen earlier. It
// never evicts an entry, so what a pass finds does not depend on how nodes and operations happen to be
// numbered. Emptying it for the next function takes constant time.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace pleat {

/// Adds a word to a hash, which starts at 0.
constexpr uint64_t mixHash(uint64_t hash, uint64_t word) {
  hash = (hash ^ word) * 0x9e3779b97f4a7c15;
  return (hash ^ hash >> 32) + 1;
}

template <class Entry>
class HashTable {
public:
  void clear() {
    ++generation_;
    used_ = 0;
    mask_ = minSlots - 1;
  }

  /// A hash that is new gets an Entry(). The reference lasts until the next call.
  Entry &operator[](uint64_t hash) {
    Slot *slot = &slotFor(hash);
    if (slot->generation != generation_) {
      if (2 * ++used_ > mask_) {
        grow();
        slot = &slotFor(hash);
      }
      *slot = {hash, generation_, Entry()};
    }
    return slot->entry;
  }

  bool contains(uint64_t hash) { return slotFor(hash).generation == generation_; }

private:
  struct Slot {
    uint64_t hash = 0;
    uint32_t generation = 0;
    Entry entry;
  };
  static constexpr size_t minSlots = 512;

  Slot &slotFor(uint64_t hash) {
    size_t index = hash & mask_;
    while (slots_[index].generation == generation_ && slots_[index].hash != hash)
      index = (index + 1) & mask_;
    return slots_[index];
  }

  void grow() {
    moving_.clear();
    for (size_t index = 0; index <= mask_; ++index)
      if (slots_[index].generation == generation_)
        moving_.push_back(slots_[index]);
    ++generation_;
    mask_ = 4 * mask_ + 3;
    slots_.resize(std::max(slots_.size(), mask_ + 1));
    for (const Slot &slot : moving_)
      slotFor(slot.hash) = {slot.hash, generation_, slot.entry};
  }

  std::vector<Slot> slots_ = std::vector<Slot>(minSlots); ///< Only the first mask_ + 1 are in use.
  std::vector<Slot> moving_;
  size_t mask_ = minSlots - 1, used_ = 0;
  uint32_t generation_ = 1; ///< A slot with any other generation is empty.
};

} // namespace pleat

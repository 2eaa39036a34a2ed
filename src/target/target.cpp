// The block of bytes starts with a directory: for each table, its offset and its number of records.
#include "target/target.h"

#include <llvm/Support/MathExtras.h>

#include <cstring>

namespace pleat {
namespace {

constexpr size_t tableAlignment = 16;

template <class Record>
Range appendTable(std::vector<std::byte> &bytes, const std::vector<Record> &table) {
  static_assert(std::is_trivially_copyable_v<Record>);
  bytes.resize(llvm::alignTo(bytes.size(), tableAlignment));
  const Range entry{static_cast<uint32_t>(bytes.size()), static_cast<uint32_t>(table.size())};
  const auto contents = std::as_bytes(std::span(table));
  bytes.insert(bytes.end(), contents.begin(), contents.end());
  return entry;
}

struct Directory {
#define TABLE(Record, name) Range name;
  PLEAT_TARGET_TABLES(TABLE)
#undef TABLE
};

} // namespace

std::vector<std::byte> TargetTables::serialize() const {
  std::vector<std::byte> bytes(sizeof(Directory));
  Directory directory;
#define TABLE(Record, name) directory.name = appendTable(bytes, name);
  PLEAT_TARGET_TABLES(TABLE)
#undef TABLE
  std::memcpy(bytes.data(), &directory, sizeof directory);
  return bytes;
}

Target::Target(std::span<const std::byte> bytes) {
  const auto &directory = *reinterpret_cast<const Directory *>(bytes.data());
#define TABLE(Record, name)                                                                                  \
  name = {reinterpret_cast<const Record *>(bytes.data() + directory.name.first), directory.name.count};
  PLEAT_TARGET_TABLES(TABLE)
#undef TABLE
  for (size_t index = 0; index < legalTypes.size(); ++index) {
    unsigned bucket = bucketOf(legalTypes[index].type);
    while (typeBuckets_[bucket].index != noIndex)
      bucket = (bucket + 1) % typeBuckets_.size();
    typeBuckets_[bucket] = {legalTypes[index].type, static_cast<uint8_t>(index)};
  }
}

} // namespace pleat

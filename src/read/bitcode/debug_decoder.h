// Decodes the records between a function's instructions that give their source locations and name its
// variables.
#pragma once

#include "read/bitcode/metadata_table.h"

#include <llvm/Bitcode/LLVMBitCodes.h>

namespace pleat::bitcode {

class DebugDecoder {
public:
  DebugDecoder(MetadataTable &metadata, const ValueTable &values) : metadata_(metadata), values_(values) {}

  static bool isDebugRecord(unsigned code) {
    using namespace llvm::bitc;
    return code == FUNC_CODE_DEBUG_LOC || code == FUNC_CODE_DEBUG_LOC_AGAIN ||
           (code >= FUNC_CODE_DEBUG_RECORD_VALUE && code <= FUNC_CODE_DEBUG_RECORD_DECLARE_VALUE);
  }

  void start(Body &body);
  /// `count` instructions precede the record, which is about the last of them.
  void decode(unsigned code, Fields fields, size_t count);
  /// Call it when all the function's values are defined.
  void finish();
  /// Only checks that the metadata which a record names exists and is of the right class.
  void checkLinks(unsigned code, Fields fields);

private:
  /// The fields of a location, packed. Two instructions have the same location exactly if LLVM would give
  /// them the same node.
  using LocationKey = std::tuple<uint64_t, uint64_t, uint64_t>;

  uint32_t numberOfLocation(Fields fields);
  void decodeVariable(unsigned code, Fields fields, uint32_t position);

  MetadataTable &metadata_;
  const ValueTable &values_;
  Body *body_ = nullptr;
  uint32_t lastLocation_ = 0;
  llvm::DenseMap<LocationKey, uint32_t> locationNumbers_;
  /// For each record with an address, its index in Body::variables and the number of that value, which may be
  /// defined later.
  std::vector<std::pair<uint32_t, uint32_t>> addresses_;
};

} // namespace pleat::bitcode

// Decodes the records between a function's instructions that give their source locations and name its
// variables.
#pragma once

#include "read/bitcode/metadata_table.h"

#include <llvm/Bitcode/LLVMBitCodes.h>

namespace pleat::bitcode {

class DebugDecoder {
public:
  DebugDecoder(MetadataTable &metadata, ValueTable &values) : metadata_(metadata), values_(values) {}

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
  static constexpr uint64_t noValue = ~uint64_t{0};

  void decodeLocation(Fields fields);
  void decodeRecord(unsigned code, Fields fields, uint32_t position);
  void addOperand(const metadata::Any *operand);

  MetadataTable &metadata_;
  ValueTable &values_;
  Body *body_ = nullptr;
  std::vector<uint64_t> operands_; ///< The number of each of Body::debugOperands, which may be defined later.
};

} // namespace pleat::bitcode

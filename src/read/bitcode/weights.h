// Just enough of the metadata in a module's bitcode to find the weights of branches.
#pragma once

#include "read/bitcode/value_table.h"

namespace pleat::bitcode {

/// Reads nothing until it is asked. A function's own metadata is numbered after the module's.
class BranchWeights {
public:
  BranchWeights(const Stream &stream, ValueTable &values) : stream_(stream), values_(values) {}

  void setModuleBlock(const BlockPlace &place) { moduleBlock_ = place; }
  /// For each function, with no place if it has no metadata of its own.
  void setFunctionBlock(const BlockPlace &place);
  /// Those that the numbered node lists. None if it is anything else.
  llvm::ArrayRef<uint32_t> find(uint64_t number, ItemPool &pool);

private:
  struct Entry {
    enum class Kind : uint8_t { Other, Title, Text, Constant, List } kind = Kind::Other;
    Range detail = {}; ///< A List's operands in operands_; a Constant's number is the first.
  };

  void read(BlockPlace &place);
  void readStrings(BlockReader &reader);

  const Stream &stream_;
  ValueTable &values_;
  BlockPlace moduleBlock_, functionBlock_; ///< Until they are read.
  std::vector<Entry> entries_;
  std::vector<uint64_t> operands_;
  size_t moduleEntries_ = 0, moduleOperands_ = 0;
};

} // namespace pleat::bitcode

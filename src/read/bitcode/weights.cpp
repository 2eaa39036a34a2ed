#include "read/bitcode/weights.h"

#include <llvm/Bitcode/LLVMBitCodes.h>

namespace pleat::bitcode {

void BranchWeights::setFunctionBlock(const BlockPlace &place) {
  functionBlock_ = place;
  entries_.resize(moduleEntries_);
  operands_.resize(moduleOperands_);
}

void BranchWeights::read(BlockPlace &place) {
  using namespace llvm::bitc;
  for (BlockReader reader(stream_, place); reader.next();) {
    require(!reader.inner);
    switch (reader.code) {
    case METADATA_STRINGS: readStrings(reader); break;
    case METADATA_VALUE:
      reader.fields.skip(1);
      entries_.push_back({Entry::Kind::Constant, {static_cast<uint32_t>(reader.fields.take())}});
      break;
    case METADATA_NODE:
    case METADATA_DISTINCT_NODE:
      entries_.push_back(
          {Entry::Kind::List,
           {static_cast<uint32_t>(operands_.size()), static_cast<uint32_t>(reader.fields.size())}});
      llvm::append_range(operands_, reader.fields.rest);
      break;
    case METADATA_NAME:
    case METADATA_NAMED_NODE:
    case METADATA_KIND:
    case METADATA_GLOBAL_DECL_ATTACHMENT:
    case METADATA_INDEX_OFFSET:
    case METADATA_INDEX: break;
    default: entries_.emplace_back();
    }
  }
  place = {};
}

/// The blob has all the lengths, and then all the characters.
void BranchWeights::readStrings(BlockReader &reader) {
  const uint64_t count = reader.fields.take(), lengthBytes = reader.fields.take();
  require(lengthBytes <= reader.blob.size() && count <= lengthBytes * 8 / plainWidth && !reader.blob.empty());
  Bits lengths(stream_.bytes, 8 * (reader.blob.bytes_begin() - stream_.bytes.data()));
  llvm::StringRef rest = reader.blob.drop_front(lengthBytes);
  for (uint64_t index = 0; index < count; ++index) {
    const llvm::StringRef text = rest.take_front(lengths.variable(plainWidth));
    rest = rest.drop_front(text.size());
    entries_.push_back({text == "branch_weights" ? Entry::Kind::Title : Entry::Kind::Text});
  }
}

llvm::ArrayRef<uint32_t> BranchWeights::find(uint64_t number, ItemPool &pool) {
  if (moduleBlock_) {
    read(moduleBlock_);
    moduleEntries_ = entries_.size();
    moduleOperands_ = operands_.size();
  }
  if (functionBlock_)
    read(functionBlock_);
  const auto entryAt = [&](uint64_t index) -> const Entry & {
    require(index < entries_.size());
    return entries_[index];
  };
  // An operand is 1 more than a number. After the title, a text may say where the weights come from.
  const Entry &node = entryAt(number);
  require(node.kind == Entry::Kind::List);
  std::span operands = node.detail.of(operands_);
  if (operands.size() < 3 || entryAt(operands[0] - 1).kind != Entry::Kind::Title)
    return {};
  operands = operands.subspan(entryAt(operands[1] - 1).kind == Entry::Kind::Text ? 2 : 1);
  const auto weights = pool.list<uint32_t>(operands.size());
  for (size_t index = 0; index < weights.size(); ++index) {
    const Entry &weight = entryAt(operands[index] - 1);
    require(weight.kind == Entry::Kind::Constant && values_[weight.detail.first].isNumber());
    weights[index] = values_[weight.detail.first].unsignedNumber();
  }
  return weights;
}

} // namespace pleat::bitcode

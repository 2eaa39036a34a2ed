// What the numbers of types and of values in a module's bitcode stand for.
#pragma once

#include "read/bitcode/blocks.h"
#include "read/body.h"

namespace pleat::bitcode {

/// Gives llvm::Instruction's opcode for the bitcode's.
unsigned castOpcodeOf(uint64_t field);

/// The module's values come first, and then those of the function at hand.
class ValueTable {
public:
  explicit ValueTable(std::vector<llvm::Type *> types) : types_(std::move(types)) {}

  llvm::Type *type(uint64_t number) const {
    require(number < types_.size());
    return types_[number];
  }
  uint32_t size() const { return entries_.size(); }
  void add(Item &item) { entries_.push_back({&item}); }
  /// Adds the constants of a block. Any but a plain number is made when it is first used.
  void readConstants(const Stream &stream, const BlockPlace &place, ItemPool &pool);
  void truncate(uint32_t size) { entries_.resize(size); }

  Item &operator[](uint64_t number) {
    require(number < entries_.size());
    if (entries_[number].item->opcode == Item::Unread)
      constantAt(number, 0);
    return *entries_[number].item;
  }

private:
  struct Entry {
    Item *item = nullptr;
    unsigned code = 0; ///< With `fields`, the record of a constant that is still unread.
    Fields fields = {};
  };

  llvm::Constant *constantAt(uint64_t number, unsigned depth);
  llvm::Constant *makeConstant(llvm::Type *type, unsigned code, Fields fields, unsigned depth);
  llvm::Constant *makeAggregate(llvm::Type *type, Fields fields, unsigned depth);
  llvm::Constant *makeAddress(unsigned code, Fields fields, unsigned depth);

  std::vector<llvm::Type *> types_;
  std::vector<Entry> entries_;
};

} // namespace pleat::bitcode

// What the numbers of types and of values in a module's bitcode stand for.
#pragma once

#include "read/bitcode/blocks.h"
#include "read/body.h"

namespace pleat::bitcode {

/// Gives llvm::Instruction's opcode for the bitcode's.
unsigned castOpcodeOf(uint64_t field);

/// The module's values come first, and then those of the function at hand. One table reads the module's
/// values, and each thread works on a copy of that table.
class ValueTable {
public:
  ValueTable(llvm::LLVMContext &context, ContextLock &lock, std::vector<llvm::Type *> types)
      : context_(context), lock_(lock), types_(std::move(types)) {}
  /// A thread's table. It copies one of the module's items when it first uses it, since using an item changes
  /// it.
  ValueTable(const ValueTable &module);

  llvm::LLVMContext &context() const { return context_; }
  ContextLock &lock() const { return lock_; }
  llvm::Type *pointerType() const { return pointerType_; }
  llvm::Type *type(uint64_t number) const {
    require(number < types_.size());
    return types_[number];
  }
  uint32_t size() const { return entries_.size(); }
  void add(Item &item) { entries_.push_back({&item}); }
  /// Adds the constants of a block. Any but a plain number is made when it is first used.
  void readConstants(const Stream &stream, const BlockPlace &place, ItemPool &pool);
  /// Forgets the last function's values, and adds the arguments of this one.
  void startFunction(const Body &body);

  Item &operator[](uint64_t number) {
    require(number < entries_.size());
    if (!entries_[number].isReady) [[unlikely]]
      prepare(number, 0);
    return *entries_[number].item;
  }
  /// Null unless the value is defined already, and is not a constant that would have to be made.
  const Item *peek(uint64_t number) const {
    return number < size() && entries_[number].item->opcode != Item::Unread ? entries_[number].item : nullptr;
  }
  /// Null unless the value is a scalar integer or floating-point constant.
  metadata::Number *numberAt(uint64_t number, ItemPool &pool);

private:
  struct Entry {
    Item *item = nullptr;
    bool isReady = true;   ///< The item is this table's own, and is not Unread.
    bool isShared = false; ///< The item belongs to the module's table.
    unsigned code = 0;     ///< With `fields`, the record of a constant that is still unread.
    Fields fields = {};
  };

  void prepare(uint64_t number, unsigned depth);
  llvm::Constant *constantAt(uint64_t number, unsigned depth);
  llvm::Constant *makeConstant(llvm::Type *type, unsigned code, Fields fields, unsigned depth);
  llvm::Constant *makeAggregate(llvm::Type *type, Fields fields, unsigned depth);
  llvm::Constant *makeAddress(unsigned code, Fields fields, unsigned depth);
  llvm::Constant *makeBlockAddress(Fields fields, unsigned depth);

  llvm::LLVMContext &context_;
  ContextLock &lock_;
  std::vector<llvm::Type *> types_;
  llvm::Type *pointerType_ = nullptr; ///< Only in a thread's table.
  std::vector<Entry> entries_;
  uint32_t moduleValueCount_ = 0;
  ItemPool copies_; ///< Of the module's items.
};

} // namespace pleat::bitcode

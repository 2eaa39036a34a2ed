// Turns the records of a function's block into items. It checks what LLVM's reader does: that operands exist
// and have the types that their instruction implies.
#pragma once

#include "read/bitcode/attribute_lists.h"

namespace pleat::bitcode {

class InstructionDecoder {
public:
  /// `bits` is the size of the block, which bounds every count in it.
  InstructionDecoder(ValueTable &values, AttributeLists &attributes, Body &body, uint64_t bits)
      : values_(values), attributes_(attributes), body_(body), bits_(bits) {}

  void decode(unsigned code, Fields fields);
  /// After the last record.
  void finish() const;

private:
  /// An operand is written as its distance back from the next value's number. A forward reference is followed
  /// by its type.
  const Item &takeTyped();
  const Item &take(llvm::Type *type) { return use(values_.size() - fields_.take(), type); }
  const Item &takePointer();
  /// Adds an operand. If `type` is null, the value may have any type but must be defined already.
  const Item &use(uint32_t number, llvm::Type *type);
  llvm::Type *takeType() { return values_.type(fields_.take()); }
  uint32_t takeBlock();
  uint16_t takeAlignment();
  uint16_t takeVolatile() { return fields_.take() != 0 ? Node::Volatile : 0; }
  llvm::AtomicOrdering takeOrdering();
  void takeScope(Item &item);
  llvm::ArrayRef<uint32_t> takeIndices();
  /// The next instruction, with the operands that have been taken.
  Item &add(unsigned opcode, llvm::Type *type);
  /// A vector of `element` with as many lanes as `shape`, or the element itself if `shape` is a scalar.
  llvm::Type *withLanesOf(llvm::Type *shape, llvm::Type *element) const;
  llvm::Type *voidType() const { return llvm::Type::getVoidTy(values_.context()); }
  llvm::Type *bitType() const { return llvm::Type::getInt1Ty(values_.context()); }

  void decodeBinary();
  void decodeCast();
  void decodeComparison();
  void decodeSelect();
  void decodeAddress();
  void decodeLaneAccess(unsigned opcode);
  void decodeShuffle();
  void decodeMemberAccess(unsigned opcode);
  void decodeAlloca();
  void decodeLoadOrStore(unsigned opcode, bool isAtomic);
  void decodeCompareAndSwap();
  void decodeUpdate();
  void decodePhi();
  void decodeLandingPad();
  void decodeBranch();
  void decodeSwitch();
  void decodeIndirectBranch();
  void decodeCall();
  void decodeInvoke();
  Item &decodeCallee(unsigned opcode, llvm::AttributeList attributes);

  ValueTable &values_;
  AttributeLists &attributes_;
  Body &body_;
  uint64_t bits_;
  Fields fields_;
  uint32_t block_ = 0;
  bool hasBundles_ = false; ///< Operand bundles have been read for the next call.
  llvm::SmallVector<const Item *, 16> operands_;
  llvm::SmallVector<const Item *, 64> incoming_;      ///< By block, within one phi.
  llvm::SmallDenseMap<uint64_t, Item *, 16> awaited_; ///< Values that are used before they are defined.
};

} // namespace pleat::bitcode

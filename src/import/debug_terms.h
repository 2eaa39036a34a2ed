// Turns a debug record's expression into a typed term. LLVM's expressions compute on an untyped stack, but
// stand for instructions that the optimizer has deleted, and mean what those did at their own width:
//
//   #dbg_value(i32 %a, !x, !DIExpression(DW_OP_plus_uconst, 1, DW_OP_stack_value))    =>    add.i32 %a, 1
//
// An expression that leaves its meaning open, such as a comparison that may be signed or not, is unknown.
#pragma once

#include "ir/function_debug_info.h"
#include "read/body.h"

namespace pleat {

class GlobalImporter;

/// A DIExpression, less the operation that says which bits of the variable it describes.
struct DebugExpression {
  explicit DebugExpression(const metadata::Expression *source);

  llvm::ArrayRef<uint64_t> operations;
  bool isFragment = false;
  uint64_t offset = 0, bits = 0; ///< Of a fragment.
};

class DebugTermImporter {
public:
  /// The pointers of which the frame holds a copy, each with that copy's address.
  using KeptPointers = llvm::DenseMap<const Item *, Value>;

  DebugTermImporter(const GlobalImporter &globals, const Function &function, const KeptPointers &keptPointers,
                    FunctionDebugInfo &info);

  /// For `bits` bits of a variable, or 0 if its size is not known.
  FunctionDebugInfo::Meaning importValue(llvm::ArrayRef<uint64_t> operations,
                                         llvm::ArrayRef<const Item *> operands, uint64_t bits);
  DebugTermId importAddress(llvm::ArrayRef<uint64_t> operations, const Item *operand);
  /// None unless the alloca is static.
  StackObjectId objectOf(const Item &allocation) const {
    const Node &address = function_[Value(allocation.word)];
    return address.op == Op::StackAddress ? StackObjectId(address.index()) : StackObjectId();
  }

private:
  struct Entry {
    DebugTermId term; ///< None for a number, which takes the width of what it is combined with.
    int64_t number = 0;
    bool isSigned = false; ///< By the last conversion, or by the way in which the number was written.
    bool isConverted = false;
  };

  DebugTermId termOf(const Item *item);
  DebugTermId termOfNode(Value value);
  DebugTermId termOfConstant(const llvm::Constant &constant);
  DebugTermId evaluate(llvm::ArrayRef<uint64_t> operations, llvm::ArrayRef<const Item *> operands,
                       unsigned bits);
  /// These return false if the result is unknown.
  bool apply(const uint64_t *operation, llvm::ArrayRef<const Item *> operands, unsigned bits);
  bool combine(uint64_t code);
  bool convert(uint64_t bits, bool isSigned);
  unsigned bitsOf(DebugTermId term) const { return info_.terms[term].bits; }

  const GlobalImporter &globals_;
  const Function &function_;
  const KeptPointers &keptPointers_;
  FunctionDebugInfo &info_;
  const unsigned pointerBits_;
  llvm::SmallVector<Entry, 4> stack_;
};

} // namespace pleat

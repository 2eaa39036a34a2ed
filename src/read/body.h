// A function body with LLVM's meaning, as plain data: this is what FunctionImporter reads. It is decoded
// straight from bitcode (bitcode/decoder.h), or copied from LLVM's own objects. Types and most constants
// remain LLVM's.
#pragma once

#include "ir/function.h"
#include "read/context_lock.h"
#include "read/metadata.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Function.h>
#include <llvm/IR/Instruction.h>
#include <llvm/IR/Intrinsics.h>
#include <llvm/Support/AtomicOrdering.h>

namespace pleat {

/// An instruction, or an operand of one.
struct Item {
  /// The values of `opcode` for operands. They follow the opcodes of llvm::Instruction.
  enum Kind : uint8_t {
    Argument = llvm::Instruction::OtherOpsEnd,
    Number, ///< A scalar integer that `number` can hold.
    Other,  ///< Any other constant, inline assembly or metadata.
    Unread, ///< A constant or a later instruction that the decoder has not read yet.
  };
  enum Trait : uint8_t {
    InBounds = 1 << 0,   ///< These two are a getelementptr's.
    NeverWraps = 1 << 1, ///< nusw
    NoTail = 1 << 2,
    Tail = 1 << 3, ///< A call marked `tail` or `musttail`.
    MustTail = 1 << 4,
    SingleThreaded = 1 << 5,
    CleansUp = 1 << 6,    ///< A landing pad.
    NonTemporal = 1 << 7, ///< A load or a store.
  };

  llvm::Type *type = nullptr;
  uint8_t opcode = Unread;
  uint8_t traits = 0;
  uint16_t flags = 0;  ///< Node::Flag
  uint16_t detail = 0; ///< A predicate, an atomic operation or a calling convention.
  /// Node::FastMath and Node::NoNaNs, for a floating-point instruction or call. `flags` has NoNaNs too.
  uint16_t fastMath = 0;
  llvm::AtomicOrdering ordering = llvm::AtomicOrdering::NotAtomic;
  /// For an access or a memory intrinsic: one of Module::aliasClasses, or 0 if it has no !tbaa tag.
  uint32_t aliasClass = 0;
  uint32_t location = 0; ///< An index into Body::locations, or 0 if it has none.
  uint32_t block = 0;
  uint32_t position = 0; ///< In Body::code.
  uint32_t useCount = 0;
  /// The importer keeps the item's Value here or, for an aggregate, the index of its parts. 0 until it is
  /// defined.
  mutable uint32_t word = 0;
  /// In LLVM's order, so a call's callee is last. A switch has its selector and then the values of its cases.
  llvm::ArrayRef<const Item *> operands = {};
  /// A terminator's successors, a phi's blocks, the indices into an aggregate, or a shuffle's mask.
  llvm::ArrayRef<uint32_t> numbers = {};
  /// From a profile or a hint: one for each successor or each arm of a select, or none.
  llvm::ArrayRef<uint32_t> weights = {};
  /// What an alloca allocates or a getelementptr indexes; a call's function type.
  llvm::Type *subject = nullptr;
  /// A call's attributes. For arguments, the decoder keeps only those in bitcode/attribute_lists.cpp.
  llvm::AttributeList attributes = {};
  int64_t number = 0;                 ///< Sign-extended.
  const llvm::Value *value = nullptr; ///< For Other. An instruction that was copied has its original here.

  bool has(Trait trait) const { return (traits & trait) != 0; }
  bool isInstruction() const { return opcode < Argument; }
  bool isTerminator() const { return llvm::Instruction::isTerminator(opcode); }
  bool isAtomic() const { return ordering != llvm::AtomicOrdering::NotAtomic; }
  bool isNumber() const { return opcode == Number; }
  bool isNumber(int64_t wanted) const { return isNumber() && number == wanted; }
  /// A Number's value as unsigned, saturated to 64 bits.
  uint64_t unsignedNumber() const {
    const unsigned bits = type->getIntegerBitWidth();
    return bits > 64 && number < 0 ? ~uint64_t{0}
                                   : number & llvm::maskTrailingOnes<uint64_t>(std::min(bits, 64U));
  }
  template <class Class>
  const Class *as() const {
    return llvm::dyn_cast_if_present<Class>(value);
  }
  bool isConstant() const { return isNumber() || as<llvm::Constant>(); }
  /// Null unless it is a constant. For a Number it creates LLVM's object, so it needs the ContextLock.
  const llvm::Constant *constant() const {
    return isNumber() ? llvm::ConstantInt::getSigned(type, number) : as<llvm::Constant>();
  }
  const Item &operand(size_t index) const { return *operands[index]; }
  llvm::Align alignment() const { return llvm::Align(uint64_t{1} << (flags & Node::AlignmentMask)); }
  const char *opcodeName() const { return llvm::Instruction::getOpcodeName(opcode); }
  /// An alloca that is made once, and whose size is known. `entry` is Body::entry.
  bool isStaticAlloca(uint32_t entry) const {
    return opcode == llvm::Instruction::Alloca && block == entry && operand(0).isNumber();
  }

  // For calls of any kind.
  const Item &callee() const { return *operands.back(); }
  llvm::ArrayRef<const Item *> arguments() const { return operands.drop_back(); }
  llvm::FunctionType *functionType() const { return llvm::cast<llvm::FunctionType>(subject); }
  llvm::StringRef calleeName() const { return callee().value->getName(); }
  llvm::Align alignmentOf(unsigned argument) const {
    return attributes.getParamAlignment(argument).valueOrOne();
  }
  /// Null unless the call is direct, and of the callee's own type.
  const llvm::Function *calledFunction() const {
    const auto *function = callee().as<llvm::Function>();
    return function && function->getFunctionType() == subject ? function : nullptr;
  }
  bool isCall() const { return opcode == llvm::Instruction::Call || opcode == llvm::Instruction::Invoke; }
  /// not_intrinsic for any item that is not the call of one.
  llvm::Intrinsic::ID intrinsic() const {
    const llvm::Function *function = isCall() ? calledFunction() : nullptr;
    return function ? function->getIntrinsicID() : llvm::Intrinsic::not_intrinsic;
  }
  /// As in LLVM, a direct callee's attributes hold for the call too.
  bool hasAttribute(llvm::Attribute::AttrKind kind) const {
    return attributes.hasFnAttr(kind) || (calledFunction() && calledFunction()->hasFnAttribute(kind));
  }

  bool mayHaveAliasClass() const {
    using llvm::Instruction;
    return opcode == Instruction::Load || opcode == Instruction::Store || isAtomic() ||
           intrinsic() != llvm::Intrinsic::not_intrinsic;
  }

  void setFastMath(uint16_t bits) {
    fastMath = bits;
    flags |= bits & Node::NoNaNs;
  }
  /// Makes it a Number or an Other.
  void standFor(const llvm::Value &source);
};

struct Body {
  struct Block {
    Range code; ///< Ends with a terminator. Empty if the number is not in use.
    const llvm::BasicBlock *origin =
        nullptr; ///< Set if LLVM has read the function, as it has any with indirect branches.
  };
  /// A debug record, which names a variable or a label.
  struct DebugRecord {
    enum class Kind : uint8_t { Value, Declaration, Assignment, Label };
    uint32_t position = 0; ///< Of the instruction that follows it.
    Kind kind = Kind::Value;
    const metadata::Entity *entity = nullptr;
    const metadata::Location *inlinedAt = nullptr;
    const metadata::Expression *expression = nullptr;
    /// In `debugOperands`. An Assignment's address follows them there.
    Range operands = {};
    const metadata::Any *assignment = nullptr; ///< The identity that it shares with its store.
    const metadata::Expression *addressExpression = nullptr;
  };

  const llvm::Function *function = nullptr;
  std::vector<Item *> arguments;
  std::vector<Item *> code;
  std::vector<Block> blocks; ///< By number.
  uint32_t entry = 0;
  ItemPool pool;
  /// For the optimizer: each branch that has !llvm.loop, and each instruction that has !llvm.access.group.
  std::vector<std::pair<const Item *, const metadata::List *>> loops, accessGroups;
  std::vector<Item *> annotatedAccesses; ///< During `copy`: those that have metadata.

  /// Null if the function has no debug information.
  const metadata::Entity *subprogram = nullptr;
  std::vector<metadata::Location> locations; ///< The first is not used.
  std::vector<DebugRecord> debugRecords;     ///< In the order of their positions.
  std::vector<const Item *> debugOperands;   ///< Null where one is missing.
  /// The position and the identity of each store or alloca that has a !DIAssignID.
  std::vector<std::pair<uint32_t, const metadata::Any *>> assignments;

  llvm::ArrayRef<Item *> codeOf(uint32_t block) const {
    return {code.data() + blocks[block].code.first, blocks[block].code.count};
  }
  const Item &terminatorOf(uint32_t block) const { return *codeOf(block).back(); }
  /// The instruction that follows one that is not a terminator.
  const Item &after(const Item &instruction) const { return *code[instruction.position + 1]; }
  const Item &firstAfterPhis(uint32_t block) const;

  /// Leaves it with the function's arguments and no code.
  void start(const llvm::Function &source);
  /// Copies a function whose body LLVM has read, without what MetadataCopier adds.
  void copy(const llvm::Function &source);
  /// For a constant or, after `copy`, any value of the function.
  Item &itemOf(const llvm::Value &value);
  /// The instruction that would compute the same.
  const Item &instructionFor(const llvm::ConstantExpr &expression);

private:
  llvm::DenseMap<const llvm::Instruction *, Item *> copies_; ///< Of the instructions that have a result.
};

} // namespace pleat

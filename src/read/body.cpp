// Copies LLVM's objects into items.
#include "read/body.h"

#include "ir/error.h"

#include <llvm/IR/Instructions.h>
#include <llvm/IR/Operator.h>
#include <llvm/IR/ProfDataUtils.h>

namespace pleat {
namespace {

using llvm::cast;
using llvm::dyn_cast;
using llvm::Instruction;

constexpr uint16_t bitIf(bool condition, uint16_t bit) { return condition ? bit : 0; }

uint16_t flagsOf(const llvm::Operator &source) {
  if (source.getRawSubclassOptionalData() == 0)
    return 0;
  if (const auto *wrapping = dyn_cast<llvm::OverflowingBinaryOperator>(&source))
    return bitIf(wrapping->hasNoSignedWrap(), Node::NoSignedWrap) |
           bitIf(wrapping->hasNoUnsignedWrap(), Node::NoUnsignedWrap);
  if (const auto *exact = dyn_cast<llvm::PossiblyExactOperator>(&source))
    return bitIf(exact->isExact(), Node::Exact);
  const llvm::Value *value = &source;
  if (const auto *disjoint = dyn_cast<llvm::PossiblyDisjointInst>(value))
    return bitIf(disjoint->isDisjoint(), Node::Exact);
  if (const auto *extension = dyn_cast<llvm::PossiblyNonNegInst>(value))
    return bitIf(extension->hasNonNeg(), Node::Exact);
  return 0;
}

uint16_t fastMathOf(const llvm::Operator &source) {
  const auto *math =
      source.getRawSubclassOptionalData() != 0 ? dyn_cast<llvm::FPMathOperator>(&source) : nullptr;
  if (!math)
    return 0;
  return bitIf(math->hasAllowReassoc(), Node::Reassociates) | bitIf(math->hasNoNaNs(), Node::NoNaNs) |
         bitIf(math->hasNoInfs(), Node::NoInfinities) | bitIf(math->hasNoSignedZeros(), Node::NoSignedZeros) |
         bitIf(math->hasAllowReciprocal(), Node::TakesReciprocal) |
         bitIf(math->hasAllowContract(), Node::Contracts) | bitIf(math->hasApproxFunc(), Node::Approximates);
}

class Copier {
public:
  Copier(Body &body, Item &item) : body_(body), item_(item) {}

  /// What instructions and constant expressions share.
  void copyOperator(const llvm::Operator &source) {
    item_.opcode = source.getOpcode();
    item_.flags = flagsOf(source);
    item_.setFastMath(fastMathOf(source));
    if (const auto *address = dyn_cast<llvm::GEPOperator>(&source)) {
      item_.subject = address->getSourceElementType();
      item_.traits = bitIf(address->isInBounds(), Item::InBounds) |
                     bitIf(address->hasNoUnsignedSignedWrap(), Item::NeverWraps);
    }
    llvm::SmallVector<const llvm::Value *, 8> operands;
    const llvm::Value *value = &source;
    if (const auto *call = dyn_cast<llvm::CallBase>(value)) {
      operands.append(call->arg_begin(), call->arg_end());
      operands.push_back(call->getCalledOperand());
    } else if (const auto *choice = dyn_cast<llvm::SwitchInst>(value)) {
      operands.push_back(choice->getCondition());
      for (const auto &entry : choice->cases())
        operands.push_back(entry.getCaseValue());
    } else {
      for (const llvm::Value *operand : source.operand_values())
        if (!item_.isTerminator() || !llvm::isa<llvm::BasicBlock>(operand))
          operands.push_back(operand);
    }
    const auto list = body_.pool.list<const Item *>(operands.size());
    for (size_t index = 0; index < list.size(); ++index) {
      Item &operand = body_.itemOf(*operands[index]);
      ++operand.useCount;
      list[index] = &operand;
    }
    item_.operands = list;
  }

  void copyInstruction(const Instruction &source) {
    copyOperator(cast<llvm::Operator>(source));
    if (source.isTerminator())
      copyBlocks(llvm::successors(&source), source.getNumSuccessors());
    switch (source.getOpcode()) {
    case Instruction::Br:
    case Instruction::Switch: return copyWeights(source, item_.numbers.size());
    case Instruction::Select:
      item_.flags |= bitIf(source.hasMetadata(llvm::LLVMContext::MD_unpredictable), Node::Unpredictable);
      return copyWeights(source, 2);
    case Instruction::Call:
    case Instruction::CallBr:
    case Instruction::Invoke: return copyCall(cast<llvm::CallBase>(source));
    case Instruction::PHI: return copyBlocks(cast<llvm::PHINode>(source).blocks(), source.getNumOperands());
    case Instruction::ICmp:
    case Instruction::FCmp: item_.detail = cast<llvm::CmpInst>(source).getPredicate(); return;
    case Instruction::ExtractValue: return copyNumbers(cast<llvm::ExtractValueInst>(source).getIndices());
    case Instruction::InsertValue: return copyNumbers(cast<llvm::InsertValueInst>(source).getIndices());
    case Instruction::ShuffleVector:
      return copyNumbers(cast<llvm::ShuffleVectorInst>(source).getShuffleMask());
    case Instruction::LandingPad:
      item_.traits = bitIf(cast<llvm::LandingPadInst>(source).isCleanup(), Item::CleansUp);
      return;
    case Instruction::Alloca: return copyAlloca(cast<llvm::AllocaInst>(source));
    case Instruction::Load: return copyAccess(cast<llvm::LoadInst>(source));
    case Instruction::Store: return copyAccess(cast<llvm::StoreInst>(source));
    case Instruction::AtomicCmpXchg: return copyAccess(cast<llvm::AtomicCmpXchgInst>(source));
    case Instruction::AtomicRMW:
      item_.detail = cast<llvm::AtomicRMWInst>(source).getOperation();
      return copyAccess(cast<llvm::AtomicRMWInst>(source));
    case Instruction::Fence: return copyOrdering(cast<llvm::FenceInst>(source));
    default: return;
    }
  }

  template <class Number>
  void copyNumbers(llvm::ArrayRef<Number> numbers) {
    const auto list = body_.pool.list<uint32_t>(numbers.size());
    llvm::copy(numbers, list.begin());
    item_.numbers = list;
  }

private:
  void copyBlocks(auto blocks, size_t count) {
    const auto list = body_.pool.list<uint32_t>(count);
    llvm::transform(blocks, list.begin(), [](const llvm::BasicBlock *block) { return block->getNumber(); });
    item_.numbers = list;
  }

  void copyWeights(const Instruction &source, size_t count) {
    llvm::SmallVector<uint32_t, 4> weights;
    if (!source.hasMetadataOtherThanDebugLoc() || !llvm::extractBranchWeights(source, weights) ||
        weights.size() != count)
      return;
    const auto list = body_.pool.list<uint32_t>(count);
    llvm::copy(weights, list.begin());
    item_.weights = list;
  }

  void copyCall(const llvm::CallBase &call) {
    item_.subject = call.getFunctionType();
    item_.attributes = call.getAttributes();
    item_.detail = call.getCallingConv();
    item_.traits = bitIf(call.isTailCall(), Item::Tail) | bitIf(call.isMustTailCall(), Item::MustTail) |
                   bitIf(llvm::isa<llvm::CallInst>(call) && llvm::cast<llvm::CallInst>(call).isNoTailCall(),
                         Item::NoTail);
  }

  void copyAlloca(const llvm::AllocaInst &object) {
    if (object.isUsedWithInAlloca() || object.isSwiftError() || object.getAddressSpace() != 0)
      refuse("an inalloca, swifterror or addrspace alloca");
    item_.subject = object.getAllocatedType();
    item_.flags = llvm::Log2(object.getAlign());
  }

  void copyAccess(const auto &access) {
    item_.flags = llvm::Log2(access.getAlign()) | bitIf(access.isVolatile(), Node::Volatile);
    copyOrdering(access);
    if (access.hasMetadataOtherThanDebugLoc())
      body_.annotatedAccesses.push_back(&item_);
  }

  void copyOrdering(const auto &access) {
    if constexpr (requires { access.getMergedOrdering(); })
      item_.ordering = access.getMergedOrdering();
    else
      item_.ordering = access.getOrdering();
    item_.traits = bitIf(access.getSyncScopeID() == llvm::SyncScope::SingleThread, Item::SingleThreaded);
  }

  Body &body_;
  Item &item_;
};

} // namespace

void Item::standFor(const llvm::Value &source) {
  const auto *integer = dyn_cast<llvm::ConstantInt>(&source);
  opcode = integer && type->isIntegerTy() && integer->getValue().isSignedIntN(64) ? Number : Other;
  if (isNumber())
    number = integer->getSExtValue();
  else
    value = &source;
}

const Item &Body::firstAfterPhis(uint32_t block) const {
  return **llvm::find_if(codeOf(block), [](const Item *item) { return item->opcode != Instruction::PHI; });
}

void Body::start(const llvm::Function &source) {
  function = &source;
  arguments.clear();
  code.clear();
  blocks.clear();
  entry = 0;
  pool.clear();
  subprogram = nullptr;
  locations.resize(1);
  debugRecords.clear();
  debugOperands.clear();
  assignments.clear();
  loops.clear();
  accessGroups.clear();
  for (llvm::Type *type : source.getFunctionType()->params())
    arguments.emplace_back(&pool.make<Item>(type))->opcode = Item::Argument;
}

void Body::copy(const llvm::Function &source) {
  start(source);
  copies_.clear();
  annotatedAccesses.clear();
  blocks.resize(source.getMaxBlockNumber());
  entry = source.getEntryBlock().getNumber();
  for (const llvm::BasicBlock &block : source) {
    if (!block.getTerminator())
      throw CompileError("invalid IR: a block has no terminator");
    const auto first = static_cast<uint32_t>(code.size());
    for (const Instruction &instruction : block) {
      Item &item = pool.make<Item>(instruction.getType());
      item.block = block.getNumber();
      item.position = code.size();
      if (!item.type->isVoidTy())
        copies_[&instruction] = &item;
      item.value = &instruction;
      code.push_back(&item);
    }
    blocks[block.getNumber()] = {{first, static_cast<uint32_t>(code.size()) - first}, &block};
  }
  for (Item *item : code)
    Copier(*this, *item).copyInstruction(*item->as<Instruction>());
  // Each look-up misses the cache. In a loop of their own, the misses overlap.
  for (Item *item : annotatedAccesses)
    item->traits |=
        bitIf(item->as<Instruction>()->hasMetadata(llvm::LLVMContext::MD_nontemporal), Item::NonTemporal);
}

Item &Body::itemOf(const llvm::Value &value) {
  if (const auto *instruction = dyn_cast<Instruction>(&value))
    return *copies_.at(instruction);
  if (const auto *argument = dyn_cast<llvm::Argument>(&value))
    return *arguments[argument->getArgNo()];
  Item &item = pool.make<Item>(value.getType());
  item.standFor(value);
  return item;
}

const Item &Body::instructionFor(const llvm::ConstantExpr &expression) {
  Item &item = pool.make<Item>(expression.getType());
  Copier copier(*this, item);
  copier.copyOperator(cast<llvm::Operator>(expression));
  if (item.opcode == Instruction::ShuffleVector)
    copier.copyNumbers(expression.getShuffleMask());
  return item;
}

} // namespace pleat

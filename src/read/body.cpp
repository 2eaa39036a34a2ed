// Copies LLVM's objects into terms.
#include "read/body.h"

#include "ir/error.h"
#include "read/position_word.h"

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
  if (const auto *math = dyn_cast<llvm::FPMathOperator>(value))
    return bitIf(math->hasNoNaNs(), Node::NoNaNs);
  return 0;
}

class Copier {
public:
  Copier(Body &body, Term &term) : body_(body), term_(term) {}

  /// What instructions and constant expressions share.
  void copyOperator(const llvm::Operator &source) {
    term_.opcode = source.getOpcode();
    term_.flags = flagsOf(source);
    if (const auto *address = dyn_cast<llvm::GEPOperator>(&source)) {
      term_.subject = address->getSourceElementType();
      term_.traits = bitIf(address->isInBounds(), Term::InBounds) |
                     bitIf(address->hasNoUnsignedSignedWrap(), Term::NeverWraps);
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
        if (!term_.isTerminator() || !llvm::isa<llvm::BasicBlock>(operand))
          operands.push_back(operand);
    }
    const auto list = body_.pool.list<const Term *>(operands.size());
    for (size_t index = 0; index < list.size(); ++index) {
      Term &operand = body_.termOf(*operands[index]);
      ++operand.useCount;
      list[index] = &operand;
    }
    term_.operands = list;
  }

  void copyInstruction(const Instruction &source) {
    copyOperator(cast<llvm::Operator>(source));
    if (source.isTerminator())
      copyBlocks(llvm::successors(&source), source.getNumSuccessors());
    switch (source.getOpcode()) {
    case Instruction::Br:
    case Instruction::Switch: return copyWeights(source, term_.numbers.size());
    case Instruction::Select:
      term_.flags |= bitIf(source.hasMetadata(llvm::LLVMContext::MD_unpredictable), Node::Unpredictable);
      return copyWeights(source, 2);
    case Instruction::Call:
    case Instruction::CallBr:
    case Instruction::Invoke: return copyCall(cast<llvm::CallBase>(source));
    case Instruction::PHI: return copyBlocks(cast<llvm::PHINode>(source).blocks(), source.getNumOperands());
    case Instruction::ICmp:
    case Instruction::FCmp: term_.detail = cast<llvm::CmpInst>(source).getPredicate(); return;
    case Instruction::ExtractValue: return copyNumbers(cast<llvm::ExtractValueInst>(source).getIndices());
    case Instruction::InsertValue: return copyNumbers(cast<llvm::InsertValueInst>(source).getIndices());
    case Instruction::ShuffleVector:
      return copyNumbers(cast<llvm::ShuffleVectorInst>(source).getShuffleMask());
    case Instruction::LandingPad:
      term_.traits = bitIf(cast<llvm::LandingPadInst>(source).isCleanup(), Term::CleansUp);
      return;
    case Instruction::Alloca: return copyAlloca(cast<llvm::AllocaInst>(source));
    case Instruction::Load: return copyAccess(cast<llvm::LoadInst>(source));
    case Instruction::Store: return copyAccess(cast<llvm::StoreInst>(source));
    case Instruction::AtomicCmpXchg: return copyAccess(cast<llvm::AtomicCmpXchgInst>(source));
    case Instruction::AtomicRMW:
      term_.detail = cast<llvm::AtomicRMWInst>(source).getOperation();
      return copyAccess(cast<llvm::AtomicRMWInst>(source));
    case Instruction::Fence: return copyOrdering(cast<llvm::FenceInst>(source));
    default: return;
    }
  }

  template <class Number>
  void copyNumbers(llvm::ArrayRef<Number> numbers) {
    const auto list = body_.pool.list<uint32_t>(numbers.size());
    llvm::copy(numbers, list.begin());
    term_.numbers = list;
  }

private:
  void copyBlocks(auto blocks, size_t count) {
    const auto list = body_.pool.list<uint32_t>(count);
    llvm::transform(blocks, list.begin(), [](const llvm::BasicBlock *block) { return block->getNumber(); });
    term_.numbers = list;
  }

  void copyWeights(const Instruction &source, size_t count) {
    llvm::SmallVector<uint32_t, 4> weights;
    if (!source.hasMetadataOtherThanDebugLoc() || !llvm::extractBranchWeights(source, weights) ||
        weights.size() != count)
      return;
    const auto list = body_.pool.list<uint32_t>(count);
    llvm::copy(weights, list.begin());
    term_.weights = list;
  }

  void copyCall(const llvm::CallBase &call) {
    term_.subject = call.getFunctionType();
    term_.attributes = call.getAttributes();
    term_.detail = call.getCallingConv();
    term_.traits = bitIf(call.isTailCall(), Term::Tail) | bitIf(call.isMustTailCall(), Term::MustTail) |
                   bitIf(llvm::isa<llvm::FPMathOperator>(call) && call.hasAllowReassoc(), Term::Reassociates);
  }

  void copyAlloca(const llvm::AllocaInst &object) {
    if (object.isUsedWithInAlloca() || object.isSwiftError() || object.getAddressSpace() != 0)
      refuse("an inalloca, swifterror or addrspace alloca");
    term_.subject = object.getAllocatedType();
    term_.flags = llvm::Log2(object.getAlign());
  }

  void copyAccess(const auto &access) {
    term_.flags = llvm::Log2(access.getAlign()) | bitIf(access.isVolatile(), Node::Volatile);
    copyOrdering(access);
    term_.traits |= bitIf(access.hasMetadata(llvm::LLVMContext::MD_nontemporal), Term::NonTemporal);
  }

  void copyOrdering(const auto &access) {
    if constexpr (requires { access.getMergedOrdering(); })
      term_.ordering = access.getMergedOrdering();
    else
      term_.ordering = access.getOrdering();
    term_.traits = bitIf(access.getSyncScopeID() == llvm::SyncScope::SingleThread, Term::SingleThreaded);
  }

  Body &body_;
  Term &term_;
};

} // namespace

void Term::standFor(const llvm::Value &source) {
  const auto *integer = dyn_cast<llvm::ConstantInt>(&source);
  opcode = integer && type->isIntegerTy() && integer->getValue().isSignedIntN(64) ? Number : Other;
  if (isNumber())
    number = integer->getSExtValue();
  else
    value = &source;
}

const Term &Body::firstAfterPhis(uint32_t block) const {
  return **llvm::find_if(codeOf(block), [](const Term *term) { return term->opcode != Instruction::PHI; });
}

void Body::start(const llvm::Function &source) {
  function = &source;
  arguments.clear();
  code.clear();
  blocks.clear();
  entry = 0;
  pool.clear();
  for (llvm::Type *type : source.getFunctionType()->params())
    arguments.emplace_back(&pool.add(type))->opcode = Term::Argument;
}

void Body::copy(const llvm::Function &source) {
  start(source);
  blocks.resize(source.getMaxBlockNumber());
  entry = source.getEntryBlock().getNumber();
  for (const llvm::BasicBlock &block : source) {
    if (!block.getTerminator())
      throw CompileError("invalid IR: a block has no terminator");
    const auto first = static_cast<uint32_t>(code.size());
    for (const Instruction &instruction : block) {
      Term &term = pool.add(instruction.getType());
      term.block = block.getNumber();
      term.position = positionWordOf(instruction) = code.size();
      term.value = &instruction;
      code.push_back(&term);
    }
    blocks[block.getNumber()] = {{first, static_cast<uint32_t>(code.size()) - first}, &block};
  }
  for (Term *term : code)
    Copier(*this, *term).copyInstruction(*term->as<Instruction>());
}

Term &Body::termOf(const llvm::Value &value) {
  if (const auto *instruction = dyn_cast<Instruction>(&value))
    return *code[positionWordOf(*instruction)];
  if (const auto *argument = dyn_cast<llvm::Argument>(&value))
    return *arguments[argument->getArgNo()];
  Term &term = pool.add(value.getType());
  term.standFor(value);
  return term;
}

const Term &Body::instructionFor(const llvm::ConstantExpr &expression) {
  Term &term = pool.add(expression.getType());
  Copier copier(*this, term);
  copier.copyOperator(cast<llvm::Operator>(expression));
  if (term.opcode == Instruction::ShuffleVector)
    copier.copyNumbers(expression.getShuffleMask());
  return term;
}

} // namespace pleat

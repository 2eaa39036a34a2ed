#include "read/body_checker.h"

#include "ir/error.h"

#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

namespace pleat {
namespace {

using llvm::Instruction;

void require(bool holds, const char *fault) {
  if (!holds) [[unlikely]]
    rejectInvalid(fault);
}

/// The attributes that say where an argument goes.
bool arePassedAlike(llvm::AttributeSet left, llvm::AttributeSet right) {
  using llvm::Attribute;
  return llvm::all_of(
             std::array{Attribute::StructRet, Attribute::ByVal, Attribute::InReg},
             [&](Attribute::AttrKind kind) { return left.getAttribute(kind) == right.getAttribute(kind); }) &&
         (!left.hasAttribute(Attribute::ByVal) || left.getAlignment() == right.getAlignment());
}

void checkMustTail(const Body &body, const Item &call) {
  const llvm::Function &caller = *body.function;
  const Item *result = &call, *next = &body.after(call);
  if (next->opcode == Instruction::BitCast && &next->operand(0) == result) {
    result = next;
    next = &body.after(*next);
  }
  require(next->opcode == Instruction::Ret && (next->operands.empty() || &next->operand(0) == result ||
                                               next->operand(0).as<llvm::UndefValue>()),
          "a musttail call is not followed by the return of its result");
  require(call.detail == caller.getCallingConv(), "a musttail call has another convention than its caller");
  // These two conventions let the prototypes differ.
  if (call.detail == llvm::CallingConv::Tail || call.detail == llvm::CallingConv::SwiftTail ||
      call.intrinsic() != 0)
    return;
  require(call.functionType() == caller.getFunctionType(),
          "a musttail call has another type than its caller");
  for (unsigned index = 0; index < caller.arg_size(); ++index)
    require(arePassedAlike(call.attributes.getParamAttrs(index), caller.getAttributes().getParamAttrs(index)),
            "a musttail call passes an argument in another way than its caller");
}

void checkAtomic(const Body &body, const Item &access) {
  using enum llvm::AtomicOrdering;
  const llvm::AtomicOrdering ordering = access.ordering;
  const bool isLoad = access.opcode == Instruction::Load, isStore = access.opcode == Instruction::Store;
  require(isLoad    ? ordering != Release && ordering != AcquireRelease
          : isStore ? ordering != Acquire && ordering != AcquireRelease
                    : ordering != Unordered && (access.opcode != Instruction::Fence || ordering != Monotonic),
          "an atomic instruction has an ordering that it cannot have");
  if (access.opcode == Instruction::Fence)
    return;
  llvm::Type *type = isLoad ? access.type : access.operand(isStore ? 0 : 1).type;
  require(type->getScalarType()->isIntOrPtrTy() || type->isFPOrFPVectorTy(),
          "an atomic access is of an aggregate");
  const uint64_t bits = body.function->getDataLayout().getTypeSizeInBits(type).getKnownMinValue();
  require(bits >= 8 && std::has_single_bit(bits), "an atomic access is not of 2^n bytes");
  if (const auto kind = static_cast<llvm::AtomicRMWInst::BinOp>(access.detail);
      access.opcode == Instruction::AtomicRMW && kind != llvm::AtomicRMWInst::Xchg)
    require(llvm::AtomicRMWInst::isFPOperation(kind) ? type->isFPOrFPVectorTy() : type->isIntegerTy(),
            "an atomicrmw has the wrong type for its operation");
}

void checkAssembly(const Item &call, const llvm::InlineAsm &assembly) {
  require(call.functionType() == assembly.getFunctionType(), "inline assembly is called with the wrong type");
  unsigned arguments = 0, labels = 0;
  for (const llvm::InlineAsm::ConstraintInfo &constraint : assembly.ParseConstraints()) {
    labels += constraint.Type == llvm::InlineAsm::isLabel;
    if (constraint.hasArg() && constraint.isIndirect)
      require(call.operand(arguments).type->isPointerTy() && call.attributes.getParamElementType(arguments),
              "an indirect operand of inline assembly has no elementtype");
    arguments += constraint.hasArg();
  }
  require(labels == (call.opcode == Instruction::CallBr ? call.numbers.size() - 1 : 0),
          "inline assembly does not have one constraint for each label");
}

unsigned lanesOf(const llvm::Type *type) {
  const auto *vector = llvm::dyn_cast<llvm::VectorType>(type);
  return vector ? vector->getElementCount().getKnownMinValue() : 0;
}

/// The rules of single intrinsics, beyond what their signatures say.
bool obeysOwnRules(const Item &call, llvm::Intrinsic::ID id) {
  using namespace llvm::Intrinsic;
  const auto fitsAt = [](const llvm::Type *part, const llvm::Type *whole, const Item &index) {
    return part->getScalarType() == whole->getScalarType() && index.unsignedNumber() % lanesOf(part) == 0 &&
           (whole->isScalableTy() || index.unsignedNumber() < lanesOf(whole) / lanesOf(part) * lanesOf(part));
  };
  switch (id) {
  case bswap: return call.type->getScalarSizeInBits() % 16 == 0;
  case scmp:
  case ucmp:
    return call.type->getScalarSizeInBits() >= 2 && lanesOf(call.type) == lanesOf(call.operand(0).type);
  case llvm::Intrinsic::lrint:
  case llvm::Intrinsic::llrint:
  case llvm::Intrinsic::lround:
  case llvm::Intrinsic::llround: return lanesOf(call.type) == lanesOf(call.operand(0).type);
  case smul_fix:
  case smul_fix_sat:
  case sdiv_fix:
  case sdiv_fix_sat: return call.operand(2).unsignedNumber() < call.type->getScalarSizeInBits();
  case umul_fix:
  case umul_fix_sat:
  case udiv_fix:
  case udiv_fix_sat: return call.operand(2).unsignedNumber() <= call.type->getScalarSizeInBits();
  case is_fpclass: return call.operand(1).unsignedNumber() <= llvm::fcAllFlags;
  case vector_extract: return fitsAt(call.type, call.operand(0).type, call.operand(1));
  case vector_insert: return fitsAt(call.operand(1).type, call.type, call.operand(2));
  case threadlocal_address:
    return call.operand(0).as<llvm::GlobalValue>() &&
           call.operand(0).as<llvm::GlobalValue>()->isThreadLocal();
  case lifetime_start:
  case lifetime_end:
    return call.operand(0).opcode == Instruction::Alloca || call.operand(0).as<llvm::PoisonValue>();
  default: return true;
  }
}

} // namespace

void rejectInvalid(const llvm::Twine &fault) { throw CompileError(("invalid IR: " + fault).str()); }

void BodyChecker::check(const Body &body) {
  body_ = &body;
  findPredecessors();
  findDominators();
  require(predecessorsOf(body.entry).empty(), "the entry block has a predecessor");
  for (uint32_t block = 0; block < body.blocks.size(); ++block)
    if (!body.blocks[block].code.empty())
      checkBlock(block);
}

void BodyChecker::findPredecessors() {
  blocks_.assign(body_->blocks.size(), {});
  hasLandings_ = false;
  const auto forEachEdge = [&](auto visit) {
    for (const Body::Block &block : body_->blocks)
      if (!block.code.empty())
        for (const Item &terminator = *body_->code[block.code.end() - 1];
             const uint32_t to : terminator.numbers)
          visit(terminator, blocks_[to].predecessors);
  };
  forEachEdge([&](const Item &terminator, Range &list) {
    ++list.count;
    hasLandings_ |= terminator.opcode == Instruction::Invoke;
  });
  uint32_t total = 0;
  for (BlockFacts &facts : blocks_) {
    facts.predecessors.first = total;
    total += std::exchange(facts.predecessors.count, 0);
  }
  predecessors_.resize(total);
  forEachEdge([&](const Item &terminator, Range &list) {
    predecessors_[list.first + list.count++] = terminator.block;
  });
}

void BodyChecker::findDominators() {
  tree_.clear();
  blockOfVertex_.clear();
  if (!hasOneEntry_.empty())
    hasOneEntry_.clear();
  const auto enter = [&](uint32_t block, DominatorTree::Vertex parent) {
    blocks_[block].vertex = tree_.add(parent);
    blockOfVertex_.push_back(block);
    searchStack_.emplace_back(block, body_->terminatorOf(block).numbers);
  };
  enter(body_->entry, 0);
  while (!searchStack_.empty()) {
    auto &[block, successorsLeft] = searchStack_.back();
    if (successorsLeft.empty())
      searchStack_.pop_back();
    else if (const uint32_t next = successorsLeft.consume_front(); blocks_[next].vertex == unreached)
      enter(next, blocks_[block].vertex);
  }
  tree_.build([&](DominatorTree::Vertex vertex, auto visit) {
    for (const uint32_t from : predecessorsOf(blockOfVertex_[vertex]))
      if (blocks_[from].vertex != unreached)
        visit(blocks_[from].vertex);
  });
}

/// Whether the value is available at the end of the block. An invoke's result exists only past its normal
/// edge.
bool BodyChecker::reaches(const Item &definition, uint32_t block) {
  if (!dominates(definition.block, block))
    return false;
  if (definition.opcode != Instruction::Invoke)
    return true;
  const uint32_t next = definition.numbers.front();
  const auto [known, isNew] = hasOneEntry_.try_emplace(next);
  if (isNew)
    known->second = llvm::count_if(predecessorsOf(next), [&](uint32_t from) {
                      return blocks_[from].vertex != unreached && !dominates(next, from);
                    }) == 1;
  return known->second && dominates(next, block) && dominates(definition.block, next) &&
         next != definition.block;
}

void BodyChecker::checkBlock(uint32_t block) {
  static constexpr const char *undominated = "an instruction does not dominate its use";
  llvm::ArrayRef<Item *> code = body_->codeOf(block);
  for (llvm::ArrayRef<uint32_t> checked; code.front()->opcode == Instruction::PHI; code = code.drop_front()) {
    const Item &phi = *code.front();
    if (checked.empty() || phi.numbers != checked)
      checkIncomingBlocks(phi);
    checked = phi.numbers;
    for (const auto [value, from] : llvm::zip_equal(phi.operands, phi.numbers))
      if (value->isInstruction() && blocks_[from].vertex != unreached)
        require(value->opcode == Instruction::Invoke && value->block == from ? value->numbers.front() == block
                                                                             : reaches(*value, from),
                undominated);
  }
  if (hasLandings_ || code.front()->opcode == Instruction::LandingPad)
    checkLandings(*code.front());

  const bool isReached = blocks_[block].vertex != unreached;
  for (const Item *instruction : code) {
    for (const Item *operand : instruction->operands)
      if (operand->isInstruction() && isReached)
        require(operand->block == block ? operand->position < instruction->position
                                        : reaches(*operand, block),
                undominated);
    require(instruction->opcode != Instruction::LandingPad || instruction == code.front(),
            "a landingpad is not first in its block");
    checkInstruction(*instruction);
  }
}

void BodyChecker::checkIncomingBlocks(const Item &phi) {
  const llvm::ArrayRef<uint32_t> predecessors = predecessorsOf(phi.block);
  for (const uint32_t from : predecessors)
    ++blocks_[from].edgesIn;
  require(phi.numbers.size() == predecessors.size() &&
              llvm::all_of(phi.numbers, [&](uint32_t from) { return blocks_[from].edgesIn-- != 0; }),
          "a phi does not have one value for each predecessor");
}

void BodyChecker::checkLandings(const Item &first) {
  const bool isPad = first.opcode == Instruction::LandingPad;
  // The pads of funclets, which are refused, have rules of their own.
  if (first.opcode == Instruction::CleanupPad || first.opcode == Instruction::CatchSwitch)
    return;
  require(!isPad || body_->function->hasPersonalityFn(),
          "a landingpad is in a function without a personality");
  require(!isPad || first.has(Item::CleansUp) || !first.operands.empty(), "a landingpad has no clause");
  for (const uint32_t from : predecessorsOf(first.block)) {
    const Item &terminator = body_->terminatorOf(from);
    const bool unwinds = terminator.opcode == Instruction::Invoke && terminator.numbers[1] == first.block;
    require(unwinds == isPad && !(unwinds && terminator.numbers[0] == first.block),
            "a landingpad is reached without unwinding, or an invoke unwinds to none");
  }
}

inline void BodyChecker::checkInstruction(const Item &instruction) {
  switch (instruction.opcode) {
  case Instruction::PHI: rejectInvalid("a phi is not at the top of its block");
  case Instruction::Ret:
    return require(instruction.operands.empty()
                       ? body_->function->getReturnType()->isVoidTy()
                       : instruction.operand(0).type == body_->function->getReturnType(),
                   "a return has the wrong type");
  case Instruction::Switch: return checkSwitch(instruction);
  case Instruction::Resume:
    return require(body_->function->hasPersonalityFn(), "a resume is in a function without a personality");
  case Instruction::Alloca: {
    const std::scoped_lock lock(lock_);
    return require(instruction.subject->isSized(), "an alloca is of a type without a size");
  }
  case Instruction::Call:
  case Instruction::Invoke:
    if (instruction.has(Item::MustTail))
      checkMustTail(*body_, instruction);
    if (const auto *callee = instruction.callee().as<llvm::Function>(); callee && callee->isIntrinsic())
      checkIntrinsic(instruction, *callee);
    [[fallthrough]];
  case Instruction::CallBr:
    if (const auto *assembly = instruction.callee().as<llvm::InlineAsm>())
      checkAssembly(instruction, *assembly);
    return;
  default:
    if (instruction.isAtomic())
      checkAtomic(*body_, instruction);
  }
}

void BodyChecker::checkSwitch(const Item &choice) {
  cases_.clear();
  const bool isWide = choice.operand(0).type->getIntegerBitWidth() > 64;
  const auto lock = isWide ? std::unique_lock(lock_) : std::unique_lock<ContextLock>();
  // LLVM keeps each constant once, so a wide one is known by its address.
  for (const Item *value : choice.operands.drop_front())
    cases_.push_back(isWide ? std::bit_cast<intptr_t>(value->constant()) : value->number);
  std::ranges::sort(cases_);
  require(std::ranges::adjacent_find(cases_) == cases_.end(), "a switch has two cases for one value");
}

void BodyChecker::checkIntrinsic(const Item &call, const llvm::Function &callee) {
  const llvm::Intrinsic::ID id = callee.getIntrinsicID();
  if (id == llvm::Intrinsic::not_intrinsic)
    return;
  const auto [known, isNew] = immediates_.try_emplace(&callee, 0);
  if (isNew) {
    const std::scoped_lock lock(lock_);
    llvm::SmallVector<llvm::Type *, 4> overloads;
    if (!llvm::Intrinsic::getIntrinsicSignature(id, callee.getFunctionType(), overloads))
      rejectInvalid("the intrinsic " + callee.getName() + " is declared with the wrong type");
    for (unsigned index = 0; index < std::min<size_t>(callee.arg_size(), 64); ++index)
      known->second |= uint64_t{callee.hasParamAttribute(index, llvm::Attribute::ImmArg)} << index;
  }
  require(call.functionType() == callee.getFunctionType(), "an intrinsic is called with the wrong type");
  for (uint64_t rest = known->second; rest != 0; rest &= rest - 1)
    if (const Item &argument = call.operand(std::countr_zero(rest));
        !argument.isNumber() && !argument.as<llvm::ConstantInt>() && !argument.as<llvm::ConstantFP>())
      rejectInvalid("an argument of " + callee.getName() + " is not the constant that it must be");
  if (!obeysOwnRules(call, id))
    rejectInvalid("a call of " + callee.getName() + " breaks that intrinsic's rules");
}

} // namespace pleat

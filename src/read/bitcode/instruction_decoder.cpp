#include "read/bitcode/instruction_decoder.h"

#include <llvm/Bitcode/LLVMBitCodes.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Intrinsics.h>

namespace pleat::bitcode {
namespace {

using llvm::AtomicOrdering;
using llvm::Instruction;
namespace codes = llvm::bitc;

constexpr uint16_t carried(uint64_t field, unsigned bit, uint16_t flag) {
  return field >> bit & 1 ? flag : 0;
}

constexpr uint16_t fastMathFlagsOf(uint64_t field) {
  if (field == 0)
    return 0;
  const auto kept = [&](uint64_t bit, uint16_t flag) { return (field & bit) != 0 ? flag : 0; };
  return kept(codes::UnsafeAlgebra, Node::FastMath | Node::NoNaNs) | kept(codes::NoNaNs, Node::NoNaNs) |
         kept(codes::NoInfs, Node::NoInfinities) | kept(codes::NoSignedZeros, Node::NoSignedZeros) |
         kept(codes::AllowReciprocal, Node::TakesReciprocal) | kept(codes::AllowContract, Node::Contracts) |
         kept(codes::ApproxFunc, Node::Approximates) | kept(codes::AllowReassoc, Node::Reassociates);
}

/// 0 if there is no such operation.
unsigned binaryOpcodeOf(uint64_t field, const llvm::Type *type) {
  using enum Instruction::BinaryOps;
  static constexpr uint8_t onIntegers[] = {Add, Sub,  Mul,  UDiv, SDiv, URem, SRem,
                                           Shl, LShr, AShr, And,  Or,   Xor};
  static constexpr uint8_t onFloats[std::size(onIntegers)] = {FAdd, FSub, FMul, 0, FDiv, 0, FRem};
  static_assert(std::size(onIntegers) == codes::BINOP_XOR + 1);
  return field >= std::size(onIntegers) ? 0
         : type->isIntOrIntVectorTy()   ? onIntegers[field]
         : type->isFPOrFPVectorTy()     ? onFloats[field]
                                        : 0;
}

uint16_t binaryFlagsOf(unsigned opcode, uint64_t field) {
  switch (opcode) {
  case Instruction::Add:
  case Instruction::Sub:
  case Instruction::Mul:
  case Instruction::Shl:
    return carried(field, codes::OBO_NO_SIGNED_WRAP, Node::NoSignedWrap) |
           carried(field, codes::OBO_NO_UNSIGNED_WRAP, Node::NoUnsignedWrap);
  case Instruction::UDiv:
  case Instruction::SDiv:
  case Instruction::LShr:
  case Instruction::AShr: return carried(field, codes::PEO_EXACT, Node::Exact);
  case Instruction::Or: return carried(field, codes::PDI_DISJOINT, Node::Exact);
  default: return 0;
  }
}

bool suit(llvm::AttributeSet attributes, const llvm::Type *type) {
  using llvm::Attribute;
  return !attributes.hasAttributes() || llvm::all_of(attributes, [&](const Attribute &attribute) {
    switch (attribute.isStringAttribute() ? Attribute::None : attribute.getKindAsEnum()) {
    case Attribute::None:
    case Attribute::InReg:
    case Attribute::StackAlignment: return true;
    case Attribute::SExt:
    case Attribute::ZExt: return type->isIntegerTy();
    case Attribute::Alignment: return type->isPtrOrPtrVectorTy();
    default: return type->isPointerTy();
    }
  });
}

/// LLVM's reader drops those that do not suit their type, and turns a misplaced strictfp into nobuiltin.
bool keepsItsAttributes(const Item &call, const llvm::Function &caller) {
  if (call.hasAttribute(llvm::Attribute::StrictFP) && !caller.hasFnAttribute(llvm::Attribute::StrictFP))
    return false;
  if (call.attributes.isEmpty())
    return true;
  for (const auto [position, argument] : llvm::enumerate(call.arguments()))
    if (!suit(call.attributes.getParamAttrs(position), argument->type))
      return false;
  return suit(call.attributes.getRetAttrs(), call.type);
}

} // namespace

llvm::Type *InstructionDecoder::withLanesOf(llvm::Type *shape, llvm::Type *element) const {
  auto *vector = llvm::dyn_cast<llvm::VectorType>(shape);
  if (!vector)
    return element;
  const std::scoped_lock lock(values_.lock());
  return llvm::VectorType::get(element, vector);
}

inline const Item &InstructionDecoder::use(uint32_t number, llvm::Type *type) {
  Item *item = nullptr;
  if (number < values_.size()) [[likely]] {
    item = &values_[number];
  } else {
    require(type);
    Item *&awaited = awaited_[number];
    item = awaited = awaited ? awaited : &body_.pool.make<Item>(type);
  }
  require(!type || item->type == type);
  ++item->useCount;
  operands_.push_back(item);
  return *item;
}

inline const Item &InstructionDecoder::takeTyped() {
  const uint32_t number = values_.size() - fields_.take();
  return use(number, number < values_.size() ? nullptr : takeType());
}

inline const Item &InstructionDecoder::takePointer() {
  const Item &pointer = takeTyped();
  require(pointer.type->isPointerTy());
  return pointer;
}

uint32_t InstructionDecoder::takeBlock() {
  const uint64_t block = fields_.take();
  require(block < body_.blocks.size());
  return block;
}

/// The field is 1 more than the logarithm.
uint16_t InstructionDecoder::takeAlignment() {
  const uint64_t logarithm = fields_.take() - 1;
  require(logarithm <= llvm::Value::MaxAlignmentExponent);
  return logarithm;
}

AtomicOrdering InstructionDecoder::takeOrdering() {
  using enum AtomicOrdering;
  static constexpr AtomicOrdering orderings[] = {Unordered, Monotonic,      Acquire,
                                                 Release,   AcquireRelease, SequentiallyConsistent};
  const uint64_t index = fields_.take() - codes::ORDERING_UNORDERED;
  require(index < std::size(orderings));
  return orderings[index];
}

void InstructionDecoder::takeScope(Item &item) {
  item.ordering = takeOrdering();
  item.traits = fields_.take() == llvm::SyncScope::SingleThread ? Item::SingleThreaded : 0;
}

llvm::ArrayRef<uint32_t> InstructionDecoder::takeIndices() {
  const auto indices = body_.pool.list<uint32_t>(fields_.size());
  require(!indices.empty());
  for (uint32_t &index : indices) {
    require(llvm::isUInt<32>(fields_.rest.front()));
    index = fields_.take();
  }
  return indices;
}

inline Item &InstructionDecoder::add(unsigned opcode, llvm::Type *type) {
  require(block_ < body_.blocks.size() && !hasBundles_);
  Item *item = nullptr;
  if (!type->isVoidTy() && !awaited_.empty())
    if (const auto found = awaited_.find(values_.size()); found != awaited_.end()) {
      item = found->second;
      require(item->type == type);
      awaited_.erase(found);
    }
  if (!item)
    item = &body_.pool.make<Item>(type);
  if (!type->isVoidTy())
    values_.add(*item);
  const auto operands = body_.pool.list<const Item *>(operands_.size());
  for (size_t index = 0; index < operands.size(); ++index)
    operands[index] = operands_[index];
  item->operands = operands;
  item->opcode = opcode;
  item->block = block_;
  item->position = body_.code.size();
  body_.code.push_back(item);
  if (item->isTerminator()) {
    const uint32_t first = block_ == 0 ? 0 : body_.blocks[block_ - 1].code.end();
    body_.blocks[block_++].code = {first, item->position + 1 - first};
  }
  return *item;
}

void InstructionDecoder::finish() const {
  require(awaited_.empty() && block_ != 0 && block_ == body_.blocks.size());
}

void InstructionDecoder::decode(unsigned code, Fields fields) {
  using namespace codes;
  fields_ = fields;
  operands_.clear();
  switch (code) {
  case FUNC_CODE_DECLAREBLOCKS: {
    const uint64_t count = fields_.take();
    require(body_.blocks.empty() && count < bits_ / 2);
    incoming_.resize(count);
    return body_.blocks.resize(count);
  }
  case FUNC_CODE_INST_BINOP: return decodeBinary();
  case FUNC_CODE_INST_CAST: return decodeCast();
  case FUNC_CODE_INST_CMP2: return decodeComparison();
  case FUNC_CODE_INST_VSELECT: return decodeSelect();
  case FUNC_CODE_INST_GEP: return decodeAddress();
  case FUNC_CODE_INST_EXTRACTELT: return decodeLaneAccess(Instruction::ExtractElement);
  case FUNC_CODE_INST_INSERTELT: return decodeLaneAccess(Instruction::InsertElement);
  case FUNC_CODE_INST_SHUFFLEVEC: return decodeShuffle();
  case FUNC_CODE_INST_EXTRACTVAL: return decodeMemberAccess(Instruction::ExtractValue);
  case FUNC_CODE_INST_INSERTVAL: return decodeMemberAccess(Instruction::InsertValue);
  case FUNC_CODE_INST_ALLOCA: return decodeAlloca();
  case FUNC_CODE_INST_LOAD: return decodeLoadOrStore(Instruction::Load, false);
  case FUNC_CODE_INST_LOADATOMIC: return decodeLoadOrStore(Instruction::Load, true);
  case FUNC_CODE_INST_STORE: return decodeLoadOrStore(Instruction::Store, false);
  case FUNC_CODE_INST_STOREATOMIC: return decodeLoadOrStore(Instruction::Store, true);
  case FUNC_CODE_INST_CMPXCHG: return decodeCompareAndSwap();
  case FUNC_CODE_INST_ATOMICRMW: return decodeUpdate();
  case FUNC_CODE_INST_FENCE: return takeScope(add(Instruction::Fence, voidType()));
  case FUNC_CODE_INST_PHI: return decodePhi();
  case FUNC_CODE_INST_LANDINGPAD: return decodeLandingPad();
  case FUNC_CODE_INST_BR: return decodeBranch();
  case FUNC_CODE_INST_SWITCH: return decodeSwitch();
  case FUNC_CODE_INST_CALL: return decodeCall();
  case FUNC_CODE_INST_INVOKE: return decodeInvoke();
  case FUNC_CODE_INST_UNOP: {
    llvm::Type *type = takeTyped().type;
    require(fields_.take() == UNOP_FNEG && type->isFPOrFPVectorTy());
    add(Instruction::FNeg, type).setFastMath(fastMathFlagsOf(fields_.takeOptional()));
    return;
  }
  case FUNC_CODE_INST_FREEZE: add(Instruction::Freeze, takeTyped().type); return;
  case FUNC_CODE_INST_RET:
    require((fields_.empty() ? voidType() : takeTyped().type) == body_.function->getReturnType());
    add(Instruction::Ret, voidType());
    return;
  case FUNC_CODE_INST_RESUME:
    takeTyped();
    add(Instruction::Resume, voidType());
    return;
  case FUNC_CODE_INST_UNREACHABLE: add(Instruction::Unreachable, voidType()); return;
  case FUNC_CODE_OPERAND_BUNDLE: hasBundles_ = true; return;
  case FUNC_CODE_INST_INDIRECTBR: return decodeIndirectBranch();
  // The functions that take the addresses of this one's blocks need LLVM's objects for the blocks.
  case FUNC_CODE_BLOCKADDR_USERS: return require(!body_.function->empty());
  default: throw Declined();
  }
}

void InstructionDecoder::decodeBinary() {
  llvm::Type *type = take(takeTyped().type).type;
  const unsigned opcode = binaryOpcodeOf(fields_.take(), type);
  require(opcode != 0);
  Item &item = add(opcode, type);
  if (const uint64_t flags = fields_.takeOptional(); type->isIntOrIntVectorTy())
    item.flags = binaryFlagsOf(opcode, flags);
  else
    item.setFastMath(fastMathFlagsOf(flags));
}

void InstructionDecoder::decodeCast() {
  llvm::Type *from = takeTyped().type, *to = takeType();
  const auto opcode = static_cast<Instruction::CastOps>(castOpcodeOf(fields_.take()));
  require(llvm::CastInst::castIsValid(opcode, from, to));
  const uint64_t flags = fields_.takeOptional();
  Item &item = add(opcode, to);
  if (opcode == Instruction::ZExt || opcode == Instruction::UIToFP)
    item.flags = carried(flags, codes::PNNI_NON_NEG, Node::Exact);
  else if (opcode == Instruction::FPTrunc || opcode == Instruction::FPExt)
    item.setFastMath(fastMathFlagsOf(flags));
}

void InstructionDecoder::decodeComparison() {
  using llvm::CmpInst;
  llvm::Type *type = take(takeTyped().type).type;
  const uint64_t predicate = fields_.take();
  const bool isFloat = type->isFPOrFPVectorTy();
  require(isFloat ? predicate <= CmpInst::LAST_FCMP_PREDICATE
                  : type->getScalarType()->isIntOrPtrTy() && predicate >= CmpInst::FIRST_ICMP_PREDICATE &&
                        predicate <= CmpInst::LAST_ICMP_PREDICATE);
  Item &item = add(isFloat ? Instruction::FCmp : Instruction::ICmp, withLanesOf(type, bitType()));
  item.detail = predicate;
  if (isFloat)
    item.setFastMath(fastMathFlagsOf(fields_.takeOptional()));
}

void InstructionDecoder::decodeSelect() {
  llvm::Type *type = take(takeTyped().type).type, *condition = takeTyped().type;
  require(condition->isIntegerTy(1) || condition == withLanesOf(type, bitType()));
  std::ranges::rotate(operands_, operands_.end() - 1);
  add(Instruction::Select, type).setFastMath(fastMathFlagsOf(fields_.takeOptional()));
}

/// The importer checks the indices as it follows them.
void InstructionDecoder::decodeAddress() {
  const uint64_t flags = fields_.take();
  llvm::Type *indexed = takeType(), *type = takeTyped().type;
  require(type->isPtrOrPtrVectorTy());
  while (!fields_.empty()) {
    llvm::Type *index = takeTyped().type;
    require(index->isIntOrIntVectorTy());
    if (index->isVectorTy()) {
      llvm::Type *wide = withLanesOf(index, type->getScalarType());
      require(!type->isVectorTy() || type == wide);
      type = wide;
    }
  }
  Item &item = add(Instruction::GetElementPtr, type);
  item.subject = indexed;
  item.traits = carried(flags, codes::GEP_INBOUNDS, Item::InBounds | Item::NeverWraps) |
                carried(flags, codes::GEP_NUSW, Item::NeverWraps);
}

void InstructionDecoder::decodeLaneAccess(unsigned opcode) {
  llvm::Type *vector = takeTyped().type;
  if (opcode == Instruction::InsertElement)
    take(vector->getScalarType());
  require(vector->isVectorTy() && takeTyped().type->isIntegerTy());
  add(opcode, opcode == Instruction::InsertElement ? vector : vector->getScalarType());
}

void InstructionDecoder::decodeShuffle() {
  auto *vector = llvm::dyn_cast<llvm::FixedVectorType>(take(takeTyped().type).type);
  const auto *mask = takeTyped().as<llvm::Constant>();
  const std::scoped_lock lock(values_.lock());
  operands_.pop_back();
  require(vector && mask && llvm::isa<llvm::FixedVectorType>(mask->getType()) &&
          mask->getType()->isIntOrIntVectorTy(32) && !mask->containsConstantExpression() &&
          !llvm::isa<llvm::ConstantExpr>(mask));
  llvm::SmallVector<int, 16> sources;
  llvm::ShuffleVectorInst::getShuffleMask(mask, sources);
  const auto lanes = body_.pool.list<uint32_t>(sources.size());
  for (auto [lane, source] : llvm::zip_equal(lanes, sources)) {
    require(source >= llvm::PoisonMaskElem && source < 2 * int64_t{vector->getNumElements()});
    lane = source;
  }
  add(Instruction::ShuffleVector, withLanesOf(mask->getType(), vector->getElementType())).numbers = lanes;
}

void InstructionDecoder::decodeMemberAccess(unsigned opcode) {
  llvm::Type *aggregate = takeTyped().type;
  const llvm::Type *inserted = opcode == Instruction::InsertValue ? takeTyped().type : nullptr;
  const auto indices = takeIndices();
  llvm::Type *member = llvm::ExtractValueInst::getIndexedType(aggregate, indices);
  require(member && (!inserted || inserted == member));
  add(opcode, inserted ? aggregate : member).numbers = indices;
}

void InstructionDecoder::decodeAlloca() {
  llvm::Type *allocated = takeType(), *countType = takeType();
  require(use(fields_.take(), countType).type->isIntegerTy());
  // Five bits of the alignment, and this one to say that the type is explicit. Any other is rare.
  constexpr uint64_t explicitType = 1 << 6, alignmentMask = 0x1f;
  const uint64_t packed = fields_.take(), alignment = packed & alignmentMask;
  require(packed - alignment == explicitType && alignment != 0 && fields_.takeOptional() == 0);
  Item &item = add(Instruction::Alloca, values_.pointerType());
  item.subject = allocated;
  item.flags = alignment - 1;
}

void InstructionDecoder::decodeLoadOrStore(unsigned opcode, bool isAtomic) {
  takePointer();
  llvm::Type *type = opcode == Instruction::Load ? takeType() : takeTyped().type;
  require(type->isSingleValueType() || type->isAggregateType());
  std::ranges::reverse(operands_);
  Item &item = add(opcode, opcode == Instruction::Load ? type : voidType());
  item.flags = takeAlignment();
  item.flags |= takeVolatile();
  if (isAtomic)
    takeScope(item);
}

void InstructionDecoder::decodeCompareAndSwap() {
  takePointer();
  llvm::Type *type = take(takeTyped().type).type;
  require(type->isIntOrPtrTy());
  const std::scoped_lock lock(values_.lock());
  Item &item = add(Instruction::AtomicCmpXchg, llvm::StructType::get(type, bitType()));
  item.flags = takeVolatile();
  takeScope(item);
  item.ordering = llvm::getMergedAtomicOrdering(item.ordering, takeOrdering());
  fields_.skip(1); // Whether it is weak.
  item.flags |= takeAlignment();
}

void InstructionDecoder::decodeUpdate() {
  takePointer();
  Item &item = add(Instruction::AtomicRMW, takeTyped().type);
  // The two numberings agree this far.
  static_assert(int{codes::RMW_FMIN} == int{llvm::AtomicRMWInst::FMin});
  const uint64_t operation = fields_.take();
  require(operation <= codes::RMW_FMIN && item.type->isSingleValueType());
  item.detail = operation;
  item.flags = takeVolatile();
  takeScope(item);
  item.flags |= takeAlignment();
}

void InstructionDecoder::decodePhi() {
  llvm::Type *type = takeType();
  const auto blocks = body_.pool.list<uint32_t>(fields_.size() / 2);
  for (uint32_t &block : blocks) {
    const Item &value = use(values_.size() - static_cast<uint32_t>(fields_.takeSigned()), type);
    block = takeBlock();
    // LLVM's reader takes the first value for all the edges from one block.
    const Item *earlier = std::exchange(incoming_[block], &value);
    require(!earlier || earlier == &value);
  }
  for (const uint32_t block : blocks)
    incoming_[block] = nullptr;
  Item &phi = add(Instruction::PHI, type);
  phi.numbers = blocks;
  phi.setFastMath(fastMathFlagsOf(fields_.takeOptional()));
}

void InstructionDecoder::decodeLandingPad() {
  llvm::Type *type = takeType();
  const bool cleansUp = fields_.take() != 0;
  for (uint64_t clauses = fields_.take(); clauses != 0; --clauses) {
    fields_.skip(1); // Whether it is a filter or a catch, which the clause's type also tells.
    require(takeTyped().isConstant());
  }
  add(Instruction::LandingPad, type).traits = cleansUp ? Item::CleansUp : 0;
}

void InstructionDecoder::decodeBranch() {
  const auto successors = body_.pool.list<uint32_t>(fields_.size() == 1 ? 1 : 2);
  for (uint32_t &successor : successors)
    successor = takeBlock();
  if (successors.size() == 2)
    take(bitType());
  add(Instruction::Br, voidType()).numbers = successors;
}

void InstructionDecoder::decodeSwitch() {
  llvm::Type *type = take(takeType()).type;
  require(type->isIntegerTy());
  const auto successors = body_.pool.list<uint32_t>(fields_.size() / 2 + 1);
  successors.front() = takeBlock();
  for (uint32_t &successor : successors.drop_front()) {
    require(use(fields_.take(), type).isNumber());
    successor = takeBlock();
  }
  add(Instruction::Switch, voidType()).numbers = successors;
}

/// The importer finds the labels of the destinations through LLVM's blocks.
void InstructionDecoder::decodeIndirectBranch() {
  require(!body_.function->empty() && take(takeType()).type->isPointerTy());
  const auto successors = body_.pool.list<uint32_t>(fields_.size());
  for (uint32_t &successor : successors)
    successor = takeBlock();
  add(Instruction::IndirectBr, voidType()).numbers = successors;
}

void InstructionDecoder::decodeCall() {
  const llvm::AttributeList attributes = attributes_[fields_.take()];
  const uint64_t marks = fields_.take(), fastMath = marks >> codes::CALL_FMF & 1 ? fields_.take() : 0;
  require(marks >> codes::CALL_EXPLICIT_TYPE & 1);
  Item &item = decodeCallee(Instruction::Call, attributes);
  item.detail = marks >> codes::CALL_CCONV & llvm::CallingConv::MaxID;
  item.setFastMath(fastMathFlagsOf(fastMath));
  if ((marks >> codes::CALL_NOTAIL & 1) == 0)
    item.traits |= carried(marks, codes::CALL_TAIL, Item::Tail) |
                   carried(marks, codes::CALL_MUSTTAIL, Item::Tail | Item::MustTail);
  else
    item.traits |= Item::NoTail;
}

void InstructionDecoder::decodeInvoke() {
  constexpr uint64_t explicitType = 1 << 13;
  const llvm::AttributeList attributes = attributes_[fields_.take()];
  const uint64_t marks = fields_.take();
  require((marks & explicitType) != 0);
  const auto successors = body_.pool.list<uint32_t>(2);
  for (uint32_t &successor : successors)
    successor = takeBlock();
  Item &item = decodeCallee(Instruction::Invoke, attributes);
  item.detail = marks & llvm::CallingConv::MaxID;
  item.numbers = successors;
}

/// The function type, the callee and the arguments.
Item &InstructionDecoder::decodeCallee(unsigned opcode, llvm::AttributeList attributes) {
  auto *type = llvm::dyn_cast<llvm::FunctionType>(takeType());
  require(type);
  const Item &pointer = takePointer();
  const auto *callee = pointer.as<llvm::Function>();
  const auto *assembly = pointer.as<llvm::InlineAsm>();
  require(!assembly || assembly->getFunctionType() == type);
  const llvm::Intrinsic::ID id = callee ? callee->getIntrinsicID() : llvm::Intrinsic::not_intrinsic;
  // LLVM replaces the calls of an intrinsic that no longer exists.
  require(!callee || !callee->isIntrinsic() || id != llvm::Intrinsic::not_intrinsic);
  // These two make no code, so their bundles and metadata can go unread.
  if (id == llvm::Intrinsic::assume)
    hasBundles_ = false;
  if (id != llvm::Intrinsic::experimental_noalias_scope_decl)
    for (llvm::Type *parameter : type->params()) {
      require(parameter->isSingleValueType() || parameter->isAggregateType());
      take(parameter);
    }
  while (type->isVarArg() && !fields_.empty())
    takeTyped();
  std::ranges::rotate(operands_, operands_.begin() + 1);
  Item &item = add(opcode, type->getReturnType());
  item.subject = type;
  item.attributes = attributes;
  require(keepsItsAttributes(item, *body_.function));
  return item;
}

} // namespace pleat::bitcode

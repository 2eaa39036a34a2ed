// The part of FunctionImporter that handles arithmetic, memory, vectors and aggregates.
#include "import/function_importer.h"

#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/Operator.h>
#include <llvm/IR/ProfDataUtils.h>

namespace pleat {
namespace {

using llvm::cast;
using llvm::dyn_cast;
using llvm::Instruction;

/// In the order of LLVM's opcodes and predicates.
constexpr Op binaryOperations[] = {Op::Add,  Op::FAdd, Op::Sub,  Op::FSub, Op::Mul,  Op::FMul,
                                   Op::UDiv, Op::SDiv, Op::FDiv, Op::URem, Op::SRem, Op::FRem,
                                   Op::Shl,  Op::LShr, Op::AShr, Op::And,  Op::Or,   Op::Xor};
static_assert(std::size(binaryOperations) == Instruction::BinaryOpsEnd - Instruction::BinaryOpsBegin);
constexpr Op integerComparisons[] = {Op::Eq,  Op::Ne,  Op::UGt, Op::UGe, Op::ULt,
                                     Op::ULe, Op::SGt, Op::SGe, Op::SLt, Op::SLe};
constexpr Op floatComparisons[] = {Op::FOEq, Op::FOGt,     Op::FOGe,       Op::FOLt, Op::FOLe,
                                   Op::FONe, Op::FOrdered, Op::FUnordered, Op::FUEq, Op::FUGt,
                                   Op::FUGe, Op::FULt,     Op::FULe,       Op::FUNe};

constexpr uint16_t flagIf(bool condition, Node::Flag flag) { return condition ? flag : 0; }

uint16_t flagsOf(const llvm::Operator &source) {
  if (source.getRawSubclassOptionalData() == 0)
    return 0;
  if (const auto *wrapping = dyn_cast<llvm::OverflowingBinaryOperator>(&source))
    return flagIf(wrapping->hasNoSignedWrap(), Node::NoSignedWrap) |
           flagIf(wrapping->hasNoUnsignedWrap(), Node::NoUnsignedWrap);
  if (const auto *exact = dyn_cast<llvm::PossiblyExactOperator>(&source))
    return flagIf(exact->isExact(), Node::Exact);
  const llvm::Value *value = &source;
  if (const auto *disjoint = dyn_cast<llvm::PossiblyDisjointInst>(value))
    return flagIf(disjoint->isDisjoint(), Node::Exact);
  if (const auto *extension = dyn_cast<llvm::PossiblyNonNegInst>(value))
    return flagIf(extension->hasNonNeg(), Node::Exact);
  if (const auto *math = dyn_cast<llvm::FPMathOperator>(value))
    return flagIf(math->hasNoNaNs(), Node::NoNaNs);
  return 0;
}

bool isNumber(const Node &node) { return node.op == Op::Constant || node.op == Op::Data; }

} // namespace

void FunctionImporter::importInstruction(const Instruction &instruction) {
  if (hasOtherPointers_ && importWithOtherPointers(instruction))
    return;
  switch (instruction.getOpcode()) {
  case Instruction::LandingPad:
  case Instruction::PHI: return;
  case Instruction::Load: return importLoad(cast<llvm::LoadInst>(instruction));
  case Instruction::Store: return importStore(cast<llvm::StoreInst>(instruction));
  case Instruction::Call: return importCall(cast<llvm::CallInst>(instruction));
  case Instruction::ExtractValue:
  case Instruction::InsertValue: return importAggregate(instruction);
  case Instruction::Select:
  case Instruction::Freeze:
    if (instruction.getType()->isAggregateType())
      return importAggregate(instruction);
    break;
  case Instruction::Fence:
  case Instruction::AtomicCmpXchg:
  case Instruction::AtomicRMW: return importAtomic(instruction);
  case Instruction::VAArg:
  case Instruction::CleanupPad:
  case Instruction::CatchPad: refuse(llvm::Twine("instruction ") + instruction.getOpcodeName());
  default: break;
  }
  scratchWordOf(instruction) = importOperator(cast<llvm::Operator>(instruction)).index;
}

void FunctionImporter::importAggregate(const Instruction &instruction) {
  Values parts, others;
  if (const auto *choice = dyn_cast<llvm::SelectInst>(&instruction)) {
    const Value condition = valueOf(choice->getCondition());
    appendParts(choice->getTrueValue(), parts);
    appendParts(choice->getFalseValue(), others);
    for (auto [part, other] : llvm::zip_equal(parts, others))
      part = select(condition, part, other);
    return define(instruction, parts);
  }
  llvm::Type *aggregate = instruction.getOperand(0)->getType();
  // A copy of all the parts for the sake of each would take quadratic time.
  const auto *source = dyn_cast<Instruction>(instruction.getOperand(0));
  if (const unsigned first = source ? scratchWordOf(*source) : 0; first != 0) {
    if (const auto *extraction = dyn_cast<llvm::ExtractValueInst>(&instruction)) {
      const auto position =
          static_cast<unsigned>(first + types_.firstPartOf(aggregate, extraction->getIndices()));
      if (!instruction.getType()->isAggregateType()) {
        scratchWordOf(instruction) = parts_[position].index;
        return;
      }
    } else if (const auto *insertion = dyn_cast<llvm::InsertValueInst>(&instruction);
               insertion && llvm::isa<llvm::InsertValueInst>(source) && source->hasOneUse()) {
      appendParts(insertion->getInsertedValueOperand(), others);
      llvm::copy(others,
                 parts_.begin() +
                     static_cast<ptrdiff_t>(first + types_.firstPartOf(aggregate, insertion->getIndices())));
      scratchWordOf(instruction) = first;
      return;
    }
  }
  appendParts(instruction.getOperand(0), parts);
  if (const auto *extraction = dyn_cast<llvm::ExtractValueInst>(&instruction))
    return define(instruction,
                  std::span(parts).subspan(types_.firstPartOf(aggregate, extraction->getIndices()),
                                           types_.partsOf(instruction.getType()).size()));
  if (const auto *insertion = dyn_cast<llvm::InsertValueInst>(&instruction)) {
    appendParts(insertion->getInsertedValueOperand(), others);
    llvm::copy(others, parts.begin() + types_.firstPartOf(aggregate, insertion->getIndices()));
  } else {
    for (Value &part : parts)
      part = freeze(part);
  }
  define(instruction, parts);
}

Value FunctionImporter::importOperator(const llvm::Operator &source) {
  const unsigned opcode = source.getOpcode();
  const llvm::Value *value = &source;
  switch (opcode) {
  case Instruction::GetElementPtr: return importAddress(cast<llvm::GEPOperator>(source));
  case Instruction::ICmp:
  case Instruction::FCmp: return importComparison(*cast<llvm::CmpInst>(value));
  case Instruction::Select: return importSelect(*cast<llvm::SelectInst>(value));
  case Instruction::Alloca: return importAlloca(*cast<llvm::AllocaInst>(value));
  default: break;
  }

  const Type type = types_.convert(source.getType());
  const uint16_t flags = flagsOf(source);
  const Value first = valueOf(source.getOperand(0));
  if (Instruction::isBinaryOp(opcode))
    return binary(binaryOperations[opcode - Instruction::BinaryOpsBegin], type, first,
                  valueOf(source.getOperand(1)), flags);
  auto unary = [&](Op op) { return builder_.add(op, type, {first}, 0, flags); };
  switch (opcode) {
  case Instruction::Trunc:
  case Instruction::ZExt:
  case Instruction::PtrToInt:
  case Instruction::PtrToAddr:
  case Instruction::IntToPtr: return resize(first, type, Op::ZeroExtend, flags);
  case Instruction::SExt: return resize(first, type, Op::SignExtend);
  case Instruction::FPToUI: return unary(Op::FloatToUnsigned);
  case Instruction::FPToSI: return unary(Op::FloatToSigned);
  case Instruction::UIToFP:
    return builder_.add((flags & Node::Exact) != 0 ? Op::SignedToFloat : Op::UnsignedToFloat, type, {first});
  case Instruction::SIToFP: return unary(Op::SignedToFloat);
  case Instruction::FPTrunc: return unary(Op::FTruncate);
  case Instruction::FPExt: return unary(Op::FExtend);
  case Instruction::FNeg: return unary(Op::FNeg);
  case Instruction::BitCast: return typeOf(first) == type ? first : unary(Op::Bitcast);
  case Instruction::Freeze: {
    // Freezing the operands instead keeps a comparison next to the branch or select that tests it.
    const Op op = function()[first].op;
    if (!has(op, OpInfo::Compares) || !source.getOperand(0)->hasOneUse() ||
        function().attributes.hasStrictFloats)
      return freeze(first);
    return builder_.add(op, type,
                        {freeze(function().operand(first, 0)), freeze(function().operand(first, 1))});
  }
  case Instruction::ExtractElement:
  case Instruction::InsertElement: {
    const bool inserts = opcode == Instruction::InsertElement;
    const Value element = inserts ? valueOf(source.getOperand(1)) : first;
    const llvm::Value *index = source.getOperand(inserts ? 2 : 1);
    const auto *fixed = dyn_cast<llvm::ConstantInt>(index);
    if (llvm::isa<llvm::UndefValue>(index) || (fixed && fixed->uge(typeOf(first).lanes())))
      return function().undefined(type);
    if (!typeOf(first).isVector())
      return element;
    return inserts ? builder_.add(Op::InsertLane, type, {first, element, laneNumber(index)})
                   : builder_.add(Op::ExtractLane, type, {first, laneNumber(index)});
  }
  case Instruction::ShuffleVector: {
    const auto *shuffle = dyn_cast<llvm::ShuffleVectorInst>(value);
    return importShuffle(first, valueOf(source.getOperand(1)),
                         shuffle ? shuffle->getShuffleMask()
                                 : cast<llvm::ConstantExpr>(value)->getShuffleMask());
  }
  default: refuse(llvm::Twine("instruction ") + Instruction::getOpcodeName(opcode));
  }
}

Value FunctionImporter::binary(Op op, Type type, Value left, Value right, uint16_t flags) {
  if (const Node &node = function()[left]; has(node.op, OpInfo::Floating)) {
    const Node &other = function()[right];
    if (isNumber(node) ? !isNumber(other) : !has(other.op, OpInfo::Floating))
      if (const std::optional<Op> swapped = withSwappedOperands(op))
        return builder_.add(*swapped, type, {right, left}, 0, flags);
  }
  return builder_.add(op, type, {left, right}, 0, flags);
}

Op FunctionImporter::floatComparisonOf(llvm::CmpInst::Predicate predicate) {
  if (predicate < llvm::CmpInst::FCMP_OEQ || predicate > llvm::CmpInst::FCMP_UNE)
    refuse("the predicate of this comparison");
  return floatComparisons[predicate - llvm::CmpInst::FCMP_OEQ];
}

Value FunctionImporter::importComparison(const llvm::CmpInst &comparison) {
  using llvm::CmpInst;
  const Type type = types_.convert(comparison.getType());
  const CmpInst::Predicate predicate = comparison.getPredicate();
  if (predicate == CmpInst::FCMP_FALSE || predicate == CmpInst::FCMP_TRUE)
    return function().constant(type, predicate == CmpInst::FCMP_TRUE);
  const Value left = valueOf(comparison.getOperand(0));
  const Value right = valueOf(comparison.getOperand(1));
  if (CmpInst::isIntPredicate(predicate))
    return binary(integerComparisons[predicate - CmpInst::ICMP_EQ], type, left, right);
  return binary(floatComparisonOf(predicate), type, left, right,
                flagIf(comparison.hasNoNaNs(), Node::NoNaNs));
}

Value FunctionImporter::importSelect(const llvm::SelectInst &source) {
  const bool isUnpredictable = source.hasMetadata(llvm::LLVMContext::MD_unpredictable);
  int64_t bias = 0;
  if (uint64_t ifTrue = 0, ifFalse = 0;
      source.hasMetadataOtherThanDebugLoc() && llvm::extractBranchWeights(source, ifTrue, ifFalse))
    bias = ifTrue > 99 * ifFalse ? 1 : ifFalse > 99 * ifTrue ? -1 : 0;
  return builder_.add(
      Op::Select, types_.convert(source.getType()),
      {valueOf(source.getCondition()), valueOf(source.getTrueValue()), valueOf(source.getFalseValue())}, bias,
      flagsOf(cast<llvm::Operator>(source)) | flagIf(isUnpredictable, Node::Unpredictable));
}

Value FunctionImporter::importAddress(const llvm::GEPOperator &source) {
  const Type type = types_.convert(source.getType());
  uint64_t offset = 0;
  Values terms;
  for (auto step = llvm::gep_type_begin(source), end = llvm::gep_type_end(source); step != end; ++step) {
    if (llvm::StructType *structure = step.getStructTypeOrNull()) {
      const uint64_t member = cast<llvm::Constant>(step.getOperand())->getUniqueInteger().getZExtValue();
      offset += types_.layout().getStructLayout(structure)->getElementOffset(member).getFixedValue();
      continue;
    }
    const uint64_t stride = step.isVector() ? step.getSequentialElementStride(types_.layout()).getFixedValue()
                                            : types_.strideOf(step.getIndexedType());
    if (const auto *index = dyn_cast<llvm::ConstantInt>(step.getOperand());
        index && index->getBitWidth() <= 64) {
      offset += stride * index->getSExtValue();
    } else if (stride != 0) {
      const Value count = valueOf(step.getOperand());
      Value term = resize(count, typeOf(count).withElement(pointer_), Op::SignExtend);
      if (!std::has_single_bit(stride))
        term = builder_.binary(Op::Mul, term, static_cast<int64_t>(stride));
      else if (stride != 1)
        term = builder_.binary(Op::Shl, term, std::countr_zero(stride));
      terms.push_back(splat(term, type));
    }
  }

  Value address = valueOf(source.getPointerOperand());
  const Node &base = function()[address];
  if (base.op == Op::Constant)
    address = function().constant(base.type, static_cast<int64_t>(base.immediate + std::exchange(offset, 0)));
  else if (base.op == Op::Symbol || base.op == Op::StackAddress)
    address = builder_.offsetAddress(address, static_cast<int64_t>(std::exchange(offset, 0)));
  address = splat(address, type);
  for (const Value term : terms)
    address = function().isConstant(address, 0) ? term : binary(Op::Add, type, address, term);
  return offset == 0 ? address : builder_.binary(Op::Add, address, static_cast<int64_t>(offset));
}

Value FunctionImporter::importShuffle(Value left, Value right, llvm::ArrayRef<int> mask) {
  const auto sourceLanes = static_cast<int>(typeOf(left).lanes());
  const Type type = typeOf(left).withLanes(mask.size());
  auto element = [&](int lane) {
    return lane < 0 ? function().undefined(type.element())
                    : laneOf(lane < sourceLanes ? left : right, lane % sourceLanes);
  };
  if (!type.isVector() || sourceLanes == 1) {
    Values lanes;
    for (const int lane : mask)
      lanes.push_back(element(lane));
    return joinLanes(lanes);
  }
  // LLVM writes a splat as an insertion into lane 0, and a shuffle.
  if (function()[left].op == Op::InsertLane && function().isConstant(function().operand(left, 2), 0) &&
      llvm::all_of(mask, [](int lane) { return lane <= 0; }))
    return splat(function().operand(left, 1), type);
  std::vector<int32_t> &masks = function().masks;
  masks.insert(masks.end(), mask.begin(), mask.end());
  return builder_.add(Op::Shuffle, type, {left, right}, Node::pack(masks.size() - mask.size()));
}

void FunctionImporter::importLoad(const llvm::LoadInst &load) {
  if (load.isAtomic())
    return importAtomic(load);
  const uint16_t flags = flagIf(load.isVolatile(), Node::Volatile);
  const Value address = valueOf(load.getPointerOperand());
  if (!load.getType()->isAggregateType()) {
    scratchWordOf(load) =
        builder_.load(types_.convert(load.getType()), address, load.getAlign().value(), flags).index;
    return;
  }
  Values parts;
  loadParts(load.getType(), address, load.getAlign(), flags, parts);
  define(load, parts);
}

void FunctionImporter::importStore(const llvm::StoreInst &store) {
  if (store.isAtomic())
    return importAtomic(store);
  const uint16_t flags = flagIf(store.isVolatile(), Node::Volatile);
  const Value address = valueOf(store.getPointerOperand());
  const llvm::Value *value = store.getValueOperand();
  if (!value->getType()->isAggregateType()) {
    builder_.store(valueOf(value), address, store.getAlign().value(), flags);
    return;
  }
  Values parts;
  appendParts(value, parts);
  storeParts(value->getType(), parts, address, store.getAlign(), flags);
}

void FunctionImporter::loadParts(llvm::Type *type, Value address, llvm::Align alignment, uint16_t flags,
                                 Values &parts) {
  for (const TypeImporter::Part &part : types_.partsOf(type))
    parts.push_back(
        resize(builder_.load(part.stored, builder_.offsetAddress(address, static_cast<int64_t>(part.offset)),
                             llvm::commonAlignment(alignment, part.offset).value(), flags),
               part.type, Op::ZeroExtend));
}

void FunctionImporter::storeParts(llvm::Type *type, std::span<const Value> parts, Value address,
                                  llvm::Align alignment, uint16_t flags) {
  for (auto [value, part] : llvm::zip_equal(parts, types_.partsOf(type)))
    builder_.store(resize(value, part.stored, Op::ZeroExtend),
                   builder_.offsetAddress(address, static_cast<int64_t>(part.offset)),
                   llvm::commonAlignment(alignment, part.offset).value(), flags);
}

Value FunctionImporter::freeze(Value value) {
  const Node &node = function()[value];
  if (node.op == Op::Undefined)
    return function().constant(node.type, 0);
  return has(node.op, OpInfo::Floating) ? value : builder_.add(Op::Freeze, node.type, {value});
}

/// Truncates or extends an integer, if need be.
Value FunctionImporter::resize(Value value, Type type, Op extension, uint16_t flags) {
  const Node &node = function()[value];
  if (node.type == type)
    return value;
  const bool narrows = type.elementBits() < node.type.elementBits();
  if (node.op == Op::Constant && type.elementBits() <= 64)
    return function().constant(
        type, extension == Op::SignExtend ? node.immediate : static_cast<int64_t>(node.unsignedImmediate()));
  return builder_.add(narrows ? Op::Truncate : extension, type, {value}, 0, flags);
}

/// The value is a scalar, or has the type already.
Value FunctionImporter::splat(Value value, Type type) {
  const Node &node = function()[value];
  if (node.type == type)
    return value;
  if (node.op == Op::Constant || node.op == Op::Undefined)
    return function().create(node.op, type, {}, node.immediate);
  return builder_.add(Op::Splat, type, {value});
}

Value FunctionImporter::select(Value condition, Value ifTrue, Value ifFalse) {
  return builder_.add(Op::Select, typeOf(ifTrue), {condition, ifTrue, ifFalse});
}

Value FunctionImporter::laneOf(Value vector, unsigned lane) {
  const Type type = typeOf(vector);
  return type.isVector()
             ? builder_.add(Op::ExtractLane, type.element(), {vector, function().constant(i32, lane)})
             : vector;
}

Value FunctionImporter::joinLanes(std::span<const Value> lanes) {
  return lanes.size() == 1
             ? lanes.front()
             : builder_.add(Op::BuildVector, typeOf(lanes.front()).withLanes(lanes.size()), lanes);
}

Value FunctionImporter::laneNumber(const llvm::Value *index) {
  const Value lane = valueOf(index);
  return resize(lane, function().isConstant(lane) ? i32 : pointer_, Op::ZeroExtend);
}

} // namespace pleat

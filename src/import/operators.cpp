#include "import/operators.h"

namespace pleat {
namespace {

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

/// The index may be a splat.
uint64_t memberNumberOf(const Item &index, const llvm::StructType &structure, ContextLock &lock) {
  const auto *vector = index.type->isVectorTy() ? index.as<llvm::Constant>() : nullptr;
  const llvm::ConstantInt *splat = nullptr;
  if (vector) {
    const std::scoped_lock held(lock);
    splat = llvm::dyn_cast_if_present<llvm::ConstantInt>(vector->getSplatValue());
  }
  const uint64_t member = splat ? splat->getLimitedValue() : index.number;
  if ((!splat && !index.isNumber()) || member >= structure.getNumElements())
    throw CompileError("invalid IR: a getelementptr names no member of a structure");
  return member;
}

Value importComparison(Translation &in, const Item &comparison) {
  using llvm::CmpInst;
  const Type type = in.types.convert(comparison.type);
  const auto predicate = static_cast<CmpInst::Predicate>(comparison.detail);
  if (predicate == CmpInst::FCMP_FALSE || predicate == CmpInst::FCMP_TRUE)
    return in.function().constant(type, predicate == CmpInst::FCMP_TRUE);
  Value left = in.valueOf(comparison.operand(0)), right = in.valueOf(comparison.operand(1));
  if (const llvm::Type *given = comparison.operand(0).type;
      in.types.isNarrowPointer(given) && CmpInst::isSigned(predicate)) {
    left = in.resize(left, in.types.convertStored(given), Op::ZeroExtend);
    right = in.resize(right, in.typeOf(left), Op::ZeroExtend);
  }
  if (CmpInst::isIntPredicate(predicate))
    return in.canonical(integerComparisons[predicate - CmpInst::ICMP_EQ], type, left, right);
  return in.canonical(floatComparisonOf(predicate), type, left, right, flagsOf(comparison));
}

Value importSelect(Translation &in, const Item &source) {
  int64_t bias = 0;
  if (!source.weights.empty()) {
    const uint64_t ifTrue = source.weights[0], ifFalse = source.weights[1];
    bias = ifTrue > 99 * ifFalse ? 1 : ifFalse > 99 * ifTrue ? -1 : 0;
  }
  return in.add(Op::Select, in.types.convert(source.type),
                {in.valueOf(source.operand(0)), in.valueOf(source.operand(1)), in.valueOf(source.operand(2))},
                bias, flagsOf(source));
}

Value importAddress(Translation &in, const Item &source) {
  const Type type = in.types.convert(source.type);
  uint64_t offset = 0;
  Values terms;
  llvm::Type *indexed = nullptr;
  for (const Item *index : source.operands.drop_front()) {
    if (auto *structure = llvm::dyn_cast_if_present<llvm::StructType>(indexed)) {
      const uint64_t member = memberNumberOf(*index, *structure, in.lock);
      offset += in.types.layout().getStructLayout(structure)->getElementOffset(member).getFixedValue();
      indexed = structure->getElementType(member);
      continue;
    }
    if (indexed && !indexed->isArrayTy() && !indexed->isVectorTy())
      throw CompileError("invalid IR: a getelementptr has too many indices");
    const bool isLane = indexed && indexed->isVectorTy();
    indexed = indexed ? indexed->getContainedType(0) : source.subject;
    const uint64_t stride =
        isLane ? in.types.layout().getTypeStoreSize(indexed).getFixedValue() : in.types.strideOf(indexed);
    if (index->isNumber()) {
      offset += stride * index->number;
    } else if (stride != 0) {
      const Value count = in.valueOf(*index);
      Value term = in.resize(count, in.typeOf(count).withElement(in.pointer), Op::SignExtend);
      if (!std::has_single_bit(stride))
        term = in.binary(Op::Mul, term, static_cast<int64_t>(stride));
      else if (stride != 1)
        term = in.binary(Op::Shl, term, std::countr_zero(stride));
      terms.push_back(in.splat(term, type));
    }
  }

  Value address = in.valueOf(source.operand(0));
  const Node &base = in.function()[address];
  if (base.op == Op::Constant)
    address =
        in.function().constant(base.type, static_cast<int64_t>(base.immediate + std::exchange(offset, 0)));
  else if (base.op == Op::Symbol || base.op == Op::StackAddress)
    address = in.offsetAddress(address, static_cast<int64_t>(std::exchange(offset, 0)));
  address = in.splat(address, type);
  if (in.options.feedsOptimizer && !type.isVector() && !in.function().isConstant(address)) {
    const uint16_t inBounds = source.has(Item::InBounds) ? Node::InBounds : 0;
    for (const Value term : terms)
      address = in.add(Op::Add, type, {address, term}, 0, Node::Indexes | inBounds);
    return offset == 0
               ? address
               : in.add(Op::Add, type, {address, in.function().constant(type, static_cast<int64_t>(offset))},
                        0, Node::Indexes | inBounds);
  }
  for (const Value term : terms)
    address = in.function().isConstant(address, 0) ? term : in.canonical(Op::Add, type, address, term);
  return offset == 0 ? address : in.binary(Op::Add, address, static_cast<int64_t>(offset));
}

Value laneNumber(Translation &in, const Item &index) {
  const Value lane = in.valueOf(index);
  return in.resize(lane, in.function().isConstant(lane) ? i32 : in.pointer, Op::ZeroExtend);
}

/// Clears the bits that arithmetic may have left above a narrow pointer.
Value wrapPointer(Translation &in, const Item &source, Value value) {
  if (!in.types.isNarrowPointer(source.type) || source.has(Item::NeverWraps))
    return value;

  const auto mask = static_cast<int64_t>(llvm::maxUIntN(in.types.convertStored(source.type).elementBits()));
  return in.function().isConstant(value)
             ? in.function().constant(in.typeOf(value), in.function()[value].immediate & mask)
             : in.binary(Op::And, value, mask);
}

} // namespace

Op floatComparisonOf(llvm::CmpInst::Predicate predicate) {
  if (predicate < llvm::CmpInst::FCMP_OEQ || predicate > llvm::CmpInst::FCMP_UNE)
    refuse("the predicate of this comparison");
  return floatComparisons[predicate - llvm::CmpInst::FCMP_OEQ];
}

void importFieldByField(Translation &in, const Item &instruction) {
  Values fields, others;
  if (instruction.opcode == Instruction::Select) {
    const Value condition = in.valueOf(instruction.operand(0));
    in.appendFields(instruction.operand(1), fields);
    in.appendFields(instruction.operand(2), others);
    for (auto [field, other] : llvm::zip_equal(fields, others))
      field = in.select(condition, field, other);
  } else {
    in.appendFields(instruction.operand(0), fields);
    for (Value &field : fields)
      field = in.freeze(field);
  }
  in.define(instruction, fields);
}

Value importOperator(Translation &in, const Item &source) {
  const unsigned opcode = source.opcode;
  switch (opcode) {
  case Instruction::GetElementPtr: return wrapPointer(in, source, importAddress(in, source));
  case Instruction::ICmp:
  case Instruction::FCmp: return importComparison(in, source);
  case Instruction::Select: return importSelect(in, source);

  default: break;
  }

  const Type type = in.types.convert(source.type);
  const uint16_t flags = flagsOf(source);
  const Value first = in.valueOf(source.operand(0));
  if (Instruction::isBinaryOp(opcode))
    return in.canonical(binaryOperations[opcode - Instruction::BinaryOpsBegin], type, first,
                        in.valueOf(source.operand(1)), flags);
  auto unary = [&](Op op) { return in.add(op, type, {first}, 0, flags); };
  switch (opcode) {
  case Instruction::Trunc:
  case Instruction::ZExt:
  case Instruction::PtrToInt:
  case Instruction::PtrToAddr: return in.resize(first, type, Op::ZeroExtend, flags);
  case Instruction::IntToPtr: return wrapPointer(in, source, in.resize(first, type, Op::ZeroExtend, flags));
  case Instruction::SExt: return in.resize(first, type, Op::SignExtend);
  case Instruction::FPToUI: return unary(Op::FloatToUnsigned);
  case Instruction::FPToSI: return unary(Op::FloatToSigned);
  case Instruction::UIToFP:
    return in.add((flags & Node::Exact) != 0 ? Op::SignedToFloat : Op::UnsignedToFloat, type, {first});
  case Instruction::SIToFP: return unary(Op::SignedToFloat);
  case Instruction::FPTrunc: return unary(Op::FTruncate);
  case Instruction::FPExt: return unary(Op::FExtend);
  case Instruction::FNeg: return unary(Op::FNeg);
  case Instruction::BitCast: return in.typeOf(first) == type ? first : unary(Op::Bitcast);
  case Instruction::Freeze: {
    // Freezing the operands instead keeps a comparison next to the branch or select that tests it.
    const Op op = in.function()[first].op;
    if (!has(op, OpInfo::Compares) || source.operand(0).useCount != 1 ||
        in.function().attributes.hasStrictFloats)
      return in.freeze(first);
    return in.add(op, type,
                  {in.freeze(in.function().operand(first, 0)), in.freeze(in.function().operand(first, 1))});
  }
  case Instruction::ExtractElement:
  case Instruction::InsertElement: {
    const bool inserts = opcode == Instruction::InsertElement;
    const Value element = inserts ? in.valueOf(source.operand(1)) : first;
    const Item &index = source.operand(inserts ? 2 : 1);
    if (index.as<llvm::UndefValue>() ||
        (index.isNumber() && index.unsignedNumber() >= in.typeOf(first).lanes()))
      return in.function().undefined(type);
    if (!in.typeOf(first).isVector())
      return element;
    return inserts ? in.add(Op::InsertLane, type, {first, element, laneNumber(in, index)})
                   : in.add(Op::ExtractLane, type, {first, laneNumber(in, index)});
  }
  case Instruction::ShuffleVector:
    return in.shuffle(first, in.valueOf(source.operand(1)),
                      {reinterpret_cast<const int *>(source.numbers.data()), source.numbers.size()});
  default: refuse(llvm::Twine("instruction ") + source.opcodeName());
  }
}

} // namespace pleat

// The part of FunctionImporter that handles arithmetic, memory, vectors and aggregates.
#include "import/function_importer.h"

#include "ir/error.h"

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
uint64_t memberNumberOf(const Item &index, const llvm::StructType &structure) {
  const auto *vector = index.type->isVectorTy() ? index.as<llvm::Constant>() : nullptr;
  const auto *splat =
      vector ? llvm::dyn_cast_if_present<llvm::ConstantInt>(vector->getSplatValue()) : nullptr;
  const uint64_t member = splat ? splat->getLimitedValue() : index.number;
  if ((!splat && !index.isNumber()) || member >= structure.getNumElements())
    throw CompileError("invalid IR: a getelementptr names no member of a structure");
  return member;
}

bool isNumber(const Node &node) { return node.op == Op::Constant || node.op == Op::Data; }

} // namespace

void FunctionImporter::importInstruction(const Item &instruction) {
  if (hasOtherPointers_ && importWithOtherPointers(instruction))
    return;
  switch (instruction.opcode) {
  case Instruction::LandingPad:
  case Instruction::PHI: return;
  case Instruction::Load: return importLoad(instruction);
  case Instruction::Store: return importStore(instruction);
  case Instruction::Call: return importCall(instruction);
  case Instruction::ExtractValue:
  case Instruction::InsertValue: return importAggregate(instruction);
  case Instruction::Select:
  case Instruction::Freeze:
    if (instruction.type->isAggregateType())
      return importAggregate(instruction);
    break;
  case Instruction::Fence:
  case Instruction::AtomicCmpXchg:
  case Instruction::AtomicRMW: return importAtomic(instruction);
  case Instruction::VAArg:
  case Instruction::CleanupPad:
  case Instruction::CatchPad: refuse(llvm::Twine("instruction ") + instruction.opcodeName());
  default: break;
  }
  instruction.word = importOperator(instruction).index;
}

void FunctionImporter::importAggregate(const Item &instruction) {
  Values parts, others;
  const Item &source = instruction.operand(0);
  if (instruction.opcode == Instruction::Select) {
    const Value condition = valueOf(source);
    appendParts(instruction.operand(1), parts);
    appendParts(instruction.operand(2), others);
    for (auto [part, other] : llvm::zip_equal(parts, others))
      part = select(condition, part, other);
    return define(instruction, parts);
  }
  if (instruction.opcode == Instruction::Freeze) {
    appendParts(source, parts);
    for (Value &part : parts)
      part = freeze(part);
    return define(instruction, parts);
  }
  // A copy of all the parts for the sake of each would take quadratic time.
  const size_t position = types_.firstPartOf(source.type, instruction.numbers);
  if (instruction.opcode == Instruction::ExtractValue) {
    if (source.word != 0 && !instruction.type->isAggregateType()) {
      instruction.word = parts_[source.word + position].index;
      return;
    }
    appendParts(source, parts);
    return define(instruction, std::span(parts).subspan(position, types_.partsOf(instruction.type).size()));
  }
  if (source.word != 0 && source.opcode == Instruction::InsertValue && source.useCount == 1) {
    instruction.word = source.word;
  } else {
    appendParts(source, parts);
    define(instruction, parts);
  }
  appendParts(instruction.operand(1), others);
  llvm::copy(others, parts_.data() + instruction.word + position);
}

Value FunctionImporter::importOperator(const Item &source) {
  const unsigned opcode = source.opcode;
  switch (opcode) {
  case Instruction::GetElementPtr: return importAddress(source);
  case Instruction::ICmp:
  case Instruction::FCmp: return importComparison(source);
  case Instruction::Select: return importSelect(source);
  case Instruction::Alloca: return importAlloca(source);
  default: break;
  }

  const Type type = types_.convert(source.type);
  const uint16_t flags = source.flags;
  const Value first = valueOf(source.operand(0));
  if (Instruction::isBinaryOp(opcode))
    return binary(binaryOperations[opcode - Instruction::BinaryOpsBegin], type, first,
                  valueOf(source.operand(1)), flags);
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
    if (!has(op, OpInfo::Compares) || source.operand(0).useCount != 1 ||
        function().attributes.hasStrictFloats)
      return freeze(first);
    return builder_.add(op, type,
                        {freeze(function().operand(first, 0)), freeze(function().operand(first, 1))});
  }
  case Instruction::ExtractElement:
  case Instruction::InsertElement: {
    const bool inserts = opcode == Instruction::InsertElement;
    const Value element = inserts ? valueOf(source.operand(1)) : first;
    const Item &index = source.operand(inserts ? 2 : 1);
    if (index.as<llvm::UndefValue>() || (index.isNumber() && index.unsignedNumber() >= typeOf(first).lanes()))
      return function().undefined(type);
    if (!typeOf(first).isVector())
      return element;
    return inserts ? builder_.add(Op::InsertLane, type, {first, element, laneNumber(index)})
                   : builder_.add(Op::ExtractLane, type, {first, laneNumber(index)});
  }
  case Instruction::ShuffleVector:
    return importShuffle(first, valueOf(source.operand(1)),
                         {reinterpret_cast<const int *>(source.numbers.data()), source.numbers.size()});
  default: refuse(llvm::Twine("instruction ") + source.opcodeName());
  }
}

Value FunctionImporter::binary(Op op, Type type, Value left, Value right, uint16_t flags) {
  if (const Node &node = function()[left]; has(node.op, OpInfo::Blockless)) {
    const Node &other = function()[right];
    if (isNumber(node) ? !isNumber(other) : !has(other.op, OpInfo::Blockless))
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

Value FunctionImporter::importComparison(const Item &comparison) {
  using llvm::CmpInst;
  const Type type = types_.convert(comparison.type);
  const auto predicate = static_cast<CmpInst::Predicate>(comparison.detail);
  if (predicate == CmpInst::FCMP_FALSE || predicate == CmpInst::FCMP_TRUE)
    return function().constant(type, predicate == CmpInst::FCMP_TRUE);
  const Value left = valueOf(comparison.operand(0));
  const Value right = valueOf(comparison.operand(1));
  if (CmpInst::isIntPredicate(predicate))
    return binary(integerComparisons[predicate - CmpInst::ICMP_EQ], type, left, right);
  return binary(floatComparisonOf(predicate), type, left, right, comparison.flags);
}

Value FunctionImporter::importSelect(const Item &source) {
  int64_t bias = 0;
  if (!source.weights.empty()) {
    const uint64_t ifTrue = source.weights[0], ifFalse = source.weights[1];
    bias = ifTrue > 99 * ifFalse ? 1 : ifFalse > 99 * ifTrue ? -1 : 0;
  }
  return builder_.add(Op::Select, types_.convert(source.type),
                      {valueOf(source.operand(0)), valueOf(source.operand(1)), valueOf(source.operand(2))},
                      bias, source.flags);
}

Value FunctionImporter::importAddress(const Item &source) {
  const Type type = types_.convert(source.type);
  uint64_t offset = 0;
  Values terms;
  llvm::Type *indexed = nullptr;
  for (const Item *index : source.operands.drop_front()) {
    if (auto *structure = llvm::dyn_cast_if_present<llvm::StructType>(indexed)) {
      const uint64_t member = memberNumberOf(*index, *structure);
      offset += types_.layout().getStructLayout(structure)->getElementOffset(member).getFixedValue();
      indexed = structure->getElementType(member);
      continue;
    }
    if (indexed && !indexed->isArrayTy() && !indexed->isVectorTy())
      throw CompileError("invalid IR: a getelementptr has too many indices");
    const bool isLane = indexed && indexed->isVectorTy();
    indexed = indexed ? indexed->getContainedType(0) : source.subject;
    const uint64_t stride =
        isLane ? types_.layout().getTypeStoreSize(indexed).getFixedValue() : types_.strideOf(indexed);
    if (index->isNumber()) {
      offset += stride * index->number;
    } else if (stride != 0) {
      const Value count = valueOf(*index);
      Value term = resize(count, typeOf(count).withElement(pointer_), Op::SignExtend);
      if (!std::has_single_bit(stride))
        term = builder_.binary(Op::Mul, term, static_cast<int64_t>(stride));
      else if (stride != 1)
        term = builder_.binary(Op::Shl, term, std::countr_zero(stride));
      terms.push_back(splat(term, type));
    }
  }

  Value address = valueOf(source.operand(0));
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

void FunctionImporter::importLoad(const Item &load) {
  if (load.isAtomic())
    return importAtomic(load);
  const Value address = valueOf(load.operand(0));
  if (!load.type->isAggregateType()) {
    const Type type = types_.convert(load.type);
    const Value streamed =
        load.has(Item::NonTemporal) ? tryStreamingLoad(type, address, load.alignment()) : Value();
    load.word = (streamed ? streamed : builder_.add(Op::Load, type, {address}, 0, load.flags)).index;
    return;
  }
  Values parts;
  loadParts(load.type, address, load.alignment(), load.flags & Node::Volatile, parts);
  define(load, parts);
}

void FunctionImporter::importStore(const Item &store) {
  if (store.isAtomic())
    return importAtomic(store);
  const Value address = valueOf(store.operand(1));
  const Item &value = store.operand(0);
  if (store.has(Item::NonTemporal))
    return importStreamingStore(store, address);
  if (!value.type->isAggregateType()) {
    builder_.add(Op::Store, Type(), {valueOf(value), address}, 0, store.flags);
    return;
  }
  Values parts;
  appendParts(value, parts);
  storeParts(value.type, parts, address, store.alignment(), store.flags & Node::Volatile);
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
  return has(node.op, OpInfo::Blockless) ? value : builder_.add(Op::Freeze, node.type, {value});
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

Value FunctionImporter::laneNumber(const Item &index) {
  const Value lane = valueOf(index);
  return resize(lane, function().isConstant(lane) ? i32 : pointer_, Op::ZeroExtend);
}

} // namespace pleat

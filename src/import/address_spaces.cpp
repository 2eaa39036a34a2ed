// The part of FunctionImporter for targets whose pointers may be narrow, or point into a bank. Either kind is
// as wide as any other in a register, with zeros above.
#include "import/bank_accesses.h"
#include "import/function_importer.h"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Operator.h>

namespace pleat {
namespace {

using llvm::dyn_cast;

bool isInBank(const llvm::Value *pointer) { return pointer->getType()->getPointerAddressSpace() != 0; }

} // namespace

BankAccesses FunctionImporter::accesses() {
  BankAccesses::AlignedValues aligned;
  for (const llvm::Argument &argument : source_->args())
    if (argument.getType()->isPointerTy() && argument.getParamAlign())
      aligned.emplace_back(valueOf(&argument), argument.getParamAlign()->value());
  return {target_, builder_, std::move(aligned)};
}

/// Clears the bits that arithmetic may have left above a narrow pointer.
Value FunctionImporter::wrapPointer(const llvm::Value &source, Value value) {
  if (!hasOtherPointers_)
    return value;
  const auto *address = dyn_cast<llvm::GEPOperator>(&source);
  const unsigned bits = types_.convertStored(source.getType()).elementBits();
  if (bits == typeOf(value).elementBits() || (address && address->hasNoUnsignedSignedWrap()))
    return value;
  const auto mask = static_cast<int64_t>(llvm::maxUIntN(bits));
  return function().isConstant(value) ? function().constant(typeOf(value), function()[value].immediate & mask)
                                      : builder_.binary(Op::And, value, mask);
}

bool FunctionImporter::importWithOtherPointers(const llvm::Instruction &instruction) {
  const auto isNarrow = [&](const llvm::Value *value) {
    return value->getType()->isPtrOrPtrVectorTy() &&
           types_.convertStored(value->getType()) != types_.convert(value->getType());
  };
  if (instruction.isAtomic()) {
    if (llvm::any_of(instruction.operands(),
                     [&](const llvm::Value *operand) {
                       return operand->getType()->isPointerTy() && (isInBank(operand) || isNarrow(operand));
                     }) ||
        isNarrow(&instruction))
      refuse("an atomic access with a narrow pointer, or in another address space");
    return false;
  }
  if (const llvm::Value *pointer = llvm::getLoadStorePointerOperand(&instruction)) {
    const auto *store = dyn_cast<llvm::StoreInst>(&instruction);
    Values parts;
    if (store)
      appendParts(store->getValueOperand(), parts);
    const Value address = valueOf(pointer);
    BankAccesses memory = accesses();
    for (const auto [index, part] : llvm::enumerate(types_.partsOf(llvm::getLoadStoreType(&instruction)))) {
      const BankAccesses::Place place{
          builder_.offsetAddress(address, static_cast<int64_t>(part.offset)),
          llvm::commonAlignment(llvm::getLoadStoreAlignment(&instruction), part.offset).value(),
          isInBank(pointer), instruction.isVolatile() ? Node::Volatile : Node::Flag{}};
      if (store)
        memory.store(resize(parts[index], part.stored, Op::ZeroExtend), place);
      else
        parts.push_back(resize(memory.load(part.stored, place), part.type, Op::ZeroExtend));
    }
    if (!store)
      define(instruction, parts);
    return true;
  }
  if (llvm::isa<llvm::GetElementPtrInst, llvm::IntToPtrInst>(instruction)) {
    scratchWordOf(instruction) =
        wrapPointer(instruction, importOperator(llvm::cast<llvm::Operator>(instruction))).index;
    return true;
  }
  if (const auto *test = dyn_cast<llvm::ICmpInst>(&instruction);
      test && test->isSigned() && isNarrow(test->getOperand(0))) {
    const Value wide = importComparison(*test);
    const Type stored = types_.convertStored(test->getOperand(0)->getType());
    const Value left = resize(function().operand(wide, 0), stored, Op::ZeroExtend);
    const Value right = resize(function().operand(wide, 1), stored, Op::ZeroExtend);
    scratchWordOf(instruction) = builder_.compare(function()[wide].op, left, right).index;
    return true;
  }
  if (llvm::isa<llvm::VAStartInst>(instruction) && isNarrow(instruction.getOperand(0)))
    refuse("va_start with narrow pointers");
  return llvm::isa<llvm::MemIntrinsic>(instruction) &&
         importTransferInBank(llvm::cast<llvm::CallInst>(instruction));
}

bool FunctionImporter::importTransferInBank(const llvm::CallInst &call) {
  const bool fills = llvm::isa<llvm::MemSetInst>(call);
  if (!isInBank(call.getArgOperand(0)) && (fills || !isInBank(call.getArgOperand(1))))
    return false;
  const auto placeOf = [&](unsigned position) {
    return BankAccesses::Place{
        valueOf(call.getArgOperand(position)), call.getParamAlign(position).valueOrOne().value(),
        isInBank(call.getArgOperand(position)), call.isVolatile() ? Node::Volatile : Node::Flag{}};
  };
  const BankAccesses::Place to = placeOf(0), from = fills ? BankAccesses::Place{} : placeOf(1);
  const Value size = resize(valueOf(call.getArgOperand(2)), pointer_, Op::ZeroExtend);
  accesses().transfer(to, from, fills ? valueOf(call.getArgOperand(1)) : Value(), size);
  return true;
}

/// `operands` are those that the operation would have on another target.
void FunctionImporter::importLaneAccess(const llvm::CallInst &call, Op op, const Values &operands,
                                        llvm::Align alignment) {
  const bool stores = has(op, OpInfo::Stores), isIndexed = op == Op::Gather || op == Op::Scatter;
  const llvm::Value *pointer = call.getArgOperand(stores ? 1 : 0);
  const Type type = typeOf(operands[0]),
             stored = types_.convertStored(call.getArgOperand(stores ? 0 : 2)->getType());
  const unsigned addressBits = types_.convertStored(pointer->getType()).elementBits();
  BankAccesses::Lanes lanes{.value = resize(operands[0], stored, Op::ZeroExtend),
                            .mask = operands[1],
                            .base = {operands[2], alignment.value(), isInBank(pointer)},
                            .scale = stored.element().bytes(),
                            .stores = stores,
                            .addressBits = addressBits};
  if (isIndexed) {
    Values parts(operands.begin() + 2, operands.end());
    // The addresses wrap anyway, so what wrapPointer added would only hide their sum.
    if (const Value wrapped = parts[1];
        wrapped == valueOf(pointer) && function()[wrapped].op == Op::And &&
        function().isConstant(function().operand(wrapped, 1),
                              static_cast<int64_t>(llvm::maxUIntN(addressBits)))) {
      parts.clear();
      splitAddresses(function().operand(wrapped, 0), parts);
    }
    lanes.base.address = parts[0];
    lanes.indices = parts[1];
    lanes.scale = pointer->getType()->isVectorTy() ? function()[parts[2]].immediate : lanes.scale;
    lanes.isSigned = !function().isConstant(parts[3], 0);
  } else {
    lanes.base.alignment = llvm::MinAlign(alignment.value(), lanes.scale);
  }
  std::string whySlow;
  if (const Value loaded = accesses().access(lanes, whySlow))
    scratchWordOf(call) = resize(loaded, type, Op::ZeroExtend).index;
  if (!whySlow.empty() && options_.remark)
    options_.remark("in function '" + source_->getName().str() + "': a " + std::string(infoOf(op).spelling) +
                    " of " + type.name() + " goes a lane at a time, because " + whySlow);
}

} // namespace pleat

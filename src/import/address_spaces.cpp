// The part of FunctionImporter for targets whose pointers may be narrow, or point into a bank. Either kind is
// as wide as any other in a register, with zeros above.
#include "import/bank_accesses.h"
#include "import/function_importer.h"

#include <llvm/IR/Instructions.h>

namespace pleat {
namespace {

using llvm::Instruction;

bool isInBank(const Item &pointer) { return pointer.type->getPointerAddressSpace() != 0; }

} // namespace

BankAccesses FunctionImporter::accesses() {
  BankAccesses::AlignedValues aligned;
  for (const auto [index, argument] : llvm::enumerate(body_->arguments))
    if (const llvm::MaybeAlign alignment = source_->getParamAlign(index);
        alignment && argument->type->isPointerTy())
      aligned.emplace_back(valueOf(*argument), alignment->value());
  return {target_, builder_, std::move(aligned)};
}

/// Clears the bits that arithmetic may have left above a narrow pointer.
Value FunctionImporter::wrapPointer(const Item &source, Value value) {
  if (!hasOtherPointers_)
    return value;
  const unsigned bits = types_.convertStored(source.type).elementBits();
  if (bits == typeOf(value).elementBits() || source.has(Item::NeverWraps))
    return value;
  const auto mask = static_cast<int64_t>(llvm::maxUIntN(bits));
  return function().isConstant(value) ? function().constant(typeOf(value), function()[value].immediate & mask)
                                      : builder_.binary(Op::And, value, mask);
}

bool FunctionImporter::importWithOtherPointers(const Item &instruction) {
  const auto isNarrow = [&](const Item &term) {
    return term.type->isPtrOrPtrVectorTy() && types_.convertStored(term.type) != types_.convert(term.type);
  };
  if (instruction.isAtomic()) {
    if (llvm::any_of(instruction.operands,
                     [&](const Item *operand) {
                       return operand->type->isPointerTy() && (isInBank(*operand) || isNarrow(*operand));
                     }) ||
        isNarrow(instruction))
      refuse("an atomic access with a narrow pointer, or in another address space");
    return false;
  }
  switch (instruction.opcode) {
  case Instruction::Load:
  case Instruction::Store: importAccessWithOtherPointers(instruction); return true;
  case Instruction::GetElementPtr:
  case Instruction::IntToPtr:
    instruction.word = wrapPointer(instruction, importOperator(instruction)).index;
    return true;
  case Instruction::ICmp: {
    if (!llvm::CmpInst::isSigned(static_cast<llvm::CmpInst::Predicate>(instruction.detail)) ||
        !isNarrow(instruction.operand(0)))
      return false;
    const Value wide = importComparison(instruction);
    const Type stored = types_.convertStored(instruction.operand(0).type);
    const Value left = resize(function().operand(wide, 0), stored, Op::ZeroExtend);
    const Value right = resize(function().operand(wide, 1), stored, Op::ZeroExtend);
    instruction.word = builder_.compare(function()[wide].op, left, right).index;
    return true;
  }
  default: break;
  }
  switch (instruction.intrinsic()) {
  case llvm::Intrinsic::vastart:
    if (isNarrow(instruction.operand(0)))
      refuse("va_start with narrow pointers");
    return false;
  case llvm::Intrinsic::memcpy:
  case llvm::Intrinsic::memcpy_inline:
  case llvm::Intrinsic::memmove: return importTransferInBank(instruction, /*fills=*/false);
  case llvm::Intrinsic::memset:
  case llvm::Intrinsic::memset_inline: return importTransferInBank(instruction, /*fills=*/true);
  default: return false;
  }
}

void FunctionImporter::importAccessWithOtherPointers(const Item &access) {
  const bool stores = access.opcode == Instruction::Store;
  const Item &pointer = *access.operands.back();
  Values parts;
  if (stores)
    appendParts(access.operand(0), parts);
  const Value address = valueOf(pointer);
  BankAccesses memory = accesses();
  for (const auto [index, part] :
       llvm::enumerate(types_.partsOf(stores ? access.operand(0).type : access.type))) {
    const BankAccesses::Place place{builder_.offsetAddress(address, static_cast<int64_t>(part.offset)),
                                    llvm::commonAlignment(access.alignment(), part.offset).value(),
                                    isInBank(pointer),
                                    static_cast<Node::Flag>(access.flags & Node::Volatile)};
    if (stores)
      memory.store(resize(parts[index], part.stored, Op::ZeroExtend), place);
    else
      parts.push_back(resize(memory.load(part.stored, place), part.type, Op::ZeroExtend));
  }
  if (!stores)
    define(access, parts);
}

bool FunctionImporter::importTransferInBank(const Item &call, bool fills) {
  if (!isInBank(call.operand(0)) && (fills || !isInBank(call.operand(1))))
    return false;
  const auto placeOf = [&](unsigned position) {
    return BankAccesses::Place{valueOf(call.operand(position)), call.alignmentOf(position).value(),
                               isInBank(call.operand(position)),
                               call.operand(3).isNumber(0) ? Node::Flag{} : Node::Volatile};
  };
  const BankAccesses::Place to = placeOf(0), from = fills ? BankAccesses::Place{} : placeOf(1);
  const Value size = resize(valueOf(call.operand(2)), pointer_, Op::ZeroExtend);
  accesses().transfer(to, from, fills ? valueOf(call.operand(1)) : Value(), size);
  return true;
}

/// `operands` are those that the operation would have on another target.
void FunctionImporter::importLaneAccess(const Item &call, Op op, const Values &operands,
                                        llvm::Align alignment) {
  const bool stores = has(op, OpInfo::Stores), isIndexed = op == Op::Gather || op == Op::Scatter;
  const Item &pointer = call.operand(stores ? 1 : 0);
  const Type type = typeOf(operands[0]), stored = types_.convertStored(call.operand(stores ? 0 : 2).type);
  const unsigned addressBits = types_.convertStored(pointer.type).elementBits();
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
    lanes.scale = pointer.type->isVectorTy() ? function()[parts[2]].immediate : lanes.scale;
    lanes.isSigned = !function().isConstant(parts[3], 0);
  } else {
    lanes.base.alignment = llvm::MinAlign(alignment.value(), lanes.scale);
  }
  std::string whySlow;
  if (const Value loaded = accesses().access(lanes, whySlow))
    call.word = resize(loaded, type, Op::ZeroExtend).index;
  if (!whySlow.empty() && options_.remark)
    options_.remark("in function '" + source_->getName().str() + "': a " + std::string(infoOf(op).spelling) +
                    " of " + type.name() + " goes a lane at a time, because " + whySlow);
}

} // namespace pleat

#include "import/accesses.h"

#include "ir/atomic_kind.h"

#include <llvm/IR/Instructions.h>

namespace pleat {
namespace {

static_assert(static_cast<unsigned>(AtomicKind::SubSaturate) == llvm::AtomicRMWInst::LAST_BINOP &&
                  static_cast<unsigned>(AtomicKind::FAdd) == llvm::AtomicRMWInst::FAdd,
              "AtomicKind follows LLVM's order");

bool isInOtherSpace(const Item &pointer) { return pointer.type->getPointerAddressSpace() != 0; }

Access orderingOf(const Item &instruction) {
  using enum llvm::AtomicOrdering;
  Access access{.isSingleThreaded = instruction.has(Item::SingleThreaded)};
  switch (instruction.ordering) {
  case NotAtomic: break;
  case Unordered: access.ordering = Ordering::Unordered; break;
  case Monotonic: access.ordering = Ordering::Relaxed; break;
  case Acquire: access.ordering = Ordering::Acquire; break;
  case Release: access.ordering = Ordering::Release; break;
  case AcquireRelease: access.ordering = Ordering::AcquireRelease; break;
  case SequentiallyConsistent: access.ordering = Ordering::Sequential; break;
  }
  return access;
}

Access accessOf(const Translation &in, const Item &instruction, const Item &pointer) {
  Access access = instruction.isAtomic() ? orderingOf(instruction) : Access();
  access.isVolatile = (instruction.flags & Node::Volatile) != 0;
  access.isInvariant = (instruction.flags & Node::Invariant) != 0;
  access.isNonTemporal = instruction.has(Item::NonTemporal);
  access.isInOtherSpace = isInOtherSpace(pointer);
  access.aliasClass = instruction.aliasClass;
  if (!instruction.isAtomic())
    return access;
  const auto isNarrow = [&](const Item *item) { return in.types.isNarrowPointer(item->type); };
  if (access.isInOtherSpace || isNarrow(&instruction) || llvm::any_of(instruction.operands, isNarrow))
    refuse("an atomic access with a narrow pointer, or in another address space");
  // The atomic operations have their effects by nature. A Load or a Store gets them from this flag.
  access.isVolatile =
      instruction.opcode == llvm::Instruction::Load || instruction.opcode == llvm::Instruction::Store;
  access.isInvariant = access.isNonTemporal = false;
  return access;
}

bool liesInStackObject(const Function &function, Value address, Type type) {
  const Node &node = function[address];
  return node.op == Op::StackAddress && node.offset() >= 0 &&
         node.offset() + uint64_t{type.bytes()} <= function.stackObjects[StackObjectId(node.index())].size;
}

} // namespace

Value importAlloca(Translation &in, const Item &source) {
  Function &function = in.function();
  const uint64_t stride = in.types.strideOf(source.subject), alignment = source.alignment().value();
  if (!source.isStaticAlloca(in.body().entry)) {
    Value size = in.resize(in.valueOf(source.operand(0)), in.pointer, Op::ZeroExtend);
    if (function.isConstant(size))
      size = function.constant(in.pointer, static_cast<int64_t>(stride * function[size].immediate));
    else if (stride != 1)
      size = in.binary(Op::Mul, size, static_cast<int64_t>(stride));
    return in.add(Op::StackAllocate, in.pointer, {size}, 0, std::countr_zero(alignment));
  }
  if (!llvm::isUInt<32>(alignment))
    refuse("a stack object aligned to " + llvm::Twine(alignment));
  const uint64_t size = llvm::SaturatingMultiply(stride, source.operand(0).unsignedNumber());
  ObjectArrays arrays = in.types.arraysIn(source.subject);
  arrays.isCounted = !source.operand(0).isNumber(1);
  in.facts().objects.append(arrays);
  // Distinct objects have distinct addresses, so none is empty.
  return function.addressOf(
      function.stackObjects.append({std::max<uint64_t>(size, 1), static_cast<uint32_t>(alignment)}),
      in.pointer);
}

void importLoad(Translation &in, const Item &load) {
  const Value address = in.valueOf(load.operand(0));
  Access access = accessOf(in, load, load.operand(0));
  if (!load.type->isAggregateType() && !in.types.hasNarrowPointers()) {
    const Type type = in.types.convert(load.type);
    access.isDereferenceable = liesInStackObject(in.function(), address, type);
    load.word = in.addAccess(Op::Load, type, {&address, 1}, load.alignment().value(), access).index;
    return;
  }
  Values fields;
  in.loadFields(in.types.fieldsOf(load.type), address, load.alignment().value(), access, fields);
  in.define(load, fields);
}

void importStore(Translation &in, const Item &store) {
  const Value address = in.valueOf(store.operand(1));
  const Item &value = store.operand(0);
  Access access = accessOf(in, store, store.operand(1));
  if (!value.type->isAggregateType() && !in.types.hasNarrowPointers()) {
    const Value operands[] = {in.valueOf(value), address};
    access.isDereferenceable = liesInStackObject(in.function(), address, in.typeOf(operands[0]));
    in.addAccess(Op::Store, Type(), operands, store.alignment().value(), access);
    return;
  }
  Values fields;
  in.appendFields(value, fields);
  in.storeFields(in.types.fieldsOf(value.type), fields, address, store.alignment().value(), access);
}

void importAtomic(Translation &in, const Item &instruction) {
  if (instruction.opcode == llvm::Instruction::Fence) {
    in.add(Op::Fence, Type(), {}, Node::pack(orderingOf(instruction)));
    return;
  }
  const Access access = accessOf(in, instruction, instruction.operand(0));
  const uint64_t alignment = instruction.alignment().value();
  const auto operand = [&](unsigned index) { return in.valueOf(instruction.operand(index)); };
  if (instruction.opcode == llvm::Instruction::AtomicRMW) {
    const Value operands[] = {operand(1), operand(0)};
    const Type type = instruction.useCount == 0 ? Type() : in.typeOf(operands[0]);
    instruction.word =
        in.addAccess(Op::AtomicUpdate, type, operands, alignment, access, instruction.detail).index;
    return;
  }
  // It is used twice, and both uses must see the same bits.
  const Value expected = in.freeze(operand(1));
  const Value old = in.addAccess(Op::CompareAndSwap, in.typeOf(expected),
                                 std::array{operand(2), expected, operand(0)}, alignment, access);
  in.define(instruction, std::array{old, in.compare(Op::Eq, old, expected)});
}

void importTransfer(Translation &in, const Item &call, Op op, bool isInline) {
  const bool fills = op == Op::MemSet;
  const llvm::Align to = call.alignmentOf(0), from = fills ? to : call.alignmentOf(1);
  const Access access{.isVolatile = !call.operand(3).isNumber(0),
                      .isInOtherSpace = isInOtherSpace(call.operand(0)),
                      .aliasClass = call.aliasClass};
  TransferFacts facts{.isInline = isInline,
                      .isSourceInOtherSpace = !fills && isInOtherSpace(call.operand(1))};
  if (access.isInOtherSpace || facts.isSourceInOtherSpace) {
    facts.destinationAlignmentLog2 = llvm::Log2(to);
    facts.sourceAlignmentLog2 = llvm::Log2(from);
  }
  const Value operands[] = {in.valueOf(call.operand(0)), in.valueOf(call.operand(1)),
                            in.resize(in.valueOf(call.operand(2)), in.pointer, Op::ZeroExtend)};
  in.addAccess(op, Type(), operands, std::min(to, from).value(), access, facts.offset());
}

void importMaskedAccess(Translation &in, const Item &call, Op op) {
  const bool stores = has(op, OpInfo::Stores);
  const unsigned position = stores ? 1 : 0;
  const Item &lanes = call.operand(stores ? 0 : 2), &pointer = call.operand(position);
  const Type stored = in.types.convertStored(lanes.type);
  const Value value = in.resize(in.valueOf(lanes), stored, Op::ZeroExtend);
  const Value address = in.valueOf(pointer), mask = in.valueOf(call.operand(position + 1));
  Values operands{value, mask};
  if (op == Op::Gather || op == Op::Scatter) {
    in.splitAddresses(address, operands);
  } else if (stored.elementBits() % 8 != 0) {
    refuse("a masked access of " + stored.name() + ", whose lanes are not whole bytes");
  } else if (in.function().isConstant(mask, -1)) {
    op = stores ? Op::Store : Op::Load;
    operands = stores ? Values{value, address} : Values{address};
  } else {
    operands.push_back(address);
  }
  const Value result =
      in.addAccess(op, stores ? Type() : stored, operands, call.alignmentOf(position).value(),
                   {.isInOtherSpace = isInOtherSpace(pointer), .aliasClass = call.aliasClass});
  if (!stores)
    call.word = in.resize(result, in.types.convert(call.type), Op::ZeroExtend).index;
}

} // namespace pleat

// Atomic instructions, with the fences that their orderings need on the target.
#include "import/function_importer.h"

#include "ir/atomic_kind.h"

#include <llvm/IR/Instructions.h>

namespace pleat {
namespace {

using llvm::AtomicOrdering;
using llvm::AtomicRMWInst;

static_assert(static_cast<unsigned>(AtomicKind::SubSaturate) == AtomicRMWInst::LAST_BINOP &&
                  static_cast<unsigned>(AtomicKind::FAdd) == AtomicRMWInst::FAdd,
              "AtomicKind follows LLVM's order");

} // namespace

void FunctionImporter::importAtomic(const Item &instruction) {
  const bool isSingleThreaded = instruction.has(Item::SingleThreaded);
  const AtomicOrdering ordering = instruction.ordering;
  const bool isSequential = ordering == AtomicOrdering::SequentiallyConsistent && !isSingleThreaded;
  const bool needsFences = !target_.machine().ordersAccesses && !isSingleThreaded;
  if (instruction.opcode == llvm::Instruction::Fence) {
    builder_.add(needsFences || isSequential ? Op::Fence : Op::Barrier, Type(), {});
    return;
  }
  if (needsFences && instruction.opcode != llvm::Instruction::Load && llvm::isReleaseOrStronger(ordering))
    builder_.add(Op::Fence, Type(), {});
  importAtomicAccess(instruction, isSequential && !needsFences);
  if (needsFences && llvm::isAcquireOrStronger(ordering))
    builder_.add(Op::Fence, Type(), {});
}

/// A store that `mustFence` is a swap, since a later load could pass a plain one.
void FunctionImporter::importAtomicAccess(const Item &instruction, bool mustFence) {
  const uint16_t alignment = llvm::Log2(instruction.alignment());
  const auto isPlain = [&](Type type) {
    return type.bits() <= pointer_.bits() && instruction.alignment().value() >= type.bytes();
  };
  const auto as = [&](Value value, Type type) {
    return typeOf(value) == type ? value : builder_.add(Op::Bitcast, type, {value});
  };
  // A vector might be accessed in pieces.
  const auto indivisible = [](Type type) { return type.isVector() ? Type::integer(type.bits()) : type; };
  const auto update = [&](AtomicKind kind, Value value, Value address) {
    return builder_.add(Op::AtomicUpdate, instruction.useCount == 0 ? Type() : typeOf(value),
                        {value, address}, static_cast<int64_t>(kind), alignment);
  };
  const auto operand = [&](unsigned index) { return valueOf(instruction.operand(index)); };

  if (instruction.opcode == llvm::Instruction::Load) {
    const Type type = types_.convert(instruction.type);
    const Value address = operand(0);
    Value loaded = isPlain(type) ? builder_.load(indivisible(type), address, type.bytes(), Node::Volatile)
                                 : tryWideAtomicLoad(type, address, instruction.alignment());
    if (!loaded)
      loaded = builder_.add(Op::AtomicLoad, Type::integer(type.bits()), {address}, 0, alignment);
    instruction.word = as(loaded, type).index;
  } else if (instruction.opcode == llvm::Instruction::Store) {
    const Value value = operand(0), address = operand(1);
    const Type type = typeOf(value);
    if (isPlain(type) && !mustFence)
      builder_.store(as(value, indivisible(type)), address, type.bytes(), Node::Volatile);
    else
      update(AtomicKind::Swap, value, address);
  } else if (instruction.opcode == llvm::Instruction::AtomicRMW) {
    const Value value = operand(1), address = operand(0);
    instruction.word = update(static_cast<AtomicKind>(instruction.detail), value, address).index;
  } else {
    // It is used twice, and both uses must see the same bits.
    const Value expected = freeze(operand(1));
    const Value old =
        builder_.add(Op::CompareAndSwap, typeOf(expected), {operand(2), expected, operand(0)}, 0, alignment);
    define(instruction, std::array{old, builder_.compare(Op::Eq, old, expected)});
  }
}

} // namespace pleat

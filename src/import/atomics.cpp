// Atomic instructions, with the fences that their orderings need on the target.
#include "import/function_importer.h"

#include "ir/atomic_kind.h"

namespace pleat {
namespace {

using llvm::AtomicOrdering;
using llvm::AtomicRMWInst;

static_assert(static_cast<unsigned>(AtomicKind::SubSaturate) == AtomicRMWInst::LAST_BINOP &&
                  static_cast<unsigned>(AtomicKind::FAdd) == AtomicRMWInst::FAdd,
              "AtomicKind follows LLVM's order");

AtomicOrdering orderingOf(const llvm::Instruction &instruction) {
  if (const auto *load = llvm::dyn_cast<llvm::LoadInst>(&instruction))
    return load->getOrdering();
  if (const auto *store = llvm::dyn_cast<llvm::StoreInst>(&instruction))
    return store->getOrdering();
  if (const auto *update = llvm::dyn_cast<AtomicRMWInst>(&instruction))
    return update->getOrdering();
  if (const auto *fence = llvm::dyn_cast<llvm::FenceInst>(&instruction))
    return fence->getOrdering();
  return llvm::cast<llvm::AtomicCmpXchgInst>(instruction).getMergedOrdering();
}

} // namespace

void FunctionImporter::importAtomic(const llvm::Instruction &instruction) {
  const bool isSingleThreaded = llvm::getAtomicSyncScopeID(&instruction) == llvm::SyncScope::SingleThread;
  const AtomicOrdering ordering = orderingOf(instruction);
  const bool isSequential = ordering == AtomicOrdering::SequentiallyConsistent && !isSingleThreaded;
  const bool needsFences = !target_.machine().ordersAccesses && !isSingleThreaded;
  if (llvm::isa<llvm::FenceInst>(instruction)) {
    builder_.add(needsFences || isSequential ? Op::Fence : Op::Barrier, Type(), {});
    return;
  }
  if (needsFences && instruction.hasAtomicStore() && llvm::isReleaseOrStronger(ordering))
    builder_.add(Op::Fence, Type(), {});
  importAtomicAccess(instruction, isSequential && !needsFences);
  if (needsFences && llvm::isAcquireOrStronger(ordering))
    builder_.add(Op::Fence, Type(), {});
}

/// A store that `mustFence` is a swap, since a later load could pass a plain one.
void FunctionImporter::importAtomicAccess(const llvm::Instruction &instruction, bool mustFence) {
  const auto isPlain = [&](Type type, llvm::Align alignment) {
    return type.bits() <= pointer_.bits() && alignment.value() >= type.bytes();
  };
  const auto as = [&](Value value, Type type) {
    return typeOf(value) == type ? value : builder_.add(Op::Bitcast, type, {value});
  };
  // A vector might be accessed in pieces.
  const auto indivisible = [](Type type) { return type.isVector() ? Type::integer(type.bits()) : type; };
  const auto update = [&](AtomicKind kind, Value value, Value address, llvm::Align alignment) {
    return builder_.add(Op::AtomicUpdate, instruction.use_empty() ? Type() : typeOf(value), {value, address},
                        static_cast<int64_t>(kind), llvm::Log2(alignment));
  };

  if (const auto *load = llvm::dyn_cast<llvm::LoadInst>(&instruction)) {
    const Type type = types_.convert(load->getType());
    const Value address = valueOf(load->getPointerOperand());
    const Value loaded = isPlain(type, load->getAlign())
                             ? builder_.load(indivisible(type), address, type.bytes(), Node::Volatile)
                             : builder_.add(Op::AtomicLoad, Type::integer(type.bits()), {address}, 0,
                                            llvm::Log2(load->getAlign()));
    scratchWordOf(instruction) = as(loaded, type).index;
  } else if (const auto *store = llvm::dyn_cast<llvm::StoreInst>(&instruction)) {
    const Value value = valueOf(store->getValueOperand()), address = valueOf(store->getPointerOperand());
    const Type type = typeOf(value);
    if (isPlain(type, store->getAlign()) && !mustFence)
      builder_.store(as(value, indivisible(type)), address, type.bytes(), Node::Volatile);
    else
      update(AtomicKind::Swap, value, address, store->getAlign());
  } else if (const auto *source = llvm::dyn_cast<AtomicRMWInst>(&instruction)) {
    const Value value = valueOf(source->getValOperand()), address = valueOf(source->getPointerOperand());
    scratchWordOf(instruction) =
        update(static_cast<AtomicKind>(source->getOperation()), value, address, source->getAlign()).index;
  } else {
    const auto &swap = llvm::cast<llvm::AtomicCmpXchgInst>(instruction);
    // It is used twice, and both uses must see the same bits.
    const Value expected = freeze(valueOf(swap.getCompareOperand()));
    const Value old =
        builder_.add(Op::CompareAndSwap, typeOf(expected),
                     {valueOf(swap.getNewValOperand()), expected, valueOf(swap.getPointerOperand())}, 0,
                     llvm::Log2(swap.getAlign()));
    define(instruction, std::array{old, builder_.compare(Op::Eq, old, expected)});
  }
}

} // namespace pleat

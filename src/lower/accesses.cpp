// The instructions for non-temporal accesses, and for atomic loads wider than a pointer, are in
// Target::accessIntrinsics.
#include "lower/accesses.h"

#include "ir/atomic_kind.h"
#include "lower/described_intrinsics.h"
#include "target/atomics.h"
#include "target/type_shapes.h"

#include <llvm/ADT/Sequence.h>

namespace pleat {
namespace {

struct Way {
  const TargetIntrinsic *intrinsic = nullptr;
  Type type;
};

/// The widest instruction that the function can use, at this alignment, on equal pieces of the type.
Way widestWay(const Target &target, FeatureSet features, AccessIntrinsic::Kind kind, Type whole,
              uint64_t alignment) {
  const TypeShapes shapes(target, features);
  Way best;
  for (const AccessIntrinsic &entry : target.accessIntrinsics) {
    if (entry.kind != kind)
      continue;
    const TargetIntrinsic &way = target.intrinsics[entry.intrinsic];
    const Rule &rule = target.rules[way.rule];
    const auto pattern = rule.pattern.of(target.patterns);
    const Type type =
        kind == AccessIntrinsic::Kind::StreamingStore ? pattern.back().type : pattern.front().type;
    const bool isAligned = std::ranges::all_of(rule.steps.of(target.steps), [&](const Step &step) {
      return isGeneric(step.op) || target.form(step.op).alignment <= alignment;
    });
    if ((rule.features & ~features) == 0 && shapes.isLegal(type) && isAligned &&
        whole.bits() % type.bits() == 0 && whole.bits() / type.elementBits() <= Type::maxLanes &&
        type.bits() > best.type.bits())
      best = {&way, type};
  }
  return best;
}

// These three make no code if the target has no instruction for the access.

Value tryWideAtomicLoad(Lowering &code, Type type, Value address, uint64_t alignment) {
  const Way way = widestWay(code.target, code.function().attributes.features,
                            AccessIntrinsic::Kind::AtomicLoad, type, alignment);
  // If the stores go to the library, which may take a lock, so must the loads.
  const bool isLockFree = std::ranges::any_of(
      code.target.rulesFor(RuleKind::Selection, Op::CompareAndSwap, way.type),
      [&](const Rule &rule) { return (rule.features & ~code.function().attributes.features) == 0; });
  return way.type.bits() == type.bits() && isLockFree
             ? reinterpret(code, applyIntrinsic(code, *way.intrinsic, {address}), type)
             : Value();
}

Value tryStreamingLoad(Lowering &code, Type type, Value address, uint64_t alignment) {
  const Way way = widestWay(code.target, code.function().attributes.features,
                            AccessIntrinsic::Kind::StreamingLoad, type, alignment);
  if (!way.intrinsic)
    return {};
  Values pieces;
  for (uint32_t offset = 0; offset < type.bytes(); offset += way.type.bytes())
    pieces.push_back(applyIntrinsic(code, *way.intrinsic, {code.offsetAddress(address, offset)}));
  // Joining them in pairs keeps the work in proportion to the length. An odd one out is joined to itself.
  while (pieces.size() > 1) {
    const auto mask = llvm::to_vector(llvm::seq<int>(2 * static_cast<int>(code.typeOf(pieces[0]).lanes())));
    Values joined;
    for (size_t index = 0; index < pieces.size(); index += 2)
      joined.push_back(code.shuffle(pieces[index], pieces[std::min(index + 1, pieces.size() - 1)], mask));
    pieces = joined;
  }
  const auto lanes = static_cast<int>(type.bits() / way.type.elementBits());
  return reinterpret(code,
                     code.typeOf(pieces[0]).bits() == type.bits()
                         ? pieces[0]
                         : code.shuffle(pieces[0], pieces[0], llvm::to_vector(llvm::seq<int>(lanes))),
                     type);
}

bool tryStreamingStore(Lowering &code, Value value, Value address, uint64_t alignment) {
  const Type type = code.typeOf(value);
  const Way way = widestWay(code.target, code.function().attributes.features,
                            AccessIntrinsic::Kind::StreamingStore, type, alignment);
  if (!way.intrinsic)
    return false;
  const auto lanes = static_cast<int>(way.type.lanes());
  const Value whole = reinterpret(code, value, way.type.withLanes(type.bits() / way.type.elementBits()));
  for (int first = 0; first < static_cast<int>(code.typeOf(whole).lanes()); first += lanes) {
    const Value piece =
        code.typeOf(whole) == way.type
            ? whole
            : code.shuffle(whole, whole, llvm::to_vector(llvm::seq<int>(first, first + lanes)));
    applyIntrinsic(code, *way.intrinsic,
                   {code.offsetAddress(address, int64_t{first} * way.type.element().bytes()), piece});
  }
  return true;
}

/// Whether one ordinary load or store does it indivisibly.
bool isPlainAccess(const Lowering &code, Type type, uint64_t alignment) {
  return type.bits() <= code.pointer.bits() && alignment >= type.bytes() &&
         !leavesAtomicsToLibrary(code.target, code.function().attributes.features);
}

/// A vector might be accessed in pieces, and the forms that have an ordering are for integers.
Type indivisible(const Lowering &code, Type type) {
  return type.isVector() || code.target.machine().hasOrderedAccesses ? Type::integer(type.bits()) : type;
}

/// An atomic operation has its effects by nature, and needs no flag for them.
Access withoutVolatility(Access access) {
  access.isVolatile = false;
  return access;
}

void lowerAtomicLoad(Lowering &code, Value node) {
  const Node load = code.function()[node];
  const Value address = code.function().operand(node, 0);
  Value loaded = isPlainAccess(code, load.type, load.alignment())
                     ? code.addAccess(Op::Load, indivisible(code, load.type), {&address, 1},
                                      load.type.bytes(), load.access())
                     : tryWideAtomicLoad(code, load.type, address, load.alignment());
  if (!loaded)
    loaded = code.addAccess(Op::AtomicLoad, Type::integer(load.type.bits()), {&address, 1}, load.alignment(),
                            withoutVolatility(load.access()));
  code.function().replace(node, code.bitcast(loaded, load.type));
}

/// A store that `mustFence` is a swap, since a later load could pass a plain one.
void lowerAtomicStore(Lowering &code, Value node, bool mustFence) {
  const Node store = code.function()[node];
  const Value value = code.function().operand(node, 0), address = code.function().operand(node, 1);
  const Type type = code.typeOf(value);
  if (isPlainAccess(code, type, store.alignment()) && !mustFence)
    code.addAccess(Op::Store, Type(), std::array{code.bitcast(value, indivisible(code, type)), address},
                   type.bytes(), store.access());
  else
    code.addAccess(Op::AtomicUpdate, Type(), std::array{value, address}, store.alignment(),
                   withoutVolatility(store.access()),
                   static_cast<int32_t>(mustFence ? AtomicKind::Swap : AtomicKind::Store));
}

/// As much of the access's ordering as its own instructions will give.
Ordering orderingGivenTo(const Lowering &code, Value node) {
  const Node &access = code.function()[node];
  const Ordering wanted = access.access().ordering;
  const FeatureSet features = code.function().attributes.features;
  if (leavesAtomicsToLibrary(code.target, features))
    return wanted;
  const Type type = Type::integer(keyTypeOf(code.function(), node).bits());
  const bool isPlain =
      (access.op == Op::Load || access.op == Op::Store) && isPlainAccess(code, type, access.alignment());
  const auto isGiven = [&](Ordering ordering) {
    return isPlain ? selectsInOrder(code.target, features, access.op, type, ordering)
                   : updatesInOrder(code.target, features, ordering);
  };
  if (suffices(Ordering::Relaxed, wanted) || isGiven(wanted))
    return wanted;
  for (const Ordering half : {Ordering::Acquire, Ordering::Release})
    if (wanted == Ordering::AcquireRelease && isGiven(half))
      return half;
  return Ordering::Relaxed;
}

/// The orderings of the fences that go around an access. Relaxed stands for none.
struct Fences {
  Ordering before = Ordering::Relaxed, after = Ordering::Relaxed;
};

/// A sequential store ends with a full fence, which keeps later loads behind it. Where a store may be an
/// ordered form instead, it has no such fence, so a sequential load needs one before it.
Fences fencesFor(const Machine &machine, Op op, Ordering wanted, Ordering given) {
  using enum Ordering;
  if (wanted != Sequential || given == Sequential)
    return {releases(wanted) && !releases(given) ? Release : Relaxed,
            acquires(wanted) && !acquires(given) ? Acquire : Relaxed};
  if (op == Op::Load)
    return {machine.hasOrderedAccesses ? Sequential : Relaxed, Acquire};
  return {op == Op::Store ? Release : Sequential, Sequential};
}

void addFence(Lowering &code, Ordering ordering) {
  if (ordering != Ordering::Relaxed)
    code.add(Op::Fence, Type(), {}, Node::pack(Access{.ordering = ordering}));
}

} // namespace

void lowerAtomic(Lowering &code, Value node) {
  const Machine &machine = code.target.machine();
  const Op op = code.function()[node].op;
  Access access = code.function()[node].access();
  const bool isSequential = access.ordering == Ordering::Sequential && !access.isSingleThreaded;
  const bool mustOrder = !machine.ordersAccesses && !access.isSingleThreaded;
  if (op == Op::Fence) {
    if (mustOrder || isSequential)
      addFence(code, access.ordering);
    else
      code.add(Op::Barrier, Type(), {});
    return;
  }
  const Ordering given = mustOrder ? orderingGivenTo(code, node) : access.ordering;
  const Fences fences = fencesFor(machine, op, access.ordering, given);
  // The selector must look only for the ordering that the fences leave to the instruction.
  if (machine.hasOrderedAccesses) {
    access.ordering = given;
    code.function()[node].setAccess(access);
  }
  addFence(code, fences.before);
  if (op == Op::Load)
    lowerAtomicLoad(code, node);
  else if (op == Op::Store)
    lowerAtomicStore(code, node, isSequential && !mustOrder);
  else
    code.place(node);
  addFence(code, fences.after);
}

void lowerNonTemporal(Lowering &code, Value node) {
  Function &function = code.function();
  const Node access = function[node];
  if (access.op == Op::Store) {
    if (tryStreamingStore(code, function.operand(node, 0), function.operand(node, 1), access.alignment()))
      return;
  } else if (const Value loaded =
                 tryStreamingLoad(code, access.type, function.operand(node, 0), access.alignment())) {
    return function.replace(node, loaded);
  }
  code.place(node);
}

} // namespace pleat

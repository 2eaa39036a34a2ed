#include "legalize/memory/atomics.h"

#include "ir/atomic_kind.h"
#include "legalize/arithmetic/conditions.h"
#include "legalize/extensions.h"
#include "legalize/memory/accesses.h"
#include "legalize/memory/atomic_calls.h"
#include "target/atomics.h"

namespace pleat::legalize {
namespace {

BoundValue combine(AtomicKind kind, BoundValue old, BoundValue value) {
  switch (kind) {
  case AtomicKind::Store:
  case AtomicKind::Swap: return value;
  case AtomicKind::Add: return old + value;
  case AtomicKind::Sub: return old - value;
  case AtomicKind::And: return old & value;
  case AtomicKind::Nand: return ~(old & value);
  case AtomicKind::Or: return old | value;
  case AtomicKind::Xor: return old ^ value;
  case AtomicKind::SMax: return old.apply(Op::SMax, value);
  case AtomicKind::SMin: return old.apply(Op::SMin, value);
  case AtomicKind::UMax: return old.apply(Op::UMax, value);
  case AtomicKind::UMin: return old.apply(Op::UMin, value);
  case AtomicKind::FAdd: return old.apply(Op::FAdd, value);
  case AtomicKind::FSub: return old.apply(Op::FSub, value);
  case AtomicKind::FMaxNum: return old.apply(Op::FMaxNum, value);
  case AtomicKind::FMinNum: return old.apply(Op::FMinNum, value);
  case AtomicKind::FMaximum: return old.apply(Op::FMaximum, value);
  case AtomicKind::FMinimum: return old.apply(Op::FMinimum, value);
  case AtomicKind::IncrementWrapping: {
    const BoundValue next = old + 1;
    return next & old.is(Op::ULt, value).convert(Op::SignExtend, old.type());
  }
  case AtomicKind::DecrementWrapping: return (old - 1).apply(Op::UMin, value);
  case AtomicKind::SubIfPossible: return old.apply(Op::UMin, old - value);
  case AtomicKind::SubSaturate: return old.apply(Op::USubSaturate, value);
  }
  llvm_unreachable("no such kind of atomic update");
}

std::optional<Op> operationFor(AtomicKind kind) {
  switch (kind) {
  case AtomicKind::Store:
  case AtomicKind::Swap: return Op::AtomicSwap;
  case AtomicKind::Add:
  case AtomicKind::Sub: return Op::AtomicAdd;
  case AtomicKind::And: return Op::AtomicAnd;
  case AtomicKind::Or: return Op::AtomicOr;
  case AtomicKind::Xor: return Op::AtomicXor;
  case AtomicKind::SMin: return Op::AtomicSMin;
  case AtomicKind::SMax: return Op::AtomicSMax;
  case AtomicKind::UMin: return Op::AtomicUMin;
  case AtomicKind::UMax: return Op::AtomicUMax;
  default: return std::nullopt;
  }
}

bool isAligned(Type type, AccessFacts facts) { return facts.alignment() >= type.bytes(); }

/// For a compare-and-swap that stands in for a load. It writes, and it has no ordering weaker than relaxed.
AccessFacts asSwap(AccessFacts load) {
  load.descriptor.isInvariant = false;
  if (load.descriptor.ordering == Ordering::Unordered)
    load.descriptor.ordering = Ordering::Relaxed;
  return load;
}

/// For the load of the first guess in a compare-and-swap loop. A torn or stale guess only costs another
/// iteration, so the load need not be atomic. It is volatile so that no later pass repeats it.
AccessFacts asGuess(AccessFacts update) {
  update.descriptor.ordering = Ordering::NotAtomic;
  update.descriptor.isSingleThreaded = false;
  update.descriptor.isVolatile = true;
  return update;
}

/// The type in which a rule does a compare-and-swap of this integer: the integer itself, or a vector of
/// words. Void if there is no rule.
Type swappedAs(Legalizer &core, Type type) {
  const Type word = core.can().widestInteger();
  const Type carrier = type.bits() > word.bits() ? word.withLanes(type.bits() / word.bits()) : type;
  return core.can().hasRules(Op::CompareAndSwap, carrier) ? carrier : Type();
}

/// The narrowest integer that contains an aligned one of this type and has a compare-and-swap rule. Void if
/// there is none, or if the access is misaligned.
Type swappedWordFor(Legalizer &core, Type type, AccessFacts facts) {
  if (!isAligned(type, facts))
    return {};
  if (!swappedAs(core, type).isNone())
    return type;
  for (const Type word : core.can().integers())
    if (word.bits() > type.bits() && !swappedAs(core, word).isNone())
      return word;
  return {};
}

BoundValue compareAndSwap(Legalizer &core, BoundValue value, BoundValue expected, Value address,
                          AccessFacts facts) {
  const Type type = value.type();
  if (swappedWordFor(core, type, facts) == type) {
    if (const Value old = tryAtomicHelper(core, Op::CompareAndSwap, value, expected, address, facts))
      return core.bind(old);
    const Type carrier = swappedAs(core, type);
    const Value operands[] = {value.as(carrier), expected.as(carrier), address};
    const Value node = core.create(Op::CompareAndSwap, carrier, operands, facts.immediate(), facts.flags());
    if (!core.isSelectable(node))
      core.unsupported(node);
    return core.bind(core.place(node)).as(type);
  }
  return compareAndSwapByLibrary(core, value, expected, address, facts);
}

/// The address of the aligned word that contains a byte, and the number of that byte's first bit in the word.
std::pair<Value, Value> placeInWord(Legalizer &core, Value address, Type word) {
  const BoundValue offset = core.bind(address) & (word.bytes() - 1);
  const Value shift = resized(core, offset << 3, ZeroBits, word);
  return {core.bind(address) ^ offset, shift};
}

/// Places the operation if one rule selects it. It has no result if none is used, and a rule allows that.
Value trySingleUpdate(Legalizer &core, Op op, BoundValue value, Value address, AccessFacts facts,
                      bool isUsed) {
  for (const Type result : {isUsed ? value.type() : Type(), value.type()})
    if (const Value single =
            core.create(op, result, std::array<Value, 2>{value, address}, facts.immediate(), facts.flags());
        core.isSelectable(single))
      return core.place(single);
  return {};
}

/// Does a bitwise update on the word around a narrower integer, with an operand that leaves the rest as it
/// is.
Value tryUpdateOfWord(Legalizer &core, Op op, BoundValue value, Value address, AccessFacts facts) {
  const Type word = swappedWordFor(core, value.type(), facts);
  if ((op != Op::AtomicAnd && op != Op::AtomicOr && op != Op::AtomicXor) || word.isNone() ||
      word == value.type() || !core.can().hasRules(op, word))
    return {};
  const auto [aligned, shift] = placeInWord(core, address, word);
  const bool clears = op == Op::AtomicAnd;
  const BoundValue moved = extended(core, clears ? ~value : value, ZeroBits, word) << shift;
  const Value old =
      trySingleUpdate(core, op, clears ? ~moved : moved, aligned, facts.widenedTo(word.bytes()), true);
  return old ? resized(core, core.bind(old) >> shift, AnyBits, value.type()) : Value();
}

/// Atomically replaces the integer at the address by `update` of it, and returns the old value.
BoundValue updateInLoop(Legalizer &core, Type type, Value address, AccessFacts facts,
                        llvm::function_ref<BoundValue(BoundValue)> update) {
  Type word = swappedWordFor(core, type, facts);
  if (word.isNone())
    word = type;
  Value shift;
  if (word != type) {
    std::tie(address, shift) = placeInWord(core, address, word);
    facts = facts.widenedTo(word.bytes());
  }
  const BlockId loop = core.function.addBlock(), done = core.function.addBlock();
  const BoundValue current = core.bind(core.addParameters(loop, {word})[0]);
  Values initial;
  core.flatten(load(core, word, address, 0, asGuess(facts)), initial);
  core.builder.jump(loop, initial);

  core.builder.open(loop);
  const BoundValue old = shift ? resized(core, current >> shift, AnyBits, type) : current;
  BoundValue next = update(old);
  if (shift)
    next = current ^ (extended(core, old ^ next, ZeroBits, word) << shift);
  const BoundValue seen = compareAndSwap(core, next, current, address, facts);
  const Edge again = core.edgeTo(loop, {seen}, 0.05F);
  branch(core, seen.is(Op::Ne, current), again, core.edgeTo(done, {}, 0.95F));
  core.builder.open(done);
  return old;
}

} // namespace

Value legalizeAtomicLoad(Legalizer &core, Value node) {
  const Type type = core.typeOf(node);
  const Value address = core.operand(node, 0);
  const AccessFacts facts = AccessFacts::of(core.function[node]);
  if (swappedWordFor(core, type, facts) == type)
    return compareAndSwap(core, core.constant(type, 0), core.constant(type, 0), address, asSwap(facts));
  return loadByLibrary(core, type, address, facts);
}

Value legalizeCompareAndSwap(Legalizer &core, Value node) {
  const BoundValue value = core.operand(node, 0), expected = core.operand(node, 1),
                   address = core.operand(node, 2);
  const AccessFacts facts = AccessFacts::of(core.function[node]);
  if (const Type word = swappedWordFor(core, value.type(), facts); word.isNone() || word == value.type())
    return compareAndSwap(core, value, expected, address, facts);
  return updateInLoop(core, value.type(), address, facts,
                      [&](BoundValue old) { return old.is(Op::Eq, expected).select(value, old); });
}

Value legalizeAtomicUpdate(Legalizer &core, Value node) {
  const auto kind = static_cast<AtomicKind>(core.function[node].offset());
  const BoundValue value = core.operand(node, 0), address = core.operand(node, 1);
  const Type type = value.type(), integer = Type::integer(type.bits());
  const AccessFacts facts = AccessFacts::of(core.function[node]);
  const bool isUsed = !core.typeOf(node).isNone();
  const auto result = [&](Value old) { return isUsed ? core.bind(old).as(type) : Value(); };
  if (const std::optional<Op> op = operationFor(kind);
      op && core.can().isLegal(integer) && isAligned(type, facts) &&
      !leavesAtomicsToLibrary(core.target, core.can().features())) {
    const BoundValue operand = kind == AtomicKind::Sub ? -value : value.as(integer);
    if (const Value old = tryAtomicHelper(core, *op, operand, {}, address, facts))
      return result(old);
    if (const Value old = trySingleUpdate(core, *op, operand, address, facts, isUsed))
      return result(old);
    if (const Value old = tryUpdateOfWord(core, *op, operand, address, facts))
      return result(old);
  }
  if (const Type words = swappedAs(core, integer); words.isVector() && operationFor(kind) == Op::AtomicSwap &&
                                                   isAligned(type, facts) &&
                                                   core.can().hasRules(Op::AtomicSwap, words))
    if (const Value old = trySingleUpdate(core, Op::AtomicSwap, value.as(words), address, facts, isUsed))
      return result(old);
  if (swappedWordFor(core, integer, facts).isNone())
    if (const std::optional<Value> old = tryUpdateByLibrary(core, kind, value.as(integer), address, facts))
      return result(*old);
  const BoundValue old = updateInLoop(core, integer, address, facts, [&](BoundValue bits) {
    return combine(kind, bits.as(type), value).as(integer);
  });
  return result(old);
}

} // namespace pleat::legalize

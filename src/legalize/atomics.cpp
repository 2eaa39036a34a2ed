// Atomic accesses. Each becomes the first of these that the target has: one rule; a loop around a
// compare-and-swap of the same width, or of the word around it; a loop around libatomic's.
#include "ir/atomic_kind.h"
#include "legalize/legalizer.h"

namespace pleat::legalize {
namespace {

/// C's memory_order_seq_cst.
constexpr int64_t strongestOrdering = 5;

Term combine(AtomicKind kind, Term old, Term value) {
  switch (kind) {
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
    const Term next = old + 1;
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
  case AtomicKind::Swap: return Op::AtomicSwap;
  case AtomicKind::Add:
  case AtomicKind::Sub: return Op::AtomicAdd;
  case AtomicKind::And: return Op::AtomicAnd;
  case AtomicKind::Or: return Op::AtomicOr;
  case AtomicKind::Xor: return Op::AtomicXor;
  default: return std::nullopt;
  }
}

bool isAligned(Type type, uint16_t flags) {
  return uint64_t{1} << (flags & Node::AlignmentMask) >= type.bytes();
}

} // namespace

/// The type as which a rule swaps the integer: its own, or a vector of words. Void if there is none.
Type Legalizer::swappedAs(Type type) const {
  const Type word = can_->widestInteger();
  const Type carrier = type.bits() > word.bits() ? word.withLanes(type.bits() / word.bits()) : type;
  return can_->hasRules(Op::CompareAndSwap, carrier) ? carrier : Type();
}

/// The narrowest integer that holds an aligned one of this type and that a rule swaps. Void if there is none.
Type Legalizer::swappedWordFor(Type type, uint16_t flags) const {
  if (!isAligned(type, flags))
    return {};
  if (!swappedAs(type).isNone())
    return type;
  for (const Type word : can_->integers())
    if (word.bits() > type.bits() && !swappedAs(word).isNone())
      return word;
  return {};
}

Term Legalizer::compareAndSwap(Term value, Term expected, Value address, uint16_t flags) {
  const Type type = value.type();
  if (swappedWordFor(type, flags) == type) {
    const Type carrier = swappedAs(type);
    const Value operands[] = {value.as(carrier), expected.as(carrier), address};
    const Value node = create(Op::CompareAndSwap, carrier, operands, 0, flags);
    if (!isSelectable(node))
      unsupported(node);
    return term(builder_.place(node)).as(type);
  }
  const auto [space, spaceFlags] = temporary(2 * type.bytes());
  store(expected, space, 0, spaceFlags);
  store(value, space, type.bytes(), spaceFlags);
  const Value ordering = constant(pointer(), strongestOrdering);
  callLibrary("__atomic_compare_exchange", Type(),
              {constant(pointer(), type.bytes()), address, space, offsetAddress(space, type.bytes()),
               ordering, ordering});
  return load(type, space, 0, spaceFlags);
}

/// Replaces the integer at the address by `update` of it, and gives what it was.
Term Legalizer::updateInLoop(Type type, Value address, uint16_t flags,
                             llvm::function_ref<Term(Term)> update) {
  Type word = swappedWordFor(type, flags);
  if (word.isNone())
    word = type;
  Value shift;
  if (word != type) {
    const Term offset = term(address) & (word.bytes() - 1);
    shift = resized(offset << 3, ZeroBits, word);
    address = term(address) ^ offset;
    flags = std::countr_zero(word.bytes());
  }
  const BlockId loop = function_.addBlock(), done = function_.addBlock();
  const Term current = term(addParameters(loop, {word})[0]);
  // Only a guess, so it need not be indivisible.
  Values initial;
  flatten(load(word, address, 0, flags | Node::Volatile), initial);
  builder_.jump(loop, initial);

  builder_.open(loop);
  const Term old = shift ? resized(current >> shift, AnyBits, type) : current;
  Term next = update(old);
  if (shift)
    next = current ^ (extended(old ^ next, ZeroBits, word) << shift);
  const Term seen = compareAndSwap(next, current, address, flags);
  const Edge again = edgeTo(loop, {seen}, 0.05F);
  branch(seen.is(Op::Ne, current), again, edgeTo(done, {}, 0.95F));
  builder_.open(done);
  return old;
}

Value Legalizer::lowerAtomicLoad(Value node) {
  const Type type = typeOf(node);
  const Value address = operand(node, 0);
  const uint16_t flags = function_[node].flags;
  if (swappedWordFor(type, flags) == type)
    return compareAndSwap(constant(type, 0), constant(type, 0), address, flags);
  const auto [space, spaceFlags] = temporary(type.bytes());
  callLibrary("__atomic_load", Type(),
              {constant(pointer(), type.bytes()), address, space, constant(pointer(), strongestOrdering)});
  return load(type, space, 0, spaceFlags);
}

Value Legalizer::lowerCompareAndSwap(Value node) {
  const Term value = operand(node, 0), expected = operand(node, 1), address = operand(node, 2);
  const uint16_t flags = function_[node].flags;
  if (const Type word = swappedWordFor(value.type(), flags); word.isNone() || word == value.type())
    return compareAndSwap(value, expected, address, flags);
  return updateInLoop(value.type(), address, flags,
                      [&](Term old) { return old.is(Op::Eq, expected).select(value, old); });
}

Value Legalizer::lowerAtomicUpdate(Value node) {
  const auto kind = static_cast<AtomicKind>(function_[node].offset());
  const Term value = operand(node, 0), address = operand(node, 1);
  const Type type = value.type(), integer = Type::integer(type.bits());
  const uint16_t flags = function_[node].flags;
  const bool isUsed = !typeOf(node).isNone();
  if (const std::optional<Op> op = operationFor(kind);
      op && can_->isLegal(integer) && isAligned(type, flags)) {
    const Value operands[] = {kind == AtomicKind::Sub ? -value : value.as(integer), address};
    for (const Type result : {typeOf(node).isNone() ? Type() : integer, integer})
      if (const Value single = create(*op, result, operands, 0, flags); isSelectable(single)) {
        builder_.place(single);
        return isUsed ? term(single).as(type) : Value();
      }
  }
  const Term old = updateInLoop(integer, address, flags,
                                [&](Term bits) { return combine(kind, bits.as(type), value).as(integer); });
  return isUsed ? old.as(type) : Value();
}

} // namespace pleat::legalize

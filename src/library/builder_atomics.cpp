// FunctionBuilder's atomic operations.
#include "ir/atomic_kind.h"
#include "library/builder_state.h"

namespace pleat {

Access FunctionBuilder::State::accessFor(Ordering ordering) {
  using enum pleat::Ordering;
  static constexpr pleat::Ordering orderings[] = {Relaxed, Acquire, Release, AcquireRelease, Sequential};
  return {.ordering = entryFor(orderings, ordering)};
}

pleat::Value FunctionBuilder::State::addAtomic(Op op, IrType accessed,
                                               std::initializer_list<IrValue> operands, Ordering ordering,
                                               int32_t kind) {
  require(accessed.isScalarInteger() && accessed != i1 && accessed.bits() <= 64,
          "an atomic access takes I8, I16, I32 or I64");
  require(op != Op::Load || (ordering != Ordering::Release && ordering != Ordering::AcquireRelease),
          "a load cannot release");
  require(op != Op::Store || (ordering != Ordering::Acquire && ordering != Ordering::AcquireRelease),
          "a store cannot acquire");
  Access access = accessFor(ordering);
  access.isVolatile = op == Op::Load || op == Op::Store;
  return code().addAccess(op, op == Op::Store ? IrType() : accessed, operands, accessed.bytes(), access,
                          kind);
}

FunctionBuilder::Value FunctionBuilder::atomicLoad(Type type, Value address, Ordering ordering) {
  return state_->attempt("atomicLoad", [&] {
    return state_->addAtomic(Op::Load, State::valueType(type), {state_->known(address, i64)}, ordering);
  });
}

void FunctionBuilder::atomicStore(Value value, Value address, Ordering ordering) {
  State &state = *state_;
  state.attempt("atomicStore", [&] {
    const auto stored = state.known(value);
    return state.addAtomic(Op::Store, state.function().typeOf(stored), {stored, state.known(address, i64)},
                           ordering);
  });
}

FunctionBuilder::Value FunctionBuilder::atomicUpdate(Update operation, Value value, Value address,
                                                     Ordering ordering) {
  using enum AtomicKind;
  static constexpr AtomicKind kinds[] = {Swap, Add, Sub, And, Or, Xor, SMin, SMax, UMin, UMax};
  State &state = *state_;
  return state.attempt("atomicUpdate", [&] {
    const auto operand = state.known(value);
    return state.addAtomic(Op::AtomicUpdate, state.function().typeOf(operand),
                           {operand, state.known(address, i64)}, ordering,
                           static_cast<int32_t>(State::entryFor(kinds, operation)));
  });
}

FunctionBuilder::Value FunctionBuilder::compareAndSwap(Value expected, Value desired, Value address,
                                                       Ordering ordering) {
  State &state = *state_;
  return state.attempt("compareAndSwap", [&] {
    const auto type = state.function().typeOf(state.known(expected));
    return state.addAtomic(Op::CompareAndSwap, type,
                           {state.known(desired, type), state.known(expected), state.known(address, i64)},
                           ordering);
  });
}

void FunctionBuilder::fence(Ordering ordering) {
  state_->attempt("fence", [&] {
    State::require(ordering != Ordering::Relaxed, "a relaxed fence orders nothing");
    return state_->code().add(Op::Fence, {}, {}, Node::pack(State::accessFor(ordering)));
  });
}

} // namespace pleat

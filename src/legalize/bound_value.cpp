#include "legalize/legalizer.h"

namespace pleat::legalize {

BoundValue BoundValue::apply(Op op) const { return core_->emit(op, type(), {*this}); }

BoundValue BoundValue::apply(Op op, Value right) const { return core_->emit(op, type(), {*this, right}); }

BoundValue BoundValue::apply(Op op, int64_t right) const { return apply(op, core_->constant(type(), right)); }

BoundValue BoundValue::is(Op comparison, Value right) const {
  return core_->emit(comparison, type().withElement(i1), {*this, right});
}

BoundValue BoundValue::is(Op comparison, int64_t right) const {
  return is(comparison, core_->constant(type(), right));
}

BoundValue BoundValue::select(Value ifTrue, Value ifFalse) const {
  return core_->emit(Op::Select, core_->typeOf(ifTrue), {*this, ifTrue, ifFalse});
}

BoundValue BoundValue::convert(Op op, Type to) const {
  return to == type() ? *this : core_->emit(op, to, {*this});
}

BoundValue BoundValue::operator-() const { return core_->constant(type(), 0) - *this; }

} // namespace pleat::legalize

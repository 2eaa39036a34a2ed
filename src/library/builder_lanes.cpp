// FunctionBuilder's operations on the lanes of vectors.
#include "library/builder_state.h"

namespace pleat {

FunctionBuilder::Value FunctionBuilder::splat(Value element, unsigned lanes) {
  return state_->attempt("splat", [&] {
    const auto scalar = state_->known(element);
    const auto type = state_->function().typeOf(scalar);
    State::require(!type.isVector() && type.bits() <= 64, "a lane is a scalar of up to 64 bits");
    return state_->code().splat(scalar, State::valueType(vectorOf(Type::I8, lanes)).withElement(type));
  });
}

FunctionBuilder::Value FunctionBuilder::extractLane(Value vector, unsigned lane) {
  return state_->attempt("extractLane",
                         [&] { return state_->code().laneOf(state_->withLane(vector, lane), lane); });
}

FunctionBuilder::Value FunctionBuilder::insertLane(Value vector, Value element, unsigned lane) {
  State &state = *state_;
  return state.attempt("insertLane", [&] {
    const auto whole = state.withLane(vector, lane);
    const auto type = state.function().typeOf(whole);
    return state.code().add(
        Op::InsertLane, type,
        {whole, state.known(element, type.element()), state.function().constant(i32, lane)});
  });
}

FunctionBuilder::Value FunctionBuilder::shuffle(Value left, Value right, const std::vector<unsigned> &lanes) {
  State &state = *state_;
  return state.attempt("shuffle", [&] {
    State::valueType(vectorOf(Type::I8, lanes.size()));
    const auto first = state.withLane(left, std::ranges::max(lanes) / 2);
    return state.code().shuffle(first, state.known(right, state.function().typeOf(first)),
                                llvm::SmallVector<int, 16>(lanes.begin(), lanes.end()));
  });
}

FunctionBuilder::Value FunctionBuilder::reduce(Binary operation, Value vector) {
  State &state = *state_;
  return state.attempt("reduce", [&] {
    const auto whole = state.withLane(vector, 0);
    const Op op = State::operationOf(operation);
    State::require(has(op, OpInfo::Arithmetic) && has(op, OpInfo::Commutes),
                   "the operation depends on the order of the lanes");
    return state.code().add(Op::Reduce, state.function().typeOf(whole).element(), {whole},
                            static_cast<int64_t>(op));
  });
}

pleat::Value FunctionBuilder::State::withLane(Value vector, unsigned lane) {
  const IrType type = function().typeOf(known(vector));
  require(type.isVector() && lane < type.lanes(), "no such lane");
  return known(vector);
}

} // namespace pleat

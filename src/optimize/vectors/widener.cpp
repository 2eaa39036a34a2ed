#include "optimize/vectors/widener.h"

#include "ir/evaluate.h"
#include "optimize/vectors/lanewise.h"

namespace pleat::optimize {
namespace {

Value oneOfType(Composer &code, Type type) {
  return type.isFloat() ? code.floatConstant(type, llvm::APFloat::getOne(floatSemanticsOf(type)))
                        : code.function().constant(type, 1);
}

/// What leaves a total as it is. None for an operation that may take the same value again and again.
Value identityOf(Composer &code, Op op, Type type) {
  if (op == Op::FAdd)
    return code.floatConstant(type, llvm::APFloat::getZero(floatSemanticsOf(type), /*Negative=*/true));
  if (op == Op::Mul || op == Op::FMul)
    return oneOfType(code, type);
  return op == Op::Add || op == Op::Xor ? code.function().constant(type, 0) : Value();
}

} // namespace

Value Widener::lanesOf(Value value, unsigned bits) {
  const Type scalar = function_.typeOf(value);
  const Type element = bits != 0 && scalar.isInteger() && scalar != i1 ? Type::integer(bits) : scalar;
  const LoopValue *own = loop_.find(value);
  if (!own)
    return code_.splat(code_.resize(value, element, Op::SignExtend), vectorOf(element));
  const size_t position = own - loop_.values.data();
  if (!vectors_[position]) {
    const int last = static_cast<int>(lanes_) - 1;
    vectors_[position] = pickLanes(code_, earlier_[position], lanesOf(loop_.recurrences[position].next),
                                   lanes_, [&](int lane) { return last + lane; });
  }
  const Value vector = vectors_[position];
  return computeLanes(code_,
                      element.bits() < code_.typeOf(vector).elementBits() ? Op::Truncate : own->extension,
                      vectorOf(element), {vector});
}

Value Widener::both(Value mask, Value other) {
  return mask && other ? computeLanes(code_, Op::And, vectorOf(i1), {mask, other}) : mask ? mask : other;
}

Value Widener::maskOf(const ControlFlow::Predecessor &from) {
  const uint32_t block =
      llvm::find_if(loop_.blocks, [&](const auto &each) { return each.id == from.block; }) -
      loop_.blocks.begin();
  if (terminatorOf(function_, from.block) == Op::Jump)
    return maskOf(block);
  const Value holds = lanesOf(function_.operand(function_.terminator(from.block), 0));
  const Value taken =
      from.edge == firstEdgeOf(function_, from.block) ? holds : code_.binary(Op::Xor, holds, -1);
  return both(maskOf(block), taken);
}

Value Widener::maskOf(uint32_t block) {
  if (loop_.blocks[block].alwaysRuns)
    return inRange_;
  if (!masks_[block]) {
    Value any = function_.constant(vectorOf(i1), 0);
    for (const ControlFlow::Predecessor &from : loop_.bench.flow.predecessors(loop_.blocks[block].id))
      any = computeLanes(code_, Op::Or, vectorOf(i1), {any, maskOf(from)});
    masks_[block] = any;
  }
  return masks_[block];
}

Value Widener::startOfInduction(const Recurrence &counter, unsigned bits, Value first) {
  const Type type = vectorOf(Type::integer(bits));
  const Value start =
      code_.resize(loop_.valueIn(first, counter.parameter, code_), type.element(), Op::SignExtend);
  const Value steps =
      computeLanes(code_, Op::Mul, type, {code_.laneNumbers(type), lanesOf(counter.step, bits)});
  return computeLanes(code_, counter.op, type, {code_.splat(start, type), steps});
}

Values Widener::initialState(const Progress &before) {
  first_ = before.done;
  vectors_.assign(loop_.values.size(), Value());
  for (const AccessGroup &group : loop_.groups)
    if (group.shape == AccessGroup::Shape::Uniform && !loop_.accesses[group.members[0]].mayBeOverwritten)
      writeUniform(group);
  Values state;
  for (const auto [recurrence, own, carried] : llvm::zip(loop_.recurrences, loop_.values, before.carried)) {
    const Type type = vectorOf(function_.typeOf(recurrence.parameter));
    if (recurrence.kind == Recurrence::Kind::Induction) {
      if (own.neededBits != 0)
        state.push_back(startOfInduction(recurrence, own.laneBits, before.done));
    } else if (recurrence.kind == Recurrence::Kind::InOrder) {
      state.push_back(carried);
    } else {
      const Value identity = identityOf(code_, recurrence.op, type);
      state.push_back(identity ? identity : code_.splat(carried, type));
    }
  }
  return state;
}

Values Widener::writeBody(Value first, Value end, std::span<const Value> state) {
  first_ = first;
  masks_.assign(loop_.blocks.size(), Value());
  earlier_.assign(loop_.recurrences.size(), Value());
  for (const auto [recurrence, own, earlier, vector] :
       llvm::zip(loop_.recurrences, loop_.values, earlier_, vectors_))
    if (own.neededBits != 0) {
      earlier = std::exchange(state, state.subspan(1)).front();
      vector = recurrence.kind == Recurrence::Kind::Previous ? Value() : earlier;
    }
  if (end) {
    const Type numbers = vectorOf(
        Type::integer(lanes_ <= UINT8_MAX ? loop_.narrowestBits : std::max(loop_.narrowestBits, 16U)));
    const Value count = code_.binary(Op::UMin, code_.binary(Op::Sub, end, first), lanes_);
    inRange_ = computeLanes(code_, Op::ULt, vectorOf(i1),
                            {code_.laneNumbers(numbers),
                             code_.splat(code_.resize(count, numbers.element(), Op::ZeroExtend), numbers)});
  }
  for (size_t position = loop_.recurrences.size(); position < loop_.values.size(); ++position) {
    const LoopValue &own = loop_.values[position];
    code_.setLocation(function_[own.value].location);
    if (own.access != LoopValue::none) {
      if (const AccessGroup &group = loop_.groups[loop_.accesses[own.access].group];
          group.position == position)
        writeGroup(group);
    } else if (own.neededBits != 0 && (own.recurrence == LoopValue::none ||
                                       loop_.recurrences[own.recurrence].kind != Recurrence::Kind::InOrder)) {
      vectors_[position] = function_[own.value].op == Op::Parameter ? merge(own) : widen(own);
    }
  }
  code_.setLocation(function_[function_.terminator(loop_.shape.latch.block)].location);
  Values next;
  for (const auto [recurrence, earlier] : llvm::zip_equal(loop_.recurrences, earlier_))
    if (earlier)
      next.push_back(nextOf(recurrence, earlier));
  return next;
}

Value Widener::merge(const LoopValue &parameter) {
  Value merged;
  for (const auto &[from, argument] : loop_.incomingOf(parameter.value)) {
    const Value lanes = lanesOf(argument, parameter.laneBits);
    const Value mask = merged ? maskOf(from) : Value();
    merged = mask ? computeLanes(code_, Op::Select, code_.typeOf(lanes), {mask, lanes, merged}) : lanes;
  }
  return merged;
}

Value Widener::widen(const LoopValue &own) {
  const Node node = function_[own.value];
  const Type type = vectorOf(node.type.isInteger() ? Type::integer(own.laneBits) : node.type);
  Values operands = loop_.inputsOf(own.value);
  if (resizesInteger(node.op) && node.type != i1) {
    const Value source =
        lanesOf(operands[0], std::min<unsigned>(own.laneBits, function_.typeOf(operands[0]).bits()));
    return computeLanes(code_, node.op, type, {source});
  }
  const bool mayFault =
      node.is(Node::StrictFloat) || (isDivision(node.op) && !canSpeculate(function_, own.value));
  const Value mask = mayFault ? maskOf(own.block) : Value();
  for (Value &operand : operands) {
    const bool isCondition = node.op == Op::Select && &operand == operands.begin();
    operand = isCondition && !loop_.find(operand) ? operand : lanesOf(operand, own.operandBits);
    // No operation on ones divides by zero or raises an exception.
    if (mask && (!isDivision(node.op) || &operand == &operands.back()))
      operand = code_.select(mask, operand, oneOfType(code_, code_.typeOf(operand)));
  }
  return computeLanes(code_, own.op, type, operands, laneFlagsOf(node));
}

Value Widener::nextOf(const Recurrence &recurrence, Value current) {
  const Type type = code_.typeOf(current);
  if (recurrence.kind == Recurrence::Kind::InOrder)
    return addInOrder(recurrence, current);
  if (recurrence.kind != Recurrence::Kind::Induction)
    return inRange_ ? code_.select(inRange_, lanesOf(recurrence.next), current) : lanesOf(recurrence.next);
  const Value step = scaled(code_, code_.resize(recurrence.step, type.element(), Op::SignExtend), lanes_);
  return computeLanes(code_, recurrence.op, type, {current, code_.splat(step, type)});
}

Value Widener::addInOrder(const Recurrence &recurrence, Value total) {
  const uint32_t cycle = loop_.find(recurrence.parameter)->recurrence;
  for (unsigned lane = 0; lane < lanes_; ++lane)
    for (const LoopValue &link : llvm::drop_begin(loop_.values, loop_.recurrences.size())) {
      if (link.recurrence != cycle)
        continue;
      Values operands = loop_.inputsOf(link.value);
      for (Value &operand : operands)
        if (const LoopValue *own = loop_.find(operand))
          operand = own->recurrence == cycle ? total : code_.laneOf(lanesOf(operand), lane);
      const Node node = function_[link.value];
      code_.setLocation(node.location);
      total = code_.add(node.op, node.type, operands, 0, node.flags);
    }
  return total;
}

Value Widener::totalOf(const Recurrence &recurrence, Value before, Value lanes) {
  const Type type = function_.typeOf(before);
  const auto reduce = [&](Op op, Value vector) {
    return code_.add(Op::Reduce, code_.typeOf(vector).element(), {vector}, static_cast<int64_t>(op));
  };
  switch (recurrence.kind) {
  case Recurrence::Kind::InOrder: return lanes;
  case Recurrence::Kind::Previous: return code_.laneOf(lanes, lanes_ - 1);
  case Recurrence::Kind::Flag: {
    const Value isSet = code_.compare(Op::Eq, lanes, lanesOf(recurrence.step));
    return code_.select(reduce(Op::Or, isSet), recurrence.step, before);
  }
  default:
    const Value total = reduce(recurrence.op, lanes);
    return identityOf(code_, recurrence.op, type) ? computeLanes(code_, recurrence.op, type, {total, before})
                                                  : total;
  }
}

Values Widener::carriedAfter(const Progress &before, std::span<const Value> state) {
  Values carried = before.carried;
  for (const auto [recurrence, own, scalar] : llvm::zip(loop_.recurrences, loop_.values, carried))
    if (const Value lanes = own.neededBits != 0 ? std::exchange(state, state.subspan(1)).front() : Value();
        scalar)
      scalar = totalOf(recurrence, scalar, lanes);
  return carried;
}

} // namespace pleat::optimize

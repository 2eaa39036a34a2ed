#include "validate/sketch.h"

#include "ir/evaluate.h"

#include <llvm/ADT/SmallVectorExtras.h>

namespace pleat::validate {

Sketch::Sketch(PassContext &context, FeatureSet features, std::function<void(const Sketch &)> onFinish)
    : context_(context), shapes_(context.target, features), onFinish_(std::move(onFinish)) {
  start();
}

void Sketch::start() {
  Function &function = context_.function;
  function.clear();
  function.attributes.features = shapes_.features();
  while (function.blocks.size() <= resultBlock.index)
    function.addBlock();
  inputs_.clear();
  builder_.attach(function);
  builder_.open(inputBlock);
}

Value Sketch::input(Type type) {
  inputs_.push_back(context_.function.create(Op::Parameter, type));
  context_.function[inputs_.back()].block = inputBlock;
  return inputs_.back();
}

Value Sketch::memory(unsigned bytes, unsigned alignment) {
  const StackObjectId object = context_.function.stackObjects.append({.size = bytes, .alignment = alignment});
  // The pass must not see which object it is.
  return apply(Op::Freeze, context_.function.addressOf(object, target().machine().pointer));
}

Value Sketch::constantLanes(Type type, llvm::function_ref<int64_t(unsigned)> elementAt) {
  llvm::APInt bits(type.bits(), 0);
  for (unsigned lane = 0; lane < type.lanes(); ++lane)
    bits.insertBits(Datum::splat(type.element(), elementAt(lane)).bits, lane * type.elementBits());
  return createConstant(context_.function, Datum(type, bits));
}

Value Sketch::make(Op op, Type type, llvm::ArrayRef<Value> operands, uint16_t flags, int64_t immediate) {
  context_.function.attributes.hasStrictFloats |= (flags & Node::FloatEffects) != 0;
  return builder_.add(op, type, std::span(operands.data(), operands.size()), immediate, flags);
}

Value Sketch::apply(Op op, llvm::ArrayRef<Value> operands, uint16_t flags) {
  const Type type = typeOf(operands[0]);
  return make(op, has(op, OpInfo::Compares) ? type.withElement(i1) : type, operands, flags);
}

Value Sketch::apply(Op op, Value left, int64_t right, uint16_t flags) {
  return apply(op, {left, constant(typeOf(left), right)}, flags);
}

Value Sketch::applyToInputs(Op op, Type type, uint16_t flags) {
  llvm::SmallVector<Value> operands(infoOf(op).operandCount);
  for (Value &operand : operands)
    operand = input(type);
  return apply(op, operands, flags);
}

Value Sketch::select(Value condition, Value ifTrue, Value ifFalse) {
  return make(Op::Select, typeOf(ifTrue), {condition, ifTrue, ifFalse});
}

Value Sketch::shuffle(Value left, Value right, unsigned lanes,
                      llvm::function_ref<int32_t(int32_t)> sourceOf) {
  std::vector<int32_t> &masks = context_.function.masks;
  const int64_t start = Node::pack(masks.size());
  for (int32_t lane = 0; lane < static_cast<int32_t>(lanes); ++lane)
    masks.push_back(sourceOf(lane));
  return make(Op::Shuffle, typeOf(left).withLanes(lanes), {left, right}, 0, start);
}

Value Sketch::reduce(Op op, Value vector) {
  return make(Op::Reduce, typeOf(vector).element(), vector, 0, static_cast<int64_t>(op));
}

void Sketch::finish(llvm::ArrayRef<Value> results) {
  builder_.jump(resultBlock, std::span(results.data(), results.size()));
  handOver(llvm::map_to_vector(results, [&](Value result) { return typeOf(result); }));
}

void Sketch::finishWithBranch(Value condition) {
  const Type word = shapes_.widestInteger();
  const auto edgeWith = [&](int64_t number) {
    return Edge{resultBlock, context_.function.addValues({{constant(word, number)}}), 0.5F};
  };
  const Edge ifTrue = edgeWith(1);
  builder_.branch(condition, ifTrue, edgeWith(0));
  handOver(word);
}

void Sketch::handOver(llvm::ArrayRef<Type> results) {
  Function &function = context_.function;
  function[inputBlock].parameters = function.addValues(inputs_);
  function.setParameters(resultBlock, std::span(results.data(), results.size()));
  builder_.open(resultBlock);
  builder_.add(Op::Unreachable, Type(), {});
  const auto placeholders =
      llvm::map_to_vector(inputs_, [&](Value input) { return undefined(typeOf(input)); });
  builder_.open(entryBlock);
  builder_.jump(inputBlock, placeholders);
  function.order = {entryBlock, inputBlock, resultBlock};
  onFinish_(*this);
  start();
}

} // namespace pleat::validate

// Draws the tiny functions on which a pass is validated:
//
//   const Value x = sketch.input(i32);
//   sketch.finish(sketch.apply(Op::UDiv, x, 7));
//
// The inputs are the parameters of one block, and the results those of another. So a value of an illegal type
// is carried as on any edge, with garbage around it, and no calling convention comes into play.
#pragma once

#include "ir/builder.h"
#include "target/pass.h"
#include "target/type_shapes.h"

#include <llvm/ADT/APInt.h>
#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/STLFunctionalExtras.h>

#include <functional>

namespace pleat::validate {

class Sketch {
public:
  static constexpr BlockId entryBlock{0}, inputBlock{1}, resultBlock{2};

  /// `onFinish` gets each case, while it is the context's function.
  Sketch(PassContext &context, FeatureSet features, std::function<void(const Sketch &)> onFinish);

  const Target &target() const { return context_.target; }
  const Function &function() const { return context_.function; }
  const TypeShapes &shapes() const { return shapes_; }
  Type typeOf(Value value) const { return function().typeOf(value); }

  Value input(Type type);
  /// The address of memory with any contents. What the case leaves there is one of its results.
  Value memory(unsigned bytes, unsigned alignment);
  Value constant(Type type, int64_t element) { return context_.function.constant(type, element); }
  Value constantLanes(Type type, llvm::function_ref<int64_t(unsigned lane)> elementAt);
  Value undefined(Type type) { return context_.function.undefined(type); }

  /// A flag of Node::FloatEffects makes the function strict.
  Value make(Op op, Type type, llvm::ArrayRef<Value> operands, uint16_t flags = 0, int64_t immediate = 0);
  /// These three give the first operand's type, or for a comparison its lanes as i1.
  Value apply(Op op, llvm::ArrayRef<Value> operands, uint16_t flags = 0);
  Value apply(Op op, Value left, int64_t right, uint16_t flags = 0);
  /// On new inputs.
  Value applyToInputs(Op op, Type type, uint16_t flags = 0);
  Value convert(Op op, Value value, Type element) {
    return make(op, typeOf(value).withElement(element), value);
  }
  Value select(Value condition, Value ifTrue, Value ifFalse);
  Value shuffle(Value left, Value right, unsigned lanes, llvm::function_ref<int32_t(int32_t lane)> sourceOf);
  Value reduce(Op op, Value vector);

  /// These end the case, and start the next.
  void finish(llvm::ArrayRef<Value> results);
  void finishWithBranch(Value condition);

private:
  void start();
  void handOver(llvm::ArrayRef<Type> results);

  PassContext &context_;
  TypeShapes shapes_;
  std::function<void(const Sketch &)> onFinish_;
  Builder builder_;
  llvm::SmallVector<Value> inputs_;
};

} // namespace pleat::validate

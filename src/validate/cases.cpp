#include "validate/cases.h"

#include "ir/evaluate.h"

#include <llvm/ADT/STLExtras.h>

namespace pleat::validate {

std::vector<Type> scalarTypes() {
  std::vector<Type> types{f16, bf16, f32, f64, Type::floating(80), Type::floating(128)};
  for (const unsigned bits : {1, 5, 8, 16, 24, 32, 64, 96, 128, 256})
    types.push_back(Type::integer(bits));
  return types;
}

std::vector<Type> vectorTypes(const TypeShapes &shapes) {
  std::vector<Type> types;
  const auto add = [&](Type type) {
    if (type.isVector() && !llvm::is_contained(types, type))
      types.push_back(type);
  };
  for (const Type element : {i1, i8, i16, i32, i64, f32, f64}) {
    Type longest = element;
    for (Type legal; !(legal = shapes.vectorOfAtLeast(element, longest.lanes() + 1)).isNone();
         longest = legal)
      add(legal);
    add(element.withLanes(2 * longest.lanes()));
    add(element.withLanes(shapes.vectorOfAtLeast(element, 2).lanes() / 2 + !longest.isVector()));
  }
  for (const Type type : {i1.withLanes(3), i8.withLanes(3), i32.withLanes(3), f32.withLanes(3)})
    add(type);
  if (shapes.hasVectorsOf(i16))
    for (const Type type : {i1.withLanes(4), i1.withLanes(8), i1.withLanes(16), i1.withLanes(32),
                            i16.withLanes(12), Type::integer(5).withLanes(8), f16.withLanes(4)})
      add(type);
  // An array machine has halved its lanes of 64 bits twice already.
  if (shapes.hasVectorsOf(i64))
    add(Type::integer(128).withLanes(2));
  return types;
}

std::vector<Type> allTypes(const TypeShapes &shapes) {
  std::vector<Type> types = scalarTypes();
  llvm::append_range(types, vectorTypes(shapes));
  return types;
}

bool takesAllOperations(const TypeShapes &shapes, Type type) {
  const Shape::Kind kind = shapes.shapeOf(type).kind;
  if (!type.isVector())
    return type.bits() <= 2 * shapes.widestInteger().bits();
  return kind == Shape::Kind::Legal ||
         (kind == Shape::Kind::Halved && type.elementBits() == 2 * shapes.arrayType().elementBits());
}

bool roundsTwice(const TypeShapes &shapes, Op op, Type type) {
  const auto precisionOf = [](Type floats) {
    return llvm::APFloat::semanticsPrecision(floatSemanticsOf(floats));
  };
  return isOneOf(op, {Op::FAdd, Op::FSub, Op::FMul, Op::FDiv, Op::FSqrt, Op::FMulAdd}) &&
         !shapes.isLegal(type.element()) && llvm::any_of(scalarTypes(), [&](Type wider) {
           return wider.isFloat() && shapes.isLegal(wider) && precisionOf(wider) > precisionOf(type) &&
                  precisionOf(wider) < 2 * precisionOf(type);
         });
}

void finishWithExtensions(Sketch &sketch, Value result) {
  const Type type = sketch.typeOf(result);
  const Shape shape = sketch.shapes().shapeOf(type);
  if (shape.kind != Shape::Kind::Promoted || type.element() == i1)
    return sketch.finish(result);
  sketch.finish({result, sketch.make(Op::ZeroExtend, shape.first, result),
                 sketch.make(Op::SignExtend, shape.first, result)});
}

} // namespace pleat::validate

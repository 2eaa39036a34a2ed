// Operations that move or combine lanes. There are too many shuffles for all, so each type gets the regular
// ones and a seeded sample of the others.
#include "validate/cases.h"

#include <random>

namespace pleat::validate {
namespace {

void drawLaneAccesses(Sketch &sketch, Type type) {
  const Type element = type.element();
  const unsigned count = type.lanes();
  const auto access = [&](auto makeIndex) {
    const Value source = sketch.input(type);
    sketch.finish(sketch.make(Op::ExtractLane, element, {source, makeIndex()}));
    sketch.finish(
        sketch.make(Op::InsertLane, type, {sketch.input(type), sketch.input(element), makeIndex()}));
  };
  for (const unsigned lane : {0U, count - 1})
    access([&] { return sketch.constant(i32, lane); });
  access([&] { return sketch.input(i32); });
}

void drawConstructions(Sketch &sketch, Type type) {
  const Type element = type.element();
  for (const Op op : {Op::Splat, Op::ScalarToVector})
    sketch.finish(sketch.make(op, type, sketch.input(element)));
  sketch.finish(sketch.make(Op::Splat, type, sketch.constant(element, -3)));
  for (const bool isMixed : {false, true}) {
    llvm::SmallVector<Value> elements;
    for (unsigned lane = 0; lane < type.lanes(); ++lane)
      elements.push_back(!isMixed || lane % 3 == 1 ? sketch.input(element)
                         : lane % 3 == 0           ? sketch.constant(element, lane + 1)
                                                   : sketch.undefined(element));
    sketch.finish(sketch.make(Op::BuildVector, type, elements));
  }
  const auto insert = [&](Value vector, unsigned lane) {
    return sketch.make(Op::InsertLane, type, {vector, sketch.input(element), sketch.constant(i32, lane)});
  };
  const Value first = insert(sketch.undefined(type), 0);
  sketch.finish(sketch.shuffle(first, sketch.undefined(type), type.lanes(), [](int32_t) { return 0; }));
  if (type.lanes() > 8)
    return;
  Value vector = sketch.input(type);
  for (unsigned lane = type.lanes(); lane-- > 0;)
    vector = insert(vector, lane);
  sketch.finish(vector);
}

void drawShuffles(Sketch &sketch, Type type) {
  using Sources = llvm::function_ref<int32_t(int32_t)>;
  const auto count = static_cast<int32_t>(type.lanes());
  const auto shuffleWith = [&](Value right, int32_t lanes, Sources sourceOf) {
    sketch.finish(sketch.shuffle(sketch.input(type), right, lanes, sourceOf));
  };
  const auto shuffle = [&](Sources sourceOf) { shuffleWith(sketch.input(type), count, sourceOf); };
  shuffle([&](int32_t lane) { return count - 1 - lane; });
  shuffle([&](int32_t lane) { return lane + 1; });
  if (!takesAllOperations(sketch.shapes(), type))
    return shuffleWith(sketch.constant(type, 1), count + 1,
                       [&](int32_t lane) { return 3 * lane % (2 * count); });
  shuffle([&](int32_t) { return count - 1; });
  shuffle([&](int32_t lane) { return lane % 3 == 0 ? lane : count + lane; });
  for (const int32_t side : {0, 1}) {
    shuffle([&](int32_t lane) { return 2 * lane + side; });
    shuffle([&](int32_t lane) { return lane % 2 * count + lane / 2 + side * (count / 2); });
  }
  shuffleWith(sketch.input(type), 2 * count, [](int32_t lane) { return lane; });
  shuffleWith(sketch.input(type), std::max(count / 2, 2), [](int32_t lane) { return (3 * lane + 1) % 4; });
  shuffleWith(sketch.undefined(type), std::max(count / 2, 2), [&](int32_t lane) { return count / 2 + lane; });

  std::minstd_rand random(type.raw()); // The standard fixes its output.
  const auto below = [&](int32_t limit) { return static_cast<int32_t>(random() % limit); };
  const int32_t block = std::min(count, std::max(2, 128 / static_cast<int32_t>(type.elementBits())));
  shuffle([&](int32_t) { return below(count); });
  shuffle([&](int32_t) { return below(2 * count); });
  shuffle([&](int32_t) { return below(2) == 0 ? -1 : below(2 * count); });
  shuffle([&](int32_t lane) {
    const int32_t near = below(2 * block);
    return (lane / block * block + near / 2) % count + near % 2 * count;
  });
  shuffle([&](int32_t lane) { return below(count) + (lane < count / 2 ? 0 : count); });
  shuffleWith(sketch.constant(type, 0), count, [&](int32_t) { return below(2 * count); });
  shuffleWith(sketch.constantLanes(type, [](unsigned lane) { return lane + 1; }), count,
              [&](int32_t) { return below(2 * count); });
}

void drawReductions(Sketch &sketch, Type type) {
  static constexpr Op onIntegers[] = {Op::Add,  Op::Mul,  Op::And,  Op::Or,  Op::Xor,
                                      Op::SMin, Op::SMax, Op::UMin, Op::UMax};
  static constexpr Op onFloats[] = {Op::FAdd, Op::FMul, Op::FMinNum, Op::FMaximum};
  for (const Op op : type.isFloat() ? llvm::ArrayRef(onFloats) : llvm::ArrayRef(onIntegers))
    if ((op == Op::Add || op == Op::FAdd || op == Op::Or || takesAllOperations(sketch.shapes(), type)) &&
        !roundsTwice(sketch.shapes(), op, type))
      sketch.finish(sketch.reduce(op, sketch.input(type)));
  if (const Type wide = Type::integer(2 * type.elementBits());
      type.isInteger() && sketch.shapes().isLegal(type))
    for (const Op extension : {Op::ZeroExtend, Op::SignExtend})
      sketch.finish(sketch.reduce(Op::Add, sketch.convert(extension, sketch.input(type), wide)));
}

} // namespace

void drawLaneMoves(Sketch &sketch) {
  for (const Type type : vectorTypes(sketch.shapes())) {
    drawLaneAccesses(sketch, type);
    drawConstructions(sketch, type);
    drawShuffles(sketch, type);
    drawReductions(sketch, type);
  }
}

} // namespace pleat::validate

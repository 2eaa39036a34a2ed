// The rewrites of `simplify` that compute with constants, or follow lanes and bytes, and so are not rules.
#include "validate/cases.h"

namespace pleat::validate {
namespace {

/// Small ones, those whose reciprocals need one more bit, and those around powers of two.
std::vector<int64_t> divisorsOf(unsigned bits) {
  std::vector<int64_t> divisors{1, 2, 3, 5, 6, 7, 10, 12, 14, 19, 25, 60, 64, 100, -1, -2, -3, -7, -10};
  for (const int64_t large : {255LL, 641LL, 1000LL, 86'400LL, 1'000'000'007LL, 10'000'000'000'000'000LL})
    if (llvm::isIntN(bits, large))
      divisors.push_back(large);
  const int64_t most = llvm::maxIntN(bits);
  divisors.insert(divisors.end(), {most / 2, most / 2 + 1, most / 2 + 2, most, -most, -most - 1});
  return divisors;
}

void drawDivisions(Sketch &sketch, Type type) {
  for (const int64_t divisor : divisorsOf(type.elementBits())) {
    for (const Op op : {Op::UDiv, Op::SDiv, Op::URem, Op::SRem})
      sketch.finish(sketch.apply(op, sketch.input(type), divisor));
    for (const Op op : {Op::UDiv, Op::SDiv})
      sketch.finish(sketch.apply(op, sketch.input(type), divisor, Node::Exact));
    if (type != i32 && type != i64)
      continue;
    sketch.finish(sketch.apply(Op::Eq, sketch.apply(Op::URem, sketch.input(type), divisor), 0));
    sketch.finish(sketch.apply(Op::Ne, sketch.apply(Op::SRem, sketch.input(type), divisor), 0));
  }
  // A dividend with fewer bits allows a shorter reciprocal.
  for (const int64_t count : {1U, type.elementBits() - 4})
    for (const int64_t divisor : {7, 14, 100})
      sketch.finish(sketch.apply(Op::UDiv, sketch.apply(Op::LShr, sketch.input(type), count), divisor));
  for (const auto &[division, remainder] : {std::pair(Op::UDiv, Op::URem), {Op::SDiv, Op::SRem}}) {
    const Value operands[] = {sketch.input(type), sketch.input(type)};
    sketch.finish({sketch.apply(remainder, operands), sketch.apply(division, operands)});
  }
}

void drawProducts(Sketch &sketch, Type type) {
  const int64_t most = llvm::maxIntN(type.elementBits()), half = int64_t{1} << type.elementBits() / 2;
  for (const int64_t factor : std::initializer_list<int64_t>{
           2,  3,  5,   6,  7,  9,  15,       17,           24,   25,    27,
           45, 81, 127, -1, -8, -9, 3 * half, 3 * half + 5, most, -most, -most - 1})
    sketch.finish(sketch.apply(Op::Mul, sketch.input(type), factor));
}

/// Values whose lanes are known to be narrow, in each of the ways that the pass can see.
llvm::SmallVector<std::function<Value()>> narrowValues(Sketch &sketch, Type type) {
  const unsigned half = type.elementBits() / 2;
  llvm::SmallVector<std::function<Value()>> makers;
  for (const Op extension : {Op::ZeroExtend, Op::SignExtend})
    for (const unsigned bits : {half, half / 2})
      makers.push_back([=, &sketch] {
        return sketch.make(extension, type, sketch.input(type.withElement(Type::integer(bits))));
      });
  for (const auto &[op, number] : {std::pair<Op, int64_t>(Op::LShr, half),
                                   {Op::AShr, half},
                                   {Op::And, llvm::maxIntN(half + 1)},
                                   {Op::LShr, half - 1}})
    makers.push_back([=, &sketch] { return sketch.apply(op, sketch.input(type), number); });
  return makers;
}

void drawNarrowLanes(Sketch &sketch, Type type) {
  const unsigned half = type.elementBits() / 2;
  const auto narrowed = [&](Value wide) {
    sketch.finish(sketch.convert(Op::Truncate, wide, Type::integer(half)));
  };
  const auto makers = narrowValues(sketch, type);
  for (const auto &make : makers) {
    for (const auto &other : makers)
      sketch.finish(sketch.apply(Op::Mul, {make(), other()}));
    sketch.finish(sketch.apply(Op::Mul, {make(), sketch.input(type)}));
    for (const int64_t factor : {int64_t{6}, int64_t{-11}, llvm::maxIntN(half + 1), llvm::maxIntN(half + 2)})
      sketch.finish(sketch.apply(Op::Mul, make(), factor));
    const Value squared = make();
    sketch.finish(sketch.apply(Op::Mul, {squared, squared}));
    narrowed(sketch.apply(Op::LShr, sketch.apply(Op::Mul, {make(), make()}), half));
    narrowed(sketch.apply(Op::LShr, sketch.apply(Op::Add, sketch.apply(Op::Add, {make(), make()}), 1), 1));
    narrowed(sketch.apply(Op::USubSaturate, {make(), sketch.input(type)}));
    sketch.finish(sketch.apply(Op::Abs, sketch.apply(Op::Sub, {make(), make()})));
    sketch.finish(sketch.apply(Op::AShr, make(), half + 3));
    // The pass marks a truncation that it knows to be lossless, and compares as signed what is not negative.
    for (const Op op : {Op::Add, Op::Sub, Op::And, Op::Xor, Op::SMin, Op::SMax, Op::UMin}) {
      narrowed(sketch.apply(op, {make(), makers[1]()}));
      sketch.finish(sketch.apply(Op::ULt, {sketch.apply(op, {make(), makers[3]()}), makers[0]()}));
    }
    narrowed(sketch.apply(Op::Abs, make()));
    narrowed(sketch.apply(Op::Shl, make(), half / 2));
  }
}

/// Fields of records that are taken apart, or put together, by shuffles.
void drawInterleavings(Sketch &sketch, Type field, int32_t stride, int32_t count) {
  const Type whole = field.withLanes(stride * count), record = Type::integer(stride * field.bits());
  const auto fieldOf = [&](Value records, int32_t first) {
    return sketch.shuffle(records, sketch.undefined(whole), count,
                          [&](int32_t lane) { return stride * lane + first; });
  };
  for (int32_t first = 0; first < stride; ++first)
    for (const Op extension : {Op::ZeroExtend, Op::SignExtend})
      for (const Type wide : {record, i64})
        sketch.finish(sketch.convert(extension, fieldOf(sketch.input(whole), first), wide));

  const auto truncated = [&](Value wide) { return sketch.convert(Op::Truncate, wide, field); };
  const std::function<Value()> makers[] = {
      [&] { return truncated(sketch.input(record.withLanes(count))); },
      [&] {
        return truncated(
            sketch.apply(Op::LShr, sketch.input(record.withLanes(count)), record.bits() - field.bits()));
      },
      [&] { return sketch.constant(field.withLanes(count), -3); },
      [&] { return fieldOf(sketch.input(whole), 1); }};
  for (const auto &make : makers)
    for (int32_t special = 0; special < stride; ++special) {
      llvm::SmallVector<Value> parts;
      for (int32_t position = 0; position < stride; ++position)
        parts.push_back(position == special ? make() : makers[0]());
      if (stride == 4)
        for (const size_t pair : {0, 1})
          parts[pair] = sketch.shuffle(parts[2 * pair], parts[2 * pair + 1], 2 * count, std::identity());
      sketch.finish(sketch.shuffle(parts[0], parts[1], whole.lanes(),
                                   [&](int32_t lane) { return lane % stride * count + lane / stride; }));
    }
}

void drawSumsOfLanes(Sketch &sketch, Type bytes, Type total) {
  const auto widened = [&](Value narrow) { return sketch.convert(Op::ZeroExtend, narrow, total); };
  const auto distance = [&](Value left, Value right) {
    return sketch.apply(Op::Abs, sketch.apply(Op::Sub, {widened(left), widened(right)}));
  };
  sketch.finish(sketch.reduce(Op::Add, widened(sketch.input(bytes))));
  sketch.finish(sketch.reduce(Op::Add, sketch.apply(Op::Sub, {sketch.input(bytes.withElement(total)),
                                                              widened(sketch.input(bytes))})));
  for (const bool isLoaded : {false, true}) {
    const Value left =
        isLoaded ? sketch.make(Op::Load, bytes, sketch.memory(bytes.bytes(), 1)) : sketch.input(bytes);
    sketch.finish(sketch.reduce(Op::Add, distance(left, sketch.input(bytes))));
  }
  const Value exposed = widened(sketch.input(bytes));
  sketch.finish({sketch.reduce(Op::Add, exposed), sketch.apply(Op::Freeze, exposed)});
}

} // namespace

void drawSimplifications(Sketch &sketch) {
  for (const Type type : {i8, i16, Type::integer(24), i32, i64}) {
    drawDivisions(sketch, type);
    drawProducts(sketch, type);
  }
  if (!sketch.shapes().hasVectorsOf(i16))
    return;
  for (const Type element : {i8, i16, i32, i64}) {
    const Type type = element.withLanes(128 / element.bits());
    drawDivisions(sketch, type);
    drawProducts(sketch, type);
    if (element != i8)
      drawNarrowLanes(sketch, type);
    for (const int32_t stride : {2, 4})
      if (stride * element.bits() <= 64)
        drawInterleavings(sketch, element, stride, 4);
    if (element != i8)
      for (const unsigned lanes : {4, 8, 16, 32, 64})
        drawSumsOfLanes(sketch, i8.withLanes(lanes), element);
  }
}

} // namespace pleat::validate

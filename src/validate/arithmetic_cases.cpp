// Each arithmetic operation and comparison at each type: on any operands, and on those that the legalizer
// treats specially.
#include "validate/cases.h"

namespace pleat::validate {
namespace {

/// One operation of each kind that the legalizer tells apart when it cuts or widens a type.
constexpr Op someOperations[] = {Op::Sub,  Op::Mul,          Op::SRem,     Op::And, Op::Shl,
                                 Op::SMin, Op::LeadingZeros, Op::Eq,       Op::ULt, Op::SAddOverflow,
                                 Op::FSub, Op::Floor,        Op::CopySign, Op::FOLt};

bool isShiftOrRotation(Op op) {
  return isOneOf(
      op, {Op::Shl, Op::LShr, Op::AShr, Op::RotateLeft, Op::RotateRight, Op::FunnelLeft, Op::FunnelRight});
}

void drawShifts(Sketch &sketch, Op op, Type type) {
  const auto shiftBy = [&](Value count) {
    llvm::SmallVector<Value> operands{sketch.input(type), count};
    if (infoOf(op).operandCount == 3)
      operands.insert(operands.begin(), sketch.input(type));
    finishWithExtensions(sketch, sketch.apply(op, operands));
  };
  const int64_t bits = type.elementBits();
  shiftBy(sketch.constant(type, bits >= 32 ? 8 : 3));
  if (!type.isVector()) {
    for (const int64_t count : {bits / 2, bits - 1, bits})
      shiftBy(sketch.constant(type, count));
  } else if (isOneOf(op, {Op::Shl, Op::LShr, Op::AShr})) {
    shiftBy(sketch.constantLanes(type, [&](unsigned lane) { return (5 * lane + 1) % bits; }));
    shiftBy(sketch.make(Op::Splat, type, sketch.input(type.element())));
  }
  if (infoOf(op).operandCount == 3 && !type.isVector()) {
    const Value both = sketch.input(type);
    sketch.finish(sketch.apply(op, {both, both, sketch.input(type)}));
  }
}

void drawIntegerOperation(Sketch &sketch, Op op, Type type) {
  if (op == Op::ByteSwap && type.elementBits() % 16 != 0)
    return;
  finishWithExtensions(sketch, sketch.applyToInputs(op, type));
  if (isShiftOrRotation(op))
    return type.element() == i1 ? void() : drawShifts(sketch, op, type);
  // A constant's pieces fold.
  if (infoOf(op).operandCount == 2 && !isDivision(op) && (type == i1 || type == Type::integer(128)))
    for (const int64_t number : {0, 11})
      finishWithExtensions(sketch, sketch.apply(op, sketch.input(type), number));
  // Halves that are known to be zeros or copies of the sign.
  const Shape shape = sketch.shapes().shapeOf(type);
  if (isOneOf(op, {Op::Add, Op::Sub, Op::Mul}) && shape.first.bits() < type.bits() &&
      shape.first.lanes() == type.lanes())
    for (const Op extension : {Op::ZeroExtend, Op::SignExtend}) {
      const auto extended = [&] { return sketch.make(extension, type, sketch.input(shape.first)); };
      sketch.finish(sketch.apply(op, {extended(), extended()}));
      sketch.finish(sketch.apply(op, extended(), extension == Op::SignExtend ? -11 : int64_t{3} << 32));
    }
}

bool hasStrictCases(const TypeShapes &shapes, Type type) {
  return !type.isVector() || (type.lanes() <= 4 && shapes.hasVectorsOf(type.element()));
}

void drawFloatOperation(Sketch &sketch, Op op, Type type) {
  if (roundsTwice(sketch.shapes(), op, type))
    return;
  sketch.finish(sketch.applyToInputs(op, type));
  if (usesFloatEnvironment(op) && op != Op::FMulAdd && hasStrictCases(sketch.shapes(), type))
    sketch.finish(sketch.applyToInputs(op, type, strictFlags));
  if (op != Op::FMinNum && op != Op::FMaxNum)
    return;
  sketch.finish(sketch.applyToInputs(op, type, Node::NoNaNs));
  for (const int64_t bits : {0, -1}) // A number, and a NaN.
    sketch.finish(sketch.apply(op, sketch.input(type), bits));
}

/// A comparison is legalized together with its user.
void drawComparison(Sketch &sketch, Op op, Type type) {
  // A float that no class holds is compared in a wider format, or by the library, whatever the comparison is.
  if (type.isFloat() && !sketch.shapes().isLegal(type.element()) && op != Op::FOLt)
    return;
  const auto drawUses = [&](auto compare) {
    sketch.finish(compare());
    if ((type.isVector() || !sketch.shapes().isLegal(type)) && !isOneOf(op, {Op::ULt, Op::FOLt}))
      return;
    if (!type.isVector())
      sketch.finishWithBranch(compare());
    const Value condition = compare(), ifTrue = sketch.input(type);
    sketch.finish(sketch.select(condition, ifTrue, sketch.input(type)));
  };
  drawUses([&] { return sketch.applyToInputs(op, type); });
  if (type.isFloat()) {
    if (hasStrictCases(sketch.shapes(), type))
      for (const uint16_t signals : {0, +Node::Signals})
        drawUses([&] { return sketch.applyToInputs(op, type, strictFlags | signals); });
  } else if (type == i32 || type == Type::integer(128)) {
    for (const int64_t number : {-1, 0})
      drawUses([&] { return sketch.apply(op, sketch.input(type), number); });
    sketch.finish(sketch.convert(Op::SignExtend, sketch.applyToInputs(op, type), i32));
    sketch.finish(sketch.apply(Op::Xor, sketch.applyToInputs(op, type), -1));
  } else if (type.isVector() && op == Op::ULt) {
    sketch.finish(sketch.apply(op, sketch.apply(Op::Add, sketch.input(type), -48), 10));
  }
}

void drawSelects(Sketch &sketch, Type type) {
  const auto selectBetween = [&](Type condition, Value ifTrue, Value ifFalse) {
    finishWithExtensions(sketch, sketch.select(sketch.input(condition), ifTrue, ifFalse));
  };
  const Type mask = type.withElement(i1);
  for (const Type condition : {i1, mask}) {
    const Value ifTrue = sketch.input(type);
    selectBetween(condition, ifTrue, sketch.input(type));
  }
  selectBetween(mask, sketch.input(type), sketch.constant(type, 0));
  for (const int64_t number : {-1, 0})
    selectBetween(mask, sketch.constant(type, number), sketch.input(type));
  if (!type.isVector() || !type.isInteger() || !sketch.shapes().isLegal(type))
    return;
  for (const Op op : {Op::Sub, Op::Xor})
    for (const unsigned kept : {0, 1}) {
      const Value operands[] = {sketch.input(type), sketch.input(type)};
      selectBetween(mask, sketch.apply(op, operands), operands[kept]);
    }
  const Value inverted = sketch.apply(Op::Xor, sketch.applyToInputs(Op::SGt, type), -1),
              ifTrue = sketch.input(type);
  sketch.finish(sketch.select(inverted, ifTrue, sketch.input(type)));
}

/// Operations that make use of what is known about the upper bits of their operands' carriers.
void drawKnownExtensions(Sketch &sketch, Type type) {
  static constexpr Op sources[] = {Op::Add, Op::UMin, Op::SMin}; // They leave garbage, zeros and sign bits.
  for (const Op op : {Op::And, Op::Or, Op::Xor, Op::Select, Op::Eq, Op::ULt, Op::SLt})
    for (const Op leftSource : sources)
      for (const Op rightSource : sources) {
        const Value left = sketch.applyToInputs(leftSource, type),
                    right = sketch.applyToInputs(rightSource, type);
        finishWithExtensions(sketch, op == Op::Select ? sketch.select(sketch.input(i1), left, right)
                                                      : sketch.apply(op, {left, right}));
      }
}

/// Masks whose carriers have lanes of different widths.
void drawMixedMasks(Sketch &sketch, unsigned lanes) {
  for (const Type compared : {i8, i32, i64})
    for (const Type chosen : {i8, i16, f64}) {
      const Type type = chosen.withLanes(lanes);
      const Value first = sketch.applyToInputs(Op::SGt, compared.withLanes(lanes));
      const Value second = sketch.applyToInputs(Op::Eq, type.asInteger()), ifTrue = sketch.input(type);
      sketch.finish(sketch.select(sketch.apply(Op::And, {first, second}), ifTrue, sketch.input(type)));
    }
}

} // namespace

void drawArithmetic(Sketch &sketch) {
  for (const Type type : allTypes(sketch.shapes())) {
    const bool takesAll = takesAllOperations(sketch.shapes(), type);
    for (const Op op : takesAll ? llvm::ArrayRef(genericOperations) : llvm::ArrayRef(someOperations))
      if (has(op, type.isFloat() ? OpInfo::ComparesFloats : OpInfo::ComparesIntegers | OpInfo::TestsOverflow))
        drawComparison(sketch, op, type);
      else if (type.isFloat() && has(op, OpInfo::FloatArithmetic))
        drawFloatOperation(sketch, op, type);
      else if (type.isInteger() && has(op, OpInfo::IntegerArithmetic))
        drawIntegerOperation(sketch, op, type);
    drawSelects(sketch, type);
    finishWithExtensions(sketch, sketch.applyToInputs(Op::Freeze, type));
  }
  sketch.finish(sketch.apply(Op::Freeze, sketch.applyToInputs(Op::ULt, i32)));
  finishWithExtensions(sketch, sketch.applyToInputs(Op::ByteSwap, Type::integer(48)));
  sketch.finishWithBranch(sketch.input(i1));
  sketch.finishWithBranch(sketch.applyToInputs(Op::Add, i1));
  sketch.finishWithBranch(sketch.constant(i1, 1));
  for (const Type type : {i1, Type::integer(5)})
    drawKnownExtensions(sketch, type);
  if (sketch.shapes().hasVectorsOf(i16))
    for (const unsigned lanes : {4, 16})
      drawMixedMasks(sketch, lanes);
}

} // namespace pleat::validate

// Each conversion between scalars, and between vectors of up to twice the longest legal size.
#include "validate/cases.h"

#include <llvm/ADT/STLExtras.h>

namespace pleat::validate {
namespace {

llvm::SmallVector<Op> conversionsBetween(Type from, Type to) {
  if (from.isFloat() != to.isFloat())
    return {from.isFloat() ? Op::FloatToSigned : Op::SignedToFloat,
            from.isFloat() ? Op::FloatToUnsigned : Op::UnsignedToFloat};
  if (from.bits() == to.bits())
    return {};
  if (from.bits() > to.bits())
    return {from.isFloat() ? Op::FTruncate : Op::Truncate};
  if (from.isFloat())
    return {Op::FExtend};
  return {Op::ZeroExtend, Op::SignExtend, Op::AnyExtend};
}

/// A float that no class holds is converted by way of one that some class does, so two integers stand for
/// all.
bool isWorthConverting(const TypeShapes &shapes, Type floats, Type integer) {
  if (shapes.isLegal(floats))
    return integer.bits() != 5 && integer.bits() != 96;
  return integer == i16 || integer == i64;
}

/// Truncations of lanes that fit the result, or very nearly do, and so may become packings.
void drawPackings(Sketch &sketch, Type from, Type to) {
  const auto truncate = [&](Value source) { sketch.finish(sketch.make(Op::Truncate, to, source)); };
  for (const uint16_t promise : {Node::NoSignedWrap, Node::NoUnsignedWrap})
    sketch.finish(sketch.make(Op::Truncate, to, sketch.input(from), promise));
  const unsigned bits = to.elementBits();
  const int64_t spare = from.elementBits() - bits;
  truncate(sketch.apply(Op::And, sketch.input(from), llvm::maxIntN(bits)));
  for (const Op shift : {Op::LShr, Op::AShr})
    for (const int64_t count : {spare - 1, spare})
      truncate(sketch.apply(shift, sketch.input(from), count));
  for (const int64_t most : {llvm::maxIntN(bits), llvm::maxIntN(bits + 1), llvm::maxIntN(bits + 1) + 1}) {
    truncate(sketch.apply(Op::UMin, sketch.input(from), most));
    if (most > llvm::maxIntN(bits + 1))
      break;
    truncate(sketch.apply(Op::SMin, sketch.apply(Op::LShr, sketch.input(from), 1), most));
    for (const int64_t least : {int64_t{0}, llvm::minIntN(bits)}) {
      truncate(sketch.apply(Op::SMax, sketch.apply(Op::SMin, sketch.input(from), most), least));
      truncate(sketch.apply(Op::UMin, sketch.apply(Op::SMax, sketch.input(from), least), most));
    }
  }
}

void drawConversionsAmong(Sketch &sketch, llvm::ArrayRef<Type> elements, unsigned lanes, unsigned mostBits) {
  for (const Type from : elements)
    for (const Type to : elements) {
      const Type source = from.withLanes(lanes), type = to.withLanes(lanes);
      if (std::max(source.bits(), type.bits()) > mostBits)
        continue;
      const Type floats = from.isFloat() ? from : to, other = from.isFloat() ? to : from;
      if (floats.isFloat() && other.isInteger() && !isWorthConverting(sketch.shapes(), floats, other))
        continue;
      for (const Op op : conversionsBetween(from, to)) {
        const auto convert = [&](uint16_t flags) {
          finishWithExtensions(sketch, sketch.make(op, type, sketch.input(source), flags));
        };
        if (op != Op::AnyExtend || lanes <= 4)
          convert(0);
        if (usesFloatEnvironment(op) && (lanes == 1 || (lanes == 2 && sketch.shapes().hasVectorsOf(floats))))
          convert(strictFlags);
        if (op == Op::Truncate && type.isVector() && to != i1 && source.bits() == mostBits &&
            type.bits() * 4 >= mostBits && sketch.shapes().hasVectorsOf(from))
          drawPackings(sketch, source, type);
      }
    }
}

void drawBitcasts(Sketch &sketch) {
  std::vector<Type> types = allTypes(sketch.shapes());
  for (const Type type : allTypes(sketch.shapes()))
    if (const Type integer = Type::integer(type.bits());
        type.bits() <= 512 && !llvm::is_contained(types, integer))
      types.push_back(integer);
  for (const Type from : types) {
    for (const Type to : types)
      if (from != to && from.bits() == to.bits())
        finishWithExtensions(sketch, sketch.make(Op::Bitcast, to, sketch.input(from)));
    if (from.isVector() && from.isInteger())
      finishWithExtensions(
          sketch, sketch.make(Op::Bitcast, Type::integer(from.lanes()), sketch.applyToInputs(Op::SGt, from)));
  }
}

} // namespace

void drawConversions(Sketch &sketch) {
  drawConversionsAmong(sketch, scalarTypes(), 1, ~0U);
  unsigned mostBits = 2 * i64.bits();
  for (const LegalType &legal : sketch.target().legalTypes)
    if (sketch.shapes().isLegal(legal.type))
      mostBits = std::max(mostBits, legal.type.isVector() ? 2 * legal.type.bits() : 0);
  const bool isArray = !sketch.shapes().arrayType().isNone();
  for (const unsigned lanes : {2, 4, 8, 16, 32, 64})
    if (lanes == 2 || (sketch.shapes().hasVectorsOf(i16) && !isArray))
      drawConversionsAmong(sketch, {i1, i8, i16, i32, i64, f16, f32, f64}, lanes, mostBits);
  drawConversionsAmong(sketch, {i8, i32, f32}, 3, mostBits);
  if (isArray)
    drawConversionsAmong(sketch, {i1, i8, i16, i32}, sketch.shapes().arrayType().lanes(), mostBits);
  drawBitcasts(sketch);
}

} // namespace pleat::validate

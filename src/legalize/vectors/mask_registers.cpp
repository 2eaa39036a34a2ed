#include "legalize/vectors/mask_registers.h"

#include "ir/error.h"
#include "ir/fold.h"
#include "legalize/arithmetic/conditions.h"
#include "legalize/arithmetic/expansions.h"
#include "legalize/arithmetic/promotion.h"
#include "legalize/constants.h"
#include "legalize/extensions.h"
#include "legalize/memory/accesses.h"
#include "legalize/shuffles/halves.h"
#include "legalize/shuffles/shuffles.h"
#include "legalize/vectors/bitcasts.h"
#include "legalize/vectors/lanes.h"
#include "legalize/vectors/lanewise.h"

namespace pleat::legalize {
namespace {

/// The narrowest integer that a mask of so many lanes can be moved to.
Type wordFor(Legalizer &core, unsigned lanes) {
  for (const Type word : core.can().integers())
    if (word.bits() >= lanes && core.can().supports(Op::Bitcast, word, i1.withLanes(word.bits())))
      return word;
  throw CompileError("no instruction moves a mask of " + std::to_string(lanes) + " lanes to an integer");
}

/// The mask, which must fit one register, as an integer. The bits above its lanes are unspecified.
BoundValue maskBits(Legalizer &core, Value mask, Type word) {
  if (core.isLiteral(mask))
    return literal(core, word, bitsOf(core, mask).zextOrTrunc(word.bits()));
  if (core.opOf(mask) == Op::Undefined)
    return core.constant(word, 0);
  if (!core.can().isLegal(core.typeOf(mask)))
    return maskBits(core, core.firstPiece(mask), word);
  while (core.opOf(mask) == Op::Resize)
    mask = core.operand(mask, 0);
  if (core.opOf(mask) == Op::Bitcast && core.operand(mask, 0).type().isScalarInteger())
    return resized(core, core.operand(mask, 0), AnyBits, word);
  const Value whole = inRegisterAs(core, mask, i1.withLanes(word.bits()));
  return core.bind(core.place(core.create(Op::Bitcast, word, {&whole, 1})));
}

/// The inverse of `maskBits`.
BoundValue maskFromBits(Legalizer &core, BoundValue bits, Type type) {
  if (const Shape shape = core.can().shapeOf(type); shape.kind == Kind::Widened)
    return core.fromPieces(type, {maskFromBits(core, bits, shape.first)});
  if (core.isLiteral(bits))
    return literal(core, type, bitsOf(core, bits).zextOrTrunc(type.bits()));
  if (core.opOf(bits) == Op::Undefined)
    return core.undefined(type);
  const Type word = wordFor(core, type.lanes());
  // Bits that came from a longer mask keep their width, so that one rule can cover both moves.
  if (bits.width() < word.bits() ||
      !core.can().supports(Op::Bitcast, i1.withLanes(bits.width()), bits.type()))
    bits = resized(core, bits, AnyBits, word);
  if (core.opOf(bits) == Op::Bitcast && isMask(core.operand(bits, 0).type()))
    return inRegisterAs(core, core.operand(bits, 0), type);
  return inRegisterAs(
      core,
      core.place(core.create(Op::Bitcast, i1.withLanes(bits.width()), {static_cast<Value *>(&bits), 1})),
      type);
}

/// The shortest legal vector that can hold `type` and has a Select by a mask, or void.
Type maskableFrom(Legalizer &core, Type type) {
  Type longer = core.can().vectorOfAtLeast(type.element(), type.lanes());
  while (!longer.isNone() && !core.can().supports(Op::Select, longer, longer.withElement(i1)))
    longer = core.can().vectorOfAtLeast(type.element(), longer.lanes() + 1);
  return longer;
}

Value compareToMask(Legalizer &core, Value node) {
  if (const Value selected = core.tryRules(node))
    return selected;
  const Op op = core.opOf(node);
  const BoundValue left = core.operand(node, 0), right = core.operand(node, 1);
  const Type compared = left.type();
  if (!isIntegerComparison(op) && !isFloatComparison(op))
    return expandOverflow(core, node);
  if (isMask(compared) && (op == Op::Eq || op == Op::Ne))
    return op == Op::Ne ? left ^ right : ~(left ^ right);
  const Shape shape = core.can().shapeOf(compared);
  if (shape.kind == Kind::Promoted || isMask(compared))
    return promoteComparison(core, node, isMask(compared) ? compared.withElement(i8) : shape.first);
  if (!core.can().hasVectorsOf(compared.element()))
    return scalarize(core, node);
  if (shape.kind == Kind::Split)
    return splitVector(core, node, shape.first.lanes());
  const Type maskable = maskableFrom(core, compared);
  if (maskable.isNone() && compared.isInteger() && compared.elementBits() < core.pointer().bits())
    return promoteComparison(core, node, compared.withElement(Type::integer(2 * compared.elementBits())));
  if (maskable.isNone() || maskable == compared || core.function[node].is(Node::StrictFloat))
    return scalarize(core, node);
  return widenVector(core, node, maskable.lanes());
}

Value selectByMask(Legalizer &core, Value node) {
  const Type type = core.typeOf(node);
  const BoundValue condition = core.operand(node, 0), ifTrue = core.operand(node, 1),
                   ifFalse = core.operand(node, 2);
  if (const Value folded = fold(core.function, Op::Select, type, core.operandsOf(node)))
    return folded;
  const Shape shape = core.can().shapeOf(type);
  if (!condition.type().isVector()) {
    if (shape.kind != Kind::Legal)
      return legalizeSelect(core, node);
    const BoundValue taken = maskBits(core, ifTrue, wordFor(core, type.lanes()));
    return maskFromBits(core, condition.select(taken, maskBits(core, ifFalse, taken.type())), type);
  }
  if (isMask(type)) {
    if (core.isConstant(ifTrue, -1))
      return condition | ifFalse;
    const BoundValue taken = condition & ifTrue;
    return core.isConstant(ifFalse, 0) ? taken : taken | (~condition & ifFalse);
  }
  if (const Value selected = core.tryRules(node))
    return selected;
  if (shape.kind == Kind::Split && core.can().hasVectorsOf(type.element()))
    return splitVector(core, node, shape.first.lanes());
  const Type maskable = shape.kind == Kind::Promoted ? Type() : maskableFrom(core, type);
  return maskable.isNone() ? legalizeSelect(core, node) : widenVector(core, node, maskable.lanes());
}

Value extendMask(Legalizer &core, Value node) {
  if (const Value selected = core.tryRules(node))
    return selected;
  const Op op = core.opOf(node);
  const Type type = core.typeOf(node);
  const BoundValue mask = core.operand(node, 0);
  if (op == Op::AnyExtend)
    return mask.convert(Op::SignExtend, type);
  if (!core.can().hasVectorsOf(type.element()))
    return scalarize(core, node);
  if (const Shape shape = core.can().shapeOf(type); shape.kind == Kind::Split)
    return splitVector(core, node, shape.first.lanes());
  const Type maskable = maskableFrom(core, type);
  if (maskable == type)
    return mask.select(core.constant(type, op == Op::SignExtend ? -1 : 1), core.constant(type, 0));
  if (!maskable.isNone())
    return widenVector(core, node, maskable.lanes());
  if (type.elementBits() >= core.pointer().bits())
    return scalarize(core, node);
  return mask.convert(op, type.withElement(Type::integer(2 * type.elementBits())))
      .convert(Op::Truncate, type);
}

Value combineMasks(Legalizer &core, Value node) {
  if (const Value selected = core.tryRules(node))
    return selected;
  const Type type = core.typeOf(node);
  const auto as = [&](Op op) { return core.operand(node, 0).apply(op, core.operand(node, 1)); };
  switch (const Op op = core.opOf(node)) {
  case Op::Add:
  case Op::Sub: return as(Op::Xor);
  case Op::Mul:
  case Op::UMin:
  case Op::SMax: return as(Op::And);
  case Op::UMax:
  case Op::SMin: return as(Op::Or);
  case Op::And:
  case Op::Or:
  case Op::Xor: {
    const BoundValue left = maskBits(core, core.operand(node, 0), wordFor(core, type.lanes()));
    return maskFromBits(core, left.apply(op, maskBits(core, core.operand(node, 1), left.type())), type);
  }
  default: return promote(core, node, type.withElement(i8));
  }
}

Value accessMaskLane(Legalizer &core, Value node) {
  const bool inserts = core.opOf(node) == Op::InsertLane;
  BoundValue mask = core.operand(node, 0), index = core.operand(node, inserts ? 2 : 1);
  const Type type = mask.type();
  const Shape shape = core.can().shapeOf(type);
  if (core.isConstant(index)) {
    const uint64_t lane = core.function[index].unsignedImmediate();
    if (lane >= type.lanes())
      return core.undefined(core.typeOf(node));
    if (shape.kind == Kind::Split) {
      const unsigned low = shape.first.lanes();
      Pieces pieces = core.piecesOf(mask);
      Value &piece = lane < low ? pieces.first : pieces.second;
      if (!inserts)
        return extract(core, piece, lane % low);
      piece = !core.typeOf(piece).isVector()
                  ? core.operand(node, 1)
                  : core.emit(
                        Op::InsertLane, core.typeOf(piece),
                        {piece, core.operand(node, 1), core.constant(i32, static_cast<int64_t>(lane % low))});
      return core.fromPieces(type, pieces);
    }
  }
  const bool isSplit = shape.kind == Kind::Split;
  const BoundValue bits =
      isSplit ? mask.as(Type::integer(type.lanes())) : maskBits(core, mask, wordFor(core, type.lanes()));
  const BoundValue place = resized(core, index, ZeroBits, bits.type());
  if (!inserts)
    return (core.isConstant(index) && !isSplit ? bits & core.constant(bits.type(), 1) << place
                                               : bits >> place & 1)
        .is(Op::Ne, 0);
  const BoundValue others = bits & ~(core.constant(bits.type(), 1) << place);
  const BoundValue changed = others | extended(core, core.operand(node, 1), ZeroBits, bits.type()) << place;
  return isSplit ? changed.as(type) : maskFromBits(core, changed, type);
}

Value reduceMask(Legalizer &core, Op op, BoundValue mask) {
  if (const Shape shape = core.can().shapeOf(mask.type());
      shape.kind == Kind::Split && shape.first == shape.second)
    return reduceMask(core, op, core.firstPiece(mask).apply(op, core.secondPiece(mask)));
  const BoundValue bits = mask.as(Type::integer(mask.type().lanes()));
  if (op == Op::Add || op == Op::Xor)
    return (bits.apply(Op::PopCount) & 1).is(Op::Ne, 0);
  return op == Op::Or || op == Op::UMax || op == Op::SMin ? bits.is(Op::Ne, 0) : bits.is(Op::Eq, -1);
}

} // namespace

std::optional<Value> legalizeOnMasks(Legalizer &core, Value node) {
  const Op op = core.opOf(node);
  const Type type = core.typeOf(node);
  if (core.function[node].operands.empty() ||
      !(isComputation(op) || isOneOf(op, {Op::Permute, Op::Load, Op::Store})))
    return std::nullopt;
  const BoundValue first = core.operand(node, 0);
  if (!isMask(type) && !isMask(first.type()))
    return std::nullopt;
  const Type integer = Type::integer((isMask(type) ? type : first.type()).lanes());
  switch (op) {
  case Op::Load: return load(core, integer, first, 0, AccessFacts::of(core.function[node])).as(type);
  case Op::Store:
    store(core, first.as(integer), core.operand(node, 1), 0, AccessFacts::of(core.function[node]));
    return Value();
  case Op::Bitcast:
    if (has(core.opOf(first), OpInfo::Blockless) || type == first.type())
      return std::nullopt;
    if (isMask(type))
      return core.kindOf(type) == Kind::Split ? unpackLanes(core, first.as(integer), type)
                                              : maskFromBits(core, first.as(integer), type);
    if (core.kindOf(first.type()) == Kind::Split)
      return core.bind(packLanes(core, first)).as(type);
    return resized(core, maskBits(core, first, wordFor(core, integer.bits())), AnyBits, integer).as(type);
  case Op::Splat:
  case Op::ScalarToVector:
    if (has(core.opOf(first), OpInfo::Blockless) || core.kindOf(type) != Kind::Legal)
      return std::nullopt;
    return maskFromBits(core, extended(core, first, SignBits, wordFor(core, type.lanes())), type);
  case Op::ExtractLane:
  case Op::InsertLane: return accessMaskLane(core, node);
  case Op::Reduce: return reduceMask(core, static_cast<Op>(core.function[node].immediate), first);
  case Op::Select: return selectByMask(core, node);
  case Op::Truncate:
    return core.isLiteral(first) ? resizeLiteral(core, first, AnyBits, type) : (first & 1).is(Op::Ne, 0);
  case Op::ZeroExtend:
  case Op::SignExtend:
  case Op::AnyExtend:
    if (has(core.opOf(first), OpInfo::Blockless) || core.kindOf(type) == Kind::Promoted)
      return std::nullopt;
    return extendMask(core, node);
  default:
    if (has(op, OpInfo::Compares))
      return compareToMask(core, node);
    return has(op, OpInfo::IntegerArithmetic) && core.can().isLegal(type)
               ? std::optional(combineMasks(core, node))
               : std::nullopt;
  }
}

Value pickMaskLanes(Legalizer &core, Type type, Lanes lanes) {
  struct Run {
    Value source;
    int distance;
    llvm::APInt places;
  };
  const unsigned count = type.lanes();
  llvm::SmallVector<Run, 4> runs;
  llvm::APInt ones(count, 0), defined(count, 0);
  unsigned longest = count, vectorRuns = 0;
  for (unsigned place = 0; place < count; ++place) {
    const Lane lane = lanes[place] = resolveLane(core, lanes[place]);
    if (!lane.source)
      continue;
    defined.setBit(place);
    if (core.isLiteral(lane.source)) {
      ones.setBitVal(place, bitsOf(core, lane.source)[lane.index]);
      continue;
    }
    const int distance = static_cast<int>(place - lane.index);
    Run *run = llvm::find_if(
        runs, [&](const Run &each) { return each.source == lane.source && each.distance == distance; });
    if (run == runs.end()) {
      run = &runs.emplace_back(Run{lane.source, distance, llvm::APInt(count, 0)});
      longest = std::max(longest, core.typeOf(lane.source).lanes());
      vectorRuns += core.typeOf(lane.source).isVector();
    }
    run->places.setBit(place);
  }

  if (runs.size() == 1 && vectorRuns == 1 && runs[0].distance == 0) {
    const BoundValue same = inRegisterAs(core, runs[0].source, type);
    return runs[0].places == defined
               ? same
               : (same & literal(core, type, runs[0].places)) | literal(core, type, ones);
  }
  constexpr unsigned mostShifts = 4;
  if (vectorRuns > mostShifts) {
    Type wide = core.can().vectorWithLanes(count, 32);
    wide = wide.isNone() ? type.withElement(i8) : wide;
    llvm::SmallVector<std::pair<Value, Value>, 2> extensions;
    for (Lane &lane : lanes) {
      if (!lane.source)
        continue;
      auto *known = llvm::find_if(extensions, [&](const auto &each) { return each.first == lane.source; });
      if (known == extensions.end())
        known = &extensions.emplace_back(
            lane.source,
            extended(core, lane.source, SignBits, core.typeOf(lane.source).withElement(wide.element())));
      lane.source = known->second;
    }
    return pickLanes(core, wide, std::move(lanes)).is(Op::SLt, 0);
  }

  const Type word = wordFor(core, longest);
  BoundValue result = literal(core, word, ones.zext(word.bits()));
  for (const Run &run : runs) {
    const bool isScalar = !core.typeOf(run.source).isVector();
    BoundValue bits =
        isScalar ? extended(core, run.source, ZeroBits, word) : maskBits(core, run.source, word);
    bits = run.distance >= 0 ? bits << run.distance : bits >> -run.distance;
    if (!isScalar && !(defined & ~run.places).lshr(std::max(run.distance, 0)).isZero())
      bits = bits & literal(core, word, run.places.zext(word.bits()));
    result = result | bits;
  }
  return maskFromBits(core, result, type);
}

} // namespace pleat::legalize

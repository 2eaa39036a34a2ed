// Vectors of i1 on a target whose registers hold them, a bit for each lane. The target must compare into
// masks and select by them in at least one length of vector, and move them to and from integers. What has no
// rule is done on those integers, or on wider lanes.
#include "legalize/legalizer.h"

#include "ir/error.h"

namespace pleat::legalize {

std::optional<Value> Legalizer::lowerOnMasks(Value node) {
  const Op op = opOf(node);
  const Type type = typeOf(node);
  if (function_[node].operands.empty() ||
      !(isComputation(op) || isOneOf(op, {Op::Permute, Op::Load, Op::Store})))
    return std::nullopt;
  const Term first = operand(node, 0);
  if (!isMask(type) && !isMask(first.type()))
    return std::nullopt;
  const Type integer = Type::integer((isMask(type) ? type : first.type()).lanes());
  switch (op) {
  case Op::Load: return load(integer, first, 0, function_[node].flags).as(type);
  case Op::Store: store(first.as(integer), operand(node, 1), 0, function_[node].flags); return Value();
  case Op::Bitcast:
    if (has(opOf(first), OpInfo::Blockless) || type == first.type())
      return std::nullopt;
    if (isMask(type))
      return kindOf(type) == Kind::Split ? unpackLanes(first.as(integer), type)
                                         : maskFromBits(first.as(integer), type);
    if (kindOf(first.type()) == Kind::Split)
      return term(packLanes(first)).as(type);
    return resized(maskBits(first, wordFor(integer.bits())), AnyBits, integer).as(type);
  case Op::Splat:
  case Op::ScalarToVector:
    if (has(opOf(first), OpInfo::Blockless) || kindOf(type) != Kind::Legal)
      return std::nullopt;
    return maskFromBits(extended(first, SignBits, wordFor(type.lanes())), type);
  case Op::ExtractLane:
  case Op::InsertLane: return accessMaskLane(node);
  case Op::Reduce: return reduceMask(static_cast<Op>(function_[node].immediate), first);
  case Op::Select: return selectByMask(node);
  case Op::Truncate:
    return isLiteral(first) ? resizeLiteral(first, AnyBits, type) : (first & 1).is(Op::Ne, 0);
  case Op::ZeroExtend:
  case Op::SignExtend:
  case Op::AnyExtend:
    if (has(opOf(first), OpInfo::Blockless) || kindOf(type) == Kind::Promoted)
      return std::nullopt;
    return extendMask(node);
  default:
    if (has(op, OpInfo::Compares))
      return compareToMask(node);
    return has(op, OpInfo::IntegerArithmetic) && can_->isLegal(type) ? std::optional(combineMasks(node))
                                                                     : std::nullopt;
  }
}

/// The narrowest integer that a mask of so many lanes can be moved to.
Type Legalizer::wordFor(unsigned lanes) const {
  for (const Type word : can_->integers())
    if (word.bits() >= lanes && can_->supports(Op::Bitcast, word, i1.withLanes(word.bits())))
      return word;
  throw CompileError("no instruction moves a mask of " + std::to_string(lanes) + " lanes to an integer");
}

/// The mask fits a register. Above its lanes the integer has garbage.
Term Legalizer::maskBits(Value mask, Type word) {
  if (isLiteral(mask))
    return literal(word, bitsOf(mask).zextOrTrunc(word.bits()));
  if (opOf(mask) == Op::Undefined)
    return constant(word, 0);
  if (!can_->isLegal(typeOf(mask)))
    return maskBits(firstPiece(mask), word);
  while (opOf(mask) == Op::Resize)
    mask = operand(mask, 0);
  if (opOf(mask) == Op::Bitcast && operand(mask, 0).type().isScalarInteger())
    return resized(operand(mask, 0), AnyBits, word);
  const Value whole = inRegisterAs(mask, i1.withLanes(word.bits()));
  return term(builder_.place(create(Op::Bitcast, word, {&whole, 1})));
}

Term Legalizer::maskFromBits(Term bits, Type type) {
  if (const Shape shape = can_->shapeOf(type); shape.kind == Kind::Widened)
    return fromPieces(type, {maskFromBits(bits, shape.first)});
  if (isLiteral(bits))
    return literal(type, bitsOf(bits).zextOrTrunc(type.bits()));
  if (opOf(bits) == Op::Undefined)
    return undefined(type);
  const Type word = wordFor(type.lanes());
  // A word that came from a longer mask stays as it is, so that one rule can cover the way there and back.
  if (bits.width() < word.bits() || !can_->supports(Op::Bitcast, i1.withLanes(bits.width()), bits.type()))
    bits = resized(bits, AnyBits, word);
  if (opOf(bits) == Op::Bitcast && isMask(operand(bits, 0).type()))
    return inRegisterAs(operand(bits, 0), type);
  return inRegisterAs(
      builder_.place(create(Op::Bitcast, i1.withLanes(bits.width()), {static_cast<Value *>(&bits), 1})),
      type);
}

/// The shortest legal vector that holds the type and that a mask can select from, or void.
Type Legalizer::maskableFrom(Type type) const {
  Type longer = can_->vectorOfAtLeast(type.element(), type.lanes());
  while (!longer.isNone() && !can_->supports(Op::Select, longer, longer.withElement(i1)))
    longer = can_->vectorOfAtLeast(type.element(), longer.lanes() + 1);
  return longer;
}

Value Legalizer::compareToMask(Value node) {
  if (const Value selected = tryRules(node))
    return selected;
  const Op op = opOf(node);
  const Term left = operand(node, 0), right = operand(node, 1);
  const Type compared = left.type();
  if (!isIntegerComparison(op) && !isFloatComparison(op))
    return expandOverflow(node);
  if (isMask(compared) && (op == Op::Eq || op == Op::Ne))
    return op == Op::Ne ? left ^ right : ~(left ^ right);
  const Shape shape = can_->shapeOf(compared);
  if (shape.kind == Kind::Promoted || isMask(compared))
    return promoteComparison(node, isMask(compared) ? compared.withElement(i8) : shape.first);
  if (!can_->hasVectorsOf(compared.element()))
    return scalarize(node);
  if (shape.kind == Kind::Split)
    return splitVector(node, shape.first.lanes());
  const Type maskable = maskableFrom(compared);
  if (maskable.isNone() && compared.isInteger() && compared.elementBits() < pointer().bits())
    return promoteComparison(node, compared.withElement(Type::integer(2 * compared.elementBits())));
  if (maskable.isNone() || maskable == compared || function_[node].is(Node::StrictFloat))
    return scalarize(node);
  return widenVector(node, maskable.lanes());
}

Value Legalizer::selectByMask(Value node) {
  const Type type = typeOf(node);
  const Term condition = operand(node, 0), ifTrue = operand(node, 1), ifFalse = operand(node, 2);
  if (const Value folded = fold(Op::Select, type, operandsOf(node)))
    return folded;
  const Shape shape = can_->shapeOf(type);
  if (!condition.type().isVector()) {
    if (shape.kind != Kind::Legal)
      return lowerSelect(node);
    const Term taken = maskBits(ifTrue, wordFor(type.lanes()));
    return maskFromBits(condition.select(taken, maskBits(ifFalse, taken.type())), type);
  }
  if (isMask(type)) {
    if (function_.isConstant(ifTrue, -1))
      return condition | ifFalse;
    const Term taken = condition & ifTrue;
    return function_.isConstant(ifFalse, 0) ? taken : taken | (~condition & ifFalse);
  }
  if (const Value selected = tryRules(node))
    return selected;
  if (shape.kind == Kind::Split && can_->hasVectorsOf(type.element()))
    return splitVector(node, shape.first.lanes());
  const Type maskable = shape.kind == Kind::Promoted ? Type() : maskableFrom(type);
  return maskable.isNone() ? lowerSelect(node) : widenVector(node, maskable.lanes());
}

Value Legalizer::extendMask(Value node) {
  if (const Value selected = tryRules(node))
    return selected;
  const Op op = opOf(node);
  const Type type = typeOf(node);
  const Term mask = operand(node, 0);
  if (op == Op::AnyExtend)
    return mask.convert(Op::SignExtend, type);
  if (!can_->hasVectorsOf(type.element()))
    return scalarize(node);
  if (const Shape shape = can_->shapeOf(type); shape.kind == Kind::Split)
    return splitVector(node, shape.first.lanes());
  const Type maskable = maskableFrom(type);
  if (maskable == type)
    return mask.select(constant(type, op == Op::SignExtend ? -1 : 1), constant(type, 0));
  if (!maskable.isNone())
    return widenVector(node, maskable.lanes());
  if (type.elementBits() >= pointer().bits())
    return scalarize(node);
  return mask.convert(op, type.withElement(Type::integer(2 * type.elementBits())))
      .convert(Op::Truncate, type);
}

Value Legalizer::combineMasks(Value node) {
  if (const Value selected = tryRules(node))
    return selected;
  const Type type = typeOf(node);
  const auto as = [&](Op op) { return operand(node, 0).apply(op, operand(node, 1)); };
  switch (const Op op = opOf(node)) {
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
    const Term left = maskBits(operand(node, 0), wordFor(type.lanes()));
    return maskFromBits(left.apply(op, maskBits(operand(node, 1), left.type())), type);
  }
  default: return promote(node, type.withElement(i8));
  }
}

Value Legalizer::accessMaskLane(Value node) {
  const bool inserts = opOf(node) == Op::InsertLane;
  Term mask = operand(node, 0), index = operand(node, inserts ? 2 : 1);
  const Type type = mask.type();
  const Shape shape = can_->shapeOf(type);
  if (function_.isConstant(index)) {
    const uint64_t lane = function_[index].unsignedImmediate();
    if (lane >= type.lanes())
      return undefined(typeOf(node));
    if (shape.kind == Kind::Split) {
      const unsigned low = shape.first.lanes();
      Pieces pieces = piecesOf(mask);
      Value &piece = lane < low ? pieces.first : pieces.second;
      if (!inserts)
        return extract(piece, lane % low);
      piece = !typeOf(piece).isVector()
                  ? operand(node, 1)
                  : emit(Op::InsertLane, typeOf(piece),
                         {piece, operand(node, 1), constant(i32, static_cast<int64_t>(lane % low))});
      return fromPieces(type, pieces);
    }
  }
  const bool isSplit = shape.kind == Kind::Split;
  const Term bits = isSplit ? mask.as(Type::integer(type.lanes())) : maskBits(mask, wordFor(type.lanes()));
  const Term place = resized(index, ZeroBits, bits.type());
  if (!inserts)
    return (function_.isConstant(index) && !isSplit ? bits & constant(bits.type(), 1) << place
                                                    : bits >> place & 1)
        .is(Op::Ne, 0);
  const Term others = bits & ~(constant(bits.type(), 1) << place);
  const Term changed = others | extended(operand(node, 1), ZeroBits, bits.type()) << place;
  return isSplit ? changed.as(type) : maskFromBits(changed, type);
}

Value Legalizer::reduceMask(Op op, Term mask) {
  if (const Shape shape = can_->shapeOf(mask.type());
      shape.kind == Kind::Split && shape.first == shape.second)
    return reduceMask(op, firstPiece(mask).apply(op, secondPiece(mask)));
  const Term bits = mask.as(Type::integer(mask.type().lanes()));
  if (op == Op::Add || op == Op::Xor)
    return (bits.apply(Op::PopCount) & 1).is(Op::Ne, 0);
  return op == Op::Or || op == Op::UMax || op == Op::SMin ? bits.is(Op::Ne, 0) : bits.is(Op::Eq, -1);
}

/// Lanes that come from one source over the same distance move together, by a shift.
Value Legalizer::gatherMask(Type type, Lanes lanes) {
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
    const Lane lane = lanes[place] = resolveLane(lanes[place]);
    if (!lane.source)
      continue;
    defined.setBit(place);
    if (isLiteral(lane.source)) {
      ones.setBitVal(place, bitsOf(lane.source)[lane.index]);
      continue;
    }
    const int distance = static_cast<int>(place - lane.index);
    Run *run = llvm::find_if(
        runs, [&](const Run &each) { return each.source == lane.source && each.distance == distance; });
    if (run == runs.end()) {
      run = &runs.emplace_back(Run{lane.source, distance, llvm::APInt(count, 0)});
      longest = std::max(longest, typeOf(lane.source).lanes());
      vectorRuns += typeOf(lane.source).isVector();
    }
    run->places.setBit(place);
  }

  if (runs.size() == 1 && vectorRuns == 1 && runs[0].distance == 0) {
    const Term same = inRegisterAs(runs[0].source, type);
    return runs[0].places == defined ? same : (same & literal(type, runs[0].places)) | literal(type, ones);
  }
  constexpr unsigned mostShifts = 4;
  if (vectorRuns > mostShifts) {
    Type wide = can_->vectorWithLanes(count, 32);
    wide = wide.isNone() ? type.withElement(i8) : wide;
    llvm::SmallVector<std::pair<Value, Value>, 2> extensions;
    for (Lane &lane : lanes) {
      if (!lane.source)
        continue;
      auto *known = llvm::find_if(extensions, [&](const auto &each) { return each.first == lane.source; });
      if (known == extensions.end())
        known = &extensions.emplace_back(
            lane.source, extended(lane.source, SignBits, typeOf(lane.source).withElement(wide.element())));
      lane.source = known->second;
    }
    return gather(wide, std::move(lanes)).is(Op::SLt, 0);
  }

  const Type word = wordFor(longest);
  Term result = literal(word, ones.zext(word.bits()));
  for (const Run &run : runs) {
    const bool isScalar = !typeOf(run.source).isVector();
    Term bits = isScalar ? extended(run.source, ZeroBits, word) : maskBits(run.source, word);
    bits = run.distance >= 0 ? bits << run.distance : bits >> -run.distance;
    if (!isScalar && !(defined & ~run.places).lshr(std::max(run.distance, 0)).isZero())
      bits = bits & literal(word, run.places.zext(word.bits()));
    result = result | bits;
  }
  return maskFromBits(result, type);
}

} // namespace pleat::legalize

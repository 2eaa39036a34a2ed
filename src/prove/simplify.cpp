// Makes terms, in a normal form where that is cheap. Extensions, constant shifts and masks all become
// concatenations of fields, and bitwise operations and equalities work field by field. So a value that goes
// through a register, memory or a change of lanes comes out as the term that went in.
#include "prove/symbolic.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVectorExtras.h>

#include <numeric>

namespace pleat::prove {

using llvm::APInt;

namespace {

using enum TermKind;

/// A mask with more runs of equal bits than this is not cut into fields.
constexpr unsigned mostRuns = 4;

Term make(TermNode node) {
  Terms &terms = node.operands[0].terms();
  if (!llvm::all_of(node.operands, [](Term operand) { return operand.isConstant(); }))
    return terms.intern(std::move(node));
  llvm::SmallVector<APInt, 4> values;
  for (const Term operand : node.operands)
    values.push_back(operand->bits);
  return terms.constant(compute(node, values));
}

Term make(TermKind kind, Term a, Term b) {
  assert(a.width() == b.width());
  return make({kind, kind == Eq || kind == ULt || kind == SLt ? 1 : a.width(), {a, b}});
}

/// Orders the operands of a commutative operation. A constant goes second.
void order(Term &a, Term &b) {
  assert(a.width() == b.width());
  if (std::pair(a.isConstant(), a->id) > std::pair(b.isConstant(), b->id))
    std::swap(a, b);
}

bool areOpposite(Term a, Term b) {
  return (a.is(Not) && a.operand(0) == b) || (b.is(Not) && b.operand(0) == a);
}

Term repeat(Term truth, unsigned width) { return width == 1 ? truth : make({Repeat, width, {truth}}); }
/// The truth value that is in every bit of the term, or null.
Term repeated(Term term) { return term.is(Repeat) ? term.operand(0) : term.width() == 1 ? term : Term(); }

/// Applies `combine` to each field of the two. Empty unless one of them is made of fields.
TermList byFields(Term a, Term b, bool cutsMasks, llvm::function_ref<Term(Term, Term)> combine) {
  APInt starts(a.width(), 0);
  for (const Term term : {a, b})
    if (term.is(Concat))
      for (unsigned position = 0; const Term part : term->operands)
        starts.setBit(std::exchange(position, position + part.width()));
  if (cutsMasks && b.isConstant() && a.width() > 1)
    if (const APInt changes = (b->bits ^ b->bits.shl(1)) | 1; changes.popcount() <= mostRuns)
      starts |= changes;
  TermList fields;
  if (starts.popcount() < 2)
    return fields;
  for (unsigned from = 0, to = 1; to <= a.width(); ++to)
    if (to == a.width() || starts[to]) {
      fields.push_back(combine(a.extract(to - from, from), b.extract(to - from, from)));
      from = to;
    }
  return fields;
}

/// And or Or.
Term lattice(TermKind kind, Term a, Term b) {
  order(a, b);
  const bool isAnd = kind == And;
  if (a == b || (isAnd ? b.isAllOnes() : b.isZero()))
    return a;
  if ((isAnd ? b.isZero() : b.isAllOnes()) || areOpposite(a, b))
    return a.number(isAnd ? 0 : -1);
  if (a.isConstant())
    return make(kind, a, b);
  if (const TermList fields = byFields(a, b, true, [&](Term x, Term y) { return lattice(kind, x, y); });
      !fields.empty())
    return concat(fields);
  for (const auto &[x, y] : {std::pair(a, b), std::pair(b, a)}) {
    if (x.is(Repeat))
      return isAnd ? x.operand(0).choose(y, y.number(0)) : x.operand(0).choose(y.number(-1), y);
    if ((x.is(And) || x.is(Or)) && llvm::is_contained(x->operands, y))
      return x.is(kind) ? x : y;
    if (x.is(kind) && (areOpposite(x.operand(0), y) || areOpposite(x.operand(1), y)))
      return a.number(isAnd ? 0 : -1);
  }
  if (b.isConstant() && a.is(Choose) && a.operand(1).isConstant() && a.operand(2).isConstant())
    return a.operand(0).choose(lattice(kind, a.operand(1), b), lattice(kind, a.operand(2), b));
  return make(kind, a, b);
}

/// A term as a sum of a constant and the rest, which is null if there is none.
std::pair<Term, APInt> splitSum(Term term) {
  if (term.isConstant())
    return {Term(), term->bits};
  if (term.is(Add) && term.operand(1).isConstant())
    return {term.operand(0), term.operand(1)->bits};
  return {term, APInt(term.width(), 0)};
}

Term joinSum(Terms &terms, Term rest, const APInt &offset) {
  return !rest ? terms.constant(offset) : offset.isZero() ? rest : make(Add, rest, terms.constant(offset));
}

Term extractFrom(Term term, unsigned width, unsigned from) {
  const auto part = [&](unsigned position) { return term.operand(position).extract(width, from); };
  switch (term->kind) {
  case Extract: return term.operand(0).extract(width, from + term->detail);
  case Repeat: return repeat(term.operand(0), width);
  case Concat: {
    TermList parts;
    for (unsigned position = 0; const Term each : term->operands) {
      const unsigned low = std::max(from, position), high = std::min(from + width, position + each.width());
      if (low < high)
        parts.push_back(each.extract(high - low, low - position));
      position += each.width();
    }
    return concat(parts);
  }
  case Not: return ~part(0);
  case And:
  case Or:
  case Xor: return term.terms().like(term, {part(0), part(1)});
  case Choose: return term.operand(0).choose(part(1), part(2));
  case Add:
  case Sub:
  case Mul:
    if (from == 0)
      return term.terms().like(term, {part(0), part(1)});
    if (from + width < term.width() && !term.is(Mul)) // Higher bits of the operands do not matter.
      return term.extract(from + width, 0).extract(width, from);
    break;
  default: break;
  }
  return make({Extract, width, {term}, from});
}

/// One term for two adjacent fields, or null.
Term joined(Term low, Term high) {
  const unsigned width = low.width() + high.width();
  if (low.isConstant() && high.isConstant())
    return low.terms().constant(high->bits.concat(low->bits));
  if (repeated(low) && repeated(low) == repeated(high))
    return repeat(repeated(low), width);
  if (low.is(Not) && high.is(Not))
    if (const Term inner = joined(low.operand(0), high.operand(0)))
      return ~inner;
  if (high.is(Extract) && high->detail >= low.width()) {
    const Term source = high.operand(0);
    const unsigned from = high->detail - low.width();
    if (source.extract(low.width(), from) == low)
      if (const Term whole = source.extract(width, from); !whole.is(Concat))
        return whole;
  }
  return {};
}

/// The magnitude and the sign of a float's bits.
std::pair<Term, Term> splitSign(Term bits) { return {bits.extract(bits.width() - 1, 0), bits.sign()}; }

} // namespace

unsigned significantBits(Term term, bool isSigned) {
  if (term.isConstant())
    return std::max(1U, isSigned ? term->bits.getSignificantBits() : term->bits.getActiveBits());
  if (!term.is(Concat))
    return term.width();
  const Term top = term->operands.back();
  const unsigned below = term.width() - top.width();
  if (top.isZero())
    return below + (isSigned ? 1 : 0);
  if (isSigned && repeated(top))
    return below + (repeated(top) == term.bit(below - 1) ? 0 : 1);
  return term.width();
}

Term Term::operator~() const {
  switch (node_->kind) {
  case Not: return operand(0);
  case Repeat: return repeat(~operand(0), width());
  case Concat: return concat(llvm::map_to_vector(node_->operands, [](Term part) { return ~part; }));
  case Choose:
    if (operand(1).isConstant() && operand(2).isConstant())
      return operand(0).choose(~operand(1), ~operand(2));
    break;
  default: break;
  }
  return make({Not, width(), {*this}});
}

Term Term::operator&(Term other) const { return lattice(And, *this, other); }
Term Term::operator|(Term other) const { return lattice(Or, *this, other); }

Term Term::operator^(Term other) const {
  Term a = *this, b = other;
  order(a, b);
  if (a == b)
    return number(0);
  if (b.isZero() || b.isAllOnes())
    return b.isZero() ? a : ~a;
  if (a.is(Not) || b.is(Not))
    return a.is(Not) ? ~(a.operand(0) ^ b) : ~(a ^ b.operand(0));
  if (a.isConstant())
    return make(Xor, a, b);
  if (const TermList fields = byFields(a, b, true, std::bit_xor()); !fields.empty())
    return concat(fields);
  if (a.is(Repeat) && b.is(Repeat))
    return repeat(a.operand(0) ^ b.operand(0), width());
  for (const auto &[x, y] : {std::pair(a, b), std::pair(b, a)})
    if (x.is(Xor) && llvm::is_contained(x->operands, y))
      return x.operand(x.operand(0) == y ? 1 : 0);
  return make(Xor, a, b);
}

Term Term::operator+(Term other) const {
  if (width() == 1)
    return *this ^ other;
  auto [a, offset] = splitSum(*this);
  auto [b, otherOffset] = splitSum(other);
  if (a && b)
    order(a, b);
  return joinSum(terms(), a && b ? make(Add, a, b) : a ? a : b, offset + otherOffset);
}

Term Term::operator-(Term other) const {
  if (width() == 1)
    return *this ^ other;
  const auto [a, offset] = splitSum(*this);
  const auto [b, otherOffset] = splitSum(other);
  const Term difference = terms().constant(offset - otherOffset);
  if (a == b)
    return difference;
  if (!b)
    return a + difference;
  if (a && a.is(Add) && llvm::is_contained(a->operands, b))
    return a.operand(a.operand(0) == b ? 1 : 0) + difference;
  return make(Sub, a ? a : number(0), b) + difference;
}

Term Term::operator*(Term other) const {
  Term a = *this, b = other;
  order(a, b);
  if (width() == 1 || b.isZero())
    return a & b;
  if (b.isConstant() && b->bits.isPowerOf2())
    return a.shift(Shl, number(b->bits.logBase2()));
  if (b.isConstant())
    return b.isAllOnes() ? -a : make(Mul, a, b);
  // Every product of extensions is stated by the one unsigned product that is twice as wide as they are.
  const unsigned plain = std::max(significantBits(a, false), significantBits(b, false));
  if (2 * plain < width())
    return (a.zext(2 * plain) * b.zext(2 * plain)).zext(width());
  const unsigned half = std::max(significantBits(a, true), significantBits(b, true));
  if (2 * plain == width() || 2 * half > width())
    return make(Mul, a, b);
  const Term x = a.zext(half), y = b.zext(half), product = x.zext(2 * half) * y.zext(2 * half);
  const Term excess = x.sign().choose(y, y.number(0)) + y.sign().choose(x, x.number(0));
  return concat({product.zext(half), product.extract(half, half) - excess}).sext(width());
}

Term Term::divide(TermKind kind, Term divisor) const {
  const bool isSigned = kind == SDiv || kind == SRem;
  if (!isSigned && divisor.isConstant() && divisor->bits.isPowerOf2())
    return kind == UDiv ? shift(LShr, number(divisor->bits.logBase2())) : *this & (divisor - number(1));
  const unsigned narrow = std::max(significantBits(*this, isSigned), significantBits(divisor, isSigned));
  if (narrow == width() || (isConstant() && divisor.isConstant()))
    return make(kind, *this, divisor);
  const Term a = extract(narrow, 0), b = divisor.extract(narrow, 0), result = a.divide(kind, b);
  switch (kind) {
  case UDiv: return concat({result, repeat(b.eq(0), width() - narrow)});
  case URem: return result.zext(width());
  case SRem: return result.sext(width());
  default: { // The narrow quotient has the wrong sign if it overflows.
    const Term overflows = a.eq(terms().constant(APInt::getSignedMinValue(narrow))) & b.eq(-1);
    return narrow == 1 ? make(kind, *this, divisor)
                       : concat({result, repeat(result.sign() & ~overflows, width() - narrow)});
  }
  }
}

Term Term::shift(TermKind kind, Term count) const {
  if (isZero() || count.isZero())
    return *this;
  if (!count.isConstant())
    return make(kind, *this, count);
  const auto by = static_cast<unsigned>(count->bits.getLimitedValue(width()));
  const Term filler = kind == AShr ? repeat(sign(), by) : terms().constant(by, 0);
  if (by == width())
    return filler;
  return kind == Shl ? concat({filler, extract(width() - by, 0)})
                     : concat({extract(width() - by, by), filler});
}

Term Term::extract(unsigned bits, unsigned from) const {
  assert(bits > 0 && from + bits <= width());
  if (bits == width())
    return *this;
  if (isConstant())
    return terms().constant(node_->bits.extractBits(bits, from));
  const std::tuple key(node_, bits, from);
  if (const Term known = terms().extracts_.lookup(key))
    return known;
  const Term result = extractFrom(*this, bits, from);
  return terms().extracts_[key] = result;
}

Term concat(llvm::ArrayRef<Term> parts) {
  TermList fields;
  unsigned width = 0;
  for (const Term &part : parts) {
    width += part.width();
    for (const Term field : part.is(Concat) ? llvm::ArrayRef(part->operands) : llvm::ArrayRef(part)) {
      if (const Term both = fields.empty() ? Term() : joined(fields.back(), field))
        fields.back() = both;
      else
        fields.push_back(field);
    }
  }
  return fields.size() == 1 ? fields[0] : make({Concat, width, std::move(fields)});
}

Term Term::zext(unsigned bits) const {
  return bits <= width() ? extract(bits, 0) : concat({*this, terms().constant(bits - width(), 0)});
}

Term Term::sext(unsigned bits) const {
  return bits <= width() ? extract(bits, 0) : concat({*this, repeat(sign(), bits - width())});
}

Term Term::eq(Term other) const {
  Term a = *this, b = other;
  order(a, b);
  if (a == b || a.isConstant())
    return terms().truth(a == b);
  if (repeated(a) && repeated(b))
    return ~(repeated(a) ^ repeated(b));
  if (const TermList fields = byFields(a, b, false, [](Term x, Term y) { return x.eq(y); }); !fields.empty())
    return std::accumulate(fields.begin() + 1, fields.end(), fields[0], std::bit_and());
  const auto [rest, offset] = splitSum(a);
  if (const auto [otherRest, otherOffset] = splitSum(b); rest == otherRest)
    return terms().truth(offset == otherOffset);
  if (!b.isConstant())
    return a.is(Not) && b.is(Not) ? a.operand(0).eq(b.operand(0)) : make(Eq, a, b);
  if (!offset.isZero())
    return rest.eq(terms().constant(b->bits - offset));
  if (a.is(Not))
    return a.operand(0).eq(~b);
  if (a.is(Repeat))
    return b.isZero() ? ~a.operand(0) : b.isAllOnes() ? a.operand(0) : terms().truth(false);
  if (a.is(Choose) && (a.operand(1).isConstant() || a.operand(2).isConstant()))
    return a.operand(0).choose(a.operand(1).eq(b), a.operand(2).eq(b));
  if (b.isZero() && (a.is(Xor) || a.is(Sub)))
    return a.operand(0).eq(a.operand(1));
  return make(Eq, a, b);
}

Term Term::ult(Term other) const {
  if (*this == other || other.isZero() || isAllOnes())
    return terms().truth(false);
  if (isZero())
    return other.any();
  const unsigned bits = significantBits(*this, false), otherBits = significantBits(other, false);
  if (other.isConstant() && otherBits > bits)
    return terms().truth(true);
  if (isConstant() && bits > otherBits)
    return terms().truth(false);
  if (const unsigned narrow = std::max(bits, otherBits); narrow < width())
    return extract(narrow, 0).ult(other.extract(narrow, 0));
  return make(ULt, *this, other);
}

Term Term::slt(Term other) const {
  if (*this == other)
    return terms().truth(false);
  if (other.isZero())
    return sign();
  if (const unsigned narrow = std::max(significantBits(*this, true), significantBits(other, true));
      narrow < width())
    return extract(narrow, 0).slt(other.extract(narrow, 0));
  return make(SLt, *this, other);
}

Term Term::choose(Term ifTrue, Term ifFalse) const {
  assert(width() == 1 && ifTrue.width() == ifFalse.width());
  if (isConstant() || ifTrue == ifFalse)
    return isZero() ? ifFalse : ifTrue;
  if (is(Not))
    return operand(0).choose(ifFalse, ifTrue);
  if (ifTrue.is(Choose) && ifTrue.operand(0) == *this)
    return choose(ifTrue.operand(1), ifFalse);
  if (ifFalse.is(Choose) && ifFalse.operand(0) == *this)
    return choose(ifTrue, ifFalse.operand(2));
  const auto uniform = [&](Term term) {
    return term.isZero() || term.isAllOnes() ? terms().truth(!term.isZero()) : repeated(term);
  };
  if (const Term a = uniform(ifTrue), b = uniform(ifFalse); a && b) {
    const Term truth = a.isAllOnes()              ? *this | b
                       : b.isAllOnes()            ? ~*this | a
                       : a.isZero() || b.isZero() ? (*this & a) | (~*this & b)
                                                  : make({Choose, 1, {*this, a, b}});
    return repeat(truth, ifTrue.width());
  }
  return make({Choose, ifTrue.width(), {*this, ifTrue, ifFalse}});
}

Term Terms::floating(TermKind kind, FloatOperation operation, TermList operands) {
  Op &op = operation.op;
  Term &a = operands[1], &b = operands[std::min<size_t>(2, operands.size() - 1)];
  if (op == Op::FSub) {
    op = Op::FAdd;
    b = concat({splitSign(b).first, ~b.sign()});
  }
  if (op == Op::FAdd)
    order(a, b);
  if (op == Op::FMulAdd)
    op = Op::FusedMulAdd;
  // A product's sign is kept apart from its factors, which are then free to change places.
  if (op == Op::FMul || op == Op::FusedMulAdd) {
    auto [x, sign] = splitSign(a);
    auto [y, otherSign] = splitSign(b);
    const auto whole = [](Term magnitude) {
      return magnitude.is(Extract) ? magnitude.operand(0) : magnitude;
    };
    if (std::pair(x.isConstant(), whole(x)->id) > std::pair(y.isConstant(), whole(y)->id))
      std::swap(x, y);
    a = concat({x, sign ^ otherSign});
    b = y.zext(b.width());
  }
  if (operation.from.isInteger()) {
    if (a.sign().isZero())
      op = Op::UnsignedToFloat;
    a = a.extract(significantBits(a, op == Op::SignedToFloat), 0);
    operation.from = Type::integer(a.width());
  }
  if (op == Op::Rint && kind == Rounded)
    op = Op::NearbyInt;
  if (op == Op::NearbyInt && operands[0].isConstant()) // In the order of llvm::RoundingMode.
    op = std::array{Op::RoundToZero, Op::RoundEven, Op::Ceil, Op::Floor}[operands[0]->bits.getZExtValue()];
  const bool isExact = operation.from.isInteger()
                           ? a.width() <= llvm::APFloat::semanticsPrecision(floatSemanticsOf(operation.to))
                           : !isOneOf(op, {Op::FAdd, Op::FMul, Op::FDiv, Op::FSqrt, Op::FusedMulAdd,
                                           Op::FTruncate, Op::Rint, Op::NearbyInt});
  if (isExact && operation.from.isInteger() && kind == Raised)
    return constant(SymbolicFloats::flagBits, 0);
  if (isExact)
    operands[0] = SymbolicFloats::nearest(*this).rounding;
  return make({.kind = kind,
               .width = kind == Raised ? SymbolicFloats::flagBits : operation.to.bits(),
               .operands = std::move(operands),
               .floats = operation});
}

Term Terms::like(Term model, const TermList &operands) {
  if (model.is(Apply))
    return apply(model->detail, model.width(), operands);
  const Term a = operands.front(), b = operands.back();
  switch (model->kind) {
  case Not: return ~a;
  case And: return a & b;
  case Or: return a | b;
  case Xor: return a ^ b;
  case Add: return a + b;
  case Sub: return a - b;
  case Mul: return a * b;
  case UDiv:
  case URem:
  case SDiv:
  case SRem: return a.divide(model->kind, b);
  case Shl:
  case LShr:
  case AShr: return a.shift(model->kind, b);
  case Concat: return concat(operands);
  case Extract: return a.extract(model.width(), model->detail);
  case Repeat: return repeat(a, model.width());
  case Choose: return a.choose(operands[1], b);
  case Eq: return a.eq(b);
  case ULt: return a.ult(b);
  case SLt: return a.slt(b);
  default: return floating(model->kind, model->floats, operands);
  }
}

} // namespace pleat::prove

// Gathers, scatters and masked accesses. The addresses are taken apart into a sum. If that shows each lane to
// stay in its own column, the rows are computed in lanes of the machine's own width; otherwise a loop does a
// lane at a time.
#include "bank/accesses.h"
#include "ir/evaluate.h"
#include "ir/wrapping.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

namespace pleat {

/// Only the low `addressBits` of the sum matter, so arithmetic that is at least as wide may wrap as it likes.
void BankAccesses::addSummand(Sum &sum, Summand term, unsigned addressBits, unsigned depth) {
  constexpr unsigned maxDepth = 8;
  const Node node = function_[term.value];
  const unsigned width = node.type.elementBits();
  const bool isSigned = term.extension == Op::SignExtend;
  if (const std::optional<Datum> known = width <= 64 ? datumOf(function_, term.value) : std::nullopt) {
    for (auto [lane, offset] : llvm::enumerate(sum.offsets)) {
      const llvm::APInt bits = known->lane(lane % node.type.lanes());
      const uint64_t element = isSigned ? bits.getSExtValue() : bits.getZExtValue();
      offset = static_cast<int64_t>(offset + element * term.factor);
    }
    return;
  }
  const auto add = [&](unsigned position, int64_t factor, Op extension) {
    addSummand(sum,
               {function_.operand(term.value, position), wrappingProduct(term.factor, factor), extension},
               addressBits, depth + 1);
  };
  const bool isWide = width >= addressBits;
  const bool isExact = isWide || node.is(isSigned ? Node::NoSignedWrap : Node::NoUnsignedWrap);
  const Node *right = node.operands.count == 2 ? &function_[function_.operand(term.value, 1)] : nullptr;
  const bool hasFactor = isExact && right && right->op == Op::Constant && right->immediate >= 0;
  const int64_t factor = hasFactor ? right->immediate : 0;
  switch (depth < maxDepth && node.type.isVector() ? node.op : Op::Undefined) {
  case Op::Splat: return add(0, 1, term.extension);
  case Op::Add:
  case Op::Or:
    if (node.op == Op::Add ? !isExact : !node.is(Node::Exact))
      break;
    add(0, 1, term.extension);
    return add(1, 1, term.extension);
  case Op::Mul:
  case Op::Shl:
    if (!hasFactor || (node.op == Op::Shl && factor >= 32))
      break;
    return add(0, node.op == Op::Mul ? factor : int64_t{1} << factor, term.extension);
  case Op::SignExtend:
  case Op::ZeroExtend:
    if (node.op == Op::SignExtend && !isWide && !isSigned)
      break;
    return add(0, 1, node.op);
  default: break;
  }
  if (node.type.isVector())
    sum.vectors.push_back(inRows(term));
  else
    sum.scalars.push_back(term);
}

/// Rewrites value * factor so that the factor is a multiple of a row's size, if the value has enough trailing
/// zero bits to give up.
BankAccesses::Summand BankAccesses::inRows(Summand term) {
  const uint64_t lacking = row_.bytes() / llvm::MinAlign(term.factor, row_.bytes());
  const int64_t count = std::countr_zero(lacking);
  if (count == 0 || alignmentOf(term.value) < lacking || count >= function_.typeOf(term.value).elementBits())
    return term;
  term.factor = wrappingProduct(term.factor, static_cast<int64_t>(lacking));
  if (function_[term.value].op == Op::And) {
    const Value shifted = function_.operand(term.value, 0);
    const Node mask = function_[function_.operand(term.value, 1)];
    if (mask.op == Op::Constant && mask.immediate >= 0 && function_[shifted].op == Op::Shl &&
        function_.isConstant(function_.operand(shifted, 1), count)) {
      term.value = builder_.binary(Op::And, function_.operand(shifted, 0), mask.immediate >> count);
      return term;
    }
  }
  term.value = builder_.binary(term.extension == Op::SignExtend ? Op::AShr : Op::LShr, term.value, count);
  return term;
}

/// `base` is the sum of the scalars, and a multiple of the size of a row.
Value BankAccesses::accessColumns(const Lanes &lanes, const Sum &sum, Value base) {
  const Type type = function_.typeOf(lanes.value);
  const int64_t rowBytes = row_.bytes();
  const Value words = builder_.bitcast(lanes.value, type.asInteger());
  Value result;
  for (unsigned first = 0; first < type.lanes(); first += row_.lanes()) {
    const unsigned count = std::min(row_.lanes(), type.lanes() - first);
    llvm::APInt known(row_.bits(), 0);
    for (unsigned lane = 0; lane < row_.lanes(); ++lane)
      known.insertBits(sum.offsets[first + std::min(lane, count - 1)] >> std::countr_zero(row_.bytes()),
                       lane * row_.elementBits(), row_.elementBits());
    Value rows = createConstant(function_, Datum(row_, known));
    const auto add = [&](Value term) {
      rows = function_.isConstant(rows, 0) ? term : builder_.binary(Op::Add, term, rows);
    };
    if (base)
      add(splat(rowOf(base)));
    for (const Summand &term : sum.vectors) {
      const Value part = resize(slice(term.value, first, row_.lanes()), row_, term.extension);
      add(term.factor == rowBytes ? part : builder_.binary(Op::Mul, part, term.factor / rowBytes));
    }
    if (const int64_t reach = (int64_t{1} << lanes.addressBits) / rowBytes;
        llvm::isUIntN(row_.elementBits(), reach))
      rows = builder_.binary(Op::And, rows, reach - 1);
    const Value mask =
        slice(lanes.mask, first, row_.lanes(), function_.constant(function_.typeOf(lanes.mask), 0));
    const Value loaded = accessRow(lanes.stores ? Op::BankStore : Op::BankLoad,
                                   slice(words, first, row_.lanes()), mask, rows, lanes.base.access);
    if (!lanes.stores)
      result = concatenate(result, slice(loaded, 0, count));
  }
  return result ? builder_.bitcast(result, type) : Value();
}

Value BankAccesses::accessOneByOne(const Lanes &lanes) {
  const Type type = function_.typeOf(lanes.value);
  // Each operand goes to an array, whose elements are a whole number of words.
  struct Array {
    Pointer pointer;
    Type element;
  };
  const auto spread = [&](Value vector, Op extension) {
    const Type given = function_.typeOf(vector);
    const Type held = given.isFloat() ? given
                                      : given.withElement(Type::integer(std::max(
                                            row_.elementBits(), std::bit_ceil(given.elementBits()))));
    const Array array{temporary(held.bytes()), held.element()};
    store(resize(vector, held, extension), array.pointer);
    return array;
  };
  const Op extension = lanes.isSigned ? Op::SignExtend : Op::ZeroExtend;
  const Array values = spread(lanes.value, Op::ZeroExtend), masks = spread(lanes.mask, Op::SignExtend),
              indices = spread(lanes.indices, extension);
  repeat(number(type.lanes()), 1, [&](Value lane) {
    const auto placeIn = [&](const Array &array) {
      const unsigned bytes = array.element.bytes();
      return Pointer{builder_.binary(Op::Add, builder_.binary(Op::Mul, lane, bytes), array.pointer.address),
                     llvm::MinAlign(array.pointer.alignment, bytes), false};
    };
    const auto accessLane = [&] {
      const Value index = resize(load(indices.element, placeIn(indices)), pointer_, extension);
      Pointer pointer = lanes.base;
      pointer.address =
          builder_.binary(Op::Add, builder_.binary(Op::Mul, index, lanes.scale), pointer.address);
      if (lanes.addressBits < pointer_.bits())
        pointer.address = builder_.binary(Op::And, pointer.address,
                                          static_cast<int64_t>(llvm::maxUIntN(lanes.addressBits)));
      if (lanes.stores) {
        store(resize(load(values.element, placeIn(values)), type.element()), pointer);
      } else {
        const Value loaded = resize(load(type.element(), pointer), values.element);
        store(loaded, placeIn(values));
      }
      return Value();
    };
    const Value isEnabled =
        builder_.compare(Op::Ne, load(masks.element, placeIn(masks)), function_.constant(masks.element, 0));
    choose(isEnabled, 0.9F, accessLane, [] { return Value(); });
  });
  return lanes.stores ? Value() : resize(load(type.withElement(values.element), values.pointer), type);
}

Value BankAccesses::access(const Lanes &given, std::string &whySlow) {
  Lanes lanes = given;
  const Type type = function_.typeOf(lanes.value);
  if (!lanes.indices)
    lanes.indices = builder_.laneNumbers(type.withElement(row_.element()));
  // Valid addresses in the bank are told apart by their low bits.
  lanes.addressBits = std::min(lanes.addressBits, lanes.base.isInBank ? 32U : pointer_.bits());
  Sum sum{.offsets = std::vector<int64_t>(type.lanes())};
  addSummand(sum, {lanes.base.address, 1, Op::ZeroExtend}, lanes.addressBits, 0);
  addSummand(sum, {lanes.indices, lanes.scale, lanes.isSigned ? Op::SignExtend : Op::ZeroExtend},
             lanes.addressBits, 0);

  const uint64_t rowBytes = row_.bytes();
  const auto isInOwnColumn = [&](auto offset) {
    return (offset.value() - 2 * offset.index()) % rowBytes == 0;
  };
  if (!lanes.base.isInBank)
    whySlow = "it is not in the " + std::string(target_.text(target_.machine().bank.name));
  else if (!type.isVector() || type.elementBits() != row_.elementBits())
    whySlow = "its elements are not of " + std::to_string(row_.elementBits()) + " bits";
  else if (llvm::any_of(sum.vectors, [&](const Summand &term) { return term.factor % rowBytes != 0; }))
    whySlow = "an index is not known to be a multiple of a row, so a lane may leave its own column";
  else if (!llvm::all_of(llvm::enumerate(sum.offsets), isInOwnColumn))
    whySlow = "its lanes are not each in their own column";
  if (!whySlow.empty())
    return accessOneByOne(lanes);

  Value base;
  for (const Summand &term : sum.scalars) {
    Value part = resize(term.value, pointer_, term.extension);
    if (term.factor != 1)
      part = builder_.binary(Op::Mul, part, term.factor);
    base = base ? builder_.binary(Op::Add, base, part) : part;
  }
  if (!base || alignmentOf(base) == rowBytes)
    return accessColumns(lanes, sum, base);
  const Value isAligned =
      builder_.compare(Op::Eq, builder_.binary(Op::And, base, row_.bytes() - 1), number(0));
  return choose(
      isAligned, 0.999F, [&] { return accessColumns(lanes, sum, base); },
      [&] { return accessOneByOne(lanes); });
}

} // namespace pleat

// Values whose lanes are terms. symbolic_operations.cpp computes with them.
#include "prove/symbolic.h"

#include <llvm/ADT/SmallVectorExtras.h>

namespace pleat::prove {
namespace {

Symbolic ofLanes(Type type, llvm::function_ref<SymbolicLane(unsigned)> laneAt) {
  Symbolic result{type};
  for (unsigned index = 0; index < type.lanes(); ++index)
    result.lanes.push_back(laneAt(index));
  return result;
}

} // namespace

SymbolicLane SymbolicLane::any(Terms &terms, unsigned width) {
  return {terms.constant(width, 0), terms.constant(width, -1), terms.truth(false)};
}

SymbolicLane SymbolicLane::poisoned(Terms &terms, unsigned width) {
  return {terms.constant(width, 0), terms.constant(width, -1), terms.truth(true)};
}

SymbolicLane choose(Term condition, const SymbolicLane &ifTrue, const SymbolicLane &ifFalse) {
  // The bits of a lane that is wholly unspecified do not matter, and a choice would hide those of the other.
  const Term bits = condition.isConstant()            ? condition.choose(ifTrue.bits, ifFalse.bits)
                    : ifTrue.unspecified.isAllOnes()  ? ifFalse.bits
                    : ifFalse.unspecified.isAllOnes() ? ifTrue.bits
                                                      : condition.choose(ifTrue.bits, ifFalse.bits);
  return {bits, condition.choose(ifTrue.unspecified, ifFalse.unspecified),
          condition.choose(ifTrue.poison, ifFalse.poison)};
}

Symbolic choose(Term condition, const Symbolic &ifTrue, const Symbolic &ifFalse) {
  assert(ifTrue.type == ifFalse.type);
  return ofLanes(ifTrue.type,
                 [&](unsigned at) { return choose(condition, ifTrue.lanes[at], ifFalse.lanes[at]); });
}

Symbolic Symbolic::of(Terms &terms, const Datum &datum) {
  const unsigned width = datum.type.elementBits();
  return ofLanes(datum.type, [&](unsigned at) -> SymbolicLane {
    return {terms.constant(datum.lane(at)), terms.constant(datum.unspecified.extractBits(width, at * width)),
            terms.truth(datum.poison[at])};
  });
}

Symbolic Symbolic::undefined(Terms &terms, Type type) {
  return ofLanes(type, [&](unsigned) { return SymbolicLane::any(terms, type.elementBits()); });
}

Symbolic Symbolic::fromBits(Type type, Term bits) {
  assert(bits.width() == type.bits());
  const unsigned width = type.elementBits();
  return ofLanes(type, [&](unsigned at) { return SymbolicLane::exact(bits.extract(width, at * width)); });
}

Symbolic Symbolic::variable(Terms &terms, Type type) {
  return ofLanes(type, [&](unsigned) { return SymbolicLane::exact(terms.variable(type.elementBits())); });
}

Symbolic Symbolic::variableOrPoison(Terms &terms, Type type) {
  return ofLanes(type, [&](unsigned) -> SymbolicLane {
    const Term bits = terms.variable(type.elementBits()), isPoison = terms.variable(1);
    return {bits, isPoison.sext(type.elementBits()), isPoison};
  });
}

Term Symbolic::bits() const {
  return concat(llvm::map_to_vector(lanes, [](const SymbolicLane &lane) { return lane.bits; }));
}

Term Symbolic::unspecified() const {
  return concat(llvm::map_to_vector(lanes, [](const SymbolicLane &lane) { return lane.unspecified; }));
}

Term Symbolic::isExact() const { return unspecified().eq(0); }

Symbolic Symbolic::reinterpreted(Type other) const {
  const unsigned from = type.elementBits(), to = other.elementBits();
  return ofLanes(other, [&](unsigned at) -> SymbolicLane {
    TermList bits, loose;
    for (unsigned position = at * to, end = position + to; position < end; position += bits.back().width()) {
      const bool isNew = position >= type.bits();
      const unsigned offset = isNew ? 0 : position % from;
      const unsigned count = isNew ? end - position : std::min(from - offset, end - position);
      const SymbolicLane source = isNew ? SymbolicLane::any(terms(), count) : lanes[position / from];
      bits.push_back(source.bits.extract(count, offset));
      loose.push_back(source.unspecified.extract(count, offset));
    }
    return {concat(bits), concat(loose), terms().truth(false)};
  });
}

TermList Symbolic::differences(const Symbolic &wanted) const {
  assert(type.bits() == wanted.type.bits());
  const Symbolic &actual = type == wanted.type ? *this : reinterpreted(wanted.type);
  TermList result;
  for (const auto &[lane, asked] : llvm::zip(actual.lanes, wanted.lanes)) {
    const Term matters = ~asked.unspecified;
    const Term isLoose =
        lane.unspecified == asked.unspecified ? terms().truth(false) : (lane.unspecified & matters).any();
    result.push_back(((lane.bits ^ asked.bits) & matters).any() | isLoose | (lane.poison & ~asked.poison));
  }
  return result;
}

SymbolicFloats SymbolicFloats::nearest(Terms &terms) {
  return {terms.constant(roundingBits, static_cast<int64_t>(llvm::RoundingMode::NearestTiesToEven))};
}

std::vector<Term> SymbolicFloats::raisedIf(bool signals) const {
  constexpr unsigned unordered = std::countr_zero<unsigned>(FloatEnvironment::Unordered);
  static_assert(FloatEnvironment::Invalid == 1);
  std::vector<Term> result;
  for (const Term flags : raised) {
    const Term isUnordered = flags.bit(unordered);
    const Term rest = flags & ~flags.number(FloatEnvironment::Unordered);
    result.push_back(signals ? rest | isUnordered.zext(flagBits) : rest);
  }
  return result;
}

} // namespace pleat::prove

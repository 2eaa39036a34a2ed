// The states, registers and memory of a SymbolicMachine. symbolic_execution.cpp runs forms on them.
#include "describe/goals/symbolic_machine.h"

namespace pleat::model {
namespace {

using prove::TermKind;
constexpr unsigned roundingBits = prove::SymbolicFloats::roundingBits;

/// Opaque functions are numbered from 0, and the first contents of each space from the other end.
uint32_t functionFor(SymbolicMachine::Space space) { return ~static_cast<uint32_t>(space); }

/// `whole` with `part` in place of its bits from `position` up.
Formula spliced(Formula whole, Formula part, unsigned position) {
  TermList fields;
  if (position > 0)
    fields.push_back(whole.extract(position, 0));
  fields.push_back(part);
  if (const unsigned end = position + part.width(); end < whole.width())
    fields.push_back(whole.extract(whole.width() - end, end));
  return prove::concat(fields);
}

/// The bits that are read at `place` after a write of `written`, if they were `old` before it.
Formula overwritten(Formula old, const SymbolicMachine::Access &place, Formula written,
                    const SymbolicMachine::Access &target) {
  const Formula offset = place.address - target.address;
  if (offset.isConstant()) {
    const int64_t start = offset->bits.getSExtValue();
    if (start >= target.bytes || start <= -int64_t{place.bytes})
      return old;
    const unsigned from = 8 * std::max<int64_t>(start, 0), to = 8 * std::max<int64_t>(-start, 0);
    const unsigned count = std::min(written.width() - from, old.width() - to);
    return spliced(old, target.when.choose(written.extract(count, from), old.extract(count, to)), to);
  }
  TermList bytes;
  for (unsigned byte = 0; byte < place.bytes; ++byte) {
    const Formula within = offset + offset.number(byte);
    const Formula count = within.zext(written.width()) * written.number(8);
    bytes.push_back(
        (target.when & within.ult(within.number(target.bytes)))
            .choose(written.shift(TermKind::LShr, count).extract(8, 0), old.extract(8, 8 * byte)));
  }
  return prove::concat(bytes);
}

} // namespace

Formula SymbolicMachine::Access::covers(const Access &other) const {
  if (space != other.space || bytes < other.bytes)
    return when.number(0);
  const Formula offset = other.address - address;
  return when &
         (bytes == other.bytes ? address.eq(other.address) : ~offset.number(bytes - other.bytes).ult(offset));
}

SymbolicMachine::SymbolicMachine(const Description &description, Goal &goal, bool roundsAnyWay)
    : floats(prove::SymbolicFloats::nearest(goal.terms)), jumps(goal.terms.truth(false)), calls(jumps),
      returns(jumps), description_(&description), goal_(&goal), start_(std::make_shared<Start>()),
      when_(~jumps) {
  start_->scratch = goal.terms.variable(description.pointer().bits());
  // The mode is read from the first unit's bits, so that a form on that unit gets the very same term.
  const FloatUnit *first = nullptr;
  Formula firstCode;
  for (const FloatUnit &unit : description.semantics.floatUnits) {
    if (!roundsAnyWay || !unit.isStandard)
      continue;
    if (!first) {
      first = &unit;
      firstCode = goal.input("the code of the rounding mode", Type::integer(roundingBits)).bits();
    }
    Formula code = firstCode;
    for (const auto &[theirs, ours] : llvm::zip(first->roundingCodes, unit.roundingCodes))
      if (theirs != ours)
        code = firstCode.eq(theirs).choose(code.number(ours), code);
    const Symbolic usual = state(unit.control);
    start_->states[unit.control] =
        Symbolic::fromBits(usual.type, spliced(usual.bits(), code, unit.roundingShift));
  }
  if (first)
    floats.rounding = roundingIn(*first);
}

Formula SymbolicMachine::roundingIn(const FloatUnit &unit) const {
  const Formula code = state(unit.control).bits().extract(roundingBits, unit.roundingShift);
  Formula mode = code.number(0);
  for (unsigned other = 1; other < roundingModeCount; ++other)
    mode = code.eq(unit.roundingCodes[other]).choose(code.number(other), mode);
  return mode;
}

Symbolic SymbolicMachine::state(unsigned index) const {
  if (const auto written = states.find(index); written != states.end())
    return written->second;
  const auto [entry, isNew] = start_->states.try_emplace(index);
  if (const StateSemantics &info = description_->semantics.states[index]; isNew)
    entry->second = info.usual ? Symbolic::of(terms(), Datum::splat(info.type, *info.usual))
                               : goal_->input(info.name, info.type);
  return entry->second;
}

Symbolic SymbolicMachine::reservedRegister(Register reg, Type type) const {
  const auto index = static_cast<unsigned>(reg);
  if (const auto written = registers.find(index); written != registers.end())
    return written->second.reinterpreted(type);
  const auto [entry, isNew] = start_->registers.try_emplace(index);
  if (const TargetTables &tables = description_->tables; isNew)
    entry->second = goal_->input(
        std::string(description_->text(tables.texts[tables.registers[index].names.first])), type);
  return entry->second.reinterpreted(type);
}

SymbolicMachine::Access SymbolicMachine::placeAt(Formula address, Type type) const {
  address = address.zext(description_->pointer().bits());
  if (llvm::is_contained(prove::subterms(address), start_->scratch))
    return {Space::Scratch, address - start_->scratch, type.bytes(), when_};
  return {Space::Memory, address, type.bytes(), when_};
}

SymbolicMachine::Access SymbolicMachine::rowAt(Formula address, Type row) const {
  const Formula wide = address.zext(64), size = wide.number(row.bytes());
  return {Space::Bank, wide.divide(TermKind::UDiv, size) * size, row.bytes(), when_};
}

Symbolic SymbolicMachine::contents(const Access &place, Type type) const {
  TermList bytes;
  for (unsigned byte = 0; byte < place.bytes; ++byte)
    bytes.push_back(terms().apply(functionFor(place.space), 8, place.address + place.address.number(byte)));
  prove::SymbolicLane all = prove::SymbolicLane::exact(prove::concat(bytes));
  for (const Write &write : memory_) {
    if (write.place.space != place.space)
      continue;
    all.bits = overwritten(all.bits, place, write.bits, write.place);
    all.unspecified = overwritten(all.unspecified, place, write.unspecified, write.place);
  }
  return Symbolic{Type::integer(8 * place.bytes), {all}}.reinterpreted(type);
}

void SymbolicMachine::preset(const Symbolic &value, const Access &place) {
  memory_.push_back({place, value.bits().zext(8 * place.bytes), value.unspecified().zext(8 * place.bytes)});
}

Symbolic SymbolicMachine::load(const Access &place, Type type) {
  if (!place.when.isZero())
    loads.push_back(place);
  return contents(place, type);
}

void SymbolicMachine::store(const Symbolic &value, const Access &place) {
  if (place.when.isZero())
    return;
  preset(value, place);
  stores.push_back(memory_.back());
}

void SymbolicMachine::trapIf(Formula condition) {
  if (const Formula trap = when_ & condition; !trap.isZero() && !llvm::is_contained(traps, trap))
    traps.push_back(trap);
}

Formula SymbolicMachine::trapped() const {
  Formula any = terms().truth(false);
  for (const Formula trap : traps)
    any |= trap;
  return any;
}

Symbolic extended(const Symbolic &value, Type whole) {
  const unsigned width = whole.bits();
  if (extensionFor(value.type) == UpperBits::Ones)
    return {whole,
            {{~(~value.bits()).zext(width), value.unspecified().zext(width), value.terms().truth(false)}}};
  return {whole, {{value.bits().sext(width), value.unspecified().sext(width), value.terms().truth(false)}}};
}

Formula isExtended(const Symbolic &whole, Type type) {
  const Formula bits = whole.bits();
  if (type.bits() > bits.width())
    return bits.terms().truth(true);
  if (const unsigned above = bits.width() - type.bits(); extensionFor(type) == UpperBits::Ones)
    return above == 0 ? bits.terms().truth(true)
                      : (whole.unspecified() | ~bits).extract(above, type.bits()).eq(0);
  return whole.unspecified().extract(bits.width() - type.bits() + 1, type.bits() - 1).eq(0) &
         bits.eq(bits.sext(type.bits()).sext(bits.width()));
}

} // namespace pleat::model

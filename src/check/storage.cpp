#include "check/storage.h"

#include <ranges>

namespace pleat::check {

Storage::Storage(const Versions &versions, const Pairing &pairing, const FrameTrace &trace,
                 const FrameMap &map, Equalities &equalities, Symbols &symbols, Demands &demands,
                 const Moment &now)
    : Versions(versions), map_(map), equalities_(equalities), symbols_(symbols), demands_(demands), now_(now),
      registers_(target.registers.size()) {
  findUsedRegisters(pairing);
  for (const Register reg : used_) {
    const bool isBankPointer = machine.bank.addressSpace != 0 && reg == machine.bank.stackPointer;
    registers_[static_cast<unsigned>(reg)] = equalities.addVariable(
        stacked_.contains(reg)        ? symbols.empty()
        : isBankPointer               ? symbols.address({FrameAddress::Base::Bank})
        : reg == machine.stackPointer ? symbols.address({FrameAddress::Base::Entry, -entryBytes()})
                                      : symbols.initial(reg));
  }
  for (StateSet rest = usedStates_; rest != 0; rest >>= 1)
    states_.push_back(equalities.addVariable(Equalities::nothing));
  for (ActionId action(0); action.index < pairing.actions.size(); ++action.index) {
    const FrameTrace::Facts &facts = trace[action];
    if (!facts.address.isKnown())
      continue;
    Cell &cell = cells_[facts.address];
    if (!cell.variable)
      cell.variable = equalities.addVariable(Equalities::undefined);
    cell.bytes = std::max(cell.bytes, facts.bytes);
    maxCellBytes_ = std::max(maxCellBytes_, cell.bytes);
  }
}

void Storage::findUsedRegisters(const Pairing &pairing) {
  const Convention &convention = target.conventions[selected.signature.convention];
  if (machine.windowBytes == 0)
    owed_ = convention.preserved | convention.alsoSaved;
  for (const Register reg : selected.resultRegisters)
    owed_.erase(reg);
  used_ = owed_;
  const auto use = [&](Register reg) {
    if (reg != Register::None)
      used_.insert(reg);
  };
  const auto useAll = [&](std::span<const Value> operands) {
    for (const Value operand : operands)
      if (operand.isRegister())
        use(operand.asRegister());
  };
  use(machine.stackPointer);
  use(machine.linkRegister);
  if (machine.bank.addressSpace != 0)
    use(machine.bank.stackPointer);
  for (const Action &action : pairing.actions) {
    if (action.isPaired() || action.kind == Action::Kind::Added)
      useAll(laidOut.operands(finalAt(action.place)));
    if (!action.isPaired() && action.kind != Action::Kind::Definition)
      continue;
    useAll(selected.operands(action.selected));
    if (const Op op = selected[action.selected].op; !isGeneric(op))
      usedStates_ |= target.form(op).reads;
  }
  for (const RegisterClass &registers : target.registerClasses)
    if (registers.isStack && !(used_ & registers.members).empty())
      stacked_ = stacked_ | registers.members;
  used_ = used_ | stacked_;
}

Location Storage::accessedBytes() const {
  const FrameTrace::Facts &facts = *now_.facts;
  const Form &form = target.form(laidOut[finalAt(now_.place)].op);
  if (!facts.address.isKnown() || form.is(Form::UsesBank) != (facts.address.base == FrameAddress::Base::Bank))
    fail(now_.place, "it accesses memory that the selected code does not, and that may be outside the frame");
  if (!map_.isAllocated(facts.address, facts))
    fail(now_.place,
         "it accesses " + map_.describe(facts.address) + ", which may be below the stack pointer");
  if (!map_.isAligned(facts.address, form.alignment))
    fail(now_.place, "it needs more alignment than " + map_.describe(facts.address) + " has");
  return {.kind = Location::Kind::Frame, .address = facts.address, .bytes = facts.bytes};
}

Term Storage::read(const Location &location) {
  if (location.kind == Location::Kind::Register)
    return equalities_.read(script(), variableOf(location.reg));
  if (location.kind == Location::Kind::Pool)
    return symbols_.finalConstant(now_.place, Symbols::Making::Pooled);
  if (!isFree(location))
    fail(now_.place, "it reads " + map_.describe(location.address) + ", where no spill can lie");
  Cell &cell = cells_.at(location.address);
  cell.isReadLater |= !now_.facts->isJustWritten;
  return equalities_.read(script(), cell.variable).low(location.bytes);
}

void Storage::write(const Location &location, Term term) {
  if (location.kind == Location::Kind::Frame)
    writeFrame(location, term.low(location.bytes));
  else if (used_.contains(location.reg) && location.reg != machine.zero)
    Equalities::write(script(), variableOf(location.reg), term);
}

void Storage::keepLow(VariableId variable, uint32_t bytes) {
  Equalities::write(script(), variable, equalities_.read(script(), variable).low(bytes));
}

void Storage::writeFrame(const Location &location, Term term) {
  const FrameAddress start = location.address;
  const FrameMap::Area area = map_.areaOf(start, location.bytes);
  // A prologue may push or probe where the objects are about to lie.
  const bool isInNewFrame = start.base == FrameAddress::Base::Entry ||
                            (start.base == FrameAddress::Base::Aligned && start.offset == 0);
  if (area == FrameMap::Area::Incoming ||
      (area == FrameMap::Area::Objects && (now_.facts->mayHaveUsedObjects || !isInNewFrame)))
    fail(now_.place, "it overwrites " + map_.describe(start) + ", where " +
                         (area == FrameMap::Area::Objects ? "a stack object lies, or the frame has ended"
                                                          : "the return address or the caller's frame lies"));
  for (auto &[address, cell] : std::ranges::subrange(cells_.upper_bound(start + -int64_t{maxCellBytes_}),
                                                     cells_.lower_bound(start + location.bytes))) {
    if (address + cell.bytes <= start)
      continue;
    if (address < start) {
      keepLow(cell.variable, start.offset - address.offset);
      continue;
    }
    const Term after = address == start ? term : symbols_.remains(now_.vertex, now_.place);
    if (selected.attributes.callsReturnsTwice)
      noteSpill(cell, address, after);
    Equalities::write(script(), cell.variable, after);
  }
}

void Storage::noteSpill(Cell &cell, FrameAddress address, Term term) {
  // What a push or a probe leaves is no spill.
  const Addition addition = roles.decode(laidOut, laidOut[finalAt(now_.place)]);
  if (addition.stackChange != 0 || addition.from == machine.stackPointer)
    return;
  if (!cell.spilled)
    cell.spilled = equalities_.addVariable(Equalities::undefined);
  overwrites_.push_back({now_.place, address, equalities_.read(script(), cell.spilled), term});
  Equalities::write(script(), cell.spilled, term);
  cell.mayBeRewritten |= now_.mayRepeat;
}

/// The second return of setjmp finds the frame as it was last left. So a spill that outlives an instruction
/// must never be replaced. In a loop the source itself may change the variable, which C leaves undefined.
void Storage::finish() {
  for (const Overwrite &overwrite : overwrites_)
    if (const Cell &cell = cells_.at(overwrite.address); cell.isReadLater && !cell.mayBeRewritten)
      demands_.add(overwrite.place, {}, overwrite.after, overwrite.before,
                   "it overwrites a spill that the second return of a call may need");
}

void Storage::writeStates(StateSet states, Term term) {
  for (StateSet rest = states & usedStates_; rest != 0; rest &= rest - 1)
    Equalities::write(script(), states_[std::countr_zero(rest)], term);
}

void Storage::popFor(Register input) {
  if (!stacked_.contains(input))
    return;
  Register above = Register::None;
  for (const Register reg : classOf(input).members) {
    if (above != Register::None)
      write(above, read(reg));
    above = reg;
  }
  write(above, symbols_.empty());
}

void Storage::pushFor(Register output) {
  if (!stacked_.contains(output))
    return;
  Term moved = Equalities::nothing;
  for (const Register reg : classOf(output).members) {
    const Term held = read(reg);
    write(reg, moved);
    moved = held;
  }
  demands_.add(now_.place, {}, moved, symbols_.empty(), "it pushes on a register stack that may be full");
}

void Storage::demandEmptyStacks() {
  for (const Register reg : stacked_)
    demand(Location::of(reg), symbols_.empty());
}

/// How much of the register a callee must preserve, if any of it.
uint32_t Storage::preservedBytesOf(Register reg, const Convention &convention) const {
  uint32_t bytes = 0;
  for (const Transfer &transfer : classOf(reg).transfers.of(target.transfers))
    if ((transfer.features & ~selected.attributes.features) == 0)
      bytes = std::max(bytes, transfer.bytes);
  return convention.preservedBytes != 0 ? std::min(bytes, convention.preservedBytes) : bytes;
}

void Storage::destroyUnpreserved(const Convention &convention) {
  const Term remains = symbols_.remains(now_.vertex, now_.place);
  for (const Register reg : used_) {
    if (isStackPointer(reg))
      continue;
    if (!convention.preserved.contains(reg))
      write(reg, stacked_.contains(reg) ? symbols_.empty() : remains);
    else if (convention.preservedBytes != 0 && 8 * convention.preservedBytes < classOf(reg).bits)
      keepLow(variableOf(reg), convention.preservedBytes);
  }
}

void Storage::cleanRegisters() {
  for (const RegisterClass &registers : target.registerClasses)
    if (registers.bits > 8U * machine.cleanBytes)
      for (const Register reg : registers.members &used_)
        keepLow(variableOf(reg), machine.cleanBytes);
}

void Storage::demandRestored(RegisterSet passed) {
  const Convention &convention = target.conventions[selected.signature.convention];
  demand(Location::of(machine.stackPointer), symbols_.address({FrameAddress::Base::Entry, -entryBytes()}));
  if (machine.bank.addressSpace != 0)
    demand(Location::of(machine.bank.stackPointer), symbols_.address({FrameAddress::Base::Bank}));
  if (machine.linkRegister != Register::None)
    demand(Location::of(machine.linkRegister),
           symbols_.initial(machine.linkRegister).low(machine.pointer.bytes()));
  for (const Register reg : owed_ - (passed - convention.preserved))
    if (const uint32_t bytes = preservedBytesOf(reg, convention); bytes != 0 && reg != machine.stackPointer)
      demand(Location::of(reg), symbols_.initial(reg).low(bytes));
}

void Storage::demandUnwindable() {
  if (machine.windowBytes != 0)
    return;
  const UnwindRule &rule = unwindRules_.at(now_.place);
  const auto held = [&](Register reg) { return used_.contains(reg) ? read(reg) : Equalities::nothing; };
  demands_.add(now_.place, {}, held(rule.base) + rule.offset, symbols_.address({FrameAddress::Base::Entry}),
               "the unwind directives give a wrong frame address");
  RegisterSet registers = owed_;
  if (machine.linkRegister != Register::None)
    registers.insert(machine.linkRegister);
  registers.erase(machine.stackPointer);
  for (const Register reg : registers) {
    Term found = held(reg);
    if (const auto saved = rule.saved.find(reg); saved != rule.saved.end()) {
      const auto cell = cells_.find({FrameAddress::Base::Entry, saved->second});
      found = cell == cells_.end() ? Equalities::nothing : equalities_.read(script(), cell->second.variable);
    }
    if (const uint32_t bytes = preservedBytesOf(reg, target.conventions[selected.signature.convention]);
        bytes != 0)
      demands_.add(now_.place, {}, found, symbols_.initial(reg).low(bytes),
                   "the unwind directives do not lead to the caller's value of some register");
  }
}

} // namespace pleat::check

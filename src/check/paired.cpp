#include "check/paired.h"

#include "target/instructions.h"

#include <llvm/ADT/STLExtras.h>

namespace pleat::check {
namespace {

class PairedInstruction : Versions, Machines {
public:
  PairedInstruction(const Versions &versions, const Machines &machines, const Action &action)
      : Versions(versions), Machines(machines), action_(action), original_(selected[action.selected]),
        node_(laidOut[finalAt(action.place)]), wanted_(original_.operands.of(selected.values)),
        given_(node_.operands.of(laidOut.values)), demandOfSlot_(wanted_.size()) {}

  void run() {
    if (original_.op == Op::Move)
      return runMove();
    if (original_.op == Op::Assembly)
      readAssembly();
    else if (isGeneric(node_.op))
      differ("it is not");
    else if (!readAsAddress())
      readForm();
    checkObjectAccess();
    const PassedRegisters passed(*this, original_);
    for (size_t index = 0; index < passed.inputs.size(); index += 2)
      input({.reg = passed.inputs[index].asRegister(), .bytes = passedBytes()}, passed.inputs[index + 1]);
    for (size_t index = 0; index < passed.outputs.size(); index += 2)
      outputs_.push_back({Location::of(passed.outputs[index].asRegister()), passed.outputs[index + 1]});
    for (const Input &each : inputs_)
      if (each.location.kind == Location::Kind::Register)
        storage.popFor(each.location.reg);
    runStates();
    runControl();
    writeOutputs();
  }

private:
  struct Input {
    Location location;
    bool isTied;
  };
  struct Output {
    Location location;
    Value value;
    bool isEarly = false;
  };

  [[noreturn]] void differ(const llvm::Twine &how) const {
    fail(now.place, how + " the " + nameOfSelected(action_.selected));
  }
  void requireSame(bool isSame) const {
    if (!isSame)
      differ("its operands differ from those of");
  }
  static Location locationOf(Value operand) { return Location::of(operand.asRegister()); }

  /// A selected operand that is a register is reserved, or is passed a value by another operand.
  Demands::DemandId input(const Location &location, Value wanted, bool isTied = false) {
    inputs_.push_back({location, isTied});
    if (wanted.isNode())
      return storage.demand(location, values.read(wanted));
    requireSame(location == locationOf(wanted));
    return {};
  }

  /// A wide value may stand for its own low part. A call or a return says whether it passes more than that.
  uint32_t passedBytes() const {
    const bool isCleaned = machine.cleanRegisters != noForm && (target.form(machine.cleanRegisters).features &
                                                                ~selected.attributes.features) == 0;
    return isCleaned && !isFormWith(original_, MachineFlags::passesWide) ? machine.cleanBytes
                                                                         : Term::allBytes;
  }

  /// The final displacement may make up for a base that has been moved.
  void inputAddress(std::span<const Value> given, int64_t givenOffset, std::span<const Value> wanted,
                    int64_t wantedOffset) {
    const Value base = given[baseSlot], anchor = wanted[anchorSlot];
    const bool isInFrame = anchor && selected[anchor].op == Op::StackAddress;
    requireSame(symbols.isSameOperand(laidOut, given[anchorSlot], selected, isInFrame ? Value() : anchor) &&
                bool(given[indexSlot]) == bool(wanted[indexSlot]) &&
                bool(base) == (isInFrame || wanted[baseSlot]));
    if (isInFrame || wanted[baseSlot].isNode()) {
      inputs_.push_back({locationOf(base), false});
      const Term address = isInFrame ? values.addressOf(selected[anchor]) : values.read(wanted[baseSlot]);
      storage.demand(locationOf(base), address.low(machine.pointer.bytes()) + (wantedOffset - givenOffset));
    } else {
      requireSame(base == wanted[baseSlot] && givenOffset == wantedOffset);
    }
    if (wanted[indexSlot])
      input(locationOf(given[indexSlot]), wanted[indexSlot]);
  }

  /// A Move copies to or from a reserved register.
  void runMove() {
    const Addition copy = isGeneric(node_.op) ? Addition() : roles.decode(laidOut, node_);
    if (copy.kind != Addition::Kind::Copy || copy.bytes < machine.pointer.bytes())
      differ("it is not");
    const Value to = wanted_[0], from = wanted_[1], stackPointer = Value::of(machine.stackPointer);
    input(Location::of(copy.from), from);
    requireSame(to.isNode() || to == Value::of(copy.to));
    if (map.selectedMovesStack() && (from == stackPointer || to == stackPointer))
      demandStackPointer();
    else if (from == Value::of(machine.linkRegister))
      storage.demand(locationOf(from), symbols.initial(machine.linkRegister).low(machine.pointer.bytes()));
    else if (from == Value::of(machine.framePointer) && !now.facts->result.isKnown())
      fail(now.place, "the frame pointer may not be set");
    const Term result = symbols.result(now.vertex, now.place);
    storage.write(copy.to, result);
    if (to.isNode())
      values.write(to, result);
    else if (to == stackPointer)
      values.writeStackPointer(result);
  }

  void readAssembly() {
    if (node_.op != Op::Assembly || node_.index() != original_.index())
      differ("it is not");
    const InlineAssembly &before = selected.assemblies[AssemblyId(original_.index())],
                         &after = laidOut.assemblies[AssemblyId(node_.index())];
    requireSame(before.text == after.text && before.operands.size() == after.operands.size() &&
                given_.size() == wanted_.size());
    llvm::SmallVector<bool, 16> isInAddress(wanted_.size());
    for (const auto [ours, theirs] : llvm::zip(after.operands, before.operands)) {
      const bool isAddress = theirs.kind == AssemblyOperand::Kind::Address;
      requireSame(ours.kind == theirs.kind && ours.slot == theirs.slot &&
                  ours.scaleLog2 == theirs.scaleLog2 && ours.symbol == theirs.symbol &&
                  (isAddress || ours.number == theirs.number));
      if (!isAddress)
        continue;
      inputAddress(given_.subspan(ours.slot), ours.number, wanted_.subspan(ours.slot), theirs.number);
      std::fill_n(&isInAddress[ours.slot], addressSlotCount, true);
    }
    for (const auto [index, slot] : llvm::enumerate(before.slots)) {
      if (isInAddress[index])
        continue;
      if (slot.role == Slot::Role::TiedOutput && given_[index] != given_[slot.tie])
        fail(now.place, "tied operands are in different registers");
      // A statement that has such a register as an output only looks at it.
      const bool isKept =
          slot.fixed != Register::None && (isStackPointer(slot.fixed) || slot.fixed == machine.zero);
      if (isKept && slot.role < Slot::Role::Input)
        values.write(wanted_[index], storage.read(slot.fixed));
      else if (slot.role < Slot::Role::Input)
        outputs_.push_back({locationOf(given_[index]), wanted_[index], slot.role == Slot::Role::EarlyOutput});
      else if (!isKept)
        input(locationOf(given_[index]), wanted_[index], slot.role == Slot::Role::TiedInput);
    }
  }

  /// The register inputs of a form that adds, and the number that it adds to them. None for any other form.
  struct Sum {
    llvm::SmallVector<Value, 2> addends;
    int64_t number;
    Type type;
  };
  std::optional<Sum> sumOf(const Function &function, const Node &node) const {
    const Form &form = target.form(node.op);
    if (!form.adds && form.addsOne == 0)
      return std::nullopt;
    Sum sum{{}, form.addsOne, Type()};
    for (const Operand &operand : form.operands.of(target.operands)) {
      if (operand.outputSlot == 0)
        sum.type = operand.type;
      if (operand.inputSlot == noIndex)
        continue;
      const Value value = node.operands.of(function.values)[operand.inputSlot];
      if (operand.kind == Operand::Kind::Register)
        sum.addends.push_back(value);
      else if (function.isConstant(value))
        sum.number = function[value].immediate;
      else
        return std::nullopt;
    }
    return sum;
  }

  /// An addition may have become the computation of an address. Returns false if this is no such pair.
  bool readAsAddress() {
    const std::optional<Sum> sum = node_.op == original_.op ? std::nullopt : sumOf(selected, original_);
    if (!sum || target.typeIndex(sum->type) == noIndex ||
        target.legalTypes[target.typeIndex(sum->type)].loadAddress != node_.op)
      return false;
    const Form &form = target.form(node_.op);
    const std::span<const Value> address = given_.subspan(form.addressSlot);
    requireSame(form.zeroFrom == target.form(original_.op).zeroFrom && address[baseSlot] &&
                !address[anchorSlot] && node_.offset() == sum->number && node_.scaleLog2() == 0 &&
                bool(address[indexSlot]) == (sum->addends.size() == 2));
    const Demands::DemandId base = input(locationOf(address[baseSlot]), sum->addends[0]);
    if (address[indexSlot])
      allowExchange(base, input(locationOf(address[indexSlot]), sum->addends[1]));
    outputs_.push_back({locationOf(given_[0]), wanted_[0]});
    return true;
  }

  void allowExchange(Demands::DemandId one, Demands::DemandId other) {
    if (one && other)
      demands.allowExchange(one, other);
  }

  /// The fold that turns this form into the final one, or null.
  const Fold *foldFrom(Op op) const {
    for (const Fold &fold : target.form(op).folds.of(target.folds))
      if (isSameButForMode(target, fold.form, node_.op) && fold.kind != Fold::Kind::Broadcast)
        return &fold;
    return nullptr;
  }

  /// The variant of the selected form that the final one is, or is a fold of.
  const Variant &findVariant() const {
    for (const Variant &variant : target.form(original_.op).variants.of(target.variants))
      if (variant.form == node_.op || foldFrom(variant.form))
        return variant;
    differ("it is not");
  }

  void readForm() {
    const Form &form = target.form(original_.op);
    const bool isSame =
        node_.op == (action_.isInverted && form.conditionSlot == noIndex ? form.inverse : original_.op) ||
        (form.addressSlot != noIndex && !wanted_[form.addressSlot + indexSlot] &&
         isSameButForMode(target, original_.op, node_.op));
    const Variant *variant = isSame || foldFrom(original_.op) ? nullptr : &findVariant();
    const Fold *fold = isSame ? nullptr : foldFrom(variant ? variant->form : original_.op);
    const auto operands = form.operands.of(target.operands);
    for (const auto [position, ours] : llvm::enumerate(target.form(node_.op).operands.of(target.operands))) {
      Operand theirs = operands[position];
      if (variant)
        theirs.inputSlot = operands[variant->sources[position]].inputSlot;
      if (fold && position == fold->operand)
        readFolded(*fold, ours, theirs);
      else
        readOperand(ours, theirs);
    }
    if (form.commutes[0] != noIndex)
      allowExchange(demandOfSlot_[form.commutes[0]], demandOfSlot_[form.commutes[1]]);
  }

  void readFolded(const Fold &fold, const Operand &ours, const Operand &theirs) {
    const bool isPooled = fold.kind == Fold::Kind::Load && given_[ours.inputSlot + anchorSlot];
    Location location = isPooled ? Location{.kind = Location::Kind::Pool} : storage.accessedBytes();
    location.bytes = fold.bytes;
    if (!isPooled && !map.isAligned(location.address, fold.alignment))
      fail(now.place, "it needs more alignment than " + map.describe(location.address) + " has");
    requireSame((theirs.inputSlot != noIndex) == (fold.kind != Fold::Kind::Store) &&
                (theirs.outputSlot != noIndex) == (fold.kind != Fold::Kind::Load));
    if (theirs.inputSlot != noIndex)
      demandOfSlot_[theirs.inputSlot] =
          input(location, wanted_[theirs.inputSlot], theirs.outputSlot != noIndex);
    if (theirs.outputSlot != noIndex)
      outputs_.push_back({location, wanted_[theirs.outputSlot]});
  }

  void readOperand(const Operand &ours, const Operand &theirs) {
    if (theirs.outputSlot != noIndex) {
      const Form &form = target.form(node_.op);
      const Slot::Role role = target.slots[form.slots.first + ours.outputSlot].role;
      outputs_.push_back({locationOf(given_[ours.outputSlot]), wanted_[theirs.outputSlot],
                          role == Slot::Role::EarlyOutput || form.hasEarlyTie});
    }
    if (theirs.inputSlot == noIndex)
      return;
    const Value given = given_[ours.inputSlot], wanted = wanted_[theirs.inputSlot];
    switch (theirs.kind) {
    case Operand::Kind::Register:
      demandOfSlot_[theirs.inputSlot] = input(locationOf(given), wanted, theirs.outputSlot != noIndex);
      return;
    case Operand::Kind::Address:
      requireSame(!wanted_[theirs.inputSlot + indexSlot] || node_.scaleLog2() == original_.scaleLog2());
      return inputAddress(given_.subspan(ours.inputSlot), node_.offset(), wanted_.subspan(theirs.inputSlot),
                          original_.offset());
    case Operand::Kind::Condition:
      return requireSame(
          given.asLiteral() ==
          (action_.isInverted ? target.conditions[wanted.asLiteral()].inverse : wanted.asLiteral()));
    case Operand::Kind::Label:
      if (!wanted) // The pairing has followed the branch.
        return;
      [[fallthrough]];
    case Operand::Kind::Immediate:
      return requireSame(symbols.isSameOperand(laidOut, given, selected, wanted));
    }
  }

  /// A signal handler may overwrite the objects while the stack pointer is above them.
  void checkObjectAccess() const {
    if (!isGeneric(original_.op) && (!isFormThat(original_, Form::Loads | Form::Stores) ||
                                     isFormThat(original_, Form::UsesBank | Form::Jumps)))
      return;
    const Node *named = stackAddressIn(selected, original_);
    const FrameAddress object = named ? map.addressOf(StackObjectId(named->index()))
                                : now.facts->mayHaveTakenAddress ? map.lowestObject()
                                                                 : FrameAddress();
    if (object.isKnown() && !map.isAllocated(object, *now.facts))
      fail(now.place, "it may access a stack object that is below the stack pointer");
  }

  void runStates() {
    const auto writesOf = [&](const Node &node) {
      return isGeneric(node.op) || isFormThat(node, Form::Calls) ? ~StateSet{0} : target.form(node.op).writes;
    };
    if (!isGeneric(original_.op))
      for (StateSet rest = target.form(original_.op).reads; rest != 0; rest &= rest - 1)
        demands.add(now.place, {.kind = Location::Kind::State}, storage.readState(std::countr_zero(rest)),
                    values.readState(std::countr_zero(rest)));
    if (((writesOf(node_) | writesOf(original_)) & storage.usedStates()) == 0)
      return;
    // No pass moves one state to another, so they can all have one symbol.
    const Term result = symbols.result(now.vertex, now.place);
    storage.writeStates(writesOf(node_), result);
    values.writeStates(writesOf(original_), result);
  }

  void demandStackPointer() {
    storage.demand(Location::of(machine.stackPointer),
                   values.readStackPointer().low(machine.pointer.bytes()));
  }

  void demandFrameForCall() {
    demandStackPointer();
    if (machine.windowBytes == 0 && !map.isAligned(map.bottom(), machine.stackAlignment))
      fail(now.place, "the stack is not aligned for a call");
    if (machine.bank.addressSpace != 0)
      storage.demand(Location::of(machine.bank.stackPointer),
                     symbols.address({FrameAddress::Base::Bank, -int64_t{laidOut.bankFrameBytes}}));
  }

  void runControl() {
    if (const Convention *called = calledConvention(target, original_)) {
      demandFrameForCall();
      storage.demandEmptyStacks();
      storage.destroyUnpreserved(*called);
      storage.demandUnwindable();
    } else if (leavesFunction(original_)) {
      RegisterSet passed;
      for (const Input &each : inputs_)
        if (each.location.kind == Location::Kind::Register)
          passed.insert(each.location.reg);
      storage.demandEmptyStacks();
      storage.demandRestored(passed);
    } else if (original_.op == Op::Assembly && selected.assemblies[AssemblyId(original_.index())].mayCall) {
      demandFrameForCall();
      if (machine.linkRegister != Register::None)
        storage.write(machine.linkRegister, symbols.remains(now.vertex, now.place));
    } else if (original_.op == machine.cleanRegisters) {
      storage.cleanRegisters();
    }
  }

  /// An increment that has moved ahead of an access must be known as one, since the access makes up for it.
  bool writesIncrement() {
    if (action_.kind != Action::Kind::Early || isGeneric(node_.op) || node_.op != original_.op)
      return false;
    const std::optional<Sum> ours = sumOf(laidOut, node_), theirs = sumOf(selected, original_);
    if (!ours || !theirs || ours->type != machine.pointer || ours->addends.size() != 1 ||
        !theirs->addends[0].isNode())
      return false;
    storage.write(given_[0].asRegister(), storage.read(ours->addends[0].asRegister()) + ours->number);
    values.write(wanted_[0], values.read(theirs->addends[0]) + theirs->number);
    return true;
  }

  void writeOutputs() {
    for (const Output &output : outputs_) {
      if (std::ranges::count(outputs_, output.location, &Output::location) > 1)
        fail(now.place, "two outputs are in one register");
      if (output.isEarly && llvm::any_of(inputs_, [&](const Input &each) {
            return !each.isTied && each.location == output.location;
          }))
        fail(now.place,
             "it writes " + nameOf(output.location.reg) + " before it has read an input from there");
      if (output.location.kind == Location::Kind::Register)
        storage.pushFor(output.location.reg);
    }
    if (writesIncrement())
      return;
    for (const Output &output : outputs_) {
      const Term result = symbols.result(now.vertex, now.place);
      storage.write(output.location, result);
      values.write(output.value, result);
    }
  }

  const Action &action_;
  const Node &original_, &node_;
  const std::span<const Value> wanted_,
      given_; ///< The operands of the selected and of the final instruction.
  llvm::SmallVector<Demands::DemandId, 8> demandOfSlot_; ///< By the selected instruction's slots.
  llvm::SmallVector<Input, 8> inputs_;
  llvm::SmallVector<Output, 4> outputs_;
};

} // namespace

void runPaired(const Versions &versions, const Machines &machines, const Action &action) {
  PairedInstruction(versions, machines, action).run();
}

} // namespace pleat::check

#include "check/symbols.h"

#include "target/instructions.h"

#include <llvm/ADT/STLExtras.h>

namespace pleat::check {

Symbols::Symbols(const Versions &versions, const Pairing &pairing, const FrameMap &map,
                 Equalities &equalities)
    : Versions(versions), pairing_(pairing), map_(map), equalities_(equalities),
      empty_(equalities.addSymbol(VertexId(0))) {
  for (const auto base : {FrameAddress::Base::Entry, FrameAddress::Base::Aligned, FrameAddress::Base::Bank})
    bases_[base] = add(VertexId(0), {.kind = Origin::Kind::Address, .address = {base}});
}

Term Symbols::add(VertexId vertex, const Origin &origin) {
  const Term term = equalities_.addSymbol(vertex);
  origins_[term.atom.index] = origin;
  return term;
}

Term Symbols::result(VertexId vertex, Place place) {
  return add(vertex, {.kind = Origin::Kind::Result, .place = place});
}

Term Symbols::remains(VertexId vertex, Place place) {
  return add(vertex, {.kind = Origin::Kind::Remains, .place = place});
}

Term Symbols::initial(Register reg) {
  Term &term = initial_[reg];
  if (!term.atom)
    term = add(VertexId(0), {.kind = Origin::Kind::Initial, .reg = reg});
  return term;
}

Term Symbols::address(FrameAddress address) const {
  return bases_.at(address.base).low(machine.pointer.bytes()) + address.offset;
}

Term Symbols::selectedConstant(Value instruction) {
  if (const auto found = selectedConstants_.find(instruction.index); found != selectedConstants_.end())
    return found->second;
  Origin origin{.kind = Origin::Kind::Constant, .instruction = instruction};
  const Node &node = selected[instruction];
  if (const Node *object = stackAddressIn(selected, node))
    origin.address = map_.addressOf(StackObjectId(object->index())) + object->offset() + node.offset();
  return selectedConstants_[instruction.index] = add(VertexId(0), origin);
}

Term Symbols::finalConstant(Place place, Making making, FrameAddress address) {
  return add(VertexId(0),
             {.kind = Origin::Kind::Constant, .making = making, .place = place, .address = address});
}

bool Symbols::isSameOperand(const Function &one, Value left, const Function &other, Value right) const {
  if (!left.isNode() || !right.isNode())
    return left == right;
  const Node &first = one[left], &second = other[right];
  if (first.op != second.op || !isOneOf(first.op, {Op::Constant, Op::Reference}) ||
      (first.op == Op::Reference && first.flags != second.flags))
    return false;
  if (first.immediate == second.immediate)
    return true;
  // Each call of a library function has a local symbol of its own.
  const auto libraryOf = [&](const Node &node) {
    return node.op == Op::Reference && node.symbol().isLocal()
               ? laidOut.localSymbols[node.symbol().index()].name
               : std::string_view();
  };
  return first.offset() == second.offset() && !libraryOf(first).empty() &&
         libraryOf(first) == libraryOf(second);
}

bool Symbols::haveSameAddress(const Origin &one, const Origin &other) const {
  if (one.address.isKnown() || other.address.isKnown())
    return one.address == other.address;
  const auto addressOf = [&](const Origin &constant) {
    const Node &node = nodeOf(constant);
    return node.operands.of(functionOf(constant).values).subspan(target.form(node.op).addressSlot);
  };
  const auto ours = addressOf(one), theirs = addressOf(other);
  return !ours[baseSlot] && !ours[indexSlot] && !theirs[baseSlot] && !theirs[indexSlot] &&
         nodeOf(one).offset() == nodeOf(other).offset() &&
         isSameOperand(functionOf(one), ours[anchorSlot], functionOf(other), theirs[anchorSlot]);
}

/// The two forms must have the same kinds of operand, but for the one at that position.
bool Symbols::haveSameInputs(const Origin &one, const Origin &other, unsigned butOperand) const {
  const auto operandsOf = [&](const Origin &constant) {
    return target.form(nodeOf(constant).op).operands.of(target.operands);
  };
  const auto inputOf = [&](const Origin &constant, const Operand &operand) {
    return nodeOf(constant).operands.of(functionOf(constant).values)[operand.inputSlot];
  };
  for (const auto [position, ours, theirs] : llvm::enumerate(operandsOf(one), operandsOf(other)))
    if (position != butOperand && ours.inputSlot != noIndex &&
        !(ours.kind == Operand::Kind::Address ? haveSameAddress(one, other)
                                              : isSameOperand(functionOf(one), inputOf(one, ours),
                                                              functionOf(other), inputOf(other, theirs))))
      return false;
  return true;
}

uint32_t Symbols::sharedBytes(AtomId found, AtomId wanted) const {
  const Origin one = originOf(found), other = originOf(wanted);
  if (one.kind != Origin::Kind::Constant || other.kind != Origin::Kind::Constant)
    return 0;
  const Node &node = nodeOf(one), &original = nodeOf(other);
  if (one.making == Making::Pooled)
    return isFormWith(original, MachineFlags::isPooled) && haveSameAddress(one, other) ? original.type.bytes()
                                                                                       : 0;
  const Form &form = target.form(node.op);
  // The frame may have chosen another address mode.
  if (isSameButForMode(target, original.op, node.op)) {
    const auto operands = form.operands.of(target.operands);
    const auto address = std::ranges::find(operands, Operand::Kind::Address, &Operand::kind);
    return haveSameInputs(one, other, one.making == Making::Stored ? address - operands.begin() : noIndex)
               ? Term::allBytes
               : 0;
  }
  if (one.making == Making::InRegister)
    return form.zeroes && isFormWith(original, MachineFlags::isZero) ? form.outputBits / 8 : 0;
  for (const Fold &fold : target.form(original.op).folds.of(target.folds))
    if (isSameButForMode(target, fold.form, node.op) && fold.kind == Fold::Kind::Store &&
        haveSameInputs(one, other, fold.operand))
      return fold.bytes;
  return 0;
}

std::string Symbols::describe(Term term) const {
  if (term.atom == empty_.atom)
    return "an empty place of the register stack";
  const Origin origin = originOf(term.atom);
  const std::string offset = describeOffset(term.offset);
  switch (origin.kind) {
  case Origin::Kind::Result: return "the result of " + nameOf(origin.place) + offset;
  case Origin::Kind::Remains: return "what " + nameOf(origin.place) + " has left there";
  case Origin::Kind::Initial: return "what " + nameOf(origin.reg) + " held on entry" + offset;
  case Origin::Kind::Address: return map_.describe(origin.address + term.offset);
  case Origin::Kind::Constant:
    return (origin.instruction ? "the constant " + nameOfSelected(origin.instruction)
                               : "the constant or argument of " + nameOf(origin.place)) +
           offset;
  case Origin::Kind::Other: break;
  }
  const VertexId meeting = equalities_.meetingOf(term.atom);
  return meeting ? "a value that depends on the path to b" +
                       std::to_string(pairing_.starts[meeting].block.index) + offset
                 : "no value";
}

} // namespace pleat::check

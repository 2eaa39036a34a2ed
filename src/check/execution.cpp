#include "check/execution.h"

#include "check/paired.h"

#include <llvm/ADT/STLExtras.h>

namespace pleat::check {
namespace {

class Execution : Versions {
public:
  Execution(const Versions &versions, const Pairing &pairing, const FrameTrace &trace, const FrameMap &map)
      : Versions(versions), pairing_(pairing), trace_(trace), map_(map), equalities_(pairing.graph),
        symbols_(versions, pairing, map, equalities_), demands_(versions, map, symbols_, equalities_),
        storage_(versions, pairing, trace, map, equalities_, symbols_, demands_, now_),
        values_(versions, map, equalities_, symbols_, storage_.usedStates()) {}

  void run() {
    for (const VertexId vertex : pairing_.graph.order()) {
      for (const ActionId action : pairing_.actionsOf(vertex)) {
        now_ = {vertex, pairing_.actions[action].place, &trace_[action], pairing_.graph.mayRepeat(vertex)};
        values_.recordIn(equalities_.scriptOf(vertex));
        runAction(pairing_.actions[action]);
      }
    }
    storage_.finish();
    demands_.prove();
  }

private:
  void runAction(const Action &action) {
    const Machines machines{map_, symbols_, demands_, storage_, values_, now_};
    switch (action.kind) {
    case Action::Kind::Early: values_.recordIn(postponed_[action.selected.index]); [[fallthrough]];
    case Action::Kind::Paired: return runPaired(*this, machines, action);
    case Action::Kind::Overtaken:
      llvm::append_range(equalities_.scriptOf(now_.vertex).accesses,
                         postponed_[action.selected.index].accesses);
      postponed_.erase(action.selected.index);
      return;
    case Action::Kind::Added: return runAdded(action);
    case Action::Kind::Landing: return land();
    case Action::Kind::Definition: return values_.define(action.selected);
    case Action::Kind::Edge: return values_.take(action.edge);
    case Action::Kind::Foregone:
      demands_.add(now_.place, {}, values_.read(selected.operand(action.selected, 0)),
                   values_.read(selected.operand(action.selected, 1)),
                   "a branch is missing, although its two inputs may differ");
    }
  }

  /// The unwinder restores what the default convention preserves.
  void land() {
    storage_.destroyUnpreserved(target.conventions[target.defaultConvention(selected.attributes.features)]);
    for (const Register reg : machine.exceptionRegisters) {
      if (reg == Register::None)
        continue;
      const Term caught = symbols_.result(now_.vertex, now_.place);
      storage_.write(reg, caught);
      values_.arrive(reg, caught);
    }
  }

  void runAdded(const Action &action) {
    using enum Addition::Kind;
    const Addition addition =
        FrameTrace::withScratchNumber(roles.decode(laidOut, laidOut[finalAt(now_.place)]), *now_.facts);
    switch (addition.kind) {
    case Unknown: fail(now_.place, "it stands where the " + nameOfSelected(action.selected) + " is due");
    case Nothing: break;
    case Clean: storage_.cleanRegisters(); break;
    case Store:
      storage_.write(storage_.accessedBytes(), storage_.read(addition.from));
      storage_.popFor(addition.from);
      break;
    case StoreConstant:
      storage_.write(storage_.accessedBytes(), symbols_.finalConstant(now_.place, Symbols::Making::Stored));
      break;
    default: {
      const Term result = resultOf(addition);
      storage_.pushFor(addition.to);
      storage_.write(addition.to, result);
    }
    }
    if (addition.stackChange != 0 && addition.to != machine.stackPointer)
      storage_.write(machine.stackPointer, storage_.read(machine.stackPointer) + addition.stackChange);
    if ((addition.writes & storage_.usedStates()) != 0)
      storage_.writeStates(addition.writes, symbols_.remains(now_.vertex, now_.place));
    checkStackMove(addition);
  }

  Term resultOf(const Addition &addition) {
    using enum Addition::Kind;
    if (addition.kind == Copy)
      return storage_.read(addition.from).low(addition.bytes);
    if (addition.kind == Add)
      return storage_.read(addition.from).low(machine.pointer.bytes()) + addition.number;
    if (addition.kind != Load && addition.kind != Constant)
      return now_.facts->result.isKnown() ? symbols_.address(now_.facts->result)
                                          : symbols_.remains(now_.vertex, now_.place);
    if (addition.base == Register::None)
      return symbols_.finalConstant(now_.place, Symbols::Making::InRegister);
    const Location source = storage_.accessedBytes();
    return addition.kind == Load && storage_.isFree(source)
               ? storage_.read(source)
               : symbols_.finalConstant(now_.place, Symbols::Making::InRegister, source.address);
  }

  /// What lay in a part of the frame that has been given up is lost, so the frame may not grow again.
  void checkStackMove(const Addition &addition) const {
    const FrameTrace::Facts &facts = *now_.facts;
    const bool lowers = addition.stackChange < 0 ||
                        (addition.kind == Addition::Kind::Add && addition.to == machine.stackPointer &&
                         addition.from == addition.to && addition.number < 0);
    if (lowers && facts.mayHaveReleased)
      fail(now_.place, "it lowers the stack pointer, which may have been raised before");
  }

  const Pairing &pairing_;
  const FrameTrace &trace_;
  const FrameMap &map_;
  Moment now_;
  Equalities equalities_;
  Symbols symbols_;
  Demands demands_;
  Storage storage_;
  SelectedValues values_;
  /// The selected halves of the instructions that have run early.
  std::map<uint32_t, Equalities::Script> postponed_;
};

} // namespace

void execute(const Versions &versions, const Pairing &pairing, const FrameTrace &trace, const FrameMap &map) {
  Execution(versions, pairing, trace, map).run();
}

} // namespace pleat::check

// Finds, by their semantics, the forms that the passes after selection need: copies, spills, jumps, calls,
// pushes and so on.
#include "describe/accesses.h"
#include "describe/goals/goals.h"
#include "describe/samples.h"

#include <llvm/ADT/STLExtras.h>

#include <utility>

namespace pleat::model {
namespace {

using Kind = Expression::Kind;
using Test = llvm::function_ref<bool(const Form &, const FormSemantics &)>;

/// Whether the operand is a pure input or a pure output that accepts any register of the class. For a
/// register stack a fixed register counts too, since there is no choice.
bool takesClass(const Description &description, const OperandSemantics &operand, uint8_t registerClass) {
  return operand.isRegister() && operand.registerClass == registerClass &&
         operand.isInput != operand.isOutput &&
         (operand.fixed == Register::None || description.tables.registerClasses[registerClass].isStack);
}

/// Whether the form takes any register that the allocator may choose, and a stack object as its address.
bool servesAnywhere(const Description &description, const Form &form) {
  const TargetTables &tables = description.tables;
  for (const Slot &slot : form.slots.of(tables.slots))
    if (slot.role != Slot::Role::Other &&
        !description.registersOf(slot).includes(tables.registerClasses[slot.registerClass].allocatable &
                                                tables.registerClasses[slot.registerClass].members))
      return false;
  return llvm::none_of(form.operands.of(tables.operands), [&](const Operand &operand) {
    return operand.kind == Operand::Kind::Address && tables.addressModes[operand.detail].needsIndex;
  });
}

/// The cheapest form that passes the test and needs only these features. Among forms with a label, the
/// shortest reach comes first.
Op cheapest(const Description &description, FeatureSet features, Test test) {
  std::optional<std::pair<int64_t, unsigned>> best;
  Op found = noForm;
  for (unsigned index = 0; index < description.formCount(); ++index) {
    const Form &form = description.tables.forms[index];
    const FormSemantics &meaning = description.semantics.forms[index];
    std::pair<int64_t, unsigned> rank{0, costInUse(form)};
    for (const OperandSemantics &operand : meaning.operands)
      if (operand.kind == Operand::Kind::Label)
        rank.first = description.tables.immediates[operand.detail].max;
    if ((form.features & ~features) == 0 && (!best || rank < *best) && test(form, meaning)) {
      best = rank;
      found = Target::formOp(index);
    }
  }
  return found;
}

/// Finds the copy, the load and the store of this many bytes. It prefers forms that need no more alignment
/// than the stack has, and among those the ones that the available features allow.
Transfer findTransfer(const Description &description, uint8_t registerClass, unsigned bytes,
                      FeatureSet available) {
  Transfer transfer{bytes, 1};
  const auto find = [&](Direction direction) {
    Op found = noForm;
    for (const uint32_t alignment : {description.tables.machines[0].stackAlignment, ~0U})
      for (const FeatureSet features : {available, ~FeatureSet{0}})
        if (found == noForm)
          found = cheapest(description, features, [&](const Form &form, const FormSemantics &) {
            return form.alignment <= alignment &&
                   transfers(description, description.indexOf(form), registerClass, bytes, direction);
          });
    if (found != noForm) {
      const Form &form = description.tables.forms[formIndex(found)];
      transfer.features |= form.features;
      transfer.alignment = std::max<uint32_t>(transfer.alignment, form.alignment);
    }
    return found;
  };
  transfer.move = description.tables.registerClasses[registerClass].isStack ? noForm : find(Direction::Move);
  transfer.load = find(Direction::Load);
  transfer.store = find(Direction::Store);
  return transfer;
}

/// Finds the transfers of every class and size. If the forms found require that some feature is absent, this
/// adds another transfer of the same size, for functions that have the feature.
void findTransfers(Description &description) {
  TargetTables &tables = description.tables;
  const std::vector<Transfer> sizes = std::exchange(tables.transfers, {});
  for (auto [index, holder] : llvm::enumerate(tables.registerClasses)) {
    const size_t first = tables.transfers.size();
    for (const Transfer &size : holder.transfers.of(sizes)) {
      FeatureSet available = size.features | tables.processors[0].features;
      for (FeatureSet rivals = 1; rivals != 0;) {
        const Transfer found = findTransfer(description, index, size.bytes, available);
        Transfer &added = appendZeroed(tables.transfers);
        const auto fields = [](auto &of) {
          return std::tie(of.bytes, of.alignment, of.features, of.move, of.load, of.store);
        };
        fields(added) = fields(found);
        rivals = 0;
        for (FeatureSet rest = found.features & available; rest != 0; rest &= rest - 1)
          rivals |= tables.features[std::countr_zero(rest)].unless;
        available = withAbsences(tables.features, description.withImplied(available | rivals));
      }
    }
    holder.transfers = rangeFrom(first, tables.transfers);
  }
}

/// Whether the form only puts its address operand in a register, as a value of this type.
bool loadsAddress(const Description &description, const FormSemantics &form, const LegalType &legal) {
  if (form.operands.size() != 2 || form.statements.size() != 1 || form.statements[0].guard ||
      form.statements[0].kind != Statement::Kind::SetOperand)
    return false;
  const Statement &set = form.statements[0];
  const ExpressionRef value = set.value->is(Op::Truncate) ? set.value->operands[0] : set.value;
  return value->is(Kind::Operand) && form.operands[value->index].kind == Operand::Kind::Address &&
         takesClass(description, form.operands[set.index], legal.registerClass) &&
         legal.type.isScalarInteger() && legal.type.bits() <= set.value->type.bits();
}

/// Whether the form is an unconditional jump or call to its only operand.
bool goesToOperand(const Form &form, const FormSemantics &meaning, Statement::Kind verb,
                   Operand::Kind destination) {
  const Statement *statement = meaning.find(verb);
  return statement && !statement->guard && statement->value->is(Kind::Operand) &&
         meaning.operands.size() == 1 && meaning.operands[0].kind == destination &&
         (verb == Statement::Kind::Call || (form.properties & ~Form::HasDelaySlot) == Form::Jumps);
}

/// Whether the form is a push, or else a pop, of one pointer-sized register.
bool movesStack(const Description &description, const Form &form, const FormSemantics &meaning, bool pushes) {
  const Type pointer = description.pointer();
  const Register stackPointer = description.tables.machines[0].stackPointer;
  if (meaning.operands.size() != 1 || meaning.statements.size() != 2 || form.writes != 0 ||
      !takesClass(description, meaning.operands[0], description.classOf(pointer)) ||
      meaning.operands[0].isInput != pushes)
    return false;
  for (unsigned round = 0; round < sampleRounds; ++round) {
    Run run(description, meaning, round);
    const Type whole = meaning.operands[0].wholeRegister;
    const llvm::APInt before = run.machine.reservedRegister(stackPointer, whole).bits;
    const llvm::APInt after =
        run.execute(description, meaning).machine.reservedRegister(stackPointer, whole).bits;
    const llvm::APInt &low = pushes ? after : before, &high = pushes ? before : after;
    if (high - low != pointer.bytes() ||
        !run.operands[0].reinterpreted(pointer).refines(run.machine.load(pointer, low.getLimitedValue())))
      return false;
  }
  return admitStackMove(description, description.indexOf(form), pushes);
}

} // namespace

bool transfers(const Description &description, unsigned index, uint8_t registerClass, unsigned bytes,
               Direction direction) {
  const Form &form = description.tables.forms[index];
  const FormSemantics &meaning = description.semantics.forms[index];
  const unsigned access = direction == Direction::Load    ? Form::Loads
                          : direction == Direction::Store ? Form::Stores
                                                          : 0;
  if (meaning.operands.size() != 2 || (form.reads | form.writes) != 0 || !servesAnywhere(description, form) ||
      (form.properties & ~(Form::KeepsUpperBits | Form::UsesBank)) != access)
    return false;
  const unsigned to = direction == Direction::Store ? (meaning.operands[0].isRegister() ? 1 : 0)
                                                    : (meaning.operands[0].isOutput ? 0 : 1);
  const auto fits = [&](unsigned position, bool isMemory, bool isOutput) {
    const OperandSemantics &operand = meaning.operands[position];
    return isMemory ? operand.kind == Operand::Kind::Address && operand.type.bytes() == bytes
                    : takesClass(description, operand, registerClass) && operand.isOutput == isOutput;
  };
  if (!fits(to, direction == Direction::Store, true) || !fits(1 - to, direction == Direction::Load, false))
    return false;
  const Type type =
      Type::integer(std::min(bytes * 8, description.tables.registerClasses[registerClass].bits));
  // An input that must be extended says nothing about other values of the register's upper bits.
  if (llvm::any_of(meaning.operands, [&](const OperandSemantics &operand) {
        return operand.isRegister() &&
               (operand.needsExtension ? operand.type : operand.wholeRegister).bits() < type.bits();
      }))
    return false;
  // A transfer of less than the whole register must leave a boxed value boxed.
  if (const OperandSemantics &output = meaning.operands[to];
      output.isRegister() && type.bits() < description.tables.registerClasses[registerClass].bits &&
      (output.upper != UpperBits::Ones || output.type.bits() != type.bits()) &&
      llvm::any_of(description.boxedTypes, [&](Type boxed) {
        return description.classOf(boxed) == registerClass && boxed.bits() <= type.bits();
      }))
    return false;
  for (unsigned round = 0; round < roundsFor(meaning); ++round) {
    Run run(description, meaning, round);
    const auto contents = [&](unsigned position) {
      const Datum &operand = run.operands[position];
      if (meaning.operands[position].isRegister())
        return operand.reinterpreted(type);
      return run.machine.load(
          type, (form.is(Form::UsesBank) ? bankAddresses(type, operand) : operand).bits.getZExtValue());
    };
    const Datum before = contents(1 - to);
    run.execute(description, meaning);
    if (!contents(to).refines(before))
      return false;
  }
  return admitTransfer(description, index, to, type);
}

void deriveRoles(Description &description) {
  findTransfers(description);
  const auto find = [&](Test test) {
    return cheapest(description, description.tables.processors[0].features, test);
  };
  for (LegalType &legal : description.tables.legalTypes)
    legal.loadAddress = find([&](const Form &form, const FormSemantics &meaning) {
      return loadsAddress(description, meaning, legal) && servesAnywhere(description, form);
    });

  Machine &machine = description.tables.machines[0];
  const auto findGoing = [&](Statement::Kind verb, Operand::Kind destination) {
    return find([&](const Form &form, const FormSemantics &meaning) {
      return goesToOperand(form, meaning, verb, destination);
    });
  };
  machine.jump = findGoing(Statement::Kind::Jump, Operand::Kind::Label);
  machine.indirectJump = findGoing(Statement::Kind::Jump, Operand::Kind::Register);
  machine.call = findGoing(Statement::Kind::Call, Operand::Kind::Label);
  machine.constantCall = findGoing(Statement::Kind::Call, Operand::Kind::Immediate);
  machine.indirectCall = findGoing(Statement::Kind::Call, Operand::Kind::Register);
  machine.ret = find([](const Form &form, const FormSemantics &meaning) {
    return (form.properties & ~Form::HasDelaySlot) == Form::Jumps && meaning.operands.empty() &&
           meaning.find(Statement::Kind::Return);
  });
  machine.push = find([&](const Form &form, const FormSemantics &meaning) {
    return movesStack(description, form, meaning, true);
  });
  machine.pop = find([&](const Form &form, const FormSemantics &meaning) {
    return movesStack(description, form, meaning, false);
  });
  const uint8_t general =
      description.tables.registers[static_cast<unsigned>(machine.stackPointer)].registerClass;
  const auto copiesStackPointer = [&](const Form &form, const FormSemantics &) {
    return llvm::all_of(form.slots.of(description.tables.slots), [&](const Slot &slot) {
      return slot.role != Slot::Role::Other && description.registersOf(slot).contains(machine.stackPointer);
    });
  };
  machine.stackPointerCopy =
      description.tables.transfers[description.tables.registerClasses[general].transfers.end() - 1].move;
  if (machine.stackPointerCopy != noForm &&
      !copiesStackPointer(description.tables.forms[formIndex(machine.stackPointerCopy)], {}))
    machine.stackPointerCopy = find([&](const Form &form, const FormSemantics &meaning) {
      return copiesStackPointer(form, meaning) && transfers(description, description.indexOf(form), general,
                                                            machine.pointer.bytes(), Direction::Move);
    });
  machine.nop = find([](const Form &, const FormSemantics &form) {
    return form.operands.empty() && form.statements.empty();
  });
}

} // namespace pleat::model

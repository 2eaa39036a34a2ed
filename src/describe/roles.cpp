// Finds the forms that the passes after selection need by what they do: moves, spills, jumps, calls, pushes.
#include "describe/samples.h"

#include <llvm/ADT/STLExtras.h>

namespace pleat::model {
namespace {

using Kind = Expression::Kind;
using Test = llvm::function_ref<bool(const Form &, const FormSemantics &)>;

/// Any register of the class will do, unless the class is a stack and so leaves no choice.
bool takesClass(const Description &description, const OperandSemantics &operand, uint8_t registerClass) {
  return operand.isRegister() && operand.registerClass == registerClass &&
         operand.isInput != operand.isOutput &&
         (operand.fixed == Register::None || description.tables.registerClasses[registerClass].isStack);
}

/// The cheapest form that passes the test. Among forms with a label, the one with the shortest reach.
Op cheapest(const Description &description, FeatureSet features, Test test) {
  std::optional<std::pair<int64_t, unsigned>> best;
  Op found = noForm;
  for (unsigned index = 0; index < description.formCount(); ++index) {
    const Form &form = description.tables.forms[index];
    const FormSemantics &meaning = description.semantics.forms[index];
    std::pair<int64_t, unsigned> rank{0, form.cost + (form.is(Form::KeepsUpperBits) ? mergePenalty : 0)};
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

enum class Direction : uint8_t { Move, Load, Store };

bool transfers(const Description &description, const Form &form, const FormSemantics &meaning,
               uint8_t registerClass, unsigned bytes, Direction direction) {
  const unsigned access = direction == Direction::Load    ? Form::Loads
                          : direction == Direction::Store ? Form::Stores
                                                          : 0;
  if (meaning.operands.size() != 2 || (form.reads | form.writes) != 0 ||
      (form.properties & ~Form::KeepsUpperBits) != access)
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
  for (unsigned round = 0; round < sampleRounds; ++round) {
    Run run(description, meaning, round);
    const auto contents = [&](unsigned position) {
      return meaning.operands[position].isRegister()
                 ? run.operands[position].reinterpreted(type)
                 : run.machine.load(type, run.operands[position].bits.getZExtValue());
    };
    const Datum before = contents(1 - to);
    run.execute(description, meaning);
    if (!contents(to).refines(before))
      return false;
  }
  return true;
}

void findTransfers(Description &description, uint8_t registerClass) {
  const RegisterClass &holder = description.tables.registerClasses[registerClass];
  for (Transfer &transfer : holder.transfers.of(description.tables.transfers)) {
    const FeatureSet available = transfer.features | description.tables.processors[0].features;
    transfer.features = 0;
    transfer.alignment = 1;
    const auto find = [&](Direction direction) {
      const auto test = [&](const Form &form, const FormSemantics &meaning) {
        return transfers(description, form, meaning, registerClass, transfer.bytes, direction);
      };
      Op found = cheapest(description, available, test);
      if (found == noForm)
        found = cheapest(description, ~FeatureSet{0}, test);
      if (found != noForm) {
        const Form &form = description.tables.forms[formIndex(found)];
        transfer.features |= form.features;
        transfer.alignment = std::max<uint32_t>(transfer.alignment, form.alignment);
      }
      return found;
    };
    transfer.move = holder.isStack ? noForm : find(Direction::Move);
    transfer.load = find(Direction::Load);
    transfer.store = find(Direction::Store);
  }
}

bool loadsAddress(const Description &description, const FormSemantics &form, const LegalType &legal) {
  if (form.operands.size() != 2 || form.statements.size() != 1 || form.statements[0].guard ||
      form.statements[0].kind != Statement::Kind::SetOperand)
    return false;
  const Statement &set = form.statements[0];
  const Term value = set.value->is(Op::Truncate) ? set.value->operands[0] : set.value;
  return value->is(Kind::Operand) && form.operands[value->index].kind == Operand::Kind::Address &&
         takesClass(description, form.operands[set.index], legal.registerClass) &&
         legal.type.isScalarInteger() && legal.type.bits() <= set.value->type.bits();
}

bool goesToOperand(const Form &form, const FormSemantics &meaning, Statement::Kind verb,
                   Operand::Kind destination) {
  const Statement *statement = meaning.find(verb);
  return statement && !statement->guard && statement->value->is(Kind::Operand) &&
         meaning.operands.size() == 1 && meaning.operands[0].kind == destination &&
         (verb == Statement::Kind::Call || (form.properties & ~Form::HasDelaySlot) == Form::Jumps);
}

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
  return true;
}

} // namespace

void deriveRoles(Description &description) {
  for (unsigned index = 0; index < description.tables.registerClasses.size(); ++index)
    findTransfers(description, index);
  const auto find = [&](Test test) {
    return cheapest(description, description.tables.processors[0].features, test);
  };
  for (LegalType &legal : description.tables.legalTypes)
    legal.loadAddress =
        find([&](const Form &, const FormSemantics &form) { return loadsAddress(description, form, legal); });

  Machine &machine = description.tables.machines[0];
  const auto findGoing = [&](Statement::Kind verb, Operand::Kind destination) {
    return find([&](const Form &form, const FormSemantics &meaning) {
      return goesToOperand(form, meaning, verb, destination);
    });
  };
  machine.jump = findGoing(Statement::Kind::Jump, Operand::Kind::Label);
  machine.indirectJump = findGoing(Statement::Kind::Jump, Operand::Kind::Register);
  machine.call = findGoing(Statement::Kind::Call, Operand::Kind::Label);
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
  machine.nop = find([](const Form &, const FormSemantics &form) {
    return form.operands.empty() && form.statements.empty();
  });
}

} // namespace pleat::model

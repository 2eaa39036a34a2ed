// For the types that two register classes hold, finds the forms that copy between the classes ("crossings"),
// and the forms that do the same job in either ("twins"), such as a load into an integer register and one
// into a vector register.
#include "describe/goals/goals.h"
#include "describe/samples.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/Sequence.h>

namespace pleat::model {
namespace {

constexpr unsigned twinRounds = 48, mostTwinSlots = 16;

/// Anything refines a result that the semantics leave open, although the real instruction gives a certain
/// one.
bool isSpelledOut(const FormSemantics &meaning) {
  return llvm::none_of(meaning.statements, [](const Statement &statement) {
    return contains(statement.value, [](ExpressionRef part) {
      return part->is(Op::ThreadPointer) || part->is(Expression::Kind::Undefined) ||
             part->is(Expression::Kind::Opaque);
    });
  });
}

/// Work on a long vector would be wasted on one scalar, and may leave its register in need of cleaning.
bool mayHaveTwins(const Description &description, const Form &form, const FormSemantics &meaning) {
  return isSpelledOut(meaning) && (form.properties & ~(Form::Loads | Form::Stores)) == 0 &&
         (form.reads | form.writes) == 0 && form.outputCount + (form.is(Form::Stores) ? 1 : 0) == 1 &&
         form.slots.count <= mostTwinSlots && !form.hasRuns && !isMaskedOrBroadcast(form) &&
         form.registers == Form::Registers::Any &&
         llvm::all_of(meaning.operands, [&](const OperandSemantics &operand) {
           return operand.type.bits() <= 2 * description.pointer().bits() &&
                  operand.isInput != operand.isOutput && operand.fixed == Register::None &&
                  !operand.needsExtension;
         });
}

bool hasOneClass(const FormSemantics &meaning) {
  const auto first =
      llvm::find_if(meaning.operands, [](const OperandSemantics &each) { return each.isRegister(); });
  return llvm::all_of(meaning.operands, [&](const OperandSemantics &operand) {
    return !operand.isRegister() || operand.registerClass == first->registerClass;
  });
}

/// The most bits of a type in two classes that the form copies from one of them to the other, or 0.
unsigned crossedBits(const Description &description, unsigned index) {
  const FormSemantics &meaning = description.semantics.forms[index];
  if (meaning.operands.size() != 2 || description.tables.forms[index].slots.count != 2 ||
      meaning.usesFloats || hasOneClass(meaning) || meaning.statements[0].value->is(Op::Splat))
    return 0;
  const unsigned to = meaning.operands[0].isOutput ? 0 : 1;
  const OperandSemantics &output = meaning.operands[to], &input = meaning.operands[1 - to];
  unsigned most = 0;
  for (const LegalType &legal : description.tables.legalTypes) {
    const Type type = legal.type.asInteger();
    const auto copies = [&](unsigned round) {
      Run run(description, meaning, round);
      const Datum given = run.operands[1 - to].reinterpreted(type);
      return run.execute(description, meaning).operands[to].reinterpreted(type).refines(given);
    };
    if (legal.registerClass == input.registerClass && type.bits() > most &&
        description.carrierIn(output.registerClass, legal.type).bits() == type.bits() &&
        type.bits() <= std::min(input.type.bits(), output.type.bits()) &&
        llvm::all_of(llvm::seq(twinRounds), copies) && admitTransfer(description, index, to, type))
      most = type.bits();
  }
  return most;
}

/// A form, with the low bits of what it gives or stores on inputs that depend only on their positions.
struct TwinCandidate {
  unsigned form;
  uint64_t bits = 0, known = 0;

  TwinCandidate(const Description &description, unsigned index) : form(index) {
    const FormSemantics &meaning = description.semantics.forms[index];
    SampledMachine machine(description.semantics, 0);
    llvm::SmallVector<Datum, 4> operands;
    for (const OperandSemantics &operand : meaning.operands) {
      Random random(operands.size() + 1);
      if (operand.isRegister())
        operands.push_back({operand.wholeRegister,
                            llvm::APInt(64, random.next()).zextOrTrunc(operand.wholeRegister.bits())});
      else if (operand.kind == Operand::Kind::Immediate)
        operands.push_back(Datum::splat(operand.type, description.tables.immediates[operand.detail].max));
      else
        operands.push_back(random.address(description.pointer()));
    }
    execute(description.semantics, meaning, operands, machine);
    for (auto [operand, value] : llvm::zip(meaning.operands, operands)) {
      if (!operand.isOutput && (operand.kind != Operand::Kind::Address || machine.stores.empty()))
        continue;
      const Datum result = operand.isOutput ? value.reinterpreted(operand.type)
                                            : machine.load(operand.type, value.bits.getZExtValue());
      bits = result.bits.zextOrTrunc(64).getZExtValue();
      known = (~result.unspecified).zextOrTrunc(64).getZExtValue();
    }
  }
};

/// Forms can be twins only if this is the same for both.
std::vector<unsigned> twinShapeOf(const Form &form, const FormSemantics &meaning) {
  std::vector<unsigned> shape{form.properties, meaning.usesFloats ? 1U : 0U};
  for (const OperandSemantics &operand : meaning.operands)
    shape.insert(shape.end(), {static_cast<unsigned>(operand.kind), operand.isOutput ? 1U : 0U,
                               operand.isRegister() ? 0U : operand.detail,
                               operand.isRegister()                     ? 0
                               : operand.kind == Operand::Kind::Address ? operand.type.bits()
                                                                        : operand.type.raw()});
  return shape;
}

/// Twin::slots for the pair, or 0 if their operands do not allow them to be twins.
unsigned changedSlots(const Description &description, unsigned form, unsigned twin) {
  const Form &record = description.tables.forms[form];
  unsigned slots = 0;
  for (const auto &[operand, ours, theirs] :
       llvm::zip(record.operands.of(description.tables.operands), description.semantics.forms[form].operands,
                 description.semantics.forms[twin].operands)) {
    if (ours.registerClass == theirs.registerClass) {
      if (ours.wholeRegister != theirs.wholeRegister)
        return 0;
    } else if (description.classOf(operand.type) != ours.registerClass ||
               description.carrierIn(theirs.registerClass, operand.type).isNone()) {
      return 0;
    } else {
      slots |= 1U << std::min(operand.inputSlot, operand.outputSlot);
    }
  }
  return description.tables.forms[twin].alignment <= record.alignment ? slots : 0;
}

bool actsAsTwin(const Description &description, unsigned form, unsigned twin, unsigned round) {
  const FormSemantics &meaning = description.semantics.forms[form],
                      &other = description.semantics.forms[twin];
  Run wanted(description, meaning, round), actual = wanted;
  Random random(round);
  for (auto [ours, theirs, value] : llvm::zip(meaning.operands, other.operands, actual.operands))
    if (ours.registerClass != theirs.registerClass)
      value = ours.isInput ? random.inRegister(value.reinterpreted(ours.type), theirs.wholeRegister)
                           : Datum::undefined(theirs.wholeRegister);
  if (!actual.execute(description, other).refinesEffects(wanted.execute(description, meaning)) ||
      actual.machine.stores != wanted.machine.stores)
    return false;
  for (unsigned position = 0; position < meaning.operands.size(); ++position)
    if (const Type type = comparedInTwin(description, form, twin, position);
        meaning.operands[position].isOutput &&
        !actual.operands[position].reinterpreted(type).refines(wanted.operands[position].reinterpreted(type)))
      return false;
  return llvm::all_of(wanted.machine.stores, [&](const SampledMachine::Access &store) {
    const Type type = Type::integer(8 * store.bytes);
    return actual.machine.load(type, store.address).refines(wanted.machine.load(type, store.address));
  });
}

/// The candidates are in the order of their cost.
void findTwinsOf(Description &description, const TwinCandidate &own,
                 llvm::ArrayRef<TwinCandidate> candidates) {
  TargetTables &tables = description.tables;
  const size_t first = tables.twins.size();
  for (const TwinCandidate &other : candidates) {
    if (((own.bits ^ other.bits) & own.known & other.known) != 0 ||
        !hasOneClass(description.semantics.forms[other.form]))
      continue;
    const unsigned slots = changedSlots(description, own.form, other.form);
    const FeatureSet features = description.withImplied(tables.forms[other.form].features);
    const auto isBetter = [&](const Twin &kept) {
      return kept.slots == slots && (tables.forms[formIndex(kept.form)].features & ~features) == 0;
    };
    if (slots != 0 && llvm::none_of(llvm::drop_begin(tables.twins, first), isBetter) &&
        llvm::all_of(llvm::seq(twinRounds),
                     [&](unsigned round) { return actsAsTwin(description, own.form, other.form, round); }) &&
        admitTwin(description, own.form, other.form))
      tables.twins.push_back({Target::formOp(other.form), static_cast<uint16_t>(slots)});
  }
  Form &form = tables.forms[own.form];
  form.twins = rangeFrom(first, tables.twins);
  form.joinsClasses = !form.twins.empty() && !hasOneClass(description.semantics.forms[own.form]);
}

} // namespace

Type comparedInTwin(const Description &description, unsigned form, unsigned twin, unsigned position) {
  const OperandSemantics &operand = description.semantics.forms[form].operands[position];
  return operand.registerClass == description.semantics.forms[twin].operands[position].registerClass
             ? operand.wholeRegister
             : description.tables.operands[description.tables.forms[form].operands.first + position].type;
}

void deriveTwins(Description &description) {
  TargetTables &tables = description.tables;
  if (llvm::all_of(tables.legalTypes, [](const LegalType &legal) { return legal.otherType.isNone(); }))
    return;
  std::vector<unsigned> byCost;
  for (unsigned index = 0; index < description.formCount(); ++index)
    if (mayHaveTwins(description, tables.forms[index], description.semantics.forms[index]))
      byCost.push_back(index);
  std::ranges::sort(byCost, {}, [&](unsigned index) {
    unsigned bits = 0;
    for (const OperandSemantics &operand : description.semantics.forms[index].operands)
      bits += operand.type.bits();
    return std::tuple(tables.forms[index].cost, bits, index);
  });
  std::map<std::vector<unsigned>, std::vector<TwinCandidate>> groups;
  for (const unsigned index : byCost) {
    if (const unsigned bits = crossedBits(description, index); bits != 0) {
      tables.crossings.push_back({Target::formOp(index), static_cast<uint16_t>(bits)});
      tables.forms[index].joinsClasses = true;
    } else {
      groups[twinShapeOf(tables.forms[index], description.semantics.forms[index])].emplace_back(description,
                                                                                                index);
    }
  }
  std::ranges::sort(tables.crossings, {}, [&](const Crossing &each) {
    return std::tuple(each.bits, tables.forms[formIndex(each.form)].cost, each.form);
  });
  for (const auto &[shape, candidates] : groups)
    for (const TwinCandidate &candidate : candidates)
      if (llvm::any_of(description.semantics.forms[candidate.form].operands,
                       [](const OperandSemantics &operand) {
                         return operand.isRegister() && !operand.type.isVector();
                       }))
        findTwinsOf(description, candidate, candidates);
}

} // namespace pleat::model

// Finds the copies, constants and extensions that hide in general instructions: `or` with the zero register
// is a copy, and a sign injection of a number into itself gives its magnitude.
//
// Samples only decide which special cases become forms. Each keeps the exact semantics of its instruction, so
// whatever is derived from it is proved like the rest.
#include "describe/bound_forms.h"
#include "describe/samples.h"
#include "target/immediates.h"

namespace pleat::model {
namespace {

constexpr unsigned jobRounds = 24;

/// Whether the form only computes one scalar register from other scalars.
bool isPlainComputation(const Form &form, const FormSemantics &meaning) {
  return form.properties == 0 && (form.reads | form.writes) == 0 && form.outputCount == 1 && !form.hasRuns &&
         meaning.statements.size() == 1 && !meaning.usesFloats && !meaning.extraCycles &&
         llvm::all_of(meaning.operands, [](const OperandSemantics &operand) {
           return !operand.type.isVector() && operand.isInput != operand.isOutput &&
                  (operand.isRegister() ? operand.fixed == Register::None
                                        : operand.kind == Operand::Kind::Immediate);
         });
}

} // namespace

SpecialCaseFinder::SpecialCaseFinder(Description &description) : description_(description) {
  for (const auto &[form, meaning] : llvm::zip(description.tables.forms, description.semantics.forms))
    if (isPlainComputation(form, meaning))
      if (const std::optional<Job> job = jobOf(meaning))
        providers_.emplace(*job, Provider{form.features, form.cost});
}

std::optional<SpecialCaseFinder::Job> SpecialCaseFinder::jobOf(const FormSemantics &form) const {
  using enum Job::Kind;
  const llvm::SmallVector<unsigned, 4> inputs = form.arguments();
  if (inputs.size() > 1)
    return std::nullopt;
  const unsigned result = form.statements[0].index;
  const OperandSemantics &output = form.operands[result];
  const bool setsWhole = output.upper == UpperBits::Zero || output.upper == UpperBits::Sign;
  const Type type = setsWhole ? output.wholeRegister : output.type.asInteger();
  const unsigned width = type.bits();

  llvm::SmallVector<Job, 12> jobs;
  const auto consider = [&](Job::Kind kind, unsigned detail) {
    jobs.push_back({kind, output.registerClass, detail});
  };
  const OperandSemantics *input = inputs.empty() ? nullptr : &form.operands[inputs[0]];
  if (!input) {
    consider(Zero, width);
  } else if (!input->isRegister()) {
    consider(Immediate, input->detail);
  } else if (input->registerClass == output.registerClass) {
    consider(Copy, std::min(width, input->type.bits()));
    for (const Job::Kind kind : {Negation, Magnitude})
      if (output.type.isFloat())
        consider(kind, width);
    for (const Type narrow : description_.typesOf(output.registerClass))
      if (narrow.isScalarInteger() && narrow.bits() < width && output.type.isInteger())
        for (const Job::Kind kind : {ZeroExtension, SignExtension})
          consider(kind, narrow.bits());
  }
  for (unsigned round = 0; round < jobRounds && !jobs.empty(); ++round) {
    Run run(description_, form, round);
    const llvm::APInt given = input ? run.operands[inputs[0]].bits.sextOrTrunc(width) : llvm::APInt(width, 0);
    const Datum made = run.execute(description_, form).operands[result].reinterpreted(type);
    llvm::erase_if(jobs, [&](const Job &job) {
      switch (job.kind) {
      case ZeroExtension: return made.bits != given.trunc(job.detail).zext(width);
      case SignExtension: return made.bits != given.trunc(job.detail).sext(width);
      case Negation: return made.bits != (given ^ llvm::APInt::getSignMask(width));
      case Magnitude: return made.bits != (given & ~llvm::APInt::getSignMask(width));
      default: return made.bits != given;
      }
    });
    if (!made.isExact())
      return std::nullopt;
  }
  return jobs.empty() ? std::nullopt : std::optional(jobs.front());
}

std::vector<BoundOperand> SpecialCaseFinder::candidatesFor(unsigned index) const {
  const TargetTables &tables = description_.tables;
  const FormSemantics &form = description_.semantics.forms[index];
  const Register zero = tables.machines[0].zero;
  const llvm::SmallVector<unsigned, 4> inputs = form.arguments();
  std::vector<BoundOperand> candidates;
  for (const unsigned position : llvm::reverse(inputs)) {
    const OperandSemantics &operand = form.operands[position];
    if (!operand.isRegister()) {
      for (const int64_t number : {0, UINT8_MAX, UINT16_MAX})
        if (const ImmediateKind &kind = tables.immediates[operand.detail];
            kind.bits > 0 && kind.names.empty() && holdsNumber(tables.computedNumbers, kind, number))
          candidates.push_back({position, BoundOperand::Kind::Number, number});
    } else if (zero != Register::None && tables.forms[index].registers == Form::Registers::Any &&
               description_.registersOf(description_.slotOf(tables.forms[index], position)).contains(zero)) {
      candidates.push_back({position, BoundOperand::Kind::Register, static_cast<int64_t>(zero)});
    }
  }
  if (inputs.size() == 2 && form.operands[inputs[0]].isRegister() &&
      form.operands[inputs[0]] == form.operands[inputs[1]])
    candidates.push_back({inputs[1], BoundOperand::Kind::Operand, inputs[0]});
  return candidates;
}

std::vector<BoundOperands> SpecialCaseFinder::find(unsigned index) {
  const Form &form = description_.tables.forms[index];
  const FormSemantics &meaning = description_.semantics.forms[index];
  if (form.isEncodedByHook || !isPlainComputation(form, meaning) || meaning.arguments().size() > 2)
    return {};
  std::vector<BoundOperands> found;
  for (const BoundOperand &candidate : candidatesFor(index)) {
    const BoundOperands bound{{candidate}};
    const std::optional<Job> job = jobOf(withBoundOperands(description_.semantics.pool, meaning, bound));
    // The selector uses the zero register itself, so only another class needs a form for 0.
    if (!job ||
        (job->kind == Job::Kind::Zero && !meaning.operands[meaning.statements[0].index].type.isFloat()))
      continue;
    const auto isAsGood = [&](const auto &entry) {
      return entry.second.cost <= form.cost &&
             (entry.second.features & ~description_.withImplied(form.features)) == 0;
    };
    if (llvm::any_of(llvm::make_range(providers_.equal_range(*job)), isAsGood))
      continue;
    providers_.emplace(*job, Provider{form.features, form.cost});
    found.push_back(bound);
  }
  return found;
}

} // namespace pleat::model

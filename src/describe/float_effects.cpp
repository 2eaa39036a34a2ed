// The floating-point environment of a target, and which of its rules respect it.
#include "describe/source.h"
#include "describe/trial.h"

namespace pleat::model {
namespace {

constexpr uint64_t roundingMask = 3;

bool isFloatOperation(Term term) {
  return term->is(Expression::Kind::Operation) && usesFloatEnvironment(term->op);
}

/// Strict code lets a rule cover no operation that raises, but for the comparison that its root tests.
bool coversFloatOperation(Term pattern) {
  return llvm::any_of(pattern->operands, [&](const Term &operand) {
    const bool isTested =
        &operand == pattern->operands.begin() && operand->type == i1 && isFloatOperation(operand);
    return isTested ? llvm::any_of(operand->operands, [](Term part) { return usesFloatEnvironment(part); })
                    : usesFloatEnvironment(operand);
  });
}

} // namespace

llvm::RoundingMode FloatUnit::roundingIn(uint64_t controlBits) const {
  return static_cast<llvm::RoundingMode>(
      llvm::find(roundingCodes, controlBits >> roundingShift & roundingMask) - roundingCodes.begin());
}

uint64_t FloatUnit::withRounding(uint64_t controlBits, llvm::RoundingMode rounding) const {
  return (controlBits & ~(roundingMask << roundingShift)) |
         uint64_t{roundingCodes[static_cast<unsigned>(rounding)]} << roundingShift;
}

uint8_t FloatUnit::flagsIn(uint64_t statusBits) const {
  uint8_t flags = 0;
  for (unsigned flag = 0; flag < flagBits.size(); ++flag)
    flags |= (statusBits >> flagBits[flag] & 1) << flag;
  return flags;
}

uint64_t FloatUnit::statusBitsFor(uint8_t flags) const {
  uint64_t bits = 0;
  for (unsigned flag = 0; flag < flagBits.size(); ++flag)
    bits |= (uint64_t{flags} >> flag & 1) << flagBits[flag];
  return bits;
}

void readFloatUnits(Source &source, Description &description) {
  Semantics &semantics = description.semantics;
  for (const Record *record : source.enumerate("FloatUnit", noIndex)) {
    FloatUnit unit{.control = source.indexOf(source.child(*record, "control")),
                   .status = source.indexOf(source.child(*record, "status")),
                   .isStandard = source.flag(*record, "isStandard")};
    const StateSemantics &control = semantics.states[unit.control], &status = semantics.states[unit.status];
    if (control.type.bits() > 64 || status.type.bits() > 64)
      source.fail(*record, "its states may have at most 64 bits; describe the rest as another State");
    unit.roundingShift = source.number(*record, "roundingShift", 0, int64_t{control.type.bits()} - 2);
    const std::vector<int64_t> codes = source.numbers(*record, "roundingCodes"),
                               bits = source.numbers(*record, "flagBits");
    if (!std::ranges::is_permutation(codes, std::array<int64_t, roundingModeCount>{0, 1, 2, 3}))
      source.fail(*record, "roundingCodes must have each number from 0 to 3 once");
    if (bits.size() != unit.flagBits.size() ||
        llvm::any_of(bits, [&](int64_t bit) { return bit < 0 || bit >= status.type.bits(); }))
      source.fail(*record, "flagBits must list five bits of " + status.name);
    llvm::copy(codes, unit.roundingCodes.begin());
    llvm::copy(bits, unit.flagBits.begin());
    if (!control.usual || unit.roundingIn(*control.usual) != llvm::RoundingMode::NearestTiesToEven)
      source.fail(*record,
                  control.name + " must usually round to nearest; give it such a value with 'let usual'");
    semantics.floatUnits.push_back(unit);
    semantics.floatStates |= StateSet{1} << unit.control | StateSet{1} << unit.status;
  }
}

std::array<bool, 2> findLooseness(const Description &description, const DraftRule &rule) {
  bool hasGenericStep = false, hasInstruction = false;
  for (const DraftStep &step : rule.steps) {
    hasGenericStep |= isGeneric(step.op) && usesFloatEnvironment(step.op);
    hasInstruction |= !isGeneric(step.op) && description.semantics.forms[formIndex(step.op)].usesFloats;
  }
  // Without a unit there is one rounding mode, and no flag.
  if (description.semantics.floatUnits.empty() ||
      (!hasGenericStep && !hasInstruction && !usesFloatEnvironment(rule.pattern)))
    return {false, false};
  // Nothing ensures that the selector has an exact rule for a generic step.
  if (rule.pattern->is(Op::Intrinsic) || rule.pattern->is(Op::IntrinsicWithEffects) ||
      (hasGenericStep && rule.kind != RuleKind::Expansion) || coversFloatOperation(rule.pattern))
    return {true, true};
  return Trial(description, inputsOf(rule.pattern), rule.steps).findLooseness(rule.pattern, rule.condition);
}

} // namespace pleat::model

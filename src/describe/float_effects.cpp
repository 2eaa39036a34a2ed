// Reads and writes the rounding mode and the flags of a FloatUnit, and finds the rules that strict
// floating-point code must not use.
#include "describe/goals/goals.h"
#include "describe/trial.h"

#include <llvm/ADT/STLExtras.h>

namespace pleat::model {
namespace {

constexpr uint64_t roundingMask = 3;

bool isFloatOperation(ExpressionRef expression) {
  return expression->is(Expression::Kind::Operation) && usesFloatEnvironment(expression->op);
}

/// Whether an operation below the pattern's root may round or raise an exception. In strict code a rule may
/// not absorb such an operation, unless it is the comparison that the root tests.
bool coversFloatOperation(ExpressionRef pattern) {
  return llvm::any_of(pattern->operands, [&](const ExpressionRef &operand) {
    const bool isTested =
        &operand == pattern->operands.begin() && operand->type == i1 && isFloatOperation(operand);
    return isTested ? llvm::any_of(operand->operands,
                                   [](ExpressionRef part) { return usesFloatEnvironment(part); })
                    : usesFloatEnvironment(operand);
  });
}

bool hasGenericFloatStep(const DraftRule &rule) {
  return llvm::any_of(rule.steps, [](const DraftStep &step) { return usesFloatEnvironment(step.op); });
}

/// Without a unit there is one rounding mode, and no flag.
bool mayBeLoose(const Description &description, const DraftRule &rule) {
  return !description.semantics.floatUnits.empty() &&
         (usesFloatEnvironment(rule.pattern) || hasGenericFloatStep(rule) ||
          llvm::any_of(formsOf(rule),
                       [&](unsigned form) { return description.semantics.forms[form].usesFloats; }));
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

std::array<bool, 2> findLooseness(const Description &description, const DraftRule &rule) {
  if (!mayBeLoose(description, rule))
    return {false, false};
  // These are taken to be loose without a trial. A generic step is, because nothing ensures that the selector
  // has an exact rule for it.
  if (rule.pattern->is(Op::Intrinsic) || rule.pattern->is(Op::IntrinsicWithEffects) ||
      (hasGenericFloatStep(rule) && rule.kind != RuleKind::Expansion) || coversFloatOperation(rule.pattern))
    return {true, true};
  const auto isStrict = [&](bool signals) {
    return isProved(description, claimOfStrictRule(description, rule, signals));
  };
  if (isStrict(false) && isStrict(true))
    return {false, false};
  return Trial(description, inputsOf(rule.pattern), rule.steps).findLooseness(rule.pattern, rule.condition);
}

void claimStrictness(const Description &description, const DraftRule &rule, std::array<bool, 2> &isLoose) {
  if (!mayBeLoose(description, rule))
    return;
  for (const bool signals : {false, true})
    isLoose[signals] = isLoose[signals] || !description.claims.admit(
                                               claimOfStrictRule(description, rule, signals), formsOf(rule));
}

} // namespace pleat::model

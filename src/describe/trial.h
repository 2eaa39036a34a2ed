// Checks on samples that the steps of a rule refine its pattern: wherever the pattern is defined, they give
// the same bits, do not trap, and touch no other memory. Derived rules and hand-written rules pass the same
// check.
#pragma once

#include "describe/samples.h"

#include <deque>

namespace pleat::model {

/// The inputs of a pattern: its captures by index, and then its loads. Patterns that differ only in the order
/// of their captures get the same list.
ExpressionList inputsOf(ExpressionRef pattern);

/// Runs steps on sampled inputs and remembers the results, so that many patterns can be compared with them.
class Trial {
public:
  struct Disagreement {
    std::string cause;
    std::vector<std::pair<ExpressionRef, Datum>> inputs;
  };

  /// If the pattern is a masked or atomic access, pass it as `access`. The trial can then judge no other
  /// pattern.
  Trial(const Description &description, ExpressionList inputs, std::vector<DraftStep> steps,
        unsigned rounds = sampleRounds, ExpressionRef access = nullptr);

  /// Only the samples that meet the guard count.
  Trial(const Description &description, const DraftRule &rule, unsigned rounds = sampleRounds);

  /// Whether the steps give the pattern's value, or have its effect. The pattern must have the trial's
  /// inputs.
  bool refines(ExpressionRef pattern, Disagreement *disagreement = nullptr);
  /// The same on the first few samples only.
  bool seemsToRefine(ExpressionRef pattern);
  /// The same with up to four times the rounds. This is for a pattern that is only a guess, since vectors
  /// otherwise get few rounds.
  bool refinesThoroughly(ExpressionRef pattern);
  /// A bit for each condition that holds after the steps exactly when the comparison does.
  uint64_t conditionsEqualTo(ExpressionRef comparison);
  /// Computes Rule::isLoose. The trial must not have run yet. `condition` is the condition of a condition
  /// rule, or noIndex.
  std::array<bool, 2> findLooseness(ExpressionRef pattern, uint8_t condition);

private:
  struct Sample {
    SampledMachine before, after;
    llvm::SmallVector<Datum, 4> inputs = {};
    unsigned condition = 0;      ///< The condition that a Condition capture stands for.
    Datum result = {};           ///< The whole register; for a branch, whether it was taken.
    const char *error = nullptr; ///< Something that the steps did and that no pattern allows.
    bool traps = false;
    uint64_t testedConditions = 0, trueConditions = 0, falseConditions = 0;
  };

  void redrawImmediates(Sample &sample, Random &random) const;
  bool meetsGuard(Sample &sample) const;
  Sample &sample(unsigned round);
  void sampleInputs(Sample &sample, unsigned round, Random &random) const;
  void suitInputsToAccess(Sample &sample, Random &random) const;
  void runSteps(Sample &sample, Random &random) const;
  void checkEffects(Sample &sample) const;
  std::optional<Datum> evaluateOn(ExpressionRef expression, const Sample &sample,
                                  MachineState &machine) const;
  std::string compare(ExpressionRef pattern, Sample &sample, bool explains, unsigned &meaningful) const;
  std::string compareAccess(Sample &sample, unsigned &meaningful) const;

  const Description &description_;
  ExpressionList inputs_;
  std::vector<DraftStep> steps_;
  unsigned rounds_;
  ExpressionRef access_;
  ExpressionRef guard_ = nullptr;
  bool isStrict_ = false; ///< Try every rounding mode, and inputs that raise each exception on its own.
  std::deque<Sample> samples_;
};

} // namespace pleat::model

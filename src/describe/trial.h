// Checks by evaluation that steps refine a pattern. Derived and hand-written rules pass the same check.
#pragma once

#include "describe/samples.h"

#include <deque>

namespace pleat::model {

/// The captures and the loads of a pattern, in an order that depends only on which they are.
Terms inputsOf(Term pattern);

/// Runs steps on sampled inputs and remembers the results, so that many patterns can be held against them.
class Trial {
public:
  struct Disagreement {
    std::string cause;
    std::vector<std::pair<Term, Datum>> inputs;
  };

  /// `access` is the one pattern that it will be held against, if that is a masked or atomic operation.
  Trial(const Description &description, Terms inputs, std::vector<DraftStep> steps,
        unsigned rounds = sampleRounds, Term access = nullptr);

  /// Whether the last step gives the pattern's value, or does what it does. The pattern has the trial's
  /// inputs.
  bool refines(Term pattern, Disagreement *disagreement = nullptr);
  /// The same on more samples, for a pattern that is a mere guess. Vectors otherwise get few rounds.
  bool refinesThoroughly(Term pattern);
  /// A bit for each condition that holds after the steps exactly when the comparison does.
  uint64_t conditionsEqualTo(Term comparison);
  /// As Rule::isLoose, for a trial that has not run yet. `condition` is a condition rule's.
  std::array<bool, 2> findLooseness(Term pattern, uint8_t condition);

private:
  struct Sample {
    SampledMachine before, after;
    llvm::SmallVector<Datum, 4> inputs = {};
    unsigned condition = 0;      ///< That a Condition capture stands for.
    Datum result = {};           ///< The whole register; for a branch, whether it was taken.
    const char *fault = nullptr; ///< What the steps did that no pattern allows.
    bool traps = false;
    uint64_t testedConditions = 0, trueConditions = 0, falseConditions = 0;
  };

  Sample &sample(unsigned round);
  void sampleInputs(Sample &sample, unsigned round, Random &random) const;
  void suitInputsToAccess(Sample &sample, Random &random) const;
  void runSteps(Sample &sample, Random &random) const;
  void checkEffects(Sample &sample) const;
  std::optional<Datum> evaluateOn(Term term, const Sample &sample, MachineState &machine) const;
  std::string compare(Term pattern, Sample &sample, bool explains, unsigned &meaningful) const;
  std::string compareAccess(Sample &sample, unsigned &meaningful) const;

  const Description &description_;
  Terms inputs_;
  std::vector<DraftStep> steps_;
  unsigned rounds_;
  Term access_;
  bool isStrict_ = false; ///< It tries every rounding mode, and values that raise each exception alone.
  std::deque<Sample> samples_;
};

} // namespace pleat::model

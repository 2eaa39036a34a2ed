// Compares what a run did with what it should have done. Each check returns a description of the first
// difference, or an empty string.
#pragma once

#include "testing/cases.h"

namespace pleat::testing {

class Judge : SnapshotView {
public:
  using Observation = Harness::Observation;

  Judge(const model::Description &description, const Harness &harness, const model::TestBed &bed)
      : SnapshotView(harness, bed), description_(description) {}

  std::string checkForm(const Case &tested, const Prediction &predicted, const Observation &observed) const;
  /// Checks what can be told of a row without running it.
  std::string checkShape(const model::FoldRow &row) const;
  /// Compares the two forms' results with each other. Their semantics say only which bits matter.
  std::string checkRow(const model::FoldRow &row, unsigned round, const Case &plainCase,
                       const Observation &plain, const Case &foldedCase, const Observation &folded) const;

  /// Digests that are the same on every host: of the case's operands, and of what is specified about its
  /// result.
  uint64_t digestOfInputs(const Case &tested) const;
  uint64_t digestOfResult(const Case &tested, const Prediction &predicted) const;

private:
  struct NamedCell {
    std::string name;
    uint64_t address;
    Type type;
    unsigned firstBit = 0;
  };
  /// The registers among the operands, the memory operand if it is watched, and the states.
  std::vector<NamedCell> namedCells(const Case &tested) const;
  std::string nameOfByte(size_t position) const;
  std::string firstDifference(const Case &tested, const Snapshot &actual, const Prediction &wanted,
                              const char *whose) const;
  std::string inputsOf(const Case &tested) const;

  const model::Description &description_;
};

} // namespace pleat::testing

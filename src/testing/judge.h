// Holds what happened against what should have. Each function gives the first difference in words, or
// nothing.
#pragma once

#include "testing/cases.h"

namespace pleat::testing {

class Judge : SnapshotView {
public:
  using Observation = Harness::Observation;

  Judge(const model::Description &description, const Harness &harness, const model::TestBed &bed)
      : SnapshotView(harness, bed), description_(description) {}

  std::string checkForm(const Case &tested, const Prediction &predicted, const Observation &observed) const;
  /// What can be told without running the row.
  std::string checkShape(const model::FoldRow &row) const;
  /// Compares the two forms' results with each other. Their semantics say only which bits matter.
  std::string checkRow(const model::FoldRow &row, unsigned round, const Case &plainCase,
                       const Observation &plain, const Case &foldedCase, const Observation &folded) const;

  /// Digests that are the same on every host: of the case's operands, and of what is specified about its
  /// result.
  uint64_t digestOfInputs(const Case &tested) const;
  uint64_t digestOfResult(const Case &tested, const Prediction &predicted) const;

private:
  struct Place {
    std::string name;
    uint64_t address;
    Type type;
    unsigned firstBit = 0;
  };
  /// The registers among the operands, the memory operand if it is watched, and the states.
  std::vector<Place> namedPlaces(const Case &tested) const;
  std::string nameOfByte(size_t position) const;
  std::string firstDifference(const Case &tested, const Snapshot &actual, const Prediction &wanted,
                              const char *whose) const;
  std::string inputsOf(const Case &tested) const;

  const model::Description &description_;
};

} // namespace pleat::testing

// One run of one instruction: how it is set up, and what its semantics predict.
#pragma once

#include "describe/fold_table.h"
#include "testing/harness.h"

namespace pleat::testing {

struct Case {
  Instance instance;
  uint64_t address = 0; ///< The address that its address operand computes.
  Snapshot before;
  uint64_t returnAddress = 0;
};

struct Prediction {
  Snapshot after, unspecified;
  bool traps = false;
  /// Nothing can be predicted: the run accesses memory that is not watched, or its result is undefined.
  bool isOpen = false;
};

/// A snapshot with the harness that gives its bytes their meaning.
class SnapshotView {
public:
  SnapshotView(const Harness &harness, const model::TestBed &bed) : harness_(harness), bed_(bed) {}

  llvm::APInt read(const Snapshot &bytes, uint64_t cell, unsigned bits, unsigned firstBit = 0) const;
  void write(Snapshot &bytes, uint64_t cell, const llvm::APInt &bits, unsigned firstBit = 0) const;
  Datum read(const Prediction &prediction, uint64_t cell, Type type, unsigned firstBit = 0) const;
  /// The cell of the word that holds a state, and its first bit there. The cell is 0 if there is none.
  std::pair<uint64_t, unsigned> cellOfState(unsigned state) const;

protected:
  const Harness &harness_;
  const model::TestBed &bed_;
};

class CaseMaker : public SnapshotView {
public:
  CaseMaker(const model::Description &description, const Target &target, const Harness &harness,
            const model::TestBed &bed)
      : SnapshotView(harness, bed), description_(description), target_(target) {}

  /// In most rounds the memory operand adjoins a guard page or is misaligned, and in some it lies partly in a
  /// guard page.
  Case forForm(unsigned form, unsigned round) const;
  /// A case for the register form and one for the memory form, which start from the same values.
  std::pair<Case, Case> forRow(const model::FoldRow &row, unsigned round) const;
  static bool overlapsGuard(unsigned round) { return round % 16 == 7; }

private:
  struct Draft;
  Draft start(unsigned form, unsigned round) const;
  Register takeRegister(Draft &draft, const Slot &slot) const;
  void setAddress(Draft &draft, unsigned form, unsigned position, uint64_t address) const;
  void setState(Draft &draft) const;
  void aimAccesses(Draft &draft) const;
  void aimControl(Draft &draft) const;
  void setOperands(Draft &draft) const;

  const model::Description &description_;
  const Target &target_;
};

/// Runs `meaning`, which is the semantics of the case's form or an edited copy of them, on the case's
/// snapshot.
Prediction predict(const model::Description &description, const model::FormSemantics &meaning,
                   const Harness &harness, const model::TestBed &bed, const Case &tested);

} // namespace pleat::testing

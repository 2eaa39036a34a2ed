// One run of one instruction: how it is set up, and what its semantics predict.
#pragma once

#include "describe/fold_table.h"
#include "testing/harness.h"

namespace pleat::testing {

struct Case {
  Instance instance;
  uint64_t address = 0; ///< That its address operand stands for.
  Snapshot before;
  uint64_t returnAddress = 0;
};

struct Prediction {
  Snapshot after, unspecified;
  bool traps = false;
  /// It reaches memory that is not watched, or does what the generic operations leave undefined.
  bool isOpen = false;
};

/// A snapshot with the harness that gives its bytes their meaning.
class SnapshotView {
public:
  SnapshotView(const Harness &harness, const model::TestBed &bed) : harness_(harness), bed_(bed) {}

  llvm::APInt read(const Snapshot &bytes, uint64_t place, unsigned bits, unsigned firstBit = 0) const;
  void write(Snapshot &bytes, uint64_t place, const llvm::APInt &bits, unsigned firstBit = 0) const;
  Datum read(const Prediction &prediction, uint64_t place, Type type, unsigned firstBit = 0) const;
  /// The place of the word that holds a state, and its first bit there. The place is 0 if there is none.
  std::pair<uint64_t, unsigned> placeOfState(unsigned state) const;

protected:
  const Harness &harness_;
  const model::TestBed &bed_;
};

class CaseMaker : public SnapshotView {
public:
  CaseMaker(const model::Description &description, const Target &target, const Harness &harness,
            const model::TestBed &bed)
      : SnapshotView(harness, bed), description_(description), target_(target) {}

  /// In most rounds its memory operand touches a guard page or is misaligned, and in some it lies partly in
  /// one.
  Case forForm(unsigned form, unsigned round) const;
  /// The register form and the memory form, on the same machine.
  std::pair<Case, Case> forRow(const model::FoldRow &row, unsigned round) const;
  static bool overlapsGuard(unsigned round) { return round % 16 == 7; }

private:
  struct Draft;
  Draft start(unsigned form, unsigned round) const;
  Register takeRegister(Draft &draft, uint8_t registerClass) const;
  void setAddress(Draft &draft, unsigned form, unsigned position, uint64_t address) const;
  void setState(Draft &draft) const;
  void aimAccesses(Draft &draft) const;
  void aimControl(Draft &draft) const;
  void setOperands(Draft &draft) const;

  const model::Description &description_;
  const Target &target_;
};

/// `meaning` is the form's own, or one like it.
Prediction predict(const model::Description &description, const model::FormSemantics &meaning,
                   const Harness &harness, const model::TestBed &bed, const Case &tested);

} // namespace pleat::testing

// The claim behind each kind of entry in the tables. A function that returns a truth value notes the claim of
// a derived entry that has passed its samples, and says whether the entry may be kept: see claims.h.
#pragma once

#include "describe/description.h"

namespace pleat::model {

/// Samples can be skipped for what is known to be proved.
inline bool isProved(const Description &description, const prove::Claim &claim) {
  return description.claims.statusOf(claim.key) == prove::Status::Proved;
}

// rules.cpp

/// The steps refine the pattern, as trial.h explains. `leafNames` may be empty.
prove::Claim claimOfRule(const Description &description, const DraftRule &rule, llvm::StringRef kind,
                         std::vector<std::string> leafNames = {});
Claims::Forms formsOf(const DraftRule &rule);
/// They do so in every rounding mode too, and raise the same exceptions.
prove::Claim claimOfStrictRule(const Description &description, const DraftRule &rule, bool signals);

// folds.cpp

/// The memory form refines the register form with its load or store. If `unfolds`, the reverse.
prove::Claim claimOfFold(const Description &description, const FoldEntry &entry, bool unfolds);
/// Clears each direction of the entry that is refuted. Returns whether one is left.
bool admitFold(const Description &description, FoldEntry &entry);

// fusions.cpp

/// The fused form refines its first part followed by its second.
prove::Claim claimOfFusion(const Description &description, const Fusion &fusion);
prove::Claim claimOfCarryStep(const Description &description, const CarryStep &step);

// forms.cpp

bool admitTransfer(const Description &description, unsigned form, unsigned to, Type type);
bool admitStackMove(const Description &description, unsigned form, bool pushes);
bool admitVariant(const Description &description, unsigned form, unsigned other,
                  std::array<uint8_t, 3> sources);
/// Where each operand of a form goes in another form that stands in for it. An operand that is at noIndex is
/// 0.
using OperandMap = llvm::SmallVector<uint8_t, 4>;
/// The stand-in refines the form, on all operands that it can hold.
bool admitStandIn(const Description &description, llvm::StringRef kind, unsigned form, unsigned standIn,
                  const OperandMap &map);
/// The twin refines the form, if each operand that changes its class has the bits of its type and any others
/// above.
bool admitTwin(const Description &description, unsigned form, unsigned twin);
bool admitCommuting(const Description &description, unsigned form, unsigned first, unsigned second);
/// The output is zero from bit `from` up.
bool admitZeroBits(const Description &description, unsigned form, unsigned output, unsigned from);
/// After the form, the condition equals `test` of the output and zero, unless an immediate is zero.
bool admitResultCondition(const Description &description, unsigned form, unsigned output, Op test,
                          unsigned condition);
/// No bit of the input from `bits` up changes what the form does or, if `resultBits` is not 0, so many low
/// bits of its result.
bool admitReadBits(const Description &description, unsigned form, unsigned input, unsigned bits,
                   unsigned resultBits);
/// From the form's operands, the other gives the same low bits.
bool admitWholeForm(const Description &description, unsigned form, unsigned other, unsigned bits);
bool admitInverseBranch(const Description &description, unsigned form, unsigned other);
bool admitInverseCondition(const Description &description, unsigned condition, unsigned other);
/// Form::branchesIfSame holds for all values.
prove::Claim claimOfSameRegisters(const Description &description, unsigned form);

// permutations.cpp

prove::Claim claimOfPermutation(const Description &description, const Permutation &permutation,
                                llvm::ArrayRef<uint32_t> sources);
bool admitLookup(const Description &description, const LaneLookup &lookup);

} // namespace pleat::model

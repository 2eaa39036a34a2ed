#include "describe/claims.h"

#include "prove/prover.h"

namespace pleat::model {

using prove::Status;

std::string counterexampleTo(const prove::Claim &claim) {
  if (!claim.counterexample.empty())
    return claim.counterexample;
  prove::Goal goal;
  claim.state(goal);
  return prove::Prover().decide(goal).counterexample;
}

bool Claims::admit(prove::Claim claim, Forms forms) {
  const Status status = claim.status = statusOf(claim.key);
  if (admitted_.insert({claim.key, forms.empty() ? 0 : forms.front(), forms.empty() ? 0 : forms.back()})
          .second)
    entries_.push_back({std::move(claim), std::move(forms), nullptr});
  return status != Status::Refuted;
}

void Claims::require(prove::Claim claim, Failure fail, Forms forms) {
  claim.status = statusOf(claim.key);
  entries_.push_back({std::move(claim), std::move(forms), std::move(fail)});
}

bool Claims::decide(const ProofProgress &progress) {
  std::vector<prove::Claim *> open, derived;
  for (Entry &entry : entries_) {
    if (entry.claim.status == Status::Open)
      open.push_back(&entry.claim);
    if (entry.claim.status == Status::Open && !entry.fail)
      derived.push_back(&entry.claim);
  }
  prove::decideAll(open, [&](size_t done) {
    if (progress)
      progress(done, open.size());
  });
  ledger_->add(std::vector<const prove::Claim *>(open.begin(), open.end()));
  return llvm::none_of(derived, [](const prove::Claim *claim) { return claim->status == Status::Refuted; });
}

void Claims::checkRequired() const {
  for (const Entry &entry : entries_)
    if (entry.fail && entry.claim.status == Status::Refuted)
      entry.fail(counterexampleTo(entry.claim));
}

} // namespace pleat::model

// The claims on which a description's tables rest.
//
// Derivation does not wait for proofs. It keeps each entry that passes its samples and is not known to be
// refuted, and notes the entry's claim. The open claims are then decided together, on all cores. If one of
// them is refuted, derivation runs again, and now leaves that entry out.
#pragma once

#include "describe/ledger.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/SmallVector.h>

#include <deque>
#include <memory>

namespace pleat::model {

/// Called as claims are decided.
using ProofProgress = std::function<void(size_t done, size_t total)>;

/// For a refuted claim. It finds the values again if the refutation came from the ledger.
std::string counterexampleTo(const prove::Claim &claim);

class Claims {
public:
  using Forms = llvm::SmallVector<unsigned, 2>;
  using Failure = std::function<void(const std::string &counterexample)>;
  struct Entry {
    prove::Claim claim;
    Forms forms;  ///< Those that it speaks of.
    Failure fail; ///< Null for a derived entry.
  };

  Claims() = default;
  explicit Claims(std::shared_ptr<Ledger> ledger) : ledger_(std::move(ledger)) {}

  /// For an entry that is derived. Returns whether it may go into the tables.
  bool admit(prove::Claim claim, Forms forms);
  /// For what the description itself asserts. If that is refuted, `fail` must throw the error.
  void require(prove::Claim claim, Failure fail, Forms forms = {});

  /// Decides the open claims. Returns false if one that was admitted is refuted.
  bool decide(const ProofProgress &progress);
  /// Throws for the first required claim that is refuted.
  void checkRequired() const;

  const std::deque<Entry> &entries() const { return entries_; }
  prove::Status statusOf(uint64_t key) const { return ledger_->statusOf(key); }

private:
  std::shared_ptr<Ledger> ledger_ = std::make_shared<Ledger>();
  std::deque<Entry> entries_;
  llvm::DenseSet<std::tuple<uint64_t, unsigned, unsigned>> admitted_;
};

} // namespace pleat::model

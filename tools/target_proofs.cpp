#include "target_proofs.h"

#include "describe/derivation.h"
#include "describe/source.h"
#include "ir/error.h"
#include "validate/validate.h"

#include <llvm/Support/Format.h>
#include <llvm/Support/JSON.h>

#include <chrono>
#include <map>

namespace pleat {
namespace {

using prove::Status;
using ClaimList = llvm::ArrayRef<const prove::Claim *>;

constexpr Status outcomes[] = {Status::Proved, Status::Tested, Status::Refuted};

/// One line that is written over on a terminal, and otherwise a line now and then.
model::ProofProgress progressOn(llvm::raw_ostream &out) {
  using Clock = std::chrono::steady_clock;
  const bool isTerminal = out.is_displayed();
  return [&out, isTerminal, last = Clock::now()](size_t done, size_t total) mutable {
    if (done != total && Clock::now() - last < std::chrono::milliseconds(isTerminal ? 100 : 10'000))
      return;
    last = Clock::now();
    out << "decided " << done << " of " << total << " open claims"
        << (isTerminal && done != total ? '\r' : '\n');
  };
}

struct Counts {
  std::map<Status, size_t> total;
  std::map<llvm::StringRef, std::map<Status, size_t>> byKind;

  explicit Counts(ClaimList claims) {
    for (const prove::Claim *claim : claims) {
      ++total[claim->status];
      ++byKind[claim->kind][claim->status];
    }
  }
};

std::vector<const prove::Claim *> unprovedOf(ClaimList claims) {
  std::vector<const prove::Claim *> unproved;
  const Counts counts(claims);
  for (const Status status : {Status::Tested, Status::Refuted})
    for (const llvm::StringRef kind : llvm::make_first_range(counts.byKind))
      llvm::copy_if(claims, std::back_inserter(unproved), [&](const prove::Claim *claim) {
        return claim->status == status && claim->kind == kind;
      });
  return unproved;
}

void printText(ClaimList claims, llvm::raw_ostream &out) {
  constexpr unsigned kindWidth = 16, countWidth = 9;
  for (const prove::Claim *claim : unprovedOf(claims))
    out << nameOf(claim->status) << ' ' << claim->kind << ' ' << claim->name()
        << (claim->status == Status::Refuted ? ": " + model::counterexampleTo(*claim) : "") << '\n';
  out.indent(kindWidth);
  for (const Status status : outcomes)
    out << llvm::right_justify(nameOf(status), countWidth);
  const auto printRow = [&](llvm::StringRef kind, std::map<Status, size_t> &counts) {
    out << '\n' << llvm::left_justify(kind, kindWidth);
    for (const Status status : outcomes)
      out << llvm::right_justify(std::to_string(counts[status]), countWidth);
  };
  Counts counts(claims);
  for (auto &[kind, ofKind] : counts.byKind)
    printRow(kind, ofKind);
  printRow("all", counts.total);
  out << '\n';
}

void printJson(ClaimList claims, size_t unrecorded, llvm::raw_ostream &out) {
  using namespace llvm::json;
  const auto objectOf = [](std::map<Status, size_t> &counts) {
    Object object;
    for (const Status status : outcomes)
      object[nameOf(status)] = counts[status];
    return object;
  };
  Counts counts(claims);
  Object all = objectOf(counts.total), kinds;
  for (auto &[kind, ofKind] : counts.byKind)
    kinds[kind] = objectOf(ofKind);
  Array unproved;
  for (const prove::Claim *claim : unprovedOf(claims)) {
    Object entry{{"kind", claim->kind}, {"name", fixUTF8(claim->name())}, {"status", nameOf(claim->status)}};
    if (claim->status == Status::Refuted)
      entry["counterexample"] = fixUTF8(model::counterexampleTo(*claim));
    unproved.push_back(std::move(entry));
  }
  all["kinds"] = std::move(kinds);
  all["unproved"] = std::move(unproved);
  all["unrecorded"] = unrecorded;
  OStream(out, 2).value(std::move(all));
  out << '\n';
}

} // namespace

void proveTarget(const std::string &path, const std::vector<std::string> &includeDirectories,
                 const ProofOptions &options, llvm::raw_ostream &out) {
  model::Source source(path, includeDirectories);
  model::Description description;
  const auto ledger =
      options.isFresh ? std::make_shared<model::Ledger>() : std::make_shared<model::Ledger>(path);
  const model::ProofProgress progress = progressOn(llvm::errs());
  deriveAndProve(source, description, ledger, progress);

  const model::Ledger recorded = model::Ledger::recordedFor(path);
  const size_t unrecorded =
      llvm::count_if(description.claims.entries(), [&](const model::Claims::Entry &entry) {
        return recorded.statusOf(entry.claim.key) != entry.claim.status;
      });

  const std::vector<std::byte> tables = description.tables.serialize();
  for (const prove::Claim &claim : validate::claimsAboutPasses(Target(tables)))
    description.claims.require(claim, [claim](const std::string &cause) {
      throw CompileError("Pleat's " + claim.kind.str() + " of " + claim.name() + " is wrong: " + cause);
    });
  description.claims.decide(progress);

  std::vector<const prove::Claim *> claims;
  for (const model::Claims::Entry &entry : description.claims.entries())
    claims.push_back(&entry.claim);
  if (options.printsJson)
    printJson(claims, unrecorded, out);
  else
    printText(claims, out);
  out.flush();
  description.claims.checkRequired();
  if (options.records)
    model::Ledger::record(path, claims);
}

} // namespace pleat

// The outcomes of earlier proofs, by the keys of their claims. They are kept in the user's cache, and in a
// `.proofs` file beside a description. Those of the built-in targets serve every description.
//
// Both are text. A line "proved", "tested" or "refuted" gives the status of the lines after it, each of which
// starts with a key of 16 hexadecimal digits. The keys after any other line are ignored.
#pragma once

#include "prove/claim.h"

#include <llvm/ADT/ArrayRef.h>

#include <unordered_map>

namespace pleat::model {

class Ledger {
public:
  /// Knows nothing, and stores nothing.
  Ledger() = default;
  /// Knows all that is stored for the description at this path.
  explicit Ledger(const std::string &descriptionPath);

  /// Knows only what `record` has written for the description.
  static Ledger recordedFor(const std::string &descriptionPath);
  /// Replaces the description's `.proofs` file. Throws CompileError if it cannot.
  static void record(const std::string &descriptionPath, llvm::ArrayRef<const prove::Claim *> claims);

  prove::Status statusOf(uint64_t key) const;
  void add(llvm::ArrayRef<const prove::Claim *> decided);

private:
  void read(const std::string &path);

  std::unordered_map<uint64_t, prove::Status> statuses_;
  std::string cachePath_;
};

} // namespace pleat::model

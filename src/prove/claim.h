// A claim is one thing that the compiler relies on, such as that a rule is right, with the means to prove it.
#pragma once

#include <llvm/ADT/APInt.h>
#include <llvm/ADT/StringRef.h>

#include <functional>
#include <string>

namespace pleat::prove {

struct Goal;

enum class Status : uint8_t {
  Open,    ///< Nothing has been tried yet.
  Proved,  ///< It holds for all inputs.
  Tested,  ///< The solver could not finish, and no sample refutes it.
  Refuted, ///< There are inputs for which it fails.
};
/// "proved", "tested" and so on.
llvm::StringRef nameOf(Status status);

/// A digest of everything that a claim's truth depends on. It is the same on every machine, and should leave
/// out names and positions in tables, so that a claim keeps its key when others change.
class Key {
public:
  /// Raise this when a goal comes to demand more, an operation to mean something else, or the prover to
  /// decide more. All stored results then lapse.
  static constexpr uint64_t version = 1;

  explicit Key(llvm::StringRef subject) { add(subject); }

  Key &add(uint64_t number);
  Key &add(llvm::StringRef text);
  Key &add(const llvm::APInt &bits);
  uint64_t value() const { return value_; }

private:
  uint64_t value_ = version;
};

struct Claim {
  llvm::StringRef kind; ///< "view", "fold" and so on. Reports count the claims by it.
  uint64_t key;
  std::function<std::string()> name;
  /// Says what must be shown. It may run on any thread, and at the same time as those of other claims.
  std::function<void(Goal &)> state;
  Status status = Status::Open;
  std::string counterexample = {}; ///< The cause and the values, if it has just been refuted.
};

} // namespace pleat::prove

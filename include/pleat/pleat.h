// What all of libpleat's interfaces share. Any number of threads may use the library at once, each on its own
// modules and builders.
#pragma once

#include <string>
#include <utility>
#include <variant>

#define PLEAT_API [[gnu::visibility("default")]]

namespace pleat {

struct Failure {
  std::string message;
};

/// A value, or why there is none.
template <class T>
class [[nodiscard]] Result {
public:
  Result(T value) : contents_(std::move(value)) {}
  Result(Failure failure) : contents_(std::move(failure)) {}

  explicit operator bool() const { return std::holds_alternative<T>(contents_); }
  T &operator*() { return std::get<T>(contents_); }
  const T &operator*() const { return std::get<T>(contents_); }
  T *operator->() { return &**this; }
  const T *operator->() const { return &**this; }
  /// Empty if there is a value.
  std::string error() const { return *this ? std::string() : std::get<Failure>(contents_).message; }

private:
  std::variant<T, Failure> contents_;
};

/// The defaults give an object that the running process can load.
struct CompileOptions {
  unsigned optimizationLevel = 2; ///< 0 to 3.
  std::string triple;             ///< If empty, the module's, or else the host's.
  std::string processor;          ///< For functions that name none; "native" is the host's.
  std::string features;           ///< "+this,-that", for every function.
  std::string targetFile;         ///< A description to use in place of the built-in ones.
  bool isPositionIndependent = true;
  bool emitsAssembly = false;
  bool functionSections = false;
  bool dataSections = false;
  bool verifiesModule = true;   ///< Runs LLVM's verifier first. If not, the module must be valid.
  bool optimizes = false;       ///< Runs Pleat's optimizer first, for code that no other has seen.
  bool favoursSize = false;     ///< As if every function had the attribute optsize.
  bool vectorizesLoops = true;  ///< For the optimizer. If not, only those whose pragmas ask for it.
  bool vectorizesStores = true; ///< For the optimizer: neighbouring stores, and what they store.
};

} // namespace pleat

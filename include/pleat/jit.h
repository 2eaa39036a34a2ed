// Loads objects into the running process.
#pragma once

#include "pleat/pleat.h"

#include <functional>
#include <memory>
#include <string_view>

namespace pleat {

/// Which tools learn of an object's code.
struct JitOptions {
  /// Shows the object to gdb, even if that attaches later. It keeps a copy of the object in memory.
  bool informsDebugger = true;
  /// Adds the functions' names to /tmp/perf-PID.map, for `perf report`. The map cannot say that code is gone,
  /// so the object's addresses are never used again, though its memory is freed.
  bool writesPerfMap = false;
  /// If not empty, the folder of jit-PID.dump. That gets the functions' names, code, lines and unwind tables,
  /// for `perf inject --jit`.
  std::string jitdumpFolder;
};

/// An object file in memory, ready to run. No page of it is ever both writable and executable, and exceptions
/// unwind through its code. The destructor runs
/// the object's destructors and frees its memory, so none of its code may be running then.
class PLEAT_API LoadedObject {
public:
  /// Gives the address of a symbol that the object lacks, or null to look among the process's dynamic
  /// symbols. It must not throw.
  using Resolver = std::function<void *(std::string_view name)>;

  /// Links a position-independent object, and runs its constructors. Thread-local variables are refused.
  static Result<LoadedObject> load(std::string_view object, const Resolver &resolver = {});
  static Result<LoadedObject> load(std::string_view object, const Resolver &resolver,
                                   const JitOptions &options);
  LoadedObject(LoadedObject &&) noexcept;
  LoadedObject &operator=(LoadedObject &&) noexcept;
  ~LoadedObject();

  /// A global symbol that the object defines, or null: `find<int(int)>("twice")`.
  template <class T = void>
  T *find(std::string_view name) const {
    return reinterpret_cast<T *>(addressOf(name));
  }

private:
  struct State;
  explicit LoadedObject(std::unique_ptr<State> state);
  void *addressOf(std::string_view name) const;

  std::unique_ptr<State> state_;
};

} // namespace pleat

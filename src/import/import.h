// Reads an LLVM module, as bitcode or text, and turns it into Pleat's IR one function at a time. All of
// this throws CompileError for bad input and for constructs that Pleat does not support.
#pragma once

#include "target/target.h"

#include <functional>
#include <memory>

namespace llvm {
class CallInst;
class Function;
class Module;
} // namespace llvm

namespace pleat {

struct ImportOptions {
  /// Gives the target for the module's triple (which may be empty), or throws. It is asked while the module
  /// is read, because the target's data layout replaces the module's.
  std::function<const Target &(std::string_view triple)> chooseTarget;
  std::string triple;    ///< If not empty, it takes the place of the module's.
  std::string processor; ///< For functions that name none.
  /// Told why code is slower than it might be, if set.
  std::function<void(const std::string &)> remark;
  std::function<void(const std::string &)> warn; ///< If set.
  /// If set, it takes the place of `warn` for a call of a function with the attribute dontcall-warn.
  std::function<void(const llvm::CallInst &)> warnOfCall;
  std::string features;        ///< "+this,-that", applied after each function's own.
  std::string defaultFeatures; ///< For functions that list none.
  bool isPositionIndependent = false;
  bool verifiesBitcode = false;  ///< Text is always verified.
  bool constrainsFloats = false; ///< Every operation has dynamic rounding and strict exceptions.
  bool optimizes = true;
  bool contractsFloats = true; ///< llvm.fmuladd may round once.
  bool allowsTailCalls = true; ///< Those that are optional.
  bool trapsIfUnreachable = false;
  bool trapsAfterNoReturn = true;        ///< If it traps at all.
  bool usesThreadDescriptors = false;    ///< Even if the system does not by default.
  bool hasNativeThreadLocals = false;    ///< Even if the system emulates them by default.
  bool assemblyIsInOtherDialect = false; ///< That of the module as a whole.
  bool forbidsExecutableStack = false;
  std::string framePointer; ///< The attribute of that name, for functions that lack it.
};

class Importer {
public:
  /// Reads everything but the function bodies. `contents` must be followed by a zero byte, and outlive the
  /// importer; `name` is for messages.
  Importer(std::string_view name, std::string_view contents, const ImportOptions &options);
  /// Borrows a module, and gives it the target's data layout. It keeps its functions.
  Importer(llvm::Module &source, const ImportOptions &options);
  ~Importer();

  const Target &target() const;
  const Module &module() const;
  /// How many functions the module defines.
  size_t functionCount() const;
  const llvm::Function &sourceOf(size_t index) const;
  /// How many of them have been read without the help of LLVM's reader.
  size_t decodedCount() const;

  /// Replaces `function` by the definition with this index. It sets the function's symbol before anything can
  /// fail.
  using Reader = std::function<void(size_t index, Function &function)>;
  /// Each thread needs its own. The threads must take the indices in rising order and skip none, because
  /// reading a function may wait for the earlier ones.
  Reader createReader();

private:
  struct State;
  class Thread;
  std::unique_ptr<State> state_;
};

} // namespace pleat

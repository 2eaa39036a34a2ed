// Reads an LLVM module, as bitcode or text, and turns it into Pleat's IR one function at a time. All of
// this throws CompileError for bad input and for constructs that Pleat does not support.
#pragma once

#include "load/options.h"

#include <functional>
#include <memory>

namespace llvm {
class Function;
class Module;
} // namespace llvm

namespace pleat {

class Importer {
public:
  /// Reads everything but the function bodies. `contents` must be followed by a zero byte, and outlive the
  /// importer; `name` is for messages.
  Importer(std::string_view name, std::string_view contents, const LoadOptions &options);
  /// Borrows a module, and gives it the target's data layout. It keeps its functions.
  Importer(llvm::Module &source, const LoadOptions &options);
  ~Importer();

  const Target &target() const;
  Module &module();
  /// How many functions the module defines. For the optimizer, those count too that it may only inline.
  size_t functionCount() const;
  const llvm::Function &sourceOf(size_t index) const;
  std::vector<SymbolId> symbols() const; ///< Of each of them.
  /// How many of them have been read without the help of LLVM's reader.
  size_t decodedCount() const;

  /// Replaces `function` by the definition with this index. It sets the function's symbol before anything can
  /// fail.
  using Reader = std::function<void(size_t index, Function &function)>;
  /// Each thread needs its own. The threads must take the indices in rising order and skip none, because
  /// reading a function may wait for the earlier ones. The optimizer has one reader, and takes any order.
  Reader createReader();
  /// Frees what served only to read functions. No reader may be left.
  void release();

private:
  struct State;
  class Thread;
  std::unique_ptr<State> state_;
};

} // namespace pleat

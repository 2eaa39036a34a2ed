// An LLVM module that is read from bitcode or text, or borrowed, and whose function bodies several threads
// read at once. All of this throws CompileError for bad input.
#pragma once

#include "read/bitcode/decoder.h"
#include "read/body_checker.h"
#include "read/metadata_copier.h"

#include <llvm/IR/Module.h>

#include <shared_mutex>

namespace pleat {

class SourceModule {
public:
  /// Gives the data layout that replaces the module's own. It may throw CompileError.
  using LayoutChoice = llvm::function_ref<std::string(llvm::StringRef triple, llvm::StringRef layout)>;
  struct Options {
    LayoutChoice chooseLayout;
    bool verifies; ///< LLVM reads and verifies the whole module, as it always does for text.
    AliasClasses &aliasClasses;
    bool readsLoops = false; ///< Whether a Body has their metadata.
  };

  /// Reads everything but the function bodies of bitcode. `contents` must be followed by a zero byte, and
  /// must outlive this object.
  SourceModule(std::string_view name, llvm::StringRef contents, const Options &options);
  SourceModule(llvm::Module &borrowed, const Options &options);

  llvm::Module &module() const { return *module_; }
  ContextLock &lock() { return lock_; }
  /// It has no units if the module has no debug information.
  const metadata::DebugRoots &debugRoots() const { return debugRoots_; }
  /// Frees what served only to read bodies, once no BodyReader is left.
  void release();

private:
  friend class BodyReader;

  void readText(llvm::StringRef text, const Options &options);
  void readBitcode(llvm::StringRef bytes, const Options &options);
  void findDebugRoots();
  void materialize(llvm::Function &function) const;
  void verify();
  void check(llvm::Error error) const;
  [[noreturn]] void rejectBitcode(const llvm::Twine &fault) const;

  std::string name_;
  std::optional<llvm::LLVMContext> context_;
  std::unique_ptr<llvm::Module> owned_; ///< Null if the module is borrowed.
  llvm::Module *module_ = nullptr;
  AliasClasses &aliasClasses_;
  bool readsLoops_, hasUncheckedBodies_ = false;
  ContextLock lock_;
  /// LLVM's reader changes tables that even Value::getName and getMetadata look into. So a thread holds this
  /// exclusively while LLVM builds or frees a body, and shared while it works on any other. It is taken
  /// before `lock_`.
  std::shared_mutex readerLock_;
  std::unique_ptr<bitcode::ModuleIndex> index_; ///< Null if LLVM reads every body.
  MetadataCopier copier_;
  metadata::DebugRoots debugRoots_;
};

/// Each thread has its own.
class BodyReader {
public:
  /// A function that has metadata of a refused kind is never decoded, so that the caller finds it on LLVM's
  /// objects.
  BodyReader(SourceModule &source, llvm::ArrayRef<unsigned> refusedMetadata);

  /// Reads and checks a function's body, at most once for each function. `use` may look at LLVM's objects.
  /// The result holds until the next call, but without those objects.
  Body &read(llvm::Function &function, llvm::function_ref<void(Body &body, bool isDecoded)> use);

private:
  void copy(const llvm::Function &function);

  SourceModule &source_;
  std::optional<bitcode::Decoder> decoder_;
  BodyChecker checker_;
  Body body_;
};

} // namespace pleat

// Everything of an LLVM module but its function bodies: symbols, variables and their initial contents.
#pragma once

#include "import/types.h"
#include "ir/module.h"

#include <llvm/TargetParser/Triple.h>

#include <optional>

namespace llvm {
class BasicBlock;
class Constant;
class Function;
class GlobalObject;
class GlobalValue;
class GlobalVariable;
class Module;
} // namespace llvm

namespace pleat {

/// A constant that the linker can compute: `symbol + addend - base`. Either symbol may be none.
struct LinkerValue {
  SymbolId symbol;
  SymbolId base;
  int64_t addend = 0;

  bool isNumber() const { return !symbol && !base; }
};

/// Whether the address of each of the function's blocks is a number; see block_addresses.h.
bool numbersItsBlocks(const llvm::Function &function);
int64_t blockNumberOf(const llvm::BasicBlock &block);

/// Writes the bytes of a number or of a vector of numbers, as in memory, over zeros. False for any other
/// constant.
bool writeNumbers(const llvm::Constant &constant, Type type, std::span<uint8_t> bytes);

/// Once it is made, all threads share it.
class GlobalImporter {
public:
  /// Fills `module`.
  GlobalImporter(const llvm::Module &source, ImportOptions options, AddressModel addresses, ContextLock &lock,
                 Module &module);

  const ImportOptions &options() const { return options_; }
  const AddressModel &addresses() const { return addresses_; }
  const llvm::DataLayout &layout() const { return types_.layout(); }
  ContextLock &lock() const { return lock_; }
  SourcePool &pool() const { return *module_.sourcePool; }
  /// Whether any function may call llvm.objectsize.
  bool asksObjectSizes() const { return asksObjectSizes_; }
  /// The initial bytes of the variables in the other address space, each at its address.
  Variable otherSpaceContents() const;

  SymbolId symbolOf(const llvm::GlobalValue &global) const;
  const Symbol &symbolFor(const llvm::GlobalValue &global) const {
    return module_.symbols[symbolOf(global).index()];
  }
  /// LLVM's own answer is wrong once a function's body has been dropped.
  bool isDefined(const llvm::GlobalValue &global) const { return symbolFor(global).isDefined; }
  /// A function's body must have been read, since its metadata comes with that.
  SectionChoice placementOf(const llvm::GlobalObject &object) const;
  /// Whether the symbol is a thread-local variable whose address must be asked of the run-time library.
  bool isDynamicThreadLocal(SymbolId symbol) const {
    const ThreadLocalModel model = module_.symbols[symbol.index()].threadLocal;
    return model == ThreadLocalModel::GeneralDynamic || model == ThreadLocalModel::LocalDynamic;
  }
  /// The value of an integer or pointer constant, modulo its width, if the linker can compute it. The caller
  /// holds the lock.
  std::optional<LinkerValue> evaluate(const llvm::Constant &constant) const;
  /// The module's symbol for the block's address. Bodies that are read late have none.
  SymbolId labelOf(const llvm::BasicBlock &block) const;

private:
  void declare(const llvm::GlobalValue &global);
  ThreadLocalModel threadLocalModelOf(const llvm::GlobalValue &global) const;
  void declareBlockAddresses(const llvm::Function &function);
  void defineAlias(const llvm::GlobalValue &alias, const llvm::Constant &aliasee);
  void readSpecialVariable(const llvm::GlobalVariable &variable);
  void placeInOtherSpace(const llvm::GlobalVariable &variable);
  /// If so, nothing can jump to the block, and the address of its function stands for its own.
  bool isMereLabel(const llvm::BasicBlock &block) const;
  void defineVariable(const llvm::GlobalVariable &source);
  void write(const llvm::Constant &constant, uint64_t offset, Variable &variable) const;
  void appendPrefix(const llvm::Constant &constant, std::vector<uint8_t> &bytes) const;

  const llvm::Module &source_;
  const ImportOptions options_;
  const AddressModel addresses_;
  ContextLock &lock_;
  mutable TypeImporter types_; ///< Once threads share it, it is used under the lock.
  llvm::Triple triple_;
  Module &module_;
  llvm::DenseMap<const llvm::GlobalValue *, SymbolId> symbols_;
  /// A variable in the other address space has no symbol, since its address is chosen here.
  llvm::DenseMap<const llvm::GlobalValue *, uint64_t> fixedAddresses_;
  llvm::DenseMap<const llvm::BasicBlock *, LinkerValue> blockAddresses_;
  unsigned unnamedCount_ = 0;
  bool asksObjectSizes_ = false;
};

} // namespace pleat

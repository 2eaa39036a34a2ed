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

struct ImportOptions;
class SettingChecker;
class Target;

/// A constant that the linker can compute: `symbol + addend - base`. Either symbol may be none.
struct LinkerValue {
  SymbolId symbol;
  SymbolId base;
  int64_t addend = 0;

  bool isNumber() const { return !symbol && !base; }
};

/// Every edge must be one that can be split, which labels allow only if a function has a single indirect
/// branch. If it has several, they become switches, and a block's address is its number.
bool numbersItsBlocks(const llvm::Function &function);
int64_t blockNumberOf(const llvm::BasicBlock &block);
/// If not, nothing can jump to its address, for which the function's stands.
bool isIndirectDestination(const llvm::BasicBlock &block);

/// Writes the bytes of a number or of a vector of numbers, as in memory, over zeros. False for any other
/// constant.
bool writeNumbers(const llvm::Constant &constant, Type type, std::span<uint8_t> bytes);

class GlobalImporter {
public:
  /// Fills `module`.
  GlobalImporter(const llvm::Module &source, const Target &target, const ImportOptions &options,
                 TypeImporter &types, const SettingChecker &settings, Module &module);

  const llvm::Triple &triple() const { return triple_; }
  bool marksBranchTargets() const { return marksBranchTargets_; }

  bool declares(unsigned intrinsic) const;
  SymbolId symbolOf(const llvm::GlobalValue &global) const;
  /// LLVM cannot say, once a function's body has been dropped.
  bool isDefined(const llvm::GlobalValue &global) const {
    return module_.symbols[symbolOf(global).index()].isDefined;
  }
  /// A function's body must have been read, since its metadata comes with that.
  SectionChoice placementOf(const llvm::GlobalObject &object) const;
  /// Whether a call finds the symbol's address.
  bool isDynamicThreadLocal(SymbolId symbol) const {
    const ThreadLocalModel model = module_.symbols[symbol.index()].threadLocal;
    return model == ThreadLocalModel::GeneralDynamic || model == ThreadLocalModel::LocalDynamic;
  }
  /// The value of an integer or pointer constant, modulo its width, if the linker can compute it.
  std::optional<LinkerValue> evaluate(const llvm::Constant &constant) const;
  /// The module's symbol for the block's address. Bodies that are read late have none.
  SymbolId labelOf(const llvm::BasicBlock &block) const;

private:
  void declare(const llvm::GlobalValue &global);
  ThreadLocalModel threadLocalModelOf(const llvm::GlobalValue &global) const;
  void declareBlockAddresses(const llvm::Function &function);
  void defineAlias(const llvm::GlobalValue &alias, const llvm::Constant &aliasee);
  void readSpecialVariable(const llvm::GlobalVariable &variable);
  void placeInBank(const Target &target);
  void defineBankImage();
  void defineVariable(const llvm::GlobalVariable &source);
  void write(const llvm::Constant &constant, uint64_t offset, Variable &variable) const;
  void appendPrefix(const llvm::Constant &constant, std::vector<uint8_t> &bytes) const;

  const llvm::Module &source_;
  TypeImporter &types_;
  bool isPositionIndependent_, hasNativeThreadLocals_, optimizes_;
  llvm::Triple triple_;
  Module &module_;
  llvm::DenseMap<const llvm::GlobalValue *, SymbolId> symbols_;
  /// A variable in the target's bank has no symbol, since its address is chosen here.
  llvm::DenseMap<const llvm::GlobalValue *, uint64_t> bankAddresses_;
  llvm::DenseMap<const llvm::BasicBlock *, LinkerValue> blockAddresses_;
  unsigned unnamedCount_ = 0;
  bool marksBranchTargets_ = false;
};

} // namespace pleat

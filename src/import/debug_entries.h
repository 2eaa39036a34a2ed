// Translates debug metadata into DWARF entries. An entry gets its id when it is first named, and its
// attributes later, so that nothing recurses through types.
#pragma once

#include "read/context_lock.h"
#include "read/metadata.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/StringMap.h>

namespace llvm {
class LLVMContext;
} // namespace llvm

namespace pleat {

class GlobalImporter;
class SourceModule;

class DebugEntries {
public:
  using Entity = metadata::Entity;

  /// Describes all that lies outside functions. Several units become one.
  DebugEntries(SourceModule &source, const GlobalImporter &globals, DebugInfo &info);

  /// The entry that references to the entity lead to.
  DebugEntryId entryOf(const Entity &entity);
  /// Adds an entry even if the entity has one. References to a local variable lead to its first.
  DebugEntryId addEntry(const Entity &entity, DebugEntryId parent);
  DebugEntryId addBlock(DebugEntryId parent);
  DebugEntryId addInlinedCall(const Entity &callee, const metadata::Location &site, DebugEntryId parent);
  uint32_t fileOf(const Entity *file);
  /// Encodes a DIExpression's operations. Nothing if it has any that DWARF lacks.
  std::optional<Range> translate(llvm::ArrayRef<uint64_t> operations);
  /// Gives their attributes to the entries that have been named so far.
  void describePending();
  void dropPending() { pending_.clear(); }

private:
  using Kind = DebugAttribute::Kind;
  struct Pending {
    const Entity *entity;
    DebugEntryId entry;
    bool isInlined = false;
  };
  /// Where a global variable is. Without a symbol, the expression may give its value.
  struct Storage {
    SymbolId symbol;
    const metadata::Expression *expression;
  };

  void addGlobal(const metadata::List *description, SymbolId symbol);
  void describeUnit(const Entity &unit);
  void describe(const Pending &pending);
  void describeType(const Entity &type);
  void describeDerived(const Entity &type);
  void describeMember(const Entity &member);
  void describeComposite(const Entity &type);
  void describeFunction(const Entity &function);
  void describeVariable(const Entity &variable);
  void describeOther(const Entity &entity);
  void addParameterTypes(const metadata::List *types);
  void addChildren(const metadata::List *children);
  DebugEntryId parentFor(const Entity *scope);

  /// The attributes that are added next are this entry's.
  void open(DebugEntryId entry);
  void add(const DebugAttribute &attribute);
  void addFlag(uint16_t name, bool isSet);
  void addNonzero(uint16_t name, uint64_t number);
  void addString(uint16_t name, llvm::StringRef text);
  void addReference(uint16_t name, const Entity *entity);
  void addFileAndLine(const Entity &declared);
  void addAccessibility(const Entity &member);
  void addExpression(uint16_t name, llvm::ArrayRef<uint64_t> operations);
  void addInteger(uint16_t name, const llvm::APInt &number, bool isUnsigned);
  void addConstant(uint16_t name, const metadata::Any *constant, const Entity *type);
  /// For a value that may be a number, a variable or an expression.
  void addDynamic(uint16_t name, const metadata::Any *value);

  llvm::LLVMContext &context_;
  ContextLock &lock_;
  DebugInfo &info_;
  DebugEntryId current_;
  std::vector<Pending> pending_;
  llvm::DenseMap<const Entity *, Storage> storage_;
  llvm::StringMap<uint32_t> paths_;
  llvm::DenseMap<const char *, uint32_t> strings_; ///< By the address of a metadata::Text's characters.
};

} // namespace pleat

// Translates debug metadata into DWARF entries. An entry gets its id when it is first named, and its
// attributes later, so that nothing recurses through types.
#pragma once

#include "read/metadata.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/StringMap.h>

namespace pleat {

class GlobalImporter;
class SourceModule;

/// Parameters go first, in their order. Subtracting 1 sends the others, whose position is 0, to the end.
inline uint32_t rankAmongLocals(const metadata::Entity *local) { return local->detail - 1U; }

class DebugEntries {
public:
  using Entity = metadata::Entity;

  /// Describes all that lies outside functions.
  DebugEntries(SourceModule &source, const GlobalImporter &globals, DebugInfo &info);

  /// What is named from now on goes into this unit, unless its scope says otherwise.
  void enterUnit(const Entity &unit) { unit_ = unit.number; }
  DebugEntryId entryOf(const Entity &entity);
  /// The entry of a function that has code, of its own or inlined. It also declares the function's variables.
  DebugEntryId entryOfDefinition(const Entity &function, bool isInlined);
  /// Call it for all of a function's variables and labels before asking for the entry of any.
  static void noteLocal(const Entity &local);
  uint32_t fileOf(const Entity *file) {
    return !file ? 1 : file->number != 0 && file->kind == Entity::Kind::File ? file->number : addFile(*file);
  }
  /// Gives their attributes to the entries that have been named so far.
  void describePending();
  void dropPending() { pending_.clear(); }

private:
  using Kind = DebugAttribute::Kind;
  struct Pending {
    const Entity *entity;
    DebugEntryId entry;
    uint32_t unit;
  };
  /// Where a global variable is. Without a symbol, the expression may give its value.
  struct Storage {
    SymbolId symbol;
    const metadata::Expression *expression;
  };

  DebugEntryId addEntry(const Entity &entity, DebugEntryId parent);
  uint32_t addFile(const Entity &file);
  void addGlobal(const metadata::List *description);
  void addMacros(const Entity &unit);
  /// Encodes a DIExpression's operations. Nothing if it has any that DWARF lacks.
  std::optional<Range> translate(llvm::ArrayRef<uint64_t> operations);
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
  DebugEntryId parentFor(const Entity *scope, bool isLocal);

  /// The attributes that are added next are this entry's.
  void open(DebugEntryId entry);
  void add(uint16_t name, Kind kind, uint32_t value = 0);
  void addDetail(uint16_t name, Kind kind, const DebugDetail &detail);
  void addNumber(uint16_t name, uint64_t number, bool isSigned = false);
  void addFlag(uint16_t name, bool isSet);
  void addNonzero(uint16_t name, uint64_t number);
  void addString(uint16_t name, const metadata::Text *text);
  void addReference(uint16_t name, const Entity *entity);
  void addFileAndLine(const Entity &declared);
  void addAccessibility(const Entity &member);
  void addExpression(uint16_t name, llvm::ArrayRef<uint64_t> operations);
  void addInteger(uint16_t name, const llvm::APInt &number, bool isUnsigned);
  void addConstant(uint16_t name, const metadata::Any *constant, const Entity *type);
  /// For a value that may be a number, a variable or an expression.
  void addDynamic(uint16_t name, const metadata::Any *value);

  DebugInfo &info_;
  DebugEntryId current_;
  uint32_t unit_ = 0;
  std::vector<Pending> pending_;
  llvm::DenseMap<const Entity *, Storage> storage_;
  llvm::StringMap<uint32_t> files_; ///< By path.
  /// Each unit has its own entry for a namespace. These are for all units but the first.
  llvm::DenseMap<std::pair<uint32_t, uint32_t>, DebugEntryId> namespaces_;
};

} // namespace pleat

// Translates LLVM's debug metadata into DWARF entries. An entry gets its id when it is first named, and its
// attributes later, so that nothing recurses through types.
#pragma once

#include "ir/debug_info.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/IR/DebugInfoMetadata.h>

namespace pleat {

class GlobalImporter;

class DebugEntries {
public:
  /// Describes all that lies outside functions. Several units become one.
  DebugEntries(const llvm::Module &source, const GlobalImporter &globals, DebugInfo &info);

  /// The one entry that references to the node lead to.
  DebugEntryId entryOf(const llvm::DINode &node);
  /// Another entry. A variable's first is the one that references lead to.
  DebugEntryId addEntry(const llvm::DINode &node, DebugEntryId parent);
  DebugEntryId addBlock(DebugEntryId parent);
  DebugEntryId addInlinedCall(const llvm::DISubprogram &callee, const llvm::DILocation &site,
                              DebugEntryId parent);
  uint32_t fileOf(const llvm::DIFile *file);
  /// Nothing if it has operations that DWARF lacks.
  std::optional<Range> translate(const llvm::DIExpression &expression);
  void describePending();

private:
  using Kind = DebugAttribute::Kind;
  struct Pending {
    const llvm::DINode *node;
    DebugEntryId entry;
    bool isInlined = false;
  };
  struct Storage {
    SymbolId symbol;
    const llvm::DIExpression *expression;
  };

  void describeUnit(const llvm::DICompileUnit &unit);
  void describe(const Pending &pending);
  void describeType(const llvm::DIType &type);
  void describeDerived(const llvm::DIDerivedType &type);
  void describeMember(const llvm::DIDerivedType &member);
  void describeComposite(const llvm::DICompositeType &type);
  void describeFunction(const llvm::DISubprogram &function);
  void describeVariable(const llvm::DIVariable &variable);
  void describeOther(const llvm::DINode &node);
  void addParameterTypes(llvm::DITypeRefArray types);
  void addChildren(const llvm::MDTuple *nodes);
  DebugEntryId parentFor(const llvm::DIScope *scope);

  /// The attributes that follow are this entry's.
  void open(DebugEntryId entry);
  void add(const DebugAttribute &attribute);
  void addFlag(uint16_t name, bool isSet);
  void addNonzero(uint16_t name, uint64_t number);
  void addString(uint16_t name, llvm::StringRef text);
  void addReference(uint16_t name, const llvm::DINode *node);
  void addPlace(const llvm::DIFile *file, unsigned line);
  void addAccess(llvm::DINode::DIFlags flags);
  void addExpression(uint16_t name, std::initializer_list<uint64_t> operations);
  void addInteger(uint16_t name, const llvm::APInt &number, bool isUnsigned);
  void addConstant(uint16_t name, const llvm::Constant *constant, const llvm::DIType *type);
  /// A number, a variable or an expression.
  void addDynamic(uint16_t name, const llvm::Metadata *value);

  llvm::LLVMContext &context_;
  DebugInfo &info_;
  DebugEntryId current_;
  std::vector<Pending> pending_;
  llvm::DenseMap<const llvm::DINode *, DebugEntryId> entries_, inlined_;
  llvm::DenseMap<const llvm::DIGlobalVariable *, Storage> storage_;
  llvm::DenseMap<const llvm::DIFile *, uint32_t> files_;
  llvm::StringMap<uint32_t> paths_;
  llvm::DenseMap<const char *, uint32_t> strings_; ///< LLVM keeps each string once.
};

} // namespace pleat

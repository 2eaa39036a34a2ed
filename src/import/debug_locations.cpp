#include "import/debug_locations.h"

#include "import/debug_entries.h"
#include "read/body_checker.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

#include <algorithm>

namespace pleat {
namespace {

using llvm::DILocalScope;
using llvm::DILocalVariable;
using llvm::DILocation;

/// LLVM's accessors cast without a test, and its reader takes any node for any other.
template <class Node>
const Node *expect(const llvm::Metadata *metadata) {
  if (!llvm::isa_and_present<Node>(metadata))
    rejectInvalid("debug information has a scope or a variable of the wrong kind");
  return llvm::cast<Node>(metadata);
}

class LocationImporter final : public DebugImporter {
public:
  LocationImporter(const llvm::Module &source, const GlobalImporter &globals, DebugInfo &info)
      : entries_(source, globals, info) {}

  void start(Body &body, Function &function) override {
    const llvm::Function &source = *body.function;
    if (!source.hasMetadata(llvm::LLVMContext::MD_dbg))
      return;
    subprogram_ = expect<llvm::DISubprogram>(source.getMetadata(llvm::LLVMContext::MD_dbg));
    if (expect<llvm::DICompileUnit>(subprogram_->getRawUnit())->getEmissionKind() ==
        llvm::DICompileUnit::NoDebug)
      return;
    function_ = &function;
    function.debugInfo = std::make_shared<FunctionDebugInfo>();
    info_ = function.debugInfo.get();
    const unsigned line =
        subprogram_->getScopeLine() != 0 ? subprogram_->getScopeLine() : subprogram_->getLine();
    info_->locations = {{}, {entries_.fileOf(subprogram_->getFile()), line}};
    info_->scopes = {{.entry = entries_.entryOf(*subprogram_), .isNeeded = true}};
    locations_.clear();
    scopes_.clear();
    variables_.clear();
    for (const llvm::DINode *node : subprogram_->getRetainedNodes()) {
      if (const auto *variable = llvm::dyn_cast<DILocalVariable>(node))
        variables_[{variable, nullptr}] = nullptr;
      else if (llvm::isa<llvm::DIImportedEntity>(node))
        entries_.entryOf(*node);
    }
    for (Item *item : body.code)
      if (const DILocation *location = item->as<llvm::Instruction>()->getDebugLoc().get();
          location && location->getLine() != 0)
        item->location = locations_.try_emplace(location, locations_.size() + 2).first->second;
    info_->locations.resize(locations_.size() + 2);
  }

  void visit(const Item &item) {
    const llvm::Instruction &instruction = *item.as<llvm::Instruction>();
    for (const llvm::DbgVariableRecord &record : llvm::filterDbgVars(instruction.getDbgRecordRange()))
      noteVariable(record);
    if (item.location == 0 || info_->locations[item.location].line != 0)
      return;
    const DILocation *location = instruction.getDebugLoc().get();
    const uint32_t scope = scopeOf(location->getRawScope(), location->getRawInlinedAt());
    info_->locations[item.location] = {entries_.fileOf(location->getFile()), location->getLine(),
                                       location->getColumn(), scope};
  }

  void finish(Body &body, llvm::ArrayRef<uint32_t> blocks) override {
    for (const uint32_t block : blocks)
      for (const Item *item : body.codeOf(block))
        visit(*item);
    const auto valueOf = [&](const llvm::Value &value) {
      return value.getType()->isPointerTy() ? Value(body.itemOf(value).word) : Value();
    };
    // Parameters go first, in their order.
    std::vector<std::pair<unsigned, size_t>> order;
    for (const auto &variable : variables_)
      order.emplace_back(variable.first.first->getArg() - 1U, order.size());
    std::ranges::sort(order);
    for (const auto &[argument, position] : order) {
      const auto &[instance, record] = variables_.getArrayRef()[position];
      const uint32_t scope = scopeOf(instance.first->getRawScope(), instance.second);
      info_->scopes[scope].isNeeded = true;
      const DebugEntryId entry = entries_.addEntry(*instance.first, info_->scopes[scope].entry);
      if (record)
        place(entry, *record, valueOf);
    }
    entries_.describePending();
  }

private:
  using ScopeKey = std::pair<const DILocalScope *, const DILocation *>;

  /// Of an inlined call, only the variables in memory are kept.
  void noteVariable(const llvm::DbgVariableRecord &record) {
    expect<DILocalVariable>(record.getRawVariable());
    expect<llvm::DIExpression>(record.getRawExpression());
    const DILocation *call = record.getDebugLoc() ? record.getDebugLoc()->getInlinedAt() : nullptr;
    const bool isInMemory = (record.isDbgDeclare() || record.isDbgAssign()) &&
                            !record.getExpression()->isFragment() &&
                            llvm::isa_and_present<llvm::AllocaInst, llvm::Argument>(record.getAddress());
    if (isInMemory)
      variables_[{record.getVariable(), call}] = &record;
    else if (!call)
      variables_.try_emplace({record.getVariable(), nullptr}, nullptr);
  }

  void place(DebugEntryId entry, const llvm::DbgVariableRecord &record,
             llvm::function_ref<Value(const llvm::Value &)> valueOf) {
    const std::optional<Range> operations =
        entries_.translate(record.isDbgAssign() ? *record.getAddressExpression() : *record.getExpression());
    const Value address = valueOf(*record.getAddress());
    if (!operations || !address)
      return;
    if (const Node &node = (*function_)[address]; node.op == Op::StackAddress)
      info_->variables.push_back({entry, StackObjectId(node.index()), {}, node.offset(), *operations});
    else if (node.op == Op::Parameter)
      info_->variables.push_back({entry, {}, address, 0, *operations});
  }

  static ScopeKey keyOf(const llvm::Metadata *scope, const llvm::Metadata *call) {
    constexpr unsigned maxFiles = 4096;
    for (unsigned files = 0; const auto *file = llvm::dyn_cast_if_present<llvm::DILexicalBlockFile>(scope);
         ++files)
      scope = files < maxFiles ? file->getRawScope() : nullptr;
    return {expect<DILocalScope>(scope), call ? expect<DILocation>(call) : nullptr};
  }

  uint32_t scopeOf(const llvm::Metadata *innermost, const llvm::Metadata *call) {
    constexpr uint32_t beingFound = ~0U;
    llvm::SmallVector<ScopeKey, 8> missing;
    uint32_t scope = 0;
    for (ScopeKey key = keyOf(innermost, call);;) {
      const auto *block = llvm::dyn_cast<llvm::DILexicalBlock>(key.first);
      if (!block && !key.second) {
        if (key.first != subprogram_)
          rejectInvalid("a debug location or a variable is in the scope of another function");
        break;
      }
      if (const auto [known, isNew] = scopes_.try_emplace(key, beingFound); !isNew) {
        scope = known->second;
        if (scope == beingFound)
          rejectInvalid("a debug scope lies within itself");
        break;
      }
      missing.push_back(key);
      key = block ? keyOf(block->getRawScope(), key.second)
                  : keyOf(key.second->getRawScope(), key.second->getRawInlinedAt());
    }
    for (const ScopeKey &key : llvm::reverse(missing)) {
      const FunctionDebugInfo::Scope parent = info_->scopes[scope];
      const auto *callee = llvm::dyn_cast<llvm::DISubprogram>(key.first);
      info_->scopes.push_back({callee ? entries_.addInlinedCall(*callee, *key.second, parent.entry)
                                      : entries_.addBlock(parent.entry),
                               scope, parent.depth + 1, callee != nullptr});
      scopes_[key] = scope = info_->scopes.size() - 1;
    }
    return scope;
  }

  DebugEntries entries_;
  const llvm::DISubprogram *subprogram_ = nullptr;
  const Function *function_ = nullptr;
  FunctionDebugInfo *info_ = nullptr;
  llvm::DenseMap<const DILocation *, uint32_t> locations_;
  llvm::DenseMap<ScopeKey, uint32_t> scopes_;
  /// For each variable and inlined call, the record that gives its address, if any.
  llvm::MapVector<std::pair<const DILocalVariable *, const DILocation *>, const llvm::DbgVariableRecord *>
      variables_;
};

} // namespace

std::unique_ptr<DebugImporter> DebugImporter::create(const llvm::Module &source,
                                                     const GlobalImporter &globals, Module &module) {
  if (source.debug_compile_units().empty() ||
      llvm::getDebugMetadataVersionFromModule(source) != llvm::DEBUG_METADATA_VERSION)
    return nullptr;
  module.debugInfo = std::make_shared<DebugInfo>();
  return std::make_unique<LocationImporter>(source, globals, *module.debugInfo);
}

} // namespace pleat

#include "import/debug_locations.h"

#include "import/debug_entries.h"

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

class LocationImporter final : public DebugImporter {
public:
  LocationImporter(const llvm::Module &source, const GlobalImporter &globals, DebugInfo &info)
      : entries_(source, globals, info) {}

  void start(const llvm::Function &source, Function &function) override {
    subprogram_ = source.getSubprogram();
    if (!subprogram_ || !subprogram_->getUnit() ||
        subprogram_->getUnit()->getEmissionKind() == llvm::DICompileUnit::NoDebug)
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
  }

  uint32_t visit(const llvm::Instruction &instruction) override {
    for (const llvm::DbgVariableRecord &record : llvm::filterDbgVars(instruction.getDbgRecordRange()))
      noteVariable(record);
    const DILocation *location = instruction.getDebugLoc().get();
    if (!location || location->getLine() == 0)
      return 0;
    const auto [known, isNew] = locations_.try_emplace(location, info_->locations.size());
    if (isNew)
      info_->locations.push_back({entries_.fileOf(location->getFile()), location->getLine(),
                                  location->getColumn(),
                                  scopeOf(location->getScope(), location->getInlinedAt())});
    return known->second;
  }

  void finish(llvm::function_ref<Value(const llvm::Value &)> valueOf) override {
    // Parameters go first, in their order.
    std::vector<std::pair<unsigned, size_t>> order;
    for (const auto &variable : variables_)
      order.emplace_back(variable.first.first->getArg() - 1U, order.size());
    std::ranges::sort(order);
    for (const auto &[argument, position] : order) {
      const auto &[instance, record] = variables_.getArrayRef()[position];
      const uint32_t scope = scopeOf(instance.first->getScope(), instance.second);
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

  uint32_t scopeOf(const DILocalScope *innermost, const DILocation *call) {
    llvm::SmallVector<ScopeKey, 8> missing;
    uint32_t scope = 0;
    for (ScopeKey key{innermost, call};;) {
      key.first = key.first->getNonLexicalBlockFileScope();
      const auto *block = llvm::dyn_cast<llvm::DILexicalBlock>(key.first);
      if (!block && !key.second)
        break;
      if (const auto [known, isNew] = scopes_.try_emplace(key, 0); !isNew) {
        scope = known->second;
        break;
      }
      missing.push_back(key);
      key = block ? ScopeKey(block->getScope(), key.second)
                  : ScopeKey(key.second->getScope(), key.second->getInlinedAt());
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

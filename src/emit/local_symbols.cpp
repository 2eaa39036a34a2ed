#include "emit/local_symbols.h"

#include <llvm/ADT/DenseSet.h>

#include <algorithm>

namespace pleat {

SymbolId LocalSymbols::copy(LocalSymbol local, const Function &function, FunctionCode &code) {
  if (local.kind == LocalSymbol::Kind::Constant) {
    const auto bytes = local.contents.of(function.data);
    local.contents.first = static_cast<uint32_t>(code.constants.size());
    code.constants.insert(code.constants.end(), bytes.begin(), bytes.end());
  } else if (local.kind == LocalSymbol::Kind::JumpTable) {
    const auto edges = local.contents.of(function.jumpTableEdges);
    local.contents.first = static_cast<uint32_t>(code.jumpTargets.size());
    for (const EdgeId edge : edges)
      code.jumpTargets.push_back(function[edge].to.index);
  }
  code.localSymbols.push_back(local);
  return SymbolId::local(code.localSymbols.size() - 1);
}

std::vector<SymbolId> labelsWithoutCode(const Function &function) {
  std::vector<SymbolId> labels;
  if (std::ranges::none_of(function.blocks, [](const Block &block) { return bool(block.label); }))
    return labels;
  llvm::DenseSet<uint64_t> seen;
  for (const BlockId block : function.order)
    seen.insert(function[block].label.raw);
  for (const Block &block : function.blocks)
    if (block.label && seen.insert(block.label.raw).second)
      labels.push_back(block.label);
  return labels;
}

} // namespace pleat

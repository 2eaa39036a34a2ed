#include "optimize/references.h"

#include "optimize/editing.h"

#include <llvm/ADT/StringMap.h>

namespace pleat::optimize {

std::vector<SymbolUse> referencesOf(const Function &function) {
  llvm::SmallVector<SymbolUse, 32> references;
  const auto add = [&](SymbolId symbol, bool isCall = false) {
    if (symbol && !symbol.isLocal())
      references.push_back({symbol, isCall});
  };
  const auto addAll = [&](std::span<const Value> values, bool startsWithCallee) {
    for (const Value &value : values)
      if (const Node &node = function[value]; node.op == Op::Symbol)
        add(node.symbol(), startsWithCallee && &value == values.data() && node.offset() == 0);
  };
  for (const BlockId block : function.order) {
    for (const Value node : instructionsOf(function, block))
      addAll(function.operands(node), function[node].op == Op::Call);
    for (const EdgeId edge : function.successors(block))
      addAll(function.arguments(edge), false);
  }
  for (const LocalSymbol &local : function.localSymbols)
    if (local.kind == LocalSymbol::Kind::Label)
      add(SymbolId::global(local.contents.first));
  for (const LandingClauses &pad : function.source->pads)
    for (const LandingClauses::Clause &clause : pad.clauses)
      for (const SymbolId type : clause.types)
        add(type);
  add(function.source->personality);
  add(function.placement.associated.value_or(SymbolId()));
  return {references.begin(), references.end()};
}

Reachability::Reachability(const Program &program)
    : program_(program), isRoot_(program.module.symbols.size()), nextInGroup_(isRoot_.size()) {
  const Module &module = program.module;
  for (const auto *list : {&module.constructors, &module.destructors})
    for (const Initializer &initializer : *list)
      isRoot_[initializer.function.index()] = true;
  // Most groups have one member, after which they are named.
  llvm::StringMap<SymbolId> groups;
  for (const bool isNamesake : {false, true})
    for (size_t index = 0; index < isRoot_.size(); ++index) {
      const Symbol &symbol = module.symbols[index];
      if (symbol.isDefined && !symbol.isDiscardable && symbol.kind != Symbol::Kind::Label)
        isRoot_[index] = true;
      if (!symbol.group || (symbol.group.name == symbol.name) != isNamesake ||
          (isNamesake && !groups.contains(symbol.name)))
        continue;
      const SymbolId own = SymbolId::global(index),
                     first = groups.try_emplace(symbol.group.name, own).first->second;
      nextInGroup_[index] = own;
      std::swap(nextInGroup_[index], nextInGroup_[first.index()]);
    }
}

void Reachability::forEachReferenceOfData(SymbolId symbol, llvm::function_ref<void(SymbolId)> visit) const {
  const auto visitIfAny = [&](SymbolId other) { other ? visit(other) : void(); };
  visitIfAny(program_.symbol(symbol).aliasee);
  if (const uint32_t index = program_[symbol].variable; index != SymbolFacts::none) {
    const Variable &variable = program_.module.variables[index];
    for (const DataReference &reference : variable.references) {
      visitIfAny(reference.symbol);
      visitIfAny(reference.base);
    }
    visitIfAny(variable.placement.associated.value_or(SymbolId()));
  }
}

std::vector<bool> Reachability::walk(llvm::function_ref<std::span<const SymbolUse>(SymbolId)> visit) const {
  std::vector<bool> isReached = isRoot_;
  std::vector<SymbolId> pending;
  const auto reach = [&](SymbolId symbol) {
    if (symbol && !isReached[symbol.index()]) {
      isReached[symbol.index()] = true;
      pending.push_back(symbol);
    }
  };
  for (size_t index = 0; index < isRoot_.size(); ++index) {
    if (isRoot_[index])
      pending.push_back(SymbolId::global(index));
    while (!pending.empty()) {
      const SymbolId symbol = pending.back();
      pending.pop_back();
      reach(nextInGroup_[symbol.index()]);
      forEachReferenceOfData(symbol, reach);
      if (program_[symbol].definition != SymbolFacts::none)
        for (const SymbolUse &reference : visit(symbol))
          reach(reference.symbol);
    }
  }
  return isReached;
}

} // namespace pleat::optimize

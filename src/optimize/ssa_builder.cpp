#include "optimize/ssa_builder.h"

namespace pleat::optimize {

void SsaBuilder::start() {
  variables_.clear();
  links_.clear();
  blocks_.clear();
  merges_.clear();
  arguments_.clear();
}

/// Most variables have one definition, which dominates all their uses.
bool SsaBuilder::resolveDirectly(uint32_t definitions, uint32_t uses) {
  if (definitions != none) {
    bool isDirect = links_[definitions].next == none;
    const BlockId home = links_[definitions].block;
    for (uint32_t use = uses; isDirect && use != none; use = links_[use].next)
      isDirect = links_[use].block != home && flow_.dominates(home, links_[use].block);
    if (!isDirect)
      return false;
  }
  const Value value =
      definitions != none ? links_[definitions].value : function_.undefined(variables_[current_].type);
  forEach(uses, [&](BlockId, Value standIn) { function_.replace(standIn, value); });
  return true;
}

void SsaBuilder::findFrontiers(int64_t &budget) {
  blocks_.assign(function_.blocks.size(), {});
  for (const BlockId join : function_.order) {
    if (flow_.predecessors(join).size() < 2)
      continue;
    for (const ControlFlow::Predecessor &from : flow_.predecessors(join))
      for (BlockId block = from.block; block != flow_.dominator(join) && --budget > 0;
           block = flow_.dominator(block)) {
        uint32_t &frontier = blocks_[block].frontier;
        if (frontier != none && links_[frontier].block == join)
          break;
        push(frontier, join, {});
      }
  }
  hasAllFrontiers_ = budget > 0;
}

/// False if the budget is spent.
bool SsaBuilder::findSites(int64_t &budget) {
  sites_.clear();
  const auto siteAt = [&](BlockId block) -> Site & {
    if (BlockFacts &facts = blocks_[block]; std::exchange(facts.owner, current_) != current_) {
      facts.site = sites_.size();
      sites_.push_back({flow_.treeNumber(block), block});
    }
    return sites_[blocks_[block].site];
  };
  forEach(variables_[current_].definitions,
          [&](BlockId block, Value value) { siteAt(block).definition = value; });
  for (size_t index = 0; index < sites_.size() && budget > 0; ++index)
    forEach(blocks_[sites_[index].block].frontier, [&](BlockId join, Value) {
      budget -= std::exchange(siteAt(join).merges, true) ? 1 : 1 + flow_.predecessors(join).size() / 8;
    });
  if (budget <= 0 || !hasAllFrontiers_)
    return false;

  std::ranges::sort(sites_, {}, &Site::treeNumber);
  for (uint32_t index = 0; index < sites_.size(); ++index) {
    Site &site = sites_[index];
    blocks_[site.block].site = index;
    for (site.above = index - 1;
         site.above != none && !flow_.dominates(sites_[site.above].block, site.block);)
      site.above = sites_[site.above].above;
  }
  return true;
}

Value SsaBuilder::parameterOf(Site &site, bool mayMerge) {
  if (site.parameter)
    return site.parameter;
  if (!mayMerge)
    return function_.undefined(variables_[current_].type);
  site.parameter = createParameter(function_, variables_[current_].type, site.block);
  merges_.push_back({site.block, current_, site.parameter});
  return site.parameter;
}

Value SsaBuilder::valueAtEnd(BlockId block, bool mayMerge) {
  uint32_t index = !block ? none
                   : blocks_[block].owner == current_
                       ? blocks_[block].site
                       : std::ranges::upper_bound(sites_, flow_.treeNumber(block), {}, &Site::treeNumber) -
                             sites_.begin() - 1;
  while (index != none && !flow_.dominates(sites_[index].block, block))
    index = sites_[index].above;
  return index == none              ? function_.undefined(variables_[current_].type)
         : sites_[index].definition ? sites_[index].definition
                                    : parameterOf(sites_[index], mayMerge);
}

Value SsaBuilder::valueAtStart(BlockId block, bool mayMerge) {
  const BlockFacts &facts = blocks_[block];
  return facts.owner == current_ && sites_[facts.site].merges ? parameterOf(sites_[facts.site], mayMerge)
                                                              : valueAtEnd(flow_.dominator(block), mayMerge);
}

void SsaBuilder::resolveUses() {
  size_t filled = merges_.size();
  forEach(variables_[current_].uses,
          [&](BlockId block, Value standIn) { function_.replace(standIn, valueAtStart(block, true)); });
  for (; filled < merges_.size(); ++filled) {
    merges_[filled].firstArgument = arguments_.size();
    for (const ControlFlow::Predecessor &from : flow_.predecessors(merges_[filled].block))
      arguments_.push_back(valueAtEnd(from.block, true));
  }
}

void SsaBuilder::resolveObservers(bool hasSites) {
  forEach(variables_[current_].observers, [&](BlockId block, Value standIn) {
    function_.replace(standIn,
                      hasSites ? valueAtStart(block, false) : function_.undefined(variables_[current_].type));
  });
}

void SsaBuilder::putInMemory(Type pointer) {
  constexpr uint64_t maxAlignment = 16;
  const Type type = variables_[current_].type;
  const uint64_t alignment = std::min<uint64_t>(std::bit_ceil(type.bytes()), maxAlignment);
  const Value slot = createStackObject(function_, type.bytes(), alignment, pointer);
  forEach(variables_[current_].uses, [&](BlockId block, Value standIn) {
    const Value load = function_.create(Op::Load, type, {slot}, 0, std::countr_zero(alignment));
    insertions_.atStart(block, load);
    function_.replace(standIn, load);
  });
  forEach(variables_[current_].definitions, [&](BlockId block, Value value) {
    insertions_.atEnd(block,
                      function_.create(Op::Store, Type(), {value, slot}, 0, std::countr_zero(alignment)));
  });
}

void SsaBuilder::addParameters() {
  std::ranges::sort(merges_, {}, [](const Merge &merge) { return std::pair(merge.block, merge.variable); });
  Values added;
  for (std::span<const Merge> rest = merges_; !rest.empty();) {
    const BlockId block = rest.front().block;
    const auto own = rest.first(std::ranges::upper_bound(rest, block, {}, &Merge::block) - rest.begin());
    const auto extendBy = [&](Range &list, auto valueOf) {
      added.assign(llvm::map_iterator(own.begin(), valueOf), llvm::map_iterator(own.end(), valueOf));
      extend(function_, list, added);
    };
    extendBy(function_[block].parameters, [](const Merge &merge) { return merge.parameter; });
    for (uint32_t position = 0; const ControlFlow::Predecessor &from : flow_.predecessors(block)) {
      extendBy(function_[from.edge].arguments,
               [&](const Merge &merge) { return arguments_[merge.firstArgument + position]; });
      ++position;
    }
    rest = rest.subspan(own.size());
  }
}

void SsaBuilder::finish(Type pointer) {
  constexpr int64_t baseBudget = 1 << 18, budgetPerBlock = 256;
  // Observers have a budget of their own, so that they change no code.
  int64_t budget = baseBudget + budgetPerBlock * static_cast<int64_t>(function_.order.size());
  int64_t frontierBudget = budget, observersBudget = budget;
  for (current_ = VariableId(0); current_.index < variables_.size(); ++current_.index) {
    const Variable variable = variables_[current_];
    const bool isResolved = variable.uses == none || resolveDirectly(variable.definitions, variable.uses);
    if (isResolved &&
        (variable.observers == none || resolveDirectly(variable.definitions, variable.observers)))
      continue;
    if (blocks_.empty())
      findFrontiers(frontierBudget);
    const bool hasSites = findSites(isResolved ? observersBudget : budget);
    if (!isResolved)
      hasSites ? resolveUses() : putInMemory(pointer);
    resolveObservers(hasSites);
  }
  addParameters();
  insertions_.commit(function_);
}

} // namespace pleat::optimize

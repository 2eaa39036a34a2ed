// Builds SSA form for variables that have several definitions. Promotion uses it for stack slots, and the
// steps that copy blocks for the values in them.
//
//   b1: define x = 1     b2: define x = 2           b1: jump b3(1)     b2: jump b3(2)
//   b3: use x                                ->     b3(%x):
//
// Merges are possible on the iterated dominance frontier of a variable's definitions. One becomes a parameter
// only when a use reaches it, so there are no dead ones, and no liveness is computed. Once a budget in
// proportion to the function's size is spent, the remaining variables go through the stack instead.
#pragma once

#include "ir/control_flow.h"
#include "optimize/editing.h"

namespace pleat::optimize {

class SsaBuilder {
public:
  using VariableId = Id<struct SsaVariableTag>;
  struct Merge {
    BlockId block;
    VariableId variable;
    Value parameter;
    uint32_t firstArgument = 0; ///< In arguments_, with one for each predecessor.
  };

  SsaBuilder(Function &function, const ControlFlow &flow) : function_(function), flow_(flow) {}

  /// The control flow must stay as it is until `finish`.
  void start();
  VariableId add(Type type) { return variables_.append({type}); }
  /// A variable's definitions in one block must come together, and the last one counts.
  void define(VariableId variable, BlockId block, Value value) {
    uint32_t &last = variables_[variable].definitions;
    if (last != none && links_[last].block == block)
      links_[last].value = value;
    else
      push(last, block, value);
  }
  /// The variable's latest definition, if that is in the block.
  Value definitionIn(VariableId variable, BlockId block) const {
    const uint32_t last = variables_[variable].definitions;
    return last != none && links_[last].block == block ? links_[last].value : Value();
  }
  /// `standIn` will be replaced by what the variable holds at the start of the block.
  void use(VariableId variable, BlockId block, Value standIn) {
    push(variables_[variable].uses, block, standIn);
  }
  /// The same, but it becomes undefined where it would need a parameter that nothing else needs.
  void observe(VariableId variable, BlockId block, Value standIn) {
    push(variables_[variable].observers, block, standIn);
  }
  void finish(Type pointer);

  /// The parameters that `finish` has added.
  std::span<const Merge> merges() const { return merges_; }

private:
  static constexpr uint32_t none = ~0U;
  struct Link {
    BlockId block;
    Value value;
    uint32_t next;
  };
  struct Variable {
    Type type;
    uint32_t definitions = none, uses = none, observers = none; ///< Lists in links_.
  };
  /// A block that defines the variable at hand, or may merge it, or both.
  struct Site {
    uint32_t treeNumber;
    BlockId block;
    Value definition;
    bool merges = false;
    Value parameter = {};
    uint32_t above = none; ///< The nearest site that dominates it.
  };
  struct BlockFacts {
    uint32_t frontier = none; ///< A list in links_.
    VariableId owner;         ///< `site` is of this variable.
    uint32_t site = 0;
  };

  void push(uint32_t &list, BlockId block, Value value) {
    appendInPlace(links_, {block, value, list});
    list = links_.size() - 1;
  }
  void forEach(uint32_t list, auto visit) const {
    for (; list != none; list = links_[list].next)
      visit(links_[list].block, links_[list].value);
  }
  bool resolveDirectly(uint32_t definitions, uint32_t uses);
  void findFrontiers(int64_t &budget);
  bool findSites(int64_t &budget);
  Value valueAtStart(BlockId block, bool mayMerge);
  Value valueAtEnd(BlockId block, bool mayMerge);
  Value parameterOf(Site &site, bool mayMerge);
  void resolveUses();
  void resolveObservers(bool hasSites);
  void putInMemory(Type pointer);
  void addParameters();

  Function &function_;
  const ControlFlow &flow_;
  IdVector<VariableId, Variable> variables_;
  std::vector<Link> links_;
  IdVector<BlockId, BlockFacts> blocks_; ///< Empty until some variable needs the frontiers.
  bool hasAllFrontiers_ = false;
  VariableId current_;
  std::vector<Site> sites_;
  std::vector<Merge> merges_;
  std::vector<Value> arguments_;
  Insertions insertions_;
};

} // namespace pleat::optimize

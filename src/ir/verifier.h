// What the verifiers of all phases share: how a fault is reported, and the checks of blocks, edges, symbols
// and SSA form.
#pragma once

#include "ir/control_flow.h"
#include "ir/verify.h"

namespace pleat {

class Verifier {
public:
  Verifier(const Function &function, const Module &module) : function_(function), module_(module) {}
  virtual ~Verifier() = default;

  /// Throws InvalidCode, for the block and the instruction that are being visited.
  void require(bool holds, std::string_view fault) const;
  void forEachBlock(auto visit) {
    for (const BlockId block : function_.order) {
      block_ = block;
      node_ = {};
      step_ = 0;
      visit();
    }
  }
  /// Those of the block that is being visited. Afterwards the last one stays current, for checks of the
  /// edges.
  void forEachInstruction(auto visit) {
    for (const Value node : function_.code(block_)) {
      node_ = exists(node) ? node : Value();
      ++step_;
      require(exists(node), "an instruction is missing");
      visit(function_[node]);
    }
  }

protected:
  virtual std::string_view nameOf(Op op) const { return isGeneric(op) ? infoOf(op).spelling : "a form"; }

  bool exists(Value value) const { return value.isNode() && value.index < function_.nodes.size(); }
  bool is(Value value, Op op) const { return exists(value) && function_[value].op == op; }
  bool isInUse(BlockId block) const { return block.index < positions_.size() && positions_[block] != absent; }
  std::span<const Edge> edges() const { return function_[block_].successors.of(function_.edges); }

  /// The function's order, edges, labels and tables. This comes first: the other checks rely on it.
  void checkStructure();
  void checkSymbol(SymbolId symbol) const;
  void checkBlockless(const Node &node) const;

  // SSA form is checked in two walks: the first notes the definitions, and the second checks the uses.
  /// The current instruction defines the value, or else the current block does, as a parameter.
  void define(Value value);
  /// Between the two walks. Every block must end with a terminator by then.
  void analyzeFlow();
  void checkBlockPosition() const;
  void checkDominance(Value used) const;
  bool isDominatedBy(BlockId block) const;

  const Function &function_;
  const Module &module_;
  BlockId block_; ///< These three say what is being visited.
  Value node_;
  uint32_t step_ = 0; ///< Instructions count from 1 in each block.

private:
  static constexpr uint32_t absent = ~0U;
  struct Definition {
    BlockId block;
    uint32_t step = 0;
  };

  void checkEdges() const;
  void checkLabels();
  void checkTables() const;

  IdVector<BlockId, uint32_t> positions_;
  IdVector<Value, Definition> definitions_;
  std::vector<bool> isReachable_;
  ControlFlow flow_;
};

/// Checks the SourceFacts of imported code against the function that has them.
void verifySourceFacts(const Function &function, const Module &module);

} // namespace pleat

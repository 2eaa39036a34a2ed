#include "ir/verifier.h"

#include <llvm/ADT/DenseSet.h>

#include <cmath>

namespace pleat {

void Verifier::require(bool holds, std::string_view fault) const {
  if (holds)
    return;
  std::string place = block_ ? " in b" + std::to_string(block_.index) : "";
  if (node_)
    place += ", instruction " + std::to_string(step_) + " (" + std::string(nameOf(function_[node_].op)) + ")";
  throw InvalidCode("invalid code" + place + ": " + std::string(fault), block_, node_);
}

void Verifier::checkStructure() {
  require(!function_.order.empty(), "the function has no blocks");
  positions_.assign(function_.blocks.size(), absent);
  definitions_.assign(function_.nodes.size(), {});
  uint32_t position = 0;
  forEachBlock([&] {
    require(block_.index < positions_.size() && !isInUse(block_), "the block is repeated or unknown");
    positions_[block_] = position++;
  });
  forEachBlock([&] { checkEdges(); });
  checkLabels();
  block_ = {};
  checkTables();
  block_ = function_.order.front();
  require(function_[block_].parameters.empty(), "the entry has parameters");
}

void Verifier::checkEdges() const {
  constexpr float tolerance = 0.01F;
  double total = 0;
  for (const Edge &edge : edges()) {
    require(isInUse(edge.to) && positions_[edge.to] != 0,
            "an edge leads to the entry, or to a block that is not in use");
    require(edge.probability >= 0, "a probability is negative or not a number");
    total += edge.probability;
  }
  require(edges().empty() || std::abs(total - 1) < tolerance, "the probabilities do not add up to 1");
}

void Verifier::checkLabels() {
  llvm::DenseSet<uint64_t> seen;
  for (size_t index = 0; index < function_.blocks.size(); ++index) {
    block_ = BlockId(index);
    const SymbolId label = function_[block_].label;
    if (!label)
      continue;
    checkSymbol(label);
    require(label.isLocal() ? function_.localSymbols[label.index()].kind == LocalSymbol::Kind::Label
                            : module_.symbols[label.index()].kind == Symbol::Kind::Label,
            "the block's label is another kind of symbol");
    require(!isInUse(block_) || seen.insert(label.raw).second, "another block has the same label");
  }
}

void Verifier::checkTables() const {
  const ExceptionTables &tables = function_.exceptions;
  require(!tables.personality || !tables.personality.isLocal(), "the personality must be a global symbol");
  for (const SymbolId type : tables.types)
    require(!type || !type.isLocal(), "the type of an exception must be a global symbol");
  for (const Landing &landing : function_.landings)
    require(!landing.pad || (isInUse(landing.pad) && function_.phase == Phase::LaidOut),
            "a block's landing pad is not in use, or the code is not laid out yet");
  const std::optional<SymbolId> &associated = function_.placement.associated;
  require(!associated || !*associated || !associated->isLocal(), "a section goes with a global symbol");
}

void Verifier::checkSymbol(SymbolId symbol) const {
  require(symbol.index() < (symbol.isLocal() ? function_.localSymbols.size() : module_.symbols.size()),
          "there is no such symbol");
}

void Verifier::checkBlockless(const Node &node) const {
  if (node.op == Op::Constant && node.type.elementBits() < 64) {
    const int64_t above = node.immediate >> (node.type.elementBits() - 1);
    require(above == 0 || above == -1, "a constant is not sign-extended");
  } else if (node.op == Op::Data) {
    require(node.index() + size_t{node.type.bytes()} <= function_.data.size(), "a constant lacks its data");
  } else if (node.op == Op::StackAddress) {
    require(node.index() < function_.stackObjects.size(), "there is no such stack object");
  } else if (node.op == Op::Symbol || node.op == Op::Reference) {
    checkSymbol(node.symbol());
  }
}

void Verifier::define(Value value) {
  require(exists(value) && !definitions_[value].block, "a value is missing, or defined twice");
  definitions_[value] = {block_, step_};
}

void Verifier::analyzeFlow() {
  Function copy = function_; // The analysis sorts the blocks and refines probabilities.
  flow_.update(copy);
  isReachable_.assign(function_.blocks.size(), false);
  for (const BlockId block : copy.order)
    isReachable_[block.index] = true;
}

void Verifier::checkBlockPosition() const {
  if (!isReachable_[block_.index] || positions_[block_] == 0)
    return;
  require(positions_[flow_.dominator(block_)] < positions_[block_], "the block comes before its dominator");
  require(!function_[block_].label || flow_.predecessors(block_).size() == 1,
          "a block with a label has several predecessors");
}

bool Verifier::isDominatedBy(BlockId block) const {
  return !isReachable_[block_.index] ||
         (isInUse(block) && isReachable_[block.index] && flow_.dominates(block, block_));
}

void Verifier::checkDominance(Value used) const {
  const Definition &definition = definitions_[used];
  require(static_cast<bool>(definition.block), "an operand is in no block");
  require(definition.block == block_ ? definition.step < step_ : isDominatedBy(definition.block),
          "an operand's definition does not dominate it");
}

} // namespace pleat

// Reorders long runs of vector code so that fewer values are live at once. The legalizer writes each
// operation for all the pieces of a long vector in turn, but it takes fewer registers to finish one piece
// before the next:
//
//   %a0 = load %p0                 %a0 = load %p0
//   %a1 = load %p1          ->     %b0 = mul %a0, %k
//   %b0 = mul %a0, %k              %a1 = load %p1
//   %b1 = mul %a1, %k              %b1 = mul %a1, %k
//
// A "run" lies between two instructions with side effects, so any order that keeps operands before their
// users is correct. The new order is used only if it is estimated to spill less.
#include "ir/block_editor.h"
#include "ir/effects.h"
#include "prepare/passes.h"
#include "prepare/use_counts.h"
#include "target/machine.h"

#include <llvm/ADT/STLExtras.h>

namespace pleat {
namespace {

/// A shorter run cannot have many values live.
constexpr unsigned fewestVectors = 24;
/// Longer runs are cut, so that the tables stay in the caches.
constexpr uint32_t longestRun = 1 << 14;
/// This many registers are assumed to be taken by constants, and by the steps within rules.
constexpr int spareRegisters = 6;

class VectorOrdering final : public Pass {
public:
  using Pass::Pass;

  void run() override {
    isCounted_ = false;
    for (const BlockId block : function_.order) {
      const std::span<Value> code = reorderableCode(function_, block);
      if (code.size() <= fewestVectors)
        continue;
      unsigned vectors = 0;
      for (uint32_t first = 0, position = 0; position < code.size(); ++position) {
        const Node &node = function_[code[position]];
        if (isMovable(node)) {
          vectors += node.type.isVector() ? 1 : 0;
          if (position - first < longestRun)
            continue;
        }
        if (std::exchange(vectors, 0) >= fewestVectors)
          reorder(block, code.subspan(first, position - first));
        first = position + 1;
      }
    }
  }

private:
  /// A value that the run makes or uses.
  struct Item {
    Value value;
    bool isWaiting = false; ///< The run makes it, and it is not yet in the new order.
    bool isMade = false;    ///< The run makes it.
    bool outlives = false;  ///< It is still live after the run.
    int weight = 0;         ///< 1 if it takes a vector register, else 0.
    int need = 0;           ///< The registers that computing it would take, if it shared no operand.
    int usesLeft = 0;
    llvm::SmallVector<uint32_t, 3> operands = {}; ///< Indices of items, the one with the greatest need first.
    llvm::SmallVector<uint32_t, 3> users = {};
  };

  static bool isMovable(const Node &node) {
    const Effects effects = effectsOf(node);
    return !effects.hasSideEffects() && !effects.any(Effects::StrictFloat) && node.op != Op::Result &&
           !node.operands.empty();
  }

  /// The legalizer leaves dead code, whose uses must not count.
  void countUses() {
    uses_.count(function_);
    for (const BlockId block : llvm::reverse(function_.order))
      for (const Value node : llvm::reverse(function_.code(block)))
        if (isDead(node))
          for (const Value operand : function_.operands(node))
            --uses_[operand];
    indices_.assign(function_.nodes.size(), 0);
  }
  bool isDead(Value node) { return uses_[node] == 0 && isMovable(function_[node]); }

  uint32_t itemFor(Value value) {
    uint32_t &index = indices_[value];
    if (index >= items_.size() || items_[index].value != value) {
      index = items_.size();
      const Type type = function_.typeOf(value);
      const bool isHeld = function_[value].block && type.isVector() && !isMask(type);
      items_.push_back({.value = value, .weight = isHeld ? 1 : 0});
      if (isHeld)
        registers_ = registersFor(type);
    }
    return index;
  }

  int registersFor(Type type) const {
    const RegisterClass &holder = target_.registerClasses[target_.registerClassOf(type)];
    return static_cast<int>(
        holder.allocationOrder.count +
        (hasExtraRegisters(holder, function_.attributes.features) ? holder.extraRegisters.count : 0));
  }

  void describe(BlockId block, std::span<const Value> run) {
    items_.clear();
    oldOrder_.clear();
    for (const Value node : run) {
      if (isDead(node))
        continue;
      llvm::SmallVector<uint32_t, 3> operands;
      for (const Value operand : function_.operands(node))
        operands.push_back(itemFor(operand));
      std::ranges::sort(operands, {},
                        [&](uint32_t operand) { return std::pair(-items_[operand].need, operand); });
      const uint32_t index = oldOrder_.emplace_back(itemFor(node));
      Item &item = items_[index];
      item.isWaiting = item.isMade = true;
      item.need = item.weight;
      int held = 0;
      for (const uint32_t operand : operands) {
        items_[operand].users.push_back(index);
        item.need = std::max(item.need, items_[operand].need + held);
        held += items_[operand].isMade ? items_[operand].weight : 0;
      }
      item.operands = std::move(operands);
    }
    for (Item &item : items_)
      item.outlives =
          function_[item.value].block != block || std::cmp_greater(uses_[item.value], item.users.size());
  }

  void resetUses() {
    for (Item &item : items_)
      item.usesLeft = static_cast<int>(item.users.size()) + (item.outlives ? 1 : 0);
  }

  /// The sum, over the instructions, of the live values for which there is no register.
  int64_t excessOf(std::span<const uint32_t> order) {
    resetUses();
    int live = spareRegisters;
    for (const Item &item : items_)
      live += item.isMade ? 0 : item.weight;
    int64_t excess = 0;
    for (const uint32_t index : order) {
      for (const uint32_t operand : items_[index].operands)
        live -= --items_[operand].usesLeft == 0 ? items_[operand].weight : 0;
      live += items_[index].weight;
      excess += std::max(live - registers_, 0);
    }
    return excess;
  }

  /// Whether the item could run now, and would be the last use of some vector.
  bool freesRegister(const Item &item) const {
    return item.isWaiting &&
           llvm::none_of(item.operands, [&](uint32_t operand) { return items_[operand].isWaiting; }) &&
           llvm::any_of(item.operands, [&](uint32_t operand) {
             return items_[operand].weight != 0 &&
                    items_[operand].usesLeft == llvm::count(item.operands, operand);
           });
  }

  /// Appends the item to the new order, and then every item that can now run and frees a register.
  void append(uint32_t first) {
    for (candidates_.push_back(first); !candidates_.empty();) {
      const uint32_t index = candidates_.pop_back_val();
      Item &item = items_[index];
      if (!item.isWaiting || (index != first && !freesRegister(item)))
        continue;
      item.isWaiting = false;
      newOrder_.push_back(index);
      for (const uint32_t operand : item.operands)
        if (--items_[operand].usesLeft == 1)
          candidates_.append(items_[operand].users);
      candidates_.append(item.users);
    }
  }

  /// Orders the run depth first from each of its results, as Sethi and Ullman do for trees.
  void findOrder() {
    resetUses();
    newOrder_.clear();
    llvm::SmallVector<std::pair<uint32_t, unsigned>, 32> path;
    for (const uint32_t root : oldOrder_) {
      if (items_[root].users.empty())
        path.emplace_back(root, 0);
      while (!path.empty()) {
        auto &[index, visited] = path.back();
        if (items_[index].isWaiting && visited < items_[index].operands.size())
          path.emplace_back(uint32_t{items_[index].operands[visited++]}, 0);
        else
          append(path.pop_back_val().first);
      }
    }
  }

  void reorder(BlockId block, std::span<Value> run) {
    if (!std::exchange(isCounted_, true))
      countUses();
    describe(block, run);
    const int64_t before = excessOf(oldOrder_);
    if (before == 0)
      return;
    findOrder();
    if (excessOf(newOrder_) >= before)
      return;
    // The dead code goes last.
    std::ignore = std::remove_if(run.rbegin(), run.rend(), [&](Value node) { return !isDead(node); });
    for (const auto [position, index] : llvm::enumerate(newOrder_))
      run[position] = items_[index].value;
  }

  bool isCounted_ = false;
  UseCounts uses_;
  IdVector<Value, uint32_t> indices_; ///< Into `items_`. An index is stale unless that item has the value.
  std::vector<Item> items_;
  std::vector<uint32_t> oldOrder_, newOrder_;
  llvm::SmallVector<uint32_t> candidates_;
  int registers_ = 0;
};

} // namespace

std::unique_ptr<Pass> createVectorOrdering(PassContext &context) {
  return std::make_unique<VectorOrdering>(context);
}

} // namespace pleat

// Matches a target's patterns against generic code. The legalizer asks whether any rule fits a node, and
// the selector which is the best.
#pragma once

#include "target/immediates.h"

#include <llvm/ADT/SmallVector.h>

namespace pleat {

struct Match {
  std::array<Value, maxCaptures> captures;
  /// The nodes below the root that the pattern's operations cover.
  llvm::SmallVector<Value, 8> covered;
};

/// A chain is the And or the Or of a condition and one more comparison. Legal code has only those for which
/// there is a condition rule.
inline bool isChain(const Node &node) { return node.type == i1 && (node.op == Op::And || node.op == Op::Or); }

class Matcher {
public:
  Matcher(const Target &target, const Function &function) : target_(target), function_(function) {}

  /// Checks only the pattern and the features. The caller must decide whether the covered nodes may move to
  /// the root.
  bool matches(const Rule &rule, Value root, Match &match) const;

  /// The first rule that matches and that `accept(rule)` agrees to, or null.
  template <class Accept>
  const Rule *find(RuleKind kind, Value root, Match &match, Accept accept) const {
    const Op op = function_[root].op;
    const std::span<const Value> operands = function_.operands(root);
    const Op first = operands.empty() ? Op::Alias : function_[operands[0]].op;
    const Op second = operands.size() < 2 ? Op::Alias : function_[operands[1]].op;
    const FeatureSet missing = ~function_.attributes.features;
    const bool chains = kind == RuleKind::Condition && isChain(function_[root]);
    for (const Rule &rule : target_.rulesFor(kind, op, keyTypeOf(function_, chains ? operands[1] : root))) {
      // Most rules fail one of these quick tests, but unpredictably, so they share a single branch.
      const unsigned failures =
          unsigned{(rule.features & missing) != 0} +
          (unsigned{rule.operandOps[0] != Op::Alias} & unsigned{rule.operandOps[0] != first}) +
          (unsigned{rule.operandOps[1] != Op::Alias} & unsigned{rule.operandOps[1] != second});
      if (failures == 0 && matches(rule, root, match) && accept(rule))
        return &rule;
    }
    if (op == Op::Branch)
      for (const Rule &rule : target_.rulesFor(kind, op, Type()))
        if (matches(rule, root, match) && accept(rule))
          return &rule;
    return nullptr;
  }

  /// The first rule that matches and covers only nodes that may be repeated, so that the selector is sure to
  /// find it too.
  const Rule *findPure(RuleKind kind, Value root, Match &match) const;

private:
  bool matchesShape(const Rule &rule, Value root, Match &match) const;
  bool keepsFloatEffects(const Rule &rule, Value root, const Match &match) const;
  bool passesGuard(const PatternNode *guard, const Match &match) const;
  bool matchNode(const PatternNode *&pattern, Value value, Match &match) const;

  const Target &target_;
  const Function &function_;
};

/// Whether the node needs no instruction, since its operand's register already holds its result. That is true
/// of a Freeze. Within one register class it is also true of a Bitcast, a Resize, a ScalarToVector, an
/// ExtractLane of lane 0, and a scalar Truncate or AnyExtend. On a target that keeps some type sign-extended
/// in its registers, a SignExtend from that type is free, and a Truncate or AnyExtend to it is not, unless it
/// is a Truncate marked Exact. Both types must be legal.
bool isFreeConversion(const Target &target, const Function &function, Value value);

/// A node for one of a rule's constants.
Value createConstant(const Target &target, Function &function, const Constant &constant);

} // namespace pleat

// Matches a target's patterns against generic code. The legalizer asks whether any rule fits a node, and
// the selector which is the best.
#pragma once

#include "target/target.h"

#include <llvm/ADT/SmallVector.h>

namespace pleat {

struct Match {
  std::array<Value, maxCaptures> captures;
  /// The nodes below the root that the pattern's operations cover.
  llvm::SmallVector<Value, 8> covered;
};

class Matcher {
public:
  Matcher(const Target &target, const Function &function) : target_(target), function_(function) {}

  /// Looks at shapes and features alone. Whether the covered nodes may move to the root is for the caller.
  bool matches(const Rule &rule, Value root, Match &match) const;

  /// The first rule that matches and that `accept(rule)` agrees to, or null.
  template <class Accept>
  const Rule *find(RuleKind kind, Value root, Match &match, Accept accept) const {
    const Op op = function_[root].op;
    const std::span<const Value> operands = function_.operands(root);
    const Op first = operands.empty() ? Op::Alias : function_[operands[0]].op;
    const Op second = operands.size() < 2 ? Op::Alias : function_[operands[1]].op;
    const FeatureSet missing = ~function_.attributes.features;
    for (const Rule &rule : target_.rulesFor(kind, op, keyTypeOf(function_, root))) {
      // Without a branch for each test, since most rules fail one.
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
  bool matchNode(const PatternNode *&pattern, Value value, Match &match) const;

  const Target &target_;
  const Function &function_;
};

/// The number that an immediate of this kind would hold for a Constant node, if it fits.
inline std::optional<int64_t> immediateFor(const ImmediateKind &kind, const Node &constant) {
  const int64_t number =
      kind.min < 0 ? constant.immediate : static_cast<int64_t>(constant.unsignedImmediate());
  if (number < kind.min || number > kind.max || (kind.multipleOf > 1 && number % kind.multipleOf != 0))
    return std::nullopt;
  return number;
}

/// Whether the node only renames a register: a Freeze, or a Truncate, AnyExtend, Bitcast, ScalarToVector or
/// ExtractLane of lane 0 within one register class, unless the result is to be kept sign-extended; or a
/// SignExtend of a value that is. Both types must be legal. It needs no rule.
bool isFreeConversion(const Target &target, const Function &function, Value value);

/// A node for one of a rule's constants.
Value createConstant(const Target &target, Function &function, const Constant &constant);

} // namespace pleat

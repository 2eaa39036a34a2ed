// Chooses the rule for a node, and carries out its steps. A rule's pattern "covers" the nodes below the root
// that it matches, and "captures" the leaves as inputs. Each step makes an instruction, or a generic node
// that is selected in its turn.
#pragma once

#include "select/part.h"
#include "target/match.h"

namespace pleat {

class RuleApplier : SelectorPart {
public:
  using SelectorPart::SelectorPart;

  void start() {
    scratch_ = {};
    ruleDepth_ = 0;
  }
  /// Applies the best rule that matches. Throws CompileError if there is none.
  void select(Value node);
  void selectIntrinsic(Value node);
  /// Makes the instructions that set the state for a comparison. Returns the condition to test, as a literal.
  Value selectCondition(Value comparison, bool givesOpposite = false);
  /// `result` is the node to overwrite, if any. `isExclusive` says that nothing but the root uses the nodes
  /// that the rule covers, so that the loads which it captures may be folded.
  void apply(const Rule &rule, Value result, Match &match, bool isExclusive);

private:
  const Rule &chooseRule(RuleKind kind, Value root, Match &match, bool &isExclusive);
  bool isSafe(const Rule &rule, Value root, const Match &match) const;
  bool losesToHoisting(const Rule &rule, Value root, const Match &match) const;
  unsigned meritAsOverwritten(Value value) const;
  bool exchangesArms(const Rule &rule, Value select, const Match &match);
  bool extendsLoad(Value value) const;
  bool isUsedOutside(Value covered, const Match &match) const;
  bool isProfitable(const Rule &rule, Value root, const Match &match) const;
  unsigned timesUsed(const Rule &rule, unsigned capture) const;
  Value scratchAddress(uint32_t offset);

  StackObjectId scratch_;  ///< Memory that any rule may use between its steps.
  unsigned ruleDepth_ = 0; ///< How many rules are being applied, one within another.
  const Rule *loopingRule_ = nullptr;
};

} // namespace pleat

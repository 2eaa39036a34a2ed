#include "target/atomics.h"

#include <algorithm>

namespace pleat {
namespace {

bool hasUsableRule(std::span<const Rule> rules, FeatureSet features) {
  return std::ranges::any_of(rules, [&](const Rule &rule) { return (rule.features & ~features) == 0; });
}

} // namespace

bool leavesAtomicsToLibrary(const Target &target, FeatureSet features) {
  const auto rules = target.rulesFor(RuleKind::Selection, Op::CompareAndSwap, target.machine().pointer);
  return target.machine().hasLibrary && !rules.empty() && !hasUsableRule(rules, features);
}

bool selectsInOrder(const Target &target, FeatureSet features, Op op, Type type, Ordering ordering) {
  const auto takesAnything = [](const PatternNode &leaf) {
    return leaf.kind == PatternNode::Kind::Any || leaf.kind == PatternNode::Kind::Address;
  };
  return std::ranges::any_of(target.rulesFor(RuleKind::Selection, op, type), [&](const Rule &rule) {
    return (rule.features & ~features) == 0 && suffices(rule.ordering, ordering) &&
           std::ranges::all_of(rule.pattern.of(target.patterns).subspan(1), takesAnything);
  });
}

bool updatesInOrder(const Target &target, FeatureSet features, Ordering ordering) {
  const auto isOrderedOrAbsent = [&](const LegalType &legal) {
    return !hasUsableRule(target.rulesFor(RuleKind::Selection, Op::CompareAndSwap, legal.type), features) ||
           selectsInOrder(target, features, Op::CompareAndSwap, legal.type, ordering);
  };
  return selectsInOrder(target, features, Op::CompareAndSwap, target.machine().pointer, ordering) &&
         std::ranges::all_of(target.legalTypes, isOrderedOrAbsent);
}

} // namespace pleat

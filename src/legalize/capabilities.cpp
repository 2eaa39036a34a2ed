#include "legalize/capabilities.h"

#include <algorithm>

namespace pleat {
namespace {

bool acceptsAnything(std::span<const PatternNode> leaves) {
  return std::ranges::all_of(leaves, [](const PatternNode &leaf) {
    return leaf.kind == PatternNode::Kind::Any || leaf.kind == PatternNode::Kind::Address;
  });
}

} // namespace

Capabilities::Capabilities(const Target &target, FeatureSet features, Floats floats)
    : TypeShapes(target, features), floats_(floats),
      entries_((target.legalTypes.size() + 2) * genericOpCount) {
  for (const LegalType &legal : target.legalTypes)
    if (isLegal(legal.type))
      digestRules(legal.type);
  digestRules(Type());
}

void Capabilities::digestRules(Type key) {
  for (const Op op : genericOperations) {
    Entry &known = entries_[position(op, key)];
    for (const RuleKind kind : {RuleKind::Selection, RuleKind::Condition, RuleKind::Expansion})
      for (const Rule &rule : target_->rulesFor(kind, op, key)) {
        if ((rule.features & ~features_) != 0 ||
            (floats_ != Floats::Loose && rule.isLoose[floats_ == Floats::Signalling]))
          continue;
        if (kind == RuleKind::Condition && !has(op, OpInfo::Compares)) {
          chainsComparisons_ = true;
          continue;
        }
        known.hasRules = true;
        if (kind == RuleKind::Condition)
          compared_ |= bitOf(key);
        if (kind == RuleKind::Selection)
          digestSelection(rule, op, key);
        else if (kind == RuleKind::Condition &&
                 acceptsAnything(rule.pattern.of(target_->patterns).subspan(1)))
          known.isCondition = known.isTested = true;
      }
  }
}

void Capabilities::digestSelection(const Rule &rule, Op op, Type key) {
  const auto pattern = rule.pattern.of(target_->patterns);
  if (pattern.size() > 1 && pattern[1].type == i1)
    entries_[position(op, pattern[0].type)].takesComparisons = true;
  if (pattern.size() > 2 && pattern[1].type == i1 && pattern[1].kind == PatternNode::Kind::Operation)
    compared_ |= bitOf(pattern[2].type);
  if (pattern.size() < 2 || !acceptsAnything(pattern.subspan(2)))
    return;
  const PatternNode &first = pattern[1];
  Entry &known = entries_[position(op, pattern[0].type)];
  if (first.kind == PatternNode::Kind::Condition) {
    known.takesCondition = true;
  } else if (first.kind == PatternNode::Kind::Operation) {
    if (first.type == i1 && has(first.op, OpInfo::Compares) && op != Op::Select && isLegal(pattern[2].type))
      entries_[position(first.op, pattern[2].type)].isTested = true;
  } else if (!acceptsAnything({&first, 1})) {
    return;
  } else if (op == Op::Load || op == Op::Store) {
    uint8_t &least = entries_[position(op, key)].alignmentLog2;
    least = std::min<uint8_t>(least, std::countr_zero(alignmentFor(rule, key)));
  } else if (pattern[0].type.isNone() || isLegal(pattern[0].type)) {
    known.sources |= bitOf(first.type) & legal_;
  }
}

unsigned Capabilities::alignmentFor(const Rule &rule, Type accessed) const {
  unsigned alignment =
      target_->allowsUnalignedAccess(features_) ? 1 : std::bit_floor(accessed.element().bytes());
  for (const Step &step : rule.steps.of(target_->steps)) {
    const bool usesScratch =
        std::ranges::any_of(step.arguments.of(target_->stepArguments),
                            [](auto argument) { return argument.kind == StepArgument::Kind::Scratch; });
    if (!isGeneric(step.op) && !usesScratch)
      alignment = std::max<unsigned>(alignment, target_->form(step.op).alignment);
  }
  return alignment;
}

Type Capabilities::resultOf(Op op, Type source) const {
  Type narrowest;
  for (const LegalType &legal : target_->legalTypes)
    if (supports(op, legal.type, source) && (narrowest.isNone() || legal.type.bits() < narrowest.bits()))
      narrowest = legal.type;
  return narrowest;
}

bool Capabilities::canTest(Op comparison, Type compared) const {
  const auto eitherWay = [&](Op op) {
    return entry(op, compared).isTested || entry(withSwappedOperands(op).value_or(op), compared).isTested;
  };
  return eitherWay(comparison) || eitherWay(invertedComparison(comparison).value_or(comparison));
}

} // namespace pleat

#include "target/match.h"

#include "ir/effects.h"
#include "ir/evaluate.h"

#include <algorithm>

namespace pleat {
namespace {

constexpr unsigned maxComparedDepth = 3;

/// Compares by structure, since a load and a store of one address may each have their own copy of its sums
/// and of the nodes that reach its symbol.
bool isSameValue(const Function &function, Value left, Value right, unsigned depth) {
  if (areAlike(function, left, right))
    return true;
  const Node &one = function[left], &other = function[right];
  const bool isRepeated = one.op == Op::Add || (one.op == Op::Load && one.is(Node::Invariant));
  return depth > 0 && isRepeated && one.op == other.op && one.type == other.type &&
         one.flags == other.flags &&
         std::ranges::equal(function.operands(left), function.operands(right),
                            [&](Value a, Value b) { return isSameValue(function, a, b, depth - 1); });
}

bool reducesOtherwise(const PatternNode &pattern, const Node &node) {
  return pattern.detail != 0 && pattern.detail != node.immediate;
}

/// A fence that states no ordering is a full one.
bool givesOrdering(const Rule &rule, const Node &root) {
  const Access access = root.access();
  const bool isFullFence = root.op == Op::Fence && access.ordering == Ordering::NotAtomic;
  return access.isSingleThreaded ||
         suffices(rule.ordering, isFullFence ? Ordering::Sequential : access.ordering);
}

} // namespace

bool Matcher::matches(const Rule &rule, Value root, Match &match) const {
  return (rule.features & ~function_.attributes.features) == 0 && matchesShape(rule, root, match) &&
         (rule.ordering == Ordering::NotAtomic || givesOrdering(rule, function_[root])) &&
         (!function_.attributes.hasStrictFloats || keepsFloatEffects(rule, root, match));
}

/// The only strict node that a rule may cover is a comparison that the root itself uses, since no other is
/// known to run in the same environment as the root. The rule must also raise no exception that its pattern
/// does not.
bool Matcher::keepsFloatEffects(const Rule &rule, Value root, const Match &match) const {
  const auto comparisonOf = [&](Value user) {
    const auto operands = function_.operands(user);
    return !operands.empty() && isStrictScalarComparison(function_[operands[0]]) ? operands[0] : Value();
  };
  const Value tested = comparisonOf(root);
  for (const Value covered : match.covered)
    if (comparisonOf(covered) || (covered != tested && function_[covered].is(Node::StrictFloat)))
      return false;
  return !rule.isLoose[function_[tested ? tested : root].is(Node::Signals)];
}

inline bool Matcher::matchesShape(const Rule &rule, Value root, Match &match) const {
  match.covered.clear();
  const PatternNode *pattern = &target_.patterns[rule.pattern.first];
  if (pattern->kind != PatternNode::Kind::Operation)
    return matchNode(pattern, root, match) && (!rule.isGuarded || passesGuard(pattern, match));
  if (pattern->type != function_.typeOf(root) || reducesOtherwise(*pattern, function_[root]))
    return false;
  ++pattern;
  for (const Value operand : function_.operands(root))
    if (!matchNode(pattern, operand, match))
      return false;
  return !rule.isGuarded || passesGuard(pattern, match);
}

bool Matcher::passesGuard(const PatternNode *guard, const Match &match) const {
  const auto valueOf = [&](const auto &self) -> Datum {
    const PatternNode &node = *guard++;
    if (node.kind != PatternNode::Kind::Operation)
      return Datum::splat(node.type, node.kind == PatternNode::Kind::Same
                                         ? function_[match.captures[node.capture]].immediate
                                         : target_.constants[node.detail].element);
    llvm::SmallVector<Datum, 3> operands;
    for (int count = 0; count < infoOf(node.op).operandCount; ++count)
      operands.push_back(self(self));
    return evaluate(node.op, node.type, operands).value_or(Datum::undefined(node.type));
  };
  const Datum holds = valueOf(valueOf);
  return holds.isExact() && !holds.bits.isZero();
}

bool Matcher::matchNode(const PatternNode *&pattern, Value value, Match &match) const {
  const PatternNode &wanted = *pattern++;
  const Node &node = function_[value];
  if (wanted.kind == PatternNode::Kind::Same)
    return isSameValue(function_, match.captures[wanted.capture], value, maxComparedDepth);
  if (node.type != wanted.type)
    return false;
  switch (wanted.kind) {
  case PatternNode::Kind::Operation:
    if (node.op != wanted.op || reducesOtherwise(wanted, node))
      return false;
    match.covered.push_back(value);
    for (const Value operand : function_.operands(value))
      if (!matchNode(pattern, operand, match))
        return false;
    return true;
  case PatternNode::Kind::Immediate: {
    const ImmediateKind &kind = target_.immediates[wanted.detail];
    if (node.op == Op::Reference ? (kind.references >> node.flags & 1) == 0
                                 : node.op != Op::Constant || !immediateFor(target_, kind, node))
      return false;
    break;
  }
  case PatternNode::Kind::Constant: {
    const Constant &constant = target_.constants[wanted.detail];
    if (constant.bytes.empty())
      return function_.isConstant(value, constant.element);
    return node.op == Op::Data &&
           std::ranges::equal(function_.dataOf(value), constant.bytes.of(target_.numbers));
  }
  case PatternNode::Kind::Condition: {
    Match comparison;
    if (!isChain(node) &&
        (!isGenericWith(node.op, OpInfo::Compares) || !findPure(RuleKind::Condition, value, comparison)))
      return false;
    break;
  }
  default: break;
  }
  if (wanted.capture != noIndex)
    match.captures[wanted.capture] = value;
  return true;
}

const Rule *Matcher::findPure(RuleKind kind, Value root, Match &match) const {
  return find(kind, root, match, [&](const Rule &) {
    return std::ranges::all_of(match.covered, [&](Value node) { return isRepeatable(function_[node]); });
  });
}

bool isFreeConversion(const Target &target, const Function &function, Value value) {
  const Node &node = function[value];
  switch (node.op) {
  case Op::Freeze: return true;
  case Op::SignExtend: {
    const Type source = function.typeOf(function.operand(value, 0));
    if (target.typeIndex(source) == noIndex || !target.keepsSignExtended(source))
      return false;
    break;
  }
  case Op::Truncate:
  case Op::AnyExtend:
    if (node.type.isVector() ||
        (target.keepsSignExtended(node.type) && !(node.op == Op::Truncate && node.is(Node::Exact))))
      return false;
    break;
  case Op::ExtractLane:
    if (!function.isConstant(function.operand(value, 1), 0))
      return false;
    break;
  case Op::Bitcast:
  case Op::Resize:
  case Op::ScalarToVector: break;
  default: return false;
  }
  return target.registerClassOf(node.type) ==
         target.registerClassOf(function.typeOf(function.operand(value, 0)));
}

Value createConstant(const Target &target, Function &function, const Constant &constant) {
  if (constant.bytes.empty())
    return function.constant(constant.type, constant.element);
  const auto numbers = constant.bytes.of(target.numbers);
  return function.constantFromBytes(constant.type, std::vector<uint8_t>(numbers.begin(), numbers.end()));
}

} // namespace pleat

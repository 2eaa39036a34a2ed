#include "target/mismatch.h"

#include "target/match.h"

#include <algorithm>

namespace pleat {
namespace {

constexpr size_t mostCandidates = 3;

std::string spellingOf(Op op) { return std::string(infoOf(op).spelling); }

/// Compares one rule's pattern with the node, and notes every difference.
class Comparison {
public:
  Comparison(const Target &target, const Function &function, const Rule &rule, Value root)
      : target_(target), function_(function), next_(&target.patterns[rule.pattern.first]) {
    for (size_t bit = 0; bit < target.features.size(); ++bit)
      if (((rule.features & ~function.attributes.features) >> bit & 1) != 0)
        differences.push_back("it needs -mattr=+" + std::string(target.text(target.features[bit].name)));
    compare(root, "the result");
    for (const Step &step : rule.steps.of(target.steps)) {
      if (isGeneric(step.op))
        continue;
      const Form &form = target.form(step.op);
      name += (name.empty() ? "" : "; ") + std::string(target.text(form.name));
      if (const Node &node = function[root];
          (node.op == Op::Load || node.op == Op::Store) && form.alignment > node.alignment())
        differences.push_back("it needs an alignment of " + std::to_string(form.alignment) + ", not " +
                              std::to_string(node.alignment()));
    }
    if (name.empty())
      name = "a rule of generic steps";
  }

  std::string name;
  std::vector<std::string> differences;

private:
  size_t operandCount(const PatternNode &node) const {
    const int count = infoOf(node.op).operandCount;
    return node.kind != PatternNode::Kind::Operation ? 0 : count < 0 ? node.type.lanes() : count;
  }

  void skipOperands(const PatternNode &node) {
    for (size_t left = operandCount(node); left > 0; --left)
      left += operandCount(*next_++);
  }

  void compare(Value value, const std::string &place) {
    const PatternNode &wanted = *next_++;
    const Node &node = function_[value];
    const auto demand = [&](const std::string &what) { differences.push_back(place + " must be " + what); };
    if (wanted.type != node.type)
      demand(wanted.type.name() + ", not " + node.type.name());
    if (wanted.kind == PatternNode::Kind::Same && captures_[wanted.capture] != value)
      demand("the same as an earlier operand");
    else if (wanted.capture != noIndex)
      captures_[wanted.capture] = value;
    switch (wanted.kind) {
    case PatternNode::Kind::Operation:
      if (wanted.op != node.op || node.operands.count != operandCount(wanted)) {
        demand("computed by " + spellingOf(wanted.op));
        return skipOperands(wanted);
      }
      for (unsigned index = 0; index < node.operands.count; ++index)
        compare(function_.operand(value, index),
                "operand " + std::to_string(index + 1) +
                    (place == "the result" ? "" : " of the " + spellingOf(node.op)));
      return;
    case PatternNode::Kind::Immediate:
      if (const ImmediateKind &kind = target_.immediates[wanted.detail];
          node.op != Op::Constant || !immediateFor(target_, kind, node))
        demand("a constant from " + std::to_string(kind.min) + " to " + std::to_string(kind.max));
      return;
    case PatternNode::Kind::Constant:
      if (const Constant &constant = target_.constants[wanted.detail]; !constant.bytes.empty())
        demand("one particular constant");
      else if (!function_.isConstant(value, constant.element))
        demand(std::to_string(constant.element));
      return;
    case PatternNode::Kind::Condition:
      if (Match match; !isGeneric(node.op) || !has(node.op, OpInfo::Compares) ||
                       !Matcher(target_, function_).findPure(RuleKind::Condition, value, match))
        demand("a comparison that some Condition tests");
      return;
    default: return;
    }
  }

  const Target &target_;
  const Function &function_;
  const PatternNode *next_;
  std::array<Value, maxCaptures> captures_ = {};
};

std::string signatureOf(const Function &function, Value node) {
  std::string text = spellingOf(function[node].op) + "(";
  for (const Value value : function.operands(node)) {
    text += text.back() == '(' ? "" : ", ";
    const Op op = function[value].op;
    const bool isTest = isGeneric(op) && has(op, OpInfo::Compares) && function.typeOf(value) == i1;
    text += isTest ? signatureOf(function, value) : function.typeOf(value).name();
  }
  return text + ")";
}

} // namespace

std::string explainMismatch(const Target &target, const Function &function, Value node) {
  const Op op = function[node].op;
  std::vector<Comparison> candidates;
  std::vector<const Comparison *> nearest;
  for (const RuleKind kind : {RuleKind::Selection, RuleKind::Condition})
    for (const Range cell : target.ruleIndex.subspan(Target::ruleRow(kind, op, target.legalTypes.size()),
                                                     target.legalTypes.size() + 1))
      for (const Rule &rule : cell.of(target.rules))
        candidates.emplace_back(target, function, rule, node);
  for (const Comparison &candidate : candidates)
    nearest.push_back(&candidate);
  std::ranges::sort(nearest, {},
                    [](const Comparison *each) { return std::pair(each->differences.size(), each); });

  const Type type = function.typeOf(node);
  std::string message =
      "cannot select " + signatureOf(function, node) + (type.isNone() ? "" : " -> " + type.name());
  std::vector<std::string_view> shown;
  for (const Comparison *candidate : nearest) {
    if (shown.size() == mostCandidates || std::ranges::count(shown, candidate->name) != 0)
      continue;
    shown.emplace_back(candidate->name);
    message += "\n  " + candidate->name + " does not match: " +
               (candidate->differences.empty() ? "it covers a load that cannot move, or is not aligned"
                                               : candidate->differences.front());
  }
  return message +
         (shown.empty() ? "\n  no instruction does " + spellingOf(op) + " at any type; add" : "\n  add") +
         " an instruction, a Rule or an Expansion for it to the description";
}

} // namespace pleat

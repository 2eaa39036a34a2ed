// Builds the tables of rules. For each operation and type it sorts the rules, drops those that an earlier one
// always beats, and writes the rest.
#include "describe/goals/goals.h"
#include "describe/patterns.h"

#include <llvm/ADT/STLExtras.h>

#include <map>

namespace pleat::model {
namespace {

using Kind = Expression::Kind;
using Leaf = PatternNode::Kind;

/// The estimated cost of a generic step. One that only changes a value's type, or that the selector works
/// out, counts as free.
constexpr unsigned genericStepCost = 12;

/// One node of a pattern that has been flattened in preorder. For a capture that is repeated, `sameAs` is the
/// position of its first occurrence.
struct FlatNode {
  ExpressionRef expression;
  std::optional<unsigned> sameAs;
};

struct RankedRule {
  const DraftRule *draft;
  std::vector<FlatNode> nodes = {};
  unsigned size = 0; ///< How many nodes of the IR the pattern covers.
  unsigned cost = 0;
  unsigned alignment = 1;
  FeatureSet features = 0;
  bool changesState = false;
  std::array<bool, 2> isLoose = {};
  uint64_t claim = 0;
  Ordering ordering = Ordering::NotAtomic;
};

/// Computes Rule::ordering. On a machine with no ordered forms, fences do all the ordering of accesses.
Ordering orderingOf(const Description &description, const DraftRule &draft) {
  const ExpressionRef root = draft.pattern;
  if (!root->is(Op::Fence) && !(description.tables.machines[0].hasOrderedAccesses &&
                                (root->is(Op::Load) || root->is(Op::Store) || root->has(OpInfo::Atomic))))
    return Ordering::NotAtomic;
  Ordering ordering = Ordering::Relaxed;
  for (const DraftStep &step : draft.steps)
    if (!isGeneric(step.op))
      if (const FormSemantics &form = description.semantics.forms[formIndex(step.op)];
          form.isFence == root->is(Op::Fence))
        ordering = strongerOf(ordering, form.ordering);
  return ordering;
}

/// Rules with a weaker ordering come first, whatever they cost.
int strengthOf(const RankedRule &rule) {
  return int{acquires(rule.ordering)} + int{releases(rule.ordering)} +
         int{rule.ordering == Ordering::Sequential};
}

RankedRule rank(const Description &description, const DraftRule &draft) {
  RankedRule rule{.draft = &draft, .cost = draft.penalty, .features = draft.features};
  rule.ordering = orderingOf(description, draft);
  walk(draft.pattern, [&](ExpressionRef expression) {
    const auto first =
        llvm::find_if(rule.nodes, [&](const FlatNode &node) { return node.expression == expression; });
    const bool isRepeated = expression->is(Kind::Capture) && first != rule.nodes.end();
    rule.nodes.push_back(
        {expression, isRepeated ? std::optional<unsigned>(first - rule.nodes.begin()) : std::nullopt});
    rule.size += isRepeated || !(expression->is(Leaf::Any) || expression->is(Leaf::Address)) ? 1 : 0;
    return true;
  });
  for (const DraftStep &step : draft.steps) {
    if (isGeneric(step.op)) {
      const bool isGlue =
          isKnownNumber(description, draft.steps, step) ||
          llvm::is_contained(
              {Op::Alias, Op::Truncate, Op::AnyExtend, Op::Bitcast, Op::ScalarToVector, Op::Resize}, step.op);
      rule.cost += isGlue ? 0 : genericStepCost;
      rule.changesState = rule.changesState || !isGlue;
      continue;
    }
    const Form &form = description.tables.forms[formIndex(step.op)];
    rule.cost += costInUse(form);
    rule.features |= form.features;
    rule.changesState = rule.changesState || form.writes != 0;
    if (llvm::any_of(step.arguments, [](ExpressionRef argument) { return argument->is(Leaf::Address); }))
      rule.alignment = std::max<unsigned>(rule.alignment, form.alignment);
  }
  return rule;
}

/// Whether the pattern node `wide` matches every value that `narrow` matches.
bool matchesAllOf(const Description &description, const FlatNode &wide, const FlatNode &narrow) {
  const ExpressionRef a = wide.expression, b = narrow.expression;
  if (wide.sameAs != narrow.sameAs || a->type != b->type)
    return false;
  if (a->is(Leaf::Immediate))
    return fitsImmediate(description, b, description.tables.immediates[a->detail]);
  if (a->is(Kind::Operation))
    return b->is(a->op) && a->mask == b->mask;
  return a->is(Kind::Capture) ? b->is(a->leaf) && a->detail == b->detail : a == b;
}

/// Whether `earlier` applies wherever `later` does, leaving strict floating point aside.
bool alwaysBeats(const Description &description, const RankedRule &earlier, const RankedRule &later) {
  // Any feature that the later rule needs brings those that it implies.
  const FeatureSet available = description.withImplied(later.features);
  return (earlier.features & ~available) == 0 && !earlier.draft->guard &&
         earlier.alignment <= later.alignment && (later.changesState || !earlier.changesState) &&
         suffices(earlier.ordering, later.ordering) &&
         std::ranges::equal(earlier.nodes, later.nodes, [&](const FlatNode &a, const FlatNode &b) {
           return matchesAllOf(description, a, b);
         });
}

/// Whether the rule may go into the tables, as far as proofs go. Sets its `claim`.
bool admit(const Description &description, RankedRule &rule) {
  const DraftRule &draft = *rule.draft;
  rule.claim = draft.claim;
  if (draft.claim != 0 || draft.pattern->is(Op::Fence)) // A form is a fence because its semantics say so.
    return true;
  prove::Claim claim =
      claimOfRule(description, draft, draft.kind == RuleKind::Condition ? "condition rule" : "view");
  rule.claim = claim.key;
  return description.claims.admit(std::move(claim), formsOf(draft));
}

/// Whether any code would choose the rule over those kept so far. A rule that is beaten is still useful if
/// strict floating-point code may use it, but none of the rules that beat it. Sets the `isLoose` of a useful
/// rule.
bool findUse(const Description &description, llvm::ArrayRef<const RankedRule *> kept, RankedRule &rule) {
  bool isBeaten = false, isBeatenIfQuiet = false, isBeatenIfSignalling = false;
  for (const RankedRule *earlier : kept) {
    if (!alwaysBeats(description, *earlier, rule))
      continue;
    isBeaten = true;
    isBeatenIfQuiet |= !earlier->isLoose[0];
    isBeatenIfSignalling |= !earlier->isLoose[1];
    if (isBeatenIfQuiet && isBeatenIfSignalling)
      return false;
  }
  if (!passesTrial(description, *rule.draft))
    return false;
  rule.isLoose = findLooseness(description, *rule.draft);
  const auto isUseful = [&] {
    return !isBeaten || (!isBeatenIfQuiet && !rule.isLoose[0]) || (!isBeatenIfSignalling && !rule.isLoose[1]);
  };
  if (!isUseful() || !admit(description, rule))
    return false;
  claimStrictness(description, *rule.draft, rule.isLoose);
  return isUseful();
}

uint32_t addConstant(Description &description, ExpressionRef expression) {
  TargetTables &tables = description.tables;
  const std::optional<int64_t> element = expression->is(Kind::Undefined) ? 0 : expression->element();
  std::vector<uint32_t> bytes;
  for (unsigned bit = 0; !element && bit < expression->type.bits(); bit += 8)
    bytes.push_back(
        expression->bits.extractBitsAsZExtValue(std::min(8U, expression->type.bits() - bit), bit));
  for (uint32_t index = 0; index < tables.constants.size(); ++index) {
    const Constant &known = tables.constants[index];
    if (known.type == expression->type && known.element == element.value_or(0) &&
        llvm::equal(known.bytes.of(tables.numbers), bytes))
      return index;
  }
  Constant &constant = appendZeroed(tables.constants);
  constant.type = expression->type;
  constant.element = element.value_or(0);
  constant.bytes = appendAll(tables.numbers, bytes);
  return tables.constants.size() - 1;
}

/// The operation that a value must have to match this operand, or Alias if any will do. The matcher tests
/// this first, to reject most rules cheaply.
Op operationNeededFor(const Description &description, ExpressionRef operand) {
  if (operand->is(Kind::Operation))
    return operand->op;
  const bool isNumber = operand->is(Kind::Constant)
                            ? !operand->type.isVector() && operand->type.bits() <= 64
                            : operand->is(PatternNode::Kind::Immediate) &&
                                  description.tables.immediates[operand->detail].references == 0;
  return isNumber ? Op::Constant : Op::Alias;
}

void addRule(Description &description, const RankedRule &ranked) {
  TargetTables &tables = description.tables;
  const size_t firstNode = tables.patterns.size();
  std::vector<uint8_t> captureNumbers;
  unsigned captureCount = 0;
  for (const auto &[expression, sameAs] : ranked.nodes) {
    PatternNode node{Leaf::Operation, noIndex, expression->op, expression->type, expression->detail};
    if (expression->is(Kind::Constant)) {
      node.kind = Leaf::Constant;
      node.detail = addConstant(description, expression);
    } else if (expression->is(Op::Reduce)) {
      node.detail = static_cast<uint32_t>(expression->reducesBy());
    } else if (expression->is(Kind::Capture)) {
      captureNumbers.resize(std::max<size_t>(captureNumbers.size(), expression->index + 1));
      if (!sameAs)
        captureNumbers[expression->index] = captureCount++;
      node.kind = sameAs ? Leaf::Same : expression->leaf;
      node.capture = captureNumbers[expression->index];
    }
    tables.patterns.push_back(node);
  }
  description.ruleClaims.push_back(ranked.claim);
  Rule &rule = appendZeroed(tables.rules);
  rule.pattern = rangeFrom(firstNode, tables.patterns);
  rule.isGuarded = ranked.draft->guard != nullptr;
  walk(ranked.draft->guard, [&](ExpressionRef part) {
    if (part->is(Kind::Capture))
      tables.patterns.push_back({Leaf::Same, captureNumbers[part->index], part->op, part->type, 0});
    else if (part->is(Kind::Constant))
      tables.patterns.push_back(
          {Leaf::Constant, noIndex, part->op, part->type, addConstant(description, part)});
    else
      tables.patterns.push_back({Leaf::Operation, noIndex, part->op, part->type, 0});
    return true;
  });
  rule.steps = addSteps(description, ranked.draft->steps, captureNumbers);
  rule.features = ranked.features;
  rule.cost = std::min<unsigned>(ranked.cost, UINT16_MAX);
  rule.condition = ranked.draft->condition;
  rule.ordering = ranked.ordering;
  llvm::copy(ranked.isLoose, rule.isLoose);
  const ExpressionRef root = ranked.draft->pattern;
  for (unsigned position = 0; position < std::size(rule.operandOps); ++position)
    rule.operandOps[position] = root->is(Kind::Operation) && position < root->operands.size()
                                    ? operationNeededFor(description, root->operands[position])
                                    : Op::Alias;
}

/// The operations under which a rule with this pattern is indexed.
llvm::SmallVector<Op, 2> rootsOf(const Description &description, ExpressionRef pattern) {
  if (pattern->is(Kind::Operation))
    return {pattern->op};
  if (pattern->is(Kind::Constant))
    return {pattern->element() ? Op::Constant : Op::Data};
  if (pattern->type == description.pointer() &&
      description.tables.immediates[pattern->detail].references != 0)
    return {Op::Constant, Op::Reference};
  return {Op::Constant};
}

void buildIntrinsicTable(Description &description) {
  std::multimap<std::string_view, const DraftIntrinsic *> byName;
  for (const DraftIntrinsic &draft : description.intrinsics)
    byName.emplace(draft.name, &draft);
  for (const auto &[name, draft] : byName) {
    if (draft->access)
      description.tables.accessIntrinsics.push_back(
          {*draft->access, static_cast<uint32_t>(description.tables.intrinsics.size())});
    TargetIntrinsic &intrinsic = appendZeroed(description.tables.intrinsics);
    intrinsic.name = description.addText(name);
    intrinsic.rule = description.tables.rules.size();
    intrinsic.part = draft->part;
    intrinsic.mask = draft->mask;
    intrinsic.otherwise = draft->otherwise;
    intrinsic.maskedLanes = draft->maskedLanes;
    intrinsic.isGeneric =
        llvm::all_of(draft->rule.steps, [](const DraftStep &step) { return isGeneric(step.op); });
    RankedRule ranked = rank(description, draft->rule);
    ranked.isLoose = findLooseness(description, draft->rule);
    addRule(description, ranked);
  }
}

} // namespace

Type keyTypeOf(ExpressionRef pattern) {
  const ExpressionRef tested = pattern->is(Op::Branch) ? pattern->operands[0]
                               : isChain(pattern)      ? pattern->operands[1]
                                                       : pattern;
  return tested->has(OpInfo::Compares | OpInfo::Stores) ? tested->operands[0]->type : pattern->type;
}

Range addSteps(Description &description, llvm::ArrayRef<DraftStep> steps,
               llvm::ArrayRef<uint8_t> captureNumbers) {
  TargetTables &tables = description.tables;
  const auto argumentFor = [&](ExpressionRef expression) -> StepArgument {
    switch (expression->kind) {
    case Kind::Capture: return {StepArgument::Kind::Capture, captureNumbers[expression->index]};
    case Kind::Operation:
      return {StepArgument::Kind::Opposite, captureNumbers[expression->operands[0]->index]};
    case Kind::Step: {
      if (expression->detail == 0)
        return {StepArgument::Kind::Step, expression->index};
      const auto operands = tables.forms[formIndex(steps[expression->index].op)].operands.of(tables.operands);
      return {StepArgument::Kind::Output,
              operands[expression->detail - 1].outputSlot * maxSteps + expression->index};
    }
    case Kind::Constant: return {StepArgument::Kind::Constant, addConstant(description, expression)};
    case Kind::Undefined: return {StepArgument::Kind::Undefined, addConstant(description, expression)};
    case Kind::Condition: return {StepArgument::Kind::Condition, expression->index};
    case Kind::Scratch: return {StepArgument::Kind::Scratch, expression->index};
    default:
      assert(expression->is(Kind::Reference));
      return {StepArgument::Kind::Reference, expression->index};
    }
  };
  const size_t firstStep = tables.steps.size();
  for (const DraftStep &draft : steps) {
    const size_t firstArgument = tables.stepArguments.size();
    for (const ExpressionRef expression : draft.arguments) {
      const auto [kind, index] = argumentFor(expression);
      StepArgument &argument = appendZeroed(tables.stepArguments);
      argument.kind = kind;
      argument.index = index;
    }
    Step &step = appendZeroed(tables.steps);
    step.op = draft.op;
    step.type = draft.type;
    step.arguments = rangeFrom(firstArgument, tables.stepArguments);
    step.resultSlot = noIndex;
    if (draft.output != noIndex)
      step.resultSlot =
          tables.forms[formIndex(draft.op)].operands.of(tables.operands)[draft.output].outputSlot;
  }
  return rangeFrom(firstStep, tables.steps);
}

void buildRuleTables(Description &description) {
  TargetTables &tables = description.tables;
  const size_t typeCount = tables.legalTypes.size();
  std::map<size_t, std::vector<RankedRule>> cells;
  for (const DraftRule &draft : description.rules) {
    const Type key = keyTypeOf(draft.pattern);
    const size_t column =
        llvm::find_if(tables.legalTypes, [&](const LegalType &legal) { return legal.type == key; }) -
        tables.legalTypes.begin();
    const RankedRule ranked = rank(description, draft);
    if (llvm::count_if(ranked.nodes, [](const FlatNode &node) {
          return node.expression->is(Kind::Capture) && !node.sameAs;
        }) <= maxCaptures)
      for (const Op op : rootsOf(description, draft.pattern))
        cells[Target::ruleRow(draft.kind, op, typeCount) + column].push_back(ranked);
  }

  tables.ruleIndex.resize(size_t{ruleKindCount} * genericOpCount * (typeCount + 1));
  for (auto &[cell, rules] : cells) {
    llvm::sort(rules, [](const RankedRule &a, const RankedRule &b) {
      return std::tuple(strengthOf(a), b.size, a.cost, b.draft->isNative, a.draft) <
             std::tuple(strengthOf(b), a.size, b.cost, a.draft->isNative, b.draft);
    });
    const size_t first = tables.rules.size();
    std::vector<const RankedRule *> kept;
    for (RankedRule &rule : rules) {
      if (!findUse(description, kept, rule))
        continue;
      kept.push_back(&rule);
      addRule(description, rule);
    }
    tables.ruleIndex[cell] = rangeFrom(first, tables.rules);
  }
  buildIntrinsicTable(description);
}

} // namespace pleat::model

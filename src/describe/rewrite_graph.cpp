#include "describe/rewrite_graph.h"

namespace pleat::model {

RewriteGraph::Step RewriteGraph::add(Kind kind, llvm::ArrayRef<Step> inputs, Op op, int64_t number) {
  Node node{kind, op, number, {}};
  llvm::copy(inputs, node.inputs.begin());
  const auto equal = llvm::find_if(nodes_, [&](const Node &other) {
    return other.kind == kind && other.op == op && other.number == number && other.inputs == node.inputs;
  });
  return equal != nodes_.end() ? Step(equal - nodes_.begin()) : nodes_.append(node);
}

std::optional<int64_t> RewriteGraph::literalAt(Step step) const {
  return nodes_[step].kind == Kind::Literal ? std::optional(nodes_[step].number) : std::nullopt;
}

RewriteGraph::Step RewriteGraph::compute(Op op, llvm::ArrayRef<Step> inputs) {
  if (!llvm::all_of(inputs, [&](Step input) { return literalAt(input).has_value(); }))
    return add(Kind::Compute, inputs, op);
  const auto at = [&](size_t position) {
    return position < inputs.size() ? *literalAt(inputs[position]) : 0;
  };
  return literal(pleat::computeNumber(op, at(0), at(1), at(2)));
}

RewriteGraph::Step RewriteGraph::onType(Kind kind, Step type) {
  const std::optional<int64_t> known = literalAt(type);
  return known ? literal(computeOnType(kind, typeOfNumber(*known), 0)) : add(kind, type);
}

RewriteGraph::Step RewriteGraph::derivedType(Kind kind, Step type, Step number) {
  const Step derived = add(kind, {type, number});
  require(derived);
  noteElements(derived, kind == Kind::WithWidth ? Elements::Integers : nodes_[type].elements);
  return derived;
}

bool RewriteGraph::contains(Step ancestor, Step value) const {
  return value == ancestor ||
         (nodes_[value].kind == Kind::Operand && contains(ancestor, nodes_[value].inputs[0]));
}

RewriteGraph::Step RewriteGraph::match(Step step) {
  nodes_[step].isRequired = true;
  pattern_.push_back(step);
  return step;
}

void RewriteGraph::require(Step condition) {
  if (literalAt(condition).value_or(0) != 0)
    return;
  nodes_[condition].isRequired = true;
  conditions_.push_back(condition);
}

void RewriteGraph::noteElements(Step type, Elements elements) {
  if (elements != Elements::Any)
    nodes_[type].elements = elements;
}

void RewriteGraph::requireElements(Step type, Elements elements) {
  if (elements == Elements::Any || elements == nodes_[type].elements)
    return;
  require(onType(elements == Elements::Integers ? Kind::IsInteger : Kind::IsFloat, type));
  noteElements(type, elements);
}

void RewriteGraph::place(Step step, std::vector<RewriteStep> &steps) {
  if (nodes_[step].position != unplaced)
    return;
  const Node node = nodes_[step];
  RewriteStep placed{node.kind, node.isRequired, {}, node.op, node.number};
  // A step that has no other use for its number can hold one literal there, which saves a step.
  bool hasRoom = node.kind != Kind::Make && node.kind != Kind::MakeAgain && node.kind != Kind::Covers;
  for (auto [input, slot] : llvm::zip(node.inputs, placed.inputs)) {
    slot = RewriteStep::ownNumber;
    if (input && hasRoom && literalAt(input)) {
      placed.number = *literalAt(input);
      hasRoom = false;
    } else if (input) {
      place(input, steps);
      slot = nodes_[input].position;
    }
  }
  nodes_[step].position = steps.size();
  steps.push_back(placed);
}

bool RewriteGraph::finish(Step result, DraftRewrite &draft) {
  draft.steps.reserve(nodes_.size());
  for (const Step step : pattern_)
    if (nodes_[step].kind == Kind::Operand && nodes_[step].inputs[0] == pattern_[0])
      place(step, draft.steps);
  for (const Step step : llvm::concat<Step>(pattern_, conditions_))
    place(step, draft.steps);
  place(result, draft.steps);
  draft.result = nodes_[result].position;
  return draft.steps.size() <= maxRewriteSteps;
}

} // namespace pleat::model

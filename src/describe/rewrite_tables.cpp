// Writes rewrites to the tables, and indexes them by the operations of the root and of its first operand, and
// by whether its last operand is a constant. So a node meets few rewrites, however many there are.
#include "describe/rewrite_draft.h"

namespace pleat::model {
namespace {

struct Candidate {
  Rewrite entry;
  Op first, last; ///< What the root's operands must be, or Alias.
};

Candidate addSteps(TargetTables &tables, const DraftRewrite &draft) {
  static_assert(std::has_unique_object_representations_v<RewriteStep> &&
                std::has_unique_object_representations_v<Rewrite>);
  Rewrite entry{.features = draft.features,
                .steps = appendAll(tables.rewriteSteps, draft.steps),
                .minWidth = static_cast<uint16_t>(draft.minWidth),
                .maxWidth = static_cast<uint16_t>(draft.maxWidth),
                .result = draft.result};
  const auto operands = llvm::ArrayRef(draft.steps).slice(1, infoOf(draft.rootOp()).operandCount);
  for (const RewriteStep &operand : operands)
    if (operand.op != Op::Alias) {
      entry.operandOps |= Rewrite::packed(operand.op, operand.number);
      entry.operandMask |= Rewrite::packed(Op{0xffff}, operand.number);
    }
  return {entry, operands.front().op, operands.back().op};
}

/// Adds the two lists for nodes with such a first operand, and returns the index of the first.
size_t addLists(TargetTables &tables, llvm::ArrayRef<Candidate> candidates, Op first) {
  for (const bool endsWithConstant : {false, true}) {
    const size_t start = tables.rewrites.size();
    for (const Candidate &candidate : candidates)
      if ((candidate.first == Op::Alias || candidate.first == first) &&
          (candidate.last == Op::Alias || (candidate.last == Op::Constant) == endsWithConstant))
        tables.rewrites.push_back(candidate.entry);
    tables.rewriteLists.push_back(rangeFrom(start, tables.rewrites));
  }
  return tables.rewriteLists.size() - 2;
}

RewriteRow rowOf(TargetTables &tables, llvm::ArrayRef<Candidate> candidates) {
  RewriteRow row;
  const uint16_t general = addLists(tables, candidates, Op::Alias);
  row.lists.fill(general);
  for (const Candidate &candidate : candidates)
    if (uint16_t &list = row.lists[static_cast<size_t>(candidate.first)];
        list == general && candidate.first != Op::Alias)
      list = addLists(tables, candidates, candidate.first);
  return row;
}

} // namespace

void buildRewriteTables(const Source &source, TargetTables &tables,
                        llvm::ArrayRef<std::shared_ptr<const DraftRewrite>> rewrites) {
  std::vector<std::vector<Candidate>> rows(size_t{4} * genericOpCount);
  for (const std::shared_ptr<const DraftRewrite> &draft : rewrites) {
    const Candidate candidate = addSteps(tables, *draft);
    for (const bool isVector : {false, true})
      if (isVector ? draft->takesVectors : draft->takesScalars)
        rows[RewriteRow::indexOf(draft->rootOp(), isVector, draft->isCanonical)].push_back(candidate);
  }
  for (const std::vector<Candidate> &candidates : rows) {
    tables.rewriteIndex.push_back(candidates.empty() ? RewriteRow::none : tables.rewriteRows.size());
    if (!candidates.empty())
      tables.rewriteRows.push_back(rowOf(tables, candidates));
  }
  if (tables.rewriteLists.size() > UINT16_MAX)
    source.fail(*rewrites.front()->record, "the description has too many different rewrites to index");
}

} // namespace pleat::model

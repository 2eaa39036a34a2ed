#include "prove/prover.h"

#include "prove/abstraction.h"
#include "prove/float_bits.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SetOperations.h>
#include <llvm/Support/Threading.h>

#include <atomic>

namespace pleat::prove {
namespace {

using TermSet = llvm::DenseSet<const TermNode *>;

/// In units of Z3's resource counter, of which it uses a few million in a second.
constexpr unsigned quickEffort = 2'000'000, integerEffort = 5'000'000, fullEffort = 30'000'000;

TermSet variablesOf(Term term) {
  TermSet variables;
  for (const Term part : subterms(term))
    if (part.is(TermKind::Variable) || part.is(TermKind::Apply))
      variables.insert(part.node());
  return variables;
}

bool isApply(Term term) { return term.is(TermKind::Apply); }

bool isHard(Term term) {
  using enum TermKind;
  const bool isProduct = term.is(Mul) || term.is(UDiv) || term.is(URem) || term.is(SDiv) || term.is(SRem);
  return term.is(Apply) || term.is(Rounded) || term.is(Raised) || (isProduct && term.width() > 8);
}

bool isFalse(llvm::ArrayRef<Term> conjuncts) { return !conjuncts.empty() && conjuncts[0].isZero(); }

/// Any variable or function that has no value yet gets zero.
llvm::APInt valueOf(Term term, llvm::DenseMap<const TermNode *, llvm::APInt> &values) {
  for (const Term part : subterms(term)) {
    if (values.contains(part.node()))
      continue;
    llvm::SmallVector<llvm::APInt, 4> operands;
    for (const Term operand : part->operands)
      operands.push_back(values.at(operand.node()));
    const bool isFree = part.is(TermKind::Variable) || part.is(TermKind::Apply);
    values[part.node()] = isFree ? llvm::APInt(part.width(), 0) : compute(*part.node(), operands);
  }
  return values.at(term.node());
}

std::string tell(const Goal &goal, const Goal::Fault &fault,
                 llvm::DenseMap<const TermNode *, llvm::APInt> &values) {
  const auto textOf = [&](const Symbolic &value) {
    Datum datum(value.type, valueOf(value.bits(), values));
    datum.unspecified = valueOf(value.unspecified(), values);
    for (const auto &[index, lane] : llvm::enumerate(value.lanes))
      datum.poison.setBitVal(index, valueOf(lane.poison, values).isOne());
    return datum.text();
  };
  std::string text;
  for (const auto &[words, value] : fault.story)
    text += (text.empty() ? "" : " ") + words + (value.lanes.empty() ? "" : " " + textOf(value));
  for (const auto &[name, value] : goal.inputs)
    text += "\n  with " + name + " = " + textOf(value);
  return text;
}

} // namespace

Answer Prover::remembered(uint64_t key, llvm::function_ref<Answer()> find) {
  std::packaged_task<Answer()> task(find);
  std::unique_lock lock(mutex_);
  const auto [entry, isNew] = answers_.try_emplace(key, task.get_future());
  const std::shared_future<Answer> answer = entry->second;
  lock.unlock();
  if (isNew)
    task();
  return answer.get();
}

Answer Prover::ask(const Question &question, bool triesIntegers, unsigned effort) {
  const std::string text = question.onBitVectors();
  return remembered(Key(text).add(triesIntegers ? 1 : 0).add(effort).value(), [&] {
    const std::string linear = triesIntegers ? question.onIntegers() : "";
    const Answer found = linear.empty() ? Answer{Status::Tested} : solve(question, linear, integerEffort);
    return found.status == Status::Tested && llvm::all_of(question.parts, isKnownToSolver)
               ? solve(question, text, effort)
               : found;
  });
}

Status Prover::refute(llvm::ArrayRef<Term> truths, bool persists, Values &values) {
  const TermList conjuncts = conjunctsOf(truths);
  if (conjuncts.empty() || isFalse(conjuncts))
    return conjuncts.empty() ? Status::Refuted : Status::Proved;

  const Question outline(Abstraction(conjuncts, isHard).truths);
  const Answer guess = isFalse(outline.conjuncts) ? Answer{Status::Proved} : ask(outline, false, quickEffort);
  if (guess.status == Status::Proved)
    return Status::Proved;

  const Abstraction exact(conjuncts, isApply);
  const Question question(withWholeNumbersOnBits(exact.truths));
  // Values that satisfy the outline often meet some rare condition that the real question has too.
  Key key(question.onBitVectors());
  std::vector<std::optional<llvm::APInt>> hints(question.variables.size());
  for (const auto &[variable, value] : llvm::zip(outline.variables, guess.values))
    if (const auto found = llvm::find(question.variables, variable); found != question.variables.end()) {
      hints[found - question.variables.begin()] = value;
      key.add(found - question.variables.begin()).add(value);
    }
  Answer answer = remembered(key.value(), [&] { return trySamples(question, hints); });
  if (answer.status == Status::Tested && persists) {
    const TermList digits = withLongMultiplication(conjuncts);
    if (!digits.empty() &&
        ask(Question(Abstraction(digits, isHard).truths), true, quickEffort).status == Status::Proved)
      return Status::Proved;
    answer = ask(question, true, fullEffort);
  }
  for (const auto &[variable, value] : llvm::zip(question.variables, answer.values))
    values[variable.node()] = value;
  for (const auto &[function, variable] : exact.variables)
    values[function] = valueOf(variable, values);
  return answer.status;
}

Verdict Prover::decide(Goal &goal) {
  Verdict verdict{Status::Proved};
  for (const Goal::Fault &fault : goal.faults) {
    if (llvm::all_of(fault.cases, [](Term each) { return each.isZero(); }))
      continue;
    TermList context = goal.assumptions;
    context.append(fault.conditions);
    context = conjunctsOf(context);
    std::vector<TermSet> subjects;
    for (const Term conjunct : context)
      subjects.push_back(variablesOf(conjunct));
    TermSet seen;
    for (const Term each : fault.cases) {
      if (each.isZero() || !seen.insert(each.node()).second)
        continue;
      // Three tries, with more and more of the context: what speaks only of the case's variables, what speaks
      // of any of them, and all.
      const TermSet own = variablesOf(each);
      Status status = Status::Open;
      Values values;
      for (size_t reach = 0, lastSize = 0; reach < 3 && status != Status::Proved; ++reach) {
        TermList truths{each};
        for (const auto &[conjunct, subject] : llvm::zip(context, subjects))
          if (reach == 2 || llvm::set_is_subset(subject, own) ||
              (reach == 1 && llvm::set_intersects(subject, own)))
            truths.push_back(conjunct);
        if (std::exchange(lastSize, truths.size()) == truths.size())
          continue;
        // If the solver cannot finish, more context is unlikely to help it, and would differ for each lane.
        if (status == Status::Tested && reach == 2)
          break;
        values.clear();
        status = refute(truths, verdict.status == Status::Proved, values);
      }
      if (status == Status::Refuted)
        return {status, tell(goal, fault, values)};
      if (status == Status::Tested)
        verdict.status = status;
    }
  }
  return verdict;
}

void decideAll(llvm::ArrayRef<Claim *> claims, llvm::function_ref<void(size_t done)> onProgress) {
  llvm::MapVector<uint64_t, llvm::SmallVector<Claim *, 1>> groups;
  for (Claim *claim : claims)
    groups[claim->key].push_back(claim);
  Prover prover;
  std::atomic<size_t> next = 0;
  std::mutex progress;
  size_t done = 0;
  const auto work = [&] {
    for (size_t index = next++; index < groups.size(); index = next++) {
      const auto &group = groups.begin()[static_cast<ptrdiff_t>(index)].second;
      Goal goal;
      group[0]->state(goal);
      const Verdict verdict = prover.decide(goal);
      const std::scoped_lock lock(progress);
      for (Claim *claim : group) {
        claim->status = verdict.status;
        claim->counterexample = verdict.counterexample;
      }
      done += group.size();
      if (onProgress)
        onProgress(done);
    }
  };
  // With both policies, the work of a thread that cannot start is left to the others.
  std::vector<std::future<void>> helpers;
  for (size_t count = std::min<size_t>(llvm::hardware_concurrency().compute_thread_count(), groups.size());
       count > 1; --count)
    helpers.push_back(std::async(std::launch::async | std::launch::deferred, work));
  work();
  for (std::future<void> &helper : helpers)
    helper.get();
}

} // namespace pleat::prove

#include "prove/prover.h"

#include "prove/abstraction.h"
#include "prove/float_bits.h"
#include "prove/rounding.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SetOperations.h>
#include <llvm/Support/Threading.h>

#include <atomic>

namespace pleat::prove {
namespace {

using TermSet = llvm::DenseSet<const TermNode *>;

/// In the units of Goal::effort.
constexpr unsigned quickEffort = 2'000'000;
/// In steps on decision diagrams, of which there are about ten million in a second.
constexpr unsigned diagramEffort = 1'000'000, roundingEffort = 8'000'000;

TermSet variablesOf(Term term) {
  TermSet variables;
  for (const Term part : subterms(term))
    if (part.is(TermKind::Variable) || part.is(TermKind::Apply))
      variables.insert(part.node());
  return variables;
}

bool isApply(Term term) { return term.is(TermKind::Apply); }

bool isProduct(Term term) {
  using enum TermKind;
  return term.is(Mul) || term.is(UDiv) || term.is(URem) || term.is(SDiv) || term.is(SRem);
}

bool isRounding(Term term) { return term.is(TermKind::Rounded) || term.is(TermKind::Raised); }
bool isHard(Term term) { return isApply(term) || isRounding(term) || (isProduct(term) && term.width() > 8); }

/// The diagrams of such a sum or product of floats are exponential in the precision.
bool roundsUnrelatedNumbers(Term term) {
  if (!isRounding(term) || term->operands.size() < 3)
    return false;
  const TermSet left = variablesOf(term.operand(1)), right = variablesOf(term.operand(2));
  return !llvm::set_is_subset(left, right) && !llvm::set_is_subset(right, left);
}

/// Roughly the size of its circuit.
uint64_t gatesOf(Term term) {
  const uint64_t width = isRounding(term) ? term->floats.to.bits() : term.width();
  if (isOneOf(term->floats.op, {Op::FMul, Op::FDiv, Op::FSqrt}))
    return 16 * width * width;
  return isProduct(term) || isRounding(term) ? width * width : width;
}

/// A question about a long vector needs some steps for each of its bits, however simple it is.
unsigned diagramEffortFor(const Question &question) {
  constexpr unsigned effortPerBit = 400;
  unsigned effort = diagramEffort;
  for (const Term variable : question.variables)
    effort += effortPerBit * variable.width();
  return effort;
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

bool Prover::isProvedByAlgebra(const Question &question) {
  const auto find = [&] {
    return Answer{failsByAlgebra(question.conjuncts) ? Status::Proved : Status::Tested};
  };
  return remembered(Key("algebra").add(question.digest()).value(), find).status == Status::Proved;
}

bool Prover::isProvedByCuts(const Question &question) {
  const auto find = [&] {
    const Question cut(conjunctsOf(withPairsCut(question, diagramEffort)));
    const bool isProved = isFalse(cut.conjuncts) ||
                          (!cut.conjuncts.empty() && cut.variables.size() < question.variables.size() &&
                           (cut.variables.size() <= 2 ? askDiagrams(cut).status == Status::Proved
                                                      : isProvedByAlgebra(cut) || isProvedByCuts(cut)));
    return Answer{isProved ? Status::Proved : Status::Tested};
  };
  return remembered(Key("cuts").add(question.digest()).value(), find).status == Status::Proved;
}

Answer Prover::askDiagrams(const Question &question) {
  return remembered(Key("diagrams").add(question.digest()).value(),
                    [&] { return decideByDiagrams(question, diagramEffortFor(question)); });
}

Answer Prover::askDiagramsExactly(const Question &question) {
  return remembered(Key("exactly").add(question.digest()).value(), [&] {
    const TermList converted = conjunctsOf(withConversionsOnBits(question.conjuncts));
    if (converted != question.conjuncts && llvm::any_of(subterms(converted), isRounding) &&
        askDiagrams(Question(Abstraction(converted, isRounding).truths)).status == Status::Proved)
      return Answer{Status::Proved};
    if (llvm::any_of(question.parts, roundsUnrelatedNumbers))
      return Answer{Status::Tested};
    const Question onBits(conjunctsOf(withArithmeticOnBits(converted)));
    Answer answer = llvm::any_of(question.parts, isRounding) ? decideByDiagrams(onBits, roundingEffort)
                                                             : askDiagrams(onBits);
    if (answer.status != Status::Refuted)
      return answer;
    Values values;
    for (const auto &[variable, value] : llvm::zip(onBits.variables, answer.values))
      values[variable.node()] = value;
    answer.values.clear();
    for (const Term variable : question.variables)
      answer.values.push_back(valueOf(variable, values));
    assert(question.holdsFor(answer.values));
    return answer;
  });
}

Answer Prover::askSolver(const Question &question, unsigned effort) {
  // The solver hardly counts the work of building circuits, which for a large question takes minutes.
  constexpr unsigned effortPerGate = 20;
  uint64_t gates = 0;
  for (const Term part : question.parts)
    gates += gatesOf(part);
  if (gates > effort / effortPerGate || !llvm::all_of(question.parts, isKnownToSolver))
    return {Status::Tested};
  return remembered(Key("solver").add(question.digest()).add(effort).value(),
                    [&] { return solve(question, effort); });
}

Answer Prover::askSamples(const Question &question, const Question &outline, const Answer &guess) {
  // Values that satisfy the outline often meet some rare condition that the real question has too.
  Key key("samples");
  key.add(question.digest());
  std::vector<std::optional<llvm::APInt>> hints(question.variables.size());
  for (const auto &[variable, value] : llvm::zip(outline.variables, guess.values))
    if (const auto found = llvm::find(question.variables, variable); found != question.variables.end()) {
      hints[found - question.variables.begin()] = value;
      key.add(found - question.variables.begin()).add(value);
    }
  return remembered(key.value(), [&] { return trySamples(question, hints); });
}

/// The ways are tried from the cheapest on. The outline leaves out what products and roundings compute.
Answer Prover::answer(const Question &question, llvm::ArrayRef<Term> conjuncts, unsigned effort,
                      bool persists) {
  if (llvm::any_of(question.parts, isProduct) && isProvedByAlgebra(question))
    return {Status::Proved};
  const Question outline(Abstraction(conjuncts, isHard).truths);
  Answer guess = askDiagrams(outline);
  if (guess.status == Status::Proved ||
      (guess.status == Status::Tested && (isProvedByAlgebra(question) || isProvedByCuts(question))))
    return {Status::Proved};
  if (Answer exact = persists ? askDiagramsExactly(question) : Answer{Status::Tested};
      exact.status != Status::Tested)
    return exact;
  if (guess.status == Status::Tested)
    guess = askSolver(outline, std::min(effort, quickEffort));
  if (guess.status == Status::Proved)
    return guess;
  const Answer sampled = askSamples(question, outline, guess);
  const bool isAskedAlready = effort <= quickEffort && llvm::none_of(question.parts, isHard);
  return sampled.status == Status::Tested && persists && !isAskedAlready ? askSolver(question, effort)
                                                                         : sampled;
}

Status Prover::refute(llvm::ArrayRef<Term> truths, unsigned effort, bool persists, Values &values) {
  const TermList conjuncts = conjunctsOf(truths);
  if (conjuncts.empty() || isFalse(conjuncts))
    return conjuncts.empty() ? Status::Refuted : Status::Proved;
  const Abstraction exact(conjuncts, isApply);
  const Question question(withWholeNumbersOnBits(exact.truths));
  const Answer found = answer(question, conjuncts, effort, persists);
  for (const auto &[variable, value] : llvm::zip(question.variables, found.values))
    values[variable.node()] = value;
  for (const auto &[function, variable] : exact.variables)
    values[function] = valueOf(variable, values);
  return found.status;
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
        status = refute(truths, goal.effort, verdict.status == Status::Proved, values);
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

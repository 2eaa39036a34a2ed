// Derives the fold table: it pairs each form with those that do the same once one of its register operands is
// in memory.
//
//   add dst, src       with $src in memory is a load fold:        add dst, [address]
//   add dst, src       with $dst in memory is a load and a store: add [address], src
//
// To judge every pair of forms would be slow. So two forms are judged only if their other operands are alike,
// and they agree on one fixed input. The folds of masked and broadcasting forms follow from those of the
// plain ones.
#include "describe/fold_judge.h"
#include "describe/goals/goals.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/STLExtras.h>

#include <map>
#include <unordered_map>

namespace pleat::model {
namespace {

bool isAccessed(const OperandSemantics &operand) {
  return operand.kind == Operand::Kind::Address && !operand.type.isNone();
}

/// A key that describes everything about the form except the operand at `position`. If two forms have the
/// same key, an instruction can change from one to the other and keep all its other operands.
std::string shapeOf(const Description &description, unsigned index, unsigned position) {
  const Form &form = description.tables.forms[index];
  const std::vector<OperandSemantics> &operands = description.semantics.forms[index].operands;
  unsigned properties = form.properties & ~Form::KeepsUpperBits;
  if (const OperandSemantics &operand = operands[position]; operand.isRegister())
    properties |= (operand.isInput ? Form::Loads : 0) | (operand.isOutput ? Form::Stores : 0);
  std::string shape;
  const auto add = [&](auto... numbers) {
    (shape.append(reinterpret_cast<const char *>(&numbers), sizeof numbers), ...);
  };
  add(position, operands[position].runPosition, properties, form.reads, form.writes);
  for (const OperandSemantics &operand : operands) {
    if (&operand == &operands[position])
      continue;
    add(operand.kind, operand.isInput, operand.isOutput);
    if (operand.isRegister())
      add(operand.registerClass, operand.fixed, operand.runPosition,
          operand.isOutput ? operand.wholeRegister.bits() : 0);
    else
      add(operand.detail, operand.type.raw());
  }
  return shape;
}

/// The low 64 bits of a form's first result, on fixed inputs that depend only on the operands' positions.
/// Forms whose fingerprints differ cannot be a pair.
class Fingerprint {
public:
  Fingerprint(const Description &description, const FormSemantics &form) {
    SampledMachine machine(description.semantics, 0);
    llvm::SmallVector<Datum, 4> operands;
    for (const OperandSemantics &operand : form.operands) {
      Random random(operands.size() + 1);
      if (operand.isRegister()) {
        const Type whole = operand.wholeRegister;
        operands.push_back(operand.isInput ? random.bits(whole) : Datum::undefined(whole));
      } else if (isAccessed(operand)) {
        machine.preset(random.bits(operand.type), foldedAddress);
        operands.push_back(Datum::splat(description.pointer(), foldedAddress));
      } else if (operand.kind == Operand::Kind::Immediate) {
        const ImmediateKind &kind = description.tables.immediates[operand.detail];
        operands.push_back(Datum::splat(
            operand.type,
            std::clamp<int64_t>(kind.multipleOf, kind.computed.empty() ? kind.min : kind.max, kind.max)));
      } else {
        operands.push_back(Datum::splat(description.pointer(), 0));
      }
    }
    if (execute(description.semantics, form, operands, machine, 0).kind == Outcome::Kind::Traps)
      return;
    for (auto [operand, value] : llvm::zip(form.operands, operands)) {
      const bool isStored = isAccessed(operand) && !machine.stores.empty();
      if (!operand.isOutput && !isStored)
        continue;
      const Datum word = (isStored ? machine.load(operand.type, foldedAddress) : value).reinterpreted(i64);
      bits_ = word.bits.getZExtValue();
      known_ = ~word.unspecified.getZExtValue();
      return;
    }
  }

  bool mayEqual(const Fingerprint &other) const {
    return ((bits_ ^ other.bits_) & known_ & other.known_) == 0;
  }

private:
  uint64_t bits_ = 0, known_ = 0;
};

bool isRegisterForm(const Form &form) {
  return !isMaskedOrBroadcast(form) && form.addressSlot == noIndex && !form.is(Form::Loads | Form::Stores);
}

std::optional<unsigned> memoryOperandOf(const Description &description, unsigned index) {
  const std::vector<OperandSemantics> &operands = description.semantics.forms[index].operands;
  const auto found = llvm::find_if(operands, isAccessed);
  if (found == operands.end() || isMaskedOrBroadcast(description.tables.forms[index]) ||
      !description.tables.forms[index].is(Form::Loads | Form::Stores))
    return std::nullopt;
  // Vectors of this type may be spilled to the bank. A folded reload would look for them in ordinary memory.
  if (found->type == description.tables.machines[0].bank.row)
    return std::nullopt;
  return found - operands.begin();
}

/// Adds the entry to Target::folds, unless one of the better folds from index `first` on applies wherever it
/// does.
void addFoldIfEverBest(Description &description, const FoldEntry &entry, size_t first) {
  std::vector<Fold> &folds = description.tables.folds;
  const std::vector<Form> &forms = description.tables.forms;
  const Form &form = forms[entry.memoryForm];
  const unsigned bytes = description.semantics.forms[entry.memoryForm].operands[entry.operand].type.bytes();
  const FeatureSet available = description.withImplied(form.features | forms[entry.registerForm].features);
  for (const Fold &earlier : llvm::drop_begin(folds, first))
    if (earlier.kind == entry.kind && earlier.operand == entry.operand &&
        (entry.kind == Fold::Kind::Load ? earlier.bytes <= bytes : earlier.bytes == bytes) &&
        earlier.alignment <= form.alignment && (forms[formIndex(earlier.form)].features & ~available) == 0)
      return;
  Fold &fold = appendZeroed(folds);
  fold.form = Target::formOp(entry.memoryForm);
  fold.kind = entry.kind;
  fold.operand = entry.operand;
  fold.bytes = bytes;
  fold.alignment = form.alignment;
}

void derivePlainFolds(Description &description) {
  std::vector<Form> &forms = description.tables.forms;
  struct MemoryForm {
    unsigned index;
    Fingerprint fingerprint;
  };
  std::unordered_map<std::string, std::vector<MemoryForm>> byShape;
  for (unsigned index = 0; index < forms.size(); ++index)
    if (const std::optional<unsigned> position = memoryOperandOf(description, index))
      byShape[shapeOf(description, index, *position)].push_back(
          {index, Fingerprint(description, description.semantics.forms[index])});

  PlainAccesses plain(description);
  for (unsigned index = 0; index < forms.size(); ++index) {
    const size_t first = description.tables.folds.size();
    const FormSemantics &meaning = description.semantics.forms[index];
    std::optional<Fingerprint> fingerprint;
    for (unsigned position = 0; isRegisterForm(forms[index]) && position < meaning.operands.size();
         ++position) {
      const auto candidates = byShape.find(shapeOf(description, index, position));
      if (!meaning.operands[position].isRegister() || candidates == byShape.end())
        continue;
      if (!fingerprint)
        fingerprint.emplace(description, meaning);
      // A memory form that is written like the register form comes first whatever it costs, since it runs on
      // the same execution unit.
      std::map<std::tuple<bool, unsigned, unsigned>, FoldEntry> found;
      FoldJudge judge(description, plain, index, position, false);
      for (const MemoryForm &candidate : candidates->second) {
        if (!candidate.fingerprint.mayEqual(*fingerprint))
          continue;
        const Form &form = forms[candidate.index];
        const bool merges = form.is(Form::KeepsUpperBits);
        if (const FoldJudge::Verdict verdict = judge.judge(candidate.index); !verdict.isRefused())
          found[{!verdict.isWrittenAlike || merges, costInUse(form), candidate.index}] = {
              index,
              candidate.index,
              judge.kind(),
              static_cast<uint8_t>(position),
              verdict.againstFolding.empty(),
              verdict.againstUnfolding.empty()};
      }
      const size_t firstOfOperand = description.tables.folds.size();
      for (FoldEntry &entry : llvm::make_second_range(found)) {
        if (!admitFold(description, entry))
          continue;
        description.foldEntries.push_back(entry);
        if (entry.folds)
          addFoldIfEverBest(description, entry, firstOfOperand);
        // The flags say the same of a result that goes to memory.
        if (entry.folds && entry.kind == Fold::Kind::LoadAndStore && forms[index].outputCount == 1 &&
            description.semantics.forms[entry.memoryForm].operands[position].type ==
                meaning.operands[position].type)
          forms[entry.memoryForm].resultConditions = forms[index].resultConditions;
      }
    }
    forms[index].folds = rangeFrom(first, description.tables.folds);
  }
}

Op maskedLike(const Form &form, Form::Masking masking) {
  return masking == Form::Masking::Merging ? form.merging : form.zeroing;
}

/// Whether two masked forms have the same mask and the same kind of result, and the folded operand is only
/// read.
bool areMaskedAlike(const Description &description, unsigned first, unsigned second, unsigned folded) {
  const auto &a = description.semantics.forms[first].operands,
             &b = description.semantics.forms[second].operands;
  return a.back() == b.back() && !a[folded].isOutput &&
         (a[0].type.bits() == b[0].type.bits() && a[0].upper == b[0].upper);
}

/// Extends each load fold to the masked and the broadcasting forms. Two forms that agree also agree under the
/// same mask. A register that has the same value in every lane can be replaced by one element in memory. A
/// masked form never unfolds, because the processor may skip the parts of the load that no enabled lane
/// needs.
void deriveMaskedFolds(Description &description) {
  TargetTables &tables = description.tables;
  llvm::DenseMap<unsigned, unsigned> broadcasting;
  for (auto [index, form] : llvm::enumerate(tables.forms))
    if (form.broadcastLanes != 0 && form.masking == Form::Masking::None)
      broadcasting[description.semantics.forms[index].origin] = index;

  std::map<unsigned, std::vector<FoldEntry>> added;
  const auto addMasked = [&](const FoldEntry &entry) {
    for (const Form::Masking masking : {Form::Masking::Merging, Form::Masking::Zeroing}) {
      const Op from = maskedLike(tables.forms[entry.registerForm], masking),
               to = maskedLike(tables.forms[entry.memoryForm], masking);
      if (from == noForm || to == noForm ||
          !areMaskedAlike(description, formIndex(from), formIndex(to), entry.operand))
        continue;
      added[formIndex(from)].push_back(
          {formIndex(from), formIndex(to), entry.kind, entry.operand, true, false});
    }
  };
  for (const FoldEntry &entry : description.foldEntries) {
    if (entry.kind != Fold::Kind::Load || !entry.folds)
      continue;
    addMasked(entry);
    const auto found = broadcasting.find(entry.memoryForm);
    if (found == broadcasting.end())
      continue;
    const FoldEntry broadcast{entry.registerForm, found->second, Fold::Kind::Broadcast,
                              entry.operand,      true,          entry.unfolds};
    added[entry.registerForm].push_back(broadcast);
    addMasked(broadcast);
  }

  for (auto &[index, entries] : added) {
    const auto plain = tables.forms[index].folds.of(tables.folds);
    const size_t first = appendAll(tables.folds, std::vector(plain.begin(), plain.end())).first;
    for (FoldEntry &entry : entries) {
      if (!admitFold(description, entry))
        continue;
      description.foldEntries.push_back(entry);
      if (entry.folds)
        addFoldIfEverBest(description, entry, first);
    }
    tables.forms[index].folds = rangeFrom(first, tables.folds);
  }
  std::multimap<unsigned, FoldEntry> sorted;
  for (const FoldEntry &entry : description.foldEntries)
    sorted.emplace(entry.registerForm, entry);
  llvm::copy(llvm::make_second_range(sorted), description.foldEntries.begin());
}

} // namespace

void deriveFolds(Description &description) {
  derivePlainFolds(description);
  deriveMaskedFolds(description);
}

std::string explainFold(Description &description, unsigned registerForm, unsigned memoryForm) {
  const std::optional<unsigned> position = memoryOperandOf(description, memoryForm);
  const std::vector<OperandSemantics> &operands = description.semantics.forms[registerForm].operands;
  const Form &form = description.tables.forms[registerForm], &other = description.tables.forms[memoryForm];
  if (isMaskedOrBroadcast(form) || isMaskedOrBroadcast(other)) {
    for (const FoldEntry &entry : description.foldEntries)
      if (entry.registerForm == registerForm && entry.memoryForm == memoryForm)
        return std::string("a pair: so are the forms that they are made from\n") +
               (entry.folds ? "it folds" : "it does not fold") +
               (entry.unfolds ? "\nit unfolds"
                : other.masking != Form::Masking::None
                    ? "\nit does not unfold: the memory form does not always access all of its operand"
                    : "\nit does not unfold");
    return "no pair: they are not masked alike, or the forms that they are made from are no pair";
  }
  if (!isRegisterForm(form))
    return "no pair: the first form has an address, or touches memory already";
  if (!position)
    return "no pair: the second form has no memory operand";
  if (*position >= operands.size() || !operands[*position].isRegister())
    return "no pair: the first form has no register where the second has memory";
  if (form.reads != other.reads || form.writes != other.writes)
    return "no pair: they do not read and write the same state";
  if (shapeOf(description, registerForm, *position) != shapeOf(description, memoryForm, *position))
    return "no pair: they differ in their other operands, or in what they load, store or otherwise do";
  PlainAccesses plain(description);
  FoldJudge judge(description, plain, registerForm, *position, true);
  FoldJudge::Verdict verdict = judge.judge(memoryForm);
  bool isCertain = true;
  for (const bool unfolds : {false, true}) {
    std::string &against = unfolds ? verdict.againstUnfolding : verdict.againstFolding;
    if (!against.empty())
      continue;
    const prove::Claim claim = claimOfFold(
        description, {registerForm, memoryForm, judge.kind(), static_cast<uint8_t>(*position)}, unfolds);
    const prove::Status status = description.claims.statusOf(claim.key);
    if (status == prove::Status::Refuted)
      against = counterexampleTo(claim);
    else
      isCertain = isCertain && status == prove::Status::Proved;
  }
  if (verdict.isRefused())
    return "no pair: " + verdict.againstFolding;
  const std::string name(description.text(form.operands.of(description.tables.operands)[*position].name));
  return "a pair: with $" + name + " in memory, " +
         (verdict.isWrittenAlike ? "their semantics are the same"
          : isCertain            ? "their semantics are proved to agree"
                                 : "their semantics agree on every sample") +
         (verdict.againstFolding.empty() ? "\nit folds" : "\nit does not fold: " + verdict.againstFolding) +
         (verdict.againstUnfolding.empty() ? "\nit unfolds"
                                           : "\nit does not unfold: " + verdict.againstUnfolding);
}

} // namespace pleat::model

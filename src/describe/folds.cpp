// Pairs each form with those that do the same once one of its registers is memory.
//
// Two forms are compared only if they have the same shape, and agree on one fixed input. They are then run on
// samples, unless their semantics are written alike. A pair folds if the memory form refines the other, and
// unfolds if the other refines it and a plain access of exactly its width exists.
#include "describe/samples.h"

#include <llvm/ADT/STLExtras.h>

#include <deque>
#include <map>
#include <unordered_map>

namespace pleat::model {
namespace {

using Access = SampledMachine::Access;
constexpr uint64_t place = 0x7f00;

bool isAccessed(const OperandSemantics &operand) {
  return operand.kind == Operand::Kind::Address && !operand.type.isNone();
}

/// Equal for two forms if an instruction can keep all its other operands when it changes from one to the
/// other.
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
  add(position, properties, form.reads, form.writes);
  for (const OperandSemantics &operand : operands) {
    if (&operand == &operands[position])
      continue;
    add(operand.kind, operand.isInput, operand.isOutput);
    if (operand.isRegister())
      add(operand.registerClass, operand.fixed, operand.isOutput ? operand.wholeRegister.bits() : 0);
    else
      add(operand.detail, operand.type.raw());
  }
  return shape;
}

/// The lowest bits of what a form writes, for inputs that depend only on their positions.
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
        machine.preset(random.bits(operand.type), place);
        operands.push_back(Datum::splat(description.pointer(), place));
      } else if (operand.kind == Operand::Kind::Immediate) {
        const ImmediateKind &kind = description.tables.immediates[operand.detail];
        operands.push_back(
            Datum::splat(operand.type, std::clamp<int64_t>(kind.multipleOf, kind.min, kind.max)));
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
      const Datum word = (isStored ? machine.load(operand.type, place) : value).reinterpreted(i64);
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

/// The forms that only load or store a register, by class, size and direction.
class PlainAccesses {
public:
  explicit PlainAccesses(const Description &description) : description_(description) {}

  bool has(uint8_t registerClass, unsigned bytes, Direction direction, const Form &like,
           FeatureSet features) {
    const auto [entry, isNew] = found_.try_emplace({registerClass, bytes, direction});
    for (unsigned index = 0; isNew && index < description_.formCount(); ++index)
      if (transfers(description_, index, registerClass, bytes, direction))
        entry->second.push_back(&description_.tables.forms[index]);
    const FeatureSet available =
        withAbsences(description_.tables.features,
                     description_.withImplied(features | description_.tables.processors[0].features));
    return llvm::any_of(entry->second, [&](const Form *form) {
      return form->alignment <= like.alignment && (form->features & ~available) == 0;
    });
  }

private:
  const Description &description_;
  std::map<std::tuple<uint8_t, unsigned, Direction>, std::vector<const Form *>> found_;
};

/// Holds memory forms of the right shape against one operand of one form.
class Judge {
public:
  struct Verdict {
    std::string againstFolding, againstUnfolding; ///< Empty if nothing is.
    bool isWrittenAlike = false;

    void refuse(const std::string &cause) { againstFolding = againstUnfolding = cause; }
    bool isRefused() const { return !againstFolding.empty() && !againstUnfolding.empty(); }
  };

  Judge(Description &description, PlainAccesses &plain, unsigned index, unsigned position, bool explains)
      : description_(description), plain_(plain), form_(description.tables.forms[index]),
        meaning_(description.semantics.forms[index]), position_(position),
        operand_(meaning_.operands[position]), explains_(explains) {}

  Fold::Kind kind() const {
    return !operand_.isOutput ? Fold::Kind::Load
           : operand_.isInput ? Fold::Kind::LoadAndStore
                              : Fold::Kind::Store;
  }

  Verdict judge(unsigned index) {
    const Form &form = description_.tables.forms[index];
    const FormSemantics &meaning = description_.semantics.forms[index];
    const Type type = meaning.operands[position_].type;
    const FeatureSet features = form.features | form_.features;
    Verdict verdict;
    if (type.bits() > operand_.type.bits())
      verdict.refuse("the access is wider than the register operand");
    else if (type.bits() < operand_.type.bits() && kind() == Fold::Kind::LoadAndStore)
      verdict.refuse("it updates less memory than the other form does of the register");
    else if (form_.takesExtraRegisters && !form.takesExtraRegisters && hasExtraRegisters(meaning))
      verdict.refuse("the memory form cannot name all the registers that the other can");
    else if (!description_.arePossible(features))
      verdict.refuse("no processor has the features of both");
    else if (verdict.isWrittenAlike = isSameButForMemory(meaning);
             !verdict.isWrittenAlike || isGuarded(meaning))
      compareOnSamples(meaning, verdict);
    // Any wider operation would fill the bits that such a form leaves as they were.
    if (form.is(Form::KeepsUpperBits) && !verdict.againstFolding.empty())
      verdict.refuse(verdict.againstFolding);
    for (const Direction direction : {Direction::Load, Direction::Store})
      if (verdict.againstUnfolding.empty() &&
          (direction == Direction::Load ? operand_.isInput : operand_.isOutput) &&
          !plain_.has(operand_.registerClass, type.bytes(), direction, form, features))
        verdict.againstUnfolding = std::string("no instruction just ") +
                                   (direction == Direction::Load ? "loads " : "stores ") +
                                   std::to_string(type.bytes()) + " bytes of such a register";
    return verdict;
  }

private:
  static bool isGuarded(const FormSemantics &meaning) {
    return llvm::any_of(meaning.statements, [](const Statement &statement) {
      return statement.guard && statement.kind == Statement::Kind::Store;
    });
  }

  bool hasExtraRegisters(const FormSemantics &meaning) const {
    return llvm::any_of(meaning.operands, [&](const OperandSemantics &operand) {
      return operand.isRegister() &&
             !description_.tables.registerClasses[operand.registerClass].extraRegisters.empty();
    });
  }

  Term address() const {
    return description_.semantics.pool.leaf(Expression::Kind::Operand, description_.pointer(), position_);
  }

  Term inMemory(Term term) const {
    ExpressionPool &pool = description_.semantics.pool;
    return replaceParts(
        pool, term,
        [&](Term part) { return part->is(Expression::Kind::Operand) && part->index == position_; },
        [&](Term operand) { return pool.operation(Op::Load, operand->type, {address()}); });
  }

  /// Most pairs are written alike, and need no evaluation.
  bool isSameButForMemory(const FormSemantics &meaning) {
    for (unsigned position = 0; position < meaning.operands.size(); ++position)
      if (position != position_ && meaning.operands[position] != meaning_.operands[position])
        return false;
    if (statementsInMemory_.empty()) {
      for (const Statement &statement : meaning_.statements) {
        Statement changed{statement.kind, statement.index, inMemory(statement.value),
                          inMemory(statement.address), inMemory(statement.guard)};
        if (statement.kind == Statement::Kind::SetOperand && statement.index == position_)
          changed = {Statement::Kind::Store, 0, changed.value, address(), changed.guard};
        statementsInMemory_.push_back(changed);
      }
    }
    return meaning.statements == statementsInMemory_ && meaning.signals == meaning_.signals;
  }

  void compareOnSamples(const FormSemantics &meaning, Verdict &verdict) {
    const Type type = meaning.operands[position_].type;
    const bool hasImmediate = llvm::any_of(meaning.operands, [](const OperandSemantics &operand) {
      return operand.kind == Operand::Kind::Immediate;
    });
    const unsigned rounds = std::max(roundsFor(meaning_), hasImmediate ? sampleRounds / 2 : 0);
    for (unsigned round = 0; round < rounds && !verdict.isRefused(); ++round) {
      if (round == before_.size()) {
        after_.push_back(before_.emplace_back(description_, meaning_, round));
        after_.back().execute(description_, meaning_);
      }
      Run folded = before_[round];
      folded.machine.preset(folded.operands[position_].reinterpreted(type), place);
      folded.operands[position_] = Datum::splat(description_.pointer(), place);
      compareRuns(after_[round], folded.execute(description_, meaning), type, round, verdict);
    }
  }

  void compareRuns(Run &plain, Run &folded, Type type, unsigned round, Verdict &verdict) const {
    const auto object = [&](std::string &against, auto describe) {
      if (against.empty())
        against = explains_ ? describe() + inputsOf(round) : "differs";
    };
    const auto require = [&](bool folds, bool unfolds, auto describe) {
      if (!folds)
        object(verdict.againstFolding, describe);
      if (!unfolds)
        object(verdict.againstUnfolding, describe);
    };
    const auto saying = [](const char *text) { return [text] { return std::string(text); }; };
    require(folded.refinesEffects(plain), plain.refinesEffects(folded),
            saying("they differ in their flags, traps or other effects"));
    const Access whole{place, type.bytes()};
    const auto isInside = [&](const Access &access) { return whole.covers(access); };
    const bool staysInside =
        llvm::all_of(folded.machine.loads, isInside) && llvm::all_of(folded.machine.stores, isInside);
    require(staysInside, staysInside, saying("the memory form reaches beyond its operand"));
    if (plain.outcome.kind == Outcome::Kind::Traps)
      return;
    require(true,
            (!operand_.isInput || llvm::is_contained(folded.machine.loads, whole)) &&
                (!operand_.isOutput || llvm::is_contained(folded.machine.stores, whole)),
            saying("the memory form does not always access all of its operand"));
    for (unsigned position = 0; position < meaning_.operands.size(); ++position) {
      if (!meaning_.operands[position].isOutput)
        continue;
      Datum expected = plain.operands[position], actual = folded.operands[position];
      if (position == position_) {
        const bool isKept = expected.bits.trunc(operand_.type.bits()).getActiveBits() <= type.bits();
        require(isKept, isKept, saying("the memory form stores only part of the result"));
        expected = expected.reinterpreted(type);
        actual = folded.machine.load(type, place);
      }
      require(actual.refines(expected), expected.refines(actual), [&] {
        return "the register form gives " + expected.text() + " but the memory form gives " + actual.text();
      });
    }
  }

  std::string inputsOf(unsigned round) const {
    std::string text;
    for (auto [operand, value] :
         llvm::zip(form_.operands.of(description_.tables.operands), before_[round].operands))
      if (operand.inputSlot != noIndex)
        text += "\n  with $" + std::string(description_.text(operand.name)) + " = " + value.text();
    return text;
  }

  Description &description_;
  PlainAccesses &plain_;
  const Form &form_;
  const FormSemantics &meaning_;
  unsigned position_;
  const OperandSemantics &operand_;
  bool explains_;
  std::vector<Statement> statementsInMemory_;
  std::deque<Run> before_, after_;
};

bool isRegisterForm(const Form &form) {
  return !isDerived(form) && form.addressSlot == noIndex && !form.is(Form::Loads | Form::Stores);
}

std::optional<unsigned> memoryOperandOf(const Description &description, unsigned index) {
  const std::vector<OperandSemantics> &operands = description.semantics.forms[index].operands;
  const auto found = llvm::find_if(operands, isAccessed);
  if (found == operands.end() || isDerived(description.tables.forms[index]) ||
      !description.tables.forms[index].is(Form::Loads | Form::Stores))
    return std::nullopt;
  // A vector may be spilled to the bank, where the fold would not look for it.
  if (found->type == description.tables.machines[0].bank.row)
    return std::nullopt;
  return found - operands.begin();
}

} // namespace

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

void deriveFolds(Description &description) {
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
      // One that is written like the register form comes first whatever it costs, as it runs on the same
      // unit.
      std::map<std::tuple<bool, unsigned, unsigned>, FoldEntry> found;
      Judge judge(description, plain, index, position, false);
      for (const MemoryForm &candidate : candidates->second) {
        if (!candidate.fingerprint.mayEqual(*fingerprint))
          continue;
        const Form &form = forms[candidate.index];
        const bool merges = form.is(Form::KeepsUpperBits);
        if (const Judge::Verdict verdict = judge.judge(candidate.index); !verdict.isRefused())
          found[{!verdict.isWrittenAlike || merges, costInUse(form), candidate.index}] = {
              index,
              candidate.index,
              judge.kind(),
              static_cast<uint8_t>(position),
              verdict.againstFolding.empty(),
              verdict.againstUnfolding.empty()};
      }
      const size_t firstOfOperand = description.tables.folds.size();
      for (const FoldEntry &entry : llvm::make_second_range(found)) {
        description.foldEntries.push_back(entry);
        if (entry.folds)
          addFoldIfEverBest(description, entry, firstOfOperand);
      }
    }
    forms[index].folds = rangeFrom(first, description.tables.folds);
  }
}

std::string explainFold(Description &description, unsigned registerForm, unsigned memoryForm) {
  const std::optional<unsigned> position = memoryOperandOf(description, memoryForm);
  const std::vector<OperandSemantics> &operands = description.semantics.forms[registerForm].operands;
  const Form &form = description.tables.forms[registerForm], &other = description.tables.forms[memoryForm];
  if (isDerived(form) || isDerived(other)) {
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
  const Judge::Verdict verdict = Judge(description, plain, registerForm, *position, true).judge(memoryForm);
  if (verdict.isRefused())
    return "no pair: " + verdict.againstFolding;
  const std::string name(description.text(form.operands.of(description.tables.operands)[*position].name));
  return "a pair: with $" + name + " in memory, " +
         (verdict.isWrittenAlike ? "their semantics are the same" : "their semantics agree on every sample") +
         (verdict.againstFolding.empty() ? "\nit folds" : "\nit does not fold: " + verdict.againstFolding) +
         (verdict.againstUnfolding.empty() ? "\nit unfolds"
                                           : "\nit does not unfold: " + verdict.againstUnfolding);
}

} // namespace pleat::model

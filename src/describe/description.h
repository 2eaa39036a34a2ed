// A description on its way to becoming tables, and the stages that derive things from its semantics.
#pragma once

#include "describe/semantics.h"

#include <cstring>
#include <memory>

namespace pleat::model {

/// A Step whose arguments are still terms, all of them leaves.
struct DraftStep {
  Op op;
  Type type = {};
  Terms arguments = {};
  uint8_t output = noIndex; ///< The operand of a form that is the result.
};

struct DraftRule {
  RuleKind kind;
  Term pattern;
  std::vector<DraftStep> steps;
  FeatureSet features = 0; ///< Beyond those of its forms.
  unsigned penalty = 0;    ///< Beyond the cost of its forms.
  bool isNative = true;    ///< It uses its form at the form's own type, which settles a tie.
  uint8_t condition = noIndex;
};

struct DraftIntrinsic {
  std::string name;
  uint8_t part;
  DraftRule rule;
  uint8_t mask = noIndex, otherwise = noIndex, maskedLanes = 0;
};

/// Adds a record whose padding is zero, so that equal descriptions give equal bytes. Set its fields one by
/// one.
template <class Record>
Record &appendZeroed(std::vector<Record> &table) {
  Record &record = table.emplace_back();
  std::memset(static_cast<void *>(&record), 0, sizeof record);
  return record;
}

template <class Table>
Range rangeFrom(size_t first, const Table &table) {
  return {static_cast<uint32_t>(first), static_cast<uint32_t>(table.size() - first)};
}

template <class Table, class Elements>
Range appendAll(Table &table, const Elements &elements) {
  const size_t first = table.size();
  table.insert(table.end(), elements.begin(), elements.end());
  return rangeFrom(first, table);
}

/// What choices between forms go by. One that keeps part of a register which is not an input waits for
/// whatever wrote that last.
inline unsigned costInUse(const Form &form) {
  constexpr unsigned mergePenalty = 5;
  return form.cost + (form.is(Form::KeepsUpperBits) ? mergePenalty : 0);
}

inline unsigned formIndex(Op op) { return static_cast<unsigned>(op) - genericOpCount; }

/// Whether the form is made from another, by a mask or a broadcast. Most of its facts follow from the
/// other's.
inline bool isDerived(const Form &form) {
  return form.masking != Form::Masking::None || form.broadcastLanes != 0;
}

/// Two forms that do the same, but that one has memory where the other has a register.
struct FoldEntry {
  unsigned registerForm, memoryForm;
  Fold::Kind kind;
  uint8_t operand;
  bool folds;   ///< The memory form may take the place of the other and its load or store.
  bool unfolds; ///< The reverse.
};

class SampleCache;

struct Description {
  TargetTables tables;
  Semantics semantics;
  std::vector<DraftRule> rules;
  std::vector<DraftIntrinsic> intrinsics; ///< Best first.
  /// By register form and operand, and then best first. Target::folds has only those that are ever best.
  std::vector<FoldEntry> foldEntries;
  mutable std::shared_ptr<SampleCache> samples;

  unsigned formCount() const { return tables.forms.size(); }
  Type pointer() const { return tables.machines[0].pointer; }
  std::string_view text(Text run) const { return {tables.characters.data() + run.first, run.count}; }
  Text addText(std::string_view text) { return {appendAll(tables.characters, text)}; }
  Range addTexts(llvm::ArrayRef<llvm::StringRef> texts);
  /// The position of an equal kind, which is added if need be.
  uint8_t addImmediate(const ImmediateKind &kind);

  FeatureSet withImplied(FeatureSet features) const;
  /// Whether a function can have all these features at once.
  bool arePossible(FeatureSet features) const;

  /// The register class that holds the type, or noIndex.
  uint8_t classOf(Type type) const;
  bool isLegal(Type type) const { return classOf(type) != noIndex; }
  bool keepsSignExtended(Type type) const;
  std::vector<Type> typesOf(uint8_t registerClass) const;
  /// The size of the class's shortest vectors, or 0 if it has none.
  unsigned shortestVectorBits(uint8_t registerClass) const;
};

/// The numbers that constants of this type give an immediate of this kind.
struct Bounds {
  int64_t min, max;
};
Bounds boundsOf(const ImmediateKind &kind, Type type);
/// Whether an immediate of this kind takes every value that the constant or Immediate capture can be.
bool fitsImmediate(const Description &description, Term value, const ImmediateKind &kind);
/// Of the conditions whose bits are set, the one that reads the least state.
unsigned simplestCondition(const Description &description, uint64_t conditions);

// The stages, in their order. Ties go to the form that was defined first; no stage looks at a name.

/// The fields of each Form that need evaluation, and the inverses of conditions.
void deriveFormFacts(Description &description);
/// Transfers, LegalType::loadAddress and the Machine's forms. A transfer's forms are noForm if there are
/// none.
void deriveRoles(Description &description);
void deriveFolds(Description &description);
void deriveVariants(Description &description);
void deriveViews(Description &description);
void deriveAccessViews(Description &description);
void deriveConditionRules(Description &description);
void derivePermutations(Description &description);
void deriveSignCollectors(Description &description);
void derivePairLookups(Description &description);
/// Moves the rules into the tables, best first, without those that would never be chosen.
void fileRules(Description &description);

// What the stages lend each other, and the commands.

/// As Rule::isLoose.
std::array<bool, 2> findLooseness(const Description &description, const DraftRule &rule);

enum class Direction : uint8_t { Move, Load, Store };
/// Whether all that a form does is to carry exactly so many bytes to or from any register of the class.
bool transfers(const Description &description, unsigned form, uint8_t registerClass, unsigned bytes,
               Direction direction);
/// Why two forms are an entry of the fold table, or why not.
std::string explainFold(Description &description, unsigned registerForm, unsigned memoryForm);

/// Adds steps to the tables. `captureNumbers` gives the number that the pattern has for each capture's index.
Range addSteps(Description &description, llvm::ArrayRef<DraftStep> steps,
               llvm::ArrayRef<uint8_t> captureNumbers);
/// The type under which a pattern is filed; see keyTypeOf.
Type keyTypeOf(Term pattern);

} // namespace pleat::model

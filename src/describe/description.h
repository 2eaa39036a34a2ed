// A description while it is being turned into tables, and the stages that derive facts from its semantics.
#pragma once

#include "describe/claims.h"
#include "describe/semantics.h"

#include <cstring>
#include <map>
#include <memory>

namespace llvm {
class Record;
} // namespace llvm

namespace pleat::model {

/// A Step that is not yet in the tables. Its arguments are expressions, all of them leaves.
struct DraftStep {
  Op op;
  Type type = {};
  ExpressionList arguments = {};
  uint8_t output = noIndex; ///< For a form: the position of the operand that is the step's result.
};

struct DraftRule {
  RuleKind kind;
  ExpressionRef pattern;
  std::vector<DraftStep> steps;
  FeatureSet features = 0; ///< Needed in addition to those of its forms.
  unsigned penalty = 0;    ///< Added to the cost of its forms.
  bool isNative = true;    ///< It uses its form at the form's own type. Such a rule wins a tie.
  uint8_t condition = noIndex;
  /// The samples that a view has yet to pass. Most views are beaten, and never need them.
  enum class Trial : uint8_t { Passed, Usual, Thorough } trial = Trial::Passed;
  /// The key of a written rule's claim. A derived rule gets a claim only if it is ever chosen.
  uint64_t claim = 0;
  const llvm::Record *record = nullptr; ///< For a written rule.
  ExpressionRef guard = nullptr;        ///< If set, a condition that the immediates must meet.
};

struct DraftIntrinsic {
  std::string name;
  uint8_t part;
  DraftRule rule;
  uint8_t mask = noIndex, otherwise = noIndex, maskedLanes = 0;
  std::optional<AccessIntrinsic::Kind> access = {};
};

/// Appends a record whose padding bytes are zero, so that equal descriptions give equal tables. Set its
/// fields one by one, since assigning a whole record would copy padding too.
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

/// The cost by which forms are compared. A form that keeps part of a register which is not an input has a
/// false dependency on whatever wrote that register last, and so costs a little more.
inline unsigned costInUse(const Form &form) {
  constexpr unsigned mergePenalty = 5;
  return form.cost + (form.is(Form::KeepsUpperBits) ? mergePenalty : 0);
}

inline unsigned formIndex(Op op) { return static_cast<unsigned>(op) - genericOpCount; }

/// Whether the form was generated from a plain one, by adding a mask or a broadcast. Most of its facts then
/// follow from the plain form's.
inline bool isMaskedOrBroadcast(const Form &form) {
  return form.masking != Form::Masking::None || form.broadcastLanes != 0;
}

/// Two forms that do the same, except that one has a memory operand where the other has a register.
struct FoldEntry {
  unsigned registerForm, memoryForm;
  Fold::Kind kind;
  uint8_t operand;
  bool folds;   ///< The memory form may replace the register form and its load or store.
  bool unfolds; ///< The reverse.
};

class SampleCache;
class DigestCache;

struct Description {
  TargetTables tables;
  Semantics semantics;
  std::vector<Type> boxedTypes;
  std::vector<DraftRule> rules;
  std::vector<DraftIntrinsic> intrinsics; ///< Best first.
  /// Sorted by register form and operand, and then best first. Target::folds keeps only the entries that are
  /// the best choice in some situation.
  std::vector<FoldEntry> foldEntries;
  /// They refer to this description, which must so stay where it is.
  mutable Claims claims;
  /// The key of the claim for each of the tables' rules and permutations, or 0 for one that is a definition.
  std::vector<uint64_t> ruleClaims, permutationClaims;
  /// The run of Target::computedNumbers for each Immediate record with a decoding that has been read.
  std::map<const void *, Range> decodedImmediates;
  mutable std::shared_ptr<SampleCache> samples;
  mutable std::shared_ptr<DigestCache> digests;

  unsigned formCount() const { return tables.forms.size(); }
  Type pointer() const { return tables.machines[0].pointer; }
  std::string_view text(Text run) const { return {tables.characters.data() + run.first, run.count}; }
  unsigned indexOf(const Form &form) const { return &form - tables.forms.data(); }
  std::string nameOf(unsigned form) const { return std::string(text(tables.forms[form].name)); }
  Text addText(std::string_view text) { return {appendAll(tables.characters, text)}; }
  Range addTexts(llvm::ArrayRef<llvm::StringRef> texts);
  /// The index of this kind in the tables. It is added unless an equal one is there.
  uint8_t addImmediate(const ImmediateKind &kind);
  /// Likewise for Target::registerSets.
  uint8_t addRegisterSet(RegisterSet registers);
  /// As Target::registersOf.
  RegisterSet registersOf(const Slot &slot) const {
    return slot.registerSet == noIndex ? tables.registerClasses[slot.registerClass].members
                                       : tables.registerSets[slot.registerSet];
  }
  /// The slot of a register operand, or of an address's base.
  const Slot &slotOf(const Form &form, unsigned position) const;
  /// Whether each register operand that both forms have takes, in `wide`, every register that it does in
  /// `narrow`.
  bool takesRegistersOf(const Form &wide, const Form &narrow) const;

  FeatureSet withImplied(FeatureSet features) const;
  /// Whether a function can have all these features at once.
  bool arePossible(FeatureSet features) const;

  /// The register class that holds the type, or noIndex.
  uint8_t classOf(Type type) const;
  bool isLegal(Type type) const { return classOf(type) != noIndex; }
  /// The type's LegalType::otherType, if this is the class of that. Otherwise void.
  Type carrierIn(uint8_t registerClass, Type type) const;
  /// Whether every value of the type fills its register: an integer by its sign, a float with ones.
  bool keepsExtended(Type type) const;
  std::vector<Type> typesOf(uint8_t registerClass) const;
  /// The size of the class's shortest vectors, or 0 if it has none.
  unsigned shortestVectorBits(uint8_t registerClass) const;
};

/// The range of numbers that both fit an immediate of some kind and can be constants of some type.
struct Bounds {
  int64_t min, max;
};
Bounds boundsOf(const ImmediateKind &kind, Type type);
/// For a computed immediate, its numbers within those bounds.
std::span<const ComputedNumber> computedNumbersOf(const Description &description, const ImmediateKind &kind,
                                                  Type type);
/// Whether the selector can work out the step's argument as a number: it is a constant, an Immediate leaf
/// that is never a symbol, or arithmetic on those. `steps` are those of its rule.
bool isKnownNumber(const Description &description, llvm::ArrayRef<DraftStep> steps, ExpressionRef argument);
bool isKnownNumber(const Description &description, llvm::ArrayRef<DraftStep> steps, const DraftStep &step);
/// Whether the argument is a known number that only the rule's own claim can show to fit the immediate.
bool isComputedArgument(const Description &description, llvm::ArrayRef<DraftStep> steps,
                        ExpressionRef argument, const ImmediateKind &kind);
/// Whether an immediate of this kind accepts `value`: a constant, or every number that an Immediate leaf can
/// match.
bool fitsImmediate(const Description &description, ExpressionRef value, const ImmediateKind &kind);
/// Among the conditions whose bits are set, the one whose test reads the fewest states.
unsigned simplestCondition(const Description &description, uint64_t conditions);

// The stages of derivation, in the order in which they run. No stage looks at an instruction's name, and ties
// go to the form that was defined first.

/// Sets the fields of each Form that are found by running its semantics, and the inverse of each condition.
void deriveFormFacts(Description &description);
void deriveReadBits(Description &description);
/// Finds the forms that copy, load and store each register class, compute an address, jump, call and so on. A
/// role that no form can fill gets noForm.
void deriveRoles(Description &description);
/// Sets Form::otherModes.
void deriveOtherModes(Description &description);
void deriveFolds(Description &description);
void deriveFusions(Description &description);
void deriveCarrySteps(Description &description);
void deriveVariants(Description &description);
/// Sets Form::twins and Target::crossings.
void deriveTwins(Description &description);
void deriveViews(Description &description);
void deriveAccessViews(Description &description);
void deriveConditionRules(Description &description);
void derivePermutations(Description &description);
void deriveSignCollectors(Description &description);
void derivePairLookups(Description &description);
void deriveInterleavedAccesses(Description &description);
/// Writes the rules to the tables, best first, leaving out those that would never be chosen.
void buildRuleTables(Description &description);
/// Sets Form::shortForms and RegisterClass::favoured.
void deriveShortForms(Description &description);

// Helpers that the stages share with each other and with pleat-target.

/// Runs the rule's `trial`, unless the rule is known to be proved.
bool passesTrial(const Description &description, const DraftRule &rule);
/// Computes Rule::isLoose: whether the steps can differ from the pattern in rounding or in floating-point
/// exceptions, if the pattern's comparison is quiet and if it signals.
std::array<bool, 2> findLooseness(const Description &description, const DraftRule &rule);
/// That is found on samples. This claims it for all values, and sets `isLoose` where that is refuted.
void claimStrictness(const Description &description, const DraftRule &rule, std::array<bool, 2> &isLoose);

/// The part of an output's register on which a twin must agree with the form.
Type comparedInTwin(const Description &description, unsigned form, unsigned twin, unsigned position);

enum class Direction : uint8_t { Move, Load, Store };
/// Whether the form does nothing but move, load or store exactly this many bytes, for any register of the
/// class.
bool transfers(const Description &description, unsigned form, uint8_t registerClass, unsigned bytes,
               Direction direction);
/// Explains in words why two forms are an entry of the fold table, or why they are not.
std::string explainFold(Description &description, unsigned registerForm, unsigned memoryForm);

/// Writes steps to the tables. `captureNumbers` maps a capture's index in the draft to its number in the
/// stored pattern.
Range addSteps(Description &description, llvm::ArrayRef<DraftStep> steps,
               llvm::ArrayRef<uint8_t> captureNumbers);
/// The type under which a rule with this pattern is indexed. It agrees with keyTypeOf for a node of the IR.
Type keyTypeOf(ExpressionRef pattern);

} // namespace pleat::model

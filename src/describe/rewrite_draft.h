// A rewrite between its reading and the tables, and the stages that it goes through.
#pragma once

#include "describe/source.h"
#include "prove/claim.h"

#include <memory>

namespace pleat::prove {
class Term;
}

namespace pleat::model {

/// One Rewrite record, with one choice for each `oneof` and `anyorder` in its pattern.
struct DraftRewrite {
  const Record *record = nullptr;
  unsigned variant = 0; ///< Counts the drafts of one record.
  std::vector<RewriteStep> steps;
  uint8_t result = 0;
  bool takesScalars = true, takesVectors = true, isCanonical = false;
  unsigned minWidth = 1, maxWidth = 64;
  FeatureSet features = 0;
  /// The types that its text mentions. The proof tries them as well as its usual ones.
  llvm::SmallVector<Type, 2> namedTypes;
  /// The pattern's names, each with its step.
  llvm::SmallVector<std::pair<llvm::StringRef, uint8_t>, 6> names;

  Op rootOp() const { return steps[0].op; }
};

/// Whether an operation may occur in a rewrite. They all work lane by lane, but for Bitcast.
constexpr bool isRewritable(Op op) {
  return has(op, OpInfo::Arithmetic | OpInfo::Compares | OpInfo::ConvertsNumber) ||
         isOneOf(op, {Op::Select, Op::Freeze, Op::Bitcast});
}

enum class Elements : uint8_t { Any, Integers, Floats };
Elements operandElements(Op op);
Elements resultElements(Op op);

/// Reads the Rewrite records into the tables, and hands their claims to the description.
void readRewrites(Source &source, Description &description);

// rewrite_tables.cpp

/// The rewrites are given best first.
void buildRewriteTables(const Source &source, TargetTables &tables,
                        llvm::ArrayRef<std::shared_ptr<const DraftRewrite>> rewrites);

// rewrite_types.cpp

/// What is known of each step once all of a rewrite's types have been chosen: for a value of the pattern, its
/// type; for a type, that type; and for a number, its value if that follows from the types alone.
using Typing = std::vector<std::optional<int64_t>>;
inline std::optional<int64_t> knownInput(const Typing &known, const RewriteStep &step, unsigned position) {
  return step.inputs[position] == RewriteStep::ownNumber ? step.number : known[step.inputs[position]];
}

/// The types at which a rewrite is proved. Each is a type of the root, or of what the root compares.
llvm::SmallVector<Type, 16> keyTypesOf(const DraftRewrite &rewrite);
/// Tries a range of widths for each type that does not follow from the key type, and visits the choices that
/// no condition on types rules out. It stops, and returns true, as soon as `visit` does.
bool findTyping(const DraftRewrite &rewrite, Type key, llvm::function_ref<bool(const Typing &)> visit);

// rewrite_affinity.cpp

/// Whether the pattern and the replacement both have the form `a * leaf + b`, where nothing else that matters
/// depends on the leaf: neither `a` and `b`, nor poison, traps and conditions.
bool isAffineIn(const DraftRewrite &rewrite, const Typing &known, size_t leaf);

// rewrite_claims.cpp

/// That the rewrite is right at each of its key types, and that it can apply at one of them.
std::vector<prove::Claim> claimsOf(const std::shared_ptr<const DraftRewrite> &rewrite);
/// computeNumber, on terms of 64 bits.
prove::Term computeNumber(Op op, prove::Term first, prove::Term second, prove::Term third);

/// A part of a rewrite as it is written. TableGen would print its words as anonymous records.
std::string rewriteText(const llvm::Init &value);

} // namespace pleat::model

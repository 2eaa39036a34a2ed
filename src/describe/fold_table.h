// The fold table in full, for people and for tests. The compiler keeps only what it needs, in Target::folds.
#pragma once

#include "describe/description.h"

namespace llvm {
class raw_ostream; // NOLINT(readability-identifier-naming)
} // namespace llvm

namespace pleat::model {

struct FoldRow : FoldEntry {
  unsigned bytes, alignment;
  FeatureSet features;
  /// `foldRank` ranks the row among those that fold the same operand of the same form, and `unfoldRank` among
  /// those that unfold the same form. The best is 1, and 0 means that the row does not apply in that
  /// direction.
  unsigned foldRank = 0, unfoldRank = 0;

  bool stores() const { return kind == Fold::Kind::Store || kind == Fold::Kind::LoadAndStore; }
};

std::vector<FoldRow> foldRowsOf(const Description &description);

/// Prints a line for each row.
void printFolds(const Description &description, llvm::raw_ostream &out);
void printFoldsAsJson(const Description &description, llvm::raw_ostream &out);
/// The index of the form with this name. Throws CompileError if there is none.
unsigned formNamed(const Description &description, std::string_view name);

} // namespace pleat::model

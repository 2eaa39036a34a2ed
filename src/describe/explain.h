// Says in words what a description holds, and what is derived from it. Faults throw CompileError.
#pragma once

#include "describe/describe.h"

#include <functional>

namespace pleat {

/// Prints all that is derived for an instruction or for one form, and the views that were refused.
void explainInstruction(const std::string &path, const std::vector<std::string> &includeDirectories,
                        const std::string &name, llvm::raw_ostream &out);

/// Writes the instruction reference, as Markdown.
void writeReference(const std::string &path, const std::vector<std::string> &includeDirectories,
                    llvm::raw_ostream &out);

/// Words to put at the end of the line of an entry, which is given by its index or with its register form.
struct EntryNotes {
  std::function<std::string(size_t)> ofRule, ofPermutation;
  std::function<std::string(Op, const Fold &)> ofFold;
  std::function<std::string(const Fusion &)> ofFusion;
  std::function<std::string(const CarryStep &)> ofCarryStep;
};

/// The lines of dumpTables that concern one form.
void dumpForm(const Target &target, Op form, const EntryNotes &notes, llvm::raw_ostream &out);

} // namespace pleat

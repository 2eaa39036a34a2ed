// Turns a description into a target's tables. docs/descriptions/rules.md says what is derived, and from what.
#pragma once

#include "target/target.h"

namespace llvm {
class raw_ostream; // NOLINT(readability-identifier-naming)
} // namespace llvm

namespace pleat {
namespace model {
struct Semantics;
} // namespace model

/// Throws CompileError, with the file and line, for a mistake in the description. `filesRead` receives the
/// path of each file that the result depends on. Only one thread at a time may call this, because TableGen's
/// parser has global state.
TargetTables describe(const std::string &path, const std::vector<std::string> &includeDirectories,
                      std::vector<std::string> *filesRead = nullptr);

/// The serialized tables, from the user's cache if the description is large and has not changed.
std::vector<std::byte> loadTables(const std::string &path,
                                  const std::vector<std::string> &includeDirectories);

/// The path of the built-in target's description, if the argument names one. Otherwise the argument itself.
std::string descriptionPath(const std::string &nameOrPath);

/// Reads the semantics of a target's forms, which its tables do not hold, from the description that gave
/// those tables. This derives nothing, so it is quick.
model::Semantics describeSemantics(const Target &target, const std::string &path,
                                   const std::vector<std::string> &includeDirectories);

/// Writes the table of LLVM's settings as Markdown: all of it, or only what the description adds.
void writeSettings(const std::string &path, const std::vector<std::string> &includeDirectories, bool onlyOwn,
                   llvm::raw_ostream &out);

/// Lists what was derived, a line for each form, rule and permutation.
void dumpTables(const Target &target, llvm::raw_ostream &out);

} // namespace pleat

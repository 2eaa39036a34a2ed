// Turns a description into a target's tables. docs/descriptions.md says what is derived, and from what.
#pragma once

#include "target/target.h"

namespace llvm {
class raw_ostream; // NOLINT(readability-identifier-naming)
} // namespace llvm

namespace pleat {
namespace model {
struct Semantics;
} // namespace model

/// Throws CompileError, with the file and line, for a fault in the description. `filesRead` receives the path
/// of each file that the result depends on. Only one thread at a time may call it: TableGen's parser has
/// global state.
TargetTables describe(const std::string &path, const std::vector<std::string> &includeDirectories,
                      std::vector<std::string> *filesRead = nullptr);

/// The serialized tables, from the user's cache if the description is large and has not changed.
std::vector<std::byte> loadTables(const std::string &path,
                                  const std::vector<std::string> &includeDirectories);

/// The description of the built-in target of this name, or else the argument.
std::string descriptionPath(const std::string &nameOrPath);

/// Reads what the tables leave out, from the description that gave them. This derives nothing, so it is
/// quick.
model::Semantics describeSemantics(const Target &target, const std::string &path,
                                   const std::vector<std::string> &includeDirectories);

/// Writes the table of LLVM's settings as Markdown: all of it, or only what the description adds.
void writeSettings(const std::string &path, const std::vector<std::string> &includeDirectories, bool onlyOwn,
                   llvm::raw_ostream &out);

/// Lists what was derived, a line for each form, rule and permutation.
void dumpTables(const Target &target, llvm::raw_ostream &out);

} // namespace pleat

// Finds the target for a triple and a processor, as LLVM names them.
#pragma once

#include "target/target.h"

#include <llvm/ADT/StringExtras.h>

namespace pleat {

template <class Record>
std::string namesOf(const Target &target, std::span<const Record> table) {
  return llvm::join(llvm::map_range(table, [&](const Record &record) { return target.text(record.name); }),
                    ", ");
}

std::string namesOf(std::span<const Target> targets);

/// `described`, unless it is null, takes the place of the built-in targets. An empty triple stands for that
/// one, or else for the host. An architecture, as -march names it, replaces the triple's. Throws CompileError
/// if no target has the triple and the processor.
const Target &chooseTarget(const Target *described, std::span<const Target> builtIn, std::string_view wanted,
                           const std::string &processor, const std::string &architecture = "");

/// Throws CompileError if the target lacks a processor that the user has named.
void requireProcessor(const Target &target, const std::string &processor);

/// The list of features, after those of the host if the processor is "native".
std::string withHostFeatures(std::string_view processor, const std::string &features);

} // namespace pleat

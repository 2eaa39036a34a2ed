// Reads the text form of a module, in any phase, as docs/ir-text.md describes it.
#pragma once

#include "text/names.h"

namespace pleat {

struct ParsedModule {
  Module module;
  std::vector<Function> functions;
  std::string lastPass; ///< The last that the code has been through; empty if the text does not say.
};

/// The name of the target that the text says it is for, or nothing.
std::string targetNamedIn(std::string_view fileName, std::string_view text);

/// A function that names no processor gets `features`. The functions are verified. Throws CompileError, with
/// the file's name and a line.
ParsedModule parse(std::string_view fileName, std::string_view text, const text::TargetNames &names,
                   FeatureSet features);

} // namespace pleat

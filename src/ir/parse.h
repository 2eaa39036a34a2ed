// Reads the text form of generic code, so that a pass can be tested on its own.
#pragma once

#include "ir/function.h"

#include <deque>

namespace pleat {

struct ParsedModule {
  /// It has a symbol for each name in the text. Those of no function there are undefined, and not
  /// preemptible.
  Module module;
  std::vector<Function> functions;
  std::deque<std::string> libraryNames; ///< The functions refer to these.
};

/// The functions are verified; those that state no features get `features`. Throws CompileError, with `name`
/// and the line.
ParsedModule parse(std::string_view name, std::string_view text, FeatureSet features);

} // namespace pleat

// Prints a module and its functions, in any phase, as docs/ir-text.md describes. parse.h reads them back.
#pragma once

#include "text/names.h"

namespace pleat {

class Printer {
public:
  Printer(const Target &target, const Module &module);

  /// All that comes before the first function. `lastPass` is the last that the code has been through, or
  /// empty if that is not known.
  std::string printModule(std::string_view lastPass) const;
  std::string printFunction(const Function &function) const;

private:
  const Module &module_;
  text::TargetNames names_;
  text::NameTable symbols_{"a symbol"};
};

} // namespace pleat

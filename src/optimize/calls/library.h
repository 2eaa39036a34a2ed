// What the optimizer knows of the C library, and of C++'s allocation.
#pragma once

#include "optimize/program.h"

namespace pleat::optimize {

class Simplifier;
struct Workbench;

/// For a function that the module does not define. It says nothing unless the name is one of the library's.
Summary librarySummaryOf(std::string_view name);

/// What stands for a call of the library.
struct LibraryReplacement {
  Value result;   ///< None if the call must stay.
  Value transfer; ///< A node that is not placed, and does the call's work on memory.
};
LibraryReplacement replaceLibraryCall(Workbench &bench, Simplifier &code, Value call, LibraryFunction which);

} // namespace pleat::optimize

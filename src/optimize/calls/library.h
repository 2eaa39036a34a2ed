// What the optimizer knows of the C library, and of C++'s allocation.
#pragma once

#include "optimize/program.h"

namespace pleat::optimize {

class Forwarding;
class Simplifier;
struct Workbench;

/// For a function that the module does not define. It says nothing unless the name is one of the library's.
Summary librarySummaryOf(std::string_view name);

/// Places the code that does the call's work, and returns its result. None if the call must stay.
Value replaceLibraryCall(Workbench &bench, Simplifier &code, Forwarding &memory, Value call,
                         LibraryFunction which);

} // namespace pleat::optimize

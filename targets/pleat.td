// The classes from which every description is written. docs/descriptions.md is their reference, with examples.
#ifndef PLEAT_TD
#define PLEAT_TD

include "pleat-classes/expressions.td"
include "pleat-classes/registers.td"
include "pleat-classes/symbols.td"
include "pleat-classes/operands.td"
include "pleat-classes/instructions.td"
include "pleat-classes/rules.td"
include "pleat-classes/inline-assembly.td"
include "pleat-classes/calls.td"
include "pleat-classes/machine.td"
include "pleat-classes/settings.td"
include "pleat-classes/testing.td"

include "pleat-rewrites/standard.td"
include "pleat-settings.td"

#endif

// x86-64, in AT&T syntax, with the System V ABI.
include "pleat.td"

include "x86-64/features.td"
include "x86-64/registers.td"
include "x86-64/operands.td"
include "x86-64/formats.td"

include "x86-64/moves.td"
include "x86-64/arithmetic.td"
include "x86-64/multiply.td"
include "x86-64/shifts.td"
include "x86-64/bits.td"
include "x86-64/control.td"
include "x86-64/sse-moves.td"
include "x86-64/sse-shuffles.td"
include "x86-64/sse-integer.td"
include "x86-64/sse-float.td"
include "x86-64/sse-conversions.td"
include "x86-64/sse-opaque.td"
include "x86-64/x87.td"
include "x86-64/threads.td"

include "x86-64/abi.td"

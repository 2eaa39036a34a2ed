// MIPS64 Release 6, little-endian, with the FPU, MSA and the n64 ABI.
include "pleat.td"

include "mips64/registers.td"
include "mips64/operands.td"
include "mips64/formats.td"

include "mips64/moves.td"
include "mips64/arithmetic.td"
include "mips64/bits.td"
include "mips64/control.td"
include "mips64/threads.td"
include "mips64/float.td"
include "mips64/environment.td"
include "mips64/msa-formats.td"
include "mips64/msa-moves.td"
include "mips64/msa-integer.td"
include "mips64/msa-bits.td"
include "mips64/msa-float.td"
include "mips64/msa-intrinsics.td"
include "mips64/inline-assembly.td"

include "mips64/abi.td"
include "mips64/testing.td"

// RISC-V, little-endian: RV64GC with Zba, Zbb, Zbs and Zicond, and the LP64D ABI. If RISCV_32 is defined, RV32IMAC and ILP32.
include "pleat.td"

include "riscv/registers.td"
include "riscv/symbols.td"
include "riscv/operands.td"
include "riscv/formats.td"

include "riscv/integer.td"
include "riscv/sequences.td"
include "riscv/memory.td"
include "riscv/control.td"
include "riscv/multiply.td"
include "riscv/bits.td"
include "riscv/atomics.td"
#ifndef RISCV_32
include "riscv/float.td"
#endif
include "riscv/compressed.td"
include "riscv/inline-assembly.td"

include "riscv/abi.td"
include "riscv/machine.td"
include "riscv/settings.td"
include "riscv/testing.td"

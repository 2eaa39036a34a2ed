// RV32IMAC with the ILP32 ABI, for bare metal.
#define RISCV_32
include "riscv/riscv.td"

// A GPU-like machine whose operands are registers or immediates. See README.md.
include "machine.td"
include "fused.td"

def : GpuMachine;

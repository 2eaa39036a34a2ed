// The GPU-like machine, with a trampoline that is given as bytes. They are never run.
include "9ec561b/examples/gpu/machine.td"

def : GpuMachine {
  let trampoline = [0xa1, 0xa2] # !listsplat(0, 4) # [0xb1] # !listsplat(0, 4) # [0xc1];
  let trampolineFunctionOffset = 2;
  let trampolineChainOffset = 7;
}

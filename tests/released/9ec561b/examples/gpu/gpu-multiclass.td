// The same machine as gpu.td, with an instruction for each place that the immediate may have.
include "machine.td"

class Ternary<string mnemonic, dag result, Operand first, Operand second, Operand third>
    : Instruction<(ops F:$d, first:$a, second:$b, third:$c), mnemonic # " $d, $a, $b, $c", [(set $d, result)]>;

multiclass Fused<dag result> {
  def _RRR : Ternary<!tolower(NAME), result, F, F, F>;
  let cost = 14 in {
    def _RRI : Ternary<!tolower(NAME), result, F, F, Float32>;
    def _RIR : Ternary<!tolower(NAME), result, F, Float32, F>;
    def _IRR : Ternary<!tolower(NAME), result, Float32, F, F>;
  }
}

defm FMA : Fused<(fma $a, $b, $c)>;
defm MAD : Fused<(fadd (fmul $a, $b), $c)>;

def : Rule<(fsub F:$c, (fmul F:$a, F:$b)), [(MAD_RRR (fneg $a), $b, $c)]>;
def : Rule<(fsub Float32:$c, (fmul F:$a, F:$b)), [(MAD_RRI (fneg $a), $b, $c)]>;
def : Rule<(fsub F:$c, (fmul F:$a, Float32:$b)), [(MAD_RIR (fneg $a), $b, $c)]>;
def : Rule<(fsub Float32:$c, (fmul F:$a, Float32:$b)), [(MAD_RRI (fneg $a), $b, $c)]>;

def : GpuMachine;

// Instructions of three sources, any one of which may be an immediate. Each definition has four forms.
class Fused<dag result>
    : Instruction<(ops F:$d, FSource:$a, FSource:$b, FSource:$c), !tolower(NAME) # " $d, $a, $b, $c",
                  [(set $d, result)]> {
  let maxImmediates = 1;
}

def FMA : Fused<(fma $a, $b, $c)>;
// It rounds twice, so it is selected for a multiplication and then an addition.
def MAD : Fused<(fadd (fmul $a, $b), $c)>;

// A rule takes alternatives too.
def : Rule<(fsub FSource:$c, (fmul F:$a, FSource:$b)), [(MAD (fneg $a), $b, $c)]>;

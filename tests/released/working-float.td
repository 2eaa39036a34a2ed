// The tiny machine with a unit that holds only doubles. It computes with floats by converting their bits.
include "9ec561b/tests/targets/tiny/tiny.td"

foreach n = 0...3 in
  def D#n : Register<["d" # n], n, !add(n, 16)>;
def Doubles : RegisterClass<64, [f64], [D0, D1, D2, D3]>;
def Double : RegisterOperand<Doubles, f64>;

def DMOV : Instruction<(ops Double:$d, Double:$a), "dmov $d, $a", [(set $d, $a)]>;
def DLOAD : Instruction<(ops Double:$d, Memory<Offset, f64, 8>:$m), "dload $d, $m", [(set $d, $m)]>;
def DSTORE : Instruction<(ops Double:$a, Memory<Offset, f64, 8>:$m), "dstore $a, $m", [(set $m, $a)]>;
def DMUL : Instruction<(ops Double:$d, Double:$a, Double:$b), "dmul $d, $a, $b", [(set $d, (fmul $a, $b))]>;

def WIDEN : Instruction<(ops Double:$d, Reg:$a), "widen $d, $a", [(set $d, (fpext f64, (bitcast f32, $a)))]>;
def NARROW : Instruction<(ops Reg:$d, Double:$a), "narrow $d, $a", [(set $d, (bitcast i32, (fptrunc f32, $a)))]>;
def : Intrinsic<"floatfrombits", (ops i32:$x), [(WIDEN $x)]>;
def : Intrinsic<"floattobits", (ops f64:$x), [(NARROW $x)]>;

// Rules for the integer instructions: what takes several, or takes arithmetic on constants.

foreach s = sizes in {
  defvar t = s.type;
  foreach high = ["", "_HIGH"] in {
    defvar fits = !if(!empty(high), (ult (sub 0, $n), 0x1000), (eq (and (sub 0, $n), !xor(0xfff000, -1)), 0));
    def : Rule<(add t:$x, s.any:$n), [(Named<"SUBI" # high # s.name>.it $x, (sub 0, $n))]> { let onlyIf = fits; }
  }
  def : Rule<(urem t:$x, t:$y), [(Named<"MSUB" # s.name>.it (udiv $x, $y), $y, $x)]>;
  def : Rule<(srem t:$x, t:$y), [(Named<"MSUB" # s.name>.it (sdiv $x, $y), $y, $x)]>;
  def : Rule<(cttz t:$x), [(ctlz (bitreverse $x))]>;
}

// Products with a constant, as shifts and sums. vector-products.td has more for vectors.

let minWidth = 2 in {
  def : Rewrite<(mul $x, constant:$f), (shl $x, (cttz $f)), [(ispowerof2 (bitsof $f))]>;
  def : Rewrite<(mul $x, constant:$f), (sub 0, (shl $x, (cttz $f))), [(ispowerof2 (sub 0, $f))]>;
}

// These take at most two instructions, counting x + x * scale as one.
let vectors = false, minWidth = 2 in {
  defvar forSpeed = [(sgt $f, 0), (unless (forsize))];
  def : Rewrite<(mul $x, constant:$f), (shl (add $x, (shl $x, (cttz $scale))), (cttz $f)),
                [(define $scale, (sub (lshr $f, (cttz $f)), 1)), (isscale $scale), (ispowerof2 $scale)] # forSpeed>;
  def : Rewrite<(mul $x, constant:$f), (add $x, (shl $x, (cttz (sub $f, 1)))), [(ispowerof2 (sub $f, 1))] # forSpeed>;
  def : Rewrite<(mul $x, constant:$f), (sub (shl $x, (cttz (add $f, 1))), $x), [(ispowerof2 (add $f, 1))] # forSpeed>;

  foreach shifts = [[2, 2], [1, 3], [2, 3], [3, 3]] in {
    defvar first = !shl(1, shifts[0]);
    defvar second = !shl(1, shifts[1]);
    def : Rewrite<(mul $x, !mul(!add(first, 1), !add(second, 1))), (add $part, (shl $part, shifts[1])),
                  [(unless (forsize)), (isscale first), (isscale second),
                   (define $part, (add $x, (shl $x, shifts[0])))]>;
  }
}

// Selects that are something simpler. One of conditions stays a select, since `and` would let poison through.

let vectors = false in {
  def : Rewrite<(select (xor $c, -1), $a, $b), (select $c, $b, $a)>;
  def : Rewrite<(select $c, (select $c, $a, $unused), $b), (select $c, $a, $b)>;
  def : Rewrite<(select $c, $a, (select $c, $unused, $b)), (select $c, $a, $b)>;
  def : Rewrite<(select $c, constant:$a, $a), (or $a, 0)>;

  let maxWidth = 1 in {
    def : Rewrite<(oneof (select $c, -1, 0), (select $c, $c, 0), (select $c, -1, $c)), (or $c, 0)>;
    def : Rewrite<(select $c, 0, -1), (xor $c, -1)>;
  }
}

let vectors = false, minWidth = 2 in {
  def : Rewrite<(select $c, 1, 0), (zext $c)>;
  def : Rewrite<(select $c, 0, 1), (zext (xor $c, -1))>;
  def : Rewrite<(select $c, -1, 0), (sext $c)>;
  def : Rewrite<(select $c, (oneuse (zext i1:$b)), 0), (zext (select $c, $b, 0))>;
  def : Rewrite<(select $c, 1, (oneuse (zext i1:$b))), (zext (select $c, -1, $b))>;
  def : Rewrite<(select $c, 0, (oneuse (zext i1:$b))), (zext (select $c, 0, $b))>;
  def : Rewrite<(select $c, (oneuse (zext i1:$b)), 1), (zext (select $c, $b, -1))>;
  def : Rewrite<(oneof (select (eq $x, constant:$k), $k, $x), (select (ne $x, constant:$k), $x, $k)),
                (or $x, 0)>;
  def : Rewrite<(select $c, (oneuse (add $x, 1)), $x), (add $x, (zext $c))>;
  def : Rewrite<(select $c, $x, (oneuse (add $x, 1))), (add $x, (zext (xor $c, -1)))>;

  //===--- Minima, maxima and magnitudes ---===//

  foreach order = [[slt, sle, sgt, sge, smin, smax], [ult, ule, ugt, uge, umin, umax]] in {
    defvar less = order[0];
    defvar atMost = order[1];
    defvar greater = order[2];
    defvar atLeast = order[3];
    defvar min = order[4];
    defvar max = order[5];
    defvar isLess = (oneof (less $x, $y), (atMost $x, $y));
    defvar isGreater = (oneof (greater $x, $y), (atLeast $x, $y));
    def : Rewrite<(oneof (select isLess, $x, $y), (select isGreater, $y, $x)), (min $x, $y)>;
    def : Rewrite<(oneof (select isGreater, $x, $y), (select isLess, $y, $x)), (max $x, $y)>;

    // The second half of a clamp.
    def : Rewrite<(select (greater $x, constant:$high), $high, (max $x, constant:$low)), (min (max $x, $low), $high),
                  [(atMost $low, $high)]>;
    def : Rewrite<(select (less $x, constant:$low), $low, (min $x, constant:$high)), (max (min $x, $high), $low),
                  [(atMost $low, $high)]>;
  }
  def : Rewrite<(oneof (select (slt $x, 0), (sub 0, $x), $x), (select (sgt $x, -1), $x, (sub 0, $x)),
                       (select (sgt $x, 0), $x, (sub 0, $x))),
                (abs $x)>;
}

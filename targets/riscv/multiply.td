// M: multiplication and division.

// Division never traps. A divisor of zero gives a quotient of all ones and the dividend as the remainder, and the least
// number divided by -1 wraps.
class Divisions<dag a, dag b> {
  defvar byZero = (eq b, 0);
  defvar unsignedDivisor = (select byZero, 1, b);
  defvar signedDivisor = (select (ule (add b, 1), 1), 1, b);
  list<dag> results = [(select byZero, -1, (select (eq b, -1), (sub 0, a), (sdiv a, signedDivisor))),
                       (select byZero, -1, (udiv a, unsignedDivisor)),
                       (select byZero, a, (srem a, signedDivisor)),
                       (select byZero, a, (urem a, unsignedDivisor))];
}

let features = [Zmmul], cost = 34 in {
  def MUL : RType<OP, 0, 1, (mul $rs1, $rs2)>;
  def MULH : RType<OP, 1, 1, (smulhigh $rs1, $rs2)>;
  def MULHSU : RType<OP, 2, 1, (sub (umulhigh $rs1, $rs2), (and (ashr $rs1, !sub(xlen.width, 1)), $rs2))>;
  def MULHU : RType<OP, 3, 1, (umulhigh $rs1, $rs2)>;
  if is64 then
    def MULW : RType<OP_32, 0, 1, OnWords<(mul word1, word2)>.it>;
}

let features = [M], cost = 204 in
  foreach n = 0...3 in {
    defvar name = ["DIV", "DIVU", "REM", "REMU"][n];
    def ""#name : RType<OP, !add(4, n), 1, Divisions<(or $rs1, 0), (or $rs2, 0)>.results[n]>;
    if is64 then
      def name#W : RType<OP_32, !add(4, n), 1, OnWords<Divisions<word1, word2>.results[n]>.it> { let cost = 154; }
  }

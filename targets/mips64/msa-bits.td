// MSA's logic, shifts and operations on single bits.

// Bits from `ifSet` where the mask has ones, and from `ifClear` elsewhere.
class Blend<dag mask, dag ifSet, dag ifClear> { dag it = (or (and ifSet, mask), (and ifClear, (xor mask, -1))); }

defvar wd = (or $wd, 0);
defvar ws = (or $ws, 0);
defvar wt = (or $wt, 0);

// Each has a form on two whole vectors (AND_V), and one that applies an immediate to every byte (ANDI_B).
foreach n = 0...6 in {
  defvar name = ["AND", "OR", "NOR", "XOR", "BMNZ", "BMZ", "BSEL"][n];
  defvar result = [(and $ws, $wt), (or $ws, $wt), (xor (or $ws, $wt), -1), (xor $ws, $wt),
                   Blend<wt, ws, wd>.it, Blend<wt, wd, ws>.it, Blend<wd, wt, ws>.it][n];
  def name # _V : ThreeVectors<name, "V", 0x1e, B.r, B.r, result> { let encoding{25-21} = n; }
  def name # I_B : FormatI8<name # "I", B, result, !div(n, 4), !and(n, 3)>;
}

foreach s = shapes in {
  defvar f = "_" # s.name;
  defvar top = !sub(s.width, 1);
  defvar count = (and $wt, top);
  defvar oneBit = (shl (s.type 1), count);
  // The last bit that a right shift drops, which the rounding shifts add back.
  defvar dropped = (and (lshr (shl $ws, 1), count), 1);

  // Each takes a count or a bit's number from the lanes of a register (SLL), or from an immediate (SLLI).
  foreach n = 0...9 in {
    defvar name = ["SLL", "SRA", "SRL", "BCLR", "BSET", "BNEG", "BINSL", "BINSR", "SRAR", "SRLR"][n];
    defvar result = [(shl $ws, count), (ashr $ws, count), (lshr $ws, count),
                     (and $ws, (xor oneBit, -1)), (or $ws, oneBit), (xor $ws, oneBit),
                     Blend<(ashr (s.type s.least), count), ws, wd>.it, Blend<(shl (s.type -2), count), wd, ws>.it,
                     (add (ashr $ws, count), dropped), (add (lshr $ws, count), dropped)][n];
    defvar rounds = !ge(n, 8);
    def name # f : Format3R<name, s, result, !if(rounds, 0x15, 0x0d), !if(rounds, !sub(n, 7), n)>;
    def name # I # f : FormatBit<name # "I", s, result, !if(rounds, 0x0a, 0x09), !if(rounds, !sub(n, 6), n)>;
  }

  def PCNT#f : Format2R<"PCNT", s, (ctpop $ws), 1>;
  def NLOC#f : Format2R<"NLOC", s, (ctlz (xor $ws, -1)), 2>;
  def NLZC#f : Format2R<"NLZC", s, (ctlz $ws), 3>;

  def : Rule<(xor s.type:$x, -1), [(NOR_V $x, $x)]>;
}

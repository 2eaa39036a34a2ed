// MSA's loads, stores, moves and shuffles, and its branches.

// A load or a store. The format scales the offset, and in little-endian mode has no other effect.
class VectorAccess<string name, Shape s, dag statement, bits<4> operation>
    : Msa<name, s.name, 0, (ops s.r:$wd, Memory<AddressMode<Signed<i64, 10, !div(s.width, 8)>>, s.type>:$address),
          "$wd, $address", [statement]> {
  bits<5> wd;
  bits<5> address_base;
  bits<10> address_displacement;
  let encoding{25-0} = {address_displacement, address_base, wd, operation, s.df{1-0}};
}

def MOVE_V : Lanewise<"MOVE", "V", 0x19, (ops B.r:$wd, B.r:$ws), "$wd, $ws", (or $ws, 0)> {
  let encoding{25-16} = 0x0be;
  let cost = 14;
}

// The lane's number is in a general register, and is taken modulo the number of lanes.
class ByRegister<string name, Shape s, dag result, bits<3> operation>
    : Lanewise<name, s.name, 0x14, (ops s.r:$wd, s.r:$ws, GPR32:$n), "$wd, ${ws}[$n]", result> {
  bits<5> n;
  let encoding{25-16} = {operation, s.df{1-0}, n};
}
class ByNumber<string name, Shape s, dag result, int operation, RegisterOperand to = s.r>
    : FormatElement<name, s, (ops to:$wd, s.r:$ws, s.laneNumber:$n), "$wd, ${ws}[$n]", result, operation>;

foreach s = [D, W, H, B] in {
  def LD_#s.name : VectorAccess<"LD", s, (set $wd, $address), 8>;
  def ST_#s.name : VectorAccess<"ST", s, (set $address, $wd), 9>;
}

foreach s = shapes in {
  defvar f = "_" # s.name;
  defvar half = !div(s.lanes, 2);
  defvar scalar = !if(!eq(s, D), GPR64, RegisterOperand<General, s.lane>);

  def LDI#f : Msa<"LDI", s.name, 0x07, (ops s.r:$wd, Signed<s.type, !if(!eq(s, B), 8, 10)>:$value), "$wd, $value",
                  [(set $wd, $value)]> {
    bits<5> wd;
    bits<10> value;
    let encoding{25-6} = {0b110, s.df{1-0}, value, wd};
  }
  def FILL#f : Format2R<"FILL", s, (splat s.type, $ws), 0, scalar>;
  def INSERT#f : FormatElement<"INSERT", s, (ops s.r:$wd, s.laneNumber:$n, scalar:$ws), "${wd}[$n], $ws",
                               (insertlane $wd, $ws, $n), 4>;
  def INSVE#f : FormatElement<"INSVE", s, (ops s.r:$wd, s.laneNumber:$n, s.r:$ws), "${wd}[$n], ${ws}[0]",
                              (insertlane $wd, (extractlane $ws, 0), $n), 5>;
  if !ne(s, D) then
    def COPY_U#f : ByNumber<"COPY_U", s, (zext i64, (extractlane $ws, $n)), 3, GPR64>;
  def COPY_S#f : ByNumber<"COPY_S", s, (sext i64, (extractlane $ws, $n)), 2, GPR64>;

  defvar lane = (and $n, !sub(s.lanes, 1));
  defvar repeated = (splat s.type, (extractlane $ws, lane));
  def SPLAT#f : ByRegister<"SPLAT", s, repeated, 1>;
  def SPLATI#f : ByNumber<"SPLATI", s, repeated, 1>;

  // SLD cuts both registers into rows of as many bytes as there are lanes, and slides each row separately.
  defvar row = Integer<!mul(s.lanes, 8)>;
  defvar rows = Vector<!div(16, s.lanes), row>;
  defvar resize = !if(!eq(s, D), trunc, zext);
  defvar count = (resize row, (shl lane, 3));
  defvar slid = (bitcast s.type, (fshr (bitcast rows, $wd), (bitcast rows, $ws), !if(!eq(s, B), count, (splat rows, count))));
  def SLD#f : ByRegister<"SLD", s, slid, 0>;
  def SLDI#f : ByNumber<"SLDI", s, slid, 0>;

  def PCKEV#f : Format3R<"PCKEV", s, (shuffle $wt, $ws, Every<2, 0, s.lanes>.lanes), 0x14, 2>;
  def PCKOD#f : Format3R<"PCKOD", s, (shuffle $wt, $ws, Every<2, 1, s.lanes>.lanes), 0x14, 3>;
  foreach n = 0...3 in {
    defvar name = ["ILVL", "ILVR", "ILVEV", "ILVOD"][n];
    defvar taken = Every<!if(!lt(n, 2), 1, 2), !cond(!eq(n, 0): half, !eq(n, 3): 1, true: 0), half>.lanes;
    defvar interleaved = !listflatten(!foreach(each, taken, [each, !add(each, s.lanes)]));
    def name#f : Format3R<name, s, (shuffle $wt, $ws, interleaved), 0x14, !add(4, n)>;
  }

  // Each lane of wd picks a lane of wt and ws, or gives zero if its bit 6 or 7 is set.
  defvar both = (shuffle $wt, $ws, !range(!mul(2, s.lanes)));
  defvar picks = (and $wd, !sub(!mul(2, s.lanes), 1));
  defvar picked = !foldl((buildvector), !range(s.lanes), all, each,
                         !con(all, (buildvector (extractlane both, (extractlane picks, each)))));
  def VSHF#f : Format3R<"VSHF", s, (and picked, (eq (and $wd, 0xc0), 0)), 0x15, 0>;

  // SHF applies the same four 2-bit choices to each group of four lanes.
  if !ne(s, D) then {
    defvar chosen = !foldl((buildvector), !range(s.lanes), all, each, !con(all,
        (buildvector (extractlane $ws, (add (and (lshr $wt, !mul(2, !and(each, 3))), 3), !and(each, -4))))));
    def SHF#f : FormatI8<"SHF", s, chosen, 0x02, s.df, i32>;
  }
}

//===--- Lanes that are floats ---===//

class FloatShape<Shape itsShape, Type vector, Type laneType> : FloatMeanings<vector, itsShape.type> {
  Shape integers = itsShape;
  Type type = vector;
  Type lane = laneType;
  RegisterOperand r = VectorRegister<vector>;
  bit df = !eq(itsShape, D);
}
def FW : FloatShape<W, v4f32, f32>;
def FD : FloatShape<D, v2f64, f64>;

foreach p = [FW, FD] in {
  defvar s = p.integers;
  def : Rule<(splat p.type, p.lane:$x), [(Named<"SPLATI_" # s.name>.it $x, 0)]>;
  def : Rule<(insertlane p.type:$v, p.lane:$x, s.laneNumber:$n), [(Named<"INSVE_" # s.name>.it $v, $n, $x)]>;
  def : Rule<(extractlane p.type:$v, s.laneNumber:$n), [(Named<"SPLATI_" # s.name>.it $v, $n)]>;
}

// Otherwise the comparison that is always false would serve, and would read a register full of garbage.
foreach floats = [v4f32, v2f64] in
  def : Rule<(floats 0), [(LDI_B 0)]>;

//===--- Branches ---===//

class VectorBranch<string mnemonic, Shape s, dag test, int operation>
    : Mips<COP1, (ops s.r:$wt, Distance<16>:$target), mnemonic # " $wt, $target", [(when test, (jump $target))]> {
  bits<5> wt;
  bits<16> target;
  let encoding{25-21} = operation;
  let encoding{20-0} = {wt, target};
  let features = [MSA];
  let hasDelaySlot = true;
}
def BZ_V : VectorBranch<"bz.v", B, (eq (bitcast i128, $wt), 0), 0x0b>;
def BNZ_V : VectorBranch<"bnz.v", B, (ne (bitcast i128, $wt), 0), 0x0f>;
foreach s = shapes in {
  defvar zeroLanes = (bitcast i128, (eq $wt, 0));
  def BZ_#s.name : VectorBranch<"bz." # !tolower(s.name), s, (ne zeroLanes, 0), !add(0x18, s.df)>;
  def BNZ_#s.name : VectorBranch<"bnz." # !tolower(s.name), s, (eq zeroLanes, 0), !add(0x1c, s.df)>;
}

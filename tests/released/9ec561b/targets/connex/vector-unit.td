// The instructions of the vector unit.

def Lanes : Vector<lanes, i16>;
defvar rowBytes = !mul(2, lanes);
defvar laneNumbers = !dag(Lanes, !range(lanes), ?);

foreach n = 0...31 in
  def V#n : Register<["R" # n], n, !add(n, 16)>;
def Vectors : RegisterClass<Lanes.width, [Lanes], !foreach(n, !range(32), !cast<Register>("V" # n))>;
def V : RegisterOperand<Vectors, Lanes>;

// A flag is all ones or all zeros in each lane.
def Carry : State<Lanes>;
def Equal : State<Lanes>;
def Less : State<Lanes>;
def Active : State<Lanes> { let usual = -1; }
def ProductLow : State<Lanes>;
def ProductHigh : State<Lanes>;
def Shifted : State<Lanes>;

// The sources do not settle what an instruction leaves in the flags that are not its own.
class SetsFlag<State flag, dag value> {
  list<dag> statements = !foreach(each, [Carry, Equal, Less], (set each, !if(!eq(each, flag), value, (undefined))));
}

//===--- Formats: a 9-bit opcode, or a 6-bit one and a 16-bit value; then right, left and destination ---===//

class Short<int opcode, string mnemonic, dag operandList, list<dag> statements>
    : Instruction<operandList, mnemonic # !interleave(!foreach(n, !range(!size(operandList)),
                  !if(n, ", $", " $") # !getdagname(operandList, n)), ""), statements> {
  bits<32> encoding = 0;
  let encoding{31-23} = opcode;
}
class Nullary<int opcode, string mnemonic, dag result>
    : Short<opcode, mnemonic, (ops V:$dest), [(set $dest, result)]> {
  bits<5> dest;
  let encoding{4-0} = dest;
}
class Unary<int opcode, string mnemonic, dag result>
    : Short<opcode, mnemonic, (ops V:$dest, V:$left), [(set $dest, result)]> {
  bits<5> dest;
  bits<5> left;
  let encoding{9-0} = {left, dest};
}
class Binary<int opcode, string mnemonic, dag result, list<dag> flags = [], Operand second = V>
    : Short<opcode, mnemonic, (ops V:$dest, V:$left, second:$right), [(set $dest, result)] # flags> {
  bits<5> dest;
  bits<5> left;
  bits<5> right;
  let encoding{14-0} = {right, left, dest};
}
class Consumer<int opcode, string mnemonic, list<dag> statements>
    : Short<opcode, mnemonic, (ops V:$left, V:$right), statements> {
  bits<5> left;
  bits<5> right;
  let encoding{14-5} = {right, left};
}
class Copy<dag result> : Unary<0x15c, "or", result> {
  let syntax = "or $dest, $left, $left";
  let encoding{14-10} = left;
}

//===--- Arithmetic ---===//

defvar sum = (add $left, $right);
defvar difference = (sub $left, $right);
def VADD : Binary<0x144, "add", sum, SetsFlag<Carry, (uaddo $left, $right)>.statements>;
def VSUB : Binary<0x154, "sub", difference, SetsFlag<Carry, (ult $left, $right)>.statements>;
def ADDC : Binary<0x164, "addc", (sub sum, Carry),
                  SetsFlag<Carry, (or (uaddo $left, $right), (and Carry, (eq sum, -1)))>.statements>;
def SUBC : Binary<0x174, "subc", (add difference, Carry),
                  SetsFlag<Carry, (or (ult $left, $right), (and Carry, (eq $left, $right)))>.statements>;
def VOR : Binary<0x15c, "or", (or $left, $right)>;
def VAND : Binary<0x16c, "and", (and $left, $right)>;
def VXOR : Binary<0x17c, "xor", (xor $left, $right)>;
def NOT : Unary<0x14c, "not", (xor $left, -1)>;
def POPCNT : Unary<0x170, "popcnt", (ctpop $left)>;
def COPY : Copy<(or $left, 0)>;

class Compare<int opcode, string mnemonic, State flag, dag test>
    : Binary<opcode, mnemonic, (and test, 1), SetsFlag<flag, test>.statements>;
def EQ : Compare<0x148, "eq", Equal, (eq $left, $right)>;
def LT : Compare<0x158, "lt", Less, (slt $left, $right)>;
def ULT : Compare<0x168, "ult", Less, (ult $left, $right)>;

// The sources do not say what a count above 15 gives.
multiclass Shift<int opcode, Operation shift> {
  def "" : Binary<opcode, !tolower(NAME), (shift $left, $right)>;
  def I#NAME : Binary<!or(opcode, 1), "i" # !tolower(NAME), (shift $left, $right), [], Immediate<Lanes, 5, false>>;
}
defm SHL : Shift<0x140, shl>;
defm SHR : Shift<0x150, lshr>;
defm SHRA : Shift<0x160, ashr>;

def MULT : Consumer<0x108, "mult", [(set ProductLow, (mul $left, $right)), (set ProductHigh, (smulhigh $left, $right))]>;
def MULTLO : Nullary<0x128, "multlo", (or ProductLow, 0)>;
def MULTHI : Nullary<0x138, "multhi", (or ProductHigh, 0)>;

//===--- Across lanes ---===//

def LDIX : Nullary<0x120, "ldix", laneNumbers>;
def VLOAD : Short<0, "vload", (ops V:$dest, Immediate<Lanes, 16, true>:$value), [(set $dest, $value)]> {
  bits<5> dest;
  bits<16> value;
  let encoding{31-26} = 0x35;
  let encoding{25-10} = value;
  let encoding{4-0} = dest;
}

// Values go round the ring of lanes, a lane each cycle. What unequal counts give is not described.
defvar distance = (extractlane $right, 0);
defvar areEqual = (eq (reduce i32, (ne $right, (splat Lanes, distance))), 0);
class CellShift<int opcode, string mnemonic, dag down>
    : Consumer<opcode, mnemonic,
               [(set Shifted, (select (and areEqual, (sge distance, 0)), (rotatelanes $left, down), (undefined)))]> {
  let extraCycles = distance;
}
def CELLSHL : CellShift<0x112, "cellshl", distance>;
def CELLSHR : CellShift<0x111, "cellshr", (sub 0, distance)>;
def LDSH : Nullary<0x130, "ldsh", (or Shifted, 0)>;

// The host waits for the sum to come down the tree of adders.
def REDUCE : Instruction<(ops W:$sum, V:$left), "reduce $sum, $left", [(set $sum, (reduce i32, $left))]> {
  let cost = !mul(10, !add(1, !logtwo(lanes)));
}

//===--- Where blocks ---===//

class Where<int opcode, string mnemonic, dag active> : Short<opcode, mnemonic, (ops), [(set Active, active)]>;
def WHERECRY : Where<0x11c, "wherecry", (or Carry, 0)>;
def WHEREEQ : Where<0x11d, "whereeq", (or Equal, 0)>;
def WHERELT : Where<0x11e, "wherelt", (or Less, 0)>;
def ENDWHERE : Where<0x11f, "endwhere", (Lanes -1)>;
def VNOP : Short<0, "nop", (ops), []>;

// The instructions above are described with all lanes active. These are the same ones, inside a block.
def COPY_WHERE : Copy<(select Active, $left, $dest)>;
def SUB_WHERE : Binary<0x154, "sub", (select Active, difference, $dest), SetsFlag<Carry, (undefined)>.statements>;

//===--- The local store ---===//

class Read<dag active, dag old> : Short<0x124, "read", (ops V:$dest, V:$right), [(set $dest, (bankload old, active, $right))]> {
  bits<5> dest;
  bits<5> right;
  let encoding{14-10} = right;
  let encoding{4-0} = dest;
}
def READ : Read<(Lanes -1), (Lanes 0)>;
def READ_WHERE : Read<(or Active, 0), (or $dest, 0)>;
def WRITE : Consumer<0x114, "write", [(bankstore $left, (Lanes -1), $right)]>;
def WRITE_WHERE : Consumer<0x114, "write", [(bankstore $left, Active, $right)]>;

//===--- What the host completes as it issues it, and so has no fixed encoding ---===//

def VLOAD_HOST : Instruction<(ops V:$dest, W:$value), "vload $dest, $value",
                             [(set $dest, (splat Lanes, (trunc i16, $value)))]>;

// A row is named by the address of any of its bytes.
def RowAddress : AddressMode<Immediate<i64, 32, true>>;
def Row : OneOf<[Immediate<i64, 31, false>, Address<RowAddress>]>;
def IREAD : Instruction<(ops V:$dest, Row:$row), "iread $dest, [$row]", [(set $dest, (bankload (Lanes 0), -1, $row))]>;
def IWRITE : Instruction<(ops V:$left, Row:$row), "iwrite $left, [$row]", [(bankstore $left, -1, $row)]>;

// The I/O unit moves eight bytes a cycle to or from the host's memory.
let cost = !mul(10, !div(rowBytes, 8)) in {
  def IOREAD : Instruction<(ops V:$dest, Memory<Offset, Lanes, 2>:$place), "ioread $dest, [$place]", [(set $dest, $place)]>;
  def IOWRITE : Instruction<(ops V:$left, Memory<Offset, Lanes, 2>:$place), "iowrite $left, [$place]", [(set $place, $left)]>;
}

def : Hazard<[READ, READ_WHERE], ["right"]>;
def : Hazard<[WRITE, WRITE_WHERE], ["left", "right"]>;
def : Hazard<[IWRITE, IOWRITE], ["left"]>;
def : Hazard<[WHERECRY], [], [Carry]>;
def : Hazard<[WHEREEQ], [], [Equal]>;
def : Hazard<[WHERELT], [], [Less]>;

// Zca and Zcd: 16-bit encodings. Pleat finds out which instructions they can stand in for.

// A field of three bits names one of x8 to x15, and holds the low bits of its number.
def Popular : RegisterAmong<Numbered<"X", !range(8, 16)>.registers, X>;
def NotZero : RegisterAmong<!listremove(General.registers, [X0]), X>;
def StackPointer : FixedRegister<X2, X>;

class WithoutZero<int width, bit signed, int shift = 0> : Immediate<xlen, width, signed> {
  let decoding = (shl $field, shift);
  let onlyIf = (ne $field, 0);
}

class Compressed<string name, bits<2> quadrant, bits<3> funct3, dag operandList, string printed, list<dag> statements>
    : Instruction<operandList, !tolower(!subst("_", ".", name)) # !if(!empty(printed), "", " ") # printed, statements> {
  bits<16> encoding = 0;
  let encoding{15-13} = funct3;
  let encoding{1-0} = quadrant;
  let features = [Zca];
  let isShortForm = true;
  let cost = 12;
}

//===--- Arithmetic ---===//

class CIType<int quadrant, int funct3, dag result, Immediate kind = Signed<6>, RegisterOperand to = NotZero>
    : Compressed<NAME, quadrant, funct3, (ops to:$rd, kind:$imm), "$rd, $imm", [(set $rd, result)]> {
  bits<5> rd;
  bits<6> imm;
  let encoding{12-2} = {imm{5}, rd, imm{4-0}};
}
class CBType<bits<2> funct2, dag result, Immediate kind> : CIType<1, 4, result, kind, Popular> { let encoding{11-10} = funct2; }
class CAType<bit isWord, bits<2> funct2, dag result>
    : Compressed<NAME, 1, 4, (ops Popular:$rd, Popular:$rs2), "$rd, $rs2", [(set $rd, result)]> {
  bits<3> rd;
  bits<3> rs2;
  let encoding{12-2} = {isWord, 0b11, rd, funct2, rs2};
}
class CRType<bit adds, dag result> : Compressed<NAME, 2, 4, (ops NotZero:$rd, NotZero:$rs2), "$rd, $rs2", [(set $rd, result)]> {
  bits<5> rd;
  bits<5> rs2;
  let encoding{12-2} = {adds, rd, rs2};
}

class ShortUpper<int negative> : Immediate<xlen, 5, false> {
  let decoding = (shl (sub $field, !mul(32, negative)), 12);
  let onlyIf = (ne (or $field, negative), 0);
  let printsField = true;
}
def ShortShift : WithoutZero<!logtwo(xlen.width), false>;

def C_NOP : Compressed<"C_NOP", 1, 0, (ops), "", []>;
def C_LI : CIType<1, 2, (or $imm, 0)>;
// Assembly has the 20 bits that lui would have, and so writes a negative field in another way.
foreach negative = [0, 1] in
  def C_LUI#negative : CIType<1, 3, (or $imm, 0), ShortUpper<negative>, RegisterAmong<!listremove(NotZero.onlyRegisters, [X2]), X>> {
    let syntax = !if(negative, "c.lui $rd, 0xfffe0 + $imm", "c.lui $rd, $imm");
    let encoding{12} = negative;
  }
def C_ADDI : CIType<1, 0, (add $rd, $imm), WithoutZero<6, true>>;
def C_ADDI16SP : CIType<1, 3, (add $rd, $imm), WithoutZero<6, true, 4>, StackPointer> {
  let encoding{11-2} = {0b00010, imm{0}, imm{2}, imm{4-3}, imm{1}};
  let mayOverlap = true; // With c.lui, which does not take sp.
}
def C_ADDI4SPN : Compressed<"C_ADDI4SPN", 0, 0, (ops Popular:$rd, StackPointer:$rs1, WithoutZero<8, false, 2>:$imm),
                            "$rd, $rs1, $imm", [(set $rd, (add $rs1, $imm))]> {
  bits<3> rd;
  bits<8> imm;
  let encoding{12-2} = {imm{3-2}, imm{7-4}, imm{0}, imm{1}, rd};
}
def C_SLLI : CIType<2, 0, (shl $rd, $imm), ShortShift>;
def C_SRLI : CBType<0, (lshr $rd, $imm), ShortShift>;
def C_SRAI : CBType<1, (ashr $rd, $imm), ShortShift>;
def C_ANDI : CBType<2, (and $rd, $imm), Signed<6>>;
def C_MV : CRType<0, (or $rs2, 0)>;
def C_ADD : CRType<1, (add $rd, $rs2)>;
def C_SUB : CAType<0, 0, (sub $rd, $rs2)>;
def C_XOR : CAType<0, 1, (xor $rd, $rs2)>;
def C_OR : CAType<0, 2, (or $rd, $rs2)>;
def C_AND : CAType<0, 3, (and $rd, $rs2)>;
if is64 then {
  def C_ADDIW : CIType<1, 1, OnWords<(add (trunc i32, $rd), (trunc i32, $imm))>.it>;
  def C_SEXT_W : Compressed<"C_ADDIW", 1, 1, (ops NotZero:$rd), "$rd, 0", [(set $rd, OnWords<(trunc i32, $rd)>.it)]> {
    bits<5> rd;
    let encoding{11-7} = rd;
  }
  def C_SUBW : CAType<1, 0, OnWords<(sub (trunc i32, $rd), word2)>.it>;
  def C_ADDW : CAType<1, 1, OnWords<(add (trunc i32, $rd), word2)>.it>;
}

//===--- Loads and stores ---===//

class ShortOffset<int width, Type type, list<Register> bases> : AddressMode<Unsigned<width, !div(type.width, 8)>> {
  let baseRegisters = bases;
}

class ShortAccess<string name, int quadrant, int funct3, RegisterOperand held, AddressMode mode, Type type, dag statement>
    : Compressed<name, quadrant, funct3, (ops held:$data, Memory<mode, type>:$address), "$data, $address", [statement]> {
  bits<5> data;
  bits<3> address_base;
  bits<6> address_displacement;
  let features = [!if(!eq(type, f64), ShortDoubles, Zca)];
}

// A load and a store with one of x8 to x15 as their base, and the same with sp. The fields count words or doublewords.
multiclass ShortAccesses<string load, string store, int funct3, Type type, RegisterOperand popular, RegisterOperand loaded,
                         RegisterOperand stored, dag value> {
  defvar near = ShortOffset<5, type, Popular.onlyRegisters>;
  defvar stack = ShortOffset<6, type, [X2]>;
  defvar isWord = !eq(type, i32);
  defvar storing = (set $address, (trunc type, $data));
  foreach stores = [0, 1] in
    def !if(stores, store, load) : ShortAccess<"C_" # !if(stores, store, load), 0, !add(funct3, !mul(4, stores)), popular, near, type,
                                               !if(stores, storing, (set $data, value))> {
      let encoding{12-10} = !if(isWord, address_displacement{3-1}, address_displacement{2-0});
      let encoding{9-7} = address_base;
      let encoding{6} = !if(isWord, address_displacement{0}, address_displacement{4});
      let encoding{5-2} = {!if(isWord, address_displacement{4}, address_displacement{3}), data{2-0}};
    }
  def load#SP : ShortAccess<"C_" # load # "SP", 2, funct3, loaded, stack, type, (set $data, value)> {
    let encoding{12} = !if(isWord, address_displacement{3}, address_displacement{2});
    let encoding{11-7} = data;
    let encoding{6-2} = !if(isWord, {address_displacement{2-0}, address_displacement{5-4}},
                            {address_displacement{1-0}, address_displacement{5-3}});
  }
  def store#SP : ShortAccess<"C_" # store # "SP", 2, !add(funct3, 4), stored, stack, type, storing> {
    let encoding{12-7} = !if(isWord, {address_displacement{3-0}, address_displacement{5-4}},
                             {address_displacement{2-0}, address_displacement{5-3}});
    let encoding{6-2} = data;
  }
}
defm C_ : ShortAccesses<"LW", "SW", 2, i32, Popular, NotZero, X, (sext xlen, $address)>;
#ifndef RISCV_32
defm C_ : ShortAccesses<"LD", "SD", 3, i64, Popular, NotZero, X, (or $address, 0)>;
defm C_ : ShortAccesses<"FLD", "FSD", 1, f64, RegisterAmong<Numbered<"F", !range(8, 16)>.registers, Double.r>, Double.r, Double.r,
                        (bitcast f64, $address)>;
#endif

//===--- Control ---===//

class CJType<int funct3, dag statement> : Compressed<NAME, 1, funct3, (ops Distance<11>:$target), "$target", [statement]> {
  bits<11> target;
  let encoding{12-2} = {target{10}, target{3}, target{8-7}, target{9}, target{5}, target{6}, target{2-0}, target{4}};
}
def C_J : CJType<5, (jump $target)>;
if !not(is64) then
  def C_JAL : CJType<1, (call $target)> { let isAssemblyOnly = true; }

class ShortBranch<int funct3, Operation test>
    : Compressed<NAME, 1, funct3, (ops Popular:$rs1, Distance<8>:$target), "$rs1, $target", [(when (test $rs1, 0), (jump $target))]> {
  bits<3> rs1;
  bits<8> target;
  let encoding{12-2} = {target{7}, target{3-2}, rs1, target{6-5}, target{1-0}, target{4}};
}
def C_BEQZ : ShortBranch<6, eq>;
def C_BNEZ : ShortBranch<7, ne>;

class ShortToRegister<bit links, dag statement> : Compressed<NAME, 2, 4, (ops NotZero:$rs1), "$rs1", [statement]> {
  bits<5> rs1;
  let encoding{12-7} = {links, rs1};
}
def C_JR : ShortToRegister<0, (jump $rs1)>;
def C_JALR : ShortToRegister<1, (call $rs1)>;
def C_RET : Compressed<"C_JR", 2, 4, (ops), "ra", [(ret)]> { let encoding{7} = 1; }
def C_UNIMP : Compressed<"C_UNIMP", 0, 0, (ops), "", [(trap)]>;
def C_EBREAK : Compressed<"C_EBREAK", 2, 4, (ops), "", []> {
  let encoding{12} = 1;
  let isAssemblyOnly = true;
}

// A branch that skips c.mv, or c.li of 0.
class ShortChoice<dag operandList, string branch, Operation test, dag right, bit clears>
    : Sequence<!con(operandList, !if(clears, (ops), (ops NotZero:$rs))),
               [branch # ", 1f", !if(clears, "c.li $rd, 0", "c.mv $rd, $rs"), "1:"],
               [(set $rd, (select (test $rs1, right), !if(clears, (xlen 0), (or $rs, 0)), $rd))], 2> {
  bits<16> copy = !if(clears, {0b0100, rd, 0b0000001}, {0b1000, rd, rs, 0b10});
  let features = [Zca];
  let isShortForm = true;
}
multiclass ShortChoices<Operation test, bits<3> funct3, string skip> {
  foreach clears = [0, 1] in {
    def !if(clears, "_LI", "_MV") : ShortChoice<(ops NotZero:$rd, X:$rs1, X:$rs2), skip # " $rs1, $rs2", test, (or $rs2, 0), clears> {
      bits<48> encoding = {copy, 0b0000000, rs2, rs1, funct3{2-1}, !not(funct3{0}), 0b00110, 0b1100011};
    }
    if !lt(funct3, 2) then
      def !if(clears, "Z_LI", "Z_MV") : ShortChoice<(ops NotZero:$rd, Popular:$rs1), "c." # skip # "z $rs1", test, (xlen 0), clears> {
        bits<32> encoding = {copy, 0b11, !not(funct3{0}), 0b000, rs1{2-0}, 0b00100, 0b01};
      }
  }
}
defm C_BEQ : ShortChoices<eq, 0, "bne">;
defm C_BNE : ShortChoices<ne, 1, "beq">;
defm C_BLT : ShortChoices<slt, 4, "bge">;
defm C_BGE : ShortChoices<sge, 5, "blt">;
defm C_BLTU : ShortChoices<ult, 6, "bgeu">;
defm C_BGEU : ShortChoices<uge, 7, "bltu">;

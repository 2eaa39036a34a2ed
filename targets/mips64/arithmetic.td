// Integer arithmetic, logic, comparison and selection.

// The hardware gives an unpredictable answer for a division by zero. So compiled code uses the _CHECKED form, which
// first tests for zero and traps with the code that Linux reports as SIGFPE.
multiclass Division<string mnemonic, RegisterOperand r, dag result, int function, int sa> {
  def "" : ThreeRegisters<mnemonic, r, result, function, sa> { let isAssemblyOnly = true; }
  def _CHECKED : Sequence<(ops r:$rd, r:$rs, r:$rt), ["teq $rt, $$0, 7", !tolower(mnemonic) # " $rd, $rs, $rt"],
                          [(set $rd, result)]> {
    bits<5> rd;
    bits<5> rs;
    bits<5> rt;
    bits<5> variant = sa;
    bits<6> operation = function;
    bits<64> encoding = {0b000000, rs, rt, rd, variant, operation, 0b000000, rt, 0b00000, 0b0000000111, 0b110100};
    let cost = 318;
  }
}

foreach s = sizes in {
  defvar d = s.prefix;
  def d#ADDU : ThreeRegisters<d # "addu", s.r, (add $rs, $rt), !if(s.isDouble, 0x2d, 0x21)>;
  def d#SUBU : ThreeRegisters<d # "subu", s.r, (sub $rs, $rt), !if(s.isDouble, 0x2f, 0x23)>;
  def d#ADDIU : WithImmediate<d # "addiu", s.r, !if(s.isDouble, Displacement, Signed<i32, 16>), (add $rs, $immediate),
                              !if(s.isDouble, 0x19, 0x09)>;
  let registerRule = NonzeroRegisters in
  def d#AUI : WithImmediate<d # "aui", s.r, Signed<s.type, 16, 0x10000>, (add $rs, $immediate),
                            !if(s.isDouble, 0x1d, 0x0f), UpperHalf<>.it>;

  def d#LSA : ToRd<SPECIAL, 0, !if(s.isDouble, 0x15, 0x05), (ops s.r:$rd, s.r:$rs, s.r:$rt, FromOne<s.type, 2>:$sa),
                   !tolower(d) # "lsa $rd, $rs, $rt, $sa", (add (shl $rs, $sa), $rt)> {
    bits<5> rs;
    bits<5> rt;
    bits<2> sa;
    let encoding{25-16} = {rs, rt};
    let encoding{7-6} = sa;
  }

  defvar first = !if(s.isDouble, 0x1c, 0x18);
  let cost = 44 in {
    def d#MUL : ThreeRegisters<d # "mul", s.r, (mul $rs, $rt), first, 2>;
    def d#MUH : ThreeRegisters<d # "muh", s.r, (smulhigh $rs, $rt), first, 3>;
    def d#MULU : ThreeRegisters<d # "mulu", s.r, (mul $rs, $rt), !add(first, 1), 2>;
    def d#MUHU : ThreeRegisters<d # "muhu", s.r, (umulhigh $rs, $rt), !add(first, 1), 3>;
  }
  defm d#DIV : Division<d # "div", s.r, (sdiv $rs, $rt), !add(first, 2), 2>;
  defm d#MOD : Division<d # "mod", s.r, (srem $rs, $rt), !add(first, 2), 3>;
  defm d#DIVU : Division<d # "divu", s.r, (udiv $rs, $rt), !add(first, 3), 2>;
  defm d#MODU : Division<d # "modu", s.r, (urem $rs, $rt), !add(first, 3), 3>;
}

// The rest work on whole registers, and so serve sign-extended words too.
def AND : ThreeRegisters<"and", GPR64, (and $rs, $rt), 0x24>;
def OR : ThreeRegisters<"or", GPR64, (or $rs, $rt), 0x25>;
def : AssemblyAlias<"move $rd, $rs", (OR R0:$rt)>;
def XOR : ThreeRegisters<"xor", GPR64, (xor $rs, $rt), 0x26>;
def NOR : ThreeRegisters<"nor", GPR64, (xor (or $rs, $rt), -1), 0x27>;
def NOT : FromRs<"not", GPR64, (xor $rs, -1), 0x27>;
def ANDI : WithImmediate<"andi", GPR64, Unsigned<i64, 16>, (and $rs, $immediate), 0x0c>;
def ORI : WithImmediate<"ori", GPR64, Unsigned<i64, 16>, (or $rs, $immediate), 0x0d>;
def XORI : WithImmediate<"xori", GPR64, Unsigned<i64, 16>, (xor $rs, $immediate), 0x0e>;

def SLT : ThreeRegisters<"slt", GPR64, (zext i64, (slt $rs, $rt)), 0x2a>;
def SLTU : ThreeRegisters<"sltu", GPR64, (zext i64, (ult $rs, $rt)), 0x2b>;
def SLTI : WithImmediate<"slti", GPR64, Signed<i64, 16>, (zext i64, (slt $rs, $immediate)), 0x0a>;
def SLTIU : WithImmediate<"sltiu", GPR64, Signed<i64, 16>, (zext i64, (ult $rs, $immediate)), 0x0b>;

def SELEQZ : ThreeRegisters<"seleqz", GPR64, (select (eq $rt, 0), $rs, 0), 0x35>;
def SELNEZ : ThreeRegisters<"selnez", GPR64, (select (ne $rt, 0), $rs, 0), 0x37>;

foreach type = integers in {
  def : Rule<(select (ne i64:$c, 0), type:$a, type:$b), [(OR (SELNEZ $a, $c), (SELEQZ $b, $c))]>;
  def : Rule<(select (ne i64:$c, 0), type:$a, 0), [(SELNEZ $a, $c)]>;
  def : Rule<(select (ne i64:$c, 0), 0, type:$b), [(SELEQZ $b, $c)]>;
}

foreach s = sizes in
  foreach type = integers in {
    def : Rule<(zext type, (ne s.type:$x, 0)), [(SLTU (i64 0), $x)]>;
    def : Rule<(zext type, (ne s.type:$x, s.type:$y)), [(SLTU (i64 0), (xor $x, $y))]>;
  }

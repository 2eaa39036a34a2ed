// F and D: floating point.

// Single or double precision. `format` is its number in an encoding.
class Precision<string letter, Type float, Type itsBits, int number, Feature needed> {
  string name = letter;
  Type type = float;
  Type integer = itsBits;
  RegisterOperand r = RegisterOperand<Floating, float, UndefinedUpper>;
  int format = number;
  Feature feature = needed;
}
def Single : Precision<"S", f32, i32, 0, F>;
def Double : Precision<"D", f64, i64, 1, D>;

// Values of the field rm: the mode in frm, and toward zero.
defvar dynamic = 7;
defvar towardZero = 1;

class FloatBinary<Precision p, int funct5, int funct3, dag result, RegisterOperand to = p.r>
    : RType<OP_FP, funct3, !or(!shl(funct5, 2), p.format), result, to, p.r>;
class FloatUnary<Precision p, int funct5, int rs2, int funct3, dag result, RegisterOperand to = p.r, RegisterOperand from = p.r>
    : Unary<OP_FP, funct3, !or(!shl(funct5, 7), !shl(p.format, 5), rs2), result, to, from>;
class Fused<Precision p, int opcode, dag result>
    : ToRd<NAME, opcode, dynamic, (ops p.r:$rd, p.r:$rs1, p.r:$rs2, p.r:$rs3), "$rs1, $rs2, $rs3", result> {
  bits<5> rs1;
  bits<5> rs2;
  bits<5> rs3;
  bits<2> format = p.format;
  let encoding{31-15} = {rs3, format, rs2, rs1};
}

foreach p = [Single, Double] in
  let features = [p.feature] in {
    defvar f = "_" # p.name;
    defvar size = !if(p.format, "D", "W");
    def FL#size : Load<LOAD_FP, !add(2, p.format), Memory<Offset, p.type>, (bitcast p.type, $address), p.r>;
    def FS#size : Store<STORE_FP, p.type, p.r>;
    def FMV_X_#size : FloatUnary<p, 0x1c, 0, 0, (sext i64, (bitcast p.integer, $rs1)), X>;
    def FMV_#size#_X : FloatUnary<p, 0x1e, 0, 0, (bitcast p.type, (trunc p.integer, $rs1)), p.r, X>;

    def FSGNJ#f : FloatBinary<p, 0x04, 0, (copysign $rs1, $rs2)>;
    def FSGNJN#f : FloatBinary<p, 0x04, 1, (copysign $rs1, (fneg $rs2))>;
    def FSGNJX#f : FloatBinary<p, 0x04, 2, (bitcast p.type, (xor (bitcast p.integer, $rs1), (bitcast p.integer, (copysign (p.type 0), $rs2))))>;

    let floatUnit = Fcsr, cost = 44 in {
      def FADD#f : FloatBinary<p, 0x00, dynamic, (fadd $rs1, $rs2)>;
      def FSUB#f : FloatBinary<p, 0x01, dynamic, (fsub $rs1, $rs2)>;
      def FMUL#f : FloatBinary<p, 0x02, dynamic, (fmul $rs1, $rs2)>;
      def FMADD#f : Fused<p, 0x43, (fma $rs1, $rs2, $rs3)>;
      def FMSUB#f : Fused<p, 0x47, (fma $rs1, $rs2, (fneg $rs3))>;
      def FNMSUB#f : Fused<p, 0x4b, (fma (fneg $rs1), $rs2, $rs3)>;
      def FNMADD#f : Fused<p, 0x4f, (fma (fneg $rs1), $rs2, (fneg $rs3))>;
      let cost = 204 in {
        def FDIV#f : FloatBinary<p, 0x03, dynamic, (fdiv $rs1, $rs2)>;
        def FSQRT#f : FloatUnary<p, 0x0b, 0, dynamic, (fsqrt $rs1)>;
      }
      def FEQ#f : FloatBinary<p, 0x14, 2, (zext i64, (foeq $rs1, $rs2)), X>;
      let signals = true in {
        def FLT#f : FloatBinary<p, 0x14, 1, (zext i64, (folt $rs1, $rs2)), X>;
        def FLE#f : FloatBinary<p, 0x14, 0, (zext i64, (fole $rs1, $rs2)), X>;
      }
      foreach n = 0...3 in {
        defvar kind = ["W", "WU", "L", "LU"][n];
        defvar integer = !if(!lt(n, 2), i32, i64);
        defvar toFloat = !if(!and(n, 1), uitofp, sitofp);
        defvar toInteger = !if(!and(n, 1), fptoui, fptosi);
        // A conversion that is always exact has no rounding mode in assembly, and 0 in its field.
        def FCVT#f#_#kind : FloatUnary<p, 0x1a, n, !if(!and(p.format, !lt(n, 2)), 0, dynamic),
                                       (toFloat p.type, (trunc integer, $rs1)), p.r, X>;
        def FCVT_#kind#f : FloatUnary<p, 0x18, n, towardZero, (sext i64, (toInteger integer, $rs1)), X> {
          let syntax = !tolower("fcvt." # kind # "." # p.name) # " $rd, $rs1, rtz";
        }
      }
    }
  }
let features = [D], floatUnit = Fcsr, cost = 44 in {
  def FCVT_S_D : FloatUnary<Single, 0x08, 1, dynamic, (fptrunc f32, $rs1), Single.r, Double.r>;
  def FCVT_D_S : FloatUnary<Double, 0x08, 0, 0, (fpext f64, $rs1), Double.r, Single.r>;
}

foreach p = ["S", "D"] in
  foreach pair = [["fmv.", "FSGNJ_"], ["fneg.", "FSGNJN_"], ["fabs.", "FSGNJX_"]] in
    def : AssemblyAlias<pair[0] # !tolower(p) # " $rd, $rs1", (Named<pair[1] # p>.it "rs1":$rs2)>;

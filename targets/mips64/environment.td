// Access to the rounding modes and the exception flags.

defvar flags = 0x7c;
defvar causes = (and (undefined), 0x3f000);

// Reads or writes a control register of the FPU. Number 28, FENR, holds only the control bits of FCSR.
class FpuRegister<string mnemonic, int operation, int number, dag statement>
    : Mips<COP1, (ops GPR32:$rt), mnemonic # " $rt, $$" # number, [statement]> {
  bits<5> rt;
  let encoding{25-21} = operation;
  let encoding{20-16} = rt;
  let encoding{15-11} = number;
}
def READ_FENR : FpuRegister<"cfc1", 2, 28, (set $rt, FpuControl)>;
def WRITE_FENR : FpuRegister<"ctc1", 6, 28, (set FpuControl, (and $rt, 0xf87))>;

// Translates a rounding mode between LLVM's numbering and that of MIPS, which exchange "to nearest" and "toward zero".
// 0xe1 is a table of two-bit entries.
class OtherNumbering<dag mode> { dag it = (and (lshr (i32 0xe1), (shl (and mode, 3), 1)), 3); }
def : Intrinsic<"llvm.get.rounding", (ops), [OtherNumbering<(READ_FENR)>.it]>;
def : Intrinsic<"llvm.set.rounding", (ops i32:$mode),
                [(WRITE_FENR (or (and (READ_FENR), -4), OtherNumbering<(or $mode, 0)>.it))]>;

let features = [MSA] in {
  def CFCMSA : Mips<0x1e, (ops GPR32:$rd), "cfcmsa $rd, $$1",
                    [(set $rd, (or (or MsaControl, (and MsaStatus, flags)), causes))]> {
    bits<5> rd;
    let encoding{25-0} = {0b0001111110, 0b00001, rd, 0b011001};
  }
  def CTCMSA : Mips<0x1e, (ops GPR32:$rs), "ctcmsa $$1, $rs",
                    [(set MsaControl, (and $rs, 0x1040f83)), (set MsaStatus, (and $rs, flags))]> {
    bits<5> rs;
    let encoding{25-0} = {0b0000111110, rs, 0b00001, 0b011001};
  }
}
def : Intrinsic<"llvm.mips.cfcmsa", (ops (i32 1)), [(CFCMSA)]>;
def : Intrinsic<"llvm.mips.ctcmsa", (ops (i32 1), i32:$value), [(CTCMSA $value)]>;

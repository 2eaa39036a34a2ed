// Hints, barriers, traps and system registers.

class SideEffect<string mnemonic> : Opaque<?> { string name = mnemonic; }
// Its immediate lies at bit `position`, and is the argument of an intrinsic.
class WithCode<int opcode, string mnemonic, Immediate kind, int position, string llvmName = mnemonic>
    : A64<opcode, (ops kind:$imm), mnemonic # !if(!empty(kind.names), " #", " ") # "$imm", [(SideEffect<mnemonic> $imm)]> {
  bits<16> imm;
  let encoding{20-5} = !cond(!eq(position, 8) : {0b000110011, imm{3-0}, !cast<bits<32>>(opcode){7-5}},
                             !eq(kind.width, 7) : {0b000110010, imm{6-0}}, true : imm);
  let intrinsic = "llvm.aarch64." # llvmName;
  let mayOverlap = true;
}

def NOP : A64<0xd503201f, (ops), "nop", []>;
def HINT : WithCode<0xd503201f, "hint", Unsigned<i32, 7>, 5>;
def BRK : A64<0xd4200020, (ops), "brk #1", [(trap)]>;
def BRK_CODE : WithCode<0xd4200000, "brk", Unsigned<i32, 16>, 5, "break">;
def : AssemblyIntrinsic<"llvm.debugtrap", ["brk #0xf000"]>;
def : AssemblyIntrinsic<"llvm.ubsantrap", ["brk #0x5500 + ($0 & 255)"], ["n"]>;

def BarrierDomain : Unsigned<i32, 4> {
  let names = ["#0", "oshld", "oshst", "osh", "#4", "nshld", "nshst", "nsh", "#8", "ishld", "ishst", "ish", "#12", "ld", "st", "sy"];
}
def DSB_OPTION : WithCode<0xd503309f, "dsb", BarrierDomain, 8>;
def DMB_OPTION : WithCode<0xd50330bf, "dmb", BarrierDomain, 8>;
def ISB : WithCode<0xd50330df, "isb", Unsigned<i32, 4>, 8>;
def CLREX : A64<0xd5033f5f, (ops), "clrex", [(SideEffect<"clrex">)]> { let intrinsic = "llvm.aarch64.clrex"; }

//===--- Branch protection. These are hints, which do nothing on a processor that lacks it ---===//

class ProtectionHint<int number, string text> : A64<!or(0xd503201f, !shl(number, 5)), (ops), text, [(SideEffect<text>)]>;
def BTI_C : ProtectionHint<34, "bti c">;
def BTI_J : ProtectionHint<36, "bti j">;
def PACIASP : ProtectionHint<25, "paciasp">;
def PACIBSP : ProtectionHint<27, "pacibsp">;
def AUTIASP : ProtectionHint<29, "autiasp">;
def AUTIBSP : ProtectionHint<31, "autibsp">;
def unsigned : Opaque<i64>;
def XPACLRI : A64<0xd50320ff, (ops FixedRegister<X30, X>:$d), "xpaclri", [(set $d, (unsigned $d))]>;
def : Intrinsic<"llvm.ptrauth.strip", (ops i64:$pointer, (i32 0)), [(XPACLRI $pointer)]>;

//===--- Prefetches ---===//

// Its bits say: for a store, for instructions, two for the level of the cache, and for one use only.
def PrefetchKind : Unsigned<i32, 5> {
  let names = !foreach(n, !range(32), !if(!or(!ge(n, 24), !eq(!and(n, 6), 6)), "#" # n,
      !if(!ge(n, 16), "pst", !if(!ge(n, 8), "pli", "pld")) # "l" # !add(!and(!srl(n, 1), 3), 1) # !if(!and(n, 1), "strm", "keep")));
}
def PRFM : A64<0xf9800000, (ops PrefetchKind:$t, Address<Scaled<8>>:$address), "prfm $t, $address",
               [(SideEffect<"prfm"> $t, $address)]> {
  bits<12> address_displacement;
  let encoding{21-0} = {address_displacement, address_base, t};
  let relocationVariant = 4;
}
foreach writes = [0, 1] in {
  foreach locality = 0...3 in
    def : Intrinsic<"llvm.prefetch.p0", (ops Address<Scaled<8>>:$at, (i32 writes), (i32 locality), (i32 1)),
                    [(PRFM !or(!shl(writes, 4), !if(locality, !shl(!sub(3, locality), 1), 1)), $at)]>;
  foreach n = 0...15 in
    def : Intrinsic<"llvm.aarch64.prefetch",
                    (ops Address<Scaled<8>>:$at, (i32 writes), (i32 !and(!srl(n, 1), 3)), (i32 !and(n, 1)), (i32 !lt(n, 8))),
                    [(PRFM !or(!shl(writes, 4), n), $at)]>;
}

//===--- System registers ---===//

foreach name = ["llvm.readcyclecounter", "llvm.readsteadycounter"] in
  def : AssemblyIntrinsic<name, ["mrs $0, cntvct_el0"], ["=r"]>;
foreach name = ["llvm.read_register.i64", "llvm.read_volatile_register.i64"] in
  def : AssemblyIntrinsic<name, ["mrs $0, $register"], ["=r"]>;
def : AssemblyIntrinsic<"llvm.write_register.i64", ["msr $register, $0"], ["r"]>;

// Registers with consecutive numbers, from the one that has these fields.
multiclass SystemRegisters<int op1, int crn, int crm, int op2, list<string> names> {
  foreach n = !filter(index, !range(names), !ne(names[index], "")) in
    def : NumberSpelling<names[n], !add(0xc000, !shl(op1, 11), !shl(crn, 7), !shl(crm, 3), op2, n)>;
}
defm : SystemRegisters<0, 0, 0, 0, ["midr_el1", "", "", "", "", "mpidr_el1", "revidr_el1"]>;
defm : SystemRegisters<0, 0, 4, 0, ["id_aa64pfr0_el1", "id_aa64pfr1_el1", "", "", "id_aa64zfr0_el1", "", "", "", "id_aa64dfr0_el1"]>;
defm : SystemRegisters<0, 0, 6, 0, ["id_aa64isar0_el1", "id_aa64isar1_el1", "id_aa64isar2_el1"]>;
defm : SystemRegisters<0, 0, 7, 0, ["id_aa64mmfr0_el1", "id_aa64mmfr1_el1", "id_aa64mmfr2_el1"]>;
defm : SystemRegisters<0, 4, 1, 0, ["sp_el0"]>;
defm : SystemRegisters<0, 4, 2, 0, ["spsel", "", "currentel"]>;
defm : SystemRegisters<3, 0, 0, 1, ["ctr_el0", "", "", "", "", "", "dczid_el0"]>;
defm : SystemRegisters<3, 2, 4, 0, ["rndr", "rndrrs"]>;
defm : SystemRegisters<3, 4, 2, 0, ["nzcv", "daif", "", "", "", "dit", "ssbs"]>;
defm : SystemRegisters<3, 4, 4, 0, ["fpcr", "fpsr"]>;
defm : SystemRegisters<3, 9, 12, 0, ["pmcr_el0", "pmcntenset_el0", "", "", "", "", "", "", "pmccntr_el0"]>;
defm : SystemRegisters<3, 9, 14, 0, ["pmuserenr_el0"]>;
defm : SystemRegisters<3, 13, 0, 2, ["tpidr_el0", "tpidrro_el0"]>;
defm : SystemRegisters<3, 14, 0, 0, ["cntfrq_el0", "cntpct_el0", "cntvct_el0"]>;

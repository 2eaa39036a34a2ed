// Atomic instructions and thread-local storage.

class Locked<Size s, string mnemonic, dag operandList, list<dag> statements, list<int> bytes, Placement placement>
    : Sized<s, "lock " # mnemonic, "$src, $dst", operandList, statements # [(atomic)], [0xf0] # bytes, placement> {
  let cycles = 18;
}

multiclass LockedClassic<Size s, string mnemonic, int row, list<dag> statements> {
  def "" : Locked<s, mnemonic, (ops s.m:$dst, s.r:$src), statements, [!add(!mul(row, 8), s.w)], MR>;
  def i : Locked<s, mnemonic, (ops s.m:$dst, s.imm:$src), statements, [!add(0x80, s.w)], Digit<row, "dst">> {
    let ifByteImmediate = !if(s.w, 0x83, 0);
  }
}

foreach s = allSizes in {
  defvar t = s.type;
  defm LOCK_ADD#s.width : LockedClassic<s, "add", 0, Addition<t>.statements>;
  defm LOCK_OR#s.width : LockedClassic<s, "or", 1, Logic<t, (or $dst, $src)>.statements>;
  defm LOCK_AND#s.width : LockedClassic<s, "and", 4, Logic<t, (and $dst, $src)>.statements>;
  defm LOCK_XOR#s.width : LockedClassic<s, "xor", 6, Logic<t, (xor $dst, $src)>.statements>;
  def LOCK_XADD#s.width : Locked<s, "xadd", (ops s.m:$dst, s.r:$src), Addition<t>.statements # [(set $src, $dst)],
                                 [0x0f, !add(0xc0, s.w)], MR>;
  // XCHG with memory is atomic without a LOCK prefix.
  def XCHG#s.width : Sized<s, "xchg", "$src, $dst", (ops s.m:$dst, s.r:$src),
                           [(set $dst, $src), (set $src, $dst), (atomic)], [!add(0x86, s.w)], MR> {
    let cycles = 18;
  }
  def LOCK_CMPXCHG#s.width
      : Locked<s, "cmpxchg", (ops s.m:$dst, s.r:$src, s.a:$old),
               [(set $dst, (select (eq $old, $dst), $src, $dst)), (when (ne $old, $dst), (set $old, $dst))] #
                   Alu<t, (sub $old, $dst), (ult $old, $dst), (ssubo $old, $dst)>.flags,
               [0x0f, !add(0xb0, s.w)], MR>;
}

defvar pairIsExpected = (and (eq (extractlane $dst, 0), $oldLow), (eq (extractlane $dst, 1), $oldHigh));
def LOCK_CMPXCHG16B
    : X86<(ops PQ.m:$dst, Quad.a:$oldLow, Quad.d:$oldHigh, FixedRegister<RBX, GR64>:$low,
               FixedRegister<RCX, GR64>:$high),
          "lock cmpxchg16b $dst",
          [(set $dst, (select pairIsExpected, (buildvector $low, $high), $dst)), (set ZF, pairIsExpected),
           (set $oldLow, (extractlane $dst, 0)), (set $oldHigh, (extractlane $dst, 1)), (atomic)],
          [0xf0, 0x0f, 0xc7], Digit<1, "dst">> {
  let operandBits = 64;
  let features = [CX16];
  let cycles = 25;
}
foreach e = narrowSchemes in {
  defvar low = Of<e, "MOVQout">.it;
  defvar swap = Of<e, "PUNPCKHQDQ">.it;
  defvar in64 = Of<e, "MOVQin">.it;
  def : Rule<(cmpswap v2i64:$new, v2i64:$expected, PQ.m:$address),
             [(define $swap, (LOCK_CMPXCHG16B $address, (low $expected), (low (swap $expected, $expected)),
                                              (low $new), (low (swap $new, $new)))),
              (Of<e, "PUNPCKLQDQ">.it (in64 $swap), (in64 (output "oldHigh", $swap)))]>;
}

// A fence for processors without SSE2: any locked instruction is one. NOT leaves the flags alone, and the word that it
// changes lies below the red zone.
def LOCK_FENCE : X86<(ops), "lock notl -132(%rsp)", [(fence)], [0xf0, 0xf7], Implied> {
  let trailer = [0x94, 0x24, 0x7c, 0xff, 0xff, 0xff];
  let extraCost = 8;
}

// Processors with AVX load 16 aligned bytes indivisibly, which unlike a swap works on read-only memory.
def : Intrinsic<"atomicload", (ops PQ.m:$address), [(VMOVDQA $address)]>;

//===--- Thread-local storage ---===//

// The word at the thread pointer holds the pointer itself.
def THREAD_POINTER : X86<(ops GR64:$dst), "movq %fs:0, $dst", [(set $dst, (threadpointer i64))], [0x64, 0x8b],
                         ModRM<"dst", "">> {
  let operandBits = 64;
  let trailer = [0x25, 0, 0, 0, 0];
  let cycles = 4;
}

// Linkers rewrite these calls in place, so the psABI fixes every byte of them. The trailer is the call.
class FindThreadLocal<string assembly, list<int> bytes, list<int> callBytes, Immediate callee = Rel32,
                      int argumentRegister = 7>
    : X86<(ops Label<callee>:$target, Address<AnyAddress>:$argument), assembly,
          [(call $target), (Named<"argument"> $argument)], bytes, Digit<argumentRegister, "argument">> {
  let operandBits = 64;
  let trailer = callBytes;
}
def FIND_VARIABLE : FindThreadLocal<".byte 0x66\n\tleaq $argument, %rdi\n\t.byte 0x66, 0x66, 0x48\n\tcallq $target",
                                    [0x66, 0x8d], [0x66, 0x66, 0x48, 0xe8]>;
def FIND_BLOCK : FindThreadLocal<"leaq $argument, %rdi\n\tcallq $target", [0x8d], [0xe8]>;

def TableRel32 : Immediate<i64, 32, true> { let references = [GotEntry]; }
def FIND_VARIABLE_EAGERLY
    : FindThreadLocal<".byte 0x66\n\tleaq $argument, %rdi\n\t.byte 0x66, 0x48\n\tcallq *$target(%rip)", [0x66, 0x8d],
                      [0x66, 0x48, 0xff, 0x15], TableRel32>;
def FIND_BLOCK_EAGERLY : FindThreadLocal<"leaq $argument, %rdi\n\tcallq *$target(%rip)", [0x8d], [0xff, 0x15], TableRel32>;

// This label is not encoded. Its relocation only marks the call for the linker.
def CallMark : Immediate<i64, 1, true> { let references = [DescriptorCall]; }
def FIND_BY_DESCRIPTOR : FindThreadLocal<"leaq $argument, %rax\n\tcallq *$target(%rax)", [0x8d], [0xff, 0x10], CallMark, 0>;

def : SymbolAccess<LocalExecSymbol, (add (threadpointer i64), (ThreadOffset $symbol))>;
def : SymbolAccess<InitialExecSymbol, (add (threadpointer i64), (load i64, (ThreadOffsetEntry $symbol)))>;
def : SymbolAccess<DynamicSymbol, (FIND_VARIABLE (VariableEntry $symbol))>;
def : SymbolAccess<LocalDynamicSymbol, (FIND_BLOCK (BlockEntry $symbol))>;
def : SymbolAccess<EagerDynamicSymbol, (FIND_VARIABLE_EAGERLY (VariableEntry $symbol))>;
def : SymbolAccess<EagerLocalDynamicSymbol, (FIND_BLOCK_EAGERLY (BlockEntry $symbol))>;
def : SymbolAccess<DynamicDescriptorSymbol, (FIND_BY_DESCRIPTOR (Descriptor $symbol))>;
def : SymbolAccess<BlockOffsetSymbol, (BlockOffset $symbol)>;

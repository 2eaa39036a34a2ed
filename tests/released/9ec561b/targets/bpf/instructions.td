// The instructions of eBPF, as RFC 9669 defines them, in LLVM's syntax.

def Whole : Reference<"$symbol", 1> { let takesOffset = false; } // R_BPF_64_64. Loaders find maps by symbol.
def Callee : Reference<"$symbol", 10> { let isRelative = true; } // R_BPF_64_32
foreach kind = [AbsoluteSymbol, LocalSymbol, PreemptibleSymbol] in
  def : SymbolAccess<kind, (Whole $symbol)>;

def R : RegisterOperand<General, i64>;
def W : RegisterOperand<General, i32, ZeroUpper, 1>;
def Offset : AddressMode<Immediate<i64, 16, true>>;
let multipleOf = 8 in {
  def Near : Immediate<i64, 16, true>;
  def Far : Immediate<i64, 32, true> { let references = [Callee]; }
}

// Arithmetic and jumps come in two widths, each with an instruction class of its own.
class Width<RegisterOperand register, int arithmeticClass, int jumpClass, list<Feature> jumpNeeds> {
  RegisterOperand r = register;
  Type type = register.type;
  int width = type.width;
  Immediate immediate = Immediate<type, 32, true>;
  int arithmetic = arithmeticClass;
  int jumps = jumpClass;
  list<Feature> jumpFeatures = jumpNeeds;
}
def Narrow : Width<W, 0x04, 0x06, [NarrowJumps]>;
def Wide : Width<R, 0x07, 0x05, []>;

//===--- Formats: opcode, destination, source, 16-bit offset, 32-bit immediate ---===//

class Format<int opcode, dag operandList, string assembly, list<dag> statements>
    : Instruction<operandList, assembly, statements> {
  bits<64> encoding = 0;
  let encoding{7-0} = opcode;
}
class WithDestination<int opcode, dag operandList, string assembly, list<dag> statements>
    : Format<opcode, operandList, assembly, statements> {
  bits<4> dst;
  let encoding{11-8} = dst;
}
class FromRegister<int opcode, dag operandList, string assembly, dag statement>
    : WithDestination<!or(opcode, 8), operandList, assembly, [statement]> {
  bits<4> src;
  let encoding{15-12} = src;
}
class FromImmediate<int opcode, dag operandList, string assembly, dag statement>
    : WithDestination<opcode, operandList, assembly, [statement]> {
  bits<32> src;
  let encoding{63-32} = src;
}

//===--- Arithmetic ---===//

// The offset tells signed division from unsigned.
multiclass Arithmetic<Width w, int operation, string symbol, dag result, int offset = 0> {
  defvar opcode = !or(operation, w.arithmetic);
  defvar text = "$dst " # symbol # "= $src";
  def _R#w.width : FromRegister<opcode, (ops w.r:$dst, w.r:$src), text, (set $dst, result)> {
    let encoding{31-16} = offset;
  }
  def _I#w.width : FromImmediate<opcode, (ops w.r:$dst, w.immediate:$src), text, (set $dst, result)> {
    let encoding{31-16} = offset;
  }
}

foreach w = [Narrow, Wide] in {
  defvar count = (and $src, !sub(w.width, 1));
  defm MOV : Arithmetic<w, 0xb0, "", (or $src, 0)>;
  defm ADD : Arithmetic<w, 0x00, "+", (add $dst, $src)>;
  defm SUB : Arithmetic<w, 0x10, "-", (sub $dst, $src)>;
  defm OR : Arithmetic<w, 0x40, "|", (or $dst, $src)>;
  defm AND : Arithmetic<w, 0x50, "&", (and $dst, $src)>;
  defm XOR : Arithmetic<w, 0xa0, "^", (xor $dst, $src)>;
  defm LSH : Arithmetic<w, 0x60, "<<", (shl $dst, count)>;
  defm RSH : Arithmetic<w, 0x70, ">>", (lshr $dst, count)>;
  defm ARSH : Arithmetic<w, 0xc0, "s>>", (ashr $dst, count)>;
  def NEG#w.width : WithDestination<!or(0x80, w.arithmetic), (ops w.r:$dst), "$dst = -$dst",
                                    [(set $dst, (sub 0, $dst))]>;
  let cost = 30 in
    defm MUL : Arithmetic<w, 0x20, "*", (mul $dst, $src)>;

  // Nothing traps: to divide by zero gives 0 and leaves all as the remainder, and a quotient may wrap.
  defvar byZero = (eq $src, 0);
  defvar unsignedDivisor = (select byZero, 1, $src);
  defvar signedDivisor = (select (ule (add $src, 1), 1), 1, $src);
  let cost = 200 in {
    defm DIV : Arithmetic<w, 0x30, "/", (select byZero, 0, (udiv $dst, unsignedDivisor))>;
    defm MOD : Arithmetic<w, 0x90, "%", (select byZero, $dst, (urem $dst, unsignedDivisor))>;
    let features = [Version4] in {
      defm SDIV : Arithmetic<w, 0x30, "s/", (select (ule (add $src, 1), 1), (mul $dst, $src),
                                                    (sdiv $dst, signedDivisor)), 1>;
      defm SMOD : Arithmetic<w, 0x90, "s%", (select byZero, $dst, (srem $dst, signedDivisor)), 1>;
    }
  }

  foreach part = !filter(type, [i8, i16, i32], !lt(type.width, w.width)) in
    def MOVSX#part.width#_#w.width
        : FromRegister<!or(0xb0, w.arithmetic), (ops w.r:$dst, w.r:$src), "$dst = (s" # part.width # ")$src",
                       (set $dst, (sext w.type, (trunc part, $src)))> {
      let encoding{31-16} = part.width;
      let features = [Version4];
    }
}

foreach type = [i16, i32, i64] in
  def BE#type.width : WithDestination<0xdc, (ops R:$dst), "$dst = be" # type.width # " $dst",
                                      [(set $dst, (zext i64, (bswap (trunc type, $dst))))]> {
    let encoding{63-32} = type.width;
  }

def Any64 : Immediate<i64, 64, true> { let references = [Whole]; }
def LDDW : Instruction<(ops R:$dst, Any64:$src), "$dst = $src ll", [(set $dst, $src)]> {
  bits<4> dst;
  bits<64> src;
  bits<128> encoding = 0;
  let encoding{7-0} = 0x18;
  let encoding{11-8} = dst;
  let encoding{63-32} = src{31-0};
  let encoding{127-96} = src{63-32};
  let cost = 16;
}

//===--- Memory ---===//

class Size<Type accessed, int sizeBits> {
  Type type = accessed;
  int width = accessed.width;
  int size = sizeBits;
  Memory memory = Memory<Offset, accessed, !div(accessed.width, 8)>;
  RegisterOperand r = !if(!eq(accessed.width, 64), R, W);
  string place = "(u" # accessed.width # " *)($address)";
}
def Byte : Size<i8, 0x10>;
def Half : Size<i16, 0x08>;
def Single : Size<i32, 0x00>;
def Double : Size<i64, 0x18>;

class Access<int opcode, Size s, dag operandList, string assembly, list<dag> statements>
    : Format<!or(opcode, s.size), !con(operandList, (ops s.memory:$address)), assembly, statements> {
  bits<4> address_base;
  bits<16> address_displacement;
  let encoding{31-16} = address_displacement;
}
class Load<int opcode, Size s, RegisterOperand r, string assembly, dag value>
    : Access<opcode, s, (ops r:$dst), assembly, [(set $dst, value)]> {
  bits<4> dst;
  let encoding{15-8} = {address_base, dst};
}
class Store<int opcode, Size s, dag operandList, string assembly, list<dag> statements, int operation = 0>
    : Access<opcode, s, operandList, assembly, statements> {
  bits<4> src;
  let encoding{15-8} = {src, address_base};
  let encoding{63-32} = operation;
}

foreach s = [Byte, Half, Single, Double] in {
  def LDX#s.width : Load<0x61, s, s.r, "$dst = *" # s.place, (zext s.r.type, $address)>;
  def STX#s.width : Store<0x63, s, (ops s.r:$src), "*" # s.place # " = $src", [(set $address, (trunc $src))]>;
  // Kernels older than version 4 of the instruction set refuse it for a program's context.
  def ST#s.width : Access<0x62, s, (ops Immediate<s.r.type, 32, true>:$src), "*" # s.place # " = $src",
                          [(set $address, (trunc $src))]> {
    bits<32> src;
    let encoding{11-8} = address_base;
    let encoding{63-32} = src;
    let features = [Version4];
  }
}
let features = [Version4] in
  foreach s = [Byte, Half, Single] in
    def LDSX#s.width : Load<0x81, s, R, "$dst = *(s" # s.width # " *)($address)", (sext i64, $address)>;

multiclass Atomic<Size s, int operation, string symbol, Operation combine> {
  defvar update = (set $address, (combine $address, $src));
  def _LOCK#s.width : Store<0xc3, s, (ops s.r:$src), "lock *" # s.place # " " # symbol # "= $src",
                            [update, (atomic)], operation>;
  def _FETCH#s.width : Store<0xc3, s, (ops s.r:$src), "$src = atomic_fetch_" # !tolower(NAME) # "(" # s.place # ", $src)",
                             [update, (set $src, $address), (atomic)], !or(operation, 1)>;
}
foreach s = [Single, Double] in {
  defvar ending = !if(!eq(s.width, 64), "_64", "32_32");
  defm ADD : Atomic<s, 0x00, "+", add>;
  defm OR : Atomic<s, 0x40, "|", or>;
  defm AND : Atomic<s, 0x50, "&", and>;
  defm XOR : Atomic<s, 0xa0, "^", xor>;
  def XCHG#s.width : Store<0xc3, s, (ops s.r:$src), "$src = xchg" # ending # "($address, $src)",
                           [(set $address, $src), (set $src, $address), (atomic)], 0xe1>;
  def CMPXCHG#s.width
      : Store<0xc3, s, (ops FixedRegister<R0, s.r>:$old, s.r:$src), "$old = cmpxchg" # ending # "($address, $old, $src)",
              [(when (eq $address, $old), (set $address, $src)), (set $old, $address), (atomic)], 0xf1>;
}

//===--- Control ---===//

multiclass Branch<Width w, int operation, string symbol, dag test, list<Feature> needed = []> {
  defvar opcode = !or(operation, w.jumps);
  defvar text = "if $dst " # symbol # " $src goto $target";
  let features = needed # w.jumpFeatures in {
    def _R#w.width : FromRegister<opcode, (ops w.r:$dst, w.r:$src, Label<Near, 8>:$target), text,
                                  (when test, (jump $target))> {
      bits<16> target;
      let encoding{31-16} = target;
    }
    def _I#w.width : FromImmediate<opcode, (ops w.r:$dst, w.immediate:$src, Label<Near, 8>:$target), text,
                                   (when test, (jump $target))> {
      bits<16> target;
      let encoding{31-16} = target;
    }
  }
}
foreach w = [Narrow, Wide] in {
  defm JEQ : Branch<w, 0x10, "==", (eq $dst, $src)>;
  defm JNE : Branch<w, 0x50, "!=", (ne $dst, $src)>;
  defm JGT : Branch<w, 0x20, ">", (ugt $dst, $src)>;
  defm JGE : Branch<w, 0x30, ">=", (uge $dst, $src)>;
  defm JSGT : Branch<w, 0x60, "s>", (sgt $dst, $src)>;
  defm JSGE : Branch<w, 0x70, "s>=", (sge $dst, $src)>;
  defm JLT : Branch<w, 0xa0, "<", (ult $dst, $src), [MoreJumps]>;
  defm JLE : Branch<w, 0xb0, "<=", (ule $dst, $src), [MoreJumps]>;
  defm JSLT : Branch<w, 0xc0, "s<", (slt $dst, $src), [MoreJumps]>;
  defm JSLE : Branch<w, 0xd0, "s<=", (sle $dst, $src), [MoreJumps]>;
}

def JA : Format<0x05, (ops Label<Near, 8>:$target), "goto $target", [(jump $target)]> {
  bits<16> target;
  let encoding{31-16} = target;
}
def CALL : Format<0x85, (ops Label<Far, 8>:$target), "call $target", [(call $target)]> {
  bits<32> target;
  let encoding{15-12} = 1;
  let encoding{63-32} = target;
}
// In C a helper is a function whose address is its number.
def HELPER : Format<0x85, (ops Immediate<i64, 31, false>:$number), "call $number", [(call $number)]> {
  bits<31> number;
  let encoding{62-32} = number;
}
def CALLX : WithDestination<0x8d, (ops R:$dst), "callx $dst", [(call $dst)]>;
def EXIT : Format<0x95, (ops), "exit", [(ret)]>;

// Clang hides some values from LLVM's optimizer behind these, for the sake of the kernel's verifier.
foreach type = [i1, i8, i16, i32, i64] in
  def : Intrinsic<"llvm.bpf.passthrough.i" # type.width # ".i" # type.width, (ops i32:$number, type:$value),
                  [(or $value, 0)]>;
def : Intrinsic<"llvm.bpf.passthrough.p0.p0", (ops i32:$number, i64:$value), [(or $value, 0)]>;
defvar predicates = [eq, ne, ugt, uge, ult, ule, sgt, sge, slt, sle];
foreach type = [i8, i16, i32, i64] in
  foreach n = !range(predicates) in
    def : Intrinsic<"llvm.bpf.compare.i" # type.width # ".i" # type.width,
                    (ops (i32 !add(32, n)), type:$a, type:$b), [!setdagop((? $a, $b), predicates[n])]>;

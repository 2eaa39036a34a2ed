// Fences and atomic accesses, as the C/C++ Atomics ABI for AArch64 maps them.

class Fence<string domain, bits<4> option, string given> : A64<0xd50330bf, (ops), "dmb " # domain, [(fence)]> {
  let encoding{11-8} = option;
  let ordering = given;
  let mayOverlap = true;
}
def FENCE_ACQUIRE : Fence<"ishld", 9, "acquire">;
def FENCE : Fence<"ish", 11, "seq_cst">;

// One width of access. No result goes to the zero register, since a fence would not then order the load.
class AtomicWidth<Type accessed> {
  Type type = accessed;
  int size = !logtwo(!div(accessed.width, 8));
  bit isNarrow = !lt(accessed.width, 32);
  Size whole = SizeFor<accessed>.it;
  string letter = !cond(!eq(accessed, i8) : "b", !eq(accessed, i16) : "h", true : "");
  string name = !toupper(letter) # whole.name;
  RegisterOperand result = RegisterAmong<ordinary, whole.r>;
  RegisterOperand r = GeneralOperand<accessed>;
  Operand memory = Memory<BaseOnly, accessed, !div(accessed.width, 8)>;
  dag loaded = (zext whole.type, $address);
}
// An access that both acquires and releases is sequentially consistent.
class AtomicOrder<bit acquiring, bit releasing, string itsOrdering, string itsHelpers> {
  bit acquires = acquiring;
  bit releases = releasing;
  string a = !if(acquiring, "a", "");
  string l = !if(releasing, "l", "");
  string ordering = itsOrdering;
  string helpers = itsHelpers;
}
defvar atomicWidths = !foreach(type, integers, AtomicWidth<type>);
defvar atomicOrders = [AtomicOrder<0, 0, "", "relax">, AtomicOrder<1, 0, "acquire", "acq">, AtomicOrder<0, 1, "release", "rel">,
                       AtomicOrder<1, 1, "seq_cst", "acq_rel">];

class AtomicAccess<AtomicWidth w, int opcode, string mnemonic, dag registers, string printed, list<dag> statements, string given>
    : A64<opcode, !con(registers, (ops w.memory:$address)), mnemonic # w.letter # " " # printed # ", $address", statements> {
  let encoding{31-30} = w.size;
  let encoding{9-0} = {address_base, t};
  let ordering = given;
}

foreach w = atomicWidths in {
  def LDAR#w.name : AtomicAccess<w, 0x08dffc00, "ldar", (ops w.result:$t), "$t", [(set $t, w.loaded)], "seq_cst">;
  let features = [RCPC] in
    def LDAPR#w.name : AtomicAccess<w, 0x38bfc000, "ldapr", (ops w.result:$t), "$t", [(set $t, w.loaded)], "acquire">;
  def STLR#w.name : AtomicAccess<w, 0x089ffc00, "stlr", (ops w.r:$t), "$t", [(set $address, $t)], "seq_cst">;
}

//===--- The large system extension ---===//

class Update<AtomicWidth w, AtomicOrder o, string mnemonic, bits<4> operation, dag stored>
    : AtomicAccess<w, 0x38200000, mnemonic # o.a # o.l, (ops w.result:$t, w.r:$m), "$m, $t",
                   [(set $t, w.loaded), (set $address, stored), (atomic)], o.ordering> {
  let encoding{23-12} = {o.acquires, o.releases, 1, m, operation};
  let features = [LSE];
}

foreach w = atomicWidths in
  foreach o = atomicOrders in {
    defvar suffix = !toupper(o.a # o.l) # w.name;
    def SWP#suffix : Update<w, o, "swp", 8, (or $m, 0)>;
    def LDCLR#suffix : Update<w, o, "ldclr", 1, (and $address, (xor $m, -1))>;
    foreach n = 0...6 in {
      defvar mnemonic = "ld" # ["add", "eor", "set", "smax", "smin", "umax", "umin"][n];
      defvar combine = [add, xor, or, smax, smin, umax, umin][n];
      def ""#!toupper(mnemonic)#suffix : Update<w, o, mnemonic, !if(n, !add(n, 1), 0), (combine $address, $m)>;
    }
    def : Rule<(atomicand w.type:$value, w.memory:$address), [(Named<"LDCLR" # suffix>.it (xor $value, -1), $address)]>;
    def CAS#suffix
        : AtomicAccess<w, 0x08a07c00, "cas" # o.a # o.l, (ops w.result:$m, w.r:$t), "$m, $t",
                       [(set $address, (select (eq $address, (trunc w.type, $m)), $t, $address)), (set $m, w.loaded),
                        (atomic)], o.ordering> {
      let encoding{22-15} = {o.acquires, 1, m, o.releases};
      let features = [LSE];
    }
  }

//===--- Exclusive loops ---===//

def Status : RegisterAmong<ordinary, RegisterOperand<General, i32, UndefinedUpper, 1>>; // A failed comparison does not write it.

// A loop is one instruction, since a spill inside it could make the store fail for ever. `middle` computes what to store.
class ExclusiveLoop<AtomicOrder o, string ending, string loaded, list<string> middle, string stored, dag operandList,
                    list<dag> effects>
    : Sequence<!con(operandList, (ops Status:$failed)),
               ["ld" # o.a # "x" # ending # " " # loaded # ", $address"] # middle #
                   ["st" # o.l # "x" # ending # " $failed, " # stored # ", $address",
                    "cbnz $failed, .-" # !mul(4, !add(!size(middle), 2))],
               effects # [(set $failed, (undefined)), (atomic)]> {
  bits<5> failed;
  bits<19> back = !sub(-2, !size(middle));
  bits<32> repeat = {0b00110101, back, failed};
  let ordering = o.ordering;
}
// `first` is the load, and `last` the store and the branch, but for the stored register.
class SingleLoop<AtomicWidth w, AtomicOrder o, dag others, list<string> middle, string stored, list<dag> effects>
    : ExclusiveLoop<o, "r" # w.letter, "$d", middle, stored, !con((ops w.result:$d, w.r:$m, w.memory:$address), others),
                    [(set $d, w.loaded)] # effects> {
  bits<2> size = w.size;
  bit sf = w.whole.sf;
  bits<32> first = {size, 0b00100001011111, o.acquires, 0b11111, address_base, d};
  bits<59> last = {repeat, size, 0b001000000, failed, o.releases, 0b11111, address_base};
  // The top of a cmp with $m, which is extended if it is narrow.
  bits<16> compare = {sf, 0b110101100, w.isNarrow, m};
  bits<3> option = !if(w.isNarrow, w.size, 0);
  bits<32> compareUnsigned = {compare, option, 0b000, d, 0b11111};
  let earlyOutputs = ["d", "failed"];
}
class Extended<AtomicWidth w, string sign> { string text = "$m" # !if(w.isNarrow, ", " # sign # "xt" # w.letter, ""); }
defvar otherFlags = [(set NF, (undefined)), (set CF, (undefined)), (set VF, (undefined))];
defvar anyFlags = otherFlags # [(set ZF, (undefined))];

class SwapLoop<AtomicWidth w, AtomicOrder o> : SingleLoop<w, o, (ops), [], "$m", [(set $address, $m)]> {
  bits<96> encoding = {last, m, first};
}
class CompareAndSwapLoop<AtomicWidth w, AtomicOrder o>
    : SingleLoop<w, o, (ops w.r:$t), ["cmp $d, " # Extended<w, "u">.text, "b.ne .+12"], "$t",
                 [(set $address, (select (eq $address, $m), $t, $address)), (set ZF, (eq $address, $m))] # otherFlags> {
  bits<160> encoding = {last, t, 0b01010100000000000000000001100001, compareUnsigned, first};
}
class ComputingLoop<AtomicWidth w, AtomicOrder o, Operation op, list<string> middle, list<dag> effects = []>
    : SingleLoop<w, o, (ops w.result:$t), middle, "$t", [(set $address, (op $address, $m)), (set $t, (undefined))] # effects> {
  let earlyOutputs = ["d", "failed", "t"];
}
class BinaryLoop<AtomicWidth w, AtomicOrder o, Operation op, string mnemonic, bits<10> opcode>
    : ComputingLoop<w, o, op, [mnemonic # " $t, $d, $m"]> {
  bits<128> encoding = {last, t, sf, opcode, m, 0b000000, d, t, first};
}
class ChoosingLoop<AtomicWidth w, AtomicOrder o, Operation op, Condition keeps, list<string> test>
    : ComputingLoop<w, o, op, test # ["csel $t, $d, $m, " # keeps.name], anyFlags> {
  bits<4> keeping = keeps.encoding;
  bits<96> chosen = {last, t, sf, 0b0011010100, m, keeping, 0b00, d, t};
}
class ComparingLoop<AtomicWidth w, AtomicOrder o, Operation op, Condition keeps>
    : ChoosingLoop<w, o, op, keeps, ["cmp $d, " # Extended<w, "u">.text]> {
  bits<160> encoding = {chosen, compareUnsigned, first};
}
class ExtendingLoop<AtomicWidth w, AtomicOrder o, Operation op, Condition keeps>
    : ChoosingLoop<w, o, op, keeps, ["sxt" # w.letter # " $t, $d", "cmp $t, " # Extended<w, "s">.text]> {
  bits<192> encoding = {chosen, compare, 1, size, 0b000, t, 0b11111, 0b000100110000000000, size{0}, 0b111, d, t, first};
}

foreach w = atomicWidths in
  foreach o = atomicOrders in {
    defvar suffix = !toupper(o.a # o.l) # w.name;
    def LOOP_SWP#suffix : SwapLoop<w, o>;
    def LOOP_CAS#suffix : CompareAndSwapLoop<w, o>;
    def LOOP_ADD#suffix : BinaryLoop<w, o, add, "add", 0b0001011000>;
    def LOOP_AND#suffix : BinaryLoop<w, o, and, "and", 0b0001010000>;
    def LOOP_ORR#suffix : BinaryLoop<w, o, or, "orr", 0b0101010000>;
    def LOOP_EOR#suffix : BinaryLoop<w, o, xor, "eor", 0b1001010000>;
    def LOOP_UMAX#suffix : ComparingLoop<w, o, umax, IfHI>;
    def LOOP_UMIN#suffix : ComparingLoop<w, o, umin, IfLS>;
    if w.isNarrow then {
      def LOOP_SMAX#suffix : ExtendingLoop<w, o, smax, IfGT>;
      def LOOP_SMIN#suffix : ExtendingLoop<w, o, smin, IfLE>;
    } else {
      def LOOP_SMAX#suffix : ComparingLoop<w, o, smax, IfGT>;
      def LOOP_SMIN#suffix : ComparingLoop<w, o, smin, IfLE>;
    }
  }

// Only a store that succeeds shows that a pair was read at once, so these store even if nothing changes.
class PairLoop<AtomicOrder o, dag others, list<string> middle, string stored, list<dag> effects>
    : ExclusiveLoop<o, "p", "$d, $d2", middle, stored,
                    !con((ops RegisterAmong<ordinary, X>:$d, RegisterAmong<ordinary, X>:$d2, X:$m, X:$m2), others,
                         (ops Memory<BaseOnly, v2i64, 16>:$address)),
                    [(set $d, (extractlane $address, 0)), (set $d2, (extractlane $address, 1))] # effects> {
  bits<5> d2;
  bits<5> m2;
  bits<32> first = {0b1100100001111111, o.acquires, d2, address_base, d};
  bits<49> last = {repeat, 0b11001000001, failed, o.releases};
}
class PairSwapLoop<AtomicOrder o> : PairLoop<o, (ops), [], "$m, $m2", [(set $address, (buildvector $m, $m2))]> {
  bits<96> encoding = {last, m2, address_base, m, first};
  let earlyOutputs = ["d", "d2", "failed"];
}
defvar pairIsExpected = (and (eq (extractlane $address, 0), $n), (eq (extractlane $address, 1), $n2));
class PairCompareAndSwapLoop<AtomicOrder o>
    : PairLoop<o, (ops X:$n, X:$n2, RegisterAmong<ordinary, X>:$t, RegisterAmong<ordinary, X>:$t2),
               ["cmp $d, $n", "ccmp $d2, $n2, #0, eq", "csel $t, $m, $d, eq", "csel $t2, $m2, $d2, eq"], "$t, $t2",
               [(set $address, (select pairIsExpected, (buildvector $m, $m2), $address)), (set $t, (undefined)),
                (set $t2, (undefined))] # anyFlags> {
  bits<5> n2;
  bits<5> t2;
  bits<224> encoding = {last, t2, address_base, t, 0b10011010100, d2, 0b000000, m2, t2, 0b10011010100, d, 0b000000, m, t,
                        0b11111010010, n2, 0b000000, d2, 0b00000, 0b11101011000, n, 0b000000, d, 0b11111, first};
  let earlyOutputs = ["d", "d2", "t", "t2", "failed"];
}
foreach o = atomicOrders in {
  defvar suffix = !toupper(o.a # o.l);
  defvar seen = (insertlane (tovector v2i64, $seen), (output "d2", $seen), 1);
  defvar halves = [(extractlane $new, 0), (extractlane $new, 1), (extractlane $old, 0), (extractlane $old, 1)];
  def LOOP_SWPP#suffix : PairSwapLoop<o>;
  def LOOP_CASP#suffix : PairCompareAndSwapLoop<o>;
  def : Rule<(atomicswap v2i64:$new, Address<BaseOnly>:$address),
             [(define $seen, (Named<"LOOP_SWPP" # suffix>.it halves[0], halves[1], $address)), seen]>;
  def : Rule<(cmpswap v2i64:$new, v2i64:$old, Address<BaseOnly>:$address),
             [(define $seen, (Named<"LOOP_CASP" # suffix>.it halves[0], halves[1], halves[2], halves[3], $address)), seen]>;
}

//===--- The exclusive accesses of arm_acle.h ---===//

class ExclusiveIntrinsic<string name, string line, list<string> constraints>
    : AssemblyIntrinsic<"llvm.aarch64." # name, [line], constraints # ["r", "~{memory}"]>;
foreach o = [atomicOrders[0], atomicOrders[3]] in {
  defvar loads = "ld" # o.a # "x";
  defvar stores = "st" # o.l # "x";
  foreach w = atomicWidths in {
    defvar modifier = !if(w.whole.sf, ":x}", ":w}");
    def : ExclusiveIntrinsic<loads # "r.p0.i" # w.type.width, loads # "r" # w.letter # " ${0" # modifier # ", [$1]", ["=r"]>;
    def : ExclusiveIntrinsic<stores # "r.p0.i" # w.type.width, stores # "r" # w.letter # " ${0:w}, ${1" # modifier # ", [$2]",
                             ["=&r", "r"]>;
  }
  def : ExclusiveIntrinsic<loads # "p", loads # "p $0, $1, [$2]", ["=r", "=r"]>;
  def : ExclusiveIntrinsic<stores # "p", stores # "p ${0:w}, $1, $2, [$3]", ["=&r", "r", "r"]>;
}

//===--- The helpers of libgcc and compiler-rt, which use LSE if the processor has it ---===//

class Outlined<string stem, Operation op, Type type, AtomicOrder o>
    : AtomicHelperFunction<"__aarch64_" # stem # !div(type.width, 8) # "_" # o.helpers, op, type, o.ordering> {
  let features = [OutlineAtomics];
  let unless = [LSE];
  let takesComplement = !eq(stem, "ldclr");
}
foreach o = atomicOrders in {
  foreach type = integers in
    foreach n = 0...5 in {
      defvar stem = ["cas", "swp", "ldadd", "ldclr", "ldset", "ldeor"][n];
      defvar op = [cmpswap, atomicswap, atomicadd, atomicand, atomicor, atomicxor][n];
      def : Outlined<stem, op, type, o>;
    }
  def : Outlined<"cas", cmpswap, i128, o>;
}

// Fences, and the A extension.

// A fence orders the `earlier` kinds of access before the `later` ones: 2 is reads, and 1 is writes.
class Fence<string assembly, string given, bits<4> earlier, bits<4> later, bits<4> mode = 0>
    : Base<"fence", MISC_MEM, 0, (ops), "", [(fence)]> {
  let syntax = assembly;
  let ordering = given;
  let encoding{31-20} = {mode, earlier, later};
}
def FENCE_ACQUIRE : Fence<"fence r, rw", "acquire", 2, 3>;
def FENCE_RELEASE : Fence<"fence rw, w", "release", 3, 1>;
def FENCE_TSO : Fence<"fence.tso", "acq_rel", 3, 3, 8>;
def FENCE : Fence<"fence rw, rw", "seq_cst", 3, 3>;

defvar amoOrderings = ["", "release", "acquire", "seq_cst"];
defvar amoSuffixes = ["", "_RL", "_AQ", "_AQRL"];

// Words or doublewords, with some setting of the bits aq and rl.
class AtomicAccess<Type accessed, int aqrl> {
  Type type = accessed;
  RegisterOperand r = RegisterOperand<General, accessed, SignUpper>;
  Operand memory = Memory<AddressMode<Immediate<xlen, 0, false>>, accessed, !div(accessed.width, 8)>;
  int funct3 = !logtwo(!div(accessed.width, 8));
  int order = aqrl;
  string suffix = !strconcat(!if(!eq(accessed, i32), "_W", "_D"), amoSuffixes[aqrl]);
  string printed = !tolower(!subst("_", ".", suffix));
}
class Amo<AtomicAccess access, bits<5> funct5, dag stored>
    : Base<NAME, 0x2f, access.funct3, (ops access.r:$rd, access.r:$rs2, access.memory:$address), "$rd, $rs2, $address",
           [(set $rd, $address), (set $address, stored), (atomic)]> {
  let encoding{31-27} = funct5;
  let encoding{26-25} = access.order;
  let encoding{24-15} = {rs2, address_base};
  let encoding{11-7} = rd;
  let ordering = amoOrderings[access.order];
  let features = [Zaamo];
}

// A loop of lr and sc is one instruction, since a spill inside it could make the store fail for ever.
class CompareAndSwap<AtomicAccess lr, AtomicAccess sc, string given>
    : Sequence<(ops lr.r:$old, X:$failed, lr.r:$value, lr.r:$expected, lr.memory:$address),
               ["1: lr" # lr.printed # " $old, $address", "bne $old, $expected, 2f",
                "sc" # sc.printed # " $failed, $value, $address", "bnez $failed, 1b", "2:"],
               [(set $old, $address), (set $failed, (undefined)), (atomic),
                (set $address, (select (eq $address, $expected), $value, $address))], 4> {
  bits<5> old;
  bits<5> failed;
  bits<5> value;
  bits<5> expected;
  bits<2> lrOrder = lr.order;
  bits<2> scOrder = sc.order;
  bits<3> size = lr.funct3;
  bits<128> encoding = {0b1111111, 0b00000, failed, 0b001, 0b10101, 0b1100011,
                        0b00011, scOrder, value, address_base, size, failed, 0b0101111,
                        0b0000000, expected, old, 0b001, 0b01100, 0b1100011,
                        0b00010, lrOrder, 0b00000, address_base, size, old, 0b0101111};
  let earlyOutputs = ["old", "failed"];
  let ordering = given;
  let features = [Zalrsc];
}

foreach type = !filter(each, integers, !ge(each.width, 32)) in {
  foreach aqrl = 0...3 in {
    defvar access = AtomicAccess<type, aqrl>;
    def ""#!strconcat("AMOSWAP", access.suffix) : Amo<access, 1, (or $rs2, 0)>;
    foreach n = 0...7 in {
      defvar name = ["ADD", "XOR", "OR", "AND", "MIN", "MAX", "MINU", "MAXU"][n];
      defvar combine = [add, xor, or, and, smin, smax, umin, umax][n];
      def ""#!strconcat("AMO", name, access.suffix) : Amo<access, !mul(4, n), (combine $address, $rs2)>;
    }
  }
  // The psABI's mappings.
  foreach n = 0...4 in {
    defvar given = ["", "acquire", "release", "acq_rel", "seq_cst"][n];
    defvar loadBits = [0, 2, 0, 2, 3][n];
    def CAS#type.width#!if(n, "_", "")#!toupper(given)
        : CompareAndSwap<AtomicAccess<type, loadBits>, AtomicAccess<type, !ge(n, 2)>, given>;
  }
}

// Registers, flags and conditions.

// A general register has names for 64, 32, 16 and 8 bits. The first four also have one for their second byte, such as
// %ah, which only inline assembly uses.
class Lettered<string word, string byte, int number, int dwarf>
    : Register<["%r" # word, "%e" # word, "%" # word, "%" # byte] # !if(!lt(number, 4), ["%" # !substr(word, 0, 1) # "h"], []<string>),
               number, dwarf>;

def RAX : Lettered<"ax", "al", 0, 0>;
def RCX : Lettered<"cx", "cl", 1, 2>;
def RDX : Lettered<"dx", "dl", 2, 1>;
def RBX : Lettered<"bx", "bl", 3, 3>;
def RSP : Lettered<"sp", "spl", 4, 7> { let reserved = true; }
def RBP : Lettered<"bp", "bpl", 5, 6>;
def RSI : Lettered<"si", "sil", 6, 4>;
def RDI : Lettered<"di", "dil", 7, 5>;
foreach n = 8...15 in
  def R#n : Register<!foreach(suffix, ["", "d", "w", "b"], "%r" # n # suffix), n>;

foreach n = 0...31 in
  def XMM#n : Register<["%xmm" # n, "%ymm" # n, "%zmm" # n], n, !add(!if(!lt(n, 16), 17, 51), n)>;

// %k0 cannot be an instruction's mask.
foreach n = 0...7 in
  def K#n : Register<["%k" # n], n, !add(118, n)> { let reserved = !eq(n, 0); }

def ST0 : Register<["%st"], 0, 33>;
def ST1 : Register<["%st(1)"], 1, 34>;

// RBP, R12 and R13 come last among the preserved registers, since an address with one of them as its base can take an
// extra byte.
def GPR : RegisterClass<64, [i8, i16, i32, i64],
                        [RAX, RCX, RDX, RSI, RDI, R8, R9, R10, R11, RBX, R14, R15, RBP, R12, R13, RSP]> {
  let spillTypes = [i32, i64];
}

defvar integerVectors = [v16i8, v8i16, v4i32, v2i64];
defvar vectors = integerVectors # [v4f32, v2f64];
defvar xmmRegisters = !foreach(n, !range(16), !cast<Register>("XMM" # n));

def v32i8 : Vector<32, i8>;
def v16i16 : Vector<16, i16>;
def v8i32 : Vector<8, i32>;
def v4i64 : Vector<4, i64>;
def v8f32 : Vector<8, f32>;
def v4f64 : Vector<4, f64>;
defvar wideVectors = [v32i8, v16i16, v8i32, v4i64, v8f32, v4f64];

def v64i8 : Vector<64, i8>;
def v32i16 : Vector<32, i16>;
def v16i32 : Vector<16, i32>;
def v8i64 : Vector<8, i64>;
def v16f32 : Vector<16, f32>;
def v8f64 : Vector<8, f64>;
defvar longVectors = [v64i8, v32i16, v16i32, v8i64, v16f32, v8f64];

def XMM : RegisterClass<512, [f32, f64] # vectors # wideVectors # longVectors, xmmRegisters> {
  let spillTypes = [f32, f64, v4f32, v8f32, v16f32];
  let typeFeatures = [Needs<[f64, v16i8, v8i16, v4i32, v2i64, v2f64], [SSE2]>, Needs<wideVectors, [AVX]>,
                      Needs<longVectors, [AVX512F, LongVectors]>];
  let extraRegisters = !foreach(n, !range(16, 32), !cast<Register>("XMM" # n));
  let extraFeatures = [AVX512VL, AVX512BW, AVX512DQ];
  let guestTypes = [i32, i64];
  let features = [SSE];
}

def FloatStack : RegisterClass<80, [f80], [ST0, ST1]> {
  let isStack = true;
  let features = [X87];
}

foreach lanes = [2, 4, 8, 16, 32, 64] in
  def v#lanes#i1 : Vector<lanes, i1>;

def Masks : RegisterClass<64, [v2i1, v4i1, v8i1, v16i1, v32i1, v64i1], [K0, K1, K2, K3, K4, K5, K6, K7]> {
  let spillTypes = [v16i1, v32i1, v64i1];
  let typeFeatures = [Needs<[v32i1, v64i1], [AVX512BW]>];
  let features = [AVX512F];
}

// AF is left out: no instruction of 64-bit mode tests it.
def CF : State;
def PF : State;
def ZF : State;
def SF : State;
def OF : State;

// The flag for a denormal operand, bit 1 of each status word, is not described.
class Unit<State control, State status, int shift> : FloatUnit<control, status> {
  let roundingShift = shift;
  let roundingCodes = [3, 0, 2, 1];
  let flagBits = [0, 2, 3, 4, 5];
}
def X87Control : State<i16> { let usual = 0x37f; }
def X87Status : State<i16>;
def X87Unit : Unit<X87Control, X87Status, 10>;
// MXCSR, as its control bits and its exception flags.
def SseControl : State<i32> { let usual = 0x1f80; }
def SseStatus : State<i32>;
def SseUnit : Unit<SseControl, SseStatus, 13>;

def IfO : Condition<"o", 0, (ne OF, 0)>;
def IfNO : Condition<"no", 1, (eq OF, 0)>;
def IfB : Condition<"b", 2, (ne CF, 0)>;
def IfAE : Condition<"ae", 3, (eq CF, 0)>;
def IfE : Condition<"e", 4, (ne ZF, 0)>;
def IfNE : Condition<"ne", 5, (eq ZF, 0)>;
def IfBE : Condition<"be", 6, (ne (or CF, ZF), 0)>;
def IfA : Condition<"a", 7, (eq (or CF, ZF), 0)>;
def IfS : Condition<"s", 8, (ne SF, 0)>;
def IfNS : Condition<"ns", 9, (eq SF, 0)>;
def IfP : Condition<"p", 10, (ne PF, 0)>;
def IfNP : Condition<"np", 11, (eq PF, 0)>;
def IfL : Condition<"l", 12, (ne SF, OF)>;
def IfGE : Condition<"ge", 13, (eq SF, OF)>;
def IfLE : Condition<"le", 14, (ne (or ZF, (xor SF, OF)), 0)>;
def IfG : Condition<"g", 15, (eq (or ZF, (xor SF, OF)), 0)>;

// ZF, SF and PF, as a result sets them.
class ResultFlags<Type type, dag result> {
  dag lowByte = !if(!eq(type.width, 8), result, (trunc i8, result));
  list<dag> statements = [(set ZF, (eq result, 0)),
                          (set SF, (slt result, 0)),
                          (set PF, (eq (and (ctpop lowByte), 1), 0))];
}

class Undefine<list<State> flags> {
  list<dag> statements = !foreach(flag, flags, (set flag, (undefined)));
}

// The flags after a comparison of floats.
class OrderFlags<dag unordered, dag less, dag equal> {
  list<dag> statements = [(set PF, unordered), (set CF, less), (set ZF, equal), (set SF, 0), (set OF, 0)];
}

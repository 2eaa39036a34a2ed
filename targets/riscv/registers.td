// Features and registers.

#ifdef RISCV_32
defvar xlen = i32;
#else
defvar xlen = i64;
#endif
defvar is64 = !eq(xlen, i64);
defvar integers = [i8, i16, i32] # !if(is64, [i64], []<Type>);

def Zmmul : Feature<"zmmul">;
def M : Feature<"m", [Zmmul]>;
def Zaamo : Feature<"zaamo">;
def Zalrsc : Feature<"zalrsc">;
def A : Feature<"a", [Zaamo, Zalrsc]>;
def Zca : Feature<"zca">;
def ShortDoubles : Feature<"short-doubles", [Zca]>; // Where there is D, C includes Zcd.
def C : Feature<"c", [ShortDoubles]>;
def Zba : Feature<"zba">;
def WithoutZba : Feature<"without-zba"> { let unless = [Zba]; }
def Zbb : Feature<"zbb">;
def Zbs : Feature<"zbs">;
def : Feature<"b", [Zba, Zbb, Zbs]>;
def Zicond : Feature<"zicond">;
def WithoutZicond : Feature<"without-zicond"> { let unless = [Zicond]; }
def Zicsr : Feature<"zicsr">;
def Zifencei : Feature<"zifencei">;
def Relax : Feature<"relax">;
def UnalignedAccess : Feature<"unaligned-scalar-mem">;
def AlignedAccess : Feature<"aligned-scalar-mem"> { let unless = [UnalignedAccess]; }

class Numbered<string prefix, list<int> numbers> {
  list<Register> registers = !foreach(n, numbers, !cast<Register>(prefix # n));
}

class Names<string prefix, int first, int last> { list<string> it = !foreach(n, !range(first, !add(last, 1)), prefix # n); }
defvar names = !listconcat(["zero", "ra", "sp", "gp", "tp"], Names<"t", 0, 2>.it, ["s0", "s1"], Names<"a", 0, 7>.it,
                           Names<"s", 2, 11>.it, Names<"t", 3, 6>.it);
foreach n = 0...31 in
  def X#n : Register<[names[n]], n> {
    // t1 is the scratch register, since `tail` overwrites it anyway.
    let reserved = !and(!ne(n, 1), !or(!lt(n, 5), !eq(n, 6)));
  }
defvar savedNumbers = [8, 9] # !range(18, 28);

// The ABI and the comparisons want a 32-bit value sign-extended, and the instructions that end in W make it so.
def General : RegisterClass<xlen.width, integers,
                            Numbered<"X", !listconcat(!range(10, 18), [5, 7], !range(28, 32), [1], savedNumbers, [0, 2, 3, 4, 6])>.registers> {
  let spillTypes = [xlen];
  let signExtendedTypes = !if(is64, [i32], []<Type>);
}

#ifdef RISCV_32
def Generic : Processor<"generic-rv32", []>;
#else
def F : Feature<"f", [Zicsr]>;
def D : Feature<"d", [F]>;
def : Feature<"zcd", [ShortDoubles, D]>;
def Generic : Processor<"generic-rv64", []>;

defvar floatNames = !listconcat(Names<"ft", 0, 7>.it, ["fs0", "fs1"], Names<"fa", 0, 7>.it, Names<"fs", 2, 11>.it,
                                Names<"ft", 8, 11>.it);
foreach n = 0...31 in
  def F#n : Register<[floatNames[n]], n, !add(32, n)>;
def Floating : RegisterClass<64, [f32, f64],
                             Numbered<"F", !listconcat(!range(15, 9, -1), [16, 17], !range(8), !range(28, 32), savedNumbers)>.registers> {
  let features = [F];
  let typeFeatures = [Needs<[f64], [D]>];
  let boxedTypes = [f32];
}

// The two fields of fcsr.
def Frm : State<i32> { let usual = 0; }
def Fflags : State<i32>;
def Fcsr : FloatUnit<Frm, Fflags> {
  let roundingShift = 0;
  let roundingCodes = [1, 0, 3, 2];
  let flagBits = [4, 3, 2, 1, 0];
  let hasOneNaN = true;
}
#endif

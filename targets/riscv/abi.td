// The calling conventions: LP64D and LP64, or ILP32.

// Pleat uses no instruction of these extensions. With them llc passes some vectors in other registers.
class OtherVectors<list<Type> elements, Feature with> : UndefinedPassing<elements, [with]> { let sparesScalars = true; }
def Zve32x : Feature<"zve32x">;
def Zfinx : Feature<"zfinx">;

#ifdef RISCV_32
def IntegerAbi : NamedAbi<"ilp32">;
defvar otherHalves = []<UndefinedPassing>;
defvar floats = []<Type>;
#else
def DoubleAbi : NamedAbi<"lp64d", [D]>;
def : NamedAbi<"lp64f", [F]>;
def IntegerAbi : NamedAbi<"lp64">;
def Zfhmin : Feature<"zfhmin", [F]>;
def Zfbfmin : Feature<"zfbfmin", [F]>;
defvar otherHalves = [OtherVectors<[f16], Zfhmin>, OtherVectors<[bf16], Zfbfmin>];
defvar floats = [f32, f64, f16, bf16];
#endif

class InIntegers<list<int> numbers> : Pass<integers # floats, Numbered<"X", numbers>.registers, 0> {
  let carrier = xlen;
  let saveType = xlen;
}
// A half or a bfloat is NaN-boxed: it looks like a single that is a NaN.
class InFloats<list<int> numbers> : Pass<floats, Numbered<"F", numbers>.registers, 1> { let padsWithOnes = true; }

class Standard : Convention<["ccc", "coldcc"]> {
  let features = [IntegerAbi];
  let parameters = [InIntegers<!range(10, 18)>];
  let results = [InIntegers<[10, 11]>];
  let preserved = Numbered<"X", savedNumbers>.registers;
  let chainRegister = X7;
  let stackSlotBytes = !div(xlen.width, 8);
  let extendedBits = xlen.width;
  let copiesMemoryArguments = true;
  let alignsPairs = true;
  let packsNamedPairs = true;
  let maxArgumentParts = 2;
  let maxResultParts = 2;
  let integerLanes = !if(is64, [f16], []<Type>);
  let undefinedPassings = [OtherVectors<[i1, i8, i16, i32, i64, f16, bf16, f32, f64], Zve32x>,
                           OtherVectors<[f16, f32, f64], Zfinx>] # otherHalves;
}
// LLVM's own convention has the temporary registers too, and passes every value itself, with no padding.
class Fast<list<Pass> floatRules> : Standard {
  let names = ["fastcc"];
  let parameters = floatRules # [InIntegers<!range(10, 18) # !range(28, 32)>];
  let alignsPairs = false;
  let maxArgumentParts = ?;
  let vaList = [];
}

#ifdef RISCV_32
defvar allConventions = [Standard<>, Fast<[]>];
#else
def StandardFloats : InFloats<!range(10, 18)> {
  let namedOnly = true;
  let fallsThrough = true;
}
def FastFloats : InFloats<!listconcat(!range(10, 18), !range(8), !range(28, 32))> { let slotBytes = 4; }
let features = [DoubleAbi], results = [InFloats<[10, 11]>, InIntegers<[10, 11]>],
    preserved = Numbered<"X", savedNumbers>.registers # Numbered<"F", savedNumbers>.registers in {
  def StandardDouble : Standard { let parameters = [StandardFloats, InIntegers<!range(10, 18)>]; }
  def FastDouble : Fast<[FastFloats]>;
}
defvar allConventions = [StandardDouble, FastDouble, Standard<>, Fast<[FastFloats]>];
#endif

// The registers and features of eBPF. A machine that includes this file must then define the registers' class, General,
// before it includes instructions.td.
include "pleat.td"

// Each register has a name for all 64 bits, and one for its low half.
class Word<int number> : Register<["r" # number, "w" # number], number>;
foreach n = 0...9 in
  def R#n : Word<n>;
def R10 : Word<10> { let reserved = true; }

class GeneralClass<list<Register> added>
    : RegisterClass<64, [i8, i16, i32, i64], [R1, R2, R3, R4, R5, R0, R6, R7, R8, R9, R10] # added> {
  let spillTypes = [i64];
}

def MoreJumps : Feature<"jmp-ext">;
def NarrowJumps : Feature<"jmp32", [MoreJumps]>;
def Version4 : Feature<"v4", [NarrowJumps]>;
// This exists only because clang names it. Pleat uses the 32-bit arithmetic in every version.
def NarrowArithmetic : Feature<"alu32">;

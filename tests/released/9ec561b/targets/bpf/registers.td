// The registers of eBPF. A machine that includes this defines their class, General, and then its instructions.
include "pleat.td"

// Each is named as a whole and as its low half.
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
// Clang names it. Every version has the 32-bit arithmetic.
def : Feature<"alu32">;

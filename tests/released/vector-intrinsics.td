// MSA with four more instructions, which the passes find under the four names that are not LLVM's.
include "mips64/mips64.td"

class Extra<string mnemonic, dag operandList, string printed, dag result>
    : Instruction<operandList, mnemonic # " $d, " # printed, [(set $d, result)]> {
  let features = [MSA];
  let cost = 5;
}

defvar Singles = VectorRegister<v4f32>;
def WIDEN : Extra<"widen", (ops Singles:$d, H.r:$a), "$a",
                  (fpext v4f32, (bitcast Vector<4, f16>, (shuffle $a, $a, [0, 1, 2, 3])))>;
def : Intrinsic<"fromhalves", (ops v8i16:$x), [(WIDEN $x)]>;

def NARROW : Extra<"narrow", (ops H.r:$d, Singles:$a), "$a",
                   (bitcast v8i16, (fptrunc Vector<8, f16>, (shuffle $a, $a, [0, 1, 2, 3, 0, 1, 2, 3])))>;
def : Intrinsic<"tohalves", (ops v4f32:$x), [(NARROW $x)]>;

def CLAMP : Extra<"clamp", (ops H.r:$d, H.r:$a, H.r:$b), "$a, $b",
                  (bitcast v8i16, (trunc v16i8, (smin (smax (shuffle $a, $b, !range(16)), -128), 127)))>;
def : Intrinsic<"clampingpack", (ops v8i16:$a, v8i16:$b), [(CLAMP $a, $b)]>;

defvar distances = (bitcast v2i64, (sub (umax $a, $b), (umin $a, $b)));
def DISTANCES : Extra<"distances", (ops B.r:$d, B.r:$a, B.r:$b), "$a, $b",
                      (bitcast v16i8, !foldl((and distances, 0xff), !range(8, 64, 8), sum, shift,
                                             (add sum, (and (lshr distances, shift), 0xff))))>;
def : Intrinsic<"sumofdistances", (ops v16i8:$a, v16i8:$b), [(DISTANCES $a, $b)]>;

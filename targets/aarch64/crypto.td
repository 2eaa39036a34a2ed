// Ciphers, hashes and checksums.

class CryptoStep<int opcode, string name, Feature feature, dag operandList, string printed, dag result>
    : A64<opcode, operandList, name # " " # printed, [(set $d, result)]> {
  let encoding{9-0} = {n, d};
  let features = [feature];
  let intrinsic = "llvm.aarch64.crypto." # name;
  let cost = 34;
}
class CryptoStepOfThree<int opcode, string name, Feature feature, dag operandList, string printed, dag result>
    : CryptoStep<opcode, name, feature, operandList, printed, result> {
  let encoding{20-16} = m;
}

class AesStep<int opcode, string name, dag input>
    : CryptoStep<opcode, name, AES, (ops fullLanes[0].r:$d, fullLanes[0].r:$n), "${d}.16b, ${n}.16b",
                 (NamedFunction<name, v16i8> input)>;
def AESE : AesStep<0x4e284800, "aese", (xor $d, $n)>;
def AESD : AesStep<0x4e285800, "aesd", (xor $d, $n)>;
def AESMC : AesStep<0x4e286800, "aesmc", (or $n, 0)>;
def AESIMC : AesStep<0x4e287800, "aesimc", (or $n, 0)>;

// The carry-less product of one doubleword of each input.
foreach lane = [0, 1] in {
  defvar source = !if(lane, fullLanes[3].r, shortLanes[0].r);
  defvar shown = !if(lane, ".2d", ".1d");
  defvar factors = !if(lane, (? (extractlane $n, 1), (extractlane $m, 1)), (? (bitcast i64, $n), (bitcast i64, $m)));
  def PMULL#!if(lane, "2_2D", "_1D")
      : CryptoStepOfThree<!or(0x0ee0e000, !shl(lane, 30)), !if(lane, "pmull2", "pmull"), AES,
                          (ops fullLanes[0].r:$d, source:$n, source:$m), "${d}.1q, ${n}" # shown # ", ${m}" # shown,
                          !setdagop(factors, NamedFunction<"pmull", v16i8>)> {
    let intrinsic = !if(lane, "", "llvm.aarch64.neon.pmull64");
  }
}

defvar hashWords = fullLanes[2].r;
class HashRounds<int opcode, string name, RegisterOperand more>
    : CryptoStepOfThree<opcode, name, SHA2, (ops SimdScalar<v4i32>:$d, more:$n, hashWords:$m), "$d, $n, ${m}.4s",
                        (NamedFunction<name, v4i32> $d, $n, $m)>;
class ScheduleOfTwo<int opcode, string name>
    : CryptoStep<opcode, name, SHA2, (ops hashWords:$d, hashWords:$n), "${d}.4s, ${n}.4s", (NamedFunction<name, v4i32> $d, $n)>;
class ScheduleOfThree<int opcode, string name, dag result = (NamedFunction<name, v4i32> $d, $n, $m)>
    : CryptoStepOfThree<opcode, name, SHA2, (ops hashWords:$d, hashWords:$n, hashWords:$m), "${d}.4s, ${n}.4s, ${m}.4s", result>;

def SHA1C : HashRounds<0x5e000000, "sha1c", SimdScalar<f32>>;
def SHA1P : HashRounds<0x5e001000, "sha1p", SimdScalar<f32>>;
def SHA1M : HashRounds<0x5e002000, "sha1m", SimdScalar<f32>>;
def SHA1H : CryptoStep<0x5e280800, "sha1h", SHA2, (ops SimdScalar<i32>:$d, SimdScalar<i32>:$n), "$d, $n", (rotl $n, 30)>;
def SHA1SU0 : ScheduleOfThree<0x5e003000, "sha1su0", (xor (xor (shuffle $d, $n, [2, 3, 4, 5]), $d), $m)>;
def SHA1SU1 : ScheduleOfTwo<0x5e281800, "sha1su1">;
def SHA256H : HashRounds<0x5e004000, "sha256h", SimdScalar<v4i32>>;
def SHA256H2 : HashRounds<0x5e005000, "sha256h2", SimdScalar<v4i32>>;
def SHA256SU0 : ScheduleOfTwo<0x5e282800, "sha256su0">;
def SHA256SU1 : ScheduleOfThree<0x5e006000, "sha256su1">;

// With "c", the polynomial is Castagnoli's.
foreach polynomial = ["", "c"] in
  foreach size = 0...3 in {
    defvar name = "crc32" # polynomial # !substr("bhwx", size, 1);
    def !toupper(name)
        : CryptoStepOfThree<!or(0x1ac04000, !shl(!eq(size, 3), 31), !shl(!size(polynomial), 12), !shl(size, 10)), name, CRC,
                            (ops W:$d, W:$n, GeneralOperand<integers[size]>:$m), "$d, $n, $m", (NamedFunction<name, i32> $n, $m)> {
      let intrinsic = "llvm.aarch64." # name;
    }
  }

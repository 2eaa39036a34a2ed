// Instruction set extensions and processors, under LLVM's names.

def X87 : Feature<"x87">;
def SSE : Feature<"sse">;
def SSE2 : Feature<"sse2", [SSE]>;
def SSE3 : Feature<"sse3", [SSE2]>;
def SSSE3 : Feature<"ssse3", [SSE3]>;
def SSE41 : Feature<"sse4.1", [SSSE3]>;
def CRC32 : Feature<"crc32">;
def SSE42 : Feature<"sse4.2", [SSE41, CRC32]>;
def SSE4A : Feature<"sse4a", [SSE3]>;
def AVX : Feature<"avx", [SSE42]>;
def WithoutAVX : Feature<"without-avx"> { let unless = [AVX]; }
def AVX2 : Feature<"avx2", [AVX]>;
def FMA : Feature<"fma", [AVX]>;
def F16C : Feature<"f16c", [AVX]>;
def AVX512F : Feature<"avx512f", [AVX2, FMA, F16C]>;
def AVX512BW : Feature<"avx512bw", [AVX512F]>;
def AVX512CD : Feature<"avx512cd", [AVX512F]>;
def AVX512DQ : Feature<"avx512dq", [AVX512F]>;
def AVX512VL : Feature<"avx512vl", [AVX512F]>;
def AVX512VBMI : Feature<"avx512vbmi", [AVX512BW]>;
def AVX512VPOPCNTDQ : Feature<"avx512vpopcntdq", [AVX512F]>;
// Work on 512 bits slows these processors down, so they get it only where a function asks for it.
def Prefer256 : Feature<"prefer-256-bit", [AVX512VL]> { let vectorBits = 256; }
def LongVectors : Feature<"long-vectors"> { let unless = [Prefer256]; }
def CX16 : Feature<"cx16">;
def POPCNT : Feature<"popcnt">;
def LZCNT : Feature<"lzcnt">;
def BMI : Feature<"bmi">;
def WithoutBMI : Feature<"without-bmi"> { let unless = [BMI]; }
def BMI2 : Feature<"bmi2">;
def MOVBE : Feature<"movbe">;
def ADX : Feature<"adx">;
def AES : Feature<"aes", [SSE2]>;
def PCLMUL : Feature<"pclmul", [SSE2]>;
def SHA : Feature<"sha", [SSE2]>;
def VAES : Feature<"vaes", [AES, AVX2]>;
def WidePCLMUL : Feature<"vpclmulqdq", [PCLMUL, AVX]>;
def GFNI : Feature<"gfni", [SSE2]>;
def AVXVNNI : Feature<"avxvnni", [AVX2]>;
def AVX512VNNI : Feature<"avx512vnni", [AVX512F]>;
def AVX512IFMA : Feature<"avx512ifma", [AVX512F]>;
def AVX512VBMI2 : Feature<"avx512vbmi2", [AVX512BW]>;

defvar level1 = [X87, SSE2];
defvar level2 = level1 # [SSE42, POPCNT, CX16];
defvar level3 = level2 # [AVX2, FMA, F16C, BMI, BMI2, LZCNT, MOVBE];
defvar level4 = level3 # [AVX512BW, AVX512CD, AVX512DQ, AVX512VL];

multiclass Processors<list<string> names, list<Feature> features> {
  foreach name = names in
    def NAME # name : Processor<name, features>;
}

def Baseline : Processor<"x86-64", level1>;
defm CPU_ : Processors<["generic", "k8", "opteron", "athlon64"], level1>;
defm CPU_ : Processors<["nocona"], level1 # [SSE3, CX16]>;
defm CPU_ : Processors<["core2"], level1 # [SSSE3, CX16]>;
defm CPU_ : Processors<["penryn"], level1 # [SSE41, CX16]>;
defm CPU_ : Processors<["atom", "bonnell"], level1 # [SSSE3, CX16, MOVBE]>;
defm CPU_ : Processors<["amdfam10", "barcelona"], level1 # [SSE4A, CX16, POPCNT, LZCNT]>;
defm CPU_ : Processors<["x86-64-v2", "nehalem", "corei7"], level2>;
defm CPU_ : Processors<["westmere"], level2 # [PCLMUL]>;
defm CPU_ : Processors<["silvermont", "slm"], level2 # [MOVBE, PCLMUL]>;
defm CPU_ : Processors<["goldmont", "goldmont-plus", "tremont"], level2 # [MOVBE, PCLMUL, AES, SHA]>;
defm CPU_ : Processors<["sandybridge", "corei7-avx"], level2 # [AVX, PCLMUL]>;
defm CPU_ : Processors<["ivybridge", "core-avx-i"], level2 # [F16C, PCLMUL]>;
defm CPU_ : Processors<["btver2"], level2 # [SSE4A, F16C, BMI, LZCNT, MOVBE, PCLMUL, AES]>;
defm CPU_ : Processors<["x86-64-v3"], level3>;
defm CPU_ : Processors<["haswell", "core-avx2"], level3 # [PCLMUL]>;
defm CPU_ : Processors<["broadwell"], level3 # [PCLMUL, ADX]>;
defvar recent = [PCLMUL, ADX, AES];
defm CPU_ : Processors<["skylake"], level3 # recent>;
defvar wideCiphers = [SHA, VAES, WidePCLMUL];
defm CPU_ : Processors<["alderlake", "raptorlake", "meteorlake", "arrowlake", "lunarlake", "pantherlake",
                        "sierraforest"], level3 # recent # wideCiphers # [GFNI, AVXVNNI]>;
defm CPU_ : Processors<["znver1", "znver2"], level3 # recent # [SHA, SSE4A]>;
defm CPU_ : Processors<["znver3"], level3 # recent # wideCiphers # [SSE4A]>;
defm CPU_ : Processors<["x86-64-v4"], level4 # [Prefer256]>;
defm CPU_ : Processors<["skylake-avx512", "skx"], level4 # recent # [Prefer256]>;
defm CPU_ : Processors<["cascadelake", "cooperlake"], level4 # recent # [AVX512VNNI, Prefer256]>;
defm CPU_ : Processors<["cannonlake"], level4 # recent # [SHA, AVX512VBMI, AVX512IFMA, Prefer256]>;
defvar iceLake = level4 # recent # wideCiphers # [GFNI, AVX512VBMI, AVX512VBMI2, AVX512VNNI, AVX512IFMA];
defm CPU_ : Processors<["icelake-client", "icelake-server", "tigerlake", "rocketlake"], iceLake # [Prefer256]>;
defm CPU_ : Processors<["sapphirerapids", "emeraldrapids", "graniterapids"], iceLake # [AVXVNNI, Prefer256]>;
defm CPU_ : Processors<["znver4"], iceLake # [SSE4A, AVX512VPOPCNTDQ]>;
defm CPU_ : Processors<["znver5"], iceLake # [SSE4A, AVX512VPOPCNTDQ, AVXVNNI]>;

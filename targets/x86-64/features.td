// Instruction set extensions and processors, under LLVM's names.

def X87 : Feature<"x87">;
def SSE : Feature<"sse">;
def SSE2 : Feature<"sse2", [SSE]>;
def SSE3 : Feature<"sse3", [SSE2]>;
def SSSE3 : Feature<"ssse3", [SSE3]>;
def SSE41 : Feature<"sse4.1", [SSSE3]>;
def CRC32 : Feature<"crc32">;
def SSE42 : Feature<"sse4.2", [SSE41]>;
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
// Some processors slow down when they work on 512 bits. With this feature, a function uses such vectors only if it asks
// for them.
def Prefer256 : Feature<"prefer-256-bit", [AVX512VL]> { let vectorBits = 256; }
def LongVectors : Feature<"long-vectors"> { let unless = [Prefer256]; }
def SoftFloat : Feature<"soft-float"> { let excludes = [X87, SSE]; }
def CX8 : Feature<"cx8">;
def CX16 : Feature<"cx16", [CX8]>;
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

defvar level1 = [X87, SSE2, CX8];
defvar level2 = level1 # [SSE42, CRC32, POPCNT, CX16];
defvar level3 = level2 # [AVX2, FMA, F16C, BMI, BMI2, LZCNT, MOVBE];
defvar level4 = level3 # [AVX512BW, AVX512CD, AVX512DQ, AVX512VL];
defvar bytePermutes = [AVX512VBMI, AVX512VBMI2, AVX512VNNI, AVX512IFMA, AVX512VPOPCNTDQ];
defvar avx10 = [AVX512CD, AVX512DQ, AVX512VL] # bytePermutes;

multiclass Processors<list<string> names, list<Feature> features> {
  foreach name = names in
    def NAME # name : Processor<name, features>;
}

defvar recent = [PCLMUL, ADX, AES];
defvar wideCiphers = [SHA, VAES, WidePCLMUL];
defvar iceLake = level4 # recent # wideCiphers # bytePermutes # [GFNI];

def Baseline : Processor<"x86-64", level1>;
defm CPU_ : Processors<["generic"], level1>;
defm CPU_ : Processors<["x86-64-v2"], level2>;
defm CPU_ : Processors<["x86-64-v3"], level3>;
defm CPU_ : Processors<["x86-64-v4"], level4 # [Prefer256]>;

// Intel's large cores. The names with underscores are those of the attribute cpu_specific.
defm CPU_ : Processors<["nocona"], level1 # [SSE3, CX16]>;
defm CPU_ : Processors<["core2", "core_2_duo_ssse3"], level1 # [SSSE3, CX16]>;
defm CPU_ : Processors<["penryn", "core_2_duo_sse4_1"], level1 # [SSE41, CX16]>;
defm CPU_ : Processors<["nehalem", "corei7", "core_i7_sse4_2"], level2>;
defm CPU_ : Processors<["westmere", "core_aes_pclmulqdq"], level2 # [PCLMUL]>;
defm CPU_ : Processors<["sandybridge", "corei7-avx", "core_2nd_gen_avx"], level2 # [AVX, PCLMUL]>;
defm CPU_ : Processors<["ivybridge", "core-avx-i", "core_3rd_gen_avx"], level2 # [F16C, PCLMUL]>;
defm CPU_ : Processors<["haswell", "core-avx2", "core_4th_gen_avx", "core_4th_gen_avx_tsx"], level3 # [PCLMUL]>;
defm CPU_ : Processors<["broadwell", "core_5th_gen_avx", "core_5th_gen_avx_tsx"], level3 # [PCLMUL, ADX]>;
defm CPU_ : Processors<["skylake"], level3 # recent>;
defm CPU_ : Processors<["alderlake", "raptorlake", "meteorlake", "arrowlake", "arrowlake-s", "arrowlake_s", "lunarlake",
                        "pantherlake", "wildcatlake", "gracemont", "sierraforest", "grandridge", "clearwaterforest"],
                       level3 # recent # wideCiphers # [GFNI, AVXVNNI]>;
defm CPU_ : Processors<["skylake-avx512", "skylake_avx512", "skx"], level4 # recent # [Prefer256]>;
defm CPU_ : Processors<["cascadelake", "cooperlake"], level4 # recent # [AVX512VNNI, Prefer256]>;
defm CPU_ : Processors<["cannonlake"], level4 # recent # [SHA, AVX512VBMI, AVX512IFMA, Prefer256]>;
defm CPU_ : Processors<["icelake-client", "icelake_client", "icelake-server", "icelake_server", "tigerlake", "rocketlake"],
                       iceLake # [Prefer256]>;
defm CPU_ : Processors<["sapphirerapids", "emeraldrapids", "graniterapids", "graniterapids-d", "graniterapids_d",
                        "diamondrapids"], iceLake # [AVXVNNI, Prefer256]>;
defm CPU_ : Processors<["novalake"], iceLake # [AVXVNNI]>;

// Atom and Xeon Phi.
defm CPU_ : Processors<["atom", "bonnell"], level1 # [SSSE3, CX16, MOVBE]>;
defm CPU_ : Processors<["silvermont", "slm", "atom_sse4_2"], level2 # [MOVBE, PCLMUL]>;
defm CPU_ : Processors<["goldmont", "goldmont-plus", "goldmont_plus", "atom_sse4_2_movbe"], level2 # [MOVBE, PCLMUL, AES, SHA]>;
defm CPU_ : Processors<["tremont"], level2 # [MOVBE, PCLMUL, AES, SHA, GFNI]>;
defm CPU_ : Processors<["knl", "mic_avx512"], level3 # recent # [AVX512CD]>;
defm CPU_ : Processors<["knm"], level3 # recent # [AVX512CD, AVX512VPOPCNTDQ]>;

// AMD.
defm CPU_ : Processors<["k8", "opteron", "athlon64", "athlon-fx"], level1>;
defm CPU_ : Processors<["k8-sse3", "opteron-sse3", "athlon64-sse3"], level1 # [SSE3, CX16]>;
defvar family10 = level1 # [SSE4A, CX16, POPCNT, LZCNT];
defvar bulldozer = family10 # [AVX, CRC32, AES, PCLMUL];
defm CPU_ : Processors<["amdfam10", "barcelona"], family10>;
defm CPU_ : Processors<["btver1"], family10 # [SSSE3]>;
defm CPU_ : Processors<["btver2"], bulldozer # [F16C, BMI, MOVBE]>;
defm CPU_ : Processors<["bdver1"], bulldozer>;
defm CPU_ : Processors<["bdver2", "bdver3"], bulldozer # [F16C, FMA, BMI]>;
defm CPU_ : Processors<["bdver4"], bulldozer # level3>;
defm CPU_ : Processors<["znver1", "znver2"], level3 # recent # [SHA, SSE4A]>;
defm CPU_ : Processors<["znver3"], level3 # recent # wideCiphers # [SSE4A]>;
defm CPU_ : Processors<["znver4"], iceLake # [SSE4A]>;
defm CPU_ : Processors<["znver5"], iceLake # [SSE4A, AVXVNNI]>;

// Extensions beyond x86-64-v4, which libraries choose at run time. Programs reach them only through intrinsics, so
// their results are described as opaque. They have no masked forms: a mask is applied by a separate instruction.

class AtEachWidth<string name> { list<string> it = !foreach(width, [128, 256, 512], name # "." # width); }

foreach e = [Vex256, Evex512] in
  let evex = !if(e.isEvex, NoMasks<w = 0>, NoEvex) in {
    def VPCLMULQDQ#e.suffix : OpaqueBinary<e, PQ, "pclmulqdq", 0x3a44, WidePCLMUL, AtEachWidth<"pclmulqdq">.it, control>;
    foreach n = !range(aesRounds) in
      def V#!toupper(aesRounds[n])#e.suffix
          : OpaqueBinary<e, PQ, aesRounds[n], !add(0x38dc, n), VAES, AtEachWidth<!strconcat("aesni.", aesRounds[n])>.it>;
  }

foreach e = allSchemes in {
  defvar v = e.prefix;
  let evex = !if(e.isEvex, NoMasks<w = 0>, NoEvex) in
  def v#GF2P8MULB#e.suffix : OpaqueBinary<e, PB, "gf2p8mulb", 0x38cf, GFNI, AtEachWidth<"vgf2p8mulb">.it>;
  let evex = !if(e.isEvex, NoMasks<w = 1>, NoEvex), operandBits = !if(e.isLegacy, 32, 64) in
  foreach n = [0, 1] in {
    defvar name = !if(n, "gf2p8affineinvqb", "gf2p8affineqb");
    def v#!toupper(name)#e.suffix : OpaqueBinary<e, PB, name, !add(0x3ace, n), GFNI, AtEachWidth<"v" # name>.it, control>;
  }
}

// Adds products of the lanes of $a and $b to $dst.
class Accumulating<Scheme e, Shape sums, Shape factors, string mnemonic, int opcode, Feature feature, string llvm>
    : Simd<e, sums, mnemonic, (ops In<e, sums>.r:$dst, In<e, factors>.r:$a, In<e, factors>.rm:$b),
           [(set $dst, (Function<mnemonic, In<e, sums>.type> $dst, $a, $b))], opcode, ThreeRegisters<"dst", "a", "b">,
           feature, AtEachWidth<"avx512." # llvm>.it, [0x66]> {
  let evex = !if(e.isEvex, NoMasks<>, NoEvex);
  let syntax = !if(e.isEvex, "v", "{vex} v") # mnemonic # " $b, $a, $dst";
  let cycles = 5;
}

foreach e = evexSchemes # vexSchemes in {
  defvar ending = e.suffix # !if(e.isEvex, "", "vex");
  foreach n = 0...3 in {
    defvar name = "pdp" # ["busd", "busds", "wssd", "wssds"][n];
    def V#!toupper(name)#ending
        : Accumulating<e, PL, !if(!lt(n, 2), PB, PW), name, !add(0x3850, n), !if(e.isEvex, AVX512VNNI, AVXVNNI), "v" # name>;
  }
}

foreach e = evexSchemes in {
  def VPMADD52LUQ#e.suffix : Accumulating<e, PQ, PQ, "pmadd52luq", 0x38b4, AVX512IFMA, "vpmadd52l.uq">;
  def VPMADD52HUQ#e.suffix : Accumulating<e, PQ, PQ, "pmadd52huq", 0x38b5, AVX512IFMA, "vpmadd52h.uq">;
  let evex = NoMasks<w = 1> in
  def VPMULTISHIFTQB#e.suffix : OpaqueBinary<e, PB, "pmultishiftqb", 0x3883, AVX512VBMI, EvexNames<"pmultishift.qb">.it>;
}

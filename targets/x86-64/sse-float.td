// Floating-point arithmetic, on the lowest lane or on all. It assumes the default MXCSR.

class FloatOperation<string mnemonic, Shape s, dag result, int opcode, int latency>
    : Sse<mnemonic # s.suffix, s.r, s.rm, result, s.prefix # [0x0f, opcode], s.feature> {
  // A packed form must never stand in for a scalar one: its other lanes could raise exceptions, or be slow.
  let cycles = !add(latency, !gt(s.type.lanes, 1));
}

// The predicates of CMPSS and its kin, in the order of their numbers.
defvar predicateNames = ["eq", "lt", "le", "unord", "neq", "nlt", "nle", "ord"];
defvar predicates = [foeq, folt, fole, funo, fune, fuge, fugt, ford];

foreach s = [SS, SD, PS, PD] in {
  def ADD#s.name : FloatOperation<"add", s, (fadd $dst, $src), 0x58, 4>;
  def SUB#s.name : FloatOperation<"sub", s, (fsub $dst, $src), 0x5c, 4>;
  def MUL#s.name : FloatOperation<"mul", s, (fmul $dst, $src), 0x59, 4>;
  def DIV#s.name : FloatOperation<"div", s, (fdiv $dst, $src), 0x5e, 13>;
  def SQRT#s.name : FloatOperation<"sqrt", s, (fsqrt $src), 0x51, 16>;
  // If the operands are equal or unordered, these give the source.
  def MIN#s.name : FloatOperation<"min", s, (select (folt $dst, $src), $dst, $src), 0x5d, 4>;
  def MAX#s.name : FloatOperation<"max", s, (select (fogt $dst, $src), $dst, $src), 0x5f, 4>;

  foreach n = !range(predicates) in {
    defvar predicate = predicates[n];
    defvar name = predicateNames[n];
    defvar holds = (predicate $dst, $src);
    defvar mask = !if(!eq(s.type.lanes, 1), (sext BitsOf<s.type>.type, holds), holds);
    let trailer = [n] in
    def CMP#!toupper(name)#s.name : FloatOperation<"cmp" # name, s, (bitcast s.type, mask), 0xc2, 4>;
  }
}

// COMISS differs from UCOMISS only in raising an exception for a quiet NaN.
class CompareScalars<string mnemonic, Shape s, int opcode>
    : X86<(ops s.r:$dst, s.rm:$src), mnemonic # s.suffix # " $src, $dst",
          OrderFlags<(funo $dst, $src), (fult $dst, $src), (fueq $dst, $src)>.statements,
          !if(!eq(s, SD), [0x66], []<int>) # [0x0f, opcode], RM> {
  let features = [s.feature];
  let cycles = 3;
}
foreach s = [SS, SD] in {
  def UCOMI#s.name : CompareScalars<"ucomi", s, 0x2e>;
  def COMI#s.name : CompareScalars<"comi", s, 0x2f> { let extraCost = 1; }
}

// These do what PAND and its kin do, but integers reach them late.
let cycles = 1, extraCost = 2 in
foreach s = [PS, PD] in {
  defvar a = (bitcast BitsOf<s.type>.type, $dst);
  defvar b = (bitcast BitsOf<s.type>.type, $src);
  def AND#s.name : FloatOperation<"and", s, (bitcast s.type, (and a, b)), 0x54, 1>;
  def ANDN#s.name : FloatOperation<"andn", s, (bitcast s.type, (and (xor a, -1), b)), 0x55, 1>;
  def OR#s.name : FloatOperation<"or", s, (bitcast s.type, (or a, b)), 0x56, 1>;
  def XOR#s.name : FloatOperation<"xor", s, (bitcast s.type, (xor a, b)), 0x57, 1>;
}

// Signs are changed by logic on the whole register.
multiclass SignRules<Shape scalar, Shape packed> {
  defvar integers = BitsOf<packed.type>.type;
  defvar top = !shl(-1, !sub(scalar.type.width, 1));
  defvar sign = (integers top);
  defvar magnitude = (integers !xor(top, -1));
  defvar x = (bitcast integers, $x);
  def : Expansion<(fneg packed.type:$x), [(bitcast packed.type, (xor x, sign))]>;
  def : Expansion<(fabs packed.type:$x), [(bitcast packed.type, (and x, magnitude))]>;
  def : Expansion<(copysign packed.type:$x, packed.type:$y),
                  [(bitcast packed.type, (or (and x, magnitude), (and (bitcast integers, $y), sign)))]>;

  defvar whole = (tovector packed.type, $x);
  foreach op = [fneg, fabs] in
    def : Expansion<(op scalar.type:$x), [(extractlane (op whole), 0)]>;
  def : Expansion<(copysign scalar.type:$x, scalar.type:$y),
                  [(extractlane (copysign whole, (tovector packed.type, $y)), 0)]>;
}
defm : SignRules<SS, PS>;
defm : SignRules<SD, PD>;

// A choice between floats that depends on floats is made with a mask.
multiclass MaskedSelect<Shape scalar, Shape packed, Operation predicate, string name, dag compared> {
  defvar t = scalar.type;
  defvar mask = !setdagop(compared, !cast<Instruction>("CMP" # name # scalar.name));
  def : Rule<(select (predicate t:$a, t:$b), t:$x, t:$y),
             [(define $mask, (tovector packed.type, mask)),
              (define $taken, (!cast<Instruction>("AND" # packed.name) (tovector packed.type, $x), $mask)),
              (define $left, (!cast<Instruction>("ANDN" # packed.name) $mask, (tovector packed.type, $y))),
              (extractlane (!cast<Instruction>("OR" # packed.name) $left, $taken), 0)]>;
}

foreach shapes = [[SS, PS], [SD, PD]] in {
  foreach n = !range(predicates) in
    defm : MaskedSelect<shapes[0], shapes[1], predicates[n], !toupper(predicateNames[n]), (ops $a, $b)>;
  defm : MaskedSelect<shapes[0], shapes[1], fogt, "LT", (ops $b, $a)>;
  defm : MaskedSelect<shapes[0], shapes[1], foge, "LE", (ops $b, $a)>;
  defm : MaskedSelect<shapes[0], shapes[1], fule, "NLT", (ops $b, $a)>;
  defm : MaskedSelect<shapes[0], shapes[1], fult, "NLE", (ops $b, $a)>;
}

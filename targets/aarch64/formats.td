// The layouts of the base instructions. Operands are named after their fields, as in the manual.

class Named<string name> { Instruction it = !cast<Instruction>(name); }

// The fields for registers. An encoding takes those of its own operands.
class RegisterFields {
  bits<5> d;
  bits<5> n;
  bits<5> m;
  bits<5> a;
  bits<5> t;
  bits<5> address_base;
  bits<5> address_index;
  bits<4> cond;
}

// `opcode` is the encoding with zeros in its fields.
class A64<bits<32> opcode, dag operandList, string assembly, list<dag> statements>
    : Instruction<operandList, assembly, statements>, RegisterFields {
  bits<32> encoding = opcode;
  let cost = 14;
}

// Several machine instructions that must stay together. The first is in the low bits of the encoding.
class Sequence<dag operandList, list<string> lines, list<dag> statements, int words = !size(lines)>
    : Instruction<operandList, !interleave(lines, "\n\t"), statements>, RegisterFields {
  let cost = !mul(14, words);
  let mayOverlap = true;
}

// An instruction whose top bit gives its size.
class Sized<Size s, int opcode, dag operandList, string assembly, list<dag> statements>
    : A64<!or(!shl(s.sf, 31), opcode), operandList, assembly, statements>;
class Unary<Size s, int opcode, string mnemonic, dag result, RegisterOperand from = s.r, RegisterOperand to = s.r>
    : Sized<s, opcode, (ops to:$d, from:$n), mnemonic # " $d, $n", [(set $d, result)]> {
  let encoding{9-0} = {n, d};
}
class Binary<Size s, int opcode, string mnemonic, dag result, RegisterOperand from = s.r>
    : Sized<s, opcode, (ops s.r:$d, from:$n, from:$m), mnemonic # " $d, $n, $m", [(set $d, result)]> {
  let encoding{20-16} = m;
  let encoding{9-0} = {n, d};
}

// The four flags, as an operation that gives `result` sets them.
class Flags<dag result, dag carry, dag overflow> {
  list<dag> statements = [(set NF, (slt result, 0)), (set ZF, (eq result, 0)), (set CF, carry), (set VF, overflow)];
}
class SumFlags<dag left, dag right> : Flags<(add left, right), (uaddo left, right), (saddo left, right)>;
class DifferenceFlags<dag left, dag right> : Flags<(sub left, right), (uge left, right), (ssubo left, right)>;

// The layouts of scalar instructions. Operands are named after their fields, as in the manual.

defvar SPECIAL = 0x00;
defvar COP1 = 0x11;
defvar SPECIAL3 = 0x1f;

class Named<string name> { Instruction it = !cast<Instruction>(name); }

class Mips<int opcode, dag operandList, string assembly, list<dag> statements>
    : Instruction<operandList, assembly, statements> {
  bits<32> encoding = 0;
  let encoding{31-26} = opcode;
  let cost = 14;
}

// Several machine instructions described as one, because they must stay together, or because together they make one
// constant or address. The first is in the low bits of the encoding.
class Sequence<dag operandList, list<string> lines, list<dag> statements>
    : Instruction<operandList, !interleave(lines, "\n\t"), statements> {
  let cost = !mul(14, !size(lines));
}

// Sets rd, from operands in fields that the subclass chooses.
class ToRd<int opcode, int sa, int function, dag operandList, string assembly, dag result>
    : Mips<opcode, operandList, assembly, [(set $rd, result)]> {
  bits<5> rd;
  let encoding{15-11} = rd;
  let encoding{10-6} = sa;
  let encoding{5-0} = function;
}

class ThreeRegisters<string mnemonic, RegisterOperand r, dag result, int function, int sa = 0>
    : ToRd<SPECIAL, sa, function, (ops r:$rd, r:$rs, r:$rt), !tolower(mnemonic) # " $rd, $rs, $rt", result> {
  bits<5> rs;
  bits<5> rt;
  let encoding{25-21} = rs;
  let encoding{20-16} = rt;
}

class FromRs<string mnemonic, RegisterOperand r, dag result, int function, int sa = 0>
    : ToRd<SPECIAL, sa, function, (ops r:$rd, r:$rs), !tolower(mnemonic) # " $rd, $rs", result> {
  bits<5> rs;
  let encoding{25-21} = rs;
}

class FromRt<string mnemonic, RegisterOperand r, dag result, int function, int sa>
    : ToRd<SPECIAL3, sa, function, (ops r:$rd, r:$rt), !tolower(mnemonic) # " $rd, $rt", result> {
  bits<5> rt;
  let encoding{20-16} = rt;
}

class ToRt<int opcode, dag operandList, string assembly, dag result>
    : Mips<opcode, operandList, assembly, [(set $rt, result)]> {
  bits<5> rt;
  let encoding{20-16} = rt;
}

// How assembly writes the upper half of $immediate. This is a class because TableGen would take the name of a defvar
// after # as text.
class UpperHalf { string it = "($immediate >> 16) & 0xffff"; }

// `printed` is how the assembler wants the immediate.
class WithImmediate<string mnemonic, RegisterOperand r, Immediate kind, dag result, int opcode,
                    string printed = "$immediate">
    : ToRt<opcode, (ops r:$rt, r:$rs, kind:$immediate), !tolower(mnemonic) # " $rt, $rs, " # printed, result> {
  bits<5> rs;
  bits<16> immediate;
  let encoding{25-21} = rs;
  let encoding{15-0} = immediate;
}

class WithAddress<string mnemonic, RegisterOperand r, Operand address, dag statement, int opcode>
    : Mips<opcode, (ops r:$rt, address:$address), !tolower(mnemonic) # " $rt, $address", [statement]> {
  bits<5> rt;
  bits<5> address_base;
  bits<16> address_displacement;
  let encoding{25-21} = address_base;
  let encoding{20-16} = rt;
  let encoding{15-0} = address_displacement;
}

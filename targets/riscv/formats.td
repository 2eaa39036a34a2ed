// The layouts of instructions. Operands are named after their fields, as in the manual.

defvar LOAD = 0x03;
defvar LOAD_FP = 0x07;
defvar MISC_MEM = 0x0f;
defvar OP_IMM = 0x13;
defvar OP_IMM_32 = 0x1b;
defvar STORE = 0x23;
defvar STORE_FP = 0x27;
defvar OP = 0x33;
defvar OP_32 = 0x3b;
defvar OP_FP = 0x53;
defvar SYSTEM = 0x73;

class Named<string name> { Instruction it = !cast<Instruction>(name); }

// The fields for registers. An encoding takes those of its own operands.
class RegisterFields {
  bits<5> rd;
  bits<5> rs;
  bits<5> rs1;
  bits<5> rs2;
  bits<5> rs3;
  bits<5> address_base;
}

// The record SEXT_B is written sext.b, and then `printed`.
class Base<string name, bits<7> opcode, bits<3> funct3, dag operandList, string printed, list<dag> statements>
    : Instruction<operandList, !tolower(!subst("_", ".", name)) # !if(!empty(printed), "", " ") # printed, statements>, RegisterFields {
  bits<32> encoding = 0;
  let encoding{14-12} = funct3;
  let encoding{6-0} = opcode;
  let cost = 14;
}

// Several machine instructions that must stay together. The first is in the low bits of the encoding.
class Sequence<dag operandList, list<string> lines, list<dag> statements, int words = !size(lines)>
    : Instruction<operandList, !interleave(lines, "\n\t"), statements>, RegisterFields {
  let cost = !mul(14, words);
  let mayOverlap = true;
}

class ToRd<string name, int opcode, int funct3, dag operandList, string printed, dag result>
    : Base<name, opcode, funct3, operandList, "$rd, " # printed, [(set $rd, result)]> {
  let encoding{11-7} = rd;
}

class RType<int opcode, int funct3, bits<7> funct7, dag result, RegisterOperand to = X, RegisterOperand from = to>
    : ToRd<NAME, opcode, funct3, (ops to:$rd, from:$rs1, from:$rs2), "$rs1, $rs2", result> {
  let encoding{31-15} = {funct7, rs2, rs1};
}

// `function` takes the place of funct7 and rs2.
class Unary<int opcode, int funct3, bits<12> function, dag result, RegisterOperand to = X, RegisterOperand from = to>
    : ToRd<NAME, opcode, funct3, (ops to:$rd, from:$rs1), "$rs1", result> {
  let encoding{31-15} = {function, rs1};
}

class IType<int opcode, int funct3, dag result, Immediate kind = Small>
    : ToRd<NAME, opcode, funct3, (ops X:$rd, X:$rs1, kind:$imm), "$rs1, $imm", result> {
  bits<12> imm;
  let encoding{31-15} = {imm, rs1};
}

// An I-type instruction whose immediate is the number of a bit. funct7 loses its low bit to a sixth bit of that.
class Shift<int opcode, int funct3, bits<7> funct7, dag result, Immediate kind = BitNumber> : IType<opcode, funct3, result, kind> {
  let encoding{31-25} = {funct7{6-1}, !if(!eq(kind.width, 6), imm{5}, funct7{0})};
}

class Load<int opcode, int funct3, Operand address, dag result, RegisterOperand to = X>
    : ToRd<NAME, opcode, funct3, (ops to:$rd, address:$address), "$address", result> {
  bits<12> address_displacement;
  let encoding{31-15} = {address_displacement, address_base};
}

class Store<int opcode, Type type, RegisterOperand from = X>
    : Base<NAME, opcode, !logtwo(!div(type.width, 8)), (ops from:$rs2, Memory<Offset, type>:$address), "$rs2, $address",
           [(set $address, (trunc type, $rs2))]> {
  bits<12> address_displacement;
  let encoding{31-15} = {address_displacement{11-5}, rs2, address_base};
  let encoding{11-7} = address_displacement{4-0};
  let relocationVariant = 1;
}

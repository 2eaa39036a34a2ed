// How instructions are encoded. hooks.cpp reads `hookEncoding`, and has the same list of its fields.

// Where the encoding holds each register or memory operand, by the operand's name. The other operands need no entry: a
// condition is added to the opcode, and an immediate or a label follows the rest of the instruction.
class Placement {
  string reg = "";      // In ModRM.reg.
  string rm = "";       // In ModRM.rm.
  string inOpcode = ""; // Added to the opcode.
  string third = "";    // In VEX.vvvv.
  int digit = 0;        // The manual's /digit: ModRM.reg, if no operand is there.
}
def Implied : Placement;
class ModRM<string regName, string rmName> : Placement { let reg = regName; let rm = rmName; }
class ThreeRegisters<string regName, string thirdName, string rmName> : ModRM<regName, rmName> {
  let third = thirdName;
}
class Digit<int number, string rmName, string thirdName = ""> : Placement {
  let digit = number;
  let rm = rmName;
  let third = thirdName;
}
class PlusRegister<string name> : Placement { let inOpcode = name; }
def RM : ModRM<"dst", "src">;
def MR : ModRM<"src", "dst">;
def Self : ModRM<"dst", "dst">;

// The position of the operand with this name, or 255 if there is none.
class PositionOf<dag operands, string name> {
  int value = !foldl(255, !range(!size(operands)), found, n,
                     !if(!eq(!getdagname(operands, n), name), n, found));
}

// `bytes` is the opcode as the manual gives it, with its mandatory prefix and escape bytes.
class X86<dag operandList, string assembly, list<dag> statements, list<int> bytes, Placement placement>
    : Instruction<operandList, assembly, statements> {
  int operandBits = 32; // 16 asks for the operand-size prefix, and 64 for REX.W.
  list<int> trailer = []; // Fixed bytes at the very end.
  // Opcodes of shorter encodings, which the encoder takes where an assembler would. 0 if there is none.
  int ifByteImmediate = 0; // The immediate is a sign-extended byte.
  int ifAccumulator = 0;   // The register is RAX, and there is no ModRM.
  int ifOne = 0;           // The immediate is 1, and left out.
  int ifReversed = 0;      // The opcode with the two ModRM registers exchanged, if that shortens VEX.
  int scheme = 0;          // 0: legacy. 1, 2: VEX for 128, 256 bits. 3 to 5: EVEX for 128 to 512 bits.
  int evexOperandBits = 32; // 64 asks for EVEX.W.
  int displacementUnit = 0; // The unit of EVEX's one-byte displacement, if not the size of the access.
  string vectorIndex = "";  // For a gather or scatter: the vector of indices. The base is then $base.
  string registerInImmediate = ""; // The register operand that is encoded in the upper half of a last byte.
  bit isRelaxable = false; // The linker may rewrite the instruction so that it bypasses the GOT.

  let floatUnit = SseUnit;
  int cycles = 1;
  int extraCost = 0;
  let cost = !add(!mul(cycles, 10), !size(bytes), !ne(placement.rm, ""), extraCost);

  // The mandatory prefix and the opcode map are split from the opcode, because VEX and EVEX encode them in fields.
  defvar hasPrefix = !and(!gt(!size(bytes), 1), !ne(!head(bytes), 0x0f));
  defvar escapes = !sub(!size(bytes), !add(hasPrefix, 1));
  defvar map = !if(!lt(escapes, 2), escapes, !if(!eq(bytes[!sub(!size(bytes), 2)], 0x38), 2, 3));
  let hookEncoding = [!if(hasPrefix, !head(bytes), 0), map, bytes[!sub(!size(bytes), 1)], operandBits,
                      PositionOf<operandList, placement.reg>.value,
                      PositionOf<operandList, placement.rm>.value,
                      PositionOf<operandList, placement.inOpcode>.value, placement.digit,
                      ifByteImmediate, ifAccumulator, ifOne, !if(isRelaxable, 1, 0), scheme, ifReversed,
                      PositionOf<operandList, placement.third>.value,
                      PositionOf<operandList, registerInImmediate>.value, evexOperandBits, displacementUnit,
                      !if(!empty(vectorIndex), 255, PositionOf<operandList, "base">.value),
                      !if(!empty(vectorIndex), 255, PositionOf<operandList, vectorIndex>.value)] # trailer;
}

// An instruction with an operand size, whose letter ends the mnemonic.
class Sized<Size size, string mnemonic, string operandSyntax, dag operandList, list<dag> statements,
            list<int> bytes, Placement placement>
    : X86<operandList, mnemonic # size.suffix # " " # operandSyntax, statements, bytes, placement> {
  let operandBits = size.width;
  let extraCost = size.cost;
}

// A side effect that is known only by its name.
class Named<string mnemonic> : Opaque<?> {
  string name = mnemonic;
}

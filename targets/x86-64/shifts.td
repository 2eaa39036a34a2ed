// Shifts and rotations. Each takes its count as an immediate below the operand's width, or from CL.

// The statements of any shift or rotation. A count of 0 changes no flag, and OF is defined only for a count of 1.
class Shifted<dag count, dag result, dag carry, dag overflow, list<dag> otherFlags> {
  list<dag> flags = [(set CF, carry), (set OF, (select (eq count, 1), overflow, (undefined)))] # otherFlags;
  list<dag> statements = [(set $dst, result)] # !foreach(flag, flags, (when (ne count, 0), flag));
}

// CL is masked to five bits even for bytes and words, so there the count can exceed the width. Such a shift is computed
// in 32 bits.
class ShiftBy<Size s, Operation op, dag count, bit canExceed> {
  defvar extend = !if(!eq(op, ashr), sext, zext);
  dag it = !if(canExceed, (trunc s.type, (op (extend i32, $dst), (zext i32, count))), (op $dst, count));
}

class Shift<Size s, Operation op, dag count, bit canExceed> {
  defvar result = ShiftBy<s, op, count, canExceed>.it;
  defvar allButLast = ShiftBy<s, op, (sub count, 1), canExceed>.it;
  defvar lastOut = !if(!eq(op, shl), (slt allButLast, 0), (trunc i1, allButLast));
  defvar carry = !if(!and(canExceed, !ne(op, ashr)), (select (ult count, s.width), lastOut, (undefined)),
                     lastOut);
  list<dag> statements =
      Shifted<count, result, carry, (slt (xor $dst, result), 0),
              ResultFlags<s.type, result>.statements>.statements;
}

class Rotation<Operation op, dag count> {
  defvar result = (op $dst, count);
  defvar carry = !if(!eq(op, rotl), (trunc i1, result), (slt result, 0));
  list<dag> statements = Shifted<count, result, carry, (slt (xor $dst, result), 0), []>.statements;
}

// SHLD and SHRD shift in bits from a second register.
class DoubleShift<Size s, bit isLeft, dag count> {
  defvar result = !if(isLeft, (fshl $dst, $src, count), (fshr $src, $dst, count));
  defvar carry = !if(isLeft, (slt (shl $dst, (sub count, 1)), 0), (trunc i1, (lshr $dst, (sub count, 1))));
  list<dag> statements =
      Shifted<count, result, carry, (slt (xor $dst, result), 0),
              ResultFlags<s.type, result>.statements>.statements;
}

multiclass Counted<Size s, string mnemonic, int digit, list<dag> byImmediate, list<dag> byRegister> {
  def i : Sized<s, mnemonic, "$count, $dst", (ops s.rm:$dst, s.bitIndex:$count), byImmediate,
                [!add(0xc0, s.w)], Digit<digit, "dst">> {
    let ifOne = !add(0xd0, s.w);
    let extraCost = !add(s.cost, 1);
  }
  def "" : Sized<s, mnemonic, "$count, $dst", (ops s.rm:$dst, s.cl:$count), byRegister, [!add(0xd2, s.w)],
                 Digit<digit, "dst">> {
    let cycles = 2;
  }
}

class MaskedCount<Size s> { dag it = (and $count, !if(!eq(s, Quad), 63, 31)); }
defvar plainCount = (or $count, 0);

multiclass Shifts<Size s, string mnemonic, int digit, Operation op>
    : Counted<s, mnemonic, digit, Shift<s, op, plainCount, false>.statements,
              Shift<s, op, MaskedCount<s>.it, !lt(s.width, 32)>.statements>;

multiclass Rotations<Size s, string mnemonic, int digit, Operation op>
    : Counted<s, mnemonic, digit, Rotation<op, plainCount>.statements,
              Rotation<op, MaskedCount<s>.it>.statements>;

multiclass DoubleShifts<Size s, string mnemonic, int opcode, bit isLeft> {
  let cycles = 3 in
  def i : Sized<s, mnemonic, "$count, $src, $dst", (ops s.rm:$dst, s.r:$src, s.bitIndex:$count),
                DoubleShift<s, isLeft, plainCount>.statements, [0x0f, opcode], MR>;
  let cycles = 5 in
  def "" : Sized<s, mnemonic, "$count, $src, $dst", (ops s.rm:$dst, s.r:$src, s.cl:$count),
                 DoubleShift<s, isLeft, MaskedCount<s>.it>.statements, [0x0f, !add(opcode, 1)], MR>;
}

foreach s = allSizes in {
  defm ROL#s.width : Rotations<s, "rol", 0, rotl>;
  defm ROR#s.width : Rotations<s, "ror", 1, rotr>;
  defm SHL#s.width : Shifts<s, "shl", 4, shl>;
  defm SHR#s.width : Shifts<s, "shr", 5, lshr>;
  defm SAR#s.width : Shifts<s, "sar", 7, ashr>;
}
foreach s = longSizes in {
  defm SHLD#s.width : DoubleShifts<s, "shld", 0xa4, true>;
  defm SHRD#s.width : DoubleShifts<s, "shrd", 0xac, false>;
}

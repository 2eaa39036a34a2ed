// Rearranging lanes. The table of permutations is derived from these.

// Alternate lanes of the low or the high halves.
class Unpack<string mnemonic, Shape s, int half, int opcode>
    : Sse<mnemonic, s.r, s.rm,
          (shuffle $dst, $src,
                   !foreach(n, !range(s.type.lanes),
                            !add(!div(!add(n, !mul(half, s.type.lanes)), 2),
                                 !mul(!and(n, 1), s.type.lanes)))),
          s.prefix # [0x0f, opcode], s.feature>;

def PUNPCKLBW : Unpack<"punpcklbw", PB, 0, 0x60>;
def PUNPCKLWD : Unpack<"punpcklwd", PW, 0, 0x61>;
def PUNPCKLDQ : Unpack<"punpckldq", PL, 0, 0x62>;
def PUNPCKLQDQ : Unpack<"punpcklqdq", PQ, 0, 0x6c>;
def PUNPCKHBW : Unpack<"punpckhbw", PB, 1, 0x68>;
def PUNPCKHWD : Unpack<"punpckhwd", PW, 1, 0x69>;
def PUNPCKHDQ : Unpack<"punpckhdq", PL, 1, 0x6a>;
def PUNPCKHQDQ : Unpack<"punpckhqdq", PQ, 1, 0x6d>;
foreach s = [PS, PD] in {
  def UNPCKL#s.name : Unpack<"unpckl" # s.suffix, s, 0, 0x14>;
  def UNPCKH#s.name : Unpack<"unpckh" # s.suffix, s, 1, 0x15>;
}

def MOVSS : Sse<"movss", PS.r, PS.r, (shuffle $dst, $src, [4, 1, 2, 3]), [0xf3, 0x0f, 0x10], SSE>;
def MOVSD : Sse<"movsd", PD.r, PD.r, (shuffle $dst, $src, [2, 1]), [0xf2, 0x0f, 0x10]>;
def MOVLHPS : Sse<"movlhps", PS.r, PS.r, (shuffle $dst, $src, [0, 1, 4, 5]), [0x0f, 0x16], SSE>;
def MOVHLPS : Sse<"movhlps", PS.r, PS.r, (shuffle $dst, $src, [6, 7, 2, 3]), [0x0f, 0x12], SSE>;

// The lane that field `n` of the selector picks, counting from `first`.
class Picked<string from, int n, int fieldBits = 2, int first = 0> {
  dag it = !con(!dag(extractlane, ?, [from]),
                (extractlane (add (and (lshr $order, !mul(n, fieldBits)), !sub(!shl(1, fieldBits), 1)),
                              first)));
}

class Selected<string mnemonic, Shape s, list<dag> lanes, list<int> bytes, Immediate selector = Selector>
    : X86<(ops s.r:$dst, s.rm:$src, selector:$order), mnemonic # " $order, $src, $dst",
          [(set $dst, !con((buildvector s.type), !dag(buildvector, lanes, ?)))], bytes, RM> {
  let features = [s.feature];
  let extraCost = 1;
}

defvar four = [0, 1, 2, 3];
def PSHUFD : Selected<"pshufd", PL, !foreach(n, four, Picked<"src", n>.it), [0x66, 0x0f, 0x70]>;
def PSHUFLW : Selected<"pshuflw", PW,
                       !foreach(n, four, Picked<"src", n>.it) # !foreach(n, four,
                                                                         (extractlane $src, !add(n, 4))),
                       [0xf2, 0x0f, 0x70]>;
def PSHUFHW : Selected<"pshufhw", PW,
                       !foreach(n, four, (extractlane $src, n)) # !foreach(n, four,
                                                                           Picked<"src", n, 2, 4>.it),
                       [0xf3, 0x0f, 0x70]>;
def SHUFPS
    : Selected<"shufps", PS, !foreach(n, four, Picked<!if(!lt(n, 2), "dst", "src"), n>.it), [0x0f, 0xc6]>;
def SHUFPD : Selected<"shufpd", PD, [Picked<"dst", 0, 1>.it, Picked<"src", 1, 1>.it], [0x66, 0x0f, 0xc6],
                      Immediate<i32, 2, false>>;

class ShiftBytes<string mnemonic, Operation op, int digit>
    : X86<(ops PB.r:$dst, Immediate<i32, 4, false>:$count), mnemonic # " $count, $dst",
          [(set $dst, (bitcast v16i8, (op (bitcast i128, $dst), (zext i128, (shl $count, 3)))))],
          [0x66, 0x0f, 0x73], Digit<digit, "dst">> {
  let features = [SSE2];
  let extraCost = 1;
}
def PSLLDQ : ShiftBytes<"pslldq", shl, 7>;
def PSRLDQ : ShiftBytes<"psrldq", lshr, 3>;

// Narrows the signed lanes of both operands, clamping them to a range.
class Pack<string mnemonic, Shape from, Shape to, int least, int most, int opcode>
    : Sse<mnemonic, from.r, from.rm,
          (bitcast from.type,
                   (trunc to.type, (smin (smax (shuffle $dst, $src, !range(to.type.lanes)), least), most))),
          [0x66, 0x0f, opcode]>;
def PACKSSWB : Pack<"packsswb", PW, PB, -128, 127, 0x63>;
def PACKUSWB : Pack<"packuswb", PW, PB, 0, 255, 0x67>;
def PACKSSDW : Pack<"packssdw", PL, PW, -32768, 32767, 0x6b>;

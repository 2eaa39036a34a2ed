// MSA with two instructions that it does not have: LVI loads each lane from its own address, and SVI stores
// it there. Pleat selects them for llvm.masked.gather and llvm.masked.scatter, and its
// vectorizer uses them in loops such as those of loops.c.
include "mips64/mips64.td"

// The new instructions use minor opcodes that MSA leaves free. A masked one always has its mask in $w0, which leaves
// room in the encoding for a base register.
class Indexed<string name, Shape s, bit isMasked, dag addressOperands, string address, dag statement,
              bits<3> operation>
    : Msa<name # !if(isMasked, "M", ""), s.name, !if(isMasked, 0x17, 0x16),
          !con((ops s.r:$wd), addressOperands, !if(isMasked, (ops FixedRegister<F0, s.r>:$mask), (ops))),
          "$wd, " # address, [statement]> {
  bits<5> wd;
  bits<5> wt;
  bits<5> rs = !if(!eq(!size(addressOperands), 1), 0, ?);
  let encoding{25-6} = {operation, s.df{1-0}, wt, rs, wd};
  let cost = !mul(10, s.lanes);
}

// The two instructions, for one way of giving the addresses.
multiclass LoadAndStore<Shape s, dag addressOperands, string address, dag addresses, int operation> {
  def _LOAD : Indexed<"LVI", s, false, addressOperands, address,
                      (set $wd, (gather (s.type 0), -1, addresses)), operation>;
  def _STORE : Indexed<"SVI", s, false, addressOperands, address, (scatter $wd, -1, addresses), !add(operation, 1)>;
  // A lane is enabled by the highest bit of its mask. A load leaves the other lanes as they were.
  def _MASKED_LOAD : Indexed<"LVI", s, true, addressOperands, address,
                             (set $wd, (gather $wd, $mask, addresses)), operation>;
  def _MASKED_STORE : Indexed<"SVI", s, true, addressOperands, address,
                              (scatter $wd, $mask, addresses), !add(operation, 1)>;
}

// lvi.d $w1, ($w2): a vector of addresses.
defm BY_ADDRESS : LoadAndStore<D, (ops D.r:$wt), "($wt)", (or $wt, 0), 0>;

// lvi.w $w1, $4[$w2]: a base, and signed indices that count elements.
foreach s = shapes in {
  defvar addresses = Vector<s.lanes, i64>;
  defm BY_INDEX_#s.name
      : LoadAndStore<s, (ops GPR64:$rs, s.r:$wt), "${rs}[$wt]",
                     (add (splat addresses, $rs), (shl (sext addresses, $wt), !logtwo(!div(s.width, 8)))), 2>;
}

// Instructions on runs of consecutive registers: the loads and stores of structures, table lookups, and casp.

// A list of vectors, $t to $t4, as in { v0.4s, v1.4s }. `suffix` follows each register's name.
class VectorList<int itsCount, Type vector, string suffix> {
  int count = itsCount;
  int lanes = vector.lanes;
  Type type = vector;
  defvar first = RegisterOperand<Simd, vector, ZeroUpper, vectorName>;
  list<string> names = !foreach(n, !range(itsCount), !if(n, "t" # !add(n, 1), "t"));
  dag operands = !dag(ops, !foreach(n, !range(itsCount), !if(n, NextInRun<first>, first)), names);
  string syntax = "{ " # !interleave(!foreach(name, names, "$" # name # suffix), ", ") # " }";
  list<dag> values = !foreach(name, names, !con((bitcast vector), !dag(bitcast, ?, [name])));
}

// The `picked` lanes of the list's vectors, numbered as if those lay end to end.
class FromList<VectorList vectors, list<int> picked> {
  defvar both = !range(!mul(2, vectors.lanes));
  defvar last = !sub(vectors.count, 1);
  dag value = !cond(!eq(last, 0) : vectors.values[0],
                    !eq(vectors.lanes, 1) : !foldl((buildvector), picked, all, n, !con(all, (buildvector vectors.values[n]))),
                    true : (shuffle (shuffle vectors.values[0], vectors.values[!if(last, 1, 0)], both),
                                    (shuffle vectors.values[!if(!gt(last, 1), 2, 0)], vectors.values[last], both), picked));
}

//===--- Loads and stores ---===//

class LoadedLanes<VectorList vectors, int count> { dag it = (load Type<"integer", vectors.type.elementBits, count>, $address); }

// Of `count` lanes in memory, register n of the list gets those of `picked[n]`.
class IntoList<VectorList vectors, int count, list<list<int>> picked> {
  defvar loaded = LoadedLanes<vectors, count>.it;
  list<dag> statements = !foreach(n, !range(vectors.count),
      (set vectors.values[n], !if(!eq(vectors.lanes, 1), (extractlane loaded, picked[n][0]), (shuffle loaded, loaded, picked[n]))));
}

// With `laneBits`, it takes one lane of each register. The fields Q, S and size then hold the lane's offset in bytes.
class StructureAccess<bits<32> opcode, string mnemonic, VectorList vectors, int laneBits, dag place, string placeSyntax,
                      list<dag> statements>
    : NeonInstruction<opcode, !con(vectors.operands, !if(laneBits, (ops LaneNumber<vectors.type.elementBits>:$index), (ops)), place),
                      mnemonic # " " # vectors.syntax # !if(laneBits, "[$index], ", ", ") # placeSyntax, statements> {
  bits<5> address;
  let encoding{30, 12-10} = !cond(!eq(laneBits, 8) : index, !eq(laneBits, 16) : {index{2-0}, 0b0},
                                  !eq(laneBits, 32) : {index{1-0}, 0b00}, !eq(laneBits, 64) : {index{0}, 0b001},
                                  true : opcode{30, 12-10});
  let encoding{9-0} = {address, t};
  let cost = !add(4, !mul(10, vectors.count));
}

// The forms that then advance the base, by the size of the access or by a register.
multiclass Advancing<int opcode, string mnemonic, VectorList vectors, int lanes, list<dag> statements, int laneBits = 0> {
  defvar bytes = !div(!mul(lanes, vectors.type.elementBits), 8);
  def _POST : StructureAccess<!or(opcode, 0x9f0000), mnemonic, vectors, laneBits, (ops Doubleword.sp:$address),
                              "[$address], #" # bytes, statements # [(set $address, (add $address, bytes))]> {
    let isAssemblyOnly = !or(!eq(vectors.count, 1), !le(lanes, vectors.count));
  }
  def _POST_X : StructureAccess<!or(opcode, 0x800000), mnemonic, vectors, laneBits,
                                (ops Doubleword.sp:$address, RegisterAmong<ordinary, X>:$m), "[$address], $m", []> {
    let encoding{20-16} = m;
    let isAssemblyOnly = true;
  }
}
multiclass Structures<int opcode, string mnemonic, VectorList vectors, int lanes, list<dag> statements, int laneBits = 0>
    : Advancing<opcode, mnemonic, vectors, lanes, statements, laneBits> {
  def "" : StructureAccess<opcode, mnemonic, vectors, laneBits, (ops Address<BaseOnly>:$address), "$address", statements> {
    let encoding{9-5} = address_base;
    let isAssemblyOnly = !eq(vectors.count, 1); // LDR and STR do the same, in more address modes.
  }
}

// The intrinsics for an instruction, at each type of the arrangement. `arguments` name their vectors.
multiclass StructureIntrinsics<string stem, string instruction, Arrangement v, list<string> arguments, dag lane = (ops)> {
  defvar parameters = !con(!dag(ops, !listsplat(!if(v.isScalar, f64, v.type), !size(arguments)), arguments), lane,
                           (ops Address<BaseOnly>:$address));
  defvar step = !dag(Named<instruction>.it, ?, !foreach(n, !range(!size(parameters)), !getdagname(parameters, n)));
  foreach element = [["i8"], ["i16", "f16", "bf16"], ["i32", "f32"], ["i64", "f64", "p0"]][!logtwo(!div(v.width, 8))] in
    def : Intrinsic<"llvm.aarch64.neon." # stem # ".v" # v.lanes # element # ".p0", parameters, [step]>;
}

foreach v = withScalarD in foreach count = 1...4 in {
  defvar name = "_" # v.lanes # !toupper(v.letter);
  defvar vectors = VectorList<count, v.type, "." # v.lanes # v.letter>;
  defvar sized = !or(!shl(v.q, 30), !shl(v.size, 10));
  defvar members = !range(count);
  defvar lanes = !range(v.lanes);
  defvar all = !mul(count, v.lanes);

  // Whole registers, one after the other.
  defvar inOrder = !or(0x0c000000, sized, !shl(!if(!eq(count, 1), 7, !sub(18, !mul(4, count))), 12));
  defvar adjacent = !foreach(n, members, !foreach(lane, lanes, !add(!mul(n, v.lanes), lane)));
  defm LD1X#count#name : Structures<!or(inOrder, 0x400000), "ld1", vectors, all,
                                    !if(!eq(count, 1), [], IntoList<vectors, all, adjacent>.statements)>;
  defm ST1X#count#name : Structures<inOrder, "st1", vectors, all, [(store FromList<vectors, !range(all)>.value, $address)]>;

  // One structure, to every lane or to one.
  defvar single = !or(0x0d000000, !shl(!and(!sub(count, 1), 1), 21), !shl(!gt(count, 2), 13));
  defvar replicating = !or(single, 0x40c000, sized);
  defvar oneLane = !or(single, !shl(!if(!eq(v.width, 64), 2, v.size), 14));
  defvar whole = VectorList<count, v.type, "." # v.letter>;
  if !eq(count, 1) then {
    if v.isScalar then
      defm LD1R#name : Structures<replicating, "ld1r", vectors, 1, []>;
    else
      defm LD1R#name : Advancing<replicating, "ld1r", vectors, 1, []>;
    if v.q then {
      defm LD1_LANE#name : Advancing<!or(oneLane, 0x400000), "ld1", whole, 1, [], v.width>;
      defm ST1_LANE#name : Advancing<oneLane, "st1", whole, 1, [], v.width>;
    }
  } else {
    defm LD#count#R#name : Structures<replicating, "ld" # count # "r", vectors, count,
                                      IntoList<vectors, count, !foreach(n, members, !listsplat(n, v.lanes))>.statements>;
    if v.q then {
      defvar loaded = LoadedLanes<whole, count>.it;
      defvar inserted = !foreach(n, members, (set whole.values[n], (insertlane whole.values[n], (extractlane loaded, n), $index)));
      defvar gathered = !foldl((buildvector), whole.values, built, value, !con(built, (buildvector (extractlane value, $index))));
      defm LD#count#_LANE#name : Structures<!or(oneLane, 0x400000), "ld" # count, whole, count, inserted, v.width>;
      defm ST#count#_LANE#name : Structures<oneLane, "st" # count, whole, count, [(store gathered, $address)], v.width>;
    }

    // A structure for each lane, and a member for each register. With one lane, that is the same as whole registers.
    if !not(v.isScalar) then {
      defvar woven = !or(0x0c000000, sized, !shl(!sub(16, !mul(4, count)), 12));
      defvar apart = !foreach(n, members, !foreach(lane, lanes, !add(!mul(lane, count), n)));
      defvar together = !listflatten(!foreach(lane, lanes, !foreach(n, members, adjacent[n][lane])));
      defm LD#count#name : Structures<!or(woven, 0x400000), "ld" # count, vectors, all, IntoList<vectors, all, apart>.statements>;
      defm ST#count#name : Structures<woven, "st" # count, vectors, all, [(store FromList<vectors, together>.value, $address)]>;
    }
  }
}

foreach v = withScalarD in foreach count = 2...4 in {
  defvar name = "_" # v.lanes # !toupper(v.letter);
  defvar names = VectorList<count, v.type, "">.names;
  defm : StructureIntrinsics<"ld" # count # "r", "LD" # count # "R" # name, v, []>;
  foreach verb = ["LD", "ST"] in {
    defvar stored = !if(!eq(verb, "ST"), names, []<string>);
    defm : StructureIntrinsics<!tolower(verb) # "1x" # count, verb # "1X" # count # name, v, stored>;
    defm : StructureIntrinsics<!tolower(verb) # count, verb # !if(v.isScalar, "1X", "") # count # name, v, stored>;
    defm : StructureIntrinsics<!tolower(verb) # count # "lane", verb # count # "_LANE" # FullOf<v.width>.name, v, names,
                               (ops LaneNumber<v.width>:$index)>;
  }
}

//===--- Table lookups ---===//

// An index beyond the table gives zero, or in TBX leaves the lane as it is.
foreach v = byteLanes in foreach count = 2...4 in foreach keeps = [0, 1] in {
  defvar mnemonic = !if(keeps, "tbx", "tbl");
  defvar table = VectorList<count, v16i8, ".16b">;
  defvar size = !mul(16, count);
  def !toupper(mnemonic)#count#v.name
      : NeonInstruction<!or(0x0e000000, v.shape, !shl(!sub(count, 1), 13), !shl(keeps, 12)),
                        !con((ops v.r:$d), table.operands, (ops v.r:$m)),
                        mnemonic # " $d" # v.suffix # ", " # table.syntax # ", $m" # v.suffix,
                        [(set $d, (select (ult $m, size), (lookup FromList<table, !range(size)>.value, $m),
                                          !if(keeps, (or $d, 0), (v.type 0))))]> {
    let encoding{20-16} = m;
    let encoding{9-0} = {t, d};
    let cost = !add(4, !mul(10, count));
    let intrinsic = NeonName<mnemonic # count, v>.it;
  }
}

def : Rule<(pairlookup v16i8:$low, v16i8:$high, v16i8:$indices), [(TBL2_16B $low, $high, (and $indices, 31))]>;

//===--- Compare and swap a pair ---===//

foreach s = sizes in
  foreach acquires = [0, 1] in foreach releases = [0, 1] in {
    defvar even = RegisterAmong<Numbered<"X", !range(0, 30, 2)>.registers, s.r>;
    defvar mnemonic = "casp" # !if(acquires, "a", "") # !if(releases, "l", "");
    defvar isExpected = (and (eq (extractlane $address, 0), $m), (eq (extractlane $address, 1), $m2));
    def !toupper(mnemonic) # s.name
        : A64<!or(0x08207c00, !shl(s.sf, 30), !shl(acquires, 22), !shl(releases, 15)),
              (ops even:$m, NextInRun<s.r>:$m2, even:$t, NextInRun<s.r>:$t2,
                   Memory<BaseOnly, Vector<2, s.type>, !div(s.width, 4)>:$address),
              mnemonic # " $m, $m2, $t, $t2, $address",
              [(set $address, (select isExpected, (buildvector $t, $t2), $address)),
               (set $m, (extractlane $address, 0)), (set $m2, (extractlane $address, 1)), (atomic)]> {
      let encoding{20-16} = m;
      let encoding{9-0} = {address_base, t};
      let features = [LSE];
      let ordering = !if(acquires, !if(releases, "seq_cst", "acquire"), !if(releases, "release", ""));
    }
  }
foreach swap = [CASP_X, CASPA_X, CASPL_X, CASPAL_X] in
  def : Rule<(cmpswap v2i64:$new, v2i64:$old, Address<BaseOnly>:$address),
             [(define $seen, (swap (extractlane $old, 0), (extractlane $old, 1),
                                   (extractlane $new, 0), (extractlane $new, 1), $address)),
              (insertlane (tovector v2i64, $seen), (output "m2", $seen), 1)]>;

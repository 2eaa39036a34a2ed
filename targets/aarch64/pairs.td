// Loads and stores that do two things: pairs of registers, and write-back. Pleat finds the plain instructions that each one
// stands for.

// Whether the base moves before the access or after it.
class Indexing<string itsName, string itsSyntax, dag itsAddress, int itsBits> {
  string name = itsName;
  string syntax = itsSyntax;
  dag address = itsAddress;
  int opcode = itsBits;
}
defvar indexings = [Indexing<"_PRE", "[$n, #$imm]!", (add $n, $imm), 3>, Indexing<"_POST", "[$n], #$imm", (or $n, 0), 1>];

class LoadInto<Datum each, dag register, dag address> {
  dag statement = !con(register, (set (each.extend each.held.type, (load each.type, address))));
}
class StoreOf<Datum each, dag register, dag address> {
  dag statement = (store !if(!eq(each.held.type, each.type), (bitcast each.type, register), (trunc each.type, register)), address);
}

// What happens if the base is also a data register is unpredictable. So the base is an early output, which shares its register
// with no input. Two outputs never share one, here or in ldp.
class WritingBack<int opcode, string assembly, dag data, Immediate step, Indexing how, list<dag> accesses>
    : A64<opcode, !con(data, (ops Doubleword.sp:$n, step:$imm)), assembly # ", " # how.syntax,
          accesses # [(set $n, (add $n, $imm))]> {
  let earlyOutputs = ["n"];
  let encoding{9-0} = {n, t};
}

//===--- One register ---===//

class OneWritingBack<int opcode, string verb, Datum each, Indexing how, dag access>
    : WritingBack<!or(opcode, 0x38000000, !shl(how.opcode, 10)), verb # each.ending # " $t", (ops each.held:$t), Signed<i64, 9>, how,
                  [access]> {
  bits<9> imm;
  let encoding{20-12} = imm;
  let features = each.features;
}
foreach how = indexings in {
  foreach each = plainData # signedData in
    def LDR#each.name#how.name : OneWritingBack<each.opcode, "ldr", each, how, LoadInto<each, (set $t), how.address>.statement>;
  foreach each = plainData in
    def STR#each.name#how.name
        : OneWritingBack<!xor(each.opcode, 0x400000), "str", each, how,
                         StoreOf<each, (bitcast each.held.type, $t), how.address>.statement>;
}

//===--- Pairs ---===//

class PairAccesses<Datum each, bit loads, dag address, dag next = (add address, !div(each.type.width, 8))> {
  list<dag> statements = !if(loads, [LoadInto<each, (set $t), address>.statement, LoadInto<each, (set $a), next>.statement],
                             [StoreOf<each, (bitcast each.type, $t), address>.statement,
                              StoreOf<each, (bitcast each.type, $a), next>.statement]);
}

// `opcode` has the fields opc and V. The second register is in the field of $a.
multiclass Pairs<int opcode, bit loads, Datum each> {
  defvar fixed = !or(opcode, 0x28000000, !shl(loads, 22));
  defvar assembly = !if(loads, "ldp", "stp") # each.ending # " $t, $a";
  defvar data = (ops each.held:$t, each.held:$a);
  defvar offset = Signed<i64, 7, !div(each.type.width, 8)>;
  let features = each.features in {
    def "" : A64<!or(fixed, 0x1000000), !con(data, (ops Address<Mode<offset>>:$address)), assembly # ", $address",
                 PairAccesses<each, loads, (bitcast i64, $address)>.statements> {
      bits<7> address_displacement;
      let encoding{21-0} = {address_displacement, a, address_base, t};
    }
    foreach how = indexings in
      def how.name : WritingBack<!or(fixed, !shl(how.opcode, 23)), assembly, data, offset, how,
                                 PairAccesses<each, loads, how.address>.statements> {
        bits<7> imm;
        let encoding{21-10} = {imm, a};
      }
  }
}
foreach each = plainData # signedData in {
  defvar opcode = !cond(!eq(each.name, "_W") : 0, !eq(each.name, "_X") : 0x80000000, !eq(each.name, "SW_X") : 0x40000000,
                        !eq(each.name, "_S") : 0x04000000, !eq(each.name, "_D") : 0x44000000, !eq(each.name, "_Q") : 0x84000000,
                        true : -1);
  if !ge(opcode, 0) then
    defm LDP#each.name : Pairs<opcode, true, each>;
  if !and(!ge(opcode, 0), !empty(each.ending)) then
    defm STP#each.name : Pairs<opcode, false, each>;
}

//===--- Carries ---===//

// For a carry or a borrow that the program computes by itself. The comparison then fuses with the low word's arithmetic.
foreach s = sizes in {
  def : Rule<(add (add s.type:$x, s.type:$y), (zext s.type, (uaddo s.type:$a, s.type:$b))),
             [(Named<"CMN" # s.name>.it $a, $b), (Named<"ADC" # s.name>.it $x, $y)]>;
  def : Rule<(sub (sub s.type:$x, s.type:$y), (zext s.type, (ult s.type:$a, s.type:$b))),
             [(Named<"CMP" # s.name>.it $a, $b), (Named<"SBC" # s.name>.it $x, $y)]>;
}

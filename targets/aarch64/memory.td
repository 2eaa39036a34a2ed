// Loads and stores of one register, in each address mode.

class Access<int opcode, string mnemonic, RegisterOperand held, Operand address, dag statement>
    : A64<opcode, (ops held:$t, address:$address), mnemonic # " $t, $address", [statement]> {
  bits<12> address_displacement;
  let encoding{9-0} = {address_base, t};
}

// `opcode` has the fields size, V and opc. `ending` follows "ldr" or "str", and "ldur" or "stur".
multiclass Accesses<int opcode, string verb, string ending, Type type, RegisterOperand held, dag statement> {
  defvar bytes = !div(type.width, 8);
  def "" : Access<!or(opcode, 0x39000000), verb # "r" # ending, held, Memory<Scaled<bytes>, type>, statement> {
    let encoding{21-10} = address_displacement;
    let relocationVariant = !add(!logtwo(bytes), 1);
  }
  def _UNSCALED : Access<!or(opcode, 0x38000000), verb # "ur" # ending, held, Memory<Unscaled, type>, statement> {
    let encoding{20-12} = address_displacement{8-0};
  }
  foreach option = [3, 2, 6] in
    foreach isScaled = !if(!eq(bytes, 1), [0], [0, 1]) in
      def _#!cond(!eq(option, 3) : "INDEX", !eq(option, 2) : "UXTW", true : "SXTW")#!if(isScaled, "_LSL", "")
          : Access<!or(opcode, 0x38200800, !shl(option, 13), !shl(isScaled, 12)), verb # "r" # ending, held,
                   Memory<Indexed<option, !if(isScaled, bytes, 1)>, type>, statement> {
        let encoding{20-16} = address_index;
      }
}

// What can be loaded or stored: the fields size, V and opc of its load, and how the loaded value fills the register.
class Datum<string itsName, string itsEnding, int loadOpcode, Type accessed, RegisterOperand register, Operation extension = zext> {
  string name = itsName;
  string ending = itsEnding;
  int opcode = loadOpcode;
  Type type = accessed;
  RegisterOperand held = register;
  Operation extend = extension;
  list<Feature> features = !if(!eq(register.registerClass, Simd), [FP], []<Feature>);
}
class SimdDatum<string name, int opcode, Type type> : Datum<name, "", opcode, type, SimdScalar<type>, bitcast>;
defvar plainData = [Datum<"B_W", "b", 0x00400000, i8, W>, Datum<"H_W", "h", 0x40400000, i16, W>,
                    Datum<"_W", "", 0x80400000, i32, W>, Datum<"_X", "", 0xc0400000, i64, X>,
                    SimdDatum<"_B", 0x04400000, i8>, SimdDatum<"_H", 0x44400000, f16>, SimdDatum<"_S", 0x84400000, f32>,
                    SimdDatum<"_D", 0xc4400000, f64>, SimdDatum<"_Q", 0x04c00000, v16i8>];
defvar signedData = [Datum<"SB_W", "sb", 0x00c00000, i8, W, sext>, Datum<"SB_X", "sb", 0x00800000, i8, X, sext>,
                     Datum<"SH_W", "sh", 0x40c00000, i16, W, sext>, Datum<"SH_X", "sh", 0x40800000, i16, X, sext>,
                     Datum<"SW_X", "sw", 0x80800000, i32, X, sext>];

foreach each = plainData # signedData in
  let features = each.features in
    defm LDR#each.name : Accesses<each.opcode, "ld", each.ending, each.type, each.held,
                                  (set $t, (each.extend each.held.type, $address))>;
foreach each = plainData in
  let features = each.features in
    defm STR#each.name : Accesses<!xor(each.opcode, 0x400000), "st", each.ending, each.type, each.held,
                                  (set $address, !if(!eq(each.held.type, each.type), (bitcast each.type, $t),
                                                     (trunc each.type, $t)))>;

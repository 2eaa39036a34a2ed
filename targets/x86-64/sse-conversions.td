// Conversions between integers, floats and doubles.

// What does not fit becomes the least integer. `limit` is that integer's magnitude, as a float.
class ToInteger<Type integer, dag value, dag limit> {
  dag it = (select (folt (fabs value), limit), (fptosi integer, value),
                   (integer !shl(-1, !sub(integer.elementBits, 1))));
}

class PowerOfTwo<Type float, int exponent> {
  dag it = (float !if(!eq(float.elementBits, 32), !shl(!add(127, exponent), 23),
                      !shl(!add(1023, exponent), 52)));
}

// CVTT cuts the fraction off, and CVT rounds.
class Converted<Type integer, Type float, Operation round>
    : ToInteger<integer, (round $src), PowerOfTwo<float, !sub(integer.elementBits, 1)>.it>;

let cycles = 5 in {
  foreach s = [SS, SD] in
    foreach size = longSizes in
      let operandBits = size.width, extraCost = size.cost in {
        def CVTSI2#s.name#size.width : Sse<"cvtsi2" # s.suffix # size.suffix, s.r, size.rm,
                                           (sitofp s.type, $src),
                                           s.prefix # [0x0f, 0x2a], s.feature>;
        def CVTT#s.name#"2SI"#size.width : Sse<"cvtt" # s.suffix # "2si", size.r, s.rm,
                                               Converted<size.type, s.type, ftrunc>.it,
                                               s.prefix # [0x0f, 0x2c],
                                               s.feature>;
        def CVT#s.name#"2SI"#size.width : Sse<"cvt" # s.suffix # "2si", size.r, s.rm,
                                              Converted<size.type, s.type, rint>.it, s.prefix # [0x0f, 0x2d],
                                              s.feature>;
      }

  def CVTSS2SD : Sse<"cvtss2sd", SD.r, SS.rm, (fpext f64, $src), [0xf3, 0x0f, 0x5a]>;
  def CVTSD2SS : Sse<"cvtsd2ss", SS.r, SD.rm, (fptrunc f32, $src), [0xf2, 0x0f, 0x5a]>;
}

// The packed forms cost more, so that scalars never use them.
let cycles = 6 in {
  def CVTDQ2PS : Sse<"cvtdq2ps", PS.r, PL.rm, (sitofp v4f32, $src), [0x0f, 0x5b]>;
  def CVTTPS2DQ : Sse<"cvttps2dq", PL.r, PS.rm, Converted<v4i32, v4f32, ftrunc>.it, [0xf3, 0x0f, 0x5b]>;
  def CVTPS2DQ : Sse<"cvtps2dq", PL.r, PS.rm, Converted<v4i32, v4f32, rint>.it, [0x66, 0x0f, 0x5b]>;

  // These read only the low half of their source.
  def CVTDQ2PD : Sse<"cvtdq2pd", PD.r, SD.rm, (sitofp v2f64, (bitcast v2i32, $src)), [0xf3, 0x0f, 0xe6]>;
  def CVTPS2PD : Sse<"cvtps2pd", PD.r, SD.rm, (fpext v2f64, (bitcast v2f32, $src)), [0x0f, 0x5a]>;

  // These clear the high half of their result.
  def CVTPD2PS : Sse<"cvtpd2ps", PS.r, PD.rm, (shuffle (fptrunc v2f32, $src), (v2f32 0), [0, 1, 2, 3]),
                     [0x66, 0x0f, 0x5a]>;
  foreach round = [ftrunc, rint] in {
    defvar name = !if(!eq(round, ftrunc), "CVTTPD2DQ", "CVTPD2DQ");
    defvar fits = (trunc v2i32, (folt (fabs (round $src)), PowerOfTwo<v2f64, 31>.it));
    def name : Sse<!tolower(name), PL.r, PD.rm,
                   (shuffle (select fits, (fptosi v2i32, (round $src)), (v2i32 -2147483648)), (v2i32 0),
                    [0, 1, 2, 3]),
                   [!if(!eq(round, ftrunc), 0x66, 0xf2), 0x0f, 0xe6]>;
  }
}

// Scalar floating point.

foreach type = [f32, f64] in
  def FMOV_#!if(!eq(type, f64), "D", "S")
      : A64<!if(!eq(type, f64), 0x1e604000, 0x1e204000), (ops SimdScalar<type>:$d, SimdScalar<type>:$n), "fmov $d, $n", [(set $d, $n)]> {
    let encoding{9-0} = {n, d};
    let features = [FP];
  }

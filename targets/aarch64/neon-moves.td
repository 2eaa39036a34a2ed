// Moves of vectors and of their lanes, constants, and permutations.

def MOV_16B : A64<0x4ea01c00, (ops Arrangement<v16i8>.r:$d, Arrangement<v16i8>.r:$n), "mov ${d}.16b, ${n}.16b", [(set $d, $n)]> {
  let encoding{20-16} = n;
  let encoding{9-0} = {n, d};
  let features = [NEON];
  let mayOverlap = true;
}

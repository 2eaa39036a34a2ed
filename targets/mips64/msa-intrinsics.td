// The intrinsics of msa.h that are not just the instruction of the same name.

let features = [MSA] in {
  foreach s = shapes in {
    def : Intrinsic<IntrinsicName<"ld", s.name>.it, (ops i64:$base, i32:$offset), [(load s.type, (add $base, (sext i64, $offset)))]>;
    def : Intrinsic<IntrinsicName<"st", s.name>.it, (ops s.type:$x, i64:$base, i32:$offset),
                    [(store $x, (add $base, (sext i64, $offset)))]>;
    defvar resize = !if(!eq(s, D), sext, trunc);
    def : Intrinsic<IntrinsicName<"ldi", s.name>.it, (ops i32:$n), [(splat s.type, (resize s.lane, $n))]>;

    // Whether some lane is zero, and whether none is.
    defvar zeroLanes = (bitcast i128, (eq $x, 0));
    def : Intrinsic<IntrinsicName<"bz", s.name>.it, (ops s.type:$x), [(ne zeroLanes, 0)]>;
    def : Intrinsic<IntrinsicName<"bnz", s.name>.it, (ops s.type:$x), [(eq zeroLanes, 0)]>;
  }
  def : Intrinsic<"llvm.mips.bz.v", (ops v16i8:$x), [(eq (bitcast i128, $x), 0)]>;
  def : Intrinsic<"llvm.mips.bnz.v", (ops v16i8:$x), [(ne (bitcast i128, $x), 0)]>;
  def : Intrinsic<"llvm.mips.copy.u.d", (ops v2i64:$x, i32:$n), [(extractlane $x, $n)]>;

  // One element, from memory to every lane, or from the first lane to memory.
  foreach s = [W, D] in {
    defvar address = (add $base, (sext i64, $offset));
    def : Intrinsic<IntrinsicName<"ldr", s.name>.it, (ops i64:$base, i32:$offset), [(splat s.type, (load s.lane, address))]>;
    def : Intrinsic<IntrinsicName<"str", s.name>.it, (ops s.type:$x, i64:$base, i32:$offset),
                    [(store (extractlane $x, 0), address)]>;
  }
}

foreach s = sizes in
  def : Intrinsic<"llvm.mips." # !tolower(s.prefix) # "lsa", (ops s.type:$base, s.type:$index, s.type:$count),
                  [(add $base, (shl $index, $count))]>;

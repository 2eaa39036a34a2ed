// Shifts, masks and conversions of integers: towards rotations, extensions and narrow loads.

let maxWidth = 65535 in {
  def : Rewrite<(fshl $x, $x, $n), (rotl $x, $n)>;
  def : Rewrite<(fshr $x, $x, $n), (rotr $x, $n)>;
}

let vectors = false, minWidth = 2 in {
  // The bits of the load $x from $at up.
  defvar loaded = (oneof (provided load:$x, (define $at, 0)),
                         (provided (oneuse (lshr load:$x, constant:$at)), (ult $at, (widthof $x))));

  // The middle end knows rotations, but loses one whose left shift it has merged into a product.
  def : Rewrite<(anyorder (or (shl $x, constant:$up), (lshr $x, constant:$down))), (rotr $x, $down),
                [(eq (add $up, $down), (widthof $x)), (sgt $up, 0), (sgt $down, 0), (hasrule rotr, $x)]>;

  //===--- Masks ---===//

  defvar lowBits = [(ispowerof2 (add $mask, 1)), (define $bits, (cttz (add $mask, 1))), (uge $bits, 8),
                    (ispowerof2 $bits), (define $part, (withwidth $mask, $bits))];
  def : Rewrite<(and loaded, constant:$mask), (zext (reloaded $part, $x, $at)), lowBits>;
  def : Rewrite<(and $x, constant:$mask), (zext (trunc $part, $x)), lowBits # [(islegal $part)]>;

  // A mask whose top bit is bit 31 does not fit a sign-extended 32-bit immediate, so it is applied at 32 bits.
  def : Rewrite<(and i64:$x, constant:$mask), (zext (and (trunc i32, $x), $mask)),
                [(eq (lshr $mask, 31), 1), (islegal i32)]>;

  // Masking at the full width makes the extension free, or part of a load.
  defvar narrowMask = [(sge $mask, 0), (ult (widthof $x), 32), (islegal i32)];
  let minWidth = 32 in {
    def : Rewrite<(zext (oneuse (and (oneuse load:$x), constant:$mask))), (zext (and (zext i32, $x), $mask)),
                  narrowMask>;
    def : Rewrite<(zext (oneuse (and $x, constant:$mask))), (zext (and (anyext i32, $x), $mask)), narrowMask>;
  }

  //===--- Shifts ---===//

  // Puts the mask of a count next to its shift, where the target's rules can see it.
  foreach shift = [shl, lshr, ashr] in
    def : Rewrite<(shift $x, (zext (and $n, $mask))), (shift $x, (and (anyext $n), $mask)),
                  [(define $mask, (sub (widthof $x), 1))]>;

  foreach shift = [lshr, ashr] in {
    defvar extend = !if(!eq(shift, lshr), zext, sext);
    def : Rewrite<(shift load:$x, constant:$n), (extend (reloaded (withwidth $x, (sub (widthof $x), $n)), $x, $n))>;

    // A shift up and down again extends the low $part, and shifts that by the difference.
    defvar pair = [(define $bits, (sub (widthof $up), $up)), (sgt $up, 0), (sge $bits, 8), (ispowerof2 $bits),
                   (ult $down, (widthof $up)), (define $part, (withwidth $up, $bits))];
    defvar moved = (shift (shl (extend $low), (usubsat $up, $down)), (usubsat $down, $up));
    def : Rewrite<(shift (oneuse (shl loaded, constant:$up)), constant:$down), moved,
                  pair # [(define $low, (reloaded $part, $x, $at))]>;
    def : Rewrite<(shift (oneuse (shl $x, constant:$up)), constant:$down), moved,
                  pair # [(islegal $part), (define $low, (trunc $part, $x))]>;
    // This is how the middle end spells a narrow sum that is about to be extended.
    def : Rewrite<(shift (oneuse (add (shl $x, constant:$up), constant:$c)), constant:$down), moved,
                  pair # [(uge (cttz $c), $up), (islegal $part),
                          (define $low, (trunc $part, (add $x, (ashr $c, $up))))]>;
  }

  // A field that is shifted down, masked and shifted up again takes one shift and one mask. $mask has its bits.
  defvar lowered = (oneuse (lshr $x, constant:$down));
  defvar cut = (oneuse (trunc:$cut lowered));
  defvar masked = (oneof (provided (oneuse (and lowered, constant:$c)), (define $mask, (bitsof $c))),
                        (provided (oneuse (and cut, constant:$c)), (define $mask, (bitsof $c))),
                        (provided cut, (define $mask, (lowmask (widthof $cut)))));
  def : Rewrite<(shl:$whole (oneof masked, (oneuse (zext masked))), constant:$up),
                (zext (and (lshr $x, (sub $down, $up)), (shl $mask, $up))),
                [(unless (isscale (shl 1, $up))), (uge (widthof $x), 32), (ule (widthof $x), 64),
                 (ule $up, $down), (ult $down, (widthof $x)), (ule $up, 31), (fitsunsigned $mask, (sub 31, $up))]>;

  //===--- Conversions ---===//

  def : Rewrite<(trunc loaded), (reloaded $x, $at)>;

  // In a replacement, an extension to a narrower type truncates.
  def : Rewrite<(trunc (trunc $x)), (trunc $x)>;
  foreach outer = [trunc, zext, sext] in
    def : Rewrite<(outer (zext $x)), (zext $x)>;
  foreach outer = [trunc, sext] in
    def : Rewrite<(outer (sext $x)), (sext $x)>;

  //===--- Tests of bits ---===//

  // A mask that touches one byte needs only that byte.
  let minWidth = 9 in
    foreach compare = [eq, ne] in {
      def : Rewrite<(compare (oneuse (and loaded, constant:$mask)), 0),
                    (compare (and (reloaded i8, $x, (add $at, $first)), (lshr (bitsof $mask), $first)), 0),
                    [(define $first, (and (cttz $mask), -8)), (ule (lshr (bitsof $mask), $first), 0xff), (islegal i8)]>;
      // A single bit at a variable position has instructions of its own.
      def : Rewrite<(compare (oneuse (and $x, constant:$mask)), 0), (compare (and (trunc i8, $x), $mask), 0),
                    [(fitsunsigned $mask, 8), (unless (and (madeby lshr, $x), (eq $mask, 1))), (islegal i8)]>;
    }
}

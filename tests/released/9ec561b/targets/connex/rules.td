// What takes the vector unit several instructions.

def : Rule<(mul Lanes:$a, Lanes:$b), [(MULT $a, $b), (MULTLO)]>;
def : Rule<(smulhigh Lanes:$a, Lanes:$b), [(MULT $a, $b), (MULTHI)]>;
def : Expansion<(umulhigh Lanes:$a, Lanes:$b),
                [(add (smulhigh $a, $b), (add (and (ashr $a, 15), $b), (and (ashr $b, 15), $a)))]>;

// The upper halves of wider lanes.
def : Rule<(sub (add Lanes:$c, Lanes:$d), (uaddo Lanes:$a, Lanes:$b)), [(VADD $a, $b), (ADDC $c, $d)]>;
def : Rule<(add (sub Lanes:$c, Lanes:$d), (ult Lanes:$a, Lanes:$b)), [(VSUB $a, $b), (SUBC $c, $d)]>;
def : Rule<(sub Lanes:$c, (uaddo Lanes:$a, Lanes:$b)), [(VADD $a, $b), (ADDC $c, 0)]>;
def : Rule<(uaddo Lanes:$a, Lanes:$b), [(VADD $a, $b), (SUBC 0, 0)]>;

//===--- Comparisons and where blocks ---===//

class Block<dag compare, Instruction where, dag inside> {
  list<dag> steps = [compare, (where), (define $result, inside), (ENDWHERE), (or $result, 0)];
}

// `compare` gives 1 and sets the flag of `where` if `holds`, and else `fails` does.
multiclass Comparison<Operation holds, Operation fails, dag compare, Instruction where> {
  def : Rule<(holds Lanes:$a, Lanes:$b), [(VSUB 0, compare)]>;
  def : Rule<(fails Lanes:$a, Lanes:$b), [(VADD compare, -1)]>;
  def : Rule<(select (holds Lanes:$a, Lanes:$b), Lanes:$x, Lanes:$y), Block<compare, where, (COPY_WHERE $y, $x)>.steps>;
  def : Rule<(select (fails Lanes:$a, Lanes:$b), Lanes:$x, Lanes:$y), Block<compare, where, (COPY_WHERE $x, $y)>.steps>;
}
defm : Comparison<eq, ne, (EQ $a, $b), WHEREEQ>;
defm : Comparison<slt, sge, (LT $a, $b), WHERELT>;
defm : Comparison<sgt, sle, (LT $b, $a), WHERELT>;
defm : Comparison<ult, uge, (ULT $a, $b), WHERELT>;
defm : Comparison<ugt, ule, (ULT $b, $a), WHERELT>;

def : Rule<(select Lanes:$mask, Lanes:$x, Lanes:$y), Block<(EQ $mask, -1), WHEREEQ, (COPY_WHERE $y, $x)>.steps>;
def : Rule<(abs Lanes:$x), Block<(LT $x, 0), WHERELT, (SUB_WHERE $x, 0, $x)>.steps>;
def : Rule<(bankload Lanes:$old, Lanes:$mask, Lanes:$rows),
           Block<(EQ $mask, -1), WHEREEQ, (READ_WHERE $old, $rows)>.steps>;
def : Rule<(bankstore Lanes:$value, Lanes:$mask, Lanes:$rows),
           [(EQ $mask, -1), (WHEREEQ), (WRITE_WHERE $value, $rows), (ENDWHERE)]>;

//===--- Lanes ---===//

// A known distance is covered the shorter way round.
def : Rule<(rotatelanes Lanes:$x, Immediate<i16, !sub(!logtwo(lanes), 1), false>:$n),
           [(CELLSHL $x, (splat Lanes, $n)), (LDSH)]>;
def : Rule<(rotatelanes Lanes:$x, Immediate<i16, !logtwo(lanes), false>:$n),
           [(CELLSHR $x, (splat Lanes, (sub lanes, $n))), (LDSH)]>;
def : Rule<(rotatelanes Lanes:$x, i16:$n), [(CELLSHL $x, (splat Lanes, (and $n, !sub(lanes, 1)))), (LDSH)]>;

foreach number = [i32, i64] in {
  defvar isChosen = (eq laneNumbers, (splat Lanes, (trunc i16, $n)));
  def : Expansion<(extractlane Lanes:$x, number:$n), [(reduce i16, (and $x, isChosen))]>;
  def : Expansion<(insertlane Lanes:$x, i16:$element, number:$n), [(select isChosen, (splat Lanes, $element), $x)]>;
}

// How the instructions are run for their tests.

def : TestBed<["cc"]> {
  let stateWords = [
    // popfq; and pushfq, popq (%rsp)
    StateWord<[CF, PF, ZF, SF, OF], [0, 2, 6, 7, 11], [0x9d], [0x9c, 0x8f, 0x04, 0x24]>,
    // fldcw (%rsp); and fnstcw (%rsp). The values have each mode of rounding.
    StateWord<[X87Control], [0], [0xd9, 0x2c, 0x24], [0xd9, 0x3c, 0x24], [0x37f, 0x77f, 0xb7f, 0xf7f]>
  ];
  let commonFeatures = level3;
}

// How the instructions are run for their tests.

def : TestBed<["cc"]> {
  let stateWords = [
    // popfq; and pushfq, popq (%rsp)
    StateWord<[CF, PF, ZF, SF, OF], [0, 2, 6, 7, 11], [0x9d], [0x9c, 0x8f, 0x04, 0x24]>,
    // fldcw (%rsp); and fnstcw (%rsp). The values have each mode of rounding.
    StateWord<[X87Control], [0], [0xd9, 0x2c, 0x24], [0xd9, 0x3c, 0x24], [0x37f, 0x77f, 0xb7f, 0xf7f]>,
    // fnclex; and fnstsw (%rsp)
    StateWord<[X87Status], [0], [0xdb, 0xe2], [0xdd, 0x3c, 0x24]>,
    // The next word clears the flags; and stmxcsr (%rsp)
    StateWord<[SseStatus], [0], [], [0x0f, 0xae, 0x1c, 0x24]>,
    // ldmxcsr (%rsp); and stmxcsr (%rsp), andb $0xc0, (%rsp)
    StateWord<[SseControl], [0], [0x0f, 0xae, 0x14, 0x24], [0x0f, 0xae, 0x1c, 0x24, 0x80, 0x24, 0x24, 0xc0],
              [0x1f80, 0x3f80, 0x5f80, 0x7f80]>
  ];
  let commonFeatures = level3;
}

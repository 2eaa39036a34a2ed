// How `pleat-target test` runs the instructions.

def : TestBed<["cc"]> {
  let stateWords = [
    StateWordInAssembly<[CF, PF, ZF, SF, OF], [0, 2, 6, 7, 11], ["popfq"], ["pushfq", "popq (%rsp)"]>,
    // The values of the two control words have each rounding mode.
    StateWordInAssembly<[X87Control], [0], ["fldcw (%rsp)"], ["fnstcw (%rsp)"], [0x37f, 0x77f, 0xb7f, 0xf7f]>,
    StateWordInAssembly<[X87Status], [0], ["fnclex"], ["fnstsw (%rsp)"]>,
    // Both of these are parts of MXCSR, so loading the second clears the first.
    StateWordInAssembly<[SseStatus], [0], [], ["stmxcsr (%rsp)"]>,
    StateWordInAssembly<[SseControl], [0], ["ldmxcsr (%rsp)"], ["stmxcsr (%rsp)", "andb $0xc0, (%rsp)"],
                        [0x1f80, 0x3f80, 0x5f80, 0x7f80]>
  ];
  let commonFeatures = level3;
}

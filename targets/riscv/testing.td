// How `pleat-target test` runs the instructions.

#ifdef RISCV_32
// Debian has no C library for RV32, so the driver calls the kernel itself.
def : TestBed<["clang-22", "--target=riscv32-linux-gnu", "-march=rv32imac", "-ffreestanding", "-nostdlib", "-static",
               "-fuse-ld=lld", "-DSYSTEM_CALL=\"ecall; ret\""]> {
  let emulator = ["qemu-riscv32"];
  let commonFeatures = [M, A, C, Zba, Zbb, Zbs];
}
#else
class ThroughScratch<State state, string name, list<int> someValues>
    : StateWordInAssembly<[state], [0], ["ld t1, 0(sp)", "fs" # name # " t1"], ["fr" # name # " t1", "sd t1, 0(sp)"], someValues>;
def : TestBed<["clang-22", "--target=riscv64-linux-gnu", "-static", "-fuse-ld=lld"]> {
  let emulator = ["qemu-riscv64"];
  let stateWords = [ThroughScratch<Fflags, "flags", [0, 0x1f, 5]>, ThroughScratch<Frm, "rm", [0, 1, 2, 3]>];
  let commonFeatures = [M, A, C, D, Zba, Zbb, Zbs];
  let misemulated = [CTZW]; // qemu 7.2 counts on into the upper word.
}
#endif

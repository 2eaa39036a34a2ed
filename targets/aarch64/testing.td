// How `pleat-target test` runs the instructions.

// The word goes through x16. Its address goes through x17, since sp may be used only while it is aligned.
class SystemWord<string register, list<State> held, list<int> positions, list<int> someValues = [0]>
    : StateWordInAssembly<held, positions, ["mov x17, sp", "ldr x16, [x17]", "msr " # register # ", x16"],
                          ["mov x17, sp", "mrs x16, " # register, "str x16, [x17]"], someValues>;

def : TestBed<["clang-22", "--target=aarch64-linux-gnu", "-static", "-fuse-ld=lld"]> {
  let emulator = ["qemu-aarch64"];
  let stateWords = [SystemWord<"nzcv", [NF, ZF, CF, VF], [31, 30, 29, 28]>, SystemWord<"fpsr", [FPSR], [0], [0, 0x1f, 5]>,
                    SystemWord<"fpcr", [FPCR], [0], [0, 0x400000, 0x800000, 0xc00000]>];
  let misemulated = [FCVTZS_FIXED_H]; // qemu 7.2 extends the sign of its result.
}

// How `pleat-target test` runs the instructions.

// The word goes through x16. Its address goes through x17, since sp may be used only while it is aligned.
class SystemWord<int register, list<State> held, list<int> positions, list<int> someValues = [0]>
    : StateWordInAssembly<held, positions, ["add x17, sp, #0", "ldr x16, [x17, #0]", ".long " # !or(0xd51b0010, register)],
                          ["add x17, sp, #0", ".long " # !or(0xd53b0010, register), "str x16, [x17, #0]"], someValues>;

def : TestBed<["clang-22", "--target=aarch64-linux-gnu", "-static", "-fuse-ld=lld"]> {
  let emulator = ["qemu-aarch64"];
  let stateWords = [SystemWord<0x4200, [NF, ZF, CF, VF], [31, 30, 29, 28]>, SystemWord<0x4420, [FPSR], [0], [0, 0x1f, 5]>,
                    SystemWord<0x4400, [FPCR], [0], [0, 0x400000, 0x800000, 0xc00000]>];
}

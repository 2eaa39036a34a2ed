// How `pleat-target test` runs the instructions.

// Moves a state through $1, with lw and sw around the given instructions.
class ThroughScratch<State state, list<int> writing, list<int> reading, list<int> someValues = [0]>
    : StateWord<[state], [0],
                !listflatten(!foreach(word, [0x8fa10000] # writing, !foreach(byte, [0, 8, 16, 24], !and(!srl(word, byte), 255)))),
                !listflatten(!foreach(word, reading # [0xafa10000], !foreach(byte, [0, 8, 16, 24], !and(!srl(word, byte), 255)))),
                someValues>;

def : TestBed<["clang-22", "--target=mipsisa64r6el-linux-gnuabi64", "-march=mips64r6", "-static", "-fuse-ld=lld",
               "-Wl,-z,execstack,--no-warnings"]> {
  let emulator = ["qemu-mips64el", "-cpu", "I6400"];
  let stateWords = [
    ThroughScratch<FpuStatus, [0x44c1d000], [0x4441d000]>,                // ctc1 and cfc1, with FEXR
    ThroughScratch<FpuControl, [0x44c1e000], [0x4441e000], [0, 1, 2, 3]>, // The same with FENR
    ThroughScratch<MsaStatus, [], [0x787e0859]>,                          // cfcmsa. The next word clears the flags.
    ThroughScratch<MsaControl, [0x783e0859], [0x787e0859, 0x30210f83], [0, 1, 2, 3]> // ctcmsa; and cfcmsa, andi
  ];
}

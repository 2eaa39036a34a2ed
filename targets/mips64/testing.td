// How `pleat-target test` runs the instructions.

// A state that moves between the word on the stack and its control register by way of $1.
class ThroughScratch<State state, list<string> writing, list<string> reading, list<int> someValues = [0]>
    : StateWordInAssembly<[state], [0], ["lw $1, 0($sp)"] # writing, reading # ["sw $1, 0($sp)"], someValues>;

def : TestBed<["clang-22", "--target=mipsisa64r6el-linux-gnuabi64", "-march=mips64r6", "-static", "-fuse-ld=lld",
               "-Wl,-z,execstack,--no-warnings"]> {
  let emulator = ["qemu-mips64el", "-cpu", "I6400"];
  let stateWords = [
    ThroughScratch<FpuStatus, ["ctc1 $1, $26"], ["cfc1 $1, $26"]>,                // FEXR
    ThroughScratch<FpuControl, ["ctc1 $1, $28"], ["cfc1 $1, $28"], [0, 1, 2, 3]>, // FENR
    // Both of these are parts of MSACSR, so loading the second clears the first.
    ThroughScratch<MsaStatus, [], ["cfcmsa $1, $1"]>,
    ThroughScratch<MsaControl, ["ctcmsa $1, $1"], ["cfcmsa $1, $1", "andi $1, $1, 0xf83"], [0, 1, 2, 3]>
  ];
}

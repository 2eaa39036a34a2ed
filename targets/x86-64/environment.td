// Access to the rounding modes and the exception flags.

defvar exceptionFlags = 0x3f;
let intrinsic = "llvm.x86.sse.ldmxcsr" in
def LDMXCSR : OnMemory<"ldmxcsr", Long.m, [(set SseControl, (and $at, 0xffc0)), (set SseStatus, (and $at, exceptionFlags))],
                       0xae, 2>;
let intrinsic = "llvm.x86.sse.stmxcsr" in
def STMXCSR : OnMemory<"stmxcsr", Long.m, [(set $at, (or SseControl, (and SseStatus, exceptionFlags)))], 0xae, 3>;

// LLVM and x86 number the rounding modes differently. The constants 0x2d and 0x63 are tables of two-bit entries that
// translate between the two.
def : Intrinsic<"llvm.get.rounding", (ops),
                [(STMXCSR (scratch 0)), (and (lshr (i32 0x2d), (and (lshr (MOV32load (scratch 0)), 12), 6)), 3)]>;
def : Intrinsic<"llvm.set.rounding", (ops i32:$mode),
                [(define $code, (and (lshr (i32 0x63), (shl (and $mode, 3), 1)), 3)),
                 (FNSTCW (scratch 0)),
                 (MOV16 (scratch 0), (or (and (MOV16load (scratch 0)), 0xf3ff), (trunc i16, (shl $code, 10)))),
                 (FLDCW (scratch 0)),
                 (STMXCSR (scratch 4)),
                 (MOV32 (scratch 4), (or (and (MOV32load (scratch 4)), 0x9fff), (shl $code, 13))),
                 (LDMXCSR (scratch 4))]>;

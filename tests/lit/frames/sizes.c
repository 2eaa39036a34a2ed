// Frames of every size and shape, on machines whose offsets are short. Each function fills its objects, lets a callee
// overwrite what it may, and checks them. The exit status is the number of the first check that fails.
// DEFINE: %{compile} = clang -O2 -ffreestanding -fno-pic -emit-llvm -c %s -o %t.bc
// DEFINE: %{run} = clang --target=riscv64-linux-gnu -static -fuse-ld=lld %t.o -o %t && qemu-riscv64 %t
// RUN: for flags in -fomit-frame-pointer "-fno-omit-frame-pointer -DCHAINED" -fstack-clash-protection \
// RUN:     "-march=rv64g -fstack-protector-all"; do \
// RUN:   %{compile} --target=riscv64-linux-gnu -DUNWINDS -fasynchronous-unwind-tables $flags && \
// RUN:   for options in -O2 "-O2 --verify-each --stress-allocator" "-O0 --verify-each"; do \
// RUN:     pleat $options -filetype=obj %t.bc -o %t.o && %{run} || exit 1; \
// RUN:   done || exit 1; \
// RUN: done

// The same where immediates have no sign, and few instructions take sp.
// DEFINE: %{modes} = --target-file %root/tests/targets/modes/modes.td -mtriple=modes --verify-each %t.bc
// RUN: for flags in -fomit-frame-pointer "-fno-omit-frame-pointer -DCHAINED"; do \
// RUN:   %{compile} --target=riscv64 -march=rv64im -mabi=lp64 $flags && \
// RUN:   pleat-sim %{modes} && pleat-sim -O0 %{modes} && \
// RUN:   pleat %{modes} -o - | llvm-mc -triple=aarch64 -filetype=obj -o /dev/null || exit 1; \
// RUN: done

#define OPAQUE __attribute__((noinline))
typedef unsigned long Word;

static volatile Word one = 1;
static int depth;

#ifdef UNWINDS
int _Unwind_Backtrace(int (*)(void *, void *), void *);
Word _Unwind_GetRegionStart(void *);
int main(void);
static int countUpToMain(void *context, void *count) {
  ++*(int *)count;
  return _Unwind_GetRegionStart(context) == (Word)main;
}
#endif

OPAQUE static Word touch(volatile void *object) {
  volatile Word junk[24];
  for (int index = 0; index < 24; ++index)
    junk[index] = ~(Word)object;
#ifdef UNWINDS
  _Unwind_Backtrace(countUpToMain, &depth);
#else
  depth += 3;
#endif
  return one;
}

// More values live across the call than there are registers.
#define EACH(DO) DO(a) DO(b) DO(c) DO(d) DO(e) DO(f) DO(g) DO(h) DO(i) DO(j) DO(k) DO(l) DO(m) DO(n) DO(o)
#define LOAD(name) Word name = one + ++count;
#define ADD(name) +name
#define FRAME(name, declaration, size, alignment)                                                            \
  OPAQUE static int name(Word p0, Word p1, Word p2, Word p3, Word p4, Word p5, Word p6, Word p7, Word p8) {  \
    volatile char first[size] __attribute__((aligned(alignment)));                                           \
    volatile short second[(size) / 3 + 1];                                                                   \
    declaration;                                                                                             \
    Word count = 0;                                                                                          \
    EACH(LOAD)                                                                                               \
    first[0] = 1, first[(size) / 2] = 2, first[(size) - 1] = 3, second[(size) / 3] = 4, third[6] = 5;        \
    depth = 0;                                                                                               \
    count = touch(first) + touch(&second[(size) / 3]) + touch(third);                                        \
    Word address = (Word)first * one;                                                                        \
    return count EACH(ADD) != 3 + 135 || first[0] != 1 || first[(size) / 2] != 2 ||                          \
           first[(size) - 1] != 3 || second[(size) / 3] != 4 || third[6] != 5 || address % alignment != 0 || \
           depth != 9 || p0 + p1 + p2 + p3 + p4 + p5 + p6 + p7 + p8 != 9;                                    \
  }
#define LEAF(size)                                                                                           \
  OPAQUE static int leaf##size(void) {                                                                       \
    volatile char bytes[size];                                                                               \
    bytes[0] = 1, bytes[size - 1] = 2, bytes[one + size / 2] = 3;                                            \
    return bytes[0] + bytes[size - 1] + bytes[size / 2 + 1] != 6;                                            \
  }
#define FRAMES(size)                                                                                         \
  FRAME(plain##size, volatile Word third[7], size, 1)                                                        \
  FRAME(aligned##size, volatile Word third[7], size, 64)                                                     \
  FRAME(varying##size, volatile Word third[6 + one], size, 1)                                                \
  FRAME(both##size, volatile Word third[6 + one], size, 8192)                                                \
  LEAF(size)
#define SIZES(DO)                                                                                            \
  DO(7) DO(190) DO(400) DO(1100) DO(1150) DO(1400) DO(2047) DO(2300) DO(2500) DO(4096) DO(33000) DO(300001)
SIZES(FRAMES)

OPAQUE static int isChained(void *frame, void *returnAddress) {
#ifdef CHAINED
  return __builtin_frame_address(1) == frame && __builtin_return_address(1) == returnAddress;
#else
  return __builtin_frame_address(0) < frame && __builtin_return_address(0) != returnAddress;
#endif
}
OPAQUE static int chain(void) {
  volatile char room[5000];
  room[4999] = isChained(__builtin_frame_address(0), __builtin_return_address(0));
  return !room[4999];
}

int main(void) {
  int number = 0;
#define CHECK(call)                                                                                          \
  if (++number, call)                                                                                        \
    return number;
#define CALL(name) CHECK(name(one, one, one, one, one, one, one, one, one))
#define CHECKS(size)                                                                                         \
  CALL(plain##size) CALL(aligned##size) CALL(varying##size) CALL(both##size) CHECK(leaf##size())
  SIZES(CHECKS)
  CHECK(chain())
  return 0;
}

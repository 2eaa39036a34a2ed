// The linker shortens calls and addresses, and every distance across them stays right: in branches, jump tables,
// alignment, unwind tables, exception tables and debug information.
// DEFINE: %{clang} = clang++ --target=riscv64-linux-gnu
// DEFINE: %{run} = qemu-riscv64 -L /usr/riscv64-linux-gnu -E LD_LIBRARY_PATH=. program
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %{clang} -O2 -g -fPIC -falign-loops=16 -emit-llvm -c %s -o code.bc && %{clang} -O2 -DMAIN -c %s -o main.o
// RUN: pleat --verify-each -relocation-model=pic -filetype=obj code.bc -o plain.o
// RUN: pleat -O0 -relocation-model=pic -filetype=obj -function-sections code.bc -o sections.o
// RUN: pleat -relocation-model=pic -filetype=obj -mattr=-c,-zca code.bc -o wide.o
// RUN: pleat -relocation-model=pic code.bc && %{clang} -c code.s -o text.o
// RUN: for linker in lld bfd; do for object in plain.o sections.o wide.o text.o; do \
// RUN:   llvm-dwarfdump --verify --quiet $object && \
// RUN:   %{clang} -fuse-ld=$linker -shared $object -o libcode.so && %{clang} main.o -L. -lcode -o program && %{run} && \
// RUN:   %{clang} -fuse-ld=$linker -static -Wl,--gc-sections main.o $object -o program && %{run} > places && \
// RUN:   llvm-dwarfdump --verify --quiet --debug-info --debug-line program && llvm-symbolizer -e program < places | FileCheck %s && \
// RUN:   llvm-objdump -d --disassemble-symbols=chain program | FileCheck %s --check-prefix=SHORT || exit 1; \
// RUN: done; done

// A partial link puts the code behind other code that shrinks, and drops a copy of the inline function.
// RUN: %{clang} -O2 -g -DMAIN -emit-llvm -c %s -o main.bc && pleat -relocation-model=pic -filetype=obj main.bc -o own.o
// RUN: for linker in ld.lld riscv64-linux-gnu-ld; do \
// RUN:   $linker -r own.o plain.o -o both.o && %{clang} -fuse-ld=lld -static both.o -o program && %{run} > places && \
// RUN:   llvm-symbolizer -e program < places | FileCheck %s || exit 1; \
// RUN: done
// RUN: %{clang} -fuse-ld=lld own.o plain.o -o program && llvm-dwarfdump --verify --quiet program

// Without the feature there are no marks, and branches need no relocations.
// RUN: llvm-readelf -r plain.o | grep R_RISCV_ALIGN
// RUN: pleat -relocation-model=pic -filetype=obj -mattr=-relax code.bc -o fixed.o
// RUN: llvm-readelf -r fixed.o | not grep -E 'RELAX|ALIGN|BRANCH|_ADD|_SUB'

struct Failure {
  int code;
};
extern "C" {
void note(int);
void where();
void chain(int);
int guarded(int);
void aligned();
extern long notes;
}

inline void add(long n) { notes += n; }
inline void both(int n) { note(n), add(n), note(n); }
inline void shared(int n) { both(n), note(0); }
[[gnu::used]] static void (*const pointer)(int) = shared;

#ifndef MAIN
static int calls;
[[gnu::noinline]] static void step(int n) {
  ++calls;
  if (n == 13)
    throw Failure{calls};
  note(n);
}

[[gnu::always_inline]] static inline void inlined() {
  step(1);
  where();
  // CHECK:      inlined
  // CHECK-NEXT: relaxation.cpp:[[@LINE-2]]:
  step(2);
}

// SHORT: <chain>:
// SHORT-NOT: jalr
// SHORT: jal {{.*}}step
// SHORT-NOT: jalr
void chain(int n) {
  for (int turn = 0; turn < n; ++turn)
    switch (turn) {
    case 0:
      step(4);
      step(5);
      break;
    case 1: inlined(); break;
    // CHECK-NEXT: chain
    // CHECK-NEXT: relaxation.cpp:[[@LINE-2]]:
    case 2: step(n); [[fallthrough]];
    case 3: step(6); break;
    case 4:
      step(7);
      step(turn);
      break;
    default: step(13);
    }
}

struct Guard {
  int n;
  ~Guard() { note(n); }
};

[[gnu::aligned(64)]] void aligned() { step(3); }

int guarded(int n) {
  if (n < 0)
    return -1;
  Guard outer{9};
  try {
    step(3);
    Guard inner{8};
    chain(n);
  } catch (Failure &failure) {
    where();
    // CHECK:      guarded
    // CHECK-NEXT: relaxation.cpp:[[@LINE-2]]:
    return failure.code;
  }
  return 0;
}
#else
#include <cassert>
#include <cstdio>
long notes;
void note(int n) { notes = notes * 10 + n; }
void where() { printf("%p\n", static_cast<char *>(__builtin_return_address(0)) - 1); }
int main() {
  assert(guarded(6) == 11 && notes == 345126667489);
  assert(guarded(-1) == -1 && reinterpret_cast<long>(aligned) % 64 == 0);
  try {
    chain(7);
  } catch (Failure &failure) {
    return failure.code != 21;
  }
  return 1;
}
#endif

// A function with `stackrealign` may be entered with a misaligned stack, and hands on an aligned one.
// RUN: clang -O2 -c -emit-llvm %s -o %t.bc
// RUN: pleat -O2 -relocation-model=pic -filetype=obj --verify-each %t.bc -o %t.o && clang %t.o -o %t && %t
// RUN: pleat -O0 -relocation-model=pic -filetype=obj --verify-each %t.bc -o %t.o && clang %t.o -o %t && %t
#include <stdint.h>

#define REALIGNS __attribute__((force_align_arg_pointer, noinline))
typedef int Lanes __attribute__((vector_size(16)));

static volatile int length = 3;

__attribute__((noinline)) static int misalignmentOf(const volatile void *pointer) {
  const volatile uintptr_t address = (uintptr_t)pointer;
  return (int)(address % 16);
}

__attribute__((noinline)) static int plain(void) { return misalignmentOf(__builtin_frame_address(0)); }

REALIGNS static int leaf(void) {
  volatile Lanes lanes = {1, 2, 3, 0};
  return lanes[length];
}

REALIGNS static int endsWithCall(void) { return plain(); }

REALIGNS static int dynamic(void) {
  volatile Lanes fixed = {0}, varying[length];
  varying[0] = fixed;
  return misalignmentOf(&fixed) + misalignmentOf(varying) + plain();
}

/// Calls with the stack 8 bytes off.
int callMisaligned(int (*function)(void));
__asm__(".text\ncallMisaligned:\n  call *%rdi\n  ret\n");

int main(void) {
  if (callMisaligned(plain) != 8)
    return 1;
  return callMisaligned(leaf) + callMisaligned(endsWithCall) + callMisaligned(dynamic);
}

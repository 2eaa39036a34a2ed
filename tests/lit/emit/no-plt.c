// With -fno-plt no call goes through the PLT: not a tail call, nor one that the back end makes up, nor
// __tls_get_addr. Both linkers take the code for a library, and relax it for an executable.
// RUN: rm -rf %t && mkdir %t && cd %t && clang -x c -c /dev/null -o empty.o
// RUN: for way in -O0 -O2 "-O2 -save-temps" "-O2 -fno-integrated-as"; do \
// RUN:   pleat-cc $way -fPIC -fno-plt -fstack-protector-all -c %s -o in.o && \
// RUN:   llvm-readelf -r in.o | FileCheck %s --check-prefix=USES && \
// RUN:   llvm-readelf -r in.o | not grep PLT32 || exit 1; \
// RUN:   for linker in bfd lld; do \
// RUN:     clang -fuse-ld=$linker -shared in.o -lm -o in.so && llvm-readelf -r in.so > relocations && \
// RUN:     not grep -E 'JUMP_SLOT.* (puts|mem|fmod|__tls|__div|__stack)' relocations && \
// RUN:     clang -fuse-ld=$linker empty.o ./in.so -o shared && ./shared | FileCheck %s && \
// RUN:     clang -fuse-ld=$linker in.o -lm -o relaxed && ./relaxed | FileCheck %s || exit 1; \
// RUN:   done; \
// RUN: done
// USES-DAG: GOTPCREL{{.*}} puts
// USES-DAG: GOTPCREL{{.*}} memcpy
// USES-DAG: GOTPCREL{{.*}} fmod
// USES-DAG: GOTPCREL{{.*}} __divti3
// USES-DAG: GOTPCREL{{.*}} __stack_chk_fail
// USES-DAG: GOTPCREL{{.*}} __tls_get_addr

// CHECK:      copied
// CHECK-NEXT: 1.5 1024 12 23

#include <stdio.h>

_Thread_local int exported = 11;
static _Thread_local volatile int first = 20, second = 3;
static volatile long length = 7;
static volatile double dividend = 7.5;
static volatile __int128 wide = (__int128)7 << 70;

__attribute__((noinline)) static int say(const char *text) { return puts(text); }

int main(void) {
  char text[16];
  __builtin_memcpy(text, "copied", length);
  say(text);
  printf("%g %ld %d %d\n", __builtin_fmod(dividend, 2), (long)(wide / length >> 60), ++exported,
         first + second);
}

// Objects and assembly link and run alike, with both linkers, as executables and as shared libraries.
// DEFINE: %{cc} = clang --target=x86_64-linux-gnu
// DEFINE: %{flags} =
// DEFINE: %{model} =
// DEFINE: %{link} =
// DEFINE: %{run} =
// DEFINE: %{try} = %{cc} -Wl,--fatal-warnings,--gc-sections %{link} && %{run} | FileCheck %s
// DEFINE: %{check} = %{cc} -O2 %{flags} -c -emit-llvm %s -o in.bc && \
// DEFINE:   pleat %{model} -filetype=obj in.bc -o direct.o && pleat %{model} in.bc -o out.s && \
// DEFINE:   as --fatal-warnings out.s -o as.o && llvm-mc -triple=x86_64 -filetype=obj out.s -o mc.o && \
// DEFINE:   for object in direct.o as.o mc.o; do for linker in bfd lld; do %{try} || exit 1; done; done
// RUN: rm -rf %t && mkdir %t && cd %t

// REDEFINE: %{run} = ./program
// REDEFINE: %{flags} = -fno-pic
// REDEFINE: %{model} = -relocation-model=static
// REDEFINE: %{link} = -fuse-ld=$linker -no-pie $object -o program
// RUN: %{check}

// REDEFINE: %{flags} = -fPIE
// REDEFINE: %{model} = -relocation-model=pic -function-sections -data-sections
// REDEFINE: %{link} = -fuse-ld=$linker -pie $object -o program
// RUN: %{check}

// REDEFINE: %{run} = %{cc} -x c /dev/null -x none ./library.so -o program && ./program
// REDEFINE: %{flags} = -fPIC
// REDEFINE: %{model} = -relocation-model=pic
// REDEFINE: %{link} = -fuse-ld=$linker -shared $object -o library.so
// RUN: %{check}
// REDEFINE: %{flags} = -fPIC -fno-semantic-interposition
// RUN: %{check}

#include <execinfo.h>
#include <stdio.h>

#define APART __attribute__((noinline))

// CHECK: early
// CHECK-NEXT: late
__attribute__((constructor)) static void late(void) { puts("late"); }
__attribute__((constructor(200))) static void early(void) { puts("early"); }
__attribute__((destructor)) static void last(void) { puts("last"); }

int counts[4] = {1, 2, 3, 4};
extern int sameCounts[4] __attribute__((alias("counts")));
static volatile int zero;
const char *words[] = {"unmerged", "merged", &"the tail"[4]};

__attribute__((used, retain, section("listed"))) static const int entry = 42;
extern const int __start_listed[];
extern void absent(void) __attribute__((weak));

static int seven(void) { return 7; }
static void *resolve(void) { return seven; }
int chosen(void) __attribute__((ifunc("resolve")));

APART double scale(double x) { return x * 1.5 + 0.25; }
APART double shift(double x) { return x + 1.5; }

APART int dispatch(int key) {
  switch (key) {
  case 0: return puts("none");
  case 1: return ++counts[1];
  case 2: return counts[2] *= 5;
  case 3: return printf("three %d\n", counts[3]);
  case 4: return counts[0] - zero;
  default: return -1;
  }
}

APART int hop(int key) {
  static void *const places[] = {&&even, &&odd};
  goto *places[key & 1];
even:
  return counts[0];
odd:
  return zero + 9;
}

APART int depth(int levels) {
  void *frames[64];
  const int found = levels == 0 ? backtrace(frames, 64) : depth(levels - 1);
  return found ^ zero;
}

int main(void) {
  // CHECK-NEXT: unmerged merged tail
  printf("%s %s %s\n", words[zero], words[zero + 1], words[zero + 2]);
  // CHECK-NEXT: 3.25 1.5
  printf("%g %g\n", scale(zero + 2), shift(zero));
  // CHECK-NEXT: three 4
  dispatch(zero + 3);
  // CHECK-NEXT: 15 15 1 9
  const int product = dispatch(zero + 2);
  printf("%d %d %d %d\n", product, sameCounts[zero + 2], hop(zero), hop(zero + 1));
  // CHECK-NEXT: 42 7 0
  printf("%d %d %d\n", __start_listed[0], chosen(), absent != 0);
  // CHECK-NEXT: 5 more frames
  printf("%d more frames\n", depth(zero + 5) - depth(zero));
  // CHECK-NEXT: last
}

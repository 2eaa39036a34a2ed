// The first save of a prologue moves the stack pointer, and the unwind tables and the frame records hold for each kind of frame.
// DEFINE: %{flags} =
// DEFINE: %{clang} = clang --target=aarch64-linux-gnu -O2 -fstack-protector %{flags}
// DEFINE: %{check} = %{clang} -c -emit-llvm %s -o %t.bc && pleat --verify-each -filetype=obj %t.bc -o %t.o && \
// DEFINE:   %{clang} -static -fuse-ld=lld %t.o -o %t && qemu-aarch64 %t
// RUN: %{check}
// RUN: pleat %t.bc -o - | FileCheck %s
// REDEFINE: %{flags} = -fomit-frame-pointer -DNO_RECORDS
// RUN: %{check}
// RUN: pleat %t.bc -o - | FileCheck %s --check-prefix OMITTED
#include <assert.h>
#include <unwind.h>

#define APART __attribute__((noinline, disable_tail_calls))

static volatile long sink;
static void *returns[16];
static int depth;
#define ENTER() (returns[depth++] = __builtin_return_address(0))

static _Unwind_Reason_Code visit(struct _Unwind_Context *context, void *left) {
  if (*(int *)left > 0 && (void *)_Unwind_GetIP(context) == returns[*(int *)left - 1])
    --*(int *)left;
  return _URC_NO_REASON;
}

APART long walk(void *escaped) {
  int left = depth;
  sink = (long)escaped;
  _Unwind_Backtrace(visit, &left);
  assert(left == 0 && (long)__builtin_dwarf_cfa() % 16 == 0);
#ifndef NO_RECORDS
  left = depth;
  for (void **record = *(void ***)__builtin_frame_address(0); left > 0; record = record[0])
    assert(record[1] == returns[--left]);
#endif
  return 1;
}

// CHECK-LABEL:   small:
// CHECK:         stp x29, x30, [sp, #-[[#SIZE:]]]!
// CHECK-NEXT:    .cfi_def_cfa_offset [[#SIZE]]
// CHECK-NEXT:    .cfi_offset 29, -[[#SIZE]]
// CHECK-NEXT:    .cfi_offset 30, -[[#SIZE - 8]]
// CHECK-NEXT:    {{add x29, sp, #0|mov x29, sp}}
// CHECK-NEXT:    .cfi_def_cfa 29, [[#SIZE]]
// CHECK-NEXT:    stp x19, x20, [sp, #16]
// CHECK:         stp d8, d9, [sp
// CHECK-NOT:     sub sp
// CHECK:         ldp x29, x30, [sp], #[[#SIZE]]
// CHECK:         .cfi_def_cfa 31,
// CHECK:         .cfi_def_cfa_offset 0
// CHECK-NEXT:    ret
// OMITTED-LABEL: small:
// OMITTED:       stp x30, x19, [sp, #-[[#SIZE:]]]!
// OMITTED:       ldp x30, x19, [sp], #[[#SIZE]]
APART long small(long a, long b, double x, double y) {
  long objects[3];
  ENTER();
  const long result = walk(objects);
  return (result ^ a) * b + (long)((x + result) * y);
}

// The guard must lie between the buffer and the return address.
// CHECK-LABEL: guarded:
// CHECK:       stp x29, x30, [sp, #-{{16|32}}]!
// CHECK:       sub sp, sp, #{{48|64}}
APART long guarded(long a) {
  char buffer[40];
  ENTER();
  sink = (long)buffer;
  return small(a, 3, 1.5, 4) + a;
}

// A signal may come between the two steps of the stack pointer.
// OMITTED-LABEL: large:
// OMITTED:       sub sp, sp, #17, lsl #12
// OMITTED-NEXT:  .cfi_def_cfa_offset [[#HIGH:]]
// OMITTED-NEXT:  sub sp, sp, #[[#LOW:]]
// OMITTED-NEXT:  .cfi_def_cfa_offset [[#HIGH + LOW]]
// OMITTED:       add sp, sp, #17, lsl #12
// OMITTED-NEXT:  .cfi_def_cfa_offset [[#HIGH + LOW - 69632]]
APART long large(long a, long b, long c, long d, long e, long f, long g, long h, long i, long j) {
  long objects[9000];
  ENTER();
  sink = (long)objects;
  return guarded(a + b + c + d + e + f + g + h) * i + j;
}

// CHECK-LABEL: passing:
// CHECK:       stp x{{[0-9]+}}, x{{[0-9]+}}, [sp
// CHECK:       bl large
APART long passing(long a) {
  ENTER();
  return large(a, a, a, a, a, a, a, a, a + 1, a + 2) + a;
}

APART long dynamic(long count) {
  _Alignas(64) long aligned[2];
  long objects[count];
  ENTER();
  sink = (long)aligned ^ (long)objects;
  return passing(count) + count;
}

// The path without a call has no prologue.
// CHECK-LABEL: wrapped:
// CHECK-NOT:   stp
// CHECK:       cb{{n?}}z x0
// CHECK:       stp x29, x30
APART long wrapped(long count) {
  if (count == 0)
    return 0;
  return dynamic(count) + 1;
}

int main(int count, char **arguments) { return wrapped(count - 1) != 0 || wrapped(count + 1) != 240; }

// Branches of every kind over more than the 128 KiB that they reach, forwards and backwards. qemu traps a
// branch in a forbidden slot.
// DEFINE: %{clang} = clang --target=mipsisa64r6el-linux-gnuabi64 -march=mips64r6
// DEFINE: %{run} = %{clang} -static -fuse-ld=lld -Wl,-z,execstack %t.o -o %t && qemu-mips64el -cpu I6400 %t
// RUN: %{clang} -Xclang -disable-O0-optnone -emit-llvm -c %s -o - | opt -passes=mem2reg -o %t.bc
// RUN: pleat -filetype=obj %t.bc -o %t.o && %{run}
// RUN: llvm-objdump -d %t.o | FileCheck %s
// RUN: pleat %t.bc -o %t.s && mipsisa64r6el-linux-gnuabi64-as --fatal-warnings %t.s -o %t.o && %{run}

// CHECK:      {{bltc|bgec}}
// CHECK-NEXT: nop
// CHECK-NEXT: bc
// CHECK:      bc1{{eq|ne}}z
// CHECK-NEXT: nop
// CHECK-NEXT: bc

#define TIMES_8(x) x x x x x x x x

static int travel(volatile long *place, long a, long b, double x, double y) {
  int trips = 0;
again:
  if (a < b)
    return trips;
  if (a == 77)
    goto far;
  if (b < 0)
    goto far;
  if (x < y)
    goto far;
  TIMES_8(TIMES_8(TIMES_8(TIMES_8(TIMES_8(*place = a;)))))
  trips += 10;
far:
  ++trips;
  if (--a != 75 && (x += 1) < 4)
    goto again;
  return -trips;
}

int main(void) {
  long place;
  return travel(&place, 1, 2, 0, 0) != 0 || travel(&place, 77, 0, 0, 0) != -12 ||
         travel(&place, 9, -1, 0, 0) != -4 || travel(&place, 9, 7, 0, 2) != 13;
}

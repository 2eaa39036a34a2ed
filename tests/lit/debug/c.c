// A debugger and addr2line understand objects and assembly alike, and -g changes no code.
// RUN: rm -rf %t && mkdir %t && cd %t
// DEFINE: %{level} = 0
// DEFINE: %{build} = clang -O%{level} -g -fPIE -c -emit-llvm %s -o in.bc && \
// DEFINE:   pleat -O%{level} -relocation-model=pic -filetype=obj in.bc -o direct.o && \
// DEFINE:   pleat -O%{level} -relocation-model=pic in.bc -o out.s && as --fatal-warnings out.s -o as.o && \
// DEFINE:   llvm-mc -triple=x86_64 -filetype=obj out.s -o mc.o && \
// DEFINE:   opt --strip-debug in.bc | pleat -O%{level} -relocation-model=pic -filetype=obj -o plain.o && \
// DEFINE:   diff <(llvm-objdump -d - < plain.o) <(llvm-objdump -d - < direct.o) && \
// DEFINE:   for name in direct as mc; do clang -fuse-ld=lld $name.o -o $name && llvm-dwarfdump --verify --quiet $name.o $name || exit 1; done
// DEFINE: %{gdb} = gdb -nx -batch -ex "break c.c:$(grep -n 'STOP$' %s | cut -d: -f1)" -ex run -ex bt

// RUN: %{build}
// RUN: for name in direct as mc; do %{gdb} -ex 'info locals' -ex 'print *shape' -ex 'print table' -ex 'print calls' \
// RUN:   -ex 'print own' -ex 'up 2' -ex 'print copy' -ex 'print aligned' -ex 'ptype struct Shape' \
// RUN:   $name | FileCheck %s --check-prefixes=CHECK,LOCALS || exit 1; done

// REDEFINE: %{level} = 2
// RUN: %{build}
// RUN: for name in direct as mc; do %{gdb} $name | FileCheck %s || exit 1; done
// RUN: addr2line -fie direct $(llvm-objdump -d direct | sed -n 's/:.*call.*<puts@plt>//p') | FileCheck %s --check-prefix=LINES

// RUN: clang --target=mipsisa64r6el-linux-gnuabi64 -O2 -g -c -emit-llvm %s -o mips.bc
// RUN: pleat -filetype=obj mips.bc -o mips.o && llvm-dwarfdump --verify --quiet mips.o
int puts(const char *);

enum Color { Red = -1, Green = 5 };
struct Shape {
  const char *name;
  enum Color color;
  unsigned sides : 3, isConvex : 1;
  double lengths[2];
  struct Shape *next;
};
short table[2][2] = {{1, 2}, {3, 4}};
_Thread_local int own = 9;

static inline int report(const struct Shape *shape, int depth) {
  static int calls = 40;
  int outer = depth * 2;
  ++calls;
  for (int inner = 7; inner < 8; ++inner)
    outer += puts(shape->name); // STOP
  return outer + calls;
}
// CHECK: #0 {{.*}}report ({{.*}}c.c:[[@LINE-3]]
// LINES: report
// LINES-NEXT: c.c:[[@LINE-5]]

static inline int middle(const struct Shape *shape) { return report(shape, 3) + 1; }
// CHECK-NEXT: #1 {{.*}}middle ({{.*}}c.c:[[@LINE-1]]
// LINES-NEXT: middle

__attribute__((noinline)) int byValue(struct Shape copy) {
  _Alignas(64) volatile int aligned = 11;
  return middle(&copy) + aligned;
}
// CHECK-NEXT: #2 {{.*}}byValue ({{.*}}c.c:[[@LINE-2]]
// LINES: byValue

int main(void) {
  struct Shape shape = {"wedge", Red, 3, 1, {1.5, 2}};
  own += byValue(shape);
  return own == 0;
}
// CHECK-NEXT: #3 {{.*}}main () {{.*}}c.c:[[@LINE-3]]

// LOCALS: inner = 7
// LOCALS: outer = 6
// LOCALS: "wedge", color = Red, sides = 3, isConvex = 1, lengths = {1.5, 2}, next = 0x0}
// LOCALS: = {{[{][{]}}1, 2}, {3, 4{{[}][}]}}
// LOCALS: = 41
// LOCALS: = 9
// LOCALS: "wedge", color = Red
// LOCALS: = 11
// LOCALS: unsigned int sides : 3;

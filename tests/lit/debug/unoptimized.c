// At -O0 a debugger has every variable for all of its scope, and labels and macros.
// RUN: rm -rf %t && mkdir %t && cd %t
// DEFINE: %{check} = llvm-dwarfdump --verify --quiet out.o && clang out.o -o program && \
// DEFINE:   gdb -nx -batch -ex 'break make:done' -ex run -ex 'print squares' -ex 'print sizeof squares' -ex 'print big' \
// DEFINE:   -ex 'print TWICE(SIZE)' -ex 'info macro GONE' program 2>&1 | FileCheck %s
// RUN: for version in 4 5; do clang -O0 -gdwarf-$version -fdebug-macro -fPIE -c -emit-llvm %s -o in.bc && \
// RUN:   pleat -O0 -relocation-model=pic -filetype=obj in.bc -o out.o && %{check} && \
// RUN:   pleat -O0 -relocation-model=pic in.bc -o out.s && as --fatal-warnings out.s -o out.o && %{check} && \
// RUN:   llvm-dis in.bc -o - | pleat -O0 -relocation-model=pic -filetype=obj -o out.o && %{check} || exit 1; done
// RUN: pleat -O0 -relocation-model=pic -filetype=obj in.bc -o out.o -split-dwarf-file=%t/out.dwo -split-dwarf-output=out.dwo
// RUN: llvm-dwarfdump --debug-macro out.dwo | FileCheck %s --check-prefix=SPLIT
// SPLIT: macro: SIZE 4

// Where the convention does not return the result's address, nothing but its copy keeps it.
// RUN: clang --target=aarch64-linux-gnu -O0 -g -c -emit-llvm %s -o - | pleat -O0 -filetype=obj | \
// RUN:   llvm-dwarfdump --name=big - | FileCheck %s --check-prefix=KEPT
// KEPT: DW_AT_location (DW_OP_fbreg {{.*}}, DW_OP_deref)
#define SIZE 4
#define TWICE(x) (2 * (x))
#define GONE
#undef GONE

struct Big {
  long words[SIZE];
};
void overwriteRegisters(void) {}

struct Big make(int count) {
  struct Big big = {{1, 2, 3, 4}};
  int squares[count];
  for (int index = 0;; ++index) {
    if (index == count)
      goto done;
    squares[index] = index * index;
  }
done:
  overwriteRegisters();
  return big;
}
// CHECK: c:[[@LINE-3]]
// CHECK: = {0, 1, 4}
// CHECK: = 12
// CHECK: = {words = {1, 2, 3, 4}}
// CHECK: = 8
// CHECK: `GONE' has no definition

int main(void) { return make(3).words[0] != 1; }

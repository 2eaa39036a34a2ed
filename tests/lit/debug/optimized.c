// gdb shows the variables of optimized code, from every form in which the debug information can be written.
// RUN: rm -rf %t && mkdir %t && cd %t
// DEFINE: %{pleat} = pleat -relocation-model=pic in.bc
// DEFINE: %{check} = llvm-dwarfdump --verify --quiet out.o && clang out.o -o program && \
// DEFINE:   gdb -nx -batch -ex 'break stop' -ex run -ex 'bt full' -ex continue -ex 'bt full' -ex continue -ex continue \
// DEFINE:   -ex continue -ex 'bt full' -ex continue -ex 'bt full' -ex continue -ex 'bt full' program | FileCheck %s
// RUN: clang -O2 -g -fPIE -fno-unroll-loops -c -emit-llvm %s -o in.bc

// RUN: for version in 2 3 4 5; do %{pleat} -dwarf-version=$version -filetype=obj -o out.o && %{check} && \
// RUN:   llvm-dwarfdump out.o | grep "version = 0x000$version" || exit 1; done
// RUN: for version in 4 5; do %{pleat} -dwarf-version=$version -o out.s && as --fatal-warnings out.s -o out.o && %{check} && \
// RUN:   llvm-mc -triple=x86_64 -dwarf-version=$version -filetype=obj out.s -o out.o && %{check} || exit 1; done
// RUN: for how in zlib zstd; do %{pleat} -compress-debug-sections=$how -filetype=obj -o out.o && %{check} && \
// RUN:   readelf -t out.o | grep -i "$how, " || exit 1; done
// RUN: for version in 4 5; do %{pleat} -dwarf-version=$version -filetype=obj -o out.o -split-dwarf-file=%t/$version.dwo \
// RUN:   -split-dwarf-output=$version.dwo && llvm-dwarfdump --verify --quiet $version.dwo && %{check} && \
// RUN:   grep -q deleted $version.dwo && ! grep -q deleted program || exit 1; done
// RUN: %{pleat} -filetype=obj -split-dwarf-file=%t/out.o -o out.o && %{check}

// The text of the module gives the same object, and so do two threads.
// RUN: %{pleat} -filetype=obj -o one.o && %{pleat} -j2 -filetype=obj -o - | cmp - one.o
// RUN: llvm-dis in.bc -o - | pleat -relocation-model=pic -filetype=obj | cmp - one.o

// Linker relaxation, delay slots and 32-bit addresses.
// RUN: for triple in riscv64-linux-gnu riscv32-unknown-elf aarch64-linux-gnu mipsisa64r6el-linux-gnuabi64; do \
// RUN:   for version in 4 5; do clang --target=$triple -O2 -gdwarf-$version -c -emit-llvm %s -o other.bc && \
// RUN:   pleat -relocation-model=pic -filetype=obj other.bc -o other.o && ld.lld -e main other.o -o other && \
// RUN:   llvm-dwarfdump --verify --quiet other.o other && \
// RUN:   llvm-dwarfdump --name=spilled other | grep ': DW_OP_reg' || exit 1; done; done

#define OWN __attribute__((noinline))
volatile long input = 5, output;
OWN void stop(void) { __asm__ volatile("" ::: "memory"); }

struct Pair {
  long first;
  int second;
};

OWN long scalars(long count, long unread) {
  const int limit = 42;
  long deleted = count + 7;
  struct Pair pair = {input * 3, 9};
  long spilled = input + 100;
  output = unread;
  // Leaves no register to keep a value in.
#ifdef __x86_64__
  __asm__ volatile("" ::: "rbx", "rbp", "r12", "r13", "r14", "r15");
#endif
  stop();
  return count + pair.first * spilled;
}
// CHECK: #1 {{.*}} scalars (count=count@entry=5, unread=unread@entry=77)
// CHECK-NEXT: limit = 42
// CHECK-NEXT: deleted = 12
// CHECK-NEXT: pair = {first = 15, second = 9}
// CHECK-NEXT: spilled = 105

struct Item {
  long key, rest[2];
} items[4];

OWN void strided(struct Item *list, int count) {
  for (int index = 0; index < count; ++index) {
    list[index].key = input;
    stop();
  }
}
// CHECK: #1 {{.*}} strided (
// CHECK-NEXT: index = 0
// CHECK: #1 {{.*}} strided (
// CHECK-NEXT: index = 3

OWN void last(long passed) {
  output = passed;
  stop();
  output = 0;
}
OWN void jumps(long given) { last(given + 1); }
// CHECK: #1 {{.*}} last (passed=passed@entry=31)
// CHECK: #2 {{.*}} jumps (given=given@entry=30)

OWN void change(int *where) { *where += input; }
OWN int stored(void) {
  int escaped = 1;
  change(&escaped);
  stop();
  return escaped;
}
// CHECK: #1 {{.*}} stored ()
// CHECK-NEXT: escaped = 6

int main(void) {
  scalars(5, 77);
  strided(items, input - 1);
  jumps(30);
  return stored() != 6;
}

// Calls marked nomerge stay apart, so that a return address or a trap's address tells which one ran.
// RUN: for way in -O2 -Os; do \
// RUN:   pleat-cc $way %s -o %t && %t && llvm-objdump -d %t | FileCheck %s || exit 1; \
// RUN: done
// RUN: clang -O2 -emit-llvm -c %s -o %t.bc && pleat -relocation-model=pic -filetype=obj %t.bc -o %t.o
// RUN: clang %t.o -o %t && %t && llvm-objdump -d %t | FileCheck %s

#define APART __attribute__((noinline))

static void *volatile caller;
static volatile int effect;

APART __attribute__((nomerge)) void marked(void) { caller = __builtin_return_address(0); }
APART void plain(void) { caller = __builtin_return_address(0); }

APART void *byDeclaration(int key) {
  if (key) {
    effect = 1;
    marked();
  } else {
    effect += 2;
    marked();
  }
  return caller;
}

APART void *byStatement(int key) {
  if (key) {
    effect = 1;
    __attribute__((nomerge)) plain();
  } else {
    effect += 2;
    __attribute__((nomerge)) plain();
  }
  return caller;
}

// CHECK-LABEL: <traps>:
// CHECK-COUNT-2: ud2
// CHECK-LABEL: <main>:
APART void traps(int first) {
  if (first == 1) __attribute__
    ((nomerge)) __builtin_trap();
  if (effect == 2) __attribute__
    ((nomerge)) __builtin_trap();
}

int main(void) { return byDeclaration(0) == byDeclaration(1) || byStatement(0) == byStatement(1); }

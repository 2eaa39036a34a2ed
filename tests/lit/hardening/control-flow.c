// Code that claims CET keeps its rules: __builtin_longjmp unwinds the shadow stack, and calls through nocf_check
// pointers are notrack, since their targets have no endbr64.
// RUN: for way in -O0 -O2 "-O2 -fno-integrated-as"; do \
// RUN:   pleat-cc $way -fcf-protection -fomit-frame-pointer %s -o %t && %t && objdump -d --no-show-raw-insn %t | FileCheck %s || exit 1; \
// RUN: done

#define APART __attribute__((noinline))

typedef int (*Function)(int);

static void *place[5];

// CHECK-LABEL: <unmarked>:
// CHECK-NOT: endbr64
// CHECK: ret
__attribute__((nocf_check)) int unmarked(int number) { return number + 1; }

// CHECK-LABEL: <marked>:
// CHECK-NEXT: endbr64
int marked(int number) { return number + 2; }

// CHECK-LABEL: <callBoth>:
// CHECK: notrack call *
// CHECK-NOT: notrack
// CHECK: call *
APART int callBoth(void *first, Function second) {
  __attribute__((nocf_check)) const Function untracked = first;
  return second((*untracked)(1)) * 2;
}

// CHECK-LABEL: <callLast>:
// CHECK: notrack {{call|jmp}} *
APART int callLast(void *function) {
  __attribute__((nocf_check)) const Function untracked = function;
  return (*untracked)(5);
}

// The prefix stays if the load of the pointer becomes part of the call.
// CHECK-LABEL: <callLoaded>:
// CHECK: notrack call *
// CHECK: notrack {{call|jmp}} *
APART int callLoaded(void *const *table) {
  __attribute__((nocf_check)) Function untracked = table[0];
  const int number = (*untracked)(1);
  untracked = table[1];
  return (*untracked)(number);
}

// Likewise if the pointer is spilled.
// CHECK-LABEL: <callSpilled>:
// CHECK: notrack call *
APART int callSpilled(void *function) {
  __attribute__((nocf_check)) const Function untracked = function;
  __asm__ volatile("" ::
                       : "rax", "rbx", "rcx", "rdx", "rsi", "rdi", "rbp", "r8", "r9", "r10", "r11", "r12",
                         "r13", "r14", "r15");
  return (*untracked)(3) + 1;
}

// CHECK-LABEL: <leave>:
// CHECK: rdsspq
// CHECK: incsspq
APART void leave(void) { __builtin_longjmp(place, 1); }

// CHECK-LABEL: <comesBack>:
// CHECK: rdsspq
// CHECK: endbr64
APART int comesBack(void) {
  if (__builtin_setjmp(place))
    return 1;
  leave();
  return 0;
}

int main(void) {
  return callBoth(unmarked, marked) != 8 || callLast(unmarked) != 6 ||
         callLoaded((void *[]){unmarked, unmarked}) != 3 || callSpilled(unmarked) != 5 || !comesBack();
}

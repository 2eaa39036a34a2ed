// Objects that are never alive together share their memory, and the others do not.
// RUN: clang -O2 -c -emit-llvm %s -o %t.bc
// RUN: pleat -relocation-model=pic -filetype=obj --verify-each %t.bc -o %t.o && clang %t.o -o %t
// RUN: %t | FileCheck %s
// CHECK: apart 1, nested 0, in a loop 0
#include <stdint.h>
#include <stdio.h>

static volatile uintptr_t seen[2];

__attribute__((noinline)) static void see(int index, char *bytes) { seen[index] = (uintptr_t)bytes; }

__attribute__((noinline)) static int apart(void) {
  {
    char first[1000];
    see(0, first);
  }
  char second[900];
  see(1, second);
  return seen[0] == seen[1];
}

__attribute__((noinline)) static int nested(void) {
  char first[1000];
  see(0, first);
  {
    char second[900];
    see(1, second);
  }
  return seen[0] == seen[1];
}

__attribute__((noinline)) static int inLoop(int rounds) {
  char first[1000];
  do {
    see(0, first);
    char second[900];
    see(1, second);
  } while (--rounds > 0);
  return seen[0] == seen[1];
}

int main(int count, char **arguments) {
  (void)arguments;
  printf("apart %d, nested %d, in a loop %d\n", apart(), nested(), inLoop(count + 2));
}

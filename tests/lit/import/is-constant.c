// Even without optimization, the code that __builtin_constant_p rules out is not compiled.
// RUN: clang -O0 -c -emit-llvm %s -o %t.bc
// RUN: pleat -O0 -relocation-model=pic -filetype=obj %t.bc -o %t.o && clang %t.o -o %t && %t
// RUN: pleat --verify-each -relocation-model=pic -filetype=obj %t.bc -o %t.o && clang %t.o -o %t && %t

int missing(void) __attribute__((error("ruled out")));

static int choose(int x) { return __builtin_constant_p(x) ? missing() : x + 1; }

int main(int count, char **arguments) {
  if (__builtin_constant_p(count))
    __asm__("" : : "i"(count));
  return choose(count) != 2;
}

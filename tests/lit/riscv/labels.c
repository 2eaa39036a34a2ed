// The labels of blocks stay in the object for the linker's relaxation. Both readers of bitcode must name them alike.
// RUN: clang --target=riscv64-linux-gnu -w -O0 -c -emit-llvm %s -o %t.bc
// RUN: pleat -relocation-model=pic -filetype=obj %t.bc -o %t.o
// RUN: pleat -relocation-model=pic -filetype=obj --verify-input %t.bc -o - | cmp - %t.o

int counter;
int count(void) { return ++counter; }

void *place(void) {
here:
  return &&here;
}

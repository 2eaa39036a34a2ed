// Loops have no needless comparison or copy, and compute the right results, here and on the host.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: clang --target=aarch64-linux-gnu -O2 -emit-llvm -c %s -o arm.bc && clang -O2 -emit-llvm -c %s -o host.bc
// RUN: pleat arm.bc -o - | FileCheck %s
// RUN: for checks in '' --verify-each; do \
// RUN:   pleat $checks -filetype=obj arm.bc && clang --target=aarch64-linux-gnu -fuse-ld=lld -static arm.o -o arm && \
// RUN:   pleat $checks -filetype=obj host.bc && clang -no-pie host.o -o host && \
// RUN:   qemu-aarch64 arm && ./host || exit 1; \
// RUN: done

#define KEPT __attribute__((noinline))

struct Node {
  struct Node *left, *right;
  long key;
};

// CHECK-LABEL: find:
// CHECK: cmp
// CHECK-NOT: cmp
// CHECK: .size find
KEPT struct Node *find(struct Node *node, long key) {
  while (node && key != node->key) {
    if (key >= node->key)
      node = node->right;
    else if (node->left)
      node = node->left;
    else
      return 0;
  }
  return node;
}

// CHECK-LABEL: copy:
// CHECK: ldrb w8, [x0], #1
// CHECK-NEXT: strb w8, [x1], #1
// CHECK-NEXT: cbnz
// CHECK: sub x0, x1, #1
KEPT char *copy(const char *from, char *to) {
  while ((*to++ = *from++) != 0) {
  }
  return to - 1;
}

int main(void) {
  struct Node low = {0, 0, 1}, high = {0, 0, 9}, root = {&low, &high, 5};
  char text[4];
  return !(find(&root, 1) == &low && find(&root, 9) == &high && !find(&root, 7) && find(&root, 5) == &root &&
           copy("ab.", text) == text + 3);
}

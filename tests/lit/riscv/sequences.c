// Constants, extensions and large offsets take as few instructions as they should.
// RUN: clang --target=riscv64-linux-gnu -O2 -emit-llvm -c %s -o %t.bc
// RUN: pleat %t.bc -o - | grep -P '^(\t[a-z]|[a-z]\w+:)' | FileCheck %s

// CHECK-LABEL: twoParts:
// CHECK-NEXT: lui a0, 24
// CHECK-NEXT: addi a0, a0, 1696
// CHECK-NEXT: ret
long twoParts(void) { return 100000; }

// CHECK-LABEL: lowWord:
// CHECK-NEXT: li a0, -1
// CHECK-NEXT: srli a0, a0, 32
// CHECK-NEXT: ret
long lowWord(void) { return 0xffffffff; }

// CHECK-LABEL: pooled:
// CHECK-NEXT: lui
// CHECK-NEXT: ld a0
// CHECK-NEXT: ret
long pooled(void) { return 0x123456789abcdef; }

// CHECK-LABEL: field:
// CHECK-NEXT: slli a0, a0, 41
// CHECK-NEXT: srli a0, a0, 48
// CHECK-NEXT: ret
unsigned long field(unsigned long x) { return x >> 7 & 0xffff; }

// CHECK-LABEL: knownExtension:
// CHECK-NEXT: ret
long knownExtension(unsigned char x) { return x; }

// CHECK-LABEL: unreadExtension:
// CHECK-NEXT: add a{{.}}, a{{.}}, a{{.}}
// CHECK-NEXT: sw
// CHECK-NEXT: ret
void unreadExtension(int *to, long x, int y) { *to = (int)x + y; }

// CHECK-LABEL: sharedBase:
// CHECK-NEXT: addi a0, a0, 2047
// CHECK-NEXT: sb zero, 953(a0)
// CHECK-NEXT: sb zero, 1053(a0)
// CHECK-NEXT: ret
void sharedBase(char *bytes) {
  bytes[3000] = 0;
  bytes[3100] = 0;
}

// CHECK-LABEL: misalignedCopy:
// CHECK-NOT: sll
// CHECK: ret
void misalignedCopy(char *to, const char *from) { __builtin_memcpy(to, from, 8); }

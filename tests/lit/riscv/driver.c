// pleat-cc with clang's defaults, and the builtins of Zbb and of the counters.
// RUN: pleat-cc --target=riscv64-linux-gnu -O2 -fuse-ld=lld %s -o %t
// RUN: qemu-riscv64 -L /usr/riscv64-linux-gnu %t
// RUN: pleat-cc --target=riscv64-linux-gnu -march=rv64gc_zbb -O2 -static -fuse-ld=bfd %s -o %t
// RUN: qemu-riscv64 %t
// RUN: pleat-cc --target=riscv32-unknown-elf -O2 -S %s -o - | FileCheck %s
// RUN: pleat-cc --target=riscv32-unknown-elf -march=rv32imac_zbb -O2 -c %s -o %t.o
// RUN: llvm-objdump -d %t.o | FileCheck %s --check-prefixes=CHECK,ZBB

// CHECK:      rdcycleh [[HIGH:.*]]
// CHECK-NEXT: rdcycle
// CHECK-NEXT: rdcycleh t0
// CHECK-NEXT: bne [[HIGH]], t0
// ZBB:        orc.b

// RUN: not pleat-cc --target=riscv64-linux-gnu -ffixed-x18 -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=NO -DWHAT=reserve-x18
// RUN: not pleat-cc --target=riscv64-linux-gnu -fsanitize=shadow-call-stack -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=NO -DWHAT=shadowcallstack
// RUN: not pleat-cc --target=riscv32-unknown-elf -march=rv32e -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=NO -DWHAT=ilp32e
// RUN: not pleat-cc --target=riscv32-unknown-elf -march=rv32gc -mabi=ilp32 -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=NO -DWHAT='target feature d'
// NO: pleat: {{.*}}[[WHAT]]

volatile unsigned bytes = 0x80000100;

int main(void) {
  const unsigned long long start = __builtin_readcyclecounter(), time = __builtin_readsteadycounter();
#ifdef __riscv_zbb
  if (__builtin_riscv_orc_b_32(bytes) != 0xff00ff00 || __builtin_riscv_clz_32(bytes >> 9) != 9)
    return 1;
#endif
  return start == 0 || __builtin_readcyclecounter() < start || __builtin_readsteadycounter() < time;
}

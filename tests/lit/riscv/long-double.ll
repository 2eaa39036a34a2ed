; Where long double is a quad, libm's functions for it end in "l". Only glibc has the other names.
; RUN: pleat -mtriple=riscv32-unknown-elf %s -o - | FileCheck %s -DQUAD=l
; RUN: pleat -mtriple=riscv64-linux-musl %s -o - | FileCheck %s -DQUAD=l
; RUN: pleat -mtriple=mipsisa64r6el-linux-gnuabi64 %s -o - | FileCheck %s -DQUAD=l
; RUN: pleat -mtriple=x86_64-linux-gnu %s -o - | FileCheck %s -DQUAD=f128
; RUN: pleat-sim -mtriple=riscv64-linux-gnu %s

; CHECK: trunc[[QUAD]]
; CHECK: sin[[QUAD]]
define fp128 @both(fp128 %x) noinline {
  %whole = call fp128 @llvm.trunc.f128(fp128 %x)
  %sine = call fp128 @llvm.sin.f128(fp128 %whole)
  ret fp128 %sine
}

define i32 @main() {
  %whole = call fp128 @truncated(fp128 0xL00000000000000004000400000000000)
  %differs = fcmp une fp128 %whole, 0xL00000000000000004000000000000000
  %status = zext i1 %differs to i32
  ret i32 %status
}

define fp128 @truncated(fp128 %x) noinline {
  %whole = call fp128 @llvm.trunc.f128(fp128 %x)
  ret fp128 %whole
}

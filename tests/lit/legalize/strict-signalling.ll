; A strict operation on a signalling NaN raises invalid, and gives a quiet one.
; RUN: pleat -O2 -filetype=obj -relocation-model=pic %s -o %t.o && clang %t.o -lm -o %t && %t | FileCheck %s
; CHECK-COUNT-3: quiet 7fc00000, invalid 1

target triple = "x86_64-unknown-linux-gnu"

@format = constant [24 x i8] c"quiet %08x, invalid %d\0A\00"
@single = global float 0x7FF4000000000000
@brain = global bfloat 0xR7FA0
declare i32 @printf(ptr, ...)
declare i32 @feclearexcept(i32)
declare i32 @fetestexcept(i32)

define void @show(float %number) strictfp {
  %invalid = call i32 @fetestexcept(i32 1) strictfp
  %bits = bitcast float %number to i32
  %quiet = and i32 %bits, u0x7fc00000
  call i32 (ptr, ...) @printf(ptr @format, i32 %quiet, i32 %invalid) strictfp
  call i32 @feclearexcept(i32 1) strictfp
  ret void
}

define i32 @main() strictfp {
  %brain = load volatile bfloat, ptr @brain
  %extended = call float @llvm.experimental.constrained.fpext.f32.bf16(bfloat %brain, metadata !"fpexcept.strict") strictfp
  call void @show(float %extended) strictfp
  %a = load volatile float, ptr @single
  %b = load volatile float, ptr @single
  %least = call float @llvm.experimental.constrained.minnum.f32(float %a, float %b, metadata !"fpexcept.strict") strictfp
  call void @show(float %least) strictfp
  %most = call float @llvm.experimental.constrained.maxnum.f32(float %a, float %b, metadata !"fpexcept.strict") strictfp
  call void @show(float %most) strictfp
  ret i32 0
}

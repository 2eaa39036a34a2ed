; Imported code has a product's constant on the right, so only Pleat's own IR reaches this form.
; RUN: pleat -O0 --verify-each --target-file %root/examples/gpu/gpu.td %s -o - | FileCheck %s
; RUN: pleat -O0 --verify-each --target-file %root/examples/gpu/gpu-multiclass.td %s -o - | FileCheck %s
; CHECK: fma f0, 2.0, f0, f1
function @first(%x: f32, %y: f32) results 1 {
b0:
  %r: f32 = fma f32 1073741824, %x, %y
  return %r
}

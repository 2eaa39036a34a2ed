; Instructions that are written as formulas are assembled, and none is taken for the setting of a symbol.
; RUN: %S/Inputs/same-code bpfel v4 %S/Inputs/bpf.s %t.bpf
; RUN: pleat -filetype=obj %s -o - | llvm-objdump -d - | FileCheck %s
; RUN: pleat %s -o - | FileCheck %s

target triple = "bpfel"

; CHECK: r0 = {{(0x)?}}5
define i64 @constant() {
  %r = call i64 asm "$0 = 5", "=r"()
  ret i64 %r
}

; CHECK: r0 = *(u64 *)(r1 - {{(0x)?}}8)
define i64 @memory(ptr %p) {
  %q = getelementptr i8, ptr %p, i64 -8
  %r = call i64 asm "$0 = *(u64 *)$1", "=r,*m"(ptr elementtype(i64) %q)
  ret i64 %r
}

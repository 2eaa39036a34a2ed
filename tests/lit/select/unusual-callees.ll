; Callees that are no ordinary symbols, and a fence on a processor without SSE2, in a program that is run.
; RUN: for model in static pic; do for level in -O0 -O2; do \
; RUN:   pleat $level -relocation-model=$model -filetype=obj %s -o %t.o && gcc -no-pie %t.o -o %t && %t || exit 1; \
; RUN: done; done
; RUN: pleat -relocation-model=pic %s -o - | FileCheck %s
target triple = "x86_64-pc-linux-gnu"

@calls = global i32 0
@code = thread_local global i8 0

define void @count() {
  %old = load i32, ptr @calls
  %new = add i32 %old, 1
  store i32 %new, ptr @calls
  ret void
}

; The address of a thread-local variable must be worked out, even for a call.
; CHECK-LABEL: jump_into_variable:
; CHECK-NOT:   code@PLT
; CHECK:       code@TLSGD
; CHECK:       callq *%rax
define void @jump_into_variable() {
  call void @code()
  ret void
}

; CHECK-LABEL: fence:
; CHECK:       lock
define void @fence() "target-features"="-sse2" {
  fence seq_cst
  ret void
}

; With the modifier P, a function as a memory operand is the target itself.
define i32 @main() {
  call void @fence()
  call void asm sideeffect inteldialect "call ${0:P}", "*m,~{rax},~{rcx},~{rdx},~{memory}"(ptr elementtype(void ()) @count)
  call void asm sideeffect "call ${0:P}", "*m,~{rax},~{rcx},~{rdx},~{memory}"(ptr elementtype(void ()) @count)
  %calls = load i32, ptr @calls
  %status = sub i32 %calls, 2
  ret i32 %status
}

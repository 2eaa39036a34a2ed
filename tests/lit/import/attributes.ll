; Attributes, metadata and constraints that change the code.
; RUN: pleat --verify-each -relocation-model=pic %s -o - | FileCheck %s
target triple = "x86_64-unknown-linux-gnu"

@absolute = external hidden global i8, !absolute_symbol !{i64 0, i64 256}
@"\01escaped" = private global i64 xor (i64 ptrtoint (ptr getelementptr (i8, ptr null, i64 64) to i64), i64 1)
@note = internal global i8 0, section "llvm.metadata"
@llvm.used = appending global [1 x ptr] [ptr @note], section "llvm.metadata"

declare void @callee()
declare void @use(ptr)
declare i32 @routine(...)
declare i32 @__gxx_personality_v0(...)

; CHECK-LABEL: {{^}}handled_trap:
; CHECK: callq handler
; CHECK: movl $200, %edi
; CHECK-NEXT: callq handler
define void @handled_trap() {
  call void @llvm.debugtrap() "trap-func-name"="handler"
  call void @llvm.ubsantrap(i8 200) "trap-func-name"="handler"
  unreachable
}

; CHECK-LABEL: {{^}}copy_list:
; CHECK: 16(%r13)
; CHECK: 16(%r12)
define preserve_nonecc void @copy_list(ptr %to, ptr %from) {
  call void @llvm.va_copy(ptr %to, ptr %from)
  ret void
}

; CHECK-LABEL: {{^}}copy_register:
; CHECK-NOT: call
; CHECK: movl (%rsi), [[BITS:%e..]]
; CHECK-NEXT: movl [[BITS]], (%rdi)
; CHECK-NEXT: retq
define void @copy_register(ptr %to, ptr %from) {
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %to, ptr align 4 %from, i64 4, i1 true)
  ret void
}

; After a jump back, the first object is alive again, so the two share no memory.
; CHECK-LABEL: {{^}}jumps_back:
; CHECK: addq $-20{{[0-9][0-9]}}, %rsp
define i32 @jumps_back(ptr %buffer) {
  %first = alloca [1000 x i8]
  %second = alloca [1000 x i8]
  call void @llvm.lifetime.start(ptr %first)
  %again = call i32 @llvm.eh.sjlj.setjmp(ptr %buffer)
  call void @use(ptr %first)
  call void @llvm.lifetime.end(ptr %first)
  call void @llvm.lifetime.start(ptr %second)
  call void @use(ptr %second)
  ret i32 %again
}

; CHECK-LABEL: {{^}}naked:
; CHECK-NOT: push
; CHECK: ret
define void @naked() naked {
  call void asm sideeffect "ret", "~{rbx}"()
  unreachable
}

; CHECK-LABEL: {{^}}numbers:
; CHECK: .quad 65535, 4294967295, 77
define void @numbers() {
  call void asm sideeffect ".quad ${0:c}, ${1:c}, ${2:c}", "L,L,n"(i32 65535, i32 -1, ptr inttoptr (i64 77 to ptr))
  ret void
}

; CHECK-LABEL: {{^}}known_personality:
; CHECK-NOT: .cfi_personality
define void @known_personality() personality ptr @__gxx_personality_v0 {
  call void @callee()
  ret void
}

; CHECK-LABEL: {{^}}unknown_personality:
; CHECK: .cfi_personality
define void @unknown_personality() personality ptr @routine {
  call void @callee()
  ret void
}

; CHECK-LABEL: {{^}}absolute_address:
; CHECK: movq absolute@GOTPCREL(%rip), %rax
define ptr @absolute_address() {
  ret ptr @absolute
}

; CHECK: {{^}}escaped:
; CHECK-NEXT: .ascii "A"

; The frame pointer and the base pointer, under conventions that save or pass in unusual registers.
; RUN: split-file %s %t
; RUN: pleat -mtriple=x86_64-linux -relocation-model=pic -filetype=obj --verify-each %t/chain.ll -o %t/chain.o
; RUN: clang %t/chain.o -o %t/chain && %t/chain
; RUN: not pleat -mtriple=x86_64-linux %t/parameter.ll -o - 2>&1 | FileCheck %s
; RUN: not pleat -mtriple=x86_64-linux %t/tail-call.ll -o - 2>&1 | FileCheck %s
; CHECK: error: in function 'f': a value is passed in the register that its over-aligned, dynamic frame needs

;--- chain.ll
define void @nothing() {
  ret void
}

define preserve_allcc ptr @callers_frame() {
  call void @nothing()
  %frame = call ptr @llvm.frameaddress(i32 1)
  ret ptr %frame
}

define i32 @main() {
  %own = call ptr @llvm.frameaddress(i32 0)
  %seen = call preserve_allcc ptr @callers_frame()
  %differs = icmp ne ptr %own, %seen
  %status = zext i1 %differs to i32
  ret i32 %status
}

;--- parameter.ll
declare void @use(ptr, ptr, i64)
define preserve_nonecc void @f(i64 %size, i64, i64, i64 %inR15) {
  %aligned = alloca i8, align 64
  %dynamic = alloca i8, i64 %size
  call void @use(ptr %aligned, ptr %dynamic, i64 %inR15)
  ret void
}

;--- tail-call.ll
declare void @use(ptr, ptr)
declare preserve_nonecc void @next(i64, i64, i64, i64)
define preserve_nonecc void @f(i64 %size) {
  %aligned = alloca i8, align 64
  %dynamic = alloca i8, i64 %size
  call void @use(ptr %aligned, ptr %dynamic)
  tail call preserve_nonecc void @next(i64 1, i64 2, i64 3, i64 4)
  ret void
}

; The offset of the dynamic area counts outgoing arguments, and lane numbers do not wrap at the count's width.
; RUN: for level in 0 2; do \
; RUN:   pleat -O$level --verify-each -relocation-model=pic -filetype=obj %s -o %t.o && clang %t.o -o %t && \
; RUN:   %t | FileCheck %s || exit 1; \
; RUN: done
; CHECK: {{^}}0 7 1 2 3 4 5{{$}}
target triple = "x86_64-unknown-linux-gnu"

@format = private constant [23 x i8] c"%ld %d %d %d %d %d %d\0A\00"

declare i32 @printf(ptr, ...)

define i32 @main(i32 %count) {
  %object = alloca i64, i32 %count
  %top = call ptr @llvm.stacksave()
  %offset = call i64 @llvm.get.dynamic.area.offset.i64()
  %area = getelementptr i8, ptr %top, i64 %offset
  %areaBits = ptrtoint ptr %area to i64
  %objectBits = ptrtoint ptr %object to i64
  %distance = sub i64 %objectBits, %areaBits

  %base = trunc i32 %count to i3
  %mask = call <16 x i1> @llvm.get.active.lane.mask.v16i1.i3(i3 %base, i3 4)
  %bits = bitcast <16 x i1> %mask to i16
  %lanes = zext i16 %bits to i32
  call i32 (ptr, ...) @printf(ptr @format, i64 %distance, i32 %lanes, i32 1, i32 2, i32 3, i32 4, i32 5)
  ret i32 0
}

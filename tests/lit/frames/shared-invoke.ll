; Two invokes whose arguments differ in part share one call, which must keep its landing pad.
; RUN: pleat -relocation-model=pic -filetype=obj --verify-each %s -o %t.o && clang++ %t.o -o %t
; RUN: %t | FileCheck %s
; RUN: pleat -relocation-model=pic %s -o - | FileCheck %s --check-prefix=SHARED
; CHECK: 7 7
; SHARED: callq throws
; SHARED-NOT: callq throws
@_ZTIi = external constant ptr
declare i32 @__gxx_personality_v0(...)
declare ptr @__cxa_allocate_exception(i64)
declare void @__cxa_throw(ptr, ptr, ptr)
declare ptr @__cxa_begin_catch(ptr)
declare void @__cxa_end_catch()
declare i32 @getpid()
declare i32 @printf(ptr, ...)
@format = constant [7 x i8] c"%d %d\0A\00"

define void @throws(i32 %a, i32 %b, i32 %c) noinline {
  %error = call ptr @__cxa_allocate_exception(i64 4)
  call void @__cxa_throw(ptr %error, ptr @_ZTIi, ptr null)
  unreachable
}

define i32 @either(i1 %first) noinline personality ptr @__gxx_personality_v0 {
  call i32 @getpid() ; Puts the prologue before the branch.
  br i1 %first, label %left, label %right
left:
  invoke void @throws(i32 1, i32 2, i32 3) to label %returned unwind label %caught
right:
  invoke void @throws(i32 4, i32 2, i32 3) to label %returned unwind label %caught
returned:
  ret i32 0
caught:
  %pad = landingpad { ptr, i32 } catch ptr null
  %error = extractvalue { ptr, i32 } %pad, 0
  call ptr @__cxa_begin_catch(ptr %error)
  call void @__cxa_end_catch()
  ret i32 7
}

define i32 @main() {
  %left = call i32 @either(i1 true)
  %right = call i32 @either(i1 false)
  call i32 (ptr, ...) @printf(ptr @format, i32 %left, i32 %right)
  ret i32 0
}

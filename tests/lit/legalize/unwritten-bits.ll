; A load of memory that was never written may bring any bits above its type. They must not reach a result that
; does not depend on the load.
; RUN: pleat -O2 -filetype=obj -relocation-model=pic %s -o %t.o && clang %t.o -o %t && %t
; RUN: pleat -O0 -filetype=obj -relocation-model=pic %s -o %t.o && clang %t.o -o %t && %t

target triple = "x86_64-unknown-linux-gnu"

@garbage = global i32 -2

define i32 @either(ptr %p, i32 %n) {
  %unwritten = load i1, ptr %p
  %isZero = icmp eq i32 %n, 0
  %either = select i1 %isZero, i1 true, i1 %unwritten
  %r = zext i1 %either to i32
  ret i32 %r
}

define i32 @filled(ptr %p, i20 %bits) {
  %unwritten = load i20, ptr %p
  %ones = lshr i20 %bits, 1
  %filled = or i20 %unwritten, %ones
  %top = or i20 %filled, -524288
  %r = zext i20 %top to i32
  ret i32 %r
}

define i32 @main() {
  %one = call i32 @either(ptr @garbage, i32 0)
  %all = call i32 @filled(ptr @garbage, i20 -1)
  %first = icmp ne i32 %one, 1
  %second = icmp ne i32 %all, 1048575
  %fails = or i1 %first, %second
  %status = zext i1 %fails to i32
  ret i32 %status
}

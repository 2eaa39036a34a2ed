; bextr says whether its result is zero, but not whether it is negative. A field of all 32 bits can be.
; RUN: pleat-sim -mtriple=x86_64-linux-gnu -mattr=+bmi %s

define i32 @positive_or_zero(i32 %x, i32 %control) noinline {
  %field = call i32 @llvm.x86.bmi.bextr.32(i32 %x, i32 %control)
  %isPositive = icmp sgt i32 %field, 0
  %result = select i1 %isPositive, i32 %field, i32 0
  ret i32 %result
}

define i32 @main() {
  %status = call i32 @positive_or_zero(i32 -5, i32 8192)
  ret i32 %status
}

; The intrinsics that rearrange or search lanes, and fixed-point arithmetic, give the same results as with llc.
; RUN: llc -O0 -relocation-model=pic -filetype=obj %s -o %t.llc.o && clang %t.llc.o -o %t.llc
; RUN: %t.llc > %t.expected && FileCheck %s < %t.expected
; RUN: for level in -O0 -O2; do pleat $level --verify-each -relocation-model=pic -filetype=obj %s -o %t.o && \
; RUN:   clang %t.o -o %t && %t | diff - %t.expected || exit 1; done
; CHECK-COUNT-300: {{^[0-9a-f]+$}}
target triple = "x86_64-unknown-linux-gnu"

@format = private constant [5 x i8] c"%lx\0A\00"
declare i32 @printf(ptr, ...)

define void @show(i64 %x) {
  call i32 (ptr, ...) @printf(ptr @format, i64 %x)
  ret void
}

define void @showLanes(<8 x i8> %lanes) {
  %x = bitcast <8 x i8> %lanes to i64
  call void @show(i64 %x)
  ret void
}

define void @try(i64 %bits) {
  %v = bitcast i64 %bits to <8 x i8>
  %mask = icmp sgt <8 x i8> %v, splat (i8 60)
  %steps = call <8 x i8> @llvm.stepvector()
  %reversed = call <8 x i8> @llvm.vector.reverse(<8 x i8> %v)
  %part = call <2 x i8> @llvm.vector.extract(<8 x i8> %reversed, i64 2)
  %inserted = call <8 x i8> @llvm.vector.insert(<8 x i8> %steps, <2 x i8> %part, i64 4)
  call void @showLanes(<8 x i8> %inserted)
  %left = call <8 x i8> @llvm.vector.splice.left(<8 x i8> %v, <8 x i8> %steps, i32 3)
  call void @showLanes(<8 x i8> %left)
  %right = call <8 x i8> @llvm.vector.splice.right(<8 x i8> %v, <8 x i8> %steps, i32 3)
  call void @showLanes(<8 x i8> %right)
  %halves = call {<4 x i8>, <4 x i8>} @llvm.vector.deinterleave2(<8 x i8> %v)
  %even = extractvalue {<4 x i8>, <4 x i8>} %halves, 0
  %odd = extractvalue {<4 x i8>, <4 x i8>} %halves, 1
  %terms = zext <8 x i8> %left to <8 x i32>
  %sums = call <4 x i32> @llvm.vector.partial.reduce.add(<4 x i32> splat (i32 1), <8 x i32> %terms)
  %sum = call i32 @llvm.vector.reduce.add(<4 x i32> %sums)
  %sum64 = zext i32 %sum to i64
  call void @show(i64 %sum64)
  %woven = call <8 x i8> @llvm.vector.interleave2(<4 x i8> %odd, <4 x i8> %even)
  call void @showLanes(<8 x i8> %woven)
  %packed = call <8 x i8> @llvm.experimental.vector.compress(<8 x i8> %v, <8 x i1> %mask, <8 x i8> %steps)
  call void @showLanes(<8 x i8> %packed)
  %first = call i64 @llvm.experimental.cttz.elts(<8 x i1> %mask, i1 false)
  call void @show(i64 %first)
  %last = call i8 @llvm.experimental.vector.extract.last.active(<8 x i8> %v, <8 x i1> %mask, i8 5)
  %last64 = zext i8 %last to i64
  call void @show(i64 %last64)
  %active = call <8 x i1> @llvm.get.active.lane.mask(i64 %first, i64 6)
  %activeLanes = sext <8 x i1> %active to <8 x i8>
  call void @showLanes(<8 x i8> %activeLanes)

  %other = bitcast <8 x i8> %woven to i64
  %product = call i64 @llvm.clmul(i64 %bits, i64 %other)
  call void @show(i64 %product)
  %small = ashr i64 %other, 30
  %divisor = or i64 %small, 1
  %scaled = call i64 @llvm.smul.fix.sat(i64 %bits, i64 %small, i32 31)
  call void @show(i64 %scaled)
  %unsigned = call i64 @llvm.umul.fix(i64 %bits, i64 %other, i32 64)
  call void @show(i64 %unsigned)
  %quotient = call i64 @llvm.sdiv.fix.sat(i64 %bits, i64 %divisor, i32 31)
  call void @show(i64 %quotient)
  %ratio = call i64 @llvm.udiv.fix.sat(i64 %bits, i64 %divisor, i32 32)
  call void @show(i64 %ratio)
  ret void
}

define i32 @main() {
entry:
  br label %loop
loop:
  %count = phi i32 [0, %entry], [%more, %loop]
  %bits = phi i64 [0, %entry], [%next, %loop]
  call void @try(i64 %bits)
  %mixed = mul i64 %bits, 6364136223846793005
  %next = add i64 %mixed, 1442695040888963407
  %more = add i32 %count, 1
  %done = icmp eq i32 %more, 40
  br i1 %done, label %exit, label %loop
exit:
  ret i32 0
}

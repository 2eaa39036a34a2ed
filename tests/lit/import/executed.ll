; What the importer expands, and the data that it lays out, give the same results as with llc.
; RUN: llc -O0 -relocation-model=pic -filetype=obj %s -o %t.llc.o && clang %t.llc.o -lm -o %t.llc
; RUN: %t.llc > %t.expected && FileCheck %s < %t.expected
; RUN: llvm-as < %s | pleat -relocation-model=pic -filetype=obj -o %t.o && clang %t.o -lm -o %t
; RUN: %t | diff - %t.expected
; RUN: pleat -O0 --verify-each -relocation-model=pic -filetype=obj %s -o %t.o && clang %t.o -lm -o %t
; RUN: %t | diff - %t.expected
; CHECK-COUNT-400: {{^[0-9a-f]+$}}
target triple = "x86_64-unknown-linux-gnu"

; As doubles: zeros, subnormals, ones, the edges of i32, infinities and both kinds of NaN.
@inputs = constant [16 x i64] [
  i64 0, i64 u0x8000000000000000, i64 1, i64 u0x800fffffffffffff, i64 u0x3ff8000000000000,
  i64 u0xbff8000000000000, i64 u0x41dfffffffc00000, i64 u0x41e0000000000000, i64 u0xc1e0000000200000,
  i64 u0x41f0000000000000, i64 u0x7ff0000000000000, i64 u0xfff0000000000000, i64 u0x7ff8000000000000,
  i64 u0x7ff0000000000001, i64 -1, i64 u0x0010000000000000 ]
@format = private constant [5 x i8] c"%lx\0A\00"
@mixed = global { i8, i24, <2 x i16>, [2 x half], i128, x86_fp80 } {
  i8 1, i24 -2, <2 x i16> <i16 3, i16 undef>, [2 x half] [half 1.0, half 2.0], i128 -18446744073709551621,
  x86_fp80 0xK4000C000000000000000 }
@relative = private constant [1 x i32] [ i32 trunc (i64 sub (
  i64 ptrtoint (ptr getelementptr (i8, ptr @format, i64 1) to i64), i64 ptrtoint (ptr @relative to i64)) to i32) ]
@labels = private constant [2 x ptr] [ ptr blockaddress(@dispatch, %even), ptr blockaddress(@dispatch, %odd) ]

declare i32 @printf(ptr, ...)

define void @show(i64 %x) {
  call i32 (ptr, ...) @printf(ptr @format, i64 %x)
  ret void
}

define void @show32(i32 %x) {
  %wide = zext i32 %x to i64
  call void @show(i64 %wide)
  ret void
}

define void @show1(i1 zeroext %x) {
  %wide = zext i1 %x to i64
  call void @show(i64 %wide)
  ret void
}

define void @showFloat(double %x) {
  %bits = bitcast double %x to i64
  %nan = fcmp uno double %x, %x
  %shown = select i1 %nan, i64 -1, i64 %bits
  call void @show(i64 %shown)
  ret void
}

define void @floats(double %x) {
  %class0 = call i1 @llvm.is.fpclass(double %x, i32 1)
  call void @show1(i1 zeroext %class0)
  %class1 = call i1 @llvm.is.fpclass(double %x, i32 2)
  call void @show1(i1 zeroext %class1)
  %class2 = call i1 @llvm.is.fpclass(double %x, i32 96)
  call void @show1(i1 zeroext %class2)
  %class3 = call i1 @llvm.is.fpclass(double %x, i32 144)
  call void @show1(i1 zeroext %class3)
  %class4 = call i1 @llvm.is.fpclass(double %x, i32 264)
  call void @show1(i1 zeroext %class4)
  %class5 = call i1 @llvm.is.fpclass(double %x, i32 519)
  call void @show1(i1 zeroext %class5)
  %class6 = call i1 @llvm.is.fpclass(double %x, i32 60)
  call void @show1(i1 zeroext %class6)
  %class7 = call i1 @llvm.is.fpclass(double %x, i32 896)
  call void @show1(i1 zeroext %class7)
  %class8 = call i1 @llvm.is.fpclass(double %x, i32 1022)
  call void @show1(i1 zeroext %class8)
  %long = fpext double %x to x86_fp80
  %longClass = call i1 @llvm.is.fpclass(x86_fp80 %long, i32 504)
  call void @show1(i1 zeroext %longClass)
  %signed = call i32 @llvm.fptosi.sat.i32.f64(double %x)
  call void @show32(i32 %signed)
  %unsigned = call i32 @llvm.fptoui.sat.i32.f64(double %x)
  call void @show32(i32 %unsigned)
  %wide = call i64 @llvm.fptosi.sat.i64.f64(double %x)
  call void @show(i64 %wide)
  %power = call double @llvm.powi(double %x, i32 -5)
  call void @showFloat(double %power)
  %least = call double @llvm.minimumnum(double %x, double 0.0)
  call void @showFloat(double %least)
  %pair = insertelement <2 x double> splat (double 0.5), double %x, i64 1
  %sines = call <2 x double> @llvm.sin(<2 x double> %pair)
  %sum = call double @llvm.vector.reduce.fadd(double 1.0, <2 x double> %sines)
  call void @showFloat(double %sum)
  %split = call { double, i32 } @llvm.frexp.f64.i32(double %x)
  %fraction = extractvalue { double, i32 } %split, 0
  %exponent = extractvalue { double, i32 } %split, 1
  %joined = call double @llvm.ldexp(double %fraction, i32 %exponent)
  call void @showFloat(double %joined)
  ret void
}

define void @integers(i64 %x) {
  %signed = call i32 @llvm.scmp.i32.i64(i64 %x, i64 1)
  call void @show32(i32 %signed)
  %unsigned = call i32 @llvm.ucmp.i32.i64(i64 1, i64 %x)
  call void @show32(i32 %unsigned)
  %saturated = call i64 @llvm.sshl.sat(i64 %x, i64 1)
  call void @show(i64 %saturated)
  %clamped = call i64 @llvm.ushl.sat(i64 %x, i64 2)
  call void @show(i64 %clamped)
  %difference = call { i64, i1 } @llvm.usub.with.overflow(i64 1, i64 %x)
  %borrow = extractvalue { i64, i1 } %difference, 1
  call void @show1(i1 zeroext %borrow)
  %product = call { i64, i1 } @llvm.smul.with.overflow(i64 2, i64 %x)
  %overflow = extractvalue { i64, i1 } %product, 1
  call void @show1(i1 zeroext %overflow)
  %many = call [4 x i64] @spread(i64 %x)
  %last = extractvalue [4 x i64] %many, 3
  call void @show(i64 %last)
  %wide = sext i64 %x to i128
  switch i128 %wide, label %other [ i128 -1, label %some
                                    i128 18446744073709551615, label %other
                                    i128 1, label %some ]
some:
  br label %other
other:
  %which = phi i64 [ 1, %some ], [ 2, %0 ], [ 2, %0 ]
  call void @show(i64 %which)
  ret void
}

define [4 x i64] @spread(i64 %x) {
  %r = insertvalue [4 x i64] [i64 1, i64 2, i64 3, i64 4], i64 %x, 3
  ret [4 x i64] %r
}

define i64 @dispatch(i64 %x) {
entry:
  %bit = and i64 %x, 1
  %slot = getelementptr ptr, ptr @labels, i64 %bit
  %to = load ptr, ptr %slot
  indirectbr ptr %to, [ label %even, label %odd ]
even:
  br label %odd
odd:
  %r = phi i64 [ 7, %even ], [ %x, %entry ]
  ret i64 %r
}

define i64 @twoDispatches(i64 %x) {
entry:
  %negative = icmp slt i64 %x, 0
  %to = select i1 %negative, ptr blockaddress(@twoDispatches, %a), ptr blockaddress(@twoDispatches, %b)
  indirectbr ptr %to, [ label %a, label %b ]
a:
  %y = xor i64 %x, 5
  indirectbr ptr blockaddress(@twoDispatches, %c), [ label %b, label %c ]
b:
  ret i64 3
c:
  ret i64 %y
}

define i32 @main() {
entry:
  %letter = call ptr @llvm.load.relative(ptr @relative, i32 0)
  %text = load i32, ptr %letter, align 1
  call void @show32(i32 %text)
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %slot = getelementptr i64, ptr @inputs, i64 %i
  %x = load i64, ptr %slot
  %float = bitcast i64 %x to double
  call void @floats(double %float)
  call void @integers(i64 %x)
  %once = call i64 @dispatch(i64 %x)
  call void @show(i64 %once)
  %twice = call i64 @twoDispatches(i64 %x)
  call void @show(i64 %twice)
  %field = getelementptr i32, ptr @mixed, i64 %i
  %word = load i32, ptr %field
  call void @show32(i32 %word)
  %next = add i64 %i, 1
  %done = icmp eq i64 %next, 16
  br i1 %done, label %exit, label %loop
exit:
  ret i32 0
}

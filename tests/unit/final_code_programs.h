// The functions whose code final_code_test.cpp damages, in LLVM's IR.
#pragma once

namespace pleat::programs {

inline constexpr const char *declarations = R"(
declare i64 @number(i64)
declare void @fill(ptr, ptr)
declare i32 @personality(...)
declare i32 @setjmp(ptr) returns_twice)";

/// Two stack objects, and more values across its calls than there are registers.
inline constexpr const char *spills = R"(
define i64 @spills(i64 %a, i64 %b, i64 %count) nounwind {
entry:
  %first = alloca [2 x i64]
  %second = alloca i64
  call void @fill(ptr %first, ptr %second)
  %c = call i64 @number(i64 %b)
  %d = call i64 @number(i64 %c)
  br label %loop
loop:
  %x = phi i64 [%a, %entry], [%y, %loop]
  %y = phi i64 [%b, %entry], [%z, %loop]
  %left = phi i64 [%count, %entry], [%next, %loop]
  %got = call i64 @number(i64 %x)
  %z = sub i64 %got, %c
  store volatile i64 %z, ptr %second
  %next = sub i64 %left, %d
  %goes = icmp sgt i64 %next, 0
  br i1 %goes, label %loop, label %done
done:
  %kept = load volatile i64, ptr %first
  %result = sub i64 %kept, %y
  ret i64 %result
})";

/// Its two arms end alike.
inline constexpr const char *tails = R"(
define i64 @tails(i64 %a, i64 %b, ptr %p) nounwind {
entry:
  %isLess = icmp slt i64 %a, %b
  br i1 %isLess, label %less, label %more
less:
  store volatile i64 1, ptr %p
  store volatile i64 %a, ptr %p
  call void @fill(ptr %p, ptr null)
  br label %done
more:
  store volatile i64 2, ptr %p
  store volatile i64 %b, ptr %p
  call void @fill(ptr %p, ptr null)
  br label %done
done:
  %result = call i64 @number(i64 7)
  ret i64 %result
})";

/// It reads the flags.
inline constexpr const char *chooses = R"(
define i64 @chooses(i64 %a, i64 %b, i64 %c) nounwind {
  %isLess = icmp ult i64 %a, %b
  %result = select i1 %isLess, i64 %c, i64 %b, !unpredictable !{}
  ret i64 %result
})";

/// Only one path needs a frame.
inline constexpr const char *leavesEarly = R"(
define i64 @leavesEarly(ptr %p, i64 %a) nounwind {
entry:
  %isNull = icmp eq ptr %p, null
  br i1 %isNull, label %early, label %work
early:
  ret i64 0
work:
  %got = call i64 @number(i64 %a)
  store i64 %got, ptr %p
  ret i64 1
})";

/// It has a jump table.
inline constexpr const char *dispatches = R"(
define i64 @dispatches(i64 %a, ptr %p) nounwind {
entry:
  switch i64 %a, label %other [i64 0, label %b0  i64 1, label %b1  i64 2, label %b2
                               i64 3, label %b3  i64 4, label %b4]
b0:
  store i64 5, ptr %p
  ret i64 0
b1:
  store i32 6, ptr %p
  ret i64 1
b2:
  store i16 7, ptr %p
  ret i64 2
b3:
  store i8 8, ptr %p
  ret i64 3
b4:
  ret i64 4
other:
  ret i64 5
})";

/// Its frame is both over-aligned and of varying size.
inline constexpr const char *grows = R"(
define i64 @grows(i64 %size, i64 %a) nounwind {
  %aligned = alloca i64, align 64
  %varying = alloca i8, i64 %size
  call void @fill(ptr %aligned, ptr %varying)
  ret i64 %a
})";

/// A value lives on in the landing pad.
inline constexpr const char *catches = R"(
define i64 @catches(i64 %a) personality ptr @personality {
entry:
  %got = invoke i64 @number(i64 0) to label %done unwind label %pad
done:
  ret i64 %got
pad:
  %caught = landingpad {ptr, i32} catch ptr null
  %exception = extractvalue {ptr, i32} %caught, 0
  store i64 %a, ptr %exception
  ret i64 0
})";

/// It spills before and after setjmp.
inline constexpr const char *resumes = R"(
define i64 @resumes(ptr %p, i64 %a) nounwind {
entry:
  %b = call i64 @number(i64 1)
  %c = call i64 @number(i64 2)
  %isSecond = call i32 @setjmp(ptr %p)
  %again = icmp ne i32 %isSecond, 0
  br i1 %again, label %second, label %first
second:
  %ab = sub i64 %a, %b
  %abc = sub i64 %ab, %c
  ret i64 %abc
first:
  %d = call i64 @number(i64 3)
  %e = call i64 @number(i64 4)
  %f = call i64 @number(i64 5)
  %g = call i64 @number(i64 6)
  %de = sub i64 %d, %e
  %def = sub i64 %de, %f
  ret i64 %def
})";

/// For a register stack.
inline constexpr const char *extended = R"(
define x86_fp80 @extended(x86_fp80 %a, x86_fp80 %b) nounwind {
  %difference = fsub x86_fp80 %a, %b
  %result = fdiv x86_fp80 %b, %difference
  ret x86_fp80 %result
})";

/// A mask and two wide vectors outlive a call.
inline constexpr const char *masks = R"(
define <16 x i32> @masks(<16 x i32> %a, <16 x i32> %b) nounwind "target-features"="+avx512f" {
  %isLess = icmp slt <16 x i32> %a, %b
  %got = call i64 @number(i64 0)
  %sum = add <16 x i32> %a, %b
  %result = select <16 x i1> %isLess, <16 x i32> %sum, <16 x i32> %b
  ret <16 x i32> %result
})";

/// The statement writes its output early.
inline constexpr const char *assembles = R"(
define i64 @assembles(i64 %a, i64 %b) nounwind {
  %result = call i64 asm "", "=&r,r,r"(i64 %a, i64 %b)
  ret i64 %result
})";

/// Its second comparison is the first one again, in another block.
inline constexpr const char *searches = R"(
define i64 @searches(ptr %root, i64 %key) nounwind {
entry:
  br label %loop
loop:
  %node = phi ptr [%root, %entry], [%left, %less], [%right, %more]
  %held = load i64, ptr %node
  %isFound = icmp eq i64 %key, %held
  br i1 %isFound, label %done, label %other
other:
  %isLess = icmp slt i64 %key, %held
  br i1 %isLess, label %less, label %more
less:
  %left = inttoptr i64 %held to ptr
  br label %loop
more:
  %got = call i64 @number(i64 %held)
  %right = inttoptr i64 %got to ptr
  br label %loop
done:
  %r = ptrtoint ptr %node to i64
  ret i64 %r
})";

/// For a bank, a lane mask and hazards.
inline constexpr const char *selects = R"(
define <128 x i16> @selects(<128 x i16> %a, <128 x i16> %b, ptr addrspace(1) %p) nounwind {
  %got = call i64 @number(i64 0)
  %isLess = icmp slt <128 x i16> %a, %b
  %sum = add <128 x i16> %a, %b
  %result = select <128 x i1> %isLess, <128 x i16> %sum, <128 x i16> %b
  store <128 x i16> %result, ptr addrspace(1) %p
  ret <128 x i16> %sum
})";

} // namespace pleat::programs

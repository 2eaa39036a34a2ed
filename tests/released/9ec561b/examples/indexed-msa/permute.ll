; Looks up, filters and scatters a few numbers, and prints them.
target triple = "mipsisa64r6el-linux-gnuabi64"

@squares = global [8 x i32] [i32 0, i32 1, i32 4, i32 9, i32 16, i32 25, i32 36, i32 49]
@letters = global [9 x i16] [i16 97, i16 98, i16 99, i16 100, i16 101, i16 102, i16 103, i16 104, i16 105]
@totals = global [2 x i64] [i64 100, i64 200]
@format = constant [21 x i8] c"%d %d %d %d %ld %ld\0A\00"

define <4 x i32> @look_up(ptr %table, <4 x i32> %indices) noinline {
  %addresses = getelementptr i32, ptr %table, <4 x i32> %indices
  %found = call <4 x i32> @llvm.masked.gather(<4 x ptr> align 4 %addresses, <4 x i1> splat (i1 true), <4 x i32> poison)
  ret <4 x i32> %found
}

; An index past the table gives -1, and touches no memory.
define <4 x i32> @look_up_checked(ptr %table, <4 x i32> %indices) noinline {
  %valid = icmp ult <4 x i32> %indices, splat (i32 8)
  %addresses = getelementptr i32, ptr %table, <4 x i32> %indices
  %found = call <4 x i32> @llvm.masked.gather(<4 x ptr> align 4 %addresses, <4 x i1> %valid, <4 x i32> splat (i32 -1))
  ret <4 x i32> %found
}

; Where two indices are equal, the later lane wins.
define void @place(ptr %table, <8 x i16> %indices, <8 x i16> %values) noinline {
  %valid = icmp sge <8 x i16> %indices, zeroinitializer
  %addresses = getelementptr i16, ptr %table, <8 x i16> %indices
  call void @llvm.masked.scatter(<8 x i16> %values, <8 x ptr> align 2 %addresses, <8 x i1> %valid)
  ret void
}

define void @increment_each(<2 x ptr> %addresses) noinline {
  %old = call <2 x i64> @llvm.masked.gather(<2 x ptr> align 8 %addresses, <2 x i1> splat (i1 true), <2 x i64> poison)
  %new = add <2 x i64> %old, <i64 1, i64 2>
  call void @llvm.masked.scatter(<2 x i64> %new, <2 x ptr> align 8 %addresses, <2 x i1> splat (i1 true))
  ret void
}

define void @print(<4 x i32> %numbers) {
  %a = extractelement <4 x i32> %numbers, i32 0
  %b = extractelement <4 x i32> %numbers, i32 1
  %c = extractelement <4 x i32> %numbers, i32 2
  %d = extractelement <4 x i32> %numbers, i32 3
  %first = load i64, ptr @totals
  %second = load i64, ptr getelementptr (i64, ptr @totals, i64 1)
  call i32 (ptr, ...) @printf(ptr @format, i32 signext %a, i32 signext %b, i32 signext %c, i32 signext %d,
                              i64 %first, i64 %second)
  ret void
}

define i32 @main() {
  %all = call <4 x i32> @look_up(ptr @squares, <4 x i32> <i32 7, i32 0, i32 3, i32 3>)
  call void @print(<4 x i32> %all)
  call void @increment_each(<2 x ptr> <ptr getelementptr (i64, ptr @totals, i64 1), ptr @totals>)
  %some = call <4 x i32> @look_up_checked(ptr @squares, <4 x i32> <i32 2, i32 900000000, i32 -5, i32 6>)
  call void @print(<4 x i32> %some)

  call void @place(ptr @letters, <8 x i16> <i16 8, i16 -1, i16 0, i16 3, i16 3, i16 -30000, i16 5, i16 0>,
                   <8 x i16> <i16 65, i16 66, i16 67, i16 68, i16 69, i16 70, i16 71, i16 72>)
  br label %next
next:
  %index = phi i64 [0, %0], [%later, %next]
  %address = getelementptr i16, ptr @letters, i64 %index
  %letter = load i16, ptr %address
  %wide = zext i16 %letter to i32
  call i32 @putchar(i32 signext %wide)
  %later = add i64 %index, 1
  %more = icmp ult i64 %later, 9
  br i1 %more, label %next, label %done
done:
  call i32 @putchar(i32 signext 10)
  ret i32 0
}

declare i32 @printf(ptr, ...)
declare i32 @putchar(i32)

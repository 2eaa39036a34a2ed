; Without instructions for them, masked accesses take no branch, and fewer instructions than llc's.
; RUN: pleat -O2 -mattr=+msa -filetype=obj %s -o %t.pleat.o
; RUN: llc -O2 -mcpu=mips64r6 -mattr=+msa -filetype=obj %s -o %t.llc.o
; RUN: pleat -O2 -mattr=+msa %s -o - | FileCheck %s --implicit-check-not='{{[ ,].L[0-9]}}'
; RUN: llvm-nm -P -t d %t.pleat.o > %t.pleat
; RUN: llvm-nm -P -t d %t.llc.o | paste %t.pleat - | awk '{ print $1, $4 / 4, $8 / 4 } $4 >= $8 { exit 1 }'
target triple = "mipsisa64r6el-linux-gnuabi64"

; CHECK: gather_v4i32:
define void @gather_v4i32(ptr %data, ptr %flags, ptr %base, ptr %indices) nounwind {
  %value = load <4 x i32>, ptr %data
  %lanes = load <4 x i32>, ptr %flags
  %mask = icmp slt <4 x i32> %lanes, zeroinitializer
  %index = load <4 x i32>, ptr %indices
  %addresses = getelementptr i32, ptr %base, <4 x i32> %index
  %result = call <4 x i32> @llvm.masked.gather(<4 x ptr> align 4 %addresses, <4 x i1> %mask, <4 x i32> %value)
  store <4 x i32> %result, ptr %data
  ret void
}

; CHECK: scatter_v4i32:
define void @scatter_v4i32(ptr %data, ptr %flags, ptr %base, ptr %indices) nounwind {
  %value = load <4 x i32>, ptr %data
  %lanes = load <4 x i32>, ptr %flags
  %mask = icmp slt <4 x i32> %lanes, zeroinitializer
  %index = load <4 x i32>, ptr %indices
  %addresses = getelementptr i32, ptr %base, <4 x i32> %index
  call void @llvm.masked.scatter(<4 x i32> %value, <4 x ptr> align 4 %addresses, <4 x i1> %mask)
  ret void
}

; CHECK: load_v4i32:
define void @load_v4i32(ptr %data, ptr %flags, ptr %base) nounwind {
  %value = load <4 x i32>, ptr %data
  %lanes = load <4 x i32>, ptr %flags
  %mask = icmp slt <4 x i32> %lanes, zeroinitializer
  %result = call <4 x i32> @llvm.masked.load(ptr align 4 %base, <4 x i1> %mask, <4 x i32> %value)
  store <4 x i32> %result, ptr %data
  ret void
}

; CHECK: gather_v8i16:
define void @gather_v8i16(ptr %data, ptr %flags, ptr %base, ptr %indices) nounwind {
  %value = load <8 x i16>, ptr %data
  %lanes = load <8 x i16>, ptr %flags
  %mask = icmp slt <8 x i16> %lanes, zeroinitializer
  %index = load <8 x i16>, ptr %indices
  %addresses = getelementptr i16, ptr %base, <8 x i16> %index
  %result = call <8 x i16> @llvm.masked.gather(<8 x ptr> align 2 %addresses, <8 x i1> %mask, <8 x i16> %value)
  store <8 x i16> %result, ptr %data
  ret void
}

; CHECK: scatter_v8i16:
define void @scatter_v8i16(ptr %data, ptr %flags, ptr %base, ptr %indices) nounwind {
  %value = load <8 x i16>, ptr %data
  %lanes = load <8 x i16>, ptr %flags
  %mask = icmp slt <8 x i16> %lanes, zeroinitializer
  %index = load <8 x i16>, ptr %indices
  %addresses = getelementptr i16, ptr %base, <8 x i16> %index
  call void @llvm.masked.scatter(<8 x i16> %value, <8 x ptr> align 2 %addresses, <8 x i1> %mask)
  ret void
}

; CHECK: load_v8i16:
define void @load_v8i16(ptr %data, ptr %flags, ptr %base) nounwind {
  %value = load <8 x i16>, ptr %data
  %lanes = load <8 x i16>, ptr %flags
  %mask = icmp slt <8 x i16> %lanes, zeroinitializer
  %result = call <8 x i16> @llvm.masked.load(ptr align 2 %base, <8 x i1> %mask, <8 x i16> %value)
  store <8 x i16> %result, ptr %data
  ret void
}

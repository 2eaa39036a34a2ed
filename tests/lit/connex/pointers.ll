; Pointers of each width, in both memories. Address 514 of the local store is lane 1 of row 2.
; DEFINE: %{run} = sh -c '(echo "target datalayout = \"$0\""; cat %s) > %t.ll && pleat-sim -mtriple=connex --verify-each %t.ll'
; RUN: %{run} e | FileCheck %s -DHOST=8 -DLOCAL=8
; RUN: %{run} e-p1:16:16 | FileCheck %s -DHOST=8 -DLOCAL=2
; RUN: %{run} e-p:32:32-p1:32:32 | FileCheck %s -DHOST=4 -DLOCAL=4
; RUN: %{run} e-p:16:16-p1:16:16 | FileCheck %s -DHOST=2 -DLOCAL=2
; RUN: not %{run} e-p1:24:32 2>&1 | FileCheck %s --check-prefix=ODD

; CHECK: [[HOST]] [[LOCAL]] 7 900 77 5
; ODD: error: {{.*}}pointers of 24 bits

@format = constant [19 x i8] c"%d %d %d %d %d %d\0A\00"
@number = global i32 77
@local = addrspace(1) global i16 5
@pointers = global {ptr, ptr addrspace(1)} {ptr @number, ptr addrspace(1) @local}
declare i32 @printf(ptr, ...)

define i32 @main() {
  store <128 x i16> splat (i16 7), ptr addrspace(1) inttoptr (i32 512 to ptr addrspace(1))
  store i16 11, ptr addrspace(1) inttoptr (i32 514 to ptr addrspace(1))
  %lane = load i16, ptr addrspace(1) inttoptr (i32 516 to ptr addrspace(1))
  %row = load <128 x i16>, ptr addrspace(1) inttoptr (i32 512 to ptr addrspace(1))
  %sum = call i16 @llvm.vector.reduce.add(<128 x i16> %row)

  %first = load volatile ptr, ptr @pointers
  %second = load volatile ptr addrspace(1), ptr getelementptr ({ptr, ptr addrspace(1)}, ptr @pointers, i32 0, i32 1)
  %number = load i32, ptr %first
  %local = load i16, ptr addrspace(1) %second

  %a = zext i16 %lane to i32
  %b = zext i16 %sum to i32
  %c = zext i16 %local to i32
  call i32 (ptr, ...) @printf(ptr @format, i32 ptrtoint (ptr getelementptr (ptr, ptr null, i32 1) to i32),
                              i32 ptrtoint (ptr getelementptr (ptr addrspace(1), ptr null, i32 1) to i32),
                              i32 %a, i32 %b, i32 %number, i32 %c)
  ret i32 0
}

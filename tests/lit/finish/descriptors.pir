; Memory descriptors last from selected code to the end of the pipeline.
; RUN: pleat --verify-each --print-after=fill-slots %s -o /dev/null 2>&1 | FileCheck %s

; No register keeps the constant across a call. It is loaded again for the copy into an argument, and folded into the
; addition. Both keep the load's descriptor, and the folded reload of %y gets none.
; CHECK-LABEL: function @rematerialized
; CHECK:       CALL
; CHECK-NEXT:  MOVSDload [i64 Absolute #0] {{.*}}invariant
; CHECK-NEXT:  CALL
; CHECK-NEXT:  ADDSD.m $xmm0, [i64 Absolute #0] invariant
; CHECK-NEXT:  SUBSD.m $xmm0, [$rsp]{{$}}
function @rematerialized() selected {
  #0 = constant "1f85eb51b81e0940" align 8
b0:
  %y: f64 in $xmm0 = entry
  %pi: f64 = MOVSDload [i64 Absolute #0] invariant rematerializable pooled
  CALL i64 PltEntry @g
  %r: f64 in $xmm0 = CALL i64 PltEntry @g passing %pi in $xmm0
  %sum: f64 = ADDSD.r %r, %pi
  %difference: f64 = SUBSD.r %sum, %y
  RET passing %difference in $xmm0 leaves
}

; The stack object becomes an offset, and the last block is repeated.
; CHECK-LABEL: function @repeated
; CHECK:       MOV32.m [$rsp - 12], $rsi volatile alias !int
; CHECK-NEXT:  MOV32load [$rdi] alias !int
; CHECK-NEXT:  RET
; CHECK:       MOV32mi [$rdi], i32 1 alias !float
; CHECK:       MOV32load [$rdi] alias !int
; CHECK-NEXT:  RET
function @repeated() selected {
  !c = class
  !int = class under !c
  !float = class under !c
  $0 = object 16 align 4
b0:
  %p: i64 in $rdi, %n: i32 in $rsi = entry
  TEST32.r %n, %n
  JCC8 _, e -> b1, b2
b1:
  MOV32.m [i64 $0+4], %n volatile alias !int
  jump -> b3
b2:
  MOV32mi [%p], i32 1 alias !float
  jump -> b3
b3:
  %r: i32 = MOV32load [%p] alias !int
  RET passing %r in $rax leaves
}

; Tails that differ only in their descriptors are merged, and keep what holds for both.
; CHECK-LABEL: function @merged
; CHECK:       MOV32mi [$rdi], i32 1 alias !int
; CHECK-NEXT:  MOV32mi [$rdi + 4], i32 2 volatile{{$}}
; CHECK-NOT:   MOV32mi
function @merged() selected {
  !c = class
  !int = class under !c
  !float = class under !c
b0:
  %p: i64 in $rdi, %n: i32 in $rsi = entry
  TEST32.r %n, %n
  JCC8 _, e -> b1, b2
b1:
  MOV32mi [%p], i32 1 alias !int
  MOV32mi [%p + 4], i32 2 volatile alias !int
  jump -> b3
b2:
  MOV32mi [%p], i32 1 alias !int
  MOV32mi [%p + 4], i32 2 alias !float
  jump -> b3
b3:
  RET leaves
}

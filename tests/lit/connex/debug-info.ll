; A variable in the local store has no symbol for debug information to name.
; RUN: pleat -mtriple=connex %s -o - | FileCheck %s
; CHECK: __bank_image:
@v = addrspace(1) global i16 1, !dbg !3
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1, emissionKind: FullDebug, globals: !{!3})
!1 = !DIFile(filename: "a.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !DIGlobalVariableExpression(var: !4, expr: !DIExpression())
!4 = distinct !DIGlobalVariable(name: "v", scope: !0, file: !1, line: 1, type: !5, isDefinition: true)
!5 = !DIBasicType(name: "short", size: 16, encoding: DW_ATE_signed)

.att_syntax
.globl shown; .type shown, @function; .weak maybe; .hidden quiet; .globl quiet; .protected shown
shown: .cfi_startproc; push %rbp; .cfi_adjust_cfa_offset 8; .cfi_rel_offset %rbp, 0; .cfi_remember_state
mov %rsp, %rbp; .cfi_def_cfa_register rbp; pop %rbp; .cfi_restore_state; ret; .cfi_endproc; .size shown, . - shown
.section .table, "a", @progbits
quiet: .byte 1, -1, 'a'; .short 0x1234; .long shown - ., 3f - 2f; .quad maybe + 8, (1 << 40) | 5 % 3
2: .ascii "a\n\x41\101"; .asciz "b", "c"; 3: .float 1.5; .double -2e10; .uleb128 300; .sleb128 -300
.p2align 3; .zero 3; .fill 2, 4, 0x11223344; .balign 8, 0xee; .skip 2, 7; .p2align 6, , 3
.pushsection .strings, "aMS", @progbits, 1; .string "merged"; .popsection
.irpc digit, 123; .byte \digit; .endr
.ifdef quiet; .byte 1; .elseif 2 > 1; .byte 2; .else; .byte 3; .endif
.macro pair first, second=9; .byte \first, \second; .endm; pair 1; pair second=2, first=3; .purgem pair
.set alias, shown; .globl alias; .equ number, 7; .globl number; .comm shared, 16, 8; .symver old, old@V1; .quad old
.section .grouped, "awG", @progbits, key, comdat; .weak key; key: .long 1; .previous; .byte 4
.text; call quiet; .nops 7

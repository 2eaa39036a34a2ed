start:
syscall; sync; ssnop; ehb; pause; nop; li $v0, -5; li $2, 0xffff; lui $t0, 0x8001; move $a0, $sp
daddu $2, $3, $4; daddu $2, $3, 8; and $2, $3, 255; sll $2, $3, 4; sll $2, $3, $4; ld $ra, 8($29); sw $0, ($4)
1: beq $2, $3, 1b; bnez $2, 2f; b 1b; beqzc $2, 1b; bc 2f; 2: jalr $25; jr $ra
.set noreorder
bne $2, $3, 2b; addiu $2, $2, 1; add.d $f0, $f1, $f2; addv.w $w0, $w1, $w2

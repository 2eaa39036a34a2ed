.set count, 3
start:
fwait; pushfq; popf; sahf; lahf; hlt; cmc; clc; stc; cli; sti; cld; std; leave; int3; int $3; int $0x80
syscall; clts; invd; wbinvd; wrmsr; rdtsc; rdmsr; rdpmc; monitor; mwait; clac; stac; xgetbv; xsetbv; xend; xtest
serialize; rdpkru; wrpkru; swapgs; rdtscp; cpuid; emms; vzeroall; iretq; ret $8; ret; rep; nop; pause; ud2
1: loopne 1b; loope 1b; loop 1b; jrcxz 1b; jz 1b; jnae 2f; jpo 2f; jmp 2f; .skip 120, 0x90; 2: jmp 1b
call elsewhere; call elsewhere@PLT; jmp *%rax; call *8(%rbx); notrack jmp *(%rax,%rcx,8); call *f@GOTPCREL(%rip)
fxsave (%rax); fxrstor64 (%r8); xsave (%rax); xrstor (%rax); xsaveopt64 (%rax); xrstors (%rax); xsavec (%rax)
xsaves64 (%rax); clwb (%rax); clflushopt (%rax); prefetch (%rax); prefetchw (%rax); cmpxchg8b (%rax)
lock; cmpxchg16b (%r9); rdpid %rax; rdsspq %rax; incsspq %r9; rdfsbase %rax; wrgsbase %ecx; rdrand %ax; rdseed %r10
push $1; push $1000; push 8(%rax); pop (%rax); push %r12; mov $0x123456789, %rax; mov $-1, %rax; mov $0xffffffff, %eax
movb $255, %al; mov %ah, %bl; movzbl %dh, %ecx; movzx %al, %eax; movsx %ax, %rcx; movslq %eax, %rax; lea 1(%rax), %cx
lea 4(%eax,%ecx,2), %edx; mov %fs:0x28, %rax; mov %gs:8(%rax), %ecx; mov %fs:x@tpoff, %eax; mov (,%rax,4), %eax
mov x(%rip), %eax; movl $count * 4 + 1, x+4(%rip); mov x@GOTPCREL(%rip), %rax; mov $x, %eax; mov $x, %rax; mov x(%rax), %al
mulb %cl; imulb (%rax); div %cl; idivb (%rax); imul $3, %ecx; imul $300, %rcx, %rdx; imul %rcx; imul %rcx, %rdx
xchg %rbx, %rsi; xchg (%rax), %ecx; xchg %cl, (%rax); test (%rax), %ecx; xadd %ecx, %edx; cmpxchg %cx, (%rax)
lock xadd %rcx, (%rax); lock incl (%rax); lock btsq $70, (%rax); bt %eax, (%rcx); btr %ax, %cx; btc $3, %eax
shl %eax; sal $3, %rax; salb %cl, (%rax); rol $61, %rdi; rcl %cl, %eax; rcrq $1, (%rax); sar $40, %eax
shld %eax, %ecx; shrd %cl, %ax, %cx; shld $40, %rax, %rcx; cbw; cwde; cdqe; cwd; cdq; cqo; nopw 0(%rax,%rax); nop %eax
movsb; rep movsq (%rsi), (%rdi); repe cmpsb; rep stosl; stosb %al, (%rdi); lodsw; repnz scasb; rep bsf %eax, %ecx
in $5, %al; out %ax, $5; inl %dx, %eax; outb %al, %dx; setz %al; setnc (%rax); cmovnz %eax, %ecx; cmovl %rax, %rcx
ftst; fxam; fldl2t; fldl2e; fldpi; fldlg2; fldln2; f2xm1; fyl2x; fptan; fpatan; fxtract; fprem1; fdecstp; fincstp
fprem; fyl2xp1; fsincos; frndint; fscale; fsin; fcos; fcompp; fucompp; fnclex; fninit; fclex; finit; fnstsw %ax; fstsw
fldenv (%rax); fnstenv (%rax); frstor (%rax); fnsave (%rax); fnstsw (%rax); fstcw (%rax); fsts (%rax); fstl (%rax)
fists (%rax); fistl (%rax); fisttps (%rax); fisttpl (%rax); fisttpq (%rax); fildq (%rax)
.irp name, add, mul, sub, subr, div, divr
  f\name\()s (%rax); f\name\()l (%rax); fi\name\()s (%rax); fi\name\()l (%rax)
  f\name %st(2); f\name %st(3), %st; f\name %st, %st(4); f\name\()p; f\name\()p %st, %st(5); f\name\()p %st, %st(1)
.endr
fcom; fcomp %st(2); fld %st(0); fld %st(7); fxch; fxch %st(2); ffree %st(1); fst %st(1); fstp %st; fucom %st(1)
fucomp %st(1); fucomi %st(1), %st; fcomi; fucomip %st(2), %st; fcomip %st(1), %st
movd %eax, %xmm1; movq %rax, %xmm9; movaps (%rax), %xmm2; pshufd $0xff, %xmm1, %xmm2; cvtsi2sd %rax, %xmm0; stmxcsr (%rax)
.macro twice text:vararg
  .rept 2
    \text
  .endr
.endm
twice add $1, %eax
.if count > 2
  .byte 0x90
.else
  .error "not taken"
.endif
.intel_syntax noprefix
mov rsi, rbx; xchg rsi, rbx; mov eax, dword ptr [rdi + 4*rcx - 8]; lea rax, [rip + x]; add byte ptr [rax], 1
movzx eax, word ptr [rax]; movsx rax, byte ptr [rax]; movsxd rax, ecx; div rcx; lock or dword ptr [rsp], 0
mov rax, qword ptr fs:[0x28]; call rax; call qword ptr [rip + f@GOTPCREL]; call elsewhere; jne start; rep stosd
shld rax, rcx, 3; imul eax, ecx, 5; push rbp; pop rbp; mov eax, offset x; movdqu xmmword ptr [rax + rcx], xmm1
fld qword ptr [rax]; fild dword ptr [rax]; fstp tbyte ptr [rax]; fsub st(1), st; fsub st, st(1); fdivp st(1), st
fnstcw word ptr [rax]; fldcw word ptr [rax]; ret

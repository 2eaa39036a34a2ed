r0 = 5
r0 = r1
w2 = w3
r0 = -r0
r4 += -7
w4 s>>= 3
r5 <<= r6
r1 = (s8)r2
r1 = be16 r1
r2 = 0x123456789 ll
r0 = *(u64 *)(r10 - 8)
w0 = *(u8*)(r1 + 3)
*(u32 *)(r1 + 16) = w2
*(u16 *)(r1 + 0) = 9
lock *(u64 *)(r1 + 8) += r2
r2 = atomic_fetch_add((u64 *)(r1 + 0), r2)
r2 = xchg_64(r1 - 8, r2)
back:
if r1 s>= r2 goto back
if w1 > 5 goto forth
goto back
forth:
call 7
exit

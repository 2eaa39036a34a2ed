# The kernels' inner loops, written directly for the machine, without unrolling. They are counted, not run.
# r1 is the address of the current row, and r2 that of the last. The other array is 4,096 bytes further on.

# R31 holds the table's first row. The store is for the row before, so that no hazard needs a nop.
lookup:
.Llookup:
	iread R0, [r1 + 0]
	add R0, R0, R31
	iwrite R1, [r1 + 3840]
	read R1, R0
	r1 += 256
	if r1 != r2 goto .Llookup

# R29 holds 1, R30 the mask, and R31 the first row of the counts. The next row is read to fill a hazard.
histogram:
.Lhistogram:
	and R1, R0, R30
	add R1, R1, R31
	r1 += 256
	read R2, R1
	add R2, R2, R29
	iread R0, [r1 + 0]
	write R2, R1
	if r1 != r2 goto .Lhistogram

# r3 points into the left factor.
matrix:
.Lmatrix:
	w4 = *(u16 *)(r3 + 0)
	vload R1, w4
	iread R2, [r1 + 0]
	mult R1, R2
	multlo R1
	add R0, R0, R1
	r3 += 2
	r1 += 256
	if r1 != r2 goto .Lmatrix

differences:
.Ldifferences:
	iread R1, [r1 + 0]
	iread R2, [r1 + 4096]
	sub R3, R1, R2
	lt R4, R1, R2
	r1 += 256
	wherelt
	sub R3, R2, R1
	endwhere
	add R0, R0, R3
	if r1 != r2 goto .Ldifferences

# R31 holds 1.
filter:
.Lfilter:
	iread R0, [r1 + 0]
	cellshl R0, R31
	ldsh R1
	cellshr R0, R31
	ldsh R2
	add R0, R0, R0
	add R1, R1, R2
	add R0, R0, R1
	ishra R0, R0, 2
	r1 += 256
	iwrite R0, [r1 + 3840]
	if r1 != r2 goto .Lfilter

// Arithmetic on vectors of integers.

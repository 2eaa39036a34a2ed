// What takes several instructions on vectors of integers.

// Arithmetic on vectors of floats.

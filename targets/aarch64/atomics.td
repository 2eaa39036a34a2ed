// Barriers and atomic accesses.

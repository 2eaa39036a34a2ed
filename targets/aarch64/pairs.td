// Loads and stores that do two things: pairs of registers, and write-back.

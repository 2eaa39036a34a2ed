// Inline assembly: constraints, modifiers and other spellings.

// The layouts of the Advanced SIMD instructions.

// A vector in a SIMD register, written v0.8b to v0.2d. Writing a short one clears the upper half.
class Arrangement<Type vector> {
  Type type = vector;
  Type element = !cast<Type>(!if(!eq(vector.kind, "float"), "f", "i") # vector.elementBits);
  bit q = !eq(vector.width, 128);
  bits<2> size = !logtwo(!div(vector.elementBits, 8));
  string letter = !substr("bhsd", !logtwo(!div(vector.elementBits, 8)), 1);
  string suffix = "." # vector.lanes # letter;
  string name = "_" # vector.lanes # !toupper(letter);
  RegisterOperand r = RegisterOperand<Simd, vector, ZeroUpper, vectorName>;
}

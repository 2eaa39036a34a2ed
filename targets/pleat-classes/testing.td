// How `pleat-target test` runs the instructions.

// Tells the test of instructions how to set and read some states. They are packed into a word of up to 64 bits, where
// the stack pointer points, each starting at its entry of `firstBits`. The two pieces of machine code load the states
// from the word and store them to it. They may move the stack pointer, and use the 8 bytes below it.
//
// The first of the values is what the word usually holds. The others are tried on the instructions that use a State
// which has a usual value.
class StateWord<list<State> heldStates, list<int> theirFirstBits, list<int> loading, list<int> storing,
                list<int> someValues = [0]> {
  list<State> states = heldStates;
  list<int> firstBits = theirFirstBits;
  list<int> loadCode = loading;
  list<int> storeCode = storing;
  list<int> values = someValues;
  list<string> loadAssembly = BytesAsAssembly<loadCode>.lines;
  list<string> storeAssembly = BytesAsAssembly<storeCode>.lines;
}

// The same, with the code as lines of assembly in place of bytes.
class StateWordInAssembly<list<State> heldStates, list<int> theirFirstBits, list<string> loading, list<string> storing,
                          list<int> someValues = [0]> : StateWord<heldStates, theirFirstBits, [], [], someValues> {
  let loadAssembly = loading;
  let storeAssembly = storing;
}

// How `pleat-target test` runs the instructions. A description may have one.
class TestBed<list<string> compilerCommand> {
  list<string> compiler = compilerCommand; // The command that builds a C program for the target.
  list<string> emulator = [];              // The command that runs it on a host of another architecture.
  list<StateWord> stateWords = [];
  // The features that nearly every host has. The results of instructions that need others are recorded, so that hosts
  // which lack them can still check the semantics.
  list<Feature> commonFeatures = ?;
  // Instructions that some releases of the emulator get wrong. Their results are recorded too.
  list<Instruction> misemulated = [];
}

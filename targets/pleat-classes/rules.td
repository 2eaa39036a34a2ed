// Rules and intrinsics.

// Says that the steps compute the pattern. Pleat checks that against the semantics, on edge values and random values.
//
// The leaves of a pattern are `type:$name`, `SomeImmediate:$name`, constants, and names that were used before. With
// OneOf leaves, the rule stands for one rule for each choice of alternatives.
//
// A step is a tree of generic operations and instructions, and the last step gives the result. An instruction takes its
// input operands in order, and stands for its first output. A constant argument chooses an immediate alternative if it
// fits, and a Condition fills a ConditionOperand. Arithmetic on the pattern's immediates is done while compiling, and
// may fill an immediate too.
class Rule<dag rulePattern, list<dag> ruleSteps> {
  dag pattern = rulePattern;
  list<dag> steps = ruleSteps;
  list<Feature> features = [];
  dag onlyIf = ?; // A condition on the pattern's immediates.
}

// A rule whose steps are all generic. The legalizer applies it to an operation that no other rule selects, and
// legalizes the result in turn.
class Expansion<dag rulePattern, list<dag> ruleSteps> : Rule<rulePattern, ruleSteps>;

// Implements one of LLVM's intrinsics, such as "llvm.x86.sse2.pause". The parameters are like a pattern's leaves, and a
// call takes the first record whose features and constants suit it. Steps that are all generic may use any type, and
// are optimized like other code.
//
// Arguments and the result need not have the record's types. They are converted by a bitcast, between integers by zext
// or trunc, and from a vector to a scalar by taking its low bits.
class Intrinsic<string llvmName, dag parameterList, list<dag> intrinsicSteps> {
  string name = llvmName;
  dag parameters = parameterList;
  list<dag> steps = intrinsicSteps;
  int part = 0; // If the intrinsic returns a structure, the member that this record gives.
  // For a masked intrinsic, `mask` names the parameter whose low bits enable the first maskedLanes lanes of the result.
  // A disabled lane comes from the parameter that `otherwise` names, or is zero if that is empty.
  string mask = "";
  string otherwise = "";
  int maskedLanes = 0;
  list<Feature> features = [];
}

def define;  // The step (define $name, tree) names a result for later steps.
def output;  // (output "name", (SomeInstruction ...)) is that output. The instruction may be a defined $name.
def scratch; // (scratch offset) is an address in 32 bytes of stack, aligned to 16.

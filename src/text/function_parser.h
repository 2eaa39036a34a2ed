// Reads one function, from its parameters to its closing brace.
#pragma once

#include "ir/builder.h"
#include "text/reader.h"
#include "text/records.h"

namespace pleat::text {

/// Where the parts of a function stand in the text; 0 for those that have no line.
struct FunctionLines {
  unsigned header = 0;
  IdVector<BlockId, unsigned> blocks;
  IdVector<Value, unsigned> nodes;
};

/// Runs the verifier, and reports what it finds at the line of the instruction or the block at fault.
void verifyParsed(const Function &function, const FunctionLines &lines, const Reader &reader,
                  const Module &module);

class FunctionParser {
public:
  FunctionParser(Reader &reader, Function &function) : io_(reader), in_(reader.in), function_(function) {}
  FunctionLines run();

private:
  /// What stands to the left of "=", or among parameters: a new value or, in machine code, a register.
  struct Output {
    llvm::StringRef name; ///< Empty unless it is a value.
    Type type;
    Value fixed;                      ///< The register, or none for "_".
    Register source = Register::None; ///< For "%value in $register".
    Passing passing;
  };
  /// Values and how they are passed, side by side.
  struct List {
    std::vector<Value> values;
    std::vector<Passing> passings;
  };
  struct NamedValue {
    Value value;
    bool isDefined = false;
    unsigned firstLine = 0;
  };

  bool isMachineCode() const { return function_.phase > Phase::Generic; }
  Range addPassings(std::span<const Passing> list);

  // parse_function.cpp
  bool parseDeclaration();
  bool acceptNumbered(llvm::StringRef prefix, size_t number);
  void parseBlock();
  void parseEdges(BlockId block);
  void linkJumpTables();

  // parse_values.cpp
  std::vector<Output> parseOutputs();
  /// Makes the node for a value, which may have been used already.
  Value define(const Output &output, Op op);
  List defineAll(std::span<const Output> outputs, Op op);
  List parseParameters();
  List parseArguments();
  Value parseOperand();
  Value parseBlockless();
  void requireAllDefined() const;
  void parseNodeIds();

  // parse_instructions.cpp
  Value parseInstruction();
  Value parseGenericInstruction(Op op, std::span<const Output> outputs);
  Value parseCall(std::span<const Output> outputs);
  Value parseMachineInstruction(Op op, std::span<const Output> outputs);
  int64_t parseFormInputs(const Form &form, std::vector<Value> &slots);
  int64_t parseAddress(std::vector<Value> &slots);
  /// Gives the node its operands, and reads what follows them.
  Value finish(Value node, std::span<const Value> operands);

  Reader &io_;
  Scanner &in_;
  Function &function_;
  Builder builder_;
  FunctionLines lines_;
  llvm::StringMap<NamedValue> values_;
  std::vector<std::pair<JumpTable, unsigned>> tables_; ///< With its line, for each local symbol.
  bool isInNestedInstruction_ = false;
};

} // namespace pleat::text

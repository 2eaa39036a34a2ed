// Reads instructions by matching them against the syntax of the description's forms.
#pragma once

#include "emit/assembler/cursor.h"

#include <llvm/ADT/StringMap.h>

namespace pleat {

struct ParsedInstruction {
  struct Symbolic {
    uint8_t slot;
    Sum value;
    const Reference *reference; ///< Null if the form does not say how to name a symbol there.
  };
  const Form *form = nullptr;
  Node node = {};
  llvm::SmallVector<Value, 8> slots = {};
  std::vector<Symbolic> symbolics = {};
  bool hasNarrowAddress = false;
};

class InstructionParser {
public:
  explicit InstructionParser(const Target &target);

  /// Its prefixes, and then the instruction. Throws CompileError.
  std::vector<ParsedInstruction> parse(llvm::StringRef text, bool isInOtherDialect, Scope &scope);
  /// For the encoder. It is valid as long as the parsed instruction is, until `forget`.
  Instruction view(const ParsedInstruction &parsed) const;
  void forget() { constants_.clear(); }

  struct NamedRegister {
    Register reg;
    uint8_t whichName;
  };
  std::optional<NamedRegister> readRegister(Cursor &cursor) const;

private:
  class Match;
  struct Candidate {
    const Form *form;
    uint8_t condition; ///< That the mnemonic names, or noIndex.
  };

  void addForm(const Form &form);
  std::optional<ParsedInstruction> parseOne(llvm::StringRef text, Scope &scope);
  std::optional<ParsedInstruction> parseAs(llvm::StringRef mnemonic, llvm::StringRef operands, Scope &scope);

  const Target &target_;
  const Hooks &hooks_;
  llvm::StringMap<llvm::SmallVector<Candidate, 4>> mnemonics_;
  llvm::StringMap<NamedRegister> registers_;
  Function constants_; ///< Holds the nodes of immediates and references.
  Hooks::Translation current_;
  bool hasSegment_ = false;
};

} // namespace pleat

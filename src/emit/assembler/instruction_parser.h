// Reads instructions by matching them against the syntax of the description's forms:
//
//   "addq $8, %rax" fits the syntax "addq $src, $dst" of the form whose $src is an immediate
//
// The forms with the instruction's mnemonic are tried in the order of their definitions, and the first wins.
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

  /// Returns the prefixes, such as "lock", and then the instruction itself. Throws CompileError.
  std::vector<ParsedInstruction> parse(llvm::StringRef text, bool isInOtherDialect, Scope &scope);
  /// The instruction as the encoder takes it. It is valid while `parsed` lives, until `forget` is called.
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
    uint8_t condition; ///< The condition that is part of the mnemonic, as in "jne", or noIndex.
  };

  void addForm(const Form &form);
  std::optional<ParsedInstruction> parseOne(llvm::StringRef text, Scope &scope);
  std::optional<ParsedInstruction> parseAs(llvm::StringRef mnemonic, llvm::StringRef operands, Scope &scope);

  const Target &target_;
  const Hooks &hooks_;
  llvm::StringMap<llvm::SmallVector<Candidate, 4>> mnemonics_;
  llvm::StringMap<NamedRegister> registers_;
  llvm::StringMap<int64_t> numbers_; ///< By their other spellings.
  Function constants_;               ///< Holds the nodes of immediates and references.
  Hooks::Translation current_;
  bool hasSegment_ = false;
};

} // namespace pleat

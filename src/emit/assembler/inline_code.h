// The object emitter's view of a function's inline assembly: bytes to copy, and then their offsets.
#pragma once

#include "emit/assembler/assembler.h"
#include "emit/function_code.h"
#include "emit/relaxation.h"
#include "emit/unwind.h"

namespace pleat {

class InlineCode {
public:
  InlineCode(const Target &target, const Module &module, const CodeOptions &options);

  /// Assembles all the function's statements, into `code.assembled`.
  void start(const Function &function, FunctionCode &code);
  /// Appends the next statement's bytes to the first `size` of `fixed`.
  void addNext(std::vector<uint8_t> &fixed, uint32_t &size, Relaxation &relaxation, FunctionCode &code);
  /// After relaxation.
  void place(const Relaxation &relaxation);
  /// Adds the statements' own unwind directives that lie before or at the offset, and are not yet added.
  void addUnwinds(UnwindProgram &program, uint32_t offset);

private:
  const Target &target_;
  const Module &module_;
  const CodeOptions &options_;
  Assembler assembler_;
  std::shared_ptr<Assembled> assembled_;
  std::vector<Range> statements_; ///< The pieces of each.
  std::vector<Place> places_;     ///< By piece.
  size_t nextStatement_ = 0, nextUnwind_ = 0;
  bool hasReadModule_ = false;
};

} // namespace pleat

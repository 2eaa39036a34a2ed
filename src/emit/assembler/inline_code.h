// Assembles a function's inline assembly for the object emitter, which copies the bytes of each statement
// into the function's code, and afterwards says at which offsets they ended up.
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
  /// Whether some statement asks for alignment.
  bool hasPadding() const;
  /// Appends the next statement's bytes to the first `size` of `fixed`.
  void addNext(std::vector<uint8_t> &fixed, uint32_t &size, Relaxation &relaxation, FunctionCode &code);
  /// Notes each piece's final offset, once branches are relaxed.
  void place(const Relaxation &relaxation);
  /// Adds the statements' own unwind directives that lie before or at the offset, and are not yet added.
  void addUnwinds(UnwindProgram &program, uint32_t offset);

private:
  const Target &target_;
  const Module &module_;
  const CodeOptions &options_;
  Assembler assembler_, measurer_;
  std::shared_ptr<Assembled> assembled_;
  std::vector<Range> statements_;            ///< The pieces that each statement made.
  std::vector<UnrelaxedPosition> positions_; ///< By piece.
  size_t nextStatement_ = 0, nextUnwind_ = 0;
  bool hasReadModule_ = false;
};

} // namespace pleat

// Assembles the code that a description holds, from the description's own instructions. This happens while
// the tables are derived, so a compilation finds only bytes.
#pragma once

#include "describe/source.h"
#include "emit/assembler/fragment.h"

namespace pleat::model {

/// It needs the description's forms and their roles. Faults are reported at the record that holds the code.
class CodeReader {
public:
  CodeReader(const Source &source, const Description &description)
      : source_(source), bytes_(description.tables.serialize()), target_(bytes_) {}

  /// Assembles lines of the record's field, which may name the given symbols and no others.
  CodeFragment assemble(const Record &record, llvm::StringRef field, llvm::ArrayRef<llvm::StringRef> lines,
                        llvm::ArrayRef<llvm::StringRef> symbols = {}) const;
  /// The bytes of all the field's lines.
  std::vector<uint8_t> bytesOf(const Record &record, llvm::StringRef field) const {
    return assemble(record, field, source_.strings(record, field)).bytes;
  }

private:
  const Source &source_;
  std::vector<std::byte> bytes_;
  Target target_;
};

/// Reads the Machine's trampoline and padding.
void readMachineCode(Source &source, Description &description);

} // namespace pleat::model

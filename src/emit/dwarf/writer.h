// Makes the sections of DWARF, for objects and for assembly. Each function's lines and lists are encoded as
// it arrives, and the tree of entries at the end.
#pragma once

#include "emit/dwarf/lists.h"
#include "emit/dwarf/tree_writer.h"
#include "emit/function_code.h"

namespace pleat {

/// Whether .loc directives give the lines, and the assembler makes their table. It can make only one.
inline bool leavesLinesToAssembler(const Module &module, const CodeOptions &options) {
  return options.emitsAssembly && (module.debugInfo->units.size() == 1 || !options.debug.splitFile.empty());
}

class DwarfWriter {
public:
  /// For a module with debug information.
  DwarfWriter(const Target &target, const Module &module, const CodeOptions &options);

  void add(const FunctionCode &code);
  /// A section that is not needed is empty.
  DwarfSections &finish();

private:
  void addLists(const DwarfFunction &function);
  void addUnitRanges(DwarfUnit &unit, DwarfLists &lists);
  void writeMacros(uint32_t number);
  void writeStrings();
  size_t addUnitAttributes(EntryEncoder &encoder, uint32_t number);
  void addCodeAttributes(EntryEncoder &encoder, uint32_t number, DwarfSection::Number ranges);
  void writeSkeleton(size_t identityOffset);

  const CodeOptions &options_;
  DwarfSections sections_;
  DwarfLists ranges_, locations_;
  std::vector<DwarfUnit> units_;
  std::vector<DwarfFunction> functions_;
};

} // namespace pleat

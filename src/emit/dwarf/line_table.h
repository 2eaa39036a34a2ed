// One unit's line table, with a sequence for each function, and its numbers for the module's files.
#pragma once

#include "emit/dwarf/sections.h"

namespace pleat {

class LineTable {
public:
  /// If it is the module's only one, it keeps the module's order of files, as .loc directives do.
  /// `firstNumber` is what the main file gets.
  LineTable(const DwarfSections &sections, uint32_t mainFile, bool isOnly, uint32_t firstNumber);

  uint32_t numberOf(uint32_t file) { return firstNumber_ + (isOnly_ ? file - 1 : renumber(file)); }
  /// In assembly, each row gets an address of its own.
  void add(const DwarfFunction &function, const ShrinkPoints &shrinkPoints, bool isAssembly);
  /// Appends the table. All files must have their numbers by now.
  void write(DwarfSection &to, bool withRows) const;

private:
  uint32_t renumber(uint32_t file);
  void setAddress(SymbolId function, CodeMark mark);
  void addAdvance(uint64_t distance, int64_t lines);

  const DwarfSections &sections_;
  const uint32_t mainFile_, firstNumber_;
  const bool isOnly_;
  std::vector<uint32_t> files_;
  llvm::DenseMap<uint32_t, uint32_t> numbers_;
  DwarfSection program_;
};

/// The file's path, relative to the directory of the compilation if it can be.
std::string pathOf(const DebugFile &file, const std::string &compilationDirectory);

} // namespace pleat

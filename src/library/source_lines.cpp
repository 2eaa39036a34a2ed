#include "library/source_lines.h"

#include <llvm/DebugInfo/DWARF/DWARFContext.h>
#include <llvm/Support/StringSaver.h>

namespace pleat {

SourceLines::SourceLines(const SymbolFile &file) {
  const auto object = llvm::expectedToOptional(llvm::object::ObjectFile::createObjectFile(file.contents()));
  if (!object)
    return;
  // LLVM would print its complaints on the host's standard error.
  const auto ignore = [](llvm::Error error) { llvm::consumeError(std::move(error)); };
  const auto dwarf = llvm::DWARFContext::create(
      **object, llvm::DWARFContext::ProcessDebugRelocations::Process, nullptr, "", ignore, ignore);
  llvm::UniqueStringSaver paths(paths_);
  for (const auto &unit : dwarf->compile_units()) {
    const auto *table =
        llvm::expectedToOptional(dwarf->getLineTableForUnit(unit.get(), ignore)).value_or(nullptr);
    if (!table)
      continue;
    for (const llvm::DWARFDebugLine::Row &row : table->Rows) {
      // Line 0 marks code that belongs to no line. It counts towards the row before.
      if (row.EndSequence || row.Line == 0)
        continue;
      if (!rows_.empty() && rows_.back().address == row.Address.Address)
        rows_.pop_back(); // It covers no code.
      if (std::string path;
          table->getFileNameByIndex(row.File, unit->getCompilationDir(),
                                    llvm::DILineInfoSpecifier::FileLineInfoKind::AbsoluteFilePath, path))
        rows_.push_back({row.Address.Address, row.Line, paths.save(path)});
    }
  }
  std::ranges::sort(rows_, {}, &SourceLine::address);
}

std::span<const SourceLine> SourceLines::within(uint64_t address, uint64_t size) const {
  return {std::ranges::lower_bound(rows_, address, {}, &SourceLine::address),
          std::ranges::lower_bound(rows_, address + size, {}, &SourceLine::address)};
}

} // namespace pleat

// What the commands that compile a module share: choosing its target, and importing it.
#pragma once

#include "command_line.h"
#include "import/import.h"

#include <llvm/ADT/StringExtras.h>

namespace pleat {

template <class Record>
std::string namesOf(const Target &target, std::span<const Record> table) {
  return llvm::join(llvm::map_range(table, [&](const Record &record) { return target.text(record.name); }),
                    ", ");
}

std::string namesOf(std::span<const Target> targets);

/// The targets to choose from: the built-in ones, or the one of --target-file.
class Targets {
public:
  explicit Targets(const CommandLine &line);

  const Target &choose(std::string_view moduleTriple) const;
  /// The description that gave a chosen target.
  std::string pathOf(const Target &target) const;

private:
  const Target &checked(const Target &target) const;

  const CommandLine &line_;
  std::vector<std::byte> tables_;
  std::optional<Target> described_;
  mutable std::vector<Form> formsWithoutFolds_;
  mutable std::optional<Target> withoutFolds_;
};

std::string featuresOf(const CommandLine &line);
/// The result refers to `targets`.
ImportOptions importOptionsOf(const CommandLine &line, const Targets &targets);

class ImportedFunctions final : public FunctionSource {
public:
  explicit ImportedFunctions(Importer &importer) : importer_(importer) {}
  size_t functionCount() const override { return importer_.functionCount(); }
  void read(size_t index, Function &function) override { importer_.importFunction(index, function); }

private:
  Importer &importer_;
};

} // namespace pleat

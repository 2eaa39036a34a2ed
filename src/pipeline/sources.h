// Where the pipeline's functions come from.
#pragma once

#include "import/import.h"
#include "pipeline/pipeline.h"

namespace pleat {

class ImportedFunctions final : public FunctionSource {
public:
  explicit ImportedFunctions(Importer &importer) : importer_(importer) {}
  size_t functionCount() const override { return importer_.functionCount(); }
  void read(size_t index, Function &function) override { importer_.importFunction(index, function); }
  size_t decodedCount() const override { return importer_.decodedCount(); }

private:
  Importer &importer_;
};

/// Functions that are already made. Reading moves them.
class ListedFunctions final : public FunctionSource {
public:
  explicit ListedFunctions(std::span<Function> functions) : functions_(functions) {}
  size_t functionCount() const override { return functions_.size(); }
  void read(size_t index, Function &function) override {
    // The version must never repeat, or an analysis of the last function would pass for current.
    functions_[index].controlFlowVersion += function.controlFlowVersion;
    functions_[index].refinedVersion += function.controlFlowVersion;
    function = std::move(functions_[index]);
  }

private:
  std::span<Function> functions_;
};

} // namespace pleat

// Where the pipeline's functions come from.
#pragma once

#include "load/importer.h"
#include "pipeline/pipeline.h"

namespace pleat {

class ImportedFunctions final : public FunctionSource {
public:
  explicit ImportedFunctions(Importer &importer) : importer_(importer) {}
  size_t functionCount() const override { return importer_.functionCount(); }
  Reader createReader() override { return importer_.createReader(); }
  void release() override { importer_.release(); }
  size_t decodedCount() const override { return importer_.decodedCount(); }

private:
  Importer &importer_;
};

/// Functions that are already made. Reading moves them.
class ListedFunctions final : public FunctionSource {
public:
  explicit ListedFunctions(std::span<Function> functions) : functions_(functions) {}
  size_t functionCount() const override { return functions_.size(); }
  Reader createReader() override {
    return [this](size_t index, Function &function) {
      // Analyses are cached by this version, so it must differ from any that the thread's last function had.
      functions_[index].controlFlowVersion += function.controlFlowVersion;
      functions_[index].refinedVersion += function.controlFlowVersion;
      function = std::move(functions_[index]);
    };
  }

private:
  std::span<Function> functions_;
};

} // namespace pleat

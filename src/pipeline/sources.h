// Where the pipeline's functions come from.
#pragma once

#include "load/importer.h"
#include "optimize/optimizer.h"
#include "pipeline/pipeline.h"

namespace pleat {

class ImportedFunctions final : public FunctionSource {
public:
  explicit ImportedFunctions(Importer &importer) : importer_(importer) {}
  size_t functionCount() const override { return importer_.functionCount(); }
  Reader createReader(const BackEnd &) override { return importer_.createReader(); }
  void release() override { importer_.release(); }
  Report report() const override { return {functionCount(), importer_.decodedCount()}; }

private:
  Importer &importer_;
};

/// What the optimizer leaves of another source's functions, which have these symbols.
class OptimizedFunctions final : public FunctionSource {
public:
  /// It runs the optimizer's first part, which changes the module.
  OptimizedFunctions(const Target &target, Module &module, std::span<const SymbolId> symbols,
                     FunctionSource &source, const OptimizerOptions &options)
      : source_(source), optimizer_(
                             target, module, symbols,
                             [this, read = source.createReader({})](size_t index, Function &function) {
                               ++readCount_;
                               read(index, function);
                             },
                             options) {}
  size_t functionCount() const override { return optimizer_.functionCount(); }
  size_t definitionOf(size_t index) const override { return optimizer_.definitionOf(index); }
  Reader createReader(const BackEnd &backEnd) override { return optimizer_.createReader(backEnd); }
  void release() override { source_.release(); }
  Report report() const override { return {readCount_, source_.report().decodedCount, optimizing_}; }

private:
  FunctionSource &source_;
  size_t readCount_ = 0;
  const std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  Optimizer optimizer_;
  const std::chrono::steady_clock::duration optimizing_ = std::chrono::steady_clock::now() - start_;
};

/// An importer's functions, through the optimizer if there are options for that.
class LoadedFunctions {
public:
  LoadedFunctions(Importer &importer, const std::optional<OptimizerOptions> &options) : imported_(importer) {
    if (options)
      optimized_.emplace(importer.target(), importer.module(), importer.symbols(), imported_, *options);
  }
  FunctionSource &source() { return optimized_ ? static_cast<FunctionSource &>(*optimized_) : imported_; }

private:
  ImportedFunctions imported_;
  std::optional<OptimizedFunctions> optimized_;
};

/// Functions that are already made. Reading moves them.
class ListedFunctions final : public FunctionSource {
public:
  explicit ListedFunctions(std::span<Function> functions) : functions_(functions) {}
  size_t functionCount() const override { return functions_.size(); }
  Reader createReader(const BackEnd &) override {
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
